//! The last peephole optimisations, on an act's assembly items. They need what only encoding decides:
//! the jumps, the addressing modes and the distances.

use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::Opcode;

use super::encoding::{AsmItem, Immediate, REACH};
use super::labels::AsmLabel;
use crate::codegen::instruction::{MachineInstruction, StackId, sized};
use crate::codegen::outlining::OUTLINED;
use crate::ir::{Size, ports};

/// The operations on two bytes whose order does not matter.
const SYMMETRIC: [Opcode; 7] =
    [Opcode::ADD, Opcode::MUL, Opcode::AND, Opcode::ORA, Opcode::EOR, Opcode::EQU, Opcode::NEQ];

pub fn run(items: Vec<(AsmItem, Span)>) -> Vec<(AsmItem, Span)> {
    let mut shortener = Shortener { items };
    shortener.skip_tail_calls();
    shortener.branch_around_exits();
    shortener.shorten_addresses();
    shortener.reuse_addresses();
    shortener.push_bytes_early();
    shortener.widen_early();
    shortener.pair_bytes();
    shortener.items
}

struct Shortener {
    items: Vec<(AsmItem, Span)>,
}

impl Shortener {
    /// `?&a ... &a !name` becomes `?name`, if nothing but jumps leads to `&a`.
    fn skip_tail_calls(&mut self) {
        let is_end = |item: AsmItem| match item {
            AsmItem::Op(opcode) => MachineInstruction::Op(opcode).leaves(),
            AsmItem::Jump(opcode, _) | AsmItem::Routine(opcode, _) => opcode == Opcode::JMI,
            _ => false,
        };
        let is_local =
            |label: AsmLabel| matches!(label, AsmLabel::MachineBlock(.., name) if name != OUTLINED);
        let (mut calls, mut is_dropped) = (FxHashMap::default(), vec![false; self.items.len()]);
        let has_addresses = self.items.iter().any(|it| matches!(it.0, AsmItem::Address(_)));
        for (at, &[(before, _), (label, _), (call, _)]) in self.items.array_windows().enumerate() {
            if let (AsmItem::Define(label), AsmItem::Jump(..) | AsmItem::Routine(..)) =
                (label, call)
                && !matches!(call, AsmItem::Jump(_, target) if is_local(target))
                && is_end(before)
                // A `JMP` can skip the opcode after it.
                && !matches!(self.items[..at], [.., (AsmItem::Op(Opcode::JMP), _)])
                && is_end(call)
                && is_local(label)
                && !has_addresses
            {
                calls.insert(label, call);
                is_dropped[at + 1..at + 3].fill(true);
            }
        }
        let mut is_dropped = is_dropped.into_iter();
        self.items.retain_mut(|(item, _)| {
            if let AsmItem::Jump(opcode, label) = *item {
                *item = match calls.get(&label) {
                    Some(&AsmItem::Jump(_, target)) => AsmItem::Jump(opcode, target),
                    Some(&AsmItem::Routine(_, routine)) => AsmItem::Routine(opcode, routine),
                    _ => *item,
                };
            }
            is_dropped.next() == Some(false)
        });
    }

    /// `JMP BRK !&a` becomes `?&a BRK`. Predication saves bytes only if its block falls through.
    fn branch_around_exits(&mut self) {
        use AsmItem::{Jump, Op};
        let mut items = Vec::with_capacity(self.items.len());
        for item in self.items.drain(..) {
            items.push(item);
            if let [.., (skip @ Op(Opcode::JMP), _), (Op(exit), _), (Jump(Opcode::JMI, to), _)] =
                &mut items[..]
                && MachineInstruction::Op(*exit).leaves()
            {
                *skip = Jump(Opcode::JCI, *to);
                items.pop();
            }
        }
        self.items = items;
    }

    /// `;x LDA2 INC2 ;x STA2` becomes `;x LDA2k INC2 SWP2 STA2`, which is two bytes shorter.
    fn reuse_addresses(&mut self) {
        use AsmItem::{Op, Push};
        const ARITHMETIC: [Opcode; 8] = [
            Opcode::ADD,
            Opcode::SUB,
            Opcode::MUL,
            Opcode::DIV,
            Opcode::AND,
            Opcode::ORA,
            Opcode::EOR,
            Opcode::SFT,
        ];
        for start in 0..self.items.len() {
            let [(Push(address, stack), _), (Op(load), _), ..] = self.items[start..] else {
                continue;
            };
            let size = if load.is_short() { Size::Short } else { Size::Byte };
            let on = |opcode: Opcode| stack.opcode(sized(opcode, size));
            let (store, swap) = match (address, size) {
                (Immediate::Absolute(_), Size::Short) if load == on(Opcode::LDA) => {
                    (Opcode::STA, Opcode::SWP.short())
                }
                (_, Size::Short) if load == on(Opcode::LDZ) => (Opcode::STZ, Opcode::ROT),
                (_, Size::Byte) if load == on(Opcode::LDZ) => (Opcode::STZ, Opcode::SWP),
                _ => continue,
            };
            let mut end = start + 2;
            loop {
                end += match self.items[end..] {
                    [(Op(opcode), _), ..] if opcode == on(Opcode::INC) => 1,
                    [(Push(operand, own), _), (Op(opcode), _), ..]
                        if own == stack
                            && ARITHMETIC.map(on).contains(&opcode)
                            && operand.size()
                                == if opcode == on(Opcode::SFT) { Size::Byte } else { size } =>
                    {
                        2
                    }
                    _ => break,
                };
            }
            if let [(Push(again, own), _), (Op(opcode), _), ..] = self.items[end..]
                && (again, own, opcode) == (address, stack, on(store))
            {
                self.items[start + 1].0 = Op(load.keep());
                self.items[end].0 = Op(stack.opcode(swap));
            }
        }
    }

