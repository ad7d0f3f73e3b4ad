//! Builds the operations of one trace. It folds constants, remembers what variables hold, and fuses
//! an addition with the load or store after it, and a comparison with its guard.

use super::cache::{Cache, Exit};
use super::code::{Kind, Label, Operation, TRANSFERS};
use super::stacks::{Byte, Extent, Short, Slot, Stacks, Temporary, constant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Constant(u16),
    Register(Temporary),
}

#[derive(Clone, Copy)]
struct Pending {
    operation: Operation,
    is_short: bool,
    operands: [u16; 6],
    /// The register that it leaves in the accumulator.
    result: Option<Temporary>,
}

/// A value that moves between a stack and a register.
#[derive(Clone, Copy)]
struct Transfer {
    slot: Slot,
    is_short: bool,
    register: u16,
}

pub struct Builder<'a> {
    cache: &'a mut Cache,
    pub stacks: Stacks,
    pub pc: Short,
    /// The instructions and the side traces since the start of the root trace.
    pub steps: u16,
    pub depth: u8,
    /// The exit that this trace continues, and the part of the stacks that is checked there.
    parent: Option<(Label, Extent)>,
    temporaries: Temporary,
    fetches: Vec<Transfer>,
    body: Vec<Pending>,
    /// The bytes of memory whose values are known.
    variables: Vec<(u16, Byte)>,
}

