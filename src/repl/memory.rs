//! The one memory in which all of a session's entries run, and the objects that have a place in it.
//!
//! | Addresses | Hold |
//! | --- | --- |
//! | from `0100` | the reset vector, and the routines that all entries share |
//! | from [`CODE`] | the code of the [`cache`](super::cache) |
//! | down from the lowest object | frames |
//! | down from `ffff` | the objects |
//!
//! An object is anything whose address a later entry can have. It never moves, and its bytes are
//! used again only if no code ever took its address. So neither a pointer nor a number that was
//! cast from one can become invalid.

use std::ops::Range;
use std::rc::Rc;

use rpds::RedBlackTreeMap;
use ublc_uxn::MEMORY_BYTES;
use ublc_uxn::monitor::{Object, SiteId};

use crate::driver::memory::END;
use crate::semantics::TypeShape;

/// The shared routines take about half of the page before this address.
pub const CODE: u16 = 0x200;

/// A top-level name, in a form that is the same in every entry.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GlobalName {
    /// The identity of the module's file, or `None` for the session's own names.
    pub module: Option<Rc<str>>,
    pub spelling: String,
}

impl GlobalName {
    pub fn own(spelling: &str) -> GlobalName {
        GlobalName { module: None, spelling: spelling.into() }
    }

    pub fn as_own(&self) -> Option<&String> {
        self.module.is_none().then_some(&self.spelling)
    }
}

/// Identifies an object across entries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObjectKey {
    Variable(GlobalName),
    /// The trampoline of an act, for pointers of this type.
    Act(GlobalName, String),
    Text(Vec<u8>),
    /// A constant or a raw item: the hash of the text that it is in, its offset there, and its
    /// size.
    Written(u64, u32, u16),
}

#[derive(Clone, PartialEq, Eq)]
pub enum Contents {
    Variable(TypeShape),
    /// A variable that holds addresses of a type that has been declared again.
    Outdated,
    /// A string, or an aggregate that is only read.
    Constant,
    /// A jump to the current code of an act.
    Trampoline,
    Raw,
}

#[derive(Clone)]
pub struct MemoryObject {
    pub contents: Contents,
    pub name: Option<String>,
    /// The size of the value plus one, so that a pointer just past its end is not inside another
    /// object.
    size: u16,
    /// Whether any code has taken its address.
    escapes: bool,
    /// The bytes that [`Memory::fill`] last gave it.
    image: Rc<[u8]>,
}

impl MemoryObject {
    pub fn value_size(&self) -> u16 {
        self.size - 1
    }
}

#[derive(Clone)]
pub struct Memory {
    pub ram: Rc<Vec<u8>>,
    /// These two are what the monitor must remember from one entry to the next.
    pub pointers: Rc<Vec<(u16, Object)>>,
    pub has_cast_zero: bool,
    /// No two entries share a site, because a pointer may outlive the entry that made it.
    pub next_site: SiteId,
    objects: RedBlackTreeMap<u16, MemoryObject>,
    addresses: RedBlackTreeMap<ObjectKey, u16>,
    /// The start and the end of each free range. The first range starts at [`CODE`], and is never
    /// completely used.
    gaps: RedBlackTreeMap<u16, u16>,
}

impl Default for Memory {
    fn default() -> Memory {
        let (ram, gaps) = (vec![0; MEMORY_BYTES], RedBlackTreeMap::new().insert(CODE, END as u16));
        let (pointers, has_cast_zero, next_site, objects, addresses) = Default::default();
        Memory { ram: ram.into(), pointers, has_cast_zero, next_site, objects, addresses, gaps }
    }
}

impl Memory {
    /// Returns the address of the lowest object.
    pub fn bottom(&self) -> u16 {
        self.gaps[&CODE]
    }

    pub fn find(&self, key: &ObjectKey) -> Option<(u16, &MemoryObject)> {
        self.addresses.get(key).map(|address| (*address, &self.objects[address]))
    }

    /// Returns the object that contains an address, and the address's offset in it.
    pub fn object_at(&self, address: u16) -> Option<(&MemoryObject, u16)> {
        let (start, object) = self.objects.range(..=address).next_back()?;
        (address - start < object.size).then_some((object, address - start))
    }

