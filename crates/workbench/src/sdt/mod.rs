//! Syntax-directed translation schemes: definitions whose actions stand inside the bodies of their
//! rules (the dragon book, sections 5.4 and 5.5). Each function here writes a definition in a new
//! form, as text that can be read and evaluated again.
//!
//! | Read | For |
//! | --- | --- |
//! | this file | turning an L-attributed definition into its scheme |
//! | [`markers`] | the marker nonterminals with which an LR parser runs the inner actions |
//! | [`left_recursion`] | removing left recursion from a scheme, with its actions |
//! | [`spell`] | writing an action as text |
//! | [`listing`] | any definition's rules and equations as texts, with nothing else of its file |

mod left_recursion;
pub mod listing;
pub mod markers;
mod spell;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::Diagnostic;

use crate::grammar::{Notation, RuleId, Symbol};
use crate::limits::Limits;
use crate::print::{GrammarPrinter, with_notation};
use crate::sdd::class::SddClass;
use crate::sdd::definition::{Equation, HEAD, Reference, Sdd, SddExpression, Variable};
use crate::sdd::placement::places;
use crate::transform::TransformError;
pub use left_recursion::remove_left_recursion;
pub use markers::insert_markers;

/// Puts each equation of an L-attributed definition where a left-to-right walk runs it.
pub fn to_scheme(definition: &Sdd, limits: &Limits) -> Result<String, TransformError> {
    let mut writer = SchemeWriter::new(definition, limits)?;
    for (rule, _) in definition.grammar.own_rules() {
        let names = writer.occurrences(rule, writer.symbols(rule));
        let body = writer.body(rule, &names, &|variable| writer.spell(&names, variable));
        writer.add_rule(&names[HEAD], body, Some(rule));
    }
    Ok(writer.finish(true))
}

/// The equations that run at each place of a rule: before each symbol, and at the end.
fn actions(definition: &Sdd, rule: RuleId) -> Vec<Vec<&Equation>> {
    let mut actions = vec![Vec::new(); definition.grammar.rules[rule].body.len() + 1];
    for (place, id) in places(definition, rule) {
        let equation = &definition.equations[id];
        actions[place].extend((!is_implied(definition, equation)).then_some(equation));
    }
    actions
}

/// The equation that copies an attribute after its `if` is not written.
fn is_implied(definition: &Sdd, equation: &Equation) -> bool {
    matches!(definition.expressions[equation.value], SddExpression::Variable(Variable::Attribute(it)) if Some(it) == equation.target())
}

/// Returns statements in braces, or nothing if there are none.
fn block(statements: Vec<String>) -> Option<String> {
    (!statements.is_empty()).then(|| format!("{{ {} }}", statements.join("; ")))
}

struct SchemeWriter<'a> {
    definition: &'a Sdd,
    printer: GrammarPrinter<'a>,
    /// The head and the body of each rule.
    rules: Vec<(String, String)>,
    /// The terminals that have a subscript somewhere. `%token` shows where their names end.
    subscripted: Vec<String>,
}

