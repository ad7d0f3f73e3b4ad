//! Passes control from one instruction to the next. The technique is called threaded code.
//!
//! Each of the 256 opcodes has a handler, which ends by calling the handler of the next opcode. The
//! optimiser turns this tail call into a jump, so the arguments stay in the host's registers. An
//! instruction then costs one taken branch. A loop around a `match` would cost two.
//!
//! Rust does not guarantee that optimisation. So the handlers run in bursts, which are short enough
//! for the host's stack even if every call uses a frame. The count of a burst's steps also gives
//! the total of instructions and enforces their limit. A burst also ends at `DEI` and `DEO`, so no
//! handler calls a device.
//!
//! This is the plain interpreter. It decodes nothing in advance, and it leaves hot loops to the
//! [translator](super::translator).
//!
//! Checks and traps cost a plain run nothing, because a machine that has them uses other handlers.

use super::execute::{Execution, Pause, Registers};
use super::stack::STACK_BYTES;
use super::{Machine, TrappedWrite};
use crate::Opcode;
use crate::monitor::{Probed, shadow_instruction};

/// The most instructions in a burst. Ending a burst costs a mispredicted branch, so bursts are
/// long. They are short in a debug build, where each call does use a stack frame.
pub const BURST_STEPS: u32 = if cfg!(debug_assertions) { 32 } else { 1024 };

/// The arguments are the machine, each field of [`Registers`], and the number of steps left. The
/// fields are separate arguments because a struct would be passed in memory.
type Handler = fn(&mut Machine, u16, usize, usize, u32);

#[derive(Clone)]
pub struct Dispatcher {
    /// The table is kept in the machine, so that a handler need not load its address.
    handlers: [Handler; 256],
    burst: BurstResult,
}

/// The state in which a burst ended.
#[derive(Clone, Copy)]
pub struct BurstResult {
    pub pc: u16,
    pub steps_left: u32,
    /// `None` if the burst used all of its steps.
    pub pause: Option<Pause>,
}

