//! Makes the document of a view, as the command line would print it.

use ublc_document::formats::Format;
use ublc_document::{ViewDocument, json};
use ublc_workbench::parse::every_tree;
use ublc_workbench::tables::lr::START;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::automaton::{self, AutomatonOptions};
use ublc_workbench::view::eval::EvalPart;
use ublc_workbench::view::parse::ParseView;
use ublc_workbench::view::sets;
use ublc_workbench::view::table::{self, TableOptions};

use super::inputs::{ParsedInput, parse_input, with_run};
use super::tables::{OpenGrammar, state};
use crate::explore::answers::Trees;
use crate::explore::question::GrammarFigure;
use crate::explore::{AnswerResult, Declined};

/// More trees than this cannot be compared by eye.
const MOST_TREES: usize = 10;

/// What the user has chosen in the page.
pub struct FigureChoices<'a> {
    pub format: Format,
    pub method: Method,
    pub input: Option<&'a str>,
    pub centre: Option<usize>,
    pub recover: bool,
}

impl OpenGrammar<'_> {
    pub fn figure(
        &self,
        figure: GrammarFigure,
        choices: &FigureChoices,
    ) -> Result<ViewDocument, Declined> {
        let (analysis, &FigureChoices { format, method, input, centre, recover }) =
            (self.analysis, choices);
        let evaluate = |parts: &[EvalPart]| {
            with_run(analysis, self.source.sources, self.source.file, input, |view, _, _| {
                Ok(view.document(parts))
            })
        };
        match figure {
            GrammarFigure::Class => self.report(method, true),
            GrammarFigure::Conflicts => self.report(method, false),
            GrammarFigure::Sets => Ok(sets::document(analysis)),
            GrammarFigure::Table => {
                let options = TableOptions { method, may_list: false, has_synch: recover };
                Ok(table::document(analysis, options)?)
            }
            GrammarFigure::Automaton => {
                let (table, is_drawn) = (self.lr_table(method)?, format.needs_layout());
                let centre = centre.and_then(|number| state(table, number).ok());
                let centre =
                    centre.or((is_drawn && !automaton::is_drawable(table)).then_some(START));
                let options = AutomatonOptions { centre, is_drawn, ..AutomatonOptions::WHOLE };
                Ok(automaton::document(analysis, table, options)?)
            }
            GrammarFigure::Parse => {
                self.parse(method, &parse_input(analysis, method, input, recover)?, false)
            }
            GrammarFigure::Trees => {
                self.parse(method, &parse_input(analysis, method, input, false)?, true)
            }
            GrammarFigure::Eval => {
                evaluate(&[EvalPart::Class, EvalPart::Tree, EvalPart::Order, EvalPart::Result])
            }
            GrammarFigure::Dependencies => evaluate(&[EvalPart::Graph]),
        }
    }

    pub fn trees(&self, method: Method, input: Option<&str>) -> AnswerResult {
        let parsed = parse_input(self.analysis, method, input, false)?;
        let blocks = self.places.document(&self.parse(method, &parsed, true)?);
        Ok(json::of(&Trees { input: parsed.scanned.text.to_string(), blocks }))
    }

    fn parse(
        &self,
        method: Method,
        ParsedInput { scanned, record, .. }: &ParsedInput,
        has_every_tree: bool,
    ) -> Result<ViewDocument, Declined> {
        let (analysis, grammar) = (self.analysis, self.analysis.grammar);
        let (input, texts) = (&scanned.terminals, &scanned.texts());
        let trees =
            has_every_tree.then(|| every_tree(analysis, input, MOST_TREES + 1)).transpose()?;
        let all = trees.as_ref().map(|it| (&it[..it.len().min(MOST_TREES)], it.len() > MOST_TREES));
        Ok(ParseView { grammar, method, input, texts, parse: Some(record), all, cause: None }
            .document())
    }
}
