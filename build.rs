//! Generates the parsers in `grammar/`.

fn main() {}
