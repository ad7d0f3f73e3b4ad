//! Records the dependency graph while the machine runs. Every read passes through [`Recorder::read`], so
//! an instance depends on nothing but the instances that its record lists.

use rustc_hash::FxHashMap;

use super::Instance;
use crate::read::syntax::StatementId;
use crate::values::Value;

/// Where the value of an instance came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Equation(StatementId),
    /// No equation applied, and it has its parent's value.
    Copied,
    /// No equation applied, or it is on a cycle.
    Default,
    Intrinsic,
}

#[derive(Debug)]
pub struct RecordedInstance {
    pub instance: Instance,
    pub value: Value,
    pub origin: Origin,
    /// The earlier instances that its equation read, and those that the guards read to choose it.
    pub reads: Vec<usize>,
}

#[derive(Default)]
pub struct Recorder {
    pub instances: Vec<RecordedInstance>,
    indices: FxHashMap<Instance, usize>,
    /// What each instance under way has read so far.
    reads: Vec<Vec<usize>>,
}

impl Recorder {
    pub fn begin(&mut self) {
        self.reads.push(Vec::new());
    }

    /// A node that is absent, or that lacks the attribute, has no instance to record.
    pub fn read(&mut self, instance: Instance) {
        if let Some(reads) = self.reads.last_mut() {
            reads.extend(self.indices.get(&instance));
        }
    }

    pub fn finish(&mut self, instance: Instance, value: Value, origin: Origin) {
        let mut reads = self.reads.pop().unwrap_or_default();
        reads.sort_unstable();
        reads.dedup();
        self.indices.insert(instance, self.instances.len());
        self.instances.push(RecordedInstance { instance, value, origin, reads });
    }

    /// Forgets the innermost instance under way.
    pub fn abandon(&mut self) {
        self.reads.pop();
    }
}
