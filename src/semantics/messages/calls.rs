//! Error messages for calls, including calls of the built-in acts.

use ublc_source::wording::counted;

use super::*;
use crate::semantics::builtin::Builtin;

impl MessageWriter<'_> {
    pub fn not_callable(&self, call: NodeId, callee: NodeId) -> Diagnostic {
        let (name, ty) = (self.quote(callee), self.actual(callee));
        let message = format!("cannot call {name}, which is {}", self.describe(ty));
        let error = self
            .declared_here(Diagnostic::error("not-callable", self.span(callee), message), callee);
        if Builtin::named(self.text(callee)).is_some() {
            return error.note(format!("that declaration hides the built-in act {name}"));
        }
        match self.ast[call] {
            Node::Call { arguments, .. }
                if self.types.is_array(ty) && self.ast[arguments].len() == 1 =>
            {
                error.help("an array is indexed with `[` and `]`")
            }
            _ => error,
        }
    }

    pub fn argument_count(&self, call: NodeId, arity: i64) -> Diagnostic {
        let Node::Call { callee, .. } = self.ast[call] else {
            unreachable!("only a call has arguments")
        };
        let (arguments, arity) = (self.listed(call), arity as usize);
        let (name, given) = (self.quote(callee), arguments.len());
        let message = format!("{name} takes {}, but is given {given}", counted(arity, "argument"));
        let (span, label) = match arguments.get(arity..) {
            Some([first, .., last]) => {
                (self.span(*first).hull(self.span(*last)), "too many".into())
            }
            Some([extra]) => (self.span(*extra), "one too many".into()),
            _ => (self.closing(call), format!("needs {} more", arity - given)),
        };
        let error = Diagnostic::error("argument-count", span, message).label(label);
        match self.declaration_node(callee) {
            Some(Node::Act { name, parameters, .. }) => {
                let last = self.ast[parameters].last().map_or(name, |&last| last);
                error.related(self.span(name).hull(self.span(last)), "declared here")
            }
            _ => error,
        }
    }

    pub fn no_result(&self, call: NodeId, callee: NodeId) -> Diagnostic {
        let message = format!("{} has no result to use", self.quote(callee));
        let error = Diagnostic::error("no-result", self.span(call), message)
            .label("a value is needed here");
        if self.expected(call) == self.actual(callee) && self.actual(callee) != ERROR {
            let advice = "to pass the act itself, remove the parentheses and arguments";
            return error.fix(advice, self.replace(call, self.text(callee)));
        }
        match self.declaration_node(callee) {
            Some(Node::Act { result: Some(result), .. }) => {
                error.related(self.span(result), "it never returns")
            }
            Some(Node::Act { name, .. }) => error.related(self.span(name), "declared with no `->`"),
            _ => error,
        }
    }

    pub fn len_of_other(&self, argument: NodeId) -> Diagnostic {
        let ty = self.actual(argument);
        let found = if ty == ERROR { noun(self.kind(argument)).into() } else { self.describe(ty) };
        let message = format!("`len` takes an array, a slice or an enum, not {found}");
        let error = Diagnostic::error("len-of-other", self.span(argument), message);
        match self.types.target(ty) {
            ERROR => error,
            target if self.types.is_array(target) => {
                error.fix("measure what it points to", self.surround(argument, "*", ""))
            }
            _ => {
                error.note("a pointer does not know its length, and a string ends at its zero byte")
            }
        }
    }

    pub fn format_outside_print(&self, call: NodeId, callee: NodeId) -> Diagnostic {
        let message = format!("{} can only be an argument of a printing act", self.quote(callee));
        Diagnostic::error("format-outside-print", self.span(call), message).note(
            match self.kind(callee) {
                SymbolKind::Builtin(Builtin::Chr) => {
                    "a character is already a `u8`; `print(chr(c))` writes it as a letter"
                }
                _ => "it makes no string; `print(hex(n))` writes `n` in hexadecimal",
            },
        )
    }

    pub fn printed_character(&self, literal: NodeId) -> Diagnostic {
        let number = self.value(literal).unwrap_or(0);
        let message = format!("{} would be printed as the number {number}", self.quote(literal));
        Diagnostic::error("printed-character", self.span(literal), message)
            .fix("write a string", self.replace(literal, self.requoted(literal)))
    }

    pub fn printed_address(&self, address: NodeId) -> Diagnostic {
        let message = format!("cannot print {}, the address of one variable", self.quote(address));
        Diagnostic::error("printed-address", self.span(address), message)
            .note("a printed pointer is read as a string, up to its zero byte")
            .fix("to see the address, convert it", self.cast_edits(address, U16))
    }

    pub fn not_printable(&self, argument: NodeId) -> Diagnostic {
        let ty = self.actual(argument);
        let message = format!("cannot print {}", self.describe(ty));
        let error = Diagnostic::error("not-printable", self.span(argument), message)
            .note("integers, `bool`, enums and strings can be printed");
        if self.kind(argument) == SymbolKind::Act
            && self.types.arity(ty) == Some(0)
            && self.types.result(ty) != VOID
        {
            error.fix("call it", self.surround(argument, "", "()"))
        } else if self.types.is_address(ty) {
            error.fix("print the address", self.cast_edits(argument, U16))
        } else {
            error.help("print its elements or fields one at a time")
        }
    }
}
