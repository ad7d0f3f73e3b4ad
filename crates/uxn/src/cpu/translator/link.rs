//! How values pass between the stacks and the registers, at the two ends of a trace.
//!
//! A [`Link`] writes all that has changed, and looks up the next trace. When that trace is known, a
//! [`Chain`] goes straight there, and does the work of its [`Entry`] too. It leaves out the inputs
//! that are still in their registers, and the popped bytes that are about to be written over. In a
//! small loop, that is nearly all of the work.

use super::code::{Label, Register, Registers, Value};
use super::stacks::{Extent, Input, InputSet, SCRATCH, Slot};
use crate::cpu::stack::{CircularStack, STACK_BYTES};

/// A byte or a short that moves between a stack and a register.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Transfer {
    offset: i8,
    is_short: bool,
    /// The register that gets the value. A spill may fill one too, which saves a fetch.
    register: Register,
    /// What a spill writes.
    value: Value,
}

/// The transfers of each stack.
#[derive(Clone, Default)]
pub struct Transfers([Vec<Transfer>; 2]);

impl Transfers {
    pub fn add_spill(&mut self, Slot { stack, offset }: Slot, is_short: bool, value: Value) {
        self.0[stack as usize].push(Transfer { offset, is_short, register: SCRATCH, value });
    }

    fn fetches(inputs: InputSet) -> Transfers {
        let mut fetches = Transfers::default();
        for input @ Input { slot: Slot { stack, offset }, is_short } in inputs.iter() {
            let (register, value) = (input.register(), Value::constant(0));
            fetches.0[stack as usize].push(Transfer { offset, is_short, register, value });
        }
        fetches
    }

    #[inline(always)]
    fn run<const IS_SPILL: bool>(
        &self,
        stacks: &mut [CircularStack; 2],
        registers: &mut Registers,
    ) {
        for (stack, transfers) in stacks.iter_mut().zip(&self.0) {
            let top = stack.top as u8;
            for transfer in transfers {
                let index = usize::from(top.wrapping_add_signed(transfer.offset));
                let bytes = stack.bytes[index..].first_chunk_mut().expect("there is a spare byte");
                let value = if IS_SPILL { transfer.value.get(registers) } else { 0 };
                registers[usize::from(transfer.register)] = match (IS_SPILL, transfer.is_short) {
                    (true, true) => {
                        *bytes = value.to_le_bytes();
                        value
                    }
                    (true, false) => {
                        bytes[0] = value as u8;
                        value & 0xff
                    }
                    (false, true) => u16::from_le_bytes(*bytes),
                    (false, false) => bytes[0].into(),
                };
            }
        }
    }
}

/// For each stack, the lowest top with which a trace stays inside the array, and the number of such
/// tops.
#[derive(Clone, Copy)]
struct AllowedTops([(u16, u16); 2]);

impl AllowedTops {
    /// The trace starts after each top has moved by its `growth`.
    fn new(extent: &Extent, growth: [i8; 2]) -> AllowedTops {
        AllowedTops([0, 1].map(|stack| {
            let used = &extent.used[stack];
            // Index 0 stays unused, as in the plain interpreter.
            let lowest = 1 + u16::from(used.start.unsigned_abs());
            let count = STACK_BYTES as u16 + 1 - u16::from(used.end.unsigned_abs()) - lowest;
            (lowest.wrapping_sub_signed(growth[stack].into()), count)
        }))
    }

    #[inline(always)]
    fn admit(&self, stacks: &[CircularStack; 2]) -> bool {
        let fits = |it: usize| (stacks[it].top as u16).wrapping_sub(self.0[it].0) < self.0[it].1;
        fits(0) && fits(1)
    }
}

/// The start of a trace.
pub struct Entry {
    tops: AllowedTops,
    fetches: Transfers,
    /// It is taken if the stacks do not have room for the trace.
    pub exit: u16,
}

impl Entry {
    pub fn new(extent: &Extent, inputs: InputSet, exit: u16) -> Entry {
        Entry { tops: AllowedTops::new(extent, [0; 2]), fetches: Transfers::fetches(inputs), exit }
    }

    /// Returns whether the trace may run.
    #[inline(always)]
    pub fn run(&self, stacks: &mut [CircularStack; 2], registers: &mut Registers) -> bool {
        if !self.tops.admit(stacks) {
            return false;
        }
        self.fetches.run::<false>(stacks, registers);
        true
    }
}

/// The end of a trace.
pub struct Link {
    pub extent: Extent,
    /// Their offsets are from the tops that the trace ends with.
    pub spills: Transfers,
    /// The inputs whose registers are still right at the end.
    pub kept: InputSet,
}

impl Link {
    #[inline(always)]
    pub fn run(&self, stacks: &mut [CircularStack; 2], registers: &mut Registers) {
        move_tops(stacks, self.extent.tops);
        self.spills.run::<true>(stacks, registers);
    }
}

#[inline(always)]
pub fn move_tops(stacks: &mut [CircularStack; 2], growth: [i8; 2]) {
    for (stack, growth) in stacks.iter_mut().zip(growth) {
        stack.top = stack.top.wrapping_add_signed(growth.into());
    }
}

/// What a chain must know of the root trace that it leads to.
pub struct Root {
    /// The label of its `Enter`.
    pub label: Label,
    pub extent: Extent,
    pub inputs: InputSet,
    /// On each stack, it writes to all the offsets from this one to the top before its first exit.
    pub overwritten: [i8; 2],
}

/// A link and the entry after it, in one.
#[derive(Default)]
pub struct Chain {
    /// The check of the tops and their growth. A loop needs neither.
    movement: Option<(AllowedTops, [i8; 2])>,
    spills: Transfers,
    fetches: Transfers,
}

impl Chain {
    pub fn new(link: &Link, root: &Root) -> Chain {
        let (mut spills, mut missing) = (link.spills.clone(), root.inputs.without(link.kept));
        // The spills run in order, so one may fill only a register that no later one reads.
        let mut is_read_later = [false; 1 << Register::BITS];
        for stack in Slot::STACKS.into_iter().rev() {
            let (spills, dead) =
                (&mut spills.0[stack as usize], root.overwritten[stack as usize]..0);
            spills.retain(|it| {
                !(dead.contains(&it.offset) && dead.contains(&(it.offset + i8::from(it.is_short))))
            });
            for spill in spills.iter_mut().rev() {
                let input =
                    Input { slot: Slot { stack, offset: spill.offset }, is_short: spill.is_short };
                if missing.contains(input) && !is_read_later[usize::from(input.register())] {
                    spill.register = input.register();
                    missing = missing.without(InputSet::default().with(input));
                }
                is_read_later[usize::from(spill.value.register)] = true;
            }
        }
        let Extent { tops: growth, used } = &link.extent;
        let is_checked = used
            .iter()
            .zip(&root.extent.used)
            .all(|(checked, needed)| checked.start <= needed.start && needed.end <= checked.end);
        let movement = (*growth != [0; 2] || !is_checked)
            .then(|| (AllowedTops::new(&root.extent, *growth), *growth));
        Chain { movement, spills, fetches: Transfers::fetches(missing) }
    }

    /// Returns whether the next trace may run. If not, nothing has changed.
    #[inline(always)]
    pub fn run(&self, stacks: &mut [CircularStack; 2], registers: &mut Registers) -> bool {
        if let Some((tops, growth)) = &self.movement {
            if !tops.admit(stacks) {
                return false;
            }
            move_tops(stacks, *growth);
        }
        self.spills.run::<true>(stacks, registers);
        self.fetches.run::<false>(stacks, registers);
        true
    }
}
