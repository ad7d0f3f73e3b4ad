//! Values in the machine: their types, their text and their parts.

use std::ops::Range;

use ublc_uxn::MEMORY_BYTES;

use super::{Inspector, Watchpoint};
use crate::driver::report::{Explainer, Loaded};
use crate::driver::values::{self, Address, ValueWriter};
use crate::semantics::types::{self, U8};
use crate::semantics::{Type, TypeId, TypeShape, fold};
use crate::syntax::ast::NodeId;

/// A value is cut after about this many characters. Its parts can be opened instead.
const LONGEST: usize = 80;

/// An expression can have a type that the program never writes, so a [`TypeId`] is not enough.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueType {
    Declared(TypeId),
    Pointer(Box<ValueType>),
    /// The data at a label of Uxntal, or the elements that a range selects.
    Array(u16, Box<ValueType>),
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    At(u16),
    Number(i64),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub ty: ValueType,
    pub content: Content,
    /// See [`Watchpoint::local`].
    pub local: Option<(NodeId, u16)>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// An expression that has this value.
    pub expression: String,
    pub value: Value,
}

impl Value {
    pub fn at(ty: ValueType, address: u16) -> Value {
        Value { ty, content: Content::At(address), local: None }
    }

    pub fn number(ty: ValueType, number: i64) -> Value {
        Value { ty, content: Content::Number(number), local: None }
    }

    pub fn address(&self) -> Option<u16> {
        if let Content::At(address) = self.content { Some(address) } else { None }
    }
}

impl Variable {
    pub fn named(name: &str, value: Value) -> Variable {
        Variable { name: name.into(), expression: name.into(), value }
    }
}

