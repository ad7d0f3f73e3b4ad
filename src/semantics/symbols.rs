//! Nested symbol tables: the built-in acts, then a file, an act, and its blocks. The members of a
//! struct, an enum or a device are a table too.
//!
//! Searching table after table would take time in the depth of nesting. So, as LeBlanc and Cook
//! proposed, one array leads from each name to its innermost local declaration, and closing a block
//! uncovers what its declarations had shadowed.

use std::num::NonZeroU32;
use std::ops::Index;

use rustc_hash::FxHashMap;

use super::builtin::Builtin;
use super::kind::Kind;
use crate::syntax::ast::{Ast, Name, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(NonZeroU32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(NonZeroU32);

/// What a failed search finds, and what an expression that is not a name refers to.
pub const NO_SYMBOL: SymbolId = SymbolId(NonZeroU32::MIN);

/// A point in the nest of tables. In a block, only the first `declared` symbols are visible; in a
/// file, all are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Env {
    scope: ScopeId,
    declared: u32,
}

impl Env {
    pub fn table(self) -> ScopeId {
        self.scope
    }

    /// How many of that table's names had been declared.
    pub fn declared(self) -> usize {
        self.declared as usize
    }
}

/// The nodes that carry a symbol's attributes.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The declaring `Identifier`, or the path of a `use` that has none.
    pub identifier: NodeId,
    /// Its parent: a `Var`, a `Field`, an `Act` and so on.
    pub declaration: NodeId,
}

impl Site {
    pub fn new(identifier: NodeId, declaration: NodeId) -> Site {
        Site { identifier, declaration }
    }

    pub fn nodes(self) -> (NodeId, NodeId) {
        (self.identifier, self.declaration)
    }
}

#[derive(Debug)]
pub struct Symbol {
    pub kind: Kind,
    pub scope: ScopeId,
    pub is_used: bool,
    /// Built-in acts have none.
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Builtins,
    File,
    Members,
    Block,
}

#[derive(Debug)]
pub struct Scope {
    pub level: Level,
    /// The node that opened it; the built-in acts have none.
    pub owner: Option<NodeId>,
    /// In order of declaration.
    pub entries: Vec<Entry>,
    /// For a block, the point at which it was opened.
    pub parent: Option<Env>,
    file: ScopeId,
    mixes_declarations: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub name: Name,
    pub symbol: SymbolId,
    /// The local that closing the block uncovers.
    shadowed: Option<SymbolId>,
}

const BUILTINS: ScopeId = ScopeId(NonZeroU32::MIN);

#[derive(Debug)]
pub struct Symbols {
    scopes: Vec<Scope>,
    symbols: Vec<Symbol>,
    /// The names of every table that is not a block's.
    names: FxHashMap<(ScopeId, Name), SymbolId>,
    /// The innermost declaration of each name in the blocks that are open.
    locals: Vec<Option<SymbolId>>,
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[position(id.0)]
    }
}

impl Index<ScopeId> for Symbols {
    type Output = Scope;
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[position(id.0)]
    }
}

/// Ids count from 1, so that an `Option` of one takes no more room.
fn position(id: NonZeroU32) -> usize {
    id.get() as usize - 1
}

fn next_id<T>(list: &[T]) -> NonZeroU32 {
    NonZeroU32::MIN.saturating_add(list.len() as u32)
}

/// Building the tables.
impl Symbols {
    pub fn new(ast: &Ast) -> Symbols {
        let (names, locals) = (FxHashMap::default(), vec![None; ast.name_count()]);
        let mut symbols = Symbols { scopes: Vec::new(), symbols: Vec::new(), names, locals };
        symbols.open(Level::Builtins, None, None);
        // The first symbol is `NO_SYMBOL`.
        symbols.add(BUILTINS, Kind::Faulty, None);
        for (spelling, builtin) in Builtin::ALL {
            if let Some(name) = ast.find_name(spelling) {
                let symbol = symbols.add(BUILTINS, Kind::Builtin(builtin), None);
                symbols.names.insert((BUILTINS, name), symbol);
            }
        }
        symbols
    }

    fn open(&mut self, level: Level, owner: Option<NodeId>, parent: Option<Env>) -> Env {
        let scope = ScopeId(next_id(&self.scopes));
        let file = parent.map_or(scope, |parent| self[parent.scope].file);
        let entries = Vec::new();
        self.scopes.push(Scope { level, owner, entries, parent, file, mixes_declarations: false });
        Env { scope, declared: 0 }
    }

    pub fn open_file(&mut self, file: NodeId) -> Env {
        self.open(Level::File, Some(file), None)
    }

    pub fn open_members(&mut self, owner: NodeId) -> Env {
        self.open(Level::Members, Some(owner), None)
    }

    pub fn open_block(&mut self, owner: NodeId, outside: Env) -> Env {
        self.open(Level::Block, Some(owner), Some(outside))
    }

