//! One analysis of a program: evaluate the attributes, make the tables, word the failed checks, and run
//! the checks that need the whole program.

use ublc_attributes::{AttributeId, Evaluator};
use ublc_source::{Diagnostic, Sources, has_errors};

use super::analysis::Analysis;
use super::attributes::{AttributeIds, Attributes};
use super::functions::Functions;
use super::messages::MessageWriter;
use super::record::{self, RecordedInstance};
use super::symbols::ScopedSymbols;
use super::types::Types;
use super::whole_program::WholeProgram;
use super::zeros::Zeros;
use super::{AttributeGrammar, Modules, abstract_syntax, hazards, verifier};
use crate::syntax::ast::{Ast, Node};

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub ast: &'a Ast,
    pub sources: &'a Sources,
    pub modules: &'a Modules,
    pub rules: &'a AttributeGrammar,
}

impl Checker<'_> {
    /// Checks a program. `needs_main` is false when the first module is checked as a library.
    ///
    /// If this adds an error to `diagnostics`, some nodes may have no attributes.
    pub fn analyse(self, needs_main: bool, diagnostics: &mut Vec<Diagnostic>) -> Analysis {
        self.conclude(self.evaluate(false, |_| {}), needs_main, diagnostics)
    }

    /// Like [`analyse`](Self::analyse) for a library, but it evaluates every attribute instance, and
    /// returns them in the order of evaluation.
    pub fn annotate(self, diagnostics: &mut Vec<Diagnostic>) -> (Analysis, Vec<RecordedInstance>) {
        let (analysis, record) = self.evaluate_all(|_| {});
        (self.conclude(analysis, false, diagnostics), record)
    }

    pub(super) fn evaluate_all(
        self,
        prepare: impl FnOnce(&mut Evaluator),
    ) -> (Analysis, Vec<RecordedInstance>) {
        let mut analysis = self.evaluate(true, prepare);
        let record = record::spelt(&mut analysis, self.ast, self.modules);
        (analysis, record)
    }

    fn evaluate(self, records: bool, prepare: impl FnOnce(&mut Evaluator)) -> Analysis {
        let Checker { ast, modules, rules, .. } = self;
        let (environments, cases, ids) =
            (Default::default(), Default::default(), AttributeIds::new(rules));
        let mut functions =
            Functions { ast, modules, types: Types::predefined(), environments, cases };
        let (tree, heap) = abstract_syntax::tree(ast, modules, rules.signature());
        let mut evaluator = Evaluator::new(rules, tree, heap, &mut functions);
        if records {
            evaluator.record();
        }
        prepare(&mut evaluator);
        evaluator.check(&ids.results());
        if records {
            evaluator.demand(&rules.attributes().indices().collect::<Vec<AttributeId>>());
        } else if !evaluator.result().failures.is_empty() {
            evaluator.demand(&ids.details());
        }

        let attributes = Attributes { evaluation: evaluator.finish(), ids };
        let Functions { mut types, environments, cases, .. } = functions;
        for item in modules.roots().iter().flat_map(|&root| ast.items(root)).copied() {
            if let (Node::Struct { .. }, Some(ty), Some(bytes)) =
                (ast[item], attributes.denotes(item), attributes.bytes(item))
            {
                types.set_struct_size(ty, bytes.try_into().unwrap_or(u32::MAX));
            }
        }
        let symbols = ScopedSymbols::new(self, &attributes, environments);
        let zeros = Zeros::new(ast, &attributes, &symbols);
        let (main, needed, rules) = (None, Default::default(), rules.clone());
        Analysis { rules, types, symbols, attributes, cases, zeros, main, needed }
    }

    fn conclude(
        self,
        mut analysis: Analysis,
        needs_main: bool,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Analysis {
        let writer = MessageWriter::new(self, &analysis);
        if let Some(fault) = &analysis.attributes.evaluation.fault {
            diagnostics.push(writer.fault_in_rules(fault));
            return analysis;
        }
        let (errors, mut warnings): (Vec<_>, Vec<_>) =
            writer.findings(diagnostics.len()).into_iter().partition(Diagnostic::is_error);
        diagnostics.extend(errors);

        let whole = WholeProgram::new(self, &analysis);
        diagnostics.extend(whole.check_vectors());
        let main = whole.check_main(needs_main, diagnostics);
        if !has_errors(diagnostics) {
            diagnostics.extend(whole.leading_conditionals());
        }
        // The built-in rules need no verifier, so the tests run it on them to check the verifier.
        if !has_errors(diagnostics) && (self.rules.users_file().is_some() || cfg!(debug_assertions))
        {
            diagnostics.extend(verifier::verify(self, &analysis));
        }
        // After an error the analysis is incomplete, so warnings could be wrong.
        if !has_errors(diagnostics) {
            warnings.extend(whole.unused_names(needs_main));
            warnings.extend(hazards::warnings(self, &analysis));
            diagnostics.append(&mut warnings);
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span.before());
        (analysis.needed, analysis.main) = (whole.needed, main);
        analysis
    }
}
