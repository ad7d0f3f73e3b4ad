//! The passes that depend on what an act or an access may touch.

use super::case;

/// A pure act that is too large to be inlined twice, and whose loop is sure to end.
const SUM: &str = "var table: [8]u16 = [1, 2, 3, 4, 5, 6, 7, 8];
    act sum(n: u16) -> u16 {
        var total: u16;
        for i in 0..n { total = (total * 3 + table[i] * 5 ^ table[7 - i] >> 1) % 1001 + i * i / 7 + (i | 9) * n; }
        return total;
    }
    var keep = sum;";

#[test]
fn a_pure_call_is_dropped_if_its_result_is_not_used() {
    let acts = format!("{SUM} act f(n: u16) {{ var unused = sum(n); print(n); }}");
    for level in ["-O2", "-Os"] {
        case(&acts, "call(3);", "3").graph(level).lacks("call sum").lacks("1001");
    }
}

#[test]
fn a_call_that_may_never_end_is_not_dropped() {
    let acts = "act wait(n: u16) -> u16 { while n & 1 == 1 { n += 2; } return n; } var keep = wait;
        act f(n: u16) { var unused = wait(n); }";
    case(acts, "call(2); print(keep(4));", "4").graph("-Os").has("call wait");
}

#[test]
fn a_pure_call_is_shared_until_what_it_reads_is_written() {
    let acts = format!(
        "{SUM} var other: u16;
        act f(n: u16) {{
            print(sum(n), \" \"); other = n;
            if n > 0 {{ print(sum(n), \" \"); }}
            table[0] = 2; print(sum(n));
        }}"
    );
    case(&acts, "call(1);", "10 10 23").graph("-Os").counts(2, "call sum");
}

#[test]
fn a_pure_call_leaves_a_loop_that_does_not_write_what_it_reads() {
    let act = |statement| {
        format!(
            "{SUM} var out: [8]u16;
            act f(n: u16) {{ for i in 0..n {{ out[i] = sum(n); {statement} }} print(out[1]); }}"
        )
    };
    case(&act(""), "call(2); keep(0);", "82").graph("-O2").block("for-1-body").lacks("call");
    case(&act("table[0] += 1;"), "call(2); keep(0);", "123");
}

#[test]
fn a_call_that_may_never_end_leaves_a_loop_only_if_the_loop_starts_with_it() {
    let wait = "act wait(n: u16) -> u16 { while n & 1 == 1 { n += 2; } return n; }";
    let acts = format!(
        "{wait} act f(n: u16, k: u16) {{
            var i: u16;
            while i < n {{ print(wait(k)); i += 1; }}
            print(wait(n));
        }}"
    );
    case(&acts, "call(0, 1); call(2, 4);", "0442");
}

#[test]
fn a_call_that_a_loop_may_skip_is_not_made_before_it() {
    // With these arguments, the calls would write outside an array and run for a very long time.
    let acts = "act poke(k: u16) -> u16 {
            var own: [40]u16;
            for i in 0..k { for j in 0..k { own[j] = i; } }
            return own[0];
        }
        act check(k: u16) { if k > 40 { print(\"stop\"); exit(0); } } var keep = check;
        act f(n: u16, k: u16) {
            var sum, i: u16;
            while i < n { sum += poke(n - 1); i += 1; }
            for _ in 0..30 { if k > 40 { break; } sum += poke(k); }
            print(sum, \" \");
            for _ in 0..30 { check(k); sum += poke(k); }
            print(sum, \" \");
        }";
    case(acts, "call(3, 2); call(0, 60000);", "33 63 0 stop");
}

#[test]
fn a_pure_call_leaves_a_while_loop_that_counts() {
    let acts = format!(
        "{SUM} act f(n: u16) {{ var i: u16; while i < n {{ print(i, sum(n), \" \"); i += 1; }} }}"
    );
    let graph = case(&acts, "call(2); keep(0);", "082 182 ").graph("-O2");
    graph.has("call sum").block("while-1-body").lacks("call sum");
}

#[test]
fn a_variable_stays_known_across_a_call_that_does_not_write_it() {
    let acts = "var a, b: u16;
        act note() { b += 1; print(b, \",\"); } var keep = note;
        act f() -> u16 { a = 5; b = 1; note(); note(); return a + b; }";
    case(acts, "print(call()); keep();", "2,3,84,").graph("-Os").has("+ 5");
}

#[test]
fn a_call_with_constant_arguments_is_evaluated() {
    let acts = "const DIGITS: [3]u8 = [7, 8, 9];
        act gcd(a: u16, b: u16) -> u16 { while b != 0 { var r = a % b; a = b; b = r; } return a; }
        act fib(n: u8) -> u32 { if n < 2 { return n as u32; } return fib(n - 1) + fib(n - 2); }
        act count(text: *u8) -> u8 {
            var seen: [4]u8;
            while *text != 0 { seen[*text & 3] += DIGITS[*text & 1]; text += 1; }
            return seen[1];
        }
        act f() { print(gcd(gcd(1071, 462) * 2, 35), \" \", fib(7), \" \", count(\"abcde\")); }";
    for level in ["-O2", "-Os"] {
        case(acts, "call();", "7 13 16").graph(level).lacks("call").lacks("goto");
    }
}

#[test]
fn a_call_is_not_evaluated_if_it_reads_a_variable_prints_or_takes_too_long() {
    let acts = "var g: u16 = 3;
        act reads(n: u16) -> u16 { if n == 0 { return g; } return reads(n - 1) * 2; }
        act prints(n: u16) -> u16 { if n > 0 { print(prints(n - 1)); } return n; }
        act fib(n: u16) -> u16 { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
        act f() { print(reads(2), prints(2), \" \", fib(20)); }";
    let graph = case(acts, "g = 4; call();", "16012 6765").graph("-Os");
    graph.has("call reads").has("call prints").has("call fib");
}

#[test]
fn a_theme_of_constants_is_three_writes() {
    let acts = "use system; act f() { system.theme(0x123, 0x456, 0x789, 0xabc); }";
    for level in ["-O2", "-Os"] {
        case(acts, "call();", "").uxntal(level).has("#147a #08 DEO2 #258b #0a DEO2 #369c #0c DEO2");
    }
}

#[test]
fn an_act_that_ends_the_program_is_not_copied() {
    let acts = "act fail(what: *u8) { eprintln(\"error: \", what); exit(1); }
        act f(n: u16) { for i in 0..n { if i == 7 { fail(\"a\"); } if i == 9 { fail(\"b\"); } print(i); } }";
    case(acts, "call(3);", "012").graph("-O2").counts(2, "call fail").counts(2, "unreachable");
}

#[test]
fn a_global_accumulator_leaves_memory_while_its_loop_runs() {
    let acts = "var total: u16;
        act f(n: u16) { for i in 0..n { if i & 1 == 1 { total += i; } total ^= 1; } }";
    let graph = case(acts, "call(6); print(total);", "11").graph("-O2");
    graph.has("(0, total)").counts(1, "    total = ").block("for-1-body").lacks("total");
}

#[test]
fn a_promoted_variable_is_in_memory_for_a_rare_call_that_uses_it() {
    let acts = "var total: u16;
        act flush() { print(total, \" \"); total = 0; } var keep = flush;
        act f(n: u16) {
            for i in 0..n {
                total += i;
                if i & 1 == 1 { total += 1; if i & 2 == 2 { if i & 4 == 4 { if i < 9 { keep(); } } } }
                total ^= 1;
            }
        }";
    case(acts, "call(10); print(total);", "33 19");
}

#[test]
fn a_pointer_that_a_loop_does_not_use_is_not_stored_through() {
    let acts = "var after: u16;
        act f(p: *u16, n: u16) { for i in 0..n { after += 1; if p != null { *p += i; } } }";
    case(acts, "call(&after, 3); call(null, 3); print(after);", "9");
}

#[test]
fn an_element_of_a_struct_is_apart_from_its_other_fields() {
    let acts = "struct Buffer { length: u16, items: [8]u8, last: u8 }
        var buffer: Buffer;
        act f(b: *Buffer, c: u8) { b.last = 9; b.items[b.length] = c; b.length += b.last as u16 - 8; }";
    let case = case(acts, "call(&buffer, 5); call(&buffer, 6); print(buffer.items[1]);", "6");
    case.uxntal("-O2").counts(1, "LDA");
}

#[test]
fn an_element_behind_a_pointer_may_be_any_field() {
    let acts = "struct Pair { a: u8, b: u8 }
        var pairs: [2]Pair;
        act f(p: *Pair, i: u16) -> u8 { p.b = 1; p[i].b = 2; return p.b; }";
    case(acts, "print(call(pairs, 0), call(pairs, 1));", "21");
}
