//! The attribute evaluator. It computes the instances of a dependency graph in the order of a
//! schedule.
//!
//! The numbers that [`fresh`](super::fresh) returns must not depend on the schedule. So trial
//! rounds first compute these numbers in a fixed order, and the last round only looks them up.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use ublc_source::stack::with_enough_stack;

use super::defaults::NUMBER_NAMES;
use super::definition::{
    ExpressionId, Function, LEXVAL, NEXT_INSTRUCTION, Operator, Sdd, SddExpression, TOP, Variable,
};
use super::fresh::{FreshNames, Numbers};
use super::graph::{DependencyGraph, InstanceId};
use super::operators::{self, EquationError, EvaluationStop, FailedOperation, truth};
use super::order::near_order_of_effects;
use super::state::{FIRST_INSTRUCTION, Output, State, SymbolTable};
use super::value::{AttributeValue, Heap, MOST_CHARACTERS};
use crate::limits::{LimitExceeded, Limits, StepBudget};

pub struct Evaluation {
    pub heap: Heap,
    /// `None` for an instance that failed, that reads a failed instance, or that is not in the
    /// schedule.
    pub values: IndexVec<InstanceId, Option<AttributeValue>>,
    pub output: Output,
    /// These three maps are sorted in the order of effects.
    pub failed_checks: BTreeMap<InstanceId, String>,
    /// The divisions of integers that dropped a remainder.
    pub inexact: BTreeMap<InstanceId, FailedOperation>,
    pub errors: BTreeMap<InstanceId, EquationError>,
}

impl Evaluation {
    fn blank(graph: &DependencyGraph) -> Evaluation {
        let (heap, output, failed_checks, inexact, errors) = Default::default();
        let values = index_vec![None; graph.instances.len()];
        Evaluation { heap, values, output, failed_checks, inexact, errors }
    }
}

/// `texts` are the input's tokens.
pub fn evaluate(
    definition: &Sdd,
    graph: &DependencyGraph,
    steps: &[InstanceId],
    texts: &[&str],
    limits: &Limits,
) -> Result<Evaluation, LimitExceeded> {
    evaluate_with(definition, graph, steps, texts, limits, &mut |_, _| {})
}

/// Like [`evaluate`], but calls `after` when an instance has been computed. It may change the value
/// that the later instances read.
pub fn evaluate_with(
    definition: &Sdd,
    graph: &DependencyGraph,
    steps: &[InstanceId],
    texts: &[&str],
    limits: &Limits,
    after: &mut dyn FnMut(InstanceId, &mut Evaluation),
) -> Result<Evaluation, LimitExceeded> {
    /// The numbers may never become stable, and each round evaluates the whole tree. So the rounds
    /// are limited.
    const MOST_TRIALS: usize = 16;
    let round = |steps: &[InstanceId],
                 expected: &Numbers,
                 after: &mut dyn FnMut(InstanceId, &mut Evaluation)| {
        let namer =
            FreshNames::new(expected.clone(), graph.instances.len(), definition.expressions.len());
        let (budget, result) = (limits.budget("the evaluation"), Evaluation::blank(graph));
        let state = first_state(definition);
        let mut round = Round { definition, graph, texts, namer, budget, state, result };
        for &id in steps {
            round.compute(id)?;
            after(id, &mut round.result);
        }
        Ok::<_, LimitExceeded>(round)
    };
    let mut numbers = Numbers::new();
    if definition.calls(&[Function::Fresh, Function::NewTemp, Function::NewLabel, Function::Widen])
    {
        let trial_steps = near_order_of_effects(graph, steps);
        for trial in 1.. {
            let namer = round(&trial_steps, &numbers, &mut |_, _| {})?.namer;
            numbers = namer.right_numbers();
            let Some((misnamed, _)) = namer.wrong_call(&numbers) else { break };
            if trial == MOST_TRIALS {
                let errors = [(misnamed, EquationError::Unsettled)].into();
                return Ok(Evaluation { errors, ..Evaluation::blank(graph) });
            }
        }
    }
    let mut result = round(steps, &numbers, after)?.result;
    result.output.sort();
    Ok(result)
}

fn first_state(definition: &Sdd) -> State {
    let mut state = State { tables: vec![SymbolTable::default()], ..State::default() };
    state.variables.insert((None, Variable::Named(TOP)), AttributeValue::Table(0));
    let counter = Variable::Named(NEXT_INSTRUCTION);
    if definition.expressions.iter().any(|it| matches!(*it, SddExpression::Variable(it) | SddExpression::Assign(it, _) if it == counter)) {
        state.variables.insert((None, counter), AttributeValue::Integer(FIRST_INSTRUCTION));
    }
    state
}

