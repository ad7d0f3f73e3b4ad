//! Shows the report for one cause of conflicts.

use std::collections::BTreeSet;

use ublc_document::json::{self, Json};
use ublc_document::{Block, Style};
use ublc_source::render;
use ublc_source::wording::{clipped, counted, series};
use ublc_source::{Diagnostic, Severity, Sources};

use super::indented;
use super::rules::typeset_text;
use super::table::{row_name, row_title};
use super::trees::{tree, tree_json};
use crate::conflicts::{
    Conflict, ConflictCause, ConflictChoice, ConflictVerdict, LlConflictKind, TableRow,
};
use crate::explain::why;
use crate::fixes::{ConflictFix, GrammarChange, LevelPlace, NewLevel};
use crate::grammar::derivation::Derivation;
use crate::grammar::{GOAL_RULE, Item, Notation};
use crate::language::context::Example;
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::{Action, ActionCell, LrTable};
use crate::tables::method::Method;
use crate::transform::Transformation;
use crate::util::lists::some_of;

/// The rules of a statement can be many, and the first ones show the idea.
const LONGEST_RULES: usize = 160;

pub struct ConflictView<'a> {
    pub analysis: &'a GrammarAnalysis<'a>,
    pub method: Method,
    pub table: Option<&'a LrTable>,
    pub conflict: &'a Conflict,
    pub fix: Option<&'a ConflictFix>,
}

