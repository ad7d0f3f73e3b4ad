//! Nearly all of the integration tests. As one program they are linked once, and a slow test runs beside
//! the others. `cargo test --test suite lsp::` runs one folder.
//!
//! `emulators/` is a program of its own because it changes the working directory, and so is `random/`,
//! because its long runs are made in a release build.

mod attributes;
mod checks;
mod cli;
mod experiments;
mod explore;
mod homework;
mod lsp;
mod machine;
mod messages;
mod passes;
mod programs;
mod show;
mod slides;
mod support;
mod tools;
mod workbench;