impl Inspector<'_> {
    pub(super) fn short_at(&self, address: u16) -> u16 {
        u16::from_be_bytes(
            [address, address.wrapping_add(1)].map(|at| self.machine.ram[usize::from(at)]),
        )
    }

    pub(super) fn size_of(&self, ty: &ValueType) -> u16 {
        match *ty {
            ValueType::Declared(id) => self.target.types().size_of(id),
            ValueType::Pointer(_) => 2,
            ValueType::Array(length, ref element) => length.wrapping_mul(self.size_of(element)),
        }
    }

    /// Returns what a pointer type points to.
    pub(super) fn pointee(&self, ty: &ValueType) -> Option<ValueType> {
        match ty {
            ValueType::Pointer(target) => Some((**target).clone()),
            &ValueType::Declared(id) if let Type::Pointer(target) = self.target.types()[id] => {
                Some(ValueType::Declared(target))
            }
            _ => None,
        }
    }

    /// Returns the length of an array or a slice, and its first element.
    pub(super) fn elements(&self, value: &Value) -> Option<(u16, Value)> {
        match value.ty {
            ValueType::Array(length, ref element) => {
                Some((length, self.part(value, (**element).clone(), 0)?))
            }
            ValueType::Declared(id) if let Type::Slice(element) = self.target.types()[id] => {
                let [start, length] =
                    [0, 2].map(|offset| Some(self.short_at(value.address()?.wrapping_add(offset))));
                Some((length?, Value::at(ValueType::Declared(element), start?)))
            }
            ValueType::Declared(id)
                if let Type::Array { length, element } = self.target.types()[id] =>
            {
                Some((length, self.part(value, ValueType::Declared(element), 0)?))
            }
            _ => None,
        }
    }

    /// Returns the number that a scalar is, or the address of an array.
    pub(super) fn number_of(&self, value: &Value) -> Option<i64> {
        let address = match value.content {
            Content::Number(number) => return Some(number),
            Content::At(_) if let Some((_, first)) = self.elements(value) => {
                return first.address().map(i64::from);
            }
            Content::At(address) => address,
        };
        let byte = |offset| i64::from(self.machine.ram[usize::from(address.wrapping_add(offset))]);
        let bits =
            (0..self.size_of(&value.ty).min(4)).fold(0, |bits, offset| bits << 8 | byte(offset));
        match value.ty {
            ValueType::Declared(id) if self.target.types().is_aggregate(id) => None,
            ValueType::Declared(id) if types::is_integer(id) => Some(fold::wrap(bits, id)),
            _ => Some(bits),
        }
    }

    /// Returns what a value points to, unless it is no pointer.
    pub(super) fn dereference(&self, value: &Value) -> Option<Value> {
        Some(Value::at(self.pointee(&value.ty)?, self.number_of(value)? as u16))
    }

    pub(super) fn part(&self, whole: &Value, ty: ValueType, offset: u16) -> Option<Value> {
        Some(Value { local: whole.local, ..Value::at(ty, whole.address()?.wrapping_add(offset)) })
    }

    /// Returns the fields of a struct. Any other value has none.
    pub(super) fn fields(&self, value: &Value) -> Vec<(&str, Value)> {
        let (Some(ubl), &ValueType::Declared(id)) = (&self.target.ubl, &value.ty) else {
            return Vec::new();
        };
        let fields = ubl.index.fields(id).into_iter().scan(0_u16, |next, (name, ty)| {
            let offset =
                std::mem::replace(next, next.wrapping_add(self.target.types().size_of(ty)));
            Some((name, self.part(value, ValueType::Declared(ty), offset)?))
        });
        fields.collect()
    }

    /// Returns the length of an array or a slice.
    pub fn length(&self, value: &Value) -> Option<u16> {
        self.elements(value).map(|(length, _)| length)
    }

    pub fn has_parts(&self, variable: &Variable) -> bool {
        !self.parts(variable, 0..1).is_empty()
    }

    /// Returns the fields of a struct, what a pointer points to, or those of an array's elements that
    /// are `wanted`.
    pub fn parts(&self, variable: &Variable, wanted: Range<usize>) -> Vec<Variable> {
        let Variable { value, expression, .. } = variable;
        let is_plain = |it: char| it.is_alphanumeric() || "_.[]".contains(it);
        let base = match expression.chars().all(is_plain) {
            true => expression.clone(),
            false => format!("({expression})"),
        };
        if let Some((length, first)) = self.elements(value) {
            let part = |index: usize| {
                let offset = (index as u16).wrapping_mul(self.size_of(&first.ty));
                let value = self.part(&first, first.ty.clone(), offset)?;
                Some(Variable {
                    name: format!("[{index}]"),
                    expression: format!("{base}[{index}]"),
                    value,
                })
            };
            return (wanted.start..wanted.end.min(length.into())).filter_map(part).collect();
        }
        let target = self.dereference(value).filter(|it| it.address() != Some(0));
        let field = |(name, value): (&str, Value)| Variable {
            name: name.into(),
            expression: format!("{base}.{name}"),
            value,
        };
        let fields =
            Vec::from_iter(self.fields(target.as_ref().unwrap_or(value)).into_iter().map(field));
        match target {
            Some(target) if fields.is_empty() => vec![Variable::named(&format!("*{base}"), target)],
            _ => fields,
        }
    }

    /// Returns the memory of a value, unless it was only computed.
    pub fn watchpoint(&self, value: &Value) -> Option<Watchpoint> {
        let start = usize::from(value.address()?);
        let end = (start + usize::from(self.size_of(&value.ty))).min(MEMORY_BYTES);
        Some(Watchpoint { addresses: start..end, local: value.local })
    }

    pub fn spell_type(&self, ty: &ValueType) -> String {
        match (ty, &self.target.ubl) {
            (ValueType::Pointer(target), _) => format!("*{}", self.spell_type(target)),
            (ValueType::Array(length, element), _) => {
                format!("[{length}]{}", self.spell_type(element))
            }
            (&ValueType::Declared(id), Some(ubl)) => {
                ubl.index.analysis.spell_type(id, ubl.index.ast)
            }
            (&ValueType::Declared(id), None) => match self.target.types()[id] {
                Type::Integer(primitive) => primitive.name().into(),
                Type::Bool => "bool".into(),
                _ => "untyped".into(),
            },
        }
    }

    fn shape(&self, ty: &ValueType) -> Option<TypeShape> {
        let byte = TypeShape::Integer { size: 1, is_signed: false };
        match (ty, &self.target.ubl) {
            (ValueType::Pointer(target), _) => {
                Some(TypeShape::Address { may_be_text: **target == ValueType::Declared(U8) })
            }
            (ValueType::Array(length, element), _) => {
                Some(TypeShape::Array(*length, self.shape(element).unwrap_or(byte).into()))
            }
            (&ValueType::Declared(id), Some(ubl)) => ubl.index.analysis.shape(id, ubl.index.ast),
            (&ValueType::Declared(types::BOOL), None) => Some(TypeShape::Bool),
            (ValueType::Declared(_), None) => None,
        }
    }

    pub fn spell(&self, value: &Value) -> String {
        let name_of = &|address: Address| self.spell_address(address, value.address());
        let ram = &self.machine.ram;
        let writer = ValueWriter { longest: LONGEST, name_of, memory: Some(&ram[..]) };
        match (self.shape(&value.ty), value.content, self.number_of(value)) {
            (Some(shape), Content::At(address), _) => {
                let bytes = &ram[address.into()..];
                let is_bytes = matches!(&shape, TypeShape::Array(_, it) if **it == TypeShape::Integer { size: 1, is_signed: false });
                let text = as_text(&bytes[..bytes.len().min(self.size_of(&value.ty).into())])
                    .filter(|_| is_bytes);
                text.unwrap_or_default() + &writer.spell(&shape, bytes)
            }
            (Some(shape), Content::Number(number), _) => writer.spell_scalar(&shape, number as u32),
            (None, _, Some(0)) if value.ty == ValueType::Declared(types::NULL) => "null".into(),
            // Uxntal is written in hexadecimal.
            (None, _, Some(number @ 0..)) if self.target.ubl.is_none() => {
                format!(
                    "{number} ({number:#0width$x})",
                    width = 2 + 2 * usize::from(self.size_of(&value.ty))
                )
            }
            (None, _, number) => number.map_or("…".into(), |it| it.to_string()),
        }
    }

    /// `holder` is the address of the value that holds this one.
    fn spell_address(&self, address: Address, holder: Option<u16>) -> Option<String> {
        let loaded = Loaded { program: self.target.program()?, sources: self.target.sources };
        let at =
            holder.zip(address.offset).map(|(holder, offset)| holder.wrapping_add(offset as u16));
        let origin = at.and_then(|at| self.machine.monitor().target_of(at));
        let name = Explainer::new(&loaded).address(address.value, origin)?;
        if origin.is_some_and(|object| object.has_ended) {
            return Some(name + " (its block has ended)");
        }
        let is_variable = address.may_be_text && !name.starts_with('"');
        let text = as_text(&self.machine.ram[address.value.into()..]).filter(|_| is_variable);
        Some(text.unwrap_or_default() + &name)
    }
}

/// If some bytes start with a string that can be read, returns it in quotes, with a space after it.
fn as_text(bytes: &[u8]) -> Option<String> {
    let text = str::from_utf8(&bytes[..bytes.iter().position(|&byte| byte == 0)?]).ok()?;
    let is_readable = text.len() > 1 && text.chars().all(|it| !it.is_control() || it == '\n');
    is_readable.then(|| values::string(bytes, LONGEST / 2) + " ")
}
