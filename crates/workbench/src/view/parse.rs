//! Shows a parse: its steps, derivations and trees, or its syntax errors.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, StepPicture, Steps, Style, Tree, ViewDocument, Visit, part, section};
use ublc_source::Diagnostic;
use ublc_source::wording::counted;

use super::syntax_errors::SyntaxErrorView;
use super::trace::{ParseTrace, derivation};
use super::trees::{tree, tree_json, tree_nodes};
use super::{indented, vocabulary};
use crate::explain::rejection::RejectionCause;
use crate::grammar::derivation::Derivation;
use crate::grammar::{Grammar, Terminal};
use crate::parse::{ParseRecord, ParserOperation, Scanned};
use crate::tables::method::Method;

const TREE: Part = Part::new("tree", &["tree", "trees", "more_trees"], Blank::Emptied);
const VERDICT: Part =
    Part::new("verdict", &["accepted", "error", "errors"], Blank::Lines("Verdict", 1));
pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("trace", &["steps"], Blank::Emptied),
        Part::new("table", &[], Blank::Given),
        Part::new("descent", &[], Blank::Emptied),
        Part::new("leftmost", &["leftmost"], Blank::Emptied),
        Part::new("rightmost", &["rightmost"], Blank::Emptied),
        TREE,
        VERDICT,
    ],
    given: &["method", "tokens"],
};
/// The parts of a result with every tree.
pub const ALL_OUTLINE: Outline = Outline { parts: &[TREE, VERDICT], ..OUTLINE };

pub struct ParseView<'a> {
    pub grammar: &'a Grammar,
    pub method: Method,
    pub input: &'a [Terminal],
    /// Each token as it was written.
    pub texts: &'a [&'a str],
    /// `None` if the table was too large. The search for every tree does not need the table.
    pub parse: Option<&'a ParseRecord>,
    /// All the trees up to the requested number, and whether there are more.
    pub all: Option<(&'a [Derivation], bool)>,
    /// Why the first error is one, if the rules are not the reason.
    pub cause: Option<&'a RejectionCause>,
}