    /// Returns the strings and the constants.
    pub fn constants(&self) -> impl Iterator<Item = Object> {
        let constants = self.objects.iter().filter(|it| it.1.contents == Contents::Constant);
        constants.map(|(&start, it)| Object { start, size: it.value_size(), ..Object::default() })
    }

    /// Returns the addresses of an act's trampolines.
    pub fn trampolines(&self, act: &GlobalName) -> Vec<u16> {
        let from_first = self.addresses.range(ObjectKey::Act(act.clone(), String::new())..);
        let own =
            from_first.take_while(|(key, _)| matches!(key, ObjectKey::Act(name, _) if name == act));
        own.map(|(_, &address)| address).collect()
    }

    /// Allocates a zeroed object in the highest free range that is large enough. Returns `None` if
    /// there is no such range.
    pub fn allocate(&mut self, contents: Contents, name: Option<&str>, size: u16) -> Option<u16> {
        let size = size.checked_add(1)?;
        let has_room =
            |&(&start, &end): &(&u16, &u16)| end - start - u16::from(start == CODE) >= size;
        let (&start, &end) = self.gaps.iter().rev().find(has_room)?;
        let address = end - size;
        if address == start {
            self.gaps.remove_mut(&start);
        } else {
            self.gaps.insert_mut(start, address);
        }
        self.bytes_mut(address..end).fill(0);
        Rc::make_mut(&mut self.pointers).retain(|pointer| !(address..end).contains(&pointer.0));
        let name = name.map(String::from);
        let object = MemoryObject { contents, name, size, escapes: false, image: Rc::default() };
        self.objects.insert_mut(address, object);
        Some(address)
    }

    pub fn bind(&mut self, key: ObjectKey, address: u16) {
        self.addresses.insert_mut(key, address);
    }

    pub fn note_escape(&mut self, address: u16) {
        self.object_mut(address).escapes = true;
    }

    /// Writes an object's initial bytes. On later calls, only the bytes that differ from the
    /// previous image are written. So a raw block keeps the data that it has stored in itself.
    pub fn fill(&mut self, address: u16, image: &[u8]) {
        let old = std::mem::replace(&mut self.object_mut(address).image, image.into());
        let bytes = self.bytes_mut(address..address + image.len() as u16);
        for (at, &byte) in image.iter().enumerate().filter(|&(at, it)| old.get(at) != Some(it)) {
            bytes[at] = byte;
        }
    }

    pub fn bytes_mut(&mut self, range: Range<u16>) -> &mut [u8] {
        &mut Rc::make_mut(&mut self.ram)[range.start.into()..range.end.into()]
    }

    /// Unbinds a variable's name, because the name has been declared again.
    pub fn unbind(&mut self, variable: &GlobalName) {
        let key = ObjectKey::Variable(variable.clone());
        if let Some(&address) = self.addresses.get(&key) {
            self.addresses.remove_mut(&key);
            self.release(address);
        }
    }

    /// Records that a type which a variable's type uses has been declared again. The variable's
    /// shape shows whether its own layout changed, but not whether the layout of a pointer's target
    /// did. So a variable that holds an address is marked as outdated.
    pub fn retype(&mut self, variable: &GlobalName) {
        if let Some((address, object)) = self.find(&ObjectKey::Variable(variable.clone()))
            && matches!(&object.contents, Contents::Variable(shape) if shape.has_address())
        {
            self.object_mut(address).contents = Contents::Outdated;
        }
    }

    /// Frees a variable, unless a pointer may still lead to it.
    pub fn release(&mut self, address: u16) {
        let object = self.object_mut(address);
        object.name = None;
        if object.escapes {
            return;
        }
        let after = address + object.size;
        self.objects.remove_mut(&address);
        let below = self.gaps.range(..address).next_back().filter(|&(_, &end)| end == address);
        let start = below.map_or(address, |(&start, _)| start);
        let end = self.gaps.get(&after).copied().unwrap_or(after);
        self.gaps.remove_mut(&after);
        self.gaps.insert_mut(start, end);
    }

    fn object_mut(&mut self, address: u16) -> &mut MemoryObject {
        self.objects.get_mut(&address).expect("an object starts there")
    }
}
