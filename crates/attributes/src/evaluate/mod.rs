//! Evaluates attributes on demand. No order is planned: an equation runs when something reads its
//! instance, and the value is kept.
//!
//! A read of an unknown instance saves the machine's registers in a [`Frame`], and starts the routine of
//! that instance. When the routine returns, the read is tried again. The frames are in a vector, so a
//! long chain of dependencies does not use the host's stack.

mod code;
mod cycles;
mod operations;
mod record;
mod result;

use ublc_source::wording::{LONGEST_MESSAGE, clipped};

use crate::notation::AttributeKind;
use crate::rules::terms::Complaint;
use crate::rules::{Attribute, AttributeId, Rules};
use crate::tree::{NO_KIND, Tree};
use crate::values::{Heap, Value};
use code::{Instruction, Site, Translator};
use record::Recorder;
pub use record::{Origin, RecordedInstance};
pub use result::{Evaluation, FailedCheck, Fault, Instance, Wording};
use result::{KNOWN, UNDER_WAY, UNKNOWN};

/// The functions and the types of a [`Signature`](crate::signature::Signature).
pub trait Host {
    /// `function` is an index into the signature's functions.
    fn call(&mut self, function: usize, arguments: &[Value], heap: &mut Heap) -> Value;

    /// Writes a node, or a value of one of the host's types.
    fn spell(&self, ty: &str, value: Value, tree: &Tree) -> String;
}

#[derive(Clone, Copy)]
struct Registers {
    counter: u32,
    accumulator: Value,
    /// The head of the production. For an inherited attribute, it is the node's parent.
    this: Value,
    position: u32,
}

/// A routine that waits for an instance.
#[derive(Clone, Copy)]
struct Frame {
    registers: Registers,
    awaited: Instance,
    /// The height of the stack.
    stack: u32,
}

/// The places in a production: the head, and at most seven fields.
const PLACES: usize = 8;
/// The code starts with a `Stop`, so no routine has this address.
const UNTRANSLATED: u32 = 0;

