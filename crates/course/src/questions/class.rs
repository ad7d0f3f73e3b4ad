//! The question on a grammar's class. Each LR class holds the one before it, so one choice covers them.

use ublc_workbench::conflicts;
use ublc_workbench::explain::classes::{ClassMembership, classify};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::tables::method::Method;

use super::sets::YES_OR_NO;
use super::{Exercise, OwnWork, Subject};
use crate::Unfit;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};

const LR_CLASSES: [&str; 5] = ["LR(0)", "SLR(1)", "LALR(1)", "LR(1)", "none of these"];

pub struct Class<'a> {
    subject: &'a Subject,
    /// LL(1), and then the LR classes.
    memberships: Vec<ClassMembership>,
}

impl<'a> Class<'a> {
    pub fn new(subject: &'a Subject) -> Result<Class<'a>, Unfit> {
        let memberships = classify(&subject.plain_analysis(), &[])?;
        match memberships.iter().find(|it| it.holds.is_none()) {
            Some(it) => Err(Unfit(format!("the {} table is too large for an exercise", it.method))),
            None => Ok(Class { subject, memberships }),
        }
    }

    /// The index of the right choice in each row, by the student's own tables where there are any.
    fn choices(&self, own: &OwnWork) -> [usize; 2] {
        let holds = |it: &ClassMembership| {
            own.table(it.method)
                .filter(|_| !self.subject.grammar.has_precedence())
                .map_or(it.holds == Some(true), |it| !it.has_conflict())
        };
        [
            usize::from(!holds(&self.memberships[0])),
            self.memberships[1..].iter().take_while(|it| !holds(it)).count(),
        ]
    }

    /// A state's number would mean nothing to the student, so a conflict is shown by its example.
    fn why_not(&self, method: Method) -> Result<Vec<String>, LimitExceeded> {
        if method == Method::Ll1 {
            return Ok(self.memberships[0].reason.clone());
        }
        let (analysis, grammar) = (self.subject.plain_analysis(), &self.subject.grammar);
        let table = analysis.table(method)?;
        let Some(&cell) = table.conflicts.first() else { return Ok(Vec::new()) };
        let items = table
            .actions(cell)
            .flat_map(|action| table.items_of(grammar, cell, action).into_iter().next());
        let items =
            ublc_source::wording::series(items.map(|it| grammar.spell_item(it)).collect(), "and");
        let mut lines = vec![format!(
            "the {method} state with {items} has a conflict on {}",
            grammar.name(cell.token)
        )];
        let conflicts = conflicts::explain(&analysis, method)?;
        let ambiguous =
            conflicts.iter().find(|it| it.verdict == conflicts::ConflictVerdict::Ambiguous);
        let example = ambiguous.and_then(|it| it.example());
        lines.extend(
            example.map(|it| format!("{} has two trees", grammar.spell(&it.tree.sentence()))),
        );
        Ok(lines)
    }
}

impl Exercise for Class<'_> {
    fn paper(&self) -> Paper {
        let task = "Say whether the grammar is LL(1), and name the weakest LR method whose table has no conflict.";
        let rows = [("LL(1)", &YES_OR_NO[..]), ("weakest LR method", &LR_CLASSES)];
        let form = Form::list(
            "",
            "answer",
            rows.map(|(name, choices)| (name.into(), Field::Choice(choices))),
        );
        Paper { task: task.into(), given: self.subject.plain_rules(), form }
    }

    fn key(&self) -> Rows {
        let [predictive, weakest] = self.choices(&OwnWork::default());
        vec![vec![YES_OR_NO[predictive].into()], vec![LR_CLASSES[weakest].into()]]
    }

    fn mark(&self, written: Written, own: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (right, by_own_tables, mut marks) =
            (self.choices(&OwnWork::default()), self.choices(own), Marks::new(2, []));
        for (row, choices) in [&YES_OR_NO[..], &LR_CLASSES].into_iter().enumerate() {
            let chosen = written.choice(row, 0, choices);
            if chosen == Some(right[row]) {
                continue;
            }
            if chosen == Some(by_own_tables[row]) {
                marks.notes.push(format!(
                    "`{}` follows from your own table, and costs nothing.",
                    choices[by_own_tables[row]]
                ));
                continue;
            }
            let no_conflict = |name| vec![format!("the {name} table has no conflict")];
            let (text, reasons) = match (row, chosen) {
                (0, _) if right[0] == 0 => ("The grammar is LL(1).".into(), no_conflict("LL(1)")),
                (0, _) => ("The grammar is not LL(1).".into(), self.why_not(Method::Ll1)?),
                (_, chosen) => {
                    let text = format!("The weakest LR method is {}.", LR_CLASSES[right[1]]);
                    match chosen
                        .filter(|&it| it < right[1])
                        .or(right[1].checked_sub(1).filter(|_| chosen.is_none()))
                    {
                        Some(weaker) => (text, self.why_not(self.memberships[1 + weaker].method)?),
                        None => (text, no_conflict(LR_CLASSES[right[1]])),
                    }
                }
            };
            marks.slips.push(Slip::at(row, 0, text).because(reasons));
        }
        Ok(marks)
    }
}
