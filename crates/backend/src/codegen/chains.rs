//! Chains: sequences of pieces of code, in which each falls through to the next. The pieces are the
//! blocks of an act, or the acts of a program.

use index_vec::{Idx, IndexVec, index_vec};

pub struct Chains<I: Idx> {
    next: IndexVec<I, Option<I>>,
    starts_chain: IndexVec<I, bool>,
    /// For the first and the last piece of a chain, its other end.
    other_end: IndexVec<I, I>,
    pub links: usize,
}

impl<I: Idx> Chains<I> {
    /// Each piece starts as a chain by itself.
    pub fn new(pieces: usize) -> Chains<I> {
        Chains {
            next: index_vec![None; pieces],
            starts_chain: index_vec![true; pieces],
            other_end: (0..pieces).map(I::from_usize).collect(),
            links: 0,
        }
    }

    pub fn ends_chain(&self, piece: I) -> bool {
        self.next[piece].is_none()
    }

    /// Lets one piece fall through to another, and returns whether the earlier links allow that. The
    /// piece with index 0 is the entry, so it stays first.
    pub fn link(&mut self, from: I, to: I) -> bool {
        let is_free = self.ends_chain(from)
            && self.starts_chain[to]
            && to.index() != 0
            && self.other_end[from] != to;
        if is_free {
            let (start, end) = (self.other_end[from], self.other_end[to]);
            (self.other_end[start], self.other_end[end]) = (end, start);
            (self.next[from], self.starts_chain[to]) = (Some(to), false);
            self.links += 1;
        }
        is_free
    }

    /// The pieces in a new order, in which each chain stands where its first piece stood.
    pub fn order(&self, pieces: impl IntoIterator<Item = I>) -> Vec<I> {
        let chain = |start: I| std::iter::successors(Some(start), |&piece| self.next[piece]);
        pieces.into_iter().filter(|&piece| self.starts_chain[piece]).flat_map(chain).collect()
    }
}
