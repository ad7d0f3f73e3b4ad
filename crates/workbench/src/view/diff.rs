//! Shows the differences between two grammars.

use ublc_document::json::{self, Json};
use ublc_document::{Block, Style, ViewDocument, section};
use ublc_source::wording::counted;

use super::sentences_json;
use crate::explain::diff::{GrammarChanges, MOST_SENTENCES, Regrouped};
use crate::grammar::{Grammar, Terminal};
use crate::language::difference::SearchExtent;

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
        let mut document = Vec::new();
        let mut list = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                document.extend(section(title, Block::Listing(Style::Symbols, lines)));
            }
        };
        let causes = |side: &GrammarChanges| {
            let line =
                |(cause, cells): &(String, usize)| format!("{cause} ({})", counted(cells, "cell"));
            side.conflicts.iter().map(line).collect()
        };
        list("Rules", self.changes(|side| side.rules.clone()));
        list("Precedence", self.changes(|side| side.precedence.clone()));
        list("Conflicts", self.changes(causes));
        for ((grammar, side), name) in self.sides.iter().zip(["old", "new"]) {
            let lines = shown(side).iter().map(|it| format!("  {}", grammar.spell(it)));
            list(&format!("Only the {name} grammar accepts"), lines.collect());
        }
        let groupings = self.regrouped.iter().flat_map(|it| &it.groupings);
        let lines = groupings.flat_map(|[old, new]| [format!("- {old}"), format!("+ {new}")]);
        list("Grouped in another way", lines.collect());
        if self.sides.iter().all(|(_, side)| side.rules.is_empty() && side.precedence.is_empty()) {
            document.insert(0, Block::Paragraph("The rules are the same.".into()));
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
        if let Some(Regrouped { search, .. }) = &self.regrouped
            && search.sentences.is_empty()
        {
            let including = match search.complete_below {
                None => "which is every sentence".into(),
                Some(length) => format!("including all shorter than {}", counted(length, "token")),
            };
            document.push(Block::Paragraph(format!(
                "No sentence was found that they group in different ways. {} were tried, {including}.",
                search.tried
            )));
        }
        document.insert(0, super::vocabulary(self.sides.iter().map(|side| side.0)));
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

fn shown(side: &GrammarChanges) -> &[Vec<Terminal>] {
    &side.language.sentences[..side.language.sentences.len().min(MOST_SENTENCES)]
}
