//! Semantic analysis: what each name means, and the type, size and value of each expression.
//!
//! The rules are the attribute grammar in `grammar/ubl.ag`, so read that first. `ublc-attributes`
//! evaluates it. This module gives the evaluator a tree and some functions, and words its findings.
//!
//! | File | Holds |
//! | --- | --- |
//! | `grammar` | the loaded rules, with or without a user's file |
//! | `abstract_syntax`, `functions`, `values` | the productions and the functions that the rules may name |
//! | `types`, `compatibility`, `fold`, `environment`, `cases` | what those functions compute with |
//! | `checker` | the steps of one analysis |
//! | `messages/` | the text of each error and warning |
//! | `whole_program`, `hazards`, `modules`, `standard` | the checks and the reachability that need the whole program |
//! | `verifier/` | the proof that changed rules gave a tree which can be compiled |
//! | `analysis`, `attributes` | the result, as later stages read it |
//! | `symbols`, `kind`, `builtin`, `zeros` | the tables that are made from the attributes |
//! | `index`, `shape` | queries for the language server, the REPL and the debugger |
//! | `record`, `spelling`, `tables` | the data that `ublc show` prints |

mod abstract_syntax;
mod analysis;
mod attributes;
mod builtin;
mod cases;
mod checker;
mod compatibility;
mod constants;
mod environment;
pub mod fold;
mod functions;
mod grammar;
mod hazards;
pub mod index;
mod kind;
mod messages;
mod modules;
mod record;
mod shape;
mod spelling;
mod standard;
mod symbols;
mod tables;
pub mod types;
mod values;
mod verifier;
mod whole_program;
mod zeros;

#[cfg(test)]
mod tests;

pub use analysis::{Analysis, Meaning};
pub use builtin::Builtin;
pub use checker::Checker;
pub use grammar::AttributeGrammar;
pub use kind::SymbolKind;
pub use modules::{Import, Modules};
pub use record::RecordedInstance;
pub use shape::TypeShape;
pub use standard::STANDARD_MODULES;
pub use symbols::SymbolId;
pub use tables::{SymbolInfo, SymbolTable};
pub use types::{MAX_TYPE_BYTES, Type, TypeId};
