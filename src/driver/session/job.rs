//! From a draft that has no errors to a program that is ready to run.

use rustc_hash::FxHashMap;

use super::memory::Layout;
use super::{Draft, Session, Step, value};
use crate::driver::{Analysed, Program, build};
use crate::ir::Lowering;
use crate::semantics::Shape;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::Node;

pub struct Job {
    pub draft: Draft,
    pub program: Program,
    /// The variables that start again from zero, because their type has been declared anew.
    pub cleared: Vec<String>,
    pub(super) layout: Layout,
}

impl Session<'_> {
    pub(super) fn compile(&self, mut draft: Draft) -> Step {
        let lowering = Lowering {
            follows_variables: true,
            is_entry: true,
            ..Lowering::new(self.options.assertions)
        };
        // A value from an earlier entry may point to any item, even one of a standard module.
        let items: Vec<_> = draft.analysed.items().collect();
        let lower = |act| {
            draft.analysed.lower_from(&items, act, &draft.sources, lowering, &draft.diagnostics)
        };
        let Some(mut graphs) = draft.act.and_then(lower) else {
            return Step::Refused(draft.into_messages());
        };
        let shapes = match draft.shapes() {
            Ok(shapes) => shapes,
            Err(span) => {
                let message = "this type has too many levels for its value to be kept";
                draft.diagnostics.push(Diagnostic::error("type-too-deep", span, message));
                return Step::Refused(draft.into_messages());
            }
        };
        let own: Vec<Span> =
            draft.variables().into_iter().map(|it| draft.analysed.ast.span(it)).collect();
        let (plan, cleared) = self.memory.restore(&mut graphs, &shapes, &own);
        match build(graphs, &draft.sources, self.options.level, &mut draft.diagnostics) {
            Some(program) => {
                Step::Run(Job { layout: plan.place(&program), draft, program, cleared }.into())
            }
            None => Step::Refused(draft.into_messages()),
        }
    }
}

impl Draft {
    /// The shape of each variable that lasts, by the place of its name; or the place of one with none.
    pub(super) fn shapes(&self) -> Result<FxHashMap<Span, Shape>, Span> {
        let Analysed { ast, analysis, .. } = &self.analysed;
        let top_level = self.analysed.items().flat_map(|item| match ast[item] {
            Node::Var { names, .. } => &ast[names],
            _ => &[],
        });
        let with_shape = |name| {
            Ok((ast.span(name), analysis.shape(analysis.type_of(name), ast).ok_or(ast.span(name))?))
        };
        top_level.copied().chain(self.variables()).map(with_shape).collect()
    }
}

impl Job {
    /// `value: type`, if the entry is an expression that has a value.
    pub(super) fn value(&self, ram: &[u8]) -> Option<String> {
        let (ty, result) = (self.draft.spelt_type()?, *self.draft.variables().first()?);
        let (address, shape) = self.layout.variable(self.draft.analysed.ast.span(result))?;
        Some(format!("{}: {ty}", value::spell(shape, address, ram, &self.layout)))
    }

    /// The whole entry, if it is an expression.
    pub fn expression_span(&self) -> Option<Span> {
        let ast = &self.draft.analysed.ast;
        self.draft.expression.map(|it| ast.outer_span(it))
    }
}
