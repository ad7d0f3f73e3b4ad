//! The question on the item sets of an LR automaton.

pub mod item_set;
mod walk;

use std::collections::BTreeMap;

use ublc_source::wording::{clipped, counted, series};
use ublc_workbench::grammar::{GOAL_RULE, Grammar, Item, Symbol};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::LineReader;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::lr::LrTable;
use ublc_workbench::tables::method::Method;

use self::item_set::{
    Construction, ItemSet, cores, is_kernel, spell_item, spell_kernel, states_of,
};
use self::walk::{Expected, Walk, likeness, walk};
use super::own_work::{carried_forward, charge_members, first_slips};
use super::sets::{SetValues, differing, spell_set};
use super::{Exercise, OwnWork, Subject};
use crate::Unfit;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};

const MOST_STATES: usize = 60;

/// The automaton as a student drew it. Its states are the rows of the answer.
pub struct OwnStates {
    pub method: Method,
    pub states: Vec<ItemSet>,
    pub start: usize,
    pub transitions: BTreeMap<(usize, Symbol), usize>,
}

pub struct Items<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    method: Method,
    states: Vec<ItemSet>,
}

/// The table of an LR method, if a person can be asked to build it.
pub fn small_table<'a>(
    analysis: &'a GrammarAnalysis,
    method: Method,
) -> Result<&'a LrTable, Unfit> {
    let table = analysis.table(method)?;
    match table.state_count() {
        ..=MOST_STATES => Ok(table),
        count => Err(Unfit(format!(
            "{method} has {count} states, and an exercise has at most {MOST_STATES}"
        ))),
    }
}

/// The sentence that tells a student about rule 0.
pub fn augmentation(grammar: &Grammar) -> String {
    format!("Add the rule `{}`, and number the states in any order.", grammar.spell_rule(GOAL_RULE))
}

