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
    Scalar(NodeId, Size),
    /// An array or a struct to copy.
    Copy(NodeId),
    /// A string or an embedded file.
    Bytes(&'a [u8]),
}

impl<'a> Lowerer<'a> {
    /// The parts of the initialiser of `name`, in the order written, each with its offset.
    pub(super) fn parts(&self, name: NodeId, init: NodeId) -> Vec<(u16, InitialiserPart<'a>)> {
        let mut parts = Vec::new();
        self.gather_parts(init, self.analysis.type_of(name), 0, &mut parts);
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
            _ => parts.push((offset, InitialiserPart::Scalar(init, Size::of(types.size_of(ty))))),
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
        let (slot, bytes) = (self.declare_local(name), self.bytes(name));
        let parts = init.map_or(Vec::new(), |init| self.parts(name, init));
        if parts.is_empty() && !self.is_aggregate(name) {
            let zero = self.b.act.number(0, self.size(name));
            return self.b.store(zero, slot, 0);
        }
        let is_long =
            parts.len() > MAX_STORES || matches!(parts[..], [(_, InitialiserPart::Bytes(_))]);
        if is_long && let Some(image) = self.image(&parts) {
            let copied = self.copy_image(image, slot, 0);
            return self.clear(slot, copied, bytes - copied);
        }

        let covered = parts.iter().map(|&(_, part)| match part {
            InitialiserPart::Scalar(_, size) => size.bytes(),
            InitialiserPart::Copy(source) => self.bytes(source),
            InitialiserPart::Bytes(_) => 0,
        });
        if covered.sum::<u16>() < bytes {
            self.clear(slot, 0, bytes);
        }
        for (offset, part) in parts {
            match part {
                InitialiserPart::Scalar(value, _) => {
                    let value = self.value(value);
                    self.b.store(value, slot, offset);
                }
                InitialiserPart::Copy(source) => {
                    let from = self.pointer_to(source, Purpose::Read);
                    let to = self.pointer_into(slot, offset);
                    self.copy(from, to, self.bytes(source));
                }
                InitialiserPart::Bytes(bytes) => {
                    let mut image = Image::default();
                    image.write_bytes(0, bytes);
                    self.copy_image(image, slot, offset);
                }
            }
        }
    }

    /// Copies an image without its trailing zeros, and returns the number of bytes copied.
    fn copy_image(&mut self, image: Image, object: AddressedObject, offset: u16) -> u16 {
        let length = image.length() as u16;
        if length > 0 {
            let constant = self.constant(image, length);
            let (from, to) = (self.b.act.address(constant, 0), self.pointer_into(object, offset));
            self.copy(from, to, length);
        }
        length
    }

    fn pointer_into(&mut self, object: AddressedObject, offset: u16) -> Value {
        self.note_escape(Some(object));
        self.b.act.address(object, offset)
    }

    pub(super) fn copy(&mut self, from: Value, to: Value, length: u16) {
        let length = self.b.act.number(length, Size::Short);
        self.b.add(IrOp::Service(Service::Copy), &[from, to, length], None);
    }

    fn clear(&mut self, object: AddressedObject, offset: u16, length: u16) {
        if length > 0 {
            let (start, length) =
                (self.pointer_into(object, offset), self.b.act.number(length, Size::Short));
            self.b.add(IrOp::Service(Service::Clear), &[start, length], None);
        }
    }
}
