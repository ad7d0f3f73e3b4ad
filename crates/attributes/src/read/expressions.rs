//! Parses expressions by precedence climbing. The operators have the precedence that they have in a
//! `.sdd`.

use ublc_source::stack::with_enough_stack;
use ublc_source::{Diagnostic, Span};

use super::parser::{Parsed, Parser};
use super::syntax::{Expression, ExpressionId, ExpressionKind};
use super::tokens::TokenKind;
use crate::notation::{Level, Operator, unquoted};

/// The later stages recurse over an expression, so its depth has a limit.
const MOST_DEPTH: usize = 200;

/// An infix operator, its level, and the level of its right operand.
fn infix(word: &str) -> Option<(Operator, Level, Level)> {
    let comparison = |operator| (operator, Level::Comparison, Level::Join);
    let product = |operator| (operator, Level::Product, Level::Sign);
    Some(match word {
        "or" => (Operator::Or, Level::Or, Level::And),
        "and" => (Operator::And, Level::And, Level::Not),
        "==" => comparison(Operator::Equal),
        "!=" => comparison(Operator::Unequal),
        "<" => comparison(Operator::Less),
        "<=" => comparison(Operator::AtMost),
        ">" => comparison(Operator::Greater),
        ">=" => comparison(Operator::AtLeast),
        "++" => (Operator::Join, Level::Join, Level::Sum),
        "||" => (Operator::Bars, Level::Join, Level::Sum),
        "+" => (Operator::Add, Level::Sum, Level::Product),
        "-" => (Operator::Subtract, Level::Sum, Level::Product),
        "*" => product(Operator::Multiply),
        "/" => product(Operator::Divide),
        "div" => product(Operator::Quotient),
        "%" => product(Operator::Remainder),
        _ => return None,
    })
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<ExpressionId> {
        self.operand(Level::Conditional)
    }

    fn add(&mut self, start: Span, kind: ExpressionKind) -> ExpressionId {
        self.syntax.expressions.push(Expression { span: self.since(start), kind })
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth <= MOST_DEPTH {
            return Ok(());
        }
        let message = format!("this expression has more than {MOST_DEPTH} levels");
        Err(Diagnostic::error("rules-too-large", self.here(), message).into())
    }

    /// Parses an expression whose operators all have at least this level.
    fn operand(&mut self, lowest: Level) -> Parsed<ExpressionId> {
        // Asking for stack is slow beside the rest of a level, and a few levels need little.
        const LEVELS_BETWEEN_REQUESTS: usize = 8;
        let outer = self.depth;
        self.deepen()?;
        let operand = match self.depth < LEVELS_BETWEEN_REQUESTS {
            true => self.climb(lowest),
            false => with_enough_stack(|| self.climb(lowest)),
        };
        self.depth = outer;
        operand
    }

    fn climb(&mut self, lowest: Level) -> Parsed<ExpressionId> {
        let start = self.here();
        let mut left = self.prefixed(lowest)?;
        loop {
            let word = match self.peek() {
                // At the start of a line, `%` begins a declaration.
                TokenKind::Mark("%") if self.starts_line() => break,
                TokenKind::Mark(mark) => mark,
                TokenKind::Name => self.word(),
                _ => break,
            };
            let kind = match infix(word) {
                Some((operator, level, right)) if level >= lowest => {
                    self.take();
                    ExpressionKind::Binary(left, operator, self.operand(right)?)
                }
                None if word == "is" && lowest <= Level::Comparison => {
                    self.take();
                    ExpressionKind::Is(left, self.alternatives("a kind of node or a constant")?)
                }
                None if word == "?" && lowest == Level::Conditional => {
                    self.take();
                    let then = self.expression()?;
                    self.expect(":")?;
                    ExpressionKind::If(left, then, self.expression()?)
                }
                _ => break,
            };
            left = self.add(start, kind);
            self.deepen()?;
        }
        Ok(left)
    }

    fn prefixed(&mut self, lowest: Level) -> Parsed<ExpressionId> {
        let start = self.here();
        let kind = match self.peek() {
            TokenKind::Mark("if") if lowest == Level::Conditional => {
                self.take();
                let condition = self.expression()?;
                self.expect("then")?;
                let then = self.expression()?;
                self.expect("else")?;
                ExpressionKind::If(condition, then, self.expression()?)
            }
            TokenKind::Mark("not") if lowest <= Level::Not => {
                self.take();
                ExpressionKind::Not(self.operand(Level::Not)?)
            }
            TokenKind::Mark("if" | "not") => {
                let error = self.unexpected("an operand");
                return Err(error.help("put this part in parentheses").into());
            }
            TokenKind::Mark("-") => {
                self.take();
                ExpressionKind::Negate(self.operand(Level::Sign)?)
            }
            _ => return self.postfixed(),
        };
        Ok(self.add(start, kind))
    }

    fn postfixed(&mut self) -> Parsed<ExpressionId> {
        let start = self.here();
        let mut base = self.primary()?;
        loop {
            let kind = if self.peek() == TokenKind::Field {
                ExpressionKind::Attribute(base, self.attribute_name())
            } else if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                ExpressionKind::Index(base, index)
            } else {
                return Ok(base);
            };
            base = self.add(start, kind);
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Parsed<ExpressionId> {
        let start = self.here();
        let kind = match self.peek() {
            TokenKind::Name | TokenKind::Mark("then") => {
                self.take();
                let kind = match self.eat("(") {
                    true => ExpressionKind::Call(start, self.arguments()?),
                    false => ExpressionKind::Name,
                };
                return Ok(self.add(start, kind));
            }
            TokenKind::Mark("(") => {
                self.take();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(inner);
            }
            TokenKind::Number => match self.word().parse() {
                Ok(number) => ExpressionKind::Integer(number),
                Err(_) => return Err(self.unexpected("a whole number of at most 63 bits")),
            },
            TokenKind::String => ExpressionKind::Text(unquoted(self.word())),
            _ => return Err(self.unexpected("an expression")),
        };
        self.take();
        Ok(self.add(start, kind))
    }

    fn arguments(&mut self) -> Parsed<Vec<ExpressionId>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }
}
