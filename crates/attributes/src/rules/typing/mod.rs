//! Looks up the names in a statement, checks its types, and turns its expressions into [`Term`]s. It
//! does so for one kind of node at a time, because each kind has its own fields.
//!
//! A `%fun` is expanded where it is called, with its arguments passed by name. So its parameters need
//! no types, and it reads an argument only if it uses it.

use index_vec::IndexVec;
use ublc_source::stack::with_enough_stack;
use ublc_source::{Diagnostic, Span};

use super::terms::*;
use super::{AttributeId, Rules};
use crate::notation::{AttributeKind, Operator};
use crate::read::syntax::{ExpressionId, ExpressionKind, ProductionId, StatementId, StatementKind};
use crate::signature::{Function, Kinds, Shape};
use crate::values::Value;

mod calls;
mod statements;

pub use calls::BUILT_IN_FUNCTIONS;

/// The limit on the terms of a statement, with its functions expanded. Each function can double them.
const MOST_TERMS: u32 = 10_000;

type Checked<T = Typed> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy)]
struct Typed {
    term: TermId,
    ty: Type,
    /// For a node or a list of nodes: the kinds that it can have, if they are known.
    kinds: Option<Kinds>,
    may_be_none: bool,
    /// The number of terms in it. One that is shared counts each time.
    size: u32,
    span: Span,
}

/// The function whose body is being expanded.
struct Expansion<'a> {
    function: usize,
    arguments: &'a [Typed],
    caller: Option<&'a Expansion<'a>>,
}

type Scope<'a> = Option<&'a Expansion<'a>>;

pub struct Typer<'r> {
    rules: &'r Rules,
    kind: usize,
    /// The head of the current production.
    head: Kinds,
    pub terms: IndexVec<TermId, Term>,
    /// Where the terms of the current statement start.
    first_term: usize,
    /// The first list that the statement indexes with `i`, and its first mention of `i`.
    list: Option<TermId>,
    position: Option<Span>,
    /// Set when a term would differ for another kind of node.
    pub depends_on_kind: bool,
    /// The `%fun` of each call so far.
    called: Vec<usize>,
}

