//! Lowers local declarations, and the initialisers of arrays and structs.

use ublc_backend::ir::{AddressedObject, DataKind, Image, IrOp, Service, Size, Value};
use ublc_source::stack::with_enough_stack;

use super::places::Purpose;
use super::{Binding, Lowerer};
use crate::semantics::{Type, TypeId};
use crate::syntax::ast::{Node, NodeId};

/// An initialiser with more constant parts than this is copied from an image in the ROM. A copy has
/// a fixed cost in code, while separate stores cost code for each part.
const MAX_STORES: usize = 4;

/// A leaf of an initialiser.
#[derive(Clone, Copy)]
pub enum InitialiserPart<'a> {
    /// Any value but an array or a struct, with the type that receives it.
    Scalar(NodeId, TypeId),
    /// An array or a struct to copy.
    Copy(NodeId),
    /// A string or an embedded file.
    Bytes(&'a [u8]),
}

/// Whether it is worth trying to copy the parts from an image.
pub fn is_long(parts: &[(u16, InitialiserPart)]) -> bool {
    parts.len() > MAX_STORES || matches!(parts, [(_, InitialiserPart::Bytes(_))])
}

impl<'a> Lowerer<'a> {
    /// The parts of an initialiser of type `ty`, in the order written, each with its offset.
    pub(super) fn parts(&self, ty: TypeId, init: NodeId) -> Vec<(u16, InitialiserPart<'a>)> {
        let mut parts = Vec::new();
        self.gather_parts(init, ty, 0, &mut parts);
        parts
    }

    fn gather_parts(
        &self,
        init: NodeId,
        ty: TypeId,
        offset: u16,
        parts: &mut Vec<(u16, InitialiserPart<'a>)>,
    ) {
        let (ast, types) = (self.ast, &self.analysis.types);
        let Some(init) = self.analysis.static_source(init, ast) else { return };
        with_enough_stack(|| match (ast[init], &types[ty]) {
            (Node::Elements { items }, &Type::Array { element, .. }) => {
                for (index, &item) in ast[items].iter().enumerate() {
                    let at = offset + index as u16 * types.size_of(element);
                    self.gather_parts(item, element, at, parts);
                }
            }
            (Node::Fields { fields }, _) => {
                for &field in &ast[fields] {
                    let Node::FieldInit { init, .. } = ast[field] else { unreachable!("a field") };
                    let at = offset + self.analysis.offset(field);
                    let ty = self.analysis.type_of(self.analysis.declaration(field));
                    self.gather_parts(init, ty, at, parts);
                }
            }
            (Node::Embed { .. }, _) => {
                parts.push((offset, InitialiserPart::Bytes(self.modules.embedded(init))))
            }
            (Node::String(bytes), Type::Array { .. }) => {
                parts.push((offset, InitialiserPart::Bytes(&ast[bytes])))
            }
            _ if types.is_aggregate(ty) => parts.push((offset, InitialiserPart::Copy(init))),
            _ => parts.push((offset, InitialiserPart::Scalar(init, ty))),
        })
    }

    pub(super) fn declare_local(&mut self, name: NodeId) -> AddressedObject {
        if self.entry_variables.as_ref().is_some_and(|names| names.contains(&name)) {
            return AddressedObject::Data(self.declare_data(name, "", DataKind::Variable));
        }
        let id = self.b.act.add_slot(self.spelling(name), self.bytes(name));
        self.b.act.slots[id].declaration =
            self.program.follows_variables.then(|| self.ast.span(name));
        let slot = AddressedObject::Slot(id);
        self.bindings.insert(name, Binding::Object(slot));
        slot
    }

    pub(super) fn local_variable(&mut self, name: NodeId, init: Option<NodeId>) {
        let slot = self.declare_local(name);
        self.initialise(slot, self.analysis.type_of(name), init);
    }

    /// Fills a new object. Nothing can read it yet, so each part is stored as soon as it is known.
    pub(super) fn initialise(&mut self, slot: AddressedObject, ty: TypeId, init: Option<NodeId>) {
        let (parts, bytes) =
            (init.map_or(Vec::new(), |init| self.parts(ty, init)), self.analysis.types.size_of(ty));
        if parts.is_empty() && !self.analysis.types.is_aggregate(ty) {
            let zero = self.b.number(0, self.sizes(ty));
            return self.b.store_words(&zero, slot, 0);
        }
        if is_long(&parts)
            && let Some(image) = self.image(&parts)
        {
            let copied = self.copy_image(image, |this| this.pointer_into(slot, 0));
            return self.clear(bytes - copied, |this| this.pointer_into(slot, copied));
        }

        if self.covered(&parts) < bytes {
            self.clear(bytes, |this| this.pointer_into(slot, 0));
        }
        for (offset, part) in parts {
            match part {
                InitialiserPart::Scalar(value, ty) => {
                    let words = self.words_for(value, ty);
                    self.b.store_words(&words, slot, offset);
                }
                InitialiserPart::Copy(call) if matches!(self.ast[call], Node::Call { .. }) => {
                    let to = self.pointer_into(slot, offset);
                    self.call_into(call, to);
                }
                InitialiserPart::Copy(source) => {
                    let from = self.pointer_to(source, Purpose::Read);
                    let to = self.pointer_into(slot, offset);
                    self.copy(from, to, self.bytes(source));
                }
                InitialiserPart::Bytes(bytes) => {
                    let mut image = Image::default();
                    image.write_bytes(0, bytes);
                    self.copy_image(image, |this| this.pointer_into(slot, offset));
                }
            }
        }
    }

    /// The bytes that some parts are sure to write.
    pub(super) fn covered(&self, parts: &[(u16, InitialiserPart)]) -> u16 {
        let bytes = parts.iter().map(|&(_, part)| match part {
            InitialiserPart::Scalar(_, ty) => self.analysis.types.size_of(ty),
            InitialiserPart::Copy(source) => self.bytes(source),
            InitialiserPart::Bytes(_) => 0,
        });
        bytes.sum()
    }

    /// Copies an image without its trailing zeros, and returns the number of bytes copied.
    pub(super) fn copy_image(
        &mut self,
        image: Image,
        target: impl FnOnce(&mut Self) -> Value,
    ) -> u16 {
        let length = image.length() as u16;
        if length > 0 {
            let constant = self.constant(image, length);
            let (from, to) = (self.b.act.address(constant, 0), target(self));
            self.copy(from, to, length);
        }
        length
    }

    pub(super) fn pointer_into(&mut self, object: AddressedObject, offset: u16) -> Value {
        self.note_escape(Some(object));
        self.b.act.address(object, offset)
    }

    pub(super) fn copy(&mut self, from: Value, to: Value, length: u16) {
        let length = self.b.act.number(length, Size::Short);
        self.b.add(IrOp::Service(Service::Copy), &[from, to, length], None);
    }

    pub(super) fn clear(&mut self, length: u16, target: impl FnOnce(&mut Self) -> Value) {
        if length > 0 {
            let (start, length) = (target(self), self.b.act.number(length, Size::Short));
            self.b.add(IrOp::Service(Service::Clear), &[start, length], None);
        }
    }
}
