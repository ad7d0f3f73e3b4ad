//! Generates the vectors (Uxn's event handlers), and the code that starts and ends a program.
//!
//! The machine starts a vector with no return address. So each vector is a wrapper that calls the
//! program's act and then stops. Some emulators keep running until the System's state port is set,
//! so a vector sets that port when there are no more events to wait for.
//!
//! ```text
//! on-reset: call main()
//!           port[0x0f] = 128
//! ```

use ublc_backend::ir::ports::{CONSOLE, CONSOLE_BYTE, CONSOLE_EVENT, STATE, WrittenPorts};
use ublc_backend::ir::{
    Act, ActId, AddressedObject, Binary, BlockId, CallGraph, ENTRY, Exit, IrOp, Linkage,
};
use ublc_backend::ir::{Size, Value};

use super::{ActBuilder, Lowerer};
use crate::semantics::types::VOID;

/// The value of the state port for exit status 0. Any other status is combined with it by OR.
pub const SUCCESS: u16 = 0x80;
/// The Console's event type at the end of input. The end of the command-line arguments has the same
/// type, but its byte is not zero.
const END_OF_INPUT: u16 = 4;

impl Lowerer<'_> {
    pub(super) fn vector_for(&mut self, callee: ActId, end_marker: Option<u16>) -> Act {
        let Act { name, span, .. } = &self.program.acts[callee];
        let vector = ActBuilder::new(Act::new(name.clone(), *span, Linkage::Vector));
        let interrupted = std::mem::replace(&mut self.b, vector);
        let (_, note) = self.noted_arguments((&[], VOID), None, Some(callee));
        self.b.add(IrOp::Call(callee), &[], None);
        self.unwind_call(note);
        let left = end_marker.map(|number| self.b.act.number(number, Size::Short));
        self.b.exit(Exit::Return(left.into_iter().collect()));
        std::mem::replace(&mut self.b, interrupted).finish()
    }

    /// The address to give to a vector port, so that `act` runs at each event.
    pub(super) fn vector(&mut self, act: ActId) -> Value {
        if !self.vectors.contains_key(&act) {
            let vector = self.vector_for(act, None);
            self.vectors.insert(act, self.program.acts.push(vector));
        }
        self.b.act.address(AddressedObject::Act(self.vectors[&act]), 0)
    }

    /// Adds the start and end code to the vectors, using what the whole program is now known to
    /// use. This happens before optimisation, so the program ends in the same way at every level.
    pub(super) fn start_and_end(&mut self) {
        let program = &mut self.program;
        let graph = CallGraph::from_roots(program, &[]);
        let entry = &mut program.acts[program.entry];
        for &act in self.before_main.iter().filter(|&&act| graph.uses_act[act]) {
            let call = entry.create(IrOp::Call(act), &[], None, entry.span);
            entry[ENTRY].body.insert(0, call);
        }
        let ports = WrittenPorts::of(program, &graph);
        program.vectors = ports.vectors().collect();
        let lasting = ports.lasting_vectors(&program.acts[program.main]);
        let can_be_idle = !ports.draws_or_plays() && lasting.iter().all(|&port| port == CONSOLE);
        for (id, act) in program.acts.iter_mut_enumerated() {
            clear_at_exits(act, &program.vectors);
            let awaits_input = id == program.entry && !lasting.is_empty();
            if act.linkage == Linkage::Vector && can_be_idle && !awaits_input {
                *act = halting_when_idle(act.clone(), &ports, &lasting);
            }
        }
    }
}

/// Clears the vectors before each exit, because some emulators keep running them after the state is
/// set.
fn clear_at_exits(act: &mut Act, vectors: &[u8]) {
    for block in act.blocks.indices() {
        if let (Exit::Stop, Some(&last)) = (&act[block].exit, act[block].body.last())
            && act[last].op == IrOp::Output(STATE)
        {
            for &port in vectors {
                let (null, at) = (act.number(0, Size::Short), act[block].body.len() - 1);
                let clear = act.create(IrOp::Output(port), &[null], None, act[last].span);
                act[block].body.insert(at, clear);
            }
        }
    }
}

/// Appends code that halts the machine if no vector is set, or if only the Console's vector is set
/// and the input has ended.
fn halting_when_idle(vector: Act, ports: &WrittenPorts, lasting: &[u8]) -> Act {
    let mut b = ActBuilder::new(vector);
    let name = b.construct("halt");
    let [idle, waiting] = ["now", "later"].map(|part| b.block(name, part));
    let read = |b: &mut ActBuilder, port: u8, size: Size| b.add(IrOp::Input(port), &[], Some(size));
    let leave_if = |b: &mut ActBuilder, value: Value, op: Binary, target: BlockId| {
        let (holds, next) = (b.with_number(op, value, 0), b.block(name, "test"));
        b.branch(holds, target, next);
        b.begin(next);
    };
    for port in ports.vectors().filter(|&port| port != CONSOLE) {
        let vector = read(&mut b, port, Size::Short);
        leave_if(&mut b, vector, Binary::NotEqual, waiting);
    }
    if ports.vectors().any(|port| port == CONSOLE) {
        if !lasting.contains(&CONSOLE) {
            let vector = read(&mut b, CONSOLE, Size::Short);
            leave_if(&mut b, vector, Binary::Equal, idle);
        }
        let event = read(&mut b, CONSOLE_EVENT, Size::Byte);
        let is_end = b.with_number(Binary::Equal, event, END_OF_INPUT);
        let byte = read(&mut b, CONSOLE_BYTE, Size::Byte);
        // One comparison asks whether the flag is 1 and the byte is 0.
        let has_ended = b.add(IrOp::Binary(Binary::Greater), &[is_end, byte], Some(Size::Byte));
        b.branch(has_ended, idle, waiting);
        b.begin(idle);
    }
    // A status that the program has written to the port is kept.
    let status = match ports.has(STATE) {
        true => read(&mut b, STATE, Size::Byte),
        false => b.act.number(0, Size::Byte),
    };
    let state = b.with_number(Binary::Or, status, SUCCESS);
    b.add(IrOp::Output(STATE), &[state], None);
    if ports.vectors().next().is_some() {
        b.enter(waiting);
    }
    b.exit(Exit::Return(Default::default()));
    b.finish()
}