impl<'a> SchemeWriter<'a> {
    fn new(definition: &'a Sdd, limits: &Limits) -> Result<SchemeWriter<'a>, TransformError> {
        let culprit = match SddClass::of(definition, limits)? {
            SddClass::SAttributed | SddClass::LAttributed(_) => None,
            SddClass::NonCircular(equation, ..) => Some(equation),
            SddClass::Circular(cycle) => Some(cycle.equation),
        };
        if let Some(equation) = culprit {
            let message = "the definition is not L-attributed, so no scheme can run it in one pass";
            let error =
                Diagnostic::error("not-l-attributed", definition.equations[equation].span, message);
            return Err(error
                .label("this needs a value that a left-to-right walk does not have yet")
                .into());
        }
        Ok(SchemeWriter::of_any_class(definition))
    }

    fn of_any_class(definition: &'a Sdd) -> SchemeWriter<'a> {
        let printer = GrammarPrinter::new(&definition.grammar, Notation::Textbook);
        SchemeWriter { definition, printer, rules: Vec::new(), subscripted: Vec::new() }
    }

    fn symbol(&self, symbol: Symbol) -> String {
        match self.printer.symbol(symbol) {
            brace if brace.contains(['{', '}', '·']) && !brace.starts_with('\'') => {
                format!("'{brace}'")
            }
            name => name.into(),
        }
    }

    /// The names of the head and of the body.
    fn symbols(&self, rule: RuleId) -> Vec<String> {
        let rule = &self.definition.grammar.rules[rule];
        [rule.head.into()].iter().chain(&rule.body).map(|&symbol| self.symbol(symbol)).collect()
    }

    /// Adds subscripts to the symbols that occur twice. `names` has the symbols of `rule`, and then any
    /// new nonterminals.
    fn occurrences(&mut self, rule: RuleId, mut names: Vec<String>) -> Vec<String> {
        let equations = self.definition.equations_in(rule).map(|it| it.1);
        let used = equations.flat_map(|it| it.reads.iter().map(|read| read.0).chain(it.target()));
        let used: FxHashSet<usize> = used.map(|reference| reference.position).collect();
        let mut counts = FxHashMap::<String, (usize, usize)>::default();
        names.iter().for_each(|name| counts.entry(name.clone()).or_default().0 += 1);
        let body = &self.definition.grammar.rules[rule].body;
        for (position, name) in names.iter_mut().enumerate().skip(1) {
            let is_terminal = body.get(position - 1).is_some_and(|it| it.terminal().is_some());
            let Some((2.., number)) =
                counts.get_mut(name).filter(|_| !is_terminal || used.contains(&position))
            else {
                continue;
            };
            *number += 1;
            self.subscripted
                .extend((is_terminal && !self.subscripted.contains(name)).then(|| name.clone()));
            // `A1` with the subscript 1 must not look like `A` with the subscript 11.
            let is_plain = !name.ends_with(char::is_numeric)
                && !self.printer.has_name(&format!("{name}{number}"));
            *name += &if is_plain { number.to_string() } else { format!("[{number}]") };
        }
        names
    }

    fn spell(&self, occurrences: &[String], variable: Variable) -> String {
        match variable {
            Variable::Named(name) => self.definition.names[name].clone(),
            Variable::Attribute(Reference { position, name }) => {
                let (symbol, name) = (&occurrences[position], &self.definition.names[name]);
                let is_name = symbol.starts_with(|it: char| it.is_alphanumeric() || it == '\'');
                if is_name { format!("{symbol}.{name}") } else { format!("'{symbol}'.{name}") }
            }
        }
    }

    /// The symbols of a rule's body, with its actions between them.
    fn body(
        &self,
        rule: RuleId,
        occurrences: &[String],
        name: &dyn Fn(Variable) -> String,
    ) -> Vec<String> {
        let length = self.definition.grammar.rules[rule].body.len();
        let mut parts = Vec::new();
        for (place, equations) in actions(self.definition, rule).into_iter().enumerate() {
            parts.extend(block(
                equations.iter().map(|it| spell::statement(self.definition, it, name)).collect(),
            ));
            parts.extend((place < length).then(|| occurrences[place + 1].clone()));
        }
        parts
    }

    /// The new rule has the `%prec` of the `original`.
    fn add_rule(&mut self, head: &str, mut body: Vec<String>, original: Option<RuleId>) {
        if body.iter().all(|part| part.starts_with("{ ")) {
            body.insert(0, "ε".into());
        }
        let precedence = original.and_then(|rule| self.definition.grammar.rules[rule].precedence);
        body.extend(
            precedence.map(|terminal| format!("%prec {}", self.printer.terminal(terminal))),
        );
        self.rules.push((head.into(), body.join(" ")));
    }

    fn finish(self, keeps_precedence: bool) -> String {
        let mut lines = self.printer.preamble(keeps_precedence);
        lines.extend(
            (!self.subscripted.is_empty())
                .then(|| format!("%token {}", self.subscripted.join(" "))),
        );
        let column = self.rules.iter().map(|rule| rule.0.chars().count()).max().unwrap_or_default();
        lines.extend(self.rules.iter().map(|(head, body)| format!("{head:column$} -> {body}")));
        with_notation(lines.join("\n") + "\n", true)
    }
}
