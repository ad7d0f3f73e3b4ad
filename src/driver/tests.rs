//! Tests the messages that need generated code, and the text of that code.

use insta::assert_snapshot;
use ublc_source::MemoryLoader;
use ublc_source::render::human;
use ublc_uxn::{Host, RunEnd, RunOptions};

use super::*;
use crate::driver::Language;

/// Returns the program, and the error from building it or else from running it.
fn failure(text: &str, level: Level) -> String {
    crate::dialect::tests::assert_parsers_agree(text);
    let mut sources = Sources::default();
    let file = sources.add("main.ubl", text);
    let options = Options { level, ..Options::default() };
    let (program, mut diagnostics) =
        compile(&mut sources, &MemoryLoader::default(), file, Language::default(), &options);
    if let Some(program) = program {
        let (input, output, error) = (&mut &[][..], &mut vec![], &mut vec![]);
        let options = RunOptions { check_stacks: true, ..RunOptions::default() };
        match ublc_uxn::run(&program.assembly.rom, input, Host::sealed(output, error), options).end
        {
            RunEnd::Fault(fault) => diagnostics.push(program.explain(&fault, &sources)),
            _ => panic!("the program ran to its end at {level:?}"),
        }
    }
    let [diagnostic] = &diagnostics[..] else { panic!("{diagnostics:#?}") };
    format!("{text}\n\n[{}]\n{}", diagnostic.code, human(diagnostic, &sources, false))
}

#[test]
fn program_too_large() {
    let text = "\
var map: [40000]u8;
const TITLE: [8]u8 = \"Caverns\";
act main() {
    var scratch: [30000]u8;
    scratch[getc()] = 1;
    map[getc()] = scratch[getc()];
    print(map, TITLE);
}";
    assert_snapshot!(failure(text, Level::O2));
}

#[test]
fn no_variable_ends_at_the_top_of_memory() {
    let end = |size: usize| {
        let mut sources = Sources::default();
        let text = format!("var all: [{size}]u8; act main() {{ putc(all[getc()]); all[0] = 1; }}");
        let file = sources.add("main.ubl", &text);
        let built = compile(
            &mut sources,
            &MemoryLoader::default(),
            file,
            Language::default(),
            &Options::default(),
        );
        built.0.map(|program| program.assembly.end)
    };
    let largest = 60_000 + 0xffff - end(60_000).unwrap();
    assert_eq!((end(largest), end(largest + 1)), (Some(0xffff), None));
}

#[test]
fn stack_overflow() {
    let text = "\
act sum(n: u16) -> u16 {
    if n == 0 { return 0; }
    return sum(n - 1) * 3 + n;
}
act main() { println(sum(1000)); }";
    assert_snapshot!(failure(text, Level::O2));
    for level in [Level::O0, Level::Os] {
        assert!(failure(text, level).contains("deep act sum"), "{level:?}");
    }
}

#[test]
fn an_overflow_blames_the_act_that_is_not_deep() {
    let even = |call: &str| {
        format!(
            "deep act even(n: u16) -> u16 {{ if n == 0 {{ return 0; }} return {call}(n - 1) + 1; }}"
        )
    };
    let rest = "act odd(n: u16) -> u16 { return even(n) + 1; } act main() { println(even(200)); }";
    for level in [Level::O0, Level::O2, Level::Os] {
        for first in [even("odd"), even("next") + " var next = odd;"] {
            let message = failure(&format!("{first}\n{rest}"), level);
            assert!(
                message.contains("`deep act odd`") && message.contains("in `odd`"),
                "{message}"
            );
        }
    }
}

#[test]
fn a_program_that_is_far_too_large_is_not_optimised() {
    let calls = "f();".repeat(100_000);
    let text =
        format!("act f() {{ putc(1); }}\nact g() {{ {calls} }}\nact main() {{ g(); {calls} }}");
    let message = failure(&text, Level::O2);
    let (_, message) = message.split_once("\n\n").unwrap();
    assert!(message.contains("its code needs about 600012 bytes or more"), "{message}");
    assert!(message.contains(" 300000 bytes  the code of `g` (main.ubl:2)"), "{message}");
}

#[test]
fn stack_full() {
    let text = "act main() {\n    for _ in 0..300 { {@ #01 @} }\n}";
    assert_snapshot!(failure(text, Level::O0));
}

#[test]
fn stack_underflow() {
    let text = "act drop() {@ POP2 @}\nact main() { drop(); }";
    assert_snapshot!(failure(text, Level::O0));
}

#[test]
fn the_textbook_translation() {
    let text = "\
var total: u16;

act main() {
    var n: u8 = 0;
    while n < 10 {
        if n % 2 == 0 {
            total = total + n as u16;
        } else {
            putc('0' + n);
        }
        n = n + 1;
    }
}";
    let mut sources = Sources::default();
    let file = sources.add("main.ubl", text);
    let options = Options { level: Level::O0, ..Options::default() };
    let (program, _) =
        compile(&mut sources, &MemoryLoader::default(), file, Language::default(), &options);
    assert_snapshot!(program.unwrap().uxntal(&sources));
}
