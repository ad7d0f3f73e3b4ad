//! Explanations for a student. They are lines of text, which a view then lays out.
//!
//! | Read | For |
//! | --- | --- |
//! | [`why`] | why an entry is in a set or a table |
//! | [`why_not`] | why an entry is not there |
//! | [`classes`] | which grammar classes contain the grammar, and why the others do not |
//! | [`splits`] | why IELR(1) splits a state |
//! | [`rejection`] | why an input is rejected although the rules derive it |
//! | [`diff`] | how two grammars differ |

pub mod classes;
pub mod diff;
pub mod rejection;
pub mod splits;
pub mod why;
pub mod why_not;
