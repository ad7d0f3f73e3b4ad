//! Verifies the typed tree before it is lowered.
//!
//! A user's file may give any equations to the types, but lowering trusts them. So this module states
//! again, in Rust, what lowering needs:
//!
//! - A name has the type that is written for it.
//! - An expression's *own* type follows from its declaration or from its operands.
//! - Its final type is its own type, or one to which lowering can convert it.
//! - That final type is what its parent needs.
//!
//! Values, sizes, scopes and control flow come from sealed equations. They are right if the types are.

mod blame;
mod expressions;

use ublc_source::Diagnostic;

use super::types::*;
use super::{Analysis, Checker};
use crate::syntax::ast::{Ast, Node, NodeId};

/// A node whose types lowering cannot use, and the reason.
struct Flaw {
    node: NodeId,
    reason: String,
}

type Verdict<T = ()> = Result<T, Flaw>;

struct Verifier<'a> {
    ast: &'a Ast,
    analysis: &'a Analysis,
    types: &'a Types,
}

/// Returns an error for the first flaw. The rules must have found no error.
pub fn verify(checker: Checker, analysis: &Analysis) -> Option<Diagnostic> {
    let verifier = Verifier { ast: checker.ast, analysis, types: &analysis.types };
    let flaw = analysis.attributes.nodes().find_map(|node| verifier.node(node).err())?;
    Some(blame::message(checker, flaw))
}

impl Verifier<'_> {
    fn node(&self, node: NodeId) -> Verdict {
        let (ast, analysis) = (self.ast, self.analysis);
        match ast[node] {
            Node::Var { names, ty, init } => {
                ast[names].iter().try_for_each(|&name| self.declaration(name, ty, init))
            }
            Node::Const { name, ty: None, init } | Node::Let { name, init, .. }
                if is_exact(analysis.type_of(name)) =>
            {
                self.require(
                    analysis.value(init).is_some(),
                    name,
                    "only a constant can be untyped",
                )?;
                self.expression(node)
            }
            Node::Const { name, ty, init } => self.declaration(name, ty, Some(init)),
            Node::Let { name, init, .. } => {
                self.declaration(name, None, Some(init))?;
                self.expression(node)
            }
            Node::Field { name, ty } | Node::Port { name, ty } | Node::Parameter { name, ty } => {
                self.has(name, analysis.type_of(ty))
            }
            Node::Struct { name, .. } | Node::Enum { name, .. } | Node::Act { name, .. } => {
                self.has(name, analysis.type_of(node))
            }
            Node::EnumMember { name, value } => {
                self.has(
                    name,
                    analysis.attributes.parent(node).map_or(ERROR, |it| analysis.type_of(it)),
                )?;
                value.map_or(Ok(()), |value| self.number(value))
            }
            Node::Device { base: number, .. } | Node::ArrayType { length: Some(number), .. } => {
                self.number(number)
            }
            Node::RawName { target } => self.typed(target).and_then(|_| self.unconverted(target)),
            Node::Elements { items } => {
                let element = self.types.element(analysis.type_of(node));
                ast[items].iter().try_for_each(|&item| self.initialises(item, element))
            }
            Node::FieldInit { init, .. } => self.initialises(init, self.declared_type(node)),
            _ => self.statement(node),
        }
    }

    fn statement(&self, node: NodeId) -> Verdict {
        let (ast, analysis) = (self.ast, self.analysis);
        match ast[node] {
            Node::Assign { op, target, value } => {
                self.unconverted(target)?;
                let ty = self.typed(target)?;
                let Some(op) = op else { return self.initialises(value, ty) };
                self.require(
                    self.operation(op, target, value)? == ty,
                    value,
                    "the result must have the left side's type",
                )
            }
            Node::If { test, .. }
            | Node::While { test, .. }
            | Node::DoWhile { test, .. }
            | Node::Assert { test, .. } => self.has(test, BOOL),
            Node::For { name, ty, range, .. } if !matches!(ast[range], Node::Range { .. }) => {
                let sequence = self.typed(range)?;
                let has_length = !self.types.is_pointer(sequence) || self.is_text(range);
                self.require(has_length, range, "an array or a slice is needed")?;
                ty.map_or(Ok(()), |ty| self.has(name, analysis.type_of(ty)))?;
                self.has(name, self.types.indexed(sequence))
            }
            Node::For { name, ty, range, .. } => {
                let counter = self.integer(name)?;
                ty.map_or(Ok(()), |ty| self.has(name, analysis.type_of(ty)))?;
                self.has_or_spans(range, counter)
            }
            Node::Match { value, arms, .. } => {
                let ty = analysis.type_of(value);
                self.require(
                    is_integer(ty) || self.types.is_enum(ty),
                    value,
                    "an integer or an enum is needed",
                )?;
                let patterns = ast[arms].iter().flat_map(|&arm| match ast[arm] {
                    Node::Arm { patterns, .. } => &ast[patterns],
                    _ => &[],
                });
                patterns.into_iter().try_for_each(|&pattern| self.has_or_spans(pattern, ty))
            }
            Node::Return { value: Some(value) } => {
                self.typed(value)?;
                self.initialises(value, analysis.attributes.return_type(node).unwrap_or(ERROR))
            }
            _ => self.expression(node),
        }
    }

    fn declaration(&self, name: NodeId, written: Option<NodeId>, init: Option<NodeId>) -> Verdict {
        written.map_or(Ok(()), |ty| self.has(name, self.analysis.type_of(ty)))?;
        let ty = self.typed(name)?;
        init.map_or(Ok(()), |init| self.initialises(init, ty))
    }

    fn initialises(&self, init: NodeId, ty: TypeId) -> Verdict {
        let suits = match self.ast[init] {
            Node::Elements { .. } => self.types.is_array(ty),
            Node::Fields { .. } => self.types.fields(ty).is_some(),
            Node::Embed { .. } => self.types.element(ty) == U8,
            _ if self.is_bytes(init) => self.types.element(ty) == U8,
            _ => {
                let is_static = self.analysis.attributes.needs_constant(init) == Some(true);
                let is_copy = self.types.is_aggregate(ty);
                self.require(
                    !(is_static && is_copy)
                        || self.analysis.static_source(init, self.ast) != Some(init),
                    init,
                    "it cannot be copied before the program runs",
                )?;
                return self.passes(init, ty);
            }
        };
        self.require(suits, init, "this kind of initialiser does not suit the variable's type")?;
        self.has(init, ty)
    }

    /// Whether a node is a string that fills an array.
    fn is_bytes(&self, node: NodeId) -> bool {
        let parent = self.analysis.attributes.parent(node).map(|parent| self.ast[parent]);
        matches!(self.ast[node], Node::String(_))
            && self.types.is_array(self.analysis.type_of(node))
            && matches!(
                parent,
                Some(
                    Node::Var { .. }
                        | Node::Const { .. }
                        | Node::Elements { .. }
                        | Node::FieldInit { .. }
                )
            )
    }

    /// The `dtype` of what a node refers to.
    fn declared_type(&self, node: NodeId) -> TypeId {
        self.analysis.attributes.symbol(node).map_or(ERROR, |name| self.analysis.type_of(name))
    }
}

