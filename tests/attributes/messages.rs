//! The messages about a user's rules.

use insta::assert_snapshot;

use super::*;

const PROGRAM: &str =
    "act main() {\n    var b: u8 = 1;\n    var w: u16 = 2;\n    println(b + 1, w);\n}\n";

fn transcript(cases: &[(&str, &str)]) -> String {
    let shown = |&(rules, program): &(&str, &str)| {
        let folder = with(rules, program);
        let json = folder.ublc("check --attributes my.ag --message-format json main.ubl").stderr;
        let first: Value = serde_json::from_str(json.lines().next().unwrap()).unwrap();
        let [code, message, label] =
            ["code", "message", "label"].map(|key| first[key].as_str().unwrap_or_default());
        // The line numbers of a copy change with any edit of the built-in file.
        match rules.len() > 400 {
            true => format!("[{code}] …\n{message}: {label}\n\n"),
            false => format!(
                "[{code}] {rules}\n{}\n\n",
                folder.ublc("check --attributes my.ag main.ubl").stderr.trim_end()
            ),
        }
    };
    cases.iter().map(shown).collect()
}

fn refusals(files: &[&str]) -> String {
    transcript(&Vec::from_iter(files.iter().map(|&rules| (rules, PROGRAM))))
}

#[test]
fn syntax() {
    let shown = refusals(&[
        "%syn cost = 0 on Node",
        "%syn cost: Int = 0",
        "%attr cost",
        "Expr { this.agrees = true",
        "Expr { agrees = true }",
        "Expr { this.agrees = true this.final_type = U8 }",
        "Block { body[0].env = EMPTY }",
        "Binary { warning(\"no\") }",
        "Expr when this.actual_type = U8 { check true }",
        "Expr { check this.size = 1 }",
        "E -> E1 + T { E.val = E1.val }",
        "Expr { check 1 + if true then 1 else 2 == 3 }",
        &format!("Expr {{ check {}true }}", "not ".repeat(300)),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn names() {
    let shown = refusals(&[
        "Binray { check true }",
        "%syn cost: int = 0 on Node",
        "Expr { this.cost = 1 }",
        "Expr { check this.actual_typ != U8 }",
        "Expr { check actual_type != U8 }",
        "Expr { check left.size == 1 }",
        "Expr { check is_integr(this.actual_type) }",
        "If -> test body { check true }",
        "%syn size: Int = 0 on Node",
        "Block { check i == 0 }",
        "%fun f() = this.size\nExpr { check f() == 1 }",
        "%fun unused(x) = x",
        "%fun default_type(t) = I16\nExpr { check default_type(U8) == I16 }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn types_and_directions() {
    let shown = refusals(&[
        "Expr { this.agrees = 1 }",
        "Block { check body.completes }",
        "Binary { check op == \"/\" }",
        "Binary { check false, \"size \" + this.size }",
        "%fun f(x) = x + 1\nExpr { check f(this.actual_type) == 1 }",
        "%fun f(x) = f(x)\nExpr { check f(1) }",
        "Expr { check is_pointer(U8, U16) }",
        "%inh depth: Int = 0 on Node\nWhile { this.depth = 1 }",
        "%syn cost: Int = 0 on Node\nWhile { body.cost = 1 }",
        "%inh depth: Int = 0 on Node\nBlock { body.depth = 1 }",
        "%syn cost: Int = 0 on Expr\nWhile { this.cost = 1 }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn attributes_that_are_left_undefined() {
    let shown = refusals(&[
        "%syn cost: Int on Integer | Binary | Unary\nInteger { this.cost = 1 }\nUnary when op == Not { this.cost = 1 }",
        "%syn cost: Int on Node",
        "%inh depth: Int on Stmt\nAct { body.depth = 0 }",
        "%syn cost: Int on Block\nBlock { this.cost = 1 }\nIf { check otherwise.cost == 1 }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn sealed_parts() {
    let copy = |old: &str, new: &str| {
        assert!(source().contains(old), "{old}");
        source().replace(old, new)
    };
    let shown = refusals(&[
        "Integer { this.value = 0 }",
        "Integer { check false, overflow(this) }",
        &copy("this.value = this.lexval", "this.value = this.lexval + 1"),
        &copy("check this.in_loop, outside_loop(this)", ""),
        &copy("if t is U8 | I8 | BOOL then 1", "if t is U8 | I8 | BOOL then 2"),
        &copy(
            "%syn size: Int = 0 on Init | Field | Port",
            "%syn size: Int = 0 on Init | Field | Port open",
        ),
    ]);
    assert_snapshot!(shown);
}

#[test]
fn checks_and_cycles() {
    let shown = refusals(&[
        "Var { check names[i].lexeme != \"w\", error(\"no `\" ++ names[i].lexeme ++ \"`\", names[i]) }",
        "Binary { check this.size == 2, warning(\"this wraps at \" ++ 8 * this.size ++ \" bits\") }",
        "Binary { check op != Add }",
        "Binary when this.actual_type == U8 { this.agrees = false }",
        "%syn up: Int = 0 on Node\n%inh down: Int = 0 on Node\nBinary { left.down = this.up; this.up = left.down; check this.up == 0 }",
    ]);
    assert_snapshot!(shown);
}

#[test]
fn a_text_that_doubles_at_each_node_is_stopped() {
    let rules = "%syn text: Text = \"x\" on Expr\nBinary { this.text = left.text ++ left.text; check this.text != \"\" }";
    let program = format!("act main() {{ println(1{}); }}", " + 1".repeat(80));
    let ran = with(rules, &program).ublc("check --attributes my.ag main.ubl");
    assert!(ran.status == 1 && ran.stderr.contains("more than 256 MiB of text"), "{}", ran.stderr);
}

#[test]
fn types_that_cannot_be_compiled() {
    let shown = transcript(&[
        ("Name when this.kind == Variable { this.actual_type = U16 }", PROGRAM),
        (
            "Expr { this.agrees = true }",
            "act main() { var b: u8 = 1; var w: u16 = b; println(w); }",
        ),
        ("Var { names[i].dtype = U8 }", "var _w: u16;\nact main() {}"),
        ("For { name.dtype = U8 }", "act main() { for x in 1..3 { println(x); } }"),
        ("Integer { this.final_type = U8 }", "act main() { println(300); }"),
        ("Integer { this.final_type = ERROR }", "act main() { println(1); }"),
        (
            "Name when this.role == Assigned { this.final_type = U16 }",
            "act main() { var b: u8; b = 300; }",
        ),
    ]);
    assert_snapshot!(shown);
}
