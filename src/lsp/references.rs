//! References and rename. A module does not know who uses it, so every file of the project that has
//! the name is checked as a program, and asked where it means this declaration.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{
    self as lsp, Location, ReferenceParams, RenameParams, TextDocumentPositionParams, TextEdit,
    WorkspaceEdit,
};
use rustc_hash::FxHashMap;

use super::Refusal;
use super::positions::range;
use super::workspace::{Checked, Workspace};
use crate::source::{FileId, Span};
use crate::syntax::ast::Node;
use crate::syntax::{Class, highlight, is_name};

/// A declaration, in a way that holds from one check to another.
struct Target {
    name: String,
    path: PathBuf,
    offset: u32,
}

/// Where a target stands in one file.
struct Found {
    text: Arc<str>,
    places: Vec<(Range<usize>, lsp::Range)>,
}

fn target(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<Target> {
    let (checked, place) = workspace.place(at)?;
    let symbol = checked.index().occurrence_at(place)?.symbol;
    let declared = checked.index().declared(symbol)?;
    Some(Target {
        name: declared.name,
        path: workspace.path(checked, declared.span.file)?,
        offset: declared.span.start,
    })
}

impl Target {
    /// Each program that may refer to it, by the path of its main file.
    fn programs(&self, workspace: &Workspace, near: &Path) -> Vec<(PathBuf, Checked)> {
        let (files, mut paths) = (workspace.overlay(), workspace.files_with(&self.name, near));
        paths.insert(self.path.clone());
        let programs = paths
            .into_iter()
            .filter_map(|path| Some((path.clone(), workspace.check(&files, &path)?)));
        programs.filter(|(_, checked)| self.site_in(workspace, checked).is_some()).collect()
    }

    fn site_in(&self, workspace: &Workspace, checked: &Checked) -> Option<(FileId, u32)> {
        let is_home = |&file: &FileId| workspace.path(checked, file).as_ref() == Some(&self.path);
        checked.files().find(is_home).map(|file| (file, self.offset))
    }

    fn search(
        &self,
        workspace: &Workspace,
        programs: &[(PathBuf, Checked)],
    ) -> BTreeMap<PathBuf, Found> {
        let mut found = BTreeMap::new();
        for (_, checked) in programs {
            let (index, site) = (checked.index(), self.site_in(workspace, checked));
            let spans: Vec<Span> = index
                .occurrences()
                .into_iter()
                .filter(|it| index.site(it.symbol).map(|it| (it.file, it.start)) == site)
                .map(|it| it.span)
                .collect();
            for spans in spans.chunk_by(|a, b| a.file == b.file) {
                let places = spans
                    .iter()
                    .map(|&span| (span.range(), range(&checked.sources, span)))
                    .collect();
                let text = checked.sources.file(spans[0].file).text.clone();
                found.extend(
                    workspace
                        .path(checked, spans[0].file)
                        .map(|path| (path, Found { text, places })),
                );
            }
        }
        found
    }
}

fn path_of(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<PathBuf> {
    let checked = workspace.checked(&at.text_document.uri)?;
    workspace.path(checked, checked.file)
}

pub fn find(workspace: &Workspace, request: ReferenceParams) -> Option<Vec<Location>> {
    let at = &request.text_document_position_params;
    let target = target(workspace, at)?;
    let mut locations = Vec::new();
    for (path, found) in
        target.search(workspace, &target.programs(workspace, &path_of(workspace, at)?))
    {
        let uri = workspace.uri(&path)?;
        let is_wanted = |start: usize| {
            request.context.include_declaration
                || (&path, start) != (&target.path, target.offset as usize)
        };
        let places = found.places.into_iter().filter(|(bytes, _)| is_wanted(bytes.start));
        locations.extend(places.map(|(_, range)| Location { uri: uri.clone(), range }));
    }
    Some(locations)
}

/// The name at the cursor, if it is one that can be changed.
pub fn prepare_rename(
    workspace: &Workspace,
    at: TextDocumentPositionParams,
) -> Result<lsp::Range, Refusal> {
    let (checked, place) = workspace.place(&at).ok_or("this document is not open")?;
    let index = checked.index();
    let name = index.occurrence_at(place).ok_or("there is no declared name here")?;
    let declared = index.declared(name.symbol).ok_or("a built-in act cannot be renamed")?;
    match index.ast[declared.declaration] {
        _ if workspace
            .path(checked, declared.span.file)
            .is_none_or(|it| workspace.is_standard(&it)) =>
        {
            Err("an item of a standard module cannot be renamed".into())
        }
        _ if index.analysis.main() == Some(declared.declaration) => {
            Err("a program starts at `main`, so that cannot be renamed".into())
        }
        Node::UseStandard { .. } => Err("a standard module always goes by its own name".into()),
        Node::UseFile { alias: None, .. } => {
            Err("this module has the name of its file; `as` in its `use` gives it another".into())
        }
        _ => Ok(range(&checked.sources, name.span)),
    }
}

/// It is tried first, and refused unless every name then means what it did.
pub fn rename(
    workspace: &Workspace,
    request: RenameParams,
) -> Result<Option<WorkspaceEdit>, Refusal> {
    let (at, new) = (&request.text_document_position_params, &request.new_name);
    prepare_rename(workspace, at.clone())?;
    if !is_name(new) {
        return Err(format!("`{new}` is not a name"));
    }
    let (Some(target), Some(near)) = (target(workspace, at), path_of(workspace, at)) else {
        return Ok(None);
    };
    let programs = target.programs(workspace, &near);
    programs.iter().try_for_each(|(_, checked)| refuse_if_unparsed(checked, &target.name))?;
    let found = target.search(workspace, &programs);

    let renamed = |found: &Found| {
        let mut text = found.text.to_string();
        found.places.iter().rev().for_each(|(bytes, _)| text.replace_range(bytes.clone(), new));
        text
    };
    let texts: Vec<(&PathBuf, String)> =
        found.iter().map(|(path, found)| (path, renamed(found))).collect();
    let mut files = workspace.overlay();
    files.texts.extend(texts.iter().map(|(path, text)| (path.as_path(), text.as_str())));
    for (path, before) in &programs {
        let after = workspace.check(&files, path).ok_or("a file would grow too large")?;
        let name = path.file_name().unwrap_or_default().display();
        let errors = |checked: &Checked| {
            checked
                .diagnostics
                .iter()
                .filter(|it| it.is_error())
                .map(|it| it.message.clone())
                .collect::<Vec<_>>()
        };
        let (old_errors, new_errors) = (errors(before), errors(&after));
        if new_errors.len() > old_errors.len() {
            let error =
                new_errors.iter().find(|it| !old_errors.contains(it)).unwrap_or(&new_errors[0]);
            return Err(format!("that would break `{name}`: {error}"));
        }
        if !keeps_meanings(before, &after) {
            return Err(format!("in `{name}`, that would change what a use of `{new}` refers to"));
        }
    }

    let edits = |found: &Found| {
        found.places.iter().map(|&(_, range)| TextEdit { range, new_text: new.clone() }).collect()
    };
    let changes: HashMap<_, _> = found
        .iter()
        .filter_map(|(path, found)| Some((workspace.uri(path)?, edits(found))))
        .collect();
    Ok(Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }))
}

