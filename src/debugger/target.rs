//! The program that is debugged: compiled UBL, or Uxntal with its labels.

use rustc_hash::FxHashMap;
use ublc_backend::codegen::SymbolLocation;
use ublc_source::{Sources, Span};
use ublc_uxn::assembler::{FIRST_SCOPE, RomSymbol, is_routine};
use ublc_uxn::monitor::Monitor;
use ublc_uxn::{AssembledRom, Machine, RESET};

use super::Inspector;
use super::lines::LineTable;
use crate::driver::{Analysed, CompiledProgram, Level};
use crate::semantics::index::Index;
use crate::semantics::types::Types;
use crate::syntax::ast::{Ast, Node, NodeId};

pub struct Target<'a> {
    pub sources: &'a Sources,
    pub assembly: &'a AssembledRom,
    pub lines: LineTable,
    pub(super) ubl: Option<UblProgram<'a>>,
    /// For Uxntal, which declares no types.
    predefined: Types,
    /// The labels that start a routine, in order of address.
    routines: Vec<&'a RomSymbol>,
}

pub(super) struct UblProgram<'a> {
    pub program: &'a CompiledProgram,
    pub analysed: &'a Analysed,
    pub index: Index<'a>,
    pub acts: Vec<DebuggedAct>,
    /// By the span of the name in its declaration.
    pub places: FxHashMap<Span, Vec<SymbolLocation>>,
}

pub(super) struct DebuggedAct {
    pub name: String,
    pub span: Span,
    /// In order of declaration, each with the part of the source that can see it.
    pub locals: Vec<(NodeId, Span)>,
}

impl<'a> Target<'a> {
    /// The `program` must come from [`Analysed::compile`] or [`Analysed::compile_to_debug`].
    pub fn of_program(
        program: &'a CompiledProgram,
        analysed: &'a Analysed,
        sources: &'a Sources,
    ) -> Self {
        let Analysed { ast, analysis, root, .. } = analysed;
        let names: FxHashMap<Span, String> =
            analysed.acts(sources).into_iter().map(|act| (act.span, act.name)).collect();
        let act = |item: NodeId| {
            let (span, mut locals) = (ast.span(item), Vec::new());
            // The optimiser moves variables between the stacks and memory.
            if program.level == Level::O0 {
                gather_locals(ast, item, span, &mut locals);
            }
            Some(DebuggedAct { name: names.get(&span)?.clone(), span, locals })
        };
        let ubl = UblProgram {
            program,
            analysed,
            index: Index { ast, sources, analysis, root: *root },
            acts: analysed.items().filter_map(act).collect(),
            places: program.places().0,
        };
        let lines = LineTable::of_program(program, analysed, sources);
        Target::new(&program.assembly, sources, lines, Some(ubl))
    }

    pub fn of_uxntal(assembly: &'a AssembledRom, sources: &'a Sources) -> Self {
        Target::new(assembly, sources, LineTable::of_uxntal(assembly, sources), None)
    }

    fn new(
        assembly: &'a AssembledRom,
        sources: &'a Sources,
        lines: LineTable,
        ubl: Option<UblProgram<'a>>,
    ) -> Self {
        let in_rom = |label: &&RomSymbol| is_routine(&label.name) && label.address >= RESET;
        let mut routines = Vec::from_iter(assembly.labels.iter().filter(in_rom));
        routines.sort_by_key(|label| label.address);
        Target { sources, assembly, lines, ubl, predefined: Types::predefined(), routines }
    }

    pub fn program(&self) -> Option<&'a CompiledProgram> {
        self.ubl.as_ref().map(|ubl| ubl.program)
    }

    pub(super) fn monitor(&self) -> Monitor {
        self.program().map(CompiledProgram::monitor).unwrap_or_default()
    }

    pub(super) fn types(&self) -> &Types {
        self.ubl.as_ref().map_or(&self.predefined, |ubl| &ubl.analysed.analysis.types)
    }

    pub fn inspect<'m>(&'m self, machine: &'m Machine, pc: Option<u16>) -> Inspector<'m> {
        Inspector { target: self, machine, pc }
    }

    pub fn is_standard(&self, span: Span) -> bool {
        self.ubl.as_ref().is_some_and(|ubl| ubl.analysed.modules.is_standard(span.file))
    }

    /// Returns the name of the routine that holds an address.
    pub fn routine_at(&self, address: u16) -> &'a str {
        let before = &self.routines[..self.routines.partition_point(|it| it.address <= address)];
        before.last().map_or(FIRST_SCOPE, |label| &label.name)
    }

    /// Returns a comment for the instruction at an address, if it is a probe.
    pub fn remark_at(&self, address: u16) -> &'static str {
        self.program().map_or("", |program| program.instrumentation.remark_at(address))
    }

    /// Returns the address of an act's first line, or of a label.
    pub fn address_of(&self, name: &str) -> Option<u16> {
        let label =
            || self.assembly.labels.iter().find(|it| *it.name == *name).map(|it| it.address);
        let act = self.ubl.as_ref().and_then(|ubl| ubl.acts.iter().find(|act| act.name == name));
        act.and_then(|act| self.lines.first_start_in(act.span)).or_else(label)
    }
}

impl UblProgram<'_> {
    pub fn act_around(&self, span: Span) -> Option<&DebuggedAct> {
        self.acts.iter().find(|act| act.span.contains(span))
    }
}

/// `block` is the span of the block that holds the node.
fn gather_locals(ast: &Ast, node: NodeId, block: Span, locals: &mut Vec<(NodeId, Span)>) {
    let (span, mut inner) = (ast.span(node), block);
    let after = Span { start: span.end, ..block };
    match ast[node] {
        Node::Act { parameters, body, .. } => {
            for &parameter in &ast[parameters] {
                let Node::Parameter { name, .. } = ast[parameter] else { continue };
                locals.push((name, ast.span(body)));
            }
        }
        Node::Var { names, .. } => locals.extend(ast[names].iter().map(|&name| (name, after))),
        Node::Const { name, .. } => locals.push((name, after)),
        Node::For { name, body, .. } => locals.push((name, ast.span(body))),
        Node::Block { .. } => inner = span,
        _ => {}
    }
    ublc_source::stack::with_enough_stack(|| {
        ast.for_each_child(node, |child| gather_locals(ast, child, inner, locals));
    });
}
