//! The ir stage.

pub mod raw;
