//! The standard modules. `tests/std` has the tests that a program can judge for itself.

use std::fmt::Write;

use ublc::{Input, Level, Options};

use super::*;

fn rom(text: &str, level: Level) -> Vec<u8> {
    let mut options = Options::default();
    options.level = level;
    let build = ublc::compile(&Input::new("main.ubl", text), &options);
    build.rom.unwrap_or_else(|| panic!("{}", build.messages[0]))
}

fn run(text: &str) -> ublc::Run {
    let run = ublc::run_checked(&rom(text, Level::O2), b"", 100_000_000);
    assert_eq!(run.status, Some(0));
    run
}

#[test]
fn the_tests_in_ubl_pass_at_every_level() {
    for (module, level) in
        stems_in("tests/std").iter().flat_map(|it| LEVELS.map(|level| (it, level)))
    {
        let report =
            Folder::with(&[]).ublc(&format!("test {level} @/tests/std/{module}.ubl")).output();
        assert!(report.starts_with("ok") && report.ends_with(" passed, 0 failed\n"), "{report}");
    }
}

#[test]
fn the_modules_have_no_warning() {
    for module in stems_in("std") {
        assert_eq!(
            Folder::with(&[]).ublc(&format!("check --module @/std/{module}.ubl")).output(),
            ""
        );
    }
}

#[test]
fn a_module_that_is_not_used_costs_nothing() {
    let uses: String = stems_in("std").iter().map(|module| format!("use {module}; ")).collect();
    // One of them assigns a vector, which the `getc` in `input` must not forbid.
    for name in ["examples/word_count.ubl", "examples/primes.ubl"] {
        let text = fs::read_to_string(name).unwrap();
        for level in [Level::O0, Level::O2, Level::Os] {
            assert!(
                rom(&format!("{uses}{text}"), level) == rom(&text, level),
                "{name} at {level:?}"
            );
        }
    }
}

#[test]
fn an_item_brings_only_what_it_needs() {
    let own = "act max(a: i16, b: i16) -> i16 { if a > b { return a; } return b; }";
    for level in [Level::O0, Level::O2, Level::Os] {
        let with = rom("use math; act main() { print(math.max(getc() as i16, math.ONE)); }", level);
        let without =
            rom(&format!("act main() {{ print(max(getc() as i16, 256)); }} {own}"), level);
        assert_eq!(with, without, "{level:?}");
    }
}

#[test]
fn the_views_show_only_the_items_that_are_needed() {
    let folder = Folder::with(&[("main.ubl", "use math; act main() { print(math.max(1, 2)); }")]);
    let symbols = folder.ublc("show symbols main.ubl").output();
    assert!(symbols.contains("act max") && !symbols.contains("sqrt"), "{symbols}");
    assert!(folder.ublc("show cfg main.ubl --act math.sqrt").output().contains("never called"));
}

#[test]
fn a_file_may_have_the_name_of_a_standard_module() {
    let main =
        "use \"math.ubl\" as own; use math; act main() { print(own.max(1), math.max(2, 3)); }";
    let folder =
        Folder::with(&[("main.ubl", main), ("math.ubl", "act max(n: u8) -> u8 { return n; }")]);
    assert_eq!(folder.ublc("run -O0 main.ubl").output(), "13");
}

#[test]
fn the_modules_keep_their_grammar_under_a_dialect() {
    let grammar = fs::read_to_string("grammar/ubl.lalrpop").unwrap().replace("\"act\"", "\"fn\"");
    let main = "use math; fn main() { print(math.sqrt(50)); }";
    let folder = Folder::with(&[("main.ubl", main), ("fn.lalrpop", &grammar)]);
    assert_eq!(folder.ublc("run --grammar fn.lalrpop main.ubl").output(), "7");
}

