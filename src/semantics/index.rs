//! Queries for the language server and the debugger: what a name refers to, where it is used, and which names are
//! visible at a position. They also work on a program with errors.

use rustc_hash::FxHashSet;
use ublc_source::{Sources, Span};

use super::kind::SymbolKind;
use super::symbols::{NO_SYMBOL, ScopeEntry, ScopeId, ScopeLevel, SymbolId};
use super::types::{ERROR, Type, TypeId, VOID};
use super::{Analysis, Builtin, SymbolInfo};
use crate::syntax::ast::{Ast, Node, NodeId};
use crate::syntax::cursor::{Cursor, PostfixStep};

#[derive(Clone, Copy)]
pub struct Index<'a> {
    pub ast: &'a Ast,
    pub sources: &'a Sources,
    pub analysis: &'a Analysis,
    /// The `File` node of the main file.
    pub root: NodeId,
}

/// One occurrence of a name, in its declaration or in a use.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub node: NodeId,
    pub span: Span,
    pub symbol: SymbolId,
}

/// The type, size and value of an expression or a type expression.
pub struct ExpressionFacts {
    pub span: Span,
    pub ty: String,
    pub size: Option<u16>,
    pub value: Option<i64>,
}

pub struct ItemOutline {
    pub declared: SymbolInfo,
    pub members: Vec<SymbolInfo>,
}

impl<'a> Index<'a> {
    /// The names of every file, in order.
    pub fn occurrences(self) -> Vec<Occurrence> {
        let symbols = &self.analysis.symbols;
        let declarations =
            symbols.entries().map(|entry| (symbols.site(entry.symbol).identifier, entry.symbol));
        let uses = self.analysis.attributes.nodes().map(|node| {
            let name = match self.ast[node] {
                Node::Member { name, .. }
                | Node::NamedType { name, .. }
                | Node::FieldInit { name, .. } => name,
                _ => node,
            };
            (name, self.analysis.symbol(node))
        });
        let valid = declarations
            .chain(uses)
            .filter(|&(_, symbol)| symbols.kind(symbol) != SymbolKind::Faulty)
            .filter(|&(name, _)| !self.ast.is_temporary(name));
        let mut all: Vec<_> = valid
            .map(|(name, symbol)| Occurrence { node: name, span: self.ast.span(name), symbol })
            .collect();
        all.sort_by_key(|it| it.span);
        all.dedup_by_key(|it| it.span);
        all
    }

    /// Finds the name at a position. A cursor just after a name also counts.
    pub fn occurrence_at(self, place: Span) -> Option<Occurrence> {
        self.occurrences().into_iter().rfind(|it| it.span.contains(place))
    }

    pub fn builtin(self, symbol: SymbolId) -> Option<Builtin> {
        if let SymbolKind::Builtin(builtin) = self.analysis.symbols.kind(symbol) {
            Some(builtin)
        } else {
            None
        }
    }

    /// The name in the declaration. A built-in act has none.
    pub fn identifier(self, symbol: SymbolId) -> Option<NodeId> {
        self.analysis.symbols[symbol].site.map(|site| site.identifier)
    }

    pub fn declaration_span(self, symbol: SymbolId) -> Option<Span> {
        self.identifier(symbol).map(|name| self.ast.span(name))
    }

    /// The `File` node of the module that a symbol stands for.
    pub fn module(self, symbol: SymbolId) -> Option<NodeId> {
        let SymbolKind::Module(table) = self.analysis.symbols.kind(symbol) else { return None };
        self.analysis.symbols[table].owner
    }

    /// Finds a top-level name of the file `root`.
    pub fn item(self, root: NodeId, name: &str) -> Option<SymbolId> {
        self.in_table(self.analysis.symbols.table_of(root)?, name)
    }

    /// Finds an item of a module, even a private one, or a member of an enum.
    pub fn member(self, symbol: SymbolId, name: &str) -> Option<SymbolId> {
        self.in_table(self.kind(symbol).namespace()?, name)
    }

    fn in_table(self, table: ScopeId, name: &str) -> Option<SymbolId> {
        Some(self.analysis.symbols.member(table, self.ast.find_name(name)?))
            .filter(|&symbol| symbol != NO_SYMBOL)
    }

    pub fn declared_by(self, identifier: NodeId) -> SymbolId {
        self.analysis.symbols.declared_by(identifier)
    }

    pub fn kind(self, symbol: SymbolId) -> SymbolKind {
        self.analysis.symbols.kind(symbol)
    }

    /// The type of a value, or the type that a struct or an enum declares.
    pub fn type_of(self, symbol: SymbolId) -> Option<TypeId> {
        let site = self.analysis.symbols[symbol].site?;
        Some(match self.kind(symbol) {
            SymbolKind::Struct(_) | SymbolKind::Enum(_) => self.analysis.type_of(site.declaration),
            _ => self.analysis.type_of(site.identifier),
        })
    }

    /// The value of an enum's member, or of a constant that is a number, a `bool` or a member.
    pub fn constant(self, symbol: SymbolId) -> Option<i64> {
        self.analysis.attributes.constant(self.analysis.symbols[symbol].site?.declaration)
    }

    /// The name and the type of each field of a struct, in order.
    pub fn fields(self, ty: TypeId) -> Vec<(&'a str, TypeId)> {
        let Analysis { symbols, types, .. } = self.analysis;
        let table = types.fields(ty).and_then(|declaration| symbols.table_of(declaration));
        let entries = table.into_iter().flat_map(|table| &symbols[table].entries);
        entries.filter_map(|it| Some((&self.ast[it.name], self.type_of(it.symbol)?))).collect()
    }

