//! Writes an equation as text. The caller names its attributes and variables, since a transformation
//! moves them to other symbols.

use ublc_attributes::notation::Level;
use ublc_source::stack::with_enough_stack;

use crate::print::quoted;
use crate::sdd::definition::{Equation, ExpressionId, Operator, Sdd, SddExpression, Variable};
use crate::sdd::value::Heap;

pub fn statement(
    definition: &Sdd,
    equation: &Equation,
    name: &dyn Fn(Variable) -> String,
) -> String {
    let value = Speller { definition, name }.spell(equation.value, Level::Conditional);
    match equation.target() {
        Some(target) => format!("{} = {value}", name(Variable::Attribute(target))),
        None => value,
    }
}

struct Speller<'a> {
    definition: &'a Sdd,
    name: &'a dyn Fn(Variable) -> String,
}

impl Speller<'_> {
    /// Adds parentheses if the expression binds less tightly than `least`.
    fn spell(&self, id: ExpressionId, least: Level) -> String {
        let (text, level) = with_enough_stack(|| self.bare(id));
        if level < least { format!("({text})") } else { text }
    }

    fn list(&self, all: &[ExpressionId], separator: &str) -> String {
        all.iter().map(|&it| self.spell(it, Level::Conditional)).collect::<Vec<_>>().join(separator)
    }

    fn bare(&self, id: ExpressionId) -> (String, Level) {
        let whole = |id| self.spell(id, Level::Conditional);
        let branch = |id| match self.definition.expressions[id] {
            SddExpression::Sequence(_) => whole(id),
            _ => format!("{{ {} }}", whole(id)),
        };
        let text = match self.definition.expressions[id] {
            SddExpression::Constant(value) => Heap::default().spell(value),
            SddExpression::Text(ref text) => quoted(text, '"'),
            SddExpression::Word(ref word) => word.clone(),
            SddExpression::Read(reference) => (self.name)(Variable::Attribute(reference)),
            SddExpression::Variable(variable) => (self.name)(variable),
            SddExpression::Field(owner, ref field) => {
                format!("{}.{field}", self.spell(owner, Level::Primary))
            }
            SddExpression::Negate(it) => {
                return (format!("-{}", self.spell(it, Level::Sign)), Level::Sign);
            }
            SddExpression::Not(it) => {
                return (format!("not {}", self.spell(it, Level::Not)), Level::Not);
            }
            SddExpression::Binary(left, operator, right) => {
                let [level, left_level, right_level] = levels(operator);
                let (left, right) = (self.spell(left, left_level), self.spell(right, right_level));
                return (format!("{left} {} {right}", operator.spelling()), level);
            }
            SddExpression::If(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(whole);
                return (
                    format!("if {condition} then {then} else {otherwise}"),
                    Level::Conditional,
                );
            }
            SddExpression::Call(ref callee, ref arguments) => {
                format!("{}({})", callee.name, self.list(arguments, ", "))
            }
            SddExpression::Term(ref name, ref arguments) => {
                format!("{name}({})", self.list(arguments, ", "))
            }
            SddExpression::Assign(variable, value) => {
                format!("{} = {}", (self.name)(variable), whole(value))
            }
            SddExpression::Effect(call) => whole(call),
            SddExpression::Check(condition, message) => {
                format!(
                    "check {}{}",
                    whole(condition),
                    message.map_or(String::new(), |it| format!(", {}", whole(it)))
                )
            }
            SddExpression::When(condition, then, otherwise) => {
                let otherwise =
                    otherwise.map_or(String::new(), |it| format!(" else {}", branch(it)));
                format!("if ({}) {}{otherwise}", whole(condition), branch(then))
            }
            SddExpression::Sequence(ref statements) => {
                format!("{{ {} }}", self.list(statements, "; "))
            }
        };
        (text, Level::Primary)
    }
}

/// The level of an operation, and the least levels of its left and right operands.
fn levels(operator: Operator) -> [Level; 3] {
    use Operator::*;
    match operator {
        Power => [Level::Sign, Level::Primary, Level::Sign],
        Multiply | Divide | Quotient | Remainder => [Level::Product, Level::Product, Level::Sign],
        Add | Subtract => [Level::Sum, Level::Sum, Level::Product],
        Join | Bars => [Level::Join, Level::Join, Level::Sum],
        Equal | Unequal | Less | AtMost | Greater | AtLeast => {
            [Level::Comparison, Level::Join, Level::Join]
        }
        And => [Level::And, Level::And, Level::Not],
        Or => [Level::Or, Level::Or, Level::And],
    }
}
