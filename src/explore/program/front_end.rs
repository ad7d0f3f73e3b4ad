//! Answers questions about the front end's stages, which work even for a program with errors.

use ublc_document::Block;
use ublc_document::json::{self, Json};
use ublc_source::Span;
use ublc_workbench::parse::ParserOperation;

use super::OpenProgram;
use crate::dialect::Dialect;
use crate::explore::answers::{Colour, Place, ProgramCheck, ProgramTrace};
use crate::explore::messages;
use crate::explore::parser::{Columns, TraceToken};
use crate::explore::question::AstForm;
use crate::syntax::{Unit, highlight};
use crate::view::ast::{AstShape, AstView};
use crate::view::tokens::TokensView;

/// The name of the only graph of an expression.
const RESET_VECTOR: &str = "on-reset";

impl OpenProgram<'_> {
    /// Reads the text as `ublc show -e` does, if it is meant as one expression.
    pub(super) fn allow_expression(&mut self) {
        if self.dialect.has_expressions() && self.is_meant_as_expression() {
            (self.subject.unit, self.subject.language.dialect) =
                (Unit::Expression, Some(self.dialect));
        }
    }

    /// An expression with a mistake still counts, so that its message is about an expression. But a
    /// text with a block or a statement is a program, even if its first keyword is misspelt.
    fn is_meant_as_expression(&self) -> bool {
        let parse = |unit| self.dialect.trace(&self.sources, self.subject.file, unit);
        let trace = parse(Unit::Expression);
        let has_begun =
            trace.steps.iter().any(|it| matches!(it.step.operation, ParserOperation::Shift(_)));
        let has_statement =
            || trace.tokens.iter().any(|token| matches!(self.sources.text(token.1), "{" | ";"));
        (trace.is_accepted || has_begun && !has_statement()) && !parse(Unit::File).is_accepted
    }

    pub(super) fn check(&mut self) -> Json {
        let (analysed, diagnostics) = self.subject.analyse(&mut self.sources, true);
        let OpenProgram { sources, subject, places, .. } = self;
        let colours = highlight(
            &sources.file(subject.file).text,
            subject.language.dialect.map(Dialect::as_parser),
        )
        .into_iter();
        let colours = colours.filter_map(|(range, class)| {
            let Place(start, end) = places.of(Span::new(subject.file, range))?;
            Some(Colour(start, end, class.name()))
        });
        let acts = analysed.acts(sources).into_iter().map(|act| (act.name, places.of(act.span)));
        let acts = match subject.unit {
            Unit::File => acts.collect(),
            Unit::Expression => vec![(RESET_VECTOR.into(), None)],
        };
        json::of(&ProgramCheck {
            colours: colours.collect(),
            messages: messages::list(&diagnostics, sources, places),
            acts,
        })
    }

    pub(super) fn tokens(&self) -> Json {
        let (tokens, _) = self.subject.lex(&self.sources);
        let mut document = TokensView { focus: self.focus(), tokens: &tokens }.document();
        document.retain(|block| matches!(block, Block::Table(_)));
        json::of(&self.places.document(&document))
    }

    pub(super) fn table(&self) -> Json {
        let actions =
            |rule| Some(self.dialect.actions(rule).join("; ")).filter(|it| !it.is_empty());
        // The rules get no source ranges, because this tab has no editor for the grammar.
        json::of(&Columns::new(self.dialect.grammar()).lr_table(
            self.dialect.table(),
            None,
            actions,
        ))
    }

    pub(super) fn trace(&self) -> Json {
        let trace = self.dialect.trace(&self.sources, self.subject.file, self.subject.unit);
        let tokens = trace.tokens.iter().map(|&(terminal, span)| TraceToken {
            terminal,
            text: self.sources.text(span),
            place: self.places.of(span),
        });
        let steps = trace
            .steps
            .iter()
            .map(|it| (it.step, [&it.value, it.label.as_deref().unwrap_or_default()]));
        // The page shows the parser before each step, so a finished expression needs one more.
        let is_whole_expression = self.subject.unit == Unit::Expression && trace.is_accepted;
        let last = is_whole_expression.then(|| (ParserOperation::Accept.into(), [""; 2]));
        let columns = Columns::new(self.dialect.grammar());
        json::of(&ProgramTrace {
            trace: columns.trace(tokens, steps.chain(last)),
            first_state: trace.first_state.index(),
            end: columns.column(trace.end),
        })
    }

    pub(super) fn ast(&self, form: AstForm) -> Json {
        let (parsed, _) = self.subject.parse(&self.sources);
        let shape = match form {
            AstForm::Plain => AstShape::Plain,
            AstForm::Binary => AstShape::Binary,
            AstForm::Parens => AstShape::Parens,
        };
        json::of(
            &self
                .places
                .document(&AstView::new(self.focus(), &parsed.ast, parsed.root).document(shape)),
        )
    }
}
