//! The language of a grammar, which is the set of its sentences.
//!
//! | Read | For |
//! | --- | --- |
//! | [`sentences`] | the shortest sentences, and random sentences |
//! | [`context`] | the shortest sentence that uses a given item, for examples |
//! | [`sampling`] | many different sentences whose parse takes a given action |
//! | [`difference`] | sentences that one grammar accepts and another rejects |
//! | [`grouping`] | sentences whose trees have different shapes in two grammars |
//! | [`spelling`] | a sentence as the text that a user would type |

pub mod context;
pub mod difference;
pub mod grouping;
pub mod sampling;
pub mod sentences;
pub mod spelling;
