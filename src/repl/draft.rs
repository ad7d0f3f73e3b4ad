//! Combines an entry and the items that it needs into one program, and checks that program. The
//! result is called a draft, because the session keeps it only if the entry succeeds.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::{Diagnostic, FileId, Sources, Span, has_errors};

use super::items::{ItemChanges, Items, SessionItem};
use super::names::{self, Mentions};
use super::{Messages, ReplSession};
use crate::dialect::Dialect;
use crate::driver::{Analysed, Checking, analyse, expression, load};
use crate::semantics::{RecordedInstance, TypeShape};
use crate::syntax::ast::{Ast, Node, NodeId};
use crate::syntax::{parse, parse_expression};

/// The text that is put before an entry's statements. It has no line end, so the statements keep
/// their line numbers.
const OPENING: &str = "act _entry() { ";

/// The checked program of one entry. It may have errors.
pub struct EntryDraft {
    pub sources: Sources,
    pub analysed: Analysed,
    pub diagnostics: Vec<Diagnostic>,
    /// The entry as it was typed, and as it was parsed. In the parsed file, statements are wrapped
    /// in an act.
    pub(super) typed: FileId,
    parsed: FileId,
    /// The act that wraps the entry. It is `None` if the entry declares items or does not parse.
    pub(super) act: Option<NodeId>,
    pub expression: Option<NodeId>,
    /// Each attribute instance, if that was asked for.
    pub record: Vec<RecordedInstance>,
    /// The names of the acts whose bodies are left out.
    pub(super) prototypes: FxHashSet<Span>,
    /// The session's items if the entry succeeds, and how they differ from those before.
    pub(super) items: Items,
    pub(super) change: ItemChanges,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DraftPurpose {
    /// The entry declares items, which the session will keep.
    Declare,
    /// Like `Declare`, for declarations that the session generates to make an entry's variables
    /// global.
    Promote,
    Check,
    /// Checks, and keeps each attribute instance.
    Record,
    /// The entry will run, so the program needs the body of each act that is not in the cache.
    Run,
}

/// An entry that has been parsed.
struct ParsedEntry {
    sources: Sources,
    ast: Ast,
    diagnostics: Vec<Diagnostic>,
    /// The typed file and the parsed file, as in an [`EntryDraft`].
    files: [FileId; 2],
    nodes: Vec<NodeId>,
    expression: Option<NodeId>,
}

impl ReplSession<'_> {
    pub(super) fn draft_items(&self, text: &str) -> EntryDraft {
        self.draft(DraftPurpose::Declare, || self.parse_items(text, text, false))
    }

    pub(super) fn draft_statements(&self, text: &str) -> EntryDraft {
        let act = format!("{OPENING}{text}\n}}");
        let mut draft = self.draft(DraftPurpose::Run, || self.parse_items(text, &act, false));
        if !has_errors(&draft.diagnostics) {
            self.promote_variables(&mut draft);
        }
        draft
    }

    pub(super) fn draft_expression(&self, text: &str, purpose: DraftPurpose) -> EntryDraft {
        let parse = |keeps_value: bool| {
            let (mut sources, mut ast, mut diagnostics) = <(Sources, _, _)>::default();
            let file = sources.add(self.name, text);
            let node = parse_expression(&mut ast, &sources, file, self.grammar, &mut diagnostics);
            let nodes = vec![expression::act_around(&mut ast, node, keeps_value)];
            ParsedEntry {
                sources,
                ast,
                diagnostics,
                files: [file; 2],
                nodes,
                expression: Some(node),
            }
        };
        // Only the checker knows whether a call has a result. So a call that fails to check is
        // tried again as a statement.
        let with_value = self.draft(purpose, || parse(true));
        let EntryDraft { analysed, expression, diagnostics, .. } = &with_value;
        let is_call = expression.is_some_and(|it| matches!(analysed.ast[it], Node::Call { .. }));
        if is_call && has_errors(diagnostics) {
            return self.draft(purpose, || parse(false));
        }
        with_value
    }

    /// Parses `text`, which is the entry that was `typed`, perhaps wrapped in an act.
    fn parse_items(&self, typed: &str, text: &str, is_generated: bool) -> ParsedEntry {
        let (mut sources, mut ast, mut diagnostics) = <(Sources, _, _)>::default();
        let first = sources.add(self.name, typed);
        let file = if typed == text { first } else { sources.add(self.name, text) };
        let dialect = self.dialect().filter(|_| !is_generated);
        let root =
            parse(&mut ast, &sources, file, dialect.map(Dialect::as_parser), &mut diagnostics);
        if is_generated || file != first {
            let end = if is_generated { text.len() } else { OPENING.len() };
            ast.generated.push(Span::new(file, 0..end));
        }
        let nodes = contents(&ast, root);
        ParsedEntry { sources, ast, diagnostics, files: [first, file], nodes, expression: None }
    }

