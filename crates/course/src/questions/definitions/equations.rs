//! The question that asks for a definition's equations.
//!
//! The student's definition is run beside the key on many inputs, so any equations that give the right
//! results are right. If they do not, each rule's equations are tried among the key's other rules, and
//! only the rules that fail there cost points.

use std::collections::BTreeSet;

use ublc_document::Block;
use ublc_source::Sources;
use ublc_source::wording::{clipped, counted, series};
use ublc_workbench::grammar::derivation::Derivation;
use ublc_workbench::language::sentences;
use ublc_workbench::language::spelling::Speller;
use ublc_workbench::limits::{LimitExceeded, Limits};
use ublc_workbench::parse::{allowed_trees, scan_text};
use ublc_workbench::read::ReadOptions;
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::sdd::definition::Sdd;
use ublc_workbench::sdd::graph::{AttributeInstance, DependencyGraph};
use ublc_workbench::sdd::run::Annotated;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;

use super::Shown;
use super::tree::is_same_value;
use crate::form::{Field, Form, Marks, Paper, Rows, Slip, Written};
use crate::questions::{Exercise, OwnWork, Question, Subject};
use crate::random::Random;
use crate::{LIMITS, Unfit};

/// The numbers of shortest and of random inputs, and the most tokens in a random one.
const SHORTEST: usize = 20;
const RANDOM: usize = 20;
const RANDOM_LENGTH: usize = 17;
/// This many renamings of a student's attributes are tried rule by rule.
const MOST_TRIED: usize = 40;
/// The inputs are short and there are many runs, so each gets a small share of the limit.
const RUN_LIMITS: Limits = Limits { steps: LIMITS.steps / 50, ..LIMITS };

/// What a definition gives for one input: the name and the text of each result.
type Results = Vec<(String, String)>;

struct Test {
    tree: Derivation,
    texts: Vec<String>,
    results: Results,
}

pub struct Equations<'a> {
    shown: Shown<'a>,
    /// The key's equations for each rule.
    blocks: Vec<String>,
    /// The key, as it is read from those. Its symbols are numbered as a student's will be.
    key: Sdd,
    results: Vec<String>,
    tests: Vec<Test>,
}

fn read(shown: &Shown, blocks: &[impl AsRef<str>]) -> Result<Sdd, String> {
    let mut sources = Sources::default();
    let file = sources.add("answer.sdd", &shown.listing.with_blocks(blocks));
    let (definition, diagnostics) = read_definition(&sources, file, ReadOptions::default());
    definition.ok_or_else(|| {
        let error =
            diagnostics.iter().find(|it| it.is_error()).expect("a reader says why it fails");
        let line = sources.position(error.primary.span).line;
        // The brace that ends a rule's equations is not the student's, and has a line of its own.
        match sources.file(file).line_text(line) {
            "}" => "an equation ends too early".into(),
            _ => clipped(&error.message, 200),
        }
    })
}

/// The wanted attributes of the root, and whatever the actions have printed, generated or reported.
fn run(
    definition: &Sdd,
    tree: &Derivation,
    texts: &[String],
    wanted: &[String],
) -> Result<Results, String> {
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let annotated = Annotated::new(definition, tree.clone(), &texts, None, &RUN_LIMITS)
        .map_err(|it| it.cause())?;
    let Annotated { graph, schedule, evaluation } = &annotated;
    if !schedule.cycle.is_empty() {
        return Err("the attributes have a cycle".into());
    }
    if let Some(equation) = evaluation.errors.keys().find_map(|&it| graph.instances[it].equation) {
        return Err(format!("`{}` fails", clipped(&definition.equations[equation].text, 80)));
    }
    let (mut results, root, output) = (Results::new(), graph.root(), &evaluation.output);
    for name in wanted {
        let found = graph.at[root]
            .iter()
            .find(|&&it| graph.instances[it].name.is_some_and(|it| definition.names[it] == *name));
        let name = format!("`{}.{name}`", definition.grammar.name(graph.nodes[root].symbol));
        let value =
            found.and_then(|&it| evaluation.values[it]).ok_or(format!("{name} has no value"))?;
        results.push((name, evaluation.heap.spell(value)));
    }
    let code: Vec<&str> = output.code.iter().map(|it| it.1.text.as_str()).collect();
    let effects: Vec<&str> =
        output.effects.iter().filter(|it| !it.1.1).map(|it| it.1.0.as_str()).collect();
    let symbols = output.symbols.iter().map(|(_, it)| {
        it.values.iter().fold(it.name.clone(), |text, &value| {
            format!("{text} {}", evaluation.heap.spell(value))
        })
    });
    results.extend([
        ("the printed text".into(), output.printed_text()),
        ("the code".into(), code.join("; ")),
        ("the list of effects".into(), effects.join("; ")),
        ("the symbol table".into(), symbols.collect::<Vec<_>>().join("; ")),
        ("whether a check fails".into(), (!evaluation.failed_checks.is_empty()).to_string()),
    ]);
    Ok(results)
}

