//! Lets the formatter work on a dialect.
//!
//! The rules of the formatter copy tokens in the order of UBL's syntax, but a dialect's actions may build
//! any tree from any tokens. So the file is parsed again with UBL's parser. A statement or an item that
//! this parser cannot read is *foreign*. It stands in the tree as a placeholder that holds its blocks,
//! and the printer copies the text around those blocks as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;
use ublc_source::stack::with_enough_stack;
use ublc_source::{Diagnostic, FileId, Sources, Span, has_errors};

use crate::syntax::ast::{Ast, NodeId};
use crate::syntax::builder::Builder;
use crate::syntax::errors::SyntaxErrors;
use crate::syntax::token::{Kind, Token};
use crate::syntax::{OtherParser, parse, parser, tokenize};

const ACT_HEADER: [Kind; 5] =
    [Kind::Act, Kind::Name, Kind::OpenParen, Kind::CloseParen, Kind::OpenBrace];

struct Masker<'a> {
    text: &'a str,
    file: FileId,
    tokens: &'a [Token],
    /// For each token that starts statements, the indices after their last tokens, in order.
    ends: BTreeMap<usize, Vec<usize>>,
    masked: Vec<Token>,
    foreign: FxHashSet<Span>,
}

/// Returns the root of UBL's tree for a valid file of a dialect, and the spans of its placeholders.
pub fn parse_as_ubl(
    ast: &mut Ast,
    text: &str,
    file: FileId,
    other: &dyn OtherParser,
) -> Option<(NodeId, FxHashSet<Span>)> {
    let tokens = &tokens_of(text, file, other)?;
    let mut ends = BTreeMap::<usize, Vec<usize>>::new();
    for range in other.statements(tokens, text).into_iter().filter(|it| !it.is_empty()) {
        ends.entry(range.start).or_default().push(range.end);
    }
    let mut masker =
        Masker { text, file, tokens, ends, masked: Vec::new(), foreign: FxHashSet::default() };
    let whole = 0..tokens.len();
    masker
        .statements(whole.clone())
        .unwrap_or(vec![whole])
        .into_iter()
        .for_each(|item| masker.mask(item, true));
    let root = parser::strict(&Builder::new(ast, text, file), masker.masked.into_iter()).ok()?;
    Some((root, masker.foreign))
}

fn tokens_of(text: &str, file: FileId, other: &dyn OtherParser) -> Option<Vec<Token>> {
    tokenize(Some(other), &mut Vec::new(), &mut SyntaxErrors::new(text, file))
}

/// Whether the formatted text is valid, and has the same tokens apart from commas. The standard style
/// could add a comma that a dialect forbids, or join two signs into one of its tokens.
pub fn is_same_program(text: &str, formatted: &str, other: &dyn OtherParser) -> bool {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add("", formatted);
    parse(&mut Ast::default(), &sources, file, Some(other), &mut diagnostics);
    let words = |text: &str| -> Vec<String> {
        let tokens = tokens_of(text, file, other).unwrap_or_default().into_iter();
        tokens
            .filter(|it| it.kind != Kind::Comma)
            .map(|it| text[it.range()].replace('\r', ""))
            .collect()
    };
    !has_errors(&diagnostics) && words(text) == words(formatted)
}

pub fn refusal(file: FileId) -> Vec<Diagnostic> {
    let message =
        "the standard style would make this file wrong in this grammar, so it is left as it is";
    vec![Diagnostic::error("cannot-format", Span::new(file, 0..0), message)]
}

impl Masker<'_> {
    /// Splits a range into statements, if it is made of nothing else.
    fn statements(&self, mut range: Range<usize>) -> Option<Vec<Range<usize>>> {
        let mut statements = Vec::new();
        while !range.is_empty() {
            let end = *self.ends.get(&range.start)?.iter().rfind(|&&end| end <= range.end)?;
            statements.push(range.start..end);
            range.start = end;
        }
        Some(statements)
    }

    /// Returns the outermost blocks of a statement, each with its own statements.
    fn blocks(&self, range: Range<usize>) -> Vec<(Range<usize>, Vec<Range<usize>>)> {
        let (mut blocks, mut start) = (Vec::new(), range.start);
        while start < range.end {
            let ends = self.ends.get(&start).filter(|_| self.tokens[start].kind == Kind::OpenBrace);
            let end = ends
                .and_then(|it| it.first().copied())
                .filter(|&end| end <= range.end && self.tokens[end - 1].kind == Kind::CloseBrace);
            let block =
                end.and_then(|end| Some((start..end, self.statements(start + 1..end - 1)?)));
            start = block.as_ref().map_or(start + 1, |block| block.0.end);
            blocks.extend(block);
        }
        blocks
    }

    /// Appends the tokens of a statement or an item, as UBL's parser is to see them.
    fn mask(&mut self, range: Range<usize>, is_item: bool) {
        let (tokens, blocks) = (self.tokens, self.blocks(range.clone()));
        // The tokens outside the blocks, with the braces of each block.
        let (mut parts, mut next) = (Vec::new(), range.start);
        for (block, _) in &blocks {
            parts.push(&tokens[next..=block.start]);
            next = block.end - 1;
        }
        parts.push(&tokens[next..range.end]);

        let (first, last) = (tokens[range.start], tokens[range.end - 1]);
        let made = |kinds: &[Kind], place: Token| -> Vec<Token> {
            kinds.iter().map(|&kind| Token { kind, ..place }).collect()
        };
        let (opening, closing) =
            if is_item { (&[][..], &[][..]) } else { (&ACT_HEADER[..], &[Kind::CloseBrace][..]) };
        let shell = [made(opening, first), parts.concat(), made(closing, last)].concat();
        let is_foreign = parser::strict(
            &Builder::new(&mut Ast::default(), self.text, self.file),
            shell.into_iter(),
        )
        .is_err();
        let (opening, closing): (&[Kind], _) = match (is_item, blocks.is_empty()) {
            (true, true) => (&[Kind::Use, Kind::Name], Kind::Semicolon),
            (true, false) => (&ACT_HEADER, Kind::CloseBrace),
            (false, _) => (&[Kind::OpenBrace], Kind::CloseBrace),
        };
        if is_foreign {
            self.foreign.insert(first.span(self.file).hull(last.span(self.file)));
            self.masked.extend(made(opening, first));
        }
        for ((block, statements), part) in blocks.into_iter().zip(&parts) {
            self.masked.extend(if is_foreign { &tokens[block.start..=block.start] } else { part });
            statements.into_iter().for_each(|it| with_enough_stack(|| self.mask(it, false)));
            self.masked.extend(is_foreign.then_some(tokens[block.end - 1]));
        }
        self.masked.extend(if is_foreign {
            made(&[closing], last)
        } else {
            parts[parts.len() - 1].to_vec()
        });
    }
}
