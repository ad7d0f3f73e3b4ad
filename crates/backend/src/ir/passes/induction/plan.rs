//! The cost model of strength reduction: decides which pointers a loop gets. All costs are
//! estimates, in instructions run.

use super::InnerLoop;
use super::family::{InductionFamily, Linear, Version};
use super::sum::InvariantSum;
use crate::ir::{Act, CounterEnd, IrOp, LoopCounter, Size, Statics, Value};

/// The shuffles that one more variable adds to each iteration. This is a heuristic: a larger value
/// gives loops fewer pointers.
const STACK_PRESSURE: f32 = 1.5;
/// The cost of computing a pointer from an index: a push and a multiplication, then a push and an
/// addition.
const CONVERSION: f32 = 4.0;
/// What an iteration saves by counting to zero: the push of the bound, and the comparison.
const ZERO_TEST: f32 = 2.0;
/// The average saving when the pointer itself is the address. Keep mode saves one copy, and this
/// heuristic assumes that it applies to half of the uses.
const KEEP_MODE: f32 = 0.5;
/// The most new pointers for one variable. This is a heuristic: only about five variables stay on
/// the stacks, so more pointers would be spilled.
const MOST_POINTERS: usize = 3;
/// Each candidate for a pointer is compared with all the values. This arbitrary bound keeps that
/// from taking quadratic time.
const MOST_CANDIDATES: usize = 16;

/// A new variable, `scale * version + base`.
#[derive(Clone)]
pub struct Pointer {
    pub scale: u16,
    pub base: InvariantSum,
    /// The values that are to be computed from it.
    pub serves: Vec<Value>,
    saving: f32,
}

pub enum ReductionPlan {
    /// The new pointers. If the variable goes, one may replace it in the loop's test, and one in the
    /// code after the loop.
    Pointers { pointers: Vec<Pointer>, counts: Option<usize>, gives_exit_value: Option<usize> },
    /// The variable is used only for counting. So it counts up to zero instead, which `JCI` tests
    /// with no comparison.
    CountToZero { counter: LoopCounter, is_needed_after: bool },
}

pub fn choose(
    act: &Act,
    statics: &Statics,
    inner_loop: &InnerLoop,
    family: &InductionFamily,
) -> Option<ReductionPlan> {
    let header = inner_loop.analyses.frequencies.block[inner_loop.header];
    let threshold = inner_loop.analyses.frequencies.block[inner_loop.preheader] * CONVERSION;
    let mut pointers = pointers(inner_loop, family, header);
    pointers.sort_by(|a, b| b.saving.total_cmp(&a.saving));

    let need = need(act, inner_loop, family);
    let can_go = |counter: &LoopCounter| match need {
        Need::None => true,
        Need::AfterLoop => counter.step == 1,
        Need::InLoop => false,
    };
    if let Some(counter) = family.counter.filter(|it| can_go(it) && pointers.is_empty()) {
        let ends_at_zero =
            act.as_with_number(act[counter.latch].exit.test()?).is_some_and(|it| it.2 == 0);
        return (!ends_at_zero && ZERO_TEST * header > threshold).then_some(
            ReductionPlan::CountToZero { counter, is_needed_after: need == Need::AfterLoop },
        );
    }

    let gaining =
        pointers.iter().take(MOST_POINTERS).take_while(|it| it.saving > threshold).count();
    let counts = family.counter.map(|counter| {
        pointers.iter().position(|pointer| can_count(act, statics, inner_loop, pointer, counter))
    });
    // Only a scale of 1 loses no bits, so that the variable can be had again from the pointer.
    let is_short = family.versions.keys().all(|&it| act.size(it) == Size::Short);
    let gives_exit_value = pointers
        .iter()
        .position(|it| it.scale == 1)
        .filter(|_| need == Need::AfterLoop && is_short);
    if (need == Need::None || gives_exit_value.is_some())
        && counts != Some(None)
        && (1..=MOST_POINTERS).contains(&pointers.len())
    {
        let freed = steps_cost(inner_loop, family, 1) + STACK_PRESSURE * header;
        let rest: f32 = pointers[gaining..].iter().map(|it| it.saving - threshold).sum();
        if rest + freed > if need == Need::None { 0.0 } else { threshold } {
            return Some(ReductionPlan::Pointers {
                pointers,
                counts: counts.flatten(),
                gives_exit_value,
            });
        }
    }
    pointers.truncate(gaining);
    (gaining > 0).then_some(ReductionPlan::Pointers {
        pointers,
        counts: None,
        gives_exit_value: None,
    })
}

