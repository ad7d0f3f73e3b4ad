//! What a grammar file asks of its parser generator, apart from the rules and their precedence.

use std::collections::BTreeMap;

use ublc_source::{Diagnostic, Span};

/// The table that Bison's `%define lr.type` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LrType {
    #[default]
    Lalr,
    Ielr,
    Canonical,
}

impl LrType {
    pub const NAMED: [(&str, LrType); 3] =
        [("lalr", LrType::Lalr), ("ielr", LrType::Ielr), ("canonical-lr", LrType::Canonical)];
}

/// The states in which a Yacc parser reduces although the token's cell is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultReductions {
    /// Every state that cannot shift `error`.
    Most,
    /// The states that have one reduction and no shift.
    Consistent,
    Never,
}

/// The number after `%expect` or `%expect-rr`.
#[derive(Clone, Copy, Debug)]
pub struct ExpectedCount {
    pub count: usize,
    pub span: Span,
}

/// The conflicts that a file or one of its rules says that it has.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExpectedConflicts {
    pub shift_reduce: Option<ExpectedCount>,
    pub reduce_reduce: Option<ExpectedCount>,
}

impl ExpectedConflicts {
    pub fn are_declared(self) -> bool {
        self.shift_reduce.or(self.reduce_reduce).is_some()
    }

    /// Returns the shift/reduce and the reduce/reduce count. A missing count is zero.
    pub fn counts(self) -> (usize, usize) {
        let count = |expected: Option<ExpectedCount>| expected.map_or(0, |it| it.count);
        (count(self.shift_reduce), count(self.reduce_reduce))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RuleSettings {
    pub expected: ExpectedConflicts,
    /// Whether the action has `yyerrok`, which lets the parser report the next error at once.
    pub ends_recovery: bool,
    /// Whether the action has `yyclearin`, which discards the lookahead token.
    pub clears_lookahead: bool,
}

#[derive(Clone, Debug, Default)]
pub struct GeneratorSettings {
    pub lr_type: LrType,
    /// `None` if the file leaves the choice to the generator.
    pub default_reductions: Option<DefaultReductions>,
    /// Whether conflicts count in states that precedence has made unreachable.
    pub keeps_unreachable_states: bool,
    /// Bison's `parse.lac`: the parser tests a token before it reduces on it.
    pub corrects_lookahead: bool,
    pub is_glr: bool,
    pub expected: ExpectedConflicts,
    /// The key is the span of the rule.
    pub rules: BTreeMap<Span, RuleSettings>,
    /// The generator's own errors and warnings about the text. The grammar is clear in spite of
    /// them, so a reader collects them only when it is asked to.
    pub objections: Vec<Diagnostic>,
}

impl GeneratorSettings {
    /// The number of objections for which the generator refuses the file.
    pub fn refusals(&self) -> usize {
        self.objections.iter().filter(|it| it.is_error()).count()
    }
}
