//! Writes a view as a file for the user to save.

use ublc_document::{Block, formats, json};

use super::answers::Export;
use super::question::FormatName;
use super::{AnswerResult, Declined};

pub(super) fn answer(document: &[Block], format: FormatName) -> AnswerResult {
    let text = formats::write(document, format.get());
    let text = text.ok_or(Declined::new("This view has no picture or table for that format."))?;
    Ok(json::of(&Export { text }))
}