/// One evaluation of the whole tree.
pub(super) struct Round<'a> {
    pub definition: &'a Sdd,
    pub graph: &'a DependencyGraph,
    texts: &'a [&'a str],
    pub namer: FreshNames,
    pub budget: StepBudget<'a>,
    pub state: State,
    pub result: Evaluation,
}

impl Round<'_> {
    fn compute(&mut self, id: InstanceId) -> Result<(), LimitExceeded> {
        match self.instance(id) {
            Ok(value) => self.result.values[id] = Some(value),
            Err(EvaluationStop::Failed(error)) => _ = self.result.errors.insert(id, error),
            Err(EvaluationStop::OperandFailed) => {}
            Err(EvaluationStop::Refused(exceeded)) => return Err(exceeded),
        }
        let equation = self.graph.instances[id].equation.map(|it| &self.definition.equations[it]);
        self.state.is_spoilt |= self.result.values[id].is_none()
            && equation.is_some_and(|it| it.uses_state || it.uses_locals);
        self.namer.finish(id);
        Ok(())
    }

    fn instance(&mut self, id: InstanceId) -> Result<AttributeValue, EvaluationStop> {
        let instance = &self.graph.instances[id];
        let Some(equation) = instance.equation.map(|it| &self.definition.equations[it]) else {
            let text = self.texts[self.graph.extents[instance.node].clone()].concat();
            let is_number = instance
                .name
                .is_some_and(|it| NUMBER_NAMES.contains(&self.definition.names[it].as_str()));
            let is_name =
                self.definition.grammar.name(self.graph.nodes[instance.node].symbol) == "id";
            return match AttributeValue::number(&text).filter(|_| is_number) {
                Some(number) => Ok(number),
                None if instance.name == Some(LEXVAL) && !is_name => {
                    Err(EvaluationStop::OperandFailed)
                }
                None => self.text(&text),
            };
        };
        if self.state.is_spoilt && (equation.uses_state || equation.uses_locals) {
            return Err(EvaluationStop::OperandFailed);
        }
        self.value(id, equation.value)
    }

    /// Returns the key under which the state has a variable of an instance's equation.
    fn key(&self, id: InstanceId, variable: Variable) -> (Option<usize>, Variable) {
        let is_global =
            matches!(variable, Variable::Named(name) if self.definition.globals.contains(&name));
        ((!is_global).then_some(self.graph.instances[id].site), variable)
    }

    pub fn load(
        &self,
        id: InstanceId,
        variable: Variable,
    ) -> Result<AttributeValue, EquationError> {
        self.state
            .variables
            .get(&self.key(id, variable))
            .copied()
            .ok_or(EquationError::Unset(variable))
    }

    pub fn store(&mut self, id: InstanceId, variable: Variable, value: AttributeValue) {
        self.state.variables.insert(self.key(id, variable), value);
    }

    pub fn spell(&mut self, value: AttributeValue) -> Result<String, EvaluationStop> {
        Ok(self.result.heap.spell_within(value, &mut self.budget)?)
    }

    /// The value of a part of an instance's equation.
    fn value(
        &mut self,
        id: InstanceId,
        expression: ExpressionId,
    ) -> Result<AttributeValue, EvaluationStop> {
        self.budget.spend(1)?;
        match with_enough_stack(|| self.unchecked(id, expression))? {
            long if long.handle().is_some() && self.result.heap.length(long) > MOST_CHARACTERS => {
                Err(EquationError::TooLong.into())
            }
            value => Ok(value),
        }
    }

    /// Like `value`, but does not count a step or check the length.
    fn unchecked(
        &mut self,
        id: InstanceId,
        expression: ExpressionId,
    ) -> Result<AttributeValue, EvaluationStop> {
        let graph = self.graph;
        Ok(match self.definition.expressions[expression] {
            SddExpression::Constant(value) => value,
            SddExpression::Text(ref text) | SddExpression::Word(ref text) => self.text(text)?,
            SddExpression::Variable(variable) => self.load(id, variable)?,
            SddExpression::Field(owner, ref name) => {
                let owner = self.value(id, owner)?;
                self.field(owner, name)?
            }
            SddExpression::Read(reference) => {
                let read = graph.find(graph.instances[id].site, reference);
                match (self.result.values[read], &graph.instances[read]) {
                    (Some(value), _) => value,
                    (None, token) if token.equation.is_none() => {
                        return Err(EquationError::NoLexval(graph.extents[token.node].start).into());
                    }
                    (None, _) => return Err(EvaluationStop::OperandFailed),
                }
            }
            SddExpression::Negate(operand) => operators::negate(self.value(id, operand)?)?,
            SddExpression::Not(operand) => {
                AttributeValue::Boolean(!truth("not", self.value(id, operand)?)?)
            }
            SddExpression::Binary(left, operator, right) => {
                let left = self.value(id, left)?;
                if matches!(operator, Operator::And | Operator::Or)
                    && truth(operator.spelling(), left)? == (operator == Operator::Or)
                {
                    return Ok(left);
                }
                let right = self.value(id, right)?;
                if let (AttributeValue::Integer(x), Operator::Divide, AttributeValue::Integer(y)) =
                    (left, operator, right)
                    && x.checked_rem(y).is_some_and(|remainder| remainder != 0)
                {
                    self.result.inexact.insert(id, (Some(left), operator, right));
                }
                operators::binary(left, operator, right, &mut self.result.heap, &mut self.budget)?
            }
            SddExpression::If(condition, then, otherwise) => {
                let holds = truth("if", self.value(id, condition)?)?;
                self.value(id, if holds { then } else { otherwise })?
            }
            SddExpression::Call(ref callee, ref arguments) => {
                let arguments = self.values(id, arguments)?;
                self.call((id, expression), callee, &arguments)?
            }
            SddExpression::Term(ref name, ref arguments) => {
                let arguments = self.values(id, arguments)?;
                self.result.heap.term(name, arguments)
            }
            SddExpression::Assign(variable, value) => {
                let value = self.value(id, value)?;
                self.store(id, variable, value);
                value
            }
            SddExpression::Effect(call) => self.effect(id, call)?,
            SddExpression::Check(condition, message) => self.check(id, condition, message)?,
            SddExpression::When(condition, then, otherwise) => {
                let holds = truth("if", self.value(id, condition)?)?;
                self.values(id, if holds { Some(then) } else { otherwise }.as_slice())?;
                AttributeValue::Boolean(holds)
            }
            SddExpression::Sequence(ref statements) => {
                self.values(id, statements)?;
                AttributeValue::Boolean(true)
            }
        })
    }

    /// Runs a call that is a statement. Its value is the call as a term.
    fn effect(
        &mut self,
        id: InstanceId,
        call: ExpressionId,
    ) -> Result<AttributeValue, EvaluationStop> {
        let (term, is_shown) = match &self.definition.expressions[call] {
            SddExpression::Call(callee, arguments) => {
                let arguments = self.values(id, arguments)?;
                let value = self.call((id, call), callee, &arguments)?;
                if matches!(callee.function, Function::Gen | Function::Label) {
                    self.emit(id, value)?;
                }
                (self.result.heap.term(&callee.name, arguments), true)
            }
            _ => (self.value(id, call)?, false),
        };
        let text = self.spell(term)?;
        self.result.output.effects.push((id, (text, is_shown)));
        Ok(term)
    }

    fn check(
        &mut self,
        id: InstanceId,
        condition: ExpressionId,
        message: Option<ExpressionId>,
    ) -> Result<AttributeValue, EvaluationStop> {
        let value = self.value(id, condition)?;
        if !truth("check", value)? {
            let equation =
                self.graph.instances[id].equation.map(|it| &self.definition.equations[it]);
            let text = match message {
                Some(message) => self.value(id, message).and_then(|message| self.spell(message))?,
                None => equation.map_or("", |it| it.text.trim_start_matches("check ")).into(),
            };
            self.result.failed_checks.entry(id).or_insert(text);
        }
        Ok(value)
    }

    fn values(
        &mut self,
        id: InstanceId,
        all: &[ExpressionId],
    ) -> Result<Vec<AttributeValue>, EvaluationStop> {
        all.iter().map(|&expression| self.value(id, expression)).collect()
    }

    pub fn text(&mut self, text: &str) -> Result<AttributeValue, EvaluationStop> {
        /// Copying a long text takes longer, so it counts as several steps.
        const BYTES_PER_STEP: usize = 64;
        self.budget.spend(text.len() / BYTES_PER_STEP)?;
        Ok(self.result.heap.text(text))
    }
}
