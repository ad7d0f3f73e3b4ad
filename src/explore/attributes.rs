//! An evaluation of attributes, for the page to step through. A program has thousands of instances
//! and few different texts, so each text is sent once and named by its index.

use rustc_hash::FxHashMap;

use super::drawing::Places;
use crate::source::Span;
use crate::view::document::Tree;
use crate::view::json::{self, Json};

pub struct Instance<'a> {
    pub node: usize,
    pub name: &'a str,
    /// `inherited`, `synthesized`, `intrinsic`, `effect` or `check`.
    pub kind: &'a str,
    pub value: &'a str,
    pub equation: &'a str,
    pub production: &'a str,
    /// The instances that it reads.
    pub needs: &'a [usize],
    /// Where its equation is, if that is in the editor.
    pub span: Option<Span>,
    pub is_faulty: bool,
}

/// The instances come in the order of evaluation.
pub fn evaluation<'a>(
    tree: &Tree,
    instances: impl Iterator<Item = Instance<'a>>,
    places: &Places,
) -> Json {
    let (mut texts, mut indexes) = (Vec::new(), FxHashMap::default());
    let mut index = |text: &'a str| {
        *indexes.entry(text).or_insert_with(|| {
            texts.push(text);
            texts.len() - 1
        })
    };
    let row = |it: Instance<'a>| {
        let texts = [it.name, it.kind, it.value, it.equation, it.production].map(&mut index);
        (it.node, texts, it.needs, places.of(it.span), u8::from(it.is_faulty))
    };
    let instances: Vec<_> = instances.map(row).collect();
    json::object! { "nodes": places.tree(tree), "instances": instances, "texts": texts }
}
