//! LALR(1) counts on random grammars, against Bison's.

use std::fs;

use fastrand::Rng;

use super::*;

fn random_grammar(random: &mut Rng) -> String {
    let heads = &["s", "t", "u", "v", "w"][..random.usize(1..=5)];
    let mut tokens = ["'a'", "'b'", "'c'", "'d'"];
    random.shuffle(&mut tokens);
    let mut text = String::new();
    for level in tokens[..random.usize(..=4)].chunks(random.usize(1..=2)) {
        let kind = random.choice(["%left", "%right", "%nonassoc", "%precedence"]).unwrap();
        text += &format!("{kind} {}\n", level.join(" "));
    }
    text += "%%\n";
    let symbols = [heads, &tokens, &tokens, &["{}", "error"]].concat();
    for head in heads {
        for _ in 0..random.usize(1..=4) {
            let body: Vec<&str> =
                (0..random.usize(..=4)).map(|_| *random.choice(&symbols).unwrap()).collect();
            let precedence =
                if random.u8(..8) == 0 { format!("%prec {}", tokens[0]) } else { String::new() };
            text += &format!("{head}: {} {precedence};\n", body.join(" "));
        }
    }
    text
}

/// States, shift/reduce and reduce/reduce conflicts. `None` if the language is empty.
fn bison_counts(text: &str) -> Option<[u64; 3]> {
    let folder = tempfile::tempdir().unwrap();
    let [source, output] =
        ["g.y", "g.c"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&source, text).unwrap();
    let ran = run("bison", &["-v", "-Dlr.keep-unreachable-state=true", "-o", &output, &source], "");
    if ran.stderr.contains("does not derive any sentence") {
        return None;
    }
    let report = fs::read_to_string(folder.path().join("g.output")).expect(&ran.stderr);
    let states =
        report.lines().filter(|line| line.starts_with("State ") && !line.contains("conflicts"));
    let conflicts = |kind: &str| -> u64 {
        let lines = report.lines().filter(|line| line.starts_with("State ") && line.contains(kind));
        lines
            .map(|line| {
                line.split(kind)
                    .next()
                    .unwrap()
                    .split_whitespace()
                    .last()
                    .unwrap()
                    .parse::<u64>()
                    .unwrap()
            })
            .sum()
    };
    // Bison has one more state, for shifting the end marker.
    Some([states.count() as u64 - 1, conflicts("shift/reduce"), conflicts("reduce/reduce")])
}

#[test]
#[ignore = "needs Bison; .ci/run runs it"]
fn lalr_counts_are_bisons() {
    let mut with_conflicts = 0;
    for seed in 0..std::env::var("UBLC_GRAMMARS").map_or(300, |count| count.parse().unwrap()) {
        let text = random_grammar(&mut Rng::with_seed(seed));
        let ran = grammar_with("check - --method lalr --max-steps 1000 --format json", &[], &text);
        let counts = |report: Value| {
            ["states", "shift_reduce", "reduce_reduce"].map(|it| report[it].as_u64().unwrap())
        };
        let ours = (!ran.stderr.contains("the language is empty")).then(|| counts(ran.json()));
        assert_eq!(ours, bison_counts(&text), "{text}");
        with_conflicts +=
            usize::from(ours.is_some_and(|[_, shifts, reductions]| shifts > 0 && reductions > 0));
    }
    assert!(with_conflicts >= 20, "{with_conflicts}");
}
