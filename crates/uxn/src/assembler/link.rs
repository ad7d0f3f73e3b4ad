//! Fills each reference with its label's address, once all labels are known.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::{Span, nearest};

use super::layout::{Fixup, NameKind, RomLayout};
use super::token::ReferenceMode;
use super::{AssembledRom, AssemblerDiagnostics, RomSymbol, UxntalWord, messages};
use crate::RESET;

/// The labels that one piece of a program defines, and the labels that it needs from other pieces.
pub struct Fragment<'a> {
    /// The full name and the place of each `@label`.
    pub labels: Vec<(Rc<str>, Span)>,
    /// The full name and the place of each `&label`.
    pub sublabels: Vec<(Rc<str>, Span)>,
    /// The first reference to each label that the piece does not define.
    pub missing: Vec<UnresolvedLabel<'a>>,
}

/// A reference to a label that has no definition.
pub struct UnresolvedLabel<'a> {
    pub word: UxntalWord<'a>,
    /// The label's full name, including the scope.
    pub name: Rc<str>,
    /// The scope in which the word appears.
    pub scope: &'a str,
    /// The later references to the same label, which get no message of their own.
    pub repeats: Vec<UxntalWord<'a>>,
}

impl<'a> RomLayout<'a> {
    /// Finishes a whole program. The result is valid only if no error was reported.
    pub(super) fn link(&mut self, problems: &mut AssemblerDiagnostics) -> AssembledRom {
        let mut suggestions = Suggestions::default();
        for unresolved in self.resolve_fixups(problems) {
            let defined = self.entries.iter().filter(|entry| entry.definition.is_some());
            let nearest = suggestions.nearest(&unresolved, defined.map(|entry| &*entry.name));
            problems.report_unless_text_is_lost(messages::unknown_label(&unresolved, nearest));
        }
        let labels = self.defined.iter().filter_map(|&entry| {
            let entry = &self.entries[entry];
            Some(RomSymbol {
                name: (*entry.name).into(),
                address: entry.definition?.address as u16,
            })
        });
        AssembledRom {
            labels: labels.collect(),
            rom: std::mem::take(&mut self.rom),
            end: self.end,
            word_addresses: Vec::new(),
            instructions: std::mem::take(&mut self.instructions),
            padding_ends: std::mem::take(&mut self.padding_ends),
            references: self.fixups.iter().map(|fixup| fixup.address as u16).collect(),
        }
    }

