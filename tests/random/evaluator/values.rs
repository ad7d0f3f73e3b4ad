//! Values, and what the operators and casts do to them.

use super::types::Type;
use super::unsupported;

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: Type,
    /// An aggregate's number is its address, because it is copied only when it is stored.
    pub number: i64,
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Value {
    pub const VOID: Value = Value { ty: Type::Void, number: 0 };

    pub fn exact(number: i64) -> Value {
        Value { ty: Type::Exact, number }
    }

    pub fn bool(is_true: bool) -> Value {
        Value { ty: Type::Bool, number: is_true.into() }
    }

    pub fn wrapped(ty: Type, number: i64) -> Value {
        Value { number: ty.wrap(number), ty }
    }

    pub fn slice(element: Type, address: i64, length: i64) -> Value {
        Value { ty: Type::Slice(element.into()), number: address << 16 | length }
    }

    /// Returns the element type, the address and the length of a sequence. A pointer has no length.
    pub fn elements(&self) -> (Type, i64, Option<i64>) {
        match &self.ty {
            Type::Array(element, length) => (Type::clone(element), self.number, Some(*length)),
            Type::Text(length) => (Type::U8, self.number, Some(*length)),
            Type::Slice(element) => {
                (Type::clone(element), self.number >> 16, Some(self.number & 0xffff))
            }
            Type::Pointer(target) => (Type::clone(target), self.number, None),
            ty => unsupported(format!("the elements of {ty:?}")),
        }
    }

    /// Returns the number of an index, a shift's count or a pointer's offset.
    pub fn integer(&self) -> i64 {
        if !self.ty.is_integer() && !self.ty.is_exact() && !matches!(self.ty, Type::Enum(_)) {
            unsupported(format!("{self:?} as an integer"));
        }
        self.number
    }

    /// Gives the value to a variable, a parameter, a result or an operator that needs a `ty`.
    pub fn convert(self, ty: &Type) -> Value {
        let is_allowed = match (&self.ty, ty) {
            (Type::Exact | Type::Character, _) => {
                (ty.is_integer() || ty.is_exact()) && ty.wrap(self.number) == self.number
            }
            // Only `~` and `<<` make such a value, and they give the same bits if it wraps late.
            (&Type::Inexact(wide), _) if ty.is_integer() => {
                return Value::wrapped(ty.clone(), if ty.size() == 4 { wide } else { self.number });
            }
            (Type::Array(..) | Type::Text(_), Type::Slice(_)) => {
                let (element, address, length) = self.elements();
                return Value::slice(element, address, length.unwrap_or(0)).convert(ty);
            }
            (Type::Text(_), Type::Pointer(target)) => **target == Type::U8,
            (Type::Array(element, _), Type::Pointer(target)) => element == target,
            _ => self.ty == *ty,
        };
        if !is_allowed {
            unsupported(format!("{self:?} where {ty:?} is needed"));
        }
        Value { ty: ty.clone(), number: self.number }
    }

    pub fn cast(self, ty: &Type) -> Value {
        let is_number = |ty: &Type| ty.is_integer() || matches!(ty, Type::Enum(_));
        if !(is_number(&self.ty) || self.ty.is_exact() || self.ty == Type::Bool) || !is_number(ty) {
            unsupported(format!("a cast of {self:?} to {ty:?}"));
        }
        Value::wrapped(ty.clone(), self.number)
    }

    pub fn negate(self) -> Value {
        binary(Value::exact(0), Operator::Subtract, self)
    }

    pub fn complement(self) -> Value {
        match self.ty.is_exact() {
            true => Value { ty: Type::Inexact(!self.number), number: !self.number },
            false => Value::wrapped(self.ty, !self.number),
        }
    }
}

/// Returns the one type that two operands get. An untyped operand takes the type of the other.
pub fn common_type(left: &Value, right: &Value) -> Type {
    match (left.ty.is_untyped(), right.ty.is_untyped()) {
        (false, _) => left.ty.clone(),
        (true, false) => right.ty.clone(),
        (true, true) => Type::Exact,
    }
}

/// Applies an operator. The interpreter handles `&&` and `||`, which may skip an operand.
pub fn binary(left: Value, operator: Operator, right: Value) -> Value {
    use Operator::*;
    match (&left.ty, operator, &right.ty) {
        (Type::Pointer(target), Subtract, Type::Pointer(_)) => {
            Value::wrapped(Type::U16, Type::U16.wrap(left.number - right.number) / target.size())
        }
        (Type::Pointer(target), Add, _) => {
            Value::wrapped(left.ty.clone(), left.number + right.integer() * target.size())
        }
        (Type::Pointer(target), Subtract, _) => {
            Value::wrapped(left.ty.clone(), left.number - right.integer() * target.size())
        }
        (Type::Exact, ShiftLeft, Type::U8 | Type::U16 | Type::U32) => {
            let [narrow, wide] = [16, 32].map(|bits| left.number << (right.number % bits));
            Value { ty: Type::Inexact(wide), number: narrow }
        }
        (ty, ShiftLeft | ShiftRight, _) if ty.is_integer() => {
            let count = right.integer() % if ty.size() == 4 { 32 } else { 16 };
            let number = if matches!(operator, ShiftLeft) {
                left.number << count
            } else {
                left.number >> count
            };
            Value::wrapped(left.ty, number)
        }
        _ => {
            let ty = common_type(&left, &right);
            let (x, y) = (left.convert(&ty).number, right.convert(&ty).number);
            match operator {
                Add => Value::wrapped(ty, x + y),
                Subtract => Value::wrapped(ty, x - y),
                Multiply => Value::wrapped(ty, x.wrapping_mul(y)),
                // Rust also rounds toward zero, and gives a remainder the sign of `x`.
                Divide => Value::wrapped(ty, if y == 0 { 0 } else { x / y }),
                Remainder => Value::wrapped(ty, if y == 0 { x } else { x % y }),
                BitAnd => Value::wrapped(ty, x & y),
                BitXor => Value::wrapped(ty, x ^ y),
                BitOr => Value::wrapped(ty, x | y),
                Equal => Value::bool(x == y),
                NotEqual => Value::bool(x != y),
                Less => Value::bool(x < y),
                LessOrEqual => Value::bool(x <= y),
                Greater => Value::bool(x > y),
                GreaterOrEqual => Value::bool(x >= y),
                ShiftLeft | ShiftRight | And | Or => unsupported(format!("{operator:?} in {ty:?}")),
            }
        }
    }
}
