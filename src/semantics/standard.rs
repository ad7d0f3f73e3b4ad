//! The standard modules, and a reachability analysis that finds which of their items a program
//! needs. The other items are checked but never lowered, and their calls of `getc` are ignored.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Modules;
use crate::syntax::ast::{Ast, NodeId};

macro_rules! modules {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../std/", $name, ".ubl")))),*]
    };
}

/// The name and the text of each module that `use name;` can load.
pub const STANDARD_MODULES: &[(&str, &str)] = modules! {
    "system" "console" "screen" "font" "audio" "controller" "mouse" "file" "datetime"
    "input" "mem" "arena" "str" "format" "math" "random"
};

/// A name that refers to an item of a standard module.
pub struct StandardReference {
    pub name: NodeId,
    /// The item that contains the name.
    pub within: NodeId,
    pub item: NodeId,
}

/// Maps each reachable standard item to a name in the user's files through which it is reached.
pub type Needed = FxHashMap<NodeId, NodeId>;

pub fn needed(ast: &Ast, modules: &Modules, mentions: &[StandardReference]) -> Needed {
    let (inner, outer): (Vec<_>, Vec<_>) =
        mentions.iter().partition(|mention| modules.is_standard(ast.span(mention.name).file));
    let mut waiting: Vec<_> = outer.iter().rev().map(|it| (it.item, it.name)).collect();
    let mut needed = Needed::default();
    while let Some((item, cause)) = waiting.pop() {
        if let Entry::Vacant(entry) = needed.entry(item) {
            entry.insert(cause);
            waiting.extend(inner.iter().filter(|it| it.within == item).map(|it| (it.item, cause)));
        }
    }
    needed
}
