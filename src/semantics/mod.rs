//! The semantics stage.
