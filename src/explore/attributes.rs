//! Encodes an evaluation of attributes, so that the page can step through it.

use std::collections::BTreeMap;

use ublc_document::Tree;
use ublc_source::{Sources, Span};
use ublc_workbench::sdd::definition::{Equation, HEAD, Sdd};
use ublc_workbench::view::eval::EvaluationStep;

use super::answers::Evaluation;
use super::drawing::RangeConverter;
use super::string_table::StringTable;

pub struct AttributeRow<'a> {
    pub node: usize,
    pub name: &'a str,
    /// `inherited`, `synthesized`, `intrinsic`, `effect` or `check`.
    pub kind: &'a str,
    pub value: &'a str,
    pub equation: &'a str,
    pub production: &'a str,
    /// The indices of the attribute instances that this one reads.
    pub needs: Vec<usize>,
    /// How the equation writes this instance and then each that it reads, such as `L1.val`, on a
    /// line each. A line is empty or missing if that is not known.
    pub spellings: String,
    /// The span of its equation, if the equation is in the editor.
    pub span: Option<Span>,
    pub is_faulty: bool,
}

/// Encodes the instances, which must be in the order of evaluation.
pub fn evaluation<'a>(
    tree: &Tree,
    instances: impl Iterator<Item = AttributeRow<'a>>,
    places: &RangeConverter,
) -> Evaluation {
    let (mut texts, mut rows, mut needs) = (StringTable::default(), Vec::new(), Vec::new());
    let (mut equations, mut faulty) = (Vec::new(), Vec::new());
    for (index, it) in instances.enumerate() {
        rows.extend([it.node, needs.len()]);
        rows.extend(
            [it.name, it.kind, it.value, it.equation, it.production].map(|it| texts.index(it)),
        );
        rows.push(texts.index(&it.spellings));
        needs.extend(it.needs);
        equations.extend(places.of(it.span).map(|place| (index, place)));
        faulty.extend(it.is_faulty.then_some(index));
    }
    Evaluation {
        nodes: places.tree(tree),
        rows,
        needs,
        texts: texts.all,
        places: equations.into_iter().collect(),
        faulty,
    }
}

/// Finds how a definition's equations write their attributes. The tree has only the symbols, so it
/// cannot tell `L1.val` from `L2.val`.
pub struct Speller<'a> {
    definition: &'a Sdd,
    sources: &'a Sources,
    tree: &'a Tree,
    steps: &'a [EvaluationStep<'a>],
    equations: BTreeMap<Span, &'a Equation>,
    parents: BTreeMap<usize, usize>,
}

impl<'a> Speller<'a> {
    pub fn new(
        definition: &'a Sdd,
        sources: &'a Sources,
        tree: &'a Tree,
        steps: &'a [EvaluationStep<'a>],
    ) -> Speller<'a> {
        let equations = definition.equations.iter().map(|it| (it.span, it)).collect();
        let nodes = tree.nodes.iter().enumerate();
        let parents = nodes.flat_map(|(at, node)| node.children.iter().map(move |&it| (it, at)));
        Speller { definition, sources, tree, steps, equations, parents: parents.collect() }
    }

    /// Returns the text for [`AttributeRow::spellings`].
    pub fn spellings(&self, step: &EvaluationStep) -> String {
        let Some(equation) = step.equation.as_ref().and_then(|it| self.equations.get(&it.1)) else {
            return String::new();
        };
        // An inherited attribute's equation is in the rule of the parent.
        let parent = self.parents.get(&step.node).filter(|_| step.kind == "inherited");
        let site = *parent.unwrap_or(&step.node);
        let node_at = |position| match position {
            HEAD => Some(site),
            _ => self.tree.nodes[site].children.get(position - 1).copied(),
        };
        let target = equation.target().and(equation.text.split_once('='));
        let target = target.map(|(left, _)| left.trim_end_matches([' ', ':']));
        let reads = step.needs.iter().map(|&index| {
            let needed = &self.steps[index];
            let read = equation.reads.iter().find(|(read, _)| {
                node_at(read.position) == Some(needed.node)
                    && self.definition.names[read.name] == needed.name
            });
            read.map(|&(_, span)| self.sources.text(span))
        });
        // An equation that an `if` implies has the text of the whole statement.
        let words = [target].into_iter().chain(reads);
        let words = words.map(|it| it.filter(|it| !it.contains(char::is_whitespace)));
        words.map(Option::unwrap_or_default).collect::<Vec<_>>().join("\n")
    }
}
