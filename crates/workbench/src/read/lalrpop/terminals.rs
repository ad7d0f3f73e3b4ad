//! Collects the terminals of a `.lalrpop` file, and the text that each one matches.

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::wording::visible;
use ublc_source::{Diagnostic, Span};

use super::ast::{LalrpopFile, MatchEntry};
use super::{LalrpopToken, LalrpopTokenKind, lexer};
use crate::grammar::{Terminal, TokenDefinition};
use crate::parse::check_pattern;
use crate::read::{Fatal, GrammarReader, code, messages};

/// A literal that the lexer looks for.
pub struct LexerEntry<'a> {
    pub literal: LalrpopToken<'a>,
    pub definition: TokenDefinition,
    /// The entry in a `match` or an `extern` block. `None` if only the rules have the literal.
    pub declaration: Option<Span>,
}

#[derive(Default)]
pub struct LalrpopTerminals<'a> {
    known: FxHashMap<(LalrpopTokenKind, String), Terminal>,
    pub entries: Vec<LexerEntry<'a>>,
    /// The rank of the tier that holds `_`.
    usual_rank: Option<usize>,
}

/// The rank of the first tier of a `match`. The white space that LALRPOP skips has rank 0, because it
/// wins every tie.
pub const FIRST_RANK: usize = 1;

/// Returns the key of a terminal. It includes the kind, because `a`, `"a"` and `r"a"` are different
/// terminals.
fn key(token: &LalrpopToken) -> (LalrpopTokenKind, String) {
    match token.kind {
        LalrpopTokenKind::String => (token.kind, code::unescape(token.unquoted())),
        LalrpopTokenKind::Escaped => (LalrpopTokenKind::Name, token.unquoted().into()),
        kind => (kind, token.unquoted().into()),
    }
}

impl<'a> LalrpopTerminals<'a> {
    /// Reads the `extern` and `match` blocks.
    pub fn declared_in(reader: &mut GrammarReader<'a>, file: &LalrpopFile<'a>) -> Fatal<Self> {
        let mut terminals = LalrpopTerminals::default();
        for conversion in file.conversions() {
            let (name, span) = (conversion.terminal, conversion.terminal.span);
            let terminal = terminals.declare(reader, &name);
            terminals.add_entry(name, Some(terminal), FIRST_RANK, Some(span))?;
        }
        let mut literals = FxHashMap::default();
        for (tier, rank) in file.matches.iter().flat_map(|it| it.tiers.iter().zip(FIRST_RANK..)) {
            for entry in &tier.entries {
                let &MatchEntry::Literal(literal, mapping) = entry else {
                    terminals.usual_rank = Some(rank);
                    continue;
                };
                if let Some(first) = literals.insert(key(&literal), literal.span) {
                    reader.object(messages::defined_twice(literal.text, literal.span, first));
                }
                let name = mapping.map_or(Ok(Some(literal)), |it| mapped_name(reader, it))?;
                let terminal = name.map(|name| terminals.declare(reader, &name));
                let span = literal.span.hull(mapping.unwrap_or(literal).span);
                terminals.add_entry(literal, terminal, rank, Some(span))?;
            }
        }
        Ok(terminals)
    }

    pub fn named(&self, name: &str) -> Option<Terminal> {
        self.known.get(&(LalrpopTokenKind::Name, name.into())).copied()
    }

    pub fn find(&self, token: &LalrpopToken) -> Option<Terminal> {
        self.known.get(&key(token)).copied()
    }

    /// Returns the terminal of a literal in a rule. It matches its own text, unless a `match` entry
    /// has declared it.
    pub fn mention(
        &mut self,
        reader: &mut GrammarReader,
        token: &LalrpopToken<'a>,
    ) -> Fatal<Terminal> {
        if let Some(terminal) = self.find(token) {
            return Ok(terminal);
        }
        let terminal = self.declare(reader, token);
        if token.kind != LalrpopTokenKind::Bang {
            self.add_entry(*token, Some(terminal), self.usual_rank.unwrap_or(FIRST_RANK), None)?;
        }
        Ok(terminal)
    }

