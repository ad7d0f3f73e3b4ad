//! Writes a command's result to standard output, in the format that the user chose.

use std::io::{self, Write};
use std::path::Path;

use clap::ValueEnum;
use ublc_document::ViewDocument;
use ublc_document::formats;
use ublc_document::json::Json;
use ublc_document::parts::Selection;

use super::Failure;
use super::failure::STDOUT;
use super::parts::checked_steps;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    Text,
    Json,
    /// For Graphviz
    Dot,
    Svg,
    Latex,
    Markdown,
    Csv,
}

impl OutputFormat {
    /// Returns `None` for JSON, which is not made from a document.
    pub fn of_document(self) -> Option<formats::Format> {
        Some(match self {
            OutputFormat::Json => return None,
            OutputFormat::Text => formats::Format::Text,
            OutputFormat::Dot => formats::Format::Dot,
            OutputFormat::Svg => formats::Format::Svg,
            OutputFormat::Latex => formats::Format::Latex,
            OutputFormat::Markdown => formats::Format::Markdown,
            OutputFormat::Csv => formats::Format::Csv,
        })
    }

    /// Formats a result. It calls only the one of `document` and `json` that this format needs.
    pub fn write(
        self,
        document: impl FnOnce() -> Result<ViewDocument, Failure>,
        json: impl FnOnce() -> Result<Json, Failure>,
    ) -> Result<String, Failure> {
        let Some(format) = self.of_document() else {
            return Ok(without_controls(json()?.get()) + "\n");
        };
        formats::write(&document()?, format).ok_or_else(|| {
            let name = format!("{format:?}").to_lowercase();
            Failure::usage(format!("this result has no table, tree or graph to write as `{name}`"))
        })
    }

    /// Formats the selected parts of a result.
    pub fn write_parts(
        self,
        selection: Selection,
        document: impl FnOnce() -> Result<ViewDocument, Failure>,
        json: impl FnOnce() -> Result<Json, Failure>,
    ) -> Result<String, Failure> {
        self.write(|| Ok(selection.document(document()?)), || Ok(selection.json(json()?)))
    }

    /// Formats a document of steps, for `--overlays`.
    pub fn write_steps(document: ViewDocument) -> Result<String, Failure> {
        Ok(formats::write(&checked_steps(document)?, formats::Format::Latex).unwrap_or_default())
    }
}

pub fn print(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    write_stream(Path::new(STDOUT), io::stdout().lock(), bytes)
}

/// Writes bytes to a stream. A closed pipe is not an error, because a reader such as `head` may
/// stop early on purpose.
pub fn write_stream(name: &Path, mut stream: impl Write, bytes: &[u8]) -> Result<(), Failure> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::cannot_write(name, error))
        }
        _ => Ok(()),
    }
}

/// Escapes DEL and the control characters after it. JSON allows them unescaped, but a terminal
/// would interpret them.
fn without_controls(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => text += &format!("\\u{:04x}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text
}
