//! What a generated grammar must be like.

use std::fmt;
use std::str::FromStr;

use ublc_workbench::grammar::Grammar;
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::sets::recursion::{cycles, left_recursion};
use ublc_workbench::sets::useless::reduce;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use crate::{LIMITS, Unfit, ambiguity};

/// The alphabet has no names for the symbols of a larger grammar.
const MOST_RULES: usize = 40;
/// An ambiguity must show among this many sentences, so that a student can find it.
const SENTENCES_TO_TRY: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    Ambiguous,
    LeftRecursive,
    /// Some nonterminal derives the empty string.
    Nullable,
    /// Two rules of one nonterminal start with the same symbol.
    CommonPrefix,
}

impl Trait {
    pub const ALL: [Trait; 4] =
        [Trait::Ambiguous, Trait::LeftRecursive, Trait::Nullable, Trait::CommonPrefix];

    pub fn key(self) -> &'static str {
        ["ambiguous", "left-recursive", "nullable", "common-prefix"][self as usize]
    }

    fn holds(self, analysis: &GrammarAnalysis) -> Result<bool, LimitExceeded> {
        let GrammarAnalysis { grammar, sets, .. } = analysis;
        Ok(match self {
            Trait::Ambiguous => ambiguity::among_shortest(analysis, SENTENCES_TO_TRY)?.is_some(),
            Trait::LeftRecursive => !left_recursion(grammar, sets).is_empty(),
            Trait::Nullable => grammar.heads().any(|head| sets.is_nullable(head)),
            Trait::CommonPrefix => grammar.own_rules().any(|(id, rule)| {
                let start = |body: &[_]| body.first().copied();
                let mut earlier = grammar.rules_of(rule.head).iter().filter(|&&other| other < id);
                !rule.body.is_empty()
                    && earlier.any(|&it| start(&grammar.rules[it].body) == start(&rule.body))
            }),
        })
    }
}

/// A range that includes both of its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: usize,
    pub most: usize,
}

impl Bounds {
    pub(super) const ANY: Bounds = Bounds { least: 0, most: usize::MAX };

    pub fn holds(self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }
}

impl FromStr for Bounds {
    type Err = String;

