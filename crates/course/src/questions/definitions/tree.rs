//! The questions on the attributes of one tree: an order of evaluation, and the values.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use ublc_document::{Block, Tree};
use ublc_source::wording::{clipped, series};
use ublc_workbench::limits::LimitExceeded;
use ublc_workbench::parse::allowed_trees;
use ublc_workbench::sdd::evaluate::evaluate_with;
use ublc_workbench::sdd::graph::InstanceId;
use ublc_workbench::sdd::run::Annotated;
use ublc_workbench::sdd::value::{AttributeValue, Heap};
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::trees::tree_nodes;

use super::Shown;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};
use crate::questions::own_work::carried_forward;
use crate::questions::{Exercise, OwnWork, Question, Subject};
use crate::{LIMITS, Unfit};

const MOST_INSTANCES: usize = 100;

struct NumberedTree<'a> {
    shown: Shown<'a>,
    annotated: Annotated,
    texts: Vec<String>,
    /// The number of each inner node, in preorder from 1. A token has its parent's.
    numbers: Vec<usize>,
    /// The instance of each row. They are sorted by node and name, which tells nothing of their order.
    rows: Vec<InstanceId>,
}

impl<'a> NumberedTree<'a> {
    /// An action, such as `print(…)`, has a turn but no value.
    fn new(subject: &'a Subject, question: &Question, has_actions: bool) -> Result<Self, Unfit> {
        let (shown, input) = (Shown::of(subject)?, subject.input(question, 6..=7)?);
        let budget = &mut LIMITS.budget("the parse");
        let trees = allowed_trees(&subject.analysis(), Method::Lalr, &input.terminals, 2, budget)?;
        let text = input.texts.join(" ");
        let tree = trees
            .into_iter()
            .next()
            .ok_or_else(|| Unfit(format!("`{text}` is no sentence of the definition")))?;
        let texts: Vec<&str> = input.texts.iter().map(String::as_str).collect();
        let annotated = Annotated::new(shown.definition, tree, &texts, None, &LIMITS)?;
        if !annotated.is_complete() {
            return Err(Unfit(format!(
                "on `{text}`, the attributes have a cycle or an equation fails"
            )));
        }
        let graph = &annotated.graph;
        let mut numbers = vec![0; graph.nodes.len()];
        let inner = graph
            .walk()
            .into_iter()
            .filter(|&(node, place)| place == 0 && graph.nodes[node].rule.is_some());
        for (number, (node, _)) in (1..).zip(inner) {
            graph.nodes[node].children.iter().chain([&node]).for_each(|&it| numbers[it] = number);
        }
        let is_asked = |id: &InstanceId| {
            graph.instances[*id].equation.is_some()
                && (has_actions || graph.instances[*id].name.is_some())
        };
        let rows = graph.instances.indices().filter(is_asked).collect();
        let mut tree =
            NumberedTree { shown, annotated, texts: input.texts, numbers, rows: Vec::new() };
        let mut rows: Vec<InstanceId> = rows;
        rows.sort_by_cached_key(|&id| {
            (tree.numbers[tree.annotated.graph.instances[id].node], tree.name(id))
        });
        tree.rows = rows;
        match tree.rows.len() {
            0 => Err(Unfit("the tree has no attributes".into())),
            1..=MOST_INSTANCES => Ok(tree),
            count => Err(Unfit(format!(
                "the tree has {count} attributes, and an exercise has at most {MOST_INSTANCES}"
            ))),
        }
    }

    /// `L.sum at 3`, or `print(E.val) at 1`.
    fn name(&self, id: InstanceId) -> String {
        let (definition, graph) = (self.shown.definition, &self.annotated.graph);
        let (instance, node) = (&graph.instances[id], &graph.nodes[graph.instances[id].node]);
        let what = match (instance.name, instance.equation) {
            (Some(name), _) => definition.spell(node.symbol, name),
            (None, equation) => {
                equation.map_or(String::new(), |it| clipped(&definition.equations[it].text, 40))
            }
        };
        format!(
            "{what} {} {}",
            if node.rule.is_some() { "at" } else { "under" },
            self.numbers[instance.node]
        )
    }

    fn texts(&self) -> Vec<&str> {
        self.texts.iter().map(String::as_str).collect()
    }

    fn paper(&self, task: &str, column: &str, width: usize) -> Paper {
        let (graph, grammar) = (&self.annotated.graph, &self.shown.definition.grammar);
        let (mut nodes, places) = tree_nodes(grammar, &graph.tree, &self.texts());
        for (node, &place) in
            places.iter().enumerate().filter(|it| graph.nodes[it.0].rule.is_some())
        {
            nodes[place].label += &format!(" ({})", self.numbers[node]);
        }
        let mut given = self.shown.blocks();
        given.push(Block::Trees(vec![Tree { title: String::new(), nodes }]));
        let task = format!(
            "The tree is that of `{}`, and its nodes have numbers. {task}",
            self.texts.join(" ")
        );
        let rows = self.rows.iter().map(|&id| (self.name(id), Field::Line(width)));
        Paper { task, given, form: Form::list("attribute", column, rows) }
    }

