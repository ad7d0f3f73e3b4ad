//! The memory is one stack of bytes: first the strings, then the globals, then the live locals.

use super::types::Type;
use super::values::Value;

/// Nothing lies below this address, so a pointer just before an object does not wrap around.
pub const START: i64 = 256;

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub address: i64,
}

impl Place {
    pub fn field(&self, name: &str) -> Place {
        let (offset, ty) = self.ty.field(name);
        Place { ty: ty.clone(), address: self.address + offset }
    }

    pub fn element(&self, index: i64) -> Place {
        match &self.ty {
            Type::Array(element, length) if (0..*length).contains(&index) => {
                Place { ty: Type::clone(element), address: self.address + index * element.size() }
            }
            ty => panic!("{ty:?} has no element {index}"),
        }
    }
}

pub struct Memory {
    pub bytes: Vec<u8>,
}

impl Memory {
    pub fn new(strings: &[u8]) -> Memory {
        Memory { bytes: [&[0; START as usize], strings].concat() }
    }

    /// Makes a new place, which is filled with zeros.
    pub fn allocate(&mut self, ty: &Type) -> Place {
        let address = self.bytes.len() as i64;
        let end = u16::try_from(address + ty.size()).expect("the variables should fit in memory");
        self.bytes.resize(end.into(), 0);
        Place { ty: ty.clone(), address }
    }

    pub fn load(&self, place: Place) -> Value {
        if place.ty.is_aggregate() {
            return Value { ty: place.ty, number: place.address };
        }
        let bytes = &self.bytes[place.address as usize..][..place.ty.size() as usize];
        Value::wrapped(place.ty, bytes.iter().fold(0, |high, &byte| high << 8 | i64::from(byte)))
    }

    pub fn store(&mut self, place: &Place, value: Value) {
        let (at, size) = (place.address as usize, place.ty.size() as usize);
        if let Type::Compound(parts) = &value.ty {
            self.bytes[at..at + size].fill(0);
            for ((name, part), index) in parts.iter().zip(0..) {
                let to =
                    name.as_ref().map_or_else(|| place.element(index), |name| place.field(name));
                self.store(&to, part.clone());
            }
            return;
        }
        let number = value.convert(&place.ty).number;
        if place.ty.is_aggregate() {
            self.bytes.copy_within(number as usize..number as usize + size, at);
        } else {
            self.bytes[at..at + size].copy_from_slice(&number.to_be_bytes()[8 - size..]);
        }
    }

    /// Gives a value the type `ty`. An aggregate is copied, so that later writes do not change it.
    pub fn snapshot(&mut self, value: Value, ty: &Type) -> Value {
        if !ty.is_aggregate() {
            return value.convert(ty);
        }
        let place = self.allocate(ty);
        self.store(&place, value);
        self.load(place)
    }

    /// Returns the bytes from `address` up to a zero.
    pub fn string(&self, address: i64) -> &[u8] {
        self.bytes[address as usize..].split(|&byte| byte == 0).next().unwrap()
    }
}
