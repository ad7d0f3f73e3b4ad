//! Marks an LR table. Its messages use the student's own numbers, and name a state by its items.

use std::collections::BTreeMap;

use ublc_source::wording::series;
use ublc_workbench::grammar::{END, GOAL_RULE, Grammar, Item, Nonterminal, Symbol};
use ublc_workbench::tables::method::Method;

use super::WrittenTable;
use super::cells::{Cell, Entry, ParseTable};
use super::pairing::{self, Pairing, cell, is_same};
use crate::form::{Marks, Slip};
use crate::questions::items::OwnStates;
use crate::questions::items::item_set::{ItemSet, spell_kernel};
use crate::questions::own_work::carried_forward;
use crate::questions::sets::SetValues;

/// What a student's table is compared with.
pub struct Reference<'a> {
    pub grammar: &'a Grammar,
    pub method: Method,
    pub states: &'a [ItemSet],
    pub table: &'a ParseTable,
    /// The same table by the student's own FOLLOW sets. A cell may agree with either.
    pub by_own_sets: Option<ParseTable>,
}

/// Builds the table that some item sets give, with no precedence.
pub fn table_of(
    grammar: &Grammar,
    method: Method,
    own: &OwnStates,
    sets: &SetValues,
) -> ParseTable {
    ParseTable::blank(grammar, Some(own.start), own.states.len()).filled(|row, column| {
        let mut cell: Cell =
            own.transitions.get(&(row, column)).map(|&it| Entry::Go(it)).into_iter().collect();
        let Symbol::Terminal(token) = column else { return cell };
        for (&item, lookaheads) in own.states[row].iter().filter(|it| grammar.next(*it.0).is_none())
        {
            cell.extend(match method {
                _ if item.rule == GOAL_RULE => (token == END).then_some(Entry::Accept),
                Method::Slr if !sets.follow[grammar.head(item)].contains(token) => None,
                Method::Lr0 | Method::Slr => Some(Entry::Apply(item.rule)),
                _ => lookaheads.contains(token).then_some(Entry::Apply(item.rule)),
            });
        }
        cell
    })
}

/// A wrong cell.
struct Fault {
    row: usize,
    column: usize,
    extra: Vec<Entry>,
    /// A transition here has the number of a state, and not of a row.
    missing: Vec<Entry>,
}

