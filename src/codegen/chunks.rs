//! Turns scheduled blocks into chunks: gives the code on each edge a place, and adds the ways out.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::frames::Frame;
use super::instruction::{Chunk, ChunkId, Chunks, Ending, Instruction, Line, Way};
use super::stacks::BlockCode;
use crate::ir::{Act, BlockId, ENTRY, Exit, Linkage, Shape};
use crate::source::Span;
use crate::uxn::Opcode;

pub const FIRST: ChunkId = ChunkId::from_raw_unchecked(0);

/// A jump takes three bytes, so a copy of code this short is never worse.
pub const JUMP_BYTES: u32 = 3;

/// Each block becomes the chunk of the same number. Chunks for edges follow.
pub fn build(
    act: &Act,
    shape: &Shape,
    mut blocks: IndexVec<BlockId, BlockCode>,
    frame: &Frame,
) -> Chunks {
    let chunk_for = |(id, code): (BlockId, &mut BlockCode)| Chunk {
        name: act[id].name,
        frequency: shape.frequencies.block[id],
        lines: std::mem::take(&mut code.lines),
        ending: Ending::Leave,
        span: act[id].span,
    };
    let mut chunks: Chunks = blocks.iter_mut_enumerated().map(chunk_for).collect();
    chunks[FIRST]
        .lines
        .splice(0..0, frame.prologue().into_iter().map(|instruction| (instruction, act.span)));

    // Restoring cells is long, so the returns share it.
    let way_out = frame.saves_cells().then(|| {
        let (name, span) = (act[ENTRY].name.part("return"), act.span);
        let lines = leaving(frame, span).collect();
        chunks.push(Chunk { name, frequency: 1.0, lines, ending: Ending::Leave, span })
    });

    for &block in &shape.flow.order {
        let (id, exit, span) = (ChunkId::new(block.index()), &act[block].exit, act[block].span);
        let mut ways: Vec<Way> = Vec::new();
        // The edges of a table often repeat each other.
        let mut first_alike = FxHashMap::default();
        for (index, (edge, lines)) in
            exit.edges().iter().zip(blocks[block].edges.drain(..)).enumerate()
        {
            let mut way = Way {
                to: ChunkId::new(edge.target.index()),
                frequency: shape.frequencies.edge(block, index),
            };
            let first = *first_alike.entry((edge.target, &edge.arguments)).or_insert(index);
            if first < index {
                way.to = ways[first].to;
            } else if let Exit::Jump(_) = exit {
                chunks[id].lines.extend(lines);
            } else if !shape.flow.is_join(edge.target) {
                chunks[way.to].lines.splice(0..0, lines);
            } else if !lines.is_empty() {
                let name = act[block].name.part("edge");
                way.to = chunks.push(Chunk {
                    name,
                    frequency: way.frequency,
                    lines,
                    ending: Ending::Jump(way),
                    span,
                });
            }
            ways.push(way);
        }
        chunks[id].ending = match exit {
            Exit::Jump(_) => Ending::Jump(ways[0]),
            Exit::Branch(..) => Ending::Branch([ways[0], ways[1]]),
            Exit::Table(..) => Ending::Table(ways),
            Exit::Return(_) if let Some(to) = way_out => {
                Ending::Jump(Way { to, frequency: chunks[id].frequency })
            }
            Exit::Return(_) if act.linkage != Linkage::Vector => {
                chunks[id].lines.extend(leaving(frame, span));
                Ending::Leave
            }
            Exit::Return(_) | Exit::Stop | Exit::Unreachable => {
                chunks[id].lines.push((Instruction::Op(Opcode::BRK), span));
                Ending::Leave
            }
        };
    }
    chunks
}

fn leaving(frame: &Frame, span: Span) -> impl Iterator<Item = Line> {
    let code = frame.epilogue().into_iter().chain([Instruction::RETURN]);
    code.map(move |instruction| (instruction, span))
}

/// How many ways lead to each chunk. The first has one more, and one that nothing reaches has none.
pub fn entrances(chunks: &Chunks) -> IndexVec<ChunkId, u32> {
    let mut counts = index_vec![0; chunks.len()];
    let mut pending = vec![FIRST];
    while let Some(id) = pending.pop() {
        counts[id] += 1;
        if counts[id] == 1 {
            pending.extend(chunks[id].ending.ways().iter().map(|way| way.to));
        }
    }
    counts
}

/// Removes the jumps that the graph's own passes could not see to be needless.
pub fn tidy(chunks: &mut Chunks) {
    skip_empty(chunks);
    let mut counts = entrances(chunks);
    for id in chunks.indices() {
        while let Ending::Jump(Way { to, .. }) = chunks[id].ending
            && counts[id] > 0
            && to != id
        {
            let lines = match counts[to] {
                1 => std::mem::take(&mut chunks[to].lines),
                _ if is_short_way_out(&chunks[to]) => chunks[to].lines.clone(),
                _ => break,
            };
            counts[to] -= 1;
            chunks[id].lines.extend(lines);
            (chunks[id].ending, chunks[id].span) = (chunks[to].ending.clone(), chunks[to].span);
        }
    }
}

fn is_short_way_out(chunk: &Chunk) -> bool {
    let bytes = |line: &Line| {
        if let Instruction::Assembly(_) = line.0 { JUMP_BYTES + 1 } else { line.0.cost().bytes }
    };
    matches!(chunk.ending, Ending::Leave)
        && chunk.lines.iter().take(4).map(bytes).sum::<u32>() <= JUMP_BYTES
}

/// Makes each way lead past the chunks that do nothing but jump.
fn skip_empty(chunks: &mut Chunks) {
    let mut goal: IndexVec<ChunkId, Option<ChunkId>> = index_vec![None; chunks.len()];
    for start in chunks.indices() {
        let (mut at, mut passed) = (start, Vec::new());
        // A chunk is its own goal while it is being passed, which ends an empty loop.
        while goal[at].is_none() {
            goal[at] = Some(at);
            passed.push(at);
            if let (Ending::Jump(way), []) = (&chunks[at].ending, &chunks[at].lines[..]) {
                at = way.to;
            }
        }
        passed.into_iter().for_each(|id| goal[id] = goal[at]);
    }
    for way in chunks.iter_mut().flat_map(|chunk| chunk.ending.ways_mut()) {
        way.to = goal[way.to].unwrap_or(way.to);
    }
}
