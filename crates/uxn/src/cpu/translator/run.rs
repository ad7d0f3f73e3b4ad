//! What each operation does. As in the plain interpreter, each kind gets its own copy of this code.

use std::hint::cold_path;

use super::code::{Kind, Label, Operation, TRANSFERS, Words, entry_index, operation_index};
use super::{MAX_STEPS, Stop};
use crate::cpu::Machine;
use crate::cpu::execute::{ALL_MEMORY, optimisation_barrier, read, write};
use crate::monitor::Probed;

/// Returns the label after the `CheckStacks` at `label`, if the stacks pass it.
#[inline(always)]
pub fn after_stack_check(machine: &Machine, words: &Words, label: Label) -> Option<Label> {
    let fits = |stack: usize| {
        let at = operation_index(label) + 2 + 2 * stack;
        (machine.stacks[stack].top as u16).wrapping_sub(words[at]) <= words[at + 1]
    };
    (fits(0) && fits(1)).then_some(label.wrapping_add(2))
}

/// The execution of one operation.
pub struct Step<'a, const KIND: u8> {
    pub machine: &'a mut Machine,
    pub words: &'a mut Words,
    pub label: Label,
    pub accumulator: u16,
}

pub enum Flow {
    /// The label of the next operation, and the accumulator.
    Next(Label, u16),
    /// The start of a trace, which never reads the accumulator, or an exit.
    Jump(Label),
    /// The burst ends, and the machine's `trace_burst` says why.
    Stop,
}

