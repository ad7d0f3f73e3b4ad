//! The parts that many answers share: messages, texts, tables, trees and graphs.

use serde::Serialize;
#[cfg(test)]
use ts_rs::TS;

/// A range of the editor's text, in the UTF-16 units that a browser counts.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Place(pub u32, pub u32);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Point(pub i32, pub i32);

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Message {
    pub severity: &'static str,
    pub text: String,
    pub position: String,
    pub place: Option<Place>,
    pub notes: Vec<(String, Option<Place>)>,
    pub fixes: Vec<MessageFix>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct MessageFix {
    pub text: String,
    pub edits: Vec<(Place, String)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Block {
    Heading { text: String },
    Paragraph { text: String },
    Lines { text: String },
    Table(Table),
    Trees { trees: Vec<Tree> },
    Graph { graph: Graph },
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub places: Vec<Option<Place>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Tree {
    pub title: String,
    /// Each node comes after its children.
    pub nodes: Vec<TreeNode>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct TreeNode {
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub notes: Option<Vec<String>>,
    pub children: Vec<usize>,
    pub token: bool,
    pub place: Option<Place>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Graph {
    pub size: Point,
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct GraphNode {
    pub title: String,
    pub lines: Vec<String>,
    pub places: Vec<Option<Place>>,
    pub marked: bool,
    pub corner: Point,
    pub size: Point,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub path: String,
    pub middle: Point,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(TS))]
pub struct Export {
    pub text: String,
}
