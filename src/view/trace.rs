//! Shows the parser's steps, with its two stacks before each step.

use std::ops::Range;

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Steps, Table, ViewDocument};
use ublc_source::Span;
use ublc_source::wording::{clipped, counted};
use ublc_workbench::grammar::END;
use ublc_workbench::parse::ParserOperation;
use ublc_workbench::view::vocabulary;

use super::{Focus, LONGEST_LABEL};
use crate::dialect::{Dialect, ParserTrace, TraceStep};

/// The number of entries at the top of each stack that a row shows, and that JSON includes. The
/// limits keep the output linear in the number of steps.
const ROW_WINDOW: usize = 6;
const JSON_WINDOW: usize = 20;
/// The most characters of a token on the stack.
const LONGEST_VALUE: usize = 12;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("states", &["steps.states"], Blank::Emptied),
        Part::new("values", &["steps.values"], Blank::Emptied),
        Part::new(
            "action",
            &[
                "steps.action",
                "steps.rule",
                "steps.code",
                "steps.target",
                "steps.value",
                "steps.node",
            ],
            Blank::Emptied,
        ),
    ],
    given: &["steps.token", "steps.position"],
};

pub struct TraceView<'a> {
    pub focus: Focus<'a>,
    pub dialect: &'a Dialect,
    pub trace: &'a ParserTrace,
}

/// The parser just before a step.
struct ParserSnapshot<'a> {
    index: usize,
    /// For each entry above the first state, the step that pushed it.
    stack: &'a [usize],
    /// The index of the next token.
    position: usize,
}

