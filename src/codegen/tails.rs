//! Copies a short chunk to the end of one that would jump to it, if the copy then mostly leaves by
//! a jump that was needed anyway. Each arm of an `if` at the end of a loop can so go round by itself.
//!
//! ```text
//! &then ... !&next                              &then ... INC2 NEQ2k ?&loop !&end
//! &next INC2 NEQ2k ?&loop &end          =>      &next INC2 NEQ2k ?&loop &end
//! ```

use super::instruction::{ChunkId, Chunks, Ending, Instruction};

/// The most bytes that are copied for each time that the jump is guessed to run, and in all.
const BYTES_A_RUN: f32 = 1.0;
const MOST_BYTES: u32 = 16;

/// `frequency` is that of the act.
pub fn run(chunks: &mut Chunks, order: &[ChunkId], frequency: f32) {
    for (index, &id) in order.iter().enumerate() {
        let Ending::Jump(way) = chunks[id].ending else { continue };
        let tail = &chunks[way.to];
        let saved = match tail.ending {
            _ if order.get(index + 1) == Some(&way.to) || way.to == id => continue,
            Ending::Leave => 1.0,
            Ending::Branch([yes, no]) => yes.frequency / (yes.frequency + no.frequency),
            Ending::Jump(_) | Ending::Table(_) => continue,
        };
        let bytes = |line: &(Instruction, _)| match line.0 {
            Instruction::Assembly(_) => MOST_BYTES + 1,
            instruction => instruction.cost().bytes,
        };
        let bytes: u32 = tail.lines.iter().take(MOST_BYTES as usize + 1).map(bytes).sum();
        let runs = frequency * way.frequency * saved;
        if bytes <= MOST_BYTES && (bytes + 3) as f32 <= runs * BYTES_A_RUN && saved > 0.5 {
            let (lines, ending, span) = (tail.lines.clone(), tail.ending.clone(), tail.span);
            chunks[id].lines.extend(lines);
            (chunks[id].ending, chunks[id].span) = (ending, span);
        }
    }
}
