//! Puts an entry and the session's items together as one program, and checks it.

use std::path::Path;

use super::items::{Item, missing_uses, replace};
use super::{Messages, Session};
use crate::driver::{Analysed, Checking, analyse, expression, load};
use crate::semantics::Instance;
use crate::source::{Diagnostic, FileId, Sources, Span, has_errors};
use crate::syntax::ast::{Ast, Node, NodeId};
use crate::syntax::{parse, parse_expression};

/// What comes before statements. It has no line end, so that their lines keep their numbers.
const OPENING: &str = "act _entry() { ";

/// A program that has been checked, with or without success.
pub struct Draft {
    pub sources: Sources,
    pub analysed: Analysed,
    pub diagnostics: Vec<Diagnostic>,
    /// The entry as it was typed, and as it was parsed. Statements have an act around them there.
    typed: FileId,
    parsed: FileId,
    /// The act that holds the entry, unless it is items or does not parse.
    pub(super) act: Option<NodeId>,
    pub expression: Option<NodeId>,
    /// Each attribute instance, if that was asked for.
    pub record: Vec<Instance>,
    /// The session's items, if the entry succeeds.
    pub(super) items: Vec<Item>,
}

/// A program that is being put together.
#[derive(Default)]
struct Parts {
    sources: Sources,
    ast: Ast,
    diagnostics: Vec<Diagnostic>,
    is_recorded: bool,
}

impl Session<'_> {
    pub(super) fn draft_items(&self, text: &str) -> Draft {
        let mut parts = Parts::default();
        let file = parts.sources.add(self.name, text);
        let root =
            parse(&mut parts.ast, &parts.sources, file, self.dialect(), &mut parts.diagnostics);
        let new = contents(&parts.ast, root);
        let items =
            new.iter().map(|&node| Item::entered(&parts.ast, &parts.sources, node)).collect();
        self.check(parts, [file; 2], new, items)
    }

    pub(super) fn draft_statements(&self, text: &str) -> Draft {
        let mut parts = Parts::default();
        let typed = parts.sources.add(self.name, text);
        let parsed = parts.sources.add(self.name, &format!("{OPENING}{text}\n}}"));
        let root =
            parse(&mut parts.ast, &parts.sources, parsed, self.dialect(), &mut parts.diagnostics);
        let new = contents(&parts.ast, root);
        let act = new.first().copied();
        let mut draft = Draft { act, ..self.check(parts, [typed, parsed], new, Vec::new()) };
        if !has_errors(&draft.diagnostics) {
            self.promote_variables(&mut draft);
        }
        draft
    }

    pub fn draft_expression(&self, text: &str, is_recorded: bool) -> Draft {
        let draft = |keeps_value: bool| {
            let mut parts = Parts { is_recorded, ..Parts::default() };
            let file = parts.sources.add(self.name, text);
            let Parts { sources, ast, diagnostics, .. } = &mut parts;
            let node = parse_expression(ast, sources, file, self.grammar, diagnostics);
            let act = expression::act_around(ast, node, keeps_value);
            let draft = self.check(parts, [file; 2], vec![act], Vec::new());
            Draft { act: Some(act), expression: Some(node), ..draft }
        };
        // Only the checker knows whether a call has a result.
        let with_value = draft(true);
        let Draft { analysed, expression, diagnostics, .. } = &with_value;
        let is_call = expression.is_some_and(|it| matches!(analysed.ast[it], Node::Call { .. }));
        if is_call && has_errors(diagnostics) { draft(false) } else { with_value }
    }

    /// Writes a top-level declaration for each of the entry's own variables, with the type that it has
    /// now. It replaces any item of that name, which other items have to accept.
    fn promote_variables(&self, draft: &mut Draft) {
        let Analysed { ast, analysis, root, .. } = &draft.analysed;
        let declaration = |name: NodeId| {
            let spelling = ast.detail(name)?;
            let ty = analysis.written_type(analysis.type_of(name), ast, *root);
            Some(Item::generated(format!("var {spelling}: {ty};"), spelling))
        };
        let new: Vec<Item> = draft.variables().into_iter().filter_map(declaration).collect();
        // A variable with no shape is refused when the entry is compiled.
        if new.is_empty() || draft.shapes().is_err() {
            return;
        }
        let items = replace(&draft.items, new);
        let mut parts = Parts::default();
        let nothing = parts.sources.add(self.name, "");
        let later = self.link(parts, [nothing; 2], Vec::new(), items.clone(), items);
        if has_errors(&later.diagnostics) {
            *draft = later;
        } else {
            draft.items = later.items;
        }
    }

    /// `new` are the entry's nodes, and `items` are those of them that are to be kept.
    fn check(&self, parts: Parts, files: [FileId; 2], new: Vec<NodeId>, items: Vec<Item>) -> Draft {
        let count = items.len();
        let mut all = replace(&self.items, items);
        let uses = missing_uses(&parts.ast, &all);
        all.splice(0..0, uses);
        let old = all[..all.len() - count].to_vec();
        self.link(parts, files, new, old, all)
    }

    /// Joins the `old` items to the entry's `new` nodes, and checks the whole. `items` are those that the
    /// session is then to have.
    fn link(
        &self,
        parts: Parts,
        [typed, parsed]: [FileId; 2],
        new: Vec<NodeId>,
        old: Vec<Item>,
        items: Vec<Item>,
    ) -> Draft {
        let Parts { mut sources, mut ast, mut diagnostics, is_recorded } = parts;
        let mut nodes = Vec::new();
        // An entry that does not parse has replaced nothing, so what would follow from that is noise.
        let syntax_errors = has_errors(&diagnostics).then(|| diagnostics.clone());
        let dialect = self.dialect();
        for item in &old {
            let file = sources.add(self.name, &item.text);
            let dialect = dialect.filter(|_| !item.is_generated);
            let root = parse(&mut ast, &sources, file, dialect, &mut diagnostics);
            nodes.extend(contents(&ast, root));
        }
        let (futures, nodes): (Vec<_>, Vec<_>) = nodes
            .into_iter()
            .chain(new)
            .partition(|&node| matches!(ast[node], Node::Future { .. }));
        let file = Node::File { futures: ast.add_list(futures), items: ast.add_list(nodes) };
        let root = ast.add(file, Span::new(parsed, 0..sources.file(parsed).text.len()));
        let modules =
            load::load_around(&mut ast, &mut sources, self.loader, root, dialect, &mut diagnostics);

        let mut record = Vec::new();
        let checking = match is_recorded {
            true => Checking::Recorded(&mut record),
            false => Checking::Plain { needs_main: false },
        };
        let (analysed, diagnostics) =
            analyse(ast, &sources, modules, dialect, diagnostics, checking);
        let mut diagnostics = syntax_errors.unwrap_or(diagnostics);
        let is_earlier = |file| file != parsed && sources.file(file).path == Path::new(self.name);
        for diagnostic in diagnostics.iter_mut().filter(|it| is_earlier(it.primary.span.file)) {
            let note =
                "this was entered earlier and would no longer compile, so nothing has changed";
            diagnostic.notes.push(note.into());
        }
        let (act, expression) = (None, None);
        Draft { sources, analysed, diagnostics, typed, parsed, act, expression, record, items }
    }
}

