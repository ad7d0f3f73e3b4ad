//! Lowering (intermediate code generation): from the annotated tree to control-flow graphs.
//!
//! This is the simple translation from the textbooks. Every variable is a slot in memory, every
//! read is a load, and every assignment is a store. Types come from the attributes and are never
//! computed again. Lowering reports no errors.
//!
//! The IR has only bytes and shorts. So a value is lowered to its [`words`]: a 32-bit number and a
//! slice are two shorts each, and an array or a struct stands for its address.
//!
//! ```text
//! while n != 0 { n -= 1; }   =>       goto B1
//!                                 B1: t1 = n != 0
//!                                     if t1 goto B2 else B3
//!                                 B2: t2 = n - 1
//!                                     n = t2
//!                                     goto B1
//! ```

mod aggregates;
mod assertions;
mod bounds;
mod builder;
mod calls;
mod checks;
mod conditions;
mod expressions;
mod initialisers;
mod items;
mod library;
mod places;
mod printing;
mod raw;
mod raw_block;
mod single_expression;
pub mod sites;
mod slices;
mod statements;
mod statics;
mod vectors;
mod words;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_backend::ir::{
    Act, ActId, AddressedObject, BlockId, Checks, DataId, Image, Linkage, ProbeId, Program, Size,
    Statics,
};
use ublc_source::Sources;
use ublc_source::stack::with_enough_stack;
use ublc_uxn::monitor::ProbeAction;

use crate::semantics::types::VOID;
use crate::semantics::{Analysis, Meaning, Modules, Type, TypeId};
use crate::syntax::ast::{Ast, Node, NodeId};
use builder::ActBuilder;
use checks::OpenBlock;
pub use items::BEFORE_MAIN;
pub use library::{passed_bytes, public_acts};
pub use raw_block::{RawBlock, RawCode, RawWord};
use sites::{SiteKind, SourceMap};

/// A program in which the checks found no error.
#[derive(Clone, Copy)]
pub struct LoweringInput<'a> {
    pub sources: &'a Sources,
    pub ast: &'a Ast,
    pub modules: &'a Modules,
    pub analysis: &'a Analysis,
    pub raw_code: &'a RawCode,
}

#[derive(Clone, Copy)]
pub struct Lowering {
    pub assertions: bool,
    pub checks: Checks,
    /// See [`Program::follows_variables`].
    pub follows_variables: bool,
    /// Whether `main` is an entry in a REPL session. Its outermost variables are then static data,
    /// so they keep their values after it returns.
    pub is_entry: bool,
    /// A number to leave on the working stack after `main` returns, to show that it did return.
    pub end_marker: Option<u16>,
}

impl Lowering {
    pub fn new(assertions: bool) -> Lowering {
        Lowering {
            assertions,
            checks: Checks::None,
            follows_variables: false,
            is_entry: false,
            end_marker: None,
        }
    }
}

pub struct Lowered {
    pub graphs: Program,
    pub source_map: SourceMap,
}

/// Lowers a program that consists of `items`. It starts at `mains[0]`, which is an act or a single
/// expression. Each of the other `mains` gets an exported vector, at which the machine can also
/// start. If `mains[0]` is a file, the program is a library of that file's public acts.
pub fn lower(
    checked: LoweringInput,
    items: &[NodeId],
    mains: &[NodeId],
    lowering: Lowering,
) -> Lowered {
    let main = mains[0];
    let Lowering { assertions, checks, follows_variables, is_entry, end_marker } = lowering;
    let is_single_expression = !matches!(checked.ast[main], Node::Act { .. } | Node::File { .. });
    let LoweringInput { sources, ast, modules, analysis, raw_code } = checked;
    let mut acts = index_vec::IndexVec::new();
    let entry = acts.push(Act::new(String::new(), ast.span(main), Linkage::Vector));
    let statics = Statics { checks, ..Statics::default() };
    let mut lowerer = Lowerer {
        sources,
        ast,
        modules,
        analysis,
        raw_code,
        assertions,
        is_single_expression,
        entry_variables: is_entry.then(|| ast.outermost_variables(main)),
        program: Program {
            acts,
            statics,
            entry,
            main: entry,
            top_level_assemblies: vec![],
            kept: vec![],
            exported: vec![],
            segment: None,
            library: None,
            zero_page: raw_code.zero_page.clone(),
            follows_variables,
            vectors: Vec::new(),
        },
        bindings: FxHashMap::default(),
        texts: FxHashMap::default(),
        images: FxHashMap::default(),
        vectors: FxHashMap::default(),
        before_main: Vec::new(),
        argument_buffer: None,
        b: ActBuilder::new(Act::new(String::new(), ast.span(main), Linkage::Vector)),
        loops: Vec::new(),
        result: (VOID, None),
        source_map: SourceMap::default(),
        blocks: Vec::new(),
        blocks_in_use: FxHashSet::default(),
    };
    if checks != Checks::None {
        let probe = lowerer.add_probe(ProbeAction::Fail, ast.span(main), SiteKind::OutOfMemory);
        lowerer.program.statics.out_of_memory = Some(probe);
    }
    if is_single_expression {
        lowerer.single_expression(main);
    } else if let Node::File { .. } = ast[main] {
        lowerer.items(items);
        lowerer.export_library(main);
    } else {
        lowerer.items(items);
        lowerer.start_at(main, end_marker);
        mains[1..].iter().for_each(|&other| lowerer.export_start(other, end_marker));
        if !is_entry && end_marker.is_none() {
            lowerer.start_and_end();
        }
    }
    let statics = &mut lowerer.program.statics;
    statics.has_bare_addresses |= !statics.assemblies.is_empty();
    Lowered { graphs: lowerer.program, source_map: lowerer.source_map }
}

