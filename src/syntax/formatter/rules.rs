//! The formatting rules for each kind of node.

use ublc_source::stack::with_enough_stack;

use super::lists::ListLayout;
use super::printer::Gap::{BlankLine, Line, Newline, Nothing, Space};
use super::printer::{Gap, SourcePrinter};
use crate::syntax::ast::{List, Node, NodeId, Op, Prefix};
use crate::syntax::token::Kind;

impl SourcePrinter<'_> {
    /// Prints a node with its parentheses. Parentheses have no node in the tree, so any tokens
    /// before the start of the node's span must be opening parentheses.
    pub fn node(&mut self, node: NodeId) {
        let (mut parentheses, span) = (0, self.ast.span(node));
        while self.ast.has_parentheses(node) && self.offset() < span.start {
            self.token();
            self.gap(Nothing);
            parentheses += 1;
        }
        with_enough_stack(|| self.bare(node));
        (0..parentheses).for_each(|_| self.token());
    }

    fn bare(&mut self, node: NodeId) {
        let ast = self.ast;
        match ast[node] {
            Node::File { futures, items } => self.file(futures, items),
            _ if self.foreign.contains(&ast.span(node)) => self.foreign(node),
            Node::Future { name } => {
                self.keyword_and(name);
                self.semicolon();
            }
            Node::UseStandard { name: path, alias } | Node::UseFile { path, alias } => {
                self.keyword_and(path);
                self.infix(alias);
                self.semicolon();
            }
            Node::Var { names, ty, init } => self.declaration(&ast[names], ty, init),
            Node::Const { name, ty, init } => self.declaration(&[name], ty, Some(init)),
            Node::Struct { name, fields: members } | Node::Enum { name, members } => {
                self.keyword_and(name);
                self.gap(Space);
                self.list(members, ListLayout::Members);
            }
            Node::Device { name, base, ports } => {
                self.keyword_and(name);
                self.infix(Some(base));
                self.gap(Space);
                self.list(ports, ListLayout::Members);
            }
            Node::Field { name, ty }
            | Node::Port { name, ty }
            | Node::Parameter { name, ty }
            | Node::FieldInit { name, init: ty } => {
                self.node(name);
                self.after_colon(Some(ty));
            }
            Node::EnumMember { name, value } => {
                self.node(name);
                self.infix(value);
            }
            Node::Act { deep, name, parameters, result, body } => {
                if deep {
                    self.token();
                    self.gap(Space);
                }
                self.keyword_and(name);
                self.list(parameters, ListLayout::Arguments);
                self.infix(result);
                self.gap(Space);
                self.node(body);
            }

            Node::Elements { items } => self.list(items, self.layout_of_elements(node, items)),
            Node::Fields { fields } => self.list(fields, ListLayout::Fields),
            Node::Embed { path } => self.keyword_and(path),

            Node::NamedType { module: Some(base), name } | Node::Member { base, name } => {
                self.node(base);
                self.token_and(name);
            }
            Node::PointerType { target } => self.token_and(target),
            Node::ArrayType { length, element } => {
                self.token();
                match length {
                    Some(length) => self.then(Nothing, length),
                    None => self.token(),
                }
                self.token_and(element);
            }
            Node::SliceType { element } => {
                self.token();
                self.token_and(element);
            }
            Node::ActType { parameters, result } => {
                self.token();
                self.list(parameters, ListLayout::Arguments);
                self.infix(result);
            }

            Node::Block { .. } => self.block(node, Newline),
            Node::Assign { target, value, .. } => {
                self.node(target);
                self.infix(Some(value));
                self.semicolon();
            }
            Node::Evaluate { value } => {
                self.node(value);
                self.semicolon();
            }
            Node::If { .. } => self.if_statement(node),
            Node::While { test, body } => {
                self.heading(test);
                self.node(body);
            }
            Node::DoWhile { body, test } => {
                self.keyword_and(body);
                self.infix(Some(test));
                self.semicolon();
            }
            Node::For { name, ty, range, body } => {
                self.keyword_and(name);
                self.after_colon(ty);
                self.gap(Space);
                self.heading(range);
                self.node(body);
            }
            Node::Range { low, high, .. } => {
                self.node(low);
                self.token_and(high);
            }
            Node::Match { value, arms, otherwise } => self.match_statement(value, arms, otherwise),
            Node::Arm { patterns, body } => self.group(|this| {
                this.filled(&ast[patterns]);
                this.drop_comma();
                this.arm_body(body);
            }),
            Node::Break | Node::Continue | Node::Return { value: None } => {
                self.token();
                self.semicolon();
            }
            Node::Return { value: Some(value) } => {
                self.keyword_and(value);
                self.semicolon();
            }
            Node::Assert { test, message } => self.group(|this| {
                this.keyword_and(test);
                if let Some(message) = message {
                    this.comma();
                    this.indented(|this| this.then(Line, message));
                }
                this.semicolon();
            }),

            Node::Sizeof { ty } => {
                self.token();
                self.token_and(ty);
                self.token();
            }
            Node::Unary { op, operand } => {
                self.token();
                // Without a space, `- -` and `& &` would become the tokens `--` and `&&`.
                let would_join = op == Prefix::Negate && self.is_at(Kind::Minus)
                    || op == Prefix::AddressOf && self.is_at(Kind::Ampersand);
                self.then(if would_join { Space } else { Nothing }, operand);
            }
            Node::Binary { .. } => self.chain(node),
            Node::Cast { value, ty } => {
                self.node(value);
                self.infix(Some(ty));
            }
            Node::Call { callee, arguments } => {
                self.node(callee);
                self.list(arguments, ListLayout::Arguments);
            }
            Node::Conditional { .. } => self.conditional(node),
            Node::Index { base, index } | Node::Slice { base, range: index } => {
                self.node(base);
                self.token_and(index);
                self.token();
            }

            Node::Raw { .. }
            | Node::PrimitiveType(_)
            | Node::NamedType { module: None, .. }
            | Node::Integer(_)
            | Node::Character(_)
            | Node::String(_)
            | Node::Boolean(_)
            | Node::Null
            | Node::Name(_)
            | Node::Identifier(_)
            | Node::Wildcard => self.token(),
            Node::Let { .. } => unreachable!("the formatter works on a tree of UBL's own grammar"),
            Node::RawName { .. } | Node::Error { .. } => {
                unreachable!("a raw block is one token, and a file with errors is not formatted")
            }
        }
    }

    /// Prints a statement or an item that only a dialect has. Its blocks are formatted, and the rest is
    /// copied.
    fn foreign(&mut self, node: NodeId) {
        let (ast, end) = (self.ast, self.ast.span(node).end);
        let holder = if let Node::Act { body, .. } = ast[node] { body } else { node };
        let blocks = if let Node::Block { body } = ast[holder] { &ast[body] } else { &[][..] };
        for &block in blocks {
            if self.offset() < ast.span(block).start {
                self.as_written(ast.span(block).start);
                self.gap(Space);
            }
            self.node(block);
            if self.offset() < end {
                self.gap(if self.is_at(Kind::Semicolon) { Nothing } else { Space });
            }
        }
        self.as_written(end);
    }

    pub fn then(&mut self, gap: Gap, node: NodeId) {
        self.gap(gap);
        self.node(node);
    }

    /// `.name`, `*target`.
    fn token_and(&mut self, node: NodeId) {
        self.token();
        self.then(Nothing, node);
    }

    /// `return value`.
    fn keyword_and(&mut self, node: NodeId) {
        self.token();
        self.then(Space, node);
    }

    /// ` = value`, ` -> result`, ` as name`.
    fn infix(&mut self, node: Option<NodeId>) {
        if let Some(node) = node {
            self.gap(Space);
            self.keyword_and(node);
        }
    }

    /// `: type`.
    fn after_colon(&mut self, node: Option<NodeId>) {
        node.into_iter().for_each(|node| self.keyword_and(node));
    }

    /// An act with a block has a blank line on either side.
    fn file(&mut self, futures: List, items: List) {
        let (ast, mut follows_act) = (self.ast, false);
        let is_block = |node: NodeId| matches!(ast[node], Node::Block { .. });
        for &item in ast[futures].iter().chain(&ast[items]) {
            let is_act = matches!(ast[item], Node::Act { body, .. } if is_block(body));
            self.gap_between(if is_act || follows_act { BlankLine } else { Newline });
            self.node(item);
            follows_act = is_act;
        }
    }

    fn declaration(&mut self, names: &[NodeId], ty: Option<NodeId>, init: Option<NodeId>) {
        self.token();
        self.gap(Space);
        self.indented(|this| this.filled(names));
        self.after_colon(ty);
        self.infix(init);
        self.semicolon();
    }

    /// An `if` or an arm may stay on one line if each of its blocks has one plain statement at most.
    fn gap_in(&self, blocks: &[NodeId]) -> Gap {
        let ast = self.ast;
        let is_plain = |&statement: &NodeId| {
            use Node::*;
            matches!(
                ast[statement],
                Assign { .. }
                    | Evaluate { .. }
                    | Return { .. }
                    | Assert { .. }
                    | Break
                    | Continue
                    | Raw { .. }
            )
        };
        let is_short = |&block: &NodeId| match ast[block] {
            Node::Block { body } => ast[body].len() < 2 && ast[body].iter().all(is_plain),
            _ => false,
        };
        if blocks.iter().all(is_short) { Line } else { Newline }
    }

    fn block(&mut self, block: NodeId, gap: Gap) {
        let (ast, Node::Block { body }) = (self.ast, self.ast[block]) else {
            return self.node(block);
        };
        self.braces(ast[body].len(), gap, |this, index| this.node(ast[body][index]));
    }

    fn braces(&mut self, count: usize, gap: Gap, mut print: impl FnMut(&mut Self, usize)) {
        self.token();
        let inner = if count > 0 {
            gap
        } else if self.has_comments() {
            Space
        } else {
            Nothing
        };
        self.enclosed(inner, |this| {
            for index in 0..count {
                if index == 0 {
                    this.gap(gap)
                } else {
                    this.gap_between(Newline)
                }
                print(this, index);
            }
        });
    }

    /// Prints a keyword, its expression, and the gap before the block. If the condition takes
    /// several lines, the `{` goes on its own line, to separate the condition from the block.
    fn heading(&mut self, expression: NodeId) {
        let is_chain = |node| matches!(self.ast[node], Node::Binary { .. });
        let is_chain = match self.ast[expression] {
            Node::Range { low, high, .. } => is_chain(low) || is_chain(high),
            _ => is_chain(expression),
        };
        self.group(|this| {
            this.keyword_and(expression);
            this.gap(if is_chain { Line } else { Space });
        });
    }

    fn if_statement(&mut self, mut node: NodeId) {
        let Node::If { then, otherwise, .. } = self.ast[node] else { return };
        let gap = self.gap_in(&[then, otherwise.unwrap_or(then)]);
        self.group(|this| {
            while let Node::If { test, then, otherwise } = this.ast[node] {
                this.heading(test);
                this.block(then, gap);
                let Some(otherwise) = otherwise else { return };
                this.gap(Space);
                this.token();
                this.gap(Space);
                node = otherwise;
            }
            this.block(node, gap);
        });
    }

    /// The arms are all on one line, or each on a line of its own.
    fn conditional(&mut self, mut node: NodeId) {
        self.group(|this| {
            while let Node::Conditional { test, then, otherwise } = this.ast[node] {
                this.heading(test);
                this.braces(1, Line, |this, _| this.node(then));
                this.gap(Space);
                this.token();
                this.gap(Space);
                if this.is_at(Kind::OpenBrace) {
                    return this.braces(1, Line, |this, _| this.node(otherwise));
                }
                node = otherwise;
            }
        });
    }

    fn match_statement(&mut self, value: NodeId, arms: List, otherwise: Option<NodeId>) {
        let arms = &self.ast[arms];
        self.heading(value);
        self.braces(arms.len() + otherwise.iter().len(), Newline, |this, index| {
            match (arms.get(index), otherwise) {
                (Some(&arm), _) => this.node(arm),
                (None, body) => this.group(|this| {
                    this.token();
                    body.into_iter().for_each(|body| this.arm_body(body));
                }),
            }
        });
    }

    fn arm_body(&mut self, body: NodeId) {
        self.gap(Space);
        self.token();
        self.gap(Space);
        self.block(body, self.gap_in(&[body]));
    }

    /// Prints a chain of operators that have the same precedence. If it does not fit on one line,
    /// there is a line break before every operator.
    fn chain(&mut self, mut node: NodeId) {
        let (ast, mut rights, mut chain_level) = (self.ast, Vec::new(), None);
        while let Node::Binary { op, left, right } = ast[node]
            && *chain_level.get_or_insert(level(op)) == level(op)
            && (rights.is_empty() || !ast.has_parentheses(node))
        {
            rights.push(right);
            node = left;
        }
        self.group(|this| {
            this.indented(|this| {
                this.node(node);
                for &right in rights.iter().rev() {
                    this.defer_operator();
                    this.gap(Line);
                    this.keyword_and(right);
                }
            });
        });
    }
}

/// Returns one operator that represents all operators with the same precedence as `op`.
fn level(op: Op) -> Op {
    match op {
        Op::Subtract => Op::Add,
        Op::Divide | Op::Remainder => Op::Multiply,
        Op::ShiftRight => Op::ShiftLeft,
        _ => op,
    }
}
