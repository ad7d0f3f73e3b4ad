//! The ACTION table. It is built from an automaton, the lookaheads of its reductions, and Yacc's
//! precedence rules. The GOTO table is the transitions of the automaton.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use index_vec::{IndexVec, index_vec};

use super::{ACCEPTING, Automaton, START, StateId};
use crate::grammar::terminal_set::{TerminalSet, overlap};
use crate::grammar::{
    Associativity, END, GOAL_RULE, Grammar, Item, Precedence, RuleId, Symbol, Terminal,
};
use crate::sets::GrammarSets;
use crate::tables::method::Method;

/// The lookahead sets of one state, in the order of its kernel items and of its complete items.
#[derive(Clone)]
pub struct Lookaheads {
    /// Empty for LR(0) and SLR(1), whose items have no lookaheads.
    pub kernel: Vec<TerminalSet>,
    pub reductions: Vec<TerminalSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Shift(StateId),
    Accept,
    Reduce(RuleId),
}

impl Action {
    pub fn rule(self) -> Option<RuleId> {
        if let Action::Reduce(rule) = self { Some(rule) } else { None }
    }

    /// `shift 5`, `reduce E → T` or `accept`.
    pub fn spell(self, grammar: &Grammar) -> String {
        match self {
            Action::Shift(target) => format!("shift {}", target.index()),
            Action::Accept => "accept".into(),
            Action::Reduce(rule) => format!("reduce {}", grammar.spell_rule(rule)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionCell {
    pub state: StateId,
    pub token: Terminal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winner {
    Shift,
    Reduce,
    Neither,
}

/// A shift/reduce conflict that precedence has resolved.
#[derive(Clone, Copy)]
pub struct ResolvedConflict {
    pub cell: ActionCell,
    pub rule: RuleId,
    pub winner: Winner,
}

/// Resolves a shift/reduce conflict by the precedences of the rule and the token. Returns `None` if
/// the conflict remains.
pub fn resolve_conflict(rule: Option<Precedence>, token: Option<Precedence>) -> Option<Winner> {
    match (rule?.level.cmp(&token?.level), token?.associativity) {
        (Ordering::Greater, _) | (Ordering::Equal, Associativity::Left) => Some(Winner::Reduce),
        (Ordering::Less, _) | (Ordering::Equal, Associativity::Right) => Some(Winner::Shift),
        (Ordering::Equal, Associativity::Nonassociative) => Some(Winner::Neither),
        (Ordering::Equal, Associativity::Unstated) => None,
    }
}

pub struct LrTable {
    pub method: Method,
    pub automaton: Arc<Automaton>,
    /// The tokens that precedence has removed are not in the sets of the reductions.
    lookaheads: IndexVec<StateId, Lookaheads>,
    /// Accepting counts as a shift of the end marker.
    shifts: IndexVec<StateId, TerminalSet>,
    /// Sorted by state.
    pub resolutions: Vec<ResolvedConflict>,
    /// The cells with several actions.
    pub conflicts: Vec<ActionCell>,
    reachable: OnceLock<IndexVec<StateId, bool>>,
    reachabilities: OnceLock<IndexVec<StateId, Reachability>>,
}

/// How a parse can reach a state. Precedence may have removed some or all of the paths.
#[derive(Clone, Default)]
pub struct Reachability {
    /// The nearest to the start state comes first.
    pub predecessors: Vec<StateId>,
    /// The smallest number of tokens that leads to the state. `None` if it is unreachable.
    pub distance: Option<u32>,
}

impl LrTable {
    pub fn new(
        grammar: &Grammar,
        method: Method,
        automaton: Arc<Automaton>,
        lookaheads: Vec<Lookaheads>,
    ) -> LrTable {
        let mut lookaheads = IndexVec::<StateId, _>::from_vec(lookaheads);
        let (mut all_shifts, mut resolutions, mut conflicts) = (IndexVec::new(), vec![], vec![]);
        for (id, state) in automaton.states.iter_enumerated() {
            let mut shifts = grammar.no_terminals();
            let terminals = state.transitions.iter().filter_map(|(symbol, _)| symbol.terminal());
            terminals.chain((id == ACCEPTING).then_some(END)).for_each(|it| shifts.insert(it));

            let reductions = &mut lookaheads[id].reductions;
            for (&rule, tokens) in state.complete.iter().zip(&mut *reductions) {
                let precedence @ Some(_) = grammar.precedence(rule) else { continue };
                for token in tokens.shared_with(&shifts).iter() {
                    let winner = resolve_conflict(precedence, grammar.terminals[token].precedence);
                    let Some(winner) = winner else { continue };
                    if winner != Winner::Shift {
                        shifts.remove(token);
                    }
                    if winner != Winner::Reduce {
                        tokens.remove(token);
                    }
                    resolutions.push(ResolvedConflict {
                        cell: ActionCell { state: id, token },
                        rule,
                        winner,
                    });
                }
            }
            let contested = overlap(reductions.iter().chain([&shifts]));
            conflicts.extend(contested.iter().map(|token| ActionCell { state: id, token }));
            all_shifts.push(shifts);
        }
        let (shifts, reachable, reachabilities) = (all_shifts, OnceLock::new(), OnceLock::new());
        LrTable {
            method,
            automaton,
            lookaheads,
            shifts,
            resolutions,
            conflicts,
            reachable,
            reachabilities,
        }
    }

    /// Returns the same table with all the actions that precedence removed. Its list of conflicts
    /// is empty.
    pub fn without_precedence(&self) -> LrTable {
        self.undoing(&self.resolutions)
    }

    /// Like [`without_precedence`](Self::without_precedence), but for some of the resolutions.
    pub fn undoing(&self, resolutions: &[ResolvedConflict]) -> LrTable {
        let (mut lookaheads, mut shifts) = (self.lookaheads.clone(), self.shifts.clone());
        for &ResolvedConflict { cell: ActionCell { state, token }, rule, .. } in resolutions {
            let position = self.automaton.states[state].complete_position(rule);
            lookaheads[state].reductions[position].insert(token);
            shifts[state].insert(token);
        }
        let (method, automaton) = (self.method, self.automaton.clone());
        let (resolutions, conflicts, reachable, reachabilities) = Default::default();
        LrTable {
            method,
            automaton,
            lookaheads,
            shifts,
            resolutions,
            conflicts,
            reachable,
            reachabilities,
        }
    }

    /// Returns the table that has the same states, and the precedence of `grammar`.
    pub fn with_precedence_of(&self, grammar: &Grammar) -> LrTable {
        let LrTable { method, automaton, lookaheads, .. } = self.without_precedence();
        LrTable::new(grammar, method, automaton, lookaheads.raw)
    }

    /// Forgets the conflicts of the states that precedence has made unreachable, as Bison does.
    pub fn drop_unreachable_conflicts(&mut self) {
        let mut conflicts = std::mem::take(&mut self.conflicts);
        conflicts.retain(|cell| self.is_reachable(cell.state));
        self.conflicts = conflicts;
    }

    /// The tokens whose cells in a row have several actions.
    pub fn contested_tokens(&self, state: StateId) -> TerminalSet {
        overlap(self.lookaheads[state].reductions.iter().chain([&self.shifts[state]]))
    }

    pub fn is_reachable(&self, state: StateId) -> bool {
        self.reachable.get_or_init(|| {
            let mut reached: IndexVec<StateId, bool> = index_vec![false; self.state_count()];
            let mut waiting = vec![START];
            reached[START] = true;
            while let Some(state) = waiting.pop() {
                let targets = self.transitions(state).map(|it| it.1);
                waiting.extend(targets.filter(|&it| !std::mem::replace(&mut reached[it], true)));
            }
            reached
        })[state]
    }

    pub fn resolutions_in(&self, state: StateId) -> &[ResolvedConflict] {
        let from =
            &self.resolutions[self.resolutions.partition_point(|it| it.cell.state < state)..];
        &from[..from.partition_point(|it| it.cell.state == state)]
    }

    pub fn resolutions_at(
        &self,
        cell: ActionCell,
    ) -> impl Iterator<Item = &ResolvedConflict> + Clone {
        self.resolutions_in(cell.state).iter().filter(move |it| it.cell == cell)
    }

    /// Whether `%nonassoc` has made the cell an error.
    pub fn is_forbidden(&self, cell: ActionCell) -> bool {
        self.resolutions_at(cell).any(|it| it.winner == Winner::Neither)
    }

    /// The action that a parser from Yacc takes. An error from `%nonassoc` beats every action that
    /// is left in the cell.
    pub fn yacc_action(&self, cell: ActionCell) -> Option<Action> {
        self.actions(cell).next().filter(|_| !self.is_forbidden(cell))
    }

    /// Returns each complete rule of a state, with the tokens on which a parser from Yacc takes it.
    pub fn yacc_reductions(&self, state: StateId) -> impl Iterator<Item = (RuleId, TerminalSet)> {
        let mut taken = self.shifts[state].clone();
        let errors = self.resolutions_in(state).iter().filter(|it| it.winner == Winner::Neither);
        errors.for_each(|it| taken.insert(it.cell.token));
        self.reductions(state).map(move |(rule, tokens)| {
            let mut own = tokens.clone();
            own.subtract(&taken);
            taken.add(tokens);
            (rule, own)
        })
    }

    pub fn state_count(&self) -> usize {
        self.automaton.states.len()
    }

    /// Returns the actions of a cell: the shift, and then the reductions in the order of their
    /// rules. Yacc takes the first action.
    pub fn actions(&self, ActionCell { state, token }: ActionCell) -> impl Iterator<Item = Action> {
        let shift = self.shifts[state].contains(token).then(|| match (state, token) {
            (ACCEPTING, END) => Action::Accept,
            _ => Action::Shift(self.automaton.goto(state, token).expect("a shift has a target")),
        });
        shift.into_iter().chain(self.reduced(ActionCell { state, token }).map(Action::Reduce))
    }

    /// The rules by which a cell reduces, in order.
    pub fn reduced(&self, ActionCell { state, token }: ActionCell) -> impl Iterator<Item = RuleId> {
        self.reductions(state).filter_map(move |(rule, on)| on.contains(token).then_some(rule))
    }

    pub fn action_count(&self, cell: ActionCell) -> usize {
        usize::from(self.shifts[cell.state].contains(cell.token)) + self.reduced(cell).count()
    }

    pub fn allows(&self, cell: ActionCell, action: Action) -> bool {
        self.actions(cell).any(|other| other == action)
    }

    /// The items that put an action in a cell.
    pub fn items_of(&self, grammar: &Grammar, cell: ActionCell, action: Action) -> Vec<Item> {
        match action {
            Action::Accept => vec![grammar.completed(GOAL_RULE)],
            Action::Reduce(rule) => vec![grammar.completed(rule)],
            Action::Shift(target) => {
                let items = self.automaton.states[target].kernel.iter().map(|it| it.retreated());
                items.filter(|&item| grammar.next(item) == Some(cell.token.into())).collect()
            }
        }
    }

    pub fn reductions(&self, state: StateId) -> impl Iterator<Item = (RuleId, &TerminalSet)> {
        let rules = self.automaton.states[state].complete.iter().copied();
        rules.zip(&self.lookaheads[state].reductions)
    }

    /// The tokens on which a state reduces by one of its complete rules.
    pub fn reduction_tokens(&self, state: StateId, rule: RuleId) -> &TerminalSet {
        &self.lookaheads[state].reductions[self.automaton.states[state].complete_position(rule)]
    }

    pub fn shifts(&self, state: StateId) -> &TerminalSet {
        &self.shifts[state]
    }

    pub fn kernel_lookaheads(&self, state: StateId) -> &[TerminalSet] {
        &self.lookaheads[state].kernel
    }

    /// The tokens whose cells in a row are not empty.
    pub fn expected(&self, state: StateId) -> TerminalSet {
        let mut tokens = self.shifts[state].clone();
        self.reductions(state).for_each(|(_, more)| tokens.add(more));
        tokens
    }

    pub fn expects_any(&self, state: StateId, tokens: &TerminalSet) -> bool {
        self.shifts[state].meets(tokens) || self.reductions(state).any(|(_, it)| it.meets(tokens))
    }

    /// Returns the transition of the automaton, unless precedence has removed it.
    pub fn step(&self, from: StateId, symbol: Symbol) -> Option<StateId> {
        let is_kept = symbol.terminal().is_none_or(|token| self.shifts[from].contains(token));
        self.automaton.goto(from, symbol).filter(|_| is_kept)
    }

    /// The transitions of a state that precedence has not removed.
    fn transitions(&self, from: StateId) -> impl Iterator<Item = (Symbol, StateId)> {
        let (shifts, is_whole) = (&self.shifts[from], self.resolutions_in(from).is_empty());
        let transitions = self.automaton.states[from].transitions.iter().copied();
        transitions.filter(move |it| {
            is_whole || it.0.terminal().is_none_or(|token| shifts.contains(token))
        })
    }

    /// Counts the shift/reduce and the reduce/reduce conflicts as Bison does. A cell with n
    /// reductions has n - 1 reduce/reduce conflicts. If it also has a shift, it has one
    /// shift/reduce conflict.
    pub fn conflict_counts(&self) -> (usize, usize) {
        let has_shift = |cell: &&ActionCell| self.shifts[cell.state].contains(cell.token);
        let reductions = |&cell: &ActionCell| self.reduced(cell).count() - 1;
        let cells = self.conflicts.iter();
        (cells.clone().filter(has_shift).count(), cells.map(reductions).sum())
    }

    pub fn reachability(&self, sets: &GrammarSets, state: StateId) -> &Reachability {
        &self.reachabilities.get_or_init(|| self.find_reachabilities(sets))[state]
    }

    /// Returns the stack of a shortest way to a state, or `None` if it is unreachable.
    pub fn shortest_stack(&self, sets: &GrammarSets, state: StateId) -> Option<Vec<StateId>> {
        let nearest =
            |&state: &StateId| self.reachability(sets, state).predecessors.first().copied();
        let mut stack: Vec<StateId> = std::iter::successors(Some(state), nearest).collect();
        stack.reverse();
        (stack[0] == START).then_some(stack)
    }

    /// Returns the states that can be `depth` positions below one of `tops` in a stack.
    pub fn states_before(
        &self,
        sets: &GrammarSets,
        tops: &[StateId],
        depth: usize,
    ) -> Vec<StateId> {
        (0..depth).fold(tops.to_vec(), |states, _| {
            let before =
                states.iter().flat_map(|&state| &self.reachability(sets, state).predecessors);
            let mut before: Vec<StateId> = before.copied().collect();
            before.sort_unstable();
            before.dedup();
            before
        })
    }

    fn find_reachabilities(&self, sets: &GrammarSets) -> IndexVec<StateId, Reachability> {
        let mut reachabilities = index_vec![Reachability::default(); self.state_count()];
        let mut queue = BinaryHeap::from([Reverse((0_u32, START))]);
        while let Some(Reverse((distance, state))) = queue.pop() {
            if reachabilities[state].distance.is_some() {
                continue;
            }
            reachabilities[state].distance = Some(distance);
            for (symbol, target) in self.transitions(state) {
                reachabilities[target].predecessors.push(state);
                // Every way into a state has the same symbol, so the first is the shortest.
                if reachabilities[target].predecessors.len() == 1 {
                    let further = distance.saturating_add(sets.shortest.size(symbol).tokens);
                    queue.push(Reverse((further, target)));
                }
            }
        }
        reachabilities
    }
}
