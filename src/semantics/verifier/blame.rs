//! Finds the user's equation that caused a flaw, by following the dependencies backwards.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use ublc_attributes::{Origin, StatementId};
use ublc_source::Diagnostic;

use super::Flaw;
use crate::semantics::Checker;
use crate::syntax::ast::NodeId;

pub(super) fn message(checker: Checker, Flaw { node, reason }: Flaw) -> Diagnostic {
    let (rules, message) = (checker.rules, "the changed rules give types that cannot be compiled");
    let text = checker.sources.text(checker.ast.span(node));
    assert!(rules.users_file().is_some(), "`ubl.ag` gave `{text}` a wrong type: {reason}");
    let error =
        Diagnostic::error("rules-unsound", checker.ast.span(node), format!("{message}: {reason}"));
    error.note(match nearest_change(checker, node).map(|id| rules.statement(id)) {
        Some(equation) => format!("{} has `{}`", rules.place(equation.span), equation.text),
        None => "the changed rules may leave out an equation".into(),
    })
}

/// Searches from the types of the node, then from those of its parent, siblings and children, and then
/// from those of its parent's siblings.
fn nearest_change(checker: Checker, node: NodeId) -> Option<StatementId> {
    let (analysis, record) = checker.evaluate_all(|_| {});
    let parent = |node| analysis.attributes.parent(node);
    let of = |is_wanted: &dyn Fn(NodeId) -> bool| -> Vec<usize> {
        let is_type = |index: usize| checker.rules.attributes()[record[index].attribute].is_open;
        (0..record.len()).filter(|&index| is_type(index) && is_wanted(record[index].node)).collect()
    };
    let own = of(&|it| it == node);
    let around =
        of(&|it| [Some(it), parent(it)].contains(&parent(node)) || parent(it) == Some(node));
    let beyond = of(&|it| parent(it) == parent(node).and_then(parent));
    let mut seen = FxHashSet::default();
    [own, around, beyond].into_iter().find_map(|start| {
        let mut waiting = VecDeque::from(start);
        while let Some(index) = waiting.pop_front() {
            match record[index].origin {
                Origin::Equation(id) if checker.rules.is_changed(id) => return Some(id),
                _ => waiting.extend(record[index].reads.iter().filter(|&&read| seen.insert(read))),
            }
        }
        None
    })
}