    fn equation(&self, id: InstanceId) -> String {
        self.shown.quote(self.annotated.graph.instances[id].equation.expect("it is not intrinsic"))
    }
}

pub struct Order<'a>(NumberedTree<'a>);

impl<'a> Order<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Order<'a>, Unfit> {
        NumberedTree::new(subject, question, true).map(Order)
    }

    /// For each instance, all that must come before it. With only the direct needs, leaving out every
    /// second instance would mend any order.
    fn ancestors(&self) -> IndexVec<InstanceId, BTreeSet<InstanceId>> {
        let Annotated { graph, schedule, .. } = &self.0.annotated;
        let mut ancestors: IndexVec<InstanceId, _> =
            index_vec![BTreeSet::new(); graph.instances.len()];
        for &id in &schedule.steps {
            let needs = graph.instances[id].needs.iter();
            ancestors[id] =
                needs.flat_map(|&it| ancestors[it].iter().copied().chain([it])).collect();
        }
        ancestors
    }
}

impl Exercise for Order<'_> {
    fn paper(&self) -> Paper {
        let task = "Number the attributes from 1, in an order in which they can be computed. Any such order is right.";
        self.0.paper(task, "step", 4)
    }

    fn key(&self) -> Rows {
        let steps: Vec<_> =
            self.0.annotated.schedule.steps.iter().filter(|it| self.0.rows.contains(it)).collect();
        self.0
            .rows
            .iter()
            .map(|id| vec![(1 + steps.iter().take_while(|&&it| it != id).count()).to_string()])
            .collect()
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let (tree, ancestors, mut slips) = (&self.0, self.ancestors(), Vec::new());
        let rows = 0..tree.rows.len();
        let step = |row| {
            written
                .cell(row, 0)
                .trim_end_matches(['.', ')'])
                .parse::<f64>()
                .ok()
                .filter(|it| it.is_finite())
        };
        let steps: Vec<Option<f64>> = rows.clone().map(step).collect();
        let unnumbered = rows.clone().filter(|&row| steps[row].is_none());
        slips.extend(unnumbered.map(|row| {
            Slip::at(row, 0, format!("`{}` has no number.", tree.name(tree.rows[row])))
        }));

        // Each pair is a row, and a row that it needs but that comes no earlier.
        let pairs = rows.clone().flat_map(|row| rows.clone().map(move |needed| (row, needed)));
        let is_late = |&(row, needed): &(usize, usize)| {
            ancestors[tree.rows[row]].contains(&tree.rows[needed])
                && steps[row].zip(steps[needed]).is_some_and(|(own, its)| its >= own)
        };
        let mut pairs: Vec<(usize, usize)> = pairs.filter(is_late).collect();
        // One attribute in the wrong place breaks many pairs, so the one in most pairs is blamed.
        while !pairs.is_empty() {
            let involved = |row: usize| pairs.iter().filter(move |it| it.0 == row || it.1 == row);
            let row =
                rows.clone().max_by_key(|&row| involved(row).count()).expect("there is a row");
            let is_direct = |it: &&(usize, usize)| {
                tree.annotated.graph.instances[tree.rows[it.0]].needs.contains(&tree.rows[it.1])
            };
            let (reader, needed) = *involved(row)
                .find(is_direct)
                .or(involved(row).next())
                .expect("the row is in a pair");
            let [reader_name, needed_name] = [reader, needed].map(|it| tree.name(tree.rows[it]));
            let text = match reader == row {
                true => format!("`{reader_name}` must come after `{needed_name}`."),
                false => format!("`{needed_name}` must come before `{reader_name}`."),
            };
            slips.push(Slip::at(row, 0, text).because([format!(
                "{reader_name} is set by {}",
                tree.equation(tree.rows[reader])
            )]));
            pairs.retain(|it| it.0 != row && it.1 != row);
        }
        Ok(Marks::new(tree.rows.len(), slips))
    }
}

pub struct Values<'a>(NumberedTree<'a>);

/// Spaces, quotes and the `;` between lines of code do not count, and two numbers need only agree to six digits.
pub fn is_same_value(written: &str, right: &str) -> bool {
    let plain = |text: &str| {
        text.replace(|it: char| it.is_whitespace() || "\"'“”‘’;".contains(it), "").replace('−', "-")
    };
    let (written, right) = (plain(written), plain(right));
    match (written.replace(',', ".").parse::<f64>(), right.parse::<f64>()) {
        (Ok(written), Ok(number)) if right.contains('.') => {
            (written - number).abs() <= 1e-6 * number.abs()
        }
        (Ok(_), Ok(_)) => written.trim_start_matches('+').trim_end_matches(".0") == right,
        _ if matches!(right.as_str(), "true" | "false") => written.eq_ignore_ascii_case(&right),
        _ => {
            written == right
                || right.is_empty() && matches!(written.as_str(), "ε" | "eps" | "empty")
        }
    }
}

