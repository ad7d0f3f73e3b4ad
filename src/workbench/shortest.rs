//! The shortest string that each symbol derives. This also tells which symbols are nullable, and
//! which derive nothing at all.
//!
//! The method is Knuth's "A generalization of Dijkstra's algorithm" (1977).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::Sum;
use std::ops::Add;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::derivation::{Derivation, Move};
use super::grammar::{Grammar, Item, Nonterminal, RuleId, Symbol, Terminal};
use super::sets::Sets;

/// The most nodes of a tree that is made to be shown.
pub const MOST_NODES: u32 = 100_000;

/// How large a tree is. Sizes compare field by field, so a tree with no `error` token wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub errors: u32,
    pub tokens: u32,
    pub nodes: u32,
}

impl Size {
    pub const NODE: Size = Size { errors: 0, tokens: 0, nodes: 1 };
    const ENDLESS: Size = Size { errors: u32::MAX, tokens: u32::MAX, nodes: u32::MAX };

    fn without(self, part: Size) -> Size {
        Size {
            errors: self.errors - part.errors,
            tokens: self.tokens - part.tokens,
            nodes: self.nodes - part.nodes,
        }
    }
}

/// A short grammar can have a shortest sentence of 2⁶⁰ tokens, so sums stop at the largest number.
impl Add for Size {
    type Output = Size;

    fn add(self, other: Size) -> Size {
        Size {
            errors: self.errors.saturating_add(other.errors),
            tokens: self.tokens.saturating_add(other.tokens),
            nodes: self.nodes.saturating_add(other.nodes),
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), Add::add)
    }
}

pub struct Shortest {
    terminals: IndexVec<Terminal, Size>,
    best: IndexVec<Nonterminal, Option<Best>>,
}

#[derive(Clone, Copy)]
struct Best {
    size: Size,
    rule: RuleId,
    first: Option<Terminal>,
}

impl Shortest {
    pub fn of(grammar: &Grammar) -> Shortest {
        let size = |is_error: bool| Size { errors: is_error.into(), tokens: 1, nodes: 1 };
        let terminals = grammar.terminals.iter().map(|terminal| size(terminal.is_error)).collect();
        let mut shortest = Shortest { terminals, best: grammar.by_nonterminal(None) };

        // A rule can be measured once every nonterminal in its body has been.
        let mut unknowns: IndexVec<RuleId, usize> = (grammar.rules.iter())
            .map(|rule| rule.body.iter().filter_map(|symbol| symbol.nonterminal()).count())
            .collect();
        let measure = |shortest: &Shortest, rule: RuleId| {
            Reverse((shortest.total(&grammar.rules[rule].body) + Size::NODE, rule))
        };
        let ready = grammar.rules.indices().filter(|&rule| unknowns[rule] == 0);
        let mut queue: BinaryHeap<_> = ready.map(|rule| measure(&shortest, rule)).collect();
        while let Some(Reverse((size, rule))) = queue.pop() {
            let head = grammar.rules[rule].head;
            if shortest.best[head].is_some() {
                continue;
            }
            let first = grammar.rules[rule].body.iter().find_map(|&symbol| shortest.first(symbol));
            shortest.best[head] = Some(Best { size, rule, first });
            for &Item { rule: user, .. } in grammar.uses_of(head) {
                unknowns[user] -= 1;
                if unknowns[user] == 0 {
                    queue.push(measure(&shortest, user));
                }
            }
        }
        shortest
    }

    pub fn is_productive(&self, symbol: Symbol) -> bool {
        symbol.nonterminal().is_none_or(|nonterminal| self.best[nonterminal].is_some())
    }

    pub fn size(&self, symbol: Symbol) -> Size {
        match symbol {
            Symbol::Terminal(terminal) => self.terminals[terminal],
            Symbol::Nonterminal(head) => self.best[head].map_or(Size::ENDLESS, |best| best.size),
        }
    }

    pub fn total(&self, symbols: &[Symbol]) -> Size {
        symbols.iter().map(|&symbol| self.size(symbol)).sum()
    }

    /// The rule at the root of a productive nonterminal's shortest tree.
    pub fn rule(&self, head: Nonterminal) -> RuleId {
        self.best[head].expect("useless symbols have been removed").rule
    }

    /// The first token of a symbol's shortest string, unless that is empty.
    pub fn first(&self, symbol: Symbol) -> Option<Terminal> {
        match symbol {
            Symbol::Terminal(terminal) => Some(terminal),
            Symbol::Nonterminal(nonterminal) => self.best[nonterminal]?.first,
        }
    }

