//! The questions on a leftmost or a rightmost derivation.

use ublc_source::wording::{clipped, counted};
use ublc_workbench::grammar::{Grammar, RuleId, Symbol, Terminal};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::marking::lines::LineReader;
use ublc_workbench::parse::allowed_trees;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::moves::{MOST_STEPS, room_for};
use super::own_work::carried_forward;
use super::sequence::{Edit, edits};
use super::{Ask, Exercise, OwnWork, Question, Subject};
use crate::form::{Form, Marks, Paper, Rows, Slip, Written};
use crate::{LIMITS, Unfit};

type SententialForm = Vec<Symbol>;

pub struct Steps<'a> {
    subject: &'a Subject,
    analysis: GrammarAnalysis<'a>,
    is_leftmost: bool,
    input: Vec<Terminal>,
    /// For some trees of the input: each step's rule, and the form that it gives.
    derivations: Vec<Vec<(RuleId, SententialForm)>>,
}

/// The form after one step, if the rule applies to the nonterminal at that end.
fn step(
    grammar: &Grammar,
    is_leftmost: bool,
    form: &[Symbol],
    rule: RuleId,
) -> Option<SententialForm> {
    let mut places = (0..form.len()).filter(|&it| form[it].nonterminal().is_some());
    let (place, rule) =
        (if is_leftmost { places.next() } else { places.next_back() }?, &grammar.rules[rule]);
    (form[place] == rule.head.into())
        .then(|| [&form[..place], &rule.body, &form[place + 1..]].concat())
}

impl<'a> Steps<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Steps<'a>, Unfit> {
        /// A derivation with a slip is compared with the nearest of this many.
        const MOST_TREES: usize = 20;
        let (analysis, grammar) = (subject.analysis(), &subject.grammar);
        let (input, is_leftmost) =
            (subject.input(question, 6..=8)?.terminals, question.ask == Ask::Leftmost);
        let trees = allowed_trees(
            &analysis,
            Method::Lalr,
            &input,
            MOST_TREES,
            &mut LIMITS.budget("the parse"),
        )?;
        let rules =
            trees.iter().map(|it| if is_leftmost { it.leftmost(grammar) } else { it.rightmost() });
        let derivations = rules.filter(|it| it.len() <= MOST_STEPS).map(|rules| {
            let steps = rules.into_iter().scan(vec![grammar.start().into()], |form, rule| {
                *form = step(grammar, is_leftmost, form, rule)?;
                Some((rule, form.clone()))
            });
            steps.collect()
        });
        let derivations: Vec<_> = derivations.collect();
        if trees.is_empty() {
            return Err(Unfit("the input is no sentence of the grammar".into()));
        }
        if derivations.is_empty() {
            return Err(Unfit(format!(
                "the input has no derivation of at most {MOST_STEPS} steps"
            )));
        }
        Ok(Steps { subject, analysis, is_leftmost, input, derivations })
    }

    fn side(&self) -> &'static str {
        if self.is_leftmost { "leftmost" } else { "rightmost" }
    }

    fn is_step(&self, from: &[Symbol], to: &[Symbol]) -> bool {
        let grammar = self.analysis.grammar;
        grammar
            .own_rules()
            .any(|(rule, _)| step(grammar, self.is_leftmost, from, rule).as_deref() == Some(to))
    }

    fn marks_by(
        &self,
        right: &[(RuleId, SententialForm)],
        written: &[Result<SententialForm, String>],
    ) -> Marks {
        let grammar = self.analysis.grammar;
        let shown = |found: usize| match &written[found] {
            Ok(form) => format!("Step {}, `{}`,", found + 1, grammar.spell(form)),
            Err(text) => format!("Step {}, `{text}`, cannot be read, and", found + 1),
        };
        let (mut slips, mut followed, mut last_wrong) = (Vec::new(), Vec::new(), None);
        for edit in edits(right.len(), written.len(), |wanted, found| {
            written[found].as_ref() == Ok(&right[wanted].1)
        }) {
            let (text, at) = match edit {
                Edit::Changed(wanted, found) => {
                    let is_after_slip = last_wrong.replace(found).is_some_and(|it| it + 1 == found);
                    if is_after_slip
                        && let (Ok(from), Ok(to)) = (&written[found - 1], &written[found])
                        && self.is_step(from, to)
                    {
                        followed.push(format!("step {}", found + 1));
                        continue;
                    }
                    (
                        format!(
                            "{} should be `{}`.",
                            shown(found),
                            grammar.spell(&right[wanted].1)
                        ),
                        Some(wanted),
                    )
                }
                Edit::Extra(found) => (format!("{} does not belong.", shown(found)), None),
                Edit::Missing(ref steps, found) => {
                    let more = if steps.len() > 1 {
                        format!(", and {} after it", counted(steps.len() - 1, "step"))
                    } else {
                        String::new()
                    };
                    let place = if found == 0 {
                        "At the start".into()
                    } else {
                        format!("After step {found}")
                    };
                    (
                        format!(
                            "{place}, `{}` is missing{more}.",
                            grammar.spell(&right[steps.start].1)
                        ),
                        Some(steps.start),
                    )
                }
            };
            let reason = at.map(|at| {
                format!(
                    "that step replaces the {} nonterminal, by {}",
                    self.side(),
                    grammar.spell_rule(right[at].0)
                )
            });
            slips.push(Slip::at(0, 0, text).costing(edit.cost()).because(reason));
        }
        Marks { parts: right.len(), slips, notes: carried_forward(followed).into_iter().collect() }
    }
}

impl Exercise for Steps<'_> {
    fn paper(&self) -> Paper {
        let task = format!(
            "Write a {} derivation of `{}`{}. Put each sentential form on a line of its own, or put `=>` between them.",
            self.side(),
            self.analysis.grammar.spell(&self.input),
            if self.analysis.grammar.has_precedence() { " that the precedence allows" } else { "" }
        );
        let form = Form::single("derivation", room_for(self.derivations[0].len() + 1));
        Paper { task, given: self.subject.rules(), form }
    }

    fn key(&self) -> Rows {
        let grammar = self.analysis.grammar;
        let steps = self.derivations[0].iter().map(|it| format!("\n⇒ {}", grammar.spell(&it.1)));
        vec![vec![grammar.name(grammar.start()).to_owned() + &steps.collect::<String>()]]
    }

    fn mark(&self, texts: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (grammar, mut reader, mut written) =
            (self.analysis.grammar, LineReader::new(&self.analysis), Vec::new());
        for text in reader.forms(texts.cell(0, 0)).into_iter().take(2 * MOST_STEPS) {
            written.push(reader.form(text)?.ok_or_else(|| clipped(text, 60)));
        }
        // A line may start with the form before it, or with the start symbol again.
        let start = vec![Symbol::from(grammar.start())];
        written.retain(|form| form.as_ref() != Ok(&start));
        written.dedup();
        // An ambiguous sentence may have more derivations than were listed.
        let sentence: Vec<Symbol> = self.input.iter().map(|&it| it.into()).collect();
        let end = written
            .iter()
            .try_fold(&start, |from, to| to.as_ref().ok().filter(|to| self.is_step(from, to)));
        if end == Some(&sentence) && !grammar.has_precedence() {
            return Ok(Marks::new(written.len(), []));
        }
        let all = self.derivations.iter().map(|it| self.marks_by(it, &written));
        Ok(all.min_by_key(Marks::lost).expect("there is a derivation"))
    }
}
