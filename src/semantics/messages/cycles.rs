//! Error messages for cycles among the attribute instances. One through a constant, a declared type or
//! the size of a struct is a mistake in the program. Any other is a mistake in a user's rules.

use rustc_hash::FxHashSet;
use ublc_attributes::values::MOST_BYTES;
use ublc_attributes::{Fault, Instance};

use super::*;
use crate::semantics::values::node_of;

/// A long cycle would otherwise fill the screen.
const STEPS_SHOWN: usize = 6;

/// A declaration on a cycle, and the node in it that needs the next one.
#[derive(Clone, Copy)]
struct CycleStep {
    declaration: NodeId,
    by: NodeId,
}

impl MessageWriter<'_> {
    /// `items` has the top-level item around each node.
    pub(super) fn cycles(&self, items: &[Option<NodeId>]) -> Vec<Diagnostic> {
        let cycles = self.attributes.evaluation.cycles.iter().map(|cycle| self.steps(cycle, items));
        let mut blamed = FxHashSet::default();
        cycles
            .filter(|steps| blamed.insert(steps[0].declaration))
            .map(|steps| self.cycle(&steps))
            .collect()
    }

    /// Divides a cycle where it leaves a declaration through a name.
    fn steps(&self, cycle: &[Instance], items: &[Option<NodeId>]) -> Vec<CycleStep> {
        let node =
            |index: usize| node_of(cycle[index % cycle.len()].node).expect("it has instances");
        let attributes = self.analysis.rules.attributes();
        let declaration = |node: NodeId| match (self.ast[node], self.parent(node)) {
            (Node::EnumMember { .. } | Node::Const { .. }, _) => node,
            (Node::Identifier(_), Some(parent))
                if !matches!(self.ast[parent], Node::Field { .. } | Node::Port { .. }) =>
            {
                parent
            }
            _ => items[node.index()].unwrap_or(node),
        };
        let mut starts: Vec<usize> =
            (0..cycle.len()).filter(|&at| attributes[cycle[at].attribute].may_cycle).collect();
        starts.push(cycle.len());
        let step = |pair: &[usize]| {
            let by = match self.ast[node(pair[1] - 1)] {
                Node::Field { ty, .. } | Node::Port { ty, .. } | Node::Sizeof { ty } => ty,
                _ => node(pair[1] - 1),
            };
            CycleStep { declaration: declaration(node(pair[0])), by }
        };
        starts.windows(2).map(step).collect()
    }

    fn cycle(&self, steps: &[CycleStep]) -> Diagnostic {
        let name = |item: NodeId| match self.ast[item] {
            Node::Var { names, .. } => self.ast[names][0],
            Node::Const { name, .. }
            | Node::Struct { name, .. }
            | Node::EnumMember { name, .. }
            | Node::Device { name, .. }
            | Node::Parameter { name, .. }
            | Node::For { name, .. }
            | Node::Act { name, .. } => name,
            _ => item,
        };
        let is_struct =
            |step: &CycleStep| matches!(self.ast[step.declaration], Node::Struct { .. });
        let (head, subject) =
            (name(steps[0].declaration), if is_struct(&steps[0]) { "the size of " } else { "" });
        let message = format!("{subject}{} depends on itself", self.quote(head));
        let mut error = Diagnostic::error("cycle", self.span(head), message);
        for (from, to) in steps.iter().zip(steps.iter().cycle().skip(1)).take(STEPS_SHOWN) {
            let [needer, needed] = [from, to].map(|step| self.quote(name(step.declaration)));
            error = error.related(self.span(from.by), format!("{needer} needs {needed}"));
        }
        match steps.iter().all(is_struct) {
            true => error.help("a struct cannot hold itself, but it can hold a pointer to itself"),
            false => error,
        }
    }

    pub fn fault_in_rules(&self, fault: &Fault) -> Diagnostic {
        let rules = &self.analysis.rules;
        let node = |value| node_of(value).expect("only a node has instances");
        let cycle = match fault {
            Fault::Cycle(cycle) => cycle,
            &Fault::TooLarge(at) => {
                let message =
                    format!("the rules make more than {} MiB of text and lists", MOST_BYTES >> 20);
                return Diagnostic::error("rules-too-large", self.first_line(node(at)), message);
            }
        };
        let name = |it: Instance| {
            format!(
                "`{}` of `{}`",
                rules.attributes()[it.attribute].name,
                self.ast.label(node(it.node))
            )
        };
        // The user's own equation is the likely mistake, so the list starts there.
        let start = cycle
            .iter()
            .position(|step| step.1.is_some_and(|id| rules.is_changed(id)))
            .unwrap_or(0);
        let first = cycle[start].0;
        let message = format!("the rules are circular: {} depends on itself", name(first));
        let error = Diagnostic::error("rules-circular", self.first_line(node(first.node)), message);
        let steps = cycle.iter().cycle().skip(start);
        let notes = steps.clone().zip(steps.skip(1)).map(|(&(from, equation), &(to, _))| {
            let place = equation.map(|id| rules.place(rules.statement(id).span));
            format!(
                "{} reads {}, {}",
                name(from),
                name(to),
                place.map_or("as a copy".into(), |it| format!("at {it}"))
            )
        });
        let error = notes.take(cycle.len().min(STEPS_SHOWN)).fold(error, Diagnostic::note);
        match cycle.len().saturating_sub(STEPS_SHOWN) {
            0 => error,
            more => error.note(format!("the cycle has {more} more")),
        }
    }
}
