//! The active calls at one moment, and the variables that each can see.

use ublc_backend::codegen::{Area, frame_pointer};
use ublc_source::Span;
use ublc_uxn::assembler::RomSymbol;
use ublc_uxn::monitor::Note;
use ublc_uxn::{Machine, Opcode, RESET, StackName};

use super::Target;
use super::target::{DebuggedAct, UblProgram};
use super::values::{Value, ValueType, Variable};
use crate::driver::report::{Explainer, Loaded, ends_call};
use crate::lower::sites::SiteKind;
use crate::semantics::types::{U8, U16};
use crate::semantics::{SymbolId, SymbolKind};
use crate::syntax::ast::{Node, NodeId};

/// The machine at one moment.
#[derive(Clone, Copy)]
pub struct Inspector<'m> {
    pub target: &'m Target<'m>,
    pub machine: &'m Machine,
    pub pc: Option<u16>,
}

/// An active call.
#[derive(Clone, Default)]
pub struct Frame {
    /// The call with its arguments, or a routine's label.
    pub name: String,
    /// What is running in it, or the call for which it waits.
    pub span: Option<Span>,
    pub address: Option<u16>,
    /// The value of the frame pointer in this call, if that is known.
    frame_pointer: Option<u16>,
}

impl Frame {
    pub fn named(name: &str) -> Frame {
        Frame { name: name.into(), ..Frame::default() }
    }
}

impl<'m> Inspector<'m> {
    /// Returns a number that is larger inside a call than in its caller, and the same throughout one
    /// call.
    pub fn depth(&self) -> usize {
        match self.target.program().filter(|_| self.machine.monitor().has_probes()) {
            Some(program) => {
                let is_call = |note: Note| {
                    program.instrumentation.site(note.site).and_then(ends_call).is_some()
                };
                let mut calls =
                    self.machine.monitor().trail().enumerate().rev().filter(|it| is_call(it.1));
                calls.nth(self.is_at_call().into()).map_or(0, |(index, _)| index + 1)
            }
            None => self.return_addresses().len(),
        }
    }

    /// Whether the latest call on the trail is about to start, or has just returned. At `-O0`, the
    /// probe after a call's last note is the one that unwinds it.
    fn is_at_call(&self) -> bool {
        let Some((program, pc)) = self.target.program().zip(self.pc) else { return false };
        let probes = &program.instrumentation.table.probes;
        let next = probes.get(probes.partition_point(|probe| probe.0 < pc));
        let site = next.and_then(|(_, probe)| program.instrumentation.site(probe.site));
        site.is_some_and(|site| matches!(site.kind, SiteKind::Return))
    }

    /// Returns the addresses on the return stack that follow a call, with the latest first. The stack
    /// also holds other values, so this is a guess.
    fn return_addresses(&self) -> Vec<u16> {
        let (mut stack, mut addresses) =
            (self.machine.stack(StackName::Return).contents(), Vec::new());
        while let [.., high, low] = stack[..] {
            let address = u16::from_be_bytes([high, low]);
            let is_call = self.call_before(address).is_some();
            addresses.extend(is_call.then_some(address));
            stack.truncate(stack.len() - 1 - usize::from(is_call));
        }
        addresses
    }

    fn call_before(&self, address: u16) -> Option<u16> {
        let starts =
            [(3, Opcode::JSI), (1, Opcode::JSR)].into_iter().filter_map(|(length, call)| {
                let start = address.checked_sub(length).filter(|&start| start >= RESET)?;
                (Opcode(self.machine.ram[usize::from(start)]).base() == call).then_some(start)
            });
        let instructions = &self.target.assembly.instructions;
        starts.into_iter().find(|start| instructions.binary_search_by_key(start, |it| it.0).is_ok())
    }

    fn frame_pointer(&self) -> Option<u16> {
        self.target.program().map(|_| self.short_at(frame_pointer(self.target.assembly)))
    }

