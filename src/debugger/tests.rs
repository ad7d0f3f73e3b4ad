use std::io;

use ublc_source::{MemoryLoader, Sources};
use ublc_uxn::varvara::{OwnedHost, script};
use ublc_uxn::{RunOptions, StackName};

use super::*;
use crate::dialect::Dialect;
use crate::driver::{Checks, CompileInput, Language, Options};

/// A debugger, used by line numbers and by the text of expressions.
struct User<'a> {
    debugger: Debugger<'a>,
    surroundings: Scripted,
    grammar: Dialect,
}

/// The text is Uxntal if it starts with `|`. Its input is `abc`.
fn debug_with(text: &str, checks: Checks, events: &str, session: impl FnOnce(&mut User)) {
    let (mut sources, loader) = (Sources::default(), MemoryLoader::default());
    let [file, script] =
        [("main", text), ("events", events)].map(|(name, text)| sources.add(name, text));
    let surroundings = Scripted::new(b"abc", script::read(&sources, script).unwrap(), true);
    let (assembly, analysed, program);
    let target = if text.starts_with('|') {
        assembly = ublc_uxn::assemble_file(&mut sources, &loader, file).0.unwrap();
        Target::of_uxntal(&assembly, &sources)
    } else {
        let mut diagnostics;
        (analysed, diagnostics) =
            CompileInput::file(&loader, file, Language::default()).analyse(&mut sources, true);
        let built = analysed.compile_to_debug(
            &sources,
            &Options { checks, ..Options::default() },
            &mut diagnostics,
        );
        program = built.unwrap_or_else(|| panic!("{diagnostics:#?}"));
        Target::of_program(&program, &analysed, &sources)
    };
    let host = OwnedHost {
        output: Box::new(io::sink()),
        error: Box::new(io::sink()),
        folder: None,
        clock: Default::default(),
    };
    let options = RunOptions { check_stacks: true, ..RunOptions::default() };
    let debugger = Debugger::new(&target, Computer::new(&target.assembly.rom, &[], host, options));
    session(&mut User { debugger, surroundings, grammar: Dialect::ubl() });
}

fn debug(text: &str, session: impl FnOnce(&mut User)) {
    debug_with(text, Checks::All, "", session);
}

impl User<'_> {
    fn go(&mut self, motion: Motion) -> Stop {
        self.debugger.travel(motion, false, &mut self.surroundings).unwrap()
    }

    fn back(&mut self, motion: Motion) -> Stop {
        self.debugger.travel(motion, true, &mut self.surroundings).unwrap()
    }

    fn line_of(&self, frame: &Frame) -> usize {
        frame.span.map_or(0, |span| self.debugger.target.sources.position(span).line)
    }

    fn line(&self) -> usize {
        self.line_of(&self.debugger.inspector().top_frame())
    }

    /// Returns the line after each step, until a step does not end as one.
    fn lines(&mut self, motion: Motion, is_backward: bool) -> Vec<usize> {
        let step = || {
            let stop = self.debugger.travel(motion, is_backward, &mut self.surroundings);
            (stop == Some(Stop::Step)).then(|| self.line())
        };
        std::iter::from_fn(step).collect()
    }

    fn calls(&self) -> Vec<String> {
        let frames = self.debugger.inspector().frames();
        frames.iter().map(|frame| format!("{} {}", frame.name, self.line_of(frame))).collect()
    }

    fn parse(&self, text: &str) -> Result<Expression, String> {
        Expression::parse(text, self.debugger.target, &self.grammar)
    }

    fn break_at(&mut self, line: usize, condition: &str) {
        let Target { lines, sources, .. } = self.debugger.target;
        let (_, addresses) =
            lines.breakpoint(sources, sources.ids().next().unwrap(), line).unwrap();
        let condition = (!condition.is_empty()).then(|| self.parse(condition).unwrap().into());
        self.debugger.breakpoints = vec![Breakpoint { addresses, condition }];
    }

    fn variable(&self, text: &str, frame: usize) -> Result<Variable, String> {
        let inspector = self.debugger.inspector();
        let frame = inspector.frames().into_iter().nth(frame).unwrap_or_default();
        Ok(Variable::named(text, inspector.evaluate(&self.parse(text)?, &frame)?))
    }

    fn value_in(&self, text: &str, frame: usize) -> String {
        self.variable(text, frame)
            .map_or_else(|it| it, |it| self.debugger.inspector().spell(&it.value))
    }

    fn value(&self, text: &str) -> String {
        self.value_in(text, 0)
    }

    fn watchpoint(&self, text: &str) -> Watchpoint {
        self.debugger.inspector().watchpoint(&self.variable(text, 0).unwrap().value).unwrap()
    }

    fn list(&self, variables: &[Variable]) -> Vec<String> {
        let inspector = self.debugger.inspector();
        let line = |Variable { name, value, .. }: &Variable| {
            format!("{name}: {} = {}", inspector.spell_type(&value.ty), inspector.spell(value))
        };
        variables.iter().map(line).collect()
    }
}

