//! Shows the differences between two grammars.

use ublc_document::json::{self, Json};
use ublc_document::{Block, Style, ViewDocument, section};
use ublc_source::wording::counted;

use super::sentences_json;
use crate::explain::diff::GrammarChanges;
use crate::grammar::{Grammar, Terminal};

pub struct DiffView<'a> {
    /// The old grammar and the new grammar.
    pub sides: [(&'a Grammar, GrammarChanges); 2],
}

impl DiffView<'_> {
    /// Every sentence of both grammars that is shorter than this was tried. `None` if all were.
    fn complete_below(&self) -> Option<usize> {
        self.sides.iter().filter_map(|(_, side)| side.language.complete_below).min()
    }

    fn tried(&self) -> usize {
        self.sides.iter().map(|(_, side)| side.language.tried).sum()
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
        if self.sides.iter().all(|(_, side)| side.rules.is_empty() && side.precedence.is_empty()) {
            document.insert(0, Block::Paragraph("The rules are the same.".into()));
        }
        if self.sides.iter().all(|(_, side)| side.language.sentences.is_empty()) {
            let tried = self.tried();
            document.push(Block::Paragraph(match self.complete_below() {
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
        json::object! {
            "only_old": only_old,
            "only_new": only_new,
            "rules_lost": old.rules,
            "rules_gained": new.rules,
            "conflicts_lost": conflicts(old),
            "conflicts_gained": conflicts(new),
            "precedence_changed": old.precedence != new.precedence,
            "tried": self.tried(),
            "complete_below": self.complete_below(),
        }
    }
}

fn shown(side: &GrammarChanges) -> &[Vec<Terminal>] {
    /// The shortest few sentences are enough to show a difference.
    const MOST_SENTENCES: usize = 10;
    &side.language.sentences[..side.language.sentences.len().min(MOST_SENTENCES)]
}
