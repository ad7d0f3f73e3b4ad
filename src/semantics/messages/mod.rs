//! The checker's error messages and warnings.
//!
//! The checks in `grammar/ubl.ag` decide whether something is wrong. These functions only write the
//! message, after the evaluation, and may read any attribute to make it helpful.

mod calls;
mod cycles;
mod declarations;
mod expressions;
mod findings;
mod foreign_names;
mod mismatches;
mod names;
mod statements;
mod unknown;
mod warnings;
mod zeros;

use ublc_source::wording::series;
use ublc_source::{Diagnostic, Edit, Sources, Span};
use unicode_ident::is_xid_continue;

use super::attributes::Attributes;
use super::cases::{CaseTable, Cases};
use super::kind::SymbolKind;
use super::symbols::{NO_SYMBOL, ScopedSymbols, SymbolId};
use super::types::*;
use super::zeros::Zeros;
use super::{Analysis, Checker, Modules};
use crate::syntax::ast::{Ast, NameId, Node, NodeId, Op, Prefix};
pub use findings::MESSAGES;

pub struct MessageWriter<'a> {
    ast: &'a Ast,
    sources: &'a Sources,
    modules: &'a Modules,
    analysis: &'a Analysis,
    attributes: &'a Attributes,
    types: &'a Types,
    symbols: &'a ScopedSymbols,
    cases: &'a Cases,
    zeros: &'a Zeros,
    /// The top-level item that the message is about.
    item: Option<NodeId>,
    /// Whether to compute suggestions that need a search. This is off after many errors, to save
    /// time.
    suggests: bool,
}

