//! Removes the jumps between acts that the order of the code can make unnecessary.
//!
//! ```text
//! @twice DUP2 !sum                @twice DUP2
//! @other ...               =>     @sum ADD2 JMP2r
//! @sum ADD2 JMP2r                 @other ...
//! ```

use rustc_hash::FxHashMap;
use ublc_source::Span;
use ublc_uxn::Opcode;

use super::encoding::AsmItem;
use super::labels::AsmLabel;
use crate::codegen::ActCode;
use crate::codegen::chains::Chains;

index_vec::define_index_type! {
    /// The position of an act among those that have code.
    struct ActIndex = u32;
}

/// Returns the indices of the acts in the order in which to write them. An act that ends with a jump
/// to another is followed by that one, and loses the jump. The first act stays first.
pub fn order(codes: &[ActCode], acts: &mut [Vec<(AsmItem, Span)>]) -> Vec<usize> {
    let index_of: FxHashMap<_, _> = codes.iter().map(|code| code.id).zip(0..).collect();
    let mut chains = Chains::new(acts.len());
    let mut calls = vec![0; acts.len()];
    for &(item, _) in acts.iter().flatten() {
        if let AsmItem::Jump(_, AsmLabel::Act(callee)) = item {
            calls[index_of[&callee]] += 1;
        }
    }
    for (from, items) in acts.iter_mut().enumerate() {
        // The jumps of a table must keep their sizes.
        if let [.., (before, _), (AsmItem::Jump(Opcode::JMI, AsmLabel::Act(callee)), _)] = items[..]
            && !matches!(before, AsmItem::Jump(Opcode::JMI, _))
            && let to = index_of[&callee]
            // Assemblers warn of a label that nothing refers to.
            && calls[to] > 1
            && chains.link(from.into(), ActIndex::new(to))
        {
            items.pop();
        }
    }
    chains.order((0..acts.len()).map(ActIndex::new)).into_iter().map(ActIndex::index).collect()
}
