//! Adds the probes of a checked program. Each method does nothing if the program has no checks, or
//! not the kind of check that the method is for.

use ublc_backend::ir::{
    ActId, AddressedObject, Checks, IrOp, Operands, ProbeDefinition, ProbeId, Size, Value,
};
use ublc_source::Span;
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::expressions::one;
use super::sites::{CallSite, Mention, PointerUse, Site, SiteKind};
use crate::semantics::{Meaning, Type, TypeId, TypeShape};
use crate::syntax::ast::{Node, NodeId};

/// A block whose variables have a lifetime that the monitor follows.
pub struct OpenBlock {
    entry: ProbeId,
    span: Span,
}

impl Lowerer<'_> {
    pub(super) fn checks(&self) -> Checks {
        self.program.statics.checks
    }

    pub(super) fn add_probe(&mut self, action: ProbeAction, span: Span, kind: SiteKind) -> ProbeId {
        self.source_map.sites.push(Site { span, kind });
        self.program.statics.probes.push(ProbeDefinition { action, callee: None })
    }

    /// Adds a probe that looks at no value.
    pub(super) fn mark(&mut self, action: ProbeAction, span: Span, kind: SiteKind) -> ProbeId {
        let id = self.add_probe(action, span, kind);
        self.b.add(IrOp::Probe(id), &[], None);
        id
    }

    /// Passes a value through a new probe, and returns the value that the program goes on with.
    pub(super) fn probe(
        &mut self,
        value: Value,
        action: ProbeAction,
        span: Span,
        kind: SiteKind,
    ) -> Value {
        let is_passed = action.marks_its_value() || !self.b.act.is_literal(value);
        let (id, size) = (self.add_probe(action, span, kind), self.b.act.size(value));
        let result = self.b.add(IrOp::Probe(id), &[value], is_passed.then_some(size));
        if is_passed { result } else { value }
    }

    pub(super) fn mention(&self, node: NodeId) -> Mention {
        let is_declared = matches!(
            self.analysis.meaning(node),
            Meaning::Variable | Meaning::Constant | Meaning::Field { .. }
        );
        let declaration = is_declared.then(|| self.ast.span(self.analysis.declaration(node)));
        Mention { span: self.ast.span(node), declaration }
    }

    /// The shape in which a report shows a value. It shows no part of an aggregate or a slice.
    pub(super) fn shape(&self, ty: TypeId) -> TypeShape {
        match self.analysis.types[ty] {
            Type::Array { .. } => TypeShape::Array(0, TypeShape::Bool.into()),
            Type::Struct(_) => TypeShape::Struct(Vec::new()),
            Type::Slice(_) => TypeShape::Slice(None),
            _ => self
                .analysis
                .shape(ty, self.ast)
                .unwrap_or(TypeShape::Address { may_be_text: false }),
        }
    }

    /// Notes the words of a value on the trail. Returns those that the program goes on with.
    pub(super) fn note_words(&mut self, words: &[Value], span: Span, kind: SiteKind) -> Operands {
        let kinds = (words.len() == 2).then_some(SiteKind::FirstWord).into_iter().chain([kind]);
        words
            .iter()
            .zip(kinds)
            .map(|(&word, kind)| self.probe(word, ProbeAction::Note, span, kind))
            .collect()
    }

    /// `access` is the expression that uses the `pointer`.
    pub(super) fn check_not_null(
        &mut self,
        value: Value,
        [pointer, access]: [NodeId; 2],
        usage: PointerUse,
    ) -> Value {
        let action = match usage {
            _ if self.checks() == Checks::None => return value,
            // No act is at 0, even if the 0 came from a cast.
            PointerUse::Call => ProbeAction::NotZero,
            _ => ProbeAction::NotNull,
        };
        let kind = SiteKind::Pointer { pointer: self.mention(pointer), usage };
        self.probe(value, action, self.ast.span(access), kind)
    }

    /// Checks a read or a write at an `address` that was computed from a pointer.
    pub(super) fn check_access(
        &mut self,
        address: Value,
        [pointer, access]: [NodeId; 2],
        action: ProbeAction,
    ) -> Value {
        let (usage, needs) = match action {
            ProbeAction::Write(_) => (PointerUse::Write, Checks::Basic),
            _ => (PointerUse::Read, Checks::All),
        };
        if self.checks() < needs {
            return address;
        }
        let kind = SiteKind::Pointer { pointer: self.mention(pointer), usage };
        self.probe(address, action, self.ast.span(access), kind)
    }

    /// Checks that `value`, which is that of `node`, is a member of its enum. `source` is the
    /// expression that the number came from.
    pub(super) fn check_member(&mut self, value: Value, node: NodeId, source: NodeId) -> Value {
        let name = self.analysis.type_name(self.analysis.type_of(node), self.ast);
        let (Some(name), true) = (name, self.checks() != Checks::None) else { return value };
        let TypeShape::Enum(_, members) = self.shape(self.analysis.type_of(node)) else {
            return value;
        };
        let members: Box<[u8]> = members.iter().map(|member| member.1).collect();
        let action = match members.iter().all(|&member| usize::from(member) < members.len()) {
            true => ProbeAction::Below(members.len() as u16),
            false => ProbeAction::OneOf(members),
        };
        let shape = TypeShape::Integer { size: 1, is_signed: self.is_signed(source) };
        let kind = SiteKind::Member { name: self.ast.span(name), shape };
        self.probe(value, action, self.ast.span(node), kind)
    }

    /// Tells the monitor that a number has become a pointer, or else that a pointer has become a
    /// number.
    pub(super) fn note_conversion(&mut self, value: Value, is_pointer: bool) -> Value {
        let action = match self.checks() {
            Checks::All if is_pointer => ProbeAction::FromInteger,
            Checks::All => ProbeAction::ToInteger,
            // These checks only need to know of a 0.
            Checks::Basic if is_pointer && self.b.act.as_number(value).is_none_or(|it| it == 0) => {
                ProbeAction::FromInteger
            }
            _ => return value,
        };
        self.probe(value, action, self.b.span, SiteKind::Other)
    }

    /// Tells the monitor that `address` is that of a whole object. `name` is its declaration.
    pub(super) fn note_address(
        &mut self,
        address: Value,
        object: AddressedObject,
        name: Span,
    ) -> Value {
        let block = match object {
            _ if self.checks() != Checks::All => return address,
            AddressedObject::Act(_) => return address,
            AddressedObject::Data(_) => None,
            AddressedObject::Slot(_) => {
                let around = self.blocks.iter().rfind(|block| block.span.contains(name));
                let Some(entry) = around.or(self.blocks.first()).map(|block| block.entry) else {
                    return address;
                };
                self.blocks_in_use.insert(entry);
                Some(entry.raw())
            }
        };
        let size = self.b.act.object_size(object, &self.program.statics);
        self.probe(
            address,
            ProbeAction::Take { size, block },
            self.b.span,
            SiteKind::Address { name },
        )
    }

    /// Lowers the statements of a block, between the probes that start and end its variables.
    pub(super) fn within_block(&mut self, block: NodeId, lower: impl FnOnce(&mut Self)) {
        let (Checks::All, Node::Block { body }) = (self.checks(), self.ast[block]) else {
            return lower(self);
        };
        // The outermost block also holds the parameters.
        let declares = |&it: &NodeId| matches!(self.ast[it], Node::Var { .. });
        if !self.blocks.is_empty() && !self.ast[body].iter().any(declares) {
            return lower(self);
        }
        let span = self.ast.span(block);
        self.b.span = span.before();
        let entry = self.mark(ProbeAction::EnterBlock, span, SiteKind::Other);
        self.blocks.push(OpenBlock { entry, span });
        lower(self);
        self.b.span = span.after();
        self.leave_blocks(self.blocks.len() - 1);
        self.blocks.pop();
    }

    /// Ends the variables of the open blocks, apart from the outermost `kept` ones.
    pub(super) fn leave_blocks(&mut self, kept: usize) {
        for index in (kept..self.blocks.len()).rev() {
            let entry = self.blocks[index].entry.raw();
            self.mark(ProbeAction::LeaveBlock(entry), self.b.span, SiteKind::Other);
        }
    }

    /// Removes the probes of the blocks in which no variable's address was taken.
    pub(super) fn drop_unused_blocks(&mut self) {
        let (act, probes) = (&mut self.b.act, &self.program.statics.probes);
        for block in act.blocks.iter_mut().filter(|_| self.program.statics.checks == Checks::All) {
            block.body.retain(|&value| {
                let IrOp::Probe(id) = act.values[value].op else { return true };
                match probes[id].action {
                    ProbeAction::EnterBlock => self.blocks_in_use.contains(&id),
                    ProbeAction::LeaveBlock(entry) => {
                        self.blocks_in_use.contains(&ProbeId::from_raw(entry))
                    }
                    _ => true,
                }
            });
        }
    }

    /// Evaluates the arguments of an act of type `signature`, and notes each on the trail. Also returns
    /// the first note.
    pub(super) fn noted_arguments(
        &mut self,
        (arguments, signature): (&[NodeId], TypeId),
        span: Option<Span>,
        callee: Option<ActId>,
    ) -> (Vec<Operands>, Option<ProbeId>) {
        let types = &self.analysis.types;
        let parameters = Vec::from_iter(
            (0..arguments.len()).map(|position| types.parameter(signature, position)),
        );
        let words = parameters.iter().map(|&ty| self.sizes(ty).len()).sum();
        let (call, mut notes) =
            (CallSite { span, callee, arguments: arguments.len(), words }, Vec::new());
        let mut values = Vec::new();
        for (position, (&argument, &ty)) in arguments.iter().zip(&parameters).enumerate() {
            let mut words = match types.is_aggregate(ty) {
                true => one(self.aggregate_argument(argument, &arguments[position + 1..])),
                false => self.words_for(argument, ty),
            };
            if self.checks() != Checks::None {
                let kind = SiteKind::Argument { call, position, shape: Some(self.shape(ty)) };
                notes.extend((0..words.len()).map(|word| self.source_map.sites.next_idx() + word));
                words = self.note_words(&words, self.ast.span(argument), kind);
            }
            values.push(words);
        }
        if arguments.is_empty() && self.checks() != Checks::None {
            let kind = SiteKind::Argument { call, position: 0, shape: None };
            notes.push(self.mark(ProbeAction::Note, self.b.span, kind));
        }
        notes.iter().for_each(|&note| self.program.statics.probes[note].callee = callee);
        (values, notes.first().copied())
    }

    /// Takes a call's notes off the trail, after it has returned.
    pub(super) fn unwind_call(&mut self, first_note: Option<ProbeId>) {
        if let Some(note) = first_note {
            let unwind = self.mark(ProbeAction::Unwind(note.raw()), self.b.span, SiteKind::Return);
            let probes = &mut self.program.statics.probes;
            probes[unwind].callee = probes[note].callee;
        }
    }

    /// Notes a value in an assertion's condition, unless the source shows it already.
    pub(super) fn note_operand(&mut self, words: &[Value], node: NodeId, ty: TypeId) -> Operands {
        let is_literal = matches!(
            self.ast[node],
            Node::Integer(_) | Node::Character(_) | Node::String(_) | Node::Boolean(_) | Node::Null
        );
        if is_literal || self.analysis.types.is_aggregate(ty) {
            return words.into();
        }
        self.note_words(words, self.ast.span(node), SiteKind::Operand(self.shape(ty)))
    }

    /// Returns the probes for the two ends of raw code, which must replace its `arguments` with its
    /// `result`.
    pub(super) fn balance_probes(
        &mut self,
        raw: NodeId,
        signature: Option<(&[Value], &[Size])>,
    ) -> Option<[ProbeId; 2]> {
        if self.checks() == Checks::None {
            return None;
        }
        let (span, (arguments, result)) = (self.ast.span(raw), signature.unwrap_or_default());
        let taken: u16 = arguments.iter().map(|&it| self.b.act.size(it).bytes()).sum();
        let growth = result.iter().map(|size| size.bytes()).sum::<u16>().wrapping_sub(taken) as i8;
        let before = self.add_probe(ProbeAction::Note, span, SiteKind::Other);
        let action = ProbeAction::Balance { mark: before.raw(), growth };
        Some([before, self.add_probe(action, span, SiteKind::Raw { is_body: signature.is_some() })])
    }
}