impl<'a> MessageWriter<'a> {
    pub fn new(checker: Checker<'a>, analysis: &'a Analysis) -> MessageWriter<'a> {
        let Checker { ast, sources, modules, .. } = checker;
        let Analysis { attributes, types, symbols, cases, zeros, .. } = analysis;
        let (item, suggests) = (None, true);
        MessageWriter {
            ast,
            sources,
            modules,
            analysis,
            attributes,
            types,
            symbols,
            cases,
            zeros,
            item,
            suggests,
        }
    }

    fn span(&self, node: NodeId) -> Span {
        self.ast.span(node)
    }

    fn text(&self, node: NodeId) -> &str {
        self.sources.text(self.span(node))
    }

    /// The node's text, including any parentheses around it.
    fn outer_text(&self, node: NodeId) -> &str {
        self.sources.text(self.ast.outer_span(node))
    }

    /// An expression as the operand of `as`, or of an index if `is_indexed`, with any parentheses that
    /// it needs there.
    fn operand_text(&self, node: NodeId, is_indexed: bool) -> String {
        match self.ast[node] {
            Node::Binary { .. } => format!("({})", self.text(node)),
            Node::Unary { .. } | Node::Cast { .. } if is_indexed => {
                format!("({})", self.text(node))
            }
            _ => self.text(node).into(),
        }
    }

    /// Returns the start of a node's text in backquotes, short enough to fit in a message.
    fn quote(&self, node: NodeId) -> String {
        const WIDTH: usize = 40;
        let text = self.text(node);
        let shown: String = text.chars().take(WIDTH).take_while(|c| !c.is_control()).collect();
        format!("`{shown}{}`", if shown.len() < text.len() { "…" } else { "" })
    }

    /// As much of a node as is on its first line.
    fn first_line(&self, node: NodeId) -> Span {
        let (span, line) = (self.span(node), self.text(node).lines().next().unwrap_or_default());
        Span { end: span.start + line.len() as u32, ..span }
    }

    /// The span of the keyword that starts a node. In a dialect, it may be non-ASCII or
    /// punctuation.
    fn keyword(&self, node: NodeId) -> Span {
        let text = self.text(node);
        let is_word = text.starts_with(is_xid_continue);
        let ends = |it: char| it.is_whitespace() || is_xid_continue(it) != is_word;
        let length = text.find(ends).unwrap_or(text.len());
        let span = self.span(node);
        Span { end: span.start + length as u32, ..span }
    }

    /// The span of the bracket that closes a node.
    fn closing(&self, node: NodeId) -> Span {
        let (span, last) = (self.span(node), self.text(node).chars().next_back());
        Span { start: span.end - last.map_or(0, char::len_utf8) as u32, ..span }
    }

    /// The span of the operator between two nodes, if there is no other text between them.
    fn between(&self, left: NodeId, right: NodeId, operator: &str) -> Option<Span> {
        let (left, right) = (self.ast.outer_span(left), self.ast.outer_span(right));
        let gap = self.sources.file(left.file).text.get(left.end as usize..right.start as usize)?;
        let start = left.end + gap.find(operator).filter(|_| gap.trim() == operator)? as u32;
        Some(Span { start, end: start + operator.len() as u32, ..left })
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.attributes.parent(node)
    }

    /// The parent of a node that a check has found fault with. It is never a file.
    fn context(&self, node: NodeId) -> NodeId {
        self.parent(node).unwrap_or(node)
    }

    fn lexeme(&self, name: NodeId) -> Option<NameId> {
        if let Node::Name(name) | Node::Identifier(name) = self.ast[name] {
            Some(name)
        } else {
            None
        }
    }

    /// The operator and the operands of a binary expression or a compound assignment.
    fn operation(&self, node: NodeId) -> (Op, NodeId, NodeId) {
        match self.ast[node] {
            Node::Binary { op, left, right } => (op, left, right),
            Node::Assign { op: Some(op), target, value } => (op, target, value),
            _ => unreachable!("the check is in the production of an operation"),
        }
    }

    /// The elements, fields, statements, arguments or names of a node.
    fn listed(&self, node: NodeId) -> &'a [NodeId] {
        match self.ast[node] {
            Node::Elements { items: list }
            | Node::Fields { fields: list }
            | Node::Block { body: list }
            | Node::Call { arguments: list, .. }
            | Node::Var { names: list, .. } => &self.ast[list],
            _ => &[],
        }
    }

    /// The values of an enum's members. It is empty for any other type.
    fn members_of(&self, ty: TypeId) -> CaseTable {
        self.types.declaration(ty).and_then(|it| self.attributes.cases(it)).unwrap_or_default()
    }

    fn member_with_value(&self, ty: TypeId, value: i64) -> Option<NodeId> {
        Some(self.cases.clash(self.members_of(ty), value, value)?.earlier)
    }

    fn parent_node(&self, node: NodeId) -> Option<Node> {
        self.parent(node).map(|parent| self.ast[parent])
    }

    fn member_name(&self, member: NodeId) -> NodeId {
        match self.ast[member] {
            Node::EnumMember { name, .. } | Node::FieldInit { name, .. } => name,
            _ => member,
        }
    }

    /// The type expression after the `->` of the enclosing act.
    fn result_type(&self) -> Option<NodeId> {
        if let Node::Act { result, .. } = self.ast[self.item?] { result } else { None }
    }

    fn actual(&self, node: NodeId) -> TypeId {
        self.attributes.actual_type(node).unwrap_or(ERROR)
    }

    fn expected(&self, node: NodeId) -> TypeId {
        self.attributes.expected_type(node).unwrap_or(ERROR)
    }

    fn denoted(&self, node: NodeId) -> TypeId {
        self.attributes.denotes(node).unwrap_or(ERROR)
    }

    fn value(&self, node: NodeId) -> Option<i64> {
        self.attributes.value(node)
    }

    fn symbol(&self, node: NodeId) -> SymbolId {
        self.analysis.symbol(node)
    }

    fn kind(&self, node: NodeId) -> SymbolKind {
        self.symbols.kind(self.symbol(node))
    }

    /// The `Var`, `Act` or other node that declares what `node` names.
    fn declaration(&self, node: NodeId) -> Option<NodeId> {
        Some(self.symbols[self.symbol(node)].site?.declaration)
    }

    fn declaration_node(&self, node: NodeId) -> Option<Node> {
        self.declaration(node).map(|declaration| self.ast[declaration])
    }

    /// Points at the declaration of what `node` names, if the program has one.
    fn declared_here(&self, diagnostic: Diagnostic, node: NodeId) -> Diagnostic {
        match self.symbols[self.symbol(node)].site {
            Some(site) => diagnostic.related(self.span(site.identifier), "declared here"),
            None => diagnostic,
        }
    }

    fn spell(&self, ty: TypeId) -> String {
        self.types.spell(ty, self.ast)
    }

    /// The name of a struct or an enum, as the file of `node` has to write it.
    fn path(&self, named: Named, node: NodeId) -> String {
        self.symbols.path(named, self.attributes.env(node), self.ast)
    }

    /// A type as the file of `node` has to write it, for an edit.
    fn written(&self, ty: TypeId, node: NodeId) -> String {
        self.types.written(ty, &|named| self.path(named, node))
    }

    /// Describes a type for use in a message.
    fn describe(&self, ty: TypeId) -> String {
        match ty {
            _ if is_untyped(ty) => "an integer".into(),
            COMPOUND => "a list of values".into(),
            _ => format!("`{}`", self.spell(ty)),
        }
    }

    /// A label that gives an expression's type.
    fn this_is(&self, node: NodeId) -> String {
        format!("this is {}", self.describe(self.actual(node)))
    }

    /// The edits that put text around an expression, with parentheses if it needs them.
    fn surround(&self, node: NodeId, before: &str, after: &str) -> Vec<Edit> {
        let span = self.ast.outer_span(node);
        let binds_loosely = match self.ast[node] {
            Node::Binary { .. } => true,
            Node::Cast { .. } => !before.is_empty(),
            _ => false,
        };
        let (open, close) =
            if binds_loosely && !self.ast.has_parentheses(node) { ("(", ")") } else { ("", "") };
        let opening = Edit::new(span.before(), format!("{before}{open}"));
        let closing = Edit::new(span.after(), format!("{close}{after}"));
        [opening, closing].into_iter().filter(|edit| !edit.text.is_empty()).collect()
    }

    /// A character literal as a string, or a string of one byte as a character literal.
    fn requoted(&self, literal: NodeId) -> String {
        let text = self.text(literal);
        let quote = if text.starts_with('"') { "'" } else { "\"" };
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
        format!("{quote}{}{inside}{quote}", if inside == quote { "\\" } else { "" })
    }

    fn cast_edits(&self, node: NodeId, to: TypeId) -> Vec<Edit> {
        self.surround(node, "", &format!(" as {}", self.written(to, node)))
    }

    fn replace(&self, node: NodeId, text: impl Into<String>) -> [Edit; 1] {
        [Edit::new(self.span(node), text)]
    }
}

