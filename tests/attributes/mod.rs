//! `--attributes`, through the built program.

mod messages;

use serde_json::Value;

use crate::support::editor::{Editor, capabilities};
use crate::support::folder::{Folder, finish};

const WIDENING: &str = include_str!("../../docs/lessons/widen.ag");

fn with(rules: &str, program: &str) -> Folder {
    Folder::with(&[("my.ag", rules), ("main.ubl", program)])
}

fn source() -> String {
    Folder::with(&[]).ublc("show rules --source").output()
}

#[track_caller]
fn check_output(rules: &str, program: &str, expected: &str) {
    for level in ["-O0", "-O2", "-Os"] {
        let ran = with(rules, program).ublc(&format!("run {level} --attributes my.ag main.ubl"));
        assert_eq!(ran.output(), expected, "{level}");
    }
}

#[test]
fn the_source_is_the_file_and_given_back_it_changes_nothing() {
    assert_eq!(source(), include_str!("../../grammar/ubl.ag"));
    let folder = with(&source(), "act main() { var x: u8 = 1; var y: u16 = x; }");
    for line in [
        "show rules --source",
        "show rules --format json",
        "show attrs @/examples/primes.ubl --format json",
        "show tal @/examples/game.ubl",
        "check main.ubl",
    ] {
        let [plain, again] =
            ["", " --attributes my.ag"].map(|flag| folder.ublc(&format!("{line}{flag}")));
        assert!(
            (plain.status, plain.stdout, plain.stderr)
                == (again.status, again.stdout, again.stderr),
            "{line}"
        );
    }
}

#[test]
fn a_copy_as_an_editor_may_save_it_changes_nothing() {
    let saved = format!(
        "\u{feff}{}",
        source().replace("    ", "\t").replace('\n', "\r\n").replace("->", "→")
    );
    check_output(&saved, "act main() { println(6 * 7); }", "42\n");
}

#[test]
fn an_equation_is_edited_or_removed_where_it_stands_in_a_copy() {
    let edited =
        source().replace("if t is NATURAL | INEXACT then U16", "if t is NATURAL | INEXACT then U8");
    check_output(&edited, "act main() { var n = 200; println(n + n); }", "144\n");

    let removed = source().replace("Boolean { this.actual_type = BOOL }", "");
    let ran =
        with(&removed, "act main() { assert true; }").ublc("check --attributes my.ag main.ubl");
    assert!(ran.status == 1 && ran.stderr.contains("the type `ERROR`"), "{}", ran.stderr);
}

#[test]
fn an_addition_and_the_source_that_holds_it_mean_the_same() {
    let both = with(WIDENING, "").ublc("show rules --source --attributes my.ag").output();
    check_output(&both, include_str!("../../docs/lessons/mixed.ubl"), "1200\n");
}