impl<'r> Typer<'r> {
    pub fn new(rules: &'r Rules, kind: usize) -> Typer<'r> {
        let (head, first_term, list, position, depends_on_kind, called) = Default::default();
        // Few routines have more terms than this.
        let terms = IndexVec::with_capacity(256);
        Typer { rules, kind, head, terms, first_term, list, position, depends_on_kind, called }
    }

    #[inline]
    fn add(&mut self, term: Term, ty: Type, parts: &[Typed], span: Span) -> Checked {
        let size = parts.iter().map(|part| part.size).sum::<u32>() + 1;
        if size.max((self.terms.len() - self.first_term) as u32) > MOST_TERMS {
            return Err(self
                .rules
                .too_many(span, MOST_TERMS as usize, "terms in a statement")
                .into());
        }
        Ok(Typed { term: self.terms.push(term), ty, kinds: None, may_be_none: true, size, span })
    }

    fn constant(&mut self, value: Value, ty: Type, span: Span) -> Checked {
        self.add(Term::Literal(Literal::Value(value)), ty, &[], span)
    }

    #[inline]
    fn require(&self, typed: Typed, wanted: Type) -> Checked {
        match wanted.accepts(typed.ty) {
            true => Ok(typed),
            false => Err(self.rules.mismatch(typed.span, wanted, typed.ty)),
        }
    }

    fn expect(&mut self, expression: ExpressionId, wanted: Type, scope: Scope) -> Checked {
        let typed = self.expression(expression, scope)?;
        self.require(typed, wanted)
    }

    fn expression(&mut self, id: ExpressionId, scope: Scope) -> Checked {
        let expression = &self.rules.syntax.expressions[id];
        let span = expression.span;
        match expression.kind {
            ExpressionKind::Name => self.name(span, scope),
            ExpressionKind::Integer(value) => {
                self.add(Term::Literal(Literal::Integer(value)), Type::INT, &[], span)
            }
            ExpressionKind::Text(ref text) => {
                self.add(Term::Literal(Literal::Text(text.clone())), Type::TEXT, &[], span)
            }
            ref compound => with_enough_stack(|| self.compound(compound, span, scope)),
        }
    }

    fn compound(&mut self, kind: &ExpressionKind, span: Span, scope: Scope) -> Checked {
        match *kind {
            ExpressionKind::Attribute(base, name) => {
                let base = self.expression(base, scope)?;
                self.read(base, name, span)
            }
            ExpressionKind::Index(list, index) => {
                let list = self.expect(list, Type::NODE.list(), scope)?;
                let index = self.expect(index, Type::INT, scope)?;
                if matches!(self.terms[index.term], Term::Position) {
                    self.list.get_or_insert(list.term);
                }
                let element = Term::Binary(Binary::Element, list.term, index.term);
                let element = self.add(element, Type::NODE, &[list, index], span)?;
                let may_be_none = !matches!(self.terms[index.term], Term::Position);
                Ok(Typed { kinds: list.kinds, may_be_none, ..element })
            }
            ExpressionKind::Call(name, ref arguments) => {
                let arguments = self.arguments(arguments, scope)?;
                self.call(name, &arguments, span, scope)
            }
            ExpressionKind::Not(operand) => {
                let operand = self.expect(operand, Type::BOOL, scope)?;
                self.add(Term::Not(operand.term), Type::BOOL, &[operand], span)
            }
            ExpressionKind::Negate(operand) => {
                let operand = self.expect(operand, Type::INT, scope)?;
                if let Term::Literal(Literal::Integer(value)) = self.terms[operand.term] {
                    return self.add(Term::Literal(Literal::Integer(-value)), Type::INT, &[], span);
                }
                let zero = self.add(Term::Literal(Literal::Integer(0)), Type::INT, &[], span)?;
                self.binary(zero, Operator::Subtract, operand, span)
            }
            ExpressionKind::Binary(left, operator, right) => {
                let (left, right) = (self.expression(left, scope)?, self.expression(right, scope)?);
                self.binary(left, operator, right, span)
            }
            ExpressionKind::If(condition, then, otherwise) => {
                let condition = self.expect(condition, Type::BOOL, scope)?;
                let (then, otherwise) =
                    (self.expression(then, scope)?, self.expression(otherwise, scope)?);
                let (term, ty) = (
                    Term::If(condition.term, then.term, otherwise.term),
                    self.common(then, otherwise)?,
                );
                self.add(term, ty, &[condition, then, otherwise], span)
            }
            ExpressionKind::Is(value, ref names) => {
                let value = self.expression(value, scope)?;
                self.among(value, names, span)
            }
            ExpressionKind::Name | ExpressionKind::Integer(_) | ExpressionKind::Text(_) => {
                unreachable!("these have no parts")
            }
        }
    }

    fn name(&mut self, span: Span, scope: Scope) -> Checked {
        let (rules, name) = (self.rules, self.rules.text(span));
        let parameters =
            scope.map_or(&[][..], |it| &rules.syntax.functions[it.function].parameters);
        if let Some((at, scope)) =
            parameters.iter().position(|&it| rules.text(it) == name).zip(scope)
        {
            return Ok(scope.arguments[at]);
        } else if scope.is_none()
            && let Some(part) = self.part(name, span)?
        {
            return Ok(part);
        }
        match rules.constants.get(name) {
            Some(&(ty, value)) => self.constant(value, ty, span),
            None if scope.is_some() => Err(rules.unknown_in_function(span, parameters)),
            None => Err(rules.unknown_in_production(span, self.kind)),
        }
    }

    /// A name that the production gives.
    fn part(&mut self, name: &str, span: Span) -> Checked<Option<Typed>> {
        let (rules, kind) = (self.rules, &self.rules.signature.kinds[self.kind]);
        let (term, ty, kinds, may_be_none) = match (name, kind.field(name)) {
            ("this", _) => (Term::This, Type::NODE, Some(self.head), false),
            ("children", _) => (Term::Children, Type::NODE.list(), None, true),
            ("i", _) => {
                self.position.get_or_insert(span);
                (Term::Position, Type::INT, None, false)
            }
            (_, None) => return Ok(None),
            (_, Some(index)) => {
                self.depends_on_kind = true;
                let (field, term) = (&kind.fields[index], Term::Field(index as u8));
                let kinds = || Some(rules.sorts[field.sort]);
                match field.shape {
                    Shape::Child => (term, Type::NODE, kinds(), false),
                    Shape::OptionalChild => (term, Type::NODE, kinds(), true),
                    Shape::Children => (term, Type::NODE.list(), kinds(), false),
                    Shape::Value => (term, rules.type_named(field.sort), None, true),
                    Shape::Intrinsic => return Ok(None),
                }
            }
        };
        Ok(Some(Typed { kinds, may_be_none, ..self.add(term, ty, &[], span)? }))
    }

    fn read(&mut self, base: Typed, name: Span, span: Span) -> Checked {
        let rules = self.rules;
        self.require(base, Type { is_list: base.ty.is_list, ..Type::NODE })?;
        let id = rules.attribute(rules.text(name)).ok_or_else(|| rules.unknown_attribute(name))?;
        let attribute = &rules.attributes[id];
        if let Some(kinds) = base.kinds.filter(|&kinds| !kinds.meets(attribute.nodes)) {
            return Err(rules.lacks_attribute(name, kinds, attribute));
        }
        let is_sure =
            !base.may_be_none && base.kinds.is_some_and(|it| attribute.nodes.includes(it));
        if !is_sure && attribute.default.is_none() {
            return Err(rules.needs_default(span, attribute));
        }
        match base.ty.is_list {
            true => self.add(Term::Gather(base.term, id), attribute.ty.list(), &[base], span),
            false => self.add(Term::Read(base.term, id), attribute.ty, &[base], span),
        }
    }

    /// The one type of two operands or two branches.
    fn common(&self, left: Typed, right: Typed) -> Checked<Type> {
        if left.ty.is_list {
            Err(self.rules.wrong_type(left.span, "one value", left.ty))
        } else if right.ty.accepts(left.ty) {
            Ok(right.ty)
        } else {
            self.require(right, left.ty).map(|_| left.ty)
        }
    }

    fn binary(&mut self, left: Typed, operator: Operator, right: Typed, span: Span) -> Checked {
        use Operator::*;
        let (a, b) = (left.term, right.term);
        let (term, operands, result) = match operator {
            And => (Term::And(a, b), Type::BOOL, Type::BOOL),
            Or => (Term::Or(a, b), Type::BOOL, Type::BOOL),
            Bars if left.ty == Type::BOOL && right.ty == Type::BOOL => {
                (Term::Or(a, b), Type::BOOL, Type::BOOL)
            }
            Join | Bars => {
                let (left, right) = (self.as_text(left)?, self.as_text(right)?);
                let join = Term::Binary(Binary::Join, left.term, right.term);
                return self.add(join, Type::TEXT, &[left, right], span);
            }
            Equal => (Term::Equal(a, b), self.common(left, right)?, Type::BOOL),
            Unequal => {
                let equal = self.binary(left, Equal, right, span)?;
                return self.add(Term::Not(equal.term), Type::BOOL, &[equal], span);
            }
            Less | AtMost | Greater | AtLeast => {
                (Term::Binary(Binary::Integer(operator), a, b), Type::INT, Type::BOOL)
            }
            _ => (Term::Binary(Binary::Integer(operator), a, b), Type::INT, Type::INT),
        };
        self.add(
            term,
            result,
            &[self.require(left, operands)?, self.require(right, operands)?],
            span,
        )
    }

    fn as_text(&mut self, value: Typed) -> Checked {
        match self.common(value, value)? {
            Type::TEXT => Ok(value),
            ty => self.add(
                Term::Unary(Unary::Spell(ty), value.term),
                Type::TEXT,
                &[value],
                value.span,
            ),
        }
    }

    fn among(&mut self, value: Typed, names: &[Span], span: Span) -> Checked {
        let rules = self.rules;
        if value.ty == Type::NODE {
            let kinds = rules.kinds_named(names)?;
            if matches!(self.terms[value.term], Term::This) {
                self.depends_on_kind = true;
                return self.constant(kinds.contains(self.kind).into(), Type::BOOL, span);
            }
            let kind = self.add(Term::Unary(Unary::Kind, value.term), Type::INT, &[value], span)?;
            return self.add(Term::Among(kind.term, kinds.0), Type::BOOL, &[kind], span);
        }
        let mut set = 0;
        for &name in names {
            match rules.constants.get(rules.text(name)) {
                Some(&(ty, member)) if value.ty.accepts(ty) => set |= 1 << member.0,
                Some(&(ty, _)) => {
                    return Err(rules.wrong_type(name, &rules.describe(value.ty), ty));
                }
                None => return Err(rules.unknown("constant", name, rules.constant_names())),
            }
        }
        self.add(Term::Among(value.term, set), Type::BOOL, &[value], span)
    }
}
