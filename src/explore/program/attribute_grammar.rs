//! Answers about the attribute grammar: its file, the attribute instances, and the causes of one.

use std::collections::VecDeque;

use ublc_attributes::Rules;
use ublc_document::json::{self, Json};
use ublc_source::Span;

use super::OpenProgram;
use crate::explore::answers::{Cause, Causes, Place, ProgramAttributes, RulesFile};
use crate::explore::attributes::{self, AttributeRow};
use crate::explore::drawing::RangeConverter;
use crate::explore::{EditorText, messages};
use crate::semantics::AttributeGrammar;
use crate::view::attrs::{AttrsView, Selection, ShownInstance};
use crate::view::rules::RulesView;

/// More causes than this are not read. The nearest ones are kept.
const MOST_CAUSES: usize = 30;

/// Returns the built-in file, and the messages about the user's.
pub fn rules_file(own: Option<&EditorText>) -> Json {
    let mut messages = Vec::new();
    if let Some(EditorText { name, text, .. }) = own {
        AttributeGrammar::read(&[(name, text)], |diagnostics, rules| {
            let places =
                RangeConverter::new(rules.sources(), rules.users_file().expect("it was given"));
            messages = messages::list(diagnostics, rules.sources(), &places);
        });
    }
    json::of(&RulesFile { built_in: AttributeGrammar::built_in().source(), messages })
}

impl OpenProgram<'_> {
    /// Returns the requested attribute instances, and also the instances that they read.
    pub(super) fn attributes(&mut self, only: Option<&str>) -> Json {
        let (analysed, record, _) = self.subject.annotate(&mut self.sources);
        let view = AttrsView::new(self.focus(), &analysed, &record, Selection::All);
        let is_watched = |it: &ShownInstance| {
            only.is_none_or(|only| only.split(',').any(|name| *name == *it.attribute.name))
        };
        let mut is_sent: Vec<bool> = view.instances.iter().map(is_watched).collect();
        for &read in view.instances.iter().filter(|it| is_watched(it)).flat_map(|it| &it.sources) {
            is_sent[read] = true;
        }
        let sent: Vec<usize> = (0..is_sent.len()).filter(|&index| is_sent[index]).collect();
        let instances = sent.iter().map(|&index| &view.instances[index]).map(|it| AttributeRow {
            node: it.node,
            name: &it.attribute.name,
            kind: it.attribute.kind.word(),
            value: &it.value,
            equation: it.equation.as_ref().map_or("", |equation| &equation.text),
            production: it.equation.as_ref().map_or("", |equation| &equation.production),
            needs: it.sources.iter().filter_map(|read| sent.binary_search(read).ok()).collect(),
            spellings: String::new(),
            span: None,
            is_faulty: false,
        });
        let all = RulesView { rules: &analysed.analysis.rules, attributes: None }.attributes();
        json::of(&ProgramAttributes {
            evaluation: attributes::evaluation(&view.tree, instances, &self.places),
            attributes: all.into_iter().map(Into::into).collect(),
        })
    }

    /// Returns an instance, and the chain of instances behind it. It is empty if there is no such instance.
    pub(super) fn causes(&mut self, node: usize, attribute: &str) -> Json {
        let (analysed, record, _) = self.subject.annotate(&mut self.sources);
        let (rules, view) = (
            &analysed.analysis.rules,
            AttrsView::new(self.focus(), &analysed, &record, Selection::All),
        );
        let start = view
            .instances
            .iter()
            .position(|it| it.node == node && *it.attribute.name == *attribute);
        let (chain, is_cut) =
            start.map(|start| chain(&view.instances, start, rules)).unwrap_or_default();
        let cause = |(index, depth): (usize, usize)| {
            let it = &view.instances[index];
            let (owner, equation) = (&view.tree.nodes[it.node], it.equation.as_deref());
            Cause {
                depth,
                node: owner.label.clone(),
                place: self.places.of(owner.span),
                attribute: it.attribute.name.to_string(),
                kind: it.attribute.kind.word(),
                value: it.value.clone(),
                equation: equation.map(|it| it.text.clone()).unwrap_or_default(),
                production: equation.map(|it| it.production.clone()).unwrap_or_default(),
                rule: equation.and_then(|it| place_in_rules(rules, it.span)),
                outside: it.outside.clone(),
            }
        };
        json::of(&Causes { chain: chain.into_iter().map(cause).collect(), is_cut })
    }
}

/// A place in one of the rules' files, and whether that is the user's.
fn place_in_rules(rules: &Rules, span: Span) -> Option<(Place, bool)> {
    let place = RangeConverter::new(rules.sources(), span.file).of(span)?;
    Some((place, Some(span.file) == rules.users_file()))
}

/// Lists the instances behind `start` in preorder, each once and with its depth, and says if it left some
/// out. A guard that read a default explains little, and so does the threading of an environment.
fn chain(instances: &[ShownInstance], start: usize, rules: &Rules) -> (Vec<(usize, usize)>, bool) {
    let type_of = |index: usize| rules.type_of(instances[index].id);
    let explains = |read: usize| match type_of(read) {
        ty if ty == type_of(start) && ty != "Bool" => true,
        "Env" => type_of(start) == "Node",
        _ => !instances[read].has_default,
    };
    // A breadth-first search finds the nearest ones, each under the instance that first read it.
    let (mut found, mut waiting) = (vec![(start, None)], VecDeque::from([start]));
    let mut is_cut = false;
    while let Some(reader) = waiting.pop_front() {
        for &read in instances[reader].sources.iter().filter(|&&read| explains(read)) {
            if found.iter().any(|it| it.0 == read) {
                continue;
            }
            is_cut = found.len() == MOST_CAUSES;
            if !is_cut {
                found.push((read, Some(reader)));
                waiting.push_back(read);
            }
        }
    }
    let (mut listed, mut waiting) = (Vec::new(), vec![(start, 0)]);
    while let Some((index, depth)) = waiting.pop() {
        listed.push((index, depth));
        waiting.extend(
            found.iter().rev().filter(|it| it.1 == Some(index)).map(|it| (it.0, depth + 1)),
        );
    }
    (listed, is_cut)
}