static PLAIN: [Handler; 256] = seq_macro::seq!(OP in 0..=255 { [#(handle::<OP, false>,)*] });
static WATCHED: [Handler; 256] = seq_macro::seq!(OP in 0..=255 { [#(handle::<OP, true>,)*] });

/// The four forms of `POPk`, each with its plain and its watched handler.
static PROBES: [(u8, [Handler; 2]); 4] = [
    (0x82, [try_shortcut::<0x82>, handle_probe::<0x82>]),
    (0xa2, [try_shortcut::<0xa2>, handle_probe::<0xa2>]),
    (0xc2, [try_shortcut::<0xc2>, handle_probe::<0xc2>]),
    (0xe2, [try_shortcut::<0xe2>, handle_probe::<0xe2>]),
];

impl Dispatcher {
    /// A watched instruction also moves the monitor's tags, and looks for traps.
    pub fn new(has_probes: bool, is_watched: bool) -> Dispatcher {
        let mut handlers = if is_watched { WATCHED } else { PLAIN };
        for &(opcode, pair) in PROBES.iter().filter(|_| has_probes) {
            handlers[usize::from(opcode)] = pair[usize::from(is_watched)];
        }
        Dispatcher { handlers, burst: BurstResult { pc: 0, steps_left: 0, pause: None } }
    }
}

/// Runs from `pc` for at most `steps` instructions. `steps` must be from 1 to [`BURST_STEPS`].
pub fn run_burst(machine: &mut Machine, pc: u16, steps: u32) -> BurstResult {
    machine.dispatcher.burst.pause = None;
    let [working, returns] = [machine.stacks[0].top, machine.stacks[1].top];
    handler_at(machine, pc)(machine, pc, working, returns, steps);
    machine.dispatcher.burst
}

#[inline(always)]
fn handler_at(machine: &Machine, pc: u16) -> Handler {
    machine.dispatcher.handlers[machine.ram[pc as usize] as usize]
}

fn handle<const OPCODE: u8, const IS_WATCHED: bool>(
    machine: &mut Machine,
    pc: u16,
    working: usize,
    returns: usize,
    steps_left: u32,
) {
    let mut registers = Registers { pc, tops: [working, returns] };
    if let Some(stack) = Execution::<OPCODE>::edge(&registers) {
        machine.dispatcher.burst.pause = Some(Pause::Edge(stack));
        return end_burst(machine, pc, working, returns, steps_left);
    }
    let has_written = IS_WATCHED && watch::<OPCODE>(machine, &registers);
    let result = Execution::<OPCODE>::run(machine, &mut registers);
    // Every cycle has a jump or a call that goes backwards. Returns are left out.
    let is_counted =
        const { Opcode(OPCODE).is_jump() && !Opcode(OPCODE).is_return() && !IS_WATCHED };
    let is_hot = is_counted && registers.pc <= pc && machine.profile.warm(registers.pc);
    let result = if is_hot { Err(Pause::Hot) } else { result };
    let Registers { pc, tops: [working, returns] } = registers;
    let steps_left = steps_left - 1;
    if let Err(pause) = result {
        machine.dispatcher.burst.pause = Some(pause);
        return end_burst(machine, pc, working, returns, steps_left);
    }
    if steps_left == 0 || has_written || IS_WATCHED && machine.has_trap_at(pc) {
        return end_burst(machine, pc, working, returns, steps_left);
    }
    handler_at(machine, pc)(machine, pc, working, returns, steps_left)
}

/// Runs before a watched instruction. Returns whether the instruction writes to a trap.
#[inline(always)]
fn watch<const OPCODE: u8>(machine: &mut Machine, registers: &Registers) -> bool {
    let addresses = Execution::<OPCODE>::addresses(machine, registers);
    shadow_instruction::<OPCODE>(&mut machine.monitor, registers.tops, addresses);
    let [high, low] = addresses.map(usize::from);
    let is_trapped = matches!(Opcode(OPCODE).base(), Opcode::STZ | Opcode::STR | Opcode::STA)
        && (machine.traps.as_ref()).is_some_and(|it| it.writes[high] || it.writes[low]);
    if is_trapped {
        let addresses = high.min(low)..high.max(low) + 1;
        machine.trapped_write = Some(TrappedWrite { pc: registers.pc, addresses });
    }
    is_trapped
}

/// Returns what a probe looks at. It takes nothing from its stack, which may even be empty.
#[inline(always)]
fn probed_top<const OPCODE: u8>(machine: &Machine, tops: [usize; 2]) -> u16 {
    let stack = usize::from(Opcode(OPCODE).is_return());
    let (bytes, index) = (&machine.stacks[stack].bytes, tops[stack]);
    let high = if Opcode(OPCODE).is_short() { bytes[(index + 1) % STACK_BYTES] } else { 0 };
    u16::from_be_bytes([high, bytes[index % STACK_BYTES]])
}

fn try_shortcut<const OPCODE: u8>(
    machine: &mut Machine,
    pc: u16,
    working: usize,
    returns: usize,
    steps_left: u32,
) {
    let top = probed_top::<OPCODE>(machine, [working, returns]);
    if steps_left == 1 || !machine.monitor.take_shortcut(pc, top, &machine.ram) {
        return handle_probe::<OPCODE>(machine, pc, working, returns, steps_left);
    }
    let pc = pc.wrapping_add(1);
    handler_at(machine, pc)(machine, pc, working, returns, steps_left - 1)
}

#[inline(never)]
fn handle_probe<const OPCODE: u8>(
    machine: &mut Machine,
    pc: u16,
    working: usize,
    returns: usize,
    steps_left: u32,
) {
    let stack = usize::from(Opcode(OPCODE).is_return());
    let probed = Probed {
        ram: &machine.ram,
        place: (stack, [working, returns][stack]),
        top: probed_top::<OPCODE>(machine, [working, returns]),
        depths: u16::from_be_bytes([working, returns].map(|top| (top as u8).wrapping_neg())),
    };
    if !machine.monitor.run_probe(pc, probed) {
        return end_burst(machine, pc, working, returns, steps_left);
    }
    let (pc, steps_left) = (pc.wrapping_add(1), steps_left - 1);
    if steps_left == 0 || machine.has_trap_at(pc) {
        return end_burst(machine, pc, working, returns, steps_left);
    }
    handler_at(machine, pc)(machine, pc, working, returns, steps_left)
}

/// Saves the registers. It takes the same arguments as a handler, so that a handler can reach it
/// with a plain jump.
#[cold]
#[inline(never)]
fn end_burst(machine: &mut Machine, pc: u16, working: usize, returns: usize, steps_left: u32) {
    [machine.stacks[0].top, machine.stacks[1].top] = [working, returns];
    let burst = &mut machine.dispatcher.burst;
    (burst.pc, burst.steps_left) = (pc, steps_left);
}
