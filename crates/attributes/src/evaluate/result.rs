//! What an evaluation gives.

use super::{Host, RecordedInstance};
use crate::read::syntax::StatementId;
use crate::rules::terms::Type;
use crate::rules::{AttributeId, Rules};
use crate::tree::Tree;
use crate::values::{Heap, Value};

/// One attribute of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub node: Value,
    pub attribute: AttributeId,
}

#[derive(Debug)]
pub struct FailedCheck {
    /// The head of the check's production.
    pub node: Value,
    pub check: StatementId,
    pub wording: Wording,
}

#[derive(Debug)]
pub enum Wording {
    /// An index into the host's messages, and the arguments.
    Message(usize, Vec<Value>),
    Text {
        text: String,
        place: Value,
        is_error: bool,
    },
}

/// A mistake in the rules that only a tree can show. The other results then mean nothing.
#[derive(Debug)]
pub enum Fault {
    /// Each instance needs the next, and the last needs the first. Each has the equation that was
    /// running, or whose guard was.
    Cycle(Vec<(Instance, Option<StatementId>)>),
    /// The texts and lists passed [`MOST_BYTES`](crate::values::MOST_BYTES) at this node.
    TooLarge(Value),
}

/// The state of an instance is stored with its value. Memory starts as zeros, so a table that is never
/// used takes none.
pub(super) const UNKNOWN: u32 = 0;
pub(super) const UNDER_WAY: u32 = 1;
/// A known value is stored with this added.
pub(super) const KNOWN: u32 = 2;

#[derive(Debug)]
pub struct Evaluation {
    pub tree: Tree,
    pub heap: Heap,
    /// A row for each attribute, with a slot for each node.
    pub(super) slots: Vec<u32>,
    pub failures: Vec<FailedCheck>,
    /// The cycles through attributes that are declared with `cycle`. In each, an instance needs the
    /// next. The first is the one that took its default.
    pub cycles: Vec<Vec<Instance>>,
    pub fault: Option<Fault>,
    /// If the evaluation was recorded: every instance, after those that it read.
    pub record: Vec<RecordedInstance>,
}

impl Evaluation {
    #[inline]
    pub(super) fn slot(&self, Instance { node, attribute }: Instance) -> usize {
        attribute.index() * self.tree.nodes.len() + node.index()
    }

    /// The value of an instance, if it was demanded.
    #[inline]
    pub fn get(&self, node: Value, attribute: AttributeId) -> Option<Value> {
        self.slots[self.slot(Instance { node, attribute })].checked_sub(KNOWN).map(Value)
    }

    pub fn spell(
        &self,
        rules: &Rules,
        attribute: AttributeId,
        value: Value,
        host: &dyn Host,
    ) -> String {
        self.spell_as(rules, rules.attributes[attribute].ty, value, host)
    }

    pub(super) fn spell_as(
        &self,
        rules: &Rules,
        ty: Type,
        value: Value,
        host: &dyn Host,
    ) -> String {
        match ty {
            Type::BOOL => value.is_true().to_string(),
            Type::TEXT => self.heap.text(value).into(),
            Type::INT | Type::NODE | Type::NONE if !value.is_true() => "none".into(),
            Type::INT => self.heap.integer(value).unwrap_or_default().to_string(),
            _ if rules.is_hosts(ty) => host.spell(rules.type_name(ty), value, &self.tree),
            _ => rules.constant_name(ty, value).unwrap_or_default().into(),
        }
    }
}
