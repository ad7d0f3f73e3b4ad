//! The passes that simplify values and memory.

use super::case;

const POINT: &str = "struct Point { x: u16, y: u8 }";

#[test]
fn copies_moves_a_small_aggregate_in_pieces() {
    let acts = format!(
        "{POINT} var a: Point = {{ x: 300, y: 4 }}; var b: Point;
        act f(to: *Point, from: *Point) {{ *to = *from; }}"
    );
    let case = case(&acts, "call(&b, &a); print(b.x, b.y);", "3004");
    case.graph("-O0").has("copy(");
    case.after("copies").lacks("copy(");
}

#[test]
fn copies_leaves_a_large_aggregate_to_the_routine() {
    let acts = "var a: [11]u8 = \"0123456789\"; var b: [11]u8; act f() { b = a; }";
    case(acts, "call(); print(b);", "0123456789").graph("-O2").has("copy(");
}

#[test]
fn promote_gives_a_variable_a_parameter_where_paths_meet() {
    let acts = "act f(a: u16) -> u16 { var x = a; if a > 5 { x = 5; } return x * a; }";
    case(acts, "print(call(3), call(7));", "935").after("promote").has("(x.1):").lacks("x =");
}

#[test]
fn promote_splits_a_struct_into_its_fields() {
    let acts = format!(
        "{POINT} act f(a: u16) -> u16 {{
        var p: Point; p.x = a; p.y = 2; return p.x + p.y as u16; }}"
    );
    case(&acts, "print(call(3));", "5").graph("-O2").lacks("p@").has("a.1 + 2");
}

#[test]
fn promote_leaves_a_variable_whose_address_escapes() {
    let acts = "var seen: *u16; act poke() { *seen += 1; } var later = poke;
        act f(a: u16) -> u16 { var x = a; seen = &x; later(); return x; }";
    case(acts, "print(call(3));", "4").graph("-O2").has("return x\n");
}

#[test]
fn fold_propagates_constants_through_branches() {
    let acts = "act f(a: u16) -> u16 { var n: u16 = 2; if n + 3 == 5 { n = 7; } return a * n; }";
    case(acts, "print(call(3));", "21").graph("-O2").has("a.1 * 7").lacks("if ");
}

#[test]
fn fold_computes_an_expression_once() {
    let acts = "act f(a: u16, b: u16) -> u16 { return a * b ^ a * b >> 1; }";
    let case = case(acts, "print(call(3, 4));", "10");
    case.after("promote").counts(2, " * ");
    case.after("fold").counts(1, " * ");
}

#[test]
fn fold_divides_by_zero_as_the_machine_does() {
    let acts = "act f(a: i16) { var zero: i16 = 0; print(a / zero, \" \", a % zero); }";
    case(acts, "call(-7);", "0 -7").graph("-O2").lacks("/s").lacks("%s");
}

#[test]
fn algebra_gathers_literals() {
    let acts = "act f(a: u16, b: u16) -> u16 { return (a + 1) * 2 + (b - 3) + 10; }";
    case(acts, "print(call(3, 4));", "19").graph("-O2").has("+ 9").counts(2, " + ");
}

#[test]
fn algebra_turns_powers_of_two_into_shifts_and_masks() {
    let acts = "act f(a: u16) -> u16 { return a / 8 + a % 8; }";
    case(acts, "print(call(43));", "8").graph("-O2").has(">> 3").has("& 7");
}

#[test]
fn algebra_computes_in_bytes_what_ends_as_one() {
    let acts = "act f(a: u8, b: u8) -> u8 { return (a as u16 + b as u16) as u8; }";
    case(acts, "print(call(200, 100));", "44").graph("-O2").lacks("widen").lacks("narrow");
}

#[test]
fn algebra_widens_after_an_addition_that_may_wrap() {
    let acts = "act f(a: u8) -> u16 { return (a + 10) as u16 + 1; }";
    case(acts, "print(call(5), \" \", call(250));", "16 5").graph("-O2").has("a.1 + 10");
}

#[test]
fn comparisons_tests_a_sign_with_no_bias() {
    let acts = "act f(a: i16) -> bool { return a < 0; }";
    let case = case(acts, "print(call(-1), call(0), call(32767));", "truefalsefalse");
    case.graph("-O2").has("a.1 > 32767").lacks(" + ");
}

#[test]
fn comparisons_keeps_an_addend_that_may_wrap() {
    let acts = "act f(a: u8) -> bool { return a + 10 < 20; }";
    case(acts, "print(call(250), call(10));", "truefalse").graph("-O2").has("a.1 + 10");
}

#[test]
fn ranges_drops_what_an_earlier_test_settles() {
    let acts = "act f(a: i16) -> i16 {
        if a >= 0 && a < 40 { if a / 8 < 5 { return a / 8; } return 99; } return -1; }";
    let case = case(acts, "print(call(39), call(40), call(-9));", "4-1-1");
    case.graph("-O2").has(">> 3").lacks("/s").lacks("99");
}

#[test]
fn ranges_follows_a_counter() {
    let acts = "act f() -> u16 { var sum: u16; for i in 0..200 { sum += i % 200; } return sum; }";
    case(acts, "print(call());", "19900").graph("-O2").lacks("%");
}

#[test]
fn ranges_forgets_a_test_where_paths_meet() {
    let acts = "act f(a: u16) -> u16 { if a < 8 { print(\"small \"); } return a % 8; }";
    case(acts, "print(call(3), \" \", call(11));", "small 3 3").graph("-O2").has("& 7");
}

