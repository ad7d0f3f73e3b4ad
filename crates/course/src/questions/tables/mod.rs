//! The question on a parse table.
//!
//! | Read | For |
//! | --- | --- |
//! | `cells` | a table as plain cells, and the parser that follows it |
//! | `pairing`, `lr` | the marking of an LR table whose states are in any order |
//! | `witness` | an input that a wrong table gets wrong |

pub mod cells;
mod lr;
mod pairing;
mod witness;

use std::collections::BTreeMap;

use ublc_source::wording::{clipped, series};
use ublc_workbench::grammar::Symbol;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::{self, Marker};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

pub use self::cells::ParseTable;
use self::cells::{Cell, Entry};
use self::lr::{Reference, table_of};
use super::items::item_set::states_of;
use super::items::{OwnStates, augmentation, small_table};
use super::own_work::carried_forward;
use super::sets::SetValues;
use super::{Exercise, OwnWork, Subject};
use crate::Unfit;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};

const MOST_COLUMNS: usize = 50;

pub struct Table<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    method: Method,
    right: ParseTable,
}

struct WrittenTable {
    table: ParseTable,
    /// The text of each cell that cannot be read.
    unread: BTreeMap<(usize, usize), String>,
}

impl WrittenTable {
    /// The same table, with each transition leading one row higher.
    fn lowered(&self) -> WrittenTable {
        let mut table = self.table.clone();
        for cell in table.rows.iter_mut().flatten() {
            let lower =
                |&entry| if let Entry::Go(row @ 1..) = entry { Entry::Go(row - 1) } else { entry };
            *cell = cell.iter().map(lower).collect();
        }
        WrittenTable { table, unread: self.unread.clone() }
    }

    fn is_blank(&self, row: usize) -> bool {
        self.table.rows.get(row).is_none_or(|cells| cells.iter().all(Cell::is_empty))
            && self.unread.keys().all(|it| it.0 != row)
    }
}

impl<'a> Table<'a> {
    pub fn new(subject: &'a Subject, method: Method) -> Result<Table<'a>, Unfit> {
        let (analysis, grammar) = (subject.analysis(), &subject.grammar);
        if grammar.alphabet().count() + grammar.heads().count() > MOST_COLUMNS {
            return Err(Unfit(format!(
                "an exercise on a table has at most {MOST_COLUMNS} symbols"
            )));
        }
        if method != Method::Ll1 {
            small_table(&analysis, method)?;
        }
        Ok(Table { subject, right: ParseTable::right(&analysis, method)?, analysis, method })
    }

    fn marker(&self) -> Result<Marker<'_>, LimitExceeded> {
        Marker::new(&self.analysis, marking::Exercise::Table(self.method))
    }

    fn read(&self, written: Written) -> Result<WrittenTable, LimitExceeded> {
        let (marker, is_lr) = (self.marker()?, self.right.start.is_some());
        let count = if is_lr { written.row_count() } else { self.right.rows.len() };
        let (mut table, mut unread) =
            (ParseTable::blank(self.analysis.grammar, self.right.start, count), BTreeMap::new());
        for (row, cells) in table.rows.iter_mut().enumerate() {
            // All the rows of an LR table are read alike.
            for (column, reading) in marker
                .read_row(if is_lr { 0 } else { row }, written.row(row))?
                .into_iter()
                .enumerate()
            {
                let entry =
                    |code: &String| match code.trim_start_matches(['s', 'r']).parse::<usize>() {
                        Ok(rule) if code.starts_with('r') => Entry::Apply(rule.into()),
                        Ok(row) => Entry::Go(row),
                        Err(_) => Entry::Accept,
                    };
                cells[column] = reading.entries.iter().map(entry).collect();
                unread.extend(reading.unread.first().map(|it| ((row, column), clipped(it, 40))));
            }
        }
        Ok(WrittenTable { table, unread })
    }

    fn mark_predictions(
        &self,
        texts: Written,
        written: &WrittenTable,
        sets: &SetValues,
    ) -> Result<Marks, LimitExceeded> {
        let (grammar, marker) = (self.analysis.grammar, self.marker()?);
        let (mut slips, mut followed) = (Vec::new(), Vec::new());
        for (row, head) in grammar.heads().enumerate() {
            for (column, mark) in marker
                .mark_row(row, texts.row(row))?
                .into_iter()
                .enumerate()
                .filter(|it| !it.1.is_right())
            {
                let Symbol::Terminal(token) = self.right.columns[column] else { continue };
                let name = format!("{} on {}", grammar.name(head), grammar.name(token));
                let by_own_sets = grammar.rules_of(head).iter().filter(|&&rule| {
                    let mut first = grammar.no_terminals();
                    sets.add_first(&grammar.rules[rule].body, &mut first)
                        && sets.follow[head].contains(token)
                        || first.contains(token)
                });
                let is_read =
                    !written.is_blank(row) && !written.unread.contains_key(&(row, column));
                if is_read
                    && by_own_sets
                        .map(|&it| Entry::Apply(it))
                        .eq(written.table.rows[row][column].iter().copied())
                {
                    followed.push(name);
                    continue;
                }
                let words = mark.faults.iter().map(|it| {
                    format!(
                        "`{}` {}",
                        clipped(&it.entry, 60),
                        if it.is_missing { "is missing" } else { "does not belong" }
                    )
                });
                let slip = Slip::at(
                    row,
                    column,
                    format!("For {name}, {}.", series(words.collect(), "and")),
                );
                slips.push(slip.because(mark.faults.into_iter().flat_map(|it| it.reasons)));
            }
        }
        Ok(Marks {
            parts: self.right.used_cells(),
            slips,
            notes: carried_forward(followed).into_iter().collect(),
        })
    }

