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
