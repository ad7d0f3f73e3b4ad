//! Links an entry into the session's memory. It gives a permanent address to each variable, and to
//! everything else whose address the entry takes. After the entry is assembled, it loads the code.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use ublc_backend::ir::{
    self, ActId, AddressedObject, AssemblyId, Data, DataKind, Image, InlineWord, Segment, Size,
};
use ublc_source::Span;
use ublc_uxn::monitor::Object;
use ublc_uxn::{Opcode, RESET, assembler};

use super::cache::{Cache, Compiled};
use super::identities::Identities;
use super::memory::{CODE, Contents, GlobalName, Memory, ObjectKey};
use super::rewrite::{AddressRewriter, make_tall_acts_deep, pointed_to};
use crate::driver::CompiledProgram;
use crate::semantics::TypeShape;

/// A `JMI` and its operand.
const TRAMPOLINE_BYTES: u16 = 3;

/// An act of the program that later entries may call.
struct Export {
    id: ActId,
    name: GlobalName,
    span: Span,
    height: usize,
}

pub struct Linker<'a> {
    identities: &'a Identities<'a>,
    pub memory: Memory,
    pub cache: Cache,
    /// The entry's own variables, with their addresses.
    pub own: Vec<(String, u16)>,
    /// The variables that are reset, because their type was declared again.
    pub cleared: Vec<String>,
    addresses: FxHashMap<AddressedObject, u16>,
    /// The objects that still need their initial bytes.
    unfilled: Vec<(u16, ir::DataId)>,
    /// The address and the size of each raw item.
    raw_items: Vec<(u16, u16)>,
    exports: Vec<Export>,
}

impl<'a> Linker<'a> {
    pub fn new(identities: &'a Identities, memory: Memory, cache: Cache) -> Self {
        let (own, cleared, addresses, unfilled, raw_items, exports) = Default::default();
        Linker { identities, memory, cache, own, cleared, addresses, unfilled, raw_items, exports }
    }

    /// Turns the graphs into a segment of the session's memory. The segment exports the acts that
    /// have a trampoline. If `is_cached` is true, it also exports all of the session's own acts.
    /// Returns `None` if its objects do not fit in memory.
    pub fn link(
        &mut self,
        graphs: &mut ir::Program,
        shapes: &FxHashMap<Span, TypeShape>,
        is_cached: bool,
    ) -> Option<()> {
        self.place_objects(graphs, shapes)?;
        let prototypes: FxHashMap<ActId, Compiled> = graphs
            .acts
            .iter_enumerated()
            .filter_map(|(id, it)| Some((id, self.cached(it)?)))
            .collect();
        let heights = make_tall_acts_deep(graphs, &prototypes);
        for (id, act) in graphs.acts.iter_enumerated() {
            if let Some(name) =
                self.identities.name_of(act).filter(|_| !prototypes.contains_key(&id))
                && (is_cached && name.module.is_none() || self.cache.has_trampoline(name))
            {
                self.exports.push(Export {
                    id,
                    name: name.clone(),
                    span: act.span,
                    height: heights[id.index()],
                });
            }
        }
        self.note_pointers(graphs);
        AddressRewriter { addresses: &self.addresses, prototypes: &prototypes }.run(graphs);
        self.fill_objects(graphs);
        let raw_blocks = self.place_raw_items(graphs)?;

        // The trampolines of evicted acts are filled with `BRK`. One becomes a jump again only if
        // its act is compiled again with the same type.
        for name in &self.cache.take_missing() {
            for address in self.memory.trampolines(name) {
                self.memory.bytes_mut(address..address + TRAMPOLINE_BYTES).fill(Opcode::BRK.0);
            }
        }
        for act in graphs.acts.iter() {
            if let Some(compiled) = self.cached(act) {
                self.set_trampoline_target(act.span, compiled.address);
            }
        }
        graphs.kept.clear();
        graphs.exported = self.exports.iter().map(|export| export.id).collect();
        graphs.statics.has_bare_addresses = true;
        let (origin, frames) = (self.cache.end(), self.memory.bottom());
        graphs.segment = Some(Segment { origin, frames, raw_blocks });
        graphs.zero_page = 0..0;
        (origin < frames).then_some(())
    }

    /// Copies the assembled segment into memory. Its code ends at `end`. Returns whether later
    /// entries may call any of that code.
    pub fn load(&mut self, program: &CompiledProgram, end: u16) -> bool {
        let bytes = |range: std::ops::Range<u16>| range.map(|at| program.assembly.byte(at));
        for range in [RESET..CODE, self.cache.end()..end] {
            let place = self.memory.bytes_mut(range.clone());
            place.iter_mut().zip(bytes(range)).for_each(|(place, byte)| *place = byte);
        }
        for &(address, size) in &self.raw_items {
            self.memory.fill(address, &Vec::from_iter(bytes(address..address + size)));
        }
        let (addresses, exports) = (program.act_addresses(), std::mem::take(&mut self.exports));
        for &Export { id, ref name, span, height } in &exports {
            let address = addresses[&id];
            self.set_trampoline_target(span, address);
            if let Some(name) = name.as_own() {
                self.cache.add_act(name.clone(), Compiled { address, height });
            }
        }
        !exports.is_empty()
    }

    /// Returns the cached code of an act that is only a prototype in this program.
    fn cached(&self, act: &ir::Act) -> Option<Compiled> {
        let name = self
            .identities
            .name_of(act)
            .filter(|_| self.identities.draft.prototypes.contains(&act.span))?;
        self.cache.find(&name.spelling)
    }

