//! What a session has declared so far.

use std::path::Path;

use crate::semantics::STANDARD_MODULES;
use crate::source::Sources;
use crate::syntax::ast::{Ast, Node, NodeId};

/// An item, kept as its text, since each program has a tree of its own.
#[derive(Clone)]
pub struct Item {
    names: Vec<String>,
    pub text: String,
    /// Whether the session wrote it, in which case it is UBL whatever the dialect.
    pub is_generated: bool,
}

impl Item {
    pub fn entered(ast: &Ast, sources: &Sources, node: NodeId) -> Item {
        let text = sources.text(ast.span(node)).into();
        Item { names: declared_names(ast, node), text, is_generated: false }
    }

    pub fn generated(text: String, name: String) -> Item {
        Item { names: vec![name], text, is_generated: true }
    }
}

fn declared_names(ast: &Ast, item: NodeId) -> Vec<String> {
    match ast[item] {
        Node::Var { names, .. } => ast[names].iter().filter_map(|&name| ast.detail(name)).collect(),
        Node::UseFile { path, alias: None } => match ast[path] {
            Node::String(bytes) => {
                let path = String::from_utf8_lossy(&ast[bytes]);
                Path::new(&*path).file_stem().iter().map(|it| it.to_string_lossy().into()).collect()
            }
            _ => Vec::new(),
        },
        Node::UseFile { alias: Some(name), .. }
        | Node::Future { name }
        | Node::UseStandard { name }
        | Node::Const { name, .. }
        | Node::Struct { name, .. }
        | Node::Enum { name, .. }
        | Node::Device { name, .. }
        | Node::Act { name, .. } => ast.detail(name).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// A `use` for each standard module that is named before a dot, and whose name is free.
pub fn missing_uses(ast: &Ast, items: &[Item]) -> Vec<Item> {
    let qualifier = |node| match ast[node] {
        Node::Member { base, .. } | Node::NamedType { module: Some(base), .. } => ast.detail(base),
        _ => None,
    };
    let qualifiers: Vec<String> = ast.nodes_from(0).filter_map(qualifier).collect();
    let names = STANDARD_MODULES.iter().map(|module| module.0.to_owned());
    let missing = names.filter(|name| {
        qualifiers.contains(name) && !items.iter().any(|item| item.names.contains(name))
    });
    missing.map(|name| Item::generated(format!("use {name};"), name)).collect()
}

/// `old` without those that have a name of the `new`, and then the `new`.
pub fn replace(old: &[Item], new: Vec<Item>) -> Vec<Item> {
    let is_replaced =
        |item: &Item| new.iter().flat_map(|it| &it.names).any(|it| item.names.contains(it));
    let kept: Vec<Item> = old.iter().filter(|item| !is_replaced(item)).cloned().collect();
    [kept, new].concat()
}
