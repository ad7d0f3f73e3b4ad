//! Shows the result of an evaluation: what its actions have written, the failed checks, and the
//! attributes of the root.

use ublc_document::{Block, Column, Table, Tree, TreeNode, ViewDocument, section};
use ublc_source::wording::visible;

use super::shown;
use crate::sdd::definition::{Function, Sdd};
use crate::sdd::evaluate::Evaluation;
use crate::sdd::graph::InstanceId;
use crate::sdd::run::Annotated;
use crate::sdd::state::{Instruction, Output, SymbolEntry, is_label};
use crate::sdd::value::{AttributeValue, Heap};
use crate::view::indented;

/// The root's attributes that have a value, by name.
pub fn root<'a>(definition: &'a Sdd, annotated: &Annotated) -> Vec<(&'a str, AttributeValue)> {
    let Annotated { graph, evaluation, .. } = annotated;
    let named = graph.at[graph.root()].iter().filter_map(|&id| {
        Some((definition.names[graph.instances[id].name?].as_str(), evaluation.values[id]?))
    });
    named.collect()
}

/// The numbered three-address code that the actions have emitted, and that of each attribute of the
/// root, with its name.
pub fn code<'a>(
    definition: &'a Sdd,
    annotated: &Annotated,
) -> Vec<(Option<&'a str>, Vec<Instruction>)> {
    let evaluation = &annotated.evaluation;
    let mut listings =
        vec![(None, evaluation.output.code.iter().map(|it| it.1.clone()).collect::<Vec<_>>())];
    for (name, value) in
        root(definition, annotated).into_iter().filter(|_| definition.calls(&[Function::Gen]))
    {
        let text = evaluation.heap.spell(value);
        let lines = text.lines().map(|line| Instruction { number: None, text: line.into() });
        listings.extend(text.ends_with('\n').then(|| (Some(name), lines.collect())));
    }
    listings.retain(|listing| !listing.1.is_empty());
    for (_, lines) in &mut listings {
        for (line, number) in lines.iter_mut().filter(|line| !is_label(&line.text)).zip(1..) {
            line.number = line.number.or(Some(number));
        }
    }
    listings
}

/// A label has its own line, and no number.
fn listing(code: &[Instruction]) -> Vec<String> {
    let width =
        code.iter().filter_map(|line| Some(line.number?.to_string().len())).max().unwrap_or(0);
    let line = |line: &Instruction| match line.number {
        Some(number) => format!("{number:width$}:   {}", visible(&line.text)),
        None => format!("{:width$}  {}", "", visible(&line.text)),
    };
    code.iter().map(line).collect()
}

fn symbol_table(evaluation: &Evaluation) -> Table {
    let entries = || evaluation.output.symbols.iter().map(|it| &it.1);
    let has_scopes = entries().any(|entry| entry.table > 0);
    let row = |entry: &SymbolEntry| {
        let values: Vec<String> =
            entry.values.iter().map(|&it| shown(&evaluation.heap, Some(it))).collect();
        vec![entry.table.to_string(), visible(&entry.name), values.join(", ")]
            .split_off(usize::from(!has_scopes))
    };
    Table::new(
        &["table", "name", "entry"][usize::from(!has_scopes)..],
        entries().map(row).collect(),
    )
    .with_columns(&[Column::CODE; 3])
}

pub fn blocks(definition: &Sdd, annotated: &Annotated) -> ViewDocument {
    let (evaluation, start) = (&annotated.evaluation, definition.grammar.start());
    let (mut values, mut terms) = (Vec::new(), Vec::new());
    let code = code(definition, annotated);
    let code_of = |name| code.iter().find(|it| it.0 == name).map(|it| listing(&it.1));
    for (attribute, value) in root(definition, annotated) {
        let name = format!("{}.{attribute}", definition.grammar.name(start));
        let lines = code_of(Some(attribute))
            .unwrap_or_else(|| evaluation.heap.spell(value).lines().map(visible).collect());
        match &lines[..] {
            [] => values.push(format!("{name} = \"\"")),
            [only] if code_of(Some(attribute)).is_none() => values.push(format!("{name} = {only}")),
            _ => values.extend([format!("{name} =")].into_iter().chain(indented(&lines))),
        }
        terms.extend(term(&evaluation.heap, value).map(|nodes| Tree { title: name, nodes }));
    }
    let effects = evaluation.output.effects.iter().filter(|it| !it.1.1).map(|it| visible(&it.1.0));
    let mut document = Vec::new();
    if !evaluation.output.symbols.is_empty() {
        document.extend(section("Symbol table", Block::Table(symbol_table(evaluation))));
    }
    for (title, lines) in [
        ("Effects", effects.collect()),
        ("Printed", printed(&evaluation.output)),
        ("Three-address code", code_of(None).unwrap_or_default()),
        ("Failed checks", evaluation.failed_checks.values().map(|text| visible(text)).collect()),
        ("Result", values),
    ] {
        if !lines.is_empty() {
            document.extend(section(title, Block::Lines(indented(&lines))));
        }
    }
    document.extend((!terms.is_empty()).then_some(Block::Trees(terms)));
    document
}

/// The printed text. If two numbers touch in it, a second line shows each call apart.
fn printed(output: &Output) -> Vec<String> {
    let mut lines: Vec<String> = output.printed_text().lines().map(visible).collect();
    let is_run_together = |pair: &[(InstanceId, String)]| {
        pair[0].1.ends_with(char::is_numeric)
            && pair[1].1.starts_with(char::is_numeric)
            && pair[0].1.len() + pair[1].1.len() > 2
    };
    if output.printed.windows(2).any(is_run_together) {
        let calls: Vec<String> = output.printed.iter().map(|it| visible(&it.1)).collect();
        lines.push(format!("(call by call: {})", calls.join(" ")));
    }
    lines
}

/// Returns `None` if the value is not a term, or has too many parts to draw.
fn term(heap: &Heap, whole: AttributeValue) -> Option<Vec<TreeNode>> {
    /// Terms share their parts, so the drawn tree can be exponentially larger than the stored term.
    const MOST_NODES: usize = 10_000;
    heap.open(whole)?;
    // The flag in each pair says whether the nodes of the arguments are already built. They are
    // then at the end of `tops`.
    let (mut waiting, mut tops, mut nodes) = (vec![(whole, false)], Vec::new(), Vec::new());
    while let Some((value, is_ready)) = waiting.pop() {
        let node = match heap.open(value) {
            _ if nodes.len() + waiting.len() > MOST_NODES => return None,
            Some((_, arguments)) if !is_ready => {
                waiting.push((value, true));
                waiting.extend(arguments.iter().rev().map(|&argument| (argument, false)));
                continue;
            }
            Some((name, arguments)) => {
                let children = tops.split_off(tops.len() - arguments.len());
                TreeNode { label: name.into(), children, ..TreeNode::default() }
            }
            None => {
                TreeNode { label: shown(heap, Some(value)), is_token: true, ..TreeNode::default() }
            }
        };
        tops.push(nodes.len());
        nodes.push(node);
    }
    Some(nodes)
}
