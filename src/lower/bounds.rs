//! Checks an index or a range against a length. A probe can compare one word with a constant. Any
//! other comparison is ordinary code, which jumps to a probe that always fails.

use ublc_backend::ir::{Binary, BlockId, Checks, Exit, Operands, Size, Value};
use ublc_uxn::monitor::ProbeAction;

use super::Lowerer;
use super::expressions::one;
use super::sites::SiteKind;
use crate::semantics::Type;
use crate::semantics::types::U16;
use crate::syntax::ast::{Node, NodeId};

/// An index or a bound, with its value.
type Bound = (NodeId, Operands);

impl Lowerer<'_> {
    /// `length` is that of a slice. Returns the index that the program goes on with.
    pub(super) fn check_index(
        &mut self,
        words: Operands,
        [base, index]: [NodeId; 2],
        length: Option<Value>,
    ) -> Operands {
        let length = match (self.type_of(base), &words[..]) {
            _ if self.checks() == Checks::None => None,
            (&Type::Array { length, .. }, &[value]) => {
                return one(self.probe_index(value, [base, index], length));
            }
            (&Type::Array { length, .. }, _) => Some(self.b.act.number(length, Size::Short)),
            _ => length,
        };
        let Some(length) = length else { return words };
        let bounds = [(index, words.clone())];
        let sizes = self.common_sizes(&bounds);
        let (at, limit) = (
            self.b.resize_words(&words, sizes, self.is_signed(index)),
            self.b.resize_words(&[length], sizes, false),
        );
        let is_inside = self.b.compare(Binary::Less, &at, &limit, false);
        let [holds, fails] = self.check_blocks();
        self.b.branch(is_inside, holds, fails);
        self.fail_bounds([holds, fails], [base, index], &bounds, Some(length));
        words
    }

    fn probe_index(&mut self, value: Value, [array, index]: [NodeId; 2], length: u16) -> Value {
        // As an unsigned number, a negative index is at least the sign bit.
        let size = self.b.act.size(value);
        let limit = if self.is_signed(index) { length.min(size.sign_bit()) } else { length };
        if limit > size.mask() || self.b.act.is_literal(value) {
            return value;
        }
        let shape = self.shape(self.analysis.type_of(index));
        let kind = SiteKind::Index { array: self.mention(array), length, shape };
        self.probe(value, ProbeAction::Below(limit), self.ast.span(index), kind)
    }

    /// A pointer has no `length`, so its bounds may be negative, and only have to be in order.
    pub(super) fn check_range(
        &mut self,
        [base, range]: [NodeId; 2],
        bounds: &[Bound; 2],
        length: Option<Value>,
    ) {
        let (Node::Range { inclusive, .. }, false) =
            (self.ast[range], self.checks() == Checks::None)
        else {
            return;
        };
        let sizes = if inclusive { &[Size::Short; 2] } else { self.common_sizes(bounds) };
        let [first, last] = bounds
            .each_ref()
            .map(|(node, words)| self.b.resize_words(words, sizes, self.is_signed(*node)));
        let end = self.b.offset_by(Binary::Add, &last, inclusive.into());
        let mut is_outside =
            self.b.compare(Binary::Greater, &first, &end, length.is_none() && sizes.len() == 2);
        if let Some(length) = length {
            let limit = self.b.resize_words(&[length], sizes, false);
            let is_past = self.b.compare(Binary::Greater, &end, &limit, false);
            is_outside = self.b.binary(Binary::Or, is_outside, is_past);
        }
        let [holds, fails] = self.check_blocks();
        self.b.branch(is_outside, fails, holds);
        self.fail_bounds([holds, fails], [base, range], bounds, length);
    }

    /// In 32 bits, a negative bound is larger than any length.
    fn common_sizes(&self, bounds: &[Bound]) -> &'static [Size] {
        let is_short =
            bounds.iter().all(|(node, words)| words.len() == 1 && !self.is_signed(*node));
        if is_short { &[Size::Short] } else { &[Size::Short; 2] }
    }

    fn check_blocks(&mut self) -> [BlockId; 2] {
        let name = self.b.construct("check");
        ["holds", "fails"].map(|part| self.b.block(name, part))
    }

    /// Notes the bounds and the length for the report, and continues in `holds`.
    fn fail_bounds(
        &mut self,
        [holds, fails]: [BlockId; 2],
        [base, at]: [NodeId; 2],
        bounds: &[Bound],
        length: Option<Value>,
    ) {
        self.b.begin(fails);
        let span = self.ast.span(at);
        let typed =
            bounds.iter().map(|(node, words)| (self.analysis.type_of(*node), words.clone()));
        for (ty, words) in Vec::from_iter(typed.chain(length.map(|it| (U16, one(it))))) {
            self.note_words(&words, span, SiteKind::Operand(self.shape(ty)));
        }
        let dots = match self.ast[at] {
            Node::Range { inclusive, .. } => Some(if inclusive { "..=" } else { ".." }),
            _ => None,
        };
        let kind =
            SiteKind::Bounds { sequence: self.mention(base), dots, has_length: length.is_some() };
        self.mark(ProbeAction::Fail, span, kind);
        self.b.exit(Exit::Stop);
        self.b.begin(holds);
    }
}
