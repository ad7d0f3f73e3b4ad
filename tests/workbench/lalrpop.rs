//! Random `.lalrpop` files, against LALRPOP itself.

use std::fs;

use fastrand::Rng;

use super::bison::seeds;
use super::*;

/// LALRPOP writes its reports straight to standard output, so it runs in another process: this test
/// program, with a file's name in this variable.
const FILE_VARIABLE: &str = "UBLC_TEST_LALRPOP_FILE";

pub fn is_built(text: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("g.lalrpop");
    fs::write(&path, text).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "workbench::lalrpop::the_verdict_is_lalrpops"])
        .env(FILE_VARIABLE, &path);
    let ran = finish(&mut command, b"");
    assert!(ran.stdout.contains("running 1 test"), "{}", ran.stdout);
    ran.status == 0
}

/// Rules in which two nonterminals derive the same text in several contexts. Many such grammars are
/// LR(1) and not LALR(1), which is where the lane-table method matters.
fn crossed_rules(random: &mut Rng) -> String {
    let token = |random: &mut Rng| format!("\"{}\"", random.char('a'..='f'));
    let mut bodies = [vec![], vec![token(random)], vec![], vec![]];
    bodies[2] = bodies[1].clone();
    let mut around: Vec<char> = ('a'..='f').collect();
    random.shuffle(&mut around);
    let crossed = [(0, "A", 2), (1, "B", 2), (0, "B", 3), (1, "A", 3)];
    for (before, middle, after) in &crossed[random.usize(..2)..] {
        bodies[0].push(format!("\"{}\" {middle} \"{}\"", around[*before], around[*after]));
    }
    for _ in 0..random.usize(..=2) {
        let (before, middle) = (token(random), *random.choice(&["A", "B", "A", "B", "C"]).unwrap());
        bodies[0].push(format!(
            "{} {middle} {}",
            if random.u8(..6) == 0 { "" } else { &before },
            token(random)
        ));
    }
    bodies[3].push(format!("{} {}", token(random), random.choice(["A", "B", ""]).unwrap()));
    for _ in 0..random.usize(..=2) {
        let (head, first) = (random.usize(1..4), token(random));
        let body = [first, random.choice(["A", "B", "C", "S", ""]).unwrap().into(), token(random)];
        bodies[head].push(body[random.usize(..2)..random.usize(2..=3)].join(" "));
    }
    if random.bool() {
        let first = token(random);
        (1..3).for_each(|head| bodies[head].push(format!("{first} {}", ["A", "B"][head - 1])));
    }
    let rule = |(head, bodies): (&str, &Vec<String>)| {
        format!("{head}: () = {{ {} => () }};\n", bodies.join(" => (), "))
    };
    ["pub S", "A", "B", "C"].into_iter().zip(&bodies).map(rule).collect()
}

/// Rules that use the rest of the notation, sometimes wrongly.
fn varied_rules(random: &mut Rng) -> String {
    let blocks = [
        r#"match { "a", _ } else { r"[a-c]+" }"#,
        r#"match { r"[a-c]+" => "a", "b", "c" }"#,
        r#"match { r"\s*" => {}, _ }"#,
        r#"extern { enum T { "a" => T::A, "b" => T::B, "c" => T::C(<u8>) } }"#,
        r#"extern { type Location = usize; enum T { "a" => T::A, "b" => T::B, "c" => T::C } }"#,
    ];
    let mut text = if random.u8(..3) == 0 {
        format!("{}\n", random.choice(blocks).unwrap())
    } else {
        String::new()
    };
    text += "List<X>: () = { X => (), List<X> \"c\" X => () };\n";
    let heads = &["S", "A", "B"][..random.usize(1..=3)];
    let common = [heads, &[r#""a""#, r#""b""#, r#""c""#, r#""a""#, r#""b""#]].concat();
    let rare = [
        r#"r"[a-c]+""#,
        r#"r"c*d""#,
        r#"r"[b-d]""#,
        r#""a"?"#,
        r#""b"*"#,
        r#"("a" "b")+"#,
        r#"List<"b">"#,
        "!",
        "@L",
        r#"<"c">"#,
        r#"<x:"a">"#,
    ];
    for (index, head) in heads.iter().enumerate() {
        let is_public = random.u8(..20) < if index == 0 { 19 } else { 6 };
        let attribute = *random
            .choice(
                &[&[""; 20][..], &["#[inline] ", "#[inline] ", "#[cfg(feature = \"x\")] "]]
                    .concat(),
            )
            .unwrap();
        let is_typed = random.u8(..8) > 0;
        let alternatives: Vec<String> = (0..random.usize(1..=3))
            .map(|_| {
                let symbols: Vec<&str> = (0..random.usize(..=3))
                    .map(|_| {
                        let pool = if random.u8(..6) == 0 { &rare[..] } else { &common };
                        *random.choice(pool).unwrap()
                    })
                    .collect();
                format!(
                    "{}{}",
                    symbols.join(" "),
                    if is_typed || symbols.is_empty() { " => ()" } else { "" }
                )
            })
            .collect();
        text += &format!(
            "{attribute}{}{head}{} = {{ {} }};\n",
            if is_public { "pub " } else { "" },
            if is_typed { ": ()" } else { "" },
            alternatives.join(", ")
        );
    }
    text
}

#[test]
fn the_verdict_is_lalrpops() {
    if let Some(path) = std::env::var_os(FILE_VARIABLE) {
        return ::lalrpop::Configuration::new().process_file(path).unwrap();
    }
    let (mut built, mut refused, mut split) = (0, 0, 0);
    for seed in seeds(80) {
        let random = &mut Rng::with_seed(seed);
        let text = format!(
            "grammar;\n{}",
            if seed % 2 == 0 { crossed_rules(random) } else { varied_rules(random) }
        );
        let ran = grammar_with("check - --max-steps 100", &[], &text);
        assert_eq!(ran.status == 0, is_built(&text), "{text}\n{}{}", ran.stdout, ran.stderr);
        (built, refused) =
            (built + usize::from(ran.status == 0), refused + usize::from(ran.status == 1));
        split += usize::from(ran.status == 0 && ran.stdout.contains("IELR(1) splits"));
    }
    println!("{built} built, {refused} refused, {split} split");
    assert!(built >= 20 && refused >= 20 && split >= 5);
}

#[test]
fn a_grammar_can_be_lr1_and_still_be_refused() {
    let text = r#"grammar;
        pub S: () = { "d" A "c", C A, "a" "c" "a", "d" C };
        A: () = { B, C "b" };
        B: () = { => (), "a" };
        C: () = "a";"#;
    assert_eq!(grammar_with("check - --method lr1", &[], text).status, 0);
    assert_eq!((grammar_with("check -", &[], text).status, is_built(text)), (1, false));
}
