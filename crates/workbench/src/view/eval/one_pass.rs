//! Shows an L-attributed definition as a parser evaluates it (the dragon book, section 5.5): on the
//! stack of an LR parser with markers, and in the calls of a recursive-descent parser.

use rustc_hash::FxHashMap;
use ublc_document::{Column, Table};
use ublc_source::wording::clipped;

use super::{LONGEST_TEXT, shown};
use crate::grammar::RuleId;
use crate::sdd::definition::{AttributeKind, EquationId, HEAD, Sdd};
use crate::sdd::graph::InstanceId;
use crate::sdd::placement::places;
use crate::sdd::run::Annotated;
use crate::sdt::markers::Markers;

/// One step shows only this many entries of the stack and tokens of the input, and a call is indented
/// by at most four times as many levels. This keeps the size of both views linear.
const MOST_SHOWN: usize = 8;

pub struct OnePass<'a> {
    definition: &'a Sdd,
    annotated: &'a Annotated,
    texts: &'a [&'a str],
    /// The instances that are computed at each visit of the walk, in order.
    computed: FxHashMap<(usize, usize), Vec<InstanceId>>,
}

impl<'a> OnePass<'a> {
    pub fn new(definition: &'a Sdd, annotated: &'a Annotated, texts: &'a [&'a str]) -> OnePass<'a> {
        let placed = definition.grammar.rules.indices().flat_map(|rule| places(definition, rule));
        let place_of: FxHashMap<EquationId, usize> =
            placed.map(|(place, id)| (id, place)).collect();
        let mut computed = FxHashMap::<_, Vec<_>>::default();
        for &id in &annotated.schedule.steps {
            let instance = &annotated.graph.instances[id];
            if let Some(equation) = instance.equation {
                computed.entry((instance.site, place_of[&equation])).or_default().push(id);
            }
        }
        OnePass { definition, annotated, texts, computed }
    }

    fn computed(&self, node: usize, place: usize) -> &[InstanceId] {
        self.computed.get(&(node, place)).map_or(&[], Vec::as_slice)
    }

    /// `inh = 3; depth = 1`, for those of the instances that are attributes of this kind.
    fn values(&self, instances: &[InstanceId], kind: AttributeKind) -> String {
        let Annotated { graph, evaluation, .. } = self.annotated;
        let own = instances.iter().filter(|&&id| graph.instances[id].kind == kind);
        let named = own.filter_map(|&id| {
            let name = &self.definition.names[graph.instances[id].name?];
            Some(format!("{name} = {}", shown(&evaluation.heap, evaluation.values[id])))
        });
        named.collect::<Vec<_>>().join("; ")
    }

    fn equation(&self, id: InstanceId) -> String {
        let equation = self.annotated.graph.instances[id].equation;
        equation
            .map_or(String::new(), |it| clipped(&self.definition.equations[it].text, LONGEST_TEXT))
    }

    fn name(&self, node: usize) -> &str {
        self.definition.grammar.name(self.annotated.graph.nodes[node].symbol)
    }

    /// The moves of an LR parser, each with the stack before it. A marker's entry holds the inherited
    /// attributes of the symbol after it.
    pub fn marker_table(&self, markers: &Markers) -> Table {
        let graph = &self.annotated.graph;
        // Each entry is a symbol and its values. `bases` has the stack's height at each open node.
        let (mut stack, mut bases, mut rows) =
            (Vec::<(&str, String)>::new(), Vec::new(), Vec::new());
        for (node, place) in graph.walk() {
            bases.extend((place == 0).then_some(stack.len()));
            let (base, is_last) =
                (bases[bases.len() - 1], place == graph.nodes[node].children.len());
            let computed = self.computed(node, place);
            let (action, entry) = match graph.nodes[node].rule {
                None => {
                    let text = clipped(self.texts[graph.extents[node].start], LONGEST_TEXT);
                    ("shift".into(), (self.name(node), text))
                }
                Some(rule) if is_last => {
                    let values = self.values(&graph.at[node], AttributeKind::Synthesized);
                    (
                        format!("reduce {}", self.marked_rule(rule, markers)),
                        (self.name(node), values),
                    )
                }
                Some(rule) => {
                    let Some(marker) = markers.get(&(rule, place)) else { continue };
                    (
                        format!("reduce {marker} → ε"),
                        (marker.as_str(), self.values(computed, AttributeKind::Inherited)),
                    )
                }
            };
            let unread = graph.nodes[node].children.get(place).map_or(
                graph.extents[node].end - usize::from(graph.nodes[node].rule.is_none()),
                |&it| graph.extents[it].start,
            );
            let runs: Vec<String> = computed
                .iter()
                .map(|&id| self.equation(id) + &self.origin(id, stack.len() - base))
                .collect();
            rows.push(self.row(rows.len(), &stack, unread, action, runs.join("; ")));
            if is_last {
                stack.truncate(base);
                bases.pop();
            }
            stack.push(entry);
        }
        rows.push(self.row(rows.len(), &stack, self.texts.len(), "accept".into(), String::new()));
        Table {
            columns: vec![Column::PLAIN, Column::SYMBOLS, Column::PLAIN, Column::SYMBOLS],
            given_start: 4,
            right_aligned: Some(3),
            wraps: true,
            ..Table::new(&["step", "symbols", "values", "input", "action", "runs"], rows)
        }
    }

    /// Says where on the stack an equation finds an inherited attribute of its head. That is right below
    /// the `height` entries of its own rule.
    fn origin(&self, id: InstanceId, height: usize) -> String {
        let Some(equation) =
            self.annotated.graph.instances[id].equation.map(|it| &self.definition.equations[it])
        else {
            return String::new();
        };
        let head = self.definition.symbol_at(equation.rule, HEAD);
        let is_inherited =
            |name| self.definition.attribute_kind(head, name) == Some(AttributeKind::Inherited);
        let read =
            equation.reads.iter().find(|read| read.0.position == HEAD && is_inherited(read.0.name));
        let distance = if height == 0 { String::new() } else { format!("-{height}") };
        read.map_or(String::new(), |read| {
            format!(", with {} at stack[top{distance}]", self.definition.spell(head, read.0.name))
        })
    }

    fn marked_rule(&self, id: RuleId, markers: &Markers) -> String {
        let (grammar, rule) = (&self.definition.grammar, &self.definition.grammar.rules[id]);
        let marked = rule.body.iter().enumerate().flat_map(|(place, &symbol)| {
            markers.get(&(id, place)).map(String::as_str).into_iter().chain([grammar.name(symbol)])
        });
        let body =
            if rule.body.is_empty() { "ε".into() } else { marked.collect::<Vec<_>>().join(" ") };
        format!("{} → {body}", grammar.name(rule.head))
    }

    fn row(
        &self,
        index: usize,
        stack: &[(&str, String)],
        unread: usize,
        action: String,
        runs: String,
    ) -> Vec<String> {
        let top = &stack[stack.len().saturating_sub(MOST_SHOWN)..];
        let dots = if top.len() < stack.len() { "… " } else { "" };
        let symbols: Vec<&str> = top.iter().map(|entry| entry.0).collect();
        let values: Vec<String> = top.iter().map(|entry| format!("[{}]", entry.1)).collect();
        let end = if self.texts.len() - unread > MOST_SHOWN { "…" } else { "$" };
        let input =
            self.texts[unread..].iter().take(MOST_SHOWN).map(|it| clipped(it, LONGEST_TEXT));
        let input: Vec<String> = input.chain([end.into()]).collect();
        vec![
            (index + 1).to_string(),
            format!("{dots}{}", symbols.join(" ")),
            format!("{dots}{}", values.join(" ")),
            input.join(" "),
            action,
            runs,
        ]
    }

    /// One procedure for each nonterminal. Its parameters are the inherited attributes, and its results
    /// are the synthesized ones.
    pub fn calls(&self) -> Vec<String> {
        let Annotated { graph, evaluation, .. } = self.annotated;
        let (mut lines, mut depth) = (Vec::new(), 0);
        for (node, place) in graph.walk() {
            let mut line = |depth: usize, text: String| {
                lines.push("  ".repeat(depth.min(4 * MOST_SHOWN)) + &text)
            };
            let Some(rule) = graph.nodes[node].rule else {
                line(
                    depth,
                    format!(
                        "match {}",
                        clipped(self.texts[graph.extents[node].start], LONGEST_TEXT)
                    ),
                );
                continue;
            };
            if place == 0 {
                let arguments = self.values(&graph.at[node], AttributeKind::Inherited);
                line(
                    depth,
                    format!(
                        "{}({arguments}) takes {}",
                        self.name(node),
                        self.definition.grammar.spell_rule(rule)
                    ),
                );
                depth += 1;
            }
            for &id in self.computed(node, place) {
                line(
                    depth,
                    format!(
                        "{}  ⇒ {}",
                        self.equation(id),
                        shown(&evaluation.heap, evaluation.values[id])
                    ),
                );
            }
            if place == graph.nodes[node].children.len() {
                line(
                    depth,
                    format!("return {}", self.values(&graph.at[node], AttributeKind::Synthesized))
                        .trim_end()
                        .into(),
                );
                depth -= 1;
            }
        }
        lines
    }
}