/// The type that a fix should write for an expression that may be untyped.
fn default_type(ty: TypeId) -> TypeId {
    match ty {
        NATURAL | INEXACT => U16,
        NEGATIVE => I16,
        CHARACTER => U8,
        NULL | COMPOUND | NEVER => ERROR,
        _ => ty,
    }
}

/// Describes a kind of symbol, with its article, as in "a variable".
fn noun(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Variable => "a variable",
        SymbolKind::Parameter | SymbolKind::RawParameter => "a parameter",
        SymbolKind::Counter => "the variable of a `for`",
        SymbolKind::Constant => "a constant",
        SymbolKind::Act => "an act",
        SymbolKind::Builtin(_) => "a built-in act",
        SymbolKind::Struct(_) => "a struct",
        SymbolKind::Field => "a field",
        SymbolKind::Enum(_) => "an enum",
        SymbolKind::EnumMember => "a member of an enum",
        SymbolKind::Device(_) => "a device",
        SymbolKind::Port => "a port",
        SymbolKind::Module(_) => "a module",
        SymbolKind::Faulty => "a computed value",
    }
}

/// Formats names as `` `a`, `b` and `c` ``. A long list is shortened.
fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 6;
    let mut names: Vec<String> =
        names.into_iter().take(SHOWN + 1).map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN {
        names[SHOWN] = "others".into();
    }
    series(names, "and")
}
