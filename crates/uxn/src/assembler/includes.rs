//! Replaces each `~path` with the words of that file.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use ublc_source::{FileId, Loader, Sources, Span};

use super::{AssemblerDiagnostics, UxntalToken, messages, split};

// Uxntal has no include guards, so a few small files can expand to any amount of text. These limits
// prevent that.
pub const MAX_INCLUDES: usize = 1000;
pub const MAX_INCLUDED_BYTES: usize = 16 << 20;

/// Returns the spans of all words of a program, in order. It cannot return the words themselves,
/// because they would borrow `sources` while files are still being added to it.
///
/// `locate` gets the including file's path and the written one. It returns the file to read, or
/// `None` to skip it.
pub fn gather(
    sources: &mut Sources,
    loader: &dyn Loader,
    main: FileId,
    locate: &mut dyn FnMut(&Path, &Path) -> Option<PathBuf>,
    problems: &mut AssemblerDiagnostics,
) -> Vec<Span> {
    let mut loaded = FxHashMap::<PathBuf, FileId>::default();
    loaded.insert(loader.identity(&sources.file(main).path), main);
    let (mut includes, mut included_bytes) = (0, 0);

    let mut gathered = Vec::new();
    let mut open = vec![(main, words_of(sources, main, problems))];
    while let Some((_, words)) = open.last_mut() {
        let Some(span) = words.next() else {
            open.pop();
            continue;
        };
        let UxntalToken::Include(path) = UxntalToken::of(sources.text(span)) else {
            gathered.push(span);
            continue;
        };
        let Some(path) = locate(&sources.file(span.file).path, Path::new(path)) else { continue };
        let identity = loader.identity(&path);
        let known = loaded.get(&identity).copied();
        includes += 1;
        match known.map_or_else(|| sources.load(loader, &path), Ok) {
            Err(error) => problems.report_lost_text(messages::missing_include(span, &path, &error)),
            Ok(file) if open.iter().any(|&(outer, _)| outer == file) => {
                problems.report(messages::recursive_include(span, &path));
            }
            Ok(file) => {
                loaded.insert(identity, file);
                included_bytes += sources.file(file).text.len();
                open.push((file, words_of(sources, file, problems)));
            }
        }
        if includes > MAX_INCLUDES || included_bytes > MAX_INCLUDED_BYTES {
            problems.report_lost_text(messages::include_limit(span));
            return Vec::new();
        }
    }
    gathered
}

fn words_of(
    sources: &Sources,
    file: FileId,
    problems: &mut AssemblerDiagnostics,
) -> std::vec::IntoIter<Span> {
    let whole = Span::new(file, 0..sources.file(file).text.len());
    let spans: Vec<Span> = split(sources, whole, problems).iter().map(|word| word.span).collect();
    spans.into_iter()
}