impl TraceView<'_> {
    fn replay(&self, mut visit: impl FnMut(ParserSnapshot, &TraceStep)) {
        let (mut stack, mut position) = (Vec::new(), 0);
        for (index, step) in self.trace.steps.iter().enumerate() {
            visit(ParserSnapshot { index, stack: &stack, position }, step);
            stack.truncate(stack.len() - self.popped(step));
            stack.push(index);
            position += usize::from(matches!(step.step.operation, ParserOperation::Shift(_)));
        }
    }

    pub(super) fn popped(&self, step: &TraceStep) -> usize {
        step.step.operation.rule().map_or(0, |rule| self.dialect.grammar().rules[rule].body.len())
    }

    /// Returns a span for each step: the text of the symbol that it pushes, or of the token that it
    /// rejects.
    pub fn spans(&self) -> Vec<Option<Span>> {
        let mut spans: Vec<Option<Span>> = Vec::new();
        self.replay(|now, step| {
            let body = now.stack[now.stack.len() - self.popped(step)..].iter();
            spans.push(match step.step.operation {
                ParserOperation::Reduce(..) => body.filter_map(|&it| spans[it]).reduce(Span::hull),
                _ => self.trace.tokens.get(now.position).map(|token| token.1),
            });
        });
        spans
    }

    /// Returns the steps from an act's first shift to the reduction that builds it, or to an error
    /// in it.
    pub fn shown(&self, spans: &[Option<Span>]) -> Range<usize> {
        let Some(act) = self.focus.act else { return 0..spans.len() };
        let first = spans.iter().position(|span| span.is_some_and(|span| act.contains(span)));
        let start = first.unwrap_or(spans.len());
        let builds_it = |span: &Option<Span>| span.is_some_and(|span| span.contains(act));
        start..spans[start..].iter().position(builds_it).map_or(spans.len(), |at| start + at + 1)
    }

    /// Returns whether the parser stopped at an error before the end of what is shown.
    pub(super) fn is_cut_short(&self) -> bool {
        !self.trace.is_accepted && self.shown(&self.spans()).end == self.trace.steps.len()
    }

    fn each_shown<T>(
        &self,
        mut show: impl FnMut(&ParserSnapshot, &TraceStep, Option<Span>) -> T,
    ) -> Vec<T> {
        let spans = self.spans();
        let (range, mut shown) = (self.shown(&spans), Vec::new());
        self.replay(|now, step| {
            shown.extend(range.contains(&now.index).then(|| show(&now, step, spans[now.index])));
        });
        shown
    }

    /// Returns the top of the stack of states. That stack has one more entry than the stack of
    /// values.
    fn states(&self, now: &ParserSnapshot, window: usize) -> Vec<usize> {
        let pushed = now.stack.iter().rev().filter_map(|&it| target(&self.trace.steps[it]));
        let mut states: Vec<usize> =
            pushed.chain([self.trace.first_state.index()]).take(window).collect();
        states.reverse();
        states
    }

    fn values(&self, now: &ParserSnapshot, window: usize, longest: usize) -> Vec<String> {
        let top = &now.stack[now.stack.len().saturating_sub(window)..];
        top.iter().map(|&it| clipped(&self.trace.steps[it].value, longest)).collect()
    }

    fn lookahead(&self, now: &ParserSnapshot) -> &str {
        match self.trace.tokens.get(now.position) {
            Some(&(Some(terminal), _)) => self.dialect.grammar().name(terminal),
            Some(&(None, span)) => self.focus.sources.text(span),
            None => self.dialect.grammar().name(self.trace.end),
        }
    }

    /// Describes a step. For a reduction, the actions that ran follow on further lines.
    fn action(&self, step: &TraceStep) -> String {
        let ParserOperation::Reduce(rule, _) = step.step.operation else {
            let target = target(step).map_or(String::new(), |state| format!(" {state}"));
            return format!("{}{target}", step.step.operation.name());
        };
        let mut lines = vec![format!("reduce {}", self.dialect.grammar().spell_rule(rule))];
        lines.extend(self.dialect.actions(rule).iter().map(|code| format!("  {code}")));
        if let Some(label) = step.label.as_ref().filter(|_| lines.len() > 1) {
            lines.push(format!("  ⇒ {} {}", step.value, clipped(label, LONGEST_LABEL)));
        }
        lines.join("\n")
    }

    fn table(&self) -> Table {
        let rows = self.each_shown(|now, step, span| {
            let dots = if now.stack.len() >= ROW_WINDOW { "… " } else { "" };
            let states: Vec<String> =
                self.states(now, ROW_WINDOW).iter().map(usize::to_string).collect();
            let row = vec![
                (now.index + 1).to_string(),
                format!("{dots}{}", states.join(" ")),
                format!("{dots}{}", self.values(now, ROW_WINDOW - 1, LONGEST_VALUE).join(" ")),
                clipped(self.lookahead(now), LONGEST_VALUE),
                self.action(step),
            ];
            (row, span)
        });
        let (rows, spans): (Vec<_>, _) = rows.into_iter().unzip();
        let columns = vec![
            Column::PLAIN,
            Column::PLAIN.part("states"),
            Column::CODE.part("values"),
            Column::SYMBOLS.given(),
            Column::MIXED.part("action"),
        ];
        let table = Table::new(&["step", "states", "values", "next", "action"], rows);
        Table { spans, columns, given_start: 4, ..table }
    }

    pub fn steps(&self) -> ViewDocument {
        vec![vocabulary([self.dialect.grammar()]), Steps::block(self.table(), None)]
    }

    pub fn document(&self) -> ViewDocument {
        let table = self.table();
        let outcome = match self.focus.act {
            _ if self.is_cut_short() => "Stopped by an error, after",
            Some(_) => "The act took",
            None => "Accepted, in",
        };
        let mut summary = format!("{outcome} {}.", counted(table.rows.len(), "step"));
        if self.trace.end != END {
            summary += &format!(
                " An expression is read from state {}, with `{}` to mark its end.",
                self.trace.first_state.index(),
                self.dialect.grammar().name(self.trace.end)
            );
        }
        vec![vocabulary([self.dialect.grammar()]), Block::Table(table), Block::Paragraph(summary)]
    }

    pub fn json(&self) -> Json {
        let steps = self.each_shown(|now, step, span| {
            let rule = step.step.operation.rule();
            json::object! {
                "action": step.step.operation.name(),
                "rule": rule.map(|rule| self.dialect.grammar().spell_rule(rule)),
                "code": rule.map_or(Vec::new(), |rule| self.dialect.actions(rule)),
                "target": target(step),
                "value": target(step).map(|_| &*step.value),
                "node": step.label.as_deref(),
                "position": now.position,
                "token": self.lookahead(now),
                "depth": now.stack.len(),
                "states": self.states(now, JSON_WINDOW),
                "values": self.values(now, JSON_WINDOW, LONGEST_LABEL),
                "span": self.focus.json(span),
            }
        });
        json::object! { "accepted": self.trace.is_accepted, "steps": steps }
    }
}

/// Returns the state that a step pushes.
fn target(step: &TraceStep) -> Option<usize> {
    match step.step.operation {
        ParserOperation::Shift(state) | ParserOperation::Reduce(_, state) => Some(state.index()),
        _ => None,
    }
}