/// The requirements on one node's final type.
impl Verifier<'_> {
    fn spell(&self, ty: TypeId) -> String {
        format!("`{}`", self.types.spell_precisely(ty, self.ast))
    }

    fn require(&self, holds: bool, node: NodeId, need: &str) -> Verdict {
        let reason = || match self.analysis.type_of(node) {
            ERROR => "they give it the type `ERROR`, but no check reports a mistake".into(),
            ty => format!("they make it {}, but {need}", self.spell(ty)),
        };
        if holds { Ok(()) } else { Err(Flaw { node, reason: reason() }) }
    }

    fn has(&self, node: NodeId, ty: TypeId) -> Verdict {
        match self.analysis.type_of(node) == ty && ty != ERROR {
            true => Ok(()),
            false => self.require(false, node, &format!("{} is needed", self.spell(ty))),
        }
    }

    /// The node has the type, or is a range whose ends do.
    fn has_or_spans(&self, node: NodeId, ty: TypeId) -> Verdict {
        match self.ast[node] {
            Node::Range { low, high, .. } => self.has(low, ty).and_then(|()| self.has(high, ty)),
            _ => self.has(node, ty),
        }
    }

    /// The node can be stored in a variable of the type.
    fn passes(&self, node: NodeId, ty: TypeId) -> Verdict {
        let decays = ty != ERROR && self.types.decays(self.analysis.type_of(node), ty);
        let is_bytes = ty == BYTES && self.is_text(node) && self.analysis.type_of(node) == STRING;
        if decays || is_bytes { Ok(()) } else { self.has(node, ty) }
    }

    fn is_text(&self, node: NodeId) -> bool {
        self.analysis.attributes.is_text(node) == Some(true)
    }

    /// Returns the node's type, which must be one that values have while a program runs.
    fn typed(&self, node: NodeId) -> Verdict<TypeId> {
        let ty = self.analysis.type_of(node);
        self.require(self.types.size_of(ty) > 0, node, "a type with a size is needed").map(|()| ty)
    }

    fn integer(&self, node: NodeId) -> Verdict<TypeId> {
        let ty = self.analysis.type_of(node);
        self.require(is_integer(ty), node, "an integer type is needed").map(|()| ty)
    }

    fn number(&self, node: NodeId) -> Verdict {
        self.require(is_number(self.analysis.type_of(node)), node, "an integer is needed")
    }

    fn unconverted(&self, node: NodeId) -> Verdict {
        let own = self.analysis.own_type(node);
        let holds = is_exact(own) || own == self.analysis.type_of(node);
        self.require(holds, node, "what is assigned or addressed must keep its own type")
    }
}
