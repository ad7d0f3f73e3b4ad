//! A whole program: its acts, its static data and its raw Uxntal.

use std::ops::Range;

use index_vec::IndexVec;
use ublc_source::{FileId, Span};

use super::{Act, AddressedObject, Checks, Effects, Literal, ProbeDefinition, ProbeId, Size};

index_vec::define_index_type! { pub struct ActId = u32; }
index_vec::define_index_type! { pub struct DataId = u32; }
index_vec::define_index_type! { pub struct AssemblyId = u32; }

/// The most bytes of arguments that a call passes on the working stack. Earlier ones go through
/// memory, so that no signature can overflow it.
pub const MAX_ARGUMENT_BYTES: u16 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    Variable,
    Constant,
    Text,
}

/// A top-level variable, a constant aggregate or a string.
#[derive(Clone, Debug)]
pub struct Data {
    pub name: String,
    pub kind: DataKind,
    pub span: Span,
    pub size: u16,
    pub image: Image,
    /// Whether the program takes its address, so that a pointer may reach it.
    pub escapes: bool,
    /// Its address in the zero page, if the code depends on it being there.
    pub page_address: Option<u8>,
}

/// The bytes that an object starts with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Image {
    /// Ends with the last byte that is not zero.
    pub bytes: Vec<u8>,
    /// The shorts that hold an address: where each lies, then its object and offset.
    pub addresses: Vec<(u16, AddressedObject, u16)>,
}

impl Image {
    pub fn is_zero(&self) -> bool {
        self.bytes.is_empty() && self.addresses.is_empty()
    }

    /// The bytes up to the last that is not zero, or is part of an address.
    pub fn length(&self) -> usize {
        self.addresses
            .iter()
            .map(|entry| usize::from(entry.0) + 2)
            .fold(self.bytes.len(), usize::max)
    }

    fn byte(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(0)
    }

    pub fn write_bytes(&mut self, offset: u16, bytes: &[u8]) {
        let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let (start, end) = (usize::from(offset), usize::from(offset) + length);
        if length > 0 {
            self.bytes.resize(end.max(self.bytes.len()), 0);
            self.bytes[start..end].copy_from_slice(&bytes[..length]);
        }
    }

    pub fn write(&mut self, offset: u16, literal: Literal, size: Size) {
        match (literal, size) {
            (Literal::Number(number), Size::Byte) => self.write_bytes(offset, &[number as u8]),
            (Literal::Number(number), _) => self.write_bytes(offset, &number.to_be_bytes()),
            (Literal::Address(object, inside), _) => self.addresses.push((offset, object, inside)),
        }
    }

    /// The scalar at `offset`, unless it is only part of an address.
    pub fn read(&self, offset: u16, size: Size) -> Option<Literal> {
        let (start, end) = (usize::from(offset), usize::from(offset) + usize::from(size.bytes()));
        let overlaps = |at: u16| usize::from(at) < end && start < usize::from(at) + 2;
        if let Some(&(at, object, inside)) = self.addresses.iter().find(|entry| overlaps(entry.0)) {
            return (at == offset && size == Size::Short)
                .then_some(Literal::Address(object, inside));
        }
        let number = (start..end).fold(0, |number, at| number << 8 | u16::from(self.byte(at)));
        Some(Literal::Number(number))
    }
}

#[derive(Clone, Debug)]
pub enum InlineWord {
    Text(Box<str>),
    /// What a backquoted name stands for.
    Push(Literal, Size),
}

/// A raw block, with its macros expanded and its names resolved.
#[derive(Clone, Debug)]
pub struct InlineAssembly {
    pub span: Span,
    pub words: Vec<(InlineWord, Span)>,
    /// Whether it has `&labels`, which need a scope of their own.
    pub needs_scope: bool,
    /// Whether it has a call or a jump that could reach an act.
    pub may_call: bool,
    /// Whether a copy would behave the same. Code that can name its own bytes can keep state there.
    pub can_be_copied: bool,
    /// Whether it is a whole Uxntal library, whose unused routines may be left out.
    pub is_library: bool,
    /// The probes that go directly before and after it, in a checked program.
    pub probes: Option<[ProbeId; 2]>,
}

impl InlineAssembly {
    pub fn objects(&self) -> impl Iterator<Item = AddressedObject> + '_ {
        self.words.iter().filter_map(|(word, _)| match word {
            InlineWord::Push(Literal::Address(object, _), _) => Some(*object),
            _ => None,
        })
    }
}

/// Everything but the acts, so that a pass can read it while it changes an act.
#[derive(Clone, Debug, Default)]
pub struct Statics {
    pub data: IndexVec<DataId, Data>,
    pub assemblies: IndexVec<AssemblyId, InlineAssembly>,
    /// Whether the program makes a pointer from a number, or has raw code that could. Such a
    /// pointer may point anywhere. Every other pointer must stay in its object.
    pub has_bare_addresses: bool,
    /// What a call of each act may do. It is empty until the optimiser has looked at the acts.
    pub effects: IndexVec<ActId, Effects>,
    pub checks: Checks,
    pub probes: IndexVec<ProbeId, ProbeDefinition>,
    /// The probe that the run-time routines reach when a frame does not fit.
    pub out_of_memory: Option<ProbeId>,
}

/// The memory of a program that is one of several, as an entry of the REPL is. The programs may
/// call each other at any depth, so none has the zero page to itself.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The address of the code, which its data and locals follow.
    pub origin: u16,
    /// The address from which frames are stacked down.
    pub frames: u16,
    /// The address of each top-level raw block, in rising order.
    pub raw_blocks: Vec<u16>,
}

/// A program that is written as Uxntal for another program to include.
#[derive(Clone, Debug)]
pub struct Library {
    pub name: String,
    /// Each public act, with its label and a comment on its stack effect.
    pub exports: Vec<(ActId, String, String)>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub acts: IndexVec<ActId, Act>,
    pub statics: Statics,
    /// The vector that runs at reset.
    pub entry: ActId,
    pub main: ActId,
    pub top_level_assemblies: Vec<AssemblyId>,
    /// What goes into the ROM whether or not anything uses it.
    pub kept: Vec<AddressedObject>,
    /// Acts that are entered from outside, so that no pass may drop them or change their
    /// parameters.
    pub exported: Vec<ActId>,
    /// Where the program goes, if it is to share the machine with others.
    pub segment: Option<Segment>,
    /// A library has no entry and no fixed address.
    pub library: Option<Library>,
    /// The part of the zero page that the compiler may use.
    pub zero_page: Range<usize>,
    /// Whether debug information is kept, so that the location of each variable can be shown.
    pub follows_variables: bool,
    /// The ports of the vectors that it may set, and so has to clear when it exits.
    pub vectors: Vec<u8>,
}

impl Program {
    pub fn main_file(&self) -> FileId {
        self.acts[self.entry].span.file
    }
}
