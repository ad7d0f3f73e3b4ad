//! Shows the size, the classes and the conflicts of a grammar, and the verdict on its file.

use std::collections::BTreeSet;

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Style, Table, ViewDocument, part, section};
use ublc_source::Sources;
use ublc_source::wording::{counted, series};

use super::conflicts::ConflictView;
use super::rules::typeset_rules;
use super::vocabulary;
use crate::check::{GrammarCheck, ParserCheck};
use crate::conflicts::ConflictVerdict;
use crate::explain::classes::ClassMembership;
use crate::explain::splits::{self, Split};
use crate::grammar::{Nonterminal, Notation};
use crate::print::print;
use crate::sets::recursion::{RecursionCycle, cycles, left_recursion};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::LrTable;
use crate::tables::method::Method;
use crate::util::lists::MOST_SHOWN;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("size", &["start", "rules"], Blank::Given),
        Part::new("classes", &["classes"], Blank::Emptied),
        Part::new("conflicts", &["conflicts"], Blank::Lines("Conflicts", 6)),
        Part::new(
            "summary",
            &["states", "shift_reduce", "reduce_reduce", "settled", "conflict_free", "parsers"],
            Blank::Lines("Summary", 1),
        ),
    ],
    given: &["start", "rules", "classes."],
};

pub struct CheckView<'a> {
    pub check: &'a GrammarCheck<'a>,
    pub sources: &'a Sources,
}

fn views<'a>(parser: &'a ParserCheck) -> impl Iterator<Item = ConflictView<'a>> {
    let (analysis, method, table) = (&parser.analysis, parser.method, parser.table());
    let conflicts = parser.conflicts.iter().zip(&parser.fixes);
    conflicts.map(move |(conflict, fix)| ConflictView {
        analysis,
        method,
        table,
        conflict,
        fix: fix.as_ref(),
    })
}

fn splits_of(parser: &ParserCheck) -> Vec<Split> {
    parser.table().map_or(Vec::new(), |table| splits::of(&parser.analysis, table))
}

/// The number of rules in the file that a parser uses.
fn rule_count(parser: &ParserCheck) -> usize {
    let switches = Some(parser.subject.starts.len()).filter(|&count| count > 1);
    parser.analysis.grammar.own_rules().count() - switches.unwrap_or(0)
}

