//! The passes that work on loops.

use super::case;

const TABLE: &str = "var table: [40]u16 = [1, 2, 3, 4, 5, 6, 7, 8];";

fn with_table(act: &str, main: &str, output: &str) -> super::Case {
    case(&format!("{TABLE} {act}"), main, output)
}

#[test]
fn unroll_writes_out_a_short_inner_loop() {
    let act = "act f(n: u16) -> u16 {
        var sum: u16;
        for _ in 0..n { for i in 0..3 { sum = sum * 2 + table[i]; } }
        return sum;
    }";
    let case = with_table(act, "print(call(2));", "99");
    case.after("inline").has("!= 3");
    case.graph("-O2").has("table@4").lacks("!= 3");
    case.graph("-Os").has("!= 3");
}

#[test]
fn unroll_keeps_a_way_out_of_the_middle() {
    let act = "act f(n: u16) {
        for limit in 0..n {
            var last: u16;
            for i in 0..4 { last = table[i]; if last > limit { break; } }
            print(last);
        }
    }";
    with_table(act, "call(6);", "123444").graph("-O2").has("table@6");
}

#[test]
fn unroll_leaves_a_long_loop() {
    let act = "act f(n: u16) { for _ in 0..n { for i in 0..40 { table[i] += n; } } }";
    with_table(act, "call(2); print(table[39]);", "4").graph("-O2").lacks("table@2");
}

#[test]
fn hoist_moves_what_the_loop_does_not_change() {
    let act = "act f(a: u16, n: u16) { for i in 0..n { print(a * 77 ^ i); } }";
    let case = case(act, "call(1, 2);", "7776");
    case.after("divisions").block("for-1-body").has("* 77");
    case.after("hoist").has("* 77").block("for-1-body").lacks("* 77");
}

#[test]
fn hoist_leaves_a_load_that_the_loop_may_overwrite() {
    let act = "var g: u16 = 1;
        act f(p: *u16, n: u16) -> u16 { var sum: u16; for _ in 0..n { sum += g * 77; *p += 1; } return sum; }";
    case(act, "print(call(&g, 2));", "231").graph("-O2").block("for-1-body").has("* 77");
}

#[test]
fn rotate_tests_a_while_loop_for_equality() {
    let act = "act f(i: u16, n: u16) { while i < n { print(i); i += 1; } }";
    let case = case(act, "call(2, 5); call(5, 2); call(65534, 65535);", "23465534");
    case.after("hoist").lacks("!=");
    case.after("rotate").has("!=");
}

#[test]
fn rotate_leaves_a_bound_that_may_be_the_largest_number() {
    let act = "act f(i: u8, n: u8) { while i <= n { print(i); if i == 1 { break; } i += 1; } }";
    case(act, "call(254, 255);", "25425501").after("rotate").lacks("!=");
}

#[test]
fn induction_steps_a_pointer_and_drops_the_index() {
    let act =
        "act f(n: u16) -> u16 { var sum: u16; for i in 0..n { sum += table[i]; } return sum; }";
    let case = with_table(act, "print(call(4), call(0));", "100");
    case.after("rotate").block("for-1-body").has("* 2");
    case.graph("-O2").block("for-1-body").lacks("* 2").lacks("i.").lacks("+ 1");
}

#[test]
fn induction_counts_to_zero_where_the_index_is_unused() {
    let act = "act f(n: u16) { for _ in 0..n { putc('x'); } }";
    case(act, "call(3); call(0);", "xxx").graph("-O2").block("for-1-body").has("!= 0");
}

#[test]
fn induction_takes_a_byte_all_the_way_round() {
    let act = "var wide: [256]u16;
        act f(last: u8) { for i in 0..=last { wide[i] += 1; } }";
    case(act, "call(255); call(0); print(wide[0], wide[1], wide[255]);", "211");
}

/// A product with an even factor repeats itself, so it cannot say when the loop is over.
#[test]
fn induction_counts_with_no_value_that_wraps_around_first() {
    for (end, argument) in [("n", "600"), ("600", "0")] {
        let act = format!(
            "act f(n: u16) -> u16 {{
                var sum: u16;
                for i in 0..{end} {{ sum += (i * 256 + n >> 15) + 1; }}
                return sum;
            }}"
        );
        let n: u16 = argument.parse().unwrap();
        let sum: u16 = (0..600_u16).map(|i| (i.wrapping_mul(256).wrapping_add(n) >> 15) + 1).sum();
        case(&act, &format!("print(call({argument}));"), &sum.to_string());
    }
}

