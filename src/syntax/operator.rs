//! The infix and prefix operators. Their precedence is in the grammar.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}

impl Op {
    #[rustfmt::skip]
    pub const ALL: [Op; 18] = {
        use Op::*;
        [
            Add, Subtract, Multiply, Divide, Remainder, BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight,
            Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or,
        ]
    };

    pub fn is_shift(self) -> bool {
        matches!(self, Op::ShiftLeft | Op::ShiftRight)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Op::And | Op::Or)
    }

    pub fn is_comparison(self) -> bool {
        use Op::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Op::Add => "+",
            Op::Subtract => "-",
            Op::Multiply => "*",
            Op::Divide => "/",
            Op::Remainder => "%",
            Op::BitAnd => "&",
            Op::BitOr => "|",
            Op::BitXor => "^",
            Op::ShiftLeft => "<<",
            Op::ShiftRight => ">>",
            Op::Equal => "==",
            Op::NotEqual => "!=",
            Op::Less => "<",
            Op::LessOrEqual => "<=",
            Op::Greater => ">",
            Op::GreaterOrEqual => ">=",
            Op::And => "&&",
            Op::Or => "||",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prefix {
    Negate,
    Not,
    Complement,
    Dereference,
    AddressOf,
}

impl Prefix {
    pub const ALL: [Prefix; 5] =
        [Prefix::Negate, Prefix::Not, Prefix::Complement, Prefix::Dereference, Prefix::AddressOf];

    pub fn symbol(self) -> &'static str {
        match self {
            Prefix::Negate => "-",
            Prefix::Not => "!",
            Prefix::Complement => "~",
            Prefix::Dereference => "*",
            Prefix::AddressOf => "&",
        }
    }
}
