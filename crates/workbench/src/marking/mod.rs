//! Marks what a student has written for FIRST, FOLLOW or a parse table, one row at a time.
//!
//! A text can have two meanings. In `B → 0 | 1`, `1` is the number of the first rule and the body of
//! the second. So a whole row is read by each [`Convention`], and the reading with the fewest faults
//! counts. A row that is right only if its writer changed convention halfway is wrong.
//!
//! | Read | For |
//! | --- | --- |
//! | `vocabulary` | the spellings of symbols, of ε and of arrows |
//! | `set_text`, `cell_text` | the readers of a set and of a cell |
//! | [`lines`] | the readers of a sentence, an item, a move and a derivation |
//! | [`phrases`] | the usual spellings as tables, for marking where this code cannot run |

mod cell_text;
pub mod lines;
pub mod phrases;
mod set_text;
#[cfg(test)]
mod tests;
mod vocabulary;

use self::cell_text::{CellKind, CellReader};
use self::vocabulary::Vocabulary;
use crate::conflicts::TableRow;
use crate::grammar::Symbol;
use crate::limits::{LimitExceeded, StepBudget};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::ActionCell;
use crate::tables::method::Method;
use crate::view::reasons::{self, Reasons};
use crate::view::table::{action_code, rule_code};
use crate::view::{sets, table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exercise {
    First,
    Follow,
    Table(Method),
}

/// The verdict on one cell or one set.
#[derive(Debug, Default)]
pub struct Mark {
    /// The extra entries, and then the missing ones.
    pub faults: Vec<Fault>,
}

impl Mark {
    pub fn is_right(&self) -> bool {
        self.faults.is_empty()
    }
}

#[derive(Debug)]
pub struct Fault {
    /// The entry as the table shows it. Text that is no entry stays as it was written.
    pub entry: String,
    /// Whether the entry was left out. Otherwise it was written, and does not belong.
    pub is_missing: bool,
    pub reasons: Vec<String>,
}

/// How a writer uses the signs that can be either symbols of the grammar or notation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// Braces are terminals, and digits are the body of a rule, wherever they can be.
    Symbols,
    /// Braces enclose a set, and digits are the number of a rule, wherever they can be.
    Notation,
}

const CONVENTIONS: [Convention; 2] = [Convention::Symbols, Convention::Notation];

/// What a text says.
#[derive(Default)]
pub struct Reading {
    /// Each is named as in [`Reasons`], and occurs once.
    pub entries: Vec<String>,
    /// The parts of the text that are no entry.
    pub unread: Vec<String>,
}

impl Reading {
    fn fault_count(&self, answer: &[String]) -> usize {
        let shared = self.entries.iter().filter(|it| answer.contains(it)).count();
        self.unread.len() + self.entries.len() + answer.len() - 2 * shared
    }
}

/// Marks the rows of one exercise. Its rows and columns are in the order of the workbench's tables.
pub struct Marker<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    exercise: Exercise,
    vocabulary: Vocabulary,
    rows: Vec<TableRow>,
    /// A row of FIRST or of FOLLOW has one column, which has no symbol.
    columns: Vec<Option<Symbol>>,
}

impl<'a> Marker<'a> {
    pub fn new(
        analysis: &'a GrammarAnalysis<'a>,
        exercise: Exercise,
    ) -> Result<Marker<'a>, LimitExceeded> {
        let grammar = analysis.grammar;
        let (rows, columns) = match exercise {
            Exercise::Table(method) => {
                let gotos = grammar.heads().filter(|_| method != Method::Ll1).map(Symbol::from);
                let columns =
                    grammar.alphabet().iter().map(Symbol::from).chain(gotos).map(Some).collect();
                (table::rows(analysis, method)?, columns)
            }
            _ => (grammar.heads().map(TableRow::Nonterminal).collect(), vec![None]),
        };
        Ok(Marker { analysis, exercise, vocabulary: Vocabulary::of(grammar), rows, columns })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// Gives a mark for each column of a row, whose number must be below [`Self::row_count`].
    /// `texts` has what was written in each column. If it is short, the other columns are blank.
    pub fn mark_row(
        &self,
        row: usize,
        texts: &[impl AsRef<str>],
    ) -> Result<Vec<Mark>, LimitExceeded> {
        let readings = self.read_row(row, texts)?;
        let (row, budget) = (self.rows[row], &mut self.analysis.limits.budget("marking a row"));
        let marks = self.columns.iter().zip(readings).map(|(&column, reading)| {
            let answer = self.answer(row, column)?;
            if reading.fault_count(&answer) == 0 {
                return Ok(Mark::default());
            }
            budget.spend(answer.len() * self.analysis.grammar.rules.len())?;
            self.explain(row, column, reading)
        });
        marks.collect()
    }

    /// Says what each column of a row holds. The arguments are those of [`Self::mark_row`].
    pub fn read_row(
        &self,
        row: usize,
        texts: &[impl AsRef<str>],
    ) -> Result<Vec<Reading>, LimitExceeded> {
        let (row, budget) = (self.rows[row], &mut self.analysis.limits.budget("marking a row"));
        let text = |column: usize| texts.get(column).map_or("", |it| it.as_ref().trim());
        let is_full = (0..self.columns.len()).all(|column| !text(column).is_empty());
        let answers = self.columns.iter().map(|&column| self.answer(row, column));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;

        let mut read_row = |convention| {
            let cells = self.columns.iter().zip(&answers).enumerate();
            let readings = cells.map(|(index, (&column, answer))| {
                // `-` may be a rule's body. It also means an empty cell if no cell is left blank.
                if is_full && answer.is_empty() && cell_text::says_empty(text(index)) {
                    return Ok(Reading::default());
                }
                self.read(row, column, text(index), convention, budget)
            });
            readings.collect::<Result<Vec<_>, LimitExceeded>>()
        };
        let [symbols, notation] = CONVENTIONS.map(&mut read_row);
        let (symbols, notation) = (symbols?, notation?);
        let faults = |readings: &[Reading]| -> usize {
            readings.iter().zip(&answers).map(|(it, answer)| it.fault_count(answer)).sum()
        };
        Ok(if faults(&notation) <= faults(&symbols) { notation } else { symbols })
    }

