//! What a session of the REPL keeps from one entry to the next: its memory, and its compiled code.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::repl::{check, converse};
use super::*;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn no_address_goes_stale() {
    check(
        "var x = 7; var table: [4]u8 = [1, 2, 3, 4]
        const PRIMES: [3]u8 = [2, 3, 5]
        act one() -> u8 { return 1; }
        act local() -> *u8 { const OWN: [2]u8 = [8, 9]; return &OWN[1]; }
        var numbers: [5]u16 = [&x as u16, \"text\" as u16, one as u16, &PRIMES[2] as u16, local() as u16]
        var before = &table[0] - 1; var far = &table[0] + 100
        var hidden = &x as u16 ^ 0x5555
        var bytes: [2]u8; *(bytes as **u16) = &x
        var padding: [900]u8 = [1]
        act more() { println(\"some other text\", padding[0]); }
        more()
        = some other text1
        *(numbers[0] as *u16) += 1; x
        = 8: u16
        println(numbers[1] as *u8, (numbers[2] as act() -> u8)(), *(numbers[3] as *u8), *(numbers[4] as *u8))
        = text159
        println(before[1], *(far - 98), *((hidden ^ 0x5555) as *u16), **(bytes as **u16))
        = 1388
        &x as u16 == numbers[0] && one as u16 == numbers[2] && &PRIMES[2] as u16 == numbers[3]
        = true: bool
        *(0x8000 as *u8) = 42
        var x = true; var y = 5
        println(*(numbers[0] as *u16), *(0x8000 as *u8))
        = 842",
    );
}

#[test]
fn a_raw_item_keeps_its_place_and_its_bytes() {
    check(
        "const STEP: u8 = 2
        {@ @count 05 @}
        {@ @bump ;count LDA `STEP ADD ;count STA JMP2r @}
        act place() -> *u8 {@ ;count @}
        var p = place()
        {@ bump @}
        var q = 1; {@ bump @}
        *p
        = 9: u8
        const STEP: u8 = 10
        {@ bump @}
        *place() + *p
        = 38: u8
        {@ @count 00 @}
        ! error
        act defines() {@ %three { #03 } @}
        act uses() -> u8 {@ three @}
        uses() + uses()
        = 6: u8
        act defines() {}
        ! error",
    );
}

#[test]
fn compiled_acts_follow_each_new_declaration() {
    check(
        "const N = 1
        struct S { a: u8 }
        var x = 10
        act low() -> u16 { return x + N + sizeof(S); }
        act middle() -> u16 { return low(); }
        act top() -> u16 { return middle(); }
        const ACTS: [1]act() -> u16 = [top]
        act by_table() -> u16 { return ACTS[0](); }
        var held = top
        middle(); top(); by_table()
        = 12: u16
        = 12: u16
        = 12: u16
        const N = 2
        held()
        = 13: u16
        struct S { a: u16 }
        by_table()
        = 14: u16
        var x = top() * 2
        top()
        = 32: u16
        act low() -> u16 { x += 1; if x < 32 { return top(); } return x; }
        held()
        = 32: u16
        act shout() { putc(65); }
        shout()
        = A
        act putc(c: u8) { print(c); }
        shout()
        = 65
        act middle() -> u8 { return 1; }
        ! error
        top()
        = 33: u16",
    );
}

#[test]
fn a_failed_entry_leaves_the_compiled_acts_as_they_were() {
    check(
        "act f() -> u8 { return 1; }
        var held = f; var x = 1; var p = &x
        act f() -> u8 { return 2; } held(); *p = 5; var x = 9; assert false
        = 2: u8
        ! assertion failed
        ! as they were
        println(held(), f(), x, *p)
        = 1111",
    );
}

#[test]
fn a_pointer_is_not_used_with_a_type_that_has_changed() {
    check(
        "act f(a: u8) -> u8 { return a; }
        var held = f
        act f(a: u16, b: u16) {}
        held(1)
        ! stopped before its end
        act f(a: u8) -> u8 { return a + 1; }
        held(1)
        = 2: u8
        struct S { a: u8 }
        var s: S = { a: 1 }; var p = &s
        struct S { a: u8 }
        p.a
        = 1: u8
        struct S { b: u16, a: u8 }
        p
        ! the type of `p` has changed
        = null: *S",
    );
    let ran = converse("--message-format json --checks none", "var f: act() -> u8\nf()\n");
    let message: serde_json::Value = serde_json::from_str(&ran.stderr).unwrap();
    let code = message["code"].as_str().unwrap();
    insta::assert_snapshot!(format!("{}[{code}] {}", ran.stdout, message["message"]));
}

#[test]
fn acts_of_different_entries_call_each_other_as_in_one_program() {
    let parameters = lines(20, |n| format!("p{n}: u16,")).replace('\n', " ");
    let arguments = lines(20, |n| format!("{n},")).replace('\n', " ");
    check(&format!(
        "act apply(f: act(u16) -> u16, n: u16) -> u16 {{ var kept: [2]u16 = [n, 1]; return f(n) + kept[n & 0]; }}
        act same(n: u16) -> u16 {{ return n; }}
        apply(same, 2)
        = 4: u16
        act sum(n: u16) -> u16 {{ if n == 0 {{ return 0; }} return apply(sum, n - 1) + 1; }}
        sum(20)
        = 210: u16
        act wide({parameters}) -> u16 {{ return p1 * 100 + p19; }}
        var held = wide
        wide({arguments})
        = 119: u16
        held({arguments})
        = 119: u16
        act ended() -> bool {{ return eof(); }}
        ended()
        = false: bool
        {{ while getc() != 0 {{}} println(ended()); }}
        = true"
    ));
}

#[test]
fn a_chain_that_is_called_at_each_step_can_be_long() {
    let step = |n| {
        let next = n + 1;
        format!(
            "act f{next}(n: u16) -> u16 {{ calls += 1; return f{n}(n) ^ calls; }}\nx = f{next}(1)"
        )
    };
    let start = "var calls, x: u16\nact f0(n: u16) -> u16 { return n; }\n";
    check(&format!("{start}{}calls\n= 11325: u16\nx\n= 1: u16", lines(150, step)));
}

#[test]
fn a_fault_is_blamed_on_the_entry_that_declared_the_act() {
    check(
        "act leaf(n: u16) -> u16 { return n * 3; }
        leaf(1)
        = 3: u16
        act f(n: u16) -> u16 { if n == 0 { return 0; } return leaf(f(n - 1)) + f(0); }
        f(1)
        = 0: u16
        f(1000)
        ! <repl>:1:60: error: the return stack overflowed in `f`",
    );
}

#[test]
fn memory_that_nothing_can_reach_is_used_again() {
    let act =
        |n| format!("act f{n}(i: u16) -> u8 {{ var a: [12000]u8; a[i] = {n}; return a[0]; }}");
    let calls = lines(8, |n| format!("f{n}(0)\n= {n}: u8"));
    let arrays = lines(8, |n| format!("var big: [{}]u8 = [1]; big[big[0]] = 2", 11000 + n));
    let texts =
        lines(8, |n| format!("if big[0] == 0 {{ print(\"{}\"); }}", n.to_string().repeat(9000)));
    let acts = lines(8, act);
    check(&format!(
        "{acts}var held = f3\n{calls}{arrays}{texts}held(0) + f1(0) + f2(0) + f4(0) + f5(0)\n= 15: u8"
    ));
}

#[test]
fn frames_stop_short_of_the_newest_code_and_the_variables() {
    check(
        "var x = 7
        deep act down(n: u16) -> u16 { if n == 0 { return 0; } return down(n - 1) ^ n; }
        down(4)
        = 4: u16
        var wall: [40000]u8; var y = 8
        act late() -> u16 { var a: [9000]u16; a[x] = down(5000); return a[7]; }
        late()
        ! out of memory for calls
        ! as they were
        println(down(4000), x, y, wall[0], wall[39999])
        = 40007800",
    );
}

#[test]
fn a_vector_runs_but_not_beside_getc() {
    check(
        "device Console = 0x10 { vector: act(), read: u8 }
        act read() -> u8 { return getc(); }
        read()
        a
        = 97: u8
        act echo() { if Console.read > 32 { putc(Console.read - 32); } }
        { Console.vector = echo; read(); }
        ! error
        Console.vector = echo
        abc
        = ABC",
    );
}

#[test]
fn a_message_suggests_names_of_earlier_entries() {
    let input = "var total = 1\nstruct Point { x: u8 }\ntotl\nvar p: Piont\n";
    let ran = finish(&mut Folder::with(&[]).command("repl"), input.as_bytes());
    assert!(ran.stderr.contains("`total`") && ran.stderr.contains("`Point`"), "{}", ran.stderr);
}

#[test]
fn a_variable_may_have_an_enum_with_no_zero() {
    check(
        "enum Die { One = 1, Two }
        var die = Die.Two
        act roll() -> Die { return die; }
        roll()
        = Die.Two: Die",
    );
}

#[test]
fn a_module_that_is_edited_is_read_again() {
    let module = |step| format!("var n: u8; act next() -> u8 {{ n += {step}; return n; }}");
    let folder = Folder::with(&[("m.ubl", &module(1))]);
    let mut command = folder.command("repl");
    let path = command.get_current_dir().unwrap().join("m.ubl");
    let mut repl = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = repl.stdin.take().unwrap();
    let mut output = BufReader::new(repl.stdout.take().unwrap()).lines();
    writeln!(input, "use \"m.ubl\"\nact f() -> u8 {{ return m.next(); }}\nvar held = m.next\nf()")
        .unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "1: u8");
    fs::write(path, module(10)).unwrap();
    writeln!(input, "f() + held()").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "32: u8");
    drop(input);
    assert!(repl.wait().unwrap().success());
}
