//! Programs on each side of the sizes at which the code generator changes its method.

use ublc::{Input, Level, Options};

#[track_caller]
fn check(text: &str, expected: &str) {
    for level in [Level::O0, Level::O2, Level::Os] {
        let mut options = Options::default();
        options.level = level;
        let build = ublc::compile(&Input::new("main.ubl", text), &options);
        let rom = build.rom.unwrap_or_else(|| panic!("{level:?}: {}", build.messages[0]));
        let run = ublc::run(&rom, b"", 10_000_000);
        assert_eq!(String::from_utf8_lossy(&run.output), expected, "{level:?}");
    }
}

fn joined(count: u16, separator: &str, part: impl Fn(u16) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

/// A table holds jumps up to 43 entries, and is read by a relative load up to 64.
const TABLE_SIZES: [u16; 8] = [3, 43, 44, 64, 65, 255, 256, 300];

#[test]
fn dense_matches() {
    for count in TABLE_SIZES {
        let arms = joined(count, " ", |n| format!("{} => {{ print({}); }}", n + 5, n * 7));
        let text = format!("act main() {{ for n in 0..310 {{ match n {{ {arms} }} }} }}");
        check(&text, &joined(count, "", |n| (n * 7).to_string()));
    }
}

#[test]
fn long_chains_of_tests() {
    for count in TABLE_SIZES {
        let tests = joined(count, " && ", |n| format!("n != {}", n + 5));
        let text = format!("act main() {{ for n in 0..310 {{ print(({tests}) as u8); }} }}");
        check(&text, &joined(310, "", |n| u8::from(n < 5 || n >= count + 5).to_string()));
    }
}

#[test]
fn forty_eight_calls_with_many_parameters() {
    for count in [1, 2, 15, 16, 17, 150] {
        let parameters = joined(count, ", ", |n| format!("p{n}: u16"));
        let (next, sum) = (
            joined(count, ", ", |n| format!("p{n} + 1")),
            joined(count, " + ", |n| format!("p{n}")),
        );
        let zeros = joined(count, ", ", |_| "0".into());
        let text = format!(
            "act f({parameters}) -> u16 {{ if p0 == 46 {{ return 0; }} return f({next}) ^ {sum}; }}
             act main() {{ print(f({zeros})); }}"
        );
        check(&text, &(0..46).fold(0, |result, depth| result ^ (depth * count)).to_string());
    }
}

#[test]
fn more_waiting_operands_than_a_stack_holds() {
    for count in [7, 8, 9, 130, 300] {
        let nested = "next() - (".repeat(count) + "0" + &")".repeat(count);
        let text = format!(
            "var n: i16; act next() -> i16 {{ n += 1; return n; }} act main() {{ print({nested}); }}"
        );
        check(&text, &(1..=count as i16).rfold(0, |rest, n| n - rest).to_string());
    }
}

#[test]
fn inlining_a_tree_of_calls_stays_small() {
    let call = |n| format!("act f{n}(x: u8) -> u8 {{ return f{0}(x) + f{0}(x + 1); }}", n + 1);
    let last = "act f40(x: u8) -> u8 { return x; } act main() { if eof() { print(f0(1)); } }";
    check(&(joined(40, " ", call) + last), "");
}

/// Each loop's variables need no parameter at the top of the loops around it.
#[test]
fn nested_loops_give_a_graph_of_linear_size() {
    let folder = tempfile::tempdir().unwrap();
    let (path, depth) = (folder.path().join("nested.ubl"), 200);
    let loops = "for _ in 0..x {".repeat(depth) + "putc(1);" + &"}".repeat(depth);
    std::fs::write(&path, format!("act main() {{ var x = getc(); {loops} }}")).unwrap();
    let graph = super::ublc(&["show", "cfg", "--after", "promote"], &path, &[]).stdout;
    assert!((depth..400 * depth).contains(&graph.len()), "{}", graph.len());
}

/// The ROM's bytes and the instructions that it runs, at each level.
#[track_caller]
fn figures(text: &str, expected: &str) -> [(usize, u64); 3] {
    [Level::O0, Level::O2, Level::Os].map(|level| {
        let mut options = Options::default();
        options.level = level;
        let build = ublc::compile(&Input::new("main.ubl", text), &options);
        let rom = build.rom.unwrap_or_else(|| panic!("{level:?}: {}", build.messages[0]));
        let run = ublc::run_checked(&rom, b"", 100_000_000);
        assert_eq!(String::from_utf8_lossy(&run.output), expected, "{level:?}");
        (rom.len(), run.instructions)
    })
}

/// An emulator's loop, with 24 registers.
fn long_match(arms: u16) -> String {
    let registers = joined(24, " ", |n| format!("var r{n}: u16 = {n};"));
    let arm = |n| format!("{n} => {{ if r{} > op {{ r{} += op; }} }}", (n + 1) % 24, n % 24);
    let (arms, sum) = (joined(arms, "\n", arm), joined(24, " + ", |n| format!("r{n}")));
    format!(
        "act main() {{ {registers} for op: u16 in 0..999 {{ match op {{ {arms} }} }} print({sum}); }}"
    )
}

#[test]
fn a_long_match_in_a_loop_is_smaller_and_faster_when_optimised() {
    for arms in [60, 256, 257, 900] {
        let [plain, fast, small] = figures(&long_match(arms), "529");
        assert!(fast.0 < plain.0 && small.0 < fast.0, "{arms}: {plain:?} {fast:?} {small:?}");
        assert!(fast.1.max(small.1) < 50 * 999, "{arms}: {fast:?} {small:?}");
    }
}

#[test]
fn many_locals_take_no_more_code_when_optimised() {
    for count in [50, 200, 900] {
        let locals = joined(count, " ", |n| format!("var v{n}: u16;"));
        let arms = joined(count, "\n", |n| format!("{n} => {{ v{n} += g; }}"));
        let sum = joined(count, " ", |n| format!("g ^= v{n};"));
        let main = format!("{locals} while g < 999 {{ match g {{ {arms} }} g += 1; }} {sum}");
        let expected = (0..count).fold(999, |all, n| all ^ n).to_string();
        let [plain, fast, small] =
            figures(&format!("var g: u16; act main() {{ {main} print(g); }}"), &expected);
        assert!(fast.0.max(small.0) < plain.0, "{count}: {plain:?} {fast:?} {small:?}");
    }
}

#[test]
fn whatever_fits_unoptimised_fits_at_every_level() {
    // At `-O2` the inner loop is unrolled.
    let calls = "for k in 0..12 { all[n + k + 1] += all[k] * 3 + 1; } put(n, all[n]);";
    let text = |size: usize| {
        format!(
            "var all: [{size}]u8;
             act put(i: u16, n: u8) {{ all[i + 1] += all[i] * 3 + 1; putc('a' + (all[n] ^ n) % 7); }}
             act main() {{ for n in 0..9 {{ {calls} }} }}"
        )
    };
    let fits = |size: usize| {
        let mut options = Options::default();
        options.level = Level::O0;
        ublc::compile(&Input::new("main.ubl", text(size)), &options).rom.is_some()
    };
    let largest = 64_000 + (64_000..65_535).collect::<Vec<_>>().partition_point(|&it| fits(it)) - 1;
    let expected = ublc::compile(&Input::new("main.ubl", text(999)), &Options::default()).rom;
    let expected = String::from_utf8(ublc::run(&expected.unwrap(), b"", 100_000).output).unwrap();
    let [plain, with_enough_stack, _] = figures(&text(64_000), &expected);
    assert!(
        with_enough_stack.0 > plain.0 + 20,
        "the case needs code that grows: {plain:?} {with_enough_stack:?}"
    );
    let [_, fast, small] = figures(&text(largest), &expected);
    assert_eq!(fast, small);
}

#[test]
fn a_raw_body_has_its_room_after_forty_eight_calls() {
    let (parameters, arguments) =
        (joined(16, ", ", |n| format!("a{n}: u16")), joined(16, ", ", |n| format!("g + {n}")));
    let body =
        ["#0000 LIT2r 0000 ".repeat(16), "POP2 POP2r ".repeat(16), "ADD2 ".repeat(15)].concat();
    let after_values = |call: &str| format!("(g * 3 - (g * 4 - (g * 5 - (g * 6 - {call}))))");
    let [leaf, middle, again, first] =
        [&format!("leaf({arguments})"), "middle()", "r(n - 1)", "r(DEPTH)"].map(after_values);
    for (deep, depth) in [("deep", 46), ("", 44)] {
        let text = format!(
            "var g: u16 = 1; const DEPTH = {depth};
             {deep} act leaf({parameters}) -> u16 {{@ {body} @}}
             {deep} act middle() -> u16 {{ return {leaf} + {leaf}; }}
             act r(n: u8) -> u16 {{ if n == 0 {{ return {middle} + middle(); }} return {again}; }}
             act main() {{ print({first}); }}"
        );
        figures(&text, &(532 - 2 * depth).to_string());
    }
}

/// Each act gives the value that it was passed a name of its own.
#[test]
fn a_chain_of_inlined_acts_has_few_names_for_a_value() {
    let folder = tempfile::tempdir().unwrap();
    let act = |n| format!("act f{n}(x: u8) -> u8 {{ return f{}(x) + 1; }}", n + 1);
    let last = "act f99(x: u8) -> u8 { return x; } act main() { putc(f0(getc())); }";
    let path = folder.path().join("chain.ubl");
    std::fs::write(&path, joined(99, "\n", act) + last).unwrap();
    let symbols = String::from_utf8(super::ublc(&["show", "symbols"], &path, &[]).stdout).unwrap();
    assert!((1..10).contains(&symbols.matches("stack").count()), "{symbols}");
}
