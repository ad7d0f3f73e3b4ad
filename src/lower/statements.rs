//! Lowers statements to basic blocks. A block's name says which part of its statement it is, such
//! as the test or the body of a `while`.

use ublc_backend::ir::{
    AddressedObject, Binary, BlockId, Checks, Exit, FlowEdge, IrOp, Operands, Size, Value,
};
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
            Node::For { name, range, body, .. } if matches!(ast[range], Node::Range { .. }) => {
                self.for_loop(name, range, body)
            }
            Node::For { name, range, body, .. } => self.for_each(name, range, body),
            Node::Match { value, arms, otherwise } => {
                self.match_statement(value, &ast[arms], otherwise)
            }
            Node::Break => self.leave_loop(|exits| exits.end),
            Node::Continue => self.leave_loop(|exits| exits.next),
            Node::Return { value } => {
                let value = match (value, self.result) {
                    (Some(value), (ty, None)) => self.words_for(value, ty),
                    (Some(value), (_, Some(slot))) => {
                        self.return_aggregate(value, slot);
                        Operands::new()
                    }
                    (None, _) => Operands::new(),
                };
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

    /// Lowers `body` into `block`, and then jumps to `next`.
    fn body(&mut self, block: BlockId, body: NodeId, next: BlockId) {
        self.b.begin(block);
        self.statement_and_jump(body, next);
    }

    /// The jump gets the span of the closing brace.
    fn statement_and_jump(&mut self, body: NodeId, next: BlockId) {
        self.statement(body);
        self.b.span = self.ast.span(body).after();
        self.b.jump(next);
    }

    pub(super) fn loop_body(&mut self, body: NodeId, [end, next]: [BlockId; 2]) {
        self.loops.push(LoopExits { end, next, blocks: self.blocks.len() });
        self.statement_and_jump(body, next);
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
        self.b.begin(inside);
        self.loop_body(body, [end, next]);
        self.b.begin(end);
    }

    fn do_loop(&mut self, body: NodeId, test: NodeId) {
        let name = self.b.construct("do");
        let [inside, next, end] = ["body", "test", "end"].map(|part| self.b.block(name, part));
        self.b.jump(inside);
        self.b.begin(inside);
        self.loop_body(body, [end, next]);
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
        let (sizes, is_signed) = (self.sizes_of(low), self.is_signed(low));
        self.b.span = self.ast.span(range);

        let variable = self.declare_local(name);
        let first = self.words(low);
        self.b.store_words(&first, variable, 0);
        let last = self.words(high);
        let is_literal =
            |this: &Self, words: &[Value]| words.iter().all(|&it| this.b.act.is_literal(it));
        let kept_last = (!is_literal(self, &last)).then(|| {
            let slot =
                self.b.act.add_slot(&format!("{}-bound", self.spelling(name)), self.bytes(low));
            self.b.store_words(&last, AddressedObject::Slot(slot), 0);
            AddressedObject::Slot(slot)
        });
        let bound =
            |this: &mut Self| kept_last.map_or(last.clone(), |slot| this.b.load_words(slot, sizes));

        let start =
            if is_literal(self, &first) { first } else { self.b.load_words(variable, sizes) };
        let (stop, op) = (bound(self), if inclusive { Binary::Greater } else { Binary::Less });
        let test = self.b.compare(op, &start, &stop, is_signed);
        let (yes, no) = if inclusive { (end, inside) } else { (inside, end) };
        self.b.branch(test, yes, no);
        self.b.begin(inside);
        self.loop_body(body, [end, next]);

        self.b.begin(next);
        self.b.span = self.ast.span(range);
        let old = self.b.load_words(variable, sizes);
        let new = self.b.offset_by(Binary::Add, &old, 1);
        self.b.store_words(&new, variable, 0);
        let (new, stop) = (self.b.load_words(variable, sizes), bound(self));
        let past = self.b.offset_by(Binary::Add, &stop, inclusive.into());
        let goes_on = self.b.compare(Binary::NotEqual, &new, &past, false);
        self.b.branch(goes_on, inside, end);
        self.b.begin(end);
    }

    /// Lowers a `match` to a chain of tests, followed by the arms. A later pass may turn the chain
    /// into a jump table.
    fn match_statement(&mut self, subject: NodeId, arms: &[NodeId], otherwise: Option<NodeId>) {
        let name = self.b.construct("match");
        let end = self.b.block(name, "end");
        let mut value = self.words(subject);
        // Only a stray pointer or raw code can have made a bad value here.
        if self.checks() == Checks::All && otherwise.is_none() {
            value[0] = self.check_member(value[0], subject, subject);
        }
        let mut bodies = Vec::new();
        for &arm in arms {
            let Node::Arm { patterns, body } = self.ast[arm] else { unreachable!("an arm") };
            let block = self.b.block(name, "arm");
            bodies.push((block, body));
            for &pattern in &self.ast[patterns] {
                let next = self.b.block(name, "test");
                self.pattern((&value, self.sizes_of(subject)), pattern, block, next);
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

    fn pattern(
        &mut self,
        (value, sizes): (&[Value], &[Size]),
        pattern: NodeId,
        yes: BlockId,
        no: BlockId,
    ) {
        let constant = |node| self.analysis.value(node).expect("a pattern is constant");
        self.b.span = self.ast.span(pattern);
        if let Node::Range { low, high, inclusive } = self.ast[pattern] {
            // After the subtraction, a value below the range wraps around to a large one. So one
            // comparison tests both ends.
            let (low, high) = (constant(low), constant(high) - i64::from(!inclusive));
            let (offset, width) =
                (self.b.offset_by(Binary::Subtract, value, low), self.b.number(high - low, sizes));
            let is_outside = self.b.compare(Binary::Greater, &offset, &width, false);
            self.b.branch(is_outside, no, yes);
        } else {
            let number = self.b.number(constant(pattern), sizes);
            let is_equal = self.b.compare(Binary::Equal, value, &number, false);
            self.b.branch(is_equal, yes, no);
        }
    }
}
