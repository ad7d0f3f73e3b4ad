//! Verifies the own type of an expression, and its conversion to the final type.

use super::*;
use crate::semantics::{Builtin, Meaning, SymbolKind};
use crate::syntax::ast::{Op, Prefix};

impl Verifier<'_> {
    /// Any node that is not an expression passes.
    pub(super) fn expression(&self, node: NodeId) -> Verdict {
        let analysis = self.analysis;
        let kind = analysis.symbols.kind(analysis.symbol(node));
        let has_no_value = matches!(kind, SymbolKind::Builtin(_)) || kind.namespace().is_some();
        // The path of a `use` is a string, but it is no expression.
        let is_path = matches!(
            analysis.attributes.parent(node).map(|it| self.ast[it]),
            Some(Node::UseFile { .. })
        );
        if has_no_value || is_path || self.is_bytes(node) {
            return Ok(());
        }
        let Some(derived) = self.derived_type(node)? else { return Ok(()) };
        let (own, value) = (analysis.own_type(node), analysis.attributes.value(node));
        // A constant is lowered as its value, so any integer type that holds the value will do.
        let is_retyped = value.is_some() && is_number(own) && is_number(derived);
        if own != derived && !is_retyped || derived == ERROR {
            let reason = format!(
                "they make its own type {}, but its declaration or its operands make it {}",
                self.spell(own),
                self.spell(derived)
            );
            return Err(Flaw { node, reason });
        }
        self.require(value.is_some() || !is_untyped(own), node, "only a constant can be untyped")?;

        let ty = analysis.type_of(node);
        let converts = self.types.has_constants(own) && is_integer(ty)
            || is_number(own) && ty == BOOL
            || is_exact(own) && is_exact(ty);
        if own != ty && !converts {
            return self.require(
                false,
                node,
                &format!("{} cannot be converted to that", self.spell(own)),
            );
        }
        // A value wraps only where a typed value is converted, or under `as`.
        let is_cast = || {
            analysis
                .attributes
                .parent(node)
                .is_some_and(|it| matches!(self.ast[it], Node::Cast { .. }))
        };
        let holders = [derived, own, if is_exact(own) && !is_cast() { ty } else { own }];
        let fits = holders.into_iter().all(|holder| crate::semantics::fold::fits(value, holder));
        self.require(fits, node, "its value does not fit")
    }

    /// The type that follows from an expression's parts. It is `NATURAL` for any exact one.
    fn derived_type(&self, node: NodeId) -> Verdict<Option<TypeId>> {
        let (analysis, types) = (self.analysis, self.types);
        let own = analysis.own_type(node);
        Ok(Some(match self.ast[node] {
            Node::Integer(_) | Node::Character(_) | Node::Sizeof { .. } => NATURAL,
            Node::Boolean(_) => BOOL,
            Node::String(_) => STRING,
            Node::Null => {
                self.require(types.is_address(own), node, "`null` is an address").map(|()| own)?
            }
            Node::Name(_) | Node::Member { .. } => self.declared_type(node),
            Node::Unary { op: Prefix::Not, operand } => self.has(operand, BOOL).map(|()| BOOL)?,
            Node::Unary { op: Prefix::Dereference, operand } => types.target(self.typed(operand)?),
            Node::Unary { op: Prefix::AddressOf, operand } => {
                self.unconverted(operand)?;
                self.has(operand, types.target(own)).map(|()| own)?
            }
            Node::Unary { operand, .. } if is_exact(analysis.type_of(operand)) => NATURAL,
            Node::Unary { operand, .. } => self.integer(operand)?,
            Node::Binary { op, left, right } => self.operation(op, left, right)?,
            Node::Cast { value, ty } => {
                let to = analysis.type_of(ty);
                self.require(
                    types.converts(self.typed(value)?, to),
                    value,
                    "`as` cannot convert that",
                )?;
                to
            }
            Node::Call { callee, arguments } => self.call(node, callee, &self.ast[arguments])?,
            Node::Index { base, index } => {
                if !types.is_enum(analysis.type_of(index)) {
                    self.integer(index)?;
                }
                types.indexed(self.typed(base)?)
            }
            Node::Slice { base, range } => {
                if let Node::Range { low, high, .. } = self.ast[range] {
                    self.integer(low).and_then(|_| self.integer(high))?;
                }
                let suits =
                    types.is_slice(own) && types.indexed(own) == types.indexed(self.typed(base)?);
                self.require(suits, node, "a slice of those elements is needed").map(|()| own)?
            }
            Node::Conditional { test, then, otherwise } => {
                self.has(test, BOOL)?;
                let mut arms =
                    [then, otherwise].into_iter().filter(|&arm| analysis.own_type(arm) != NEVER);
                if is_exact(own) {
                    return Ok(Some(NATURAL));
                }
                arms.try_for_each(|arm| self.initialises(arm, own)).map(|()| own)?
            }
            Node::Let { body, .. } if is_exact(analysis.type_of(body)) => NATURAL,
            Node::Let { body, .. } => self.typed(body)?,
            _ => return Ok(None),
        }))
    }

    /// Returns the type of the result.
    pub(super) fn operation(&self, op: Op, left: NodeId, right: NodeId) -> Verdict<TypeId> {
        let (a, b) = (self.analysis.type_of(left), self.analysis.type_of(right));
        if op.is_logical() {
            self.has(left, BOOL).and_then(|()| self.has(right, BOOL)).map(|()| BOOL)
        } else if op.is_shift() {
            let is_near = is_exact(a)
                || self.analysis.value(right).is_none_or(|count| count <= longest_shift(a));
            self.require(
                matches!(b, U8 | U16 | U32) && is_near,
                right,
                "a count is unsigned, and at most 15, or 31 for 32 bits",
            )?;
            if is_exact(a) { Ok(NATURAL) } else { self.integer(left) }
        } else if is_exact(a) && is_exact(b) {
            Ok(if op.is_comparison() { BOOL } else { NATURAL })
        } else if op.is_comparison() {
            self.require(
                !self.types.is_aggregate(a) && !self.types.is_slice(a),
                left,
                "only scalars can be compared",
            )?;
            self.has(right, self.typed(left)?).map(|()| BOOL)
        } else if self.types.is_pointer(a) && op == Op::Subtract && self.types.is_pointer(b) {
            self.has(right, a).map(|()| U16)
        } else if self.types.is_pointer(a) && matches!(op, Op::Add | Op::Subtract) {
            self.integer(right).map(|_| a)
        } else {
            self.has(right, self.integer(left)?).map(|()| a)
        }
    }

    fn call(&self, node: NodeId, callee: NodeId, arguments: &[NodeId]) -> Verdict<TypeId> {
        let each =
            |verify: &dyn Fn(NodeId) -> Verdict| arguments.iter().try_for_each(|&it| verify(it));
        let Meaning::Builtin(builtin) = self.analysis.meaning(callee) else {
            let act = self.analysis.type_of(callee);
            self.require(
                self.types.arity(act) == Some(arguments.len()),
                callee,
                "an act is needed",
            )?;
            for (position, &argument) in arguments.iter().enumerate() {
                self.initialises(argument, self.types.parameter(act, position))?;
            }
            return Ok(self.types.result(act));
        };
        match builtin {
            Builtin::Getc => Ok(U8),
            Builtin::Eof => Ok(BOOL),
            Builtin::Len if self.types.is_slice(self.analysis.type_of(arguments[0])) => Ok(U16),
            Builtin::Len => Ok(NATURAL),
            Builtin::Exit if self.analysis.own_type(node) == NEVER => {
                each(&|byte| self.has(byte, U8)).map(|()| NEVER)
            }
            Builtin::Putc | Builtin::Exit => each(&|byte| self.has(byte, U8)).map(|()| VOID),
            // The argument is what is printed, so the call around it must have its type.
            Builtin::Chr => {
                each(&|byte| self.has(byte, U8)).and_then(|()| self.has(node, U8)).map(|()| U8)
            }
            Builtin::Hex => each(&|number| self.has(node, self.integer(number)?))
                .map(|()| self.analysis.type_of(node)),
            Builtin::Print | Builtin::Println | Builtin::Eprint | Builtin::Eprintln => {
                each(&|argument| self.typed(argument).map(drop)).map(|()| VOID)
            }
        }
    }
}