    /// `#30 SUB #00 SWP` becomes `#00 #d0 ROT ADD`, whose two bytes can share a `LIT2`.
    fn widen_early(&mut self) {
        use AsmItem::{Op, Push};
        for index in 0..self.items.len() {
            if let [(Push(Immediate::Byte(byte), stack), _), (Op(opcode), _), (high @ Push(Immediate::Byte(_), own), _), (Op(swap), _), ..] = self.items[index..]
                && (own, swap) == (stack, stack.opcode(Opcode::SWP))
                // A byte before it would take the first of the two into its own `LIT2`.
                && !matches!(self.items[..index], [.., (Push(before, _), _)] if before.size() == Size::Byte)
            {
                let (byte, opcode) = match stack.opcode(opcode) {
                    Opcode::SUB => (byte.wrapping_neg(), stack.opcode(Opcode::ADD)),
                    plain if SYMMETRIC.contains(&plain) => (byte, opcode),
                    _ => continue,
                };
                let new = [
                    high,
                    Push(Immediate::Byte(byte), stack),
                    Op(stack.opcode(Opcode::ROT)),
                    Op(opcode),
                ];
                self.items[index..].iter_mut().zip(new).for_each(|(item, new)| item.0 = new);
            }
        }
    }

    /// Branch relaxation, applied to addresses: `;x STA` becomes `,x STR` if `x` is the operand of
    /// a nearby `LIT`. Shortening one access only reduces the other distances, so one pass is safe.
    fn shorten_addresses(&mut self) {
        let (mut address, mut addresses, mut variables) = (0, Vec::new(), FxHashMap::default());
        for &(item, _) in &self.items {
            addresses.push(address);
            address += match item {
                AsmItem::Op(_) | AsmItem::Probe(..) => 1,
                AsmItem::Address(_) => 2,
                AsmItem::Push(operand, _) => 1 + usize::from(operand.size().bytes()),
                AsmItem::Variable(label, operand, _) => {
                    variables.insert(label, address);
                    1 + usize::from(operand.size().bytes())
                }
                AsmItem::Pair(..) | AsmItem::Jump(..) | AsmItem::Routine(..) => 3,
                AsmItem::Define(_) => 0,
                // The size of a raw block is not known here, so nothing may reach across one.
                AsmItem::Raw(_) => 2 * REACH,
            };
        }
        for (index, address) in addresses.into_iter().enumerate() {
            if let [(push, _), (AsmItem::Op(access), _), ..] = &mut self.items[index..]
                && let AsmItem::Push(Immediate::Absolute(label), stack) = *push
                && variables.get(&label).is_some_and(|at| at.abs_diff(address + 2) < REACH)
            {
                *push = AsmItem::Push(Immediate::Near(label), stack);
                access.0 -= Opcode::LDA.0 - Opcode::LDR.0;
            }
        }
    }

    /// `#17 DEI #04 EQU` becomes `#04 #17 DEI EQU`, whose two bytes can share a `LIT2`.
    fn push_bytes_early(&mut self) {
        use AsmItem::{Op, Push};
        for index in 0..self.items.len() {
            if let [(Push(address, StackId::Working), _), (Op(Opcode::DEI | Opcode::LDZ), _), (Push(byte, StackId::Working), _), (Op(opcode), _), ..] = self.items[index..]
                && [address.size(), byte.size()] == [Size::Byte; 2]
                && SYMMETRIC.contains(&opcode)
                // The System's ports can tell the depth of a stack.
                && !matches!(address, Immediate::Byte(port) if port < ports::CONSOLE && matches!(self.items[index + 1].0, Op(Opcode::DEI)))
            {
                self.items[index..index + 3].rotate_right(1);
            }
        }
    }

    /// `#01 #18` becomes `#0118`.
    fn pair_bytes(&mut self) {
        self.items.dedup_by(|(second, _), (first, _)| match (*first, *second) {
            (AsmItem::Push(high, stack), AsmItem::Push(low, other))
                if stack == other && [high.size(), low.size()] == [Size::Byte; 2] =>
            {
                *first = AsmItem::Pair(high, low, stack);
                true
            }
            _ => false,
        });
    }
}
