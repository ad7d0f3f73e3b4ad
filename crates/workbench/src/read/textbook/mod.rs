//! Reads a grammar in the notation of textbooks and slides.
//!
//! The text is already [respelt](super::respell), so only the plain notation is left. Read [`lexer`]
//! first. [`augmented`] finds the grammar's own rule `S' → S`, [`productions`] handles the additions of a syntax-directed definition, and
//! [`token_classes`] the usual meaning of its `id` and `num`. [`typos`] warns about likely mistakes.

mod augmented;
pub(crate) mod lexer;
pub mod productions;
mod token_classes;
mod typos;

use lalrpop_util::{ParseError, lalrpop_mod};
use rustc_hash::FxHashMap;
use ublc_source::wording::visible;
use ublc_source::{Span, lookalikes};

use super::respell::{Findings, TextbookNotation};
use super::{Fatal, GrammarReader, associativity_of, code, located, messages};
use crate::grammar::{Rule, Symbol, Terminal};
use crate::parse::check_pattern;
pub use lexer::TextbookTokenKind;
pub(super) use lexer::{Braces, quoted_length, tokenize};
use productions::SddProduction;

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    parser,
    "/textbook.rs"
);

pub type TextbookToken<'a> = super::NotationToken<'a, TextbookTokenKind>;

pub enum TextbookLine<'a> {
    Rules(TextbookToken<'a>, Vec<TextbookAlternative<'a>>),
    Declaration(TextbookToken<'a>, Vec<TextbookToken<'a>>),
}

pub struct TextbookAlternative<'a> {
    /// The arrow or the bar before it.
    pub opener: TextbookToken<'a>,
    pub parts: Vec<TextbookToken<'a>>,
    pub precedence: Option<TextbookToken<'a>>,
}

impl TextbookAlternative<'_> {
    /// Returns a span that is unique to this alternative.
    fn span(&self) -> Span {
        self.parts.iter().map(|part| part.span).reduce(Span::hull).unwrap_or(self.opener.span)
    }
}

const DIRECTIVES: [&str; 10] = [
    "%notation",
    "%start",
    "%token",
    "%left",
    "%right",
    "%nonassoc",
    "%precedence",
    "%expect",
    "%expect-rr",
    "%no-default-prec",
];

/// Whether `text` is read as one symbol of that name, wherever it stands in a rule.
pub fn is_plain_symbol(text: &str) -> bool {
    let is_mark = |it: char| {
        it.is_whitespace() || lookalikes::is_blank(it) || "(),;|∣<⟨\"‘“’′→⟶".contains(it)
    };
    let is_special = matches!(text, "" | "$" | "eps")
        || text.contains(super::respell::is_replaced)
        || lexer::EMPTY_WORDS.contains(&text)
        || text.starts_with('\'')
        || text.len() > 1 && text.starts_with('%')
        || ["->", "::=", "//"].iter().any(|mark| text.contains(mark));
    matches!(text, "(" | ")" | "," | ";" | "<" | "<=" | "<<")
        || !is_special && !text.contains(is_mark)
}

/// Reads the grammar. For a definition, also returns what the equations need to know about each
/// alternative.
pub(super) fn read(
    reader: &mut GrammarReader,
    is_definition: bool,
    findings: Findings,
) -> Fatal<Vec<SddProduction>> {
    let mut tokens =
        tokenize(reader, if is_definition { Braces::Equations } else { Braces::Plain })?;
    let blocks = productions::take_blocks(&mut tokens)?;
    let mut lines = parser::FileParser::new().parse(located(tokens)).map_err(|error| {
        let note = match &error {
            ParseError::UnrecognizedToken { token: (_, token, _), .. }
                if token.kind == TextbookTokenKind::Arrow =>
            {
                "each rule starts on a line of its own, and a terminal `->` needs quotes"
            }
            _ => {
                "a rule looks like `E -> E + T | T`, and goes on only if the next line \
                  starts with `|`"
            }
        };
        messages::syntax(error, reader.file).note(note)
    })?;
    if blocks.is_empty() {
        augmented::remove_goal_rule(reader, &mut lines, findings.has_rule_zero);
    }
    let mut productions = Vec::new();
    if is_definition {
        productions = productions::of(&lines, blocks);
        productions::drop_subscripts(&mut lines);
    }
    reader.draft.declarations.is_from_ebnf = findings.is_ebnf;

    let mut symbols = TextbookSymbols {
        reader,
        nonterminals: FxHashMap::default(),
        terminals: FxHashMap::default(),
    };
    let mut start = None;
    for line in &lines {
        if let TextbookLine::Rules(head, _) = line {
            let draft = &mut symbols.reader.draft;
            let known = symbols.nonterminals.entry(name(head));
            known.or_insert_with_key(|name| draft.add_nonterminal(name, false, head.span).into());
            start = start.or(Some(*head));
        }
    }
    // Terminals are numbered in the order of their first use, so `%token` can set the order of a
    // table's columns.
    for line in &lines {
        match line {
            TextbookLine::Declaration(directive, arguments) if directive.text == "%start" => {
                let [symbol] = arguments[..] else {
                    return Err(messages::bad_arguments(directive, "one nonterminal").into());
                };
                start = Some(symbol);
            }
            TextbookLine::Declaration(directive, arguments) => {
                symbols.declare(directive, arguments)?
            }
            TextbookLine::Rules(head, alternatives) => {
                alternatives.iter().try_for_each(|it| symbols.add_rule(head, it))?;
            }
        }
    }
    let start = start.map(|token| (name(&token), token.span));
    reader.choose_start(start.as_ref().map(|(name, span)| (name.as_str(), *span)))?;
    reader.diagnostics.extend(typos::find(reader.text, &lines));
    if is_definition {
        token_classes::add_patterns(reader);
    }
    Ok(productions)
}

