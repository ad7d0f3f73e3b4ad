//! What each probe stands for in the source. This is plain data, so a report needs no tree.

use index_vec::IndexVec;
use ublc_backend::ir::{ActId, ProbeId};
use ublc_source::Span;

use crate::semantics::TypeShape;

/// It is empty for a program with no checks.
#[derive(Clone, Default)]
pub struct SourceMap {
    pub sites: IndexVec<ProbeId, Site>,
    pub acts: Vec<ActSignature>,
}

#[derive(Clone)]
pub struct ActSignature {
    pub id: ActId,
    /// With its module, as in `str.copy`.
    pub name: String,
    /// The whole declaration.
    pub span: Span,
    pub parameters: Vec<String>,
    pub is_standard: bool,
}

#[derive(Clone)]
pub struct Site {
    pub span: Span,
    pub kind: SiteKind,
}

/// An expression, and the declaration of the variable or the field that it names.
#[derive(Clone, Copy)]
pub struct Mention {
    pub span: Span,
    pub declaration: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerUse {
    Read,
    Write,
    Call,
}

#[derive(Clone)]
pub enum SiteKind {
    Index {
        array: Mention,
        length: u16,
        shape: TypeShape,
    },
    /// An index, or a range with these `dots`. Its numbers are the latest operands on the trail,
    /// followed by the length.
    Bounds {
        sequence: Mention,
        dots: Option<&'static str>,
        has_length: bool,
    },
    /// The first word of an argument or an operand that has two. The next note says what it is.
    FirstWord,
    /// The span is the whole access or call.
    Pointer {
        pointer: Mention,
        usage: PointerUse,
    },
    /// A value that must be a member of the enum with this `name`.
    Member {
        name: Span,
        shape: TypeShape,
    },
    Raw {
        is_body: bool,
    },
    /// A call with no arguments has one such site too, with no `shape`.
    Argument {
        call: CallSite,
        position: usize,
        shape: Option<TypeShape>,
    },
    /// The place to which a call returns.
    Return,
    Assertion,
    /// A value in the condition of an assertion.
    Operand(TypeShape),
    FailedAssertion {
        message: Option<String>,
    },
    /// The address of the variable with this `name` is taken.
    Address {
        name: Span,
    },
    OutOfMemory,
    /// No report mentions it.
    Other,
}

#[derive(Clone, Copy)]
pub struct CallSite {
    /// `None` if the machine makes the call, as it does for `main` and for a vector.
    pub span: Option<Span>,
    /// `None` for a call through a pointer.
    pub callee: Option<ActId>,
    pub arguments: usize,
    /// The words of the arguments, each of which has a note.
    pub words: usize,
}
