//! Translates one instruction, just before the plain interpreter runs it. The machine's real values
//! say which way a branch is about to go.

use super::builder::Builder;
use super::code::{Operation, Quad, Value};
use super::stacks::{Byte, Short, constant};
use crate::Opcode;
use crate::cpu::Machine;
use crate::disassembler::{DecodedInstruction, decode};

/// The ports of the System device, which can read and move the stacks.
const SYSTEM_PORTS: u8 = 0x10;

/// Returns whether the instruction at `pc` can be part of a trace.
pub fn can_translate(machine: &Machine, pc: u16) -> bool {
    let opcode = Opcode(machine.ram[usize::from(pc)]);
    let top = real_byte(machine, opcode, 0);
    // A short at the last port, or at the last address of the zero page, wraps around.
    let wraps = opcode.is_short() && top == 0xff;
    match opcode.base() {
        Opcode::BRK => false,
        Opcode::DEI | Opcode::DEO => top >= SYSTEM_PORTS && !wraps,
        Opcode::LDZ | Opcode::STZ => !wraps,
        _ => true,
    }
}

/// Returns the byte that is now at `depth` in the instruction's own stack.
fn real_byte(machine: &Machine, opcode: Opcode, depth: u8) -> u8 {
    let stack = &machine.stacks[usize::from(opcode.is_return())];
    stack.slot(stack.pointer().wrapping_sub(depth + 1))
}

pub fn translate(builder: &mut Builder, machine: &mut Machine, pc: u16) {
    let code = decode(&machine.ram, pc);
    let (opcode, own) = (code.opcode, usize::from(code.opcode.is_return()));
    let mut instruction = Instruction { builder, machine, code, own, is_short: opcode.is_short() };
    instruction.expect_code();
    if opcode.base() == Opcode::POP && opcode.is_keep() && instruction.machine.monitor.has_probes()
    {
        instruction.probe();
        instruction.advance();
    } else {
        instruction.expect_operand();
        instruction.advance();
        instruction.translate();
    }
}

struct Instruction<'a, 'b> {
    builder: &'a mut Builder<'b>,
    machine: &'a mut Machine,
    code: DecodedInstruction,
    /// The stack that it works on.
    own: usize,
    is_short: bool,
}

impl Instruction<'_, '_> {
    // An exit before `advance` leads to this instruction, and a later one leads to the next.

    /// Guards each byte of the instruction that may change.
    fn expect_code(&mut self) {
        // A literal's operand may be a variable, which needs no guard.
        let length = if self.code.opcode.base() == Opcode::LIT { 1 } else { self.code.length() };
        for index in 0..length {
            let address = self.code.address.wrapping_add(index);
            if !self.machine.profile.try_copy(address, false) {
                let byte = self.builder.load(Value::constant(address), false);
                let real = self.machine.ram[usize::from(address)].into();
                // A store in this trace may have made the byte known. It is then as recorded.
                self.builder.expect(byte, real, constant(self.code.address));
            }
        }
    }

    /// Guards what [`can_translate`] has seen on the stack.
    fn expect_operand(&mut self) {
        let (here, real) =
            (constant(self.code.address), real_byte(self.machine, self.code.opcode, 0));
        match self.code.opcode.base() {
            Opcode::DEI | Opcode::DEO => {
                let port = self.peek(false);
                self.builder.expect(port, real.into(), here);
            }
            Opcode::LDZ | Opcode::STZ if self.is_short => {
                let address = self.peek(false);
                let address = self.builder.value(address);
                if address.as_constant().is_none() {
                    self.builder.guard(
                        Operation::ExitIfEqual,
                        address,
                        Value::constant(0xff),
                        here,
                    );
                }
            }
            _ => {}
        }
    }

