//! Advice for names that exist in C, Rust or Python, but not in UBL.

pub enum ForeignName {
    /// UBL has the same thing under this name.
    Spelt(&'static str),
    Advice(&'static str),
}

use ForeignName::{Advice, Spelt};

pub fn of_type(name: &str) -> Option<ForeignName> {
    Some(match name {
        "int" | "short" | "signed" | "int16_t" | "int16" | "isize" | "Int" | "integer" => {
            Spelt("i16")
        }
        "unsigned" | "uint" | "uint16_t" | "uint16" | "usize" | "size_t" | "word" => Spelt("u16"),
        "char" | "byte" | "uint8_t" | "uint8" => Spelt("u8"),
        "int8_t" | "int8" => Spelt("i8"),
        "boolean" | "Bool" | "_Bool" => Spelt("bool"),
        "str" | "string" | "String" => Spelt("*u8"),
        "void" | "None" => {
            Advice("an act with no result has no `->`, and a pointer to plain bytes is a `*u8`")
        }
        "long" | "int32_t" | "int32" => Spelt("i32"),
        "uint32_t" | "uint32" => Spelt("u32"),
        "u64" | "i64" | "u128" | "i128" | "int64_t" | "uint64_t" => {
            Advice("the widest integers are `u32` and `i32`")
        }
        "float" | "double" | "f32" | "f64" => {
            Advice("Uxn has no floating point; count in smaller units, in an `i16`")
        }
        "list" | "Vec" => Advice("an array has a fixed length, as in `[10]u8`"),
        _ => return None,
    })
}

pub fn of_value(name: &str) -> Option<ForeignName> {
    Some(match name {
        "True" | "TRUE" => Spelt("true"),
        "False" | "FALSE" => Spelt("false"),
        "NULL" | "None" | "nil" | "nullptr" => Spelt("null"),
        "puts" => Spelt("println"),
        "putchar" => Spelt("putc"),
        "getchar" => Spelt("getc"),
        "printf" | "fprintf" | "format" => Advice(
            "`print` and `println` write each argument in turn, as in `println(\"x = \", x)`",
        ),
        "scanf" | "input" | "gets" | "fgets" => {
            Advice("`getc()` reads one byte of input, and `eof()` tells whether it has ended")
        }
        "EOF" => Advice("`getc()` gives 0 at the end of input, and `eof()` is then true"),
        "strlen" => Advice("a string ends at its first zero byte; `len` gives an array's length"),
        "malloc" | "calloc" | "free" => Advice("there is no heap; declare an array instead"),
        "range" => Advice("a range is written `for i in 0..n`"),
        "ord" => Advice("a character such as `'a'` is already an integer"),
        "int" => Advice("convert with `as`, as in `x as i16`"),
        "pass" => Advice("a block may be empty: `{}`"),
        "self" | "this" => Advice("there are no methods; pass a pointer to the struct"),
        _ => return None,
    })
}
