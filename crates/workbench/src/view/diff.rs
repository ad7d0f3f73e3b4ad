//! Shows the differences between two grammars.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Style, ViewDocument, section};
use ublc_source::wording::counted;

use super::sentences_json;
use crate::explain::diff::{GrammarChanges, MOST_SENTENCES, Regrouped};
use crate::grammar::{Grammar, Terminal};
use crate::language::difference::SearchExtent;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("rules", &["rules_lost", "rules_gained", "precedence_changed"], Blank::Given),
        Part::new(
            "conflicts",
            &["conflicts_lost", "conflicts_gained"],
            Blank::Lines("Conflicts", 3),
        ),
        Part::new(
            "language",
            &["only_old", "only_new", "tried", "complete_below"],
            Blank::Lines("Sentences that only one accepts", 3),
        ),
        Part::new("trees", &["regrouped"], Blank::Lines("Grouped in another way", 2)),
    ],
    given: &["rules_lost", "rules_gained", "precedence_changed"],
};

pub struct DiffView<'a> {
    /// The old grammar and the new grammar.
    pub sides: [(&'a Grammar, GrammarChanges); 2],
    /// `None` if the trees were not compared.
    pub regrouped: Option<Regrouped>,
}

impl DiffView<'_> {
    fn extent(&self) -> SearchExtent {
        SearchExtent::of(self.sides.iter().map(|(_, side)| &side.language))
    }

    /// Whether some sentence shows that the grammars differ.
    pub fn has_difference(&self) -> bool {
        self.sides.iter().any(|(_, side)| !side.language.sentences.is_empty())
            || self.regrouped.as_ref().is_some_and(|it| !it.groupings.is_empty())
    }

    /// The old grammar's lines after `-`, and then the new one's after `+`.
    fn changes(&self, lines: impl Fn(&GrammarChanges) -> Vec<String>) -> Vec<String> {
        let mut changes = Vec::new();
        for ((_, side), sign) in self.sides.iter().zip(['-', '+']) {
            changes.extend(lines(side).iter().map(|line| format!("{sign} {line}")));
        }
        changes
    }

    pub fn document(&self) -> ViewDocument {
        let causes = |side: &GrammarChanges| {
            let line =
                |(cause, cells): &(String, usize)| format!("{cause} ({})", counted(cells, "cell"));
            side.conflicts.iter().map(line).collect()
        };
        let mut document =
            vec![super::vocabulary(self.sides.iter().map(|side| side.0)), Block::Part("rules")];
        if self.sides.iter().all(|(_, side)| side.rules.is_empty() && side.precedence.is_empty()) {
            document.push(Block::Paragraph("The rules are the same.".into()));
        }
        document.extend(list("Rules", self.changes(|side| side.rules.clone())));
        document.extend(list("Precedence", self.changes(|side| side.precedence.clone())));
        document.push(Block::Part("conflicts"));
        document.extend(list("Conflicts", self.changes(causes)));
        document.extend(self.language());
        document.extend(self.regrouped.iter().flat_map(trees));
        document
    }

    fn language(&self) -> ViewDocument {
        let mut document = vec![Block::Part("language")];
        for ((grammar, side), name) in self.sides.iter().zip(["old", "new"]) {
            let lines = shown(side).iter().map(|it| format!("  {}", grammar.spell(it)));
            document.extend(list(&format!("Only the {name} grammar accepts"), lines.collect()));
        }
        if self.sides.iter().all(|(_, side)| side.language.sentences.is_empty()) {
            let SearchExtent { tried, complete_below } = self.extent();
            document.push(Block::Paragraph(match complete_below {
                None => {
                    "The languages are the same: both are finite, and every sentence was tried."
                        .into()
                }
                Some(length) => format!(
                    "No sentence was found that only one accepts. {tried} were tried, \
                     including every sentence shorter than {}; `--count` tries more.",
                    counted(length, "token")
                ),
            }));
        }
        document
    }

    pub fn json(&self) -> Json {
        let [only_old, only_new] =
            self.sides.each_ref().map(|(grammar, side)| sentences_json(grammar, shown(side)));
        let [(_, old), (_, new)] = &self.sides;
        let conflicts = |side: &GrammarChanges| {
            side.conflicts
                .iter()
                .map(|(cause, cells)| json::object! { "cause": cause, "cells": cells })
                .collect::<Vec<_>>()
        };
        let regrouped = self.regrouped.as_ref().map(|Regrouped { search, groupings }| {
            let sentences = sentences_json(self.sides[0].0, &search.sentences[..groupings.len()]);
            let pairs = sentences.into_iter().zip(groupings);
            pairs
                .map(|(it, [old, new])| json::object! { "sentence": it, "old": old, "new": new })
                .collect::<Vec<_>>()
        });
        json::object! {
            "only_old": only_old,
            "only_new": only_new,
            "rules_lost": old.rules,
            "rules_gained": new.rules,
            "conflicts_lost": conflicts(old),
            "conflicts_gained": conflicts(new),
            "precedence_changed": old.precedence != new.precedence,
            "tried": self.extent().tried,
            "complete_below": self.extent().complete_below,
            "regrouped": regrouped,
        }
    }
}

/// A list with no lines has no heading either.
fn list(title: &str, lines: Vec<String>) -> ViewDocument {
    if lines.is_empty() {
        Vec::new()
    } else {
        section(title, Block::Listing(Style::Symbols, lines))
    }
}

fn trees(Regrouped { search, groupings }: &Regrouped) -> ViewDocument {
    let lines = groupings.iter().flat_map(|[old, new]| [format!("- {old}"), format!("+ {new}")]);
    let mut document = vec![Block::Part("trees")];
    document.extend(list("Grouped in another way", lines.collect()));
    if groupings.is_empty() {
        let including = match search.complete_below {
            None => "which is every sentence".into(),
            Some(length) => format!("including all shorter than {}", counted(length, "token")),
        };
        document.push(Block::Paragraph(format!(
            "No sentence was found that they group in different ways. {} were tried, {including}.",
            search.tried
        )));
    }
    document
}

fn shown(side: &GrammarChanges) -> &[Vec<Terminal>] {
    &side.language.sentences[..side.language.sentences.len().min(MOST_SENTENCES)]
}
