//! The Uxntal assembler.
//!
//! The text is split into [`words`], [`includes`] are inserted, and [`macros`] are expanded. Each
//! remaining word is a [`token`], which [`layout`] turns into bytes and labels in one pass. The
//! last step, [`link`], fills in the references.

mod includes;
mod layout;
mod link;
mod macros;
mod messages;
mod problems;
mod routines;
#[cfg(test)]
mod tests;
mod token;
mod words;

use ublc_source::fixes::FixChecker;
use ublc_source::{Diagnostic, FileId, Loader, Sources, Span};

pub use includes::gather;
pub use layout::{RomLayout, checked_name};
pub use link::{Fragment, Suggestions};
pub use macros::Macros;
pub use messages::{duplicate_name, macro_as_label, unknown_label};
pub use problems::AssemblerDiagnostics;
pub use routines::{Routines, full_names, is_definition};
pub use token::{ReferenceMode, UxntalToken, hex_value, is_hex, name_error, scope_of};
pub use words::{UxntalWord, split};

/// The scope of `&labels` before the first `@label`.
pub const FIRST_SCOPE: &str = "on-reset";

/// A label and its address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RomSymbol {
    pub name: Box<str>,
    pub address: u16,
}

/// Returns whether a label starts a routine, and is not a sublabel or a lambda inside one.
pub fn is_routine(label: &str) -> bool {
    !label.contains('/') && !label.starts_with('λ')
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssembledRom {
    /// Memory from `0100` through the last byte that is not zero.
    pub rom: Vec<u8>,
    /// In order of definition. Lambdas are named `λ00`, `λ01` and so on.
    pub labels: Vec<RomSymbol>,
    /// The address after the last byte that is written or reserved by padding.
    pub end: usize,
    /// The address at which each word starts. Only [`assemble_words`] fills this in.
    pub word_addresses: Vec<u16>,
    /// The address and the word of each byte that was written as an instruction, and not as data.
    pub instructions: Vec<(u16, Span)>,
    /// The address of each operand that was written as a label.
    pub references: Vec<u16>,
    /// The address after each `$`, which is where a variable ends.
    pub padding_ends: Vec<u16>,
}

impl AssembledRom {
    /// Returns what memory holds at an address once the ROM is loaded.
    pub fn byte(&self, address: u16) -> u8 {
        let offset = address.checked_sub(super::RESET);
        offset.and_then(|offset| self.rom.get(usize::from(offset))).copied().unwrap_or(0)
    }

    /// Returns the contents of the `.sym` file, from which debuggers read the labels.
    pub fn symbol_file(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for label in &self.labels {
            bytes.extend(label.address.to_be_bytes());
            bytes.extend(label.name.bytes());
            bytes.push(0);
        }
        bytes
    }
}

/// Assembles a `.tal` file. Returns no ROM if one of the diagnostics is an error.
pub fn assemble_file(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
) -> (Option<AssembledRom>, Vec<Diagnostic>) {
    let (assembly, mut diagnostics) = assemble_with_untried_fixes(sources, loader, file);
    let check = |sources: &mut Sources, loader: &dyn Loader, file| {
        assemble_with_untried_fixes(sources, loader, file).1
    };
    FixChecker { sources, loader, main: file, syntax_errors: 0, check: &check }
        .keep_working_fixes(&mut diagnostics, |_| true);
    (assembly, diagnostics)
}

fn assemble_with_untried_fixes(
    sources: &mut Sources,
    loader: &dyn Loader,
    file: FileId,
) -> (Option<AssembledRom>, Vec<Diagnostic>) {
    let mut problems = AssemblerDiagnostics::default();
    let spans =
        includes::gather(sources, loader, file, &mut |_, path| Some(path.into()), &mut problems);
    let mut words = spans.into_iter().map(|span| UxntalWord { text: sources.text(span), span });

    let mut macros = Macros::default();
    let mut layout = RomLayout::new(FIRST_SCOPE);
    let mut expansion = Vec::new();
    while let Some(word) = words.next() {
        if let UxntalToken::Macro(_) = UxntalToken::of(word.text) {
            layout.declare_macro(word, &mut problems);
            macros.define(word, &mut words, &mut problems);
        } else {
            macros.expand(word, &mut expansion, &mut problems);
            let first = layout.instructions.len();
            expansion.drain(..).for_each(|word| layout.add(word, &mut problems));
            // A debugger shows where a macro is used, and not where it is defined.
            layout.instructions[first..].iter_mut().for_each(|it| it.1 = word.span);
        }
    }

    let assembly = layout.link(&mut problems);
    if problems.has_errors() {
        return (None, problems.into_explained(sources));
    }
    if assembly.rom.is_empty() {
        return (None, vec![messages::empty_rom(Span::new(file, 0..0))]);
    }
    layout.warn(&mut problems);
    (Some(assembly), problems.into_sorted())
}

/// Returns the size of some words in bytes, even if they do not fit in memory.
pub fn measure<'a>(words: impl IntoIterator<Item = UxntalWord<'a>>) -> usize {
    let mut layout = RomLayout::new(FIRST_SCOPE);
    let start = layout.address;
    let mut ignored = AssemblerDiagnostics::default();
    words.into_iter().for_each(|word| layout.add(word, &mut ignored));
    layout.end - start
}

/// Assembles a compiler's output, which has no comments, macros or includes. It gives no warnings.
/// Space that is reserved by padding must also fit in memory.
pub fn assemble_words<'a>(
    words: impl IntoIterator<Item = UxntalWord<'a>>,
) -> Result<AssembledRom, Vec<Diagnostic>> {
    let mut problems = AssemblerDiagnostics::default();
    let mut layout = RomLayout::new(FIRST_SCOPE);
    let mut word_addresses = Vec::new();
    for word in words {
        word_addresses.push(u16::try_from(layout.address).unwrap_or(u16::MAX));
        layout.add(word, &mut problems);
    }
    if let Some(span) = layout.overrun {
        return Err(vec![messages::rom_too_large(span)]);
    }
    let assembly = layout.link(&mut problems);
    if problems.has_errors() {
        return Err(problems.into_sorted());
    }
    Ok(AssembledRom { word_addresses, ..assembly })
}
