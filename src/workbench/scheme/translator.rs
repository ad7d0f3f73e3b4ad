//! An LR parser with a stack of values beside its stack of states (the dragon book, section 5.4.2).

use index_vec::IndexVec;

use super::Scheme;
use crate::workbench::derivation::Move;
use crate::workbench::grammar::{END, Grammar, Nonterminal, RuleId, Terminal};
use crate::workbench::lr::{Action, Cell, START, StateId, Table};

pub struct Translator {
    table: Table,
    reductions: IndexVec<RuleId, Reduction>,
}

struct Reduction {
    head: Nonterminal,
    length: usize,
    /// A rule into which others were inlined runs their actions before its own.
    steps: Vec<Step>,
}

#[derive(Clone, Copy)]
enum Step {
    /// Takes the value of the body's next symbol.
    Take,
    /// Runs the action of one of the scheme's rules on the last so many values.
    Run(RuleId, usize),
}

/// Where the parser could not go on.
pub struct Stuck {
    /// The index of the token that does not fit, or the number of tokens if they ran out.
    pub at: usize,
    /// The terminals that would have fitted.
    pub expected: Vec<Terminal>,
}

impl Translator {
    /// `table` is the grammar's, and has no conflict.
    pub fn new(grammar: &Grammar, scheme: &Scheme, table: Table) -> Translator {
        let step = |step: &Move| match *step {
            Move::Leaf(_) => Step::Take,
            Move::Reduce(id) => Step::Run(id, scheme.rules[id].0.body.len()),
        };
        let reductions = grammar.rules.iter().map(|rule| {
            // `S' → S` has no tree, and is never reduced.
            let tree = scheme.trees.get(&(rule.head, rule.body.clone()));
            let steps = tree.iter().flat_map(|tree| &tree.moves).map(step).collect();
            Reduction { head: rule.head, length: rule.body.len(), steps }
        });
        Translator { table, reductions: reductions.collect() }
    }

    /// The value of the start symbol. A token that is none of the grammar's terminals is `None`.
    /// `leaf` gives the value of the token at an index, and `act` that of one of the scheme's rules
    /// from those of its body.
    pub fn translate<V>(
        &self,
        input: &[Option<Terminal>],
        leaf: impl Fn(usize) -> V,
        mut act: impl FnMut(RuleId, &mut [V]) -> V,
    ) -> Result<V, Stuck> {
        let (mut states, mut values, mut operands) = (vec![START], Vec::new(), Vec::new());
        for (at, &token) in input.iter().chain([&Some(END)]).enumerate() {
            let reduce = |reduction: &Reduction| {
                let mut body = values.drain(values.len() - reduction.length..);
                for &step in &reduction.steps {
                    let Step::Run(rule, count) = step else {
                        operands.extend(body.next());
                        continue;
                    };
                    let first = operands.len() - count;
                    let value = act(rule, &mut operands[first..]);
                    operands.truncate(first);
                    operands.push(value);
                }
                drop(body);
                values.append(&mut operands);
            };
            if !token.is_some_and(|token| self.read(&mut states, token, reduce)) {
                return Err(Stuck { at, expected: self.expected(&input[..at]) });
            }
            values.extend((at < input.len()).then(|| leaf(at)));
        }
        Ok(values.pop().expect("accepting leaves the start symbol's value"))
    }

    /// Reduces until `token` is shifted or accepted, and says whether it came to that.
    fn read(
        &self,
        states: &mut Vec<StateId>,
        token: Terminal,
        mut reduce: impl FnMut(&Reduction),
    ) -> bool {
        loop {
            match self.table.actions(Cell { state: states[states.len() - 1], token }).next() {
                Some(Action::Reduce(rule)) => {
                    let reduction = &self.reductions[rule];
                    states.truncate(states.len() - reduction.length);
                    let target =
                        self.table.automaton.goto(states[states.len() - 1], reduction.head);
                    states.push(target.expect("the uncovered state predicted the rule"));
                    reduce(reduction);
                }
                Some(Action::Shift(target)) => break states.push(target),
                Some(Action::Accept) => break,
                None => return false,
            }
        }
        true
    }

    /// An LALR parser may reduce on a token that it then cannot shift. So its row is not to be
    /// trusted, and each terminal is tried from where the last one was shifted.
    fn expected(&self, before: &[Option<Terminal>]) -> Vec<Terminal> {
        let mut states = vec![START];
        before.iter().flatten().for_each(|&token| _ = self.read(&mut states, token, |_| {}));
        let row = self.table.expected(states[states.len() - 1]);
        row.iter().filter(|&token| self.read(&mut states.clone(), token, |_| {})).collect()
    }
}
