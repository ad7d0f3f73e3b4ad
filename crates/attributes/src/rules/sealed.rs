//! Checks that a user's file changes only what it may.
//!
//! The host relies on the built-in equations and checks. So they are *sealed*, except for the
//! equations of `open` attributes. An addition may have no sealed part. A copy must have every sealed
//! part as it is, in the same order.

use rustc_hash::FxHashSet;
use ublc_source::wording::series;
use ublc_source::{Diagnostic, Span};

use super::Rules;
use crate::read::syntax::{ExpressionKind, StatementId, StatementKind};
use crate::read::words;

/// A part of a file. Its words are all that its meaning depends on.
struct Part<'a> {
    span: Span,
    words: Vec<&'a str>,
    /// The declarations of the `%fun`s that it calls, directly or not.
    functions: Vec<Span>,
}

impl Rules {
    /// Returns the user's statements that the built-in file does not have.
    pub(super) fn check_seals(&self, errors: &mut Vec<Diagnostic>) -> Vec<StatementId> {
        let syntax = &self.syntax;
        let statements: Vec<_> =
            syntax.statements.indices().map(|id| (id, self.part(id))).collect();
        let sealed = statements.iter().filter(|it| self.is_sealed(it.0)).map(|it| &it.1);
        let (users, built_in): (Vec<&Part>, Vec<&Part>) =
            sealed.partition(|it| self.is_users(it.span));
        if self.is_copy {
            errors.extend(self.first_difference(&users, &built_in));
            self.check_declarations(errors);
        } else {
            errors.extend(users.iter().map(|it| self.sealed(it.span, "a file cannot add this")));
        }

        let known = statements.iter().filter(|it| !self.is_users(it.1.span));
        let known: FxHashSet<_> = known.map(|it| self.meaning(&it.1)).collect();
        statements
            .iter()
            .filter(|it| !known.contains(&self.meaning(&it.1)))
            .map(|it| it.0)
            .collect()
    }

    fn is_sealed(&self, id: StatementId) -> bool {
        match self.syntax.statements[id].kind {
            StatementKind::Equation { attribute, .. } => {
                !self.attributes[self.attribute_ids[self.text(attribute)]].is_open
            }
            StatementKind::Check { message, .. } => {
                message.and_then(|it| self.message(it)).is_some()
            }
        }
    }

    fn part(&self, id: StatementId) -> Part<'_> {
        let (syntax, statement) = (&self.syntax, &self.syntax.statements[id]);
        let production = &syntax.productions[statement.production];
        let guard = production.guard.map(|guard| syntax.expressions[guard].span);
        let spans = production.head.iter().copied().chain(guard).chain([statement.span]);
        let mut waiting = match statement.kind {
            StatementKind::Equation { value, .. } => vec![value],
            StatementKind::Check { condition, message } => {
                message.into_iter().chain([condition]).collect()
            }
        };
        waiting.extend(production.guard);
        let mut functions = Vec::new();
        while let Some(expression) = waiting.pop() {
            for part in syntax.parts(expression) {
                if let ExpressionKind::Call(name, _) = syntax.expressions[part].kind
                    && let Some(function) = self.function(name).map(|it| &syntax.functions[it])
                    && !functions.contains(&function.span)
                {
                    functions.push(function.span);
                    waiting.push(function.body);
                }
            }
        }
        Part {
            span: statement.span,
            words: spans.flat_map(|it| self.words(it)).collect(),
            functions,
        }
    }

    fn words(&self, span: Span) -> Vec<&str> {
        words(self.text(span))
    }

    fn meaning<'a>(&'a self, part: &Part<'a>) -> Vec<&'a str> {
        let functions = part.functions.iter().flat_map(|&function| self.words(function));
        part.words.iter().copied().chain(functions).collect()
    }

    fn first_difference(&self, users: &[&Part], built_in: &[&Part]) -> Option<Diagnostic> {
        for (index, &original) in built_in.iter().enumerate() {
            let copy = users.get(index);
            // If the next parts agree, this one was left out.
            let next = built_in.get(index + 1).map(|next| &next.words);
            let Some(copy) =
                copy.filter(|it| it.words == original.words || Some(&it.words) != next)
            else {
                return Some(self.sealed(original.span, "the copy leaves this out"));
            };
            let mut functions = copy.functions.iter().zip(&original.functions);
            if copy.words != original.words {
                let error = self.sealed(copy.span, "the copy changes this, or its production");
                return Some(error.related(original.span, "the built-in rules have this here"));
            } else if let Some((&new, _)) =
                functions.find(|it| self.words(*it.0) != self.words(*it.1))
            {
                let error = self.sealed(new, "the copy changes this function");
                let help =
                    "give the changed function a new name, and call it in the open equations";
                return Some(error.related(copy.span, "this sealed rule calls it").help(help));
            }
        }
        users.get(built_in.len()).map(|extra| self.sealed(extra.span, "a file cannot add this"))
    }

    fn check_declarations(&self, errors: &mut Vec<Diagnostic>) {
        let syntax = &self.syntax;
        let attributes: Vec<_> = syntax.attributes.iter().map(|it| (it.name, it.span)).collect();
        let [sorts, enums] = [&syntax.sorts, &syntax.enums]
            .map(|groups| Vec::from_iter(groups.iter().map(|it| (it.name, it.span))));
        for declared in [attributes, sorts, enums] {
            for &(name, span) in declared.iter().filter(|it| self.is_users(it.1)) {
                let first = declared.iter().find(|it| self.text(it.0) == self.text(name));
                if let Some(&(_, first)) = first.filter(|it| self.words(it.1) != self.words(span)) {
                    let error = self.sealed(span, "the copy changes this declaration");
                    errors.push(error.related(first, "the built-in rules have this"));
                }
            }
        }
    }

    fn sealed(&self, span: Span, label: &str) -> Diagnostic {
        let open = self.attributes.iter().filter(|it| it.is_open && !self.is_users(it.declaration));
        let open = series(open.map(|it| format!("`{}`", it.name)).collect(), "and");
        Diagnostic::error("rules-sealed", span, "this part of the rules is sealed")
            .label(label)
            .note(format!("a file may change the equations of {open}"))
            .note("it may also add attributes of its own, and checks whose messages are texts")
    }
}
