//! Finds the routines of some Uxntal libraries that a program can reach.
//!
//! A library is cut into *pieces* at its `@labels`. A piece needs each piece that it names, and the
//! next piece if control or an address can run on into it. Uxntal can also compute where it jumps, so
//! in every case of doubt the neighbours stay.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::token::{ReferenceMode, UxntalToken, scope_of};
use super::{FIRST_SCOPE, is_hex};
use crate::Opcode;

/// A relative jump or load reaches this many bytes, and so at most this many words that have bytes.
const NEAR_BYTES: usize = 130;

/// Returns the full name that each word defines or refers to, if it has one.
pub fn full_names<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Option<String>> {
    let mut scope = FIRST_SCOPE;
    let full_name = |word| match UxntalToken::of(word) {
        UxntalToken::Label(name) => {
            scope = scope_of(name);
            Some(name.into())
        }
        UxntalToken::Sublabel(name) => Some(format!("{scope}/{name}")),
        UxntalToken::Skip(amount) | UxntalToken::Origin(amount) if is_hex(amount) => None,
        UxntalToken::Reference { name: "{", .. } => None,
        UxntalToken::Reference { name, .. }
        | UxntalToken::Skip(name)
        | UxntalToken::Origin(name) => {
            Some(name.strip_prefix(['&', '/']).map_or(name.into(), |own| format!("{scope}/{own}")))
        }
        _ => None,
    };
    words.into_iter().map(full_name).collect()
}

pub fn is_definition(word: &str) -> bool {
    word.starts_with(['@', '&'])
}

struct Piece {
    library: usize,
    words: Range<usize>,
    needs: Vec<usize>,
    /// Whether every label that it names is in some library.
    is_complete: bool,
}

