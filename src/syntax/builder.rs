//! The node builder: all that a reduce action in `grammar/ubl.lalrpop` may call.
//!
//! An action is one expression of nested calls, so the builder is shared and changes the arena
//! from the inside. Its methods take only a [`Token`], a [`Tree`], an optional one, [`Trees`], an
//! operator, a `bool`, or what `!` has [`Skipped`].

use std::cell::RefCell;
use std::convert::Infallible;

use smallvec::SmallVec;

use super::ast::{Ast, List, Node, NodeId, Op, Prefix, Primitive};
use super::literal;
use super::token::{Kind, Token};
use crate::source::{FileId, Span};

/// A node that has no parent yet. It cannot be copied, so it gets at most one.
#[derive(Debug)]
pub struct Tree(NodeId);

impl Tree {
    pub fn into_root(self) -> NodeId {
        self.0
    }
}

/// Nodes that have no parent yet, in order.
#[derive(Debug)]
pub struct Trees(SmallVec<[NodeId; 4]>);

/// The value of `!`: the error, and the tokens that the parser dropped to get past it.
pub type Skipped = lalrpop_util::ErrorRecovery<u32, Token, Infallible>;

pub struct Builder<'a> {
    ast: RefCell<&'a mut Ast>,
    text: &'a str,
    file: FileId,
}