    /// Gives each nonterminal leaf its shortest tree, unless the whole would be too large to show.
    pub fn complete(&self, grammar: &Grammar, form: &Derivation) -> Option<Derivation> {
        if self.total(&form.leaves()).nodes > MOST_NODES {
            return None;
        }
        let mut waiting: Vec<Move> = form.moves.iter().rev().copied().collect();
        let mut whole = Derivation::default();
        while let Some(next) = waiting.pop() {
            if let Move::Leaf(Symbol::Nonterminal(head)) = next {
                let rule = self.rule(head);
                waiting.push(Move::Reduce(rule));
                waiting.extend(grammar.rules[rule].body.iter().rev().map(|&it| Move::Leaf(it)));
            } else {
                whole.moves.push(next);
            }
        }
        Some(whole)
    }
}

/// For one terminal, the shortest string of each nonterminal that starts with it.
pub struct Openings<'a> {
    grammar: &'a Grammar,
    sets: &'a Sets,
    pub terminal: Terminal,
    best: &'a BestOpenings,
}

/// The item's dot stands before the symbol that holds the terminal.
pub type BestOpenings = FxHashMap<Nonterminal, (Size, Item)>;

impl<'a> Openings<'a> {
    pub fn of(grammar: &'a Grammar, sets: &'a Sets, terminal: Terminal) -> Openings<'a> {
        let best =
            sets.openings[terminal].get_or_init(|| Openings::search(grammar, sets, terminal));
        Openings { grammar, sets, terminal, best }
    }

    fn search(grammar: &Grammar, sets: &Sets, terminal: Terminal) -> BestOpenings {
        let mut corners: FxHashMap<Symbol, Vec<Item>> = FxHashMap::default();
        for (item, symbol) in sets.left_corners(grammar) {
            if sets.can_start(&[symbol], terminal) {
                corners.entry(symbol).or_default().push(item);
            }
        }
        let (mut best, mut queue) = (FxHashMap::default(), BinaryHeap::new());
        let mut reached = Some((Symbol::from(terminal), sets.shortest.size(terminal.into())));
        while let Some((symbol, size)) = reached {
            for &item in corners.get(&symbol).into_iter().flatten() {
                let sides = [grammar.before_dot(item), grammar.after_dot(item.advanced())];
                let around = sides.map(|side| sets.shortest.total(side));
                queue.push(Reverse((size + around[0] + around[1] + Size::NODE, item)));
            }
            let mut cheapest = std::iter::from_fn(|| queue.pop());
            let next = cheapest.find(|Reverse((_, item))| !best.contains_key(&grammar.head(*item)));
            reached = next.map(|Reverse((size, item))| {
                best.insert(grammar.head(item), (size, item));
                (grammar.head(item).into(), size)
            });
        }
        best
    }

    /// The least size of a string from `symbols` that starts with the terminal, and the position of
    /// the symbol that supplies it.
    pub fn measure(&self, symbols: &[Symbol]) -> Option<(Size, usize)> {
        let shortest = &self.sets.shortest;
        let (whole, candidates) =
            (shortest.total(symbols), self.sets.opening(symbols).iter().enumerate());
        let sizes = candidates.filter_map(|(position, &symbol)| {
            let own = match symbol {
                Symbol::Nonterminal(nonterminal) => self.best.get(&nonterminal)?.0,
                _ if symbol == self.terminal.into() => shortest.size(symbol),
                _ => return None,
            };
            Some((own + whole.without(shortest.size(symbol)), position))
        });
        sizes.min()
    }

    /// The rules by which `symbol` starts with the terminal, outermost first.
    pub fn chain(&self, symbol: Symbol) -> Vec<Item> {
        let item = |symbol: Symbol| Some(self.best.get(&symbol.nonterminal()?)?.1);
        std::iter::successors(item(symbol), |&outer| item(self.grammar.next(outer)?)).collect()
    }

    /// Appends a tree for each of `symbols`, opened just far enough to show the terminal.
    pub fn append(&self, symbols: &[Symbol], form: &mut Derivation) {
        let (_, position) = self.measure(symbols).expect("the string can start with the terminal");
        let chain = self.chain(symbols[position]);
        form.push_leaves(&symbols[..position]);
        chain.iter().for_each(|&item| form.push_leaves(self.grammar.before_dot(item)));
        form.push_leaves(&[self.terminal.into()]);
        for &item in chain.iter().rev() {
            form.push_leaves(self.grammar.after_dot(item.advanced()));
            form.moves.push(Move::Reduce(item.rule));
        }
        form.push_leaves(&symbols[position + 1..]);
    }
}
