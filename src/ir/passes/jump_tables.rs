//! Replaces a chain of tests on one value by a table of jumps. The chain may come from a `match`
//! or from `else if`.
//!
//! ```text
//!     if x == 1 goto B4 else B1            t1 = x - 1
//! B1: if x == 2 goto B5 else B2   =>       if t1 < 5 goto B1 else B8
//! B2: if x == 3 goto B6 else B3        B1: goto [B4, B5, B6, B8, B7][t1]
//! B3: if x == 5 goto B7 else B8
//! ```
//!
//! A chain that covers every case ends in an unreachable block. Its table needs no test of the
//! range, and if it stays a chain, its last test is dropped.

use index_vec::IndexVec;

use super::Goal;
use crate::ir::{Act, Binary, BlockId, Edge, Exit, Flow, Op, Size, Value};

const FEWEST_CASES: usize = 4;
const MOST_LEFT_OUT: usize = 4;
/// A byte selects the entry.
const MOST_ENTRIES: usize = 256;

/// A branch that tests whether a value is among `count` values from `first` on, wrapping around.
struct Case {
    value: Value,
    first: u16,
    count: usize,
    inside: Edge,
    outside: Edge,
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, goal: Goal) -> bool {
    let flow = Flow::of(act);
    let uses = act.use_counts();
    let (mut visited, mut changed) = (act.block_table(false), false);
    for &head in &flow.order {
        let Some((first, _)) = case(act, head, &uses).filter(|_| !visited[head]) else { continue };
        let (mut chain, mut blocks) = (vec![first], vec![head]);
        while let Some(last) = chain.last()
            && let next = last.outside.target
            && !flow.is_join(next)
            && let Some((case, length)) = case(act, next, &uses)
            && case.value == last.value
            && act[next].body.len() == length
            && act[next].parameters.is_empty()
        {
            visited[next] = true;
            chain.push(case);
            blocks.push(next);
        }
        // A few tests at either end may lie far from the rest. They stay tests.
        let mut parts = (0..=MOST_LEFT_OUT.min(chain.len() - 1))
            .flat_map(|left_out| (0..=left_out).map(move |start| (start, left_out - start)));
        changed |= parts.any(|(start, after)| {
            make_table(act, blocks[start], &chain[start..chain.len() - after], goal)
        });
    }
    for block in act.blocks.indices() {
        if let Exit::Branch(_, [yes, no]) = &act[block].exit {
            match (is_unreachable(act, yes), is_unreachable(act, no)) {
                (_, true) => act[block].exit = Exit::Jump(yes.clone()),
                (true, _) => act[block].exit = Exit::Jump(no.clone()),
                _ => continue,
            }
            changed = true;
        }
    }
    changed
}

fn is_unreachable(act: &Act, edge: &Edge) -> bool {
    act[edge.target].body.is_empty() && act[edge.target].exit == Exit::Unreachable
}

/// The block's branch as a case, and how many of its instructions serve only that test.
fn case(act: &Act, block: BlockId, uses: &IndexVec<Value, u32>) -> Option<(Case, usize)> {
    let Exit::Branch(test, edges) = &act[block].exit else { return None };
    let serves_test =
        |value: Value| uses.get(value) == Some(&1) && act[block].body.contains(&value);
    let (op, operand, number) = act.as_with_number(*test).filter(|_| serves_test(*test))?;
    let (value, addend) =
        if serves_test(operand) { act.without_addend(operand) } else { (operand, 0) };
    let (first, count, is_inverted) = match op {
        Binary::Equal | Binary::NotEqual => (number, 1, op == Binary::NotEqual),
        Binary::Less => (0, usize::from(number), false),
        Binary::Greater => (0, usize::from(number) + 1, true),
        _ => return None,
    };
    let first = first.wrapping_sub(addend) & act.size(value).mask();
    let (inside, outside) =
        (edges[usize::from(is_inverted)].clone(), edges[usize::from(!is_inverted)].clone());
    Some((Case { value, first, count, inside, outside }, if addend == 0 { 1 } else { 2 }))
}

fn make_table(act: &mut Act, head: BlockId, chain: &[Case], goal: Goal) -> bool {
    let [Case { value, .. }, .., Case { outside: otherwise, .. }] = chain else { return false };
    let size = act.size(*value);
    let lowest = chain.iter().map(|case| case.first).min().unwrap_or(0);
    // A few entries cost less than subtracting the lowest case.
    let lowest = if lowest <= 1 { 0 } else { lowest };
    let end = chain.iter().map(|case| usize::from(case.first) + case.count).max().unwrap_or(0);
    let entries = end - usize::from(lowest);
    let is_complete = is_unreachable(act, otherwise);
    // A case takes about 7 bytes, an entry 3, and the table's own code 4 or 14.
    let (table_bytes, chain_bytes) =
        (3 * entries + if is_complete { 4 } else { 14 }, 7 * chain.len());
    let allowed_bytes = if goal == Goal::Speed { 2 * chain_bytes } else { chain_bytes };
    let wraps = end > usize::from(size.mask()) + 1;
    if chain.len() < FEWEST_CASES || entries > MOST_ENTRIES || table_bytes > allowed_bytes || wraps
    {
        return false;
    }

    let filler = if is_complete { &chain[0].inside } else { otherwise };
    let mut edges = vec![filler.clone(); entries];
    // Where tests overlap, the first one wins.
    for case in chain.iter().rev() {
        edges[usize::from(case.first - lowest)..][..case.count].fill(case.inside.clone());
    }
    let addend = act.number(lowest.wrapping_neg(), size);
    let mut index =
        if lowest == 0 { *value } else { act.append_binary(head, Binary::Add, *value, addend) };
    let mut block = head;
    if !is_complete && entries <= usize::from(size.mask()) {
        let limit = act.number(entries as u16, size);
        let test = act.append_binary(head, Binary::Less, index, limit);
        block = act.add_block(act[head].name.part("table"), act[head].span);
        act[head].exit = Exit::Branch(test, [Edge::to(block), otherwise.clone()]);
    }
    if size == Size::Short {
        index = act.append(block, Op::Narrow, &[index], Some(Size::Byte), act[head].span);
    }
    act[block].exit = Exit::Table(index, edges);
    true
}
