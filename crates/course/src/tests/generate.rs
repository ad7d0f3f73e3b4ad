use std::collections::BTreeSet;

use insta::assert_snapshot;
use ublc_source::Sources;
use ublc_workbench::explain::classes::classify;
use ublc_workbench::grammar::{Grammar, Symbol};
use ublc_workbench::read::{ReadOptions, load};
use ublc_workbench::sets::recursion::left_recursion;
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method::{self, Lalr, Ll1, Lr0, Lr1, Slr};

use super::{Case, seeds};
use crate::generate::{self, DefinitionClass, Request, Trait};
use crate::questions::{Ask, Needs, Subject};
use crate::random::hash;
use crate::{LIMITS, ambiguity};

fn between(classes: &[Method], excluded: &[Method]) -> Request {
    Request { classes: classes.into(), excluded: excluded.into(), ..Request::default() }
}

fn requests() -> Vec<Request> {
    let with = |wanted: &[Trait], request| Request { with: wanted.into(), ..request };
    vec![
        Request::default(),
        between(&[Lr0], &[Ll1]),
        between(&[Slr], &[Lr0]),
        between(&[Lalr], &[Slr]),
        between(&[Lr1], &[Lalr]),
        between(&[], &[Lr1]),
        between(&[Ll1], &[Slr]),
        between(&[Ll1], &[Lalr]),
        with(&[Trait::Ambiguous], Request::default()),
        with(&[Trait::Nullable], between(&[Ll1], &[])),
        with(&[Trait::LeftRecursive, Trait::CommonPrefix], Request::default()),
        Request {
            without: vec![Trait::Nullable],
            rules: "12..14".parse().ok(),
            ..between(&[Slr], &[])
        },
        Request { states: "7-9".parse().ok(), ..Request::default() },
    ]
}

/// The text must read with no message, so it has no useless symbol and no second reading.
fn read(text: &str) -> Grammar {
    let mut sources = Sources::default();
    let file = sources.add("", text);
    let (reduced, messages) = load(&sources, file, ReadOptions::default(), &LIMITS);
    assert!(messages.is_empty(), "{text}{messages:?}");
    reduced.unwrap().grammar
}

#[test]
fn a_grammar_is_what_was_asked_for() {
    for (request, seed) in requests().iter().flat_map(|it| seeds(4).map(move |seed| (it, seed))) {
        let text = generate::grammar(request, seed).unwrap();
        let grammar = read(&text);
        let analysis = GrammarAnalysis::new(&grammar, LIMITS);
        for class in classify(&analysis, &[]).unwrap() {
            let refused = if class.holds.unwrap() { &request.excluded } else { &request.classes };
            assert!(!refused.contains(&class.method), "{}\n{text}", class.method);
        }
        let has = |wanted: &Trait| match wanted {
            Trait::Ambiguous => ambiguity::find(&analysis).unwrap().is_some(),
            Trait::LeftRecursive => !left_recursion(&grammar, &analysis.sets).is_empty(),
            Trait::Nullable => text.contains('ε'),
            Trait::CommonPrefix => {
                let starts = grammar.own_rules().map(|(_, it)| (it.head, it.body.first()));
                starts.collect::<BTreeSet<_>>().len() < grammar.own_rules().count()
            }
        };
        assert!(request.with.iter().all(has) && !request.without.iter().any(has), "{text}");
        assert!(request.rules.is_none_or(|it| it.holds(grammar.own_rules().count())), "{text}");
        let states = analysis.table(Lr0).unwrap().state_count();
        assert!(request.states.is_none_or(|it| it.holds(states)), "{text}");
    }
}