impl ParseView<'_> {
    fn trace(&self) -> ParseTrace<'_> {
        let steps = self.parse.map_or(&[][..], |parse| &parse.steps);
        ParseTrace {
            grammar: self.grammar,
            steps,
            input: self.input,
            is_lr: self.method != Method::Ll1,
        }
    }

    fn chosen(&self) -> Option<&Derivation> {
        self.parse?.tree()
    }

    pub fn is_accepted(&self) -> bool {
        self.all.map_or(self.chosen().is_some(), |(trees, _)| !trees.is_empty())
    }

    fn error_view(&self) -> Option<(SyntaxErrorView<'_>, std::ops::Range<usize>)> {
        let parse = self.parse.filter(|it| !self.is_accepted() && !it.errors.is_empty())?;
        Some((SyntaxErrorView::new(&self.trace(), parse, self.cause), 0..parse.errors.len()))
    }

    /// Returns the errors, if the input was rejected.
    pub fn errors(&self, scanned: &Scanned) -> Vec<Diagnostic> {
        match self.error_view() {
            Some((view, indices)) => indices.map(|index| view.diagnostic(index, scanned)).collect(),
            // The scanner has its own messages.
            None if self.is_accepted() || self.parse.is_some_and(|it| !it.skipped.is_empty()) => {
                Vec::new()
            }
            None => vec![Diagnostic::error(
                "no-tree",
                scanned.span(0..1),
                "the input is not a sentence of the grammar",
            )],
        }
    }

    /// Returns the tree that a parse with errors has built, and the text of each of its tokens.
    fn recovered(&self) -> Option<(&Derivation, Vec<&str>)> {
        let parse = self.parse.filter(|parse| parse.error_count() > 0)?;
        let tree = parse.final_tree.as_ref()?;
        let terminals = tree.leaves().into_iter().filter_map(|it| it.terminal());
        let text = |(terminal, index): (Terminal, &Option<usize>)| {
            index.map_or(self.grammar.name(terminal), |it| self.texts[it])
        };
        Some((tree, terminals.zip(&parse.leaves).map(text).collect()))
    }

    pub fn document(&self) -> ViewDocument {
        self.document_with(Vec::new())
    }

    /// `after_trace` is put after the table of steps.
    pub fn document_with(&self, after_trace: ViewDocument) -> ViewDocument {
        if let Some((trees, has_more)) = self.all.filter(|_| self.is_accepted()) {
            return self.every_tree(trees, has_more);
        }
        let (grammar, trace) = (self.grammar, self.trace());
        let mut document = vec![vocabulary([grammar])];
        document.extend(part("trace", [Block::Table(trace.table())]));
        document.extend(after_trace);
        if !trace.is_lr {
            let calls = Block::Listing(Style::Prose, indented(&trace.calls()));
            document.extend(part("descent", section("Recursive descent", calls)));
        }
        if let Some((recovered, texts)) = self.recovered() {
            let drawn = Block::Trees(vec![tree(grammar, recovered, String::new(), &texts)]);
            document.extend(part("tree", section("Tree after recovery", drawn)));
        }
        let Some(chosen) = self.chosen() else {
            document.extend(part("verdict", self.rejection()));
            return document;
        };
        for (name, title, rules) in [
            ("leftmost", "Leftmost derivation", chosen.leftmost(grammar)),
            ("rightmost", "Rightmost derivation", chosen.rightmost()),
        ] {
            let forms = indented(&derivation(grammar, &rules, name == "leftmost"));
            document.extend(part(name, section(title, Block::Listing(Style::Symbols, forms))));
        }
        let drawn = tree(grammar, chosen, String::new(), self.texts);
        document.extend(part("tree", section("Tree", Block::Trees(vec![drawn]))));
        let remark = match self.parse.filter(|parse| parse.made_choices()) {
            None => "",
            Some(ParseRecord { was_guided: false, .. }) => {
                " At each conflict the first entry was taken, as Yacc does."
            }
            Some(_) => {
                " A parser that took the first entry of each conflict, as Yacc does, would have failed."
            }
        };
        document.extend(part("verdict", [Block::Paragraph(format!("Accepted.{remark}"))]));
        document
    }

    /// Sums up a parse that went on after its errors. The trace of any other ends with its error.
    fn rejection(&self) -> Option<Block> {
        let parse = self.parse.filter(|it| it.strategy.is_some() || !it.skipped.is_empty())?;
        let end = if parse.final_tree.is_some() { "reached the end" } else { "could not go on" };
        let errors = counted(parse.error_count(), "error");
        Some(Block::Paragraph(format!("Rejected, with {errors}. The parser {end}.")))
    }

    /// Shows the parse one step at a time. If the input has no error, its tree grows with the steps.
    pub fn steps(&self) -> ViewDocument {
        let picture = self.chosen().map(|chosen| {
            let drawn = tree(self.grammar, chosen, String::new(), self.texts);
            let steps = self.appearances(&drawn, chosen);
            StepPicture::Tree(drawn, steps)
        });
        vec![vocabulary([self.grammar]), Steps::block(self.trace().table(), picture)]
    }

    /// Returns the step at which each node of the drawn tree appears.
    fn appearances(&self, drawn: &Tree, chosen: &Derivation) -> Vec<usize> {
        let (trace, mut steps) = (self.trace(), vec![0; drawn.nodes.len()]);
        let steps_of = |is_wanted: fn(ParserOperation) -> bool| {
            (0..trace.steps.len()).filter(move |&it| is_wanted(trace.steps[it].operation))
        };
        if trace.is_lr {
            // Each shift and each reduction makes one node, in postorder. An `ε` comes with its parent.
            let makers = steps_of(|it| {
                matches!(it, ParserOperation::Shift(_) | ParserOperation::Reduce(..))
            });
            let (places, mut first) = (tree_nodes(self.grammar, chosen, &[]).1, 0);
            for (place, step) in places.into_iter().zip(makers) {
                steps[first..=place].fill(step);
                first = place + 1;
            }
        } else {
            // Each prediction gives one node its children, in preorder.
            let parents = drawn.walk().filter_map(|visit| match visit {
                Visit::Enter { node, .. } => {
                    Some(&drawn.nodes[node].children).filter(|it| !it.is_empty())
                }
                Visit::Leave => None,
            });
            for (children, step) in
                parents.zip(steps_of(|it| matches!(it, ParserOperation::Predict(_))))
            {
                children.iter().for_each(|&child| steps[child] = step);
            }
        }
        steps
    }

    fn every_tree(&self, trees: &[Derivation], has_more: bool) -> ViewDocument {
        let drawn = trees.iter().zip(1..).map(|(derivation, number)| {
            let is_chosen = trees.len() > 1 && Some(derivation) == self.chosen();
            let mark =
                if is_chosen { format!(", the {} parser's", self.method) } else { String::new() };
            tree(self.grammar, derivation, format!("tree {number}{mark}"), self.texts)
        });
        let count = counted(trees.len(), "tree");
        let mut summary = match has_more {
            true => format!("Accepted, with more than {count}; `--max-trees` shows more."),
            false => format!("Accepted, with {count}."),
        };
        if self.grammar.has_precedence() {
            summary += " Precedence is ignored here.";
        }
        let mut document = vec![vocabulary([self.grammar])];
        document.extend(part("tree", [Block::Trees(drawn.collect())]));
        document.extend(part("verdict", [Block::Paragraph(summary)]));
        document
    }

    pub fn json(&self) -> Json {
        let grammar = self.grammar;
        let rules = |rules: Vec<_>| {
            rules.into_iter().map(|rule| grammar.spell_rule(rule)).collect::<Vec<_>>()
        };
        let errors = self.parse.filter(|_| !self.is_accepted());
        let errors = errors
            .map_or(Vec::new(), |it| SyntaxErrorView::new(&self.trace(), it, self.cause).json());
        let shown = self.chosen().map(|it| (it, self.texts.to_vec())).or_else(|| self.recovered());
        let mut fields = vec![
            ("accepted", json::of(&self.is_accepted())),
            ("method", json::of(&self.method.key())),
            ("tokens", json::of(&grammar.names(self.input.iter().copied()))),
            ("steps", json::of(&self.trace().json())),
            ("leftmost", json::of(&self.chosen().map(|it| rules(it.leftmost(grammar))))),
            ("rightmost", json::of(&self.chosen().map(|it| rules(it.rightmost())))),
            ("tree", json::of(&shown.map(|(it, texts)| tree_json(grammar, it, &texts)))),
            ("error", json::of(&errors.first())),
            ("errors", json::of(&errors)),
            ("recovery", json::of(&self.parse.and_then(|it| it.strategy).map(|it| it.key()))),
        ];
        if let Some((trees, has_more)) = self.all {
            let trees: Vec<Json> =
                trees.iter().map(|it| tree_json(grammar, it, self.texts)).collect();
            fields.extend([("trees", json::of(&trees)), ("more_trees", json::of(&has_more))]);
        }
        json::map(fields)
    }
}
