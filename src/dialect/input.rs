//! Scans the input of `grammar parse` with UBL's own lexer, if the grammar is UBL's or a dialect of it.

use ublc_source::{Diagnostic, FileId, Span};
use ublc_workbench::grammar::{Grammar, Notation};
use ublc_workbench::parse::{InputToken, WholeScan, scan_names, scan_text, scan_whole_text};

use super::terminals::DialectTerminals;
use crate::syntax::lexer::Scanner;

/// Like [`scan_whole_input`], but text that is no token is an error.
pub fn scan_input(
    grammar: &Grammar,
    text: &str,
    file: FileId,
) -> Result<Vec<InputToken>, Box<Diagnostic>> {
    scan_whole_input(grammar, text, file)?.into_tokens()
}

/// Any other grammar has its own spellings and patterns.
pub fn scan_whole_input(
    grammar: &Grammar,
    text: &str,
    file: FileId,
) -> Result<WholeScan, Box<Diagnostic>> {
    let has = |name: &str| grammar.terminals.iter().any(|terminal| terminal.name == name);
    let declarations = &grammar.declarations;
    let is_ubl = declarations.notation == Notation::Lalrpop
        && !declarations.lexemes.iter().any(|lexeme| lexeme.is_pattern)
        && ["NAME", "INTEGER", "RAW"].into_iter().all(has);
    if !is_ubl {
        return scan_whole_text(grammar, text, file);
    }
    // An example from `grammar check` has the names of token classes, which UBL would read as names.
    let has_classes =
        ["INTEGER", "CHARACTER", "STRING", "RAW"].iter().any(|class| text.contains(class));
    if let Some(tokens) = has_classes
        .then(|| scan_names(grammar, text, file).or_else(|_| scan_text(grammar, text, file)).ok())
        .flatten()
    {
        return Ok(WholeScan { tokens, ..WholeScan::default() });
    }
    let (terminals, mut tokens, mut at) =
        (DialectTerminals::new(grammar, &mut Vec::new()), Vec::new(), 0);
    let mut unknown = Vec::new();
    while let Some(token) = Scanner::starting_at(text, at).without_comments().next() {
        let token = terminals.rescan(token, text);
        let (span, word) = (Span::new(file, token.range()), &text[token.range()]);
        at = token.range().end;
        match terminals.of(token, text) {
            Some(terminal) => tokens.push(InputToken { terminal, span }),
            None if word == "$" && text[at..].trim().is_empty() => {}
            None => unknown.push(span),
        }
    }
    Ok(WholeScan::new(tokens, unknown, |span| {
        let message = format!("no token of this grammar matches `{}`", &text[span.range()]);
        Diagnostic::error("unknown-token", span, message)
    }))
}
