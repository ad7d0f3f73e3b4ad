//! Finds the texts that several of a scanner's patterns match.
//!
//! One DFA runs all the patterns at once, and each of its accepting states knows which patterns
//! match. A breadth-first search of its states so gives a shortest text for each set of patterns.

use regex_automata::hybrid::dfa::DFA;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use rustc_hash::FxHashSet;

use super::scanner::MAX_PATTERN_MEBIBYTES;
use crate::grammar::TokenDefinition;

/// The lexemes that match some text, which no other lexeme matches.
pub struct MatchSet {
    /// The indices of the lexemes, in order.
    pub lexemes: Vec<usize>,
    /// A shortest such text.
    pub text: String,
}

/// Returns the sets, with the shortest text first. Returns `None` if the DFA is too large.
pub fn match_sets(lexemes: &[TokenDefinition]) -> Option<Vec<MatchSet>> {
    let pattern = |it: &TokenDefinition| match it.is_pattern {
        true => it.text.clone(),
        false => regex_syntax::escape(&it.text),
    };
    // The search keeps the numbers of states, so the cache must fail and not forget them.
    let config = DFA::config().match_kind(MatchKind::All).minimum_cache_clear_count(Some(0));
    let config = config.cache_capacity(MAX_PATTERN_MEBIBYTES << 20);
    let nfa = regex_automata::nfa::thompson::Config::new()
        .nfa_size_limit(Some(MAX_PATTERN_MEBIBYTES << 20));
    let patterns: Vec<String> = lexemes.iter().map(pattern).collect();
    let dfa = DFA::builder().configure(config).thompson(nfa).build_many(&patterns).ok()?;
    let cache = &mut dfa.create_cache();

    // Each class of bytes is tried once. Letters and digits come first, so the texts are readable.
    let preferred = (b'a'..=b'z').chain(b'0'..=b'9').chain(b'A'..=b'Z').chain(b'!'..=b'~');
    let mut classes = FxHashSet::default();
    let bytes = preferred.chain([b' ']).chain(0..=u8::MAX);
    let bytes: Vec<u8> = bytes.filter(|&it| classes.insert(dfa.byte_classes().get(it))).collect();

    let first = dfa.start_state(cache, &start::Config::new().anchored(Anchored::Yes)).ok()?;
    // Each state has the index of the state before it, and the byte between the two.
    let (mut states, mut seen) =
        (vec![(first, None::<(usize, u8)>)], FxHashSet::from_iter([first]));
    let (mut sets, mut known, mut index) = (Vec::new(), FxHashSet::default(), 0);
    while let Some(&(state, _)) = states.get(index) {
        let end = dfa.next_eoi_state(cache, state).ok()?;
        let count = if end.is_match() { dfa.match_len(cache, end) } else { 0 };
        let mut lexemes: Vec<usize> =
            (0..count).map(|it| dfa.match_pattern(cache, end, it).as_usize()).collect();
        lexemes.sort_unstable();
        if count > 0 && known.insert(lexemes.clone()) {
            let path = std::iter::successors(states[index].1, |&(before, _)| states[before].1);
            let mut text: Vec<u8> = path.map(|(_, byte)| byte).collect();
            text.reverse();
            sets.push(MatchSet { lexemes, text: String::from_utf8_lossy(&text).into() });
        }
        for &byte in &bytes {
            let next = dfa.next_state(cache, state, byte).ok()?;
            if !next.is_dead() && seen.insert(next) {
                states.push((next, Some((index, byte))));
            }
        }
        index += 1;
    }
    Some(sets)
}