    fn frame_at(&self, address: u16, frame_pointer: Option<u16>) -> Frame {
        let span = self.target.lines.source(address);
        let act = self.target.ubl.as_ref().zip(span).and_then(|(ubl, span)| ubl.act_around(span));
        let name = act.map_or(self.target.routine_at(address), |act| &act.name).into();
        Frame { name, span, address: Some(address), frame_pointer }
    }

    /// Returns the innermost frame, which needs no walk of the calls.
    pub fn top_frame(&self) -> Frame {
        self.pc.map(|pc| self.frame_at(pc, self.frame_pointer())).unwrap_or_default()
    }

    /// Returns the active calls, with the latest first.
    pub fn frames(&self) -> Vec<Frame> {
        let Some(pc) = self.pc else { return Vec::new() };
        let callers = self.return_addresses().into_iter().filter_map(|it| self.call_before(it));
        let addresses = [pc].into_iter().chain(callers);
        let ubl = self.target.ubl.as_ref().filter(|_| self.machine.monitor().has_probes());
        let Some(ubl) = ubl else {
            let pointers = [self.frame_pointer()].into_iter().chain(std::iter::repeat(None));
            return addresses
                .zip(pointers)
                .map(|(at, pointer)| self.frame_at(at, pointer))
                .collect();
        };

        // A routine of Uxntal is not on the trail, so the return stack leads from it to an act.
        let mut frames = Vec::new();
        for address in addresses {
            frames.push(self.frame_at(address, self.frame_pointer()));
            if self.target.lines.source(address).and_then(|it| ubl.act_around(it)).is_some() {
                break;
            }
        }
        let loaded = Loaded { program: ubl.program, sources: self.target.sources };
        let (explainer, trail) =
            (Explainer::new(&loaded), Vec::from_iter(self.machine.monitor().trail()));
        let running = frames.last().and_then(|frame| loaded.act_around(frame.span?));
        let calls = explainer.calls(&trail, running);
        for call in calls.iter().skip(self.is_at_call().into()) {
            frames.last_mut().into_iter().for_each(|frame| frame.name = explainer.spell_call(call));
            let (Some(span), Some(note)) = (call.site.span, call.notes.last()) else { break };
            let name = ubl.act_around(span).map(|act| act.name.clone()).unwrap_or_default();
            let address =
                ubl.program.instrumentation.table.probes.iter().find(|it| it.1.site == note.site);
            let (address, frame_pointer) = (address.map(|it| it.0), Some(note.frame_pointer));
            frames.push(Frame { name, span: Some(span), address, frame_pointer });
        }
        frames
    }

    fn act_of(&self, frame: &Frame) -> Option<(&'m UblProgram<'m>, &'m DebuggedAct, Span)> {
        let (ubl, span) = (self.target.ubl.as_ref()?, frame.span?);
        Some((ubl, ubl.act_around(span)?, span))
    }

    /// Returns whether an active call has the variable that `name` declares at this address.
    pub(super) fn has_local(&self, name: NodeId, address: u16) -> bool {
        self.frames().iter().any(|frame| {
            self.act_of(frame).is_some_and(|(ubl, act, _)| {
                act.locals.iter().any(|local| local.0 == name)
                    && self.address_in(ubl, name, frame) == Some(address)
            })
        })
    }

    fn address_in(&self, ubl: &UblProgram, name: NodeId, frame: &Frame) -> Option<u16> {
        let place = ubl.places.get(&ubl.index.ast.span(name))?.first()?;
        match place.area {
            Area::Frame => Some(frame.frame_pointer?.wrapping_add(place.address?)),
            _ => place.address,
        }
    }

    /// Returns the value of a declared name, if the running program has it.
    pub(super) fn value_of(&self, symbol: SymbolId, frame: &Frame) -> Option<Value> {
        let ubl = self.target.ubl.as_ref()?;
        let (name, ty) =
            (ubl.index.identifier(symbol)?, ValueType::Declared(ubl.index.type_of(symbol)?));
        let address = || self.address_in(ubl, name, frame);
        match (ubl.index.kind(symbol), ubl.index.constant(symbol)) {
            (SymbolKind::Act, _) => Some(Value::number(ty, address()?.into())),
            (SymbolKind::Constant | SymbolKind::EnumMember, Some(number)) => {
                Some(Value::number(ty, number))
            }
            (kind, _) if kind.is_value() => {
                let is_local =
                    self.act_of(frame).is_some_and(|it| it.1.locals.iter().any(|it| it.0 == name));
                let address = address()?;
                Some(Value { local: is_local.then_some((name, address)), ..Value::at(ty, address) })
            }
            _ => None,
        }
    }

