//! Formats types as text.

use super::Analysis;
use super::environment::Env;
use super::kind::SymbolKind;
use super::shape::MAX_SHAPE_DEPTH;
use super::symbols::ScopedSymbols;
use super::types::{self, Named, Type, TypeId, Types, VOID};
use crate::syntax::ast::{Ast, Node, NodeId};

/// The name of an act, a struct, an enum or a device.
pub fn item_name(ast: &Ast, item: NodeId) -> Option<&str> {
    match ast[item] {
        Node::Act { name, .. }
        | Node::Struct { name, .. }
        | Node::Enum { name, .. }
        | Node::Device { name, .. } => match ast[name] {
            Node::Identifier(name) => Some(&ast[name]),
            _ => None,
        },
        _ => None,
    }
}

impl Analysis {
    pub fn spell_type(&self, ty: TypeId, ast: &Ast) -> String {
        self.types.spell_precisely(ty, ast)
    }
}

impl ScopedSymbols {
    /// Returns the name of a struct or an enum, qualified by the module name that `env` uses for
    /// it.
    pub(super) fn path(&self, named: Named, env: Option<Env>, ast: &Ast) -> String {
        let declares_it = |root: NodeId| ast.span(root).file == ast.span(named.declaration).file;
        let module = env.into_iter().flat_map(|env| self.visible(env)).find(|entry| {
            matches!(self.kind(entry.symbol), SymbolKind::Module(it) if self[it].owner.is_some_and(declares_it))
        });
        module.map_or(String::new(), |it| format!("{}.", &ast[it.name])) + &ast[named.name]
    }
}

impl Types {
    /// Formats a type. Unlike error messages, this distinguishes the kinds of untyped integer.
    pub(super) fn spell_precisely(&self, ty: TypeId, ast: &Ast) -> String {
        match ty {
            types::NATURAL => "untyped".into(),
            types::NEGATIVE => "untyped negative".into(),
            types::CHARACTER => "untyped character".into(),
            types::INEXACT => "untyped inexact".into(),
            _ => self.spell(ty, ast),
        }
    }

    /// Formats a type in UBL's syntax. Deeply nested parts become `…`, to keep messages short.
    pub(super) fn spell(&self, ty: TypeId, ast: &Ast) -> String {
        const LEVELS: usize = 8;
        self.spell_to_depth(ty, &|named| ast[named.name].into(), LEVELS)
    }

    /// Formats a type for a text that will be compiled. `path` gives the name of each struct and
    /// enum.
    pub(super) fn written(&self, ty: TypeId, path: &dyn Fn(Named) -> String) -> String {
        self.spell_to_depth(ty, path, MAX_SHAPE_DEPTH + 1)
    }

    fn spell_to_depth(&self, ty: TypeId, name: &dyn Fn(Named) -> String, depth: usize) -> String {
        let inner = |ty| self.spell_to_depth(ty, name, depth - 1);
        match self[ty] {
            _ if depth == 0 => "…".into(),
            Type::Integer(primitive) => primitive.name().into(),
            Type::Bool => "bool".into(),
            Type::Enum(named) | Type::Struct(named) => name(named),
            Type::Pointer(target) => format!("*{}", inner(target)),
            Type::Array { length, element } => format!("[{length}]{}", inner(element)),
            Type::Slice(element) => format!("[]{}", inner(element)),
            Type::Act { ref parameters, result } => {
                let parameters: Vec<String> = parameters.iter().map(|&ty| inner(ty)).collect();
                let arrow = (result != VOID).then(|| format!(" -> {}", inner(result)));
                format!("act({}){}", parameters.join(", "), arrow.unwrap_or_default())
            }
            Type::Untyped(_) => "untyped integer".into(),
            Type::Null => "null".into(),
            Type::Void => "no value".into(),
            Type::Never => "!".into(),
            Type::Compound => "untyped list".into(),
            Type::Error => "unknown".into(),
        }
    }
}
