//! Answers the questions about a grammar's language: its sentences, the changes that keep it, and how it
//! differs from another's.

use ublc_document::json;
use ublc_source::Sources;
use ublc_workbench::check::rewrite::rewrite;
use ublc_workbench::explain::diff;
use ublc_workbench::language::sentences;
use ublc_workbench::language::spelling::Speller;
use ublc_workbench::read::load;
use ublc_workbench::rewriter::{PrintedNotation, RewriteError, RewriteStep, Rewriter};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::view::diff::DiffView;

use super::tables::OpenGrammar;
use crate::dialect::scan_input;
use crate::explore::answers::{NewGrammar, Sentences};
use crate::explore::drawing::RangeConverter;
use crate::explore::{AnswerResult, Declined, EditorText, messages};

const MOST_SENTENCES: usize = 1000;
/// These two are the defaults of the command line, so that both give the same answers.
const RANDOM_LENGTH: usize = 20;
const SENTENCES_TO_COMPARE: usize = 2000;

impl OpenGrammar<'_> {
    pub fn sentences(&self, count: usize, seed: Option<u64>) -> AnswerResult {
        let (analysis, count) = (self.analysis, count.clamp(1, MOST_SENTENCES));
        let found = match seed {
            Some(seed) => sentences::random(analysis, count, RANDOM_LENGTH, seed)?,
            None => sentences::shortest(analysis, count)?,
        };
        let speller = Speller::new(analysis.grammar, scan_input);
        Ok(json::of(&Sentences { sentences: found.iter().map(|it| speller.text(it)).collect() }))
    }

    pub fn fix(&self, method: Method) -> AnswerResult {
        let fixed = rewrite(self.source, self.request(method, false), self.analysis.limits)?;
        let text = (!fixed.changes.is_empty()).then_some(fixed.text);
        Ok(json::of(&NewGrammar { text, remarks: fixed.changes, messages: Vec::new() }))
    }

    pub fn transform(&self, steps: &str, notation: &str) -> AnswerResult {
        let step = |name| RewriteStep::NAMED.into_iter().find(|it| it.0 == name).map(|it| it.1);
        let steps: Vec<RewriteStep> = steps.split(',').filter_map(step).collect();
        let target = PrintedNotation::NAMED.into_iter().find(|it| it.0 == notation).map(|it| it.1);
        // The steps add files of their own.
        let (mut sources, mut diagnostics, mut remarks) =
            (Sources::default(), Vec::new(), Vec::new());
        let own = self.source.sources.file(self.source.file);
        let file = sources.add(&own.path, &own.text);
        let mut rewriter = Rewriter {
            sources: &mut sources,
            options: self.source.options,
            limits: self.analysis.limits,
            method: Method::default(),
            diagnostics: &mut diagnostics,
            remarks: &mut remarks,
        };
        let text = match rewriter.rewrite(file, &steps, target) {
            Ok((_, text)) => Some(text),
            Err(RewriteError::Limit(exceeded)) => return Err(exceeded.into()),
            Err(RewriteError::Reported) => None,
            Err(error @ RewriteError::MixedSteps) => {
                remarks.push(error.to_string());
                None
            }
        };
        let messages = messages::list(&diagnostics, &sources, &RangeConverter::new(&sources, file));
        Ok(json::of(&NewGrammar { text, remarks, messages }))
    }

    pub fn differences(&self, method: Method, old: &EditorText) -> AnswerResult {
        let (mut sources, new) = (Sources::default(), self.analysis);
        let file = sources.add(&old.name, &old.text);
        let reduced = load(&sources, file, self.source.options, &new.limits).0;
        let reduced =
            reduced.ok_or_else(|| Declined::new(format!("`{}` has errors.", old.name)))?;
        let old = &GrammarAnalysis::new(&reduced.grammar, new.limits);
        let side = |own, other| diff::compare(own, other, method, SENTENCES_TO_COMPARE);
        let sides = [(old.grammar, side(old, new)?), (new.grammar, side(new, old)?)];
        let view = DiffView { sides, regrouped: None };
        Ok(json::of(&self.places.document(&view.document())))
    }
}
