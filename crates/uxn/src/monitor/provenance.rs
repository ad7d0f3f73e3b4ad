//! Pointer provenance: which object each pointer came from.
//!
//! Every byte of memory and of the stacks has a *tag* in shadow memory. A probe tags an address
//! where the program takes it, and [`shadow`](super::shadow) moves the tags with the bytes. So an
//! access is checked against the pointer's own object, even if it lands inside another.
//!
//! Each run of a block gives its local variables new objects. So a pointer from an earlier run is
//! known to dangle, although the address is the same.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Object, ProbeAction, SiteId};
use crate::MEMORY_BYTES;

/// The index of an object, or one of the two values below.
pub type Tag = u32;

/// A number, `null`, or a pointer that came from raw code or from a device.
pub const UNKNOWN: Tag = 0;
/// An address that was cast from an integer, and so may point anywhere.
pub const FROM_INTEGER: Tag = 1;
const FIRST_OBJECT: usize = 2;

/// The fewest objects for which the garbage is collected. A collection reads every tag, so it then
/// costs a few reads for each object.
const FEWEST_TO_COLLECT: usize = MEMORY_BYTES / 4;

#[derive(Clone)]
pub struct Provenance {
    pub memory: Box<[Tag; MEMORY_BYTES]>,
    /// These have the same indices as the arrays of the machine's stacks.
    pub stacks: [[Tag; 256]; 2],
    /// The tag of the short that was last written to each port.
    pub ports: [Tag; 256],
    objects: Vec<Object>,
    /// The tags that nothing has any more.
    free: Vec<Tag>,
    collects_at: usize,
    /// The tag of each static object, by its start and its size.
    statics: FxHashMap<(u16, u16), Tag>,
    blocks: Vec<ActiveBlock>,
}

#[derive(Clone)]
struct ActiveBlock {
    site: SiteId,
    /// Its variables whose address has been taken so far.
    locals: Vec<Tag>,
}

impl Provenance {
    pub fn new(pointers: &[(u16, Object)]) -> Provenance {
        let memory = vec![UNKNOWN; MEMORY_BYTES].try_into();
        let mut provenance = Provenance {
            memory: memory.expect("the vector has the array's length"),
            stacks: [[UNKNOWN; 256]; 2],
            ports: [UNKNOWN; 256],
            objects: vec![Object::default(); FIRST_OBJECT],
            free: Vec::new(),
            collects_at: FEWEST_TO_COLLECT,
            statics: FxHashMap::default(),
            blocks: Vec::new(),
        };
        for &(address, object) in pointers {
            let tag = match object.site {
                None => provenance.static_tag(object.start, object.size),
                Some(_) => provenance.add(object),
            };
            for at in [address, address.wrapping_add(1)] {
                provenance.memory[usize::from(at)] = tag;
            }
        }
        provenance
    }

    pub fn object(&self, tag: Tag) -> Option<Object> {
        (tag as usize >= FIRST_OBJECT).then(|| self.objects[tag as usize])
    }

    /// The tag of the short at the top of a stack.
    pub fn tag_at(&self, (stack, top): (usize, usize)) -> Tag {
        of_short([top, top + 1].map(|at| self.stacks[stack][at & 0xff]))
    }

    pub fn set_tag_at(&mut self, (stack, top): (usize, usize), tag: Tag) {
        [top, top + 1].into_iter().for_each(|at| self.stacks[stack][at & 0xff] = tag);
    }

    pub fn tag_in_memory(&self, address: u16) -> Tag {
        of_short([address, address.wrapping_add(1)].map(|at| self.memory[usize::from(at)]))
    }

    pub fn pointers_from(&self, mut address: u16) -> Vec<(u16, Object)> {
        let mut pointers = Vec::new();
        while address < u16::MAX {
            let object = self.object(self.tag_in_memory(address));
            pointers.extend(object.map(|object| (address, object)));
            address = address.saturating_add(1 + u16::from(object.is_some()));
        }
        pointers
    }

    /// Runs a probe that says where a pointer comes from. `on_trail` are the monitor's own tags.
    pub fn run_probe(
        &mut self,
        action: &ProbeAction,
        site: SiteId,
        start: u16,
        place: (usize, usize),
        on_trail: impl Iterator<Item = Tag>,
    ) {
        match *action {
            ProbeAction::Take { size, block: None } => {
                let tag = self.static_tag(start, size);
                self.set_tag_at(place, tag);
            }
            ProbeAction::Take { size, block: Some(block) } => {
                if self.free.is_empty() && self.objects.len() >= self.collects_at {
                    self.collect_garbage(on_trail);
                }
                let object = Object { start, size, site: Some(site), has_ended: false };
                let tag = self.local_tag(block, object);
                self.set_tag_at(place, tag.unwrap_or(FROM_INTEGER));
            }
            ProbeAction::ToInteger => self.set_tag_at(place, UNKNOWN),
            ProbeAction::EnterBlock => self.blocks.push(ActiveBlock { site, locals: Vec::new() }),
            ProbeAction::LeaveBlock(mark) => {
                let index = self.blocks.iter().rposition(|block| block.site == mark);
                let left = self.blocks.drain(index.unwrap_or(self.blocks.len())..);
                for tag in left.flat_map(|block| block.locals) {
                    self.objects[tag as usize].has_ended = true;
                }
            }
            _ => {}
        }
    }

    fn static_tag(&mut self, start: u16, size: u16) -> Tag {
        self.statics.get(&(start, size)).copied().unwrap_or_else(|| {
            let tag = self.add(Object { start, size, ..Object::default() });
            self.statics.insert((start, size), tag);
            tag
        })
    }

    fn local_tag(&mut self, block: SiteId, object: Object) -> Option<Tag> {
        let index = self.blocks.iter().rposition(|it| it.site == block)?;
        let mut known = self.blocks[index].locals.iter().copied();
        known.find(|&tag| self.objects[tag as usize].start == object.start).or_else(|| {
            let tag = self.add(object);
            self.blocks[index].locals.push(tag);
            Some(tag)
        })
    }

    fn add(&mut self, object: Object) -> Tag {
        let tag = self.free.pop().unwrap_or_else(|| {
            self.objects.push(object);
            self.objects.len() as Tag - 1
        });
        self.objects[tag as usize] = object;
        tag
    }

    /// Finds the ended objects that no pointer leads to, by mark and sweep.
    fn collect_garbage(&mut self, on_trail: impl Iterator<Item = Tag>) {
        let mut marked = FixedBitSet::with_capacity(self.objects.len());
        let held = self.memory.iter().chain(self.stacks.as_flattened()).chain(&self.ports);
        held.copied().chain(on_trail).for_each(|tag| marked.insert(tag as usize));
        let is_garbage = |&index: &usize| self.objects[index].has_ended;
        self.free = marked.zeroes().filter(is_garbage).map(|index| index as Tag).collect();
        self.collects_at = FEWEST_TO_COLLECT.max(2 * (self.objects.len() - self.free.len()));
    }
}

/// A short is a pointer only if both of its bytes came from one.
#[inline(always)]
pub fn of_short([first, second]: [Tag; 2]) -> Tag {
    if first == second { first } else { UNKNOWN }
}
