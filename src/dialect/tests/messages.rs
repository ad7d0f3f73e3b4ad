//! Tests of the messages for an invalid grammar, and for an invalid program in a valid dialect.

use super::*;

/// Line numbers change with UBL's grammar, and so are left out.
fn refusals(grammars: &[String]) -> String {
    let refusal = |grammar: &String| {
        let messages = read(grammar).err().expect("the grammar is faulty");
        assert_eq!(messages.matches("\nerror").count(), 1, "{messages}");
        let lines = messages.lines().filter(|line| !line.contains("--> my.lalrpop"));
        let unnumbered = |line: &str| {
            line.trim_start_matches(|it: char| it == ' ' || it.is_numeric()).to_owned()
        };
        lines.map(unnumbered).collect::<Vec<_>>().join("\n")
    };
    grammars.iter().map(refusal).collect::<Vec<_>>().join("\n\n")
}

fn of_statements(alternatives: &[&str]) -> String {
    refusals(&alternatives.iter().map(|it| statements(it)).collect::<Vec<_>>())
}

#[test]
fn actions_that_cannot_be_interpreted() {
    let snapshot = of_statements(&[
        r#"<k:"loop"> <body:Block> => { let test = b.boolean(k, true); b.while_loop(k, test, body) }"#,
        r#"<k:"loop"> <body:Block> => while_loop(k, b.boolean(k, true), body)"#,
        r#"<k:"loop"> <body:Block> => b.while_stmt(k, b.boolean(k, true), body)"#,
        r#"<k:"loop"> <body:Block> => b.while_loop(k, body)"#,
        r#"<k:"loop"> <body:Block> => b.while_loop(k, b.boolean(k, true), bdy)"#,
        r#""stop" <end:";"> => b.break_loop(keyword, end)"#,
        r#"<k:"not"> <e:Expression> ";" => b.evaluate(b.unary(Op::Not, k, e), k)"#,
        r#"<k:"stop"> <b:";"> => b.break_loop(k, b)"#,
        r#"<k:"stop"> <k:";"> => b.break_loop(k, k)"#,
        r#"<k:"stop"> <";"> => b.break_loop(k, k)"#,
        r#""just" <body:Block>"#,
        r#"<(x, y):("a" "b")> => b.break_loop(x, y)"#,
        r#"<k:"stop"> =>? Ok(b.break_loop(k, k))"#,
        r#"<k:"stop"> => b.evaluate(b.number(k, 1u8), k)"#,
        r#"<while:"stop"> => b.break_loop(while, while)"#,
        r#"<k:"size"> <type:Type> ";" => b.evaluate(b.size_of(k, type, k), k)"#,
        "<k:\"stop\"> => b.break_loop(k, k)\n    <k:\"skip\"> => b.continue_loop(k, k)",
        r#"<k:"stop"> => b.break_loop(k, k"#,
        r#"<k:"two"> => b.evaluate(b.add(b.number(k, 1), b.number(k, 1)), k)"#,
        r#"<k:"two"> => b.evaluate(b.binary(Add, b.number(k, 1), b.number(k, 1)), k)"#,
        r#"<k:stop> => b.break_loop(k, k)"#,
        r#"<k:'stop'> => b.break_loop(k, k)"#,
    ]);
    insta::assert_snapshot!(snapshot);
}

#[test]
fn wrong_nodes() {
    let snapshot = of_statements(&[
        r#"<k:"loop"> <body:Block> => b.do_while(k, body, k, k)"#,
        r#"<k:"loop"> <body:Block> => b.while_loop(k, true, body)"#,
        r#"<k:"say"> <ty:Type> ";" => b.evaluate(ty, k)"#,
        r#""say" <Expression> ";""#,
        r#"<k:"give"> <value:Expression> ";" => b.return_from(k, value, k)"#,
        r#"<k:"scope"> <body:Block> => b.block(k, body, k)"#,
        r#"<k:"twice"> <body:Block> => b.block(k, b.push(b.one(body), body), k)"#,
        r#"<k:"let"> <names:Name*> ":" <ty:Type> ";" => b.variables(k, names, ty, k)"#,
        r#"<k:"zero"> ";" => b.evaluate(b.integer(k), k)"#,
        r#""stop" ";""#,
        r#"<k:"zero"> <name:Name> ";" => b.assign(name, b.number(k, 0), k)"#,
        r#"<k:"two"> => b.evaluate(b.binary(k, b.number(k, 1), b.number(k, 1)), k)"#,
    ]);
    let others = refusals(&[
        edited(&[("\"+=\" => Op::Add", "\"+=\" => Op::And")]),
        edited(&[(
            "    Conditional,\n    Invalid,\n",
            "    Conditional,\n    Invalid,\n    \"type\" <Type> \";\",\n",
        )]),
        edited(&[("Future: Tree =", "Future =")]),
        edited(&[("Range: Tree =", "Range: Expression =")]),
        edited(&[("Body = { Block, Raw };", "Body = { Block, Raw, \";\" };")]),
        edited(&[
            ("=> b.file(futures, items)", "=> b.push(items, b.file(futures, b.empty()))"),
            ("File: Tree", "File: Trees"),
        ]),
    ]);
    insta::assert_snapshot!(snapshot + "\n\n" + &others);
}