pub struct Evaluator<'a> {
    rules: &'a Rules,
    host: &'a mut dyn Host,
    result: Evaluation,
    code: Vec<Instruction>,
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
        let (code, routines) = (vec![Instruction::Stop], Vec::new());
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
                *routine = self.code.len() as u32;
                let site =
                    Site { kind: node.kind.into(), field: None, in_library: node.is_library };
                translate(Translator::new(self.rules, site, &mut self.result.heap, &mut self.code));
            }
            let start =
                Registers { counter: *routine, accumulator: Value::ZERO, this, position: 0 };
            match self.recorder {
                Some(_) => self.run::<true>(start),
                None => self.run::<false>(start),
            }
            if self.result.heap.is_full() {
                self.result.fault.get_or_insert(Fault::TooLarge(this));
            }
        }
    }

    /// The machine. It is compiled twice, so that a run that records nothing pays nothing for it.
    fn run<const RECORDS: bool>(&mut self, mut r: Registers) {
        use Instruction::*;
        /// Gives the value of an instance. If it is not known yet, the machine goes on with its routine.
        macro_rules! read {
            ($node:expr, $attribute:expr) => {{
                let instance = Instance { node: $node, attribute: $attribute };
                let state = self.result.slots[self.result.slot(instance)];
                if state < KNOWN {
                    r.counter -= 1;
                    r = self.start::<RECORDS>(instance, state, r);
                    continue;
                }
                if RECORDS && let Some(recorder) = &mut self.recorder {
                    recorder.read(instance);
                }
                Value(state - KNOWN)
            }};
        }
        macro_rules! jump_if {
            ($condition:expr, $target:expr) => {
                if $condition {
                    r.counter = $target;
                }
            };
        }
        loop {
            let instruction = self.code[r.counter as usize];
            r.counter += 1;
            match instruction {
                Load(value) => r.accumulator = value,
                This => r.accumulator = r.this,
                Position => r.accumulator = self.result.heap.add_integer(Some(r.position.into())),
                Field(field) => r.accumulator = self.result.tree.field(r.this, field),
                Children => r.accumulator = self.children(r.this),
                Push => self.stack.push(r.accumulator),
                ReadThis(attribute) => r.accumulator = read!(r.this, attribute),
                ReadField(field, attribute) => {
                    r.accumulator = read!(self.result.tree.field(r.this, field), attribute);
                }
                Read(attribute) => r.accumulator = read!(r.accumulator, attribute),
                Gather(attribute) => {
                    let first = self.stack.len() - r.accumulator.index();
                    let nodes = self.result.heap.list(self.stack[first - 1]);
                    if let Some(&node) = nodes.get(r.accumulator.index()) {
                        let value = read!(node, attribute);
                        self.stack.push(value);
                        (r.accumulator.0, r.counter) = (r.accumulator.0 + 1, r.counter - 1);
                    } else {
                        r.accumulator = self.result.heap.make_list(&self.stack[first..]);
                        self.stack.truncate(first - 1);
                    }
                }
                Unary(unary) => r.accumulator = self.unary(unary, r.accumulator),
                Binary(binary) => {
                    let (left, heap) =
                        (self.stack.pop().unwrap_or_default(), &mut self.result.heap);
                    r.accumulator = operations::binary(binary, left, r.accumulator, heap);
                }
                Call { function, arguments } => {
                    let first = self.stack.len() - usize::from(arguments);
                    let (arguments, heap) = (&self.stack[first..], &mut self.result.heap);
                    r.accumulator = self.host.call(function.into(), arguments, heap);
                    self.stack.truncate(first);
                }
                Jump(target) => r.counter = target,
                JumpIfAmong { set, when, target } => {
                    let is_among = set.checked_shr(r.accumulator.0).is_some_and(|it| it & 1 == 1);
                    jump_if!(is_among == when, target);
                }
                JumpIfIs { value, when, target } => {
                    jump_if!((r.accumulator == value) == when, target)
                }
                JumpIfEqual { when, target } => {
                    jump_if!((self.stack.pop() == Some(r.accumulator)) == when, target);
                }
                FirstPosition => r.position = 0,
                JumpIfPastEnd(target) => {
                    jump_if!(
                        r.position as usize >= self.result.heap.list(r.accumulator).len(),
                        target
                    );
                }
                NextPosition(target) => (r.position, r.counter) = (r.position + 1, target),
                Fail { check, complaint, arguments } => {
                    let wording = self.wording(complaint, arguments.into());
                    self.result.failures.push(FailedCheck { node: r.this, check, wording });
                }
                Return(origin) => {
                    let frame = self.frames.pop().expect("an instance has a reader");
                    self.write::<RECORDS>(frame.awaited, r.accumulator, origin);
                    r = frame.registers;
                }
                Stop => return,
            }
        }
    }

    /// Returns the registers with which to go on, when `reader` needs an instance that is not known.
    #[inline(always)]
    fn start<const RECORDS: bool>(
        &mut self,
        needed: Instance,
        state: u32,
        reader: Registers,
    ) -> Registers {
        if state == UNDER_WAY {
            return self.break_cycle(needed, reader.counter).registers;
        }
        let (nodes, attribute) =
            (&self.result.tree.nodes, &self.rules.attributes[needed.attribute]);
        let (node, slot) = (nodes[needed.node.index()], self.result.slot(needed));
        let (this, kind, place) = match attribute.kind {
            AttributeKind::Inherited => {
                (node.parent, nodes[node.parent.index()].kind, node.field + 1)
            }
            _ => (needed.node, node.kind, 0),
        };
        let has_it = attribute.nodes.contains(node.kind.into());
        if !has_it || kind == NO_KIND {
            // A root has no parent to define what it inherits.
            self.take_default(needed, has_it);
            return reader;
        }
        let site =
            (usize::from(kind) * PLACES + usize::from(place)) * 2 + usize::from(node.is_library);
        let index = site * self.rules.attributes.len() + needed.attribute.index();
        let counter = match self.routines.get(index) {
            Some(&known) if known != UNTRANSLATED => known,
            _ => {
                let field = usize::from(place).checked_sub(1);
                let site = Site { kind: kind.into(), field, in_library: node.is_library };
                self.translate(index, site, needed.attribute)
            }
        };
        self.result.slots[slot] = UNDER_WAY;
        self.frames.push(Frame {
            registers: reader,
            awaited: needed,
            stack: self.stack.len() as u32,
        });
        if RECORDS && let Some(recorder) = &mut self.recorder {
            recorder.begin();
        }
        Registers { counter, accumulator: Value::ZERO, this, position: node.position }
    }

    #[cold]
    fn translate(&mut self, index: usize, site: Site, attribute: AttributeId) -> u32 {
        if self.routines.is_empty() {
            let sites = self.rules.signature.kinds.len() * PLACES * 2;
            self.routines = vec![UNTRANSLATED; sites * self.rules.attributes.len()];
        }
        self.routines[index] = self.code.len() as u32;
        Translator::new(self.rules, site, &mut self.result.heap, &mut self.code)
            .attribute(attribute);
        self.routines[index]
    }

    fn take_default(&mut self, instance: Instance, is_recorded: bool) {
        let default = self.result.get(Value::ZERO, instance.attribute).unwrap_or_default();
        self.write::<false>(instance, default, Origin::Default);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| is_recorded) {
            recorder.begin();
            recorder.finish(instance, default, Origin::Default);
        }
    }

    #[inline]
    fn write<const RECORDS: bool>(&mut self, instance: Instance, value: Value, origin: Origin) {
        let slot = self.result.slot(instance);
        self.result.slots[slot] = value.0 + KNOWN;
        if RECORDS && let Some(recorder) = &mut self.recorder {
            recorder.finish(instance, value, origin);
        }
    }

    fn children(&mut self, node: Value) -> Value {
        let children = self.result.tree.children(node, self.rules.signature, &self.result.heap);
        self.result.heap.make_list(&children)
    }

    #[cold]
    fn wording(&mut self, complaint: Complaint, count: usize) -> Wording {
        let arguments = self.stack.split_off(self.stack.len() - count);
        let Complaint::Message(message) = complaint else {
            let (heap, is_error) = (&mut self.result.heap, matches!(complaint, Complaint::Error));
            let text = clipped(heap.text(arguments[0]), LONGEST_MESSAGE);
            heap.spend(text.len());
            return Wording::Text { text, place: arguments[1], is_error };
        };
        Wording::Message(message.into(), arguments)
    }
}