#[test]
fn a_conversion_reads_a_value_in_its_own_size() {
    let program = "struct P { low: u8, next: u8 }
        var bytes: [3]u8 = [1, 2, 3];
        const TWO: u8 = 2;
        var wide: u16 = TWO;
        act byte() -> u8 { return 255; }
        act short(n: u16) -> u16 { return bytes[n]; }
        act main() {
            var p: P = { low: 7, next: 9 };
            var q = &bytes[1];
            wide += byte();
            println(wide, \" \", short(2), \" \", wide + p.low, \" \", *q + wide, \" \", wide > bytes[0]);
            wide = p.next * 30;
            println(wide);
        }";
    check_output(WIDENING, program, "257 3 264 259 true\n14\n");
}

#[test]
fn a_constant_is_converted_as_a_variable_is() {
    let rules = "Expr when is_integer(this.actual_type) and is_integer(this.expected_type) {
        this.agrees = true; this.final_type = this.expected_type }";
    let program = "const BIG: u16 = 300; const LOW: i8 = -2;
        act main() {
            var big: u16 = 300; var low: i8 = -2; var ten: u8 = 10; var one: u16 = 1;
            println(ten + BIG / 2, \" \", ten + big / 2, \" \", (10 as u8) / BIG, \" \", ten / big);
            println((1 as u16) + LOW, \" \", one + low);
        }";
    check_output(rules, program, "160 160 0 0\n65535 65535\n");
}

#[test]
fn an_integer_can_be_a_condition() {
    let rules = "Expr when is_number(this.actual_type) and this.expected_type == BOOL {
        this.agrees = true; this.final_type = BOOL }";
    let program = "act main() {
        var n: u16 = 512;
        var b: bool = n;
        while n { n -= 256; print(!n, \" \"); }
        if 256 { println(b, \" \", b as u8); }
    }";
    check_output(rules, program, "false true true 1\n");
}

#[test]
fn the_standard_modules_keep_their_rules() {
    let rules = "%syn weight: Int = 1 on Node
        Act { this.weight = 2; check name.lexeme == \"main\", \"only `main`\" }
        Name { check this.symbol == none or parent(this.symbol).weight == 1, \"an act\" }
        Member { check parent(this.symbol).weight == 2, \"no act\" }
        Integer { this.actual_type = U16 }";
    check_output(rules, "use math; act main() { println(math.sqrt(81)); }", "9\n");
}

#[test]
fn new_attributes_are_shown_like_any_other() {
    let rules = "/// The postfix form.\n%syn code: Text = \"\" on Expr
        Integer { this.code = \"\" ++ this.lexval }
        Binary { this.code = left.code ++ \" \" ++ right.code ++ \" \" ++ op }";
    let folder = with(rules, "");
    let json = |line: &str| -> Value {
        let line = format!("show {line} --attributes my.ag --attr code --format json");
        serde_json::from_str(&folder.ublc(&line).output()).unwrap()
    };
    let root = json("attrs -e 1+2*3")["instances"].as_array().unwrap().last().unwrap().clone();
    assert_eq!((&root["value"], &root["flow"]), (&"1 2 3 * +".into(), &"synthesized".into()));
    assert_eq!(
        (root["needs"].as_array().unwrap().len(), &root["production"]),
        (2, &"Binary → left op right".into())
    );
    let rules = json("rules");
    assert_eq!(rules["attributes"][0]["meaning"], "The postfix form.");
    assert_eq!(rules["productions"].as_array().unwrap().len(), 2);
}

#[test]
fn every_command_that_compiles_takes_the_flag() {
    let program = "/// Adds.\nact add(a: u8, b: u16) -> u16 { return a + b; }
act main() { println(add(1, 2)); }\nact test_add() { assert add(1, 2) == 3; }\n";
    let folder = with(WIDENING, program);
    let lines =
        ["check", "build", "run", "run --profile", "test", "doc", "show tal", "show symbols"];
    for line in lines.map(|line| format!("{line} main.ubl")) {
        let [plain, changed] =
            ["", " --attributes my.ag"].map(|flag| folder.ublc(&format!("{line}{flag}")));
        assert_eq!((plain.status, changed.status), (1, 0), "{line}: {}", changed.stderr);
    }
    let mut eval = folder.command("eval --attributes my.ag");
    assert_eq!(finish(eval.arg("(200 as u8) + (100 as u16)"), b"").output(), "300: u16\n");
    let entries = b"var a: u8 = 200;\nvar b: u16 = a;\na + b\n:type a + b\n";
    assert_eq!(
        finish(&mut folder.command("repl --attributes my.ag"), entries).output(),
        "400: u16\nu16\n"
    );
    let mut defaulted = folder.command("run main.ubl");
    assert_eq!(finish(defaulted.env("UBLC_FLAGS", "--attributes my.ag"), b"").output(), "3\n");

    folder.ublc("fmt --attributes my.ag main.ubl").output();
    assert_eq!(folder.ublc("explore main.ubl --attributes my.ag --export page.html").stderr, "");
    folder.refuses("build --attributes my.ag main.ubl -o my.ag", 2, "my.ag");
    folder.refuses("check --attributes missing.ag main.ubl", 1, "missing.ag");
}

#[test]
fn a_long_chain_of_dependencies_needs_no_stack() {
    let count = 30_000;
    let constants: String =
        (0..count).map(|it| format!("const C{it} = C{} + 1;\n", it + 1)).collect();
    let program = format!("{constants}const C{count} = 0;\nact main() {{ println(C0); }}");
    assert_eq!(with("", &program).ublc("run main.ubl").output(), "30000\n");
}

#[test]
fn several_files_are_read_in_order() {
    let program = "act main() { var a: u8 = 200; var b: u16 = a; println(b); }";
    let folder = with(WIDENING, program);
    folder.write("style.ag", "Call { check false, warning(\"a call\") }");
    folder.write("copy.ag", source());
    for first in ["", "--attributes copy.ag "] {
        let flags = format!("{first}--attributes style.ag --attributes my.ag");
        let ran = folder.ublc(&format!("run main.ubl {flags}"));
        assert_eq!(&*ran.stdout, "200\n");
        assert!(ran.stderr.contains("the check is at style.ag:1"), "{}", ran.stderr);
        folder.refuses(
            &format!("explore main.ubl {flags} --export page.html"),
            2,
            "one `.ag` file",
        );
    }
    folder.refuses("explore my.ag --attributes style.ag --export page.html", 2, "one `.ag` file");
}

#[test]
fn a_check_skips_the_nodes_that_nobody_wrote() {
    let rules = "Var { check ty != none, \"write the type\"; check init != none, \"give a value\" }
Act { check name.lexeme == \"f\", \"call it f\" }";
    let folder = with(rules, "");
    assert_eq!(folder.ublc("eval --attributes my.ag 1+7").output(), "8: u16\n");
    folder.ublc("show tal --attributes my.ag -e 1+7").output();
    let entries =
        |text: &str| finish(&mut folder.command("repl --attributes my.ag"), text.as_bytes());
    assert_eq!(entries("var a: u8 = 2;\na += 1;\nact f() {}\na\n").output(), "3: u8\n");
    assert!(entries("var a = 2;\n").stderr.contains("write the type"));
    assert!(entries("act g() {}\n").stderr.contains("call it f"));
}

#[test]
fn the_editor_shows_a_new_warning_and_accepts_a_changed_rule() {
    let folder = with(&format!("{WIDENING}\nCall {{ check false, warning(\"a call\") }}"), "");
    let mut editor =
        Editor::on(&mut folder.command("lsp --attributes my.ag"), None, capabilities());
    let program = "act main() { var a: u8 = 1; var b: u16 = a;\nprintln(b); }";
    let [warning] = &editor.open("untitled:main.ubl", program)[..] else { panic!("one message") };
    assert!(warning["message"].as_str().unwrap().starts_with("a call"), "{warning}");
    assert_eq!((&warning["severity"], &warning["range"]["start"]["line"]), (&2.into(), &1.into()));
}
