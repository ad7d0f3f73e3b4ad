//! Builds an act's instructions, and matches the patterns that passes look for.

use ublc_source::Span;

use super::{
    Act, AddressedObject, Binary, BlockId, Instruction, IrOp, Literal, Operands, Range, Size,
};
use super::{SlotId, Statics, Value};

impl Act {
    /// Makes an instruction that no block lists yet.
    pub fn create(
        &mut self,
        op: IrOp,
        operands: &[Value],
        size: Option<Size>,
        span: Span,
    ) -> Value {
        let operands = Operands::from_slice(operands);
        self.values.push(Instruction {
            op,
            operands,
            size,
            span,
            range: None,
            extent: None,
            is_speculative: false,
        })
    }

    pub fn create_binary(&mut self, op: Binary, left: Value, right: Value, span: Span) -> Value {
        let size = op.result_size(self.size(left));
        self.create(IrOp::Binary(op), &[left, right], Some(size), span)
    }

    /// Adds an instruction to the end of a block.
    pub fn append(
        &mut self,
        block: BlockId,
        op: IrOp,
        operands: &[Value],
        size: Option<Size>,
        span: Span,
    ) -> Value {
        let value = self.create(op, operands, size, span);
        self[block].body.push(value);
        value
    }

    /// The same for an operation, which gets the source of the block's exit.
    pub fn append_binary(
        &mut self,
        block: BlockId,
        op: Binary,
        left: Value,
        right: Value,
    ) -> Value {
        let value = self.create_binary(op, left, right, self[block].span);
        self[block].body.push(value);
        value
    }

    /// Equal literals are one value, so they can be compared by id.
    pub fn literal(&mut self, literal: Literal, size: Size) -> Value {
        if let Some(&value) = self.literals.get(&(literal, size)) {
            return value;
        }
        let value = self.create(IrOp::Literal(literal), &[], Some(size), self.span);
        self.literals.insert((literal, size), value);
        value
    }

    pub fn number(&mut self, number: u16, size: Size) -> Value {
        self.literal(Literal::Number(number & size.mask()), size)
    }

    pub fn address(&mut self, object: AddressedObject, offset: u16) -> Value {
        self.literal(Literal::Address(object, offset), Size::Short)
    }

    /// The sum of a literal and a value, if that is a literal too.
    pub fn literal_sum(
        &self,
        literal: Literal,
        value: Value,
        statics: &Statics,
    ) -> Option<Literal> {
        let (base, number) = match (literal, self.as_literal(value)?) {
            (base, Literal::Number(number)) | (Literal::Number(number), base) => (base, number),
            _ => return None,
        };
        base.plus(number, self.size(value), |object| self.object_size(object, statics))
    }

    pub fn size(&self, value: Value) -> Size {
        self[value].size.expect("an instruction that is used as a value has a result")
    }

    pub fn as_literal(&self, value: Value) -> Option<Literal> {
        match self[value].op {
            IrOp::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    pub fn is_literal(&self, value: Value) -> bool {
        self.as_literal(value).is_some()
    }

    pub fn as_number(&self, value: Value) -> Option<u16> {
        match self[value].op {
            IrOp::Literal(Literal::Number(number)) => Some(number),
            _ => None,
        }
    }

    /// The slot and the offset, if the value is a literal address in a local variable.
    pub fn as_slot_address(&self, value: Value) -> Option<(SlotId, u16)> {
        match self.as_literal(value)? {
            Literal::Address(AddressedObject::Slot(slot), offset) => Some((slot, offset)),
            _ => None,
        }
    }

    pub fn as_binary(&self, value: Value) -> Option<(Binary, Value, Value)> {
        match (self[value].op, self[value].operands.as_slice()) {
            (IrOp::Binary(op), &[left, right]) => Some((op, left, right)),
            _ => None,
        }
    }

    /// The parts of `x op number`.
    pub fn as_with_number(&self, value: Value) -> Option<(Binary, Value, u16)> {
        let (op, left, right) = self.as_binary(value)?;
        Some((op, left, self.as_number(right)?))
    }

    /// `x` and `n` such that the value is `x + n`.
    pub fn split_constant_offset(&self, value: Value) -> (Value, u16) {
        match self.as_with_number(value) {
            Some((Binary::Add, base, addend)) => (base, addend),
            _ => (value, 0),
        }
    }

    /// The address and size of a load or a store.
    pub fn access(&self, value: Value) -> Option<(Value, Size)> {
        match (self[value].op, self[value].operands.as_slice()) {
            (IrOp::Load(_), &[address]) => Some((address, self.size(value))),
            (IrOp::Store(_), &[stored, address]) => Some((address, self.size(stored))),
            _ => None,
        }
    }

    /// If a test compares `x` or `x + n` with a number: `x`, and where it lies if the test holds.
    fn as_range_test(&self, test: Value) -> Option<(Value, Range)> {
        let (op, operand, number) = self.as_with_number(test)?;
        let size = self.size(operand);
        let range = match op {
            Binary::Equal => Range::only(number, size),
            Binary::NotEqual => Range::only(number, size).complement()?,
            Binary::Less => Range::between(number, size.mask(), size).complement()?,
            Binary::Greater => Range::between(0, number, size).complement()?,
            _ => return None,
        };
        let (value, addend) = self.split_constant_offset(operand);
        Some((value, range.plus(addend.wrapping_neg())))
    }

    /// The same, but where `x` is on the edge with this index of a branch on the test.
    pub fn range_on_edge(&self, test: Value, index: usize) -> Option<(Value, Range)> {
        let (value, holds) = self.as_range_test(test)?;
        Some((value, if index == 0 { holds } else { holds.complement()? }))
    }
}
