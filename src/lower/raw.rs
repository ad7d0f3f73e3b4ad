//! Lowers raw blocks (inline assembly). It resolves their backquoted names, and records the effects
//! that the optimiser must assume.

use ublc_backend::ir::{
    AddressedObject, AssemblyId, InlineAssembly, InlineWord, Literal, ProbeId, Size,
};
use ublc_uxn::Opcode;
use ublc_uxn::assembler::UxntalToken;

use super::{Binding, Lowerer};
use crate::lower::RawWord;
use crate::syntax::ast::{Node, NodeId};

impl Lowerer<'_> {
    pub(super) fn assembly(&mut self, node: NodeId, probes: Option<[ProbeId; 2]>) -> AssemblyId {
        let block = &self.raw_code.blocks[&node];
        let (mut may_call, mut can_be_copied) = (false, true);
        let words = block.words.iter().flat_map(|word| match word {
            RawWord::Name(name) => Vec::from_iter(
                self.pushes_of(*name).into_iter().map(|it| (it, self.ast.span(*name))),
            ),
            RawWord::Text(text, span) => {
                let token = UxntalToken::of(text);
                may_call |= may_leave_block(token);
                can_be_copied &= !may_name_own_bytes(token);
                vec![(InlineWord::Text(text.clone()), *span)]
            }
        });
        let words = words.collect();
        let (span, needs_scope) = (self.ast.span(node), block.needs_scope);
        self.program.statics.assemblies.push(InlineAssembly {
            span,
            words,
            needs_scope,
            may_call,
            can_be_copied,
            is_library: matches!(self.ast[node], Node::UseFile { .. }),
            probes,
        })
    }

    fn pushes_of(&mut self, name: NodeId) -> Vec<InlineWord> {
        let Node::RawName { target } = self.ast[name] else { unreachable!("a backquoted name") };
        let Some(Binding::Object(object)) = self.binding(target) else {
            let words = self.static_words(target, self.analysis.type_of(target));
            let words = words.expect("what has no address is a constant").into_iter();
            return words
                .zip(self.sizes_of(target))
                .map(|(it, &size)| InlineWord::Push(it, size))
                .collect();
        };
        self.note_escape(Some(object));
        if let AddressedObject::Slot(slot) = object {
            self.b.act.slots[slot].pinned = true;
        }
        vec![InlineWord::Push(Literal::Address(object, 0), Size::Short)]
    }
}

/// Whether a token may jump or call outside the block. A number counts if its bytes encode such an
/// instruction.
fn may_leave_block(token: UxntalToken) -> bool {
    let is_far_jump = |opcode: Opcode| match opcode.base() {
        Opcode::JSR | Opcode::JSI | Opcode::JMI | Opcode::JCI => true,
        Opcode::JMP | Opcode::JCN => opcode.is_short(),
        _ => false,
    };
    match token {
        UxntalToken::Opcode(opcode) => is_far_jump(opcode),
        UxntalToken::Reference { opcode: Some(opcode), name, .. } => {
            is_far_jump(opcode) && !name.starts_with(['&', '/', '{'])
        }
        UxntalToken::Number(digits) => {
            let bytes = u16::from_str_radix(digits, 16).unwrap_or(0).to_be_bytes();
            bytes.into_iter().map(Opcode).any(is_far_jump)
        }
        _ => false,
    }
}

fn may_name_own_bytes(token: UxntalToken) -> bool {
    match token {
        UxntalToken::Sublabel(_) | UxntalToken::LambdaEnd => true,
        UxntalToken::Opcode(opcode) => matches!(opcode.base(), Opcode::STR | Opcode::JSR),
        _ => false,
    }
}
