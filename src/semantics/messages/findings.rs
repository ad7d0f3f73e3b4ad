//! Turns the evaluator's failed checks into messages.

use rustc_hash::FxHashMap;
use ublc_attributes::signature::Function;
use ublc_attributes::values::Value;
use ublc_attributes::{FailedCheck, Wording};

use super::*;
use crate::semantics::cases::CaseTable;
use crate::semantics::values::{FromValue, node_of, signature};

/// Only this many messages get suggestions. A suggestion may search the whole program, so without a
/// limit a file full of errors would take quadratic time.
const MESSAGES_WITH_SUGGESTIONS: usize = 100;

macro_rules! messages {
    ($($name:ident($($parameter:ident: $ty:ty),*);)*) => {
        /// The messages that a check in `grammar/ubl.ag` can give. Each is a method of [`MessageWriter`].
        pub const MESSAGES: &[Function] = &[$(signature!($name($($parameter: $ty),*) -> "")),*];

        const WRITERS: &[fn(&MessageWriter, &[Value]) -> Option<Diagnostic>] = &[$(
            |writer, arguments| {
                let &[$($parameter),*] = arguments else { unreachable!("the call was checked") };
                let heap = &writer.attributes.evaluation.heap;
                Some(writer.$name($(<$ty>::from_value($parameter, heap)?),*))
            }
        ),*];
    };
}

messages! {
    argument_count(call: NodeId, arity: i64);
    bad_cast(cast: NodeId);
    bad_count(count: NodeId);
    bad_operands(operation: NodeId);
    base_outside(base: NodeId);
    duplicate(name: NodeId, first: NodeId);
    empty_array(ty: NodeId, length: i64);
    empty_range(range: NodeId);
    equal_members(member: NodeId, taken: CaseTable, value: i64);
    falling_range(range: NodeId);
    field_twice(field: NodeId, first: NodeId);
    foregone_comparison(comparison: NodeId, outcome: bool);
    format_outside_print(call: NodeId, callee: NodeId);
    format_string(literal: NodeId);
    index_outside(base: NodeId, index: NodeId, at: i64);
    late_declaration(declaration: NodeId, block: NodeId);
    kept_temporary(value: NodeId);
    len_of_other(argument: NodeId);
    member_out_of_range(member: NodeId, value: i64);
    missing_members(statement: NodeId, value: NodeId);
    missing_result(statement: NodeId);
    missing_return(name: NodeId, result: NodeId, body: NodeId);
    needs_type(declaration: NodeId, init: NodeId);
    no_address(operation: NodeId, operand: NodeId);
    no_fields(access: NodeId, base: NodeId, name: NodeId);
    no_length(ty: NodeId, init: NodeId);
    no_result(call: NodeId, callee: NodeId);
    no_room(init: NodeId);
    no_value(conditional: NodeId);
    not_a_call(statement: NodeId, value: NodeId);
    not_a_module(name: NodeId);
    not_a_pointer(operation: NodeId, operand: NodeId);
    not_a_scalar(node: NodeId, ty: TypeId);
    not_a_sequence(sequence: NodeId);
    not_a_type(ty: NodeId);
    not_a_value(name: NodeId);
    not_an_integer(operand: NodeId);
    not_assignable(target: NodeId);
    not_callable(call: NodeId, callee: NodeId);
    not_constant(operand: NodeId);
    not_indexable(base: NodeId);
    not_matchable(value: NodeId);
    not_printable(argument: NodeId);
    null_without_type(null: NodeId);
    open_length(ty: NodeId);
    or_pattern(pattern: NodeId, value: i64);
    out_of_range(operand: NodeId);
    outside_loop(statement: NodeId);
    overflow(operation: NodeId);
    overlap(pattern: NodeId, taken: CaseTable, first: i64, last: i64);
    port_outside(port: NodeId);
    printed_address(address: NodeId);
    printed_character(literal: NodeId);
    private_item(access: NodeId, name: NodeId);
    refused_by_changed_rules(operand: NodeId);
    return_from_never(statement: NodeId);
    self_comparison(comparison: NodeId);
    shift_too_far(count: NodeId, limit: i64);
    sign_mismatch(operand: NodeId);
    size_mismatch(operand: NodeId);
    slice_outside(base: NodeId, range: NodeId, first: Option<i64>, last: Option<i64>);
    too_large(ty: NodeId, size: Option<i64>);
    too_many_elements(init: NodeId, extra: NodeId);
    type_mismatch(operand: NodeId);
    unexpected_result(statement: NodeId, value: NodeId);
    unfit_counter(ty: NodeId);
    unfit_element(ty: NodeId, element: TypeId);
    unfit_initialiser(init: NodeId);
    unfit_raw_name(word: NodeId, target: NodeId);
    unfit_vector(value: NodeId);
    unknown_future(name: NodeId);
    unknown_member(owner: NodeId, name: NodeId);
    unknown_name(name: NodeId);
    unknown_type(ty: NodeId, name: NodeId);
    unreachable_code(barrier: NodeId, first: NodeId);
    vector_read(port: NodeId);
    zero_divisor(divisor: NodeId);
    zero_elements(init: NodeId);
    zero_fields(init: NodeId);
    zero_variable(declaration: NodeId);
}