    /// Returns the names that declare the local variables and constants in scope, with the innermost
    /// last.
    pub(super) fn names_in_scope(&self, frame: &Frame) -> impl DoubleEndedIterator<Item = NodeId> {
        self.act_of(frame).into_iter().flat_map(|(_, act, span)| {
            act.locals
                .iter()
                .filter(move |local| local.1.contains(span.before()))
                .map(|local| local.0)
        })
    }

    fn variables(&self, names: impl Iterator<Item = NodeId>, frame: &Frame) -> Vec<Variable> {
        let Some(UblProgram { index, .. }) = &self.target.ubl else { return Vec::new() };
        let mut variables: Vec<Variable> = Vec::new();
        for name in names.filter(|&name| !index.ast.is_temporary(name)) {
            let Node::Identifier(spelling) = index.ast[name] else { continue };
            let Some(value) = self.value_of(index.declared_by(name), frame) else { continue };
            // An inner declaration hides an outer one.
            variables.retain(|it| it.name != index.ast[spelling]);
            variables.push(Variable::named(&index.ast[spelling], value));
        }
        variables
    }

    pub fn locals(&self, frame: &Frame) -> Vec<Variable> {
        self.variables(self.names_in_scope(frame), frame)
    }

    /// Returns the `File` node whose top-level names a frame can see.
    pub(super) fn file_of(&self, frame: &Frame) -> Option<NodeId> {
        let analysed = self.target.ubl.as_ref()?.analysed;
        let holds =
            |&root: &NodeId| frame.span.is_some_and(|it| it.file == analysed.ast.span(root).file);
        analysed.modules.roots().iter().copied().find(holds).or(Some(analysed.root))
    }

    /// Returns the top-level variables of a frame's file, or for Uxntal the labels of data.
    pub fn globals(&self, frame: &Frame) -> Vec<Variable> {
        let Some((ubl, root)) = self.target.ubl.as_ref().zip(self.file_of(frame)) else {
            let labels = self.target.assembly.labels.iter();
            return labels
                .filter_map(|it| Some(Variable::named(&it.name, self.data_at(it)?)))
                .collect();
        };
        let ast = ubl.index.ast;
        let names = ast.items(root).iter().flat_map(|&item| match ast[item] {
            Node::Var { names, .. } => &ast[names],
            _ => &[],
        });
        self.variables(names.copied(), frame)
    }

    /// Returns the bytes from a label to the next, unless they are code or a device's ports.
    pub(super) fn data_at(&self, label: &RomSymbol) -> Option<Value> {
        let assembly = self.target.assembly;
        // By convention, only the name of a device starts with a capital in the zero page.
        let is_port =
            |it: &RomSymbol| it.address < RESET && it.name.starts_with(char::is_uppercase);
        let is_code = self.target.lines.source(label.address).is_some();
        if is_code || is_port(label) || label.name.starts_with('λ') {
            return None;
        }
        let labels = assembly.labels.iter().filter(|it| !is_port(it)).map(|it| it.address);
        let starts = labels.chain(assembly.instructions.iter().map(|it| it.0));
        let bounds = starts.chain(assembly.padding_ends.iter().copied());
        let next = bounds.filter(|&bound| bound > label.address).min();
        let ty = match next.map_or(assembly.end, usize::from).saturating_sub(label.address.into()) {
            0 | 1 => ValueType::Declared(U8),
            2 => ValueType::Declared(U16),
            bytes => ValueType::Array(bytes as u16, ValueType::Declared(U8).into()),
        };
        Some(Value::at(ty, label.address))
    }
}
