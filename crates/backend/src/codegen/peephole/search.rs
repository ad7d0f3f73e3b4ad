//! The superoptimiser that writes `rules.txt`. It is no part of the compiler: `CONTRIBUTING.md` says
//! how to run it.
//!
//! It takes every window of instructions from a folder of the compiler's output. For each, a
//! breadth-first search tries all ways to run the same operations in the same order with fewer
//! shuffles. The stacks hold a name for each byte, so a way that is found is right for all values.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use ublc_uxn::Opcode;

use super::rules::{self, LONGEST, PUT, Rule, RuleWord, SHUFFLES, is_push, is_shuffle};
use crate::codegen::instruction::MachineInstruction::Op;

/// The most shuffles on the right of a rule, and of one that has nothing but shuffles. Each one more
/// makes the search about 25 times slower.
const MOST_SHUFFLES: usize = 2;
const MOST_SHUFFLES_ALONE: usize = 4;
/// A rule may always make the stacks this many bytes deeper than they were at its start. `ROT2k`
/// does so, and the scheduler uses that.
const FREE_DEPTH: usize = 6;
/// A window must occur this often to get a rule, since each rule takes the compiler time to read.
const LEAST_OCCURRENCES: usize = 4;

/// The names of the bytes on each stack.
type Stacks = [SmallVec<[u8; 24]>; 2];

/// The bytes of each operand, and of the result, of a word that is not a shuffle.
fn signature(word: Opcode) -> ([usize; 2], usize) {
    let size = 1 + usize::from(word.is_short());
    match word.base() {
        _ if is_push(word) => ([0, 0], size),
        PUT => ([size, 0], 0),
        Opcode::INC => ([size, 0], size),
        Opcode::ADD | Opcode::SUB => ([size, size], size),
        Opcode::EQU | Opcode::LTH | Opcode::GTH => ([size, size], 1),
        Opcode::SFT => ([size, 1], size),
        Opcode::LDA => ([2, 0], size),
        Opcode::LDZ => ([1, 0], size),
        Opcode::STA => ([size, 2], 0),
        _ => ([size, 1], 0),
    }
}

/// Runs a word, and returns the bytes that it has read. The result of the word at `position` on the
/// left gets names from that position.
fn run(stacks: &mut Stacks, word: Opcode, position: usize) -> Option<SmallVec<[u8; 6]>> {
    let (size, own) = (1 + usize::from(word.is_short()), usize::from(word.is_return()));
    let (taken, left): (usize, &[usize]) = match word.base() {
        Opcode::POP | Opcode::STH => (size, &[]),
        Opcode::NIP => (2 * size, &[1]),
        Opcode::SWP => (2 * size, &[1, 0]),
        Opcode::ROT => (3 * size, &[1, 2, 0]),
        Opcode::DUP => (size, &[0, 0]),
        Opcode::OVR => (2 * size, &[0, 1, 0]),
        _ => (signature(word).0.iter().sum(), &[]),
    };
    let start = stacks[own].len().checked_sub(taken)?;
    let read = SmallVec::from_slice(&stacks[own][start..]);
    if !word.is_keep() {
        stacks[own].truncate(start);
    }
    left.iter().for_each(|index| stacks[own].extend_from_slice(&read[index * size..][..size]));
    if word.base() == Opcode::STH {
        stacks[1 - own].extend_from_slice(&read);
    } else if !is_shuffle(word) {
        stacks[own].extend((0..signature(word).1).map(|byte| (2 * position + byte) as u8));
    }
    Some(read)
}

/// A point in the search. `done` has a bit for each word on the left that has been used.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    stacks: Stacks,
    done: u8,
}

/// What the left side of a rule does.
struct Goal<'a> {
    left: &'a [Opcode],
    start: Stacks,
    end: Stacks,
    operands: Vec<SmallVec<[u8; 6]>>,
    most_bytes: usize,
}

