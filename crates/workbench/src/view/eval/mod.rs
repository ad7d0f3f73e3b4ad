//! Shows a syntax-directed definition: its class, and its evaluation on an input.
//!
//! [`instances`] shows the tree and the dependency graph, [`stack`] the value stack of an LR
//! parser, [`one_pass`] the same for inherited attributes, and [`result`] the final values. [`messages`] has the errors, and [`json`] has the JSON.

mod instances;
mod json;
mod messages;
mod one_pass;
mod result;
mod stack;

use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, StepPicture, Steps, Style, Tree, ViewDocument, part, section};
use ublc_source::wording::visible;
use ublc_source::{Sources, Span};

use super::parse::ParseView;
use super::trees::tree;
use super::{indented, vocabulary};
use crate::grammar::derivation::Derivation;
use crate::limits::Limits;
use crate::parse::Scanned;
use crate::sdd::class::SddClass;
use crate::sdd::definition::{EquationId, Sdd};
use crate::sdd::order::Order;
use crate::sdd::run::{Annotated, SddOutcome, SddRun};
use crate::sdd::value::{AttributeValue, Heap};
use crate::sdt::markers;
use crate::tables::analysis::GrammarAnalysis;
pub use instances::EvaluationStep;
use instances::Instances;
use one_pass::OnePass;

/// An equation or a token may be shown at many steps, so a huge one is cut to this many characters.
/// An ordinary equation is much shorter.
const LONGEST_TEXT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EvalPart {
    Class,
    Tree,
    Graph,
    Order,
    Trace,
    Descent,
    Result,
}

impl EvalPart {
    pub const ALL: [EvalPart; 7] = [
        EvalPart::Class,
        EvalPart::Tree,
        EvalPart::Graph,
        EvalPart::Order,
        EvalPart::Trace,
        EvalPart::Descent,
        EvalPart::Result,
    ];

    pub fn name(self) -> &'static str {
        OUTLINE.parts[self as usize].name
    }
}

/// The parts are in the order of [`EvalPart`]. None lists a JSON field, because `--only` has never
/// changed the JSON of an evaluation.
pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("class", &[], Blank::Lines("Class", 2)),
        Part::new("tree", &[], Blank::Emptied),
        Part::new("graph", &[], Blank::Emptied),
        Part::new("order", &[], Blank::Retitled("Order of evaluation")),
        Part::new("trace", &[], Blank::Retitled("Parse, with the values")),
        Part::new("descent", &[], Blank::Emptied),
        Part::new("result", &[], Blank::Lines("Result", 3)),
    ],
    given: &[
        "tree",
        "instances.number",
        "instances.node",
        "instances.symbol",
        "instances.attribute",
    ],
};
/// With no input, the only tree is that of a cycle, which would tell the class.
pub const CLASS_OUTLINE: Outline = Outline { given: &[], ..OUTLINE };

pub struct EvalView<'a> {
    pub definition: &'a Sdd,
    pub sources: &'a Sources,
    pub limits: Limits<'a>,
    /// `None` if the circularity test reached a limit.
    pub class: Option<&'a SddClass>,
    pub run: Option<(&'a Scanned, &'a SddRun)>,
}

