//! Natural loops, and an estimate of how often each block runs.

use index_vec::IndexVec;

use super::{Act, Binary, BlockId, Counter, Dominators, ENTRY, Edge, Exit, Flow, Op, Value};

index_vec::define_index_type! { pub struct LoopId = u32; }

/// How many times a loop is guessed to go round.
const TURNS: f32 = 8.0;
/// How likely a branch is to go into a loop, where its other way does not.
const ENTERS_LOOP: f32 = 0.8;

pub struct Loop {
    /// The one block through which the loop is entered.
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// Its blocks in reverse postorder, without those of inner loops.
    pub blocks: Vec<BlockId>,
    pub is_innermost: bool,
}

pub struct Loops {
    /// An inner loop comes before the loop around it.
    pub all: IndexVec<LoopId, Loop>,
    /// The innermost loop around each block.
    pub around: IndexVec<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn of(act: &Act, flow: &Flow, dominators: &Dominators) -> Loops {
        let mut loops = Loops { all: IndexVec::new(), around: act.block_table(None) };
        for &header in flow.order.iter().rev() {
            let closes_loop = |from: &BlockId| dominators.dominates(header, *from);
            let mut pending: Vec<BlockId> = flow.predecessors(header).filter(closes_loop).collect();
            if pending.is_empty() {
                continue;
            }
            let id =
                loops.all.push(Loop { header, parent: None, blocks: vec![], is_innermost: true });
            loops.around[header] = Some(id);
            // The loop is all that reaches a closing edge without passing the header.
            while let Some(block) = pending.pop() {
                match loops.enclosing(block).last() {
                    None => {
                        loops.around[block] = Some(id);
                        pending.extend(flow.predecessors(block));
                    }
                    Some(inner) if inner != id => {
                        loops.all[inner].parent = Some(id);
                        loops.all[id].is_innermost = false;
                        pending.extend(flow.predecessors(loops.all[inner].header));
                    }
                    Some(_) => {}
                }
            }
        }
        for &block in &flow.order {
            if let Some(id) = loops.around[block] {
                loops.all[id].blocks.push(block);
            }
        }
        loops
    }

    /// The loops around a block, from the inside out.
    pub fn enclosing(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.around[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.enclosing(block).find(|&around| around >= id) == Some(id)
    }

    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.around[block].filter(|&id| self.all[id].header == block)
    }

    /// The outermost loop that an edge leaves.
    fn left_by(&self, from: BlockId, to: BlockId) -> Option<LoopId> {
        self.enclosing(from).take_while(|&id| !self.contains(id, to)).last()
    }
}

/// How often each block and edge runs for one call of the act: a loop goes round a few times, the
/// arms of a branch are about as likely, and a path that ends the program is rare.
pub struct Frequencies {
    pub block: IndexVec<BlockId, f32>,
    first_edge: IndexVec<BlockId, usize>,
    edges: Vec<f32>,
}

impl Frequencies {
    pub fn of(act: &Act, flow: &Flow, loops: &Loops) -> Frequencies {
        // A block that calls an act before it ends the program may well be the program's work.
        let ends = |block: BlockId| {
            matches!(act[block].exit, Exit::Stop | Exit::Unreachable)
                && !act[block].body.iter().any(|&value| matches!(act[value].op, Op::Call(_)))
        };
        let mut exits: IndexVec<LoopId, f32> = loops.all.iter().map(|_| 0.0).collect();
        for &block in &flow.order {
            for edge in act[block].exit.edges().iter().filter(|edge| !ends(edge.target)) {
                if let Some(left) = loops.left_by(block, edge.target) {
                    exits[left] += 1.0;
                }
            }
        }

        let mut frequency = act.block_table(0.0_f32);
        let (mut first_edge, mut shares) = (act.block_table(0), Vec::new());
        frequency[ENTRY] = 1.0;
        for &block in &flow.order {
            let turns = if loops.headed_by(block).is_some() { TURNS } else { 1.0 };
            let here = (frequency[block] * turns).clamp(1e-4, 1e7);
            frequency[block] = here;
            let edges = act[block].exit.edges();
            // The exits of a loop share what enters it, so the code after it is no hotter than before.
            let rare_share = |target: BlockId| match loops.left_by(block, target) {
                _ if edges.len() == 1 => None,
                _ if ends(target) => Some(here / 100.0),
                Some(left) => {
                    let entries = frequency[loops.all[left].header] / TURNS;
                    Some((entries / exits[left]).min(here / edges.len() as f32))
                }
                None => None,
            };
            let rare = edges.iter().filter_map(|edge| rare_share(edge.target));
            let (rare_count, rare_sum) =
                rare.fold((0, 0.0), |(n, sum), share| (n + 1, sum + share));
            let common =
                (here - rare_sum).max(here / 2.0) / (edges.len() - rare_count).max(1) as f32;
            first_edge[block] = shares.len();
            shares.extend(edges.iter().map(|edge| rare_share(edge.target).unwrap_or(common)));
            if let (0, Exit::Branch(test, _)) = (rare_count, &act[block].exit) {
                let enters = |edge: &Edge| enters_loop(act, flow, loops, block, edge.target);
                let holds = here
                    * match [enters(&edges[0]), enters(&edges[1])] {
                        [true, false] => ENTERS_LOOP,
                        [false, true] => 1.0 - ENTERS_LOOP,
                        _ => chance(act, *test),
                    };
                shares[first_edge[block]..].copy_from_slice(&[holds, here - holds]);
            }
            for (edge, share) in edges.iter().zip(&shares[first_edge[block]..]) {
                if !flow.goes_back(block, edge.target) {
                    frequency[edge.target] += share;
                }
            }
        }
        Frequencies { block: frequency, first_edge, edges: shares }
    }

    /// How often the loop with this header is entered.
    pub fn starts(&self, header: BlockId) -> f32 {
        self.block[header] / TURNS
    }

    pub fn edge(&self, from: BlockId, index: usize) -> f32 {
        self.edges[self.first_edge[from] + index]
    }
}

/// Whether an edge leads into a loop from outside, at once or through one block.
fn enters_loop(act: &Act, flow: &Flow, loops: &Loops, from: BlockId, to: BlockId) -> bool {
    let enters = |from, to| loops.headed_by(to).is_some() && !flow.goes_back(from, to);
    enters(from, to)
        || !flow.is_join(to) && matches!(&act[to].exit, Exit::Jump(edge) if enters(to, edge.target))
}

/// How likely a test is to hold. Two values are more often unequal than equal.
fn chance(act: &Act, test: Value) -> f32 {
    const EQUAL: f32 = 0.4;
    match act[test].op {
        Op::Binary(Binary::Equal) => EQUAL,
        Op::Binary(Binary::NotEqual) => 1.0 - EQUAL,
        _ => 0.5,
    }
}

/// Every analysis of an act's graph, for the passes that need them all.
pub struct Shape {
    pub flow: Flow,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl Shape {
    pub fn of(act: &Act) -> Shape {
        let flow = Flow::of(act);
        let dominators = Dominators::of(act, &flow);
        let loops = Loops::of(act, &flow, &dominators);
        let frequencies = Frequencies::of(act, &flow, &loops);
        Shape { flow, dominators, loops, frequencies }
    }

    pub fn counter(&self, act: &Act, id: LoopId) -> Option<Counter> {
        let [(from, index), (latch, _)] = self.flow.incoming[self.loops.all[id].header][..] else {
            return None;
        };
        let is_simple = !self.loops.contains(id, from) && self.loops.around[latch] == Some(id);
        Counter::of(act, &act[from].exit.edges()[index], latch).filter(|_| is_simple)
    }
}