impl Goal<'_> {
    fn of(left: &[Opcode]) -> Option<Goal<'_>> {
        // The right side may reach only the bytes that the left side is known to have.
        let mut depths: Vec<[usize; 2]> =
            (0..=12).flat_map(|a| (0..=12).map(move |b| [a, b])).collect();
        depths.sort_by_key(|[a, b]| a + b);
        depths.into_iter().find_map(|depths| {
            let start =
                [0, 1].map(|at| (0..depths[at]).map(|it| (32 * (at + 1) + it) as u8).collect());
            let (mut end, mut operands): (Stacks, _) = (Clone::clone(&start), Vec::new());
            let mut most_bytes = depths[0] + depths[1] + FREE_DEPTH;
            for (position, &word) in left.iter().enumerate() {
                operands.push(run(&mut end, word, position)?);
                most_bytes = most_bytes.max(end[0].len() + end[1].len());
            }
            Some(Goal { left, start, end, operands, most_bytes })
        })
    }

    /// The operations that a state has yet to run.
    fn pending(&self, state: &State) -> impl Iterator<Item = usize> {
        let is_operation = |at: usize| !is_push(self.left[at]) && !is_shuffle(self.left[at]);
        (0..self.left.len()).filter(move |&at| is_operation(at) && state.done >> at & 1 == 0)
    }

    /// Whether every byte that is still needed is on a stack, or is still to be made.
    fn is_possible(&self, state: &State) -> bool {
        let bits = |bits: u128, name: &u8| bits | 1 << name;
        let present = state.stacks.iter().flatten().fold(0, bits);
        let operands = self.pending(state).flat_map(|at| &self.operands[at]);
        let to_come = |name: u8| name < 32 && state.done >> (name / 2) & 1 == 0;
        state.stacks[0].len() + state.stacks[1].len() <= self.most_bytes
            && self
                .end
                .iter()
                .flatten()
                .chain(operands)
                .all(|&name| present >> name & 1 == 1 || to_come(name))
    }

    /// The ways to run a push, or the next operation, without a shuffle.
    fn free_moves(&self, state: &State) -> Vec<(RuleWord, State)> {
        let pushes =
            (0..self.left.len()).filter(|&at| is_push(self.left[at]) && state.done >> at & 1 == 0);
        let mut moves = Vec::new();
        for at in self.pending(state).next().into_iter().chain(pushes) {
            let (class, wanted) = (self.left[at].base(), &self.operands[at]);
            let plain = if self.left[at].is_short() { class.short() } else { class };
            let can_keep = !is_push(class) && class != PUT;
            for word in [plain, plain.ret(), plain.keep(), plain.keep().ret()]
                .into_iter()
                .take(2 << u8::from(can_keep))
            {
                let mut next = State { stacks: state.stacks.clone(), done: state.done | 1 << at };
                let Some(read) = run(&mut next.stacks, word, at) else { continue };
                let (first, second) = read.split_at(read.len() / 2);
                let is_swapped = || second.iter().chain(first).eq(wanted);
                let word = match class {
                    _ if read == *wanted => word,
                    Opcode::ADD | Opcode::EQU if is_swapped() => word,
                    Opcode::LTH if is_swapped() => Opcode(word.0 ^ Opcode::LTH.0 ^ Opcode::GTH.0),
                    _ => continue,
                };
                moves.push(((word, Some(at)), next));
            }
        }
        moves
    }

    /// A right side with the fewest shuffles, if that is fewer than the left side has.
    fn shortest(&self) -> Option<Vec<RuleWord>> {
        let count = self.left.iter().filter(|&&word| is_shuffle(word)).count();
        let most = if count == self.left.len() { MOST_SHUFFLES_ALONE } else { MOST_SHUFFLES };
        let most = most.min(count.checked_sub(1)?);
        let shuffles: Vec<Opcode> =
            (0..=u8::MAX).map(Opcode).filter(|it| SHUFFLES.contains(&it.base())).collect();
        let start = State { stacks: self.start.clone(), done: 0 };
        let mut seen = FxHashSet::from_iter([start.clone()]);
        let mut level: Vec<(State, SmallVec<[RuleWord; LONGEST]>)> = vec![(start, SmallVec::new())];
        for used in 0..=most {
            let mut visit =
                |level: &mut Vec<_>, path: &[RuleWord], word: RuleWord, state: State| {
                    if self.is_possible(&state) && seen.insert(state.clone()) {
                        level.push((state, path.iter().copied().chain([word]).collect()));
                    }
                };
            let mut index = 0;
            while let Some((state, path)) = level.get(index).cloned() {
                if state.stacks == self.end && self.pending(&state).next().is_none() {
                    return Some(path.to_vec());
                }
                self.free_moves(&state)
                    .into_iter()
                    .for_each(|(word, next)| visit(&mut level, &path, word, next));
                index += 1;
            }
            for (state, path) in std::mem::take(&mut level).into_iter().filter(|_| used < most) {
                for &shuffle in &shuffles {
                    let mut next = state.clone();
                    if run(&mut next.stacks, shuffle, 0).is_some() {
                        visit(&mut level, &path, (shuffle, None), next);
                    }
                }
            }
        }
        None
    }
}

fn spell(rule: &Rule) -> String {
    let spell = |&(word, at): &RuleWord| {
        let text = word.to_string().replace("JMP", "PUT");
        let letter = |at: usize| {
            char::from(b'a' + rule.left[..at].iter().filter(|&&it| is_push(it)).count() as u8)
        };
        at.filter(|_| is_push(word))
            .map_or(text.clone(), |at| format!("{}{}", letter(at), &text[3..]))
    };
    let left = rule.left.iter().enumerate().map(|(at, &word)| spell(&(word, Some(at))));
    left.chain(["=>".into()]).chain(rule.right.iter().map(spell)).collect::<Vec<_>>().join(" ")
}

