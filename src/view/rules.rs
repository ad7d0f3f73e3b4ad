//! Shows UBL's attribute grammar, as the checker has loaded it.

use ublc_attributes::{AttributeId, ListedProduction, Rules};
use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Table, ViewDocument};

use super::wrapped;

/// The widths at which the two columns are broken.
const SHAPE_WIDTH: usize = 32;
const RULE_WIDTH: usize = 66;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("productions", &["productions"], Blank::Emptied),
        Part::new("attributes", &["attributes"], Blank::Emptied),
    ],
    given: &["productions.name", "productions.shape", "productions.parameters", "attributes.name"],
};

pub struct RulesView<'a> {
    pub rules: &'a Rules,
    /// If this is set, only these attributes and the productions that define them are shown.
    pub attributes: Option<&'a [AttributeId]>,
}

/// One line of a production. `depth` is 1 under a guard.
struct RuleLine {
    depth: usize,
    kind: &'static str,
    text: String,
}

fn lines(production: &ListedProduction) -> Vec<RuleLine> {
    let guard = production.guard.iter();
    let guard =
        guard.map(|it| RuleLine { depth: 0, kind: "condition", text: format!("when {it}:") });
    let statements = production.statements.iter().map(|it| RuleLine {
        depth: production.guard.iter().len(),
        kind: if it.defines.is_some() { "equation" } else { "check" },
        text: it.text.clone(),
    });
    guard.chain(statements).collect()
}

impl RulesView<'_> {
    /// The name, the flow and the meaning of each attribute.
    pub fn attributes(&self) -> Vec<[String; 3]> {
        let all = || self.rules.attributes().indices().collect();
        let row = |id: AttributeId| {
            let attribute = &self.rules.attributes()[id];
            [attribute.name.to_string(), attribute.kind.word().into(), self.rules.meaning_of(id)]
        };
        self.attributes.map_or_else(all, <[_]>::to_vec).into_iter().map(row).collect()
    }

    fn productions(&self) -> Vec<ListedProduction> {
        let mut all = self.rules.productions();
        if let Some(wanted) = self.attributes {
            all.retain(|it| {
                it.statements.iter().filter_map(|it| it.defines).any(|it| wanted.contains(&it))
            });
        }
        all
    }

    /// `widths` are those at which the two columns are broken.
    fn production_table(&self, widths: [usize; 2]) -> Block {
        let row = |production: &ListedProduction| {
            let lines = lines(production);
            let lines = lines.iter().map(|line| wrapped(&line.text, 2 * line.depth, widths[1]));
            vec![wrapped(&production.shape, 0, widths[0]), lines.collect::<Vec<_>>().join("\n")]
        };
        let table =
            Table::new(&["production", "rules"], self.productions().iter().map(row).collect());
        Block::Table(Table { is_spaced: true, columns: vec![Column::CODE; 2], ..table })
    }

    pub fn document(&self) -> ViewDocument {
        // The LaTeX writer breaks lines at the width that it has.
        let typeset = vec![self.production_table([usize::MAX; 2])];
        let productions = Block::either(self.production_table([SHAPE_WIDTH, RULE_WIDTH]), typeset);
        let attributes = self.attributes().into_iter().map(Vec::from).collect();
        let attributes = Table::new(&["attribute", "flow", "meaning"], attributes);
        vec![
            Block::Part("productions"),
            Block::Heading("Productions".into()),
            productions,
            Block::Part("attributes"),
            Block::Heading("Attributes".into()),
            Block::Table(Table { wraps: true, columns: vec![Column::CODE], ..attributes }),
        ]
    }

    pub fn json(&self) -> Json {
        let line =
            |it: &RuleLine| json::object! { "kind": it.kind, "depth": it.depth, "text": it.text };
        let production = |production: &ListedProduction| {
            json::object! {
                "name": production.head,
                "shape": production.shape,
                "parameters": production.fields,
                "rules": lines(production).iter().map(line).collect::<Vec<_>>(),
            }
        };
        let attribute = |[name, flow, meaning]: &[String; 3]| {
            json::object! { "name": name, "flow": flow, "meaning": meaning }
        };
        json::object! {
            "attributes": self.attributes().iter().map(attribute).collect::<Vec<_>>(),
            "productions": self.productions().iter().map(production).collect::<Vec<_>>(),
        }
    }
}
