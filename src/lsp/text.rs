//! Answers the requests that need only a document's text: formatting and syntax highlighting.

use gen_lsp_types::{
    DocumentFormattingParams, SemanticToken, SemanticTokens, SemanticTokensParams, TextEdit,
};
use ublc_source::Span;

use super::overlay::BYTE_ORDER_MARK;
use super::positions::{LINE_ENDS, line_starts};
use super::workspace::Workspace;
use crate::dialect::Dialect;
use crate::syntax::{self, highlight};

/// Formats a document, unless it has a syntax error. The edit excludes the unchanged lines at the
/// start and the end, so that the cursor can stay in place.
pub fn format(workspace: &Workspace, request: DocumentFormattingParams) -> Option<Vec<TextEdit>> {
    let checked = workspace.checked(&request.text_document.uri)?;
    let file = checked.sources.file(checked.file);
    let (old, new) = (&*file.text, syntax::format(&checked.sources, checked.file, None).ok()?);
    // The checked text has spaces in place of a byte order mark. The edit must not remove the mark.
    let has_mark =
        workspace.documents[&request.text_document.uri].text.starts_with(BYTE_ORDER_MARK);
    let mark =
        if has_mark { workspace.client.encoding().columns(BYTE_ORDER_MARK) as usize } else { 0 };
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
    let range = checked.range(Span::new(checked.file, mark + head..file.text.len() - tail));
    Some(vec![TextEdit { range, new_text: new[..new.len() - tail].into() }])
}

/// Returns the semantic tokens. The protocol gives each token's position relative to the previous
/// token, and no token may span lines.
pub fn colours(workspace: &Workspace, request: SemanticTokensParams) -> Option<SemanticTokens> {
    let checked = workspace.checked(&request.text_document.uri)?;
    let (text, mut data, mut last) = (&*checked.sources.file(checked.file).text, Vec::new(), 0);
    let (encoding, legend) = (workspace.client.encoding(), workspace.client.token_types());
    for (bytes, class) in highlight(text, workspace.language.dialect.map(Dialect::as_parser)) {
        let Some(token_type) = legend.iter().position(|it| it.0 == class) else { continue };
        let mut start = bytes.start;
        for line in text[bytes].split_inclusive(LINE_ENDS) {
            let length = encoding.columns(line.trim_end_matches(LINE_ENDS));
            if length > 0 {
                let gap = &text[last..start];
                let (lines, last_line) = line_starts(gap).enumerate().last()?;
                let (delta_line, delta_start) = (lines as u32, encoding.columns(&gap[last_line..]));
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