/// One pointer for each scale. Values of the same scale differ from it by a constant.
fn pointers(inner_loop: &InnerLoop, family: &InductionFamily, header: f32) -> Vec<Pointer> {
    let is_wanted =
        |entry: &(&Value, &Linear)| entry.1.other_uses > 0 && entry.1.version != *entry.0;
    let wanted: Vec<(&Value, &Linear)> = family.linear.iter().filter(is_wanted).collect();
    let mut pointers: Vec<Pointer> = Vec::new();
    for &(_, &Linear { scale, ref base, .. }) in wanted.iter().take(MOST_CANDIDATES) {
        let served = || wanted.iter().filter(|(_, linear)| linear.scale == scale);
        let saved = served().map(|&(&value, linear)| {
            // A load in keep mode needs no copy of the pointer. Any other value is computed from it.
            let distance = linear.base.minus(base).cost();
            let change =
                if distance == 0.0 { KEEP_MODE * linear.other_uses as f32 } else { -distance };
            linear.cost + inner_loop.frequency(value) * change
        });
        let fresh = family.versions.iter().filter(|entry| matches!(entry.1, Version::Fresh));
        let spent = steps_cost(inner_loop, family, scale)
            + CONVERSION * fresh.map(|entry| inner_loop.frequency(*entry.0)).sum::<f32>();
        let saving = saved.sum::<f32>() - spent - STACK_PRESSURE * header;
        let pointer = || Pointer {
            scale,
            base: base.clone(),
            serves: served().map(|it| *it.0).collect(),
            saving,
        };
        match pointers.iter_mut().find(|it| it.scale == scale) {
            Some(other) if other.saving < saving => *other = pointer(),
            Some(_) => {}
            None => pointers.push(pointer()),
        }
    }
    pointers
}

/// The cost of stepping a variable that has this scale.
fn steps_cost(inner_loop: &InnerLoop, family: &InductionFamily, scale: u16) -> f32 {
    let cost = |(&value, version): (&Value, &Version)| match version {
        Version::Step(_, amount) => inner_loop.frequency(value) * amount.times(scale).cost(),
        _ => 0.0,
    };
    family.versions.iter().map(cost).sum()
}

/// Where the variable has a use that no pointer can take over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    None,
    AfterLoop,
    InLoop,
}

fn need(act: &Act, inner_loop: &InnerLoop, family: &InductionFamily) -> Need {
    let (mut uses, mut own) = (0, 0);
    let is_own = |value: Value| !matches!(family.versions.get(&value), None | Some(Version::Fresh));
    for (&value, version) in family.versions.iter().filter(|entry| is_own(*entry.0)) {
        uses += family.linear[&value].other_uses;
        if let Version::Parameter(position) = *version {
            let edges = inner_loop.analyses.flow.incoming[inner_loop.defined_in[value]].iter();
            own += edges.filter(|&&edge| is_own(act.edge(edge).arguments[position])).count();
        }
    }
    let is_tested = |test: &Value| {
        inner_loop.uses[*test] == 1 && act[*test].operands.iter().any(|&it| is_own(it))
    };
    let test = family.counter.and_then(|counter| act[counter.latch].exit.test()).filter(is_tested);
    let all =
        family.versions.keys().filter(|&&it| is_own(it)).map(|&it| inner_loop.uses[it] as usize);
    match (uses as usize).saturating_sub(own + test.iter().count()) {
        0 => Need::None,
        others if others + inner_loop.uses_inside(act, is_own) <= all.sum::<usize>() => {
            Need::AfterLoop
        }
        _ => Need::InLoop,
    }
}

/// Whether a pointer can replace the counter in the loop's test. It must not reach its final value
/// early, which a pointer with an even step does if it wraps around in a long loop.
fn can_count(
    act: &Act,
    statics: &Statics,
    inner_loop: &InnerLoop,
    pointer: &Pointer,
    counter: LoopCounter,
) -> bool {
    let zeros = pointer.scale.wrapping_mul(counter.step as u16).trailing_zeros();
    let iterations_to_wrap = 0x10000 >> zeros;
    match counter.end {
        CounterEnd::After(iterations) => u32::from(iterations) <= iterations_to_wrap,
        CounterEnd::At(_) if act.size(counter.parameter) == Size::Byte => {
            iterations_to_wrap >= 0x100
        }
        CounterEnd::At(_) => {
            zeros == 0
                || zeros <= 8 && stays_in_an_object(act, statics, inner_loop, pointer, counter)
        }
    }
}

/// Whether the pointer cannot wrap around. To wrap, it would have to pass both the zero page and
/// the ROM, and no object is in both. So it cannot wrap if every iteration runs and accesses an
/// object through it.
fn stays_in_an_object(
    act: &Act,
    statics: &Statics,
    inner_loop: &InnerLoop,
    pointer: &Pointer,
    counter: LoopCounter,
) -> bool {
    let is_inside = |block| inner_loop.analyses.loops.around[block] == Some(inner_loop.id);
    let may_leave = inner_loop.blocks.iter().any(|&block| {
        let may_stop = |&value: &Value| {
            matches!(act[value].op, IrOp::Call(_) | IrOp::CallIndirect | IrOp::Assembly(_))
        };
        let exit = &act[block].exit;
        act[block].body.iter().any(may_stop)
            || block != counter.latch && !exit.edges().iter().all(|edge| is_inside(edge.target))
    });
    let always_run = inner_loop
        .blocks
        .iter()
        .filter(|&&it| inner_loop.analyses.dominators.dominates(it, counter.latch));
    let reaches_object = |&value: &Value| {
        let (IrOp::Load(within) | IrOp::Store(within)) = act[value].op else { return false };
        act.access(value).is_some_and(|(address, _)| pointer.serves.contains(&address))
            && !act[value].is_speculative
            && (within.is_some() || !statics.has_bare_addresses)
    };
    !may_leave && always_run.flat_map(|&block| &act[block].body).any(reaches_object)
}
