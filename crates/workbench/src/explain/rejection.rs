//! Finds out whether an input was rejected for a reason other than the grammar's rules.

use ublc_source::wording::visible;
use ublc_source::{Sources, Span};

use super::why;
use crate::grammar::{END, Terminal, TokenDefinition};
use crate::parse::{Matcher, ParseRecord, ParserOperation, Scanned, SyntaxError, tokens_read};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{ActionCell, LrTable, ResolvedConflict, START};
use crate::tables::method::Method;

/// Each suspect costs a parse, and the cause is nearly always among the last few before the error.
const MOST_SUSPECTS: usize = 12;

pub struct RejectionCause {
    /// `precedence`, `tie` or `skipped`.
    pub kind: &'static str,
    pub text: String,
    /// The declaration or the part of the input that is to blame, and a label for it.
    pub place: Option<(Span, String)>,
}

struct Inquiry<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    table: Option<&'a LrTable>,
    scanned: &'a Scanned,
    error: &'a SyntaxError,
}

/// Returns the cause of a parse's first error.
pub fn cause(
    analysis: &GrammarAnalysis,
    method: Method,
    scanned: &Scanned,
    record: &ParseRecord,
    sources: &Sources,
) -> Option<RejectionCause> {
    let (table, error) = (analysis.table_if_lr(method).ok()?, record.errors.first()?);
    let inquiry = Inquiry { analysis, table, scanned, error };
    inquiry.precedence(record, sources).or_else(|| inquiry.scanner())
}

impl Inquiry<'_> {
    /// Whether a parser with this table gets past the error, whose token is at `position`.
    fn passes(&self, table: Option<&LrTable>, input: &[Terminal], position: usize) -> bool {
        let (input, budget) =
            (&input[..input.len().min(position + 1)], &mut self.analysis.limits.budget(""));
        tokens_read(self.analysis, table, input, budget).is_ok_and(|count| count > position)
    }

    fn precedence(&self, record: &ParseRecord, sources: &Sources) -> Option<RejectionCause> {
        let (grammar, table) =
            (self.analysis.grammar, self.table.filter(|it| !it.resolutions.is_empty())?);
        let (input, position) = (&self.scanned.terminals, self.error.position);
        if self.passes(self.table, input, position)
            || !self.passes(Some(&table.without_precedence()), input, position)
        {
            return None;
        }
        // The suspects are the resolutions in the cells that the parser has read, from the last.
        let (mut state, mut read, mut suspects) = (START, 0, Vec::<ResolvedConflict>::new());
        for step in &record.steps[..=self.error.step] {
            let cell = ActionCell { state, token: input.get(read).copied().unwrap_or(END) };
            suspects.retain(|it| it.cell != cell);
            suspects.extend(table.resolutions_at(cell));
            match step.operation {
                ParserOperation::Shift(target) => (state, read) = (target, read + 1),
                ParserOperation::Reduce(_, target) => state = target,
                _ => {}
            }
        }
        let is_enough =
            |&&it: &&ResolvedConflict| self.passes(Some(&table.undoing(&[it])), input, position);
        let mut text =
            "precedence is the cause: the rules alone allow this input so far".to_owned();
        let Some(culprit) =
            suspects.iter().rev().take(MOST_SUSPECTS).find(is_enough).or(suspects.last())
        else {
            return Some(RejectionCause { kind: "precedence", text, place: None });
        };
        let (place, ActionCell { state, token }) =
            (why::deciding_declaration(grammar, culprit), culprit.cell);
        text += &format!(
            ",\nbut state {} on {} has {}",
            state.index(),
            grammar.name(token),
            why::resolution(grammar, culprit)
        );
        text.extend(place.map(|span| format!(" (line {})", sources.position(span).line)));
        let place = place.map(|span| (span, "this declaration removes the action".into()));
        Some(RejectionCause { kind: "precedence", text, place })
    }

    /// Looks for a choice of the scanner without which the parser would get past the error.
    fn scanner(&self) -> Option<RejectionCause> {
        let matcher = Matcher::new(&self.analysis.grammar.declarations.lexemes)?;
        let mut suspects = (0..=self.error.position).rev().take(MOST_SUSPECTS);
        suspects
            .find_map(|index| self.tie(&matcher, index).or_else(|| self.skipped(&matcher, index)))
    }

    fn tie(&self, matcher: &Matcher, index: usize) -> Option<RejectionCause> {
        let (grammar, Scanned { terminals, text, .. }) = (self.analysis.grammar, self.scanned);
        let (&taken, span) = (terminals.get(index)?, self.scanned.span(index..index + 1));
        let mut tied =
            matcher.matches(text, span.range().start).filter(|it| it.0 == span.range().len());
        let winner = tied.next()?.1;
        let (loser, terminal) =
            tied.filter_map(|(_, it)| Some((it, it.terminal?))).find(|&(_, terminal)| {
                let mut input = terminals.clone();
                input[index] = terminal;
                terminal != taken && self.passes(self.table, &input, self.error.position)
            })?;
        let rule = match () {
            _ if winner.rank < loser.rank => "is in an earlier tier of the `match` block",
            _ if winner.is_pattern != loser.is_pattern => {
                "is a spelling, which wins over a pattern"
            }
            _ => "comes first in the file",
        };
        let (word, [taken, other]) =
            (visible(&text[span.range()]), [taken, terminal].map(|it| grammar.name(it)));
        let text = format!(
            "a tie between patterns is the cause: `{other}` would fit, and matches `{word}` too,\nbut `{taken}` {rule}"
        );
        Some(RejectionCause {
            kind: "tie",
            text,
            place: (index != self.error.position).then(|| (span, format!("read as `{taken}`"))),
        })
    }

    /// Looks for a token inside the text that the scanner skipped before the token at `index`.
    fn skipped(&self, matcher: &Matcher, index: usize) -> Option<RejectionCause> {
        /// A comment can be long, and a token that it hides is near its start or its end.
        const MOST_OFFSETS: usize = 200;
        let (grammar, Scanned { terminals, text, .. }) = (self.analysis.grammar, self.scanned);
        let span = self.scanned.span(index..index + 1);
        let start =
            index.checked_sub(1).map_or(0, |before| self.scanned.span(before..index).range().end);
        let end = if index < terminals.len() { span.range().start } else { text.len() };
        let (mut at, mut tried) = (start, Vec::new());
        while let Some((length @ 1.., skip @ TokenDefinition { terminal: None, .. })) =
            matcher.longest(text, at).filter(|_| at < end)
        {
            let offsets = text[at..at + length].char_indices().map(|it| at + it.0);
            let offsets =
                offsets.clone().take(MOST_OFFSETS).chain(offsets.rev().take(MOST_OFFSETS));
            for (offset, (size, lexeme)) in
                offsets.flat_map(|offset| matcher.matches(text, offset).map(move |it| (offset, it)))
            {
                let Some(terminal) = lexeme.terminal.filter(|it| size > 0 && !tried.contains(it))
                else {
                    continue;
                };
                let hidden = &text[offset..offset + size];
                if !hidden.trim().is_empty() {
                    continue;
                }
                tried.push(terminal);
                let input = [&terminals[..index], &[terminal], &terminals[index..]].concat();
                if self.passes(self.table, &input, self.error.position + 1) {
                    let (pattern, name) = (visible(&skip.text), grammar.name(terminal));
                    let text = format!(
                        "the scanner is the cause: `{name}` would fit,\nbut `{pattern}`, which is skipped, takes its text {hidden:?}"
                    );
                    return Some(RejectionCause { kind: "skipped", text, place: None });
                }
            }
            at += length;
        }
        None
    }
}
