//! Random grammars and inputs, against Bison itself.

use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::*;

/// Returns the seeds of a test. `UBLC_GRAMMARS` overrides their number.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("UBLC_GRAMMARS").map_or(usual, |count| count.parse().unwrap())
}

const TOKENS: [&str; 4] = ["'a'", "'b'", "'c'", "'d'"];

/// Returns the declarations and the rules, each with its head. `extras` are more symbols for bodies.
pub fn random_grammar(
    random: &mut Rng,
    extras: &[&'static str],
) -> (String, Vec<(&'static str, String)>) {
    let heads = &["s", "t", "u", "v", "w"][..random.usize(1..=5)];
    let mut tokens = TOKENS;
    random.shuffle(&mut tokens);
    let mut declarations = String::new();
    for level in tokens[..random.usize(..=4)].chunks(random.usize(1..=2)) {
        let kind = random.choice(["%left", "%right", "%nonassoc", "%precedence"]).unwrap();
        declarations += &format!("{kind} {}\n", level.join(" "));
    }
    let symbols = [heads, heads, &tokens, &tokens, extras].concat();
    let mut rules = Vec::new();
    for &head in heads {
        // Every nonterminal derives a sentence, because Bison 3.8.2 loses lookaheads of LR(1) otherwise.
        rules.push((head, tokens[..random.usize(..=2)].join(" ")));
        for _ in 0..random.usize(1..=3) {
            let mut body: Vec<&str> =
                (0..random.usize(..=4)).map(|_| *random.choice(&symbols).unwrap()).collect();
            body.extend(if random.u8(..8) == 0 { vec!["%prec", tokens[0]] } else { Vec::new() });
            rules.push((head, body.join(" ")));
        }
        random.shuffle(&mut tokens);
    }
    // For the same reason, every nonterminal is used.
    for pair in heads.windows(2) {
        rules.push((
            pair[0],
            format!(
                "{} {} {}",
                random.choice(TOKENS).unwrap(),
                pair[1],
                random.choice(TOKENS).unwrap()
            ),
        ));
    }
    random.shuffle(&mut rules[1..]);
    (declarations, rules)
}

pub fn bison(folder: &Path, text: &str, flags: &[&str]) -> Ran {
    let [source, output] = ["g.y", "g.c"].map(|name| folder.join(name).display().to_string());
    fs::write(&source, text).unwrap();
    run("bison", &[flags, &["-o", &output, &source]].concat(), "")
}

/// Returns the numbers of shift/reduce and reduce/reduce conflicts in Bison's report.
fn conflicts(report: &str) -> [u64; 2] {
    ["shift/reduce", "reduce/reduce"].map(|kind| {
        let lines = report.lines().filter(|line| line.starts_with("State "));
        let counts = lines.filter_map(|line| line.split_once(kind)?.0.split_whitespace().last());
        counts.map(|count| count.parse::<u64>().unwrap()).sum()
    })
}

#[test]
#[ignore = "needs Bison; .ci/run runs it"]
fn the_status_and_the_counts_are_bisons() {
    let folder = tempfile::tempdir().unwrap();
    let (mut refused, mut split, mut cut_off) = (0, 0, 0);
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let (mut declarations, rules) = random_grammar(random, &["{}", "error"]);
        let options = [
            "%expect 0",
            "%expect 1",
            "%glr-parser %expect-rr 1",
            "%start s t",
            "%define lr.keep-unreachable-state",
        ];
        let usable =
            options.iter().filter(|it| !it.contains(" t") || rules.iter().any(|it| it.0 == "t"));
        declarations.extend(usable.filter(|_| random.u8(..8) == 0).map(|it| format!("{it}\n")));
        let rules: String = rules.iter().map(|(head, body)| format!("{head}: {body};\n")).collect();
        for (kind, method) in [("lalr", "lalr"), ("ielr", "ielr"), ("canonical-lr", "lr1")] {
            let text = format!("%define lr.type {kind}\n{declarations}%%\n{rules}");
            // The report is written before `%expect` stops Bison.
            let theirs = bison(folder.path(), &text, &["-v"]);
            let report = fs::read_to_string(folder.path().join("g.output")).expect(&theirs.stderr);
            let ran = grammar_with("check - --max-steps 100 --format json", &[], &text);
            let (ours, counts) = (ran.json(), |it: &Value| {
                ["shift_reduce", "reduce_reduce"].map(|kind| it[kind].as_u64().unwrap())
            });
            assert_eq!(
                (ran.status, counts(&ours), &ours["method"]),
                (theirs.status, conflicts(&report), &method.into()),
                "{text}"
            );
            if theirs.status == 0 && !text.contains("%glr") && !text.contains("keep") {
                let unused = theirs.stderr.matches("rule useless in parser").count();
                assert_eq!(
                    ran.stderr.matches("the parser never reduces").count(),
                    unused,
                    "{text}"
                );
            }
            refused += ran.status;
            split += usize::from(ours["parsers"][0]["splits"] != Value::Array(Vec::new()));

            // With a method, every state counts. Bison has one more, for shifting the end marker.
            if !text.contains("%start") {
                let theirs =
                    bison(folder.path(), &text, &["-v", "-Flr.keep-unreachable-state=true"]);
                let report =
                    fs::read_to_string(folder.path().join("g.output")).expect(&theirs.stderr);
                let states = report
                    .lines()
                    .filter(|line| line.starts_with("State ") && !line.contains("conflicts"));
                let all = grammar_with(
                    "check - --max-steps 100 --format json --method",
                    &[method],
                    &text,
                )
                .json();
                assert_eq!(
                    (counts(&all), &all["states"]),
                    (conflicts(&report), &(states.count() - 1).into()),
                    "{text}"
                );
                cut_off += usize::from(counts(&all) != counts(&ours));
            }
        }
    }
    assert!(
        refused >= 10 && split >= 5 && cut_off >= 2,
        "{refused} refused, {split} split, {cut_off} cut off"
    );
}

/// The parser prints each reduction, each error that it reports, and whether it reaches the end.
const DRIVER: &str = r#"
static const char *text;
static int position, moves;
int yylex(void) { return text[position++] ? text[position - 1] : (position--, 0); }
void yyerror(const char *message) { printf(" error"); }
void note(int rule) { printf(" %d", rule); if (++moves > 500) longjmp(endless, 1); }
int main(int count, char **inputs) {
    for (volatile int index = 1; index < count; index++) {
        text = inputs[index], position = moves = 0;
        const char *ends[] = { " accept", " stop", " endless" };
        puts(setjmp(endless) ? ends[2] : ends[yyparse()]);
    }
}
"#;

#[test]
#[ignore = "needs Bison and a C compiler; .ci/run runs it"]
fn recovery_is_that_of_a_parser_from_bison() {
    let folder = tempfile::tempdir().unwrap();
    let [source, program] = ["g.c", "g"].map(|name| folder.path().join(name).display().to_string());
    let (mut recovered, mut stopped) = (0, 0);
    for seed in seeds(25) {
        let random = &mut Rng::with_seed(seed);
        let (declarations, mut rules) = random_grammar(random, &["error", "error"]);
        rules.push((
            rules[random.usize(..rules.len())].0,
            format!("error {}", random.choice(TOKENS).unwrap()),
        ));
        let options = [
            "",
            "",
            "%define lr.type ielr",
            "%define lr.type canonical-lr",
            "%define parse.lac full",
            "%define lr.default-reduction consistent",
        ];
        let mut text = format!(
            "%{{\n#include <setjmp.h>\n#include <stdio.h>\nstatic jmp_buf endless;\nint yylex(void);\nvoid yyerror(const char *), note(int);\n%}}\n\
             %token 'a' 'b' 'c' 'd'\n{}\n{declarations}%%\n",
            random.choice(options).unwrap()
        );
        for (index, (head, body)) in rules.iter().enumerate() {
            let more = if body.contains("error") {
                *random.choice(&["", "", "yyerrok;", "yyclearin;"]).unwrap()
            } else {
                ""
            };
            text += &format!("{head}: {body} {{ note({index}); {more} }};\n");
        }
        text += &format!("%%{DRIVER}");
        assert_eq!(bison(folder.path(), &text, &[]).status, 0, "{text}");
        assert_eq!(run("cc", &["-o", &program, &source], "").stderr, "");

        let inputs: Vec<String> = (0..12)
            .map(|_| (0..random.usize(..12)).map(|_| random.char('a'..='d')).collect())
            .collect();
        let spelt = |(head, body): &(&str, String)| {
            let body = body.split("%prec").next().unwrap().replace('\'', "");
            format!("{head} → {}", if body.trim().is_empty() { "ε" } else { body.trim() })
        };
        for input in &inputs {
            let ours = grammar_with("parse - --recover --format json", &[input], &text).json();
            let reported: Vec<&Value> =
                ours["errors"].as_array().unwrap().iter().map(|it| &it["step"]).collect();
            let steps = ours["steps"].as_array().unwrap().iter().enumerate();
            let mut ours: Vec<String> = steps
                .filter_map(|(index, step)| match step["action"].as_str().unwrap() {
                    "reduce" => Some(step["rule"].as_str().unwrap().into()),
                    "error" => reported.contains(&&index.into()).then(|| "error".into()),
                    "accept" => Some("accept".into()),
                    _ => None,
                })
                .collect();
            // Bison's parser can loop for ever, with or without reductions. Ours must stop.
            let theirs = run("timeout", &["0.3", &program, input], "").stdout;
            let theirs: Vec<String> = theirs
                .split_whitespace()
                .map(|it| it.parse().map_or(it.into(), |rule: usize| spelt(&rules[rule])))
                .collect();
            let is_accepted = ours.last().is_some_and(|it| it == "accept");
            if theirs.last().is_none_or(|it| it != "accept" && it != "stop") {
                assert!(!is_accepted, "{text}\n{input}");
                continue;
            }
            ours.extend((!is_accepted).then(|| "stop".into()));
            assert_eq!(ours, theirs, "{text}\n{input}");
            recovered += usize::from(is_accepted && !reported.is_empty());
            stopped += usize::from(!is_accepted);
        }
    }
    assert!(recovered >= 30 && stopped >= 30, "{recovered} recovered, {stopped} stopped");
}