/// Reads a student's text as a value of the same kind as the right one.
fn value_like(right: AttributeValue, text: &str, heap: &mut Heap) -> Option<AttributeValue> {
    let text = text.trim_matches(['"', '\'']);
    match right {
        AttributeValue::Integer(_) | AttributeValue::Decimal(_) => {
            AttributeValue::number(&text.replace('−', "-"))
        }
        AttributeValue::Boolean(_) => text.to_lowercase().parse().ok().map(AttributeValue::Boolean),
        AttributeValue::Text(_) | AttributeValue::Term(_) => Some(heap.text(text)),
        _ => None,
    }
}

impl<'a> Values<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Values<'a>, Unfit> {
        NumberedTree::new(subject, question, false).map(Values)
    }

    fn value(&self, id: InstanceId) -> String {
        let evaluation = &self.0.annotated.evaluation;
        match evaluation.heap.spell(evaluation.values[id].expect("the evaluation is complete")) {
            text if text.trim().is_empty() => format!("\"{text}\""),
            text => text.trim().replace('\n', "; "),
        }
    }

    /// What each equation gives from the values that the student wrote for its operands.
    fn by_own_values(
        &self,
        written: Written,
    ) -> Result<IndexVec<InstanceId, Option<String>>, LimitExceeded> {
        let (tree, Annotated { graph, schedule, evaluation: right }) = (&self.0, &self.0.annotated);
        let mut results: IndexVec<InstanceId, _> = index_vec![None; graph.instances.len()];
        evaluate_with(
            tree.shown.definition,
            graph,
            &schedule.steps,
            &tree.texts(),
            &LIMITS,
            &mut |id, evaluation| {
                results[id] = evaluation.values[id].map(|it| evaluation.heap.spell(it));
                let text = tree
                    .rows
                    .iter()
                    .position(|&it| it == id)
                    .map_or("", |row| written.cell(row, 0));
                let is_computed = results[id].as_ref().is_some_and(|it| is_same_value(text, it));
                if let Some(right) = right.values[id].filter(|_| !text.is_empty() && !is_computed) {
                    evaluation.values[id] =
                        value_like(right, text, &mut evaluation.heap).or(evaluation.values[id]);
                }
            },
        )?;
        Ok(results)
    }
}

impl Exercise for Values<'_> {
    fn paper(&self) -> Paper {
        let longest =
            self.0.rows.iter().map(|&id| self.value(id).chars().count()).max().unwrap_or_default();
        self.0.paper(
            "Write the value of each attribute.",
            "value",
            if longest < 8 { 10 } else { 40 },
        )
    }

    fn key(&self) -> Rows {
        self.0.rows.iter().map(|&id| vec![self.value(id)]).collect()
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let bare =
            |row: &Vec<String>| vec![row.concat().trim_start().trim_start_matches("= ").to_owned()];
        let texts: Rows = written.0.iter().map(bare).collect();
        let written = Written(&texts);
        let (tree, by_own_values) = (&self.0, self.by_own_values(written)?);
        let agrees = |row: usize, value: &str| is_same_value(written.cell(row, 0), value);
        let rows = || tree.rows.iter().copied().enumerate();
        let follows =
            |row, id: InstanceId| by_own_values[id].as_ref().is_some_and(|it| agrees(row, it));
        // Many equations only copy a value, so one number in every row would seem to follow.
        let is_guess = rows().all(|(row, _)| written.cell(row, 0) == written.cell(0, 0))
            && rows().any(|(_, id)| self.value(id) != self.value(tree.rows[0]));
        let (mut slips, mut followed) = (Vec::new(), Vec::new());
        for (row, id) in rows().filter(|&(row, id)| !agrees(row, &self.value(id))) {
            let (text, name) = (written.cell(row, 0), tree.name(id));
            if follows(row, id) && !is_guess {
                followed.push(name);
                continue;
            }
            let found = if text.is_empty() {
                "is blank".into()
            } else {
                format!("is not `{}`", clipped(text, 60))
            };
            let operands = tree.annotated.graph.instances[id]
                .needs
                .iter()
                .filter(|&&it| tree.annotated.graph.instances[it].name.is_some());
            let operands: Vec<String> =
                operands.map(|&it| format!("{} is {}", tree.name(it), self.value(it))).collect();
            let reasons = [format!("it is set by {}", tree.equation(id))]
                .into_iter()
                .chain((!operands.is_empty()).then(|| series(operands, "and")));
            slips.push(
                Slip::at(row, 0, format!("`{name}` {found}: it is `{}`.", self.value(id)))
                    .because(reasons),
            );
        }
        Ok(Marks {
            parts: tree.rows.len(),
            slips,
            notes: carried_forward(followed).into_iter().collect(),
        })
    }
}
