//! Shows the control-flow graph of each act.

use std::collections::BTreeMap;

use ublc_backend::ir::{ActId, BlockText, CallGraph, OptimisationPass, Program, spell_act};
use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Graph, GraphEdge, GraphNode, Table, ViewDocument};
use ublc_source::Span;
use ublc_source::wording::{clipped, visible};

use super::{Focus, wrapped};

/// A longer instruction is wrapped onto several lines, so that a block's box stays narrow.
const WIDTH: usize = 72;
/// The most characters of a block's heading, and of the outcomes on one edge.
const LONGEST_HEADING: usize = 200;
const LONGEST_OUTCOMES: usize = 12;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("instructions", &["acts.blocks.instructions"], Blank::Emptied),
        Part::new("edges", &["acts.blocks.successors"], Blank::Given),
    ],
    given: &[
        "after",
        "acts.name",
        "acts.span",
        "acts.blocks.name",
        "acts.blocks.heading",
        "acts.blocks.purpose",
        "acts.blocks.successors",
    ],
};

pub struct ActGraph {
    pub name: String,
    /// The act's name in its declaration.
    pub span: Span,
    /// Whether the act gets code. It does not if it is inlined everywhere or never called.
    pub is_used: bool,
    blocks: Vec<BlockText>,
}

pub struct CfgView<'a> {
    focus: Focus<'a>,
    after: Option<OptimisationPass>,
    pub acts: Vec<ActGraph>,
}

impl<'a> CfgView<'a> {
    /// Selects the graphs in the focus that get code. If there are none, it selects the unused
    /// graphs in the focus.
    pub fn new(
        focus: Focus<'a>,
        program: &Program,
        after: Option<OptimisationPass>,
    ) -> CfgView<'a> {
        let is_used = CallGraph::of(program).uses_act;
        let in_focus = program.acts.indices().filter(|&id| focus.holds(program.acts[id].span));
        let (mut shown, unused): (Vec<ActId>, Vec<ActId>) = in_focus.partition(|&id| is_used[id]);
        if shown.is_empty() {
            shown = unused;
        }
        let graph = |id| ActGraph {
            name: program.act_name(id),
            span: program.acts[id].span,
            is_used: is_used[id],
            blocks: spell_act(program, id),
        };
        CfgView { focus, after, acts: shown.into_iter().map(graph).collect() }
    }

    pub fn document(&self) -> ViewDocument {
        let mut document = Vec::new();
        if self.acts.is_empty() {
            document.push(Block::Paragraph("The act has no graph: it is never called.".into()));
        }
        for act in &self.acts {
            document.push(Block::Graph(act.graph()));
            if !act.is_used {
                let note = format!(
                    "`{}` has no code of its own: it is inlined, or never called.",
                    clipped(&act.name, LONGEST_HEADING)
                );
                document.push(Block::Paragraph(note));
            }
        }
        document
    }

    /// Returns a row for each instruction, for a format that holds one table.
    pub fn flat_document(&self) -> ViewDocument {
        let mut table = Table::new(&["act", "block", "instruction"], Vec::new());
        table.columns = vec![Column::CODE, Column::CODE.given(), Column::CODE.part("instructions")];
        for act in &self.acts {
            for block in &act.blocks {
                let row =
                    |text: &String| [&act.name, &block.heading, text].map(|it| visible(it)).into();
                table.rows.extend(block.lines.iter().map(|line| row(&line.0)));
                table.spans.extend(block.lines.iter().map(|line| Some(line.1)));
            }
        }
        vec![Block::Table(table)]
    }

    pub fn json(&self) -> Json {
        let block = |(index, block): (usize, &BlockText)| {
            let line = |(text, span): &(String, Span)| {
                json::object! { "text": text, "span": self.focus.json(*span) }
            };
            let edge = |(to, outcome): &(usize, String)| {
                json::object! { "to": to, "when": Some(outcome).filter(|it| !it.is_empty()) }
            };
            json::object! {
                "name": format!("B{index}"),
                "heading": block.heading,
                "purpose": block.purpose.to_string(),
                "instructions": block.lines.iter().map(line).collect::<Vec<_>>(),
                "successors": block.successors.iter().map(edge).collect::<Vec<_>>(),
            }
        };
        let act = |act: &ActGraph| {
            json::object! {
                "name": act.name,
                "used": act.is_used,
                "blocks": act.blocks.iter().enumerate().map(block).collect::<Vec<_>>(),
                "span": self.focus.json(act.span),
            }
        };
        json::object! {
            "after": self.after.map(OptimisationPass::name),
            "acts": self.acts.iter().map(act).collect::<Vec<_>>(),
        }
    }
}

impl ActGraph {
    pub fn graph(&self) -> Graph {
        let mut graph =
            Graph { runs_down: true, parts: Some(["instructions", "edges"]), ..Graph::default() };
        for (from, block) in self.blocks.iter().enumerate() {
            let heading = clipped(&block.heading, LONGEST_HEADING);
            let (mut lines, mut spans) = (Vec::new(), Vec::new());
            for (text, span) in &block.lines {
                lines.extend(wrapped(&visible(text), 0, WIDTH).lines().map(String::from));
                spans.resize(lines.len(), Some(*span));
            }
            graph.nodes.push(GraphNode {
                title: if from == 0 {
                    format!("{heading}:")
                } else {
                    format!("{heading}:  {}", block.purpose)
                },
                lines,
                is_marked: false,
                spans,
            });
            // Many entries of a jump table can lead to the same block. They share one arrow.
            let mut outcomes: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
            for (to, outcome) in &block.successors {
                outcomes.entry(*to).or_default().push(outcome);
            }
            graph.edges.extend(outcomes.into_iter().map(|(to, outcomes)| GraphEdge {
                from,
                to,
                label: clipped(&outcomes.join(", "), LONGEST_OUTCOMES),
            }));
        }
        graph
    }
}