pub struct Routines {
    pieces: Vec<Piece>,
    lengths: Vec<usize>,
    /// The pieces that define each name. Code that needs a name keeps them all, so that the linker sees a clash.
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Routines {
    /// The words have no macros, no includes and no `|`.
    pub fn new(libraries: &[Vec<&str>]) -> Routines {
        let (mut pieces, mut own, mut by_name) =
            (Vec::new(), FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        let names = Vec::from_iter(libraries.iter().map(|words| full_names(words.iter().copied())));
        for (library, words) in libraries.iter().enumerate() {
            for range in cut(words) {
                for name in range
                    .clone()
                    .filter(|&it| is_definition(words[it]))
                    .filter_map(|it| names[library][it].as_ref())
                {
                    own.entry((library, name)).or_insert_with(Vec::new).push(pieces.len());
                    by_name.entry(name.clone()).or_default().push(pieces.len());
                }
                pieces.push(Piece { library, words: range, needs: Vec::new(), is_complete: true });
            }
        }
        let tokens = |piece: &Piece| {
            let all =
                piece.words.clone().map(|at| (at, UxntalToken::of(libraries[piece.library][at])));
            Vec::from_iter(all.filter(|it| it.1 != UxntalToken::Bracket))
        };
        let tokens = Vec::from_iter(pieces.iter().map(tokens));
        let is_data =
            Vec::from_iter(tokens.iter().map(|all| !all.iter().any(|it| is_instruction(it.1))));
        for (index, tokens_here) in tokens.iter().enumerate() {
            let (library, mut needs, mut is_complete) = (pieces[index].library, Vec::new(), true);
            let is_beside =
                |other: &usize| pieces.get(*other).is_some_and(|it| it.library == library);
            for (position, &(at, token)) in tokens_here.iter().enumerate() {
                let Some(name) =
                    names[library][at].as_ref().filter(|_| !is_definition(libraries[library][at]))
                else {
                    continue;
                };
                let Some(targets) = own.get(&(library, name)).or(by_name.get(name)) else {
                    is_complete = false;
                    continue;
                };
                let target = targets[0];
                needs.extend(targets);
                // Routines of equal size can be chosen by adding to the address of the first.
                if !is_data[target] && is_offset(token, &tokens_here[position + 1..]) {
                    needs.extend(
                        pieces
                            .iter()
                            .enumerate()
                            .filter(|it| it.1.library == pieces[target].library)
                            .map(|it| it.0),
                    );
                }
            }
            // A table may have several labels, and only one of them need be named.
            let (previous, next) = (index.wrapping_sub(1), index + 1);
            needs.extend(
                Some(previous).filter(|it| is_data[index] && is_beside(it) && is_data[*it]),
            );
            needs.extend(
                Some(next).filter(|it| is_beside(it) && runs_on(tokens_here, is_data[*it])),
            );
            if has_unlabelled_offset(tokens_here) {
                for side in [Vec::from_iter((0..index).rev()), Vec::from_iter(next..pieces.len())] {
                    let mut bytes = 0;
                    needs.extend(side.into_iter().take_while(is_beside).take_while(|&it| {
                        let is_near = bytes < NEAR_BYTES;
                        bytes += tokens[it].iter().filter(|it| is_instruction(it.1)).count();
                        is_near
                    }));
                }
            }
            (pieces[index].needs, pieces[index].is_complete) = (needs, is_complete);
        }
        Routines { pieces, lengths: libraries.iter().map(Vec::len).collect(), by_name }
    }

    /// Returns, for each word of each library, whether the labels `roots` can lead to it.
    pub fn reached_from<'a>(&self, roots: impl IntoIterator<Item = &'a str>) -> Vec<Vec<bool>> {
        let mut kept = Vec::from_iter(self.lengths.iter().map(|&length| vec![false; length]));
        for piece in self.closure(
            roots
                .into_iter()
                .filter_map(|name| self.by_name.get(name))
                .flatten()
                .copied()
                .collect(),
        ) {
            kept[piece.library][piece.words.clone()].fill(true);
        }
        kept
    }

    /// Returns the labels that lead to no unknown or ambiguous label, and to none that `is_forbidden`.
    pub fn usable_labels(&self, is_forbidden: impl Fn(&str) -> bool) -> Vec<&str> {
        let mut is_usable = Vec::from_iter(self.pieces.iter().map(|piece| piece.is_complete));
        self.by_name
            .iter()
            .filter(|it| is_forbidden(it.0) || it.1.len() > 1)
            .flat_map(|it| it.1)
            .for_each(|&piece| is_usable[piece] = false);
        let is_spoilt = |at: usize, is_usable: &[bool]| {
            is_usable[at] && self.pieces[at].needs.iter().any(|&it| !is_usable[it])
        };
        while let Some(piece) = (0..self.pieces.len()).find(|&at| is_spoilt(at, &is_usable)) {
            is_usable[piece] = false;
        }
        self.by_name.iter().filter(|it| is_usable[it.1[0]]).map(|it| &**it.0).collect()
    }

    fn closure(&self, mut waiting: Vec<usize>) -> impl Iterator<Item = &Piece> {
        let mut is_reached = vec![false; self.pieces.len()];
        while let Some(piece) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[piece], true) {
                waiting.extend(&self.pieces[piece].needs);
            }
        }
        self.pieces.iter().zip(is_reached).filter(|it| it.1).map(|it| it.0)
    }
}

/// Cuts before each `@label` that is not inside a lambda.
fn cut(words: &[&str]) -> Vec<Range<usize>> {
    let (mut starts, mut lambdas) = (vec![0], 0_usize);
    for (at, word) in words.iter().enumerate() {
        match UxntalToken::of(word) {
            UxntalToken::Label(_) if lambdas == 0 && at > 0 => starts.push(at),
            UxntalToken::Reference { name: "{", .. } => lambdas += 1,
            UxntalToken::LambdaEnd => lambdas = lambdas.saturating_sub(1),
            _ => {}
        }
    }
    starts.push(words.len());
    starts.array_windows().map(|&[start, end]| start..end).collect()
}

type Placed<'a> = (usize, UxntalToken<'a>);

fn is_instruction(token: UxntalToken) -> bool {
    matches!(
        token,
        UxntalToken::Opcode(_)
            | UxntalToken::Literal(_)
            | UxntalToken::Reference { opcode: Some(_), .. }
    )
}

