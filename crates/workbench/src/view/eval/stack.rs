//! Shows the value stack of an LR parser (the dragon book, section 5.4.2).
//!
//! An S-attributed definition can be evaluated during the parse, on a stack of values beside the
//! stack of states. The moves of the parser are the nodes in postorder, so each entry is a node of
//! the annotated tree.

use ublc_document::json::{self, Json};
use ublc_document::{Column, Table};
use ublc_source::wording::clipped;

use super::{EvalView, LONGEST_TEXT, shown};
use crate::sdd::class::SddClass;
use crate::sdd::definition::{EquationKind, Sdd, SddExpression};
use crate::sdd::graph::InstanceId;
use crate::sdd::run::Annotated;
use crate::sdd::value::AttributeValue;
use crate::tables::method::Method;
use crate::view::trace::ParseTrace;

/// One step shows only this many entries, so that a deep stack does not make the table too wide.
const MOST_SHOWN: usize = 8;

pub struct ValueStack<'a> {
    definition: &'a Sdd,
    annotated: &'a Annotated,
    trace: ParseTrace<'a>,
    texts: Vec<&'a str>,
}

impl<'a> EvalView<'a> {
    pub(super) fn value_stack(&self) -> Option<(Method, ValueStack<'a>)> {
        let (Some(SddClass::SAttributed), Some((input, run))) = (self.class, self.run) else {
            return None;
        };
        let (definition, annotated) = (self.definition, self.annotated()?);
        let (grammar, steps) = (&definition.grammar, &run.parse.steps);
        let trace = ParseTrace { grammar, steps, input: &input.terminals, is_lr: true };
        Some((run.method, ValueStack { definition, annotated, trace, texts: input.texts() }))
    }
}

impl ValueStack<'_> {
    /// A token's text, a nonterminal's one value, or several with their names.
    fn entry(&self, node: usize) -> String {
        let Annotated { graph, evaluation, .. } = self.annotated;
        if graph.nodes[node].rule.is_none() {
            return clipped(self.texts[graph.extents[node].start], LONGEST_TEXT);
        }
        let named = graph.at[node].iter().filter_map(|&id| {
            let name = &self.definition.names[graph.instances[id].name?];
            Some((name, shown(&evaluation.heap, evaluation.values[id])))
        });
        match &named.collect::<Vec<_>>()[..] {
            [(_, only)] => only.clone(),
            all => {
                all.iter().map(|(name, it)| format!("{name} = {it}")).collect::<Vec<_>>().join("; ")
            }
        }
    }

    /// Describes how the move that creates a node computes its values.
    fn description(&self, node: usize) -> String {
        let Annotated { graph, evaluation, .. } = self.annotated;
        if graph.nodes[node].rule.is_none() {
            return "makes a leaf".into();
        }
        let description = |&id: &InstanceId| {
            let equation = &self.definition.equations[graph.instances[id].equation?];
            let expression = &self.definition.expressions[equation.value];
            Some(match (equation.kind, expression, evaluation.values[id]) {
                (EquationKind::Effect, _, value) => {
                    format!("does {}", shown(&evaluation.heap, value))
                }
                (EquationKind::Check, ..) => "checks".into(),
                (_, SddExpression::Read(_), _) => "passes on".into(),
                (_, SddExpression::Term(..), Some(AttributeValue::Term(_))) => {
                    "makes a subtree".into()
                }
                _ => "computes".into(),
            })
        };
        let mut descriptions: Vec<String> = graph.at[node].iter().filter_map(description).collect();
        descriptions.dedup();
        descriptions.join(", ")
    }

    /// For each step, the top entries before it, whether there are more, and what it does.
    fn steps(&self) -> Vec<(Vec<String>, bool, String)> {
        let (nodes, mut stack) = (&self.annotated.graph.nodes, Vec::<String>::new());
        let step = |index: usize| {
            let top = stack[stack.len().saturating_sub(MOST_SHOWN)..].to_vec();
            let has_more = stack.len() > MOST_SHOWN;
            let Some(node) = nodes.get(index) else { return (top, has_more, String::new()) };
            stack.splice(stack.len() - node.children.len().., [self.entry(index)]);
            (top, has_more, self.description(index))
        };
        (0..self.trace.steps.len()).map(step).collect()
    }

    pub fn table(&self) -> Table {
        const COLUMN: usize = 3;
        let mut table = self.trace.table();
        table.header.insert(COLUMN, "values".into());
        table.header.push("which".into());
        table.columns.insert(COLUMN, Column::PLAIN);
        table.columns.push(Column::PLAIN);
        table.given_start += 1;
        for (row, (top, has_more, description)) in table.rows.iter_mut().zip(self.steps()) {
            let entries = top.iter().map(|entry| format!("[{entry}]"));
            let entries: Vec<String> =
                has_more.then(|| "…".into()).into_iter().chain(entries).collect();
            row.insert(COLUMN, entries.join(" "));
            row.push(description);
        }
        table.right_aligned = table.right_aligned.map(|column| column + 1);
        table.marked.iter_mut().for_each(|cell| cell.1 += 1);
        table
    }

    /// The steps of `parse`, each with its `values`.
    pub fn json(&self) -> Vec<Json> {
        let mut values = self.steps().into_iter().map(|step| ("values", json::of(&step.0)));
        self.trace.json_with(|| values.next())
    }
}