/// The names after a dot, as in `E.val`.
fn attribute_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('.').skip(1).map(|it| {
        &it[..it.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(it.len())]
    });
    names.filter(|it| it.starts_with(char::is_alphabetic))
}

fn renamed(text: &str, names: &[(&str, &str)]) -> String {
    let mut parts = text.split('.');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let dotted = format!(".{part}");
        match names.iter().find(|it| attribute_names(&dotted).next() == Some(it.0)) {
            Some((old, new)) => format!("{text}.{new}{}", &part[old.len()..]),
            None => text + &dotted,
        }
    })
}

impl<'a> Equations<'a> {
    pub fn new(subject: &'a Subject, question: &Question) -> Result<Equations<'a>, Unfit> {
        let shown = Shown::of(subject)?;
        let (definition, grammar) = (shown.definition, &shown.definition.grammar);
        if definition.equations.iter().any(|it| definition.is_embedded(it)) {
            return Err(Unfit("a student can write equations only at the end of a rule, and this scheme has actions inside a body".into()));
        }
        let own: Vec<String> = definition.attributes[grammar.start()]
            .iter()
            .map(|it| definition.names[it.name].clone())
            .collect();
        let results: Vec<String> =
            question.results.iter().map(|it| it.rsplit('.').next().unwrap_or(it).into()).collect();
        if let Some(unknown) = results.iter().find(|it| !own.contains(it)) {
            return Err(Unfit(format!("the start symbol has no attribute `{unknown}`")));
        }
        let results = if results.is_empty() { own } else { results };
        let lines = |equations: &[(_, String)]| {
            equations.iter().map(|it| it.1.as_str()).collect::<Vec<_>>().join("\n")
        };
        let blocks: Vec<String> =
            shown.listing.rules.iter().map(|it| lines(&it.equations)).collect();
        let key = read(&shown, &blocks).map_err(|reason| {
            Unfit(format!("the definition cannot be listed rule by rule: {reason}"))
        })?;
        Ok(Equations { tests: Equations::tests(&key, &results)?, shown, blocks, key, results })
    }

    /// An input on which the key itself fails, as by a division by zero, is left out.
    fn tests(key: &Sdd, wanted: &[String]) -> Result<Vec<Test>, Unfit> {
        let analysis = GrammarAnalysis::new(&key.grammar, LIMITS);
        let mut inputs = [
            sentences::shortest(&analysis, SHORTEST)?,
            sentences::random(&analysis, RANDOM, RANDOM_LENGTH, 0)?,
        ]
        .concat();
        inputs.sort_by_key(Vec::len);
        let (speller, random) = (Speller::new(&key.grammar, scan_text), &mut Random::new(0));
        let (budget, mut tests) = (&mut LIMITS.budget("parsing the inputs"), Vec::new());
        // Scanning compiles the patterns, which is slow, so all the inputs are spelt as one.
        let words = speller.words(
            &inputs.concat(),
            &[random.shuffled(&["2", "3", "4", "5", "6", "7", "8", "9"]), vec!["7", "3", "9"]]
                .concat(),
        );
        let mut words = words.into_iter();
        for input in inputs {
            let texts: Vec<String> = words.by_ref().take(input.len()).collect();
            if let Some(tree) = allowed_trees(&analysis, Method::Lalr, &input, 1, budget)?.pop()
                && let Ok(results) = run(key, &tree, &texts, wanted)
            {
                tests.push(Test { tree, texts, results });
            }
        }
        match tests.is_empty() {
            true => Err(Unfit("the definition has a cycle or an equation that fails, on every input that was tried".into())),
            false => Ok(tests),
        }
    }

    /// A stray brace can make a student's text add rules, and the key's trees would not fit those.
    fn checked(&self, definition: Sdd) -> Result<Sdd, String> {
        let shape = |it: &Sdd| {
            it.grammar.rules.iter().map(|rule| (rule.head, rule.body.clone())).collect::<Vec<_>>()
        };
        match shape(&definition) == shape(&self.key) {
            true => Ok(definition),
            false => Err("the braces do not match".into()),
        }
    }

    /// Says why some equations are wrong, if they are.
    fn fault(&self, blocks: &[impl AsRef<str>]) -> Option<String> {
        let definition = match read(&self.shown, blocks).and_then(|it| self.checked(it)) {
            Ok(definition) => definition,
            Err(reason) => return Some(reason),
        };
        self.tests.iter().find_map(|Test { tree, texts, results }| {
            let input = if texts.is_empty() { "ε".into() } else { texts.join(" ") };
            let own = match run(&definition, tree, texts, &self.results) {
                Ok(own) => own,
                Err(reason) => return Some(format!("on `{input}`, {reason}")),
            };
            let ((name, own), (_, right)) =
                own.iter().zip(results).find(|(own, right)| !is_same_value(&own.1, &right.1))?;
            Some(format!(
                "on `{input}`, {name} is `{}` and should be `{}`",
                clipped(own, 80),
                clipped(right, 80)
            ))
        })
    }

    /// The ways to give a student's own attribute names the key's names.
    fn renamings<'t>(&'t self, blocks: &[&'t str]) -> Vec<Vec<(&'t str, &'t str)>> {
        /// The number of ways grows exponentially.
        const MOST_WAYS: usize = 300;
        let keys: BTreeSet<&str> = self.blocks.iter().flat_map(|it| attribute_names(it)).collect();
        let own: BTreeSet<&str> = blocks.iter().flat_map(|it| attribute_names(it)).collect();
        let mut ways = vec![Vec::new()];
        for &name in own.difference(&keys) {
            let extended = |way: &Vec<_>| {
                keys.iter().map(|&key| [&way[..], &[(name, key)]].concat()).collect::<Vec<_>>()
            };
            ways = ways.iter().flat_map(extended).take(MOST_WAYS).collect();
        }
        ways
    }

    /// Whether each attribute of a definition is one that the key has too.
    fn has_keys_attributes(&self, definition: &Sdd) -> bool {
        definition.attributes.iter_enumerated().all(|(head, own)| {
            own.iter().all(|own| {
                let mut keys = self.key.attributes[head].iter();
                keys.any(|it| {
                    it.kind == own.kind && self.key.names[it.name] == definition.names[own.name]
                })
            })
        })
    }

    /// Marks a definition that works in another way than the key, so that its rules cannot be tried
    /// among the key's. The wrong result is one slip, and so is each rule that no result depends on.
    fn slips_of_own_design(&self, definition: &Sdd, fault: &str) -> Vec<Slip> {
        let mut used = BTreeSet::new();
        for Test { tree, .. } in &self.tests {
            let budget = &mut RUN_LIMITS.budget("the dependency graph");
            let Ok(graph) = DependencyGraph::new(definition, tree.clone(), budget) else {
                continue;
            };
            let is_result = |it: &AttributeInstance| {
                it.name.is_none_or(|name| {
                    it.node == graph.root() && self.results.contains(&definition.names[name])
                })
            };
            let mut waiting: Vec<_> =
                graph.instances.indices().filter(|&it| is_result(&graph.instances[it])).collect();
            let mut seen = BTreeSet::new();
            while let Some(id) = waiting.pop() {
                let instance = &graph.instances[id];
                used.extend(instance.equation.map(|it| definition.equations[it].rule));
                waiting.extend(instance.needs.iter().filter(|&&it| seen.insert(it)));
            }
        }
        let rules = self.shown.listing.rules.iter().enumerate();
        let idle =
            rules.filter(|(row, it)| !self.blocks[*row].is_empty() && !used.contains(&it.id));
        let idle = idle.map(|(row, it)| {
            Slip::at(row, 0, format!("No result depends on the equations of `{}`.", it.text))
        });
        let wrong =
            Slip { cost: 1, text: format!("The equations are wrong: {fault}."), ..Slip::default() };
        [wrong].into_iter().chain(idle).collect()
    }

    fn slips_by_rule(&self, blocks: &[&str], names: &[(&str, &str)]) -> Vec<Slip> {
        let slip = |(row, block): (usize, &&str)| {
            let (mut mixed, rule) = (self.blocks.clone(), &self.shown.listing.rules[row].text);
            mixed[row] = renamed(block, names);
            let fault = self.fault(&mixed)?;
            let text = match block.is_empty() {
                true => format!("`{rule}` has no equations."),
                false => format!("The equations of `{rule}` are wrong."),
            };
            Some(
                Slip::at(row, 0, text)
                    .because([format!("with the key's equations for the other rules: {fault}")]),
            )
        };
        blocks.iter().enumerate().filter_map(slip).collect()
    }
}

impl Exercise for Equations<'_> {
    fn paper(&self) -> Paper {
        let (definition, code) = (self.shown.definition, |text: String| format!("`{text}`"));
        let start = definition.grammar.name(definition.grammar.start());
        let results =
            series(self.results.iter().map(|it| code(format!("{start}.{it}"))).collect(), "and");
        let aim = if self.results.is_empty() {
            String::new()
        } else {
            format!(", so that they compute {results}")
        };
        let task = format!(
            "Write the equations of each rule{aim}. Put one on a line, as in `A.x = B.y + 1`. A token's number is its \
             `lexval`, and its text is its `text`. You may use any other attributes."
        );
        let attributes = self
            .shown
            .attributes()
            .into_iter()
            .map(|(head, it)| code(definition.spell(head, it.name)));
        let attributes: Vec<String> = attributes.collect();
        let hint = (!attributes.is_empty()).then(|| {
            Block::Paragraph(format!("These attributes are enough: {}.", series(attributes, "and")))
        });
        let rows = self.shown.listing.rules.iter().map(|it| (it.text.clone(), Field::Lines(4)));
        let given = [ublc_workbench::view::vocabulary([&definition.grammar])]
            .into_iter()
            .chain(hint)
            .collect();
        Paper { task, given, form: Form::list("rule", "equations", rows) }
    }