    /// Compares the table with the right one, and with the one that the student's own item sets give.
    fn mark_actions(
        &self,
        written: &WrittenTable,
        own: &OwnWork,
        sets: &SetValues,
    ) -> Result<(Marks, usize), LimitExceeded> {
        let (grammar, method, table) =
            (self.analysis.grammar, self.method, self.analysis.table(self.method)?);
        let transitions = table.automaton.states.iter().enumerate();
        let transitions = transitions.flat_map(|(from, it)| {
            it.transitions.iter().map(move |&(symbol, to)| ((from, symbol), to.index()))
        });
        let right = OwnStates {
            method,
            states: states_of(&self.analysis, table),
            start: 0,
            transitions: transitions.collect(),
        };
        let right_sets = SetValues::right(grammar);
        // A table that is built here has no precedence, so it could not stand for the student's.
        let may_follow = !grammar.has_precedence();
        let mark = |states: &OwnStates, table: &ParseTable| {
            let by_own_sets = (may_follow && *sets != right_sets)
                .then(|| table_of(grammar, method, states, sets));
            Reference { grammar, method, states: &states.states, table, by_own_sets }.mark(written)
        };
        let best = mark(&right, &self.right);
        let is_same_automaton = |it: &&OwnStates| {
            it.method == method || (it.method, method) == (Method::Lr0, Method::Slr)
        };
        let Some(states) = own
            .states
            .as_ref()
            .filter(is_same_automaton)
            .filter(|_| may_follow && best.0.lost() > 0)
        else {
            return Ok(best);
        };
        let (mut marks, start) = mark(states, &table_of(grammar, method, states, &right_sets));
        if marks.parts == 0 || marks.share() <= best.0.share() {
            return Ok(best);
        }
        marks.notes.push(
            "The table is marked against your own item sets, so their slips cost nothing here."
                .into(),
        );
        Ok((marks, start))
    }
}

impl Exercise for Table<'_> {
    fn paper(&self) -> Paper {
        let (grammar, method) = (self.analysis.grammar, self.method);
        let columns: Vec<String> =
            self.right.columns.iter().map(|&it| grammar.name(it).into()).collect();
        let (task, form) = if method == Method::Ll1 {
            let rows = grammar
                .heads()
                .map(|it| (grammar.name(it).into(), vec![Field::Line(6); columns.len()]));
            let task = "Fill in the LL(1) table. Write each rule's number, or its body. A conflict is `1/2`.";
            (task.into(), Form { rows: rows.collect(), columns, ..Form::default() })
        } else {
            let task = format!(
                "Fill in the {method} table. {} Write `s5` to shift, `r2` to reduce, `acc` to accept, and \
                 under a nonterminal just the state. A conflict is `s5/r2`. There may be more rows than states.{}",
                augmentation(grammar),
                self.subject.on_precedence(method)
            );
            let actions = grammar.alphabet().count();
            let groups = vec![("ACTION", actions), ("GOTO", columns.len() - actions)];
            (
                task,
                Form { groups, ..Form::of_states(self.right.rows.len(), columns, Field::Line(5)) },
            )
        };
        Paper { task, given: self.subject.rules(), form }
    }

    fn key(&self) -> Rows {
        let cell = |(column, cell): (usize, &Cell)| {
            let entries =
                cell.iter().map(|&it| self.right.spell(self.analysis.grammar, column, it));
            entries.collect::<Vec<_>>().join(if self.method == Method::Ll1 { " / " } else { "/" })
        };
        self.right.rows.iter().map(|cells| cells.iter().enumerate().map(cell).collect()).collect()
    }

    fn mark(&self, texts: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (mut written, sets) =
            (self.read(texts)?, SetValues::solve(self.analysis.grammar, &own.sets));
        let mut marks = if self.method == Method::Ll1 {
            self.mark_predictions(texts, &written, &sets)?
        } else {
            let (mut marks, mut start) = self.mark_actions(&written, own, &sets)?;
            // A student may count from 1, and still start in the row that is labelled 0.
            if marks.lost() > 1 {
                let lowered = written.lowered();
                let other = self.mark_actions(&lowered, own, &sets)?;
                if other.0.share() > marks.share() {
                    ((marks, start), written) = (other, lowered);
                    marks.notes.push(
                        "Your entries count the rows from 1, and this feedback counts them from 0."
                            .into(),
                    );
                }
            }
            written.table.start = Some(start);
            marks
        };
        if !marks.slips.is_empty() || !marks.notes.is_empty() {
            // The marks stand even if the search for an example is too large.
            marks.notes.extend(witness::find(
                &self.analysis,
                self.method,
                &written.table,
                &self.right,
            ));
        }
        own.tables.extend(marks.is_sound().then_some((self.method, written.table)));
        Ok(marks)
    }
}
