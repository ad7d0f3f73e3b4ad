//! Lowers `print`, `println`, `eprint` and `eprintln`. The type of each argument selects the
//! run-time routine that writes it.

use ublc_backend::ir::{IrOp, PrintFormat, PrintStream, Service, Size, Value};
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::sites::PointerUse;
use crate::semantics::{Builtin, Meaning, Type, TypeShape};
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
            return self.print_as(PrintFormat::Text, &[text], stream);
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
            for word in self.words(self.ast[arguments][0]) {
                match (how, self.b.act.size(word)) {
                    (Builtin::Chr, _) => _ = self.b.add(IrOp::Output(stream.port()), &[word], None),
                    (_, Size::Byte) => self.print_as(PrintFormat::HexByte, &[word], stream),
                    (_, Size::Short) => self.print_as(PrintFormat::HexShort, &[word], stream),
                }
            }
            return;
        }
        if let Type::Enum(_) = self.type_of(node) {
            return self.print_member(node, stream);
        }
        let (words, is_signed) = (self.words(node), self.is_signed(node));
        match self.type_of(node) {
            Type::Bool => self.print_as(PrintFormat::Bool, &words, stream),
            Type::Pointer(_) | Type::Array { .. } => {
                let text = self.check_not_null(words[0], [node; 2], PointerUse::Read);
                let text = self.check_access(text, [node; 2], ProbeAction::ReadText);
                self.print_as(PrintFormat::Text, &[text], stream)
            }
            Type::Slice(_) => {
                self.check_bytes(&words, node);
                self.print_as(PrintFormat::Bytes, &words, stream)
            }
            _ if words.len() == 2 => {
                let format =
                    if is_signed { PrintFormat::WideSigned } else { PrintFormat::WideUnsigned };
                self.print_as(format, &words, stream);
            }
            _ => {
                let value = self.b.resize(words[0], Size::Short, is_signed);
                let format = if is_signed { PrintFormat::Signed } else { PrintFormat::Unsigned };
                self.print_as(format, &[value], stream);
            }
        }
    }

    /// The names are stored in the order of their numbers. A number with no member has an empty name.
    fn print_member(&mut self, node: NodeId, stream: PrintStream) {
        let TypeShape::Enum(_, members) = self.shape(self.analysis.type_of(node)) else {
            unreachable!("an enum")
        };
        let mut names =
            vec![""; members.iter().map(|member| usize::from(member.1) + 1).max().unwrap_or(0)];
        members.iter().for_each(|(name, number)| names[usize::from(*number)] = name);
        if let Some(name) = self.analysis.value(node).and_then(|number| names.get(number as usize))
        {
            return self.print_text(name.as_bytes(), stream);
        }
        let texts = self.text(names.join("\0").as_bytes(), self.b.span);
        let operands = [self.b.act.literal(texts, Size::Short), self.value(node)];
        self.print_as(PrintFormat::NthText, &operands, stream);
    }

    fn print_as(&mut self, format: PrintFormat, operands: &[Value], stream: PrintStream) {
        self.b.add(IrOp::Service(Service::Print(format, stream)), operands, None);
    }
}