    fn declare(&mut self, reader: &mut GrammarReader, token: &LalrpopToken) -> Terminal {
        if let Some(terminal) = self.find(token) {
            let first = reader.draft.terminals[terminal].span;
            reader.object(messages::defined_twice(token.text, token.span, first));
            return terminal;
        }
        let key = key(token);
        let terminal = reader.draft.add_terminal(&visible(&key.1), token.text, token.span);
        reader.draft.terminals[terminal].is_error = token.kind == LalrpopTokenKind::Bang;
        self.known.insert(key, terminal);
        terminal
    }

    fn add_entry(
        &mut self,
        literal: LalrpopToken<'a>,
        terminal: Option<Terminal>,
        rank: usize,
        declaration: Option<Span>,
    ) -> Fatal {
        let (text, is_pattern) = (key(&literal).1, literal.kind == LalrpopTokenKind::Regex);
        if is_pattern {
            check_pattern(&text).map_err(|cause| messages::bad_pattern(literal.span, &cause))?;
        }
        let definition = TokenDefinition { terminal, text, is_pattern, rank };
        self.entries.push(LexerEntry { literal, definition, declaration });
        Ok(())
    }

    /// Gives the draft its lexemes. Call it after the macros are expanded.
    pub fn finish(&mut self, reader: &mut GrammarReader, file: &LalrpopFile) {
        // A literal that is only the argument of a macro's condition is no token.
        let symbols = reader.draft.rules.iter().flat_map(|rule| &rule.body);
        let used: FxHashSet<Terminal> = symbols.filter_map(|it| it.terminal()).collect();
        let is_used = |it: &LexerEntry| it.definition.terminal.is_some_and(|it| used.contains(&it));
        self.entries.retain(|entry| entry.declaration.is_some() || is_used(entry));

        let is_extern = file.has_extern_lexer();
        if is_extern || !file.matches.is_empty() && self.usual_rank.is_none() {
            for entry in self.entries.iter().filter(|it| it.declaration.is_none()) {
                reader.object(undeclared(entry.literal, is_extern));
            }
        }
        let declarations = &mut reader.draft.declarations;
        declarations.lexemes = self.entries.iter().map(|it| it.definition.clone()).collect();
        declarations.skips_white_space = is_extern;
        // LALRPOP's lexer skips white space only if no entry says what to skip.
        if !is_extern && declarations.lexemes.iter().all(|it| it.terminal.is_some()) {
            let text = r"\s+".into();
            declarations.lexemes.push(TokenDefinition {
                terminal: None,
                text,
                is_pattern: true,
                rank: 0,
            });
        }
    }
}

/// Returns the terminal after the `=>` of a `match` entry, or `None` for `{}`.
fn mapped_name<'a>(
    reader: &GrammarReader<'a>,
    mapping: LalrpopToken<'a>,
) -> Fatal<Option<LalrpopToken<'a>>> {
    use LalrpopTokenKind::{CloseBrace, Escaped, Name, OpenBrace, Regex, String};
    let range = mapping.span.range();
    match lexer::tokenize(reader, range.start + "=>".len()..range.end)?[..] {
        [name @ LalrpopToken { kind: Name | Escaped | String | Regex, .. }] => Ok(Some(name)),
        [LalrpopToken { kind: OpenBrace, .. }, LalrpopToken { kind: CloseBrace, .. }] => Ok(None),
        _ => {
            let message = "one terminal or `{}` comes after this `=>`, and then a comma";
            Err(Diagnostic::error("grammar-syntax", mapping.span, message).into())
        }
    }
}

fn undeclared(literal: LalrpopToken, is_extern: bool) -> Diagnostic {
    let (block, advice) = match is_extern {
        true => ("extern", format!("add `{} => …` to its `enum`", literal.text)),
        false => ("match", "add it, or add `_`, which stands for all the other terminals".into()),
    };
    let message = format!("the `{block}` block does not list {}", literal.text);
    Diagnostic::error("undeclared-terminal", literal.span, message).help(advice)
}
