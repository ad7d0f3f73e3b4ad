//! Lowers statements to basic blocks. A block's name says which part of its statement it is, such
//! as the test or the body of a `while`.

use ublc_backend::ir::{AddressedObject, Binary, BlockId, Checks, Exit, FlowEdge, IrOp, Value};
use ublc_source::stack::with_enough_stack;

use super::{LoopExits, Lowerer};
use crate::semantics::Type;
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, node: NodeId) {
        let ast = self.ast;
        self.b.span = ast.span(node);
        with_enough_stack(|| match ast[node] {
            Node::Block { body } => self.within_block(node, |this| {
                ast[body].iter().for_each(|&inner| this.statement(inner));
            }),
            Node::Var { names, init, .. } => {
                ast[names].iter().for_each(|&name| self.local_variable(name, init));
            }
            Node::Const { name, init, .. } => {
                self.declare_constant(name, init, "");
                self.fill_data(name, init);
            }
            Node::Assign { op, target, value } => self.assignment(op, target, value),
            Node::Evaluate { value } => _ = self.call(value),
            Node::If { test, then, otherwise } => self.if_statement(test, then, otherwise),
            Node::While { test, body } => self.while_loop(test, body),
            Node::DoWhile { body, test } => self.do_loop(body, test),
            Node::For { name, range, body, .. } => self.for_loop(name, range, body),
            Node::Match { value, arms, otherwise } => {
                self.match_statement(value, &ast[arms], otherwise)
            }
            Node::Break => self.leave_loop(|exits| exits.end),
            Node::Continue => self.leave_loop(|exits| exits.next),
            Node::Return { value } => {
                let value = value.map(|value| self.value(value));
                self.leave_blocks(0);
                self.b.leave(Exit::Return(value));
            }
            Node::Assert { test, message } if self.assertions => self.assertion(test, message),
            Node::Assert { .. } => {}
            Node::Raw { .. } => {
                let probes = self.balance_probes(node, None);
                let assembly = self.assembly(node, probes);
                self.b.add(IrOp::Assembly(assembly), &[], None);
            }
            other => unreachable!("{other:?} is not a statement"),
        })
    }

    /// Lowers `body` into `block`, and then jumps to `next`. The jump gets the span of the closing
    /// brace.
    fn body(&mut self, block: BlockId, body: NodeId, next: BlockId) {
        self.b.begin(block);
        self.statement(body);
        self.b.span = self.ast.span(body).after();
        self.b.jump(next);
    }

    fn loop_body(&mut self, block: BlockId, body: NodeId, [end, next]: [BlockId; 2]) {
        self.loops.push(LoopExits { end, next, blocks: self.blocks.len() });
        self.body(block, body, next);
        self.loops.pop();
    }

    fn leave_loop(&mut self, target: fn(LoopExits) -> BlockId) {
        let exits = *self.loops.last().expect("it was checked to be in a loop");
        self.leave_blocks(exits.blocks);
        self.b.leave(Exit::Jump(FlowEdge::to(target(exits))));
    }

    fn if_statement(&mut self, test: NodeId, then: NodeId, otherwise: Option<NodeId>) {
        let name = self.b.construct("if");
        let [yes, end] = ["then", "end"].map(|part| self.b.block(name, part));
        let no = if otherwise.is_some() { self.b.block(name, "else") } else { end };
        self.condition(test, yes, no);
        self.body(yes, then, end);
        if let Some(otherwise) = otherwise {
            self.body(no, otherwise, end);
        }
        self.b.begin(end);
    }

    fn while_loop(&mut self, test: NodeId, body: NodeId) {
        let name = self.b.construct("while");
        let [next, inside, end] = ["test", "body", "end"].map(|part| self.b.block(name, part));
        self.b.enter(next);
        self.condition(test, inside, end);
        self.loop_body(inside, body, [end, next]);
        self.b.begin(end);
    }

    fn do_loop(&mut self, body: NodeId, test: NodeId) {
        let name = self.b.construct("do");
        let [inside, next, end] = ["body", "test", "end"].map(|part| self.b.block(name, part));
        self.b.jump(inside);
        self.loop_body(inside, body, [end, next]);
        self.b.begin(next);
        self.condition(test, inside, end);
        self.b.begin(end);
    }

    /// The bounds are compared once, before the loop. After each iteration, the loop only tests
    /// whether the variable equals the first value after the range. This is correct even if that
    /// value wraps around.
    fn for_loop(&mut self, name: NodeId, range: NodeId, body: NodeId) {
        let Node::Range { low, high, inclusive } = self.ast[range] else { unreachable!("a range") };
        let construct = self.b.construct("for");
        let [inside, next, end] = ["body", "next", "end"].map(|part| self.b.block(construct, part));
        let (size, is_signed) = (self.size(low), self.is_signed(low));
        self.b.span = self.ast.span(range);

        let variable = self.declare_local(name);
        let first = self.value(low);
        self.b.store(first, variable, 0);
        let last = self.value(high);
        let kept_last = (!self.b.act.is_literal(last)).then(|| {
            let slot = self.b.act.add_slot(&format!("{}-bound", self.spelling(name)), size.bytes());
            self.b.store(last, AddressedObject::Slot(slot), 0);
            AddressedObject::Slot(slot)
        });
        let bound = |this: &mut Self| kept_last.map_or(last, |slot| this.b.load(slot, 0, size));

        let start =
            if self.b.act.is_literal(first) { first } else { self.b.load(variable, 0, size) };
        let (stop, op) = (bound(self), if inclusive { Binary::Greater } else { Binary::Less });
        let test = self.compare(op, start, stop, is_signed);
        let (yes, no) = if inclusive { (end, inside) } else { (inside, end) };
        self.b.branch(test, yes, no);
        self.loop_body(inside, body, [end, next]);

        self.b.begin(next);
        self.b.span = self.ast.span(range);
        let old = self.b.load(variable, 0, size);
        let new = self.b.with_number(Binary::Add, old, 1);
        self.b.store(new, variable, 0);
        let (new, stop) = (self.b.load(variable, 0, size), bound(self));
        let past = self.b.with_number(Binary::Add, stop, u16::from(inclusive));
        let goes_on = self.b.binary(Binary::NotEqual, new, past);
        self.b.branch(goes_on, inside, end);
        self.b.begin(end);
    }

    /// Lowers a `match` to a chain of tests, followed by the arms. A later pass may turn the chain
    /// into a jump table.
    fn match_statement(&mut self, subject: NodeId, arms: &[NodeId], otherwise: Option<NodeId>) {
        let name = self.b.construct("match");
        let end = self.b.block(name, "end");
        let mut value = self.value(subject);
        // Only a stray pointer or raw code can have made a bad value here.
        if self.checks() == Checks::All && otherwise.is_none() {
            value = self.check_member(value, subject, subject);
        }
        let mut bodies = Vec::new();
        for &arm in arms {
            let Node::Arm { patterns, body } = self.ast[arm] else { unreachable!("an arm") };
            let block = self.b.block(name, "arm");
            bodies.push((block, body));
            for &pattern in &self.ast[patterns] {
                let next = self.b.block(name, "test");
                self.pattern(value, pattern, block, next);
                self.b.begin(next);
            }
        }
        match (otherwise, self.type_of(subject)) {
            (Some(body), _) => {
                let block = self.b.block(name, "else");
                self.b.jump(block);
                self.body(block, body, end);
            }
            (None, Type::Enum(_)) => self.b.exit(Exit::Unreachable),
            (None, _) => self.b.jump(end),
        }
        bodies.into_iter().for_each(|(block, body)| self.body(block, body, end));
        self.b.begin(end);
    }

    fn pattern(&mut self, value: Value, pattern: NodeId, yes: BlockId, no: BlockId) {
        let constant = |node| self.analysis.value(node).expect("a pattern is constant") as u16;
        self.b.span = self.ast.span(pattern);
        if let Node::Range { low, high, inclusive } = self.ast[pattern] {
            // After the subtraction, a value below the range wraps around to a large one. So one
            // comparison tests both ends.
            let (low, high) = (constant(low), constant(high).wrapping_sub(u16::from(!inclusive)));
            let offset = self.b.with_number(Binary::Subtract, value, low);
            let is_outside = self.b.with_number(Binary::Greater, offset, high.wrapping_sub(low));
            self.b.branch(is_outside, no, yes);
        } else {
            let is_equal = self.b.with_number(Binary::Equal, value, constant(pattern));
            self.b.branch(is_equal, yes, no);
        }
    }
}
