//! Builds the LL(1) predictive parsing table (the dragon book, algorithm 4.31). It ignores
//! precedence.

use index_vec::IndexVec;

use crate::grammar::terminal_set::{TerminalSet, overlap};
use crate::grammar::{Grammar, Nonterminal, Rule, RuleId, Terminal};
use crate::sets::GrammarSets;

pub struct LlTable {
    /// The tokens on which each rule is chosen.
    predictors: IndexVec<RuleId, TerminalSet>,
    /// The cells with several rules.
    pub conflicts: Vec<(Nonterminal, Terminal)>,
}

impl LlTable {
    pub fn new(grammar: &Grammar, sets: &GrammarSets) -> LlTable {
        let predictor = |rule: &Rule| {
            let mut tokens = grammar.no_terminals();
            if sets.add_first(&rule.body, &mut tokens) {
                tokens.add(&sets.follow[rule.head]);
            }
            tokens
        };
        let predictors: IndexVec<RuleId, _> = grammar.rules.iter().map(predictor).collect();
        let mut conflicts = Vec::new();
        for head in grammar.heads() {
            let shared = overlap(grammar.rules_of(head).iter().map(|&rule| &predictors[rule]));
            conflicts.extend(shared.iter().map(|token| (head, token)));
        }
        LlTable { predictors, conflicts }
    }

    pub fn cell(&self, grammar: &Grammar, head: Nonterminal, token: Terminal) -> Vec<RuleId> {
        let rules = grammar.rules_of(head).iter().copied();
        rules.filter(|&rule| self.predictors[rule].contains(token)).collect()
    }

    /// The tokens whose cells in a row hold `synch`: those that can follow the nonterminal and
    /// choose none of its rules. At such a token, panic mode gives up the nonterminal.
    pub fn synchronising(
        &self,
        grammar: &Grammar,
        sets: &GrammarSets,
        head: Nonterminal,
    ) -> TerminalSet {
        let mut tokens = sets.follow[head].clone();
        tokens.subtract(&self.expected(grammar, head));
        tokens
    }

    /// The tokens whose cells in a row are not empty.
    pub fn expected(&self, grammar: &Grammar, head: Nonterminal) -> TerminalSet {
        let mut tokens = grammar.no_terminals();
        grammar.rules_of(head).iter().for_each(|&rule| tokens.add(&self.predictors[rule]));
        tokens
    }
}
