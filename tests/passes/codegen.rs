//! The stages of the code generator. The peephole rules and the shuffles have unit tests.

use super::case;

#[test]
fn steps_computes_a_tree_with_no_shuffle() {
    let acts = "var a, b, c: u16; act f() -> u16 { var product = a * b; return c - product; }";
    let case = case(acts, "a = 2; b = 3; c = 10; print(call());", "4");
    case.uxntal("-Os").has("MUL2 SUB2").lacks("SWP");
}

#[test]
fn steps_moves_no_load_past_a_store() {
    let acts = "var g: u16 = 1; act f(p: *u16) -> u16 { var old = g; *p = 5; return g - old; }";
    case(acts, "print(call(&g));", "4");
}

#[test]
fn select_has_short_forms_for_small_numbers() {
    let acts = "act f(a: u16) -> u16 { return -((a + 2 ^ 5) * 2); }";
    let case = case(acts, "print(call(1));", "65524");
    case.uxntal("-O2").has("INC2 INC2");
    case.uxntal("-O0").has("#0002 ADD2");
}

#[test]
fn homes_keeps_a_loops_variables_on_the_stacks() {
    let acts = "act f(a: u16, b: u16) -> u16 {
        while b != 0 { var rest = a % b; a = b; b = rest; }
        return a;
    }";
    let case = case(acts, "print(call(1071, 462));", "21");
    case.uxntal("-O2").lacks("LD").lacks("STZ").lacks("STA");
}

#[test]
fn homes_sends_the_rest_to_memory() {
    let acts = "act f(a: u16, b: u16, c: u16, d: u16, e: u16, g: u16, h: u16) -> u16 {
        while a < 99 { a += b; b += c; c += d; d += e; e += g; g += h; h += a; }
        return a ^ h;
    }";
    case(acts, "print(call(1, 1, 1, 1, 1, 1, 1));", "385").uxntal("-Os").has("STZ2");
}

#[test]
fn bounds_and_the_scheduler_leave_a_loop_three_instructions_of_its_own() {
    let acts = "act f() { for c in 'a'..'z' { putc(c); } }";
    let case = case(acts, "call();", "abcdefghijklmnopqrstuvwxy");
    case.uxntal("-O2").turn("for-1-body").has("INC NEQk ?");
}

#[test]
fn storage_makes_a_hot_variable_the_operand_of_its_load() {
    let acts = "var total: u16; act add(n: u16) { total += n; } var later = add;
        act f() { for i in 0..100 { later(i); total ^= 1; } }";
    let case = case(acts, "call(); print(total);", "4950");
    case.uxntal("-O2").has("LIT2");
    case.uxntal("-Os").has("LDZ2");
}

#[test]
fn frames_gives_each_call_its_own_array() {
    let acts = "act f(n: u16) {
        var own: [12]u16;
        own[n] = n;
        if n > 0 { f(n - 1); }
        print(own[n], own[0]);
    }";
    case(acts, "call(3);", "00102030").uxntal("-O2").has("ubl-enter");
}

#[test]
fn placement_moves_a_loops_test_to_its_bottom() {
    let acts = "act f(p: *u8) { while *p != 0 { putc(*p); p = p + 1; } }";
    let case = case(acts, "call(\"abc\"); call(\"\");", "abc");
    case.uxntal("-O2").turn("while-1-body").lacks("!&");
}

#[test]
fn tails_lets_each_arm_go_round_by_itself() {
    let acts = "act f(n: u8) {
        for _ in 0..2 { for i in 0..n { if i & 1 == 0 { putc('e'); } else { putc(i + '0'); } } }
    }";
    let case = case(acts, "call(4);", "e1e3e1e3");
    case.uxntal("-O2").counts(2, "?&for-2-body");
    case.uxntal("-Os").counts(1, "EQUk");
}

