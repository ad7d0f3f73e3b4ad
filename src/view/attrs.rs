//! Shows the annotated tree, with the dependencies and the order of evaluation that the checker
//! recorded.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use ublc_attributes::notation::AttributeKind;
use ublc_attributes::{Attribute, AttributeId, Origin, Rules};
use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{
    Block, Column, StepPicture, Steps, Table, Tree, TreeOverlay, Vertex, ViewDocument,
    vertex_numbers,
};
use ublc_source::Span;
use ublc_source::wording::{clipped, counted};

use super::ast::AstView;
use super::{Focus, LONGEST_LABEL};
use crate::driver::Analysed;
use crate::semantics::RecordedInstance;
use crate::syntax::ast::{Node, NodeId};

/// A hidden instance forwards at most this many of its incoming edges, and keeps the latest ones.
/// Without a limit, a long chain of hidden instances would take quadratic time.
const MAX_FORWARDED_EDGES: usize = 16;
const EQUATION_WIDTH: u16 = 56;
/// What a single expression inherits only because it is checked as an initialiser.
const OF_DECLARATION: [&str; 2] = ["role", "needs_constant"];

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("tree", &["root", "nodes", "instances"], Blank::Emptied),
        Part::new("order", &["instances"], Blank::Emptied),
    ],
    given: &[
        "root",
        "nodes",
        "instances.node",
        "instances.attribute",
        "instances.flow",
        "instances.span",
    ],
};

/// Which instances to show.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    All,
    /// All instances except those that have their attribute's default, such as `is_place = false`.
    Informative,
    Only(&'a [AttributeId]),
}

/// What gave an instance its value.
pub struct ShownEquation {
    pub text: String,
    /// The production, with its guard.
    pub production: String,
    /// Its place in [`Rules::sources`]. For a default or a copy, it is the attribute's declaration.
    pub span: Span,
}

pub struct ShownInstance<'a> {
    /// An index into [`AttrsView::tree`].
    pub node: usize,
    pub id: AttributeId,
    pub attribute: &'a Attribute,
    pub value: String,
    pub has_default: bool,
    /// `None` for an intrinsic attribute, which comes from the lexer, and for what a single expression
    /// inherits.
    pub equation: Option<Rc<ShownEquation>>,
    /// The earlier instances that it read, or that it depends on through hidden ones.
    pub sources: Vec<usize>,
    /// What it read outside the tree that is shown, such as `LIMIT.dtype`.
    pub outside: Vec<String>,
}

pub struct AttrsView<'a> {
    focus: Focus<'a>,
    ast: AstView<'a>,
    pub tree: Tree,
    /// In the order of evaluation.
    pub instances: Vec<ShownInstance<'a>>,
    /// The number of the tree's instances that are not shown.
    pub hidden: usize,
}

