//! Watchers of the running machine. The loop is compiled once for each, so a run pays only for
//! what it asks to know.

/// `Copy`, so that the loop can hold the observer in registers.
pub trait Observer: Copy {
    /// Whether the next instruction may run.
    fn allows_step(&self) -> bool;

    /// Learns that an instruction has run.
    fn stepped(&mut self);
}

#[derive(Clone, Copy)]
pub struct Unobserved;

impl Observer for Unobserved {
    #[inline(always)]
    fn allows_step(&self) -> bool {
        true
    }

    #[inline(always)]
    fn stepped(&mut self) {}
}

/// Counts instructions, up to a limit.
#[derive(Clone, Copy)]
pub struct Counter {
    limit: u64,
    left: u64,
}

impl Counter {
    pub fn new(limit: u64) -> Counter {
        Counter { limit, left: limit }
    }

    pub fn count(&self) -> u64 {
        self.limit - self.left
    }
}

impl Observer for Counter {
    #[inline(always)]
    fn allows_step(&self) -> bool {
        self.left != 0
    }

    #[inline(always)]
    fn stepped(&mut self) {
        self.left -= 1;
    }
}
