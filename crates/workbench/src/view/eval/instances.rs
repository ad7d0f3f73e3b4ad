//! Shows the attribute instances of one tree: as an annotated tree, as a dependency graph, and as a
//! list of steps.

use index_vec::{IndexVec, index_vec};
use ublc_document::{Column, Table, Tree, TreeOverlay, Vertex};
use ublc_source::Span;
use ublc_source::wording::clipped;

use super::{LONGEST_TEXT, shown};
use crate::sdd::definition::{
    AttributeKind, Equation, EquationKind, Reference, Sdd, SddExpression, Variable,
};
use crate::sdd::evaluate::Evaluation;
use crate::sdd::graph::{DependencyGraph, InstanceId};
use crate::sdd::order::{Schedule, TooEarly};
use crate::view::trees::tree_nodes;

/// One instance, for a view that shows the instances in order.
pub struct EvaluationStep<'a> {
    pub node: usize,
    pub name: &'a str,
    pub kind: &'static str,
    pub value: String,
    pub equation: Option<(String, Span)>,
    /// The steps that it reads.
    pub needs: Vec<usize>,
    /// Whether it is on a cycle, or is a check or an equation that failed.
    pub has_error: bool,
}

pub struct Instances<'a> {
    definition: &'a Sdd,
    pub graph: &'a DependencyGraph,
    pub schedule: &'a Schedule,
    /// The schedule's steps, and then the instances that it does not reach.
    pub listed: Vec<InstanceId>,
    /// The index of each instance in `listed`.
    indices: IndexVec<InstanceId, usize>,
}