/// The actions.
impl Builder<'_> {
    // Lists.

    pub fn empty(&self) -> Trees {
        Trees(SmallVec::new())
    }

    pub fn one(&self, first: Tree) -> Trees {
        self.push(self.empty(), first)
    }

    pub fn push(&self, mut list: Trees, next: Tree) -> Trees {
        list.0.push(next.0);
        list
    }

    // Files and items.

    pub fn file(&self, futures: Trees, items: Trees) -> Tree {
        let whole = Token::new(Kind::Broken, 0..self.text.len());
        self.node([whole], Node::File { futures: self.list(futures), items: self.list(items) })
    }

    pub fn future(&self, keyword: Token, name: Tree, end: Token) -> Tree {
        self.node([keyword, end], Node::Future { name: name.0 })
    }

    pub fn use_standard(&self, keyword: Token, name: Tree, end: Token) -> Tree {
        self.node([keyword, end], Node::UseStandard { name: name.0 })
    }

    pub fn use_file(&self, keyword: Token, path: Tree, alias: Option<Tree>, end: Token) -> Tree {
        self.node([keyword, end], Node::UseFile { path: path.0, alias: id(alias) })
    }

    pub fn structure(&self, keyword: Token, name: Tree, fields: Trees, close: Token) -> Tree {
        self.node([keyword, close], Node::Struct { name: name.0, fields: self.list(fields) })
    }

    pub fn field(&self, name: Tree, ty: Tree) -> Tree {
        self.node([], Node::Field { name: name.0, ty: ty.0 })
    }

    pub fn enumeration(&self, keyword: Token, name: Tree, members: Trees, close: Token) -> Tree {
        self.node([keyword, close], Node::Enum { name: name.0, members: self.list(members) })
    }

    pub fn enum_member(&self, name: Tree, value: Option<Tree>) -> Tree {
        self.node([], Node::EnumMember { name: name.0, value: id(value) })
    }

    pub fn device(
        &self,
        keyword: Token,
        name: Tree,
        base: Tree,
        ports: Trees,
        close: Token,
    ) -> Tree {
        let ports = self.list(ports);
        self.node([keyword, close], Node::Device { name: name.0, base: base.0, ports })
    }

    pub fn port(&self, name: Tree, ty: Tree) -> Tree {
        self.node([], Node::Port { name: name.0, ty: ty.0 })
    }

    pub fn act(
        &self,
        keyword: Token,
        deep: bool,
        name: Tree,
        parameters: Trees,
        result: Option<Tree>,
        body: Tree,
    ) -> Tree {
        let (parameters, result) = (self.list(parameters), id(result));
        self.node([keyword], Node::Act { deep, name: name.0, parameters, result, body: body.0 })
    }

    pub fn parameter(&self, name: Tree, ty: Tree) -> Tree {
        self.node([], Node::Parameter { name: name.0, ty: ty.0 })
    }

    // Declarations.

    pub fn variable(
        &self,
        keyword: Token,
        names: Trees,
        ty: Option<Tree>,
        init: Option<Tree>,
        end: Token,
    ) -> Tree {
        self.node([keyword, end], Node::Var { names: self.list(names), ty: id(ty), init: id(init) })
    }

    pub fn constant(
        &self,
        keyword: Token,
        name: Tree,
        ty: Option<Tree>,
        init: Tree,
        end: Token,
    ) -> Tree {
        self.node([keyword, end], Node::Const { name: name.0, ty: id(ty), init: init.0 })
    }

    pub fn elements(&self, open: Token, items: Trees, close: Token) -> Tree {
        self.node([open, close], Node::Elements { items: self.list(items) })
    }

    pub fn fields(&self, open: Token, fields: Trees, close: Token) -> Tree {
        self.node([open, close], Node::Fields { fields: self.list(fields) })
    }

    pub fn field_init(&self, name: Tree, init: Tree) -> Tree {
        self.node([], Node::FieldInit { name: name.0, init: init.0 })
    }

    pub fn embed(&self, keyword: Token, path: Tree) -> Tree {
        self.node([keyword], Node::Embed { path: path.0 })
    }

    // Types.

    pub fn u8_type(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::PrimitiveType(Primitive::U8))
    }

    pub fn u16_type(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::PrimitiveType(Primitive::U16))
    }

    pub fn i8_type(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::PrimitiveType(Primitive::I8))
    }

    pub fn i16_type(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::PrimitiveType(Primitive::I16))
    }

    pub fn bool_type(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::PrimitiveType(Primitive::Bool))
    }

    pub fn named_type(&self, module: Option<Tree>, name: Tree) -> Tree {
        self.node([], Node::NamedType { module: id(module), name: name.0 })
    }

    pub fn pointer_type(&self, star: Token, target: Tree) -> Tree {
        self.node([star], Node::PointerType { target: target.0 })
    }

    pub fn array_type(&self, open: Token, length: Option<Tree>, element: Tree) -> Tree {
        self.node([open], Node::ArrayType { length: id(length), element: element.0 })
    }

    pub fn act_type(
        &self,
        keyword: Token,
        parameters: Trees,
        close: Token,
        result: Option<Tree>,
    ) -> Tree {
        let parameters = self.list(parameters);
        self.node([keyword, close], Node::ActType { parameters, result: id(result) })
    }

    // Statements.

    pub fn block(&self, open: Token, body: Trees, close: Token) -> Tree {
        self.node([open, close], Node::Block { body: self.list(body) })
    }

    pub fn assign(&self, target: Tree, value: Tree, end: Token) -> Tree {
        self.node([end], Node::Assign { op: None, target: target.0, value: value.0 })
    }

    pub fn compound_assign(&self, op: Op, target: Tree, value: Tree, end: Token) -> Tree {
        self.node([end], Node::Assign { op: Some(op), target: target.0, value: value.0 })
    }

    pub fn evaluate(&self, value: Tree, end: Token) -> Tree {
        self.node([end], Node::Evaluate { value: value.0 })
    }

    pub fn if_else(&self, keyword: Token, test: Tree, then: Tree, otherwise: Option<Tree>) -> Tree {
        self.node([keyword], Node::If { test: test.0, then: then.0, otherwise: id(otherwise) })
    }

    pub fn while_loop(&self, keyword: Token, test: Tree, body: Tree) -> Tree {
        self.node([keyword], Node::While { test: test.0, body: body.0 })
    }

    pub fn do_while(&self, keyword: Token, body: Tree, test: Tree, end: Token) -> Tree {
        self.node([keyword, end], Node::DoWhile { body: body.0, test: test.0 })
    }

    pub fn for_loop(
        &self,
        keyword: Token,
        name: Tree,
        ty: Option<Tree>,
        range: Tree,
        body: Tree,
    ) -> Tree {
        self.node([keyword], Node::For { name: name.0, ty: id(ty), range: range.0, body: body.0 })
    }

    pub fn range(&self, low: Tree, high: Tree, inclusive: bool) -> Tree {
        self.node([], Node::Range { low: low.0, high: high.0, inclusive })
    }

    pub fn match_arms(
        &self,
        keyword: Token,
        value: Tree,
        arms: Trees,
        otherwise: Option<Tree>,
        close: Token,
    ) -> Tree {
        let (arms, otherwise) = (self.list(arms), id(otherwise));
        self.node([keyword, close], Node::Match { value: value.0, arms, otherwise })
    }

    pub fn arm(&self, patterns: Trees, body: Tree) -> Tree {
        self.node([], Node::Arm { patterns: self.list(patterns), body: body.0 })
    }

    pub fn break_loop(&self, keyword: Token, end: Token) -> Tree {
        self.node([keyword, end], Node::Break)
    }

    pub fn continue_loop(&self, keyword: Token, end: Token) -> Tree {
        self.node([keyword, end], Node::Continue)
    }

    pub fn return_from(&self, keyword: Token, value: Option<Tree>, end: Token) -> Tree {
        self.node([keyword, end], Node::Return { value: id(value) })
    }

    pub fn assert(&self, keyword: Token, test: Tree, message: Option<Tree>, end: Token) -> Tree {
        self.node([keyword, end], Node::Assert { test: test.0, message: id(message) })
    }

    // Expressions.

    pub fn binary(&self, op: Op, left: Tree, right: Tree) -> Tree {
        self.node([], Node::Binary { op, left: left.0, right: right.0 })
    }

    pub fn unary(&self, op: Prefix, sign: Token, operand: Tree) -> Tree {
        self.node([sign], Node::Unary { op, operand: operand.0 })
    }

    pub fn cast(&self, value: Tree, ty: Tree) -> Tree {
        self.node([], Node::Cast { value: value.0, ty: ty.0 })
    }

    pub fn call(&self, callee: Tree, arguments: Trees, close: Token) -> Tree {
        self.node([close], Node::Call { callee: callee.0, arguments: self.list(arguments) })
    }

    pub fn index(&self, base: Tree, index: Tree, close: Token) -> Tree {
        self.node([close], Node::Index { base: base.0, index: index.0 })
    }

    pub fn member(&self, base: Tree, name: Tree) -> Tree {
        self.node([], Node::Member { base: base.0, name: name.0 })
    }

    pub fn size_of(&self, keyword: Token, ty: Tree, close: Token) -> Tree {
        self.node([keyword, close], Node::Sizeof { ty: ty.0 })
    }

    /// Makes no node: the shape of the tree already says how things group.
    pub fn parentheses(&self, open: Token, inner: Tree, close: Token) -> Tree {
        self.ast.borrow_mut().note_parentheses(inner.0, self.span(open).hull(self.span(close)));
        inner
    }

    // Leaves.

    pub fn integer(&self, digits: Token) -> Tree {
        match literal::integer(&self.text[digits.range()]) {
            Ok(value) => self.node([digits], Node::Integer(value)),
            Err(_) => self.invalid(digits),
        }
    }

    pub fn character(&self, quoted: Token) -> Tree {
        match self.unquoted(quoted).next() {
            Some(byte) => self.node([quoted], Node::Character(byte)),
            None => self.invalid(quoted),
        }
    }

    pub fn string(&self, quoted: Token) -> Tree {
        let bytes = self.ast.borrow_mut().add_bytes(self.unquoted(quoted).collect());
        self.node([quoted], Node::String(bytes))
    }

    pub fn boolean(&self, keyword: Token, value: bool) -> Tree {
        self.node([keyword], Node::Boolean(value))
    }

    pub fn null(&self, keyword: Token) -> Tree {
        self.node([keyword], Node::Null)
    }

    /// A name as an expression.
    pub fn name(&self, word: Token) -> Tree {
        let name = self.ast.borrow_mut().intern(&self.text[word.range()]);
        self.node([word], Node::Name(name))
    }

    /// A name that is being declared or selected.
    pub fn identifier(&self, word: Token) -> Tree {
        let name = self.ast.borrow_mut().intern(&self.text[word.range()]);
        self.node([word], Node::Identifier(name))
    }

    pub fn wildcard(&self, underscore: Token) -> Tree {
        self.node([underscore], Node::Wildcard)
    }

    pub fn raw(&self, uxntal: Token) -> Tree {
        let words = literal::backquoted_words(self.text, uxntal.range());
        let names = words.map(|word| self.raw_name(Token::new(Kind::Name, word)).0).collect();
        self.node([uxntal], Node::Raw { names: self.list(Trees(names)) })
    }

    // Errors.

    pub fn invalid(&self, text: Token) -> Tree {
        self.error([text], std::iter::empty())
    }

    /// A broken statement or item, up to its `;`. It may have declared the names that were skipped.
    pub fn mistake(&self, skipped: Skipped, end: Token) -> Tree {
        let tokens = skipped.dropped_tokens.iter().map(|&(_, token, _)| token);
        let first = tokens.clone().next().unwrap_or(end);
        self.error([first, end], tokens.filter(|token| token.kind == Kind::Name))
    }
}