#[test]
fn induction_keeps_the_count_of_a_loop_that_stops_before_its_pointer_wraps() {
    let act = "act f(n: u16) -> u16 {
        var sum: u16;
        for i in 0..n { if table[i] == 0 { break; } sum += table[i]; }
        return sum;
    }";
    with_table(act, "print(call(32770));", "36");
}

#[test]
fn induction_takes_two_variables_of_a_loop_that_goes_round_on_a_false_test() {
    let act = "act f(n: u16, j: u16) -> u16 {
        var i, sum: u16;
        do { sum += table[i] * table[j]; i += 1; j += 2; if i == n { break; } } while true;
        return sum;
    }";
    with_table(act, "print(call(3, 1));", "28").graph("-O2").lacks("i.");
}

#[test]
fn a_counter_may_start_at_a_literal_that_was_made_on_another_path() {
    let acts = "act last() -> u16 { return 1; }
        act f(n: i16) {
            for _: i16 in 1..=n & 3 { putc('a'); }
            for _: u16 in 1..=last() { putc('b'); }
        }";
    case(acts, "call(0); call(2);", "baab");
}

#[test]
fn pairs_tests_once_for_two_iterations_of_any_count() {
    let acts = "var a: [8]u16 = [1, 2, 3, 4, 5, 6, 7, 8];
        act f(most: u16) {
            for n in 0..=most { var sum: u16; for i in 0..n { sum += a[i]; } print(sum, \" \"); }
        }";
    let case = case(acts, "call(5);", "0 1 3 6 10 15 ");
    case.uxntal("-O2").counts(3, "LDA2");
    case.uxntal("-Os").counts(1, "LDA2");
}

#[test]
fn pairs_fills_two_bytes_at_a_time_and_no_byte_too_many() {
    let acts = "var a: [7]u8; act f(n: u16, c: u8) { for i in 0..n { a[i] = c; } }";
    let main = "for n in 0..7 { call(6 - n, n as u8 + 1); } for x in a { print(x); }";
    case(acts, main, "6543210").uxntal("-O2").has("STA2");
}

#[test]
fn pairs_copies_two_bytes_at_a_time_unless_the_copy_repeats_one_byte() {
    let acts = "var a: [8]u8;
        act f(to: *u8, from: *u8, n: u16) { for i in 0..n { to[i] = from[i]; } }
        act show(to: u16, from: u16, n: u16) {
            for i: u8 in 0..8 { a[i] = i; }
            call(&a[to], &a[from], n);
            for x in a { print(x); }
            print(\" \");
        } var call = f;";
    let main = "show(1, 0, 5); show(2, 0, 5); show(0, 1, 4); show(4, 0, 3);";
    case(acts, main, "00000067 01010107 12344567 01230127 ").uxntal("-O2").has("LDA2");
}

#[test]
fn rebase_turns_an_index_that_is_needed_afterwards_into_a_pointer() {
    let acts = "var line: [8]u8;
        act f(n: u16) -> u16 {
            var length: u16;
            do { line[length] = (n % 10) as u8; length += 1; n /= 10; } while n != 0;
            return length;
        }";
    let case = case(acts, "print(call(907), line[0], line[2]);", "379");
    case.graph("-O2").has("- &line").lacks("+ &line");
}

#[test]
fn induction_gives_the_code_after_a_loop_its_index_from_the_pointer() {
    let f = "act f(text: *u8, wanted: u8, n: u16) -> u16 {
        for i in 0..n { if text[i] == wanted || text[i] == 0 { return i; } }
        return n;
    }";
    let main = r#"for c in "adx"[0..3] { print(call("abcd", c, 9), call("abcd", c, 2), call("", c, 0)); }"#;
    case(f, main, "000320420").graph("-O2").counts(1, " + 1\n");
}

#[test]
fn induction_counts_to_zero_where_only_the_code_after_the_loop_needs_the_index() {
    let f = "act f(x: u8, from: u8, to: u8) -> u8 {
        for step in from..to { x *= 3; if x > 200 { return step; } }
        return 0;
    }";
    let main = r#"print(call(1, 0, 9), " ", call(1, 250, 255), " ", call(1, 251, 255));"#;
    case(f, main, "4 254 0").graph("-O2").has(" != 0\n");
}

#[test]
fn rebase_adds_the_sign_bit_once_to_a_value_that_is_compared_twice() {
    let f = "var low: i16 = -5; var high: i16 = 5;
        act f(x: i16) { if x < -9 { low = 0; } putc('.'); if x > 9 { high = 0; } }";
    let case =
        case(f, "call(3); print(low, high); call(-10); call(10); print(low, high);", ".-55..00");
    case.graph("-O2").counts(1, "+ 32768");
}