/// A use inside a syntax error would be missed.
fn refuse_if_unparsed(checked: &Checked, name: &str) -> Result<(), Refusal> {
    let known: BTreeSet<Span> = checked.index().occurrences().iter().map(|it| it.span).collect();
    let has_error = |file: &FileId| {
        checked.diagnostics.iter().any(|it| it.is_error() && it.primary.span.file == *file)
    };
    for id in checked.files().filter(has_error) {
        let file = checked.sources.file(id);
        let mut names = highlight(&file.text, None)
            .into_iter()
            .filter(|(bytes, class)| *class == Class::Name && file.text[bytes.clone()] == *name);
        if let Some((bytes, _)) =
            names.find(|(bytes, _)| !known.contains(&Span::new(id, bytes.clone())))
        {
            let (path, line) =
                (file.path.file_name().unwrap_or_default().display(), file.line(bytes.start));
            return Err(format!(
                "an error hides what `{name}` means on line {line} of `{path}`; mend that first"
            ));
        }
    }
    Ok(())
}

/// Whether each name that had a declaration has the same one. The two trees have the same shape, so a
/// declaration is known by its node.
fn keeps_meanings(before: &Checked, after: &Checked) -> bool {
    let meanings = |checked: &Checked| -> FxHashMap<_, _> {
        let index = checked.index();
        index.occurrences().into_iter().map(|it| (it.node, index.identifier(it.symbol))).collect()
    };
    let after = meanings(after);
    meanings(before).into_iter().all(|(node, meaning)| after.get(&node) == Some(&meaning))
}
