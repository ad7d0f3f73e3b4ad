//! The symbol tables as plain data, for the views.

use rustc_hash::FxHashMap;
use ublc_source::{Sources, Span};

use super::Analysis;
use super::kind::SymbolKind;
use super::spelling::item_name;
use super::symbols::{ScopeEntry, ScopeId, ScopeLevel};
use super::types::ERROR;
use crate::syntax::ast::{Ast, NodeId};

pub struct SymbolTable {
    /// The construct that opened it: `file`, `act`, `block`, `for`, `let`, `struct`, `enum` or `device`.
    pub kind: String,
    /// The name of that construct, if it has one.
    pub name: Option<String>,
    pub span: Span,
    /// The index of the table around it, which comes earlier.
    pub parent: Option<usize>,
    pub entries: Vec<SymbolInfo>,
}

pub struct SymbolInfo {
    pub name: String,
    /// The name's place in its declaration.
    pub span: Span,
    /// The node of the whole declaration.
    pub declaration: NodeId,
    pub kind: SymbolKind,
    pub ty: Option<String>,
    /// In bytes, if it takes any.
    pub size: Option<u16>,
    pub is_aggregate: bool,
    /// Only for a scalar constant or an enum's member.
    pub value: Option<i64>,
    /// Where a field starts in its struct, or a port among the devices.
    pub offset: Option<u32>,
    /// Its `///` comments, a line each.
    pub documentation: Vec<String>,
}

impl Analysis {
    /// Every table that the program opens, in the order of the source.
    pub fn tables(&self, ast: &Ast, sources: &Sources) -> Vec<SymbolTable> {
        let mut scopes: Vec<_> = self
            .symbols
            .scopes()
            .filter_map(|(id, scope)| Some((id, scope, scope.owner?)))
            .collect();
        scopes.sort_by_key(|&(_, scope, owner)| {
            (ast.span(owner).before(), scope.level != ScopeLevel::File)
        });
        let indices: FxHashMap<ScopeId, usize> =
            scopes.iter().enumerate().map(|(index, it)| (it.0, index)).collect();

        let mut tables: Vec<SymbolTable> = Vec::new();
        let mut file = 0;
        for (index, &(_, scope, owner)) in scopes.iter().enumerate() {
            if scope.level == ScopeLevel::File {
                file = index;
            }
            let outside = scope.parent.and_then(|table| indices.get(&table).copied());
            tables.push(SymbolTable {
                kind: ast.kind(owner).to_lowercase(),
                name: item_name(ast, owner).map(String::from),
                span: ast.span(owner),
                parent: outside.filter(|&it| it < index).or((index != file).then_some(file)),
                entries: scope.entries.iter().map(|it| self.declared(it, ast, sources)).collect(),
            });
        }
        tables
    }

    pub(super) fn declared(&self, entry: &ScopeEntry, ast: &Ast, sources: &Sources) -> SymbolInfo {
        let kind = self.symbols.kind(entry.symbol);
        let (name, declaration) = self.symbols.site(entry.symbol).nodes();
        let ty = self.attributes.dtype(name).filter(|&ty| ty != ERROR);
        let size = ty.map(|ty| self.types.size_of(ty)).filter(|&size| size > 0);
        SymbolInfo {
            name: ast[entry.name].into(),
            span: ast.span(name),
            declaration,
            kind,
            ty: ty.map(|ty| self.spell_type(ty, ast)),
            size: size.filter(|_| kind != SymbolKind::Act),
            is_aggregate: ty.is_some_and(|ty| self.types.is_aggregate(ty)),
            value: self.attributes.constant(declaration).filter(|_| kind.is_constant()),
            offset: self.attributes.offset(declaration).and_then(|it| it.try_into().ok()),
            documentation: ast
                .documentation(declaration, sources)
                .into_iter()
                .map(String::from)
                .collect(),
        }
    }
}