#[test]
fn dead_code_removes_a_variable_that_only_feeds_itself() {
    let acts =
        "act f(n: u16) { var idle: u16; for _ in 0..n { idle = idle * 77 + 1; putc('x'); } }";
    let case = case(acts, "call(3);", "xxx");
    case.after("fold").has("* 77");
    case.after("dead_code").lacks("* 77");
}

#[test]
fn dead_code_keeps_a_read_of_a_port() {
    let acts =
        "device Console = 0x10 { vector: act(), read: u8 } act f() { var _c = Console.read; }";
    case(acts, "call();", "").graph("-O2").has("port[0x12]");
}

#[test]
fn memory_forwards_a_store_and_drops_the_one_overwritten() {
    let acts = "var g: u16; act f(a: u16) { g = a; g = g * 3; }";
    case(acts, "call(5); print(g);", "15").after("memory").counts(1, "g = ").has("a.1 * 3");
}

#[test]
fn memory_reads_again_after_a_store_that_may_alias() {
    let acts = "var g: u16; act f(p: *u16) -> u16 { g = 1; *p = 2; return g; }";
    case(acts, "print(call(&g));", "2").graph("-O2").has("return g");
}

#[test]
fn fold_reads_a_constant_at_compile_time() {
    let acts = "const PRIMES: [4]u16 = [2, 3, 5, 7]; act f() -> u16 { return PRIMES[2]; }";
    case(acts, "print(call());", "5").graph("-O2").has("return 5");
}

const DIVIDES: &str = "act f(n: i16) { for i in -n..n { print(i / 4, i % 3, \" \"); } }";

#[test]
fn divisions_needs_no_routine_in_a_loop() {
    let case = case(DIVIDES, "call(5);", "-1-2 -1-1 00 0-2 0-1 00 01 02 00 11 ");
    case.after("unroll").has("/s").has("%s");
    case.after("divisions").lacks("/s").lacks("%s");
    case.graph("-Os").has("/s");
}

#[test]
fn divisions_handles_the_most_negative_dividend() {
    let acts = "act f(n: i8) { for i in -128..n { print(i / 127, i % 127, i / 64, \" \"); } }";
    case(acts, "call(-125);", "-1-1-2 -10-1 0-126-1 ").graph("-O2").lacks("/s");
}

#[test]
fn divisions_shifts_a_signed_short_with_no_routine() {
    let acts = "act f(a: i16, n: u8) { for i in n..n + 4 { print(a >> i, \" \"); } }";
    let case = case(acts, "call(-32768, 12); call(9, 0);", "-8 -4 -2 -1 9 4 2 1 ");
    case.after("unroll").has(">>s");
    case.after("divisions").lacks(">>s");
}

#[test]
fn fold_carries_a_long_chain_of_cheap_steps_to_another_block() {
    let acts = "act f(a: u16) {
        print((a * 11 ^ 5) / 3 | 8);
        if a > 2 { putc(' '); print((a * 11 ^ 5) / 3 | 8); }
    }";
    case(acts, "call(3);", "12 12").graph("-O2").counts(1, "* 11");
}

#[test]
fn memory_merges_what_both_arms_stored_through_a_pointer() {
    let f = "act f(p: *u16, up: bool) -> u16 { if up { p[3] += 1; } else { p[3] *= 3; } return p[3] + 7; }";
    let main =
        r#"var a: [4]u16 = [0, 0, 0, 4]; print(call(a, true), " ", call(a, false), " ", a[3]);"#;
    case(f, main, "12 22 15").graph("-O2").counts(4, "*t");
}

#[test]
fn memory_loads_again_if_one_arm_may_have_stored_there() {
    let f = "act f(p: *u8, q: *u8, c: bool) -> u8 { *p = 1; if c { *q = 2; } return *p; }";
    case(f, "var x: u8; print(call(&x, &x, true), call(&x, &x, false));", "21");
}

#[test]
fn zero_page_makes_an_index_into_the_busiest_array_its_address() {
    let f = "var few: [4]u8; var many: [9]u16;
        act f(i: u8) -> u16 { few[i] = i; many[i] += 300; many[i + 1] += many[i]; return many[i + 1]; }";
    let case =
        case(f, r#"print(call(0), " ", call(1), " ", many[0], " ", few[1]);"#, "300 600 300 1");
    case.uxntal("-O2").has("LDZ2").has("ubl-var-few");
    let symbols = case.ublc(&["show", "symbols"]);
    assert!(
        symbols.lines().any(|it| it.starts_with("many") && it.contains("zero page 00")),
        "{symbols}"
    );
}

#[test]
fn zero_page_leaves_an_address_outside_the_loop_that_it_was_moved_out_of() {
    let f = "var best: [24]u16;
        act f(from: u8, cost: *u16) {
            for to: u8 in 0..24 {
                if best[from] + cost[to] > best[to] { best[to] = best[from] + cost[to]; }
            }
        }";
    let main =
        "var cost: [24]u16; cost[3] = 5; cost[9] = 2; call(3, cost); print(best[2], best[9]);";
    let graph = case(f, main, "07").graph("-O2");
    graph.counts(1, "from.1 * 2").block("for-1-body").lacks("from.1");
}

#[test]
fn zero_page_may_be_filled_by_one_array() {
    let f = "var seen: [256]u8; var calls: u16;
        deep act f(n: u8) -> u16 {
            var own: [2]u8 = [n, 1];
            calls += 1;
            seen[n - 1] += 1;
            if n == 0 { return 0; }
            return f(n - 1) + (own[n & 1] + seen[n]) as u16;
        }";
    let case = case(f, r#"print(call(3), " ", calls, " ", seen[255], seen[0]);"#, "6 4 11");
    assert!(case.ublc(&["show", "symbols"]).contains("zero page 00"));
}
