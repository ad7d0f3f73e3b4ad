//! The driver stage.
