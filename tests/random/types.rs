//! The types that random programs use.

use std::fmt;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Int {
    U8,
    U16,
    I8,
    I16,
    U32,
    I32,
}

impl Int {
    /// Those of 32 bits come last.
    pub const ALL: [Int; 6] = [Int::U8, Int::U16, Int::I8, Int::I16, Int::U32, Int::I32];

    pub fn is_wide(self) -> bool {
        matches!(self, Int::U32 | Int::I32)
    }

    pub fn values(self) -> RangeInclusive<i64> {
        match self {
            Int::U8 => 0..=255,
            Int::U16 => 0..=65535,
            Int::I8 => -128..=127,
            Int::I16 => -32768..=32767,
            Int::U32 => 0..=u32::MAX.into(),
            Int::I32 => i32::MIN.into()..=i32::MAX.into(),
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["u8", "u16", "i8", "i16", "u32", "i32"][*self as usize])
    }
}

/// Enums and structs, as every program declares them. `Mode` counts from 0, and `Key` has gaps.
pub const DECLARATIONS: &str = "\
enum Mode { A, B, C, D }
enum Key { A = 3, B, C = 77, D = 255 }
struct Pair { low: u8, wide: u16, signed: i8 }
struct Record { flag: bool, pair: Pair, bytes: [4]u8, total: i16, mode: Mode, count: u32 }";

pub const MEMBERS: [&str; 4] = ["A", "B", "C", "D"];

/// How many elements a [`Type::Cursor`] or a [`Type::Slice`] is sure to reach. No array is shorter.
pub const REACH: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int(Int),
    Bool,
    Enum(&'static str),
    Pair,
    Record,
    Array(&'static Type, usize),
    /// Always points at a live object.
    Pointer(&'static Type),
    /// A pointer into an array.
    Cursor(&'static Type),
    Slice(&'static Type),
    /// Always holds an act's address.
    Handler,
}

pub const U8: Type = Type::Int(Int::U8);
pub const U16: Type = Type::Int(Int::U16);
pub const I8: Type = Type::Int(Int::I8);
pub const I16: Type = Type::Int(Int::I16);
pub const U32: Type = Type::Int(Int::U32);
pub const I32: Type = Type::Int(Int::I32);
pub const MODE: Type = Type::Enum("Mode");
pub const KEY: Type = Type::Enum("Key");
const BYTES: Type = Type::Array(&U8, 4);

pub const SCALARS: [Type; 9] = [U8, U16, I8, I16, U32, I32, Type::Bool, MODE, KEY];

pub const AGGREGATES: [Type; 10] = [
    Type::Pair,
    Type::Record,
    BYTES,
    Type::Array(&U8, 11),
    Type::Array(&U16, 8),
    Type::Array(&I8, 5),
    Type::Array(&I16, 6),
    Type::Array(&I32, 5),
    Type::Array(&Type::Pair, 4),
    Type::Array(&BYTES, 4),
];

/// The first seven can be compared.
pub const POINTERS: [Type; 14] = [
    Type::Pointer(&U8),
    Type::Pointer(&U16),
    Type::Pointer(&I8),
    Type::Pointer(&I16),
    Type::Pointer(&Type::Pair),
    Type::Pointer(&Type::Record),
    Type::Pointer(&U32),
    Type::Cursor(&U8),
    Type::Cursor(&I16),
    Type::Cursor(&Type::Pair),
    Type::Slice(&U8),
    Type::Slice(&I16),
    Type::Slice(&I32),
    Type::Slice(&Type::Pair),
];

impl Type {
    pub fn fields(self) -> &'static [(&'static str, Type)] {
        match self {
            Type::Pair => &[("low", U8), ("wide", U16), ("signed", I8)],
            Type::Record => &[
                ("flag", Type::Bool),
                ("pair", Type::Pair),
                ("bytes", BYTES),
                ("total", I16),
                ("mode", MODE),
                ("count", U32),
            ],
            _ => &[],
        }
    }

    /// Whether a place of this type is, holds or points at one that is `wanted`.
    pub fn reaches(self, wanted: &impl Fn(Type) -> bool) -> bool {
        wanted(self)
            || match self {
                Type::Array(inner, _)
                | Type::Pointer(inner)
                | Type::Cursor(inner)
                | Type::Slice(inner) => inner.reaches(wanted),
                _ => self.fields().iter().any(|(_, field)| field.reaches(wanted)),
            }
    }

    pub fn is_address(self) -> bool {
        matches!(self, Type::Pointer(_) | Type::Cursor(_) | Type::Slice(_) | Type::Handler)
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Pair | Type::Record | Type::Array(..))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Int(int) => int.fmt(f),
            Type::Bool => f.write_str("bool"),
            Type::Enum(name) => f.write_str(name),
            Type::Pair => f.write_str("Pair"),
            Type::Record => f.write_str("Record"),
            Type::Array(element, length) => write!(f, "[{length}]{element}"),
            Type::Pointer(target) | Type::Cursor(target) => write!(f, "*{target}"),
            Type::Slice(element) => write!(f, "[]{element}"),
            Type::Handler => f.write_str("act(u8, u16) -> u16"),
        }
    }
}