/// A number that no renaming of symbols and no order of rules can change. Each round describes a symbol
/// by the rules that it is in, and by the last round's descriptions of their symbols.
fn shape(grammar: &Grammar) -> u64 {
    let symbols = grammar
        .own_rules()
        .flat_map(|(_, rule)| [rule.head.into()].into_iter().chain(rule.body.clone()));
    let symbols: BTreeSet<Symbol> = symbols.collect();
    let mut colours = vec![0; grammar.symbol_count()];
    let combined = |mut parts: Vec<String>| {
        parts.sort();
        hash(&[&parts.join(" ")])
    };
    for _ in 0..4 {
        let before = colours.clone();
        for &symbol in &symbols {
            let rules = grammar.own_rules().map(|(_, rule)| {
                let all = [rule.head.into()].into_iter().chain(rule.body.iter().copied());
                format!(
                    "{:?}",
                    all.map(|it| (it == symbol, before[grammar.symbol_index(it)]))
                        .collect::<Vec<_>>()
                )
            });
            colours[grammar.symbol_index(symbol)] = combined(rules.collect());
        }
    }
    combined(symbols.iter().map(|&it| colours[grammar.symbol_index(it)].to_string()).collect())
}

#[test]
fn seeds_differ_in_more_than_names_and_are_of_like_size() {
    assert_eq!(shape(&read("S -> a S | B\nB -> b | ε")), shape(&read("X -> Y | ; X\nY -> ε | q")));
    for request in [Request::default(), between(&[Lalr], &[Slr]), between(&[Lr1], &[Lalr])] {
        let grammars: Vec<Grammar> =
            (0..60).map(|it| read(&generate::grammar(&request, it).unwrap())).collect();
        let shapes: BTreeSet<u64> = grammars.iter().map(shape).collect();
        assert!(shapes.len() >= 58, "{} shapes for {request:?}", shapes.len());
        let states = |it| GrammarAnalysis::new(it, LIMITS).table(Lr0).unwrap().state_count();
        let states: BTreeSet<usize> = grammars.iter().map(states).collect();
        assert!(states.last().unwrap() - states.first().unwrap() <= 3, "{states:?}");
    }
}

#[test]
fn a_request_that_cannot_be_met_is_refused() {
    let refusal = |request| generate::grammar(&request, 0).unwrap_err().0;
    assert_eq!(refusal(between(&[Slr], &[Lalr])), "every SLR(1) grammar is LALR(1)");
    assert_eq!(refusal(between(&[Ll1], &[Lr1])), "every LL(1) grammar is LR(1)");
    let with = vec![Trait::LeftRecursive];
    assert_eq!(
        refusal(Request { with, ..between(&[Ll1], &[]) }),
        "no LL(1) grammar is left-recursive"
    );
    let rules = "2".parse().ok();
    assert!(
        refusal(Request { rules, ..between(&[Lr1], &[Lalr]) })
            .starts_with("no such grammar was found with 2 rules;")
    );
}

#[test]
fn a_definition_is_in_its_class() {
    for (class, name) in DefinitionClass::ALL.into_iter().zip(DefinitionClass::NAMES) {
        for seed in seeds(6) {
            let subject =
                Subject::generate(Needs::Definition, &Request::default(), &[class], seed).unwrap();
            let case = Case { subject, ..Case::new(Ask::DefinitionClass, Lalr, seed) };
            assert_eq!(case.key(), [[name]]);
        }
    }
}

/// **This snapshot must never change.** Stored answers are about these subjects and inputs.
#[test]
fn a_seed_gives_the_same_in_every_release() {
    let digest = |text_of: &dyn Fn(u64) -> String| {
        let texts: Vec<String> = (0..12).map(text_of).collect();
        format!("{}and eleven more: {:016x}\n\n", texts[0], hash(&[&texts.concat()]))
    };
    let mut shown: String =
        requests().iter().map(|it| digest(&|seed| generate::grammar(it, seed).unwrap())).collect();
    shown += &digest(&generate::operators);
    shown += &digest(&|seed| (0..4).map(|it| generate::language(4 * seed + it).text).collect());
    shown += &digest(&|seed| generate::definition(&DefinitionClass::ALL, seed).text);
    for ask in [Ask::Moves, Ask::Leftmost, Ask::Values] {
        shown += &digest(&|seed| {
            let Case { question, subject } = Case::new(ask, Lalr, seed);
            let posed = question.pose(&subject).unwrap();
            format!("{}: {}\n", posed.fingerprint(), posed.paper().task.split('`').nth(1).unwrap())
        });
    }
    assert_snapshot!(shown);
}
