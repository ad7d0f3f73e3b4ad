//! Computes the positions of the nodes of a tree or a graph. Text is monospaced, except in LaTeX,
//! whose writer gives the sizes itself.

mod forests;
mod graphs;
mod trees;

use unicode_width::UnicodeWidthStr;

pub(super) use forests::arrange_forest;
pub use graphs::graph;
pub(super) use graphs::{GraphShape, arrange_graph};
pub(super) use trees::{ArrowShape, Reach, SIBLING_GAP, arrange_tree, join};
pub use trees::{overlay, tree};

/// The size of a character, in pixels.
pub const COLUMN: f64 = 8.45;
pub const LINE: f64 = 18.0;
pub const PADDING: f64 = 8.0;

pub type PixelPoint = (f64, f64);

/// Returns the width of a text in pixels.
pub fn width_of(text: &str) -> f64 {
    text.width() as f64 * COLUMN
}