impl<'a> Builder<'a> {
    pub fn root(cache: &'a mut Cache, pc: u16) -> Builder<'a> {
        Builder {
            cache,
            stacks: Stacks::new(Extent::default(), &[]),
            pc: constant(pc),
            steps: 0,
            depth: 0,
            parent: None,
            temporaries: 0,
            fetches: Vec::new(),
            body: Vec::with_capacity(64),
            variables: Vec::new(),
        }
    }

    pub fn side(cache: &'a mut Cache, label: Label) -> Builder<'a> {
        let exit = cache.exit(label).clone();
        Builder {
            stacks: Stacks::new(exit.extent.clone(), cache.changes_of(&exit)),
            pc: exit.pc,
            steps: exit.steps,
            depth: exit.depth + 1,
            parent: Some((label, exit.extent)),
            temporaries: exit.temporaries,
            ..Builder::root(cache, 0)
        }
    }

    /// Returns whether there is room for one more instruction, and then for the trace's end. Each
    /// byte that has changed may need a register there.
    pub fn has_room(&self) -> bool {
        let bytes: usize = self.stacks.extent.used.iter().map(|it| it.len()).sum();
        self.stacks.has_room() && usize::from(self.temporaries) + bytes + 32 < Temporary::MAX.into()
    }

    fn temporary(&mut self) -> Temporary {
        self.temporaries += 1;
        self.temporaries - 1
    }

    pub fn register(&mut self, value: Value) -> u16 {
        match value {
            Value::Constant(value) => self.cache.constant_register(value),
            Value::Register(register) => register.into(),
        }
    }

    pub fn emit(&mut self, operation: Operation, is_short: bool, given: &[u16]) {
        let mut operands = [0; 6];
        operands[..given.len()].copy_from_slice(given);
        self.body.push(Pending { operation, is_short, operands, result: None });
    }

    fn emit_with_result(&mut self, operation: Operation, is_short: bool, given: &[u16]) -> Short {
        let result = self.temporary();
        self.emit(operation, is_short, given);
        self.body.last_mut().expect("it was just added").result = Some(result);
        bytes_of(Value::Register(result), is_short)
    }

    // From bytes to registers.

    fn fetch(&mut self, slot: Slot, is_short: bool) -> Value {
        let known = self.fetches.iter().find(|it| it.slot == slot && it.is_short == is_short);
        Value::Register(known.map(|it| it.register as Temporary).unwrap_or_else(|| {
            let register = self.temporary();
            self.fetches.push(Transfer { slot, is_short, register: register.into() });
            register
        }))
    }

    /// Returns a value whose low byte is `byte`. Its high byte may be anything.
    pub fn low(&mut self, byte: Byte) -> Value {
        match byte {
            Byte::Constant(value) => Value::Constant(value.into()),
            Byte::Initial(slot) => self.fetch(slot, false),
            Byte::Whole(register) | Byte::Low(register) => Value::Register(register),
            Byte::High(it) => self.apply(Operation::Shift, Value::Register(it), Value::Constant(8)),
        }
    }

    /// Returns the value of a short, if that takes no operation.
    fn ready(&mut self, short: Short) -> Option<Value> {
        Some(match short {
            [Byte::Constant(high), Byte::Constant(low)] => {
                Value::Constant(u16::from_be_bytes([high, low]))
            }
            [Byte::High(high), Byte::Low(low)] if high == low => Value::Register(low),
            [Byte::Initial(high), Byte::Initial(low)] if high == low.under() => {
                self.fetch(low, true)
            }
            [Byte::Constant(0), low @ (Byte::Whole(_) | Byte::Initial(_))] => self.low(low),
            _ => return None,
        })
    }

    pub fn value(&mut self, short: Short) -> Value {
        self.ready(short).unwrap_or_else(|| match (short, self.low(short[1])) {
            ([Byte::Constant(0), Byte::High(_)], low) => low,
            ([high, _], low) => {
                let high = self.low(high);
                self.apply(Operation::Join, high, low)
            }
        })
    }

    fn apply(&mut self, operation: Operation, left: Value, right: Value) -> Value {
        let short = self.compute(operation, true, left, right);
        self.value(short)
    }

    pub fn compute(
        &mut self,
        operation: Operation,
        is_short: bool,
        left: Value,
        right: Value,
    ) -> Short {
        if let (Value::Constant(left), Value::Constant(right)) = (left, right) {
            return bytes_of(Value::Constant(operation.compute(left, right)), is_short);
        }
        let operands = [self.temporaries.into(), self.register(left), self.register(right)];
        self.emit_with_result(operation, is_short, &operands)
    }

    // Exits.

    /// Makes an exit from this point, at which the machine goes on from `pc`.
    pub fn exit(&mut self, pc: Short) -> Label {
        let start = self.cache.changes.len() as u32;
        self.stacks.changes().for_each(|it| self.cache.changes.push(it));
        self.cache.add_exit(Exit {
            pc,
            steps: self.steps,
            extent: self.stacks.extent.clone(),
            changes: start..self.cache.changes.len() as u32,
            temporaries: self.temporaries,
            depth: self.depth,
            guard: None,
            heat: 0,
        })
    }

    pub fn guard(&mut self, operation: Operation, left: Value, right: Value, exit_pc: Short) {
        let operands = [self.exit(exit_pc), self.register(left), self.register(right)];
        self.emit(operation, true, &operands);
    }

    /// Exits to `exit_pc` unless `short` has the value that it had when the trace was recorded.
    pub fn expect(&mut self, short: Short, expected: u16, exit_pc: Short) {
        if let value @ Value::Register(_) = self.value(short) {
            self.guard(Operation::ExitIfNotEqual, value, Value::Constant(expected), exit_pc);
        }
    }

    /// Exits to `exit_pc` unless the condition is as it was when the trace was recorded.
    pub fn expect_condition(&mut self, condition: Byte, was_true: bool, exit_pc: Short) {
        use Operation::*;
        let comparison = self.body.pop_if(|it| {
            matches!(it.operation, Equal | NotEqual | Less)
                && it.result.map(Byte::Whole) == Some(condition)
                // A jump's target could be made from the flag.
                && !exit_pc.iter().chain(&self.pc).any(|&it| it == condition)
        });
        let Some(Pending { operation, operands: [_, left, right, ..], .. }) = comparison else {
            if let value @ Value::Register(_) = self.value([Byte::Constant(0), condition]) {
                let operation = if was_true { ExitIfEqual } else { ExitIfNotEqual };
                self.guard(operation, value, Value::Constant(0), exit_pc);
            }
            return;
        };
        // The flag is never computed. It is a constant on each side of the guard.
        let [staying, leaving] = [was_true, !was_true].map(|it| Byte::Constant(it.into()));
        let start = self.cache.changes.len();
        let exit = self.exit(exit_pc);
        let changes = self.cache.changes[start..].iter_mut();
        changes.filter(|it| it.1 == condition).for_each(|it| it.1 = leaving);
        self.stacks.replace(condition, staying);
        let operation = match (operation, was_true) {
            (Less, true) => ExitIfNotLess,
            (Less, false) => ExitIfLess,
            (Equal, true) | (NotEqual, false) => ExitIfNotEqual,
            _ => ExitIfEqual,
        };
        self.emit(operation, true, &[exit, left, right]);
    }

    // Memory.

    /// Returns `sum, left, right` for an address. The register after the sum is the next free one.
    fn sum(&mut self, address: Temporary) -> [u16; 3] {
        let is_sum = |it: &mut Pending| {
            it.operation == Operation::Add && it.is_short && it.result == Some(address)
        };
        match self.body.pop_if(|it| is_sum(it) && address + 1 == self.temporaries) {
            Some(Pending { operands: [sum, left, right, ..], .. }) => [sum, left, right],
            None => [self.temporary().into(), address.into(), self.register(Value::Constant(0))],
        }
    }

    pub fn load(&mut self, address: Value, is_short: bool) -> Short {
        let address = match address {
            Value::Constant(address) => address,
            Value::Register(address) => {
                let operands = self.sum(address);
                return self.emit_with_result(Operation::Load, is_short, &operands);
            }
        };
        let known = |address| self.variables.iter().find(|it| it.0 == address).map(|it| it.1);
        match (known(address), known(address.wrapping_add(1))) {
            (Some(byte), _) if !is_short => [Byte::Constant(0), byte],
            (Some(high), Some(low)) => [high, low],
            _ => {
                let operands = [self.temporaries.into(), address];
                let value = self.emit_with_result(Operation::LoadVariable, is_short, &operands);
                self.remember(address, is_short, value);
                value
            }
        }
    }

    fn remember(&mut self, address: u16, is_short: bool, value: Short) {
        self.variables.retain(|it| it.0.wrapping_sub(address) > is_short.into());
        let bytes = value[usize::from(!is_short)..].iter().zip(0..);
        self.variables.extend(bytes.map(|(&byte, index)| (address.wrapping_add(index), byte)));
    }

    pub fn operand(&mut self, value: Short, is_short: bool) -> u16 {
        let value = if is_short { self.value(value) } else { self.low(value[1]) };
        self.register(value)
    }

    /// A store to an address that is not constant exits if it has changed translated code.
    pub fn store(&mut self, address: Value, is_short: bool, value: Short) {
        let register = self.operand(value, is_short);
        match address {
            Value::Constant(address) => {
                self.emit(Operation::StoreVariable, is_short, &[address, register]);
                self.remember(address, is_short, value);
            }
            Value::Register(address) => {
                let [sum, left, right] = self.sum(address);
                let exit = self.exit(self.pc);
                self.emit(Operation::Store, is_short, &[sum, left, register, right, exit]);
                self.forget_variables();
            }
        }
    }

    /// A device, or a store to a computed address, may write to any variable.
    pub fn forget_variables(&mut self) {
        self.variables.clear();
    }

    /// Returns a register for a result that does not pass through the accumulator.
    pub fn device_result(&mut self, is_short: bool) -> (u16, Short) {
        let register = self.temporary();
        (register.into(), bytes_of(Value::Register(register), is_short))
    }

    // The end of the trace.

    fn spills(&mut self) -> Vec<Transfer> {
        let changes: Vec<(Slot, Byte)> = self.stacks.changes().collect();
        let (mut rest, mut spills) = (&changes[..], Vec::new());
        let mut deeper = None;
        while let [(slot, byte), others @ ..] = rest {
            let next = others.first().filter(|it| it.0.under() == *slot);
            // The low byte of one short may be followed by the high byte of another.
            let pair = next.and_then(|&(slot, low)| Some((slot, self.ready([*byte, low])?)));
            let (slot, value) = pair.unwrap_or_else(|| (*slot, self.low(*byte)));
            // A byte may be written as a short, if a later short writes over the other half.
            let is_short = pair.is_some() || deeper == Some(slot.under());
            spills.push(Transfer { slot, is_short, register: self.register(value) });
            deeper = is_short.then_some(slot);
            rest = &others[usize::from(pair.is_some())..];
        }
        spills.reverse();
        spills
    }

    /// Writes the trace into the cache, and returns its label.
    pub fn finish(mut self) -> Label {
        let pc = self.operand(self.pc, true);
        let (spills, cache, extent) = (self.spills(), self.cache, self.stacks.extent);
        let label = cache.end;
        if self.parent.as_ref().is_none_or(|(_, checked)| checked.used != extent.used) {
            let [[lowest, span], returns] = [0, 1].map(|stack| extent.allowed_tops(stack));
            let operands = [self.parent.map_or(0, |it| it.0), lowest, span, returns[0], returns[1]];
            cache.append(Kind::new(Operation::CheckStacks, false, 0), &operands);
        }
        append_transfers(cache, [Operation::FetchWorking, Operation::FetchReturn], &self.fetches);
        let mut accumulator = None;
        for Pending { operation, is_short, mut operands, result } in self.body {
            use Operation::*;
            if let ExitIfEqual | ExitIfNotEqual | ExitIfLess | ExitIfNotLess = operation {
                let (guard, exit) = (cache.end, cache.exit(operands[0]));
                // The whole trace has been checked, so a side trace may use as much of the stacks.
                (exit.guard, exit.extent.used) = (Some(guard), extent.used.clone());
            }
            let is_symmetric = matches!(operation, Add | Multiply | And | Or | Xor | Load)
                || matches!(operation, Equal | NotEqual | ExitIfEqual | ExitIfNotEqual);
            if is_symmetric && accumulator == Some(operands[2]) {
                operands.swap(1, 2);
            }
            let bit = |index: usize| u8::from(accumulator == Some(operands[index]));
            let mode = match operation {
                LoadVariable | Input | Output => 0,
                StoreVariable | Check | Probe => bit(1),
                _ if bit(1) == 1 => 1,
                _ => bit(2) << 1,
            };
            let kind = Kind::new(operation, is_short, mode);
            cache.append(kind, &operands[..if kind.length() == 1 { 3 } else { 6 }]);
            accumulator = match operation {
                // The translator may finish these, and it does not keep the accumulator.
                Input | Output | Check | Probe => None,
                _ => result.map(u16::from).or(accumulator),
            };
        }
        append_transfers(cache, [Operation::SpillWorking, Operation::SpillReturn], &spills);
        let [working, returns] = extent.tops.map(|it| it as u16);
        cache.append(Kind::new(Operation::Link, false, 0), &[self.steps, pc, working, returns]);
        label
    }
}

/// A byte has a high byte of zero.
fn bytes_of(value: Value, is_short: bool) -> Short {
    match value {
        Value::Constant(value) => constant(if is_short { value } else { value & 0xff }),
        Value::Register(register) if is_short => [Byte::High(register), Byte::Low(register)],
        Value::Register(register) => [Byte::Constant(0), Byte::Whole(register)],
    }
}

fn append_transfers(cache: &mut Cache, operations: [Operation; 2], transfers: &[Transfer]) {
    let mut words = Vec::with_capacity(2 * transfers.len());
    for (stack, is_short) in [(0, false), (0, true), (1, false), (1, true)] {
        let group = transfers.iter().filter(|it| (it.slot.stack, it.is_short) == (stack, is_short));
        words.clear();
        words.extend(group.flat_map(|it| [it.slot.offset as u16, it.register]));
        for pairs in words.chunks(2 * TRANSFERS) {
            let operands: [u16; 2 * TRANSFERS] =
                std::array::from_fn(|it| pairs[it.min(pairs.len() - 2 + it % 2)]);
            cache.append(Kind::new(operations[usize::from(stack)], is_short, 0), &operands);
        }
    }
}
