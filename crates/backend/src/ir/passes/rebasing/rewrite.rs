//! The rewriting step of rebasing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use ublc_source::Span;

use super::webs::{Border, Web};
use crate::ir::{Act, Binary, EdgeId, Exit, IrOp, Literal, Statics, Value};

pub fn run<'w>(act: &mut Act, statics: &Statics, chosen: impl Iterator<Item = (&'w Web, Literal)>) {
    let (before, after, on_edges, redefined) = Default::default();
    let mut rewriter = Rewriter { act, statics, before, after, on_edges, redefined };
    chosen.for_each(|(web, base)| rewriter.rebase(web, base));
    rewriter.finish();
}

/// From now on a member stands for its old value plus the base, so only the borders change.
struct Rewriter<'a> {
    act: &'a mut Act,
    statics: &'a Statics,
    /// The new instructions that go before an instruction, after a value, and on an edge.
    before: FxHashMap<Value, Vec<Value>>,
    after: FxHashMap<Value, Vec<Value>>,
    on_edges: BTreeMap<EdgeId, Vec<Value>>,
    /// The values that get their base added where they are defined.
    redefined: FxHashMap<Value, Literal>,
}

impl Rewriter<'_> {
    fn rebase(&mut self, web: &Web, base: Literal) {
        let size = self.act.size(web.members[0]);
        web.members.iter().for_each(|&member| self.act[member].range = None);
        for &(border, _) in &web.borders {
            match border {
                Border::Offset(sum, literal)
                    if let Some(distance) = literal.distance_from(base) =>
                {
                    self.act[sum].operands[1] = self.act.number(distance, size)
                }
                Border::Offset(user, _) => self.restore_operand(user, 0, base),
                Border::Operand(user, index) => self.restore_operand(user, index, base),
                Border::Compared(test, index) => {
                    let other = self.act[test].operands[1 - index];
                    let moved = self.moved(Binary::Add, other, base, self.act[test].span);
                    self.act[test].operands[1 - index] = moved;
                    match (self.act.is_literal(moved), self.act.is_literal(other)) {
                        (true, _) => {}
                        (_, true) => self.before.entry(test).or_default().push(moved),
                        _ => self.after.entry(other).or_default().push(moved),
                    }
                }
                Border::Exit(block, index) => {
                    let member = self.act[block].exit.operands()[index];
                    let old = self.moved(Binary::Subtract, member, base, self.act[block].span);
                    self.act[block].body.push(old);
                    match &mut self.act[block].exit {
                        Exit::Return(results) => results[index] = old,
                        Exit::Branch(test, _) | Exit::Table(test, _) => *test = old,
                        _ => unreachable!("no other exit has operands"),
                    }
                }
                Border::Defined(value) => _ = self.redefined.insert(value, base),
                Border::Leaves(edge, at) => self.move_argument(edge, at, Binary::Subtract, base),
                Border::Enters(edge, at) => self.move_argument(edge, at, Binary::Add, base),
            }
        }
    }

    /// `value op base`, as a literal or as an instruction that no block lists yet.
    fn moved(&mut self, op: Binary, value: Value, base: Literal, span: Span) -> Value {
        let size = self.act.size(value);
        match self.act.literal_sum(base, value, self.statics).filter(|_| op == Binary::Add) {
            Some(sum) => self.act.literal(sum, size),
            None => {
                let base = self.act.literal(base, size);
                self.act.create_binary(op, value, base, span)
            }
        }
    }

    fn restore_operand(&mut self, user: Value, index: usize, base: Literal) {
        let old =
            self.moved(Binary::Subtract, self.act[user].operands[index], base, self.act[user].span);
        self.act[user].operands[index] = old;
        self.before.entry(user).or_default().push(old);
    }

    fn move_argument(&mut self, edge: EdgeId, at: usize, op: Binary, base: Literal) {
        let moved = self.moved(op, self.act.edge(edge).arguments[at], base, self.act[edge.0].span);
        self.act.edge_mut(edge).arguments[at] = moved;
        if !self.act.is_literal(moved) {
            self.on_edges.entry(edge).or_default().push(moved);
        }
    }

    /// Returns the value that now has a value's definition, and adds what follows it to `waiting`.
    fn define(&mut self, value: Value, waiting: &mut Vec<Value>) -> Value {
        waiting.extend(self.after.remove(&value).into_iter().flatten());
        let Some(base) = self.redefined.remove(&value) else { return value };
        let original = self.act.values.push(self.act[value].clone());
        let sum = self.moved(Binary::Add, original, base, self.act[value].span);
        self.act[value] = self.act[sum].clone();
        waiting.push(value);
        original
    }

    /// Puts the new instructions into their blocks.
    fn finish(mut self) {
        for block in self.act.blocks.indices() {
            let (mut body, mut waiting) = (Vec::new(), Vec::new());
            for at in 0..self.act[block].parameters.len() {
                self.act[block].parameters[at] =
                    self.define(self.act[block].parameters[at], &mut waiting);
            }
            for value in std::mem::take(&mut self.act[block].body) {
                if self.act[value].op != IrOp::SecondResult {
                    body.append(&mut waiting);
                }
                body.extend(self.before.remove(&value).into_iter().flatten());
                body.push(self.define(value, &mut waiting));
            }
            body.append(&mut waiting);
            self.act[block].body = body;
        }
        let act = self.act;
        for (edge, code) in self.on_edges {
            let block = act.split_edge(edge);
            act[block].body = code;
        }
    }
}