    fn probe(&mut self) {
        let (reads_top, passing) = self.machine.monitor.describe_probe(self.code.address);
        let value = if reads_top { self.peek(self.is_short) } else { constant(0) };
        let value = self.builder.value(value);
        let here = constant(self.code.address);
        let real = |depth| u16::from(real_byte(self.machine, self.code.opcode, depth));
        let top = if self.is_short { real(1) << 8 | real(0) } else { real(0) };
        let (first, count) = passing.unwrap_or_default();
        if value.as_constant().unwrap_or(top).wrapping_sub(first) >= count {
            let quad = Quad::new(Operation::Probe, true, value, Value::constant(self.code.address));
            self.builder.emit_with_exit(quad, here);
        } else if value.as_constant().is_none() {
            // A value outside the range leaves the trace, and the plain interpreter runs the probe.
            let (distance, count) = (value.plus(first.wrapping_neg()), Value::constant(count));
            self.builder.guard(Operation::ExitIfNotLess, distance, count, here);
        }
    }

    fn advance(&mut self) {
        self.builder.steps += 1;
        self.builder.pc = constant(self.code.next());
    }

    fn translate(&mut self) {
        let (is_short, other) = (self.is_short, 1 - self.own);
        match self.code.opcode.base() {
            Opcode::LIT => {
                let address = self.code.address.wrapping_add(1);
                let mut addresses = (0..=u16::from(is_short)).map(|it| address.wrapping_add(it));
                let value = match addresses.all(|it| self.machine.profile.try_copy(it, true)) {
                    true => constant(self.code.operand.expect("a literal has an operand")),
                    false => self.builder.load(Value::constant(address), is_short),
                };
                self.push(&[value]);
            }
            Opcode::JCI => {
                let [[_, condition]] = self.pop([false]);
                self.branch(condition, 0, self.immediate_target());
            }
            Opcode::JMI => self.builder.pc = self.immediate_target(),
            Opcode::JSI => self.call(self.immediate_target()),
            Opcode::JMP => {
                let [target] = self.pop([is_short]);
                self.builder.pc = self.target(target);
            }
            Opcode::JCN => {
                let [[_, condition], target] = self.pop([false, is_short]);
                let target = self.target(target);
                self.branch(condition, 1 + u8::from(is_short), target);
            }
            Opcode::JSR => {
                let [target] = self.pop([is_short]);
                let target = self.target(target);
                self.call(target);
            }

            Opcode::POP => self.shuffle::<1>(&[]),
            Opcode::NIP => self.shuffle::<2>(&[1]),
            Opcode::SWP => self.shuffle::<2>(&[1, 0]),
            Opcode::ROT => self.shuffle::<3>(&[1, 2, 0]),
            Opcode::DUP => self.shuffle::<1>(&[0, 0]),
            Opcode::OVR => self.shuffle::<2>(&[0, 1, 0]),
            Opcode::STH => {
                let [value] = self.pop([is_short]);
                self.push_on(other, is_short, value);
            }

            Opcode::LDZ | Opcode::LDR | Opcode::LDA => {
                let [address] = self.pop([self.code.opcode.base() == Opcode::LDA]);
                let address = self.address(address);
                let value = self.builder.load(address, is_short);
                self.push(&[value]);
            }
            Opcode::STZ | Opcode::STR | Opcode::STA => {
                let [value, address] = self.pop([is_short, self.code.opcode.base() == Opcode::STA]);
                let address = self.address(address);
                // A store to a constant address is not checked, so no trace may copy that byte.
                if let Some(address) = address.as_constant() {
                    self.machine.profile.make_volatile(address);
                    self.machine.profile.make_volatile(address.wrapping_add(is_short.into()));
                }
                self.builder.store(address, is_short, value);
            }
            Opcode::DEI => {
                self.pop([false]);
                let value = self.builder.emit(Operation::Input, is_short, self.port(), self.port());
                self.push(&[value]);
            }
            Opcode::DEO => {
                let [value, _] = self.pop([is_short, false]);
                let value = self.builder.operand(value, is_short);
                let quad = Quad::new(Operation::Output, is_short, value, self.port());
                self.builder.emit_with_exit(quad, self.builder.pc);
                self.builder.forget_memory();
            }

            Opcode::INC => {
                let [value] = self.pop([is_short]);
                self.compute(Operation::Add, value, constant(1));
            }
            Opcode::SFT => {
                let [value, shift] = self.pop([is_short, false]);
                self.compute(Operation::Shift, value, shift);
            }
            binary => {
                let [left, right] = self.pop([is_short; 2]);
                match binary {
                    Opcode::EQU => self.compute(Operation::Equal, left, right),
                    Opcode::NEQ => self.compute(Operation::NotEqual, left, right),
                    Opcode::LTH => self.compute(Operation::Less, left, right),
                    Opcode::GTH => self.compute(Operation::Less, right, left),
                    Opcode::ADD => self.compute(Operation::Add, left, right),
                    Opcode::SUB => self.compute(Operation::Subtract, left, right),
                    Opcode::MUL => self.compute(Operation::Multiply, left, right),
                    Opcode::DIV => self.compute(Operation::Divide, left, right),
                    Opcode::AND => self.compute(Operation::And, left, right),
                    Opcode::ORA => self.compute(Operation::Or, left, right),
                    Opcode::EOR => self.compute(Operation::Xor, left, right),
                    _ => unreachable!("`BRK` is never translated"),
                }
            }
        }
    }

