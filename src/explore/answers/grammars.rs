//! The answers about a grammar. A symbol is the index of its column.

use std::collections::BTreeMap;

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

use super::{Block, Graph, Message, Place, TreeNode};
use crate::explore::question::MethodName;

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct GrammarCheck {
    pub messages: Vec<Message>,
    pub nonterminals: Option<Vec<String>>,
    pub has_actions: bool,
    /// The method that the file's own generator uses.
    pub method: MethodName,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Sets {
    pub terminals: Vec<String>,
    pub rows: Vec<SetsRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct SetsRow {
    pub name: String,
    /// FIRST, and then FOLLOW.
    pub sets: [Vec<String>; 2],
    pub place: Option<Place>,
}

/// The reasons for one cell or one set.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Reasons {
    pub present: Vec<(String, Vec<String>)>,
    /// The key is an entry, or else its letters, or else empty.
    pub absent: BTreeMap<String, Vec<String>>,
}

impl From<ublc_workbench::view::reasons::Reasons> for Reasons {
    fn from(reasons: ublc_workbench::view::reasons::Reasons) -> Reasons {
        Reasons { present: reasons.present, absent: reasons.absent }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct RowReasons {
    pub origin: Vec<String>,
    pub items: Vec<String>,
    pub cells: Vec<Reasons>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct ParserTable {
    /// Whether it is LL(1), with a row for each nonterminal.
    pub predictive: bool,
    /// The terminals, and then the nonterminals.
    pub symbols: Vec<String>,
    pub terminals: usize,
    pub end: usize,
    pub rules: Vec<Rule>,
    pub rows: Vec<TableRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Rule {
    pub head: usize,
    pub body: Vec<usize>,
    pub text: String,
    pub action: Option<String>,
    pub place: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct TableRow {
    pub name: String,
    pub cells: Vec<(usize, String)>,
    pub kernel: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Automaton {
    pub graph: Graph,
    /// The state of each node.
    pub states: Vec<usize>,
    pub count: usize,
    pub centre: Option<usize>,
    pub drawable: bool,
}

/// A token's symbol, if the grammar has one for it, its text and its place.
#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Token(pub Option<usize>, pub String, pub Option<Place>);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Trace {
    pub tokens: Vec<Token>,
    /// Each step has four numbers: its move, its rule, the state that it pushes or the symbol that it
    /// inserts, and its value. The first and the last are indices of `texts`.
    pub rows: Vec<usize>,
    pub texts: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct GrammarTrace {
    pub input: String,
    pub trace: Trace,
    pub guided: bool,
    pub errors: Vec<TraceError>,
    /// For each part of the text that is no token: the number of tokens before it, and its message.
    pub skipped: Vec<(usize, String)>,
    /// For each row of an LL(1) table, the columns where panic mode gives up.
    pub synch: Option<Vec<Vec<usize>>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct TraceError {
    pub step: usize,
    pub message: String,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Evaluation {
    pub nodes: Vec<TreeNode>,
    pub texts: Vec<String>,
    /// Each instance has eight numbers: its node, the start of its part of `needs`, and the indices in
    /// `texts` of its name, kind, value, equation, production and spellings.
    pub rows: Vec<usize>,
    pub needs: Vec<usize>,
    /// The places of the instances whose equations are in the editor.
    pub places: BTreeMap<usize, Place>,
    pub faulty: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct DefinitionRun {
    pub input: String,
    pub evaluation: Option<Evaluation>,
    pub summary: Vec<Block>,
    pub messages: Vec<Message>,
}