#[test]
fn tails_gives_each_arm_of_an_interpreter_its_own_jump_table() {
    let acts = "enum Op { Stop, A, B, C, D, E }
    const CODE: [7]Op = [Op.A, Op.E, Op.C, Op.B, Op.D, Op.A, Op.Stop];
    act f(code: *Op) {
        for _ in 0..3 {
            var at = code;
            while true {
                match *at {
                    Op.Stop => { break; }
                    Op.A => { putc('a'); }
                    Op.B => { putc('b'); }
                    Op.C => { putc('c'); }
                    Op.D => { putc('d'); }
                    Op.E => { putc('e'); }
                }
                at += 1;
            }
        }
    }";
    let case = case(acts, "call(&CODE[0]); call(&CODE[4]);", "aecbdaaecbdaaecbdadadada");
    case.uxntal("-O2").counts(6, "#03 MUL JMP");
    case.uxntal("-Os").counts(1, "LDR2 JMP2");
}

#[test]
fn endings_keeps_one_copy_of_a_common_end() {
    let acts = "var g: u16;
        act f(a: bool) { if a { putc('a'); g = g * 77 + 9; } else { print(1); g = g * 77 + 9; } }";
    let case = case(acts, "call(true); call(false); print(g);", "a1702");
    case.uxntal("-O2").counts(2, "#004d");
    case.uxntal("-Os").counts(1, "#004d");
}

#[test]
fn outline_makes_a_routine_of_a_repeated_run() {
    let acts = "var g: u16; act f() { g = g * 77 + 9; print(g); g = g * 77 + 9; print(g);
        g = g * 77 + 9; print(g); g += 1; }";
    let case = case(acts, "call();", "970254063");
    case.uxntal("-O2").counts(3, "#004d");
    case.uxntal("-Os").counts(1, "#004d");
}

#[test]
fn select_divides_by_a_positive_number_with_the_shorter_routine() {
    let acts = "act f(a: i16, b: i8) { print(a / 7, \" \", b / 7, \" \"); }";
    let case = case(acts, "call(-32768, -128); call(20, -6);", "-4681 -18 2 0 ");
    case.uxntal("-Os").has("ubl-divide-i16-by-positive").has("ubl-divide-i8-by-positive");
}

/// `f` and `g` call each other in a loop, and have more variables than the stacks can hold.
#[test]
fn frames_restores_a_busy_cell_for_the_caller() {
    let act = |name: &str, other: &str| {
        format!(
            "deep act {name}(n: u16) -> u16 {{
                var sum = n;
                for i in 0..n {{
                    sum += {other}(i) + i;
                    sum ^= n;
                    for j in 0..i {{ sum += j & n | i; }}
                }}
                return sum;
            }}"
        )
    };
    let case = case(&(act("f", "g") + &act("g", "f")), "print(call(6));", "229");
    case.uxntal("-O2").has("ubl-enter-deep ,&cell");
}

#[test]
fn frames_lets_routines_move_a_deep_acts_return_address() {
    let act = |name: &str, other: &str| {
        format!(
            "deep act {name}(n: u16) -> u16 {{
                if n == 0 {{ return 0; }}
                return {other}(n - 1) ^ n;
            }}"
        )
    };
    let case = case(&(act("f", "g") + &act("g", "f")), "print(call(1000));", "1000");
    case.uxntal("-O2").has("ubl-enter-deep").has("!ubl-leave-deep");
    case.uxntal("-Os").has("ubl-enter-deep").has("!ubl-leave-deep");
}

#[test]
fn frames_leaves_room_for_a_pointer_past_the_last_variable() {
    let acts = "act f(n: u8) {
        var own: [4]u8 = [1, 2, 3, 4];
        var at = &own[0];
        while at < &own[0] + 4 { print(*at); at += 1; }
        if n > 0 { call(n - 1); }
    }";
    case(acts, "call(1);", "12341234").uxntal("-O2").has("ubl-enter");
}

