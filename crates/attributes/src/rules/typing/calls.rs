//! Checks calls: of a `%fun`, of the host, and of the evaluator's own functions.

use super::*;

pub const BUILT_IN_FUNCTIONS: [&str; 10] =
    ["all", "any", "count", "sum", "min", "max", "len", "parent", "error", "warning"];

impl Typer<'_> {
    pub(super) fn arguments(&mut self, all: &[ExpressionId], scope: Scope) -> Checked<Vec<Typed>> {
        all.iter().map(|&argument| self.expression(argument, scope)).collect()
    }

    pub(super) fn call(
        &mut self,
        name: Span,
        given: &[Typed],
        span: Span,
        scope: Scope,
    ) -> Checked {
        let (rules, text) = (self.rules, self.rules.text(name));
        if let Some(function) = rules.function(name) {
            return self.expand(function, given, span, scope);
        }
        let functions = rules.signature.functions;
        let Some(index) = functions.iter().position(|function| function.name == text) else {
            return self.built_in(name, given, span);
        };
        let call = Term::Call(index as u16, self.passed(&functions[index], given, span)?);
        self.add(call, rules.type_named(functions[index].result), given, span)
    }

    /// Checks the arguments of one of the host's functions or messages.
    pub(super) fn passed(
        &self,
        to: &Function,
        given: &[Typed],
        span: Span,
    ) -> Checked<Vec<TermId>> {
        if given.len() != to.parameters.len() {
            return Err(self.rules.argument_count(span, to.parameters.len(), given.len()));
        }
        let check = |(&typed, &(_, ty))| Ok(self.require(typed, self.rules.type_named(ty))?.term);
        given.iter().zip(to.parameters).map(check).collect()
    }

    fn expand(&mut self, function: usize, given: &[Typed], span: Span, caller: Scope) -> Checked {
        let (rules, declared) = (self.rules, &self.rules.syntax.functions[function]);
        if given.len() != declared.parameters.len() {
            return Err(rules.argument_count(span, declared.parameters.len(), given.len()));
        } else if std::iter::successors(caller, |it| it.caller).any(|it| it.function == function) {
            return Err(rules.recursive(span, declared.name));
        }
        self.called.push(function);
        // A function that only calls others adds no term, so each expansion counts as one.
        self.constant(Value::ZERO, Type::NONE, span)?;
        let expansion = Expansion { function, arguments: given, caller };
        match self.expression(declared.body, Some(&expansion)) {
            Ok(body) => Ok(Typed { span, ..body }),
            Err(error) if caller.is_none() && !span.contains(error.primary.span) => {
                Err(error.related(span, "in this call").into())
            }
            Err(error) => Err(error),
        }
    }

    fn built_in(&mut self, name: Span, given: &[Typed], span: Span) -> Checked {
        let (rules, truths, integers) = (self.rules, Type::BOOL.list(), Type::INT.list());
        let (unary, takes, gives) = match (rules.text(name), given) {
            (word @ ("min" | "max"), &[left, right]) => {
                let binary = if word == "min" { Binary::Min } else { Binary::Max };
                let parts = [self.require(left, Type::INT)?, self.require(right, Type::INT)?];
                return self.add(
                    Term::Binary(binary, left.term, right.term),
                    Type::INT,
                    &parts,
                    span,
                );
            }
            ("all", _) => (Unary::Fold(Fold::All), truths, Type::BOOL),
            ("any", _) => (Unary::Fold(Fold::Any), truths, Type::BOOL),
            ("count", _) => (Unary::Fold(Fold::Count), truths, Type::INT),
            ("sum", _) => (Unary::Fold(Fold::Sum), integers, Type::INT),
            ("min", _) => (Unary::Fold(Fold::Min), integers, Type::INT),
            ("max", _) => (Unary::Fold(Fold::Max), integers, Type::INT),
            ("len", _) => (Unary::Length, Type::NODE.list(), Type::INT),
            ("parent", _) => (Unary::Parent, Type::NODE, Type::NODE),
            _ => return Err(rules.unknown_function(name)),
        };
        let &[only] = given else { return Err(rules.argument_count(span, 1, given.len())) };
        self.add(Term::Unary(unary, only.term), gives, &[self.require(only, takes)?], span)
    }
}
