//! Renames a declaration and its references. The program is checked with the change first. The
//! rename is refused if it would change the meaning of any name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, RenameParams, TextDocumentPositionParams, TextEdit};
use rustc_hash::FxHashMap;
use serde_json::Value;
use ublc_source::{FileId, Span};

use super::RefusalReason;
use super::references::{FileReferences, ReferenceTarget};
use super::workspace::{CheckedDocument, Workspace};
use crate::syntax::ast::Node;
use crate::syntax::{TokenClass, highlight, is_name};

/// Returns the range of the name at the cursor, or the reason why it cannot be renamed.
pub fn prepare(
    workspace: &Workspace,
    at: TextDocumentPositionParams,
) -> Result<lsp::Range, RefusalReason> {
    let (checked, place) = workspace.place(&at).ok_or("this document is not open")?;
    let index = checked.index();
    let name = index.occurrence_at(place).ok_or("there is no declared name here")?;
    let declared = index.declared(name.symbol).ok_or("a built-in act cannot be renamed")?;
    let home = workspace.path(checked, declared.span.file);
    match index.ast[declared.declaration] {
        _ if home.is_none_or(|path| workspace.is_standard(&path)) => {
            Err("an item of a standard module cannot be renamed".into())
        }
        _ if index.analysis.main() == Some(declared.declaration) => {
            Err("a program starts at `main`, so that cannot be renamed".into())
        }
        Node::UseStandard { alias: None, .. } | Node::UseFile { alias: None, .. } => {
            Err("this module has the name of its file; `as` in its `use` gives it another".into())
        }
        _ => Ok(checked.range(name.span)),
    }
}

pub fn rename(
    workspace: &Workspace,
    request: RenameParams,
) -> Result<Option<Value>, RefusalReason> {
    let (at, new) = (&request.text_document_position_params, &request.new_name);
    prepare(workspace, at.clone())?;
    if !is_name(new) {
        return Err(format!("`{new}` is not a name"));
    }
    let Some(target) = ReferenceTarget::at(workspace, at) else { return Ok(None) };
    let programs = target.programs(workspace);
    programs.iter().try_for_each(|(_, checked)| refuse_if_unparsed(checked, &target.name))?;
    let found = target.search(workspace, &programs);

    let texts: Vec<(&PathBuf, String)> =
        found.iter().map(|(path, found)| (path, renamed(found, new))).collect();
    let mut files = workspace.overlay();
    files.texts.extend(texts.iter().map(|(path, text)| (path.as_path(), text.as_str())));
    for (path, before) in &programs {
        let after = workspace.check(&files, path).ok_or("a file would grow too large")?;
        refuse_if_changed(path, before, &after, new)?;
    }

    let edits = |found: &FileReferences| {
        found.places.iter().map(|&(_, range)| TextEdit { range, new_text: new.clone() }).collect()
    };
    let files = found.iter().filter_map(|(path, found)| Some((workspace.uri(path)?, edits(found))));
    Ok(Some(workspace.edit(files)))
}

fn renamed(found: &FileReferences, new: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for (bytes, _) in &found.places {
        text.extend([&found.text[copied..bytes.start], new]);
        copied = bytes.end;
    }
    text + &found.text[copied..]
}

/// Refuses the rename if it adds errors or changes a name's meaning in the program whose main file
/// is `path`.
fn refuse_if_changed(
    path: &Path,
    before: &CheckedDocument,
    after: &CheckedDocument,
    new: &str,
) -> Result<(), RefusalReason> {
    let name = path.file_name().unwrap_or_default().display();
    let errors = |checked: &CheckedDocument| -> Vec<String> {
        let errors = checked.diagnostics.iter().filter(|it| it.is_error());
        errors.map(|error| error.message.clone()).collect()
    };
    let (old_errors, new_errors) = (errors(before), errors(after));
    if new_errors.len() > old_errors.len() {
        let error = new_errors.iter().find(|it| !old_errors.contains(it)).unwrap_or(&new_errors[0]);
        return Err(format!("that would break `{name}`: {error}"));
    }
    if !keeps_meanings(before, after) {
        return Err(format!("in `{name}`, that would change what a use of `{new}` refers to"));
    }
    Ok(())
}

/// Refuses the rename if a syntax error hides a use of the name, because that use would not be
/// renamed.
fn refuse_if_unparsed(checked: &CheckedDocument, name: &str) -> Result<(), RefusalReason> {
    let known: BTreeSet<Span> = checked.index().occurrences().iter().map(|it| it.span).collect();
    let has_error = |file: &FileId| {
        checked.diagnostics.iter().any(|it| it.is_error() && it.primary.span.file == *file)
    };
    for id in checked.files().filter(has_error) {
        let file = checked.sources.file(id);
        let mut names = highlight(&file.text, None).into_iter().filter(|(bytes, class)| {
            *class == TokenClass::Name && file.text[bytes.clone()] == *name
        });
        if let Some((bytes, _)) =
            names.find(|(bytes, _)| !known.contains(&Span::new(id, bytes.clone())))
        {
            let (path, line) = (
                file.path.file_name().unwrap_or_default().display(),
                checked.position(id, bytes.start).line + 1,
            );
            return Err(format!(
                "an error hides what `{name}` means on line {line} of `{path}`; \
                 fix that error first"
            ));
        }
    }
    Ok(())
}

/// Returns whether each name still refers to the same declaration. The two trees have the same
/// shape, so a node's index identifies a declaration in both.
fn keeps_meanings(before: &CheckedDocument, after: &CheckedDocument) -> bool {
    let meanings = |checked: &CheckedDocument| -> FxHashMap<_, _> {
        let index = checked.index();
        index.occurrences().into_iter().map(|it| (it.node, index.identifier(it.symbol))).collect()
    };
    let after = meanings(after);
    meanings(before).into_iter().all(|(node, meaning)| after.get(&node) == Some(&meaning))
}
