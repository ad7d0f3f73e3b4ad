//! Tests the processor, mostly by comparing it with the raven emulator.

use std::ops::ControlFlow;

use raven_uxn::{Uxn, UxnCore, UxnMem, backend};

use super::*;
use crate::Opcode;

/// Ports that are plain memory, and the order in which they were written.
#[derive(Default, Debug, PartialEq)]
struct Ports(Vec<u8>);

impl Devices for Ports {
    fn input(&mut self, machine: &Machine, port: u8) -> u8 {
        machine.ports[usize::from(port)]
    }

    fn output(&mut self, _: &mut Machine, port: u8) -> ControlFlow<()> {
        self.0.push(port);
        ControlFlow::Continue(())
    }
}

impl raven_uxn::Device for Ports {
    fn dei(&mut self, _: &mut UxnCore, _: u8) {}

    fn deo(&mut self, _: &mut UxnCore, port: u8) -> bool {
        self.0.push(port);
        true
    }
}

/// Returns whether the next instruction is `LDZ2` or `STZ2` at `ff`. There raven accesses the byte
/// after the zero page, and this machine wraps around.
fn raven_differs(machine: &Machine, opcode: Opcode) -> bool {
    let stack = &machine.stacks[usize::from(opcode.is_return())];
    matches!(opcode.base(), Opcode::LDZ | Opcode::STZ)
        && opcode.is_short()
        && stack.slot(stack.pointer().wrapping_sub(1)) == 0xff
}

/// Compares every slot, since popped bytes stay in place and can be seen again.
fn assert_same_stack(ours: &CircularStack, theirs: &raven_uxn::Stack, seed: u64) {
    assert_eq!(ours.pointer(), theirs.len(), "seed {seed}");
    for depth in 0..=255 {
        let slot = ours.pointer().wrapping_sub(depth).wrapping_sub(1);
        assert_eq!(ours.slot(slot), theirs.peek_byte_at(depth), "seed {seed}");
    }
}

/// Random code jumps everywhere, modifies itself, and makes both stacks wrap around.
#[test]
fn random_code_runs_as_it_does_on_raven() {
    let mut seen = [false; 256];
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut machine = Machine::new(&[]);
        let mut memory = UxnMem::boxed();
        let mut raven = Uxn::<backend::Interpreter>::new(&mut memory);
        for address in 0..=u16::MAX {
            // Extra `ff`s lead to the addresses and ports at which a short wraps around.
            let byte = if random.u8(..8) == 0 { 0xff } else { random.u8(..) };
            machine.ram[usize::from(address)] = byte;
            raven.ram_write_byte(address, byte);
        }
        let (mut ours, mut theirs) = (Ports::default(), Ports::default());

        for _ in 0..100 {
            let start = if random.u8(..8) == 0 { random.u16(0xfffc..) } else { random.u16(..) };
            let (mut pc, mut steps, mut ended) = (start, 0, false);
            while steps < 60 && !ended {
                let opcode = Opcode(machine.ram[usize::from(pc)]);
                if raven_differs(&machine, opcode) {
                    break;
                }
                seen[usize::from(opcode.0)] = true;
                ended = machine.run(&mut pc, &mut ours, &mut InstructionCounter::new(1))
                    == StopReason::Break;
                steps += 1;
            }
            if steps > 0 {
                let end = raven.run_until(&mut theirs, start, |_, _, step| step + 1 == steps);
                assert_eq!(end, ended.then_some(pc), "seed {seed}");
            }
            assert_same_stack(machine.stack(StackName::Working), raven.stack(), seed);
            assert_same_stack(machine.stack(StackName::Return), raven.ret(), seed);
        }
        assert_eq!(ours, theirs, "seed {seed}");
        let ram = (0..=u16::MAX).map(|address| raven.ram_read_byte(address));
        assert!(ram.eq(machine.ram), "seed {seed}");
    }
    assert!(seen.iter().all(|&seen| seen), "some opcode never ran");
}

/// Random code with no `BRK`, so that it runs for many bursts.
fn endless_machine(seed: u64) -> Box<Machine> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut machine = Machine::new(&[]);
    machine.ram.fill_with(|| random.u8(1..));
    machine
}

/// Runs for `steps` instructions, past any `BRK`, in runs of at most `stride`.
fn run_in_strides(machine: &mut Machine, steps: u64, stride: u64) -> (u16, Ports) {
    let (mut pc, mut ports, mut left) = (RESET, Ports::default(), steps);
    while left > 0 {
        let mut counter = InstructionCounter::new(left.min(stride));
        machine.run(&mut pc, &mut ports, &mut counter);
        left -= counter.count();
    }
    (pc, ports)
}

