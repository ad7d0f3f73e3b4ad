//! Debug information: the final location of each declared name and each constant, for `ublc show
//! symbols`.

use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::AssembledRom;

use super::UxntalWriter;
use super::labels::AsmLabel;
use crate::codegen::ActCode;
use crate::codegen::instruction::MemoryVariable;
use crate::codegen::stack_allocation::ValueLocation;
use crate::codegen::storage_allocation::{StorageKey, StoragePlace};
use crate::ir::{AddressedObject, DataKind, Linkage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// The working stack and the return stack.
    Stacks,
    /// The frame that each call of a recursive act has.
    Frame,
    /// The operand of a `LIT`.
    Operand,
    ZeroPage,
    /// Data with a fixed address, in the ROM or after it.
    Static,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SymbolLocation {
    pub area: Area,
    /// In a frame, the offset from the frame pointer. The stacks have no addresses.
    pub address: Option<u16>,
}

/// A string, or an aggregate that is only read.
#[derive(Clone)]
pub struct PooledConstant {
    /// Its declaration, or its first use.
    pub span: Span,
    pub label: Option<String>,
    pub address: Option<u16>,
    pub is_text: bool,
    pub bytes: Vec<u8>,
}

/// An address, before the assembler has run.
#[derive(Clone)]
pub(super) enum Address {
    Known(Option<u16>),
    Label(Box<str>),
    /// This far before the end of the program's memory.
    BeforeEnd(usize),
}

#[derive(Default)]
pub struct SymbolLocations {
    /// By the span of the name in its declaration.
    names: Vec<(Span, Area, Address)>,
    /// Their addresses are not known yet, and their bytes are all zero.
    pool: Vec<PooledConstant>,
}

pub(super) fn resolver(assembly: &AssembledRom) -> impl Fn(&Address) -> Option<u16> {
    let labels: FxHashMap<&str, u16> =
        assembly.labels.iter().map(|label| (&*label.name, label.address)).collect();
    move |address| match address {
        Address::Known(address) => *address,
        Address::Label(name) => labels.get(&**name).copied(),
        Address::BeforeEnd(distance) => Some((assembly.end - distance) as u16),
    }
}

impl SymbolLocations {
    /// The places of each name that has any, and the constant pool.
    pub fn resolve(
        &self,
        assembly: &AssembledRom,
    ) -> (FxHashMap<Span, Vec<SymbolLocation>>, Vec<PooledConstant>) {
        let resolve = resolver(assembly);
        let mut names: FxHashMap<Span, Vec<SymbolLocation>> = FxHashMap::default();
        for &(span, area, ref address) in &self.names {
            let address = resolve(address);
            names.entry(span).or_default().push(SymbolLocation { area, address });
        }
        for locations in names.values_mut() {
            locations.sort_unstable();
            locations.dedup();
        }
        let mut pool = self.pool.clone();
        for constant in &mut pool {
            constant.address =
                constant.label.as_deref().and_then(|it| resolve(&Address::Label(it.into())));
            let memory = (constant.address.unwrap_or(0)..=u16::MAX).map(|at| assembly.byte(at));
            constant.bytes.iter_mut().zip(memory).for_each(|(byte, stored)| *byte = stored);
        }
        pool.sort_by_key(|constant| constant.address);
        (names, pool)
    }
}

impl UxntalWriter<'_> {
    pub(super) fn places(&mut self, codes: &[ActCode]) -> SymbolLocations {
        let (program, mut places) = (self.program, SymbolLocations::default());
        for (id, data) in self.used_data() {
            let key = StorageKey::global(AddressedObject::Data(id));
            let (area, address) = self.address_of(key);
            places.names.push((data.span, area, address));
            if data.kind != DataKind::Variable {
                places.pool.push(PooledConstant {
                    span: data.span,
                    label: Some(self.labels.name(AsmLabel::Memory(key, 0)).to_string()),
                    address: None,
                    is_text: data.kind == DataKind::Text,
                    bytes: vec![0; data.size.into()],
                });
            }
        }
        for code in codes {
            let act = &program.acts[code.id];
            if act.linkage != Linkage::Vector || self.labels.is_inlined_main(code.id) {
                let address = Address::Label((*self.labels.name(AsmLabel::Act(code.id))).into());
                places.names.push((act.span, Area::Code, address));
            }
            let slots = code.slots.iter().filter_map(|&slot| {
                Some((act.slots[slot].declaration?, Some(MemoryVariable::slot(slot))))
            });
            let values =
                code.variables.iter().filter_map(|&(declaration, location)| match location {
                    ValueLocation::Stack(_) => Some((declaration, None)),
                    ValueLocation::SpillSlot(spill_slot) => {
                        Some((declaration, Some(MemoryVariable::SpillSlot(spill_slot))))
                    }
                    ValueLocation::Literal(_) | ValueLocation::None => None,
                });
            for (declaration, variable) in slots.chain(values) {
                let key = variable.map(|variable| StorageKey::of(code.id, variable).0);
                let (area, address) = match (variable.and_then(|it| code.frame.offset(it)), key) {
                    (Some(offset), _) => (Area::Frame, Address::Known(Some(offset))),
                    (_, Some(key)) if self.storage.places.contains_key(&key) => {
                        self.address_of(key)
                    }
                    // A spill slot whose loads and stores were all dropped has no place.
                    _ => (Area::Stacks, Address::Known(None)),
                };
                places.names.push((declaration, area, address));
            }
        }
        places
    }

    pub(super) fn address_of(&mut self, key: StorageKey) -> (Area, Address) {
        let mut label = || Address::Label((*self.labels.name(AsmLabel::Memory(key, 0))).into());
        match self.storage.places.get(&key) {
            Some(&StoragePlace::ZeroPage(address)) => {
                (Area::ZeroPage, Address::Known(Some(address.into())))
            }
            Some(&StoragePlace::Locals(offset)) => {
                (Area::Static, Address::BeforeEnd(self.storage.locals_bytes - offset))
            }
            Some(StoragePlace::Operand(_)) => (Area::Operand, label()),
            None => (Area::Static, label()),
        }
    }
}
