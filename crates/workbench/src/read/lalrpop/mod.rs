//! Reads a `.lalrpop` file.
//!
//! | Read | For |
//! | --- | --- |
//! | [`lexer`], `grammar/lalrpop.lalrpop`, [`ast`] | the syntax |
//! | [`terminals`] | `extern` and `match` blocks |
//! | [`precedence`], [`expand`] | levels and macros |
//! | [`checks`], [`rust_syntax`], [`patterns`], [`types`] | the reasons for which LALRPOP refuses a text |
//! | [`comments`] | what a fix must move with an alternative |
//!
//! The number of rules depends on the order of expansion, so the order is the same as in LALRPOP:
//! `cfg`, then precedence, then macros, then `#[inline]`.

pub mod ast;
mod checks;
pub mod comments;
mod expand;
mod lexer;
mod patterns;
mod precedence;
mod rust_syntax;
mod terminals;
mod types;

use lalrpop_util::lalrpop_mod;
use ublc_source::{FileId, has_errors};

use super::{Fatal, GrammarReader, located, messages, too_large};
use crate::grammar::Notation;
use crate::limits::Limits;
use crate::transform::{TransformError, inline};
use ast::LalrpopFile;
pub use lexer::LalrpopTokenKind;
use terminals::LalrpopTerminals;

lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    parser,
    "/lalrpop.rs"
);

pub type LalrpopToken<'a> = super::NotationToken<'a, LalrpopTokenKind>;

/// Returns the syntax tree of a text, for a caller that edits the text.
pub fn syntax_tree(text: &str, file: FileId) -> Option<LalrpopFile<'_>> {
    parse(&GrammarReader::new(text, file, Notation::Lalrpop, Default::default())).ok()
}

fn parse<'a>(reader: &GrammarReader<'a>) -> Fatal<LalrpopFile<'a>> {
    let tokens = lexer::tokenize(reader, 0..reader.text.len())?;
    let has_header = tokens.iter().any(|token| token.kind == LalrpopTokenKind::Grammar);
    Ok(parser::FileParser::new().parse(reader.file, located(tokens)).map_err(|error| {
        let error = messages::syntax(error, reader.file);
        if reader.text[error.primary.span.range()].starts_with('\'') {
            error.note("a terminal is written in double quotes")
        } else if has_header {
            error
        } else {
            error.note("a LALRPOP file has `grammar;` before its rules")
        }
    })?)
}

pub(super) fn read(reader: &mut GrammarReader, limits: &Limits) -> Fatal {
    let (mut file, is_strict) = (parse(reader)?, reader.options.collects_objections);
    if is_strict {
        rust_syntax::check(reader, &file);
        checks::check_file(reader, &file);
    }
    file.configure(reader.options.features);
    let mut terminals = LalrpopTerminals::declared_in(reader, &file)?;
    let mut definitions = Vec::new();
    for definition in &file.definitions {
        definitions.extend(precedence::split(definition.clone())?);
    }
    let (mut scheme, inlined) = expand::expand(reader, &mut terminals, &definitions, limits)?;
    terminals.finish(reader, &file);
    let plain = definitions.iter().filter(|definition| definition.parameters.is_empty());
    let first = plain.min_by_key(|definition| !definition.is_public);
    reader.choose_start(first.map(|definition| (definition.name.as_str(), definition.span)))?;
    if has_errors(&reader.diagnostics) {
        return Ok(());
    }
    if is_strict {
        checks::check_names(reader, &file, &terminals);
        types::check(reader, &file, &terminals, &scheme);
        if !file.has_extern_lexer() {
            patterns::check(reader, &file, &terminals.entries);
        }
    }
    let (top, draft) = (reader.top(), &mut reader.draft);
    let trees = inline(draft, &inlined, limits).map_err(|error| match error {
        TransformError::Inapplicable(diagnostic) => diagnostic,
        TransformError::Limit(exceeded) => too_large(top, &exceeded).into(),
    })?;
    scheme.trees =
        draft.rules.iter().map(|rule| (rule.head, rule.body.clone())).zip(trees).collect();
    draft.declarations.scheme = Some(scheme.into());
    Ok(())
}
