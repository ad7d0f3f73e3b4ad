//! The uxn stage.