#[test]
fn terminals_and_notations() {
    let with = |terminal| statements(&format!("<k:{terminal}> \";\" => b.break_loop(k, k)"));
    let mut grammars =
        [r#"r"[a-z]+""#, r#""go to""#, r#""//""#, r#""2x""#, r#""""#].map(with).to_vec();
    grammars.push("S -> a S | b".into());
    insta::assert_snapshot!(refusals(&grammars));
}

#[test]
fn programs() {
    let grammar = edited(&[("\"act\"", "\"함수\""), ("\"break\"", "\"멈춤\""), ("\"~\"", "\"¬\"")]);
    let power =
        r#"<left:Product> <sign:"**"> Cast => b.call(b.named(sign, "power"), b.one(left), sign)"#;
    let dialect = read(&grammar.replace("    Cast,\n", &format!("    Cast, {power},\n"))).unwrap();
    let programs = [
        "act main() {}",
        "함수 main() {\n    print(1)\n    print(2);\n}",
        "함수 main() { var x: 함수 = 1; }",
        "함수 main() { var x: = 1; }",
        "함수 main() { print(1 + ); }",
        "함수 main() { var x = ; }",
        "함수 main() { else }",
        "함수 main() { if true print(1); }",
        "함수 main() { x y; }",
        "함수 main() { x++; }",
        "함수 main() {",
        "함수 main() { print(0b12 3); }",
        "함수 main() { 멈춤; }",
        "함수 main() { print(¬true); }",
        "함수 main() { print(2 ** 3); }",
    ];
    let messages = programs.map(|program| run(&dialect, Level::O0, program).unwrap_err());
    assert!(messages.iter().all(|it| it.matches("\nerror").count() == 1), "{messages:?}");
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn ubl_explains_a_mistake_in_text_that_is_still_ubl() {
    let grammar = statements(r#"<k:"stop"> ";" => b.break_loop(k, k)"#);
    let dialect = read(&grammar).unwrap();
    let code =
        |program| run(&dialect, Level::O0, program).unwrap_err().lines().next().unwrap().to_owned();
    assert_eq!(code("fn main() { while true { stop; } }"), "[foreign-keyword]");
    assert_eq!(code("act main() { var stop = 1; }"), "[unexpected-token]");
}

#[test]
fn a_fix_is_offered_only_if_its_result_is_in_the_dialect() {
    let unless = "<k:\"unless\"> <test:Expression> <body:Block> \
        => b.if_else(k, b.unary(Prefix::Not, k, test), body, None)";
    let dialect = read(&statements(unless)).unwrap();
    let message = |keyword| {
        let program = format!("act main() {{ var n: u8 = 1; {keyword} n {{}} }}");
        run(&dialect, Level::O0, &program).unwrap_err()
    };
    assert!(message("if").contains("if n != 0"), "{}", message("if"));
    assert!(!message("unless").contains("help"), "{}", message("unless"));
}

#[test]
fn every_syntax_error_of_a_file_is_reported() {
    let dialect = read(&edited(&[("\"act\"", "\"fn\"")])).unwrap();
    let program = "fn main() {\n    var x = 1\n    print(x + );\n    print(x);\n}\n\nfn f( {}\n";
    let messages = run(&dialect, Level::O0, program).unwrap_err();
    let lines: Vec<&str> = messages.split("main.ubl:").skip(1).map(|it| &it[..1]).collect();
    assert_eq!(lines, ["2", "3", "7"], "{messages}");
}

#[test]
fn a_missing_word_of_the_dialect_is_one_error() {
    let repeat = r#"<k:"repeat"> <body:Block> "until" <test:Expression> <end:";">
        => b.do_while(k, body, test, end)"#;
    let dialect = read(&statements(repeat)).unwrap();
    for (body, wanted) in [
        ("repeat { }\nprintln(1);", "3"),
        ("repeat { } 1 == 3;", "2"),
        ("repeat { }", "3"),
        ("repeat { } until true;\nprint(1;\nvar = 3;", "3 4"),
        ("repeat { }\nvar x = 1;\nprint(x + );", "3 4"),
        ("repeat { } true;\nrepeat { } false;\nprint(1;", "2 3 4"),
    ] {
        let messages =
            run(&dialect, Level::O0, &format!("act main() {{\n{body}\n}}\n")).unwrap_err();
        let lines: Vec<&str> = messages.split("main.ubl:").skip(1).map(|it| &it[..1]).collect();
        assert_eq!(lines.join(" "), wanted, "{messages}");
    }
}

#[test]
fn the_formatter_never_joins_signs_into_a_token_of_the_dialect() {
    let dialect = read(&statements(r#"<sign:"-~"> ";" => b.break_loop(sign, sign)"#));
    let mut sources = Sources::default();
    let file = sources.add("main.ubl", "act main() { print(- ~1); }");
    let refusal = crate::syntax::format(&sources, file, Some(&dialect.unwrap())).unwrap_err();
    insta::assert_snapshot!(drawn(&refusal, &sources));
}
