//! Switch lowering: replaces a chain of tests on one value with a jump table. The chain may come
//! from a `match` or from `else if`.
//!
//! ```text
//!     if x == 1 goto B4 else B1            t1 = x - 1
//! B1: if x == 2 goto B5 else B2   =>       if t1 < 5 goto B1 else B8
//! B2: if x == 3 goto B6 else B3        B1: goto [B4, B5, B6, B8, B7][t1]
//! B3: if x == 5 goto B7 else B8
//! ```
//!
//! Each dense cluster of cases gets a table, at the place where its first case was tested. The
//! cases between the clusters remain tests.
//!
//! A chain that covers every case ends in an unreachable block. Its table needs no test of the
//! range, and if it stays a chain, its last test is dropped.
//!
//! `ublc show cfg --after jump_tables` shows the result.

use index_vec::IndexVec;

use super::Goal;
use crate::ir::{Act, Binary, BlockId, Exit, FlowEdge, FlowGraph, IrOp, Size, Value};

/// With fewer cases than this, the tests run no more instructions than a table does.
const FEWEST_CASES: usize = 4;
/// A byte selects the entry.
const MOST_ENTRIES: usize = 256;

/// A branch that tests whether a value is among `count` values from `first` on, wrapping around.
struct Case {
    block: BlockId,
    value: Value,
    first: u16,
    count: usize,
    inside: FlowEdge,
    outside: FlowEdge,
}

impl Case {
    /// One past the last value. It exceeds the largest number of that size if the case wraps
    /// around.
    fn end(&self) -> usize {
        usize::from(self.first) + self.count
    }
}

/// Neighbouring cases that one table could hold.
#[derive(Clone, Copy)]
struct CaseCluster {
    cases: usize,
    /// The value of the table's first entry.
    lowest: u16,
    entries: usize,
    /// Whether no other value can come to the table, which then needs no test of its range.
    is_complete: bool,
}

impl CaseCluster {
    fn is_worth_a_table(self, goal: Goal) -> bool {
        // A test takes about 7 bytes and a table entry takes 3. The dispatch takes 4 bytes, or
        // about 14 with a range check. For speed, a heuristic lets the table be twice as large as
        // the tests.
        let table_bytes = 3 * self.entries + if self.is_complete { 4 } else { 14 };
        let allowed_bytes = 7 * self.cases * if goal == Goal::Speed { 2 } else { 1 };
        self.cases >= FEWEST_CASES && table_bytes <= allowed_bytes
    }
}

/// Returns whether anything changed.
pub fn run(act: &mut Act, goal: Goal) -> bool {
    let flow = FlowGraph::of(act);
    let uses = act.use_counts();
    let (mut visited, mut changed) = (act.block_table(false), false);
    for &head in &flow.order {
        let Some((first, _)) = case(act, head, &uses).filter(|_| !visited[head]) else { continue };
        let mut chain = vec![first];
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
        }
        changed |= chain.len() >= FEWEST_CASES && make_tables(act, &chain, goal);
    }
    for block in act.blocks.indices() {
        if let Exit::Branch(_, [yes, no]) = &act[block].exit {
            match (act[yes.target].is_unreachable(), act[no.target].is_unreachable()) {
                (_, true) => act[block].exit = Exit::Jump(yes.clone()),
                (true, _) => act[block].exit = Exit::Jump(no.clone()),
                _ => continue,
            }
            changed = true;
        }
    }
    changed
}

/// The block's branch as a case, and how many of its instructions serve only that test.
fn case(act: &Act, block: BlockId, uses: &IndexVec<Value, u32>) -> Option<(Case, usize)> {
    let Exit::Branch(test, edges) = &act[block].exit else { return None };
    let serves_test =
        |value: Value| uses.get(value) == Some(&1) && act[block].body.contains(&value);
    let (op, operand, number) = act.as_with_number(*test).filter(|_| serves_test(*test))?;
    let (value, addend) =
        if serves_test(operand) { act.split_constant_offset(operand) } else { (operand, 0) };
    let (first, count, is_inverted) = match op {
        Binary::Equal | Binary::NotEqual => (number, 1, op == Binary::NotEqual),
        Binary::Less => (0, usize::from(number), false),
        Binary::Greater => (0, usize::from(number) + 1, true),
        _ => return None,
    };
    let first = first.wrapping_sub(addend) & act.size(value).mask();
    let (inside, outside) =
        (edges[usize::from(is_inverted)].clone(), edges[usize::from(!is_inverted)].clone());
    Some((Case { block, value, first, count, inside, outside }, if addend == 0 { 1 } else { 2 }))
}

