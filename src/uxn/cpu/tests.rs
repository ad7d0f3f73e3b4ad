use std::ops::ControlFlow;

use raven_uxn::{Uxn, UxnCore, UxnMem, backend};

use super::*;
use crate::uxn::Opcode;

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

/// Whether the next instruction is `LDZ2` or `STZ2` at `ff`, where raven leaves the zero page.
fn raven_differs(machine: &Machine, opcode: Opcode) -> bool {
    let stack = &machine.stacks[usize::from(opcode.is_return())];
    matches!(opcode.base(), Opcode::LDZ | Opcode::STZ)
        && opcode.is_short()
        && stack.slot(stack.pointer().wrapping_sub(1)) == 0xff
}

/// Compares every slot, since popped bytes stay in place and can be seen again.
fn assert_same_stack(ours: &Stack, theirs: &raven_uxn::Stack, seed: u64) {
    assert_eq!(ours.pointer(), theirs.len(), "seed {seed}");
    for depth in 0..=255 {
        let slot = ours.pointer().wrapping_sub(depth).wrapping_sub(1);
        assert_eq!(ours.slot(slot), theirs.peek_byte_at(depth), "seed {seed}");
    }
}

/// Random memory jumps everywhere, rewrites itself, and wraps both stacks around.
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
                ended = machine.run(&mut pc, &mut ours, &mut Counter::new(1)) == Stop::Break;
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

/// The check rests on the table of effects, so this compares that with what really happens.
#[test]
fn the_stack_check_stops_just_the_instructions_that_would_wrap() {
    let step = |opcode: u8, pointers: [u8; 2], checks_stacks: bool| {
        let mut machine = Machine::new(&[opcode]);
        machine.checks_stacks = checks_stacks;
        machine.stacks[0].set_pointer(pointers[0]);
        machine.stacks[1].set_pointer(pointers[1]);
        let stop = machine.run(&mut { RESET }, &mut Ports::default(), &mut Counter::new(1));
        (stop, machine.stacks.each_ref().map(|stack| i32::from(stack.pointer()) - 128))
    };
    for opcode in 0..=255 {
        let (_, growth) = step(opcode, [128, 128], false);
        // Without keep mode, an instruction drops as many bytes as it reads, less what it gives.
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
                    Stop::Stack(fault) => Some((fault.stack, fault.overflow)),
                    _ => None,
                };
                assert_eq!(found, expected, "{} at depth {depth}", Opcode(opcode));
            }
        }
    }
}
