//! Encodes an evaluation of attributes, so that the page can step through it.

use ublc_document::Tree;
use ublc_source::Span;

use super::answers::Evaluation;
use super::drawing::RangeConverter;
use super::string_table::StringTable;

pub struct AttributeRow<'a> {
    pub node: usize,
    pub name: &'a str,
    /// `inherited`, `synthesized`, `intrinsic`, `effect` or `check`.
    pub kind: &'a str,
    pub value: &'a str,
    pub equation: &'a str,
    pub production: &'a str,
    /// The indices of the attribute instances that this one reads.
    pub needs: Vec<usize>,
    /// The span of its equation, if the equation is in the editor.
    pub span: Option<Span>,
    pub is_faulty: bool,
}

/// Encodes the instances, which must be in the order of evaluation.
pub fn evaluation<'a>(
    tree: &Tree,
    instances: impl Iterator<Item = AttributeRow<'a>>,
    places: &RangeConverter,
) -> Evaluation {
    let (mut texts, mut rows, mut needs) = (StringTable::default(), Vec::new(), Vec::new());
    let (mut equations, mut faulty) = (Vec::new(), Vec::new());
    for (index, it) in instances.enumerate() {
        rows.extend([it.node, needs.len()]);
        rows.extend(
            [it.name, it.kind, it.value, it.equation, it.production].map(|it| texts.index(it)),
        );
        needs.extend(it.needs);
        equations.extend(places.of(it.span).map(|place| (index, place)));
        faulty.extend(it.is_faulty.then_some(index));
    }
    Evaluation {
        nodes: places.tree(tree),
        rows,
        needs,
        texts: texts.all,
        places: equations.into_iter().collect(),
        faulty,
    }
}
