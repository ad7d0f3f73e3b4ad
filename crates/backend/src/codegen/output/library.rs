//! Writes a library: Uxntal that another program includes. It claims no address, so its variables and
//! its frames are all between its first and its last word.

use rustc_hash::FxHashMap;
use ublc_source::Sources;
use ublc_uxn::assembler::{UxntalToken, full_names, scope_of};

use super::UxntalWriter;
use super::listing::{Listing, Style};
use super::portable::{LONGEST_FULL_NAME, LONGEST_WORD};
use crate::codegen::ActCode;
use crate::codegen::runtime::END_LABEL;
use crate::codegen::stack_budget::PROMISED_CALLS;
use crate::ir::{ActId, Library, Linkage};

/// The extra room for frames if a `deep` act has one. It is a sixteenth of the machine's memory.
const DEEP_FRAME_BYTES: usize = 0x1000;
/// The frames leave most of the memory to the including program.
const MOST_FRAME_BYTES: usize = 0x4000;

impl Library {
    /// The most bytes in the label of a public act.
    pub const LONGEST_LABEL: usize = LONGEST_WORD - 1;
    /// The most bytes in its name. That leaves room for a number and a sublabel.
    pub const LONGEST_NAME: usize = 24;
}

impl UxntalWriter<'_> {
    /// Writes an act's public label, if it has one.
    pub(super) fn export(&mut self, act: ActId) {
        let mut exports = self.program.library.iter().flat_map(|it| &it.exports);
        if let Some((_, label, effect)) = exports.find(|it| it.0 == act) {
            self.span = self.program.acts[act].span;
            self.open_scope(label, Style::Heading);
            self.word(Style::Comment, effect);
        }
    }

    pub(super) fn private_frames(&mut self, codes: &[ActCode]) {
        let largest = codes.iter().map(|code| usize::from(code.frame.size)).max().unwrap_or(0);
        let is_deep = |code: &ActCode| {
            code.frame.size > 0 && self.program.acts[code.id].linkage == Linkage::Deep
        };
        let bytes = largest * usize::from(PROMISED_CALLS)
            + if codes.iter().any(is_deep) { DEEP_FRAME_BYTES } else { 0 };
        self.frame_pointer(format_args!("={END_LABEL}/top"));
        self.open_scope(END_LABEL, Style::Heading);
        self.word(Style::Joined, format_args!("${:x}", bytes.min(MOST_FRAME_BYTES)));
        self.word(Style::Joined, "&top");
    }
}

impl Listing {
    /// The text of a library. Each private label gets the library's name, so that it can clash with no
    /// label of the including program or of another library.
    pub fn library_text(&self, library: &Library, sources: &Sources) -> String {
        let words = Vec::from_iter(self.words().map(|word| word.text));
        // For each scope, the bytes that its longest use has to spare.
        let (mut spare, mut order) = (FxHashMap::default(), Vec::new());
        let names = full_names(words.iter().copied());
        for (word, name) in
            words.iter().zip(&names).filter_map(|(word, name)| Some((word, name.as_ref()?)))
        {
            let mut room = LONGEST_FULL_NAME.saturating_sub(name.len());
            if word.ends_with(name) {
                room = room.min(LONGEST_WORD.saturating_sub(word.len()));
            }
            let least = spare.entry(scope_of(name)).or_insert_with(|| {
                order.push(scope_of(name));
                room
            });
            *least = room.min(*least);
        }
        let rename = |(number, &scope): (usize, &&str)| match spare[scope] > library.name.len() {
            true => (scope.to_owned(), format!("{}-{scope}", library.name)),
            false => (scope.to_owned(), format!("{}~{number}", library.name)),
        };
        let renamed: FxHashMap<String, String> = order.iter().enumerate().map(rename).collect();
        let reworded = self.reworded(|_, word| match UxntalToken::of(word) {
            UxntalToken::Label(name) if library.exports.iter().any(|it| it.1 == name) => {
                word.into()
            }
            UxntalToken::Label(name) | UxntalToken::Reference { name, .. }
                if let Some(scope) = renamed.get(scope_of(name)) =>
            {
                format!(
                    "{}{scope}{}",
                    &word[..word.len() - name.len()],
                    &name[scope_of(name).len()..]
                )
            }
            _ => word.into(),
        });
        reworded.render(sources)
    }
}