fn is_offset(reference: UxntalToken, after: &[Placed]) -> bool {
    let adds = |&(_, token): &Placed| matches!(token, UxntalToken::Opcode(it) if it.is_short() && matches!(it.base(), Opcode::ADD | Opcode::SUB));
    let jumps = |&(_, token): &Placed| matches!(token, UxntalToken::Opcode(it) if matches!(it.base(), Opcode::JSR | Opcode::JMP | Opcode::JCN));
    matches!(reference, UxntalToken::Reference { operand: ReferenceMode::Absolute, name, .. } if !name.contains(['/', '&']))
        && after.iter().take(2).take_while(|it| !jumps(it)).any(adds)
}

/// Whether a relative jump, load or store has no label directly before it.
fn has_unlabelled_offset(tokens: &[Placed]) -> bool {
    tokens.array_windows().any(|&[(_, before), (_, token)]| {
        let UxntalToken::Opcode(opcode) = token else { return false };
        let is_relative = match opcode.base() {
            Opcode::JMP | Opcode::JCN | Opcode::JSR => !opcode.is_short(),
            base => matches!(base, Opcode::LDR | Opcode::STR),
        };
        is_relative
            && !matches!(before, UxntalToken::Reference { operand: ReferenceMode::Near, .. })
    })
}

/// Whether control, or an index into data, can go from the end of a piece into the next.
fn runs_on(tokens: &[Placed], next_is_data: bool) -> bool {
    let Some(last) = tokens.iter().rposition(|it| is_instruction(it.1)) else { return true };
    let is_operand = last > 0
        && matches!(tokens[last - 1].1, UxntalToken::Opcode(it) if it.base() == Opcode::LIT);
    let leaves = match tokens[last].1 {
        UxntalToken::Opcode(opcode) => {
            !is_operand && (opcode == Opcode::BRK || opcode.base() == Opcode::JMP)
        }
        token => matches!(token, UxntalToken::Reference { opcode: Some(Opcode::JMI), .. }),
    };
    // A routine's own data may follow its last instruction.
    match &tokens[last + 1..] {
        [] => !leaves,
        [.., (_, UxntalToken::Sublabel(_) | UxntalToken::LambdaEnd)] => true,
        _ => !leaves || next_is_data,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(library: &str) -> String {
        let words = Vec::from_iter(library.split(' '));
        let is_kept = Routines::new(std::slice::from_ref(&words)).reached_from(["main"]).remove(0);
        let labels =
            words.iter().zip(is_kept).filter(|it| it.1).filter_map(|it| it.0.strip_prefix('@'));
        Vec::from_iter(labels).join(" ")
    }

    #[test]
    fn a_routine_goes_only_if_nothing_can_reach_it() {
        for (library, labels) in [
            ("@x JMP2r @main y JMP2r @z JMP2r @y !w @v BRK @w BRK @u BRK", "main y w"),
            ("@main INC @x ?y @y JMP2r @z JMP2r", "main x y"),
            ("@main ?{ JMP2r } @x JMP2r @y JMP2r", "main x"),
            ("@main ?&done JMP2r &done @x JMP2r @y JMP2r", "main x"),
            ("@main ;&n LDA JMP2r &n $1 @x JMP2r", "main"),
            ("@main LIT JMP2r @x JMP2r @y JMP2r", "main x"),
            ("@x JMP2r @main EQU JMP JMP2r @y JMP2r", "x main y"),
            ("@main ;x ADD2 JMP2 @x JMP2r @y JMP2r", "main x y"),
            ("@main ;y LDA JMP2r @w JMP2r @x 01 @y 02 @z 03", "main x y z"),
            ("@main ;x/n LDA JMP2r @x LIT &n 00 JMP2r @y JMP2r", "main x"),
            ("@main ;x JMP2r @x =y @w JMP2r @v JMP2r @y JMP2r", "main x w y"),
        ] {
            assert_eq!(kept(library), labels, "{library}");
        }
    }
}