impl<'a> EvalView<'a> {
    fn annotated(&self) -> Option<&'a Annotated> {
        if let SddOutcome::Annotated(annotated) = &self.run?.1.outcome {
            Some(annotated)
        } else {
            None
        }
    }

    fn instances(&self, annotated: &'a Annotated) -> Instances<'a> {
        Instances::new(self.definition, &annotated.graph, &annotated.schedule)
    }

    /// The input's tree, and its instances in the order of evaluation.
    pub fn steps(&self) -> Option<(Tree, Vec<EvaluationStep<'a>>)> {
        let (annotated, texts) = (self.annotated()?, self.run?.0.texts());
        Some(self.instances(annotated).steps(&annotated.evaluation, &texts))
    }

    /// Returns the instances of a smallest tree with a cycle.
    fn example(&self) -> Option<Instances<'a>> {
        let SddClass::Circular(cycle) = self.class? else { return None };
        let (graph, schedule) = cycle.example.as_ref()?;
        Some(Instances::new(self.definition, graph, schedule))
    }

    fn parse_view(
        &self,
        input: &'a Scanned,
        run: &'a SddRun,
        texts: &'a [&'a str],
    ) -> ParseView<'a> {
        let (grammar, method, parse) = (&self.definition.grammar, run.method, Some(&run.parse));
        ParseView { grammar, method, input: &input.terminals, texts, parse, all: None, cause: None }
    }

    /// Returns the equation that excludes the definition from the previous class, and the reason.
    fn reason(&self) -> Option<(EquationId, String)> {
        self.class?.reason(self.definition, self.sources)
    }

    /// `g.sdd:3:14`.
    fn place(&self, span: Span) -> String {
        let (path, at) = (&self.sources.file(span.file).path, self.sources.position(span));
        format!("{}:{}:{}", visible(&path.to_string_lossy()), at.line, at.column)
    }

    fn class_blocks(&self, class: &SddClass) -> ViewDocument {
        let sequel = match class {
            SddClass::SAttributed => ": no attribute is inherited.",
            SddClass::LAttributed(_) => ", and not S-attributed:",
            SddClass::NonCircular(..) => ", and not L-attributed:",
            SddClass::Circular(_) => ":",
        };
        let mut lines = vec![format!("The definition is {}{sequel}", class.name())];
        let equation = self.reason().map(|(id, reason)| {
            let equation = &self.definition.equations[id];
            lines.extend([format!("  {}", visible(&equation.text)), format!("  {reason}.")]);
            equation
        });
        if let SddClass::Circular(_) = class {
            lines.push(match self.example() {
                Some(example) => format!("A smallest input with a cycle: {}", example.sentence()),
                None => "Even the smallest tree with a cycle is too large to show.".into(),
            });
        }
        let typeset = vec![Block::Listing(Style::Prose, lines.clone())];
        if let Some(equation) = equation {
            lines[1] = format!("  {}: {}", self.place(equation.span), visible(&equation.text));
        }
        part("class", [Block::either(Block::Lines(lines), typeset)])
    }

    pub fn document(&self, parts: &[EvalPart]) -> ViewDocument {
        let class = self.class.filter(|_| parts.contains(&EvalPart::Class));
        let mut document = vec![vocabulary([&self.definition.grammar])];
        document.extend(class.map_or(Vec::new(), |class| self.class_blocks(class)));
        let Some((input, run)) = self.run else {
            if let Some(example) = self.example().filter(|_| parts.contains(&EvalPart::Graph)) {
                let graph = Block::Overlay(example.overlay(&[]));
                document.extend(part("graph", section("Its dependency graph", graph)));
            }
            return document;
        };
        let texts = &input.texts();
        match &run.outcome {
            SddOutcome::Rejected if parts.contains(&EvalPart::Trace) => {
                let blocks = self.parse_view(input, run, texts).document().into_iter();
                document.extend(part("trace", blocks.filter(|it| !matches!(it, Block::Part(_)))));
            }
            SddOutcome::Rejected => {}
            SddOutcome::Ambiguous(trees) => {
                let ambiguous_trees = Block::Trees(self.ambiguous_trees(trees, texts));
                // These trees stand in place of whichever parts were asked for.
                document.extend(
                    parts
                        .iter()
                        .find(|&&it| it != EvalPart::Class)
                        .or(parts.first())
                        .map(|it| Block::Part(it.name())),
                );
                document.extend(section("Two trees of the input", ambiguous_trees));
            }
            SddOutcome::Annotated(annotated) => {
                let wanted = EvalPart::ALL
                    .into_iter()
                    .filter(|it| *it != EvalPart::Class && parts.contains(it));
                document
                    .extend(wanted.flat_map(|it| part(it.name(), self.part(it, annotated, texts))));
            }
        }
        document
    }

    /// Shows the evaluation one step at a time. It is empty if the input has no single tree.
    pub fn overlays(&self) -> ViewDocument {
        let (Some(annotated), Some((input, _))) = (self.annotated(), self.run) else {
            return Vec::new();
        };
        let (instances, evaluation) = (self.instances(annotated), &annotated.evaluation);
        let picture = StepPicture::Overlay(instances.valued_overlay(evaluation, &input.texts()));
        let steps = Steps::block(instances.order_table(evaluation), Some(picture));
        vec![vocabulary([&self.definition.grammar]), steps]
    }

    fn ambiguous_trees(&self, trees: &[Derivation], texts: &[&str]) -> Vec<Tree> {
        let drawn =
            |(it, number)| tree(&self.definition.grammar, it, format!("tree {number}"), texts);
        trees.iter().zip(1..).map(drawn).collect()
    }

    fn part(&self, part: EvalPart, annotated: &'a Annotated, texts: &[&str]) -> ViewDocument {
        let (instances, evaluation) = (self.instances(annotated), &annotated.evaluation);
        match part {
            EvalPart::Class => Vec::new(),
            EvalPart::Tree => section(
                "Annotated tree",
                Block::Trees(vec![instances.annotated_tree(evaluation, texts)]),
            ),
            EvalPart::Graph => {
                section("Dependency graph", Block::Overlay(instances.overlay(texts)))
            }
            EvalPart::Order if annotated.schedule.steps.is_empty() => Vec::new(),
            EvalPart::Order => {
                let title = match annotated.schedule.order {
                    Order::DepthFirst => "Order of evaluation, in one depth-first pass",
                    Order::Dependency => "Order of evaluation, by dependency",
                };
                let remark = instances
                    .too_early()
                    .map(|it| format!("One depth-first pass is not enough: {it}."));
                let mut blocks = section(title, Block::Table(instances.order_table(evaluation)));
                blocks.extend(remark.map(Block::Paragraph));
                blocks
            }
            EvalPart::Trace if matches!(self.class, Some(SddClass::LAttributed(_))) => {
                self.marker_blocks(texts)
            }
            EvalPart::Descent => self.descent_blocks(texts),
            EvalPart::Trace => self.value_stack().map_or(Vec::new(), |(method, stack)| {
                section(
                    &format!("{method} parse, with the value stack"),
                    Block::Table(stack.table()),
                )
            }),
            EvalPart::Result => result::blocks(self.definition, annotated),
        }
    }

    /// `None` unless a parser could evaluate the input as it reads it.
    fn one_pass<'t>(&'t self, texts: &'t [&'t str]) -> Option<OnePass<'t>> {
        let is_one_pass = matches!(self.class?, SddClass::SAttributed | SddClass::LAttributed(_));
        let annotated =
            self.annotated().filter(|it| is_one_pass && it.schedule.cycle.is_empty())?;
        Some(OnePass::new(self.definition, annotated, texts))
    }

    fn marker_blocks(&self, texts: &[&str]) -> ViewDocument {
        let (Some(pass), Some((_, run))) = (self.one_pass(texts), self.run) else {
            return Vec::new();
        };
        let markers = markers::markers(self.definition);
        let title = format!("{} parse, with a marker for each inner action", run.method);
        let mut blocks = section(&title, Block::Table(pass.marker_table(&markers)));
        if let Ok(Some(conflicts)) =
            markers::conflicts(self.definition, &markers, run.method, &self.limits)
        {
            blocks.push(Block::Paragraph(format!(
                "No real parser can make these moves, since {conflicts}."
            )));
        }
        blocks
    }

    fn descent_blocks(&self, texts: &[&str]) -> ViewDocument {
        let Some(pass) = self.one_pass(texts) else { return Vec::new() };
        let mut blocks =
            section("Recursive descent", Block::Listing(Style::Prose, indented(&pass.calls())));
        if !GrammarAnalysis::new(&self.definition.grammar, self.limits)
            .ll_table()
            .conflicts
            .is_empty()
        {
            let remark = "The grammar is not LL(1), so a real parser could not choose these rules.";
            blocks.push(Block::Paragraph(remark.into()));
        }
        blocks
    }
}

/// A value on one short line.
fn shown(heap: &Heap, value: Option<AttributeValue>) -> String {
    match value.map(|value| heap.short(value)) {
        None => "?".into(),
        Some(text) if text.is_empty() || text.trim() != text => format!("\"{}\"", visible(&text)),
        Some(text) => visible(&text),
    }
}
