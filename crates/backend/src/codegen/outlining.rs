//! Outlining, also called procedural abstraction: a sequence of instructions that occurs several
//! times becomes a routine. It is the opposite of inlining, and runs only at `-Os`. A call takes
//! three bytes, so only a longer sequence can save any.
//!
//! ```text
//! #0003 MUL2 ;code ADD2 LDA                     /piece LDA
//! #0003 MUL2 ;code ADD2 STA             =>      /piece STA
//! ...                                           &piece #0003 MUL2 ;code ADD2 JMP2r
//! ```
//!
//! A sequence that ends by leaving its act is reached with a jump and not with a call. That is tail
//! merging across acts. One jump to each routine is then saved, by putting the routine in its place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ublc_uxn::Opcode;

use super::ActCode;
use super::chains::Chains;
use super::instruction::MachineInstruction::{
    Assembly, Call, Load, Op, Probe, Push, Store, TailCall,
};
use super::instruction::{
    CallTarget, CodeLine, JUMP, MachineBlock, MachineBlockId, MachineInstruction, StackId,
    Successor, Terminator, bytes_of,
};
use super::runtime::Routine;
use super::storage_allocation::StorageKey;
use crate::ir::{ActId, BlockName};

/// The most instructions in a sequence. Each length needs one scan of the program, so this
/// arbitrary bound keeps the time linear. A longer repetition is outlined in parts.
const LONGEST: usize = 12;

/// How often the program is searched. A later round finds repetitions that include calls of the
/// earlier routines. Each can put one more return address on the stack of the innermost act, and a third
/// round saved nothing on the benchmarks.
const ROUNDS: usize = 2;

pub const OUTLINED: BlockName = BlockName::new("act", "piece");

/// The instructions of the whole program, end to end.
#[derive(Default)]
struct FlatProgram {
    lines: Vec<CodeLine>,
    /// For each instruction: its act's index and its block.
    places: Vec<(usize, MachineBlockId)>,
    /// For each instruction: whether the stack budget has no room for a routine around it.
    must_be_last: Vec<bool>,
    edits: Vec<OutlineEdit>,
}

#[derive(Clone, Copy, PartialEq)]
enum OutlineEdit {
    Keep,
    Drop,
    Replace(MachineInstruction),
}

/// The occurrences of one sequence of instructions.
struct RepeatedSequence {
    length: usize,
    starts: Vec<usize>,
}

/// What an instruction adds to the return stack while acts run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nesting {
    /// No act runs during it.
    None,
    /// Its own return address.
    Call,
    /// More than that. A routine may have it only as its last instruction, where it becomes a jump.
    Full,
}

pub fn run(codes: &mut [ActCode]) {
    let mut nestings = FxHashMap::default();
    // This routine takes the act's return address, which must be on top.
    nestings.insert(CallTarget::Routine(Routine::EnterDeep), Nesting::Full);
    for _ in 0..ROUNDS {
        let routines = nestings.len();
        outline(codes, &mut nestings);
        if nestings.len() == routines {
            break;
        }
    }
    codes.iter_mut().for_each(shorten_tails);
}

type Nestings = FxHashMap<CallTarget, Nesting>;

fn nesting(instruction: MachineInstruction, nestings: &Nestings) -> Nesting {
    match instruction {
        Call(CallTarget::Act(_)) => Nesting::Call,
        Call(target) => nestings.get(&target).copied().unwrap_or(Nesting::None),
        _ => Nesting::None,
    }
}

fn outline(codes: &mut [ActCode], nestings: &mut Nestings) {
    let mut text = FlatProgram::default();
    for (index, code) in codes.iter_mut().enumerate() {
        for &id in &code.order {
            // A block of a routine may already run below one more return address.
            let has_room = code.has_room_for_routine && code.blocks[id].name != OUTLINED;
            let most = if has_room { Nesting::Call } else { Nesting::None };
            text.must_be_last
                .extend(code.blocks[id].lines.iter().map(|it| nesting(it.0, nestings) > most));
            text.lines.append(&mut code.blocks[id].lines);
            text.places.resize(text.lines.len(), (index, id));
        }
    }
    text.edits = vec![OutlineEdit::Keep; text.lines.len()];

    // Outlining one sequence can only reduce the saving of another. So a saving is computed again
    // when its sequence reaches the front of the queue.
    let mut runs = text.runs(codes);
    let mut queue: BinaryHeap<_> =
        runs.iter().map(|run| text.saving(run)).zip((0..).map(Reverse)).collect();
    while let Some((saving @ 1.., Reverse(index))) = queue.pop() {
        let run: &mut RepeatedSequence = &mut runs[index];
        text.drop_taken(run);
        match text.saving(run) {
            less if less < saving => queue.push((less, Reverse(index))),
            _ => text.make_routine(run, codes, nestings),
        }
    }

    for ((line, (index, id)), edit) in text.lines.into_iter().zip(text.places).zip(text.edits) {
        codes[index].blocks[id].lines.extend(match edit {
            OutlineEdit::Keep => Some(line),
            OutlineEdit::Drop => None,
            OutlineEdit::Replace(call) => Some((call, line.1)),
        });
    }
}

