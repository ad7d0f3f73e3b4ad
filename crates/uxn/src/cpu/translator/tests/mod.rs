//! Compares translated runs with single steps of the plain interpreter.
//!
//! `UBLC_ROMS=100000 cargo test --release -p ublc-uxn translat` makes a long run.

mod roms;

use std::ops::ControlFlow;

use fastrand::Rng;

use super::Policy;
use crate::cpu::{Devices, InstructionCounter, Machine, StopReason};
use crate::monitor::{CheckTable, Monitor, Probe, ProbeAction, ProbeOperand};
use crate::{Opcode, RESET};

/// Devices that do all the things that a trace must survive.
#[derive(Default, PartialEq, Debug)]
struct Unruly {
    log: Vec<(u8, u8)>,
}

impl Devices for Unruly {
    fn input(&mut self, machine: &Machine, port: u8) -> u8 {
        self.log.push((port, 0));
        match port {
            0x04 | 0x05 => machine.stacks[usize::from(port & 1)].pointer(),
            _ => (self.log.len() / 3) as u8,
        }
    }

    fn output(&mut self, machine: &mut Machine, port: u8) -> ControlFlow<()> {
        let byte = machine.ports[usize::from(port)];
        self.log.push((port, byte));
        match port {
            0x04 | 0x05 => machine.stacks[usize::from(port & 1)].set_pointer(byte),
            0x20 if self.log.len().is_multiple_of(64) => {
                let address = usize::from(RESET) + usize::from(byte);
                machine.ram[address] ^= 1;
                machine.note_device_write(address..address + 1);
            }
            0x21 if byte.is_multiple_of(4) => return ControlFlow::Break(()),
            0x22 => {
                machine.ram[0x8002] = !byte;
                machine.note_device_write(0x8002..0x8003);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

fn random_probes(rom: &[u8], random: &mut Rng) -> CheckTable {
    let is_probe = |byte: u8| byte & 0x9f == Opcode::POP.keep().0;
    let addresses = (RESET..).zip(rom).filter(|it| is_probe(*it.1));
    let probes = addresses.map(|(address, _)| {
        let site = 0;
        let action = match random.u8(..5) {
            0 => ProbeAction::Below(random.choice([250, 0xfff0]).unwrap()),
            1 => ProbeAction::Unwind(site),
            2 => ProbeAction::NotZero,
            _ => ProbeAction::Note,
        };
        let operands = [ProbeOperand::Top, ProbeOperand::Top, ProbeOperand::Depths];
        (address, Probe { site, action, operand: random.choice(operands).unwrap() })
    });
    CheckTable { probes: probes.collect(), ..CheckTable::default() }
}

fn assert_same(ours: &Machine, plain: &Machine, seed: u64) {
    for (ours, plain) in ours.stacks.iter().zip(&plain.stacks) {
        assert_eq!(ours.pointer(), plain.pointer(), "seed {seed}");
        assert!((0..=255).all(|slot| ours.slot(slot) == plain.slot(slot)), "seed {seed}");
    }
    assert!(ours.monitor.trail().eq(plain.monitor.trail()), "seed {seed}");
}

/// Returns the number of instructions that were translated.
fn compare(seed: u64) -> u64 {
    let random = &mut Rng::with_seed(seed);
    let rom =
        if seed.is_multiple_of(2) { roms::wild_loop(random) } else { roms::tidy_loop(random) };
    let mut plain = Machine::new(&rom);
    plain.checks_stacks = random.u8(..4) == 0;
    if random.u8(..4) == 0 {
        plain.set_monitor(Monitor::new(&random_probes(&rom, random)));
    }
    let mut ours = plain.clone();
    ours.translator.policy = Policy {
        unrolled_steps: random.u16(..100),
        long_steps: random.u16(10..300),
        side_steps: random.u16(..30),
        hot_exit: random.u8(1..4),
        most_depth: random.u8(..6),
        price: 0,
    };
    let (mut our_devices, mut plain_devices) = (Unruly::default(), Unruly::default());
    let mut pc = RESET;
    for _ in 0..24 {
        ours.profile.heat_everything();
        let (mut plain_pc, limit) = (pc, random.u64(250..1500));
        let [mut counter, mut plain_counter] = [limit; 2].map(InstructionCounter::new);
        let stop = ours.run(&mut pc, &mut our_devices, &mut counter);
        let mut plain_stop = ControlFlow::Continue(());
        while plain_counter.left > 0 && plain_stop.is_continue() {
            plain_stop = plain.step(&mut plain_pc, &mut plain_devices, &mut plain_counter);
        }
        let plain_stop = plain_stop.break_value().unwrap_or(StopReason::Limit);
        assert_eq!(
            (&stop, pc, counter.left),
            (&plain_stop, plain_pc, plain_counter.left),
            "{seed}"
        );
        assert_same(&ours, &plain, seed);
        if matches!(stop, StopReason::Break | StopReason::Fault(_)) {
            let pointers = [random.u8(20..200), random.u8(20..200)];
            for machine in [&mut ours, &mut plain] {
                machine.stacks.iter_mut().zip(pointers).for_each(|(it, at)| it.set_pointer(at));
            }
            pc = RESET;
        }
    }
    assert!(ours.ram == plain.ram && ours.ports == plain.ports, "seed {seed}");
    assert_eq!(our_devices, plain_devices, "seed {seed}");
    ours.translator.translated_steps
}

#[test]
fn random_roms_that_rewrite_themselves_run_as_in_the_plain_interpreter() {
    let count: u64 = std::env::var("UBLC_ROMS").map_or(1500, |it| it.parse().unwrap());
    let translated: u64 = (0..count).map(compare).sum();
    assert!(translated > 100 * count, "only {translated} instructions were translated");
}

#[test]
fn a_program_that_fills_the_cache_still_runs_exactly() {
    // Each branch depends on a random number, so almost every exit becomes hot.
    let mut rom = vec![0xa0, 0x12, 0x34];
    while rom.len() < 0x7000 {
        // `#6255 MUL2 INC2 OVR #10 AND ?{ INC2 }`
        rom.extend([0xa0, 0x62, 0x55, 0x3a, 0x21, 0x07, 0x80, 0x10, 0x1c, 0x20, 0, 1, 0x21]);
    }
    let back = -(rom.len() as i16);
    rom.push(Opcode::JMI.0);
    rom.extend(back.to_be_bytes());
    let (mut ours, mut plain) = (Machine::new(&rom), Machine::new(&rom));
    ours.translator.policy = Policy { hot_exit: 1, price: 0, ..Policy::default() };
    let ([mut pc, mut plain_pc], devices) = ([RESET; 2], &mut Unruly::default());
    let mut was_cleared = false;
    for _ in 0..600 {
        ours.profile.heat_everything();
        let end = |machine: &Machine| machine.translator.cache.as_ref().map(|it| it.code.len());
        let before = end(&ours);
        ours.run(&mut pc, devices, &mut InstructionCounter::new(2000));
        was_cleared |= end(&ours) < before;
        for _ in 0..2000 {
            plain.run(&mut plain_pc, devices, &mut InstructionCounter::new(1));
        }
        assert_eq!(pc, plain_pc);
        assert_same(&ours, &plain, 0);
    }
    assert!(was_cleared);
}
