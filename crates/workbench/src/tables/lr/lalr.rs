//! Computes LALR(1) lookaheads directly from the LR(0) automaton, as in DeRemer and Pennello,
//! "Efficient computation of LALR(1) look-ahead sets" (1982).
//!
//! The sets and relations are defined on the transitions (p, A), where A is a nonterminal.
//! Follow(p, A) is the set of tokens that can come after A, when the parse of A began in state p.

use rustc_hash::FxHashMap;

use super::{ACCEPTING, Automaton, Lookaheads, START, StateId};
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{END, Grammar, Item, Nonterminal, Symbol};
use crate::sets::GrammarSets;
use crate::util::digraph::propagate;

pub fn lookaheads(grammar: &Grammar, sets: &GrammarSets, automaton: &Automaton) -> Vec<Lookaheads> {
    let mut gotos: Vec<(StateId, Nonterminal)> = Vec::new();
    for (id, state) in automaton.states.iter_enumerated() {
        gotos.extend(state.gotos().map(|(head, _)| (id, head)));
    }
    let follow = follow_sets(grammar, sets, automaton, &gotos);

    let mut lookaheads: Vec<Lookaheads> = (automaton.states.iter())
        .map(|state| Lookaheads {
            kernel: vec![grammar.no_terminals(); state.kernel.len()],
            reductions: vec![grammar.no_terminals(); state.complete.len()],
        })
        .collect();
    // `S' → • S` and `S' → S •` are the first items of their states.
    [START, ACCEPTING].iter().for_each(|state| lookaheads[state.index()].kernel[0].insert(END));

    // An item `A → α • β` *looks back* to each transition (p, A) such that α leads from p to the
    // item's state. Many transitions on A have the same states after the first symbol of each rule, so
    // their sets are united first, and the rules are followed once for all of them.
    let mut groups: FxHashMap<(Nonterminal, Vec<StateId>), TerminalSet> = FxHashMap::default();
    let (mut targets, mut follow) = (vec![START; grammar.symbol_count()], follow.iter());
    for (from, state) in
        automaton.states.iter_enumerated().filter(|it| it.1.gotos().next().is_some())
    {
        state
            .transitions
            .iter()
            .for_each(|&(symbol, to)| targets[grammar.symbol_index(symbol)] = to);
        for ((head, _), follow) in state.gotos().zip(&mut follow) {
            let firsts =
                grammar.rules_of(head).iter().map(|&rule| grammar.rules[rule].body.first());
            let seconds =
                firsts.map(|first| first.map_or(from, |&it| targets[grammar.symbol_index(it)]));
            groups
                .entry((head, seconds.collect()))
                .or_insert_with(|| grammar.no_terminals())
                .add(follow);
        }
    }
    for ((head, seconds), follow) in &groups {
        for (&rule, &second) in grammar.rules_of(*head).iter().zip(seconds) {
            let (mut state, mut item) = (second, Item::new(rule, 0));
            while let Some(symbol) = grammar.next(item) {
                state = if item.dot == 0 { second } else { step(automaton, state, symbol) };
                item = item.advanced();
                lookaheads[state.index()].kernel[automaton.states[state].kernel_position(item)]
                    .add(follow);
            }
            let position = automaton.states[state].complete_position(rule);
            lookaheads[state.index()].reductions[position].add(follow);
        }
    }
    lookaheads
}

fn follow_sets(
    grammar: &Grammar,
    sets: &GrammarSets,
    automaton: &Automaton,
    gotos: &[(StateId, Nonterminal)],
) -> Vec<TerminalSet> {
    let numbers: FxHashMap<_, usize> = gotos.iter().copied().zip(0..).collect();

    // (p, A) *reads* the tokens that its target state shifts, directly or after nullable
    // nonterminals.
    let mut read = vec![grammar.no_terminals(); automaton.states.len()];
    let mut reads = Vec::new();
    read[ACCEPTING.index()].insert(END);
    for (id, state) in automaton.states.iter_enumerated() {
        for &(symbol, target) in &state.transitions {
            match symbol {
                Symbol::Terminal(terminal) => read[id.index()].insert(terminal),
                _ if sets.is_nullable(symbol) => reads.push((id.index(), target.index())),
                _ => {}
            }
        }
    }
    propagate(&mut read, &reads, TerminalSet::add);
    let after = |&(from, head): &(StateId, Nonterminal)| step(automaton, from, head.into());
    let mut follow: Vec<_> = gotos.iter().map(|goto| read[after(goto).index()].clone()).collect();

    // (q, B) *includes* (p, A) if A → α B β, α leads from p to q, and β is nullable.
    let (mut includes, mut open_bodies) = (Vec::new(), grammar.by_nonterminal(Vec::new()));
    for rule in
        grammar.rules.iter().filter(|it| matches!(it.body[..], [.., Symbol::Nonterminal(_)]))
    {
        open_bodies[rule.head].push(&rule.body);
    }
    for (outer, &(from, head)) in gotos.iter().enumerate() {
        for body in &open_bodies[head] {
            let last_non_nullable = body.iter().rposition(|&it| !sets.is_nullable(it)).unwrap_or(0);
            let mut state = from;
            for (position, &symbol) in body.iter().enumerate() {
                if let Some(inner) = symbol.nonterminal().filter(|_| position >= last_non_nullable)
                {
                    includes.push((numbers[&(state, inner)], outer));
                }
                state = step(automaton, state, symbol);
            }
        }
    }
    propagate(&mut follow, &includes, TerminalSet::add);
    follow
}

fn step(automaton: &Automaton, from: StateId, symbol: Symbol) -> StateId {
    automaton.goto(from, symbol).expect("a predicted rule has a path for its body")
}