impl Reference<'_> {
    /// Also returns the row of the start state.
    pub fn mark(&self, written: &WrittenTable) -> (Marks, usize) {
        let mut pairing = pairing::find(&written.table, self.table);
        let row_of = |pairing: &Pairing, state| pairing.iter().position(|&it| it == state);
        let start =
            self.table.start.and_then(|it| row_of(&pairing, it)).expect("each state has a row");
        let (columns, mut slips) = (0..self.table.columns.len(), Vec::new());
        let is_blank = |row| written.is_blank(row);
        let is_state = |state: usize| self.states.get(state).is_some_and(|it| !it.is_empty());

        // A second row for one state is one slip, and the transitions to it are right.
        let spare: Vec<usize> =
            (0..pairing.len()).filter(|&it| !is_state(pairing[it]) && !is_blank(it)).collect();
        for &row in &spare {
            let original = (0..self.states.len()).filter(|&it| is_state(it)).find(|&state| {
                let mut aliased = pairing.clone();
                aliased[row] = state;
                columns.clone().all(|it| {
                    is_same(cell(&written.table, row, it), cell(self.table, state, it), &aliased)
                })
            });
            let text = match original.and_then(|it| row_of(&pairing, it)) {
                Some(original) => format!("State {row} repeats state {original}."),
                None => format!("State {row} is no state of the automaton."),
            };
            pairing[row] = original.unwrap_or(pairing[row]);
            slips.push(Slip {
                cells: columns.clone().map(|it| (row, it)).collect(),
                cost: 1,
                text,
                reasons: Vec::new(),
            });
        }

        let (mut faults, mut followed) = (Vec::new(), Vec::new());
        for (row, &state) in
            pairing.iter().enumerate().filter(|it| !spare.contains(&it.0) && is_state(*it.1))
        {
            let agrees = |table: &ParseTable, column| {
                !written.unread.contains_key(&(row, column))
                    && is_same(
                        cell(&written.table, row, column),
                        cell(table, state, column),
                        &pairing,
                    )
            };
            let wrong: Vec<usize> = columns.clone().filter(|&it| !agrees(self.table, it)).collect();
            if is_blank(row) && !wrong.is_empty() {
                let text = format!(
                    "The state with {} has no row.",
                    spell_kernel(self.grammar, &self.states[state])
                );
                slips.push(Slip { cost: wrong.len(), text, ..Slip::default() });
                continue;
            }
            for column in wrong {
                if self.by_own_sets.as_ref().is_some_and(|it| agrees(it, column)) {
                    followed.push(self.name(row, column));
                    continue;
                }
                let (own, right) =
                    (cell(&written.table, row, column), cell(self.table, state, column));
                let matches =
                    |own: Entry, right: Entry| is_same(&[own].into(), &[right].into(), &pairing);
                let extra = own
                    .iter()
                    .copied()
                    .filter(|&it| !right.iter().any(|&right| matches(it, right)));
                let missing =
                    right.iter().copied().filter(|&it| !own.iter().any(|&own| matches(own, it)));
                faults.push(Fault {
                    row,
                    column,
                    extra: extra.collect(),
                    missing: missing.collect(),
                });
            }
        }
        slips.extend(self.slips_in_follow(&mut faults, written, &pairing));
        slips.extend(faults.iter().map(|it| self.slip(it, written, &pairing)));
        let notes = carried_forward(followed).into_iter().collect();
        (Marks { parts: self.table.used_cells(), slips, notes }, start)
    }

    fn name(&self, row: usize, column: usize) -> String {
        format!("state {row} on {}", self.grammar.name(self.table.columns[column]))
    }

    /// In SLR(1), one wrong member of a FOLLOW set shows in every reduction to that nonterminal. Takes
    /// such faults out of the list, and makes one slip of them.
    fn slips_in_follow(
        &self,
        faults: &mut Vec<Fault>,
        written: &WrittenTable,
        pairing: &Pairing,
    ) -> Vec<Slip> {
        let grammar = self.grammar;
        let head_of = |entry: &Entry| {
            if let Entry::Apply(rule) = *entry { Some(grammar.rules[rule].head) } else { None }
        };
        let mut groups = BTreeMap::<(Nonterminal, usize, bool), Vec<usize>>::new();
        for fault in faults.iter().filter(|it| {
            self.method == Method::Slr && !written.unread.contains_key(&(it.row, it.column))
        }) {
            let (([entry], []) | ([], [entry])) = (&fault.extra[..], &fault.missing[..]) else {
                continue;
            };
            // A reduction that the student has nowhere in the row was not worked out from any set.
            let is_made = written.table.rows[fault.row].iter().any(|it| it.contains(entry));
            let is_due = self.table.rows[pairing[fault.row]].iter().any(|it| it.contains(entry));
            if let Some(head) = head_of(entry).filter(|_| is_made && is_due) {
                groups
                    .entry((head, fault.column, fault.extra.is_empty()))
                    .or_default()
                    .push(fault.row);
            }
        }
        let mut slips = Vec::new();
        for ((head, column, is_missing), rows) in groups {
            let reduces =
                |cells: &&Vec<Cell>| cells.iter().flatten().any(|it| head_of(it) == Some(head));
            if rows.len() > 1 && rows.len() == self.table.rows.iter().filter(reduces).count() {
                faults.retain(|it| it.column != column || !rows.contains(&it.row));
                let (head, token) = (grammar.name(head), grammar.name(self.table.columns[column]));
                let states = series(rows.iter().map(usize::to_string).collect(), "and");
                let (verb, not) =
                    if is_missing { ("do not reduce", "") } else { ("reduce", "not ") };
                let text = format!(
                    "States {states} {verb} to {head} on `{token}`, but `{token}` is {not}in FOLLOW({head})."
                );
                slips.push(Slip {
                    cells: rows.iter().map(|&row| (row, column)).collect(),
                    cost: 1,
                    text,
                    reasons: Vec::new(),
                });
            }
        }
        slips
    }

    fn slip(&self, fault: &Fault, written: &WrittenTable, pairing: &Pairing) -> Slip {
        let (&Fault { row, column, ref extra, ref missing }, grammar) = (fault, self.grammar);
        let state = &self.states[pairing[row]];
        let shown = |entry| self.table.spell(grammar, column, entry);
        let unread = written.unread.get(&(row, column)).map(|it| format!("`{it}` cannot be read"));
        let missing_words = missing.iter().map(|&entry| match entry {
            Entry::Go(target) => match pairing
                .iter()
                .position(|&it| it == target)
                .filter(|&it| !written.is_blank(it))
            {
                Some(target) => format!("`{}` is missing", shown(Entry::Go(target))),
                None => "a transition is missing".into(),
            },
            _ => format!("`{}` is missing", shown(entry)),
        });
        let extra_words = extra.iter().map(|&it| format!("`{}` does not belong", shown(it)));
        let words =
            series(unread.into_iter().chain(extra_words).chain(missing_words).collect(), "and");
        let identity = format!("state {row} is the one with {}", spell_kernel(grammar, state));
        let reasons = extra.iter().chain(missing).map(|&it| self.reason(pairing[row], column, it));
        Slip::at(row, column, format!("In {}, {words}.", self.name(row, column)))
            .because([identity])
            .because(reasons)
    }

    /// Says what the items of a state mean for one kind of entry.
    fn reason(&self, state: usize, column: usize, entry: Entry) -> String {
        let (grammar, symbol, right) =
            (self.grammar, self.table.columns[column], &self.table.rows[state][column]);
        let (items, name) = (&self.states[state], grammar.name(symbol));
        let by_precedence = "precedence decides against it".to_owned();
        let rule = match entry {
            Entry::Accept => {
                return format!(
                    "only the state with {} accepts, and only on $",
                    grammar.spell_item(Item::new(GOAL_RULE, 1))
                );
            }
            Entry::Go(_) => {
                return match (
                    items.keys().find(|&&it| grammar.next(it) == Some(symbol)),
                    right.first(),
                ) {
                    (_, Some(&Entry::Go(target))) => {
                        format!(
                            "on {name} it goes to the state with {}",
                            spell_kernel(grammar, &self.states[target])
                        )
                    }
                    (Some(_), _) => by_precedence,
                    (None, _) => format!("none of its items has {name} after the dot"),
                };
            }
            Entry::Apply(rule) => rule,
        };
        let (item, head) =
            (grammar.spell_item(grammar.completed(rule)), grammar.name(grammar.rules[rule].head));
        let Some(lookaheads) = items.get(&grammar.completed(rule)) else {
            return format!("it has no item {item}");
        };
        let is_due = symbol.terminal().is_some_and(|token| match self.method {
            Method::Lr0 => true,
            Method::Slr => {
                SetValues::right(grammar).follow[grammar.rules[rule].head].contains(token)
            }
            _ => lookaheads.contains(token),
        });
        let not = if is_due { "" } else { "not " };
        match self.method {
            _ if is_due && !right.contains(&entry) => by_precedence,
            Method::Lr0 => format!("it has {item}, and LR(0) reduces on every token"),
            Method::Slr => format!("it has {item}, and {name} is {not}in FOLLOW({head})"),
            _ => format!("it has {item}, and {name} is {not}among that item's lookaheads"),
        }
    }
}