const LOOPS: &str = "use str;
act double(n: u16) -> u16 {
    var twice = n + n;
    return twice;
}
act main() {
    var total = str.length(\"a\");
    for i in 0..2 {
        total += double(i);
    }
    if total > 9 {
        total = 0;
    } else {
        total = 1;
    }
    for _ in 0..2 { total += 1; }
}";

#[test]
fn steps_go_through_the_same_lines_both_ways() {
    for checks in [Checks::All, Checks::None] {
        debug_with(LOOPS, checks, "", |user| {
            assert_eq!(
                user.lines(Motion::Into, false),
                [7, 8, 9, 3, 4, 9, 8, 9, 3, 4, 9, 8, 11, 14, 16, 16, 16, 17]
            );
            assert_eq!(
                user.lines(Motion::Into, true),
                [17, 16, 16, 16, 14, 11, 8, 4, 3, 9, 8, 4, 3, 9, 8, 7]
            );
            assert_eq!(user.debugger.timeline.now(), 0);
            user.go(Motion::Into);
            assert_eq!(user.lines(Motion::Over, false), [8, 9, 8, 9, 8, 11, 14, 16, 16, 16, 17]);
        });
    }
}

#[test]
fn a_step_over_or_out_stays_with_its_own_call_in_a_recursion() {
    let text = "future mixed_decls; act fib(n: u8) -> u16 {\nif n < 2 { return n as u16; }\nvar a = fib(n - 1);\nreturn a + fib(n - 2);\n}\nact main() { println(fib(5)); }";
    debug(text, |user| {
        user.break_at(4, "n == 3");
        assert_eq!(user.go(Motion::Continue), Stop::Breakpoint(0));
        assert_eq!(user.calls(), ["fib(n: 3) 4", "fib(n: 4) 3", "fib(n: 5) 3", "main() 6"]);
        assert_eq!([0, 1, 2].map(|frame| user.value_in("n", frame)), ["3", "4", "5"]);
        user.debugger.breakpoints.clear();
        user.back(Motion::Over);
        assert_eq!((user.line(), &*user.value("n")), (3, "3"));
        user.go(Motion::Out);
        user.go(Motion::Over);
        assert_eq!((user.line(), &*user.value("n"), &*user.value("a")), (4, "4", "2"));
    });
}

#[test]
fn each_instruction_has_its_calls_and_can_be_undone() {
    debug(LOOPS, |user| {
        let state = |user: &User| {
            let machine = user.debugger.timeline.machine();
            (
                user.debugger.timeline.pc(),
                machine.stack(StackName::Working).contents(),
                user.calls(),
            )
        };
        let mut states = vec![state(user)];
        while user.go(Motion::Instruction) == Stop::Step {
            states.push(state(user));
        }
        for (_, _, calls) in &states {
            let names = Vec::from_iter(calls.iter().map(|it| it.split(['(', ' ']).next().unwrap()));
            assert!(matches!(names[..], ["main"] | ["double" | "str.length", "main"]), "{calls:?}");
        }
        for expected in states.iter().rev() {
            assert_eq!((user.back(Motion::Instruction), &state(user)), (Stop::Step, expected));
        }
        assert_eq!(user.back(Motion::Instruction), Stop::Start);
    });
}

const DATA: &str = "enum Suit { Clubs, Hearts }
struct Card { suit: Suit, rank: i8, next: *Card }
const TOP = 13;
var deck: [2]Card = [{ suit: Suit.Hearts, rank: -1, next: &deck[1] }];
var name: [6]u8 = \"ace\";
act main() {
    var card = &deck[0];
    var small: u8 = 200;
    var text: *u8 = name;
    var run = main;
    { var small: bool; var gone: u16; card.next.next = &gone as *Card; }
    println(small, text, run == main);
}";

#[test]
fn variables_have_their_types_and_their_parts() {
    debug(DATA, |user| {
        user.break_at(12, "");
        user.go(Motion::Continue);
        let (inspector, frame) = (user.debugger.inspector(), user.debugger.inspector().top_frame());
        let locals = inspector.locals(&frame);
        assert_eq!(
            user.list(&locals),
            [
                "card: *Card = &deck",
                "small: u8 = 200",
                "text: *u8 = \"ace\" &name",
                "run: act() = main"
            ]
        );
        assert_eq!(
            user.list(&inspector.parts(&locals[0], 0..9)),
            ["suit: Suit = Suit.Hearts", "rank: i8 = -1", "next: *Card = &deck + 4 bytes"]
        );
        let globals = inspector.globals(&frame);
        assert_eq!(user.list(&globals[1..]), ["name: [6]u8 = \"ace\" [97, 99, 101, 0, 0, 0]"]);
        assert_eq!(
            user.list(&inspector.parts(&globals[0], 1..9)),
            ["[1]: Card = { suit: Suit.Clubs, rank: 0, next: &gone (its block has ended) }"]
        );
    });
}

#[test]
fn expressions_follow_the_language() {
    debug(DATA, |user| {
        user.break_at(12, "");
        user.go(Motion::Continue);
        for (expression, value) in [
            ("small + 100", "44"),
            ("small as u16 + 100", "300"),
            ("-card.rank * TOP", "13"),
            ("card.next - card", "1"),
            ("(card + 1).suit == Suit.Clubs && len(name) == 6", "true"),
            ("*(text + 1) + text[2]", "200"),
            ("&deck[1] == card.next", "true"),
            ("1 as Suit", "Suit.Hearts"),
            ("(&deck as *Card).rank >> 1", "-1"),
            ("sizeof(Card) * 1000 * 1000", "4000000"),
            ("small / 0", "0"),
            ("smal", "no `smal` is in scope here; did you mean `small`?"),
            ("gone", "no `gone` is in scope here"),
            ("deck[2]", "`deck` has no element 2; its length is 2"),
            ("card.colour", "`card` has no `colour`"),
            ("Suit.Spades", "`Suit` has no `Spades`"),
            ("*small", "`small` is not a pointer"),
            ("*card + 1", "`*card` is a struct, and not a number"),
            ("main()", "the debugger cannot call an act, because that could change the run"),
        ] {
            assert_eq!(user.value(expression), value, "{expression}");
        }
        assert!(user.parse("small +").is_err() && user.parse("").is_err());
    });
}

#[test]
fn a_watchpoint_stops_at_each_write_both_ways_and_only_while_its_variable_lives() {
    let text = "var lives: u8 = 3;\nact hit(p: *u8) {\n*p -= 1;\n}\nact first() {\nvar own: u8 = 1;\nown = 2;\nputc(own);\n}
act second() { var other: u8 = 5; putc(other); }\nact main() {\nhit(&lives);\nfirst(); second();\nlives = 9;\nputc(lives);\n}";
    debug(text, |user| {
        user.debugger.watchpoints = vec![user.watchpoint("lives")];
        let mut stops = Vec::new();
        for is_backward in [false, false, true] {
            let stop = user.debugger.travel(Motion::Continue, is_backward, &mut user.surroundings);
            assert!(matches!(stop, Some(Stop::Write { .. })));
            stops.push(format!("{} {}", user.calls()[0], user.value("lives")));
        }
        assert_eq!(stops, ["hit(p: &lives) 3 2", "main() 14 9", "hit(p: &lives) 3 2"]);
        assert_eq!(user.back(Motion::Continue), Stop::Start);

        user.debugger.watchpoints.clear();
        user.break_at(7, "");
        user.go(Motion::Continue);
        user.debugger.watchpoints = vec![user.watchpoint("own")];
        assert!(matches!(user.go(Motion::Continue), Stop::Write { .. }));
        assert_eq!(user.go(Motion::Continue), Stop::End);
    });
}

#[test]
fn the_last_write_is_found_far_back_and_through_a_device() {
    let text = "use system;\nvar flag: u8;\nvar never: u8;\nact main() {\nvar n: u16;\nsystem.fill_bank(0, &flag, getc(), 1);
for _ in 0..40 { for _ in 0..60000 { n += 1; } }\nassert flag + never == 0;\n}";
    debug(text, |user| {
        assert_eq!(user.go(Motion::Continue), Stop::Fault);
        let end = user.debugger.timeline.now();
        assert!(end > 64 << 18, "the checkpoints must have been thinned");
        assert!(!user.debugger.go_to_last_write(user.watchpoint("never"), &mut user.surroundings));
        assert_eq!(user.debugger.timeline.now(), end);
        assert!(user.debugger.go_to_last_write(user.watchpoint("flag"), &mut user.surroundings));
        assert_eq!(
            (user.calls().pop().unwrap(), user.value("*(&flag)")),
            ("main() 6".into(), "no `flag` is in scope here".into())
        );
        assert_eq!(user.value_in("flag", 1), "97");
        assert_eq!((user.go(Motion::Continue), user.debugger.timeline.now()), (Stop::Fault, end));
        assert_eq!((user.go(Motion::Continue), user.debugger.exit_status()), (Stop::End, Some(1)));
    });
}