    /// Generates a top-level declaration for each variable that the entry declares, with its
    /// inferred type. The declaration replaces any item with that name, so the items that use the
    /// name are checked again.
    fn promote_variables(&self, draft: &mut EntryDraft) {
        let Analysed { ast, analysis, root, .. } = &draft.analysed;
        let declaration = |name: NodeId| {
            let ty = analysis.type_of(name);
            Some(analysis.written_variable(&ast.detail(name)?, ty, ast, *root) + "\n")
        };
        let text: String = draft.variables().into_iter().filter_map(declaration).collect();
        // A variable whose type has no shape is reported later, when the entry is compiled.
        if text.is_empty() || draft.shapes().is_err() {
            return;
        }
        let session = ReplSession { items: draft.items.clone(), ..self.clone() };
        let later = session.draft(DraftPurpose::Promote, || self.parse_items(&text, &text, true));
        if has_errors(&later.diagnostics) {
            *draft = later;
        } else {
            (draft.items, draft.change) = (later.items, later.change);
        }
    }

    /// Checks an entry. The checker can suggest only names that are in the program. So after an
    /// unknown name, the entry is checked again together with the items that have similar names.
    fn draft(&self, purpose: DraftPurpose, parse: impl Fn() -> ParsedEntry) -> EntryDraft {
        let draft = self.check(parse(), purpose, Vec::new());
        let unknown = draft.diagnostics.iter().filter(|it| it.code.starts_with("unknown-"));
        let hints: Vec<String> = unknown
            .filter_map(|it| self.items.nearest(draft.sources.text(it.primary.span)))
            .collect();
        if hints.is_empty() { draft } else { self.check(parse(), purpose, hints) }
    }

    /// Combines an entry with the items that it needs or affects and the items named in `wanted`,
    /// and checks the result.
    fn check(
        &self,
        entry: ParsedEntry,
        purpose: DraftPurpose,
        mut wanted: Vec<String>,
    ) -> EntryDraft {
        let ParsedEntry { mut sources, mut ast, mut diagnostics, files, nodes, expression } = entry;
        let [typed, parsed] = files;
        // If the entry does not parse, only its syntax errors are shown. Other errors would just be
        // their consequences.
        let syntax_errors = has_errors(&diagnostics).then(|| diagnostics.clone());
        let (declared, act) = match purpose {
            DraftPurpose::Declare | DraftPurpose::Promote => (&nodes[..], None),
            _ => (&[][..], nodes.first().copied()),
        };
        let (mut items, change) = self.remove_replaced(declared, &ast, &sources);

        wanted.extend(Mentions::of(&nodes, &ast, &sources, None).names);
        if purpose == DraftPurpose::Run {
            wanted.extend(self.cache.missing().filter_map(|name| name.as_own().cloned()));
        }
        let needs_body =
            |name: &str| purpose == DraftPurpose::Run && self.cache.find(name).is_none();
        let (mut all, mut prototypes) = (Vec::new(), FxHashSet::default());
        for (item, is_prototype) in items.select(&wanted, &change.rechecked, needs_body) {
            let file = sources.add(self.name, &item.text);
            let dialect = self.dialect().filter(|_| !item.is_generated);
            ast.generated.extend(item.is_generated.then(|| Span::new(file, 0..item.text.len())));
            let root =
                parse(&mut ast, &sources, file, dialect.map(Dialect::as_parser), &mut diagnostics);
            for node in contents(&ast, root) {
                all.push(match is_prototype {
                    true => prototype(&mut ast, node, &mut prototypes),
                    false => node,
                });
            }
        }
        all.extend(&nodes);

        let (futures, all): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&node| matches!(ast[node], Node::Future { .. }));
        let file = Node::File { futures: ast.add_list(futures), items: ast.add_list(all) };
        let root = ast.add(file, Span::new(parsed, 0..sources.file(parsed).text.len()));
        let dialect = self.dialect();
        let mut modules =
            load::load_around(&mut ast, &mut sources, self.loader, root, dialect, &mut diagnostics);
        modules.is_open = true;
        let mut record = Vec::new();
        let checking = match purpose {
            DraftPurpose::Record => Checking::Recorded(&mut record),
            _ => Checking::Plain { needs_main: false },
        };
        let (analysed, diagnostics) =
            analyse(ast, &sources, modules, self.language, diagnostics, checking);
        let mut diagnostics = syntax_errors.unwrap_or(diagnostics);
        self.note_earlier_entries(&mut diagnostics, &sources, parsed);