impl<'a> Items<'a> {
    pub fn new(subject: &'a Subject, method: Method) -> Result<Items<'a>, Unfit> {
        let method = match method {
            Method::Lr0 | Method::Slr => Method::Lr0,
            Method::Lalr | Method::Lr1 => method,
            _ => {
                return Err(Unfit(
                    "item sets need the method `lr0`, `slr`, `lalr` or `lr1`".into(),
                ));
            }
        };
        let analysis = subject.analysis();
        let states = states_of(&analysis, small_table(&analysis, method)?);
        Ok(Items { subject, analysis, method, states })
    }

    /// Returns each row's items, and the first line of it that is no item.
    fn read(&self, written: Written) -> Result<Vec<(ItemSet, Option<String>)>, LimitExceeded> {
        let (mut reader, mut rows) = (LineReader::new(&self.analysis), Vec::new());
        for row in 0..written.row_count() {
            let (mut state, mut unread) = (ItemSet::new(), None);
            for line in written.cell(row, 0).lines() {
                let items = reader.items(line, self.method != Method::Lr0)?;
                unread = unread.or(items.is_none().then(|| clipped(line.trim(), 60)));
                for (item, lookaheads) in items.unwrap_or_default() {
                    state.entry(item).or_default().add(&lookaheads);
                }
            }
            rows.push((state, unread));
        }
        Ok(rows)
    }

    /// Says how a row differs from what it should be.
    fn slip(&self, row: usize, written: &ItemSet, Expected { state, origin }: &Expected) -> Slip {
        let grammar = self.analysis.grammar;
        let (mut faults, mut reasons) = (Vec::new(), Vec::new());
        let source = origin.map(|(row, symbol)| format!("state {row} on {}", grammar.name(symbol)));
        for (&item, lookaheads) in state {
            let (spelt, head) = (grammar.spell_item(item), grammar.head(item));
            let predicts = |it: &&Item| **it != item && grammar.next(**it) == Some(head.into());
            let parent = state.keys().filter(predicts).min_by_key(|it| !is_kernel(**it));
            let parent = parent.filter(|_| !is_kernel(item)).map(|&it| grammar.spell_item(it));
            let (fault, reason) = match written.get(&item) {
                Some(found) if found == lookaheads => continue,
                Some(_) => {
                    let names = spell_set(grammar, lookaheads).join(" ");
                    let head = grammar.name(head);
                    let reason = match (parent, &source) {
                        (Some(_), _) => format!(
                            "an item of {head} gets the tokens that can come after {head} in the items that predict it"
                        ),
                        (None, Some(source)) if self.method == Method::Lr1 => {
                            format!("GOTO from {source} keeps the lookaheads")
                        }
                        _ => "a kernel item has the lookaheads of all the items that lead to it"
                            .into(),
                    };
                    (format!("`{spelt}` should have the lookaheads `{names}`"), reason)
                }
                None => {
                    let reason = match (parent, &source) {
                        (Some(parent), _) => format!("CLOSURE adds {spelt} because of {parent}"),
                        (None, Some(source)) => format!("GOTO from {source} gives {spelt}"),
                        (None, None) => format!("{spelt} is in the kernel"),
                    };
                    (format!("`{}` is missing", spell_item(grammar, item, lookaheads)), reason)
                }
            };
            faults.push(fault);
            reasons.push(reason);
        }
        for &item in written.keys().filter(|it| !state.contains_key(it)) {
            let (spelt, head) = (grammar.spell_item(item), grammar.name(grammar.head(item)));
            faults.push(format!("`{spelt}` does not belong"));
            reasons.push(match &source {
                _ if !is_kernel(item) => format!("no item of this state has {head} after its dot"),
                Some(source) => format!("GOTO from {source} does not give {spelt}"),
                None => format!("the kernel is {}", spell_kernel(grammar, state)),
            });
        }
        Slip::at(row, 0, format!("State {row}: {}.", series(faults, "and"))).because(reasons)
    }

    fn slips_of(&self, walk: &Walk, rows: &[ItemSet]) -> Vec<Slip> {
        let grammar = self.analysis.grammar;
        let mut slips: Vec<Slip> =
            walk.wrong.iter().map(|(&row, it)| self.slip(row, &rows[row], it)).collect();
        // A state whose only kernel item is miswritten is one slip, and not one missing and one extra.
        let mut missing: Vec<&Expected> = walk.missing.iter().collect();
        for &(row, original) in &walk.extra {
            // One slip can also turn a state into a copy of another.
            let may_be_meant =
                |it: &&Expected| original.is_none() || likeness(&it.state, &rows[row]).is_some();
            let meant = missing.iter().position(may_be_meant).map(|it| missing.remove(it));
            slips.push(match (original, meant) {
                (Some(original), None) => {
                    Slip::at(row, 0, format!("State {row} repeats state {original}."))
                }
                (Some(original), Some(expected)) => {
                    let mut slip = self.slip(row, &rows[row], expected);
                    slip.cells.push((original, 0));
                    slip.because([format!("state {row} is now the same as state {original}")])
                }
                (None, Some(expected)) => self.slip(row, &rows[row], expected),
                (None, None) => {
                    Slip::at(row, 0, format!("State {row}: no GOTO leads to these items."))
                }
            });
        }
        slips.extend(missing.into_iter().map(|Expected { state, origin }| {
            let text =
                format!("The state with the kernel {} is missing.", spell_kernel(grammar, state));
            let reason =
                origin.map(|(row, it)| format!("state {row} leads to it on {}", grammar.name(it)));
            Slip { cost: 1, text, ..Slip::default() }.because(reason)
        }));
        // A slip that cuts off much of the automaton has also saved that work, which earns nothing.
        if walk.vanished * 3 > self.states.len() {
            let text = format!(
                "{} would follow from the right states.",
                counted(walk.vanished, "more state")
            );
            slips.push(Slip { cost: walk.vanished, text, ..Slip::default() });
        }
        slips
    }

    /// The lookaheads of LALR(1) come from all the states that lead to a state, so they are solved
    /// together. Returns the states, with those of `pinned` as the student wrote them.
    fn merged(&self, sets: &SetValues, pinned: &BTreeMap<usize, &ItemSet>) -> Vec<ItemSet> {
        let grammar = self.analysis.grammar;
        let construction = Construction { grammar, sets: Some(sets) };
        let automaton = &self.analysis.table(Method::Lalr).expect("it has been built").automaton;
        let mut states: Vec<ItemSet> = self.states.iter().map(|it| cores(grammar, it)).collect();
        states[0] = construction.start();
        pinned.iter().for_each(|(&index, &state)| states[index] = state.clone());
        let mut waiting: Vec<usize> = (0..states.len()).rev().collect();
        while let Some(from) = waiting.pop() {
            for (symbol, successor) in construction.successors(&states[from]) {
                let to = automaton.goto(from.into(), symbol).expect("the cores are right").index();
                for (item, lookaheads) in successor.iter().filter(|_| !pinned.contains_key(&to)) {
                    if !lookaheads.is_within(&states[to][item]) {
                        states[to].entry(*item).or_default().add(lookaheads);
                        waiting.extend((!waiting.contains(&to)).then_some(to));
                    }
                }
            }
        }
        states
    }

    fn mark_lookaheads(&self, sets: &SetValues, rows: &[ItemSet], walk: &mut Walk) -> Vec<Slip> {
        let is_extra = |row: usize| walk.extra.iter().any(|it| it.0 == row);
        let index_of =
            |row: usize| self.states.iter().position(|it| it.keys().eq(rows[row].keys()));
        let pairs = (0..rows.len())
            .filter(|&row| !is_extra(row))
            .filter_map(|row| Some((row, index_of(row)?)));
        let indices: BTreeMap<usize, usize> = pairs.collect();
        let is_right = |row: usize| rows[row] == self.states[indices[&row]];
        let blamed = first_slips(|blamed| {
            let is_pinned = |row: usize| is_right(row) || blamed.contains(&row);
            let pinned =
                indices.iter().filter(|it| is_pinned(*it.0)).map(|(&row, &it)| (it, &rows[row]));
            let states = self.merged(sets, &pinned.collect());
            let open = indices.keys().copied().filter(|&row| !is_pinned(row));
            // An item with no lookahead is a blank, which follows from nothing.
            let is_blank = |row: usize| rows[row].values().any(|it| it.is_empty());
            open.filter(|&row| is_blank(row) || rows[row] != states[indices[&row]]).collect()
        });
        walk.followed.extend(indices.keys().filter(|&&it| !is_right(it) && !blamed.contains(&it)));
        let slip = |&row: &usize| {
            let origin = walk.transitions.iter().find(|it| *it.1 == row).map(|it| *it.0);
            self.slip(
                row,
                &rows[row],
                &Expected { state: self.states[indices[&row]].clone(), origin },
            )
        };
        let members = blamed.iter().map(|row| {
            let mut wrong = self.analysis.grammar.no_terminals();
            let pairs = rows[*row].values().zip(self.states[indices[row]].values());
            pairs.for_each(|(own, right)| wrong.add(&differing(own, right)));
            wrong.count()
        });
        let (members, mut slips): (Vec<usize>, Vec<Slip>) =
            (members.collect(), blamed.iter().map(slip).collect());
        charge_members(&mut slips, &members, &mut walk.followed);
        slips
    }

    fn mark_by(&self, sets: &SetValues, rows: &[ItemSet]) -> Option<(Vec<Slip>, Walk)> {
        let grammar = self.analysis.grammar;
        let construction =
            Construction { grammar, sets: (self.method == Method::Lr1).then_some(sets) };
        let stripped: Vec<ItemSet> = rows.iter().map(|it| cores(grammar, it)).collect();
        let walked = if self.method == Method::Lr1 { rows } else { &stripped };
        let mut walk = walk(construction, &construction.collection(2 * MOST_STATES)?, walked);
        let mut slips = self.slips_of(&walk, walked);
        if self.method == Method::Lalr {
            slips.extend(self.mark_lookaheads(sets, rows, &mut walk));
        }
        Some((slips, walk))
    }
}

impl Exercise for Items<'_> {
    fn paper(&self) -> Paper {
        let (grammar, method) = (self.analysis.grammar, self.method);
        let example = if method == Method::Lr0 { "A -> a . B" } else { "A -> a . B , x y" };
        let task = format!(
            "Write all the sets of {method} items, with their closures. {} Put one item on a line, as in \
             `{example}`. There may be more rows than states.",
            augmentation(grammar)
        );
        // All the fields have one size, which does not tell the size of any state.
        let lines = (grammar.rules.len() - 1).clamp(3, 6);
        let form = Form::of_states(self.states.len(), vec!["items".into()], Field::Lines(lines));
        Paper { task, given: self.subject.plain_rules(), form }
    }

