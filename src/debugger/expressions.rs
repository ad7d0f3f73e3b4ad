//! Evaluates an expression at one moment. It has UBL's syntax and arithmetic, but it changes nothing,
//! so it cannot call an act. Integers of two types may be mixed, and the wider type wins.

use std::ops::Range;

use ublc_source::{Sources, has_errors, nearest};
use ublc_uxn::StackName;

use super::values::{Value, ValueType};
use super::{Frame, Inspector, Target};
use crate::dialect::Dialect;
use crate::semantics::types::{self, BOOL, NATURAL, NULL, U8, U16};
use crate::semantics::{SymbolId, SymbolKind, fold};
use crate::syntax::ast::{Ast, Node, NodeId, Op, Prefix};
use crate::syntax::parse_expression;

/// The longest expression, in bytes. It bounds the depth of the recursion.
const LONGEST: usize = 1000;

pub struct Expression {
    ast: Ast,
    root: NodeId,
    sources: Sources,
}

/// The error is a sentence for the user.
type Evaluated = Result<Value, String>;

impl Expression {
    /// `grammar` is UBL's own.
    pub fn parse(text: &str, target: &Target, grammar: &Dialect) -> Result<Expression, String> {
        if text.len() > LONGEST {
            return Err(format!("an expression here may have at most {LONGEST} bytes"));
        }
        let (mut ast, mut sources, mut errors) = <(Ast, Sources, _)>::default();
        let file = sources
            .add("<expression>", &with_plain_labels(text.trim().trim_end_matches(';'), target));
        let root = parse_expression(&mut ast, &sources, file, grammar, &mut errors);
        match has_errors(&errors) {
            true => Err(errors.swap_remove(0).message),
            false => Ok(Expression { ast, root, sources }),
        }
    }
}

/// A label of Uxntal may hold `-` and `/`. So each label becomes `_label_N`, where N is its index.
fn with_plain_labels(text: &str, target: &Target) -> String {
    let labels = if target.ubl.is_none() { &target.assembly.labels[..] } else { &[] };
    let is_gap = |it: char| it.is_whitespace() || "()[]=!<>&*+".contains(it);
    let find = |word: &str| labels.iter().position(|label| *label.name == *word);
    let plain = |piece: &str| {
        let word = piece.trim_end_matches(is_gap);
        find(word).map_or(piece.into(), |index| format!("{LABEL}{index}{}", &piece[word.len()..]))
    };
    find(text).map_or_else(
        || text.split_inclusive(is_gap).map(plain).collect(),
        |it| format!("{LABEL}{it}"),
    )
}

const LABEL: &str = "_label_";

impl Inspector<'_> {
    pub fn evaluate(&self, expression: &Expression, frame: &Frame) -> Evaluated {
        Evaluator { at: self, frame, expression }.value(expression.root)
    }

    /// Evaluates a breakpoint's condition.
    pub(super) fn holds(&self, condition: &Expression) -> Result<bool, String> {
        let evaluator = Evaluator { at: self, frame: &self.top_frame(), expression: condition };
        Ok(evaluator.number(condition.root)? != 0)
    }
}

struct Evaluator<'e> {
    at: &'e Inspector<'e>,
    frame: &'e Frame,
    expression: &'e Expression,
}

fn typed(ty: types::TypeId, number: i64) -> Evaluated {
    Ok(Value::number(ValueType::Declared(ty), number))
}