    pub fn declared(self, symbol: SymbolId) -> Option<SymbolInfo> {
        let symbols = &self.analysis.symbols;
        let entry = symbols[symbols[symbol].scope].entries.iter().find(|it| it.symbol == symbol)?;
        Some(self.describe(entry))
    }

    fn describe(self, entry: &ScopeEntry) -> SymbolInfo {
        self.analysis.declared(entry, self.ast, self.sources)
    }

    /// The innermost expression or type at a place.
    pub fn facts_at(self, place: Span) -> Option<ExpressionFacts> {
        let Analysis { attributes, .. } = self.analysis;
        let has_type = |&node: &NodeId| {
            // A declaration `denotes` a type too, but most of its text is not about that type.
            let is_item = matches!(
                self.ast[node],
                Node::Struct { .. } | Node::Enum { .. } | Node::Act { .. }
            );
            attributes.final_type(node).or(attributes.denotes(node)).is_some() && !is_item
        };
        let around = self.ast.nodes_from(0).filter(|&node| self.ast.span(node).contains(place));
        let node = around.filter(has_type).min_by_key(|&node| self.ast.span(node).range().len())?;
        let ty = Some(self.analysis.type_of(node)).filter(|&ty| ty != ERROR && ty != VOID)?;
        Some(ExpressionFacts {
            span: self.ast.span(node),
            ty: self.analysis.spell_type(ty, self.ast),
            size: Some(self.analysis.size(node)).filter(|&size| size > 0),
            value: self.analysis.value(node),
        })
    }

    fn file_table(self) -> Option<ScopeId> {
        self.analysis.symbols.table_of(self.root)
    }

    /// Returns the main file's items. An item with a syntax error has the kind `Faulty`.
    pub fn outline(self) -> Vec<ItemOutline> {
        let symbols = &self.analysis.symbols;
        let entries = self.file_table().into_iter().flat_map(|table| &symbols[table].entries);
        let outline = |entry: &ScopeEntry| {
            let members = match symbols.kind(entry.symbol) {
                SymbolKind::Struct(table) | SymbolKind::Enum(table) | SymbolKind::Device(table) => {
                    &symbols[table].entries[..]
                }
                _ => &[],
            };
            ItemOutline {
                declared: self.describe(entry),
                members: members.iter().map(|it| self.describe(it)).collect(),
            }
        };
        entries.map(outline).collect()
    }

    /// Returns the main file's declarations that are visible at the cursor, innermost first.
    fn visible(self, cursor: &Cursor) -> Vec<&'a ScopeEntry> {
        let (symbols, file, at) =
            (&self.analysis.symbols, self.ast.span(self.root).file, cursor.anchor);
        let is_around = |owner: Span| owner.file == file && owner.start < at && at < owner.end;
        let blocks = symbols.scopes().filter(|(_, scope)| {
            scope.level == ScopeLevel::Block
                && scope.owner.is_some_and(|it| is_around(self.ast.span(it)))
        });
        let is_declared = |entry: &&ScopeEntry| {
            let (name, declaration) = symbols.site(entry.symbol).nodes();
            let is_counter = symbols.kind(entry.symbol) == SymbolKind::Counter;
            self.ast.span(if is_counter { name } else { declaration }).end <= at
                && !self.ast.is_temporary(name)
        };
        let mut entries: Vec<&ScopeEntry> =
            blocks.flat_map(|(_, scope)| &scope.entries).filter(is_declared).collect();
        entries.reverse();
        entries.extend(self.file_table().into_iter().flat_map(|table| &symbols[table].entries));
        let mut seen = FxHashSet::default();
        entries.retain(|entry| seen.insert(entry.name));
        entries
    }

    pub fn names_at(self, cursor: &Cursor) -> Vec<SymbolInfo> {
        self.visible(cursor).into_iter().map(|entry| self.describe(entry)).collect()
    }

    /// Returns the members that may follow the dot, after the name `first` and its postfix `steps`.
    pub fn members_at(
        self,
        cursor: &Cursor,
        first: &str,
        steps: &[PostfixStep],
    ) -> Option<Vec<SymbolInfo>> {
        let Analysis { symbols, types, .. } = self.analysis;
        let with_type = |symbol: SymbolId| {
            let site = symbols[symbol].site.filter(|_| symbols.kind(symbol).is_value());
            (symbol, site.map_or(ERROR, |site| self.analysis.type_of(site.identifier)))
        };
        let table_of = |(symbol, ty): (SymbolId, TypeId)| {
            symbols.kind(symbol).namespace().or_else(|| symbols.table_of(types.selectable(ty)?))
        };
        let entry =
            self.visible(cursor).into_iter().find(|entry| self.ast[entry.name] == *first)?;
        let mut reached = with_type(entry.symbol);
        for step in steps {
            reached = match (step, &types[reached.1]) {
                (PostfixStep::Member(name), _) => {
                    with_type(symbols.member(table_of(reached)?, self.ast.find_name(name)?))
                }
                (
                    PostfixStep::Element,
                    &(Type::Array { element: ty, .. } | Type::Slice(ty) | Type::Pointer(ty)),
                )
                | (PostfixStep::Call, &Type::Act { result: ty, .. }) => (NO_SYMBOL, ty),
                _ => return None,
            };
        }
        let public = symbols.public_entries(table_of(reached)?, self.ast);
        Some(public.map(|entry| self.describe(entry)).collect())
    }
}
