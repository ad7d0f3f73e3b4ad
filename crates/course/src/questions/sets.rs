//! The questions on nullable, FIRST and FOLLOW.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use ublc_source::wording::{clipped, series};
use ublc_workbench::explain::{why, why_not};
use ublc_workbench::grammar::terminal_set::TerminalSet;
use ublc_workbench::grammar::{END, GOAL, Grammar, Nonterminal, Symbol};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::{LineReader, WrittenSet};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::view::reasons;

use super::own_work::{carried_forward, charge_members, first_slips};
use super::{Exercise, OwnWork, Subject};
use crate::Unfit;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};

pub const YES_OR_NO: [&str; 2] = ["yes", "no"];
const MOST_NONTERMINALS: usize = 30;

/// The values that are taken as a student wrote them.
#[derive(Clone, Default)]
pub struct Pins {
    nullable: BTreeMap<Nonterminal, bool>,
    first: BTreeMap<Nonterminal, TerminalSet>,
    follow: BTreeMap<Nonterminal, TerminalSet>,
}

#[derive(Clone, PartialEq)]
pub struct SetValues {
    nullable: IndexVec<Nonterminal, bool>,
    first: IndexVec<Nonterminal, TerminalSet>,
    pub follow: IndexVec<Nonterminal, TerminalSet>,
}

impl SetValues {
    pub fn right(grammar: &Grammar) -> SetValues {
        SetValues::solve(grammar, &Pins::default())
    }

    /// Applies the textbook's rules until nothing changes, as a student does. Pinned values stay.
    pub fn solve(grammar: &Grammar, pins: &Pins) -> SetValues {
        let (nullable, none) = (grammar.by_nonterminal(false), grammar.no_terminals());
        let empty = grammar.by_nonterminal(none.clone());
        let mut values = SetValues { nullable, first: empty.clone(), follow: empty };
        values.follow[GOAL].insert(END);
        loop {
            pins.nullable.iter().for_each(|(&head, &it)| values.nullable[head] = it);
            pins.first.iter().for_each(|(&head, it)| values.first[head] = it.clone());
            pins.follow.iter().for_each(|(&head, it)| values.follow[head] = it.clone());
            let mut next = values.clone();
            for rule in &grammar.rules {
                let mut first = none.clone();
                let is_nullable = values.add_first(&rule.body, &mut first);
                next.nullable[rule.head] |= is_nullable && !pins.nullable.contains_key(&rule.head);
                if !pins.first.contains_key(&rule.head) {
                    next.first[rule.head].add(&first);
                }
                for (index, symbol) in rule.body.iter().enumerate() {
                    if let Some(inner) = symbol.nonterminal()
                        && !pins.follow.contains_key(&inner)
                        && values.add_first(&rule.body[index + 1..], &mut next.follow[inner])
                    {
                        next.follow[inner].add(&values.follow[rule.head]);
                    }
                }
            }
            if next == values {
                return values;
            }
            values = next;
        }
    }

