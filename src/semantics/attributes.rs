//! The attributes of `grammar/ubl.ag` that Rust reads, after they are evaluated.

use ublc_attributes::values::Value;
use ublc_attributes::{AttributeId, Evaluation, Rules};

use super::cases::CaseTable;
use super::environment::Env;
use super::types::TypeId;
use super::values::{FromValue, node_of, value_of};
use crate::syntax::ast::NodeId;

macro_rules! attributes {
    ($($(#[$doc:meta])* $group:ident { $($name:ident: $ty:ty,)* })*) => {
        #[derive(Debug)]
        pub struct AttributeIds { $($(pub $name: AttributeId,)*)* }

        impl AttributeIds {
            pub fn new(rules: &Rules) -> AttributeIds {
                let id = |name| rules.attribute(name).expect("`ubl.ag` declares it");
                AttributeIds { $($($name: id(stringify!($name)),)*)* }
            }

            $(
                $(#[$doc])*
                pub fn $group(&self) -> Vec<AttributeId> {
                    vec![$(self.$name),*]
                }
            )*
        }

        /// Each method returns `None` if the instance is `none`, or was never demanded.
        impl Attributes {$($(
            #[inline]
            pub fn $name(&self, node: NodeId) -> Option<$ty> {
                let value = self.evaluation.get(value_of(node), self.ids.$name)?;
                <$ty>::from_value(value, &self.evaluation.heap)
            }
        )*)*}
    };
}

attributes! {
    /// What lowering and the editor read.
    results {
        actual_type: TypeId,
        final_type: TypeId,
        size: i64,
        value: i64,
        symbol: NodeId,
        kind: Value,
        dtype: TypeId,
        denotes: TypeId,
        constant: i64,
        offset: i64,
        bytes: i64,
        required: i64,
        scope: Env,
        cases: CaseTable,
    }
    /// What only messages and the verifier read, or what the checks always demand.
    details {
        env: Env,
        siblings: Env,
        declared_as: Value,
        earlier: NodeId,
        expected_type: TypeId,
        return_type: TypeId,
        needs_constant: bool,
        is_known: bool,
        is_text: bool,
        is_place: bool,
        is_writable: bool,
        length: i64,
    }
}

#[derive(Debug)]
pub struct Attributes {
    pub evaluation: Evaluation,
    pub ids: AttributeIds,
}

impl Attributes {
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        node_of(self.evaluation.tree.parent(value_of(node)))
    }

    /// The nodes of all files, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.evaluation.tree.preorder().iter().filter_map(|&node| node_of(node))
    }
}