    fn key(&self) -> Rows {
        self.blocks.iter().map(|it| vec![it.clone()]).collect()
    }

    fn mark(&self, written: Written, _: &mut OwnWork) -> Result<Marks, LimitExceeded> {
        let bare = |text| {
            str::strip_prefix(text, '{').and_then(|it| it.strip_suffix('}')).map_or(text, str::trim)
        };
        let blocks: Vec<&str> =
            (0..self.blocks.len()).map(|row| bare(written.cell(row, 0))).collect();
        let parts = self.blocks.iter().filter(|it| !it.is_empty()).count().max(1);
        let Some(fault) = self.fault(&blocks) else {
            let note = format!(
                "The equations give the right results on {}; this is not a proof.",
                counted(self.tests.len(), "input")
            );
            return Ok(Marks { parts, slips: Vec::new(), notes: vec![note] });
        };
        let with = |names: &[_]| blocks.iter().map(|it| renamed(it, names)).collect::<Vec<_>>();
        let mut ways = self.renamings(&blocks);
        if let Ok(definition) = read(&self.shown, &blocks).and_then(|it| self.checked(it)) {
            ways.retain(|names| {
                read(&self.shown, &with(names))
                    .and_then(|it| self.checked(it))
                    .is_ok_and(|it| self.has_keys_attributes(&it))
            });
            if ways.is_empty() {
                return Ok(Marks::new(parts, self.slips_of_own_design(&definition, &fault)));
            }
        }
        // A name that is used only once is more likely a slip than a choice.
        let ways = [Vec::new()]
            .into_iter()
            .chain(ways.into_iter().filter(|it| !it.is_empty()).take(MOST_TRIED));
        let slips = ways.map(|names| self.slips_by_rule(&blocks, &names)).min_by_key(Vec::len);
        let mut marks = Marks::new(parts, slips.unwrap_or_default());
        let together = format!("With all your equations together: {fault}.");
        match marks.slips.is_empty() {
            true => marks.slips.push(Slip { cost: 1, text: together, ..Slip::default() }),
            false => marks.notes.push(together),
        }
        Ok(marks)
    }
}
