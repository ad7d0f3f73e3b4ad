//! The dependency graph that the evaluator recorded, with its values as text.

use ublc_attributes::values::Value;
use ublc_attributes::{AttributeId, Origin};

use super::functions::Functions;
use super::types::Types;
use super::values::node_of;
use super::{Analysis, Modules};
use crate::syntax::ast::{Ast, NodeId};

/// One attribute of one node.
pub struct RecordedInstance {
    pub node: NodeId,
    pub attribute: AttributeId,
    pub value: String,
    pub origin: Origin,
    /// Whether the value is the attribute's default, whatever its origin.
    pub has_default: bool,
    /// The earlier instances that its equation read, or that the guards read to choose the equation.
    pub reads: Vec<usize>,
}

/// Takes the record out of an analysis.
pub fn spelt(analysis: &mut Analysis, ast: &Ast, modules: &Modules) -> Vec<RecordedInstance> {
    use std::mem::{replace, take};
    let record = take(&mut analysis.attributes.evaluation.record);
    // The functions know how to write their own values, so they borrow their tables for a moment.
    let functions = Functions {
        ast,
        modules,
        types: replace(&mut analysis.types, Types::predefined()),
        environments: take(&mut analysis.symbols.environments),
        cases: take(&mut analysis.cases),
    };
    let Analysis { attributes, symbols, rules, .. } = &*analysis;
    let spelt = record.into_iter().filter_map(|it| {
        let (node, attribute) = (node_of(it.instance.node)?, it.instance.attribute);
        let value = match node_of(it.value).filter(|_| attribute == attributes.ids.symbol) {
            Some(name) => {
                let kind = symbols.kind(symbols.declared_by(name));
                format!("{} {}", kind.name(), ast.detail(name).unwrap_or_default())
            }
            None => attributes.evaluation.spell(rules, attribute, it.value, &functions),
        };
        let has_default = attributes.evaluation.get(Value::ZERO, attribute) == Some(it.value)
            && rules.attributes()[attribute].has_default();
        Some(RecordedInstance {
            node,
            attribute,
            value,
            origin: it.origin,
            has_default,
            reads: it.reads,
        })
    });
    let spelt = spelt.collect();
    Functions {
        types: analysis.types,
        environments: analysis.symbols.environments,
        cases: analysis.cases,
        ..
    } = functions;
    spelt
}
