//! Formats a value in the session's memory.

use super::memory::{Contents, Memory};
use crate::driver::values::{self, Address, ValueWriter};
use crate::semantics::TypeShape;

/// One value must not flood the terminal.
const LONGEST: usize = 2000;

pub fn spell(shape: &TypeShape, address: u16, ram: &[u8], memory: &Memory) -> String {
    let name_of = &|Address { value, may_be_text, .. }| {
        let (object, offset) = memory.object_at(value)?;
        match (&object.contents, object.name.as_deref()) {
            (Contents::Trampoline, name) => name.filter(|_| offset == 0).map(String::from),
            (Contents::Variable(TypeShape::Array(..)) | Contents::Constant, _) if may_be_text => {
                Some(values::string(&ram[value.into()..], LONGEST))
            }
            (_, name) => Some(values::inside(name?, offset)),
        }
    };
    ValueWriter { longest: LONGEST, name_of, memory: Some(ram) }
        .spell(shape, &ram[address.into()..])
}
