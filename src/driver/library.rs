//! Compiles a file to a library that an Uxntal program can include.

use ublc_backend::ir::{Library, MAX_ARGUMENT_BYTES};
use ublc_source::{Diagnostic, Sources, Span};

use super::load::module_name;
use super::{Analysed, Options, build};
use crate::lower::{BEFORE_MAIN, Lowering, passed_bytes, public_acts};
use crate::syntax::ast::{Node, NodeId};

impl Analysed {
    /// Returns the library's Uxntal, unless `diagnostics` gets or has an error.
    pub fn compile_library(
        &self,
        sources: &Sources,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<String> {
        let items: Vec<NodeId> = self.items().filter(|&item| self.needs(item)).collect();
        diagnostics.extend(self.unfit_for_library(&items, sources));
        let lowered = self.lower_from(
            &items,
            &[self.root],
            sources,
            Lowering::new(options.assertions),
            diagnostics,
        )?;
        let library = lowered.graphs.library.clone()?;
        Some(
            build(lowered.graphs, sources, options.level, diagnostics)?
                .listing
                .library_text(&library, sources),
        )
    }

    fn unfit_for_library(&self, items: &[NodeId], sources: &Sources) -> Vec<Diagnostic> {
        let error = |span: Span, message: String| Diagnostic::error("unfit-library", span, message);
        let start = Span::new(self.ast.span(self.root).file, 0..0);
        let (name, mut errors) = (module_name(sources, start.file), Vec::new());
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_-".contains(it);
        if !name.starts_with(|it: char| it.is_ascii_alphabetic())
            || !name.chars().all(is_plain)
            || name.len() > Library::LONGEST_NAME
        {
            let rule = format!(
                "give the file a name of at most {} ASCII letters, digits, `_` and `-`, with a letter first",
                Library::LONGEST_NAME
            );
            errors.push(
                error(start, format!("`{name}` cannot start the library's labels")).help(rule),
            );
        }
        if public_acts(&self.ast, self.root).next().is_none()
            && !self
                .ast
                .items(self.root)
                .iter()
                .any(|&it| matches!(self.ast[it], Node::Error { .. }))
        {
            errors.push(
                error(start, "the library has no public act".into())
                    .note("an act is public unless its name starts with `_` or `test_`"),
            );
        }
        for (act, spelling) in public_acts(&self.ast, self.root) {
            let Node::Act { name: identifier, .. } = self.ast[act] else { continue };
            let (span, label) = (self.ast.span(identifier), format!("{name}/{spelling}"));
            if label.len() > Library::LONGEST_LABEL || !spelling.is_ascii() {
                let message = format!(
                    "the label `{label}` must have at most {} ASCII characters",
                    Library::LONGEST_LABEL
                );
                errors.push(error(span, message).note("`uxnasm` reads no other label"));
            }
            let bytes = passed_bytes(&self.analysis.types, self.analysis.type_of(act));
            if bytes > usize::from(MAX_ARGUMENT_BYTES) {
                let message = format!(
                    "`{spelling}` takes {bytes} bytes of arguments, but Uxntal can pass only {MAX_ARGUMENT_BYTES}"
                );
                errors.push(error(span, message).help("put some of them in a struct"));
            }
        }
        errors.extend(self.raw_code.fixed_variable.map(|span| {
            error(span, "a library claims no address, but this variable is in the zero page".into())
        }));
        let runs_first = |&&item: &&NodeId| {
            matches!(self.ast[item], Node::Act { name, .. } if sources.text(self.ast.span(name)) == BEFORE_MAIN)
                && self.modules.is_standard(self.ast.span(item).file)
        };
        errors.extend(items.iter().find(runs_first).map(|_| {
            error(start, "a library cannot read the program's arguments".into())
                .note("they are collected before `main`, and a library has none")
        }));
        errors
    }
}