/// Goes through the cases from the lowest up, and takes the longest cluster that is worth a table.
fn make_tables(act: &mut Act, chain: &[Case], goal: Goal) -> bool {
    let values = usize::from(act.size(chain[0].value).mask()) + 1;
    let covers_all = act[chain[chain.len() - 1].outside.target].is_unreachable();
    let mut sorted: Vec<usize> = (0..chain.len()).collect();
    sorted.sort_by_key(|&index| chain[index].first);
    // `reach[n]` is where the first `n` of the sorted cases end, with any part that has wrapped
    // around.
    let wrapped = chain.iter().map(|case| case.end().saturating_sub(values)).max();
    let mut reach = vec![wrapped.unwrap_or(0)];
    sorted.iter().for_each(|&index| reach.push(chain[index].end().max(reach[reach.len() - 1])));
    // Where tests overlap the first one wins, so a table must take them all or none of them.
    let can_cut =
        |at: usize| reach[at] <= sorted.get(at).map_or(values, |&it| chain[it].first.into());

    let (mut start, mut changed) = (0, false);
    while start < chain.len() {
        // If the lowest case is 1, an unused entry for 0 costs less than a subtraction.
        let lowest = Some(chain[sorted[start]].first).filter(|&first| first > 1).unwrap_or(0);
        let (mut earliest, mut longest) = (chain.len(), None);
        for stop in (start + 1..=chain.len()).take_while(|_| can_cut(start)) {
            earliest = earliest.min(sorted[stop - 1]);
            let (cases, entries) = (stop - start, reach[stop] - usize::from(lowest));
            let is_complete = covers_all && earliest + cases == chain.len();
            let cluster = CaseCluster { cases, lowest, entries, is_complete };
            if entries > MOST_ENTRIES {
                break;
            } else if can_cut(stop) && cluster.is_worth_a_table(goal) {
                longest = Some(cluster);
            }
        }
        if let Some(cluster) = longest {
            let mut indices = sorted[start..][..cluster.cases].to_vec();
            indices.sort_unstable();
            make_table(act, &indices.iter().map(|&it| &chain[it]).collect::<Vec<_>>(), cluster);
            changed = true;
        }
        start += longest.map_or(1, |cluster| cluster.cases);
    }
    changed
}

/// The `cases` are in the order of the chain. The table replaces the first, and the others are
/// skipped.
fn make_table(act: &mut Act, cases: &[&Case], cluster: CaseCluster) {
    let CaseCluster { lowest, entries, is_complete, .. } = cluster;
    let Case { block: head, value, ref inside, outside: ref otherwise, .. } = *cases[0];
    let size = act.size(value);
    let mut edges = vec![if is_complete { inside } else { otherwise }.clone(); entries];
    for case in cases.iter().rev() {
        edges[usize::from(case.first - lowest)..][..case.count].fill(case.inside.clone());
        act[case.block].exit = Exit::Jump(case.outside.clone());
    }
    let addend = act.number(lowest.wrapping_neg(), size);
    let mut index =
        if lowest == 0 { value } else { act.append_binary(head, Binary::Add, value, addend) };
    let mut block = head;
    if !is_complete && entries <= usize::from(size.mask()) {
        let limit = act.number(entries as u16, size);
        let test = act.append_binary(head, Binary::Less, index, limit);
        block = act.add_block(act[head].name.part("table"), act[head].span);
        act[head].exit = Exit::Branch(test, [FlowEdge::to(block), otherwise.clone()]);
    }
    if size == Size::Short {
        index = act.append(block, IrOp::Narrow, &[index], Some(Size::Byte), act[head].span);
    }
    act[block].exit = Exit::Table(index, edges);
}
