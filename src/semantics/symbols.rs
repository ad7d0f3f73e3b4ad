//! The nested symbol tables: the built-in acts, then a file, an act, and its blocks. The members of a
//! struct, an enum or a device are a table too.
//!
//! The rules look names up in [`Environments`]. These tables list the same declarations in order, for
//! messages, the editor and the views. They are made once the attributes are known.

use std::num::NonZeroU32;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::Checker;
use super::attributes::Attributes;
use super::builtin::Builtin;
use super::environment::{Env, Environments};
use super::kind::SymbolKind;
use crate::syntax::ast::{Ast, NameId, Node, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(NonZeroU32);

/// The result of a failed lookup. It is also the symbol of an expression that is not a name.
pub const NO_SYMBOL: SymbolId = SymbolId(NonZeroU32::MIN);

/// The nodes that declare a symbol. They hold the symbol's attributes.
#[derive(Clone, Copy, Debug)]
pub struct DeclarationSite {
    /// The declaring `Identifier`, or the path of a `use` that has none.
    pub identifier: NodeId,
    /// Its parent: a `Var`, a `Field`, an `Act` and so on.
    pub declaration: NodeId,
}

impl DeclarationSite {
    pub fn nodes(self) -> (NodeId, NodeId) {
        (self.identifier, self.declaration)
    }
}

#[derive(Debug)]
pub struct DeclaredSymbol {
    pub kind: SymbolKind,
    pub scope: ScopeId,
    /// Built-in acts have none.
    pub site: Option<DeclarationSite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeLevel {
    Builtins,
    File,
    Members,
    Block,
}

#[derive(Debug)]
pub struct Scope {
    pub level: ScopeLevel,
    /// The node that opened it; the built-in acts have none.
    pub owner: Option<NodeId>,
    /// In order of declaration.
    pub entries: Vec<ScopeEntry>,
    /// For a block, the table in which it was opened.
    pub parent: Option<ScopeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct ScopeEntry {
    pub name: NameId,
    pub symbol: SymbolId,
}

const BUILTINS: ScopeId = ScopeId(NonZeroU32::MIN);

#[derive(Debug)]
pub struct ScopedSymbols {
    pub environments: Environments,
    scopes: Vec<Scope>,
    symbols: Vec<DeclaredSymbol>,
    /// The names of every table that is not a block's.
    names: FxHashMap<(ScopeId, NameId), SymbolId>,
    /// For each node, the number of the table that it opens, of the symbol that it declares, or of the
    /// built-in act that it names.
    numbers: Vec<Option<NonZeroU32>>,
}

impl Index<SymbolId> for ScopedSymbols {
    type Output = DeclaredSymbol;
    fn index(&self, id: SymbolId) -> &DeclaredSymbol {
        &self.symbols[position(id.0)]
    }
}

impl Index<ScopeId> for ScopedSymbols {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[position(id.0)]
    }
}

/// Ids count from 1, so that an `Option` of an id is no larger than the id.
fn position(id: NonZeroU32) -> usize {
    id.get() as usize - 1
}

fn next_id<T>(list: &[T]) -> NonZeroU32 {
    NonZeroU32::MIN.saturating_add(list.len() as u32)
}

/// Building the tables.
impl ScopedSymbols {
    pub fn new(
        checker: Checker,
        attributes: &Attributes,
        environments: Environments,
    ) -> ScopedSymbols {
        let Checker { ast, modules, rules, .. } = checker;
        let (numbers, builtin) = (vec![None; ast.node_count()], rules.constant("Builtin"));
        let (scopes, symbols, names) = Default::default();
        let mut all = ScopedSymbols { environments, scopes, symbols, names, numbers };
        all.open(ScopeLevel::Builtins, None, None);
        // The first symbol is `NO_SYMBOL`.
        all.symbols.push(DeclaredSymbol { kind: SymbolKind::Faulty, scope: BUILTINS, site: None });
        for (spelling, builtin) in Builtin::ALL {
            if let Some(name) = ast.find_name(spelling) {
                all.add(BUILTINS, name, SymbolKind::Builtin(builtin), None);
            }
        }
        // A `use` refers to another file's table, so all are opened before any is filled.
        modules.roots().iter().for_each(|&root| all.open(ScopeLevel::File, Some(root), None));

        let kinds = SymbolKind::OF_RULES.map(|(name, kind)| (rules.constant(name), kind));
        let kind_of = |value| kinds.iter().find(|it| it.0 == value).map(|it| it.1);
        for node in attributes.nodes() {
            if let Some(env) = attributes.scope(node) {
                all.open_for(ast, node, env);
            } else if attributes.kind(node) == builtin {
                let name = if let Node::NamedType { name, .. } = ast[node] { name } else { node };
                if let Node::Name(name) | Node::Identifier(name) = ast[name] {
                    all.numbers[node.index()] = Some(all.member(BUILTINS, name).0);
                }
            } else if let Some(siblings) = attributes.siblings(node)
                && let Some(table) = all.table_at(siblings)
                && let (Some(declared_as), Some(declaration)) =
                    (attributes.declared_as(node), attributes.parent(node))
            {
                let import = modules.import(declaration);
                let name = match (import, ast[node]) {
                    (Some(import), _) => import.name,
                    (None, Node::Identifier(name)) => name,
                    _ => continue,
                };
                let members = all.table_of(import.and_then(|it| it.root).unwrap_or(declaration));
                let kind = kind_of(attributes.kind(node)).and_then(|kind| kind(members));
                // The names of an error node do not hide real ones.
                let hides = || {
                    attributes.earlier(node).and_then(|it| kind_of(attributes.kind(it))).is_some()
                };
                if kind_of(Some(declared_as)).is_some() || !hides() {
                    let site = DeclarationSite { identifier: node, declaration };
                    all.add(table, name, kind.unwrap_or(SymbolKind::Faulty), Some(site));
                }
            }
        }
        all
    }

    /// Opens the table of a node whose `scope` is `env`, unless that table is another node's.
    fn open_for(&mut self, ast: &Ast, node: NodeId, env: Env) {
        let opened = self.environments[env];
        match ast[node] {
            _ if opened.owner != Some(node) => {}
            Node::File { .. } => {}
            Node::Struct { .. } | Node::Enum { .. } | Node::Device { .. } => {
                self.open(ScopeLevel::Members, Some(node), None);
            }
            _ => self.open(ScopeLevel::Block, Some(node), self.table_at(opened.outer)),
        }
    }

    fn open(&mut self, level: ScopeLevel, owner: Option<NodeId>, parent: Option<ScopeId>) {
        if let Some(owner) = owner {
            self.numbers[owner.index()] = Some(next_id(&self.scopes));
        }
        self.scopes.push(Scope { level, owner, entries: Vec::new(), parent });
    }

    fn add(
        &mut self,
        scope: ScopeId,
        name: NameId,
        kind: SymbolKind,
        site: Option<DeclarationSite>,
    ) {
        let symbol = SymbolId(next_id(&self.symbols));
        self.symbols.push(DeclaredSymbol { kind, scope, site });
        if let Some(site) = site {
            self.numbers[site.identifier.index()] = Some(symbol.0);
            self.scopes[position(scope.0)].entries.push(ScopeEntry { name, symbol });
        }
        if self[scope].level != ScopeLevel::Block {
            self.names.insert((scope, name), symbol);
        }
    }
}

/// Looking up names.
impl ScopedSymbols {
    /// The table that a file, an act, a block or a list of members opens.
    pub fn table_of(&self, owner: NodeId) -> Option<ScopeId> {
        self.numbers[owner.index()].map(ScopeId)
    }

    /// The innermost table of an environment.
    pub fn table_at(&self, env: Env) -> Option<ScopeId> {
        self.table_of(self.environments[env].owner?)
    }

    pub fn declared_by(&self, identifier: NodeId) -> SymbolId {
        self.numbers[identifier.index()].map_or(NO_SYMBOL, SymbolId)
    }

    /// What a name, a member or a named type refers to.
    #[inline]
    pub fn referent(&self, node: NodeId, attributes: &Attributes) -> SymbolId {
        match attributes.symbol(node) {
            Some(identifier) => self.declared_by(identifier),
            None if attributes.kind(node).is_none() => NO_SYMBOL,
            None => Some(self.declared_by(node))
                .filter(|&it| self[it].site.is_none())
                .unwrap_or(NO_SYMBOL),
        }
    }

    /// Searches one table, which is not a block's.
    pub fn member(&self, table: ScopeId, name: NameId) -> SymbolId {
        self.names.get(&(table, name)).copied().unwrap_or(NO_SYMBOL)
    }

    pub fn kind(&self, id: SymbolId) -> SymbolKind {
        self[id].kind
    }

    /// Returns the declaring nodes of a symbol. The symbol must not be a built-in act.
    pub fn site(&self, id: SymbolId) -> DeclarationSite {
        self[id].site.expect("only built-in acts have no site")
    }

    pub fn is_top_level(&self, id: SymbolId) -> bool {
        self[self[id].scope].level == ScopeLevel::File
    }

    /// Whether the item is hidden from other files. `spelling` is its name.
    pub fn is_private(&self, id: SymbolId, spelling: &str) -> bool {
        self.is_top_level(id)
            && (spelling.starts_with('_') || matches!(self.kind(id), SymbolKind::Module(_)))
    }

    /// The entries of a table that `name.` may select.
    pub fn public_entries<'a>(
        &'a self,
        table: ScopeId,
        ast: &'a Ast,
    ) -> impl Iterator<Item = &'a ScopeEntry> + Clone {
        self[table].entries.iter().filter(|entry| !self.is_private(entry.symbol, &ast[entry.name]))
    }

    pub fn is_in_block(&self, env: Env) -> bool {
        self.table_at(env).is_some_and(|table| self[table].level == ScopeLevel::Block)
    }

    /// Returns the visible declarations, from the innermost table outwards, without the built-in
    /// acts.
    pub fn visible(&self, env: Env) -> impl Iterator<Item = &ScopeEntry> {
        self.environments.outwards(env).flat_map(|it| {
            let table = it.owner.and_then(|owner| self.table_of(owner));
            table.into_iter().flat_map(|table| &self[table].entries).take(it.declared as usize)
        })
    }

    /// Every table, each after the one around it.
    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let ids = (0..).map(|index| ScopeId(NonZeroU32::MIN.saturating_add(index)));
        ids.zip(&self.scopes)
    }

    /// Every declaration in the program.
    pub fn entries(&self) -> impl Iterator<Item = &ScopeEntry> {
        self.scopes.iter().flat_map(|scope| &scope.entries)
    }
}
