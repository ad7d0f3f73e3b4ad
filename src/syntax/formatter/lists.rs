//! Lists with commas. One that does not fit on its line has its brackets on lines of their own, and
//! a comma after its last item.

use super::WIDTH;
use super::printer::Gap::{Fill, Line, Newline, Nothing, Soft, Space};
use super::printer::{Gap, Printer};
use crate::syntax::ast::{List, Node, NodeId};

/// How the items of a broken list are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// All on one line if they fit, and else one a line.
    Arguments,
    /// The same, with spaces inside the braces.
    Fields,
    /// One a line.
    Members,
    /// As many on a line as fit.
    Table,
    /// Numbers of this one width, in columns.
    Grid(usize),
    /// Binary numbers are the rows of a picture. They are one a line even if the list would fit.
    Picture,
}

impl Printer<'_> {
    pub fn shape_of_elements(&self, items: List) -> Shape {
        let (ast, items) = (self.ast, &self.ast[items]);
        let is_large = |&item: &NodeId| {
            matches!(
                ast[item],
                Node::Elements { .. } | Node::Fields { .. } | Node::String(_) | Node::Embed { .. }
            )
        };
        let digits = |&item: &NodeId| {
            let is_bare =
                matches!(ast[item], Node::Integer(_)) && ast.outer_span(item) == ast.span(item);
            is_bare.then(|| self.text_at(ast.span(item).start))
        };
        let numbers: Option<Vec<&str>> = items.iter().map(digits).collect();
        match numbers.filter(|all| all.len() > 1 && all.iter().all(|it| it.len() == all[0].len())) {
            Some(all)
                if all.iter().all(|it| it.starts_with("0b") && it.len() >= "0b00000000".len()) =>
            {
                Shape::Picture
            }
            Some(all) => Shape::Grid(all[0].len()),
            None if items.iter().any(is_large) => Shape::Arguments,
            None => Shape::Table,
        }
    }

    pub fn list(&mut self, items: List, shape: Shape) {
        let items = &self.ast[items];
        self.gap(Nothing);
        self.group(|this| {
            this.token();
            let edge = match shape {
                _ if items.is_empty() && this.has_comments() => Space,
                _ if items.is_empty() => Nothing,
                Shape::Fields | Shape::Members => Line,
                Shape::Picture => Newline,
                _ => Soft,
            };
            this.enclosed(edge, |this| {
                if items.is_empty() {
                    return;
                }
                // A comment that has a line above the first item is about that item alone.
                let shares_line = matches!(shape, Shape::Arguments | Shape::Fields)
                    && !this.has_comment_that_ends_line();
                this.gap(edge);
                if shares_line {
                    this.group(|this| this.items(items, shape));
                } else {
                    this.items(items, shape);
                }
                this.last_comma();
            });
        });
    }

    fn items(&mut self, items: &[NodeId], shape: Shape) {
        let mut column = 0;
        for (index, &item) in items.iter().enumerate() {
            if index > 0 {
                self.comma();
                column = if self.must_break() { 0 } else { column + 1 };
                self.gap_between(match shape {
                    Shape::Table => Fill,
                    Shape::Grid(width) if column % self.columns(width) != 0 => Space,
                    _ => Line,
                });
            }
            self.node(item);
        }
    }

    /// A power of two, so that a row is a tile, or starts at a round index.
    fn columns(&self, width: usize) -> usize {
        let most = (WIDTH + 1 - self.indent) / (width + ", ".len());
        1 << most.max(1).ilog2()
    }

    /// What `print` prints, indented, and then a closing bracket.
    pub fn enclosed(&mut self, edge: Gap, print: impl FnOnce(&mut Self)) {
        let mut ends_line = false;
        self.indented(|this| {
            print(this);
            ends_line = this.closing_comments();
        });
        self.separate(if ends_line { Newline } else { edge }, false);
        self.token();
    }

    /// Names or patterns, which have no brackets.
    pub fn filled(&mut self, items: &[NodeId]) {
        for (index, &item) in items.iter().enumerate() {
            if index > 0 {
                self.comma();
                self.gap(Fill);
            }
            self.node(item);
        }
    }
}