impl Draft {
    /// The names that the outermost block of the entry's act declares as variables.
    pub(super) fn variables(&self) -> Vec<NodeId> {
        self.act.map_or(Vec::new(), |act| self.analysed.ast.outermost_variables(act))
    }

    /// The expression's type, if it is one and has no errors.
    pub fn spelt_type(&self) -> Option<String> {
        let Analysed { ast, analysis, root, .. } = &self.analysed;
        let expression = self.expression.filter(|_| !has_errors(&self.diagnostics))?;
        Some(analysis.written_type(analysis.type_of(expression), ast, *root))
    }

    /// Takes the messages about the entry, and any error elsewhere, as they are to be shown.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        // Whatever is declared here is for later entries to use.
        diagnostics.retain(|it| {
            it.is_error() || it.primary.span.file == self.parsed && !it.code.starts_with("unused-")
        });
        diagnostics.iter_mut().for_each(|it| it.move_spans(|span| self.as_typed(span)));
        diagnostics
    }

    fn as_typed(&self, span: Span) -> Span {
        if span.file != self.parsed || self.parsed == self.typed {
            return span;
        }
        let length = self.sources.file(self.typed).text.len();
        let [start, end] = [span.start, span.end]
            .map(|at| (at as usize).saturating_sub(OPENING.len()).min(length));
        Span::new(self.typed, start..end)
    }

    pub fn into_messages(mut self) -> Messages {
        Messages { diagnostics: self.take_diagnostics(), sources: self.sources }
    }
}

/// A file's flags and items.
fn contents(ast: &Ast, root: NodeId) -> Vec<NodeId> {
    let mut children = Vec::new();
    ast.for_each_child(root, |child| children.push(child));
    children
}