impl MessageWriter<'_> {
    /// Words the cycles and the failed checks. `earlier` counts the errors of the earlier stages.
    pub fn findings(mut self, earlier: usize) -> Vec<Diagnostic> {
        let evaluation = &self.attributes.evaluation;
        if evaluation.failures.is_empty() && evaluation.cycles.is_empty() {
            return Vec::new();
        }
        let items = self.enclosing_items();
        let mut all = self.cycles(&items);
        let (mut errors, mut misses) = (earlier + all.len(), FxHashMap::default());
        for failure in evaluation.failures.iter().filter(|it| !is_excused(self.ast, it)) {
            self.item = node_of(failure.node).and_then(|node| items[node.index()]);
            self.suggests = errors < MESSAGES_WITH_SUGGESTIONS;
            // One missing declaration is one mistake, so each item reports a name only once.
            if let Some((table, name)) = self.failed_lookup(failure) {
                let first =
                    *misses.entry((self.item, table, self.lexeme(name))).or_insert(all.len());
                if let Some(message) = all.get_mut(first) {
                    repeat_fixes(message, self.span(name));
                    continue;
                }
            }
            let message = self.word(failure);
            errors += usize::from(message.is_error());
            all.push(message);
        }
        all
    }

    /// The top-level item around each node.
    fn enclosing_items(&self) -> Vec<Option<NodeId>> {
        let mut items = vec![None; self.ast.node_count()];
        for node in self.attributes.nodes() {
            items[node.index()] =
                self.parent(node).map(|parent| items[parent.index()].unwrap_or(node));
        }
        items
    }

    fn word(&self, failure: &FailedCheck) -> Diagnostic {
        let (rules, check) =
            (&self.analysis.rules, || self.analysis.rules.statement(failure.check));
        let (text, place, is_error) = match &failure.wording {
            Wording::Message(index, arguments) => match WRITERS[*index](self, arguments) {
                Some(message) => return message,
                // Changed types can leave a built-in message without the node that it is about.
                None => (&format!("`{}` fails", check().text), failure.node, true),
            },
            Wording::Text { text, place, is_error } => (text, *place, *is_error),
        };
        let node = node_of(place).or(node_of(failure.node)).expect("a check belongs to a node");
        let message = match is_error {
            true => Diagnostic::error("rules-check", self.first_line(node), text),
            false => Diagnostic::warning("rules-check", self.first_line(node), text),
        };
        message.note(format!("the check is at {}", rules.place(check().span)))
    }

    /// For an unknown name: the owner of the table if it is a member, and the name.
    fn failed_lookup(&self, failure: &FailedCheck) -> Option<(Option<NodeId>, NodeId)> {
        let Wording::Message(index, arguments) = &failure.wording else { return None };
        match (MESSAGES[*index].name, &arguments[..]) {
            ("unknown_name" | "unknown_type", &[.., name]) => Some((None, node_of(name)?)),
            ("unknown_member", &[owner, name]) => Some((node_of(owner), node_of(name)?)),
            _ => None,
        }
    }
}

/// A user's check is about what the programmer wrote, and nobody can mend a generated node.
fn is_excused(ast: &Ast, failure: &FailedCheck) -> bool {
    let Wording::Text { place, .. } = failure.wording else { return false };
    [failure.node, place].into_iter().filter_map(node_of).any(|node| ast.is_generated(node))
}

/// Extends the fixes for an unknown name to a later use of it.
fn repeat_fixes(message: &mut Diagnostic, later: Span) {
    let first = message.primary.span;
    for fix in &mut message.fixes {
        let Some(Edit { span, text }) = fix.edits.first().cloned() else { continue };
        // An edit that replaces or qualifies the name is repeated. One that adds a `use` is not.
        let repeated = [(first, later), (first.before(), later.before())]
            .into_iter()
            .find_map(|(old, new)| (span == old).then_some(new));
        fix.edits.extend(repeated.map(|span| Edit::new(span, text)));
    }
}
