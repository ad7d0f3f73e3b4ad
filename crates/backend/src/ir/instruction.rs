//! Three-address instructions. Each defines at most one value, and is named by it.

use smallvec::SmallVec;
use ublc_source::Span;

use super::{ActId, AssemblyId, DataId, Extent, ProbeId, Range, SlotId};

index_vec::define_index_type! {
    /// An instruction of one act, and the value that it computes.
    pub struct Value = u32;
}

/// The size of a value. The IR has no other types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Byte,
    Short,
}

impl Size {
    /// The size of a scalar that takes this many bytes.
    pub fn of(bytes: u16) -> Size {
        if bytes == 1 { Size::Byte } else { Size::Short }
    }

    pub fn bytes(self) -> u16 {
        match self {
            Size::Byte => 1,
            Size::Short => 2,
        }
    }

    /// All ones: the largest value, and also -1.
    pub fn mask(self) -> u16 {
        match self {
            Size::Byte => 0xff,
            Size::Short => 0xffff,
        }
    }

    pub fn sign_bit(self) -> u16 {
        self.mask() / 2 + 1
    }

    pub fn signed(self, bits: u16) -> i16 {
        match self {
            Size::Byte => i16::from(bits as i8),
            Size::Short => bits as i16,
        }
    }
}

/// Something that has an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AddressedObject {
    Data(DataId),
    Slot(SlotId),
    Act(ActId),
}

/// A value that needs no computing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Number(u16),
    /// The offset is in the object or just past it: Uxntal has no arithmetic on labels, so each
    /// offset needs a place for a label of its own.
    Address(AddressedObject, u16),
}

impl Literal {
    /// The sum with a number, unless it would leave the object that the literal points into.
    pub fn plus(
        self,
        number: u16,
        size: Size,
        size_of: impl Fn(AddressedObject) -> u16,
    ) -> Option<Literal> {
        match self {
            Literal::Number(own) => Some(Literal::Number(own.wrapping_add(number) & size.mask())),
            Literal::Address(object, at) => {
                let at = at.wrapping_add(number);
                (at <= size_of(object)).then_some(Literal::Address(object, at))
            }
        }
    }

    /// How far it is from an `origin`, if that is known.
    pub fn distance_from(self, origin: Literal) -> Option<u16> {
        match (origin, self) {
            (Literal::Number(a), Literal::Number(b)) => Some(b.wrapping_sub(a)),
            (Literal::Address(x, a), Literal::Address(y, b)) if x == y => Some(b.wrapping_sub(a)),
            _ => None,
        }
    }
}

/// Operators are unsigned unless their name says otherwise. A shift's count is a byte. It is below
/// 16 for a right shift, and is taken modulo 16 for a left shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    /// The high 16 bits of the product of two shorts.
    MultiplyHigh,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    Greater,
    SignedDivide,
    SignedRemainder,
    SignedShiftRight,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        matches!(self, Binary::Equal | Binary::NotEqual | Binary::Less | Binary::Greater)
    }

    pub fn result_size(self, left: Size) -> Size {
        if self.is_comparison() { Size::Byte } else { left }
    }

    /// The operator that gives the same result from swapped operands.
    pub fn mirrored(self) -> Option<Binary> {
        use Binary::*;
        match self {
            Add | Multiply | MultiplyHigh | And | Or | Xor | Equal | NotEqual => Some(self),
            Less => Some(Greater),
            Greater => Some(Less),
            _ => None,
        }
    }

    /// What the machine computes for operands of `size`.
    pub fn apply(self, size: Size, a: u16, b: u16) -> u16 {
        let signed_quotient = || match size.signed(b) {
            0 => 0,
            divisor => size.signed(a).wrapping_div(divisor) as u16,
        };
        let result = match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::MultiplyHigh => ((u32::from(a) * u32::from(b)) >> 16) as u16,
            Binary::Divide => a.checked_div(b).unwrap_or(0),
            Binary::Remainder => a.checked_rem(b).unwrap_or(a),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::ShiftLeft => a << (b & 15),
            Binary::ShiftRight => a >> (b & 15),
            Binary::Equal => u16::from(a == b),
            Binary::NotEqual => u16::from(a != b),
            Binary::Less => u16::from(a < b),
            Binary::Greater => u16::from(a > b),
            Binary::SignedDivide => signed_quotient(),
            Binary::SignedRemainder => a.wrapping_sub(signed_quotient().wrapping_mul(b)),
            Binary::SignedShiftRight => (size.signed(a) >> (b & 15)) as u16,
        };
        result & size.mask()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PrintStream {
    Output,
    Error,
}