#[test]
fn storage_leaves_room_for_a_pointer_before_the_first_element() {
    let acts = "var rows: [2][6]u8;
    act f(n: u8) {
        var at = &rows[1];
        rows[0][0] = n;
        while at >= &rows[0] { print((*at)[0]); at -= 1; }
    }";
    case(acts, "call(7);", "07").uxntal("-Os").has("STZ");
}

#[test]
fn replicas_makes_each_hot_load_of_a_cell_a_literal() {
    let acts = "var g: u16; act f(a: u16, b: u16, c: u16, d: u16, e: u16, h: u16) {
        for _ in 0..2 {
            for i in 0..h { g = (g * a + b) * c + d ^ e; if g != 1 { g = (g * a + b ^ i) * c + d ^ e; } }
        }
    }";
    let case = case(acts, "call(3, 5, 7, 9, 11, 2); print(g);", "22560");
    case.uxntal("-O2").turn("for-2-body").lacks("LDR").lacks("LDZ");
}

#[test]
fn an_address_may_point_at_the_low_byte_of_an_address_in_the_data() {
    let acts = "struct Named { name: *u8, items: [4]u8 }
        var named: Named = { name: \"x\", items: [10, 20, 30, 40] };
        var text: *u8 = \"y\";
        act f(k: u16) {
            named.items[k - 1] += 1;
            print(named.items[0], \" \", named.items[1], \" \", (&text as *u8)[1] == text as u16 as u8);
        }";
    case(acts, "call(1);", "11 20 true");
}

#[test]
fn a_literal_that_a_loop_compares_often_waits_on_the_stack() {
    let f = "act f(x: u16) -> u16 { while x < 1000 { x *= 3; } return x; }";
    case(f, r#"print(call(2), " ", call(1000));"#, "1458 1000").uxntal("-O2").has("TH2k ?");
}

#[test]
fn the_operand_that_reads_the_stack_is_computed_first() {
    let f = "var total: u16; act f(digit: u8) { total = total * 10 + (digit - '0') as u16; }";
    case(f, "call('4'); call('2'); print(total);", "42")
        .uxntal("-Os")
        .has("#00d0 ROT ADD .ubl-var-total");
}

#[test]
fn a_variable_that_is_changed_in_place_has_its_address_pushed_once() {
    let f = "var wide: u16; var small: u8; act f() { wide = wide * 3 + 1; small -= 7; }";
    let case = case(f, r#"call(); call(); print(wide, " ", small);"#, "4 242");
    case.uxntal("-Os").counts(1, "ubl-var-wide").counts(1, "ubl-var-small");
}

#[test]
fn variables_that_each_iteration_clears_are_not_stored_on_every_back_edge() {
    let each = |line: fn(usize) -> String| String::from_iter((0..20).map(line));
    let f = format!(
        "act f(n: u16) -> u16 {{ var sum: u16; var i: u16; {} while true {{
            i += 1; if i > n {{ return sum; }} {} {} }} }}",
        each(|at| format!("var v{at}: u16;")),
        each(|at| format!("sum = sum * 3 + v{at}; v{at} = 0;")),
        each(|at| format!("if i == {} {{ v{at} = sum + i; continue; }}", 37 * at + 1)),
    );
    let case = case(&f, "print(call(1));", "0");
    let stores = |level: &str| {
        let words = ["STA2", "STZ2", "STR2"];
        words.iter().map(|it| case.uxntal(level).0.matches(it).count()).sum::<usize>()
    };
    assert!(stores("-O2") <= stores("-O0"), "{} and {}", stores("-O2"), stores("-O0"));
}

#[test]
fn a_branch_on_whether_a_short_fits_in_a_byte_tests_its_high_byte_alone() {
    let f = "act f(n: u16) -> u16 { if n > 255 { print(n); } if n < 256 { putc('-'); } return n; }";
    let case = case(f, "call(0); call(255); call(256); call(65535);", "--25665535");
    case.uxntal("-O2").lacks("GTH").lacks("LTH");
}