/// What a declared name stands for.
#[derive(Clone, Copy)]
enum Binding {
    Object(AddressedObject),
    /// A scalar constant. Each use is replaced with this initialiser.
    Scalar(NodeId),
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy)]
struct LoopExits {
    end: BlockId,
    next: BlockId,
    /// The number of open blocks around the loop.
    blocks: usize,
}

struct Lowerer<'a> {
    sources: &'a Sources,
    ast: &'a Ast,
    modules: &'a Modules,
    analysis: &'a Analysis,
    raw_code: &'a RawCode,
    assertions: bool,
    /// Whether the program is one expression.
    is_single_expression: bool,
    /// See [`Lowering::is_entry`].
    entry_variables: Option<Vec<NodeId>>,
    program: Program,
    /// The key is the `Identifier` node in the declaration.
    bindings: FxHashMap<NodeId, Binding>,
    texts: FxHashMap<Vec<u8>, DataId>,
    images: FxHashMap<(Image, u16), DataId>,
    /// Maps each act that is assigned to a vector port to the wrapper that the machine starts.
    vectors: FxHashMap<ActId, ActId>,
    before_main: Vec<ActId>,
    /// Holds the arguments that do not go on the stack.
    argument_buffer: Option<DataId>,
    /// The builder of the act being lowered.
    b: ActBuilder,
    loops: Vec<LoopExits>,
    /// The act's result type. For an aggregate, also the slot that holds the address to write it to.
    result: (TypeId, Option<AddressedObject>),
    source_map: SourceMap,
    blocks: Vec<OpenBlock>,
    /// The entries of the blocks that hold a variable whose address is taken.
    blocks_in_use: FxHashSet<ProbeId>,
}

impl<'a> Lowerer<'a> {
    /// Lowers a node, with its span as the source of the instructions.
    fn within<T>(&mut self, node: NodeId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.b.span, self.ast.span(node));
        let result = with_enough_stack(|| lower(self));
        self.b.span = outer;
        result
    }

    /// Stores the finished act in the place that was reserved for it.
    fn finish_act(&mut self, id: ActId) {
        self.drop_unused_blocks();
        let empty = ActBuilder::new(self.program.acts[id].clone());
        self.program.acts[id] = std::mem::replace(&mut self.b, empty).finish();
    }

    fn type_of(&self, node: NodeId) -> &'a Type {
        &self.analysis.types[self.analysis.type_of(node)]
    }

    /// The `size` attribute, in bytes.
    fn bytes(&self, node: NodeId) -> u16 {
        self.analysis.size(node)
    }

    /// The bytes that an element or a field takes in memory, before any conversion.
    fn own_bytes(&self, node: NodeId) -> u16 {
        self.analysis.types.size_of(self.analysis.own_type(node))
    }

    /// The sizes of the words in which a value of a type is passed.
    fn sizes(&self, ty: TypeId) -> &'static [Size] {
        match self.analysis.types.size_of(ty) {
            _ if self.analysis.types.is_aggregate(ty) => &[Size::Short],
            0 => &[],
            1 => &[Size::Byte],
            2 => &[Size::Short],
            _ => &[Size::Short; 2],
        }
    }

    fn sizes_of(&self, node: NodeId) -> &'static [Size] {
        self.sizes(self.analysis.type_of(node))
    }

    fn is_signed(&self, node: NodeId) -> bool {
        self.analysis.types.is_signed(self.analysis.type_of(node))
    }

    fn is_aggregate(&self, node: NodeId) -> bool {
        self.analysis.types.is_aggregate(self.analysis.type_of(node))
    }

    /// The size of what a pointer points at, or of an element of an array or a slice.
    fn element_bytes(&self, node: NodeId) -> Option<u16> {
        match *self.type_of(node) {
            Type::Pointer(element) | Type::Slice(element) | Type::Array { element, .. } => {
                Some(self.analysis.types.size_of(element))
            }
            _ => None,
        }
    }

    /// What a name, or a module's member, was declared as.
    fn binding(&self, node: NodeId) -> Option<Binding> {
        let is_declared = matches!(
            self.analysis.meaning(node),
            Meaning::Variable | Meaning::Constant | Meaning::Act
        );
        is_declared.then(|| self.bindings.get(&self.analysis.declaration(node)).copied())?
    }

    fn spelling(&self, name: NodeId) -> &'a str {
        match self.ast[name] {
            Node::Identifier(name) => &self.ast[name],
            _ => "_",
        }
    }
}
