//! Linking with Uxntal: `use "file.tal";` and `build --library`.

use insta::assert_snapshot;

use super::*;

const SHAPES: &str = "
struct Size { width: u16, height: u16 }
var calls: u8;
act area(width: u16, height: u16) -> u32 { calls += 1; return width as u32 * height as u32; }
act turned(size: Size) -> Size { return { width: size.height, height: size.width }; }
act show(n: u32) { println(n, \" after \", calls); }
act _private() {}
";

const SUMS: &str = "
deep act up_to(n: u16) -> u16 { var own: [2]u16 = [n]; return if n == 0 { 0 } else { up_to(n - 1) + *(&own[0]) }; }
act show(n: u16) { println(n); }
";

/// It fills the zero page first, and checks that the libraries left it alone.
const HOST: &str = "
|100 #00 &fill DUP DUP STZ INC DUP ?&fill POP
    #012c #012c shapes/area shapes/show
    #0064 sums/up_to sums/show
    ;size ;size shapes/turned ;size LDA2 sums/show
    #0000 &sum DUP LDZ OVR NEQ ROT ADD SWP INC DUP ?&sum POP #00 SWP sums/show
    BRK
@size 0003 0004
~shapes.tal
~sums.tal
";

#[test]
fn an_uxntal_program_includes_two_libraries() {
    let folder = Folder::with(&[("shapes.ubl", SHAPES), ("sums.ubl", SUMS), ("host.tal", HOST)]);
    for level in ["-O0", "-O2", "-Os"] {
        for name in ["shapes", "sums"] {
            let built = folder.ublc(&format!("build --library {level} {name}.ubl -o {name}.tal"));
            assert_eq!(built.status, 0, "{built:?}");
        }
        let ran = folder.ublc("run host.tal");
        assert_eq!(ran.stdout, "90000 after 1\n5050\n4\n0\n", "{level}: {ran:?}");
        let text = fs::read_to_string(folder.path("shapes.tal")).unwrap();
        assert!(text.contains("@shapes/area ( width* height* -- result** )"), "{text}");
        assert!(
            !text.contains("shapes/_private")
                && !text.split_whitespace().any(|it| it.starts_with('|'))
        );
    }
}

#[test]
fn a_library_that_ublc_wrote_links_back_in() {
    let main =
        "use \"sums.tal\"; act sum(n: u16) -> u16 {@ sums/up_to @} act main() { print(sum(10)); }";
    let folder = Folder::with(&[("sums.ubl", SUMS), ("main.ubl", main)]);
    assert_eq!(folder.ublc("build --library sums.ubl").status, 0);
    assert_eq!(folder.ublc("run main.ubl").stdout, "55");
}

#[test]
fn only_routines_that_nothing_can_reach_are_left_out() {
    let library =
        "@first #01 @second INC JMP2r @dead \"DEAD JMP2r @table =first =by-table @by-table \"LIVE";
    let main = "use \"lib.tal\"; act f() -> u8 {@ ;table LDA2 JSR2 @} act main() { print(f()); }";
    let folder = Folder::with(&[("lib.tal", library), ("main.ubl", main)]);
    assert_eq!(folder.ublc("run main.ubl").stdout, "2");
    folder.ublc("build main.ubl");
    let rom = fs::read(folder.path("main.rom")).unwrap();
    let holds = |text: &[u8]| rom.windows(4).any(|it| it == text);
    assert!(holds(b"LIVE") && !holds(b"DEAD"));
}

#[test]
fn the_repl_calls_a_library() {
    let folder = Folder::with(&[("lib.tal", "|00 @n $1 |100 @next .n LDZ INC DUP .n STZ JMP2r")]);
    let entries = "use \"lib.tal\";\nact next() -> u8 {@ next @}\nnext()\nnext()\n";
    let ran = finish(&mut folder.command("repl"), entries.as_bytes());
    assert!(ran.stdout.contains('2') && ran.stderr.is_empty(), "{ran:?}");
}

#[test]
fn messages() {
    let uses = "use \"a.tal\"; use \"b.tal\"; act f() {@ a b @} act main() { f(); }";
    let large = |name| format!("|00 @{name}-data $c0 |100 @{name} .{name}-data LDZ POP JMP2r");
    let mut shown = String::new();
    for (line, main, a, b) in [
        ("check", "use \"a.tal\" as a; act main() {}", "", ""),
        ("check", uses, "@a ;far LDA POP JMP2r |8000 @far $1", "@b JMP2r"),
        ("check", uses, &large("a"), &large("b")),
        ("check", uses, "@a !missing", "@b JMP2r"),
        ("check", uses, "@a JMP2r @b JMP2r", "@b JMP2r"),
        ("check", uses, "~nowhere.tal", ""),
        ("build --library", "act _f() {}", "", ""),
        ("build --library", "act größe() {}", "", ""),
        ("build --library", "use console; act f() { print(console.argument(0)); }", "", ""),
        ("build --library", "use \"a.tal\"; act f() {@ a @}", &large("a"), ""),
    ] {
        let folder = Folder::with(&[("main.ubl", main), ("a.tal", a), ("b.tal", b)]);
        let json = folder.ublc(&format!("{line} main.ubl --message-format json")).stderr;
        let first: Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
        let ran = folder.ublc(&format!("{line} main.ubl"));
        assert_eq!(ran.status, 1, "{main}");
        shown += &format!("{main}\n\n[{}]\n{}\n", first["code"].as_str().unwrap(), ran.stderr);
    }
    assert_snapshot!(shown);
}