    fn key(&self) -> Rows {
        let lines = |state: &ItemSet| {
            let mut items: Vec<(&Item, _)> = state.iter().collect();
            items.sort_by_key(|it| !is_kernel(*it.0));
            let lines =
                items.iter().map(|(item, it)| spell_item(self.analysis.grammar, **item, it));
            vec![lines.collect::<Vec<_>>().join("\n")]
        };
        self.states.iter().map(lines).collect()
    }

    fn mark(&self, written: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let grammar = self.analysis.grammar;
        let (rows, unread): (Vec<ItemSet>, Vec<Option<String>>) =
            self.read(written)?.into_iter().unzip();
        let mut bases = vec![SetValues::right(grammar), SetValues::solve(grammar, &own.sets)];
        bases.dedup();
        let marked = bases.iter().filter_map(|sets| self.mark_by(sets, &rows));
        let cost = |slips: &[Slip]| slips.iter().map(|it| it.cost).sum::<usize>();
        let (mut slips, walk) =
            marked.min_by_key(|it| cost(&it.0)).expect("the right collection is small");
        for (row, line) in
            unread.iter().enumerate().filter_map(|(row, it)| Some((row, it.as_ref()?)))
        {
            let reason = format!("`{line}` is no item of this grammar");
            // The line was probably meant as the item, or the whole state, that is missing.
            let is_same = |it: &&mut Slip| match rows[row].is_empty() {
                true => it.cells.is_empty(),
                false => it.cells == [(row, 0)],
            };
            match slips.iter_mut().find(is_same) {
                Some(slip) => {
                    slip.cells = vec![(row, 0)];
                    slip.reasons.insert(0, reason);
                }
                None => slips.push(Slip::at(row, 0, format!("State {row}: {reason}."))),
            }
        }
        let followed = walk.followed.iter().map(|row| format!("state {row}")).collect();
        let notes = carried_forward(followed).into_iter().collect();
        let marks = Marks { parts: self.states.len(), slips, notes };
        if let Some(start) = walk.start.filter(|_| marks.is_sound()) {
            let (method, transitions) = (self.method, walk.transitions);
            own.states = Some(OwnStates { method, states: rows, start, transitions });
        }
        Ok(marks)
    }
}