/// Turns a call of a routine into a jump if a return follows it, and lets such a jump fall through.
fn shorten_tails(code: &mut ActCode) {
    let mut chains = Chains::new(code.blocks.len());
    for &id in &code.order {
        let block = &mut code.blocks[id];
        if let [.., (call @ Call(_), _), (MachineInstruction::RETURN, _)] = &mut block.lines[..]
            && let Call(target) = *call
        {
            *call = TailCall(target);
            block.lines.pop();
        }
        if let Some(&(TailCall(CallTarget::Outlined(act, to)), _)) = block.lines.last()
            && act == code.id
            && chains.link(id, to)
        {
            block.lines.pop();
            block.terminator = Terminator::Jump(Successor { to, frequency: block.frequency });
        }
    }
    code.order = chains.order(std::mem::take(&mut code.order));
}

impl FlatProgram {
    /// The sequences that occur at least twice. Each is found by extending a repeated sequence that
    /// is one instruction shorter.
    fn runs(&self, codes: &[ActCode]) -> Vec<RepeatedSequence> {
        let (mut runs, mut shorter) = (Vec::new(), vec![(0..self.lines.len()).collect::<Vec<_>>()]);
        for length in 1..=LONGEST {
            let mut by_last: IndexMap<_, Vec<usize>, FxBuildHasher> = IndexMap::default();
            for (group, starts) in shorter.iter().enumerate() {
                for &start in starts {
                    let last = start + length - 1;
                    if self.places.get(last) == Some(&self.places[start])
                        && !matches!(self.lines[last].0, Assembly(_) | Probe(..))
                    {
                        let owner = owner(self.lines[last].0, codes[self.places[last].0].id);
                        by_last.entry((group, self.lines[last].0, owner)).or_default().push(start);
                    }
                }
            }
            shorter = by_last.into_values().filter(|starts| starts.len() > 1).collect();
            // A sequence that leaves its act is reached by a jump, so it needs no room.
            let fits = |&start: &usize| {
                let last = start + length - 1;
                self.lines[last].0.leaves() || !self.must_be_last[start..last].contains(&true)
            };
            let fitting = |starts: &Vec<usize>| starts.iter().copied().filter(fits).collect();
            runs.extend(shorter.iter().map(|it| RepeatedSequence { length, starts: fitting(it) }));
        }
        runs
    }

    fn saving(&self, RepeatedSequence { length, starts }: &RepeatedSequence) -> i64 {
        let Some(&start) = starts.first() else { return 0 };
        let lines = &self.lines[start..start + length];
        let bytes = i64::from(bytes_of(lines));
        let returning = match lines[length - 1].0 {
            last if last.leaves() => -i64::from(JUMP.bytes),
            _ if !lines.iter().all(|line| can_move(line.0)) => return 0,
            last => i64::from(!matches!(last, Call(_))),
        };
        (bytes - i64::from(JUMP.bytes)) * starts.len() as i64 - bytes - returning
    }

    /// Keeps only the occurrences that overlap neither an outlined sequence nor each other.
    fn drop_taken(&self, RepeatedSequence { length, starts }: &mut RepeatedSequence) {
        let mut free_from = 0;
        starts.retain(|&start| {
            let is_free = start >= free_from
                && self.edits[start..start + *length].iter().all(|&it| it == OutlineEdit::Keep);
            free_from = if is_free { start + *length } else { free_from };
            is_free
        });
    }

    /// The routine is at the end of the act that has the first occurrence.
    fn make_routine(
        &mut self,
        RepeatedSequence { length, starts }: &RepeatedSequence,
        codes: &mut [ActCode],
        nestings: &mut Nestings,
    ) {
        let code = &mut codes[self.places[starts[0]].0];
        let mut lines = self.lines[starts[0]..starts[0] + length].to_vec();
        let is_nested =
            lines[..length - 1].iter().any(|it| nesting(it.0, nestings) > Nesting::None);
        let nesting =
            if is_nested { Nesting::Full } else { nesting(lines[length - 1].0, nestings) };
        match lines[length - 1] {
            (last, _) if last.leaves() => {}
            (Call(target), span) => lines[length - 1] = (TailCall(target), span),
            (_, span) => lines.push((MachineInstruction::RETURN, span)),
        }
        let span = lines[0].1;
        let reach = if self.lines[starts[0] + length - 1].0.leaves() { TailCall } else { Call };
        let id = code.blocks.push(MachineBlock {
            name: OUTLINED,
            frequency: 1.0,
            lines,
            terminator: Terminator::Leave,
            span,
        });
        code.order.push(id);
        nestings.insert(CallTarget::Outlined(code.id, id), nesting);
        for &start in starts {
            self.edits[start..start + length].fill(OutlineEdit::Drop);
            self.edits[start] = OutlineEdit::Replace(reach(CallTarget::Outlined(code.id, id)));
        }
    }
}

/// Whether an instruction still works when an extra return address is on the return stack.
fn can_move(instruction: MachineInstruction) -> bool {
    const BOUND: [Opcode; 4] = [Opcode::BRK, Opcode::JMP, Opcode::JSR, Opcode::STH];
    match instruction {
        Op(opcode) => !opcode.is_return() && !BOUND.contains(&opcode.base()),
        Push(.., stack) | Load(.., stack) | Store(.., stack) => stack == StackId::Working,
        Call(_) => true,
        _ => false,
    }
}

/// The act that an instruction belongs to, if it names one of its variables.
fn owner(instruction: MachineInstruction, act: ActId) -> Option<ActId> {
    StorageKey::of(act, instruction.variable()?).0.act
}
