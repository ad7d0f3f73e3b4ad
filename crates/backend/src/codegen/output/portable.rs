//! Keeps the written Uxntal within the limits of `uxnasm`, the reference assembler.
//!
//! Its tables have fixed sizes, and a program of about 10 KiB can fill them. In such a program,
//! only the labels of whole acts and variables stay, as far as there is room. Each other reference
//! is written as the bytes that it assembles to, with the word in a comment.
//!
//! ```text
//! ?&if-1-then act-step     =>     20 0014 ( ?&if-1-then ) act-step
//! ```

use rustc_hash::FxHashSet;
use ublc_source::Sources;
use ublc_uxn::assembler::{FIRST_SCOPE, ReferenceMode, UxntalToken, is_hex, is_routine};
use ublc_uxn::{AssembledRom, Opcode, RESET};

use super::listing::{Listing, quotable};

/// The most bytes in one word. This and the next four limits are the sizes of `uxnasm`'s tables.
pub const LONGEST_WORD: usize = 47;
pub const LONGEST_FULL_NAME: usize = 63;
const MOST_LABELS: usize = 1024;
const MOST_REFERENCES: usize = 4096;
const MOST_LAMBDAS: usize = 256;
/// Names share 32 KiB with the paths of the files, for which this leaves room.
const NAME_BYTES: usize = 31 * 1024;

const NOTICE: &str = "( This program has more labels than uxnasm can hold, so most addresses are written\n  \
    as numbers. They will be wrong if you add or remove any code here. )\n\n";

impl Listing {
    /// The text for a `.tal` file, which `uxnasm` turns into this `assembly`.
    pub fn portable_text(&self, assembly: &AssembledRom, sources: &Sources) -> String {
        let kept = (!self.fits_uxnasm(assembly)).then(|| labels_to_keep(assembly));
        // One reference is left for the last byte of the ROM.
        let mut references = 1..MOST_REFERENCES;
        let reworded = self.reworded(|index, word| {
            let start = assembly.word_addresses[index];
            let in_comment = || format!("( {} )", quotable(word));
            match (UxntalToken::of(word), &kept) {
                (UxntalToken::Text(text), _) if word.len() > LONGEST_WORD => {
                    text.bytes().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
                }
                (UxntalToken::Skip(length), _) if !is_hex(length) => {
                    let end = assembly.word_addresses.get(index + 1);
                    let end = end.map_or(assembly.end, |&end| end.into());
                    format!("${:x} {}", end - usize::from(start), in_comment())
                }
                (UxntalToken::Label(name), Some(kept)) if kept.contains(name) => word.into(),
                (
                    UxntalToken::Label(_) | UxntalToken::Sublabel(_) | UxntalToken::LambdaEnd,
                    Some(_),
                ) => in_comment(),
                (UxntalToken::Reference { opcode, operand, name }, Some(kept))
                    if !kept.contains(name) || references.next().is_none() =>
                {
                    format!("{} {}", as_numbers(opcode, operand, start, assembly), in_comment())
                }
                _ => word.into(),
            }
        });
        kept.map_or("", |_| NOTICE).to_owned() + &reworded.render(sources)
    }

    fn fits_uxnasm(&self, assembly: &AssembledRom) -> bool {
        let names = || assembly.labels.iter().map(|label| &*label.name);
        let mut name_bytes: usize = names().map(|name| name.len() + 1).sum();
        let (mut scope, mut lambdas) = (FIRST_SCOPE, 0);
        for word in self.words() {
            match UxntalToken::of(word.text) {
                UxntalToken::Text(_) | UxntalToken::Skip(_) => {}
                _ if word.text.len() > LONGEST_WORD => return false,
                UxntalToken::Label(name) => scope = name.split('/').next().unwrap_or(name),
                UxntalToken::LambdaEnd => lambdas += 1,
                // `uxnasm` stores the full name again for each reference to a sublabel.
                UxntalToken::Reference { name, .. } if name.starts_with(['&', '/']) => {
                    name_bytes += scope.len() + name.len() + 1;
                }
                _ => {}
            }
        }
        assembly.labels.len() <= MOST_LABELS
            && assembly.references.len() <= MOST_REFERENCES
            && lambdas <= MOST_LAMBDAS
            && name_bytes <= NAME_BYTES
            && names().all(|name| name.len() <= LONGEST_FULL_NAME)
    }
}

/// The first labels that are not sublabels. `on-reset` is always among them, since only the zero
/// page comes before it.
fn labels_to_keep(assembly: &AssembledRom) -> FxHashSet<&str> {
    let names = assembly.labels.iter().map(|label| &*label.name);
    let mut bytes = 0;
    let has_room = |name: &&str| {
        bytes += name.len() + 1;
        bytes <= NAME_BYTES
    };
    let short = names.filter(|name| is_routine(name) && name.len() < LONGEST_WORD);
    short.take(MOST_LABELS).take_while(has_room).collect()
}

/// The words for a reference that is at `start`.
fn as_numbers(
    opcode: Option<Opcode>,
    operand: ReferenceMode,
    start: u16,
    assembly: &AssembledRom,
) -> String {
    let first = start + u16::from(opcode.is_some());
    let last = first + u16::from(matches!(operand, ReferenceMode::Far | ReferenceMode::Absolute));
    let hex = |address: u16| format!("{:02x}", assembly.byte(address));
    // A ROM leaves off its last zeros unless they are a reference, such as the low byte of `0100`.
    if usize::from(last - RESET) + 1 == assembly.rom.len() && assembly.byte(last) == 0 {
        return (start..last).map(|at| hex(at) + " ").collect::<String>() + "-" + FIRST_SCOPE;
    }
    let digits: String = (first..=last).map(hex).collect();
    match (opcode, operand) {
        (None, _) => digits,
        (Some(_), ReferenceMode::Far) => format!("{} {digits}", hex(start)),
        (Some(_), _) => format!("#{digits}"),
    }
}
