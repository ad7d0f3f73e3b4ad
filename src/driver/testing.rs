//! The acts that `ublc test` runs. Each is compiled as a program of its own, in the place of `main`
//! and with only the items that it reaches, so a test takes no longer for having many beside it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Analysed, Options, Program, build};
use crate::ir::Lowering;
use crate::source::{Diagnostic, Sources, Span};
use crate::syntax::ast::{Node, NodeId};
use crate::uxn::{Machine, StackName};

/// A test's program leaves this when the act returns. A call of `null` also ends in a `BRK`, but without it.
const RETURNED: u16 = 0x600d;

pub struct Test {
    pub name: String,
    /// That of its name.
    pub span: Span,
    act: NodeId,
    /// The raw blocks that are items. Any other raw block may use their labels.
    raw_items: Rc<[NodeId]>,
}

impl Test {
    /// Whether the act has come to its end on this machine.
    pub fn has_returned(&self, machine: &Machine) -> bool {
        machine.stack(StackName::Working).contents().ends_with(&RETURNED.to_be_bytes())
    }
}

impl Analysed {
    /// Those of the main file, in order.
    pub fn tests(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<Test> {
        let is_raw = |&item: &NodeId| matches!(self.ast[item], Node::Raw { .. });
        let raw_items: Rc<[NodeId]> = self.items().filter(is_raw).collect();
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
            tests.push(Test { name, span, act, raw_items: raw_items.clone() });
        }
        tests
    }

    /// There is a program unless `diagnostics` has an error, or gains one.
    pub fn compile_test(
        &self,
        test: &Test,
        sources: &Sources,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Program> {
        let lowering = Lowering { last_word: Some(RETURNED), ..Lowering::new(options.assertions) };
        let items = self.reach(test, |_| {});
        let graphs = self.lower_from(&items, test.act, sources, lowering, diagnostics)?;
        build(graphs, sources, options.level, diagnostics)
    }

    /// The items of a test's program, in the order of the source. Visits each of their nodes.
    fn reach(&self, test: &Test, mut visit: impl FnMut(NodeId)) -> Vec<NodeId> {
        let mut waiting = [&test.raw_items[..], &[test.act]].concat();
        let mut items: BTreeSet<NodeId> = waiting.iter().copied().collect();
        while let Some(node) = waiting.pop() {
            visit(node);
            waiting.extend(self.analysis.item_named_by(node).filter(|&item| items.insert(item)));
            self.ast.for_each_child(node, |child| waiting.push(child));
        }
        items.into_iter().collect()
    }

    /// The assertion that wrote the last of a program's error output, if one did.
    pub fn failed_assertion(
        &self,
        test: &Test,
        error_output: &str,
        sources: &Sources,
    ) -> Option<Diagnostic> {
        let reported_at = |node: NodeId| {
            let Node::Assert { test: condition, message } = self.ast[node] else { return None };
            let (span, start) = (self.ast.outer_span(condition), self.ast.span(node));
            let name = sources.file(span.file).path.file_name()?.to_string_lossy();
            let ending = match message.map(|message| self.ast[message]) {
                Some(Node::String(bytes)) => {
                    format!(": {}", String::from_utf8_lossy(&self.ast[bytes]))
                }
                _ => String::new(),
            };
            let report =
                format!("{name}:{}: assertion failed{ending}\n", sources.position(start).line);
            error_output.ends_with(&report).then_some((report.len(), span, ending))
        };
        let mut found = Vec::new();
        self.reach(test, |node| found.extend(reported_at(node)));
        found.sort_by_key(|&(_, span, _)| span);
        // The report from `a.ubl` is also the end of one from `data.ubl`.
        let longest = found.iter().map(|&(length, ..)| length).max()?;
        found.retain(|&(length, ..)| length == longest);
        let ((_, span, ending), others) = found.split_first()?;
        let ending = ending.replace(char::is_control, " ");
        let message = format!("an assertion failed in `{}`{ending}", test.name);
        // The report names only a line, which may hold several.
        let label = if others.is_empty() { "this is false" } else { "this is false, or else" };
        let error = Diagnostic::error("assertion-failed", *span, message).label(label);
        Some(others.iter().fold(error, |error, &(_, span, _)| error.related(span, "this is")))
    }
}
