//! Lowers static data: top-level variables, constants and strings.

use ublc_backend::ir::{AddressedObject, Data, DataId, DataKind, Image, Literal};
use ublc_source::Span;
use ublc_source::stack::with_enough_stack;

use super::initialisers::InitialiserPart;
use super::words::split;
use super::{Binding, Lowerer};
use crate::semantics::{Meaning, Type, TypeId};
use crate::syntax::ast::{Node, NodeId, Prefix};

impl Lowerer<'_> {
    pub(super) fn add_data(
        &mut self,
        name: String,
        kind: DataKind,
        span: Span,
        size: u16,
    ) -> DataId {
        let image = Image::default();
        self.program.statics.data.push(Data {
            name,
            kind,
            span,
            size,
            image,
            escapes: false,
            page_address: None,
        })
    }

    pub(super) fn declare_data(&mut self, name: NodeId, module: &str, kind: DataKind) -> DataId {
        let full_name = format!("{module}{}", self.spelling(name));
        let data = self.add_data(full_name, kind, self.ast.span(name), self.bytes(name));
        self.bindings.insert(name, Binding::Object(AddressedObject::Data(data)));
        data
    }

    pub(super) fn declare_constant(&mut self, name: NodeId, init: NodeId, module: &str) {
        if self.is_aggregate(name) {
            self.declare_data(name, module, DataKind::Constant);
        } else {
            self.bindings.insert(name, Binding::Scalar(init));
        }
    }

    /// Sets the initial bytes of a name's static data, if it has static data.
    pub(super) fn fill_data(&mut self, name: NodeId, init: NodeId) {
        if let Binding::Object(AddressedObject::Data(data)) = self.bindings[&name] {
            let parts = self.parts(self.analysis.type_of(name), init);
            let image = self.image(&parts).expect("a static initialiser was checked to be one");
            self.program.statics.data[data].image = image;
        }
    }

    /// Returns the bytes of an initialiser, or `None` if a part must be computed at run time.
    pub(super) fn image(&mut self, parts: &[(u16, InitialiserPart)]) -> Option<Image> {
        let mut image = Image::default();
        for &(offset, part) in parts {
            match part {
                InitialiserPart::Bytes(bytes) => image.write_bytes(offset, bytes),
                InitialiserPart::Scalar(value, ty) => {
                    let words = self.static_words(value, ty)?.into_iter().zip(self.sizes(ty));
                    for ((literal, &size), inside) in words.zip([0, 2]) {
                        image.write(offset + inside, literal, size);
                    }
                }
                InitialiserPart::Copy(_) => return None,
            }
        }
        Some(image)
    }

    /// Returns an anonymous constant. Equal constants are stored only once.
    pub(super) fn constant(&mut self, image: Image, size: u16) -> AddressedObject {
        let key = (image, size);
        AddressedObject::Data(self.images.get(&key).copied().unwrap_or_else(|| {
            let name = format!("image-{}", self.images.len() + 1);
            let data = self.add_data(name, DataKind::Constant, self.b.span, size);
            self.program.statics.data[data].image = key.0.clone();
            self.images.insert(key, data);
            data
        }))
    }

    /// Returns the address of a string. Equal strings are stored only once.
    pub(super) fn text(&mut self, bytes: &[u8], span: Span) -> Literal {
        let data = self.texts.get(bytes).copied().unwrap_or_else(|| {
            // A longer string cannot fit in memory, so the program is rejected later anyway.
            let kept = &bytes[..bytes.len().min(usize::from(u16::MAX) - 1)];
            let name = (self.texts.len() + 1).to_string();
            let data = self.add_data(name, DataKind::Text, span, kept.len() as u16 + 1);
            self.program.statics.data[data].image.write_bytes(0, kept);
            self.texts.insert(bytes.to_vec(), data);
            data
        });
        Literal::Address(AddressedObject::Data(data), 0)
    }

    /// The words that an expression gives to a destination of type `ty`, if they need no code.
    pub(super) fn static_words(&mut self, node: NodeId, ty: TypeId) -> Option<Vec<Literal>> {
        let sizes = self.sizes(ty);
        let number = |number| Some(split(number, sizes).map(Literal::Number).collect());
        let Some(node) = self.analysis.static_source(node, self.ast) else { return number(0) };
        if let Some(value) = self.analysis.value(node) {
            return number(value);
        }
        // The length is dropped unless the destination is a slice.
        let (address, length) = match (self.ast[node], self.binding(node), self.type_of(node)) {
            (.., &Type::Array { length, .. }) => (self.static_pointer(node)?, length),
            (_, Some(Binding::Scalar(init)), _) => {
                return with_enough_stack(|| self.static_words(init, ty));
            }
            (_, Some(Binding::Object(act @ AddressedObject::Act(_))), _) => {
                (Literal::Address(act, 0), 0)
            }
            (Node::Null, ..) => return number(0),
            (Node::Cast { value, .. }, ..) if self.ast[value] == Node::Null => return number(0),
            (Node::String(bytes), ..) => {
                (self.text(&self.ast[bytes], self.ast.span(node)), self.ast[bytes].len() as u16)
            }
            (Node::Unary { op: Prefix::AddressOf, operand }, ..) => {
                (self.static_pointer(operand)?, 0)
            }
            (Node::Slice { base, range }, ..) if self.is_aggregate(base) => {
                let Node::Range { low, high, inclusive } = self.ast[range] else { return None };
                let (first, end) =
                    (self.analysis.value(low)?, self.analysis.value(high)? + i64::from(inclusive));
                let Literal::Address(object, start) = self.static_pointer(base)? else {
                    return None;
                };
                (
                    Literal::Address(object, start + first as u16 * self.element_bytes(base)?),
                    (end - first) as u16,
                )
            }
            _ => return None,
        };
        Some([address, Literal::Number(length)][..sizes.len()].into())
    }

    fn static_pointer(&mut self, place: NodeId) -> Option<Literal> {
        let (object, offset) = self.static_place(place)?;
        self.note_escape(Some(object));
        Some(Literal::Address(object, offset))
    }

    /// Returns a place's object and offset, if it is at a constant offset in static data.
    fn static_place(&self, node: NodeId) -> Option<(AddressedObject, u16)> {
        let inside = |base: NodeId, offset: u16| match self.type_of(base) {
            Type::Pointer(_) | Type::Slice(_) => None,
            _ => self.static_place(base).map(|(object, start)| (object, start + offset)),
        };
        with_enough_stack(|| {
            match (self.ast[node], self.binding(node), self.analysis.meaning(node)) {
                (_, Some(Binding::Object(data @ AddressedObject::Data(_))), _) => Some((data, 0)),
                (Node::Member { base, .. }, _, Meaning::Field { offset }) => inside(base, offset),
                (Node::Index { base, index }, ..) => inside(
                    base,
                    (self.analysis.value(index)? as u16).wrapping_mul(self.own_bytes(node)),
                ),
                _ => None,
            }
        })
    }

    /// Records that the object escapes: the program has a pointer to it.
    pub(super) fn note_escape(&mut self, object: Option<AddressedObject>) {
        match object {
            Some(AddressedObject::Data(data)) => self.program.statics.data[data].escapes = true,
            Some(AddressedObject::Slot(slot)) => self.b.act.slots[slot].escapes = true,
            Some(AddressedObject::Act(_)) | None => {}
        }
    }
}
