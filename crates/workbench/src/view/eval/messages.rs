//! The error messages of the evaluation of a definition.

use rustc_hash::FxHashSet;
use ublc_source::wording::visible;
use ublc_source::{Diagnostic, Span};

use super::instances::Instances;
use super::{EvalView, shown};
use crate::explain::rejection;
use crate::grammar::derivation::Derivation;
use crate::parse::Scanned;
use crate::sdd::class::SddClass;
use crate::sdd::definition::{Operator, Sdd, Variable};
use crate::sdd::graph::InstanceId;
use crate::sdd::operators::{EquationError, FailedOperation};
use crate::sdd::order::Order;
use crate::sdd::run::{Annotated, SddOutcome};
use crate::sdd::value::{AttributeValue, Heap, MOST_CHARACTERS};
use crate::tables::analysis::GrammarAnalysis;
use crate::view::parse::ParseView;

impl<'a> EvalView<'a> {
    /// With an input, a cycle is an error only if the input's own tree has it.
    pub fn errors(&self) -> Vec<Diagnostic> {
        let Some((input, run)) = self.run else { return Vec::from_iter(self.circular()) };
        match &run.outcome {
            SddOutcome::Rejected => {
                let analysis = &GrammarAnalysis::new(&self.definition.grammar, self.limits);
                let cause = rejection::cause(analysis, run.method, input, &run.parse, self.sources);
                ParseView { cause: cause.as_ref(), ..self.parse_view(input, run, &[]) }
                    .errors(input)
            }
            SddOutcome::Ambiguous(trees) => vec![self.ambiguous(input, trees)],
            SddOutcome::Annotated(annotated) => {
                let message = "the rules allow several trees, so the input is read with the usual \
                               precedence of operators, and each `else` with the nearest `if`";
                let whole = input.span(0..input.terminals.len());
                let note =
                    run.follows_convention.then(|| Diagnostic::remark("reading", whole, message));
                note.into_iter().chain(self.failures(input, annotated)).collect()
            }
        }
    }

    fn circular(&self) -> Option<Diagnostic> {
        let SddClass::Circular(found) = self.class? else { return None };
        let span = self.definition.equations[found.equation].span;
        let Some(example) = self.example() else {
            return Some(Diagnostic::error("circular", span, "this can depend on its own result"));
        };
        cycle(&example, &format!("the tree of `{}`", example.sentence()))
    }

    fn ambiguous(&self, input: &Scanned, [first, second]: &[Derivation; 2]) -> Diagnostic {
        let grammar = &self.definition.grammar;
        let [one, other] = Derivation::differing_parts([first, second], grammar)
            .map(|part| grammar.rules[part.rightmost()[0]].span);
        let message = "the input has more than one tree, so its attributes have no unique value";
        let error =
            Diagnostic::error("ambiguous-input", input.span(0..input.terminals.len()), message);
        let error = match one == other {
            true => error.related(one, "the trees divide the input of this rule in different ways"),
            false => {
                error.related(one, "tree 1 uses this").related(other, "where tree 2 uses this")
            }
        };
        error.help(
            "`ublc grammar check` explains the conflict, which `%left` or `%right` may settle",
        )
    }

    fn failures(&self, input: &Scanned, annotated: &'a Annotated) -> Vec<Diagnostic> {
        let Annotated { graph, schedule, evaluation } = annotated;
        let all = &self.instances(annotated);
        let input_span = |node: usize| input.span(graph.extents[node].clone());
        let in_input = |error: Diagnostic, id: InstanceId| {
            let site = graph.instances[id].site;
            let symbol = self.definition.grammar.name(graph.nodes[site].symbol);
            error.related(input_span(site), format!("in this `{symbol}`"))
        };
        let mut errors = Vec::new();
        errors
            .extend(cycle(all, "the input's tree").map(|error| in_input(error, schedule.cycle[0])));
        if let (Order::DepthFirst, Some(pair), Some(why)) =
            (schedule.order, schedule.too_early, all.too_early())
        {
            let message = format!("one depth-first pass is not enough: {why}");
            let error = Diagnostic::error("needed-too-early", span(all, pair.reader), message)
                .help("`--order dependency` finds an order that works");
            let label = format!("{} is an attribute of this", all.numbered(pair.needed));
            errors.push(error.related(input_span(graph.instances[pair.needed].node), label));
        }
        // One wrong equation may fail at every use, so it is reported only once.
        let mut reported = FxHashSet::default();
        for (&id, &found) in &evaluation.errors {
            if reported.insert(graph.instances[id].equation) {
                errors.push(in_input(
                    equation_error(found, span(all, id), self.definition, &evaluation.heap, input),
                    id,
                ));
            }
        }
        for (&id, &(left, _, right)) in &evaluation.inexact {
            if reported.insert(graph.instances[id].equation) {
                let [left, right] = [left, Some(right)].map(|it| shown(&evaluation.heap, it));
                let message =
                    format!("`{left} / {right}` drops its remainder, since both are integers");
                let warning = Diagnostic::warning("integer-division", span(all, id), message)
                    .help("for a fraction, make one operand a decimal, as in `2.0` or `1.0 * x`")
                    .help("`div` drops the remainder with no warning");
                errors.push(in_input(warning, id));
            }
        }
        for (&id, message) in &evaluation.failed_checks {
            let message = format!("a check failed: {}", visible(message));
            errors.push(in_input(Diagnostic::error("failed-check", span(all, id), message), id));
        }
        errors
    }
}

