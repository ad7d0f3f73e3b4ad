//! Finds undefined behaviour that can be seen without running the program. A pointer is followed back
//! through variables that are assigned only once, which needs the whole program.
//!
//! A warning here should never be wrong, so any doubt leaves the case to the checks of a run.

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::Diagnostic;

use super::builtin::Builtin;
use super::kind::SymbolKind;
use super::messages::MessageWriter;
use super::types::{ERROR, NEVER};
use super::{Analysis, Checker};
use crate::syntax::ast::{Ast, Node, NodeId, Op, Prefix};

/// A pointer is followed through this many expressions. The bound keeps the time linear.
const MOST_STEPS: usize = 16;

/// What a pointer points into.
#[derive(Clone, Copy)]
pub enum Origin {
    /// These three hold the name in the declaration.
    Local(NodeId),
    Constant(NodeId),
    /// Whatever the caller has passed for this parameter.
    Argument(NodeId),
    String(NodeId),
}

struct Hazards<'a> {
    ast: &'a Ast,
    analysis: &'a Analysis,
    /// The names that declare the pointers which may get another value.
    reassigned: FxHashSet<NodeId>,
    /// The statements that hold a `break`, a `continue`, a `return` or an `exit`.
    interrupted: FxHashSet<NodeId>,
}

pub fn warnings(checker: Checker, analysis: &Analysis) -> Vec<Diagnostic> {
    let (ast, messages) = (checker.ast, MessageWriter::new(checker, analysis));
    let (reassigned, interrupted) = Default::default();
    let (mut hazards, mut suspects) =
        (Hazards { ast, analysis, reassigned, interrupted }, Vec::new());
    for node in analysis.attributes.nodes() {
        hazards.survey(node);
        if let Node::Assign { .. } | Node::Return { .. } | Node::Call { .. } | Node::Index { .. } =
            ast[node]
        {
            suspects.push(node);
        }
    }

    // For each parameter through which its act always writes, one such write.
    let mut written: FxHashMap<NodeId, NodeId> = FxHashMap::default();
    let mut warnings = Vec::new();
    for &node in &suspects {
        match ast[node] {
            Node::Assign { target, .. } => match hazards.of_place(target, MOST_STEPS) {
                Some(Origin::Argument(name)) if !hazards.is_conditional(node) => {
                    written.entry(name).or_insert(target);
                }
                Some(origin @ (Origin::Constant(_) | Origin::String(_))) => {
                    warnings.push(messages.write_to_constant(target, origin, None));
                }
                _ => {}
            },
            Node::Return { value: Some(value) } if !hazards.is_copied(value) => {
                if let Some(Origin::Local(name)) = hazards.of_pointer(value, MOST_STEPS) {
                    warnings.push(messages.returned_local(value, name));
                }
            }
            Node::Index { base, index } => {
                let overrun = hazards.overrun(node, base, index);
                warnings.extend(
                    overrun.map(|(range, last)| messages.range_past_array(node, range, last)),
                );
            }
            _ => {}
        }
    }
    for &node in &suspects {
        for (argument, parameter) in hazards.arguments(node) {
            if let Some(&write) = written.get(&parameter)
                && !hazards.is_copied(argument)
                && let Some(origin @ (Origin::Constant(_) | Origin::String(_))) =
                    hazards.of_pointer(argument, MOST_STEPS)
            {
                warnings.push(messages.write_to_constant(argument, origin, Some(write)));
            }
        }
    }
    warnings
}