impl Evaluator<'_> {
    fn text(&self, node: NodeId) -> &str {
        self.expression.sources.text(self.expression.ast.span(node))
    }

    fn fault(&self, node: NodeId, what: &str) -> String {
        let text = self.text(node);
        let label = self.label(text).map(|index| &*self.at.target.assembly.labels[index].name);
        format!("`{}` {what}", label.unwrap_or(text))
    }

    fn label(&self, name: &str) -> Option<usize> {
        let index = name.strip_prefix(LABEL)?.parse().ok()?;
        (self.at.target.ubl.is_none() && index < self.at.target.assembly.labels.len())
            .then_some(index)
    }

    fn number(&self, node: NodeId) -> Result<i64, String> {
        self.number_of(&self.value(node)?, node)
    }

    fn number_of(&self, value: &Value, node: NodeId) -> Result<i64, String> {
        self.at.number_of(value).ok_or_else(|| self.fault(node, "is a struct, and not a number"))
    }

    fn value(&self, node: NodeId) -> Evaluated {
        let ast = &self.expression.ast;
        ublc_source::stack::with_enough_stack(|| match ast[node] {
            Node::Integer(number) => typed(NATURAL, number),
            Node::Character(byte) => typed(NATURAL, byte.into()),
            Node::Boolean(truth) => typed(BOOL, truth.into()),
            Node::Null => typed(NULL, 0),
            Node::Name(_) | Node::Member { .. } if let Some(symbol) = self.symbol(node) => {
                let value = self.at.value_of(symbol, self.frame);
                value.ok_or_else(|| self.fault(node, "has no value that the debugger can read"))
            }
            Node::Name(name) => self.label_value(&ast[name]),
            Node::Member { base, name } => self.field(base, name),
            Node::Index { base, index } => self.element(base, self.number(index)?),
            Node::Slice { base, range }
                if let Node::Range { low, high, inclusive } = ast[range] =>
            {
                self.slice(
                    base,
                    self.number(low)?..self.number(high)?.saturating_add(inclusive.into()),
                )
            }
            Node::Conditional { test, then, otherwise } => {
                self.value(if self.number(test)? != 0 { then } else { otherwise })
            }
            Node::Unary { op, operand } => self.unary(op, operand),
            Node::Binary { op, left, right } => self.binary(op, left, right),
            Node::Cast { value, ty } => Ok(self.convert(self.number(value)?, self.ty(ty)?)),
            Node::Sizeof { ty } => typed(NATURAL, self.at.size_of(&self.ty(ty)?).into()),
            Node::Call { callee, arguments } => match ast[arguments] {
                [array] if self.text(callee) == "len" => {
                    let length = self.at.length(&self.value(array)?);
                    typed(
                        NATURAL,
                        length
                            .ok_or_else(|| self.fault(array, "is not an array or a slice"))?
                            .into(),
                    )
                }
                _ => {
                    Err("the debugger cannot call an act, because that could change the run".into())
                }
            },
            _ => Err(self.fault(node, "cannot be evaluated here")),
        })
    }

    /// Finds the declaration of a name, of a module's item or of an enum's member.
    fn symbol(&self, node: NodeId) -> Option<SymbolId> {
        let index = self.at.target.ubl.as_ref()?.index;
        match self.expression.ast[node] {
            Node::Member { base, name } | Node::NamedType { module: Some(base), name } => {
                index.member(self.symbol(base)?, self.text(name))
            }
            Node::Name(_) | Node::Identifier(_) | Node::NamedType { .. } => {
                let (name, mut locals) = (self.text(node), self.at.names_in_scope(self.frame));
                let local = locals.rfind(|&it| index.sources.text(index.ast.span(it)) == name);
                local
                    .map(|it| index.declared_by(it))
                    .or_else(|| index.item(self.at.file_of(self.frame)?, name))
            }
            _ => None,
        }
    }

    /// A label of data stands for that data, and any other for its address.
    fn label_value(&self, name: &str) -> Evaluated {
        let Some(label) = self.label(name).map(|index| &self.at.target.assembly.labels[index])
        else {
            let known = [self.at.locals(self.frame), self.at.globals(self.frame)].concat();
            let advice = nearest(name, known.iter().map(|it| &*it.name));
            let advice = advice.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
            return Err(format!("no `{name}` is in scope here{advice}"));
        };
        self.at.data_at(label).map_or(typed(U16, label.address.into()), Ok)
    }

    fn dereference(&self, pointer: &Value, node: NodeId) -> Evaluated {
        match self.at.dereference(pointer) {
            Some(target) if target.address() == Some(0) => Err(self.fault(node, "is null")),
            target => target.ok_or_else(|| self.fault(node, "is not a pointer")),
        }
    }

    fn field(&self, base: NodeId, name: NodeId) -> Evaluated {
        let missing = || self.fault(base, &format!("has no `{}`", self.text(name)));
        let kind =
            self.symbol(base).zip(self.at.target.ubl.as_ref()).map(|(it, ubl)| ubl.index.kind(it));
        if kind.is_some_and(|kind| !kind.is_value()) {
            return Err(missing());
        }
        let mut whole = self.value(base)?;
        if self.at.pointee(&whole.ty).is_some() {
            whole = self.dereference(&whole, base)?;
        }
        let found = self.at.fields(&whole).into_iter().find(|field| field.0 == self.text(name));
        found.map(|field| field.1).ok_or_else(missing)
    }

    fn element(&self, base: NodeId, index: i64) -> Evaluated {
        let stack = [("wst", StackName::Working), ("rst", StackName::Return)].into_iter();
        if let Some((_, name)) =
            stack.into_iter().find(|it| it.0 == self.text(base) && self.symbol(base).is_none())
        {
            let bytes = self.at.machine.stack(name).contents();
            let byte = usize::try_from(index).ok().and_then(|index| bytes.iter().rev().nth(index));
            return typed(U8, (*byte.ok_or_else(|| self.fault(base, "has too few bytes"))?).into());
        }
        self.element_of(base, index..index.saturating_add(1), &format!("element {index}"))
    }

    /// Returns the first of some elements, which `what` names.
    fn element_of(&self, base: NodeId, range: Range<i64>, what: &str) -> Evaluated {
        let whole = self.value(base)?;
        let first = match self.at.elements(&whole) {
            Some((length, first)) if range.start >= 0 && range.end <= length.into() => first,
            Some((length, _)) => {
                return Err(self.fault(base, &format!("has no {what}; its length is {length}")));
            }
            None => self.dereference(&whole, base)?,
        };
        let offset = (range.start as u16).wrapping_mul(self.at.size_of(&first.ty));
        self.at
            .part(&first, first.ty.clone(), offset)
            .ok_or_else(|| self.fault(base, "is not in memory"))
    }

    fn slice(&self, base: NodeId, range: Range<i64>) -> Evaluated {
        let what = format!("range {range:?}");
        let length = u16::try_from(range.end.saturating_sub(range.start))
            .map_err(|_| self.fault(base, &format!("has no {what}")))?;
        let first = self.element_of(base, range, &what)?;
        Ok(Value { ty: ValueType::Array(length, first.ty.into()), ..first })
    }

    fn unary(&self, op: Prefix, operand: NodeId) -> Evaluated {
        let value = self.value(operand)?;
        match op {
            Prefix::Dereference => self.dereference(&value, operand),
            Prefix::AddressOf => {
                let address =
                    value.address().ok_or_else(|| self.fault(operand, "has no address"))?;
                Ok(Value::number(ValueType::Pointer(value.ty.into()), address.into()))
            }
            Prefix::Not => typed(BOOL, (self.number_of(&value, operand)? == 0).into()),
            Prefix::Negate => {
                Ok(self.convert(self.number_of(&value, operand)?.wrapping_neg(), value.ty))
            }
            Prefix::Complement => Ok(self.convert(!self.number_of(&value, operand)?, value.ty)),
        }
    }

    fn binary(&self, op: Op, left: NodeId, right: NodeId) -> Evaluated {
        if let Op::And | Op::Or = op {
            let is_decided = (self.number(left)? != 0) == (op == Op::Or);
            return typed(
                BOOL,
                if is_decided { op == Op::Or } else { self.number(right)? != 0 }.into(),
            );
        }
        let (a, b) = (self.value(left)?, self.value(right)?);
        let (x, mut y) = (self.number_of(&a, left)?, self.number_of(&b, right)?);
        let stride =
            |value: &Value| self.at.pointee(&value.ty).map(|it| i64::from(self.at.size_of(&it)));
        let ty = match (op, stride(&a), stride(&b)) {
            _ if op.is_comparison() => ValueType::Declared(BOOL),
            (Op::Subtract, Some(stride), Some(_)) => {
                return typed(U16, ((x - y) & 0xffff) / stride.max(1));
            }
            (Op::Add | Op::Subtract, Some(stride), None) => {
                y = y.wrapping_mul(stride);
                a.ty
            }
            _ => {
                let integer = |value: &Value| match value.ty {
                    ValueType::Declared(id) if types::is_integer(id) => Some(id),
                    _ => None,
                };
                let all =
                    [integer(&b).filter(|_| !op.is_shift()), integer(&a)].into_iter().flatten();
                ValueType::Declared(
                    all.max_by_key(|&id| self.at.target.types().size_of(id)).unwrap_or(NATURAL),
                )
            }
        };
        let number = match op {
            Op::Divide if y == 0 => Some(0),
            Op::Remainder if y == 0 => Some(x),
            _ if let ValueType::Declared(id) = ty
                && types::is_integer(id) =>
            {
                fold::typed(op, id, x, if op.is_shift() { y & types::longest_shift(id) } else { y })
            }
            _ => fold::exact(op, Some(x), Some(y)),
        };
        Ok(self.convert(number.ok_or("the result does not fit in 64 bits")?, ty))
    }

    fn convert(&self, number: i64, ty: ValueType) -> Value {
        let number = match ty {
            ValueType::Declared(id) if types::is_number(id) || id == BOOL => {
                fold::convert(number, id)
            }
            _ => number & if self.at.size_of(&ty) == 1 { 0xff } else { 0xffff },
        };
        Value::number(ty, number)
    }

    fn ty(&self, node: NodeId) -> Result<ValueType, String> {
        let declared = || {
            let (index, symbol) = (self.at.target.ubl.as_ref()?.index, self.symbol(node)?);
            let is_type = matches!(index.kind(symbol), SymbolKind::Struct(_) | SymbolKind::Enum(_));
            index.type_of(symbol).filter(|_| is_type)
        };
        match self.expression.ast[node] {
            Node::PrimitiveType(primitive) => Ok(ValueType::Declared(types::primitive(primitive))),
            Node::PointerType { target } => Ok(ValueType::Pointer(self.ty(target)?.into())),
            _ => declared()
                .map(ValueType::Declared)
                .ok_or_else(|| self.fault(node, "is not a type that the debugger knows")),
        }
    }
}