    // The stacks.

    fn peek(&mut self, is_short: bool) -> Short {
        let top = self.builder.stacks.extent.tops[self.own];
        let [value] = self.pop([is_short]);
        self.builder.stacks.extent.tops[self.own] = top;
        value
    }

    /// Pops all the operands. They are listed with the deepest first, and `true` stands for a short.
    fn pop<const N: usize>(&mut self, widths: [bool; N]) -> [Short; N] {
        let stacks = &mut self.builder.stacks;
        let (top, mut values) = (stacks.extent.tops[self.own], [constant(0); N]);
        for index in (0..N).rev() {
            values[index][1] = stacks.pop(self.own);
            if widths[index] {
                values[index][0] = stacks.pop(self.own);
            }
        }
        if self.code.opcode.is_keep() {
            stacks.extent.tops[self.own] = top;
        }
        values
    }

    fn push_on(&mut self, stack: usize, is_short: bool, [high, low]: Short) {
        if is_short {
            self.builder.stacks.push(stack, high);
        }
        self.builder.stacks.push(stack, low);
    }

    fn push(&mut self, values: &[Short]) {
        values.iter().for_each(|&value| self.push_on(self.own, self.is_short, value));
    }

    fn shuffle<const N: usize>(&mut self, order: &[usize]) {
        let values = self.pop([self.is_short; N]);
        order.iter().for_each(|&index| self.push(&[values[index]]));
    }

    fn compute(&mut self, operation: Operation, left: Short, right: Short) {
        use Operation::*;
        let is_short = self.is_short && !matches!(operation, Equal | NotEqual | Less);
        let result = self.builder.compute(operation, is_short, left, right);
        self.push_on(self.own, is_short, result);
    }

    // Addresses, jumps and devices.

    /// Adds a signed byte to the address of the next instruction.
    fn relative(&mut self, offset: Short) -> Short {
        let biased = self.builder.compute(Operation::Xor, false, offset, constant(0x80));
        let base = constant(self.code.next().wrapping_sub(0x80));
        self.builder.compute(Operation::Add, true, biased, base)
    }

    fn address(&mut self, operand: Short) -> Value {
        let is_relative = matches!(self.code.opcode.base(), Opcode::LDR | Opcode::STR);
        let address = if is_relative { self.relative(operand) } else { operand };
        self.builder.value(address)
    }

    fn target(&mut self, operand: Short) -> Short {
        if self.is_short { operand } else { self.relative(operand) }
    }

    fn immediate_target(&self) -> Short {
        constant(self.code.target().expect("this is an immediate jump"))
    }

    fn call(&mut self, target: Short) {
        self.push_on(1 - self.own, true, constant(self.code.next()));
        self.builder.pc = target;
    }

    fn branch(&mut self, condition: Byte, depth: u8, target: Short) {
        let (is_taken, next) =
            (real_byte(self.machine, self.code.opcode, depth) != 0, self.builder.pc);
        let (staying, leaving) = if is_taken { (target, next) } else { (next, target) };
        self.builder.pc = staying;
        self.builder.expect_condition(condition, is_taken, leaving);
    }

    fn port(&self) -> Value {
        Value::constant(real_byte(self.machine, self.code.opcode, 0).into())
    }
}
