//! Lowers static data: top-level variables, constants and strings.

use ublc_backend::ir::{AddressedObject, Data, DataId, DataKind, Image, Literal, Size};
use ublc_source::Span;
use ublc_source::stack::with_enough_stack;

use super::initialisers::InitialiserPart;
use super::{Binding, Lowerer};
use crate::semantics::{Meaning, Type};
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
        self.program.statics.data.push(Data { name, kind, span, size, image, escapes: false })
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
            let parts = self.parts(name, init);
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
                InitialiserPart::Scalar(value, size) => {
                    image.write(offset, self.static_value(value)?, size)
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

    /// The value of a scalar expression, if it needs no code.
    pub(super) fn static_value(&mut self, node: NodeId) -> Option<Literal> {
        if let Some(value) = self.analysis.value(node) {
            return Some(Literal::Number(value as u16));
        }
        with_enough_stack(|| match (self.ast[node], self.binding(node)) {
            _ if self.is_aggregate(node) => self.static_pointer(node),
            (_, Some(Binding::Scalar(init))) => self.static_value(init),
            (_, Some(Binding::Object(act @ AddressedObject::Act(_)))) => {
                Some(Literal::Address(act, 0))
            }
            (Node::Null, _) => Some(Literal::Number(0)),
            (Node::Cast { value, .. }, _) if self.ast[value] == Node::Null => {
                Some(Literal::Number(0))
            }
            (Node::String(bytes), _) => Some(self.text(&self.ast[bytes], self.ast.span(node))),
            (Node::Unary { op: Prefix::AddressOf, operand }, _) => self.static_pointer(operand),
            _ => None,
        })
    }

    fn static_pointer(&mut self, place: NodeId) -> Option<Literal> {
        let (object, offset) = self.static_place(place)?;
        self.note_escape(Some(object));
        Some(Literal::Address(object, offset))
    }

    /// Returns a place's object and offset, if it is at a constant offset in static data.
    fn static_place(&self, node: NodeId) -> Option<(AddressedObject, u16)> {
        let inside = |base: NodeId, offset: u16| match self.type_of(base) {
            Type::Pointer(_) => None,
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

    /// The size in which an expression's value is passed: an array stands for its address.
    pub(super) fn value_size(&self, node: NodeId) -> Size {
        if self.is_aggregate(node) { Size::Short } else { self.size(node) }
    }
}
