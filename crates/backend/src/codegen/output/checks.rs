//! Collects what the monitor must know about a checked program: where its probes and its data are.

use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::monitor::{CheckTable, Object, Probe, ProbeOperand};
use ublc_uxn::{AssembledRom, Opcode};

use super::UxntalWriter;
use super::listing::Style;
use super::locations::{Address, resolver};
use crate::codegen::runtime::frame_pointer;
use crate::codegen::storage_allocation::StorageKey;
use crate::ir::{AddressedObject, Checks, DataId, DataKind, ProbeId};

/// A [`CheckTable`], before the assembler has given the addresses.
#[derive(Default)]
pub struct CheckLayout {
    checks: Checks,
    /// Each with the index of its word.
    probes: Vec<(usize, Probe)>,
    data: Vec<(DataId, Address, StaticObject)>,
    /// Each pointer that the data starts with: the data that holds it, its offset, and its target.
    pointers: Vec<(DataId, u16, DataId)>,
}

/// A top-level variable, a constant aggregate or a string, for a report to name.
#[derive(Clone)]
pub struct StaticObject {
    pub object: Object,
    pub kind: DataKind,
    pub name: String,
    pub span: Span,
}

impl CheckLayout {
    pub fn resolve(&self, assembly: &AssembledRom) -> (CheckTable, Vec<StaticObject>) {
        let resolve = resolver(assembly);
        let placed = self.data.iter().filter_map(|(id, address, described)| {
            let object = Object { start: resolve(address)?, ..described.object };
            Some((*id, StaticObject { object, ..described.clone() }))
        });
        let placed: Vec<(DataId, StaticObject)> = placed.collect();
        let objects: FxHashMap<DataId, Object> =
            placed.iter().map(|it| (it.0, it.1.object)).collect();
        let pointers = self.pointers.iter().filter_map(|(holder, offset, target)| {
            Some((objects.get(holder)?.start + offset, *objects.get(target)?))
        });
        let read_only = placed.iter().filter(|it| it.1.kind != DataKind::Variable);
        let probes = self.probes.iter();
        let table = CheckTable {
            probes: probes.map(|it| (assembly.word_addresses[it.0], it.1.clone())).collect(),
            read_only: read_only.map(|it| it.1.object).collect(),
            follows_pointers: self.checks == Checks::All,
            pointers: pointers.collect(),
            has_cast_zero: false,
            frame_pointer: frame_pointer(assembly),
        };
        (table, placed.into_iter().map(|it| it.1).collect())
    }
}

impl UxntalWriter<'_> {
    pub(super) fn probe(&mut self, id: ProbeId, operand: ProbeOperand, opcode: Opcode) {
        let action = self.program.statics.probes[id].action.clone();
        let probe = Probe { site: id.raw(), operand, action };
        let word = self.listing.word_count();
        self.listing.checks.probes.push((word, probe));
        self.word(Style::Code, opcode);
    }

    pub(super) fn describe_data(&mut self) {
        self.listing.checks.checks = self.program.statics.checks;
        for (id, data) in self.used_data() {
            let (_, address) = self.address_of(StorageKey::global(AddressedObject::Data(id)));
            let object = Object { size: data.size, ..Object::default() };
            let described =
                StaticObject { object, kind: data.kind, name: data.name.clone(), span: data.span };
            self.listing.checks.data.push((id, address, described));
            for &(offset, target, _) in &data.image.addresses {
                if let AddressedObject::Data(target) = target {
                    self.listing.checks.pointers.push((id, offset, target));
                }
            }
        }
    }
}