impl<'a> Instances<'a> {
    pub fn new(
        definition: &'a Sdd,
        graph: &'a DependencyGraph,
        schedule: &'a Schedule,
    ) -> Instances<'a> {
        let mut indices = index_vec![usize::MAX; graph.instances.len()];
        let mut listed = Vec::new();
        for id in schedule.steps.iter().copied().chain(graph.instances.indices()) {
            if indices[id] == usize::MAX {
                indices[id] = listed.len();
                listed.push(id);
            }
        }
        Instances { definition, graph, schedule, listed, indices }
    }

    pub fn sentence(&self) -> String {
        self.definition.grammar.spell(&self.graph.tree.sentence())
    }

    pub fn equation(&self, id: InstanceId) -> Option<&'a Equation> {
        Some(&self.definition.equations[self.graph.instances[id].equation?])
    }

    /// `inherited`, `synthesized`, `intrinsic`, `effect`, `check`, `assignment` or `conditional`.
    pub fn kind(&self, id: InstanceId) -> &'static str {
        match self.equation(id).map(|equation| equation.kind) {
            Some(EquationKind::Effect) => "effect",
            Some(EquationKind::Check) => "check",
            Some(EquationKind::Assignment) => "assignment",
            Some(EquationKind::Conditional) => "conditional",
            _ => self.graph.instances[id].kind.word(),
        }
    }

    fn name(&self, id: InstanceId) -> &'a str {
        let assigned =
            self.equation(id).and_then(|it| match self.definition.expressions[it.value] {
                SddExpression::Assign(
                    Variable::Named(name) | Variable::Attribute(Reference { name, .. }),
                    _,
                ) => Some(name),
                _ => None,
            });
        self.graph.instances[id]
            .name
            .or(assigned)
            .map_or(self.kind(id), |name| &self.definition.names[name])
    }

    /// `E.val`, or `effect`.
    fn full_name(&self, id: InstanceId) -> String {
        let instance = &self.graph.instances[id];
        let spell = |name| self.definition.spell(self.graph.nodes[instance.node].symbol, name);
        instance.name.map_or(self.name(id).into(), spell)
    }

    /// Returns the number that the graph and the table show.
    pub fn number(&self, id: InstanceId) -> usize {
        self.indices[id] + 1
    }

    /// `E.val (3)`.
    pub fn numbered(&self, id: InstanceId) -> String {
        format!("{} ({})", self.full_name(id), self.number(id))
    }

    /// The indices of what an instance needs.
    pub fn sources(&self, id: InstanceId) -> Vec<usize> {
        let mut sources: Vec<_> =
            self.graph.instances[id].needs.iter().map(|&it| self.indices[it]).collect();
        sources.sort_unstable();
        sources
    }

    pub fn too_early(&self) -> Option<String> {
        let TooEarly { reader, needed } = self.schedule.too_early?;
        let [reader, needed] = [reader, needed].map(|id| self.numbered(id));
        Some(format!("{reader} needs {needed} before the pass has computed it"))
    }

    /// `A.i (1) needs A.s (2), which needs A.i (1)`.
    pub fn cycle(&self) -> Option<String> {
        /// A long cycle is shortened, so that it fits in a message.
        const MOST_SHOWN: usize = 12;
        let (&first, others) = self.schedule.cycle.split_first()?;
        let mut needed: Vec<String> =
            others.iter().take(MOST_SHOWN).map(|&id| self.numbered(id)).collect();
        needed.extend((others.len() > MOST_SHOWN).then(|| "…".into()));
        needed.push(self.numbered(first));
        Some(format!("{} needs {}", self.numbered(first), needed.join(", which needs ")))
    }

    /// `val = 3`, or what an effect does.
    fn with_value(&self, id: InstanceId, evaluation: &Evaluation) -> String {
        let value = shown(&evaluation.heap, evaluation.values[id]);
        match self.equation(id).map(|it| it.kind) {
            Some(EquationKind::Effect) => value,
            _ => format!("{} = {value}", self.name(id)),
        }
    }

    pub fn valued_overlay(&self, evaluation: &Evaluation, texts: &[&str]) -> TreeOverlay {
        let mut overlay = self.overlay(texts);
        for (vertex, &id) in overlay.vertices.iter_mut().zip(&self.listed) {
            vertex.label = self.with_value(id, evaluation);
        }
        overlay
    }

    pub fn annotated_tree(&self, evaluation: &Evaluation, texts: &[&str]) -> Tree {
        let (mut nodes, places) = tree_nodes(&self.definition.grammar, &self.graph.tree, texts);
        let (inherited, others): (Vec<_>, Vec<_>) = self
            .graph
            .instances
            .iter_enumerated()
            .partition(|(_, it)| it.kind == AttributeKind::Inherited);
        for (id, instance) in inherited.into_iter().chain(others) {
            nodes[places[instance.node]].notes.push(self.with_value(id, evaluation));
        }
        Tree { title: String::new(), nodes }
    }

    pub fn overlay(&self, texts: &[&str]) -> TreeOverlay {
        let (nodes, places) = tree_nodes(&self.definition.grammar, &self.graph.tree, texts);
        let vertex = |&id: &InstanceId| Vertex {
            node: places[self.graph.instances[id].node],
            label: self.name(id).into(),
            comes_down: self.graph.instances[id].kind == AttributeKind::Inherited,
            sources: self.sources(id),
            marked_source: None,
        };
        let mut vertices: Vec<Vertex> = self.listed.iter().map(vertex).collect();
        let cycle = self.schedule.cycle.iter().copied();
        let stuck = self.schedule.too_early.map(|pair| (pair.reader, pair.needed));
        for (reader, needed) in cycle.clone().zip(cycle.cycle().skip(1)).chain(stuck) {
            vertices[self.indices[reader]].marked_source = Some(self.indices[needed]);
        }
        TreeOverlay { tree: Tree { title: String::new(), nodes }, vertices }
    }

    pub fn steps(
        &self,
        evaluation: &Evaluation,
        texts: &[&str],
    ) -> (Tree, Vec<EvaluationStep<'a>>) {
        let TreeOverlay { tree, vertices } = self.overlay(texts);
        // If there is a cycle, the marked vertices are exactly the vertices on the cycle.
        let has_cycle = !self.schedule.cycle.is_empty();
        let step = |(&id, vertex): (&InstanceId, Vertex)| EvaluationStep {
            node: vertex.node,
            name: self.name(id),
            kind: self.kind(id),
            value: shown(&evaluation.heap, evaluation.values[id]),
            equation: self.equation(id).map(|it| (clipped(&it.text, LONGEST_TEXT), it.span)),
            needs: vertex.sources,
            has_error: has_cycle && vertex.marked_source.is_some()
                || evaluation.failed_checks.contains_key(&id)
                || evaluation.errors.contains_key(&id),
        };
        (tree, self.listed.iter().zip(vertices).map(step).collect())
    }

    pub fn order_table(&self, evaluation: &Evaluation) -> Table {
        let row = |&id: &InstanceId| {
            let needs: Vec<String> =
                self.sources(id).iter().map(|it| (it + 1).to_string()).collect();
            vec![
                self.number(id).to_string(),
                self.full_name(id),
                needs.join(", "),
                self.equation(id)
                    .map_or("from the input".into(), |it| clipped(&it.text, LONGEST_TEXT)),
                shown(&evaluation.heap, evaluation.values[id]),
            ]
        };
        let rows = self.schedule.steps.iter().map(row).collect();
        let failed = evaluation.failed_checks.keys().chain(evaluation.errors.keys());
        let mut marked: Vec<_> = failed.map(|&id| (self.indices[id], 4)).collect();
        marked.sort_unstable();
        let header = ["step", "attribute", "needs", "equation", "value"];
        let columns =
            vec![Column::PLAIN, Column::PROSE.given(), Column::PLAIN, Column::PROSE, Column::PLAIN];
        Table { columns, marked, wraps: true, ..Table::new(&header, rows) }
    }
}