pub(super) fn name(token: &TextbookToken) -> String {
    let name = match token.kind {
        TextbookTokenKind::Quoted => return code::unescape(token.inside()),
        TextbookTokenKind::Bracketed => {
            let bracketed = token.text.trim_end_matches(|it| it != '>' && it != '⟩');
            let inside = TextbookToken { text: bracketed, ..*token }.inside();
            inside.split_whitespace().collect::<Vec<_>>().join(" ") + &token.text[bracketed.len()..]
        }
        _ => token.text.to_owned(),
    };
    name.replace(['’', '′'], "'")
}

struct TextbookSymbols<'r, 'a> {
    reader: &'r mut GrammarReader<'a>,
    nonterminals: FxHashMap<String, Symbol>,
    terminals: FxHashMap<String, Terminal>,
}

impl TextbookSymbols<'_, '_> {
    fn symbol(&mut self, token: &TextbookToken) -> Symbol {
        let text = name(token);
        if let Some(&symbol) =
            self.nonterminals.get(&text).filter(|_| token.kind != TextbookTokenKind::Quoted)
        {
            return symbol;
        }
        let draft = &mut self.reader.draft;
        let known = self.terminals.entry(text).or_insert_with_key(|text| {
            let terminal =
                draft.add_terminal(&visible(text), &format!("'{}'", visible(text)), token.span);
            draft.add_lexeme(terminal, text, false);
            terminal
        });
        Symbol::Terminal(*known)
    }

    fn terminal(&mut self, token: &TextbookToken) -> Fatal<Terminal> {
        match self.symbol(token) {
            Symbol::Terminal(terminal) => Ok(terminal),
            Symbol::Nonterminal(nonterminal) => {
                let rule = self.reader.draft.nonterminals[nonterminal].span;
                Err(messages::not_a_terminal(token.text, token.span, rule).into())
            }
        }
    }

    fn add_rule(&mut self, head: &TextbookToken, alternative: &TextbookAlternative) -> Fatal {
        let (TextbookAlternative { parts, precedence, .. }, span) =
            (alternative, alternative.span());
        let symbols = parts.iter().filter(|part| part.kind != TextbookTokenKind::Empty);
        let body = symbols.map(|part| self.symbol(part)).collect();
        let head = self.symbol(head).nonterminal().expect("every head was entered");
        let precedence = precedence.map(|token| self.terminal(&token)).transpose()?;
        self.reader.draft.rules.push(Rule { head, body, precedence, span });
        Ok(())
    }

    fn declare(&mut self, directive: &TextbookToken, arguments: &[TextbookToken]) -> Fatal {
        if !DIRECTIVES.contains(&directive.text) {
            return Err(messages::unknown_directive(directive, &DIRECTIVES).into());
        }
        if directive.text == "%notation" {
            let is_known = matches!(arguments, [it] if TextbookNotation::named(it.text).is_some());
            let error =
                || messages::bad_arguments(directive, "`plain`, `letters` or `ebnf`").into();
            return is_known.then_some(()).ok_or_else(error);
        }
        if directive.text.starts_with("%expect") {
            return self.reader.declare_expectation(directive, arguments);
        }
        self.reader.draft.declarations.has_default_precedence &=
            directive.text != "%no-default-prec";
        let mut members = Vec::new();
        for argument in arguments {
            let (TextbookTokenKind::Pattern, Some(&(terminal, _))) =
                (argument.kind, members.last())
            else {
                members.push((self.terminal(argument)?, argument.span));
                continue;
            };
            let pattern = argument.inside().replace(r"\/", "/");
            check_pattern(&pattern)
                .map_err(|cause| messages::bad_pattern(argument.span, &cause))?;
            let draft = &mut self.reader.draft;
            draft.declarations.lexemes.retain(|it| it.is_pattern || it.terminal != Some(terminal));
            draft.add_lexeme(terminal, &pattern, true);
        }
        if let Some(associativity) = associativity_of(directive.text) {
            self.reader.declare_level(associativity, &members);
        }
        Ok(())
    }
}

/// Whether the notation accepts this non-ASCII character without a warning, because textbooks use
/// it.
pub fn is_accepted_character(character: char) -> bool {
    character.is_whitespace() || "→⇒×÷−≤≥≠…“”‘’".contains(character)
}