fn span(all: &Instances, id: InstanceId) -> Span {
    all.equation(id).expect("an intrinsic attribute needs nothing and cannot fail").span
}

fn cycle(all: &Instances, tree: &str) -> Option<Diagnostic> {
    /// Each label quotes a source line, so more labels would make the message too long.
    const MOST_MARKED: usize = 6;
    let (message, cycle) = (format!("{tree} has a cycle: {}", all.cycle()?), &all.schedule.cycle);
    let mut error = Diagnostic::error("circular", span(all, cycle[0]), message);
    let mut marked = vec![error.primary.span];
    for &id in cycle {
        if marked.len() < MOST_MARKED && !marked.contains(&span(all, id)) {
            marked.push(span(all, id));
            error = error.related(span(all, id), format!("sets {}", all.numbered(id)));
        }
    }
    Some(error.label(format!("sets {}", all.numbered(cycle[0]))))
}

fn equation_error(
    error: EquationError,
    span: Span,
    definition: &Sdd,
    heap: &Heap,
    input: &Scanned,
) -> Diagnostic {
    let operand = |value| match shown(heap, Some(value)) {
        negative if negative.starts_with('-') => format!("({negative})"),
        text => text,
    };
    let spell = |(left, operator, right): FailedOperation| match left {
        Some(left) => format!("`{} {} {}`", operand(left), operator.spelling(), operand(right)),
        None => format!("`{}{}`", operator.spelling(), operand(right)),
    };
    match error {
        EquationError::Overflow(operation) => {
            let message = format!("overflow: {} does not fit in 64 bits", spell(operation));
            Diagnostic::error("equation-overflow", span, message)
        }
        EquationError::DivisionByZero(operation) => {
            let message = format!("division by zero, in {}", spell(operation));
            Diagnostic::error("equation-division", span, message)
        }
        EquationError::Power(
            operation @ (Some(AttributeValue::Integer(base)), _, AttributeValue::Integer(_)),
        ) => {
            let message = format!("{} is a negative power of an integer", spell(operation));
            Diagnostic::error("equation-power", span, message)
                .help(format!("a decimal operand gives a decimal, as in `{base}.0`"))
        }
        EquationError::Power(operation) => {
            let message = format!("{} is not a real number", spell(operation));
            Diagnostic::error("equation-power", span, message)
        }
        EquationError::WrongKind { user, wants, given } => {
            let kind = match given {
                AttributeValue::Integer(_) | AttributeValue::Decimal(_) => "number",
                AttributeValue::Boolean(_) => "truth value",
                AttributeValue::Text(_) => "text",
                AttributeValue::Term(_) => "term",
                AttributeValue::List(_) => "list",
                AttributeValue::Entry(_) => "entry",
                AttributeValue::Table(_) => "symbol table",
            };
            let message = format!(
                "`{user}` takes {wants}, but got the {kind} `{}`",
                shown(heap, Some(given))
            );
            let error = Diagnostic::error("wrong-operand", span, message);
            match given {
                AttributeValue::Text(_) if user == Operator::Add.spelling() => {
                    error.help("`++` joins text, and a token's number is its `lexval`")
                }
                AttributeValue::Boolean(_) if user == Operator::Bars.spelling() => {
                    error.help("the logical operator is `or`")
                }
                _ => error,
            }
        }
        EquationError::NoLexval(token) => {
            let text = visible(input.texts()[token]);
            let message = format!("`{text}` has no `lexval`, since it is not a number of 64 bits");
            Diagnostic::error("no-lexval", span, message).note(
                "every token has a `text`, and `%token num /[0-9]+/` gives a terminal a pattern",
            )
        }
        EquationError::Unset(Variable::Named(name)) => {
            let name = &definition.names[name];
            Diagnostic::error("unset-variable", span, format!("`{name}` has no value yet"))
                .help(format!("set it before the first symbol, as in `P -> {{ {name} = 0 }} …`"))
        }
        EquationError::Unset(Variable::Attribute(attribute)) => {
            let message = format!(
                "the branch that was taken does not set `{}`",
                definition.names[attribute.name]
            );
            Diagnostic::error("unset-attribute", span, message)
        }
        EquationError::Undeclared(name) => {
            let message = format!("`{}` is not in the symbol table", shown(heap, Some(name)));
            Diagnostic::error("undeclared-name", span, message)
        }
        EquationError::NoField(owner) => {
            let message =
                format!("`{}` does not have the field that this reads", shown(heap, Some(owner)));
            Diagnostic::error("no-field", span, message).note(
                "an entry has `type`, `offset` and `base`; a type has `elem`, and the `width` that a rule has set beside it",
            )
        }
        EquationError::NoJump(number) => {
            let message = format!(
                "instruction {} is not a jump that waits for its target",
                shown(heap, Some(number))
            );
            Diagnostic::error("nothing-to-patch", span, message)
                .note("such a jump ends with a blank, as in `gen('goto _')`")
        }
        EquationError::NothingToPop => Diagnostic::error(
            "nothing-to-pop",
            span,
            "this pops an empty stack, or closes the outermost scope",
        ),
        EquationError::TooLong => {
            let message = format!("this value would be over {MOST_CHARACTERS} characters long");
            Diagnostic::error("value-too-long", span, message)
        }
        EquationError::Unsettled => {
            let message =
                "the names from `fresh` cannot be settled, since they decide which calls are made";
            Diagnostic::error("unsettled-names", span, message)
        }
    }
}
