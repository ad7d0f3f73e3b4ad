//! The node builder, whose [`methods`] the reduce actions of `grammar/ubl.lalrpop` call.
//!
//! An action is one expression of nested calls. So the methods take `&self`, and change the arena
//! through a `RefCell`.

mod methods;
pub mod signature;
mod value;

use std::cell::{Ref, RefCell};
use std::convert::Infallible;

use ublc_source::{FileId, Span};

use super::ast::{Ast, List, Node, NodeId};
use super::literal;
use super::token::{Kind, Token};
pub use methods::METHODS;
pub use value::ActionValue;

/// A node that has no parent yet. It cannot be copied, so it gets at most one.
#[derive(Debug)]
pub struct Tree(NodeId);

impl Tree {
    pub fn into_root(self) -> NodeId {
        self.0
    }

    pub fn id(&self) -> NodeId {
        self.0
    }
}

/// Nodes that have no parent yet, in order.
pub type Trees = Vec<Tree>;

/// The value of the error symbol `!`: the error, and the tokens that the parser discarded.
pub type Skipped = lalrpop_util::ErrorRecovery<u32, Token, Infallible>;

pub struct Builder<'a> {
    ast: RefCell<&'a mut Ast>,
    pub text: &'a str,
    file: FileId,
    /// The index of the first node that this builder makes.
    first: usize,
    /// The height of each node from `first` on. A leaf has height 1.
    heights: RefCell<Vec<u16>>,
}

/// Helpers for the methods.
impl<'a> Builder<'a> {
    pub fn new(ast: &'a mut Ast, text: &'a str, file: FileId) -> Builder<'a> {
        let first = ast.node_count();
        Builder { ast: RefCell::new(ast), text, file, first, heights: RefCell::default() }
    }

    /// Builds the tree of a file that could not be parsed at all. It has one error node.
    pub fn error_file(&self, names: Vec<Token>) -> Tree {
        let whole = Token::new(Kind::Broken, 0..self.text.len());
        self.file(self.empty(), self.one(self.error([whole], names.into_iter())))
    }

    /// The tree so far.
    pub fn ast(&self) -> Ref<'_, &'a mut Ast> {
        self.ast.borrow()
    }

    /// Returns the first node whose height is greater than `limit`.
    pub fn first_taller_than(&self, limit: u16) -> Option<NodeId> {
        let place = self.heights.borrow().iter().position(|&height| height > limit)?;
        self.ast().nodes_from(self.first + place).next()
    }

    fn error<const N: usize>(&self, ends: [Token; N], names: impl Iterator<Item = Token>) -> Tree {
        let names = self.list(names.map(|word| self.identifier(word)).collect::<Trees>());
        self.node(ends, Node::Error { names })
    }

    /// Adds a node. Its span is the smallest one that covers `tokens` and the node's children.
    #[inline]
    fn node<const N: usize>(&self, tokens: [Token; N], node: Node) -> Tree {
        let nothing = Span { file: self.file, start: u32::MAX, end: 0 };
        self.add(node, tokens.into_iter().fold(nothing, |span, token| span.hull(self.span(token))))
    }

    fn add(&self, node: Node, mut span: Span) -> Tree {
        let (mut ast, mut heights) = (self.ast.borrow_mut(), self.heights.borrow_mut());
        let mut tallest = 0;
        ast.for_each_child_of(&node, |child| {
            span = span.hull(ast.outer_span(child));
            tallest = tallest.max(heights[child.index() - self.first]);
        });
        heights.push(tallest.saturating_add(1));
        Tree(ast.add(node, span))
    }

    fn list(&self, trees: impl IntoIterator<Item = Tree>) -> List {
        self.ast.borrow_mut().add_list(trees.into_iter().map(|tree| tree.0))
    }

    /// Returns the body of a branch or a loop. A changed grammar may allow a declaration as a body.
    /// That declaration is wrapped in a block, so that its scope ends with the body.
    fn scoped(&self, body: Tree) -> NodeId {
        if !matches!(self.ast.borrow()[body.0], Node::Var { .. } | Node::Const { .. }) {
            return body.0;
        }
        self.node([], Node::Block { body: self.list([body]) }).0
    }

    fn declared_temporary(&self, place: Token, number: i64) -> Tree {
        let name = self.ast.borrow_mut().temporary(number);
        self.node([place], Node::Identifier(name))
    }

    fn span(&self, token: Token) -> Span {
        token.span(self.file)
    }

    fn unquoted(&self, quoted: Token) -> impl Iterator<Item = u8> {
        let inside = self.text.get(quoted.start as usize + 1..quoted.end as usize - 1);
        literal::bytes(inside.unwrap_or_default()).flatten()
    }

    /// `` `name `` or `` `module.name ``.
    fn raw_name(&self, word: Token) -> Tree {
        let path = Token { start: word.start + 1, ..word };
        let target = match self.text[path.range()].find('.') {
            None => self.name(path),
            Some(dot) => {
                let dot = path.start + dot as u32;
                let module = self.name(Token { end: dot, ..path });
                self.member(module, self.identifier(Token { start: dot + 1, ..path }))
            }
        };
        self.node([word], Node::RawName { target: target.0 })
    }
}
