//! The count of instructions. The processor counts in any case, to end its bursts, so a limit and
//! a count cost nothing.

/// Counts instructions, up to a limit.
pub struct Counter {
    limit: u64,
    pub(super) left: u64,
}

impl Counter {
    pub fn new(limit: u64) -> Counter {
        Counter { limit, left: limit }
    }

    pub fn count(&self) -> u64 {
        self.limit - self.left
    }
}
