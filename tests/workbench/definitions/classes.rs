//! The four classes, and the smallest input with a cycle.

use super::*;

#[test]
fn the_reason_is_the_equation_that_breaks_the_class_before() {
    for (equations, class, culprit) in [
        ("A.i = 0; B.i = A.s ++ A.i ++ x.text", "L-attributed", "A.i = 0"),
        ("A.i = 0; B.i = 0; x.j = 1; x.k = x.j", "L-attributed", "A.i = 0"),
        ("B.i = 0; A.i = B.s", "non-circular", "A.i = B.s"),
        ("B.i = 0; A.i = x.text", "non-circular", "A.i = x.text"),
        ("A.i = 0; B.i = S.v", "non-circular", "B.i = S.v"),
        ("A.i = B.s; B.i = A.s", "circular", "A.i = B.s"),
        ("A.i = 0; B.i = if true then 0 else B.i", "circular", "B.i = if true then 0 else B.i"),
    ] {
        let text = format!(
            "S -> A x B {{ S.v = 1; {equations} }}\nA -> a {{ A.s = A.i }}\nB -> b {{ B.s = B.i }}"
        );
        let ran = eval(&text, &[]);
        let result = ran.json();
        assert_eq!(
            (&result["class"], &result["reason"]["equation"]),
            (&json!(class), &json!(culprit))
        );
        assert_eq!(ran.status, i32::from(class == "circular"));
    }
}

#[test]
fn synthesized_attributes_alone_can_be_circular() {
    assert_eq!(eval("S -> a { S.x = S.y; S.y = S.x }", &[]).json()["class"], "circular");
    assert_eq!(evaluated("S -> a { S.x = S.y; S.y = 1 }", &["a", "--order=dfs"])["root"]["x"], 1);
}

/// Each rule of `A` has half of a cycle, and no tree has both halves.
const HALVES: &str = "S -> A { A.i = A.t; A.j = A.s; S.v = A.s + A.t }
                      A -> a { A.s = A.i; A.t = 1 } | b { A.s = 2; A.t = A.j }";

#[test]
fn the_test_for_circularity_is_exact() {
    assert_eq!(evaluated(HALVES, &[])["class"], "non-circular");
    assert_eq!(evaluated(HALVES, &["b"])["root"]["v"], 4);
}

#[test]
fn the_example_is_a_smallest_input_and_has_the_cycle() {
    let text = format!(
        "P -> long way round S {{ P.v = S.v }} | go S {{ P.v = S.v }}\n{HALVES}
         | c c c c {{ A.s = A.i; A.t = A.j }}
         | A1 A2 {{ A1.i = A.i; A1.j = 0; A2.i = 0; A2.j = A.j; A.s = A1.s; A.t = A2.t }}"
    );
    let example = words(&eval(&text, &[]).json()["example"]);
    assert_eq!(example, "go a b");
    assert_eq!(evaluated(&text, &["go b a"])["class"], "circular");

    let ran = eval(&text, &["--tokens", &example]);
    let result = ran.json();
    assert_eq!(
        (ran.status, &result["class"], &result["root"]),
        (1, &json!("circular"), &Value::Null)
    );
    assert_eq!(result["cycle"].as_array().unwrap().len(), 8);
}

#[test]
fn a_cycle_in_a_useless_rule_is_in_no_tree() {
    let text = "S -> a { S.v = 1 } | U { S.v = S.v }\nU -> U u";
    assert_eq!(eval(text, &[]).json()["class"], "S-attributed");
}
