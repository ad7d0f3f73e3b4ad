//! Rebasing: if a variable or a value is mostly used with a constant added to it, the sum becomes the variable.
//! An index into bytes becomes a pointer in this way, and a signed number keeps the sign bit that
//! its comparisons add. Unlike `induction`, this adds no variable. The other uses subtract the
//! constant again, so they must be rarer.
//!
//! ```text
//!     goto B1(0)                                 goto B1(&line)
//! B1(n): *(n + &line) = c                    B1(p): *p = c
//!     if more goto B1(n + 1) else B2    =>       if more goto B1(p + 1) else B2
//! B2: return n                               B2: return p - &line
//! ```
//!
//! [`webs`] finds the variables, this file chooses their constants, and [`rewrite`] changes the code.
//!
//! `ublc show cfg --after rebase` shows the result.

mod rewrite;
mod webs;

use super::Goal;
use crate::ir::{Act, Binary, CfgAnalyses, Literal, Statics, Value};
use webs::{Border, Web, Webs};

/// The most constants that are tried for one variable. This arbitrary bound keeps the time linear.
const MOST_BASES: usize = 4;

/// Returns whether anything changed.
pub fn run(act: &mut Act, statics: &Statics, analyses: &CfgAnalyses, goal: Goal) -> bool {
    let weigh = |frequency: f32| if goal == Goal::Speed { frequency } else { 1.0 };
    let mut webs = Webs::of(act, analyses);
    if webs.all.is_empty() {
        return false;
    }
    webs.find_borders(act, analyses, &act.defining_blocks(), weigh);
    let choose = |web: &Web| best_base(act, statics, web);
    let bases: Vec<Option<Literal>> = webs.all.iter().map(choose).collect();
    if bases.iter().all(Option::is_none) {
        return false;
    }
    // A variable's name must not be shown for a value that is no longer the variable's.
    act.bindings.retain(|binding| webs.of[binding.value].is_none_or(|web| bases[web].is_none()));
    let chosen = webs.all.iter().zip(bases).filter_map(|(web, base)| Some((web, base?)));
    rewrite::run(act, statics, chosen);
    true
}

/// What adding a number costs, as a share of a push and an `ADD`. Increments need no push, and keep
/// mode saves the copy of their operand. The two shares are heuristics.
fn addition_cost(number: u16) -> f32 {
    match number {
        0 => 0.0,
        1 => 0.4,
        2 => 0.8,
        _ => 1.0,
    }
}

/// The constant that saves the most additions, if any saves enough.
fn best_base(act: &Act, statics: &Statics, web: &Web) -> Option<Literal> {
    let offset = |&(border, _): &(Border, f32)| match border {
        // An `INC` is too cheap to be worth removing.
        Border::Offset(_, literal) if literal != Literal::Number(1) => Some(literal),
        _ => None,
    };
    let gain = |base: Literal| {
        let is_free = |value: Value| act.literal_sum(base, value, statics).is_some();
        let gain = |&(border, frequency): &(Border, f32)| match border {
            Border::Offset(sum, literal) if let Some(distance) = literal.distance_from(base) => {
                let before =
                    if let Literal::Number(it) = literal { addition_cost(it) } else { 1.0 };
                (before - addition_cost(distance & act.size(sum).mask())) * frequency
            }
            // The base merges with a literal that is added there already.
            Border::Defined(value)
                if let Some((Binary::Add, _, added)) = act.as_binary(value)
                    && is_free(added) =>
            {
                0.0
            }
            // A test for zero needs no literal until it is rebased.
            Border::Compared(test, index)
                if let other = act[test].operands[1 - index]
                    && is_free(other)
                    && act.as_number(other) != Some(0) =>
            {
                0.0
            }
            Border::Enters(edge, at) if is_free(act.edge(edge).arguments[at]) => 0.0,
            _ => -frequency,
        };
        (base, web.borders.iter().map(gain).sum::<f32>())
    };
    let mut bases: Vec<Literal> = Vec::new();
    for base in web.borders.iter().filter_map(offset) {
        if bases.len() < MOST_BASES && !bases.contains(&base) {
            bases.push(base);
        }
    }
    let best = bases.into_iter().map(gain).max_by(|a, b| a.1.total_cmp(&b.1))?;
    (best.1 > 0.0).then_some(best.0)
}
