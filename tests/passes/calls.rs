//! The passes that remove calls.

use super::case;

#[test]
fn inline_lets_the_other_passes_see_both_sides() {
    let acts = "act twice(n: u16) -> u16 { return n + n; }
        act f() -> u16 { return twice(20) + twice(1); }";
    let case = case(acts, "print(call());", "42");
    case.after("tail_recursion").counts(2, "call twice");
    case.graph("-O2").has("return 42");
}

#[test]
fn inline_copies_a_small_act_only_for_speed_and_only_where_it_is_hot() {
    let acts = "var seed: u16;
        act next() -> u16 { seed = seed * 75 + 74; seed ^= seed >> 7; return seed % 10; }
        act f(n: u16) { print(next()); for _ in 0..n { print(next()); } }";
    let case = case(acts, "call(0);", "4");
    case.graph("-O2").counts(1, "call next");
    case.graph("-Os").counts(2, "call next");
}

#[test]
fn inline_starts_the_callees_variables_at_zero_each_time() {
    let acts = "act count(i: u16) -> u8 { var seen: [3]u8; seen[i] += 1; return seen[0]; }
        act f(n: u16) { for _ in 0..n { print(count(n - 3)); } }";
    case(acts, "call(3);", "111").graph("-O2").lacks("call count");
}

#[test]
fn tail_recursion_makes_a_loop() {
    let acts = "act f(a: u16, b: u16) -> u16 { if b == 0 { return a; } return f(b, a % b); }";
    let case = case(acts, "print(call(1071, 462));", "21");
    case.after("base_cases").has("call f");
    case.after("tail_recursion").lacks("call f");
}

#[test]
fn the_values_of_a_loop_keep_the_names_of_their_variables() {
    let acts = "act gcd(a: u16, b: u16) -> u16 { if b == 0 { return a; } return gcd(b, a % b); }
        act f(n: u16) -> u16 { return gcd(n, 12); }";
    case(acts, "print(call(18));", "6").graph("-O2").has("B1(a.1, b.1)").has("= a.1 % b.1");
}

#[test]
fn tail_recursion_keeps_a_call_that_is_given_a_variable_of_its_caller() {
    let acts = "act f(n: u16, outer: *u16) -> u16 {
        var own = n;
        if n == 0 { return *outer; }
        return f(n - 1, &own);
    }";
    case(acts, "print(call(3, null));", "1").graph("-O2").has("call f");
}

const FIBONACCI: &str =
    "act f(n: u16) -> u16 { if n < 2 { return n; } return f(n - 1) + f(n - 2); }";

#[test]
fn base_cases_tests_before_each_call() {
    let case = case(FIBONACCI, "for n in 0..7 { print(f(n)); }", "0112358");
    case.after("intervals").counts(1, "if ");
    case.after("base_cases").counts(2, "if ");
    case.graph("-Os").counts(1, "if ");
}

#[test]
fn base_cases_leaves_an_act_whose_callers_are_not_all_known() {
    case(FIBONACCI, "for n in 0..7 { print(call(n)); }", "0112358").graph("-O2").counts(1, "if ");
}

#[test]
fn inline_leaves_a_large_loop_that_is_seldom_called_unless_bytes_count() {
    let acts = format!(
        "var g: u16; act mix(n: u16) {{ for i in 0..n {{ {} }} }} act f(n: u16) {{ mix(n); }}",
        "g = (g ^ i) * 3 + n; putc('.');".repeat(6)
    );
    let case = case(&acts, "call(1);", "......");
    case.graph("-O2").has("call mix");
    case.graph("-Os").lacks("call mix");
}

#[test]
fn arguments_follows_a_literal_down_a_chain_and_round_a_recursion() {
    let acts = "var g: u16;
        act f(p: *u16, n: u16, by: u16) { if n > 0 { f(p, n - 1, by); *p += by; } }
        act outer(by: u16, n: u16) { f(&g, n, by); }";
    let case = case(acts, "outer(7, 1); outer(7, 2); print(g);", "21");
    case.after("promote").has("f(p.1, n.1, by.1):");
    case.after("arguments").has("f(n.1):").has("+ 7");
}

#[test]
fn arguments_keeps_a_parameter_that_can_differ() {
    let swaps = "act f(a: u8, b: u8, n: u8) { print(a); if n > 0 { f(b, a, n - 1); } }";
    case(swaps, "f(1, 2, 2);", "121").after("arguments").has("f(a.1, b.1, n.1):");
    let prints = "act f(n: u8) { print(n); }";
    case(prints, "f(1); call(2);", "12").after("arguments").has("f(n.1):");
    let lends = "act f(p: *u8) { print(*p); } act g() { var own: u8 = 2; f(&own); }";
    case(lends, "var own: u8 = 1; f(&own); g();", "12").after("arguments").has("f(p.1):");
}
