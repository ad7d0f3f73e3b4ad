//! The stages of the code generator that run only at `-Os`.

use super::case;

#[test]
fn predication_skips_an_early_return() {
    let acts = "act f(n: u16) -> u16 { if n < 2 { return n; } return f(n - 1) * f(n - 2) + 3; }";
    case(acts, "print(call(4));", "21").uxntal("-Os").has("JMP JMP2r");
}

#[test]
fn tail_merging_shares_a_tail_that_only_some_blocks_have() {
    let acts = "var a, b: u16; act f(n: u8) {
        if n == 1 { putc('x'); a = a * 7 + 5; }
        else if n == 20 { putc('y'); b += 9; }
        else { putc('z'); a = a * 7 + 5; }
        putc('.');
    }";
    let case = case(acts, "call(1); call(20); call(3); print(a, b);", "x.y.z.409");
    case.uxntal("-Os").counts(1, "#0007 MUL2");
}

#[test]
fn outlining_shares_the_ends_of_acts() {
    let acts = "act f(n: u16) -> u16 { return (n * 3 ^ 77) / 5; }
        act g(n: u16) -> u16 { return (n * 9 ^ 77) / 5; } var other = g;";
    let case = case(acts, "print(call(10), other(10));", "164");
    case.uxntal("-Os").lacks("/piece JMP2r").has("piece");
}

#[test]
fn a_variable_with_a_first_value_is_the_operand_of_its_load() {
    let acts = "var seed: u16 = 7; act f() -> u16 { seed = seed * 3; return seed; }";
    case(acts, "print(call(), call());", "2163").uxntal("-Os").has("LIT2 &seed 0007");
}

#[test]
fn the_small_division_rounds_towards_zero() {
    let acts = "act f(a: i16, b: i16) { print(a / b, \" \"); }";
    let main =
        "call(7, 2); call(-7, 2); call(7, -2); call(-7, -2); call(-32768, 3); call(5, -32768);";
    case(acts, main, "3 -3 -3 3 -10922 0 ");
}

#[test]
fn a_loop_that_only_counts_counts_a_byte_up_to_zero() {
    let f = "act f() { for _ in 0..3 { for _ in 0..2 { putc('.'); } putc('|'); } }";
    case(f, "call();", "..|..|..|").uxntal("-Os").counts(2, "INC DUP ?");
}

#[test]
fn a_counter_with_at_most_256_values_is_tested_by_its_low_byte() {
    let f = |end: u16| {
        format!("act f() -> u16 {{ var sum: u16; for i in 10..{end} {{ sum += i; }} return sum; }}")
    };
    case(&f(266), "print(call());", "35200").uxntal("-Os").lacks("NEQ2");
    case(&f(267), "print(call());", "35466").uxntal("-Os").has("NEQ2");
}

#[test]
fn a_path_that_ends_the_program_drops_nothing_from_the_stacks() {
    let f = "act f(a: u16, b: u16) -> u16 { if a == b { exit(0); } return a - b; }";
    case(f, "print(call(5, 3)); call(1, 1); print(9);", "2").uxntal("-Os").lacks("POP2");
}

#[test]
fn outlining_takes_calls_with_it_where_the_stack_budget_has_room() {
    let acts = |kind: &str, last: &str| {
        format!(
            "var n: u8; act a() {{ n = n * 3 + 1; print(n); }} act b() {{ n += 2; print(n); }}
            {kind} act f() {{ a(); b(); a(); putc('x'); a(); b(); a(); putc('y'); a(); b(); a(); {last} }}"
        )
    };
    let output = "1310x3133100y4547142";
    case(&acts("", "n = 0;"), "call();", output).uxntal("-Os").counts(1, "act-b");
    // A deep act may leave nothing on the stacks while it is called again.
    case(&acts("deep", "if n == 0 { f(); n = 1; }"), "call();", output)
        .uxntal("-Os")
        .counts(3, "act-b");
}