impl CheckView<'_> {
    pub fn document(&self, colour: bool) -> ViewDocument {
        let (reports, conclusion) = (self.reports(colour), self.conclusion());
        let parts = [self.overview(), part("conflicts", reports), part("summary", conclusion)];
        parts.into_iter().flatten().collect()
    }

    fn names(&self, symbols: &[Nonterminal]) -> String {
        series(symbols.iter().map(|&it| self.check.written.name(it).to_owned()).collect(), "and")
    }

    /// The size and the classes.
    pub fn overview(&self) -> ViewDocument {
        let Some(parser) = self.check.parsers.first() else { return Vec::new() };
        let (grammar, starts) = (parser.analysis.grammar, &parser.subject.starts);
        // Several start symbols of a Yacc file have one more nonterminal, and a token each.
        let added = if starts.len() > 1 { starts.len() } else { 0 };
        let sizes = [
            counted(rule_count(parser), "rule"),
            counted(grammar.heads().count() - added.min(1), "nonterminal"),
            counted(grammar.alphabet().count() - 1 - added, "terminal"),
        ];
        let start = match (starts.len(), self.check.parsers.len()) {
            (1, 1) => "the start symbol is",
            (1, _) => "the first start symbol is",
            _ => "the start symbols are",
        };
        let mut document = vec![
            vocabulary([grammar]),
            Block::Part("size"),
            Block::Paragraph(format!("{}; {start} {}.", sizes.join(", "), self.names(starts))),
        ];
        if grammar.declarations.is_from_ebnf {
            let rules = print(grammar, Notation::Textbook);
            let rules = rules.lines().filter(|line| !line.is_empty() && !line.starts_with('%'));
            let plain = Block::Lines(rules.map(|it| format!("  {it}")).collect());
            document.extend(section("As BNF", Block::either(plain, typeset_rules(grammar))));
        }
        document.push(Block::Part("classes"));
        document.extend(
            (!self.check.classes.is_empty())
                .then(|| Block::Table(self.class_table(&parser.analysis))),
        );
        document
    }

    /// Returns one report for each cause of conflicts, and the states that IELR(1) splits. A cause that
    /// several parsers share is shown once.
    pub fn reports(&self, colour: bool) -> ViewDocument {
        let (mut document, mut earlier) = (vec![vocabulary([self.check.written])], BTreeSet::new());
        for parser in &self.check.parsers {
            let key = |view: &ConflictView| {
                let diagnostic = view.diagnostic();
                (diagnostic.primary.span, diagnostic.message)
            };
            let new = views(parser).filter(|view| !earlier.contains(&key(view)));
            let mut blocks: Vec<Block> =
                new.flat_map(|it| it.blocks(self.sources, parser.passes, colour)).collect();
            earlier.extend(views(parser).map(|view| key(&view)));
            blocks.extend(split_blocks(parser));
            if self.check.parsers.len() > 1 && !blocks.is_empty() {
                document.push(Block::Paragraph(format!(
                    "In the parser for {}:",
                    self.names(&parser.subject.starts)
                )));
            }
            document.extend(blocks);
        }
        document
    }

    fn class_table(&self, analysis: &GrammarAnalysis) -> Table {
        let mut rows = Vec::new();
        // If precedence resolves a conflict in LALR(1), it also resolves one in LR(1).
        let is_resolved = |method: Method| {
            let table = analysis.table_if_lr(method.min(Method::Lalr));
            matches!(table, Ok(Some(table)) if !table.resolutions.is_empty())
        };
        let mut previous: &[String] = &[];
        for membership in &self.check.classes {
            let answer = match (membership.holds, membership.cells) {
                (Some(true), _) if is_resolved(membership.method) => "with precedence".into(),
                (Some(true), _) => "yes".into(),
                (Some(false), Some(cells)) => format!("no, {}", counted(cells, "cell")),
                (Some(false), None) => "no".into(),
                (None, _) => "unknown".into(),
            };
            let reason = if !membership.reason.is_empty() && membership.reason == previous {
                &["the same".into()][..]
            } else {
                &membership.reason
            };
            rows.push(vec![
                membership.method.to_string(),
                answer,
                reason.first().cloned().unwrap_or_default(),
            ]);
            rows.extend(
                reason.iter().skip(1).map(|line| vec![String::new(), String::new(), line.clone()]),
            );
            previous = &membership.reason;
        }
        Table {
            wraps: true,
            columns: vec![Column::PLAIN; 2],
            ..Table::new(&["class", "is it?", "why"], rows)
        }
    }

    /// A summary of each parser, and the generator's verdict.
    pub fn conclusion(&self) -> ViewDocument {
        let GrammarCheck { parsers, generator, passes, .. } = self.check;
        let line = |parser: &ParserCheck| match parsers.len() {
            1 => summary(parser),
            _ => format!("For {}, {}", self.names(&parser.subject.starts), summary(parser)),
        };
        let mut paragraphs: Vec<String> = parsers.iter().map(line).collect();
        let skipped = self.check.skipped_starts();
        if !skipped.is_empty() {
            paragraphs.push(format!(
                "The file can also start at {}, which this did not check.",
                self.names(&skipped)
            ));
        }
        let is_only_merging = |parser: &ParserCheck| {
            let mut verdicts = parser.conflicts.iter().map(|it| it.verdict);
            !parser.conflicts.is_empty()
                && verdicts.all(|it| it == ConflictVerdict::Method(Method::Lr1))
        };
        let has_unexpected = parsers.iter().any(|it| it.cells() > 0 && !it.is_expected);
        paragraphs.extend(generator.map(|generator| match (generator, passes) {
            ("Bison", true) if has_unexpected => {
                "Bison builds this file, and warns of the conflicts. With `%expect 0` it would refuse it.".into()
            }
            (_, true) if has_unexpected => {
                "LALRPOP builds this file, but it has missed the conflicts, so its parser rejects some sentences.".into()
            }
            (_, true) => format!("{generator} builds this file."),
            ("LALRPOP", false) if parsers.iter().any(is_only_merging) => {
                "LALRPOP refuses this file. The grammar is LR(1), but the lane-table method cannot split these states.".into()
            }
            (_, false) => format!("{generator} refuses this file."),
        }));
        [vocabulary([self.check.written])]
            .into_iter()
            .chain(paragraphs.into_iter().map(Block::Paragraph))
            .collect()
    }

    pub fn json(&self) -> Json {
        let GrammarCheck { written, parsers, classes, generator, passes } = self.check;
        let first = parsers.first();
        let of_first = |cycles: fn(&GrammarAnalysis) -> Vec<RecursionCycle>| {
            let members =
                first.into_iter().flat_map(|it| cycles(&it.analysis)).flat_map(|it| it.members);
            written.names(members)
        };
        let total = |count: fn(&LrTable) -> usize| {
            parsers.iter().map(|it| it.table().map(count)).sum::<Option<usize>>()
        };
        let class = |membership: &ClassMembership| {
            let ClassMembership { method, holds, cells, reason } = membership;
            (method.key(), json::object! { "holds": holds, "cells": cells, "why": reason })
        };
        let parser = |parser: &ParserCheck| {
            let split = |Split { states, token, lines }| {
                json::object! {
                    "states": states.iter().map(|it| it.index()).collect::<Vec<_>>(),
                    "token": token.map(|it| parser.analysis.grammar.name(it)),
                    "why": lines,
                }
            };
            json::object! {
                "starts": written.names(parser.subject.starts.iter().copied()),
                "method": parser.method.key(),
                "rules": rule_count(parser),
                "states": parser.table().map(LrTable::state_count),
                "shift_reduce": parser.table().map(|it| it.conflict_counts().0),
                "reduce_reduce": parser.table().map(|it| it.conflict_counts().1),
                "splits": splits_of(parser).into_iter().map(split).collect::<Vec<_>>(),
            }
        };
        let reduced = first.map(|it| &it.subject.reduced);
        json::object! {
            "method": first.map_or(Method::Lalr, |it| it.method).key(),
            "start": written.name(first.map_or(written.start(), |it| it.subject.starts[0])),
            "rules": first.map_or(0, rule_count),
            "states": first.and_then(ParserCheck::table).map(LrTable::state_count),
            "shift_reduce": total(|it| it.conflict_counts().0),
            "reduce_reduce": total(|it| it.conflict_counts().1),
            "settled": total(|it| it.resolutions.len()),
            "conflict_free": parsers.iter().all(|it| it.cells() == 0),
            "generator": generator,
            "passes": passes,
            "classes": json::map(classes.iter().map(class)),
            "unproductive": written.names(reduced.iter().flat_map(|it| it.unproductive.iter().copied())),
            "unreachable": written.names(reduced.iter().flat_map(|it| it.unreachable.iter().copied())),
            "cyclic": of_first(|it| cycles(it.grammar, &it.sets)),
            "left_recursive": of_first(|it| left_recursion(it.grammar, &it.sets)),
            "conflicts": parsers.iter().flat_map(views).map(|view| view.json(self.sources)).collect::<Vec<_>>(),
            "parsers": parsers.iter().map(parser).collect::<Vec<_>>(),
        }
    }
}