impl<'a> AttrsView<'a> {
    pub fn new(
        focus: Focus<'a>,
        analysed: &'a Analysed,
        record: &[RecordedInstance],
        selection: Selection,
    ) -> AttrsView<'a> {
        let (Analysed { ast, root, .. }, rules) = (analysed, &*analysed.analysis.rules);
        let view = AstView::new(focus, ast, *root);
        let places: FxHashMap<NodeId, usize> =
            view.nodes.iter().enumerate().map(|(index, it)| (it.0, index)).collect();
        let is_lone = !matches!(ast[*root], Node::File { .. });
        let (mut instances, mut hidden) = (Vec::new(), 0);
        // The shown instances that represent each instance. A shown instance represents itself. A
        // hidden one is represented by the shown instances that it depends on.
        let mut representatives: Vec<Vec<usize>> = Vec::with_capacity(record.len());
        let mut equations = FxHashMap::default();
        for instance in record {
            let mut sources: Vec<usize> =
                instance.reads.iter().flat_map(|&read| &representatives[read]).copied().collect();
            sources.sort_unstable();
            sources.dedup();
            let attribute = &rules.attributes()[instance.attribute];
            // A single expression is checked inside a declaration, which is not shown.
            let is_given =
                is_lone && instance.node == *root && attribute.kind == AttributeKind::Inherited;
            let place = places
                .get(&instance.node)
                .filter(|_| !is_given || !OF_DECLARATION.contains(&&*attribute.name));
            let Some(&node) = place.filter(|_| selection.admits(instance)) else {
                hidden += usize::from(place.is_some());
                representatives
                    .push(sources.split_off(sources.len().saturating_sub(MAX_FORWARDED_EDGES)));
                continue;
            };
            let reads = instance.reads.iter().map(|&read| &record[read]);
            let outside = reads.filter(|it| !is_lone && !places.contains_key(&it.node)).map(|it| {
                let owner = ast.detail(it.node).unwrap_or_else(|| ast.kind(it.node));
                format!(
                    "{}.{}",
                    clipped(&owner, LONGEST_LABEL),
                    rules.attributes()[it.attribute].name
                )
            });
            let equation = equations.entry((instance.attribute, instance.origin));
            let equation = equation.or_insert_with(|| shown_equation(rules, instance).map(Rc::new));
            representatives.push(vec![instances.len()]);
            instances.push(ShownInstance {
                node,
                id: instance.attribute,
                attribute,
                value: instance.value.clone(),
                has_default: instance.has_default,
                equation: equation.clone().filter(|_| !is_given),
                sources,
                outside: outside.collect(),
            });
        }
        AttrsView { focus, tree: view.tree(), ast: view, instances, hidden }
    }

    pub fn overlay(&self) -> TreeOverlay {
        let vertex = |it: &ShownInstance| Vertex {
            node: it.node,
            label: format!("{} = {}", it.attribute.name, clipped(&it.value, LONGEST_LABEL)),
            comes_down: it.attribute.kind == AttributeKind::Inherited,
            sources: it.sources.clone(),
            marked_source: None,
        };
        TreeOverlay {
            tree: self.tree.clone(),
            vertices: self.instances.iter().map(vertex).collect(),
        }
    }

    fn order(&self) -> Table {
        let row = |(number, it): (usize, &ShownInstance)| {
            let needs = [vertex_numbers(&it.sources), it.outside.clone()].concat();
            vec![
                number.to_string(),
                self.tree.nodes[it.node].label.clone(),
                it.attribute.name.to_string(),
                clipped(&it.value, LONGEST_LABEL),
                needs.join(", "),
                match (&it.equation, it.attribute.kind) {
                    (Some(equation), _) => equation.text.clone(),
                    (None, AttributeKind::Intrinsic) => "from the lexer".into(),
                    (None, _) => "given".into(),
                },
            ]
        };
        let header = ["step", "node", "attribute", "value", "needs", "equation"];
        Table {
            columns: vec![
                Column::PLAIN,
                Column::CODE.given(),
                Column::CODE.given(),
                Column::CODE,
                Column::PLAIN,
                Column::CODE,
            ],
            last_width: Some(EQUATION_WIDTH),
            spans: self.instances.iter().map(|it| self.tree.nodes[it.node].span).collect(),
            ..Table::new(&header, (1..).zip(&self.instances).map(row).collect())
        }
    }

    pub fn steps(&self) -> ViewDocument {
        vec![Steps::block(self.order(), Some(StepPicture::Overlay(self.overlay())))]
    }

    pub fn document(&self) -> ViewDocument {
        let mut summary = format!(
            "{}: ↓ is inherited, and ↑ synthesized or intrinsic.",
            counted(self.instances.len(), "instance")
        );
        if self.hidden > 0 {
            summary += &format!(" {} more are not shown.", self.hidden);
        }
        vec![
            Block::Part("tree"),
            Block::Heading("Annotated tree".into()),
            Block::Overlay(self.overlay()),
            Block::Part("order"),
            Block::Heading("Order of evaluation".into()),
            Block::Table(self.order()),
            Block::Paragraph(summary),
        ]
    }

    pub fn json(&self) -> Json {
        let instance = |it: &ShownInstance| {
            json::object! {
                "node": it.node,
                "attribute": it.attribute.name,
                "flow": it.attribute.kind.word(),
                "value": it.value,
                "equation": it.equation.as_ref().map(|it| &it.text),
                "production": it.equation.as_ref().map(|it| &it.production),
                "needs": it.sources,
                "outside": it.outside,
                "span": self.focus.json(self.tree.nodes[it.node].span),
            }
        };
        json::object! {
            "root": self.tree.nodes.len() - 1,
            "nodes": self.ast.nodes_json(),
            "instances": self.instances.iter().map(instance).collect::<Vec<_>>(),
        }
    }
}

fn shown_equation(rules: &Rules, instance: &RecordedInstance) -> Option<ShownEquation> {
    let implied = |text: &str| ShownEquation {
        text: text.into(),
        production: String::new(),
        span: rules.declaration(instance.attribute),
    };
    match instance.origin {
        Origin::Equation(id) => {
            let (statement, production) = (rules.statement(id), rules.production_around(id));
            let guard = production.guard.map(|guard| format!(" when {guard}")).unwrap_or_default();
            Some(ShownEquation {
                text: statement.text,
                production: production.shape + &guard,
                span: statement.span,
            })
        }
        Origin::Copied => Some(implied("copied from the parent")),
        Origin::Default => Some(implied("the default")),
        Origin::Intrinsic => None,
    }
}

impl Selection<'_> {
    fn admits(self, instance: &RecordedInstance) -> bool {
        match self {
            Selection::All => true,
            Selection::Informative => !instance.has_default,
            Selection::Only(attributes) => attributes.contains(&instance.attribute),
        }
    }
}
