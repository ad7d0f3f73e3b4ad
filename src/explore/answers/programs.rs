//! The answers about a program.

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

use super::{Block, Evaluation, Message, Place, Trace};
use crate::explore::question::DebugMoment;

/// A start, an end and a kind of token.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Colour(pub u32, pub u32, pub &'static str);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ProgramCheck {
    pub colours: Vec<Colour>,
    pub messages: Vec<Message>,
    pub acts: Vec<(String, Option<Place>)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ProgramTrace {
    pub trace: Trace,
    /// The state at the bottom of the stack, which is not 0 for an expression.
    pub first_state: usize,
    /// The column that the parser reads after the last token: `$`, or `;` for an expression.
    pub end: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ProgramAttributes {
    pub evaluation: Evaluation,
    /// The name, the kind and the meaning of every attribute.
    pub attributes: Vec<(String, String, String)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct RulesFile {
    /// The text of `ubl.ag`.
    pub built_in: String,
    /// About the user's file.
    pub messages: Vec<Message>,
}

/// An attribute instance, in the chain behind another.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Cause {
    /// How many reads away it is.
    pub depth: usize,
    pub node: String,
    pub place: Option<Place>,
    pub attribute: String,
    pub kind: &'static str,
    pub value: String,
    pub equation: String,
    pub production: String,
    /// The place of the equation, and whether it is in the user's file.
    pub rule: Option<(Place, bool)>,
    /// What it reads in other files of the program.
    pub outside: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Causes {
    /// Each instance comes before those that it reads.
    pub chain: Vec<Cause>,
    pub is_cut: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ActGraph {
    pub blocks: Vec<Block>,
    /// The name and the purpose of every pass.
    pub passes: Vec<(&'static str, &'static str)>,
    pub after: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Word(pub String, pub Option<Place>);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Listing {
    /// Each line has its indent and its words.
    pub lines: Vec<(usize, Vec<Word>)>,
    pub bytes: usize,
}

/// An address, its bytes, its text and its place. A label has no bytes.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct RomRow(pub u16, pub String, pub String, pub Option<Place>);

/// The machine before an instruction.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Moment {
    /// `None` once the run is over.
    pub address: Option<u16>,
    pub instruction: String,
    pub meaning: &'static str,
    /// The working stack and the return stack, in hexadecimal.
    pub stacks: [String; 2],
    /// The number of bytes that the instruction reads from each stack.
    pub takes: [usize; 2],
    /// The length of the output so far in UTF-16 units, and of the input read so far in bytes.
    pub written: usize,
    pub read: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Run {
    pub instructions: u64,
    pub finished: bool,
    /// Whether it ended with status 0.
    pub succeeded: bool,
    pub ending: String,
    pub output: String,
    /// The number of moments in a full window.
    pub window: u64,
    pub first: u64,
    pub moments: Vec<Moment>,
    /// The report of the fault that ends the run.
    pub fault: Option<Message>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct CheckedRom {
    /// In base64.
    pub rom: String,
    /// In JSON, which the page only passes on.
    pub checks: String,
}

/// Where a motion of the debugger has ended.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Arrival {
    pub at: DebugMoment,
    /// It is empty after an ordinary step.
    pub reason: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Inspection {
    /// The name, the position as text, and the place of each call. The latest is first.
    pub calls: Vec<(String, String, Option<Place>)>,
    /// The calls that are left out after those.
    pub more_calls: usize,
    pub locals: Vec<VariableRow>,
    pub globals: Vec<VariableRow>,
    pub watches: Vec<VariableRow>,
    pub picture: Option<ScreenPicture>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct VariableRow {
    /// How many opened values it is inside.
    pub depth: usize,
    pub name: String,
    pub expression: String,
    /// For an expression that has no value, the reason.
    pub value: String,
    /// It is empty if there is no value.
    pub ty: String,
    pub has_parts: bool,
    pub is_in_memory: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ScreenPicture {
    pub width: usize,
    pub height: usize,
    /// Runs of equal pixels: each length, and its colour as `0xrrggbb`.
    pub runs: Vec<(usize, u32)>,
}
