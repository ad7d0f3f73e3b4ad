//! Makes the document of a stage, for the user to save.

use ublc_backend::ir::OptimisationPass;
use ublc_document::ViewDocument;
use ublc_document::formats::Format;

use super::OpenProgram;
use crate::explore::Declined;
use crate::explore::question::{AstForm, LevelName, ProgramFigure};
use crate::view::Focus;
use crate::view::ast::{AstShape, AstView};
use crate::view::attrs::{AttrsView, Selection};
use crate::view::cfg::CfgView;
use crate::view::rules::RulesView;
use crate::view::symbols::SymbolsView;
use crate::view::tokens::TokensView;
use crate::view::trace::TraceView;
use crate::view::tree::{self, TreeView};

/// What the user has chosen in the page.
pub struct FigureChoices<'a> {
    pub format: Format,
    pub level: LevelName,
    pub act: &'a str,
    pub after: &'a str,
    pub form: AstForm,
    pub only: &'a str,
}

impl OpenProgram<'_> {
    pub(super) fn figure(
        mut self,
        figure: ProgramFigure,
        choices: &FigureChoices,
    ) -> Result<ViewDocument, Declined> {
        let is_flat = choices.format == Format::Csv;
        Ok(match figure {
            ProgramFigure::Tokens => {
                TokensView { focus: self.focus(), tokens: &self.subject.lex(&self.sources).0 }
                    .document()
            }
            ProgramFigure::Trace | ProgramFigure::Tree | ProgramFigure::Ast => {
                let (parsed, focus) = (self.subject.parse(&self.sources).0, self.focus());
                let trace = self.dialect.trace(&self.sources, self.subject.file, self.subject.unit);
                let steps = TraceView { focus, dialect: self.dialect, trace: &trace };
                let ast = AstView::new(focus, &parsed.ast, parsed.root);
                match (figure, choices.form) {
                    (ProgramFigure::Trace, _) => steps.document(),
                    (ProgramFigure::Tree, _) => {
                        let view = TreeView::new(&steps);
                        view.document(view.node_count() > tree::LARGE && !is_flat, ast.node_count())
                    }
                    (_, AstForm::Plain) => ast.document(AstShape::Plain),
                    (_, AstForm::Binary) => ast.document(AstShape::Binary),
                    (_, AstForm::Parens) => ast.document(AstShape::Parens),
                }
            }
            ProgramFigure::Attrs => {
                let (analysed, record, _) = self.subject.annotate(&mut self.sources);
                let named =
                    choices.only.split(',').map(|name| analysed.analysis.rules.attribute(name));
                let shown = Vec::from_iter(named.flatten());
                AttrsView::new(self.focus(), &analysed, &record, Selection::Only(&shown)).document()
            }
            ProgramFigure::Rules => {
                RulesView { rules: self.subject.language.rules(), attributes: None }.document()
            }
            ProgramFigure::Symbols => {
                let built = self.build(super::BuildKind::Plain(choices.level.get()));
                let focus = Focus::whole(&built.sources);
                let view = SymbolsView::new(focus, &built.analysed, built.program.as_ref());
                if is_flat { view.flat_document() } else { view.document() }
            }
            ProgramFigure::Cfg => {
                let (analysed, diagnostics) = self.subject.analyse(&mut self.sources, true);
                let after =
                    OptimisationPass::ALL.iter().copied().find(|it| it.name() == choices.after);
                let graphs = analysed.graphs(
                    &self.sources,
                    &self.options(choices.level),
                    after,
                    &diagnostics,
                );
                let graphs = graphs.ok_or(Declined::new("The program has errors."))?;
                let site =
                    analysed.acts(&self.sources).into_iter().find(|it| it.name == choices.act);
                let view = CfgView::new(
                    Focus { act: site.map(|it| it.span), ..self.focus() },
                    &graphs,
                    after,
                );
                if is_flat { view.flat_document() } else { view.document() }
            }
        })
    }
}
