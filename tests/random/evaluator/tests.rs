//! Each expected output is worked out from `docs/language.md`, and not taken from the compiler.

use super::evaluate;

#[track_caller]
fn check(items: &str, main: &str, expected: &str) {
    let output = evaluate(&format!("{items} act main() {{ {main} }}"), b"ab\nc");
    assert_eq!(String::from_utf8_lossy(&output), expected);
}

/// Checks what each expression prints.
#[track_caller]
fn check_values(items: &str, cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        check(items, &format!("print({expression});"), expected);
    }
}

#[test]
fn arithmetic_wraps_and_division_never_fails() {
    let items = "var x: u8 = 200; var zero: u8; var low: i8 = -128;";
    let cases = [
        ("x + x", "144"),
        ("x / zero", "0"),
        ("x % zero", "200"),
        ("low / -1", "-128"),
        ("low / 3", "-42"),
        ("low % 3", "-2"),
        ("-low", "-128"),
    ];
    check_values(items, &cases);
}

#[test]
fn shifts_and_casts_follow_the_sign() {
    let items = "var x: i8 = -8; var n: u8 = 17;";
    let cases = [
        ("x >> n", "-4"),
        ("x as u8 >> n", "124"),
        ("x << 8", "0"),
        ("x as u16", "65528"),
        ("hex(x), hex(x as u8 as i16)", "f800f8"),
        ("300 as u8", "44"),
    ];
    check_values(items, &cases);
}

#[test]
fn an_untyped_operand_takes_the_type_of_the_other() {
    let items = "var x: u8 = 1000 / 8; var n: u8 = 7;";
    let cases =
        [("x & ~3", "124"), ("x | 1 << n", "253"), ("~3 / n", "36"), ("(1 << n + 1) < x", "true")];
    check_values(items, &cases);
}

#[test]
fn operands_run_from_left_to_right_but_an_assignment_starts_on_the_right() {
    let items = "var x: u8 = 1; var a: [3]u8; act f() -> u8 { x += 1; return 10; }";
    check(items, "print(x + f() + x);", "13");
    check(items, "x += f(); print(x);", "12");
    check(items, "a[x] = f(); print(a[1], a[2]);", "010");
    check(items, "print(x == 1 || f() == 0, x);", "true1");
}

#[test]
fn an_aggregate_is_copied_after_its_place_is_found() {
    let items = "struct S { a: u8, b: u16 } var s: S = { b: 5 }; var all: [2]S;
        act f() -> u8 { s.a = 7; return 1; }";
    check(items, "all[f()] = s; s.b = 0; print(all[1].a, all[1].b, sizeof(S));", "753");
    check(items, "var t: [2]S = [s, { a: f() }]; print(t[0].a, t[1].a, t[1].b);", "010");
}

#[test]
fn pointers_move_by_elements() {
    let main = "var p: *i16 = a; var q = p + 2; *q -= 1; print(q - p, p[2], p - 1 < p);";
    check("var a: [3]i16 = [4, 5];", main, "2-1true");
    check("const T: [_]u8 = \"text\";", "print(T, &T[2], len(T));", "textxt5");
}

#[test]
fn loops_stop_where_the_language_says() {
    check("", "for i: u8 in 254..=255 { var x: u8; x += i; print(x); }", "254255");
    check("var n: u8 = 3;", "for i in 0..n { n = 0; print(i); }", "012");
    check("var n: u8;", "do { n += 1; continue; } while n < 3; print(n);", "3");
    check("", "for i in 0..2 { while true { break; } print(i); }", "01");
}

#[test]
fn a_match_runs_the_arm_that_holds_the_value() {
    let main = "for i: i8 in -2..3 { match i { -2..0, 2 => { print(i); } 0 => {} } }";
    check("", main, "-2-12");
    let main = "match E.B { E.A => {} else => { print(E.B as u8); } }";
    check("enum E { A = 3, B }", main, "4");
}

#[test]
fn a_vector_runs_for_each_byte_until_it_is_null() {
    let items = "device Console = 0x10 { vector: act(), read: u8 }
        act echo() { var c = Console.read; print(chr(c)); if c == 10 { Console.vector = null; } }";
    check(items, "Console.vector = echo; print(1);", "1ab\n");
}

#[test]
fn wide_integers_wrap_and_shift_in_32_bits() {
    let items = "var x: u32 = 4000000000; var n: u8 = 52; var low: i32 = -70000;";
    let cases = [
        ("x + x", "3705032704"),
        ("hex(x & 1 << n | x >> n)", "00000ee6"),
        ("low / 3, low >> 16", "-23333-2"),
    ];
    check_values(items, &cases);
}

#[test]
fn an_aggregate_argument_is_copied_when_it_is_reached() {
    let items = "var a: [2]u8 = [1, 2]; act bump() -> u8 { a[0] = 9; return 0; }
        act flip(b: [2]u8, n: u8) -> [2]u8 { return [b[1], b[0]]; }";
    check(items, "print(flip(a, bump())[1]); a = [a[1], a[0]]; print(a[0], a[1]);", "129");
}

#[test]
fn a_slice_shares_its_elements_and_a_for_copies_them() {
    let main =
        "var s: []u8 = a[1..=2]; for x in s { s[1] = 7; print(x); x = 0; } print(len(s), a[1]);";
    check("var a: [4]u8 = [1, 2, 3, 4];", main, "2722");
    check("enum E { A, B }", "print(if len(E) == 2 { E.B } else { E.A }, \"text\"[1..3]);", "Bex");
}

#[test]
fn raw_code_sees_the_high_byte_first() {
    let main = "var x: u16 = 511; {@ `x LDA INC `x STA @} print(hex(x), hex(swap(x)));";
    check("act swap(x: u16) -> u16 {@ SWP @}", main, "02ffff02");
}

#[test]
#[should_panic(expected = "does not support `assert` after")]
fn other_syntax_is_refused_even_where_it_never_runs() {
    check("", "if false { assert true; }", "");
}

#[test]
#[should_panic(expected = "does not support Value { ty: Inexact(")]
fn arithmetic_that_needs_the_type_of_its_destination_is_refused() {
    check("", "var x: u8 = ~3 / 2;", "");
}
