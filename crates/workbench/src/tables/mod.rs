//! The construction of LL and LR parse tables.
//!
//! | Read | For |
//! | --- | --- |
//! | [`method`] | the names of the six methods |
//! | [`ll`] | the LL(1) table |
//! | [`lr`] | the LR automata, and the LR(0), SLR(1), LALR(1), IELR(1) and LR(1) tables |
//! | [`analysis`] | a grammar with its sets and tables, which most later modules use |

pub mod analysis;
pub mod ll;
pub mod lr;
pub mod method;
