//! Shows a parse: its steps, derivations and trees, or its syntax errors.

use ublc_document::json::{self, Json};
use ublc_document::{Block, ViewDocument, section};
use ublc_source::Diagnostic;
use ublc_source::wording::counted;

use super::indented;
use super::syntax_errors::SyntaxErrorView;
use super::trace::{ParseTrace, derivation};
use super::trees::{tree, tree_json};
use crate::explain::rejection::RejectionCause;
use crate::grammar::derivation::Derivation;
use crate::grammar::{Grammar, Terminal};
use crate::parse::{ParseRecord, Scanned};
use crate::tables::method::Method;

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
        if let Some((trees, has_more)) = self.all.filter(|_| self.is_accepted()) {
            return self.every_tree(trees, has_more);
        }
        let (grammar, trace) = (self.grammar, self.trace());
        let mut document = vec![Block::Table(trace.table())];
        if !trace.is_lr {
            document.extend(section("Recursive descent", Block::Lines(indented(&trace.calls()))));
        }
        if let Some((recovered, texts)) = self.recovered() {
            document.extend(section(
                "Tree after recovery",
                Block::Trees(vec![tree(grammar, recovered, String::new(), &texts)]),
            ));
        }
        let Some(chosen) = self.chosen() else {
            document.extend(
                self.parse.filter(|it| it.strategy.is_some() || !it.skipped.is_empty()).map(
                    |parse| {
                        let end = if parse.final_tree.is_some() {
                            "reached the end"
                        } else {
                            "could not go on"
                        };
                        Block::Paragraph(format!(
                            "Rejected, with {}. The parser {end}.",
                            counted(parse.error_count(), "error")
                        ))
                    },
                ),
            );
            return document;
        };
        let leftmost = derivation(grammar, &chosen.leftmost(grammar), true);
        let rightmost = derivation(grammar, &chosen.rightmost(), false);
        document.extend(section("Leftmost derivation", Block::Lines(indented(&leftmost))));
        document.extend(section("Rightmost derivation", Block::Lines(indented(&rightmost))));
        let drawn = tree(grammar, chosen, String::new(), self.texts);
        document.extend(section("Tree", Block::Trees(vec![drawn])));
        let remark = match self.parse.filter(|parse| parse.made_choices()) {
            None => "",
            Some(ParseRecord { was_guided: false, .. }) => {
                " At each conflict the first entry was taken, as Yacc does."
            }
            Some(_) => {
                " A parser that took the first entry of each conflict, as Yacc does, would have failed."
            }
        };
        document.push(Block::Paragraph(format!("Accepted.{remark}")));
        document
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
        vec![Block::Trees(drawn.collect()), Block::Paragraph(summary)]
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
