//! Reads a Yacc or Bison file.
//!
//! | Read | For |
//! | --- | --- |
//! | [`lexer`], `grammar/yacc.lalrpop`, [`ast`] | the syntax |
//! | [`symbols`] | the declarations of tokens, types and precedence |
//! | [`directives`] | the other directives |
//! | [`skeletons`] | the variables and directives that each kind of parser accepts |
//! | [`spelling`], [`references`] | Bison's checks of literals, and of `$1` in an action |

pub mod ast;
mod directives;
mod lexer;
pub mod references;
mod skeletons;
mod spelling;
mod symbols;

use lalrpop_util::lalrpop_mod;
use ublc_source::{Diagnostic, FileId, Span};

use super::{Fatal, GrammarReader, code, expect, located, messages, number};
use crate::grammar::settings::RuleSettings;
use crate::grammar::{Nonterminal, Notation, Rule};
use ast::{YaccAlternative, YaccElement, YaccFile, YaccPart};
pub use lexer::YaccTokenKind;
use references::ReferenceChecker;
use symbols::YaccSymbols;

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    parser,
    "/yacc.rs"
);

pub type YaccToken<'a> = super::NotationToken<'a, YaccTokenKind>;

/// Returns the syntax tree of a text, for a caller that edits the text.
pub fn syntax_tree(text: &str, file: FileId) -> Option<YaccFile<'_>> {
    parse(&mut GrammarReader::new(text, file, Notation::Yacc, Default::default())).ok()
}

fn parse<'a>(reader: &mut GrammarReader<'a>) -> Fatal<YaccFile<'a>> {
    let tokens = lexer::tokenize(reader)?;
    let has_section = tokens.iter().any(|token| token.kind == YaccTokenKind::Section);
    parser::FileParser::new().parse(located(tokens)).map_err(|error| {
        let error = messages::syntax(error, reader.file);
        match has_section {
            true => error.into(),
            false => error.note("in a Yacc file, a line `%%` comes before the rules").into(),
        }
    })
}

pub(super) fn read(reader: &mut GrammarReader) -> Fatal {
    let file = parse(reader)?;
    directives::read(reader, &file)?;
    let mut symbols = YaccSymbols::new(reader);
    let heads: Vec<Nonterminal> = file.rules.iter().map(|it| symbols.head(&it.head)).collect();
    symbols.declare(&file.declarations)?;
    let mut mid_rule_actions = 0;
    for (head, rules) in heads.into_iter().zip(&file.rules) {
        for alternative in &rules.alternatives {
            add_rule(&mut symbols, head, alternative, &mut mid_rule_actions)?;
        }
    }
    if symbols.reader.options.collects_objections {
        check_references(&mut symbols, &file);
    }
    choose_starts(reader, &file)
}

fn check_references<'a>(symbols: &mut YaccSymbols<'_, 'a>, file: &YaccFile<'a>) {
    let typed = symbols.typed(&file.declarations);
    let has_union = file.declarations.iter().any(|it| it.directive.text == "%union");
    let mut checker = ReferenceChecker {
        has_type: |token: &YaccToken| symbols.find(token).is_some_and(|it| typed.contains(&it)),
        needs_types: has_union || !typed.is_empty(),
        objections: Vec::new(),
    };
    for rules in &file.rules {
        rules.alternatives.iter().for_each(|alternative| checker.check(rules, alternative));
    }
    checker.objections.into_iter().for_each(|objection| symbols.reader.object(objection));
}

