//! Checks guards, equations, checks and defaults.

use rustc_hash::FxHashSet;

use super::*;
use crate::read::on_one_line;

impl Typer<'_> {
    fn begin(&mut self, production: ProductionId) {
        (self.head, self.first_term) = (self.rules.heads[production], self.terms.len());
        (self.list, self.position) = (None, None);
    }

    fn refuse_position(&self) -> Checked<()> {
        self.position.map_or(Ok(()), |span| Err(self.rules.stray_position(span)))
    }

    /// Checks the default of an attribute.
    pub fn literal(&mut self, expression: ExpressionId, ty: Type) -> Checked<Literal> {
        let typed = self.expect(expression, ty, None)?;
        match &self.terms[typed.term] {
            Term::Literal(literal) => Ok(literal.clone()),
            _ => Err(self.rules.not_a_literal(typed.span)),
        }
    }

    pub fn guard(&mut self, production: ProductionId) -> Checked<Option<TermId>> {
        let Some(guard) = self.rules.syntax.productions[production].guard else { return Ok(None) };
        self.begin(production);
        let guard = self.expect(guard, Type::BOOL, None)?;
        self.refuse_position().map(|()| Some(guard.term))
    }

    /// Checks an equation for `defined`, and returns its value.
    pub fn equation(&mut self, id: StatementId, defined: AttributeId) -> Checked<TermId> {
        let (rules, statement) = (self.rules, &self.rules.syntax.statements[id]);
        let StatementKind::Equation { node, is_each, attribute: name, value } = statement.kind
        else {
            unreachable!("only an equation defines an attribute")
        };
        self.begin(statement.production);
        let depends_on_kind = self.depends_on_kind;
        let (attribute, target) = (&rules.attributes[defined], self.part(rules.text(node), node)?);
        // The target chooses the routine, and is no part of its code.
        self.depends_on_kind = depends_on_kind;
        let target = target.ok_or_else(|| rules.unknown_in_production(node, self.kind))?;
        let (Some(kinds), is_head) = (target.kinds, rules.text(node) == "this") else {
            return Err(rules.not_a_target(node));
        };
        let flow = if is_head { AttributeKind::Synthesized } else { AttributeKind::Inherited };
        if is_each != target.ty.is_list {
            return Err(rules.wrong_target(node, name, is_each));
        } else if attribute.kind != flow {
            return Err(rules.wrong_direction(node.hull(name), attribute));
        } else if !kinds.meets(attribute.nodes) {
            return Err(rules.lacks_attribute(name, kinds, attribute));
        }
        let value = self.expect(value, attribute.ty, None)?.term;
        if is_each { Ok(value) } else { self.refuse_position().map(|()| value) }
    }

    pub fn check(&mut self, id: StatementId) -> Checked<TypedCheck> {
        let statement = &self.rules.syntax.statements[id];
        let StatementKind::Check { condition, message } = statement.kind else {
            unreachable!("the list of checks has no equation")
        };
        self.begin(statement.production);
        let condition = self.expect(condition, Type::BOOL, None)?;
        let (complaint, arguments) = match message {
            Some(message) => self.complaint(message)?,
            None => {
                let text = format!("`{}` fails", on_one_line(self.rules.text(statement.span)));
                let text =
                    self.add(Term::Literal(Literal::Text(text)), Type::TEXT, &[], statement.span)?;
                (Complaint::Error, vec![text.term, self.terms.push(Term::This)])
            }
        };
        if self.list.is_none() {
            self.refuse_position()?;
        }
        Ok(TypedCheck { condition: condition.term, complaint, arguments, list: self.list })
    }

    fn complaint(&mut self, message: ExpressionId) -> Checked<(Complaint, Vec<TermId>)> {
        let (rules, expression) = (self.rules, &self.rules.syntax.expressions[message]);
        let (word, arguments) = match &expression.kind {
            ExpressionKind::Call(name, arguments) => (rules.text(*name), &arguments[..]),
            _ => ("", &[][..]),
        };
        let (complaint, given) = match word {
            "error" => (Complaint::Error, self.arguments(arguments, None)?),
            "warning" => (Complaint::Warning, self.arguments(arguments, None)?),
            _ if let Some(index) = rules.message(message) => {
                let given = self.arguments(arguments, None)?;
                let passed =
                    self.passed(&rules.signature.messages[index], &given, expression.span)?;
                return Ok((Complaint::Message(index as u16), passed));
            }
            _ => (Complaint::Error, vec![self.expression(message, None)?]),
        };
        let (text, place) = match given[..] {
            [text] => (text, self.terms.push(Term::This)),
            [text, place] => (text, self.require(place, Type::NODE)?.term),
            _ => {
                return Err(rules.argument_count(
                    expression.span,
                    given.len().clamp(1, 2),
                    given.len(),
                ));
            }
        };
        Ok((complaint, vec![self.as_text(text)?.term, place]))
    }
}

impl Rules {
    /// The message of the host that an expression calls. A user's function hides it.
    pub(crate) fn message(&self, expression: ExpressionId) -> Option<usize> {
        let ExpressionKind::Call(name, _) = self.syntax.expressions[expression].kind else {
            return None;
        };
        let index = self.signature.messages.iter().position(|it| it.name == self.text(name));
        index.filter(|_| self.function(name).is_none())
    }

    /// Checks every statement, for each kind of node in its head.
    pub(crate) fn check_types(&self, diagnostics: &mut Vec<Diagnostic>) {
        let mut typer = Typer::new(self, 0);
        for (id, production) in self.syntax.productions.iter_enumerated() {
            for kind in self.heads[id].iter() {
                typer.kind = kind;
                diagnostics.extend(production.body.and_then(|body| self.wrong_body(body, kind)));
                diagnostics.extend(typer.guard(id).err().map(|error| *error));
            }
        }
        for (id, statement) in self.syntax.statements.iter_enumerated() {
            let error = self.heads[statement.production].iter().find_map(|kind| {
                typer.kind = kind;
                typer.terms.clear();
                match statement.kind {
                    StatementKind::Equation { attribute, .. } => {
                        typer.equation(id, self.attribute_ids[self.text(attribute)]).err()
                    }
                    StatementKind::Check { .. } => typer.check(id).err(),
                }
            });
            diagnostics.extend(error.map(|error| *error));
        }
        if !ublc_source::has_errors(diagnostics) {
            let called: FxHashSet<usize> = typer.called.into_iter().collect();
            let unused =
                self.syntax.functions.iter().enumerate().filter(|it| !called.contains(&it.0));
            diagnostics.extend(unused.map(|(_, function)| self.unused_function(function.name)));
        }
    }
}