fn split_blocks(parser: &ParserCheck) -> ViewDocument {
    let splits = splits_of(parser);
    if splits.is_empty() {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for Split { lines: own, .. } in splits.iter().take(MOST_SHOWN) {
        lines.push(format!("  {}:", own[0]));
        lines.extend(own[1..].iter().map(|line| format!("    {line}")));
    }
    lines.extend(
        (splits.len() > MOST_SHOWN).then(|| format!("  and {} more", splits.len() - MOST_SHOWN)),
    );
    section(
        &format!("IELR(1) splits {} of LALR(1)", counted(splits.len(), "state")),
        Block::Listing(Style::Prose, lines),
    )
}

fn summary(parser: &ParserCheck) -> String {
    let (method, causes) = (parser.method, counted(parser.conflicts.len(), "cause"));
    let Some(table) = parser.table() else {
        return match parser.cells() {
            0 => format!("{method}: no conflict."),
            cells if parser.conflicts.is_empty() => {
                format!("{method}: conflicts in {}.", counted(cells, "cell"))
            }
            cells => format!("{method}: conflicts in {}, from {causes}.", counted(cells, "cell")),
        };
    };
    let mut conflicts = match table.conflict_counts() {
        (0, 0) => "no conflict".into(),
        (shifts, 0) => counted(shifts, "shift/reduce conflict"),
        (0, reductions) => counted(reductions, "reduce/reduce conflict"),
        (shifts, reductions) => {
            format!("{shifts} shift/reduce and {reductions} reduce/reduce conflicts")
        }
    };
    conflicts.extend((!parser.conflicts.is_empty()).then(|| format!(" from {causes}")));
    conflicts.extend(parser.is_expected.then_some(", which `%expect` covers"));
    let mut summary =
        format!("{method}: {}, and {conflicts}.", counted(table.state_count(), "state"));
    if method == Method::Ielr && table.automaton.originals.is_empty() {
        summary += " No state of LALR(1) needs a split.";
    }
    if !table.resolutions.is_empty() {
        let resolved = counted(table.resolutions.len(), "conflict");
        summary += &format!(" Precedence resolves {resolved} that the rules would otherwise have.");
    }
    summary
}
