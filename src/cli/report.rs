//! Writes messages to standard error, in the format that the user chose.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use clap::ColorChoice as Colour;
use clap::ValueEnum;
use clap::builder::styling::AnsiColor;

use crate::source::wording::visible;
use crate::source::{Diagnostic, Sources};
use crate::view::diagnostics::{self, MAX_MESSAGES};
use crate::view::formats::{self, Format};
use crate::view::grammar::conflicts::ConflictView;
use crate::workbench::limits::Refusal;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// With the source, carets and advice
    Human,
    /// One line each: FILE:LINE:COL: error: text
    Short,
    /// One JSON object a line
    Json,
}

/// Why a command did not succeed.
pub enum Failure {
    /// The input has errors, and they have been printed.
    Reported,
    /// A fault that has no place in any source.
    Message { code: &'static str, file: Option<PathBuf>, text: String, status: u8 },
}

impl Failure {
    /// The command line asks for something that cannot be done.
    pub fn usage(text: String) -> Failure {
        Failure::Message { code: "usage", file: None, text, status: 2 }
    }

    pub fn cannot_read(path: &Path, cause: impl std::fmt::Display) -> Failure {
        let text = format!("cannot read `{}`: {cause}", path.display());
        Failure::Message { code: "cannot-read", file: Some(path.into()), text, status: 1 }
    }

    pub fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> Failure {
        let text = format!("cannot write `{}`: {cause}", path.display());
        Failure::Message { code: "cannot-write", file: Some(path.into()), text, status: 1 }
    }

    pub fn cannot_serve(port: Option<u16>, cause: io::Error) -> Failure {
        let port = port.map_or(String::new(), |port| format!(":{port}"));
        let text =
            format!("cannot serve on 127.0.0.1{port}: {cause}; `--port 0` takes a free port");
        Failure::Message { code: "cannot-serve", file: None, text, status: 1 }
    }

    pub fn no_window(program: &Path, cause: &str) -> Failure {
        let text = format!(
            "cannot open a window for the program's Screen: {cause}; \
             to run with none, add `--frames 60 --screenshot screen.png`"
        );
        Failure::Message { code: "no-window", file: Some(program.into()), text, status: 1 }
    }

    /// For whoever cannot see the terminal.
    pub fn into_text(self) -> String {
        match self {
            Failure::Reported => "the terminal has the errors".into(),
            Failure::Message { text, .. } => text,
        }
    }

    pub fn step_limit(path: &Path, steps: u64) -> Failure {
        let text = format!("`--max-steps` stopped the program at instruction {steps}");
        Failure::Message { code: "step-limit", file: Some(path.into()), text, status: 124 }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Failure {
        Failure::Message { code: "limit", file: None, text: refusal.to_string(), status: 1 }
    }
}

pub struct Reporter {
    format: MessageFormat,
    choice: anstream::ColorChoice,
    stream: anstream::AutoStream<io::Stderr>,
}

impl Reporter {
    pub fn new(format: MessageFormat, colour: Colour) -> Reporter {
        let choice = match colour {
            Colour::Auto => anstream::ColorChoice::Auto,
            Colour::Always => anstream::ColorChoice::Always,
            Colour::Never => anstream::ColorChoice::Never,
        };
        Reporter { format, choice, stream: anstream::AutoStream::new(io::stderr(), choice) }
    }

    pub fn report(&mut self, diagnostics: &[Diagnostic], sources: &Sources) {
        let colour = self.has_colour();
        for diagnostic in diagnostics::most_important(diagnostics) {
            self.line(&match self.format {
                MessageFormat::Human => {
                    let drawn = diagnostics::human(diagnostic, sources, colour);
                    // A blank line sets apart a message of several.
                    if drawn.contains('\n') { drawn + "\n" } else { drawn }
                }
                MessageFormat::Short => diagnostics::short(diagnostic, sources),
                MessageFormat::Json => diagnostics::json(diagnostic, sources),
            });
        }
        if diagnostics.len() > MAX_MESSAGES {
            let text =
                format!("only {MAX_MESSAGES} of the {} messages are shown", diagnostics.len());
            self.unplaced("note", "too-many-messages", None, &text);
        }
    }

    /// A person also gets the example and its trees, as from `grammar check`.
    pub fn report_conflict(&mut self, conflict: &ConflictView, sources: &Sources) {
        if self.format != MessageFormat::Human {
            return self.report(&[conflict.diagnostic()], sources);
        }
        let blocks = conflict.blocks(sources, false, self.has_colour());
        self.line(&formats::write(&blocks, Format::Text).unwrap_or_default());
    }

    /// Prints what is left to say about a failure, and gives the exit status.
    pub fn fail(&mut self, failure: Failure) -> u8 {
        match failure {
            Failure::Reported => 1,
            Failure::Message { code, file, text, status } => {
                self.unplaced("error", code, file.as_deref(), &text);
                status
            }
        }
    }

    /// A note that belongs to no place.
    pub fn remark(&mut self, text: &str) {
        self.unplaced("note", "remark", None, text);
    }

    /// Whether results on standard output may be coloured.
    pub fn colours_output(&self) -> bool {
        anstream::AutoStream::new(io::stdout(), self.choice).current_choice()
            != anstream::ColorChoice::Never
    }

    pub fn line(&mut self, text: &str) {
        // If standard error is closed, there is nobody left to tell.
        _ = self.stream.write_all(format!("{text}\n").as_bytes());
    }

    fn unplaced(&mut self, severity: &str, code: &str, file: Option<&Path>, text: &str) {
        self.line(&match self.format {
            MessageFormat::Json => {
                let file = file.map(Path::to_string_lossy);
                serde_json::json!({ "severity": severity, "code": code, "file": file, "message": text })
                    .to_string()
            }
            MessageFormat::Human if severity == "error" => {
                let style = AnsiColor::BrightRed.on_default().bold();
                format!("{style}error{style:#}: {}", visible(text))
            }
            _ => format!("{severity}: {}", visible(text)),
        });
    }

    fn has_colour(&self) -> bool {
        self.stream.current_choice() != anstream::ColorChoice::Never
    }
}
