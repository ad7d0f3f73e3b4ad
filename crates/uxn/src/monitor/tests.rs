use std::ops::ControlFlow;

use super::*;
use crate::cpu::{InstructionCounter, StopReason};
use crate::{Devices, Machine, Opcode, StackName};

struct NoDevices;

impl Devices for NoDevices {
    fn input(&mut self, _: &Machine, port: u8) -> u8 {
        port
    }

    fn output(&mut self, _: &mut Machine, _: u8) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Random bytes have no `BRK`, so that they run for long.
fn random_rom(random: &mut fastrand::Rng) -> Vec<u8> {
    (0..2000).map(|_| random.u8(1..)).collect()
}

#[test]
fn a_traced_machine_computes_what_a_plain_one_does() {
    let mut random = fastrand::Rng::with_seed(1);
    // A probe that always passes makes every `POPk` go to the monitor.
    let probe = Probe { site: 0, operand: ProbeOperand::Top, action: ProbeAction::ToInteger };
    let table = CheckTable {
        probes: vec![(0x100, probe)],
        follows_pointers: true,
        ..CheckTable::default()
    };
    for _ in 0..200 {
        let rom = random_rom(&mut random);
        let [plain, traced] = [Monitor::default(), Monitor::new(&table)].map(|monitor| {
            let (mut machine, mut pc, mut counter) =
                (Machine::new(&rom), RESET, InstructionCounter::new(3000));
            machine.set_monitor(monitor);
            let stop = machine.run(&mut pc, &mut NoDevices, &mut counter);
            let stacks =
                [StackName::Working, StackName::Return].map(|it| machine.stack(it).contents());
            (stop, pc, counter.count(), stacks, machine.ram.to_vec())
        });
        assert!(plain == traced, "{rom:?}");
    }
}

/// Each byte starts with its own value as its tag, so the two must still agree after any shuffles.
#[test]
fn shuffles_move_a_tag_with_its_byte() {
    let shuffles =
        [Opcode::POP, Opcode::NIP, Opcode::SWP, Opcode::ROT, Opcode::DUP, Opcode::OVR, Opcode::STH];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let mut rom = Vec::new();
        for value in 1..=120 {
            rom.extend([if value % 2 == 0 { Opcode::LIT } else { Opcode::LIT.ret() }.0, value]);
        }
        rom.extend(
            (0..10).map(|_| shuffles[random.usize(..shuffles.len())].0 | random.u8(..8) << 5),
        );
        let mut monitor =
            Monitor::new(&CheckTable { follows_pointers: true, ..CheckTable::default() });
        let memory = &mut monitor.provenance.as_mut().unwrap().memory[RESET.into()..];
        memory.iter_mut().zip(&rom).for_each(|(tag, &byte)| *tag = byte.into());
        let mut machine = Machine::new(&rom);
        machine.set_monitor(monitor);
        let stop = machine.run(&mut { RESET }, &mut NoDevices, &mut InstructionCounter::new(1000));
        assert_eq!(stop, StopReason::Break);
        for (name, tags) in [StackName::Working, StackName::Return]
            .into_iter()
            .zip(machine.monitor().provenance.as_ref().unwrap().stacks)
        {
            let bytes = machine.stack(name).contents().into_iter().map(Tag::from);
            assert!(bytes.zip(tags.into_iter().rev()).all(|(byte, tag)| byte == tag), "{rom:?}");
        }
    }
}

#[test]
fn the_objects_of_ended_blocks_are_used_again() {
    let mut provenance = Provenance::new(&[]);
    let mut tags = Vec::new();
    for _ in 0..100_000 {
        let take = ProbeAction::Take { size: 2, block: Some(1) };
        for action in [ProbeAction::EnterBlock, take, ProbeAction::LeaveBlock(1)] {
            provenance.run_probe(&action, 1, 0x200, (0, 0), std::iter::empty());
        }
        tags.push(provenance.tag_at((0, 0)));
        provenance.memory[0] = tags[0];
    }
    assert!(tags.iter().all(|&tag| tag < 20_000) && !tags[1..].contains(&tags[0]));
    assert!(provenance.object(tags[0]).unwrap().has_ended);
}