    pub fn close_block(&mut self, block: Env) {
        for entry in self.scopes[position(block.scope.0)].entries.iter().rev() {
            self.locals[entry.name.index()] = entry.shadowed;
        }
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.scopes[position(id.0)]
    }

    fn add(&mut self, scope: ScopeId, kind: Kind, site: Option<Site>) -> SymbolId {
        let id = SymbolId(next_id(&self.symbols));
        self.symbols.push(Symbol { kind, scope, is_used: false, site });
        id
    }

    /// `env` with one more name in its innermost table.
    pub fn declare(&mut self, env: Env, name: Name, kind: Kind, site: Site) -> Env {
        let scope = env.scope;
        // Nobody knows which of two declarations a use means.
        let kind = if self.rival(env, name).is_some() { Kind::Faulty } else { kind };
        let symbol = self.add(scope, kind, Some(site));
        let shadowed = match self[scope].level {
            Level::Block => self.locals[name.index()].replace(symbol),
            _ => self.names.insert((scope, name), symbol),
        };
        self.scope_mut(scope).entries.push(Entry { name, symbol, shadowed });
        Env { scope, declared: self[scope].entries.len() as u32 }
    }

    /// `env` with the names that a syntax error may have meant to declare.
    pub fn excuse(&mut self, mut env: Env, names: Vec<(Name, Site)>) -> Env {
        for (name, site) in names {
            if self.rival(env, name).is_none() {
                env = self.declare(env, name, Kind::Faulty, site);
            }
        }
        env
    }

    pub fn allow_mixed_declarations(&mut self, file: Env) {
        self.scope_mut(file.scope).mixes_declarations = true;
    }

    pub fn mark_used(&mut self, id: SymbolId) {
        self.symbols[position(id.0)].is_used = true;
    }
}

/// Searching them.
impl Symbols {
    /// The innermost declaration of `name`. An `env` in a block must be the latest one made, which
    /// holds because blocks are visited in order and only top-level items are visited out of turn.
    pub fn lookup(&self, env: Env, name: Name) -> SymbolId {
        let scope = &self[env.scope];
        let local =
            if scope.level == Level::Block { self.locals[name.index()].as_ref() } else { None };
        let found = local.or_else(|| self.names.get(&(scope.file, name)));
        found.copied().unwrap_or_else(|| self.member(BUILTINS, name))
    }

    /// Searches one table, which is not a block's.
    pub fn member(&self, table: ScopeId, name: Name) -> SymbolId {
        self.names.get(&(table, name)).copied().unwrap_or(NO_SYMBOL)
    }

    /// A sound declaration of `name` in the innermost table.
    pub fn rival(&self, env: Env, name: Name) -> Option<SymbolId> {
        let found = match self[env.scope].level {
            Level::Block => self.locals[name.index()].as_ref(),
            _ => self.names.get(&(env.scope, name)),
        };
        found.copied().filter(|&id| self[id].scope == env.scope && self.kind(id) != Kind::Faulty)
    }

    pub fn kind(&self, id: SymbolId) -> Kind {
        self[id].kind
    }

    /// The site of a symbol that the program declares.
    pub fn site(&self, id: SymbolId) -> Site {
        self[id].site.expect("only built-in acts have no site")
    }

    pub fn is_top_level(&self, id: SymbolId) -> bool {
        self[self[id].scope].level == Level::File
    }

    /// Whether other files are kept from an item with this spelling.
    pub fn is_private(&self, id: SymbolId, spelling: &str) -> bool {
        self.is_top_level(id)
            && (spelling.starts_with('_') || matches!(self.kind(id), Kind::Module(_)))
    }

    /// The entries of a table that `name.` may select.
    pub fn public_entries<'a>(
        &'a self,
        table: ScopeId,
        ast: &'a Ast,
    ) -> impl Iterator<Item = &'a Entry> + Clone {
        self[table].entries.iter().filter(|entry| !self.is_private(entry.symbol, &ast[entry.name]))
    }

    pub fn is_in_block(&self, env: Env) -> bool {
        self[env.scope].level == Level::Block
    }

    /// Whether the file opens with `future mixed_decls;`.
    pub fn mixes_declarations(&self, env: Env) -> bool {
        self[self[env.scope].file].mixes_declarations
    }

    /// What the program declares that is visible, from the innermost table outwards.
    pub fn visible(&self, env: Env) -> impl Iterator<Item = &Entry> {
        std::iter::successors(Some(env), |env| self[env.scope].parent).flat_map(|env| {
            let scope = &self[env.scope];
            match scope.level {
                Level::Block => &scope.entries[..env.declared as usize],
                _ => &scope.entries[..],
            }
        })
    }

    /// Every table, each after the one around it.
    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let ids = (0..).map(|index| ScopeId(NonZeroU32::MIN.saturating_add(index)));
        ids.zip(&self.scopes)
    }

    /// Every declaration in the program.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.scopes.iter().flat_map(|scope| &scope.entries)
    }
}
