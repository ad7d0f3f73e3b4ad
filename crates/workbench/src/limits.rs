//! Limits on the amount of work. They count states, rules and steps, and never seconds, so that
//! every machine gives the same answer.

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// The states of one automaton.
    pub states: usize,
    /// The rules that the expansion or the transformation of a grammar may create.
    pub rules: usize,
    /// The steps of one parse or search.
    pub steps: usize,
    /// Is called regularly with the name of a unit and the count so far.
    pub progress: &'a dyn Fn(&str, usize),
}

impl<'a> Limits<'a> {
    /// The defaults. They are meant to allow real grammars, and to stop exponential growth early.
    /// The flags `--max-states`, `--max-rules` and `--max-steps` change them.
    pub const USUAL: Limits<'a> =
        Limits { states: 50_000, rules: 100_000, steps: 2_000_000, progress: &|_, _| {} };

    /// Checks the number of states. A few states can be very large, so their `items` count too.
    pub fn allow_states(
        &self,
        automaton: &str,
        count: usize,
        items: usize,
    ) -> Result<(), LimitExceeded> {
        /// This many items count as one state. It is a generous size for a state, so that the
        /// number of states is normally the limit that applies.
        const ITEMS_PER_STATE: usize = 400;
        (self.progress)("states", count);
        LimitExceeded::past(self.states, count.max(items / ITEMS_PER_STATE), automaton, "states")
    }

    /// Checks the number of rules. A few rules can be very long, so their `symbols` count too.
    pub fn allow_rules(
        &self,
        work: &str,
        count: usize,
        symbols: usize,
    ) -> Result<(), LimitExceeded> {
        /// This many symbols count as one rule. It is a generous length for a rule, for the same
        /// reason.
        const SYMBOLS_PER_RULE: usize = 20;
        LimitExceeded::past(self.rules, count.max(symbols / SYMBOLS_PER_RULE), work, "rules")
    }

    pub fn budget(&self, work: &'static str) -> StepBudget<'a> {
        StepBudget { limits: *self, work, spent: 0 }
    }
}

/// Counts the steps of one task.
pub struct StepBudget<'a> {
    limits: Limits<'a>,
    work: &'static str,
    spent: usize,
}

impl StepBudget<'_> {
    pub fn spend(&mut self, steps: usize) -> Result<(), LimitExceeded> {
        /// A report at every step would cost more than the step itself.
        const STEPS_PER_REPORT: usize = 4096;
        let before = self.spent;
        self.spent = before.saturating_add(steps);
        if before / STEPS_PER_REPORT != self.spent / STEPS_PER_REPORT {
            (self.limits.progress)("steps", self.spent);
        }
        LimitExceeded::past(self.limits.steps, self.spent, self.work, "steps")
    }
}

/// The error that says that a task was stopped at a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; `--max-{unit}` raises the limit", self.cause())]
pub struct LimitExceeded {
    work: String,
    limit: usize,
    unit: &'static str,
}

impl LimitExceeded {
    /// The message for a reader who cannot change the limit.
    pub fn cause(&self) -> String {
        format!("{} needs more than {} {}", self.work, self.limit, self.unit)
    }

    fn past(
        limit: usize,
        count: usize,
        work: &str,
        unit: &'static str,
    ) -> Result<(), LimitExceeded> {
        if count > limit { Err(LimitExceeded { work: work.into(), limit, unit }) } else { Ok(()) }
    }
}