#[test]
fn an_earlier_frame_has_its_own_picture() {
    let text = "device Screen = 0x20 { vector: act(), _: [6]u8, x: u16, y: u16, _: u16, pixel: u8 }
device Pad = 0x80 { vector: act(), buttons: u8 }\ndevice System = 0x08 { red: u16 }\nvar frame: u16;
act draw() {\nframe += 1;\nif Pad.buttons != 0 { Screen.x = frame; Screen.pixel = 1; }\n}
act main() { System.red = 0x0f00; Screen.pixel = 0; Screen.vector = draw; }";
    debug_with(text, Checks::All, "3 controller a\n6 controller none", |user| {
        let lit = |user: &User| {
            user.debugger.timeline.picture().unwrap().pixels.iter().filter(|&&it| it != 0).count()
        };
        user.break_at(6, "frame == 20");
        user.go(Motion::Continue);
        assert_eq!((user.calls(), lit(user)), (vec!["draw() 6".into()], 3));
        user.break_at(6, "frame == 4");
        user.back(Motion::Continue);
        assert_eq!(lit(user), 1);
        user.go(Motion::Out);
        assert_eq!((user.line(), &*user.value("frame"), lit(user)), (6, "5", 2));
    });
}

#[test]
fn uxntal_is_debugged_by_its_labels() {
    let text = "|10 @Console &vector $2 &read $1\n|00 @total-sum $2 @player &x $1 &y $1\n|100
@on-reset\n  #05 count-down\n  BRK\n@count-down ( n -- )\n  &loop #00 OVR .total-sum LDZ2 ADD2 .total-sum STZ2
  #01 SUB DUP ?&loop\n  POP JMP2r\n@word \"hi! 00";
    debug(text, |user| {
        assert_eq!(user.debugger.stop_at_start(Motion::Into), Some(Stop::Step));
        user.break_at(9, "total-sum > 10 && wst[0] == 3");
        user.go(Motion::Continue);
        assert_eq!(user.calls(), ["count-down 9", "on-reset 5"]);
        let globals = user.debugger.inspector().globals(&Frame::default());
        assert_eq!(
            user.list(&globals)[..3],
            ["total-sum: u16 = 12 (0x000c)", "player: u8 = 0 (0x00)", "player/x: u8 = 0 (0x00)"]
        );
        assert_eq!(user.value("word"), "\"hi!\" [104, 105, 33, 0]");
        assert_eq!(user.debugger.target.address_of("count-down"), Some(0x106));
        assert!(
            user.debugger.go_to_last_write(user.watchpoint("total-sum"), &mut user.surroundings)
        );
        assert_eq!(user.line(), 8);
        user.debugger.breakpoints.clear();
        user.go(Motion::Out);
        assert_eq!(user.calls(), ["on-reset 6"]);
    });
}
