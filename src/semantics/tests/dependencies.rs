//! Tests that the recorded graph has every dependency, and that a cycle always gives a message.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use ublc_attributes::values::Value;
use ublc_attributes::{Evaluator, Instance};

use super::*;
use crate::semantics::values::value_of;

struct Loaded {
    ast: Ast,
    sources: Sources,
    modules: Modules,
}

impl Loaded {
    fn new(loader: &dyn Loader, path: &Path) -> Loaded {
        let (mut ast, mut sources) = <(Ast, Sources)>::default();
        let file = sources.load(loader, path).unwrap();
        let modules = load(&mut ast, &mut sources, loader, file, None, &mut Vec::new());
        Loaded { ast, sources, modules }
    }

    fn record(&self, prepare: impl FnOnce(&mut Evaluator)) -> (Analysis, Vec<RecordedInstance>) {
        let Loaded { ast, sources, modules } = self;
        Checker { ast, sources, modules, rules: AttributeGrammar::built_in() }.evaluate_all(prepare)
    }
}

fn instance(it: &RecordedInstance) -> Instance {
    Instance { node: value_of(it.node), attribute: it.attribute }
}

/// Which instances depend on the one at `start`, directly or not.
fn descendants(record: &[RecordedInstance], start: usize) -> Vec<bool> {
    let mut depends = vec![false; record.len()];
    for (index, it) in record.iter().enumerate().skip(start) {
        depends[index] = index == start || it.reads.iter().any(|&read| depends[read]);
    }
    depends
}

/// A value of the attribute's type. Tables are numbered as they are made, so only the predefined ones mean
/// the same in another run.
fn other_value(
    analysis: &Analysis,
    record: &[RecordedInstance],
    index: usize,
    random: &mut Rng,
) -> Value {
    let (attribute, rules) = (record[index].attribute, &analysis.rules);
    let peers: Vec<_> = record.iter().filter(|it| it.attribute == attribute).collect();
    let peer = random.choice(peers).unwrap();
    let value = analysis.attributes.evaluation.get(value_of(peer.node), attribute).unwrap();
    match rules.type_of(attribute) {
        "Bool" => (record[index].value == "false").into(),
        "Type" => Value(random.u32(..types::NAMES.len() as u32)),
        "Env" | "Cases" => Value::ZERO,
        "Int" if peer.value.len() > 8 => Value::ZERO,
        _ => value,
    }
}

#[test]
fn changing_one_instance_changes_only_its_descendants() {
    let rounds = std::env::var("UBLC_MUTATIONS").map_or(2, |count| count.parse().unwrap());
    let (mut random, mut changed) = (Rng::with_seed(20), 0);
    for (cases, loader) in ["run", "errors"].map(conformance_cases) {
        for path in cases {
            let program = Loaded::new(&loader, &path);
            let (analysis, before) = program.record(|_| {});
            // The instance that breaks a cycle has no value of its own to change.
            if before.is_empty()
                || before.len() > 4000
                || !analysis.attributes.evaluation.cycles.is_empty()
            {
                continue;
            }
            let places: FxHashMap<_, _> = before.iter().map(instance).zip(0..).collect();
            // A symbol is shown with its kind, which is another attribute.
            let value = |it: &RecordedInstance| match it.attribute == analysis.attributes.ids.symbol
            {
                true => it.value.rsplit(' ').next().unwrap().to_owned(),
                false => it.value.clone(),
            };
            for _ in 0..rounds {
                let start = random.usize(..before.len());
                let other = other_value(&analysis, &before, start, &mut random);
                let (_, after) = program.record(|it| it.assume(instance(&before[start]), other));
                let depends = descendants(&before, start);
                for new in &after {
                    let index: usize = places[&instance(new)];
                    let is_changed = value(new) != value(&before[index]);
                    changed += usize::from(is_changed && index != start);
                    assert!(
                        !is_changed || depends[index],
                        "{path:?}: instance {start} changes {index}"
                    );
                }
            }
        }
    }
    assert!(changed > 200, "only {changed} instances changed");
}

/// Whether there is a path from one instance to another. Each is a node's label and an attribute.
fn has_path(text: &str, from: (&str, &str), to: (&str, &str)) -> bool {
    let program =
        Loaded::new(&MemoryLoader::default().with("main.ubl", text), Path::new("main.ubl"));
    let (analysis, record) = program.record(|_| {});
    let find = |(label, name): (&str, &str)| {
        let attribute = analysis.rules.attribute(name).unwrap();
        record
            .iter()
            .position(|it| it.attribute == attribute && program.ast.label(it.node) == label)
            .unwrap()
    };
    descendants(&record, find(from))[find(to)]
}