impl<const KIND: u8> Step<'_, KIND> {
    const OPERATION: Operation = Kind(KIND).operation();
    const SHORT: bool = Kind(KIND).is_short();
    const MODE: usize = Kind(KIND).mode();
    const LENGTH: Label = Kind(KIND).length();

    #[inline(always)]
    pub fn run(mut self) -> Flow {
        match Self::OPERATION {
            Operation::Leave => self.stop(Stop::Exit(self.label)),
            Operation::Load => {
                let (sum, address) = (self.word(1), self.operand(2).wrapping_add(self.operand(3)));
                self.words[usize::from(sum)] = address;
                self.finish(usize::from(sum) + 1, self.load(address))
            }
            Operation::Store => {
                let address = self.operand(2).wrapping_add(self.operand(4));
                self.words[usize::from(self.word(1))] = address;
                self.store(address, self.operand(3));
                let (profile, last) = (&mut self.machine.profile, Self::SHORT.into());
                let last = address.wrapping_add(last);
                if profile.is_copied(address) | profile.is_copied(last) {
                    cold_path();
                    profile.make_volatile(address);
                    profile.make_volatile(last);
                    return self.stop(Stop::Exit(self.word(5)));
                }
                self.next()
            }
            Operation::LoadVariable => self.finish(self.word(1).into(), self.load(self.word(2))),
            Operation::StoreVariable => {
                self.store(self.word(1), self.operand(2));
                self.next()
            }
            Operation::ExitIfEqual => self.exit_if(self.operand(2) == self.operand(3)),
            Operation::ExitIfNotEqual => self.exit_if(self.operand(2) != self.operand(3)),
            Operation::ExitIfLess => self.exit_if(self.operand(2) < self.operand(3)),
            Operation::ExitIfNotLess => self.exit_if(self.operand(2) >= self.operand(3)),
            Operation::FetchWorking => self.transfer::<0, true>(),
            Operation::FetchReturn => self.transfer::<1, true>(),
            Operation::SpillWorking => self.transfer::<0, false>(),
            Operation::SpillReturn => self.transfer::<1, false>(),
            Operation::CheckStacks => match after_stack_check(self.machine, self.words, self.label)
            {
                Some(label) => Flow::Jump(label),
                None => self.stop(Stop::Exit(self.word(1))),
            },
            Operation::Link => self.link(),
            Operation::Input | Operation::Output => self.stop(Stop::Device(self.label)),
            Operation::Check if self.operand(2).wrapping_sub(self.word(4)) < self.word(5) => {
                self.next()
            }
            Operation::Check => self.stop(Stop::Probe(self.label)),
            Operation::Probe => {
                let (value, pc) = (self.operand(2), self.word(3));
                match self.machine.monitor.take_shortcut(pc, value, &self.machine.ram) {
                    true => self.next(),
                    false => self.stop(Stop::Probe(self.label)),
                }
            }
            _ => {
                let result = Self::OPERATION.compute(self.operand(2), self.operand(3));
                self.finish(self.word(1).into(), if Self::SHORT { result } else { result & 0xff })
            }
        }
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u16 {
        self.words[operation_index(self.label) + index]
    }

    #[inline(always)]
    fn operand(&self, index: usize) -> u16 {
        let is_in_accumulator = index < 4 && Self::MODE >> (index - 2) & 1 != 0;
        if is_in_accumulator { self.accumulator } else { self.words[usize::from(self.word(index))] }
    }

    #[inline(always)]
    fn next(&self) -> Flow {
        Flow::Next(self.label.wrapping_add(Self::LENGTH), self.accumulator)
    }

    #[inline(always)]
    fn finish(&mut self, register: usize, result: u16) -> Flow {
        (self.words[register], self.accumulator) = (result, result);
        self.next()
    }

    #[inline(always)]
    fn stop(&mut self, stop: Stop) -> Flow {
        cold_path();
        self.machine.trace_burst.stop = stop;
        Flow::Stop
    }

    #[inline(always)]
    fn exit_if(&self, condition: bool) -> Flow {
        if condition {
            // With a conditional move, each later operation would have to wait for the condition.
            cold_path();
            optimisation_barrier();
            return Flow::Jump(self.word(1));
        }
        self.next()
    }

    #[inline(always)]
    fn load(&self, address: u16) -> u16 {
        read(&self.machine.ram, address, ALL_MEMORY, Self::SHORT)
    }

    #[inline(always)]
    fn store(&mut self, address: u16, value: u16) {
        write(&mut self.machine.ram, address, ALL_MEMORY, Self::SHORT, value);
    }

    #[inline(always)]
    fn transfer<const STACK: usize, const IS_FETCH: bool>(self) -> Flow {
        let stack = &mut self.machine.stacks[STACK];
        for pair in 0..TRANSFERS {
            let at = operation_index(self.label) + 1 + 2 * pair;
            let index = usize::from((stack.top as u8).wrapping_add(self.words[at] as u8));
            let register = &mut self.words[usize::from(self.words[at + 1])];
            let bytes = stack.bytes[index..].first_chunk_mut().expect("there is a spare byte");
            match (IS_FETCH, Self::SHORT) {
                (true, true) => *register = u16::from_le_bytes(*bytes),
                (true, false) => *register = bytes[0].into(),
                (false, true) => *bytes = register.to_le_bytes(),
                (false, false) => bytes[0] = *register as u8,
            }
        }
        self.next()
    }

    #[inline(always)]
    fn link(mut self) -> Flow {
        let (pc, growth) = (self.operand(2), [self.word(3), self.word(4)]);
        self.machine.trace_burst.steps_left -= u32::from(self.word(1));
        for (stack, growth) in self.machine.stacks.iter_mut().zip(growth) {
            stack.top = (stack.top as u16).wrapping_add(growth).into();
        }
        let entry = self.words[entry_index(pc)];
        if entry != 0
            && self.machine.trace_burst.steps_left >= MAX_STEPS.into()
            && let Some(label) = after_stack_check(self.machine, self.words, entry)
        {
            return Flow::Jump(label);
        }
        self.stop(Stop::Link(pc))
    }
}

/// Runs the whole probe of the `Check` or `Probe` at `label`. Returns whether the program may go on.
pub fn run_probe(machine: &mut Machine, words: &Words, label: Label) -> bool {
    let word = |index: usize| words[operation_index(label) + index];
    let growth = word(6).to_be_bytes();
    let depth = |it: usize| (machine.stacks[it].top as u8).wrapping_add(growth[it]).wrapping_neg();
    let probed = Probed {
        ram: &machine.ram,
        // Only a monitor that follows pointers asks for the place, and it runs no traces.
        place: (0, 0),
        top: words[usize::from(word(2))],
        depths: u16::from_be_bytes([depth(0), depth(1)]),
    };
    machine.monitor.run_probe(word(3), probed)
}
