//! Compile-time evaluation: replaces a call whose arguments are all constants with its result.
//!
//! ```text
//! t1 = call gcd(1071, 462)     =>     print(21)
//! print(t1)
//! ```
//!
//! An interpreter runs the callee's graph. It gives up at the first instruction that depends on the
//! running program or has an effect on it, and the call then stays.
//!
//! `ublc show cfg --after evaluate` shows the result.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use ublc_uxn::monitor::ProbeAction;

use super::splice::matches_signature;
use super::substitution::Substitution;
use crate::ir::{Act, ActId, AddressedObject, Binary, BlockId, DataId, DataKind, ENTRY, Exit};
use crate::ir::{IrOp, Literal, Program, Service, Size, SlotId, Value};

/// The most steps for one call. They take about as long as compiling thirty lines does, so a call
/// that needs more is left for the running program.
const STEPS_PER_CALL: usize = 4_000;
/// The most steps for a whole program. This arbitrary bound keeps many long calls from making the
/// compiler slow.
const STEPS_PER_PROGRAM: usize = 400_000;
/// Evaluation stops well inside the 48 active calls that the language allows, so that it does not
/// hide a stack overflow.
const MOST_CALLS: usize = 24;

/// A number, or an address that is not known until the ROM is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Constant {
    base: Base,
    offset: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Zero,
    Data(DataId),
    /// A local of the call that has this serial number.
    Local(usize, SlotId),
}

type Constants = SmallVec<[Constant; 4]>;

impl Constant {
    fn number(offset: u16) -> Constant {
        Constant { base: Base::Zero, offset }
    }

    fn of(literal: Literal, call: Option<usize>) -> Option<Constant> {
        let (base, offset) = match literal {
            Literal::Number(number) => (Base::Zero, number),
            Literal::Address(AddressedObject::Data(id), offset) => (Base::Data(id), offset),
            Literal::Address(AddressedObject::Slot(id), offset) => (Base::Local(call?, id), offset),
            Literal::Address(AddressedObject::Act(_), _) => return None,
        };
        Some(Constant { base, offset })
    }

    fn as_number(self) -> Option<u16> {
        (self.base == Base::Zero).then_some(self.offset)
    }

    fn plus(self, number: u16) -> Constant {
        Constant { offset: self.offset.wrapping_add(number), ..self }
    }
}

/// Remembers each call that it has tried, for all the acts of a program.
#[derive(Default)]
pub struct Evaluator {
    steps: usize,
    results: FxHashMap<(ActId, Constants), Option<SmallVec<[u16; 2]>>>,
}

impl Evaluator {
    /// Returns whether anything changed.
    pub fn run(&mut self, program: &mut Program, id: ActId) -> bool {
        let (mut substitution, mut changed) = (Substitution::default(), false);
        for block in program.acts[id].blocks.indices() {
            let mut dropped = Vec::new();
            for index in 0..program.acts[id][block].body.len() {
                let numbers = self.evaluate(program, (id, block, index), &substitution);
                let (Some(numbers), act) = (numbers, &mut program.acts[id]) else { continue };
                for (result, number) in act.results(block, index).into_iter().zip(numbers) {
                    substitution.replace(result, act.number(number, act.size(result)));
                    dropped.push(result);
                }
            }
            changed |= !dropped.is_empty();
            let mut dropped = dropped.into_iter().peekable();
            program.acts[id][block].body.retain(|value| dropped.next_if_eq(value).is_none());
        }
        substitution.apply(&mut program.acts[id]);
        changed
    }

    fn evaluate(
        &mut self,
        program: &Program,
        (id, block, index): (ActId, BlockId, usize),
        substitution: &Substitution,
    ) -> Option<SmallVec<[u16; 2]>> {
        let act = &program.acts[id];
        let call = &act[act[block].body[index]];
        let (IrOp::Call(callee), Some(_)) = (call.op, call.size) else { return None };
        let constant = |&it: &Value| Constant::of(act.as_literal(substitution.resolve(it))?, None);
        let arguments: Constants = call.operands.iter().map(constant).collect::<Option<_>>()?;
        if self.steps >= STEPS_PER_PROGRAM
            || !matches_signature(act, block, index, &program.acts[callee])
        {
            return None;
        }
        let result = self.results.entry((callee, arguments.clone())).or_insert_with(|| {
            let (steps, calls, locals) = Default::default();
            let mut interpreter = Interpreter { program, steps, calls, locals };
            let results = interpreter.call(callee, arguments, 0);
            self.steps += interpreter.steps;
            results?.into_iter().map(Constant::as_number).collect()
        });
        result.clone()
    }
}

/// Each method returns `None` to give up.
struct Interpreter<'a> {
    program: &'a Program,
    steps: usize,
    calls: usize,
    /// The bytes that have been written to locals.
    locals: FxHashMap<Constant, u8>,
}

/// The values of one call.
struct Activation<'a> {
    act: &'a Act,
    serial: usize,
    values: IndexVec<Value, Constant>,
}

impl Activation<'_> {
    fn get(&self, values: &[Value]) -> Option<Constants> {
        let get = |&value: &Value| match self.act.as_literal(value) {
            Some(literal) => Constant::of(literal, Some(self.serial)),
            None => Some(self.values[value]),
        };
        values.iter().map(get).collect()
    }

    fn set(&mut self, values: &[Value], constants: Constants) {
        values.iter().zip(constants).for_each(|(&value, constant)| self.values[value] = constant);
    }
}

