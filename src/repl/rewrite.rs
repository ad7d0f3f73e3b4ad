//! Rewrites an entry's graphs to use what is in the session's memory.
//!
//! The address of an object in that memory becomes a plain number, and so does the address of an
//! act whose code is in the cache.
//!
//! ```text
//! t1 = load &x              t1 = load 0xfffc
//! t2 = call twice(t1)  =>   t2 = call 0x0231(t1)
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_backend::ir::{
    self, ActId, AddressedObject, Binary, CallGraph, Callee, Data, Linkage, Literal, PrintFormat,
};
use ublc_backend::ir::{InlineWord, IrOp, Service, Size};

use super::cache::Compiled;

/// An act that starts a longer chain of calls than this is made `deep`. A whole program would
/// inline such a chain, but separately compiled entries cannot. UBL guarantees 48 active calls, and
/// this limit leaves some of them for recursion.
const MAX_CALL_HEIGHT: usize = 40;

pub struct AddressRewriter<'a> {
    pub addresses: &'a FxHashMap<AddressedObject, u16>,
    pub prototypes: &'a FxHashMap<ActId, Compiled>,
}

impl AddressRewriter<'_> {
    pub fn run(&self, graphs: &mut ir::Program) {
        graphs.acts.iter_mut().for_each(|act| self.rewrite(act));
        let words = graphs.statics.assemblies.iter_mut().flat_map(|block| &mut block.words);
        for (word, _) in words {
            if let InlineWord::Push(literal, _) = word {
                *literal = self.resolve(*literal).unwrap_or(*literal);
            }
        }
        for Data { image, .. } in &mut graphs.statics.data {
            for (at, object, offset) in std::mem::take(&mut image.addresses) {
                let address = Literal::Address(object, offset);
                image.write(at, self.resolve(address).unwrap_or(address), Size::Short);
            }
        }
    }

    fn resolve(&self, literal: Literal) -> Option<Literal> {
        let Literal::Address(object, offset) = literal else { return None };
        Some(Literal::Number(self.addresses.get(&object)?.wrapping_add(offset)))
    }

    fn rewrite(&self, act: &mut ir::Act) {
        let mut numbers = FxHashMap::default();
        for value in act.values.indices() {
            match act[value].op {
                IrOp::Literal(literal) if let Some(number) = self.resolve(literal) => {
                    numbers.insert(value, act.literal(number, Size::Short));
                }
                IrOp::Load(Some(object)) if self.addresses.contains_key(&object) => {
                    act[value].op = IrOp::Load(None);
                }
                IrOp::Store(Some(object)) if self.addresses.contains_key(&object) => {
                    act[value].op = IrOp::Store(None);
                }
                IrOp::Call(callee) if let Some(compiled) = self.prototypes.get(&callee) => {
                    let address = act.number(compiled.address, Size::Short);
                    act[value].op = IrOp::CallIndirect;
                    act[value].operands.push(address);
                }
                _ => {}
            }
        }
        for block in act.blocks.indices() {
            act.map_uses_in(block, |value| numbers.get(&value).copied().unwrap_or(value));
        }
    }
}

/// Returns the objects whose address may escape. An object that is only read, written, copied or
/// printed is not included.
pub fn pointed_to(graphs: &ir::Program) -> FxHashSet<AddressedObject> {
    let statics = &graphs.statics;
    let in_data = statics.data.iter().flat_map(|data| &data.image.addresses).map(|entry| entry.1);
    let mut objects: FxHashSet<AddressedObject> =
        in_data.chain(statics.assemblies.iter().flat_map(|block| block.objects())).collect();
    for act in &graphs.acts {
        // For each value: the object that it points into, and the number of its uses that may let
        // the address escape.
        let (mut within, mut uses) = (act.value_table(None), act.use_counts());
        for value in act.values.indices() {
            if let Some(Literal::Address(object, _)) = act.as_literal(value) {
                within[value] = Some(object);
            }
        }
        for value in act.instructions() {
            let operands = &act[value].operands[..];
            let harmless = match act[value].op {
                IrOp::Binary(Binary::Add) if within[operands[0]].is_some() => {
                    within[value] = within[operands[0]];
                    &operands[..1]
                }
                IrOp::Store(_) => &operands[1..],
                IrOp::Service(Service::Print(format, _))
                    if !matches!(format, PrintFormat::Text | PrintFormat::NthText) =>
                {
                    &[]
                }
                IrOp::Service(Service::Wide(_)) => &[],
                IrOp::Load(_) | IrOp::Service(_) => operands,
                _ => &[],
            };
            harmless.iter().for_each(|&operand| uses[operand] -= 1);
        }
        objects.extend(act.values.indices().filter(|&it| uses[it] > 0).filter_map(|it| within[it]));
    }
    objects
}

/// Makes each act `deep` whose height is more than [`MAX_CALL_HEIGHT`]. Returns the height of each
/// act.
pub fn make_tall_acts_deep(
    graphs: &mut ir::Program,
    prototypes: &FxHashMap<ActId, Compiled>,
) -> Vec<usize> {
    let graph = CallGraph::of(graphs);
    let mut of_groups: Vec<usize> = Vec::new();
    for group in &graph.groups {
        let below = group.callees.iter().map(|&callee| of_groups[callee]).max().unwrap_or(0);
        let known = group.acts.iter().find_map(|act| prototypes.get(act));
        let height = known.map_or(below + 1, |compiled| compiled.height);
        for &id in group.acts.iter().filter(|_| height > MAX_CALL_HEIGHT && !group.is_recursive) {
            if graphs.acts[id].linkage == Linkage::Ordinary {
                graphs.acts[id].linkage = Linkage::Deep;
            }
        }
        of_groups.push(height);
    }
    graphs.acts.indices().map(|id| of_groups[graph.group(Callee::Act(id))]).collect()
}
