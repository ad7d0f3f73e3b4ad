//! Finds the top-level names that a part of a tree declares and uses.
//!
//! The labels and macros of raw blocks count too. They are stored with the prefix `@`, so they
//! cannot clash with a UBL name.

use std::collections::BTreeSet;
use std::path::Path;

use ublc_source::{Sources, Span};
use ublc_uxn::assembler::{self, AssemblerDiagnostics, UxntalToken};

use crate::driver::load::is_uxntal;
use crate::semantics::{Analysis, Meaning, STANDARD_MODULES};
use crate::syntax::ast::{Ast, Node, NodeId};

#[derive(Clone, Default)]
pub struct Mentions {
    /// The names that are used. The `labels` are included, so that a second definition is checked
    /// together with the first.
    pub names: BTreeSet<String>,
    /// The labels and macros that are defined.
    pub labels: Vec<String>,
}

impl Mentions {
    /// Collects the names under `roots`. Without an `analysis`, local names cannot be recognised,
    /// so they are included too.
    pub fn of(
        roots: &[NodeId],
        ast: &Ast,
        sources: &Sources,
        analysis: Option<&Analysis>,
    ) -> Mentions {
        let is_local = |node| {
            analysis.is_some_and(|it| {
                matches!(it.meaning(node), Meaning::Variable | Meaning::Constant)
                    && it.item_named_by(node).is_none()
            })
        };
        let (mut mentions, mut waiting) = (Mentions::default(), roots.to_vec());
        while let Some(node) = waiting.pop() {
            match ast[node] {
                Node::Name(_) if !is_local(node) => mentions.names.extend(ast.detail(node)),
                Node::NamedType { module, name } => {
                    mentions.names.extend(ast.detail(module.unwrap_or(name)))
                }
                Node::Raw { .. } => mentions.add_raw_block(ast.span(node), sources),
                _ => {}
            }
            ast.for_each_child(node, |child| waiting.push(child));
        }
        mentions
    }

    fn add_raw_block(&mut self, span: Span, sources: &Sources) {
        let (inside, mut scope) = (Span { start: span.start + 2, end: span.end - 2, ..span }, "");
        for word in assembler::split(sources, inside, &mut AssemblerDiagnostics::default()) {
            let token = UxntalToken::of(word.text);
            let name = match token {
                UxntalToken::Label(name) | UxntalToken::Macro(name) => {
                    self.labels.push(format!("@{name}"));
                    name
                }
                UxntalToken::Reference { name, .. } | UxntalToken::Skip(name) => name,
                _ => continue,
            };
            if let UxntalToken::Label(name) = token {
                scope = name.split('/').next().unwrap_or(name);
            }
            self.names.insert(match name.strip_prefix(['&', '/']) {
                Some(sublabel) => format!("@{scope}/{sublabel}"),
                None => format!("@{name}"),
            });
        }
    }
}

/// Returns the names of UBL that an item declares.
pub fn declared(ast: &Ast, item: NodeId) -> Vec<String> {
    match ast[item] {
        Node::Var { names, .. } => ast[names].iter().filter_map(|&name| ast.detail(name)).collect(),
        Node::UseFile { path, alias: None } => match ast[path] {
            Node::String(bytes) => {
                let path = String::from_utf8_lossy(&ast[bytes]);
                let path = Path::new(&*path);
                let name = if is_uxntal(path) { Some(path.as_os_str()) } else { path.file_stem() };
                name.iter().map(|it| it.to_string_lossy().into()).collect()
            }
            _ => Vec::new(),
        },
        Node::UseFile { alias: Some(name), .. }
        | Node::Future { name }
        | Node::UseStandard { alias: Some(name), .. }
        | Node::UseStandard { name, .. }
        | Node::Const { name, .. }
        | Node::Struct { name, .. }
        | Node::Enum { name, .. }
        | Node::Device { name, .. }
        | Node::Act { name, .. } => ast.detail(name).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// Returns the standard modules whose names stand before a dot.
pub fn standard_qualifiers(ast: &Ast) -> impl Iterator<Item = &'static str> + use<> {
    let qualifier = |node| match ast[node] {
        Node::Member { base, .. } | Node::NamedType { module: Some(base), .. } => ast.detail(base),
        _ => None,
    };
    let qualifiers: BTreeSet<String> = ast.nodes_from(0).filter_map(qualifier).collect();
    STANDARD_MODULES.iter().map(|module| module.0).filter(move |&name| qualifiers.contains(name))
}
