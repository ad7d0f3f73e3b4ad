//! Lowers `print`, `println`, `eprint` and `eprintln`. The type of each argument selects the
//! run-time routine that writes it.

use ublc_backend::ir::{IrOp, PrintFormat, PrintStream, Service, Size, Value};
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::sites::PointerUse;
use crate::semantics::{Builtin, Meaning, Type};
use crate::syntax::ast::{Node, NodeId};

/// A text of up to this many bytes is written byte by byte. That takes no more space than a string
/// and a call.
const LONGEST_UNROLLED: usize = 2;

impl Lowerer<'_> {
    pub(super) fn print(&mut self, arguments: &[NodeId], ending: &[u8], stream: PrintStream) {
        // Adjacent string literals are joined.
        let mut pending = Vec::new();
        for &argument in arguments {
            if let Node::String(bytes) = self.ast[argument] {
                pending.extend(self.ast[bytes].iter().take_while(|&&byte| byte != 0));
            } else {
                self.print_text(&std::mem::take(&mut pending), stream);
                self.print_value(argument, stream);
            }
        }
        pending.extend(ending);
        self.print_text(&pending, stream);
    }

    fn print_text(&mut self, bytes: &[u8], stream: PrintStream) {
        if bytes.len() > LONGEST_UNROLLED {
            let text = self.text(bytes, self.b.span);
            let text = self.b.act.literal(text, Size::Short);
            return self.print_as(PrintFormat::Text, text, stream);
        }
        for &byte in bytes {
            let byte = self.b.act.number(byte.into(), Size::Byte);
            self.b.add(IrOp::Output(stream.port()), &[byte], None);
        }
    }

    fn print_value(&mut self, node: NodeId, stream: PrintStream) {
        if let Node::Call { callee, arguments } = self.ast[node]
            && let Meaning::Builtin(how @ (Builtin::Chr | Builtin::Hex)) =
                self.analysis.meaning(callee)
        {
            let value = self.value(self.ast[arguments][0]);
            return match (how, self.b.act.size(value)) {
                (Builtin::Chr, _) => _ = self.b.add(IrOp::Output(stream.port()), &[value], None),
                (_, Size::Byte) => self.print_as(PrintFormat::HexByte, value, stream),
                (_, Size::Short) => self.print_as(PrintFormat::HexShort, value, stream),
            };
        }
        let value = self.value(node);
        match self.type_of(node) {
            Type::Bool => self.print_as(PrintFormat::Bool, value, stream),
            Type::Pointer(_) | Type::Array { .. } => {
                let text = self.check_not_null(value, [node; 2], PointerUse::Read);
                let text = self.check_access(text, [node; 2], ProbeAction::ReadText);
                self.print_as(PrintFormat::Text, text, stream)
            }
            _ => {
                let is_signed = self.is_signed(node);
                let value = self.b.resize(value, Size::Short, is_signed);
                let format = if is_signed { PrintFormat::Signed } else { PrintFormat::Unsigned };
                self.print_as(format, value, stream);
            }
        }
    }

    fn print_as(&mut self, format: PrintFormat, value: Value, stream: PrintStream) {
        self.b.add(IrOp::Service(Service::Print(format, stream)), &[value], None);
    }
}
