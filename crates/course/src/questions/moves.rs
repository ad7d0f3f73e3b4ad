//! The question on the moves of a parser.

use ublc_source::wording::{clipped, counted};
use ublc_workbench::grammar::{END, Symbol, Terminal};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::{LineReader, ParserMove};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::sequence::{Edit, edits};
use super::tables::cells::{ParseTable, is_accepting, spell_move};
use super::{Exercise, OwnWork, Question, Subject};
use crate::Unfit;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};

pub const MOST_STEPS: usize = 200;

pub struct Moves<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    method: Method,
    input: Vec<Terminal>,
    /// Each is a right answer. A table with conflicts may allow several.
    runs: Vec<Vec<ParserMove>>,
}

/// Room for a list of steps, which does not tell their number.
pub fn room_for(steps: usize) -> Field {
    Field::Lines((steps + 1).next_multiple_of(6))
}

/// The runs that accept, or all of them if none does.
fn best_runs(
    subject: &Subject,
    table: &ParseTable,
    input: &[Terminal],
) -> Option<Vec<Vec<ParserMove>>> {
    let (mut runs, is_complete) = table.runs(&subject.grammar, input);
    let accepts = runs.iter().any(|it| is_accepting(it));
    runs.retain(|it| is_accepting(it) == accepts && it.len() <= MOST_STEPS);
    (!runs.is_empty() && (accepts || is_complete)).then_some(runs)
}

impl<'a> Moves<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Moves<'a>, Unfit> {
        let (analysis, method) = (subject.analysis(), question.method);
        let input = subject.input(question, 5..=7)?.terminals;
        let runs = best_runs(subject, &ParseTable::right(&analysis, method)?, &input).ok_or_else(|| {
            Unfit(format!("the {method} parser does not end within {MOST_STEPS} moves on this input, or has too many choices"))
        })?;
        Ok(Moves { subject, analysis, method, input, runs })
    }

    fn spell(&self, step: ParserMove) -> String {
        spell_move(self.analysis.grammar, self.method != Method::Ll1, step)
    }

    /// The stack and the next token after some moves.
    fn situation(&self, moves: &[ParserMove]) -> String {
        let (grammar, is_lr) = (self.analysis.grammar, self.method != Method::Ll1);
        let mut stack: Vec<Symbol> = (!is_lr).then(|| grammar.start().into()).into_iter().collect();
        let mut tokens = self.input.iter().copied();
        for &step in moves {
            match step {
                ParserMove::Read(_) if is_lr => stack.extend(tokens.next().map(Symbol::from)),
                ParserMove::Read(_) => _ = (stack.pop(), tokens.next()),
                ParserMove::Apply(rule) if is_lr => {
                    stack.truncate(stack.len().saturating_sub(grammar.rules[rule].body.len()));
                    stack.push(grammar.rules[rule].head.into());
                }
                ParserMove::Apply(rule) => {
                    stack.pop();
                    stack.extend(grammar.rules[rule].body.iter().rev());
                }
                ParserMove::Accept | ParserMove::Error => {}
            }
        }
        let token = grammar.name(tokens.next().unwrap_or(END));
        match stack[..] {
            [] => format!("there the stack is empty, and the next token is {token}"),
            _ => format!(
                "there the stack is {}, with its top last, and the next token is {token}",
                grammar.spell(&stack)
            ),
        }
    }

    fn marks_by(&self, run: &[ParserMove], written: &[Result<ParserMove, String>]) -> Marks {
        let is_same = |wanted: usize, found: usize| match (run[wanted], &written[found]) {
            (ParserMove::Read(_), Ok(ParserMove::Read(None))) => true,
            (wanted, found) => Ok(&wanted) == found.as_ref(),
        };
        let shown = |found: usize| match &written[found] {
            Ok(step) => format!("Move {}, `{}`,", found + 1, self.spell(*step)),
            Err(line) => format!("Move {}, `{line}`, cannot be read, and", found + 1),
        };
        let slips = edits(run.len(), written.len(), is_same).into_iter().map(|edit| {
            let (text, at) = match edit {
                Edit::Changed(wanted, found) => (
                    format!("{} should be `{}`.", shown(found), self.spell(run[wanted])),
                    Some(wanted),
                ),
                Edit::Extra(found) => (format!("{} does not belong.", shown(found)), None),
                Edit::Missing(ref steps, found) => {
                    let more = if steps.len() > 1 {
                        format!(", and {} after it", counted(steps.len() - 1, "move"))
                    } else {
                        String::new()
                    };
                    let place = if found == 0 {
                        "At the start".into()
                    } else {
                        format!("After move {found}")
                    };
                    (
                        format!("{place}, `{}` is missing{more}.", self.spell(run[steps.start])),
                        Some(steps.start),
                    )
                }
            };
            Slip::at(0, 0, text)
                .costing(edit.cost())
                .because(at.map(|at| self.situation(&run[..at])))
        });
        // Shifting every token takes no thought, so it earns nothing by itself.
        Marks::new(run.iter().filter(|it| !matches!(it, ParserMove::Read(_))).count(), slips)
    }
}

impl Exercise for Moves<'_> {
    fn paper(&self) -> Paper {
        let words = if self.method == Method::Ll1 {
            "`predict` and a rule or its number, `match`"
        } else {
            "`shift`, `reduce` and a rule or its number"
        };
        let task = format!(
            "Write the moves of the {} parser on `{}`, one on a line: {words}, and at the end `accept` or `error`. \
             If a cell has a conflict, choose a move that leads to `accept`.{}",
            self.method,
            self.analysis.grammar.spell(&self.input),
            self.subject.on_precedence(self.method)
        );
        Paper {
            task,
            given: self.subject.rules(),
            form: Form::single("moves", room_for(self.runs[0].len())),
        }
    }

    fn key(&self) -> Rows {
        vec![vec![self.runs[0].iter().map(|&it| self.spell(it)).collect::<Vec<_>>().join("\n")]]
    }

    fn mark(&self, texts: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (mut reader, mut written) = (LineReader::new(&self.analysis), Vec::new());
        for line in texts.cell(0, 0).lines() {
            match reader.moves(line)? {
                Some(moves) => written.extend(moves.into_iter().map(Ok)),
                None => written.push(Err(clipped(line.trim(), 60))),
            }
        }
        written.truncate(2 * MOST_STEPS);
        let best = |runs: &[Vec<ParserMove>]| {
            runs.iter().map(|run| self.marks_by(run, &written)).min_by_key(Marks::lost)
        };
        let marks = best(&self.runs).expect("there is a run");
        // A table that stops at once would make the question trivial.
        let own_runs =
            own.table(self.method).and_then(|it| best_runs(self.subject, it, &self.input));
        match own_runs
            .and_then(|it| best(&it))
            .filter(|it| it.share() > marks.share() && it.parts * 2 >= marks.parts)
        {
            Some(mut marks) => {
                marks.notes.push(
                    "The moves are marked against your own table, so its slips cost nothing here."
                        .into(),
                );
                Ok(marks)
            }
            None => Ok(marks),
        }
    }
}