        for &node in if has_errors(&diagnostics) { &[] } else { declared } {
            let mut item = SessionItem::new(node, &analysed.ast, &sources, &analysed.analysis);
            item.is_generated = purpose == DraftPurpose::Promote;
            items.add(item);
        }
        EntryDraft {
            sources,
            analysed,
            diagnostics,
            typed,
            parsed,
            act,
            expression,
            record,
            prototypes,
            items,
            change,
        }
    }

    /// Returns the session's items without those that the `declared` items replace. It adds a `use`
    /// for each standard module that the entry names.
    fn remove_replaced(
        &self,
        declared: &[NodeId],
        ast: &Ast,
        sources: &Sources,
    ) -> (Items, ItemChanges) {
        let with_text = |&node: &NodeId| {
            let text = sources.text(ast.span(node));
            names::declared(ast, node).into_iter().map(move |name| (name, text))
        };
        let mut items = self.items.clone();
        let change = items.remove_replaced(&Vec::from_iter(declared.iter().flat_map(with_text)));
        for module in names::standard_qualifiers(ast) {
            if !items.has(module) && !change.replaced.iter().any(|name| name == module) {
                items.add(SessionItem::standard_use(module));
            }
        }
        (items, change)
    }

    fn note_earlier_entries(&self, errors: &mut [Diagnostic], sources: &Sources, entry: FileId) {
        let is_earlier = |file| file != entry && sources.file(file).path == Path::new(self.name);
        for error in errors.iter_mut().filter(|it| is_earlier(it.primary.span.file)) {
            let note =
                "this was entered earlier and would no longer compile, so nothing has changed";
            error.notes.push(note.into());
        }
    }
}

/// Returns a copy of an act with the body `while true {}`. That body is valid for any result type,
/// and uses no names.
fn prototype(ast: &mut Ast, act: NodeId, prototypes: &mut FxHashSet<Span>) -> NodeId {
    let Node::Act { deep, name, parameters, result, body } = ast[act] else { return act };
    prototypes.insert(ast.span(name));
    let (span, nothing) = (ast.span(body), ast.add_list([]));
    let [test, body] =
        [Node::Boolean(true), Node::Block { body: nothing }].map(|node| ast.add(node, span));
    let endless = ast.add(Node::While { test, body }, span);
    let body = Node::Block { body: ast.add_list([endless]) };
    let body = ast.add(body, span);
    ast.add(Node::Act { deep, name, parameters, result, body }, ast.span(act))
}

impl EntryDraft {
    /// Returns the names that the outermost block of the entry's act declares as variables.
    pub(super) fn variables(&self) -> Vec<NodeId> {
        self.act.map_or(Vec::new(), |act| self.analysed.ast.outermost_variables(act))
    }

    /// Returns the entry's type as text, if the entry is an expression with no errors.
    pub fn spelt_type(&self) -> Option<String> {
        let Analysed { ast, analysis, root, .. } = &self.analysed;
        let expression = self.expression.filter(|_| !has_errors(&self.diagnostics))?;
        Some(analysis.written_type(analysis.type_of(expression), ast, *root))
    }

    /// Returns the shape of each variable that outlives the entry, by the span of its name. If a
    /// variable has no shape, returns its span as the error.
    pub(super) fn shapes(&self) -> Result<FxHashMap<Span, TypeShape>, Span> {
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

    /// Takes the messages to show: all errors, and the warnings about the entry itself. Their spans
    /// refer to the typed text.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        // Warnings about unused names are dropped, because later entries may use those names.
        diagnostics.retain(|it| {
            it.is_error() || it.primary.span.file == self.parsed && !it.code.starts_with("unused-")
        });
        diagnostics.iter_mut().for_each(|it| it.move_spans(|span| self.as_typed(span)));
        diagnostics
    }

    pub(super) fn as_typed(&self, span: Span) -> Span {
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

/// Returns a file's `future` flags and items.
fn contents(ast: &Ast, root: NodeId) -> Vec<NodeId> {
    let mut children = Vec::new();
    ast.for_each_child(root, |child| children.push(child));
    children
}
