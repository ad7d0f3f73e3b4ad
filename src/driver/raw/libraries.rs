//! Prepares Uxntal libraries for linking.
//!
//! A library's code becomes a top-level raw block. Its labels after a `|` in the zero page name ports,
//! variables or constants. Those become numbers, so any two libraries can declare the same device. The
//! compiler keeps out of the addresses that may be variables.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::{Diagnostic, Span};
use ublc_uxn::assembler::{
    ReferenceMode, UxntalToken, UxntalWord, full_names, hex_value, is_definition, name_error,
    scope_of,
};
use ublc_uxn::{Opcode, RESET};

use super::messages;

const PAGE: usize = RESET as usize;

/// The labels from one `|` to the next.
struct Segment {
    library: usize,
    addresses: Range<usize>,
    origin: Span,
    /// Whether its last label has no size, so that its end is unknown.
    is_open: bool,
    /// The first word that may use it as memory, and whether any word is sure to.
    used_at: Option<Span>,
    is_memory: bool,
}

#[derive(Default)]
pub struct Declarations {
    segments: Vec<Segment>,
    /// Each label's segment and offset, by its library.
    own: FxHashMap<(usize, String), (usize, usize)>,
    /// The same for code that does not declare the name itself.
    shared: FxHashMap<String, (usize, usize)>,
}

