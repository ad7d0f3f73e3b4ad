//! Changed grammars, and programs in them. The manual's experiments are in `tests/experiments`.

use super::*;

#[track_caller]
fn check(grammar: &str, program: &str, output: &str) {
    let dialect = read(grammar).unwrap_or_else(|messages| panic!("{messages}"));
    for level in [Level::O0, Level::O2] {
        let printed = run(&dialect, level, program).unwrap_or_else(|messages| panic!("{messages}"));
        assert_eq!(printed, output);
    }
}

#[test]
fn the_longest_terminal_wins_and_none_splits_a_word() {
    let grammar = edited(&[(
        "    Cast,\n",
        r#"    Cast,
        <left:Product> <sign:"**"> <right:Cast>
            => b.call(b.named(sign, "power"), b.push(b.one(left), right), sign),
        <left:Product> "×" <right:Cast> => b.binary(Op::Multiply, <>),
        <left:Product> "mod" <right:Cast> => b.binary(Op::Remainder, <>),
        <left:Product> "%of" <right:Cast> => b.binary(Op::Divide, right, left),
        "#,
    )]);
    let program = "act power(a: u8, n: u8) -> u8 { if n == 0 { return 1; } return a * (a ** (n - 1)); }
        act main() { var mode: u8 = 7; var often: u8 = 4;
            print(mode mod 4); print(2×3); print(mode%often); print(2 %of 8); print(\"×**\"); print(3**2); }";
    check(&grammar, program, "3634×**9");
}

#[test]
fn new_words_and_strays_can_be_terminals() {
    let grammar = edited(&[
        ("\"u16\">", "\"word\">"),
        ("<sign:\"~\">", "<sign:\"#\">"),
        ("<sign:\"!\">", "<sign:\"?\">"),
    ]);
    check(&grammar, "act main() { var u16: word = 1; if ?false { print(#u16); } }", "65534");
}

#[test]
fn keywords_that_are_left_out_are_names_in_the_generated_code_too() {
    let grammar =
        edited(&[("\"if\"", "\"si\""), ("\"while\"", "\"tant\""), ("\"do\"", "\"fais\"")]);
    let program = "var do: u8 = 2;
        act if(while: u8) -> u8 { si while > 0 { return while; } return do; }
        act main() { var while: u8 = 0; tant while < 2 { print(if(while)); while += 1; } }";
    check(&grammar, program, "21");
}

#[test]
fn modules_and_embedded_files_are_found_under_new_spellings() {
    let grammar =
        edited(&[("\"act\"", "\"함수\""), ("\"embed\"", "\"넣기\""), ("\"use\"", "\"쓰기\"")]);
    let program = "쓰기 \"ko.ubl\"; const WORD: [_]u8 = 넣기 \"word.txt\";
        함수 main() { print(ko.seven()); print(len(WORD)); }";
    check(&grammar, program, "73");
}

#[test]
fn a_keyword_can_be_a_name_too() {
    let grammar = edited(&[
        ("Name: Tree = <word:\"NAME\">", "Word = { \"NAME\", \"in\" };\nName: Tree = <word:Word>"),
        ("<word:\"NAME\"> => b.name", "<word:Word> => b.name"),
    ]);
    check(&grammar, "act main() { for in in 1..3 { print(in); } }", "12");
}

#[test]
fn precedence_attributes_and_repetitions_run() {
    let grammar = edited(&[
        ("<body:Many1<Statement>> <close:\"}\">", "<body:(<Statement> \";\"*)+> <close:\"}\">"),
        (
            "Expression = Or;",
            r#"Expression: Tree = {
            #[precedence(level = "0")] Or,
            #[precedence(level = "1")] #[assoc(side = "right")]
            <Expression> "minus" <Expression> => { b.binary(Op::Subtract, <>) },
            #[precedence(level = "2")] #[assoc(side = "left")]
            <Expression> "times" <Expression> => b.binary(Op::Multiply, /* both */ <>,),
        };"#,
        ),
    ]);
    check(&grammar, "act main() { print(9 minus 4 minus 1 times 2);;; print(0); }", "120");
}

#[test]
fn a_list_can_recur_on_the_right_or_be_turned_round() {
    let (old, program) = (
        "<list:Separated<X>> \",\" <next:X> => b.push(list, next)",
        "enum E { A, B, C } act main() { print(E.A as u8); print(E.B as u8); }",
    );
    let rightward = "<first:X> \",\" <list:Commas1<X>> => b.prepend(first, list)";
    let grammar = edited(&[(old, rightward), ("<Separated<X>> \",\"?;", "Separated<X>;")]);
    check(&grammar, program, "01");
    let reversed = "<list:Separated<X>> \",\" <next:X> => b.prepend(next, list)";
    check(&edited(&[(old, reversed)]), program, "21");
}

#[test]
fn a_declaration_as_a_body_has_a_scope_of_its_own() {
    let grammar = statements(
        r#"<keyword:"when"> <test:Expression> ":" <body:Statement> => b.if_else(<>, None)"#,
    );
    let program = "act say(n: u8) -> u8 { print(n); return n; }
        act main() { var x: u8 = 1; when x > 0: var x = say(2); print(x); }";
    check(&grammar, program, "21");
}

#[test]
fn a_grammar_saved_with_crlf_and_a_byte_order_mark_is_the_same() {
    check(&format!("\u{feff}{}", GRAMMAR.replace('\n', "\r\n")), "act main() { print(1); }", "1");
}

#[test]
fn new_brackets_nest_within_the_limit() {
    let grammar = statements(r#"<open:"begin"> <body:Statement*> <close:"end"> => b.block(<>)"#);
    let nested = |depth| {
        format!("act main() {{ {} print(1); {} }}", "begin ".repeat(depth), "end ".repeat(depth))
    };
    check(&grammar, &nested(1000), "1");
    let refusal = run(&read(&grammar).unwrap(), Level::O0, &nested(30_000).replace(' ', "\n"));
    assert!(refusal.unwrap_err().starts_with("[nested-too-deeply]"));
}