#[test]
fn calls_sizes_and_guards_have_their_edges() {
    let call = "act f() -> i8 { return 1; } act main() { print(f()); }";
    assert!(has_path(call, ("PrimitiveType i8", "denotes"), ("Name f", "actual_type")));
    assert!(has_path(
        "act f() -> i8 { return f(); }",
        ("Name f", "final_type"),
        ("Call", "actual_type")
    ));
    let size = "struct P { x: u16 } const N = sizeof(P);";
    assert!(has_path(size, ("Field", "size"), ("Sizeof", "value")));
    let guard = "act f(p: *u8) { p = p + 1; }";
    assert!(has_path(guard, ("Binary +", "form"), ("Integer 1", "expected_type")));
    assert!(!has_path(guard, ("Integer 1", "value"), ("Binary +", "form")));
}

fn expression(random: &mut Rng, depth: usize) -> String {
    const LEAVES: &[&str] =
        &["a", "b", "E.A", "E.B", "sizeof(S)", "1", "2", "true", "f", "s.x", "\"t\"", "null"];
    const SHAPES: &[&str] = &[
        "(# + #)",
        "(# << #)",
        "(# == #)",
        "(# && #)",
        "-#",
        "~#",
        "!#",
        "&#",
        "*#",
        "#[#]",
        "#(#)",
        "len(#)",
        "(# as u8)",
        "sizeof([#]u8)",
        "#.x",
    ];
    match depth.checked_sub(1).filter(|_| random.bool()) {
        Some(inner) => fill(random.choice(SHAPES).unwrap(), random, inner),
        None => random.choice(LEAVES).unwrap().to_string(),
    }
}

fn fill(shape: &str, random: &mut Rng, depth: usize) -> String {
    let mut parts = shape.split('#');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| text + &expression(random, depth) + part)
}

/// An `ERROR` silences checks, so a declaration that is faulty because of itself could pass in silence. A
/// debug build verifies each accepted program, and panics at such a type.
#[test]
fn a_declaration_that_needs_itself_never_excuses_itself() {
    const ITEMS: &[&[&str]] = &[
        &[
            "const a = 1;",
            "const a = #;",
            "const a: u8 = #;",
            "var a = #;",
            "var a: [#]u8;",
            "var a: [_]u8 = #;",
        ],
        &["const b = 2;", "const b = #;", "var b: [2]u8;", "const b: [#]u8 = [1];"],
        &["enum E { A, B }", "enum E { A, B }", "enum E { A = #, B }"],
        &["struct S { x: u8 }", "struct S { x: [2]u8 }", "struct S { x: [2]u8, y: [#]u8 }"],
        &["var s: S;", "var s: S;", "var s: *[#]S;"],
        &[
            "act f(n: u8) -> u8 { return n; }",
            "act f(n: u8) -> u8 { return n; }",
            "act f(_n: *[#]u8) {}",
        ],
    ];
    let count = std::env::var("UBLC_MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let (mut random, mut accepted, mut circular) = (Rng::with_seed(7), 0, 0);
    for _ in 0..count {
        let items = ITEMS.iter().map(|forms| fill(random.choice(*forms).unwrap(), &mut random, 2));
        let text = items.collect::<Vec<_>>().join("\n") + "\nact main() {}";
        let program =
            Loaded::new(&MemoryLoader::default().with("main.ubl", &*text), Path::new("main.ubl"));
        let (Loaded { ast, sources, modules }, mut messages) = (&program, Vec::new());
        Checker { ast, sources, modules, rules: AttributeGrammar::built_in() }
            .analyse(true, &mut messages);
        accepted += usize::from(!ublc_source::has_errors(&messages));
        circular += usize::from(messages.iter().any(|it| it.code == "cycle"));
        assert!(messages.iter().all(|it| it.code != "rules-circular"), "{text}");
    }
    assert!(
        accepted > count / 50 && circular > count / 50,
        "{accepted} accepted, {circular} circular"
    );
    for text in ["var a: [a]u8;", "var a = true + a;", "var a = &(a + 1);", "act f() -> [f]u8 {}"] {
        assert_eq!(
            AnalysedProgram::program(&format!("{text} act main() {{}}")).error_codes(),
            ["cycle"],
            "{text}"
        );
    }
}