    fn set_trampoline_target(&mut self, span: Span, target: u16) {
        if let Some((address, _)) = self.memory.find(&self.identities.trampoline_key(span)) {
            let end = address + TRAMPOLINE_BYTES;
            let [high, low] = target.wrapping_sub(end).to_be_bytes();
            self.memory.bytes_mut(address..end).copy_from_slice(&[Opcode::JMI.0, high, low]);
        }
    }

    fn place(
        &mut self,
        key: ObjectKey,
        contents: Contents,
        name: Option<&str>,
        size: u16,
    ) -> Option<u16> {
        if let Some((address, _)) = self.memory.find(&key) {
            return Some(address);
        }
        let address = self.memory.allocate(contents, name, size)?;
        self.memory.bind(key, address);
        Some(address)
    }

    fn place_objects(
        &mut self,
        graphs: &ir::Program,
        shapes: &FxHashMap<Span, TypeShape>,
    ) -> Option<()> {
        let pointed_to = pointed_to(graphs);
        for (id, data) in graphs.statics.data.iter_enumerated() {
            let (&Data { span, size, .. }, object) = (data, AddressedObject::Data(id));
            let is_pointed_to = pointed_to.contains(&object);
            let (address, needs_bytes) = match (data.kind, shapes.get(&span)) {
                (DataKind::Variable, Some(shape)) => self.place_variable(data, shape)?,
                (DataKind::Constant, _) if is_pointed_to => {
                    let key = self.identities.written_key(span, size);
                    (self.place(key, Contents::Constant, Some(&data.name), size)?, true)
                }
                (DataKind::Text, _) if is_pointed_to => {
                    let mut bytes = data.image.bytes.clone();
                    bytes.resize(size.into(), 0);
                    (self.place(ObjectKey::Text(bytes), Contents::Constant, None, size)?, true)
                }
                _ => continue,
            };
            if is_pointed_to {
                self.memory.note_escape(address);
            }
            self.addresses.insert(object, address);
            self.unfilled.extend(needs_bytes.then_some((address, id)));
        }
        for (id, act) in graphs.acts.iter_enumerated() {
            if let Some(name) = self
                .identities
                .name_of(act)
                .filter(|_| pointed_to.contains(&AddressedObject::Act(id)))
            {
                let key = self.identities.trampoline_key(act.span);
                let address =
                    self.place(key, Contents::Trampoline, Some(&act.name), TRAMPOLINE_BYTES)?;
                self.addresses.insert(AddressedObject::Act(id), address);
                self.cache.add_trampoline(name.clone());
            }
        }
        Some(())
    }

    /// Returns the variable's address, and whether it is new.
    fn place_variable(&mut self, data: &Data, shape: &TypeShape) -> Option<(u16, bool)> {
        let (contents, label) = (Contents::Variable(shape.clone()), Some(&*data.name));
        if let Some((name, _)) = self.identities.names.get(&data.span) {
            let key = ObjectKey::Variable(name.clone());
            if self.memory.find(&key).is_some_and(|(_, old)| old.contents != contents) {
                self.memory.unbind(name);
                self.cleared.push(data.name.clone());
            }
            let is_new = self.memory.find(&key).is_none();
            Some((self.place(key, contents, label, data.size)?, is_new))
        } else {
            // The name is not bound yet. Until the entry has run, it still refers to the old
            // variable.
            let address = self.memory.allocate(contents, label, data.size)?;
            self.own.push((data.name.clone(), address));
            Some((address, true))
        }
    }

    /// Gives each top-level raw block an address, and sorts the blocks by address. Returns the
    /// addresses.
    fn place_raw_items(&mut self, graphs: &mut ir::Program) -> Option<Vec<u16>> {
        let mut placed: Vec<(u16, AssemblyId)> = Vec::new();
        for &id in &graphs.top_level_assemblies {
            let block = &graphs.statics.assemblies[id];
            let words = block.words.iter().map(|&(ref word, span)| match word {
                InlineWord::Text(text) => assembler::UxntalWord { text, span },
                InlineWord::Push(_, Size::Byte) => assembler::UxntalWord { text: "#00", span },
                InlineWord::Push(_, Size::Short) => assembler::UxntalWord { text: "#0000", span },
            });
            let size = u16::try_from(assembler::measure(words)).ok()?;
            let key = self.identities.written_key(block.span, size);
            let address = self.place(key, Contents::Raw, None, size)?;
            self.raw_items.push((address, size));
            placed.push((address, id));
        }
        placed.sort_unstable();
        let addresses;
        (addresses, graphs.top_level_assemblies) = placed.into_iter().unzip();
        Some(addresses)
    }

    /// Tells the monitor where the pointers in new objects come from.
    fn note_pointers(&mut self, graphs: &ir::Program) {
        let (data, pointers) = (&graphs.statics.data, Rc::make_mut(&mut self.memory.pointers));
        for &(address, id) in &self.unfilled {
            for &(offset, target, _) in &data[id].image.addresses {
                if let (AddressedObject::Data(id), Some(&start)) =
                    (target, self.addresses.get(&target))
                {
                    pointers.push((
                        address + offset,
                        Object { start, size: data[id].size, ..Object::default() },
                    ));
                }
            }
        }
    }

    fn fill_objects(&mut self, graphs: &ir::Program) {
        for &(address, id) in &self.unfilled {
            let Data { image: Image { bytes, .. }, size, .. } = &graphs.statics.data[id];
            let place = self.memory.bytes_mut(address..address + size);
            place.fill(0);
            place[..bytes.len()].copy_from_slice(bytes);
        }
    }
}