impl Hazards<'_> {
    fn kind(&self, node: NodeId) -> SymbolKind {
        self.analysis.symbols.kind(self.analysis.symbol(node))
    }

    /// The `Identifier` that declares what a node names, and the whole declaration.
    fn site(&self, node: NodeId) -> Option<(NodeId, NodeId)> {
        Some(self.analysis.symbols[self.analysis.symbol(node)].site?.nodes())
    }

    /// Each node around this one, with its child on the way there.
    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let step = |child: NodeId| Some((self.analysis.attributes.parent(child)?, child));
        std::iter::successors(step(node), move |&(parent, _)| step(parent))
    }

    /// Whether an argument or a result is an aggregate that is passed by copy.
    fn is_copied(&self, node: NodeId) -> bool {
        self.analysis
            .attributes
            .expected_type(node)
            .is_some_and(|ty| self.analysis.types.is_aggregate(ty))
    }

    fn survey(&mut self, node: NodeId) {
        match self.ast[node] {
            Node::Assign { op: None, target, .. }
            | Node::Unary { op: Prefix::AddressOf, operand: target }
            | Node::RawName { target }
                if self.analysis.refers(target) =>
            {
                self.reassigned.extend(self.site(target).map(|site| site.0));
            }
            Node::Call { callee, .. }
                if self.kind(callee) != SymbolKind::Builtin(Builtin::Exit)
                    && self.analysis.own_type(node) != NEVER => {}
            Node::Break | Node::Continue | Node::Return { .. } | Node::Call { .. } => {
                let mut inner = node;
                while let Some(outer) = self.analysis.attributes.parent(inner)
                    && self.interrupted.insert(outer)
                {
                    inner = outer;
                }
            }
            _ => {}
        }
    }

    fn of_pointer(&self, node: NodeId, steps: usize) -> Option<Origin> {
        let (steps, types) = (steps.checked_sub(1)?, &self.analysis.types);
        let ty = self.analysis.type_of(node);
        match self.ast[node] {
            Node::String(_) => Some(Origin::String(node)),
            _ if types.is_array(ty) => self.of_place(node, steps),
            _ if types.indexed(ty) == ERROR => None,
            Node::Slice { base, .. } => self.of_pointer(base, steps),
            Node::Unary { op: Prefix::AddressOf, operand } => self.of_place(operand, steps),
            Node::Cast { value: pointer, .. }
            | Node::Binary { op: Op::Add | Op::Subtract, left: pointer, .. } => {
                self.of_pointer(pointer, steps)
            }
            _ => match self
                .site(node)
                .filter(|site| !self.reassigned.contains(&site.0))
                .map(|it| (it.0, self.ast[it.1]))?
            {
                (name, Node::Parameter { .. }) => Some(Origin::Argument(name)),
                (_, Node::Var { init: Some(init), .. } | Node::Const { init, .. }) => {
                    self.of_pointer(init, steps)
                }
                _ => None,
            },
        }
    }

    fn of_place(&self, node: NodeId, steps: usize) -> Option<Origin> {
        let steps = steps.checked_sub(1)?;
        let base = match (self.ast[node], self.kind(node)) {
            (_, SymbolKind::Constant) => return Some(Origin::Constant(self.site(node)?.0)),
            (_, SymbolKind::Variable | SymbolKind::Parameter) => {
                let is_local = !self.analysis.symbols.is_top_level(self.analysis.symbol(node));
                return is_local.then_some(Origin::Local(self.site(node)?.0));
            }
            (Node::Member { base, .. }, SymbolKind::Field) | (Node::Index { base, .. }, _) => base,
            (Node::Unary { op: Prefix::Dereference, operand }, _) => operand,
            _ => return None,
        };
        if self.analysis.refers(base) {
            self.of_pointer(base, steps)
        } else {
            self.of_place(base, steps)
        }
    }

    fn is_conditional(&self, node: NodeId) -> bool {
        self.ancestors(node)
            .any(|(it, _)| matches!(self.ast[it], Node::If { .. } | Node::Match { .. }))
    }

    /// Pairs each argument of a direct call with the name of its parameter.
    fn arguments(&self, node: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        let ast = self.ast;
        let lists = match ast[node] {
            Node::Call { callee, arguments } if let Some((_, act)) = self.site(callee) => {
                match ast[act] {
                    Node::Act { parameters, .. } => Some((&ast[arguments], &ast[parameters])),
                    _ => None,
                }
            }
            _ => None,
        };
        let (arguments, parameters) = lists.unwrap_or_default();
        arguments.iter().zip(parameters).filter_map(|(&argument, &parameter)| {
            match ast[parameter] {
                Node::Parameter { name, .. } => Some((argument, name)),
                _ => None,
            }
        })
    }

    /// The first and the last value of a constant range that is not empty.
    fn ends(&self, range: NodeId) -> Option<[i64; 2]> {
        let Node::Range { low, high, inclusive } = self.ast[range] else { return None };
        let (first, last) =
            (self.analysis.value(low)?, self.analysis.value(high)? - i64::from(!inclusive));
        (first <= last).then_some([first, last])
    }

    /// If a loop is sure to use an index outside an array, returns the loop's range and that index.
    fn overrun(&self, node: NodeId, array: NodeId, index: NodeId) -> Option<(NodeId, i64)> {
        let length = self.analysis.types.length(self.analysis.type_of(array))?;
        let (counter, offset) = match self.ast[index] {
            Node::Binary { op: Op::Add, left, right } => (left, self.analysis.value(right)?),
            Node::Binary { op: Op::Subtract, left, right } => (left, -self.analysis.value(right)?),
            _ => (index, 0),
        };
        let (_, the_loop) =
            self.site(counter).filter(|_| self.kind(counter) == SymbolKind::Counter)?;
        let Node::For { range, .. } = self.ast[the_loop] else { return None };
        let indices = self
            .ends(range)?
            .map(|end| super::fold::convert(end + offset, self.analysis.type_of(index)));
        let outside = indices.into_iter().find(|index| !(0..length).contains(index))?;

        let is_always_read = |(parent, child): (NodeId, NodeId)| match self.ast[parent] {
            Node::If { test, .. }
            | Node::Conditional { test, .. }
            | Node::While { test, .. }
            | Node::Match { value: test, .. } => child == test,
            Node::Binary { op: Op::And | Op::Or, left, .. } => child == left,
            Node::For { range, .. } => child == range || self.ends(range).is_some(),
            Node::Unary { op: Prefix::AddressOf, .. } | Node::Assert { .. } => false,
            _ => self.analysis.value(parent).is_none(),
        };
        let is_sure = self.ancestors(node).take_while(|it| it.0 != the_loop).all(is_always_read);
        (is_sure && !self.interrupted.contains(&the_loop)).then_some((range, outside))
    }
}
