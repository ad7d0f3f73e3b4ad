//! Explains a stack overflow or underflow. It finds the responsible act from the addresses on the
//! return stack.

use std::collections::BTreeMap;

use ublc_backend::codegen::{ActPart, Listing, ListingPart, PartKind};
use ublc_source::{Diagnostic, Span};
use ublc_uxn::{Opcode, RESET, StackFault, StackName};

use crate::driver::CompiledProgram;

impl CompiledProgram {
    pub(super) fn explain_stack_fault(&self, fault: &StackFault) -> Diagnostic {
        let spans: Vec<Span> = self.listing.words().map(|word| word.span).collect();
        let stack = match fault.stack {
            StackName::Working => "working",
            StackName::Return => "return",
        };
        // The return stack also holds other values, so every pair of adjacent bytes is tried as a
        // return address.
        let returns = fault.return_stack.array_windows().map(|&pair| u16::from_be_bytes(pair));
        let calls: Vec<usize> = returns.filter_map(|address| self.call_before(address)).collect();
        if fault.overflow
            && let Some((count @ 2.., call)) = self.most_frequent_call(&calls)
            && let Some((name, part)) = self.act_to_make_deep(call, fault.pc)
        {
            let message = format!("the {stack} stack overflowed in `{name}`");
            let plain_name = name.rsplit('.').next().unwrap_or(name);
            return Diagnostic::error("stack-overflow", spans[call], message)
                .label(format!("{count} calls from here had not returned"))
                .related(part.span, "this act keeps its calls on the stacks")
                .note("Uxn's stacks hold 256 bytes each, so UBL guarantees only 48 active calls")
                .help(format!(
                    "declare it as `deep act {plain_name}`, whose calls are kept in memory, \
                     or check that the recursion ends"
                ));
        }

        let here = self.word_at(fault.pc);
        let mut outwards = here.into_iter().chain(calls.into_iter().rev());
        let innermost = outwards.find_map(|word| Some((word, self.act_around(word)?.0)));
        let place = innermost.map_or(String::new(), |(_, name)| format!(" in `{name}`"));
        let span = innermost.map(|(word, _)| word).or(here).map_or(spans[0], |word| spans[word]);
        if fault.overflow {
            Diagnostic::error("stack-full", span, format!("the {stack} stack overflowed{place}"))
                .note("UBL guarantees 48 active calls, and a raw block must leave both stacks as it found them")
                .help("the calls of a `deep act` are kept in memory, and do not count")
        } else {
            Diagnostic::error("stack-underflow", span, format!("the {stack} stack ran empty{place}"))
                .note("a raw block must leave both stacks as it found them, and take nothing beneath its arguments")
        }
    }

    /// Finds the call in an act that occurs most often on the return stack. Returns its count and
    /// the index of its word.
    fn most_frequent_call(&self, calls: &[usize]) -> Option<(usize, usize)> {
        let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
        calls.iter().for_each(|&call| *counts.entry(call).or_default() += 1);
        let in_acts = counts.into_iter().filter(|&(call, _)| self.act_around(call).is_some());
        in_acts.map(|(call, count)| (count, call)).max()
    }

    /// Chooses the act that the message suggests making `deep`. A return address points into the
    /// caller, but the callee is what keeps it on the stack. So if the caller is already `deep`,
    /// this chooses the callee, or another act in the recursion.
    fn act_to_make_deep(&self, call: usize, pc: u16) -> Option<(&str, &ListingPart)> {
        let Listing { acts, parts, .. } = &self.listing;
        let holding = |word: usize| acts.iter().find(|it| parts[it.part].words.contains(&word));
        let holding_address = |address: u16| holding(self.word_at(address)?);
        let (caller, start) = (holding(call)?, self.assembly.word_addresses[call]);
        let [opcode, high, low] = [0, 1, 2].map(|at| self.assembly.byte(start.wrapping_add(at)));
        let target = start.wrapping_add(3).wrapping_add(u16::from_be_bytes([high, low]));
        let callee = holding_address(target).filter(|_| Opcode(opcode) == Opcode::JSI);
        let mut suspects =
            [caller].into_iter().chain(callee).chain(holding_address(pc)).chain(acts);
        let culprit: &ActPart = suspects.find(|it| !it.is_deep && it.group == caller.group)?;
        self.act_around(parts[culprit.part].words.start)
    }

    /// Returns the word of the call that returns to an address, if there is one.
    pub fn call_before(&self, address: u16) -> Option<usize> {
        let word = self.word_at(address.checked_sub(1)?)?;
        let start = self.assembly.word_addresses[word];
        let opcode = Opcode(*self.assembly.rom.get(usize::from(start - RESET))?);
        [(Opcode::JSI, 3), (Opcode::JSR.short(), 1)]
            .contains(&(opcode, address - start))
            .then_some(word)
    }

    fn act_around(&self, word: usize) -> Option<(&str, &ListingPart)> {
        self.listing.parts.iter().find_map(|part| match &part.kind {
            PartKind::Act(name) if part.words.contains(&word) => Some((name.as_str(), part)),
            _ => None,
        })
    }
}
