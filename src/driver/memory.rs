//! The message for a program that does not fit in memory.

use std::cmp::Reverse;

use crate::codegen::{Level, Listing, PartKind};
use crate::source::{Diagnostic, FileId, Sources, Span};
use crate::uxn::{MEMORY_BYTES, RESET};

/// The last byte stays free, so that a pointer just past the last variable does not wrap around.
pub const END: usize = MEMORY_BYTES - 1;

const MOST_PARTS_SHOWN: usize = 5;

pub fn too_large(
    listing: &Listing,
    sources: &Sources,
    main_file: FileId,
    level: Level,
) -> Diagnostic {
    let room = END - usize::from(RESET);
    let needed = listing.size();
    let message =
        format!("the program does not fit in memory: it needs {needed} bytes, and may have {room}");
    let mut diagnostic =
        Diagnostic::error("program-too-large", Span::new(main_file, 0..0), message);

    let mut parts = listing.sizes();
    let acts = parts.iter().filter(|(part, _)| matches!(part.kind, PartKind::Act(_)));
    let code: usize = acts.map(|(_, bytes)| bytes).sum();
    parts.sort_by_key(|&(_, bytes)| Reverse(bytes));
    let mut list = String::from("its largest parts are:");
    for (part, bytes) in parts.into_iter().take(MOST_PARTS_SHOWN).filter(|&(_, bytes)| bytes > 0) {
        let what = match &part.kind {
            PartKind::Act(name) => format!("the code of `{name}`"),
            PartKind::Locals { act, .. } => format!("the variables of `{act}`"),
            PartKind::Variable(name) => format!("the variable `{name}`"),
            PartKind::Constant(name) => format!("the constant `{name}`"),
            PartKind::Text => "a string".into(),
            PartKind::Raw => "a raw block".into(),
            PartKind::Routines => "the run-time routines".into(),
        };
        list += &format!("\n{bytes:>7} bytes  {what}");
        if part.kind != PartKind::Routines {
            let (path, line) =
                (sources.file(part.span.file).path.display(), sources.position(part.span).line);
            list += &format!(" ({path}:{line})");
        }
    }
    diagnostic = diagnostic.note(list);
    if level != Level::Os && code > needed - room {
        diagnostic = diagnostic.help("`-Os` makes the smallest code");
    }
    diagnostic
}