    /// Finishes a piece of a program, which may refer to labels outside itself.
    pub fn into_fragment(mut self, problems: &mut AssemblerDiagnostics) -> Fragment<'a> {
        let missing = self.resolve_fixups(problems);
        let of_kind = |kind| {
            let entries = self.defined.iter().map(|&entry| &self.entries[entry]);
            let places = entries.filter_map(|entry| {
                let definition = entry.definition.filter(|definition| definition.kind == kind)?;
                Some((entry.name.clone(), definition.span))
            });
            places.collect()
        };
        Fragment {
            labels: of_kind(NameKind::Label),
            sublabels: of_kind(NameKind::Sublabel),
            missing,
        }
    }

    /// Writes each label's address into the operands that refer to it. Returns the first reference
    /// to each undefined label.
    fn resolve_fixups(&mut self, problems: &mut AssemblerDiagnostics) -> Vec<UnresolvedLabel<'a>> {
        let mut reported: FxHashSet<usize> = self.open_lambdas.iter().map(|open| open.0).collect();
        let (mut missing, mut places) =
            (Vec::<UnresolvedLabel>::new(), FxHashMap::<_, usize>::default());
        for fixup @ &Fixup { word, scope, .. } in &self.fixups {
            let entry = &self.entries[fixup.entry];
            match entry.definition {
                Some(label) if label.kind != NameKind::Macro => {
                    if let Err(distance) = fill(&mut self.rom, fixup, label.address) {
                        problems.report(messages::label_too_far(word, label.span, distance));
                    }
                }
                None if let Some(&place) = places.get(&fixup.entry) => {
                    missing[place].repeats.push(word)
                }
                _ if !reported.insert(fixup.entry) => {}
                Some(header) => problems.report(messages::macro_as_label(word, header.span)),
                None => {
                    places.insert(fixup.entry, missing.len());
                    missing.push(UnresolvedLabel {
                        word,
                        name: entry.name.clone(),
                        scope,
                        repeats: Vec::new(),
                    });
                }
            }
        }
        // A brace with no space beside it is reported as an unknown label. The matching brace then
        // needs no second error.
        if !missing.iter().any(|unresolved| unresolved.name.contains(['{', '}'])) {
            let unclosed = self.open_lambdas.iter().map(|open| messages::unclosed_lambda(open.1));
            let stray = self.stray_braces.iter().map(|&span| messages::stray_brace(span));
            unclosed.chain(stray).for_each(|error| problems.report_unless_text_is_lost(error));
        }
        missing
    }

    /// Warns about code in a `.tal` file that is valid, but probably a mistake.
    pub(super) fn warn(&self, problems: &mut AssemblerDiagnostics) {
        let used = self.entries.iter().filter(|entry| entry.used);
        let scopes: FxHashSet<&str> =
            used.filter_map(|entry| Some(entry.name.split_once('/')?.0)).collect();
        for entry in self.entries.iter().filter(|entry| !entry.used) {
            let Some(label) = entry.label() else { continue };
            let has_use = label.address == usize::from(RESET) || scopes.contains(&*entry.name);
            if !has_use && !entry.name.starts_with(|first: char| first.is_ascii_uppercase()) {
                problems.report(messages::unused_label(&entry.name, label.span));
            }
        }
        for fixup in self.fixups.iter().filter(|fixup| fixup.word.text.starts_with(':')) {
            problems.report(messages::old_rune(fixup.word));
        }
        if let Some(span) = self.overrun {
            problems.report(messages::padding_past_memory(span));
        }
    }
}

/// Writes one operand. If the distance does not fit in the operand, returns that distance as the
/// error.
fn fill(rom: &mut [u8], fixup: &Fixup, target: usize) -> Result<(), isize> {
    let distance = target.wrapping_sub(fixup.address).wrapping_sub(2) as isize;
    let bytes: &[u8] = match fixup.operand {
        ReferenceMode::Near => &i8::try_from(distance).map_err(|_| distance)?.to_be_bytes(),
        ReferenceMode::Far => &(distance as u16).to_be_bytes(),
        ReferenceMode::ZeroPage => &[target as u8],
        ReferenceMode::Absolute => &(target as u16).to_be_bytes(),
    };
    // An operand outside the ROM was already reported by the layout pass.
    let offset = fixup.address.wrapping_sub(RESET.into());
    if let Some(place) = rom.get_mut(offset..).and_then(|rest| rest.get_mut(..bytes.len())) {
        place.copy_from_slice(bytes);
    }
    Ok(())
}

/// Suggests similar names for unknown labels. Each search reads every label, so only the first few
/// errors get a suggestion.
#[derive(Default)]
pub struct Suggestions {
    searches: usize,
}

impl Suggestions {
    const MAX_SEARCHES: usize = 20;

    /// Returns the name to suggest in place of an unknown one. `labels` are the full names of all
    /// labels.
    pub fn nearest<'n>(
        &mut self,
        unresolved: &UnresolvedLabel,
        labels: impl Iterator<Item = &'n str>,
    ) -> Option<String> {
        self.searches += 1;
        if self.searches > Self::MAX_SEARCHES {
            return None;
        }
        let in_scope = |name: &'n str| name.strip_prefix(unresolved.scope)?.strip_prefix('/');
        let written = messages::name_in(unresolved.word);
        if let Some(sublabel) = written.strip_prefix(['&', '/']) {
            let found = nearest(sublabel, labels.filter_map(in_scope))?;
            return Some(format!("{}{found}", &written[..1]));
        }
        let labels: Vec<&str> = labels.collect();
        if labels.iter().any(|label| in_scope(label) == Some(written)) {
            return Some(format!("/{written}"));
        }
        // A name that contains a space is a scope that the assembler's caller invented. The user
        // cannot type it.
        let spellable = labels.into_iter().filter(|label| !label.contains(' '));
        nearest(written, spellable).map(str::to_owned)
    }
}