/// Every symbol after a `%start` is a start symbol, and the first is the usual one.
fn choose_starts(reader: &mut GrammarReader, file: &YaccFile) -> Fatal {
    let mut starts = Vec::new();
    for declaration in file.declarations.iter().filter(|it| it.directive.text == "%start") {
        if declaration.arguments.is_empty() {
            return Err(messages::bad_arguments(&declaration.directive, "a nonterminal").into());
        }
        starts.extend(declaration.arguments.iter().map(|token| (token.text, token.span)));
    }
    for &(name, span) in &starts {
        let start = reader.start_symbol(name, span)?;
        let entries = &mut reader.draft.declarations.entries;
        entries.extend((!entries.contains(&start)).then_some(start));
    }
    let first_head = file.rules.first().map(|rules| (rules.head.text, rules.head.span));
    reader.choose_start(starts.first().copied().or(first_head))
}

fn add_rule<'a>(
    symbols: &mut YaccSymbols<'_, 'a>,
    head: Nonterminal,
    alternative: &YaccAlternative<'a>,
    mid_rule_actions: &mut usize,
) -> Fatal {
    let mut rule = Rule { head, body: Vec::new(), precedence: None, span: alternative.span() };
    let (mut settings, mut action) = (RuleSettings::default(), None::<YaccToken>);
    for &part in &alternative.parts {
        match part {
            YaccPart::Element(element @ YaccElement { token, .. }) => {
                // An action can run only at a reduction. So an action in the middle of a rule
                // becomes a marker nonterminal with an empty rule.
                if let Some(action @ YaccToken { span, .. }) = action.take() {
                    *mid_rule_actions += 1;
                    let draft = &mut symbols.reader.draft;
                    let head = draft.add_nonterminal(&format!("$@{mid_rule_actions}"), true, span);
                    draft.rules.push(Rule { head, body: Vec::new(), precedence: None, span });
                    record(symbols.reader, span, std::mem::take(&mut settings), Some(action));
                    rule.body.push(head.into());
                }
                match element.is_action() {
                    true => action = Some(token),
                    false => rule.body.push(symbols.symbol(&token)?),
                }
            }
            YaccPart::Directive(directive, Some(argument)) => match directive.kind {
                YaccTokenKind::Prec => rule.precedence = Some(symbols.terminal(&argument)?),
                YaccTokenKind::Expect => expect(&mut settings.expected, &directive, &[argument])?,
                _ => {}
            },
            YaccPart::Directive(_, None) => {}
        }
    }
    if let Some((empty, _)) = alternative.directives(YaccTokenKind::Empty).next()
        && !rule.body.is_empty()
    {
        return Err(messages::not_empty(empty.span).into());
    }
    check_directives(symbols.reader, alternative);
    record(symbols.reader, rule.span, settings, action);
    symbols.reader.draft.rules.push(rule);
    Ok(())
}

/// Stores the settings of a rule, with what its action does to error recovery.
fn record(reader: &mut GrammarReader, rule: Span, own: RuleSettings, action: Option<YaccToken>) {
    let calls = |name: &str| {
        action.is_some_and(|it| it.text.contains(name) && code::find_text(it.text, name).is_some())
    };
    let (ends_recovery, clears_lookahead) = (calls("yyerrok"), calls("yyclearin"));
    if ends_recovery || clears_lookahead || own.expected.are_declared() {
        let settings = RuleSettings { ends_recovery, clears_lookahead, ..own };
        reader.draft.declarations.settings.rules.insert(rule, settings);
    }
}

fn check_directives(reader: &mut GrammarReader, alternative: &YaccAlternative) {
    use YaccTokenKind::{Dprec, Empty, Merge, Prec};
    let is_glr = reader.draft.declarations.settings.is_glr;
    for kind in [Prec, Empty].into_iter().chain([Dprec, Merge].into_iter().filter(|_| is_glr)) {
        if let Some((second, _)) = alternative.directives(kind).nth(1) {
            let message = format!("a rule can have only one `{}`", second.text);
            reader.object(Diagnostic::error("bad-directive", second.span, message));
        }
    }
    for (directive, argument) in alternative.directives(Dprec) {
        if is_glr && argument.and_then(|it| number(it.text)) == Some(0) {
            reader.object(messages::bad_arguments(&directive, "a number above 0"));
        }
    }
}