impl Declarations {
    /// Takes the declarations out of a library's words, and returns its code and data.
    pub fn split<'a>(&mut self, library: usize, words: Vec<UxntalWord<'a>>) -> Vec<UxntalWord<'a>> {
        let (names, mut code, mut is_declaring) =
            (full_names(words.iter().map(|it| it.text)), Vec::new(), false);
        for (word, name) in words.into_iter().zip(names) {
            let token = UxntalToken::of(word.text);
            let amount = |digits| {
                name.as_ref()
                    .map_or(Some(hex_value(digits)), |name| self.address(Some(library), name))
            };
            match token {
                UxntalToken::Origin(digits) => {
                    // `|0100` starts the code, and the `|` of a label in the code goes back to it.
                    let start = amount(digits).filter(|&it| it != PAGE);
                    is_declaring = start.is_some();
                    self.segments.extend(start.map(|start| Segment {
                        library,
                        addresses: start..start,
                        origin: word.span,
                        is_open: false,
                        used_at: None,
                        is_memory: false,
                    }));
                }
                _ if !is_declaring => code.push(word),
                UxntalToken::Skip(digits) => {
                    let (length, last) = (amount(digits).unwrap_or(0), self.segments.len() - 1);
                    let segment = &mut self.segments[last];
                    (segment.addresses.end, segment.is_open) =
                        (segment.addresses.end.saturating_add(length), false);
                }
                _ if let (Some(name), true) = (name, is_definition(word.text)) => {
                    let last = self.segments.len() - 1;
                    let place = (last, self.segments[last].addresses.len());
                    self.segments[last].is_open = true;
                    self.shared.entry(name.clone()).or_insert(place);
                    self.own.entry((library, name)).or_insert(place);
                }
                _ => {}
            }
        }
        code
    }

    fn find(&self, library: Option<usize>, name: &str) -> Option<(usize, usize)> {
        library.and_then(|it| self.own.get(&(it, name.into()))).or(self.shared.get(name)).copied()
    }

    fn address(&self, library: Option<usize>, name: &str) -> Option<usize> {
        self.find(library, name)
            .map(|(segment, offset)| self.segments[segment].addresses.start.saturating_add(offset))
    }

    /// Returns each word's declared label, if it refers to one that `is_code` does not hide.
    pub fn uses(
        &self,
        library: Option<usize>,
        words: &[UxntalWord],
        is_code: impl Fn(&str) -> bool,
    ) -> Vec<Option<(usize, usize)>> {
        let place = |(word, name): (&UxntalWord, Option<String>)| {
            let name = name.filter(|_| !is_definition(word.text))?;
            let is_own = library.is_some_and(|it| self.own.contains_key(&(it, name.clone())));
            self.find(library, &name).filter(|_| is_own || !is_code(&name))
        };
        words.iter().zip(full_names(words.iter().map(|it| it.text))).map(place).collect()
    }

    /// Notes how some words use the declared labels, and the zero page by number.
    pub fn note_uses(
        &mut self,
        library: Option<usize>,
        words: &[UxntalWord],
        uses: &[Option<(usize, usize)>],
    ) {
        for (at, word) in words.iter().enumerate() {
            let mut after = words[at + 1..].iter().map(|it| UxntalToken::of(it.text));
            let next = match after.find(|&it| it != UxntalToken::Bracket) {
                Some(UxntalToken::Opcode(opcode)) => opcode.base(),
                _ => Opcode::BRK,
            };
            match (uses[at], UxntalToken::of(word.text), library) {
                (Some(_), UxntalToken::Skip(_), _) => {}
                (Some((segment, _)), ..) if !matches!(next, Opcode::DEI | Opcode::DEO) => {
                    let segment = &mut self.segments[segment];
                    segment.used_at.get_or_insert(word.span);
                    segment.is_memory |=
                        matches!(next, Opcode::LDZ | Opcode::STZ | Opcode::LDA | Opcode::STA);
                }
                (None, UxntalToken::Literal(digits), Some(library))
                    if matches!(next, Opcode::LDZ | Opcode::STZ) =>
                {
                    let (start, used_at) = (hex_value(digits) % PAGE, Some(word.span));
                    let addresses = start..PAGE.min(start + 2);
                    self.segments.push(Segment {
                        library,
                        addresses,
                        origin: word.span,
                        is_open: false,
                        used_at,
                        is_memory: false,
                    });
                }
                _ => {}
            }
        }
    }

    /// Moves the variables of a library that collide with another's. Returns the longest part of the
    /// zero page that is left.
    pub fn place(&mut self, errors: &mut Vec<Diagnostic>) -> Range<usize> {
        let mut owners: [Option<usize>; PAGE] = [None; PAGE];
        let mut used =
            Vec::from_iter(self.segments.iter_mut().filter_map(|it| Some((it.used_at?, it))));
        // What may be a list of constants cannot move, so it is placed first.
        used.sort_by_key(|it| it.1.is_memory);
        for (used_at, segment) in used {
            let Segment { library, ref mut addresses, origin, is_memory, .. } = *segment;
            if addresses.end > PAGE {
                errors.push(messages::fixed_address(used_at, origin));
                continue;
            }
            if segment.is_open && is_memory {
                addresses.end = PAGE;
            }
            if is_memory && owners[addresses.clone()].iter().flatten().any(|&it| it != library) {
                let length = addresses.len();
                match owners.windows(length).position(|it| it.iter().all(Option::is_none)) {
                    Some(start) => *addresses = start..start + length,
                    None => errors.push(messages::zero_page_full(origin, length)),
                }
            }
            owners[addresses.clone()].fill(Some(library));
        }
        let gaps = (0..PAGE).filter(|&at| at == 0 || owners[at - 1].is_some());
        let gap = |start| start..(start..PAGE).find(|&at| owners[at].is_some()).unwrap_or(PAGE);
        gaps.map(gap).max_by_key(|it| it.len()).unwrap_or(0..0)
    }

    /// Returns a word that is sure to use a variable in the zero page.
    pub fn fixed_variable(&self) -> Option<Span> {
        self.segments
            .iter()
            .filter(|it| it.is_memory || it.used_at == Some(it.origin))
            .find_map(|it| it.used_at)
    }

    /// Returns the word that has a declared label's number in place of its name.
    pub fn as_number(&self, word: &str, (segment, offset): (usize, usize)) -> Option<String> {
        let address = self.segments[segment].addresses.start.saturating_add(offset);
        let UxntalToken::Reference { opcode, operand, .. } = UxntalToken::of(word) else {
            return Some(format!("${address:x}"));
        };
        let rune = if opcode.is_some() { "#" } else { "" };
        match operand {
            ReferenceMode::ZeroPage => Some(format!("{rune}{:02x}", address as u8)),
            ReferenceMode::Absolute => Some(format!("{rune}{:04x}", address as u16)),
            ReferenceMode::Near | ReferenceMode::Far => None,
        }
    }
}

/// The labels of libraries that only older assemblers allowed, such as `add32` and `_divide`.
pub struct OutdatedNames<'a>(FxHashSet<&'a str>);

impl<'a> OutdatedNames<'a> {
    pub fn of<'w>(words: impl Iterator<Item = &'w UxntalWord<'a>>) -> Self
    where
        'a: 'w,
    {
        let labels = words.filter_map(|word| word.text.strip_prefix('@')).map(scope_of);
        OutdatedNames(
            labels.filter(|name| !name.is_empty() && name_error(name).is_some()).collect(),
        )
    }

    /// Returns the word with a name that every assembler takes, if it has one of these.
    pub fn respell(&self, word: &str) -> Option<String> {
        let (UxntalToken::Label(name) | UxntalToken::Reference { name, .. }) =
            UxntalToken::of(word)
        else {
            return None;
        };
        self.0
            .contains(scope_of(name))
            .then(|| format!("{}old-{name}", &word[..word.len() - name.len()]))
    }
}