    fn from_str(text: &str) -> Result<Bounds, String> {
        let ends = ["..=", "..", "-", "–"].iter().find_map(|sign| text.split_once(sign));
        let (least, most) = ends.unwrap_or((text, text));
        match (least.trim().parse(), most.trim().parse()) {
            (Ok(least), Ok(most)) if least <= most => Ok(Bounds { least, most }),
            _ => Err("write a number, or a range such as `5..8` with the smaller end first".into()),
        }
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.least == self.most {
            true => write!(formatter, "{}", self.least),
            false => write!(formatter, "{} to {}", self.least, self.most),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub classes: Vec<Method>,
    /// The classes that the grammar is not in.
    pub excluded: Vec<Method>,
    pub with: Vec<Trait>,
    pub without: Vec<Trait>,
    pub rules: Option<Bounds>,
    /// The states of the LR(0) automaton, which SLR(1) and LALR(1) share.
    pub states: Option<Bounds>,
}

/// Whether every grammar of one class is in another.
fn implies(class: Method, other: Method) -> bool {
    match (class, other) {
        (_, Method::Ielr | Method::Lr1) => true,
        (Method::Ll1, _) | (_, Method::Ll1) => class == other,
        _ => class <= other,
    }
}

fn is_in(analysis: &GrammarAnalysis, class: Method) -> Result<bool, LimitExceeded> {
    Ok(match class {
        Method::Ll1 => analysis.ll_table().conflicts.is_empty(),
        // Splitting states removes no shift/reduce conflict, so the large automaton is seldom built.
        Method::Ielr | Method::Lr1 => match analysis.table(Method::Lalr)?.conflict_counts() {
            (0, 0) => true,
            (0, _) => analysis.table(Method::Lr1)?.conflicts.is_empty(),
            _ => false,
        },
        _ => analysis.table(class)?.conflicts.is_empty(),
    })
}

impl Request {
    /// Refuses what no grammar can meet.
    pub(super) fn check(&self) -> Result<(), Unfit> {
        for &class in &self.classes {
            if let Some(other) = self.excluded.iter().find(|&&it| implies(class, it)) {
                return Err(Unfit(format!("every {class} grammar is {other}")));
            }
            let is_ruled_out = |it: &&Trait| match it {
                Trait::Ambiguous => true,
                Trait::LeftRecursive | Trait::CommonPrefix => class == Method::Ll1,
                Trait::Nullable => false,
            };
            match self.with.iter().find(is_ruled_out) {
                Some(Trait::CommonPrefix) => {
                    return Err(Unfit(format!("no {class} exercise has a common prefix")));
                }
                Some(it) => return Err(Unfit(format!("no {class} grammar is {}", it.key()))),
                None => {}
            }
        }
        if let Some(both) = self.with.iter().find(|it| self.without.contains(it)) {
            return Err(Unfit(format!("`{}` is both wanted and not wanted", both.key())));
        }
        if self.sizes().0.least > MOST_RULES {
            return Err(Unfit(format!("a generated grammar has at most {MOST_RULES} rules")));
        }
        Ok(())
    }

    /// The strongest LR method that must fail.
    pub(super) fn strongest_excluded(&self) -> Option<Method> {
        self.excluded.iter().copied().filter(|&it| it != Method::Ll1).max()
    }

    /// Whether the grammar must have one tree for each sentence. An exercise does, unless it is
    /// meant to show what lies outside LR(1).
    pub(super) fn is_deterministic(&self) -> bool {
        !self.with.contains(&Trait::Ambiguous) && self.strongest_excluded() < Some(Method::Ielr)
    }

    /// The bounds on rules and on states. The usual ones are narrow, so that all the seeds give about
    /// the same amount of work.
    pub(super) fn sizes(&self) -> (Bounds, Bounds) {
        let bounds = |least, most| Bounds { least, most };
        let is_ll = self.classes.contains(&Method::Ll1);
        match (self.rules, self.states) {
            (Some(rules), states) => {
                (bounds(rules.least, rules.most.min(MOST_RULES)), states.unwrap_or(Bounds::ANY))
            }
            // The idioms have between 1.3 and 2.5 states for each rule.
            (None, Some(states)) => {
                let most = (states.most / 4 * 3 + 1).min(MOST_RULES);
                (bounds((states.least / 5 * 2).clamp(1, most), most), states)
            }
            (None, None) => match self.strongest_excluded() {
                Some(Method::Lalr) if is_ll => (bounds(10, 12), bounds(17, 22)),
                Some(Method::Lalr) => (bounds(8, 9), bounds(16, 19)),
                Some(Method::Slr) => (bounds(6, 7), bounds(12, 15)),
                _ => (bounds(6, 7), bounds(11, 14)),
            },
        }
    }

    /// Whether a grammar can still grow into one that meets the request.
    pub(super) fn allows(&self, grammar: &Grammar, most_states: usize) -> bool {
        let is_reduced =
            reduce(grammar).is_ok_and(|it| it.grammar.rules.len() == grammar.rules.len());
        is_reduced
            && self.allows_reduced(&GrammarAnalysis::new(grammar, LIMITS), most_states) == Ok(true)
    }

    fn allows_reduced(
        &self,
        analysis: &GrammarAnalysis,
        most_states: usize,
    ) -> Result<bool, LimitExceeded> {
        if !cycles(analysis.grammar, &analysis.sets).is_empty() {
            return Ok(false);
        }
        for &class in self.classes.iter().chain(self.is_deterministic().then_some(&Method::Lr1)) {
            if !is_in(analysis, class)? {
                return Ok(false);
            }
        }
        for unwanted in &self.without {
            if unwanted.holds(analysis)? {
                return Ok(false);
            }
        }
        Ok(analysis.table(Method::Lr0)?.state_count() <= most_states)
    }

    pub(super) fn is_met(&self, grammar: &Grammar, states: Bounds) -> bool {
        let has_the_rest = || -> Result<bool, LimitExceeded> {
            let analysis = &GrammarAnalysis::new(grammar, LIMITS);
            let mut is_met = states.holds(analysis.table(Method::Lr0)?.state_count());
            for &class in &self.excluded {
                is_met = is_met && !is_in(analysis, class)?;
            }
            for wanted in &self.with {
                is_met = is_met && wanted.holds(analysis)?;
            }
            Ok(is_met)
        };
        self.allows(grammar, states.most) && has_the_rest() == Ok(true)
    }
}
