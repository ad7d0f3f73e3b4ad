//! The machine that runs the routines.
//!
//! A read of an unknown instance saves the registers in a [`Frame`], and starts the routine of that
//! instance. When the routine returns, the reader goes on with the value. The frames are in a vector,
//! so a long chain of dependencies does not use the host's stack.

use ublc_source::wording::{LONGEST_MESSAGE, clipped};

use super::result::{KNOWN, UNDER_WAY};
use super::*;
use crate::notation::AttributeKind;
use crate::rules::terms::Complaint;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    pub counter: u32,
    /// The head of the production. For an inherited attribute, it is the node's parent.
    pub this: Value,
    pub position: u32,
}

/// A routine that waits for an instance.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub registers: Registers,
    pub awaited: Instance,
    /// The height of the stack.
    pub stack: u32,
}

#[inline(always)]
fn is_among(value: Value, set: u64) -> bool {
    set.checked_shr(value.0).is_some_and(|bits| bits & 1 == 1)
}

impl Evaluator<'_> {
    /// This is compiled twice, so that a run that records nothing pays nothing for it.
    pub(super) fn run<const RECORDS: bool>(&mut self, mut r: Registers) {
        use Instruction::*;
        let mut accumulator = Value::ZERO;
        /// Loads the value of an instance. If that is not known yet, the machine goes on elsewhere.
        macro_rules! read {
            ($node:expr, $attribute:expr) => {{
                let instance = Instance { node: $node, attribute: $attribute };
                let state = self.result.slots[self.result.slot(instance)];
                if state < KNOWN {
                    (r, accumulator) = self.start::<RECORDS>(instance, state, r);
                    continue;
                }
                if RECORDS && let Some(recorder) = &mut self.recorder {
                    recorder.read(instance);
                }
                accumulator = Value(state - KNOWN);
            }};
        }
        macro_rules! jump {
            ($distance:expr) => {
                r.counter = r.counter.wrapping_add_signed($distance)
            };
            ($distance:expr, if $condition:expr) => {
                if $condition {
                    jump!($distance);
                }
            };
        }
        loop {
            let instruction = &self.code.instructions[r.counter as usize];
            r.counter += 1;
            match *instruction {
                Load(value) => accumulator = value,
                This => accumulator = r.this,
                Position => accumulator = self.result.heap.add_integer(Some(r.position.into())),
                Field(field) => accumulator = self.result.tree.field(r.this, field),
                Children => accumulator = self.children(r.this),
                Push => self.stack.push(accumulator),
                ReadThis(attribute) => read!(r.this, attribute),
                ReadField(field, attribute) => {
                    read!(self.result.tree.field(r.this, field), attribute)
                }
                Read(attribute) => read!(accumulator, attribute),
                TestThis { attribute, set, when, distance } => {
                    read!(r.this, attribute);
                    if is_among(accumulator, set) == when { jump!(distance) } else { jump!(1) }
                }
                TestField { field, attribute, set, when, distance } => {
                    read!(self.result.tree.field(r.this, field), attribute);
                    if is_among(accumulator, set) == when { jump!(distance) } else { jump!(1) }
                }
                Unary(unary) => accumulator = self.unary(unary, accumulator),
                Binary(binary) => {
                    let left = self.stack.pop().unwrap_or_default();
                    accumulator =
                        operations::binary(binary, left, accumulator, &mut self.result.heap);
                }
                Call { function, arguments } => {
                    let first = self.stack.len() - usize::from(arguments);
                    accumulator = self.host.call(
                        function.into(),
                        &self.stack[first..],
                        &mut self.result.heap,
                    );
                    self.stack.truncate(first);
                }
                Jump(distance) => jump!(distance),
                JumpIfAmong { set, when, distance } => {
                    jump!(distance, if is_among(accumulator, set) == when)
                }
                JumpIfIs { value, when, distance } => {
                    jump!(distance, if (accumulator == value) == when)
                }
                JumpIfEqual { when, distance } => {
                    jump!(distance, if (self.stack.pop() == Some(accumulator)) == when)
                }
                NextNode(distance) => {
                    let is_done;
                    (accumulator, is_done) = self.next_node();
                    jump!(distance, if is_done);
                }
                KeepValue(distance) => {
                    let count = self.stack.pop().unwrap_or_default();
                    self.stack.extend([accumulator, Value(count.0 + 1)]);
                    jump!(distance);
                }
                FirstPosition => r.position = 0,
                JumpIfPastEnd(distance) => {
                    jump!(distance, if r.position as usize >= self.result.heap.list(accumulator).len());
                }
                NextPosition(distance) => {
                    r.position += 1;
                    jump!(distance);
                }
                Fail { check, complaint, arguments } => {
                    let wording = self.wording(complaint, arguments.into());
                    self.result.failures.push(FailedCheck { node: r.this, check, wording });
                }
                Return(origin) => r = self.leave::<RECORDS>(accumulator, origin),
                ReturnValue(value, origin) => {
                    (r, accumulator) = (self.leave::<RECORDS>(value, origin), value)
                }
                Stop => return,
            }
        }
    }

    /// `reader` needs an instance that is not known. Returns the registers and the accumulator with which
    /// to go on.
    #[inline(always)]
    fn start<const RECORDS: bool>(
        &mut self,
        needed: Instance,
        state: u32,
        reader: Registers,
    ) -> (Registers, Value) {
        if state == UNDER_WAY {
            return self.break_cycle(needed, reader.counter);
        }
        let (nodes, attribute) =
            (&self.result.tree.nodes, &self.rules.attributes[needed.attribute]);
        let (node, slot) = (&nodes[needed.node.index()], self.result.slot(needed));
        let (this, kind, place) = match attribute.kind {
            AttributeKind::Inherited => {
                (node.parent, nodes[node.parent.index()].kind, node.field + 1)
            }
            _ => (needed.node, node.kind, 0),
        };
        let has_it = attribute.nodes.contains(node.kind.into());
        // A root has no parent to define what it inherits.
        if !has_it || kind == NO_KIND {
            return (reader, self.take_default::<RECORDS>(needed, has_it));
        }
        let (position, in_library) = (node.position, node.is_library);
        let site = (usize::from(kind) * PLACES + usize::from(place)) * 2 + usize::from(in_library);
        let index = site * self.rules.attributes.len() + needed.attribute.index();
        if self.routines[index] == UNTRANSLATED {
            let site =
                Site { kind: kind.into(), field: usize::from(place).checked_sub(1), in_library };
            self.translate(index, site, needed.attribute);
        }
        let counter = self.routines[index];
        // Many routines only return a constant, and that needs no frame.
        if !RECORDS
            && let Instruction::ReturnValue(value, _) = self.code.instructions[counter as usize]
        {
            self.result.slots[slot] = value.0 + KNOWN;
            return (reader, value);
        }
        self.result.slots[slot] = UNDER_WAY;
        self.frames.push(Frame {
            registers: reader,
            awaited: needed,
            stack: self.stack.len() as u32,
        });
        if RECORDS && let Some(recorder) = &mut self.recorder {
            recorder.begin();
        }
        (Registers { counter, this, position }, Value::ZERO)
    }

    /// Ends the current routine, and returns the registers of its reader.
    #[inline(always)]
    pub(super) fn leave<const RECORDS: bool>(&mut self, value: Value, origin: Origin) -> Registers {
        let frame = self.frames.pop().expect("an instance has a reader");
        self.write::<RECORDS>(frame.awaited, value, origin);
        frame.registers
    }

    #[cold]
    fn translate(&mut self, index: usize, site: Site, attribute: AttributeId) {
        self.routines[index] = self.code.instructions.len() as u32;
        Translator::new(self.rules, site, &mut self.result.heap, &mut self.code)
            .attribute(attribute);
    }

    /// An attribute that the node does not have is no instance, so it is not recorded.
    #[inline]
    fn take_default<const RECORDS: bool>(&mut self, instance: Instance, has_it: bool) -> Value {
        let default = self.result.get(Value::ZERO, instance.attribute).unwrap_or_default();
        if RECORDS && has_it {
            self.recorder.iter_mut().for_each(Recorder::begin);
            self.write::<true>(instance, default, Origin::Default);
        } else if has_it {
            self.write::<false>(instance, default, Origin::Default);
        }
        default
    }

    #[inline(always)]
    pub(super) fn write<const RECORDS: bool>(
        &mut self,
        instance: Instance,
        value: Value,
        origin: Origin,
    ) {
        let slot = self.result.slot(instance);
        self.result.slots[slot] = value.0 + KNOWN;
        if RECORDS && let Some(recorder) = &mut self.recorder {
            recorder.finish(instance, value, origin);
            recorder.read(instance);
        }
    }

    /// Does the work of [`Instruction::NextNode`], and says whether the list is finished.
    fn next_node(&mut self) -> (Value, bool) {
        let (top, heap) = (self.stack.len() - 1, &mut self.result.heap);
        let count = self.stack[top].index();
        if let Some(&node) = heap.list(self.stack[top - count - 1]).get(count) {
            return (node, false);
        }
        let list = heap.make_list(&self.stack[top - count..top]);
        self.stack.truncate(top - count - 1);
        (list, true)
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
