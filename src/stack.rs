//! Room on the host's stack, for the walks that recurse as deeply as their input nests.

/// Runs one level of a walk, on a fresh stack if this one is nearly full.
#[inline]
pub fn with_room<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}