impl ConflictView<'_> {
    fn cell(&self) -> Option<ActionCell> {
        self.conflict.action_cells().next()
    }

    fn item(&self, choice: ConflictChoice) -> Item {
        match (choice, self.table.zip(self.cell())) {
            (ConflictChoice::Predict(rule), _) => Item::new(rule, 0),
            (ConflictChoice::Take(action), Some((table, cell))) => {
                table.items_of(self.analysis.grammar, cell, action)[0]
            }
            (ConflictChoice::Take(_), None) => unreachable!("an action belongs to an LR table"),
        }
    }

    fn verb(choice: ConflictChoice) -> &'static str {
        match choice {
            ConflictChoice::Take(Action::Shift(_)) => "shift",
            ConflictChoice::Take(Action::Reduce(_)) => "reduce",
            ConflictChoice::Take(Action::Accept) => "accept",
            ConflictChoice::Predict(_) => "predict",
        }
    }

    fn describe(&self, choice: ConflictChoice) -> String {
        let (grammar, item) = (self.analysis.grammar, self.item(choice));
        let spelt = if matches!(choice, ConflictChoice::Predict(_)) {
            grammar.spell_rule(item.rule)
        } else {
            grammar.spell_item(item)
        };
        format!("{} {spelt}", Self::verb(choice))
    }

    fn headline(&self) -> String {
        let (grammar, conflict) = (self.analysis.grammar, self.conflict);
        let token = grammar.name(conflict.cells[0].1);
        let subject = match conflict.cause {
            ConflictCause::Operators(head) if conflict.cells.len() > 1 => {
                format!("shift/reduce conflicts among the operators of `{}`", grammar.name(head))
            }
            ConflictCause::Prediction(head, LlConflictKind::LeftRecursion) => {
                format!("left recursion in `{}`", grammar.name(head))
            }
            ConflictCause::Prediction(head, LlConflictKind::First) => {
                format!("FIRST/FIRST conflict in `{}` on `{token}`", grammar.name(head))
            }
            ConflictCause::Prediction(head, LlConflictKind::Follow) => {
                format!("FIRST/FOLLOW conflict in `{}` on `{token}`", grammar.name(head))
            }
            _ => format!(
                "{} conflict on `{token}`",
                conflict.choices.each_ref().map(|it| Self::verb(it.0)).join("/")
            ),
        };
        let verdict = match conflict.verdict {
            ConflictVerdict::Ambiguous => "the grammar is ambiguous".into(),
            ConflictVerdict::Method(method) => format!("{method} has no such conflict"),
            ConflictVerdict::Lookahead(tokens) if self.table.is_none() => {
                format!("an LR parser could decide with {tokens} tokens")
            }
            ConflictVerdict::Lookahead(tokens) => {
                format!("{tokens} tokens of lookahead would decide")
            }
            ConflictVerdict::Unknown => "no verdict".into(),
        };
        format!("{subject}: {verdict}")
    }

    fn notes(&self) -> Vec<String> {
        let (analysis, conflict) = (self.analysis, self.conflict);
        let grammar = analysis.grammar;
        let rows: BTreeSet<TableRow> = conflict.cells.iter().map(|cell| cell.0).collect();
        let tokens: BTreeSet<_> = conflict.cells.iter().map(|cell| cell.1).collect();
        let place = match rows.len() {
            1 => row_title(grammar, conflict.cells[0].0),
            _ => format!(
                "states {}",
                some_of(&rows.iter().map(|&row| row_name(grammar, row)).collect::<Vec<_>>())
            ),
        };
        let mut notes = vec![format!(
            "{}: {place}, on {}",
            counted(conflict.cells.len(), "cell"),
            some_of(&grammar.names(tokens))
        )];
        match (conflict.verdict, self.cell(), conflict.choices.each_ref().map(|it| it.0)) {
            (
                ConflictVerdict::Method(_),
                Some(cell),
                [ConflictChoice::Take(first), ConflictChoice::Take(second)],
            ) => {
                notes.push(why::weakness(analysis, self.method, cell, [first, second]).join(",\n"));
            }
            (ConflictVerdict::Unknown, ..) if conflict.example().is_none() => {
                notes.push("no input reaches it, or none that is short enough to show".into());
            }
            (ConflictVerdict::Unknown, ..) => notes.push(
                "no sentence with two trees was found, and no bound on the lookahead; \
                 `--max-steps` searches further"
                    .into(),
            ),
            _ => {}
        }
        notes
    }

    /// Describes the fix, and what it does apart from removing the conflict.
    fn fix(&self) -> Option<String> {
        let (grammar, fix) = (self.analysis.grammar, self.fix?);
        let mut text = self.change(&fix.change);
        text.extend(guess_warning(fix.change.guessed()).map(|it| format!("\n{it}")));
        let is_deterministic = grammar.declarations.notation == Notation::Yacc
            && !grammar.declarations.settings.is_glr;
        if let Some(sentence) = &fix.lost {
            text += &format!("\nbut the parser then rejects `{}`", grammar.spell(sentence));
            if is_deterministic && !fix.changes_parses {
                text += ",\nas a parser from Yacc does now";
            }
        } else if is_deterministic && fix.changes_parses {
            text += "\nsome parses change, because Yacc now shifts in these cells";
        }
        Some(text)
    }

    fn change(&self, change: &GrammarChange) -> String {
        let grammar = self.analysis.grammar;
        let check_order = "; check that the order is the one you mean";
        match change {
            GrammarChange::Declare { levels, marked, .. } => {
                let order = if levels.len() > 2 { check_order } else { "" };
                let width = levels.iter().map(|it| it.line.chars().count()).max().unwrap_or(0);
                let placed = |NewLevel { line, place }: &NewLevel| {
                    let Some((place, terminal)) = *place else { return line.clone() };
                    let side = match place {
                        LevelPlace::Before => "before",
                        LevelPlace::After => "after",
                        LevelPlace::Instead => "in place of",
                    };
                    format!("{line:width$}  ({side} the line of `{}`)", grammar.name(terminal))
                };
                let lines: Vec<String> = levels.iter().map(placed).collect();
                let marks = marked.iter().map(|(rule, marker)| {
                    format!("and `%prec {marker}` after {}", grammar.spell_rule(*rule))
                });
                let lines: Vec<String> = indented(&lines).into_iter().chain(marks).collect();
                format!("these declarations remove it{order}:\n{}", lines.join("\n"))
            }
            GrammarChange::Levels { head, lines, .. } => format!(
                "`#[precedence]` and `#[assoc]` on the alternatives of `{}` remove it{check_order}:\n{}",
                grammar.name(*head),
                indented(lines).join("\n")
            ),
            GrammarChange::MatchedAndOpen(lines) => {
                let lines: Vec<String> =
                    lines.iter().map(|line| clipped(line, LONGEST_RULES)).collect();
                format!("matched and open statements remove it:\n{}", indented(&lines).join("\n"))
            }
            GrammarChange::Inline(heads) => {
                let names = heads.iter().map(|&head| format!("`{}`", grammar.name(head)));
                let names = series(names.collect(), "and");
                match grammar.declarations.notation {
                    // The Yacc reader gives such a name to an action in the middle of a rule.
                    _ if grammar.name(heads[0]).starts_with("$@") => {
                        "moving the action to a later place in its rule removes it".into()
                    }
                    Notation::Lalrpop => {
                        format!("`#[inline]` on {names} removes it")
                    }
                    _ => format!(
                        "inlining {names}, by writing out the alternatives at each use, removes it"
                    ),
                }
            }
            GrammarChange::Transform(Transformation::LeftRecursion) => {
                "`grammar transform` with `left-recursion` removes it".into()
            }
            GrammarChange::Transform(_) => {
                "`grammar transform` with `left-factor` removes it".into()
            }
        }
    }

    pub fn diagnostic(&self) -> Diagnostic {
        let grammar = self.analysis.grammar;
        let mut choices = self.conflict.choices.each_ref().map(|it| it.0);
        // The message points at the reduction, and the shift is its second label.
        choices.sort_by_key(|&choice| {
            self.item(choice).rule == GOAL_RULE || Self::verb(choice) == "shift"
        });
        let [(first, label), (second, other)] =
            choices.map(|it| (grammar.rules[self.item(it).rule].span, self.describe(it)));
        let mut diagnostic = Diagnostic::error("conflict", first, self.headline())
            .label(label)
            .related(second, other);
        diagnostic.notes = self.notes();
        self.fix().into_iter().fold(diagnostic, Diagnostic::help)
    }

    fn sentence(&self, example: &Example) -> String {
        let mut names = self.analysis.grammar.names(example.tree.sentence());
        names.insert(example.position.min(names.len()), "•");
        names.join(" ")
    }

    /// Returns the report for print, where the two items stand in place of the lines of the file.
    fn typeset(&self) -> Vec<Block> {
        let grammar = self.analysis.grammar;
        let choices = self.conflict.choices.each_ref().map(|it| self.describe(it.0));
        let mut blocks = vec![
            Block::Heading(self.headline()),
            Block::Listing(Style::Prose, indented(&choices)),
            Block::Listing(
                Style::Prose,
                self.notes().iter().map(|it| it.replace('\n', " ")).collect(),
            ),
        ];
        let fix = self.fix().map_or(String::new(), |fix| format!("Fix: {fix}"));
        let has_rules = grammar.declarations.notation == Notation::Textbook
            && self.fix.is_some_and(|it| matches!(it.change, GrammarChange::MatchedAndOpen(_)));
        let lines: Vec<String> = fix.lines().map(String::from).collect();
        for run in lines.chunk_by(|line, next| line.starts_with(' ') == next.starts_with(' ')) {
            match has_rules && run[0].starts_with(' ') {
                true => blocks.extend(typeset_text(grammar, &run.join("\n"))),
                false => blocks.push(Block::Listing(Style::Mixed, run.into())),
            }
        }
        blocks
    }

    pub fn blocks(&self, sources: &Sources, is_expected: bool, colour: bool) -> Vec<Block> {
        let (grammar, choices) = (self.analysis.grammar, &self.conflict.choices);
        let severity = if is_expected { Severity::Warning } else { Severity::Error };
        let report = render::human(&Diagnostic { severity, ..self.diagnostic() }, sources, colour);
        let report = Block::Lines(report.lines().map(String::from).collect());
        let mut blocks = vec![Block::either(report, self.typeset())];
        let title = |choice: ConflictChoice| match choice {
            ConflictChoice::Take(Action::Shift(_) | Action::Accept) => {
                Self::verb(choice).to_owned()
            }
            _ => format!("{} {}", Self::verb(choice), grammar.spell_rule(self.item(choice).rule)),
        };
        if let (ConflictVerdict::Ambiguous, [(_, Some(first)), (_, Some(second))]) =
            (self.conflict.verdict, choices)
        {
            let parts = Derivation::differing_parts([&first.outline, &second.outline], grammar);
            let trees = parts
                .iter()
                .zip(choices)
                .map(|(part, it)| tree(grammar, part, format!("if we {}:", title(it.0)), &[]));
            blocks.extend([
                Block::either(
                    Block::Paragraph(format!("Example: {}", self.sentence(first))),
                    vec![Block::Paragraph(format!("Example: `{}`", self.sentence(first)))],
                ),
                Block::Trees(trees.collect()),
            ]);
        } else if self.conflict.example().is_some() {
            // In print, backquotes keep a word such as `if` from being read as English.
            let lines = |quote: &str| {
                let line = |(choice, example): &(ConflictChoice, Option<Example>)| {
                    let sentence = self.sentence(example.as_ref()?);
                    Some(format!("Example, to {}: {quote}{sentence}{quote}", title(*choice)))
                };
                Block::Listing(Style::Prose, choices.iter().filter_map(line).collect())
            };
            blocks.push(Block::either(lines(""), vec![lines("`")]));
        }
        blocks
    }

    pub fn json(&self, sources: &Sources) -> Json {
        let (grammar, conflict) = (self.analysis.grammar, self.conflict);
        let sentence = |example: &Example| grammar.names(example.tree.sentence());
        let choice = |(choice, example): &(ConflictChoice, Option<Example>)| {
            let item = self.item(*choice);
            let place = sources.position(grammar.rules[item.rule].span);
            json::object! {
                "action": Self::verb(*choice),
                "item": grammar.spell_item(item),
                "line": place.line,
                "column": place.column,
                "example": example.as_ref().map(sentence),
            }
        };
        let place = |&(row, token): &(TableRow, _)| match row {
            TableRow::State(state) => {
                json::object! { "state": state.index(), "token": grammar.name(token) }
            }
            TableRow::Nonterminal(head) => {
                json::object! { "nonterminal": grammar.name(head), "token": grammar.name(token) }
            }
        };
        let ambiguous_trees =
            conflict.examples().filter(|_| conflict.verdict == ConflictVerdict::Ambiguous);
        let trees = ambiguous_trees.map(|it| tree_json(grammar, &it.tree, &[]));
        let (method, lookahead) = match conflict.verdict {
            ConflictVerdict::Method(method) => (Some(method.key()), None),
            ConflictVerdict::Lookahead(tokens) => (None, Some(tokens)),
            ConflictVerdict::Ambiguous | ConflictVerdict::Unknown => (None, None),
        };
        json::object! {
            "verdict": conflict.verdict.key(),
            "message": self.headline(),
            "cells": conflict.cells.len(),
            "places": conflict.cells.iter().map(place).collect::<Vec<_>>(),
            "example": conflict.example().map(sentence),
            "position": conflict.example().map(|example| example.position),
            "choices": conflict.choices.each_ref().map(choice),
            "trees": trees.collect::<Vec<_>>(),
            "method": method,
            "lookahead": lookahead,
            "fix": self.fix(),
            "loses": self.fix.and_then(|it| it.lost.as_ref()).map(|it| grammar.names(it.iter().copied())),
            "automatic": self.fix.is_some_and(ConflictFix::is_automatic),
            "start": grammar.name(grammar.start()),
        }
    }
}

/// Says that a fix has guessed the precedence of these operators, if there are any.
pub fn guess_warning(operators: &[String]) -> Option<String> {
    let names = (!operators.is_empty()).then(|| series(operators.to_vec(), "and"))?;
    Some(format!("the precedence of {names} is a guess"))
}
