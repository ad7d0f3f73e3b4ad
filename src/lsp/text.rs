//! What needs only a document's text: its formatting and its colours.

use gen_lsp_types::{
    DocumentFormattingParams, Range, SemanticToken, SemanticTokens, SemanticTokensParams, TextEdit,
};

use super::positions::position;
use super::workspace::Workspace;
use crate::syntax::{self, Class, highlight};

pub const TOKEN_TYPES: [&str; 6] = ["keyword", "type", "number", "string", "comment", "macro"];
const CLASSES: [Class; 6] =
    [Class::Keyword, Class::Type, Class::Number, Class::String, Class::Comment, Class::Raw];

/// A text with a syntax error is left as it is. The edit keeps the unchanged lines at either end, so
/// that the cursor can stay where it was.
pub fn format(workspace: &Workspace, request: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let checked = workspace.checked(&request.text_document.uri)?;
    let file = checked.sources.file(checked.file);
    let (old, new) = (&*file.text, syntax::format(&checked.sources, checked.file).ok()?);
    // A space stands in for a byte order mark, which is to stay.
    let mark =
        usize::from(workspace.documents[&request.text_document.uri].text.starts_with('\u{feff}'));
    let old = &old[mark..];
    if old == new {
        return Some(Vec::new());
    }
    let shared = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let head: usize =
        old.split_inclusive('\n').zip(new.split_inclusive('\n')).map_while(shared).sum();
    let (old, new) = (&old[head..], &new[head..]);
    let tail: usize = old
        .split_inclusive('\n')
        .rev()
        .zip(new.split_inclusive('\n').rev())
        .map_while(shared)
        .sum();
    let range =
        Range { start: position(file, mark + head), end: position(file, file.text.len() - tail) };
    Some(vec![TextEdit { range, new_text: new[..new.len() - tail].into() }])
}

/// Each token is placed relative to the last, and none may span lines.
pub fn colours(workspace: &Workspace, request: SemanticTokensParams) -> Option<SemanticTokens> {
    let checked = workspace.checked(&request.text_document.uri)?;
    let (text, mut data, mut last) = (&*checked.sources.file(checked.file).text, Vec::new(), 0);
    let units = |text: &str| text.encode_utf16().count() as u32;
    for (bytes, class) in highlight(text, workspace.dialect) {
        let Some(token_type) = CLASSES.iter().position(|&it| it == class) else { continue };
        let mut start = bytes.start;
        for line in text[bytes].split_inclusive('\n') {
            let (gap, length) = (&text[last..start], units(line.trim_end_matches(['\r', '\n'])));
            if length > 0 {
                let (delta_line, delta_start) =
                    (gap.matches('\n').count() as u32, units(gap.rsplit('\n').next()?));
                data.push(SemanticToken {
                    delta_line,
                    delta_start,
                    length,
                    token_type: token_type as u32,
                    token_modifiers_bitset: 0,
                });
                last = start;
            }
            start += line.len();
        }
    }
    Some(SemanticTokens { result_id: None, data })
}
