//! A grammar together with its sets and its parse tables. Each table is built on first use.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use index_vec::IndexVec;

use super::ll::LlTable;
use super::lr::{Automaton, Lookaheads, LrTable, canonical, ielr, lalr};
use super::method::Method;
use crate::grammar::settings::LrType;
use crate::grammar::terminal_set::TerminalSet;
use crate::grammar::{Grammar, Notation, RuleId, Terminal};
use crate::limits::{LimitExceeded, Limits};
use crate::sets::GrammarSets;
use crate::sets::starting_with::{BestItems, ShortestStartingWith};

pub struct GrammarAnalysis<'a> {
    /// The grammar must have no useless symbols, unless only its tables are wanted.
    pub grammar: &'a Grammar,
    pub sets: GrammarSets,
    pub limits: Limits<'a>,
    /// Whether the states that precedence makes unreachable can have conflicts.
    pub counts_unreachable_states: bool,
    lr0: OnceCell<Result<Arc<Automaton>, LimitExceeded>>,
    split: OnceCell<Result<Option<Arc<Automaton>>, LimitExceeded>>,
    lr_tables: [OnceCell<Result<LrTable, LimitExceeded>>; Method::ALL.len()],
    ll_table: OnceCell<LlTable>,
    best_items: IndexVec<Terminal, OnceCell<BestItems>>,
}

impl<'a> GrammarAnalysis<'a> {
    pub fn new(grammar: &'a Grammar, limits: Limits<'a>) -> GrammarAnalysis<'a> {
        let (lr0, split, lr_tables, ll_table) = Default::default();
        let best_items = grammar.terminals.iter().map(|_| OnceCell::new()).collect();
        let sets = GrammarSets::of(grammar);
        GrammarAnalysis {
            grammar,
            sets,
            limits,
            counts_unreachable_states: true,
            lr0,
            split,
            lr_tables,
            ll_table,
            best_items,
        }
    }

    /// Analyses a changed copy of the grammar in the same way.
    pub fn of_copy<'b>(&self, copy: &'b Grammar) -> GrammarAnalysis<'b>
    where
        'a: 'b,
    {
        let counts_unreachable_states = self.counts_unreachable_states;
        GrammarAnalysis { counts_unreachable_states, ..GrammarAnalysis::new(copy, self.limits) }
    }

    /// Returns the method that the file's own generator uses. LALRPOP splits states only to remove
    /// conflicts, and IELR(1) then gives a parser that acts like its parser.
    pub fn own_method(&self) -> Result<Method, LimitExceeded> {
        let declarations = &self.grammar.declarations;
        if declarations.notation != Notation::Lalrpop {
            return Ok(match declarations.settings.lr_type {
                LrType::Lalr => Method::Lalr,
                LrType::Ielr => Method::Ielr,
                LrType::Canonical => Method::Lr1,
            });
        }
        let lalr = self.table(Method::Lalr)?;
        let helps = |ielr: &LrTable| {
            let cells =
                ielr.conflicts.iter().map(|it| (ielr.automaton.original(it.state), it.token));
            cells.collect::<BTreeSet<_>>().len() < lalr.conflicts.len()
        };
        let is_split = lalr.conflict_counts().1 > 0 && self.table(Method::Ielr).is_ok_and(helps);
        Ok(if is_split { Method::Ielr } else { Method::Lalr })
    }

    /// Returns the automaton of IELR(1), or `None` if it splits no state.
    pub fn split_automaton(&self) -> Result<Option<&Arc<Automaton>>, LimitExceeded> {
        let split = self.split.get_or_init(|| {
            let lalr = self.table(Method::Lalr)?;
            Ok(ielr::split(self.grammar, &self.sets, lalr, &self.limits)?.map(Arc::new))
        });
        split.as_ref().map(Option::as_ref).map_err(LimitExceeded::clone)
    }

    /// Returns the shortest strings that start with `terminal`. The search runs once for each terminal.
    pub fn shortest_starting_with(&self, terminal: Terminal) -> ShortestStartingWith<'_> {
        let search = || ShortestStartingWith::search(self.grammar, &self.sets, terminal);
        let best = self.best_items[terminal].get_or_init(search);
        ShortestStartingWith::new(self.grammar, &self.sets, terminal, best)
    }

    pub fn ll_table(&self) -> &LlTable {
        self.ll_table.get_or_init(|| LlTable::new(self.grammar, &self.sets))
    }

    /// Returns the table of an LR method.
    pub fn table(&self, method: Method) -> Result<&LrTable, LimitExceeded> {
        let table = self.lr_tables[method as usize].get_or_init(|| {
            let mut table = self.build(method)?;
            if !self.counts_unreachable_states {
                table.drop_unreachable_conflicts();
            }
            Ok(table)
        });
        table.as_ref().map_err(LimitExceeded::clone)
    }

    /// Returns the LR table of a method, or `None` for LL(1).
    pub fn table_if_lr(&self, method: Method) -> Result<Option<&LrTable>, LimitExceeded> {
        (method != Method::Ll1).then(|| self.table(method)).transpose()
    }

    /// Builds an LALR(1) table that the caller owns.
    pub fn lalr_table(&self) -> Result<LrTable, LimitExceeded> {
        self.build(Method::Lalr)
    }

    fn build(&self, method: Method) -> Result<LrTable, LimitExceeded> {
        let GrammarAnalysis { grammar, sets, limits, .. } = self;
        let lr0 = self.lr0.get_or_init(|| Automaton::lr0(grammar, limits).map(Arc::new)).clone()?;
        let everywhere = |tokens: &dyn Fn(RuleId) -> TerminalSet| -> Vec<Lookaheads> {
            let of_rules = |rules: &[RuleId]| rules.iter().map(|&rule| tokens(rule)).collect();
            let reductions = lr0.states.iter().map(|state| of_rules(&state.complete));
            reductions.map(|reductions| Lookaheads { kernel: Vec::new(), reductions }).collect()
        };
        let lookaheads = match method {
            Method::Ll1 => unreachable!("LL(1) has no LR table"),
            Method::Lr0 => {
                let alphabet = grammar.alphabet();
                everywhere(&|_| alphabet.clone())
            }
            Method::Slr => everywhere(&|rule| sets.follow[grammar.rules[rule].head].clone()),
            Method::Lalr => lalr::lookaheads(grammar, sets, &lr0),
            Method::Ielr => {
                let automaton = self.split_automaton()?.cloned().unwrap_or(lr0);
                let lookaheads = lalr::lookaheads(grammar, sets, &automaton);
                return Ok(LrTable::new(grammar, method, automaton, lookaheads));
            }
            Method::Lr1 => {
                let lr1 = canonical::build(grammar, sets, &lr0, limits)?;
                return Ok(LrTable::new(grammar, method, Arc::new(lr1.automaton), lr1.lookaheads));
            }
        };
        Ok(LrTable::new(grammar, method, lr0, lookaheads))
    }
}
