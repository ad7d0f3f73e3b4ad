//! Evaluates attributes on demand. No order is planned: an equation runs when something reads its
//! instance, and the value is kept.
//!
//! [`code`] translates the equations, [`machine`] runs them, and [`record`] notes what each one reads.

mod code;
mod cycles;
mod instructions;
mod machine;
mod operations;
mod record;
mod result;

use crate::rules::{Attribute, AttributeId, Rules};
use crate::tree::{NO_KIND, Tree};
use crate::values::{Heap, Value};
use code::{Code, Site, Translator};
use instructions::Instruction;
use machine::{Frame, Registers};
use record::Recorder;
pub use record::{Origin, RecordedInstance};
pub use result::{Evaluation, FailedCheck, Fault, Instance, Wording};
use result::{KNOWN, UNKNOWN};

/// The functions and the types of a [`Signature`](crate::signature::Signature).
pub trait Host {
    /// `function` is an index into the signature's functions.
    fn call(&mut self, function: usize, arguments: &[Value], heap: &mut Heap) -> Value;

    /// Writes a node, or a value of one of the host's types.
    fn spell(&self, ty: &str, value: Value, tree: &Tree) -> String;
}

/// The places in a production: the head, and at most seven fields.
const PLACES: usize = 8;
/// The code starts with a `Stop`, so no routine has this address.
const UNTRANSLATED: u32 = 0;

pub struct Evaluator<'a> {
    rules: &'a Rules,
    host: &'a mut dyn Host,
    result: Evaluation,
    code: Code,
    /// The address of the routine for each attribute and [`Site`].
    routines: Vec<u32>,
    frames: Vec<Frame>,
    stack: Vec<Value>,
    recorder: Option<Recorder>,
}

impl Attribute {
    pub fn has_default(&self) -> bool {
        self.default.is_some()
    }

    pub(crate) fn default_value(&self, heap: &mut Heap) -> Value {
        self.default.as_ref().map_or(Value::ZERO, |default| default.value(heap))
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(rules: &'a Rules, tree: Tree, mut heap: Heap, host: &'a mut dyn Host) -> Self {
        let (attributes, kinds) = (&rules.attributes, rules.signature.kinds);
        assert!(
            kinds.len() <= usize::from(NO_KIND) && kinds.iter().all(|it| it.fields.len() < PLACES)
        );
        let mut slots = vec![UNKNOWN; attributes.len() * tree.nodes.len()];
        for (absent, attribute) in slots.iter_mut().step_by(tree.nodes.len()).zip(attributes) {
            *absent = attribute.default_value(&mut heap).0 + KNOWN;
        }
        let (failures, cycles, fault, record, frames, stack, recorder) = Default::default();
        let result = Evaluation { tree, heap, slots, failures, cycles, fault, record };
        let (mut code, routines) =
            (Code::default(), vec![UNTRANSLATED; kinds.len() * PLACES * 2 * attributes.len()]);
        code.instructions.push(Instruction::Stop);
        Evaluator { rules, host, result, code, routines, frames, stack, recorder }
    }

    /// Records the dependencies from now on.
    pub fn record(&mut self) {
        self.recorder = Some(Recorder::default());
    }

    /// Gives an instance a value in place of its equation's, to see what depends on it.
    pub fn assume(&mut self, instance: Instance, value: Value) {
        self.write::<true>(instance, value, Origin::Intrinsic);
    }

    /// Runs the checks of each node in preorder, and demands those of the attributes that it has.
    pub fn check(&mut self, wanted: &[AttributeId]) {
        self.visit(|translator| translator.checks(wanted));
    }

    /// Demands these attributes of every node that has them.
    pub fn demand(&mut self, wanted: &[AttributeId]) {
        self.visit(|translator| translator.demands(wanted));
    }

    /// The result so far.
    pub fn result(&self) -> &Evaluation {
        &self.result
    }

    pub fn finish(self) -> Evaluation {
        let record = self.recorder.map(|recorder| recorder.instances).unwrap_or_default();
        Evaluation { record, ..self.result }
    }

    fn visit(&mut self, translate: impl Fn(Translator)) {
        let mut routines = [[UNTRANSLATED; 2]; NO_KIND as usize];
        for index in 0..self.result.tree.preorder().len() {
            if self.result.fault.is_some() {
                return;
            }
            let this = self.result.tree.preorder()[index];
            let node = self.result.tree.nodes[this.index()];
            let routine = &mut routines[usize::from(node.kind)][usize::from(node.is_library)];
            if *routine == UNTRANSLATED {
                *routine = self.code.instructions.len() as u32;
                let site =
                    Site { kind: node.kind.into(), field: None, in_library: node.is_library };
                translate(Translator::new(self.rules, site, &mut self.result.heap, &mut self.code));
            }
            let start = Registers { counter: *routine, this, position: 0 };
            match self.recorder {
                Some(_) => self.run::<true>(start),
                None => self.run::<false>(start),
            }
            if self.result.heap.is_full() {
                self.result.fault.get_or_insert(Fault::TooLarge(this));
            }
        }
    }
}
