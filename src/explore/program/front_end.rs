//! Answers questions about the front end's stages, which work even for a program with errors.

use ublc_document::Block;
use ublc_document::json::{self, Json};
use ublc_source::Span;

use super::OpenProgram;
use crate::dialect::Dialect;
use crate::explore::answers::{Colour, Place, ProgramAttributes, ProgramCheck};
use crate::explore::attributes::{self, AttributeRow};
use crate::explore::messages;
use crate::explore::parser::{Columns, TraceToken};
use crate::explore::question::AstForm;
use crate::semantics::Attribute;
use crate::syntax::{Unit, highlight};
use crate::view::ast::{AstShape, AstView};
use crate::view::attrs::{AttrsView, Selection, ShownInstance};
use crate::view::tokens::TokensView;

impl OpenProgram<'_> {
    pub(super) fn check(&mut self) -> Json {
        let (analysed, diagnostics) = self.subject.analyse(&mut self.sources, true);
        let OpenProgram { sources, subject, places, .. } = self;
        let colours =
            highlight(&sources.file(subject.file).text, subject.dialect.map(Dialect::as_parser))
                .into_iter();
        let colours = colours.filter_map(|(range, class)| {
            let Place(start, end) = places.of(Span::new(subject.file, range))?;
            Some(Colour(start, end, class.name()))
        });
        let acts = analysed.acts(sources).into_iter().map(|act| (act.name, places.of(act.span)));
        json::of(&ProgramCheck {
            colours: colours.collect(),
            messages: messages::list(&diagnostics, sources, places),
            acts: acts.collect(),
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
        let trace = self.dialect.trace(&self.sources, self.subject.file, Unit::File);
        let tokens = trace.tokens.iter().map(|&(terminal, span)| TraceToken {
            terminal,
            text: self.sources.text(span),
            place: self.places.of(span),
        });
        let steps = trace
            .steps
            .iter()
            .map(|it| (it.step, [&it.value, it.label.as_deref().unwrap_or_default()]));
        json::of(&Columns::new(self.dialect.grammar()).trace(tokens, steps))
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

    /// Returns the requested attribute instances, and also the instances that they read.
    pub(super) fn attributes(&mut self, only: Option<&str>) -> Json {
        let (analysed, record, _) = self.subject.annotate(&mut self.sources);
        let view = AttrsView::new(self.focus(), &analysed, &record, Selection::All);
        let is_named =
            |it: &&Attribute| only.is_none_or(|only| only.split(',').any(|name| name == it.name()));
        let watched: Vec<&Attribute> = Attribute::ALL.iter().filter(is_named).collect();
        let is_watched = |it: &ShownInstance| watched.contains(&&it.attribute);
        let mut is_sent: Vec<bool> = view.instances.iter().map(is_watched).collect();
        for &read in view.instances.iter().filter(|it| is_watched(it)).flat_map(|it| &it.sources) {
            is_sent[read] = true;
        }
        let sent: Vec<usize> = (0..is_sent.len()).filter(|&index| is_sent[index]).collect();
        let instances = sent.iter().map(|&index| &view.instances[index]).map(|it| AttributeRow {
            node: it.node,
            name: it.attribute.name(),
            kind: it.attribute.flow().name(),
            value: &it.value,
            equation: it.equation.as_ref().map_or("", |equation| &equation.0),
            production: it.equation.as_ref().map_or("", |equation| equation.1.shape),
            needs: it.sources.iter().filter_map(|read| sent.binary_search(read).ok()).collect(),
            span: None,
            is_faulty: false,
        });
        let all = Attribute::ALL.iter().map(|it| (it.name(), it.flow().name(), it.meaning()));
        json::of(&ProgramAttributes {
            evaluation: attributes::evaluation(&view.tree, instances, &self.places),
            attributes: all.collect(),
        })
    }
}