/// What the actions are made of.
impl<'a> Builder<'a> {
    pub fn new(ast: &'a mut Ast, text: &'a str, file: FileId) -> Builder<'a> {
        Builder { ast: RefCell::new(ast), text, file }
    }

    /// The tree of a file that was refused as a whole.
    pub fn broken_file(&self, names: Vec<Token>) -> Tree {
        let whole = Token::new(Kind::Broken, 0..self.text.len());
        self.file(self.empty(), self.one(self.error([whole], names.into_iter())))
    }

    fn error<const N: usize>(&self, ends: [Token; N], names: impl Iterator<Item = Token>) -> Tree {
        let names = self.list(Trees(names.map(|word| self.identifier(word).0).collect()));
        self.node(ends, Node::Error { names })
    }

    /// Adds a node, whose span is the hull of `tokens` and its children.
    #[inline]
    fn node<const N: usize>(&self, tokens: [Token; N], node: Node) -> Tree {
        let mut ast = self.ast.borrow_mut();
        let mut span = Span { file: self.file, start: u32::MAX, end: 0 };
        tokens.into_iter().for_each(|token| span = span.hull(self.span(token)));
        ast.for_each_child_of(&node, |child| span = span.hull(ast.outer_span(child)));
        Tree(ast.add(node, span))
    }

    fn list(&self, trees: Trees) -> List {
        self.ast.borrow_mut().add_list(trees.0)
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

fn id(tree: Option<Tree>) -> Option<NodeId> {
    tree.map(|tree| tree.0)
}