impl PrintStream {
    pub fn port(self) -> u8 {
        match self {
            PrintStream::Output => 0x18,
            PrintStream::Error => 0x19,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PrintFormat {
    Unsigned,
    Signed,
    HexByte,
    HexShort,
    Bool,
    Text,
    /// These two take the halves of a 32-bit number.
    WideUnsigned,
    WideSigned,
    /// Operands: an address and a length.
    Bytes,
    /// Operands: the address of some texts that follow each other, and a byte that selects one.
    NthText,
}

/// An operation on 32-bit numbers that is too long to be written out at each use. A number is two
/// operands, with the high half first. A shift's count is a byte, and is taken modulo 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WideOperation {
    Divide,
    SignedDivide,
    Remainder,
    SignedRemainder,
    ShiftLeft,
    ShiftRight,
}

/// Work that a run-time routine does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    Print(PrintFormat, PrintStream),
    Getc,
    Eof,
    /// Operands: source, destination, length.
    Copy,
    /// Operands: destination, length.
    Clear,
    /// Writes a text to the error port and ends the program with status 1.
    Fail,
    /// Its result is the high half, and a [`IrOp::SecondResult`] follows it.
    Wide(WideOperation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IrOp {
    /// Belongs to no block, and is pushed wherever it is used.
    Literal(Literal),
    /// A block's parameter: each edge into the block passes a value for it.
    Parameter,
    Binary(Binary),
    /// Turns 0 into 1 and 1 into 0.
    Not,
    /// A byte to a short, with a zero in front.
    Widen,
    /// A short's low byte.
    Narrow,
    /// A short's high byte.
    High,
    /// A short, from its high byte and its low byte.
    Join,
    /// A copy of the operand. Only the code generator makes one, to give a value a second location.
    Copy,
    /// Operand: the address, which may be a single byte if it is in the zero page. Holds the object
    /// that it is in, where that is known.
    Load(Option<AddressedObject>),
    /// Operands: the value, then the address.
    Store(Option<AddressedObject>),
    Input(u8),
    Output(u8),
    Call(ActId),
    /// Operands: the arguments, then the act's address.
    CallIndirect,
    Service(Service),
    /// Operands: the arguments of a raw body.
    Assembly(AssemblyId),
    /// The second short that the instruction directly before it gives: the low half of a 32-bit
    /// number, or the length of a slice.
    SecondResult,
    /// Shows its operand, if it has one, to the monitor. If it has a result, that is the operand.
    Probe(ProbeId),
}

impl IrOp {
    /// Whether the result depends on the operands alone, and nothing else happens.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            IrOp::Binary(_)
                | IrOp::Not
                | IrOp::Widen
                | IrOp::Narrow
                | IrOp::High
                | IrOp::Join
                | IrOp::Copy
        )
    }

    pub fn is_call(self) -> bool {
        matches!(self, IrOp::Call(_) | IrOp::CallIndirect)
    }

    /// Whether the instruction must run even if its result is not used.
    pub fn has_effect(self) -> bool {
        !self.is_pure() && !matches!(self, IrOp::Literal(_) | IrOp::Parameter | IrOp::Load(_))
    }

    /// Whether it may write to memory at addresses that the compiler does not know.
    pub fn may_write_anywhere(self) -> bool {
        match self {
            IrOp::Service(service) => matches!(service, Service::Copy | Service::Clear),
            IrOp::Output(port) => {
                port != PrintStream::Output.port() && port != PrintStream::Error.port()
            }
            IrOp::Call(_) | IrOp::CallIndirect | IrOp::Assembly(_) => true,
            _ => false,
        }
    }
}

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: IrOp,
    pub operands: Operands,
    /// The size of the result, if there is one.
    pub size: Option<Size>,
    pub span: Span,
    /// For a parameter, a range that all its arguments were found to lie in.
    pub range: Option<Range>,
    /// For a load or a store, the part of an object that it must stay in.
    pub extent: Option<Extent>,
    /// Whether it was moved to where it runs even if the program would have skipped it.
    pub is_speculative: bool,
}