impl Interpreter<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps += steps;
        (self.steps <= STEPS_PER_CALL).then_some(())
    }

    fn call(&mut self, id: ActId, mut arguments: Constants, depth: usize) -> Option<Constants> {
        /// Making the table of values takes about one step for this many of them.
        const VALUES_PER_STEP: usize = 64;
        let act = &self.program.acts[id];
        self.spend(act.values.len() / VALUES_PER_STEP).filter(|_| depth < MOST_CALLS)?;
        self.calls += 1;
        let values = act.value_table(Constant::number(0));
        let (mut activation, mut block) = (Activation { act, serial: self.calls, values }, ENTRY);
        loop {
            self.spend(act[block].body.len() + 1)?;
            activation.set(&act[block].parameters, arguments);
            for (index, &value) in act[block].body.iter().enumerate() {
                let operands = activation.get(&act[value].operands)?;
                match act[value].op {
                    IrOp::SecondResult => {}
                    IrOp::Call(callee) => {
                        matches_signature(act, block, index, &self.program.acts[callee])
                            .then_some(())?;
                        let results = self.call(callee, operands, depth + 1)?;
                        activation.set(&act.results(block, index), results);
                    }
                    _ => activation.values[value] = self.step(act, value, &operands)?,
                }
            }
            let operands = activation.get(act[block].exit.operands())?;
            let edge = match &act[block].exit {
                Exit::Jump(edge) => edge,
                Exit::Branch(_, edges) => &edges[usize::from(operands[0].as_number()? == 0)],
                Exit::Return(_) => return Some(operands),
                Exit::Table(..) | Exit::Stop | Exit::Unreachable => return None,
            };
            (block, arguments) = (edge.target, activation.get(&edge.arguments)?);
        }
    }

    /// Runs an instruction that is not a call. One with no result gives any constant.
    fn step(&mut self, act: &Act, value: Value, operands: &[Constant]) -> Option<Constant> {
        let size_of_first = || act.size(act[value].operands[0]);
        let number = |index: usize| operands[index].as_number();
        Some(Constant::number(match act[value].op {
            IrOp::Binary(op) => return binary(op, size_of_first(), operands[0], operands[1]),
            IrOp::Not => u16::from(number(0)? == 0),
            IrOp::Widen => number(0)?,
            IrOp::Narrow => number(0)? & Size::Byte.mask(),
            IrOp::Load(_) => return self.load(operands[0], act.size(value)),
            IrOp::Store(_) => self.store(number(0)?, operands[1], size_of_first())?,
            IrOp::Service(Service::Clear) => {
                self.spend(number(1)?.into())?;
                (0..number(1)?)
                    .try_fold(0, |_, at| self.store(0, operands[0].plus(at), Size::Byte))?
            }
            IrOp::Service(Service::Copy) => {
                self.spend(number(2)?.into())?;
                (0..number(2)?).try_fold(0, |_, at| {
                    let byte = self.load(operands[0].plus(at), Size::Byte)?.as_number()?;
                    self.store(byte, operands[1].plus(at), Size::Byte)
                })?
            }
            // A check that would fail is left for the running program to report.
            IrOp::Probe(id) => match self.program.statics.probes[id].action {
                ProbeAction::Below(limit) => number(0).filter(|&it| it < limit)?,
                ProbeAction::NotZero | ProbeAction::NotNull => {
                    (operands[0] != Constant::number(0)).then_some(0)?
                }
                ProbeAction::Note | ProbeAction::Unwind(_) => 0,
                _ => return None,
            },
            _ => return None,
        }))
    }

    fn load(&self, address: Constant, size: Size) -> Option<Constant> {
        if let Base::Data(id) = address.base {
            let data = &self.program.statics.data[id];
            let is_inside = data.size.checked_sub(address.offset)? >= size.bytes();
            (data.kind != DataKind::Variable && is_inside).then_some(())?;
            return Constant::of(data.image.read(address.offset, size)?, None);
        }
        let mut bytes = (0..size.bytes()).map(|at| self.locals.get(&address.plus(at)));
        bytes
            .try_fold(0, |number, byte| Some(number << 8 | u16::from(*byte?)))
            .map(Constant::number)
    }

    fn store(&mut self, number: u16, address: Constant, size: Size) -> Option<u16> {
        let Base::Local(..) = address.base else { return None };
        for (at, byte) in (0..size.bytes()).rev().zip(number.to_le_bytes()) {
            self.locals.insert(address.plus(at), byte);
        }
        Some(number)
    }
}

/// An address can be moved by a number, and compared with another address in the same object.
fn binary(op: Binary, size: Size, a: Constant, b: Constant) -> Option<Constant> {
    let base = match (op, a.base, b.base) {
        (_, Base::Zero, Base::Zero) => Base::Zero,
        (Binary::Add | Binary::Subtract, base, Base::Zero) | (Binary::Add, Base::Zero, base) => {
            base
        }
        (Binary::Subtract | Binary::Equal | Binary::NotEqual, x, y) if x == y => Base::Zero,
        // An address that has wrapped to before its object's start has no known order.
        (Binary::Less | Binary::Greater, x, y) if x == y && a.offset.max(b.offset) < 0x100 => {
            Base::Zero
        }
        _ => return None,
    };
    Some(Constant { base, offset: op.apply(size, a.offset, b.offset) })
}