    /// Adds FIRST of a string to `set`, and returns whether the string is nullable.
    pub fn add_first(&self, symbols: &[Symbol], set: &mut TerminalSet) -> bool {
        symbols.iter().all(|&symbol| match symbol {
            Symbol::Terminal(terminal) => {
                set.insert(terminal);
                false
            }
            Symbol::Nonterminal(inner) => {
                set.add(&self.first[inner]);
                self.nullable[inner]
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SetKind {
    Nullable,
    First,
    Follow,
}

impl SetKind {
    fn name(self) -> &'static str {
        ["nullable", "FIRST", "FOLLOW"][self as usize]
    }
}

/// One cell of an answer. For nullable, `has_empty` is the answer.
struct Cell {
    place: (usize, usize),
    head: Nonterminal,
    kind: SetKind,
    /// `None` if it was not tried.
    set: Option<WrittenSet>,
}

pub struct Sets<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    kinds: &'a [SetKind],
}

/// The terminals that only one of two sets has.
pub fn differing(one: &TerminalSet, other: &TerminalSet) -> TerminalSet {
    let mut either = one.clone();
    either.add(other);
    either.subtract(&one.shared_with(other));
    either
}

/// Lists terminals so that they read back as the same set.
pub fn spell_set(grammar: &Grammar, set: &TerminalSet) -> Vec<String> {
    let name = |name: &str| match name {
        "," | "{" | "}" => format!("'{name}'"),
        _ => name.into(),
    };
    grammar.names(set.iter()).into_iter().map(name).collect()
}

impl<'a> Sets<'a> {
    pub fn new(subject: &'a Subject, kinds: &'a [SetKind]) -> Result<Sets<'a>, Unfit> {
        if subject.grammar.heads().count() > MOST_NONTERMINALS {
            return Err(Unfit(format!("an exercise has at most {MOST_NONTERMINALS} nonterminals")));
        }
        Ok(Sets { subject, analysis: subject.analysis(), kinds })
    }

    /// Some books put ε in FIRST, and others have a column for it. With that column, ε may be left out.
    fn has_nullable_column(&self) -> bool {
        self.kinds.contains(&SetKind::Nullable)
    }

    fn read(&self, written: Written, right: &SetValues) -> Result<Vec<Cell>, LimitExceeded> {
        let (grammar, mut reader) = (self.analysis.grammar, LineReader::new(&self.analysis));
        let mut cells = Vec::new();
        for (row, head) in grammar.heads().enumerate() {
            let is_row_tried = written.row(row).iter().any(|it| !it.trim().is_empty());
            for (column, &kind) in self.kinds.iter().enumerate() {
                let text = written.cell(row, column);
                let set = match kind {
                    SetKind::Nullable => written.choice(row, column, &YES_OR_NO).map(|it| {
                        let (terminals, unread) = (grammar.no_terminals(), Vec::new());
                        WrittenSet { terminals, has_empty: it == 0, unread }
                    }),
                    SetKind::First
                        if !text.is_empty() || is_row_tried && right.first[head].is_empty() =>
                    {
                        Some(reader.set(text, &right.first[head])?)
                    }
                    SetKind::Follow if !text.is_empty() => {
                        // Some courses write `#` for the end marker.
                        let has_sharp = grammar.terminals.iter().any(|it| it.name.contains('#'));
                        let text = if has_sharp { text.into() } else { text.replace('#', "$") };
                        Some(reader.set(&text, &right.follow[head])?)
                    }
                    _ => None,
                };
                cells.push(Cell { place: (row, column), head, kind, set });
            }
        }
        Ok(cells)
    }

    fn agrees(&self, Cell { head, kind, set, .. }: &Cell, values: &SetValues) -> bool {
        let Some(WrittenSet { terminals, has_empty, unread }) = set else { return false };
        let has_right_empty = *has_empty == values.nullable[*head];
        unread.is_empty()
            && match kind {
                SetKind::Nullable => has_right_empty,
                SetKind::First => {
                    *terminals == values.first[*head]
                        && (has_right_empty || !has_empty && self.has_nullable_column())
                }
                SetKind::Follow => *terminals == values.follow[*head] && !has_empty,
            }
    }

    fn pin(&self, &Cell { head, kind, ref set, .. }: &Cell, pins: &mut Pins) {
        let Some(set) = set else { return };
        match kind {
            SetKind::Nullable => _ = pins.nullable.insert(head, set.has_empty),
            SetKind::First => {
                pins.first.insert(head, set.terminals.clone());
                pins.nullable
                    .extend((!self.has_nullable_column()).then_some((head, set.has_empty)));
            }
            SetKind::Follow => _ = pins.follow.insert(head, set.terminals.clone()),
        }
    }

    fn name(&self, cell: &Cell) -> String {
        format!("{}({})", cell.kind.name(), self.analysis.grammar.name(cell.head))
    }

    fn slip(&self, cell: &Cell, right: &SetValues) -> Result<Slip, LimitExceeded> {
        let (analysis, grammar, head) = (&self.analysis, self.analysis.grammar, cell.head);
        let slip = |text: String| {
            Slip::at(cell.place.0, cell.place.1, format!("{}{text}", self.name(cell)))
        };
        let Some(set) = &cell.set else { return Ok(slip(" is not answered.".into())) };
        let is_follow = cell.kind == SetKind::Follow;
        let wanted = match cell.kind {
            SetKind::Nullable if set.has_empty => {
                return Ok(slip(" should be no.".into()).because(why_not::nullable(analysis, head)));
            }
            SetKind::Nullable => {
                return Ok(slip(" should be yes.".into()).because(why::nullable(analysis, head)));
            }
            SetKind::First => &right.first[head],
            SetKind::Follow => &right.follow[head],
        };
        let only_in = |set: &TerminalSet, other: &TerminalSet| {
            grammar.names(set.iter().filter(|&it| !other.contains(it)))
        };
        let (mut extra, mut missing) =
            (only_in(&set.terminals, wanted), only_in(wanted, &set.terminals));
        let wants_empty = !is_follow && right.nullable[head];
        extra.extend((set.has_empty && !wants_empty).then_some("ε"));
        missing
            .extend((!set.has_empty && wants_empty && !self.has_nullable_column()).then_some("ε"));

        let reasons = reasons::of_sets(analysis, head)?.swap_remove(usize::from(is_follow));
        let present = reasons.present.iter().filter(|it| missing.contains(&it.0.as_str()));
        let lines =
            extra.iter().flat_map(|it| reasons.why_not(it)).chain(present.flat_map(|it| &it.1));
        let unread = set.unread.iter().map(|it| format!("`{}` is no terminal", clipped(it, 40)));
        let extra = extra.iter().map(|it| format!("`{it}` does not belong"));
        let missing = missing.iter().map(|it| format!("`{it}` is missing"));
        let faults = series(unread.take(3).chain(extra).chain(missing).collect(), "and");
        Ok(slip(format!(": {faults}.")).because(lines.cloned()))
    }
}

impl Exercise for Sets<'_> {
    fn paper(&self) -> Paper {
        let task = match self.kinds {
            [SetKind::Nullable] => "Say whether each nonterminal can derive the empty string.",
            [SetKind::First] => {
                "Write FIRST of each nonterminal, with `ε` or `eps` if it can derive the empty string."
            }
            [SetKind::Follow] => {
                "Write FOLLOW of each nonterminal, with `$` for the end of the input."
            }
            _ => {
                "Say whether each nonterminal can derive the empty string, and write its FIRST and \
                 FOLLOW sets. Use `$` for the end of the input."
            }
        };
        let field = |kind: &SetKind| match kind {
            SetKind::Nullable => Field::Choice(&YES_OR_NO),
            _ => Field::Line(22),
        };
        let (grammar, fields) =
            (self.analysis.grammar, self.kinds.iter().map(field).collect::<Vec<_>>());
        let form = Form {
            columns: self.kinds.iter().map(|it| it.name().into()).collect(),
            rows: grammar.heads().map(|it| (grammar.name(it).into(), fields.clone())).collect(),
            ..Form::default()
        };
        Paper { task: task.into(), given: self.subject.plain_rules(), form }
    }

    fn key(&self) -> Rows {
        let GrammarAnalysis { grammar, sets, .. } = &self.analysis;
        let cell = |head: Nonterminal, kind: SetKind| match kind {
            SetKind::Nullable => YES_OR_NO[usize::from(!sets.is_nullable(head))].into(),
            SetKind::First => {
                let mut names = spell_set(grammar, &sets.first[head]);
                names.extend(sets.is_nullable(head).then(|| "ε".into()));
                names.join(" ")
            }
            SetKind::Follow => spell_set(grammar, &sets.follow[head]).join(" "),
        };
        grammar.heads().map(|head| self.kinds.iter().map(|&it| cell(head, it)).collect()).collect()
    }

    fn mark(&self, written: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let grammar = self.analysis.grammar;
        let right = SetValues::right(grammar);
        let cells = self.read(written, &right)?;
        let (mut known, mut wrong, mut blank) = (own.sets.clone(), Vec::new(), Vec::new());
        for (index, cell) in cells.iter().enumerate() {
            match cell.set {
                None => blank.push(index),
                Some(_) if self.agrees(cell, &right) => self.pin(cell, &mut known),
                Some(_) => wrong.push(index),
            }
        }
        let mut blamed = first_slips(|blamed| {
            let mut pins = known.clone();
            blamed.iter().for_each(|&it| self.pin(&cells[it], &mut pins));
            let values = SetValues::solve(grammar, &pins);
            let open = wrong.iter().filter(|it| !blamed.contains(it));
            open.copied().filter(|&it| !self.agrees(&cells[it], &values)).collect()
        });
        let mut followed: Vec<usize> =
            wrong.iter().copied().filter(|it| !blamed.contains(it)).collect();
        blamed.extend(blank);
        blamed.sort_unstable();
        let slips = blamed.iter().map(|&it| self.slip(&cells[it], &right));
        let mut slips: Vec<Slip> = slips.collect::<Result<_, _>>()?;
        let members = blamed.iter().map(|&it| match &cells[it] {
            Cell { kind: SetKind::First, head, set: Some(set), .. } => {
                differing(&set.terminals, &right.first[*head]).count()
            }
            Cell { kind: SetKind::Follow, head, set: Some(set), .. } => {
                differing(&set.terminals, &right.follow[*head]).count()
            }
            _ => 1,
        });
        charge_members(&mut slips, &members.collect::<Vec<_>>(), &mut followed);
        let notes = carried_forward(followed.iter().map(|&it| self.name(&cells[it])).collect());
        let marks = Marks { parts: cells.len(), slips, notes: notes.into_iter().collect() };
        if marks.is_sound() {
            cells.iter().for_each(|cell| self.pin(cell, &mut own.sets));
        }
        Ok(marks)
    }
}
