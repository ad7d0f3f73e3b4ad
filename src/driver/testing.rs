//! Finds and compiles the tests that `ublc test` runs.
//!
//! Tests share code, so they are compiled in batches. A batch is one program with a vector for each
//! test, and only the items that those tests reach. Each test then runs on a new machine, which
//! starts at the test's vector.

use std::collections::BTreeSet;

use ublc_source::{Diagnostic, Sources, Span};
use ublc_uxn::RESET;

use super::reach::RETURNED;
use super::{Analysed, CompiledProgram, Options, build_lowered, with_most_checks};
use crate::lower::Lowering;
use crate::syntax::ast::{Node, NodeId};

/// The most tree nodes that a batch may add to those of its first test. A node gives one or two
/// bytes of code, so these nodes fill up to half of memory.
const MAX_ADDED_NODES: usize = 16_000;

/// What the run-time routines write when a call finds no room for its frame.
const OUT_OF_MEMORY: &str = "out of memory for calls\n";

pub struct TestAct {
    pub name: String,
    /// The span of the test's name.
    pub span: Span,
    act: NodeId,
}

/// A program that can run any one of several tests.
pub struct Batch<'a> {
    analysed: &'a Analysed,
    pub program: CompiledProgram,
    /// For each test, the address at which the machine is to start.
    pub starts: Vec<u16>,
    assertions: Vec<Assertion>,
    /// Whether the user's code casts a number to a pointer. Such code may use memory that it
    /// assumes is free.
    has_bare_addresses: bool,
}

struct Assertion {
    node: NodeId,
    /// The span of the assertion's condition.
    span: Span,
    /// The assertion's message with a colon before it, or an empty string.
    ending: String,
    /// The line that it writes when it fails.
    report: String,
}

impl Analysed {
    /// Returns the tests of the main file, in order.
    pub fn tests(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<TestAct> {
        let mut tests = Vec::new();
        for &act in self.ast.items(self.root) {
            let Node::Act { name, parameters, result, .. } = self.ast[act] else { continue };
            let span = self.ast.span(name);
            let Some(name) = self.ast.detail(name).filter(|it| it.starts_with("test_")) else {
                continue;
            };
            if let Some(&extra) = self.ast[parameters].first().or(result.as_ref()) {
                let message =
                    format!("`{name}` is a test, so it takes no parameters and gives no result");
                let error = Diagnostic::error("unfit-test", self.ast.span(extra), message);
                let advice = "if it is not a test, give it a name that does not start with `test_`";
                diagnostics.push(error.help(advice));
            }
            tests.push(TestAct { name, span, act });
        }
        tests
    }

    /// Compiles as many of the first `tests` as fit in memory together. It fails only if the first
    /// test cannot be compiled alone, and then returns that test's errors.
    pub fn compile_tests(
        &self,
        tests: &[TestAct],
        sources: &Sources,
        options: &Options,
    ) -> Result<Batch<'_>, Vec<Diagnostic>> {
        let (mut count, mut errors) = (self.likely_to_fit(tests), Vec::new());
        while count > 1 {
            match self.compile_batch(&tests[..count], sources, options, &mut Vec::new()) {
                Some(batch) => return Ok(batch),
                None => count /= 2,
            }
        }
        let alone = with_most_checks(options.checks, &mut errors, |checks, errors| {
            self.compile_batch(&tests[..1], sources, &Options { checks, ..*options }, errors)
        });
        alone.ok_or(errors)
    }

    fn likely_to_fit(&self, tests: &[TestAct]) -> usize {
        let (mut items, mut added) = (self.items_of(&tests[..1], |_| {}), 0);
        let fits = |test: &&TestAct| {
            self.reach([test.act], &mut items, |_| added += 1);
            added <= MAX_ADDED_NODES
        };
        1 + tests[1..].iter().take_while(fits).count()
    }

    /// Returns the items that some tests need. Visits each of their nodes.
    fn items_of(&self, tests: &[TestAct], visit: impl FnMut(NodeId)) -> BTreeSet<NodeId> {
        let mut items = BTreeSet::new();
        self.reach(self.raw_items().chain(tests.iter().map(|test| test.act)), &mut items, visit);
        items
    }

