//! A random program must raise no alarm in a checked run. With one bug planted in a statement that
//! runs, it must stop exactly there.

use fastrand::Rng;
use ublc::{CheckedProgram, Checks, Input, Level, Options, Run};

use crate::generator::{Form, INPUT, NO_PROBE, PROBE, generate};
use crate::{MOST_STEPS, evaluate, keep};

/// What the bugs need. `_zero` is a 0 that the optimiser cannot know.
const HELPERS: &str = "
enum _Sparse { A = 0, B = 2, C = 200 }
enum _Dense { A, B, C }
struct _Holder { tag: u8, to: *u16, row: [3]u16, run: act(u8) }
const _FIXED: [3]u16 = [1, 2, 3];
var _grid: [3][5]u8;
var _other: [300]u16;
var _holder: _Holder;
act _zero() -> u8 {@ #00 @}
act _poke(to: *u16, at: i16) { to[at] = 1; }
act _leak(n: u16) -> *u16 { var own = n; return _pass(&own); }
act _pass(to: *u16) -> *u16 { return to; }
act _heavy(n: u8) -> u8 {@ DUP @}
";

/// Each has the code of its report, the checks that find it, and its ways. `N` becomes a small
/// number, which is either a literal or known only at run time.
const BUGS: [(&str, Checks, &[&str]); 8] = [
    (
        "index-out-of-bounds",
        Checks::Basic,
        &[
            "var i = N + 3; _grid[i][0] = 1;",
            "var i = N + 5; putc(_grid[1][i]);",
            "var a: [4]u16; var i = -1 - N as i8; a[i] += 1;",
            "var s: []u16 = _other[4..7]; print(s[N + 3]);",
            "var i = N as u32 + 65536; print(_other[i]);",
            "var h = &_holder; var i = N as u16 * 1000 + 3; print(h.row[i]);",
        ],
    ),
    (
        "null-pointer",
        Checks::Basic,
        &[
            "var p: *u16; p[N] = 1;",
            "print(*_holder.to);",
            "var h: *_Holder; putc(h.tag);",
            "var text: *u8; print(text);",
            "var h: *_Holder; _holder = *h;",
        ],
    ),
    ("null-act", Checks::Basic, &["_holder.run(N);", "var f: act() -> u8; putc(f());"]),
    (
        "not-a-member",
        Checks::Basic,
        &[
            "var n = N + 3; putc(n as _Dense as u8);",
            "var n = N * 2 + 1; var e = n as _Sparse; putc(e as u8);",
        ],
    ),
    (
        "write-to-constant",
        Checks::Basic,
        &["_poke(_FIXED, N as i16 % 3);", "var text = \"0123456789\"; text[N] = 0;"],
    ),
    ("unbalanced-stack", Checks::Basic, &["putc(_heavy(N));", "{@ #0000 @}", "{@ LITr 00 @}"]),
    (
        "outside-object",
        Checks::All,
        &[
            "var a: [4]u16; _poke(a, N as i16 + 4);",
            "var a: [4]u16; _poke(a, -1 - N as i16);",
            "var p = _grid as *u8; putc(p[_other as *u8 - p + N as u16]);",
            "var x: u16; var h: _Holder; _holder.to = &x; h = _holder; print(h.to[N + 1]);",
            "var x: u8; print(*(&x as *u16));",
            "var p: *u16 = _other; while true { *p = 0; p += N + 1; }",
        ],
    ),
    (
        "dangling-pointer",
        Checks::All,
        &[
            "print(*_leak(N as u16));",
            "var p: *u16; { var a: [2]u16; p = &a[1]; } *p = 1;",
            "var p: *u16; while true { var x: u16; p = &x; if _zero() == 0 { break; } } print(*p);",
            "var p: *u16; for i in 0..2 { var x = i; if i == 1 { _poke(p, 0); } p = &x; }",
        ],
    ),
];

const MARK: &str = "<planted>";

fn run(text: &str, level: Level, checks: Checks) -> Result<Run, String> {
    let mut options = Options::default();
    options.level = level;
    let program = CheckedProgram::compile(&Input::new("random.ubl", text), &options, checks);
    let error =
        |messages: Vec<ublc::Message>| messages.iter().find(|it| it.is_error).unwrap().to_string();
    Ok(program.map_err(error)?.run(INPUT, MOST_STEPS))
}

fn any_level(random: &mut Rng) -> Level {
    [Level::O0, Level::O2, Level::O2, Level::Os][random.usize(..4)]
}

pub fn raises_no_alarm(seed: u64) -> Result<(), String> {
    let (mut random, expected) =
        (Rng::with_seed(seed), evaluate(&(generate(seed, Form::Plain) + NO_PROBE))?);
    let text = generate(seed, if seed.is_multiple_of(4) { Form::Raw } else { Form::Plain }) + PROBE;
    keep(&format!("{seed}-checked.ubl"), text.as_bytes());
    [Checks::Basic, Checks::All].into_iter().try_for_each(|checks| {
        let level = any_level(&mut random);
        match run(&text, level, checks)? {
            Run { report: Some(report), .. } => {
                Err(format!("at {level:?} with {checks:?}: {report}"))
            }
            run if run.output != expected => {
                Err(format!("the output differs at {level:?} with {checks:?}"))
            }
            _ => Ok(()),
        }
    })
}

/// Consecutive seeds go through the kinds of bug.
pub fn finds_a_planted_bug(seed: u64) -> Result<(), String> {
    let (mut random, text) = (Rng::with_seed(seed), generate(seed, Form::Plain));
    let lines: Vec<&str> = text.lines().collect();
    let with = |index: usize, statements: &str| {
        format!(
            "{}\n{{ {statements} }}\n{}\n",
            lines[..index].join("\n"),
            lines[index..].join("\n")
        )
    };
    // The evaluator says whether a place is reached, and what is printed before it.
    let starts_statement = |line: &str| {
        ["print", "if ", "for ", "match "].iter().any(|it| line.trim_start().starts_with(it))
    };
    let mut places =
        Vec::from_iter((0..lines.len()).filter(|&index| starts_statement(lines[index])));
    random.shuffle(&mut places);
    let reached = places.into_iter().find_map(|index| {
        let output = evaluate(&(with(index, &format!("print(\"{MARK}\");")) + NO_PROBE)).ok()?;
        let length = output.windows(MARK.len()).position(|it| it == MARK.as_bytes())?;
        Some((index, output[..length].to_vec()))
    });
    let (index, expected) = reached.ok_or("no statement runs")?;

    let (code, needs, ways) = BUGS[seed as usize % BUGS.len()];
    let number = format!("({}{} as u8)", ["", "_zero() + "][random.usize(..2)], random.u8(..9));
    let bug = ways[random.usize(..ways.len())].replace('N', &number);
    let text = with(index, &bug) + PROBE + HELPERS;
    keep(&format!("{seed}-planted.ubl"), text.as_bytes());
    let (level, checks) = (any_level(&mut random), if random.bool() { Checks::All } else { needs });
    let run = run(&text, level, checks)?;
    let report = run.report.ok_or(format!("`{bug}` was missed at {level:?} with {checks:?}"))?;
    let names_the_line = report.line == index + 1
        || report.to_string().contains(&format!("at random.ubl:{}:", index + 1));
    match report.code == code && names_the_line && run.output == expected {
        true => Ok(()),
        false => Err(format!(
            "`{bug}` in line {} at {level:?} with {checks:?} gives {report}",
            index + 1
        )),
    }
}