    fn read(
        &self,
        row: TableRow,
        column: Option<Symbol>,
        text: &str,
        convention: Convention,
        budget: &mut StepBudget,
    ) -> Result<Reading, LimitExceeded> {
        let (grammar, vocabulary) = (self.analysis.grammar, &self.vocabulary);
        let mut read = |text: &str| match column {
            None => set_text::read(grammar, vocabulary, text, convention, budget),
            Some(column) => CellReader { grammar, vocabulary, kind: CellKind::of(row, column) }
                .read(text, convention, budget),
        };
        // A terminal may itself be an unusual character, so the text is first tried as it is.
        let reading = read(text)?;
        if reading.unread.is_empty() {
            return Ok(reading);
        }
        let plain = read(&vocabulary::with_plain_characters(text))?;
        Ok(if plain.unread.len() < reading.unread.len() { plain } else { reading })
    }

    /// The right entries. These are much quicker to find than their reasons.
    fn answer(&self, row: TableRow, column: Option<Symbol>) -> Result<Vec<String>, LimitExceeded> {
        let analysis = self.analysis;
        Ok(match (self.exercise, row, column) {
            (Exercise::Table(method), TableRow::State(state), Some(symbol)) => {
                let table = analysis.table(method)?;
                if let Symbol::Terminal(token) = symbol {
                    table.actions(ActionCell { state, token }).map(action_code).collect()
                } else {
                    let target = table.automaton.goto(state, symbol);
                    target.iter().map(|it| it.index().to_string()).collect()
                }
            }
            (_, TableRow::Nonterminal(head), Some(Symbol::Terminal(token))) => {
                let rules = analysis.ll_table().cell(analysis.grammar, head, token);
                rules.into_iter().map(rule_code).collect()
            }
            (_, TableRow::Nonterminal(head), _) => {
                sets::names(analysis, head)[self.set_index()].iter().map(|&it| it.into()).collect()
            }
            (_, TableRow::State(_), _) => unreachable!("only a table has states"),
        })
    }

    fn reasons(&self, row: TableRow, column: Option<Symbol>) -> Result<Reasons, LimitExceeded> {
        let analysis = self.analysis;
        Ok(match (self.exercise, row, column) {
            (Exercise::Table(method), TableRow::State(state), Some(symbol)) => {
                reasons::of_cell(analysis, analysis.table(method)?, state, symbol)
            }
            (_, TableRow::Nonterminal(head), Some(Symbol::Terminal(token))) => {
                reasons::of_prediction(analysis, head, token)
            }
            (_, TableRow::Nonterminal(head), _) => {
                reasons::of_sets(analysis, head)?.swap_remove(self.set_index())
            }
            (_, TableRow::State(_), _) => unreachable!("only a table has states"),
        })
    }

    /// The views give FIRST, and then FOLLOW.
    fn set_index(&self) -> usize {
        usize::from(self.exercise == Exercise::Follow)
    }

    fn explain(
        &self,
        row: TableRow,
        column: Option<Symbol>,
        Reading { entries, unread }: Reading,
    ) -> Result<Mark, LimitExceeded> {
        let reasons = self.reasons(row, column)?;
        let fault = |entry: &str, is_missing, lines: &[String]| Fault {
            entry: self.shown(entry),
            is_missing,
            reasons: lines.to_vec(),
        };
        let unread = unread.into_iter().map(|entry| Fault {
            entry,
            is_missing: false,
            reasons: vec![self.advice(row, column)],
        });
        let extra = entries.iter().filter(|&it| reasons.present.iter().all(|own| own.0 != *it));
        let extra = extra.map(|it| fault(it, false, reasons.why_not(it)));
        let missing = reasons.present.iter().filter(|it| !entries.contains(&it.0));
        let missing = missing.map(|(entry, lines)| fault(entry, true, lines));
        Ok(Mark { faults: unread.chain(extra).chain(missing).collect() })
    }

    /// An LL(1) table shows its rules whole, as the books do.
    fn shown(&self, entry: &str) -> String {
        let number = entry.strip_prefix('r').and_then(|it| it.parse::<usize>().ok());
        match number.filter(|_| self.exercise == Exercise::Table(Method::Ll1)) {
            Some(number) => self.analysis.grammar.spell_rule(number.into()),
            None => entry.into(),
        }
    }

    /// What to say about text that is no entry.
    fn advice(&self, row: TableRow, column: Option<Symbol>) -> String {
        let last = self.analysis.grammar.rules.len() - 1;
        match column.map(|it| CellKind::of(row, it)) {
            None => "it is no terminal of this grammar".into(),
            Some(CellKind::Prediction(_)) => {
                format!("write one of the rules, or its number from 1 to {last}")
            }
            Some(CellKind::Action) => {
                format!("write s and a state, r and a rule from 1 to {last}, or acc")
            }
            Some(CellKind::Goto) => "a cell of GOTO holds just the number of a state".into(),
        }
    }
}