#[test]
fn arguments_come_before_the_input() {
    let main = "use console; use input; act main() {
        for i in 0..console.argument_count() { print(\"<\", console.argument(i), \">\"); }
        print(input.read_int(), console.argument(console.argument_count()) == null);
    }";
    let folder = Folder::with(&[("main.ubl", main)]);
    for level in LEVELS {
        let run = |arguments: &[&str]| {
            finish(folder.command(&format!("run {level} main.ubl --")).args(arguments), b"7\n")
        };
        assert_eq!(run(&[]).output(), "7true");
        assert_eq!(run(&["", "a b\n", "é", ""]).output(), "<><a b\n><é><>7true");
        assert_eq!(run(&[&"x".repeat(2047)]).output().len(), 2047 + 7);
        let ran = run(&[&"x".repeat(2048)]);
        assert!(ran.status == 1 && ran.stderr.contains("longer than 2048 bytes"), "{ran:?}");
    }
}

#[test]
fn input_reads_numbers_words_and_lines() {
    let main = "use input; var text: [6]u8; act main() {
        for _ in 0..6 { print(input.read_int(), \" \", input.was_number, \"|\"); }
        print(input.read_unsigned(), \"|\", input.read_word(text, len(text)), text, \"|\");
        while input.read_line(text, len(text)) { print(\"<\", text, \">\"); }
        print(input.read_int(), input.was_number, input.read_word(text, len(text)));
    }";
    let long = "0".repeat(40) + "1";
    let input = format!("  12\n\n-32768\t+5 32768 4x {long} 65535 word\nline\n\ntoo long\nend");
    let expected = "12 true|-32768 true|5 true|0 false|0 false|0 false|65535|trueword|\
        <line><><too l><end>0falsefalse";
    let folder = Folder::with(&[("main.ubl", main)]);
    for input in [input.clone(), format!("\u{feff}{}\r\n", input.replace('\n', "\r\n"))] {
        assert_eq!(
            finish(&mut folder.command("run main.ubl"), input.as_bytes()).output(),
            expected
        );
    }
}

#[test]
fn input_that_only_starts_like_a_byte_order_mark_is_kept() {
    let main = "use input; var text: [9]u8; act main() { input.read_line(text, 9); print(text); }";
    let folder = Folder::with(&[("main.ubl", main)]);
    for text in ["\u{fefb}a", "\u{ff21}", "a", ""] {
        assert_eq!(finish(&mut folder.command("run main.ubl"), text.as_bytes()).output(), text);
    }
}

#[test]
fn the_month_is_right_at_both_its_ends() {
    let main = "use datetime; act main() { print(datetime.date()); }";
    let folder = Folder::with(&[("main.ubl", main)]);
    folder.ublc("build main.ubl").output();
    for (year, month) in [2023, 2024].into_iter().flat_map(|it| (1..=12).map(move |n| (it, n))) {
        let first = jiff::civil::date(year, month, 1);
        for day in [first, first.last_of_month()] {
            let date = folder.ublc(&format!("run main.rom --clock {day}T12:00:00")).output();
            assert_eq!(date, day.to_string());
        }
    }
}

#[test]
fn buttons_are_held_and_pressed() {
    let main = "use controller; use mouse; use screen;
    act on_frame() {
        print(controller.horizontal(), controller.vertical(), \" \", controller.pressed(), \" \");
        println(mouse.pressed(), \" \", mouse.is_held(mouse.RIGHT), \" \", mouse.is_over(-5, 10, 15, 1));
    }
    act main() { screen.Screen.vector = on_frame; }";
    let events =
        "0 controller left down\n0 mouse 9 10 right\n1 controller left right up\n2 mouse 10 10";
    let folder = Folder::with(&[("main.ubl", main), ("a.events", events)]);
    let output = folder.ublc("run main.ubl --events a.events --frames 3").output();
    assert_eq!(output, "-11 96 4 true true\n0-1 144 0 true true\n0-1 0 0 false false\n");
}

#[test]
fn fixed_point_agrees_with_wider_arithmetic() {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [0, 1, -1, 255, 256, -256, i16::MIN, i16::MAX];
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| (a, b))).collect();
    pairs.extend(
        (0..2000).map(|_| [(); 2].map(|()| random.i16(..) >> random.u8(..12))).map(<(_, _)>::from),
    );
    let table: String = pairs.iter().map(|(a, b)| format!("[{a}, {b}], ")).collect();
    let run = run(&format!(
        "use math; const PAIRS: [_][2]i16 = [{table}]; act main() {{
            for i in 0..len(PAIRS) {{
                var a = PAIRS[i][0];
                var b = PAIRS[i][1];
                print(math.multiply(a, b), \" \", math.divide(a, b), \" \", math.round(a), \" \");
                println(math.sqrt(a as u16), \" \", math.sin(a as u8), \" \", math.cos(a as u8));
            }}
        }}"
    ));
    let lines = str::from_utf8(&run.output).unwrap().lines().collect::<Vec<_>>();
    assert_eq!(lines.len(), pairs.len());
    for (line, (a, b)) in lines.into_iter().zip(pairs) {
        let (a, b) = (i32::from(a), i32::from(b));
        let (product, quotient) =
            (((a * b) >> 8) as i16, (a * 256).checked_div(b).unwrap_or(0) as i16);
        let turn = f64::from(a as u8) * std::f64::consts::TAU / 256.0;
        let [sine, cosine] = [turn.sin(), turn.cos()].map(|it| (it * 256.0).round() as i16);
        let (rounded, root) = ((a + 128) >> 8, (a as u16).isqrt());
        assert_eq!(
            line,
            format!("{product} {quotient} {rounded} {root} {sine} {cosine}"),
            "{a}, {b}"
        );
    }
}

const SIDE: i32 = 40;
const THEME: &str = "system.theme(0x000, 0x001, 0x002, 0x003);";

/// The colours that these statements leave on a square screen.
fn drawn(statements: &str) -> Vec<u32> {
    let start = format!("{THEME} screen.resize({SIDE}, {SIDE});");
    let run = run(&format!("use screen; use system; act main() {{ {start} {statements} }}"));
    run.picture.unwrap().pixels.iter().map(|pixel| pixel / 0x11).collect()
}

fn places() -> impl Iterator<Item = (i32, i32)> {
    (0..SIDE * SIDE).map(|at| (at % SIDE, at / SIDE))
}

#[test]
fn rectangles_cover_exactly_their_pixels() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..12 {
        let (mut statements, mut expected) = (String::new(), vec![0; (SIDE * SIDE) as usize]);
        for _ in 0..25 {
            let [x, y, width, height] = [-10, -10, -2, -2].map(|least| match random.u8(..12) {
                0 => random.choice([-32768, -32767, -100, 32767]).unwrap(),
                _ => random.i32(least..SIDE),
            });
            let colour = random.u32(..4);
            writeln!(statements, "screen.rectangle({x}, {y}, {width}, {height}, {colour});")
                .unwrap();
            for (pixel, (column, row)) in expected.iter_mut().zip(places()) {
                if (x..x + width).contains(&column) && (y..y + height).contains(&row) {
                    *pixel = colour;
                }
            }
        }
        assert!(drawn(&statements) == expected, "round {round}:\n{statements}");
    }
}

#[test]
fn a_tall_rectangle_is_whole_where_its_columns_of_tiles_meet() {
    for height in [120, 127, 128, 129, 135, 136, 137, 256, 257, 265] {
        let draw = format!("screen.resize(24, 280); screen.rectangle(2, 3, 19, {height}, 1);");
        let is_inside =
            |at: usize| (2..21).contains(&(at % 24)) && (3..3 + height).contains(&(at / 24));
        let expected: Vec<u32> = (0..24 * 280).map(|at| is_inside(at).into()).collect();
        assert!(drawn(&draw) == expected, "{height}");
    }
}

#[test]
fn a_line_has_both_ends_and_keeps_within_half_a_pixel() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut lines = vec![[5, 5, 5, 5], [0, 7, 39, 7], [3, 39, 3, 0], [39, 0, 0, 39]];
    lines.extend((0..16).map(|_| [(); 4].map(|()| random.i32(0..SIDE))));
    for [x, y, end_x, end_y] in lines {
        let pixels = drawn(&format!("screen.line({x}, {y}, {end_x}, {end_y}, 1);"));
        let lit: Vec<_> = places().zip(pixels).filter(|it| it.1 == 1).map(|it| it.0).collect();
        let (across, down) = (end_x - x, end_y - y);
        let steps = across.abs().max(down.abs());
        assert!(
            lit.len() as i32 == steps + 1 && lit.contains(&(x, y)) && lit.contains(&(end_x, end_y))
        );
        assert!(lit.iter().all(|at| 2 * ((at.0 - x) * down - (at.1 - y) * across).abs() <= steps));
    }
    let longest = drawn("screen.line(-32768, -32768, 32767, 32767, 1);");
    assert!(places().zip(longest).all(|((x, y), colour)| colour == u32::from(x == y)));
}

#[test]
fn a_flip_mirrors_a_whole_picture() {
    let draw = |style: &str| {
        // Any 25 tiles will do.
        let tiles: String = (0..25 * 16).map(|at| format!("{}, ", at * at / 7 % 256)).collect();
        let call = format!("screen.sprites(0, 0, 5, 5, TILES, screen.TWO_BITS {style});");
        drawn(&format!("{{ const TILES: [_]u8 = [{tiles}]; {call} }}"))
    };
    let (plain, flipped) = (draw(""), draw("| screen.FLIP_X | screen.FLIP_Y"));
    assert!(plain != flipped && plain.iter().eq(flipped.iter().rev()));
}

#[test]
fn a_line_is_written_in_any_font() {
    let line = drawn(r#"screen.text(1, 2, "Hi!", 1);"#);
    assert!(line.contains(&1));
    let written = |statements: &str| {
        let start = format!("{THEME} screen.resize({SIDE}, {SIDE});");
        let main = format!(
            "use font; use screen; use system; act main() {{ {start} {{ {statements} }} }}"
        );
        run(&main).picture.unwrap().pixels.iter().map(|pixel| pixel / 0x11).collect::<Vec<_>>()
    };
    assert_eq!(written(r#"screen.write(1, 2, &font.BUILT_IN, "Hi!", 1);"#), line);

    // `a` is a dot and is 3 pixels wide. Any other character is a dot one row lower.
    let dots = written(
        r#"const TILES: [2][8]u8 = [[0x80, 0, 0, 0, 0, 0, 0, 0], [0, 0x80, 0, 0, 0, 0, 0, 0]];
        const WIDTHS: [1]u8 = [3];
        var face: font.Font = { first: 'a', tiles: TILES, widths: WIDTHS };
        assert screen.write(0, 0, &face, "aaza", 1) == 17;"#,
    );
    let lit: Vec<_> = places().zip(dots).filter(|it| it.1 != 0).map(|it| it.0).collect();
    assert_eq!(lit, [(0, 0), (3, 0), (14, 0), (6, 1)]);
}

#[test]
fn the_font_looks_as_it_did() {
    let characters = (' '..='~').chain(['é']).collect::<Vec<_>>();
    let lines: Vec<String> = characters.chunks(32).map(String::from_iter).collect();
    let main = format!(
        "use screen; use system; act main() {{
            system.theme(0xfff, 0x000, 0xc00, 0x00c);
            screen.resize(256, 44);
            screen.text(0, 2, {:?}, 1);
            screen.outline(screen.number(0, 34, 65535, 2), 34, 9, 7, screen.FOREGROUND | 3);
        }}",
        lines.join("\n")
    );
    let folder = Folder::with(&[("main.ubl", &main)]);
    folder.ublc("run main.ubl --screenshot font.png").output();
    assert_looks_like(&folder.path("font.png"), "tests/machine/font.png".as_ref());
}
