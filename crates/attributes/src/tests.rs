//! Evaluates small attribute grammars over Knuth's binary numerals, with a host that is not UBL.

use crate::signature::{Field, Function, NodeKind, Shape, Signature};
use crate::tree::{Description, Tree};
use crate::values::{Heap, Value};
use crate::*;

const fn field(name: &'static str, shape: Shape, sort: &'static str) -> Field {
    Field { name, shape, sort }
}

static SIGNATURE: Signature = Signature {
    kinds: &[
        NodeKind { name: "Numeral", fields: &[field("bits", Shape::Children, "Bit")] },
        NodeKind { name: "Bit", fields: &[field("digit", Shape::Intrinsic, "Int")] },
    ],
    sorts: &[],
    types: &[],
    constants: &[],
    functions: &[Function { name: "two_to", parameters: &[("n", "Int")], result: "Int" }],
    messages: &[],
};

const BINARY: &str = "
    %intrinsic digit: Int on Bit
    %inh scale: Int = none on Bit
    %syn value: Int = none on Node open
    Numeral -> bits* {
        bits[i].scale = if bits[i + 1] == none then 0 else bits[i+1].scale + 1
        this.value = sum(bits.value)
    }
    Bit { this.value = 0 }
    Bit when this.digit == 1 { this.value = two_to(this.scale) }";

struct Powers;

impl Host for Powers {
    fn call(&mut self, _: usize, arguments: &[Value], heap: &mut Heap) -> Value {
        let power = heap.integer(arguments[0]).and_then(|n| 2_i64.checked_pow(n.try_into().ok()?));
        heap.add_integer(power)
    }

    fn spell(&self, _: &str, node: Value, _: &Tree) -> String {
        format!("node {}", node.0)
    }
}

/// Node 1 is the numeral. Returns the evaluation, and the root's value of the last attribute.
fn evaluate(more: &str, digits: &str) -> (Evaluation, String) {
    let (rules, messages) = Rules::read(&SIGNATURE, ("binary.ag", BINARY), &[("more.ag", more)]);
    assert_eq!(messages, []);
    let (mut heap, last) = (Heap::default(), digits.len() + 1);
    let tree = Tree::new(&SIGNATURE, &mut heap, last, &[Value(1)], |node, _, heap, fields| {
        fields.push(match node.index() {
            1 => heap.add_list((2..=last as u32).map(Value)),
            at => heap.add_integer(Some((digits.as_bytes()[at - 2] - b'0').into())),
        });
        Description { kind: (node.0 > 1).into(), is_library: false }
    });
    let (mut host, wanted) = (Powers, rules.attributes().last_idx());
    let mut evaluator = Evaluator::new(&rules, tree, heap, &mut host);
    evaluator.record();
    evaluator.check(&[wanted]);
    let evaluation = evaluator.finish();
    let value =
        evaluation.spell(&rules, wanted, evaluation.get(Value(1), wanted).unwrap(), &Powers);
    (evaluation, value)
}

#[test]
fn inherited_and_synthesized_values_meet() {
    assert_eq!(evaluate("", "1101").1, "13");
    assert_eq!(evaluate("", &"1".repeat(62)).1, ((1_i64 << 62) - 1).to_string());
    assert_eq!(evaluate("Bit when this.scale == 0 { this.value = 100 }", "1101").1, "112");
}

#[test]
fn only_what_is_read_is_evaluated_and_it_is_recorded_before_its_reader() {
    let (evaluation, _) = evaluate("", "0000");
    assert_eq!(evaluation.record.len(), 4 + 4 + 1);
    for (index, it) in evaluation.record.iter().enumerate() {
        assert!(it.reads.iter().all(|&read| read < index));
    }
    assert_eq!(evaluation.record.last().unwrap().reads.len(), 4);
}

#[test]
fn a_long_chain_needs_no_stack() {
    let rules = "%syn top: Int = 0 on Numeral\nNumeral { this.top = bits[0].scale }";
    assert_eq!(evaluate(rules, &"0".repeat(200_000)).1, "199999");
}

#[test]
fn operators_mean_what_they_mean_in_a_definition() {
    for (expression, value) in [
        ("1 + 2 * 3 - -4", "11"),
        ("-7 / 2 ++ \",\" ++ -7 % 2 ++ \",\" || 7 div 2", "-3,-1,3"),
        ("not 1 < 2 or 2 ≤ 2 ∧ 3 ≠ 4", "true"),
        ("false || true ? 'a\\tb' : \"c\"", "a\tb"),
        ("1 / 0 ++ none + 1 ++ 9223372036854775807 + 1", "nonenonenone"),
        ("(none < 1) ++ (none >= 1) ++ (none == none)", "falsefalsetrue"),
        (
            "len(children) ++ max(bits.scale) ++ min(2, 3) ++ bits[9].value ++ parent(bits[0])",
            "322nonenode 1",
        ),
    ] {
        let rules =
            format!("%syn text: Text on Numeral\nNumeral {{ this.text = \"\" ++ ({expression}) }}");
        assert_eq!(evaluate(&rules, "101").1, value, "{expression}");
    }
}

#[test]
fn a_cycle_is_the_trees_mistake_only_if_an_attribute_says_so() {
    let equations = "Numeral { bits[i].down = this.up; this.up = sum(bits.down) + 1 }";
    let rules = |mark| {
        format!("%inh down: Int = 0 on Bit\n%syn up: Int = 7 on Numeral {mark}\n{equations}")
    };
    let (evaluation, value) = evaluate(&rules("cycle"), "11");
    assert_eq!((evaluation.cycles.len(), evaluation.fault.is_none(), &*value), (1, true, "7"));
    let (evaluation, _) = evaluate(&rules(""), "11");
    assert!(matches!(evaluation.fault, Some(Fault::Cycle(cycle)) if cycle.len() == 2));
}
