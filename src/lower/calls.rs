//! Lowers calls of the program's acts and of the built-in acts.

use ublc_backend::ir::ports::STATE;
use ublc_backend::ir::{
    AddressedObject, Binary, DataKind, Exit, IrOp, MAX_ARGUMENT_BYTES, Service, Size,
};
use ublc_backend::ir::{Operands, PrintStream, Value};

use super::sites::PointerUse;
use super::vectors::SUCCESS;
use super::{Binding, Lowerer};
use crate::semantics::types::NEVER;
use crate::semantics::{Builtin, Meaning, TypeId};
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    /// Returns the words of the call's result. An aggregate result is dropped.
    pub(super) fn call(&mut self, node: NodeId) -> Operands {
        if self.is_aggregate(node) {
            self.temporary(node);
            return Operands::new();
        }
        self.call_with_arguments(node, None).0
    }

    /// Lowers a call that writes its aggregate result to `address`.
    pub(super) fn call_into(&mut self, node: NodeId, address: Value) {
        self.within(node, |this| this.call_with_arguments(node, Some(address)));
    }

    /// Lowers a call that is a condition, and notes its arguments for the report of an assertion.
    pub(super) fn call_in_assertion(&mut self, node: NodeId) -> Value {
        let Node::Call { callee, arguments } = self.ast[node] else { unreachable!("a call") };
        let (result, values) = self.call_with_arguments(node, None);
        for (position, (words, &argument)) in values.iter().zip(&self.ast[arguments]).enumerate() {
            self.note_operand(
                words,
                argument,
                self.analysis.types.parameter(self.analysis.type_of(callee), position),
            );
        }
        result[0]
    }

    fn call_with_arguments(
        &mut self,
        node: NodeId,
        destination: Option<Value>,
    ) -> (Operands, Vec<Operands>) {
        let Node::Call { callee, arguments } = self.ast[node] else { unreachable!("a call") };
        let arguments = &self.ast[arguments];
        let (act, address) = match (self.analysis.meaning(callee), self.binding(callee)) {
            (Meaning::Builtin(builtin), _) => {
                return (self.builtin(builtin, arguments).into_iter().collect(), Vec::new());
            }
            (_, Some(Binding::Object(AddressedObject::Act(act)))) => (Some(act), None),
            _ => {
                let address = self.value(callee);
                (None, Some(self.check_not_null(address, [callee, node], PointerUse::Call)))
            }
        };
        let signature = self.analysis.type_of(callee);
        let (values, first_note) =
            self.noted_arguments((arguments, signature), Some(self.ast.span(node)), act);
        let mut operands =
            Vec::from_iter(destination.into_iter().chain(values.iter().flatten().copied()));
        let sizes: Vec<Size> = operands.iter().map(|&operand| self.b.act.size(operand)).collect();
        let in_memory = self.arguments_in_memory(&sizes);
        for (operand, (buffer, offset)) in operands.drain(..in_memory.len()).zip(in_memory) {
            self.b.store(operand, buffer, offset);
        }
        operands.extend(address);
        let ty = self.analysis.types.result(signature);
        let result = self.b.add_giving(
            act.map_or(IrOp::CallIndirect, IrOp::Call),
            &operands,
            self.result_sizes(ty),
        );
        match ty {
            NEVER => self.b.leave(Exit::Stop),
            _ => self.unwind_call(first_note),
        }
        (result, values)
    }

    /// The words that an act with this result leaves on the stack.
    pub(super) fn result_sizes(&self, result: TypeId) -> &'static [Size] {
        if self.analysis.types.is_aggregate(result) { &[] } else { self.sizes(result) }
    }

    /// Returns the memory locations of the first arguments, if there are too many for the stack.
    /// All calls share one buffer. That is safe because the caller fills it just before the call,
    /// and the callee reads it first.
    pub(super) fn arguments_in_memory(&mut self, sizes: &[Size]) -> Vec<(AddressedObject, u16)> {
        let total: usize = sizes.iter().map(|size| usize::from(size.bytes())).sum();
        let excess = total.saturating_sub(usize::from(MAX_ARGUMENT_BYTES));
        let (mut places, mut offset) = (Vec::new(), 0_u16);
        for size in sizes {
            if usize::from(offset) >= excess {
                break;
            }
            let buffer = self.argument_buffer.unwrap_or_else(|| {
                self.add_data("call-arguments".into(), DataKind::Variable, self.b.span, 0)
            });
            self.argument_buffer = Some(buffer);
            places.push((AddressedObject::Data(buffer), offset));
            offset = offset.saturating_add(size.bytes());
            let data = &mut self.program.statics.data[buffer];
            data.size = data.size.max(offset);
        }
        places
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[NodeId]) -> Option<Value> {
        match builtin {
            Builtin::Print => self.print(arguments, b"", PrintStream::Output),
            Builtin::Println => self.print(arguments, b"\n", PrintStream::Output),
            Builtin::Eprint => self.print(arguments, b"", PrintStream::Error),
            Builtin::Eprintln => self.print(arguments, b"\n", PrintStream::Error),
            Builtin::Putc => {
                let byte = self.value(arguments[0]);
                self.b.add(IrOp::Output(PrintStream::Output.port()), &[byte], None);
            }
            Builtin::Exit => {
                let status = self.value(arguments[0]);
                let state = self.b.with_number(Binary::Or, status, SUCCESS);
                self.b.add(IrOp::Output(STATE), &[state], None);
                self.b.leave(Exit::Stop);
            }
            Builtin::Getc => {
                return Some(self.b.add(IrOp::Service(Service::Getc), &[], Some(Size::Byte)));
            }
            Builtin::Eof => {
                return Some(self.b.add(IrOp::Service(Service::Eof), &[], Some(Size::Byte)));
            }
            Builtin::Len if self.analysis.refers(arguments[0]) => {
                return Some(self.words(arguments[0])[1]);
            }
            // Any other `len` is a constant, so it needs no code. `chr` and `hex` are lowered as part
            // of `print`.
            Builtin::Len | Builtin::Chr | Builtin::Hex => {}
        }
        None
    }
}
