//! The `ublc` command.

fn main() {}
