//! Builds the operations of one trace. It keeps track of the stacks, the exits and what memory holds,
//! and fuses a comparison with its guard.

use super::cache::{Cache, Exit};
use super::code::{Operation, Quad, Register, Value, ZERO};
use super::link::{Entry, Link, Root, Transfers};
use super::stacks::{
    Byte, Extent, FIRST_TEMPORARY, Input, InputSet, Short, Slot, Stacks, constant,
};

pub struct Builder<'a> {
    cache: &'a mut Cache,
    pub stacks: Stacks,
    pub pc: Short,
    /// The instructions and the side traces since the start of the root trace.
    pub steps: u16,
    pub depth: u8,
    /// The exit that this trace continues. A root trace has one for its own start.
    start: u16,
    /// The exits from this one on belong to this trace.
    first_exit: usize,
    inputs: InputSet,
    next_register: Register,
    pub(super) body: Vec<Quad>,
    /// The bytes of memory whose values are known, with their addresses.
    memory: Vec<(Value, Byte)>,
}

impl<'a> Builder<'a> {
    pub fn root(cache: &'a mut Cache, pc: u16) -> Builder<'a> {
        cache.exits.push(Exit {
            pc: constant(pc),
            steps: 0,
            extent: Extent::default(),
            changes: 0..0,
            inputs: InputSet::default(),
            next_register: FIRST_TEMPORARY,
            depth: 0,
            guard: None,
            heat: 0,
        });
        let start = cache.exits.len() as u16 - 1;
        Builder { depth: 0, ..Builder::side(cache, start) }
    }

    pub fn side(cache: &'a mut Cache, start: u16) -> Builder<'a> {
        let exit = &cache.exits[usize::from(start)];
        Builder {
            stacks: Stacks::new(exit.extent.clone(), cache.changes_of(exit)),
            pc: exit.pc,
            steps: exit.steps,
            depth: exit.depth + 1,
            start,
            first_exit: cache.exits.len(),
            inputs: exit.inputs,
            next_register: exit.next_register,
            body: Vec::with_capacity(64),
            memory: Vec::new(),
            cache,
        }
    }

    /// Returns whether there is room for one more instruction, and then for the trace's end. Each
    /// byte that has changed may need a register there.
    pub fn has_room(&self) -> bool {
        let bytes: usize = self.stacks.extent.used.iter().map(|it| it.len()).sum();
        self.stacks.has_room()
            && usize::from(self.next_register) + bytes + 32 < Register::MAX.into()
    }

    /// Returns whether this is a side trace that has come to the start of a root trace.
    pub fn can_rejoin(&self, pc: u16) -> bool {
        self.depth > 0 && self.cache.root_at(pc).is_some()
    }

    /// Adds an operation that has a result.
    pub fn emit(
        &mut self,
        operation: Operation,
        is_short: bool,
        left: Value,
        right: Value,
    ) -> Short {
        let result = self.next_register;
        self.next_register += 1;
        self.body.push(Quad { result, ..Quad::new(operation, is_short, left, right) });
        result_bytes(result, is_short)
    }

    /// Adds an operation that may exit. The machine then goes on from `pc`.
    pub fn emit_with_exit(&mut self, quad: Quad, pc: Short) {
        let start = self.cache.changes.len() as u32;
        self.stacks.changes().for_each(|it| self.cache.changes.push(it));
        self.body.push(Quad { index: self.cache.exits.len() as u16, ..quad });
        self.cache.exits.push(Exit {
            pc,
            steps: self.steps,
            extent: self.stacks.extent.clone(),
            changes: start..self.cache.changes.len() as u32,
            inputs: self.inputs,
            next_register: self.next_register,
            depth: self.depth,
            guard: None,
            heat: 0,
        });
    }

    pub fn fetch(&mut self, slot: Slot, is_short: bool) -> Value {
        let input = Input { slot, is_short };
        self.inputs = self.inputs.with(input);
        Value::of(input.register())
    }

    // Guards.

    pub fn guard(&mut self, operation: Operation, left: Value, right: Value, exit_pc: Short) {
        self.emit_with_exit(Quad::new(operation, true, left, right), exit_pc);
    }

    /// Exits to `exit_pc` unless `short` has the value that it had when the trace was recorded.
    pub fn expect(&mut self, short: Short, expected: u16, exit_pc: Short) {
        let value = self.value(short);
        if value.as_constant().is_none() {
            self.guard(Operation::ExitIfNotEqual, value, Value::constant(expected), exit_pc);
        }
    }

    /// Exits to `exit_pc` unless the condition is as it was when the trace was recorded.
    pub fn expect_condition(&mut self, condition: Byte, was_true: bool, exit_pc: Short) {
        use Operation::*;
        let comparison = self.body.pop_if(|it| {
            matches!(it.kind.operation(), Equal | NotEqual | Less)
                && condition == Byte::Whole(it.result)
        });
        let Some(Quad { kind, result: flag, left, right, .. }) = comparison else {
            let value = self.value([Byte::Constant(0), condition]);
            if value.as_constant().is_none() {
                let operation = if was_true { ExitIfEqual } else { ExitIfNotEqual };
                self.guard(operation, value, Value::constant(0), exit_pc);
            }
            return;
        };
        // A guard is quickest with its constant on the right, and `c < x` is `!(x < c + 1)`.
        let (left, right, holds) = match left.as_constant() {
            Some(limit) if kind.operation() == Less && limit < u16::MAX => {
                (right, left.plus(1), !was_true)
            }
            _ => (left, right, was_true),
        };
        let operation = match (kind.operation(), holds) {
            (Less, true) => ExitIfNotLess,
            (Less, false) => ExitIfLess,
            (Equal, true) | (NotEqual, false) => ExitIfNotEqual,
            _ => ExitIfEqual,
        };
        // The flag is never computed. It is a constant on each side of the guard.
        let (staying, leaving, start) =
            (was_true.into(), (!was_true).into(), self.cache.changes.len());
        self.guard(operation, left, right, exit_pc.map(|it| it.given(flag, leaving)));
        self.cache.changes[start..].iter_mut().for_each(|it| it.1 = it.1.given(flag, leaving));
        self.stacks.assume(flag, staying);
        self.pc = self.pc.map(|it| it.given(flag, staying));
    }

    // Memory.

    pub fn load(&mut self, address: Value, is_short: bool) -> Short {
        let known = |address| self.memory.iter().find(|it| it.0 == address).map(|it| it.1);
        match (known(address), known(address.plus(1))) {
            (Some(byte), _) if !is_short => [Byte::Constant(0), byte],
            (Some(high), Some(low)) => [high, low],
            _ => {
                let value = match address.as_constant() {
                    Some(_) => self.emit(Operation::LoadVariable, is_short, address, address),
                    None => self.emit(Operation::Load, is_short, address, Value::constant(0)),
                };
                // A variable waits for nothing, so the result before it makes better use of the
                // accumulator.
                if let [.., before, last] = &mut self.body[..]
                    && last.kind.operation() == Operation::LoadVariable
                    && before.result != ZERO
                {
                    std::mem::swap(before, last);
                }
                self.remember(address, is_short, value);
                value
            }
        }
    }

    fn remember(&mut self, address: Value, is_short: bool, value: Short) {
        let bytes = value[usize::from(!is_short)..].iter().zip(0..);
        self.memory.extend(bytes.map(|(&byte, index)| (address.plus(index), byte)));
    }

    pub fn store(&mut self, address: Value, is_short: bool, value: Short) {
        let operand = self.operand(value, is_short);
        match address.as_constant() {
            Some(_) => {
                self.body.push(Quad::new(Operation::StoreVariable, is_short, operand, address))
            }
            None => self
                .emit_with_exit(Quad::new(Operation::Store, is_short, operand, address), self.pc),
        }
        // Two addresses are sure to differ only if they are offsets from the same register.
        self.memory.retain(|(other, _)| {
            other.register == address.register
                && other.offset.wrapping_sub(address.offset) > is_short.into()
        });
        self.remember(address, is_short, value);
    }

    /// A device may write to any address.
    pub fn forget_memory(&mut self) {
        self.memory.clear();
    }

    // The end of the trace.

    fn spills(&mut self) -> Transfers {
        let changes: Vec<(Slot, Byte)> = self.stacks.changes().collect();
        let (mut rest, mut spills) = (&changes[..], Transfers::default());
        while let [(slot, byte), others @ ..] = rest {
            let next = others.first().filter(|it| it.0.under() == *slot);
            // The low byte of one short may be followed by the high byte of another.
            let pair = next.and_then(|&(slot, low)| Some((slot, self.ready([*byte, low])?)));
            let (mut slot, value) = pair.unwrap_or_else(|| (*slot, self.low(*byte)));
            slot.offset -= self.stacks.extent.tops[slot.stack as usize];
            spills.add_spill(slot, pair.is_some(), value);
            rest = &others[usize::from(pair.is_some())..];
        }
        spills
    }

    /// Writes the trace into the cache. Returns what a link needs, should this be a root trace.
    pub fn finish(mut self) -> Root {
        let (inputs, length) = (self.inputs, self.body.len());
        let (pc, spills) = (self.value(self.pc), self.spills());
        let Builder { cache, stacks, start, first_exit, mut body, .. } = self;
        let extent = stacks.extent.clone();
        let first_extent = cache.exits.get(first_exit).map_or(&extent, |it| &it.extent);
        let overwritten = first_extent.used.clone().map(|it| it.start);
        // The entry works for the whole trace, so its side traces need not repeat that work.
        for exit in &mut cache.exits[first_exit..] {
            (exit.extent.used, exit.inputs) = (extent.used.clone(), inputs);
        }
        // What only the link needs is fetched last, because many runs take an exit before that.
        if self.inputs != inputs {
            let entry = Entry::new(&Extent::default(), self.inputs.without(inputs), start);
            body.insert(length, cache.add_entry(entry));
        }
        let parent = &cache.exits[usize::from(start)];
        if self.depth == 0 || parent.extent.used != extent.used || parent.inputs != inputs {
            let entry = Entry::new(&extent, inputs.without(parent.inputs), start);
            body.insert(0, cache.add_entry(entry));
        }
        let kept = self.inputs.iter().filter(|&it| stacks.keeps(it));
        let kept = kept.fold(InputSet::default(), InputSet::with);
        let link = Link { extent: extent.clone(), spills, kept };
        let label = cache.add_trace(&body, link, pc, self.steps);
        Root { label, extent, inputs, overwritten }
    }
}

/// A byte operation leaves a high byte of zero.
pub fn result_bytes(register: Register, is_short: bool) -> Short {
    match is_short {
        true => [Byte::High(Value::of(register)), Byte::Low(Value::of(register))],
        false => [Byte::Constant(0), Byte::Whole(register)],
    }
}
