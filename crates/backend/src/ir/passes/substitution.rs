//! Substitution of values, without use lists. A pass records each replacement, and rewrites the
//! uses when it reaches them.

use index_vec::IndexVec;

use crate::ir::{Act, Value};

#[derive(Default)]
pub struct Substitution(IndexVec<Value, Option<Value>>);

impl Substitution {
    pub fn replace(&mut self, old: Value, new: Value) {
        if self.0.len() <= old.index() {
            self.0.resize(2 * old.index() + 1, None);
        }
        self.0[old] = Some(self.resolve(new));
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.0.get(value) {
            value = next;
        }
        value
    }

    pub fn resolve_operands(&self, act: &mut Act, value: Value) {
        act[value].operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
    }

    pub fn apply(&self, act: &mut Act) {
        if !self.0.is_empty() {
            for block in act.blocks.indices() {
                act.map_uses_in(block, |value| self.resolve(value));
            }
            self.move_mentions(act);
        }
    }

    /// Updates what mentions a value without using it: the roots of extents, and the debug
    /// information, in which a variable that held a value now holds its replacement.
    pub fn move_mentions(&self, act: &mut Act) {
        if self.0.is_empty() {
            return;
        }
        for extent in act.values.iter_mut().filter_map(|it| it.extent.as_mut()) {
            extent.root = self.resolve(extent.root);
        }
        for binding in &mut act.bindings {
            let value = self.resolve(binding.value);
            binding.is_borrowed |= value != binding.value;
            binding.value = value;
        }
        act.bindings.sort();
        act.bindings.dedup();
    }
}
