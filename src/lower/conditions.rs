//! Lowers conditions to jumping code (short-circuit code). Each condition inherits two blocks:
//! `yes` to go to if it is true, and `no` if it is false.

use ublc_backend::ir::{self, Binary, BlockId, Exit, FlowEdge, Operands, Size, Value};

use super::Lowerer;
use crate::semantics::types::NEVER;
use crate::syntax::ast::{Node, NodeId, Op, Prefix};

impl Lowerer<'_> {
    /// Ends the open block with a jump to `yes` or to `no`.
    pub(super) fn condition(&mut self, node: NodeId, yes: BlockId, no: BlockId) {
        self.noted_condition(node, [yes, no], false);
    }

    /// If `notes` is true, the values that decide the condition go on the monitor's trail.
    pub(super) fn noted_condition(&mut self, node: NodeId, exits: [BlockId; 2], notes: bool) {
        self.within(node, |this| this.jumping_code(node, exits, notes));
    }

    fn jumping_code(&mut self, node: NodeId, [yes, no]: [BlockId; 2], notes: bool) {
        match self.ast[node] {
            Node::Unary { op: Prefix::Not, operand } => {
                self.noted_condition(operand, [no, yes], notes)
            }
            Node::Binary { op: op @ (Op::And | Op::Or), left, right } => {
                let name = self.b.construct(if op == Op::And { "and" } else { "or" });
                let rest = self.b.block(name, "right");
                let exits = if op == Op::And { [rest, no] } else { [yes, rest] };
                self.noted_condition(left, exits, notes);
                self.b.begin(rest);
                self.noted_condition(right, [yes, no], notes);
            }
            Node::Call { .. }
                if notes && self.analysis.own_type(node) == self.analysis.type_of(node) =>
            {
                let test = self.call_in_assertion(node);
                self.b.branch(test, yes, no);
            }
            _ => match self.comparison(node, notes).unwrap_or_else(|| (self.value(node), true)) {
                (test, true) => self.b.branch(test, yes, no),
                (test, false) => self.b.branch(test, no, yes),
            },
        }
    }

    /// Computes `&&` or `||` as a value, 0 or 1.
    pub(super) fn short_circuit(&mut self, node: NodeId) -> Value {
        let name = self.b.construct("bool");
        let [yes, no, end] = ["true", "false", "end"].map(|part| self.b.block(name, part));
        self.condition(node, yes, no);
        for (block, outcome) in [(no, 0), (yes, 1)] {
            let outcome = self.b.act.number(outcome, Size::Byte);
            self.b.begin(block);
            self.b.exit(Exit::Jump(FlowEdge::passing(end, &[outcome])));
        }
        self.b.begin(end);
        self.b.act.add_parameter(end, Size::Byte)
    }

    /// Lowers a comparison that is not constant. Returns the result of the machine's test, and
    /// whether the comparison is true when that test succeeds. Returns `None` for any other node.
    pub(super) fn comparison(&mut self, node: NodeId, notes: bool) -> Option<(Value, bool)> {
        let Node::Binary { op, left, right } = self.ast[node] else { return None };
        let (op, holds) = machine_test(op).filter(|_| self.analysis.value(node).is_none())?;
        let [a, b] = [left, right].map(|operand| match self.words(operand) {
            words if notes => self.note_operand(&words, operand, self.analysis.type_of(operand)),
            words => words,
        });
        Some((self.b.compare(op, &a, &b, self.is_signed(left)), holds))
    }

    /// Lowers `if c { a } else { b }`. `lower` gives the words of an arm, which have these `sizes`.
    pub(super) fn choose(
        &mut self,
        node: NodeId,
        sizes: &[Size],
        lower: impl Fn(&mut Self, NodeId) -> Operands,
    ) -> Operands {
        let Node::Conditional { test, then, otherwise } = self.ast[node] else {
            unreachable!("an `if`")
        };
        let name = self.b.construct("if");
        let [yes, no, end] = ["then", "else", "end"].map(|part| self.b.block(name, part));
        self.condition(test, yes, no);
        for (block, arm) in [(yes, then), (no, otherwise)] {
            self.b.begin(block);
            self.within(arm, |this| match this.analysis.own_type(arm) {
                NEVER => _ = this.words(arm),
                _ => {
                    let words = lower(this, arm);
                    this.b.exit(Exit::Jump(FlowEdge::passing(end, &words)));
                }
            });
        }
        self.b.begin(end);
        sizes.iter().map(|&size| self.b.act.add_parameter(end, size)).collect()
    }

    pub(super) fn not(&mut self, test: Value) -> Value {
        self.b.add(ir::IrOp::Not, &[test], Some(Size::Byte))
    }
}

/// Returns the machine's test for a comparison, and whether the test must succeed. Uxn has no `<=`,
/// so `<=` is a `>` that must fail.
pub(super) fn machine_test(op: Op) -> Option<(Binary, bool)> {
    Some(match op {
        Op::Equal => (Binary::Equal, true),
        Op::NotEqual => (Binary::NotEqual, true),
        Op::Less => (Binary::Less, true),
        Op::Greater => (Binary::Greater, true),
        Op::LessOrEqual => (Binary::Greater, false),
        Op::GreaterOrEqual => (Binary::Less, false),
        _ => return None,
    })
}
