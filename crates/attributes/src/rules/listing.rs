//! The rules as plain data, for views and messages.

use ublc_source::Span;

use super::{AttributeId, Rules};
use crate::read::on_one_line;
use crate::read::syntax::{ProductionId, StatementId, StatementKind};

pub struct ListedProduction {
    /// The kinds or sorts, as in `While | DoWhile`.
    pub head: String,
    /// The head, and the body if all its kinds have the same.
    pub shape: String,
    /// The names of the fields that all its kinds have.
    pub fields: Vec<&'static str>,
    pub guard: Option<String>,
    pub statements: Vec<ListedStatement>,
}

pub struct ListedStatement {
    /// `None` for a check.
    pub defines: Option<AttributeId>,
    pub text: String,
    pub span: Span,
}

impl Rules {
    /// The productions that hold on a user's tree, in the order of the files.
    pub fn productions(&self) -> Vec<ListedProduction> {
        let ids: Vec<StatementId> =
            self.syntax.statements.indices().filter(|&id| self.holds(id, None, false)).collect();
        let production = |id: StatementId| self.syntax.statements[id].production;
        let listed = |ids: &[StatementId]| ListedProduction {
            statements: ids.iter().map(|&id| self.statement(id)).collect(),
            ..self.heading(production(ids[0]))
        };
        ids.chunk_by(|&a, &b| production(a) == production(b)).map(listed).collect()
    }

    /// The production that holds a statement, with no statements.
    pub fn production_around(&self, id: StatementId) -> ListedProduction {
        self.heading(self.syntax.statements[id].production)
    }

    fn heading(&self, id: ProductionId) -> ListedProduction {
        let production = &self.syntax.productions[id];
        let head = Vec::from_iter(production.head.iter().map(|&it| self.text(it))).join(" | ");
        let kinds: Vec<_> = self.heads[id].iter().map(|kind| &self.signature.kinds[kind]).collect();
        let body = kinds[0].body();
        let shape = match !body.is_empty() && kinds.iter().all(|kind| kind.body() == body) {
            true => format!("{head} → {}", body.join(" ")),
            false => head.clone(),
        };
        let fields = kinds[0].fields.iter().take(body.len()).map(|field| field.name);
        let fields = fields.filter(|name| kinds.iter().all(|kind| kind.field(name).is_some()));
        let guard =
            production.guard.map(|it| on_one_line(self.text(self.syntax.expressions[it].span)));
        ListedProduction { head, shape, fields: fields.collect(), guard, statements: Vec::new() }
    }

    pub fn statement(&self, id: StatementId) -> ListedStatement {
        let statement = &self.syntax.statements[id];
        let defines = match statement.kind {
            StatementKind::Equation { attribute, .. } => self.attribute(self.text(attribute)),
            StatementKind::Check { .. } => None,
        };
        ListedStatement {
            defines,
            text: on_one_line(self.text(statement.span)),
            span: statement.span,
        }
    }

    /// The text of the rules that hold on a user's tree, as one file.
    pub fn source(&self) -> String {
        let files = &self.sources.files()[usize::from(self.is_copy)..];
        Vec::from_iter(files.iter().map(|file| &*file.text)).join("\n")
    }

    /// The name of an attribute's type.
    pub fn type_of(&self, attribute: AttributeId) -> &str {
        self.type_name(self.attributes[attribute].ty)
    }

    /// A place in the rules, as in `my.ag:3`.
    pub fn place(&self, span: Span) -> String {
        let path = self.sources.file(span.file).path.display();
        format!("{path}:{}", self.sources.position(span).line)
    }

    /// The declaration of an attribute, in the file that holds on a user's tree.
    pub fn declaration(&self, attribute: AttributeId) -> Span {
        let (attribute, declared) = (&self.attributes[attribute], &self.syntax.attributes);
        let last = declared.iter().rfind(|it| *self.text(it.name) == *attribute.name);
        last.map_or(attribute.declaration, |it| it.span)
    }

    /// The `///` lines before the declaration of an attribute, as one line.
    pub fn meaning_of(&self, attribute: AttributeId) -> String {
        let declaration = self.declaration(attribute);
        let before = self.text(Span { start: 0, ..declaration.before() }).trim_end().lines().rev();
        let mut lines: Vec<&str> =
            before.map_while(|line| line.trim_start().strip_prefix("///")).map(str::trim).collect();
        lines.reverse();
        lines.join(" ")
    }
}