    fn compile_batch(
        &self,
        tests: &[TestAct],
        sources: &Sources,
        options: &Options,
        errors: &mut Vec<Diagnostic>,
    ) -> Option<Batch<'_>> {
        let (mut assertions, mut has_bare_addresses) = (Vec::new(), false);
        let items = self.items_of(tests, |node| {
            assertions.extend(self.assertion(node, sources));
            has_bare_addresses |= self.is_bare_address(node);
        });
        let mains: Vec<NodeId> = tests.iter().map(|test| test.act).collect();
        let (checks, end_marker) = (options.checks, Some(RETURNED));
        let lowering = Lowering { checks, end_marker, ..Lowering::new(options.assertions) };
        let lowered = self.lower_from(&Vec::from_iter(items), &mains, sources, lowering, &[]);
        let lowered = lowered.expect("a file with errors has no tests");
        let vectors = lowered.graphs.exported.clone();
        let program = build_lowered(lowered, sources, options.level, errors)?;
        let addresses = program.act_addresses();
        let starts = [RESET].into_iter().chain(vectors.iter().map(|it| addresses[it])).collect();
        Some(Batch { analysed: self, program, starts, assertions, has_bare_addresses })
    }

    fn is_bare_address(&self, node: NodeId) -> bool {
        let Node::Cast { value, .. } = self.ast[node] else { return false };
        self.analysis.refers(node)
            && !self.analysis.refers(value)
            && !self.analysis.types.is_aggregate(self.analysis.type_of(value))
            && !self.modules.is_standard(self.ast.span(node).file)
    }

    fn assertion(&self, node: NodeId, sources: &Sources) -> Option<Assertion> {
        let Node::Assert { test: condition, message } = self.ast[node] else { return None };
        let span = self.ast.outer_span(condition);
        let name = sources.file(span.file).path.file_name()?.to_string_lossy();
        let ending = match message.map(|message| self.ast[message]) {
            Some(Node::String(bytes)) => format!(": {}", String::from_utf8_lossy(&self.ast[bytes])),
            _ => String::new(),
        };
        let line = sources.position(self.ast.span(node)).line;
        let report = format!("{name}:{line}: assertion failed{ending}\n");
        Some(Assertion { node, span, ending, report })
    }
}

impl Batch<'_> {
    /// Returns whether a failed test with this `output` may have lacked memory that the other tests
    /// used.
    pub fn may_have_lacked_memory(&self, output: &str) -> bool {
        self.has_bare_addresses || output.ends_with(OUT_OF_MEMORY)
    }

    /// If a test's output ends with the line of an assertion, returns an error that points at that
    /// assertion. Only a program with no checks needs this.
    pub fn failed_assertion(&self, test: &TestAct, output: &str) -> Option<Diagnostic> {
        let mut found: Vec<&Assertion> =
            self.assertions.iter().filter(|it| output.ends_with(&it.report)).collect();
        if found.len() > 1 {
            let mut reached = BTreeSet::new();
            self.analysed.reach([test.act], &mut BTreeSet::new(), |it| _ = reached.insert(it));
            found.retain(|it| reached.contains(&it.node));
        }
        found.sort_by_key(|it| it.span);
        // A report from `data.ubl` also ends with the text of one from `a.ubl`, so the longest
        // match wins.
        let longest = found.iter().map(|it| it.report.len()).max()?;
        found.retain(|it| it.report.len() == longest);
        let (first, others) = found.split_first()?;
        let ending = first.ending.replace(char::is_control, " ");
        let message = format!("an assertion failed in `{}`{ending}", test.name);
        // The report names only a line, and one line may hold several assertions.
        let label = if others.is_empty() { "this is false" } else { "this is false, or else" };
        let error = Diagnostic::error("assertion-failed", first.span, message).label(label);
        Some(others.iter().fold(error, |error, other| error.related(other.span, "this is")))
    }
}