/// The words of some Uxntal, with `None` for whatever a rule cannot contain.
fn words_in(text: &str) -> Vec<Option<Opcode>> {
    let (mut words, mut is_address, mut open_comments, mut operand_bytes) =
        (Vec::new(), false, 0, 0);
    for token in text.split_whitespace() {
        let opcode = Opcode::parse(token);
        let on = |word: Opcode, like: Opcode| Opcode(word.0 | like.0 & Opcode(0).short().ret().0);
        match (token.as_bytes()[0], opcode) {
            _ if token == "(" => open_comments += 1,
            _ if token == ")" => open_comments -= 1,
            _ if open_comments > 0 => {}
            (first, _) if operand_bytes > 0 => operand_bytes -= u8::from(first != b'&'),
            (_, Some(opcode)) if is_push(opcode) && opcode.is_keep() => {
                words.push(Some(opcode));
                operand_bytes = 1;
            }
            // An address and its access are one instruction to the peephole optimiser.
            (_, Some(opcode))
                if is_address && (Opcode::LDZ.0..=Opcode::STA.0).contains(&opcode.base().0) =>
            {
                words.pop();
                words.push(Some(on(if opcode.0 & 1 == 0 { Opcode::LIT } else { PUT }, opcode)));
            }
            (_, Some(opcode)) => words.push(rules::word_of(Op(opcode))),
            (b'#', _) if token.len() == "#0000".len() => words.push(Some(Opcode::LIT.short())),
            (b';', _) => words.push(Some(Opcode::LIT.short())),
            (b'#' | b'.' | b',', _) => words.push(Some(Opcode::LIT)),
            _ => words.push(None),
        }
        is_address = words.last().copied().flatten().is_some_and(is_push);
    }
    words
}

/// The text of the table, with rules added for the windows that are common in some Uxntal texts.
fn extended_table(corpus: impl Iterator<Item = String>) -> String {
    let mut occurrences: FxHashMap<Vec<u8>, usize> = FxHashMap::default();
    for text in corpus {
        let words = words_in(&text);
        for window in (2..=LONGEST).flat_map(|length| words.windows(length)) {
            if let Some(window) = window.iter().copied().collect::<Option<Vec<Opcode>>>() {
                *occurrences
                    .entry(rules::normalised(&window).map(|it| it.0).collect())
                    .or_default() += 1;
            }
        }
    }
    // Short windows come first, and a window that contains the left side of a rule needs none.
    let key =
        |words: &[Opcode]| (words.len(), Vec::from_iter(rules::normalised(words).map(|it| it.0)));
    let mut found: BTreeMap<_, Rule> =
        rules::TEXT.lines().map(Rule::parse).map(|it| (key(&it.left), it)).collect();
    let mut windows =
        Vec::from_iter(occurrences.into_iter().filter(|it| it.1 >= LEAST_OCCURRENCES));
    windows.sort_by_key(|(window, _)| (window.len(), window.clone()));
    for (window, _) in windows {
        let left: Vec<Opcode> = window.into_iter().map(Opcode).collect();
        let mut parts = (2..=left.len()).flat_map(|length| left.windows(length));
        if !parts.any(|part| found.contains_key(&key(part)))
            && let Some(right) = Goal::of(&left).and_then(|goal| goal.shortest())
        {
            found.insert(key(&left), Rule { left, right });
        }
    }
    let mut text = String::new();
    found.values().for_each(|rule| writeln!(text, "{}", spell(rule)).unwrap());
    assert!(text.lines().map(Rule::parse).zip(found.values()).all(|(a, b)| a.right == b.right));
    text
}

/// If `UBLC_CORPUS` names a folder of Uxntal, this first extends the table from it.
#[test]
fn the_table_has_a_rule_for_each_window_of_a_sample() {
    if let Some(folder) = std::env::var_os("UBLC_CORPUS") {
        let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let files = files.filter(|path| path.extension().is_some_and(|it| it == "tal"));
        let table = extended_table(files.map(|path| std::fs::read_to_string(path).unwrap()));
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/src/codegen/peephole/rules.txt"),
            table,
        )
        .unwrap();
    }
    let sample =
        "SWP2 ADD2 ?&a STH2 STH2kr ( a comment ) DUP2 ;x STA2 STH2 BRK ".repeat(LEAST_OCCURRENCES);
    assert!(extended_table([sample].into_iter()).lines().eq(rules::TEXT.lines()));
}

#[test]
fn a_comment_that_quotes_source_does_not_break_a_window() {
    assert_eq!(words_in("NIPk ( 3: x = (a + b) * ( c ) ) SWP2"), words_in("NIPk SWP2"));
}

#[test]
fn the_search_finds_the_shortest_form_or_none() {
    let shortest = |left: &str| {
        let left = Rule::parse(&format!("{left} =>")).left;
        let right = Goal::of(&left)?.shortest()?;
        Some(spell(&Rule { left, right }))
    };
    assert_eq!(shortest("SWP2 LTH2").unwrap(), "SWP2 LTH2 => GTH2");
    assert_eq!(shortest("a2r STH2r ADD2").unwrap(), "a2r STH2r ADD2 => a2 ADD2");
    assert_eq!(shortest("OVR2 OVR2 SUB2").unwrap(), "OVR2 OVR2 SUB2 => SUB2k");
    assert_eq!(shortest("SWP2 SUB2"), None);
}
