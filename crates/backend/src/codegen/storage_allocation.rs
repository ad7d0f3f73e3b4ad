//! Static storage allocation: chooses the place of every variable that has a fixed address.
//!
//! Two acts that are never active together can keep their variables in the same bytes (an overlay).
//! So each act's variables are placed just above those of all acts that it calls, both in the zero
//! page and in the larger area after the program's data. A variable that is read often becomes the
//! operand of the `LIT` that reads it most, which then needs no load.
//!
//! ```text
//! ;total LDA2 #0001 EOR2 ;total STA2     =>     LIT2 &total 0000 #0001 EOR2 ,&total STR2
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};

use super::instruction::{MachineBlockId, MachineInstruction, MemoryVariable, SpillSlotId};
use super::{ActCode, Level, stack_allocation};
use crate::ir::{ActId, AddressedObject, CallGraph, Checks, DataKind, Program};

/// A variable becomes the operand of a `LIT` only if a load runs this often, because its other
/// accesses may get longer. The heuristic is just below the 8 iterations that are assumed for a
/// loop.
pub const OFTEN: f32 = 6.0;

/// A whole variable, with its act if it is local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StorageKey {
    pub act: Option<ActId>,
    pub variable: MemoryVariable,
}

impl StorageKey {
    pub const FRAME_POINTER: StorageKey =
        StorageKey { act: None, variable: MemoryVariable::FramePointer };

    /// The key for a variable that this act uses, and the offset into the variable.
    pub fn of(act: ActId, variable: MemoryVariable) -> (StorageKey, u16) {
        let (variable, offset) = variable.split();
        let is_local = matches!(
            variable,
            MemoryVariable::SpillSlot(_) | MemoryVariable::Inside(AddressedObject::Slot(_), _)
        );
        (StorageKey { act: is_local.then_some(act), variable }, offset)
    }

