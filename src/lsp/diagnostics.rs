//! Errors and warnings, and the edits that they offer.

use std::collections::HashMap;

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, DiagnosticRelatedInformation,
    DiagnosticSeverity, DiagnosticTag, PublishDiagnosticsParams, TextEdit, Uri, WorkspaceEdit,
};

use super::positions::range;
use super::workspace::{Checked, Workspace};
use crate::source::{Diagnostic, FileId, Fix, Label, Span};
use crate::syntax::ast::NodeId;
use crate::view::diagnostics::most_important;

/// A document that has been closed has none.
pub fn publish(workspace: &Workspace, uri: Uri) -> PublishDiagnosticsParams {
    let shown = workspace.checked(&uri).map(|checked| {
        let own = of_main_file(checked);
        most_important(&own).map(|it| convert(workspace, checked, it)).collect()
    });
    let version = workspace.documents.get(&uri).map(|document| document.version);
    PublishDiagnosticsParams { uri, version, diagnostics: shown.unwrap_or_default() }
}

/// The first error in each other file is shown too, at the `use` that leads to it.
fn of_main_file(checked: &Checked) -> Vec<Diagnostic> {
    let (mut own, mut others): (Vec<_>, Vec<_>) =
        checked.diagnostics.iter().cloned().partition(|it| it.primary.span.file == checked.file);
    others.retain(Diagnostic::is_error);
    others.dedup_by_key(|error| error.primary.span.file);
    own.extend(others.into_iter().map(|error| {
        let there = error.primary.span;
        let name = checked.sources.file(there.file).path.file_name().unwrap_or_default().display();
        Diagnostic {
            message: format!("in `{name}`: {}", error.message),
            primary: Label { span: use_of(checked, there.file), text: String::new() },
            related: vec![Label { span: there, text: error.message.clone() }],
            fixes: Vec::new(),
            ..error
        }
    }));
    own
}

fn use_of(checked: &Checked, file: FileId) -> Span {
    let (ast, modules) = (&checked.analysed.ast, &checked.analysed.modules);
    let module_of = |&item: &NodeId| modules.import(item)?.root;
    let mut seen = vec![checked.analysed.root];
    let mut leads_there = |item: &NodeId| {
        let mut waiting: Vec<NodeId> = module_of(item).into_iter().collect();
        while let Some(root) = waiting.pop() {
            if ast.span(root).file == file {
                return true;
            }
            if !seen.contains(&root) {
                seen.push(root);
                waiting.extend(ast.items(root).iter().filter_map(module_of));
            }
        }
        false
    };
    let items = ast.items(checked.analysed.root);
    let direct =
        items.iter().find(|item| module_of(item).is_some_and(|it| ast.span(it).file == file));
    let found = direct.or_else(|| items.iter().find(|item| leads_there(item)));
    found.map_or(Span::new(checked.file, 0..0), |&item| ast.span(item))
}

fn convert(workspace: &Workspace, checked: &Checked, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let notes = diagnostic.notes.iter().map(|note| format!("\nnote: {note}"));
    let helps = diagnostic.fixes.iter().map(|fix| format!("\nhelp: {}", fix.text));
    let related = diagnostic.related.iter().filter_map(|label| {
        Some(DiagnosticRelatedInformation {
            location: workspace.location(checked, label.span)?,
            message: label.text.clone(),
        })
    });
    let is_idle = diagnostic.code.starts_with("unused-") || diagnostic.code == "unreachable-code";
    lsp::Diagnostic {
        range: range(&checked.sources, diagnostic.primary.span),
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(lsp::Code::String(diagnostic.code.into())),
        code_description: None,
        source: Some("ublc".into()),
        message: lsp::Message::String(
            diagnostic.message.clone() + &notes.chain(helps).collect::<String>(),
        ),
        tags: is_idle.then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: Some(related.collect()),
        data: None,
    }
}

/// The fixes of the messages on the lines of a selection.
pub fn quick_fixes(workspace: &Workspace, request: CodeActionParams) -> Option<Vec<CodeAction>> {
    let checked = workspace.checked(&request.text_document.uri)?;
    let is_selected = |diagnostic: &&Diagnostic| {
        let lines = range(&checked.sources, diagnostic.primary.span);
        lines.start.line <= request.range.end.line && request.range.start.line <= lines.end.line
    };
    let action = |diagnostic: &Diagnostic, fix: &Fix| {
        // An edit to a standard module would be lost.
        let file = Some(fix.edits.first()?.span.file)
            .filter(|&it| !checked.analysed.modules.is_standard(it))?;
        let edits = fix.edits.iter().map(|edit| TextEdit {
            range: range(&checked.sources, edit.span),
            new_text: edit.text.clone(),
        });
        let changes =
            HashMap::from([(workspace.uri(&workspace.path(checked, file)?)?, edits.collect())]);
        Some(CodeAction {
            // In a menu, "add it" has no message above it.
            title: format!("{} ({})", fix.text.trim_start_matches("or "), diagnostic.message),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![convert(workspace, checked, diagnostic)]),
            is_preferred: Some(diagnostic.fixes.len() == 1),
            edit: Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        })
    };
    let own = of_main_file(checked);
    let selected = most_important(&own).filter(is_selected);
    Some(selected.flat_map(|it| it.fixes.iter().filter_map(|fix| action(it, fix))).collect())
}