/// Another test compares single steps with raven. This test shows that whole bursts give the same
/// result as single steps.
#[test]
fn a_long_run_equals_its_single_steps() {
    for seed in 0..20 {
        let (mut whole, mut stepped) = (endless_machine(seed), endless_machine(seed));
        let steps = 5000 + seed;
        let ends = [(&mut whole, u64::MAX), (&mut stepped, 1)]
            .map(|(machine, stride)| run_in_strides(machine, steps, stride));
        assert_eq!(ends[0], ends[1], "seed {seed}");
        assert!(whole.ram == stepped.ram && whole.ports == stepped.ports, "seed {seed}");
        for (left, right) in whole.stacks.iter().zip(&stepped.stacks) {
            assert_eq!(left.pointer(), right.pointer(), "seed {seed}");
            assert!((0..=255).all(|slot| left.slot(slot) == right.slot(slot)), "seed {seed}");
        }
    }
}

#[test]
fn counts_are_exact_on_either_side_of_a_burst() {
    let burst = BURST_STEPS as u16;
    for length in [0, 1, burst - 2, burst - 1, burst, burst + 1, 2 * burst] {
        // `POPk` does nothing, and needs a byte on the stack. `POP2` then underflows.
        for (last, checks_stacks) in [(Opcode::BRK, false), (Opcode::POP.short(), true)] {
            let mut rom = vec![Opcode::POP.keep().0; length.into()];
            rom.push(last.0);
            for limit in [length.saturating_sub(1), length, length + 1, length + 2] {
                let mut machine = Machine::new(&rom);
                machine.checks_stacks = checks_stacks;
                machine.stacks[0].set_pointer(1);
                let (mut pc, mut counter) = (RESET, InstructionCounter::new(limit.into()));
                let count = match machine.run(&mut pc, &mut Ports::default(), &mut counter) {
                    StopReason::Limit if limit <= length => limit,
                    StopReason::Break if last == Opcode::BRK => length + 1,
                    StopReason::Fault(Fault::Stack(_)) if last != Opcode::BRK => length,
                    stop => panic!("{stop:?} after {length} steps, with a limit of {limit}"),
                };
                assert!(count <= limit);
                assert_eq!((counter.count(), pc), (count.into(), RESET + count));
            }
        }
    }
}

#[test]
fn a_long_run_needs_little_of_the_hosts_stack() {
    let run = || {
        let mut machine = Machine::new(&[]);
        machine.ram.fill(Opcode::ROT.short().0);
        machine.run(&mut { RESET }, &mut Ports::default(), &mut InstructionCounter::new(200_000))
    };
    let thread = std::thread::Builder::new().stack_size(512 * 1024).spawn(run).unwrap();
    assert_eq!(thread.join().unwrap(), StopReason::Limit);
}

/// The stack check relies on the table of effects, so this test compares the table with what
/// instructions really do.
#[test]
fn the_stack_check_stops_just_the_instructions_that_would_wrap() {
    let step = |opcode: u8, pointers: [u8; 2], checks_stacks: bool| {
        let mut machine = Machine::new(&[opcode]);
        machine.checks_stacks = checks_stacks;
        machine.stacks[0].set_pointer(pointers[0]);
        machine.stacks[1].set_pointer(pointers[1]);
        let stop =
            machine.run(&mut { RESET }, &mut Ports::default(), &mut InstructionCounter::new(1));
        (stop, machine.stacks.each_ref().map(|stack| i32::from(stack.pointer()) - 128))
    };
    for opcode in 0..=255 {
        let (_, growth) = step(opcode, [128, 128], false);
        // Without keep mode, the stack shrinks by the bytes read minus the bytes pushed. So the two
        // modes together reveal the bytes read.
        let gives = step(opcode | 0x80, [128, 128], false).1;
        let (_, net) = step(opcode & 0x7f, [128, 128], false);
        for (index, name) in [StackName::Working, StackName::Return].into_iter().enumerate() {
            let takes = match Opcode(opcode) {
                Opcode::JCI => -growth[index],
                _ if opcode & 0x1f == 0 => 0,
                _ => gives[index] - net[index],
            };
            for depth in (0..=6).chain(249..=255) {
                let mut pointers = [128, 128];
                pointers[index] = depth;
                let overflows = i32::from(depth) + growth[index] > 255;
                let expected = (overflows || i32::from(depth) < takes).then_some((name, overflows));
                let found = match step(opcode, pointers, true).0 {
                    StopReason::Fault(Fault::Stack(fault)) => Some((fault.stack, fault.overflow)),
                    _ => None,
                };
                assert_eq!(found, expected, "{} at depth {depth}", Opcode(opcode));
            }
        }
    }
}