    pub fn global(object: AddressedObject) -> StorageKey {
        StorageKey { act: None, variable: MemoryVariable::Inside(object, 0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoragePlace {
    ZeroPage(u8),
    /// At this offset in the area that acts share.
    Locals(usize),
    /// In an instruction of this act.
    Operand(ActId),
}

/// The chosen places. Static data that is not listed here is stored after the code.
#[derive(Default)]
pub struct Storage {
    pub places: BTreeMap<StorageKey, StoragePlace>,
    pub locals_bytes: usize,
}

#[derive(Default)]
struct Usage {
    accesses: usize,
    /// Whether the code ever accesses only a part of it, or uses its address.
    is_shared: bool,
    /// The load that runs most: how often, then its act's index, its block and its line.
    hottest: Option<(f32, usize, MachineBlockId, usize)>,
}

pub(super) fn allocate(
    codes: &mut [ActCode],
    program: &Program,
    graph: &CallGraph,
    frequencies: &IndexVec<ActId, f32>,
    level: Level,
) -> Storage {
    let mut storage = Storage::default();
    let mut page = program.zero_page.clone();
    // Nothing that a pointer can reach is at address 0, so that `null` is no object's address.
    page.start = page.start.max(1).min(page.end);
    for (id, data) in program.statics.data.iter_enumerated() {
        let Some(address) = data.page_address else { continue };
        let key = StorageKey::global(AddressedObject::Data(id));
        storage.places.insert(key, StoragePlace::ZeroPage(address));
        page.start = page.start.max(usize::from(address) + usize::from(data.size));
    }
    if page.len() >= 2 {
        storage.places.insert(StorageKey::FRAME_POINTER, StoragePlace::ZeroPage(page.start as u8));
        page.start += 2;
    }
    let usages = survey(codes, program, frequencies);
    for (&key, usage) in usages.iter().filter(|(_, usage)| level != Level::O0 && !usage.is_shared) {
        // A variable that does not start as zero cannot go to the zero page, and is shortest here.
        // With only one access, its label would be unused, and assemblers warn of that.
        let has_value = matches!(key.variable, MemoryVariable::Inside(AddressedObject::Data(id), _) if !program.statics.data[id].image.is_zero());
        if let Some((runs, code, block, line)) = usage.hottest
            && (has_value && usage.accesses > 1 && program.segment.is_none()
                || level == Level::O2 && runs >= OFTEN)
            && let (instruction, _) = &mut codes[code].blocks[block].lines[line]
            && let MachineInstruction::Load(variable, size, stack) = *instruction
        {
            *instruction = MachineInstruction::Operand(variable, size, stack);
            storage.places.insert(key, StoragePlace::Operand(codes[code].id));
        }
    }
    let first_free = storage.overlay(page.start, codes, program, graph, &usages);
    if level != Level::O0 {
        storage.fill_zero_page(first_free, program, &usages, level);
    }
    storage
}

/// How the code uses each variable.
fn survey(
    codes: &[ActCode],
    program: &Program,
    frequencies: &IndexVec<ActId, f32>,
) -> BTreeMap<StorageKey, Usage> {
    let mut usages: BTreeMap<StorageKey, Usage> = BTreeMap::new();
    for (index, code) in codes.iter().enumerate() {
        for &block in &code.order {
            let frequency = frequencies[code.id] * code.blocks[block].frequency;
            for (line, &(instruction, _)) in code.blocks[block].lines.iter().enumerate() {
                let Some(variable) = instruction.variable() else { continue };
                let size = match instruction {
                    MachineInstruction::Load(_, size, _)
                    | MachineInstruction::Store(_, size, _) => Some(size),
                    _ => None,
                };
                let usage = usages.entry(StorageKey::of(code.id, variable).0).or_default();
                usage.accesses += usize::from(size.is_some());
                usage.is_shared |= match variable {
                    MemoryVariable::SpillSlot(_) => false,
                    MemoryVariable::Inside(AddressedObject::Data(id), 0) => {
                        let data = &program.statics.data[id];
                        data.escapes || size.is_none_or(|size| size.bytes() != data.size)
                    }
                    _ => true,
                };
                if matches!(instruction, MachineInstruction::Load(..))
                    && usage.hottest.is_none_or(|hottest| hottest.0 < frequency)
                {
                    usage.hottest = Some((frequency, index, block, line));
                }
            }
        }
    }
    usages
}

impl Storage {
    /// Places every act's spill slots and slots, and returns the first free address in the zero
    /// page.
    fn overlay(
        &mut self,
        first_free: usize,
        codes: &[ActCode],
        program: &Program,
        graph: &CallGraph,
        usages: &BTreeMap<StorageKey, Usage>,
    ) -> usize {
        // For each group of acts, where its callers' variables may start in each area.
        let mut tops: Vec<(usize, usize)> = Vec::with_capacity(graph.groups.len());
        let highest = |a: (usize, usize), b: (usize, usize)| (a.0.max(b.0), a.1.max(b.1));
        let lowest = (first_free, 0);
        for group in &graph.groups {
            let base = group.callees.iter().map(|&callee| tops[callee]).fold(lowest, highest);
            let members = group
                .acts
                .iter()
                .filter_map(|act| codes.binary_search_by_key(act, |code| code.id).ok())
                .map(|index| &codes[index]);
            // An act restores only its own spill slots. So if one act of a group saves slots, the
            // acts of the group must not share bytes.
            let lie_apart = members.clone().any(|code| code.frame.saves_spill_slots());
            tops.push(members.fold(base, |top, code| {
                let start = if lie_apart { top } else { base };
                highest(top, self.place_locals(code, start, program, usages))
            }));
        }
        let (first_free, locals_bytes) = tops.into_iter().fold(lowest, highest);
        self.locals_bytes = locals_bytes;
        first_free
    }

    /// Places one act's variables, starting at these offsets in the zero page and in the larger
    /// area. Returns the offsets at which they end.
    fn place_locals(
        &mut self,
        code: &ActCode,
        (mut page, mut area): (usize, usize),
        program: &Program,
        usages: &BTreeMap<StorageKey, Usage>,
    ) -> (usize, usize) {
        let key = |variable: MemoryVariable| StorageKey::of(code.id, variable).0;
        let needs_place = |id| {
            usages.contains_key(&key(MemoryVariable::SpillSlot(id)))
                && !self.places.contains_key(&key(MemoryVariable::SpillSlot(id)))
        };
        let mut is_in_page: IndexVec<SpillSlotId, bool> =
            code.spill_slots.indices().map(needs_place).collect();
        let mut busiest: Vec<SpillSlotId> =
            code.spill_slots.indices().filter(|&id| is_in_page[id]).collect();
        let (mut spill_slots, mut bytes) =
            stack_allocation::pack(&code.spill_slots, |id| is_in_page[id]);
        if page + bytes > program.zero_page.end {
            // The spill slots with the most accesses take the remaining room. The others go to the
            // larger area, with the local slots.
            busiest
                .sort_by_key(|&id| Reverse(usages[&key(MemoryVariable::SpillSlot(id))].accesses));
            let mut others = index_vec![false; code.spill_slots.len()];
            for &id in busiest.iter().skip((program.zero_page.end - page) / 2) {
                (is_in_page[id], others[id]) = (false, true);
            }
            (spill_slots, bytes) = stack_allocation::pack(&code.spill_slots, |id| is_in_page[id]);
            let (others, other_bytes) = stack_allocation::pack(&code.spill_slots, |id| others[id]);
            for (id, offset) in others {
                self.places.insert(
                    key(MemoryVariable::SpillSlot(id)),
                    StoragePlace::Locals(area + offset),
                );
            }
            area += other_bytes;
        }
        for (id, offset) in spill_slots {
            self.places.insert(
                key(MemoryVariable::SpillSlot(id)),
                StoragePlace::ZeroPage((page + offset) as u8),
            );
        }
        page += bytes;

        for slot in code.fixed_slots() {
            self.places.insert(key(MemoryVariable::slot(slot)), StoragePlace::Locals(area));
            area += usize::from(program.acts[code.id].slots[slot].size);
        }
        (page, area)
    }

    /// Gives the rest of the zero page to the globals with the most accesses per byte, because an
    /// access there is one byte shorter. The ROM cannot initialise the zero page, so only globals
    /// that start as zero can go there. At `-Os`, local slots compete with them.
    fn fill_zero_page(
        &mut self,
        mut free: usize,
        program: &Program,
        usages: &BTreeMap<StorageKey, Usage>,
        level: Level,
    ) {
        let mut candidates = Vec::new();
        for (id, data) in program.statics.data.iter_enumerated() {
            let key = StorageKey::global(AddressedObject::Data(id));
            if let Some(usage) = usages.get(&key).filter(|usage| usage.accesses > 0)
                && data.kind == DataKind::Variable
                && data.image.is_zero()
                && !self.places.contains_key(&key)
                // The monitor takes a pointer into the zero page to have come from `null`.
                && (program.statics.checks == Checks::None || !data.escapes)
            {
                candidates.push((
                    usage.accesses as f32 / f32::from(data.size),
                    key,
                    data.size,
                    data.escapes,
                ));
            }
        }
        for (&key, usage) in
            usages.iter().filter(|_| level == Level::Os && program.statics.checks == Checks::None)
        {
            if let (Some(act), MemoryVariable::Inside(AddressedObject::Slot(slot), _)) =
                (key.act, key.variable)
                && self.places.contains_key(&key)
                && usage.accesses > 0
            {
                let size = program.acts[act].slots[slot].size;
                candidates.push((usage.accesses as f32 / f32::from(size), key, size, true));
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, key, size, escapes) in candidates {
            let size = usize::from(size);
            // A pointer that walks down ends one element before the start, and must not wrap.
            let start = if escapes { free.max(size) } else { free };
            if start + size <= program.zero_page.end {
                self.places.insert(key, StoragePlace::ZeroPage(start as u8));
                free = start + size;
            }
        }
    }
}
