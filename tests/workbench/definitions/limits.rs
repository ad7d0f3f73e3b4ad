//! Long inputs and deep equations are evaluated, and what grows without bound is refused.

use super::*;

#[test]
fn a_long_input_makes_a_deep_term() {
    let input = vec!["1"; 6000].join("+");
    let expected = "Add(".repeat(5999) + "Num(1)" + &", Num(1))".repeat(5999);
    assert_eq!(evaluated(&example("ast.sdd"), &[&input])["root"]["node"], expected);
    let ran =
        grammar_with("eval examples/definitions/ast_ll.sdd --only graph,result", &[&input], "");
    assert!(ran.status == 0 && ran.stdout.contains(&expected), "{}", ran.stderr);
    assert!(ran.stdout.len() < 10_000_000);
}

#[test]
fn a_deep_equation_overflows_no_stack() {
    let (opening, closing) = ("-(".repeat(20_000), ")".repeat(20_000));
    let text = format!("S -> a {{ S.v = {opening}1{closing}{} }}", " + 1".repeat(20_000));
    assert_eq!(evaluated(&text, &["a"])["root"]["v"], 20_001);
}

fn doubling(seed: &str, double: &str, count: usize) -> String {
    let text = format!(
        "S -> L {{ S.n = len(L.v ++ \"\") }}\nL -> L1 a {{ L.v = {double} }} | {{ L.v = {seed} }}"
    );
    let ran = grammar_with("eval - --only result", &[&"a".repeat(count)], &text);
    ran.stdout + &ran.stderr
}

#[test]
fn a_value_that_doubles_is_refused_at_its_limit() {
    assert!(doubling("x", "L1.v ++ L1.v", 23).contains("S.n = 8388608"));
    assert!(doubling("x", "L1.v ++ L1.v", 24).contains("over 10000000 characters"));
    assert!(doubling("x", "F(L1.v, L1.v)", 200).contains("over 10000000 characters"));
    assert!(doubling("\"\"", "L1.v ++ L1.v", 200).contains("S.n = 0"));
    let text = "S -> S1 a { S.v = F(S1.v, S1.v) } | { S.v = x }";
    let line = format!("eval - --only result {} < {text}", "a".repeat(30));
    insta::assert_snapshot!(transcript(&[&line]));
}

#[test]
fn writing_and_comparing_values_counts_as_work() {
    for equation in ["print(S.v)", "check S.v == S.w, x"] {
        let text = format!(
            "S -> S1 a {{ S.v = F(S1.v, S1.v); S.w = F(S1.w, S1.w); {equation} }} | {{ S.v = x; S.w = x }}"
        );
        let ran = eval(&text, &[&"a".repeat(20), "--max-steps=10000"]);
        assert!(
            ran.status == 1 && ran.stderr.contains("the evaluation needs more than 10000 steps")
        );
    }
}

/// The trees of `A` wire its attributes in every one of the 12! permutations.
#[test]
fn an_exponential_test_is_given_up_and_the_input_is_still_evaluated() {
    let wiring = |to: &dyn Fn(usize) -> usize| -> String {
        (0..12).map(|n| format!("A1.i{n} = A.i{}; A.s{n} = A1.s{n};", to(n))).collect()
    };
    let each = |equation: &dyn Fn(usize) -> String| (0..12).map(equation).collect::<String>();
    let text = format!(
        "S -> A B {{ {} B.i = B.t; B.j = B.s; S.v = A.s0 }}
         A -> r A1 {{ {} }} | x A1 {{ {} }} | {{ {} }}
         B -> a {{ B.s = B.i; B.t = 1 }} | b {{ B.s = 2; B.t = B.j }}",
        each(&|n| format!("A.i{n} = {n};")),
        wiring(&|n| (n + 1) % 12),
        wiring(&|n| if n < 2 { 1 - n } else { n }),
        each(&|n| format!("A.s{n} = A.i{n};")),
    );
    let ran = eval(&text, &["--max-steps=50000"]);
    assert!(ran.status == 1 && ran.stderr.contains("`--max-steps` raises"), "{}", ran.stderr);
    let ran = eval(&text, &["r r r a", "--max-steps=50000"]);
    assert_eq!(
        (ran.status, &ran.json()["class"], &ran.json()["root"]["v"]),
        (0, &Value::Null, &json!(3))
    );
}

#[test]
fn a_cycle_may_need_an_astronomically_long_input() {
    let rules: String = (0..70).map(|n| format!("N{n} -> N{0} N{0}\n", n + 1)).collect();
    let ran = eval(&format!("S -> N0 {{ S.v = S.v }}\n{rules}N70 -> a"), &[]);
    assert_eq!(
        (ran.status, &ran.json()["class"], &ran.json()["example"]),
        (1, &json!("circular"), &Value::Null)
    );
}
