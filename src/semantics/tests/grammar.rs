//! Tests of `grammar/ubl.ag` itself, and of its manual.

use super::*;

/// A run checks an equation only when it first uses it, so this is where all are checked.
#[test]
fn the_built_in_rules_have_no_error_and_no_unused_function() {
    let read = AttributeGrammar::read(&[("empty.ag", "")], |messages, _| assert_eq!(messages, []));
    assert!(read.is_some());
}

#[test]
fn every_part_of_the_file_fits_a_slide() {
    for part in AttributeGrammar::built_in().source().split("\n// ==== ") {
        let lines = part.trim_end().lines();
        assert!(
            lines.clone().count() <= 34 && lines.clone().all(|line| line.len() <= 120),
            "{part}"
        );
    }
}

#[test]
fn every_attribute_has_a_meaning_and_every_message_a_check() {
    let rules = AttributeGrammar::built_in();
    assert!(rules.attributes().indices().all(|id| rules.meaning_of(id).ends_with('.')));
    let source = rules.source();
    for function in rules.signature().messages.iter().chain(rules.signature().functions) {
        assert!(source.contains(&format!("{}(", function.name)), "{}", function.name);
    }
}

#[test]
fn the_manual_lists_the_kinds_and_the_functions() {
    let signature = AttributeGrammar::built_in().signature();
    let kinds = signature.kinds.iter().map(|kind| match kind.body().join(" ") {
        body if body.is_empty() => format!("{}\n", kind.name),
        body => format!("{} -> {body}\n", kind.name),
    });
    let sorts = signature
        .sorts
        .iter()
        .map(|(name, members)| format!("{name} = {}\n", members.replace(' ', " | ")));
    let functions = signature.functions.iter().map(|function| {
        let parameters = function.parameters.iter().map(|(name, ty)| format!("{name}: {ty}"));
        format!(
            "{}({}): {}\n",
            function.name,
            parameters.collect::<Vec<_>>().join(", "),
            function.result
        )
    });
    let syntax = kinds.collect::<String>() + "\n" + &sorts.collect::<String>();
    for list in [syntax, functions.collect()] {
        let page = include_str!("../../../docs/attributes.md");
        assert!(page.contains(&format!("```text\n{list}```")), "it should have:\n{list}=====");
    }
}

#[test]
fn the_lesson_quotes_its_files() {
    let lesson = include_str!("../../../docs/lessons/9-type-rules.md");
    assert!(lesson.contains(include_str!("../../../docs/lessons/types.sdd")));
    assert!(lesson.contains(include_str!("../../../docs/lessons/widen.ag")));
    let quoted = lesson.split("```ag\n").nth(1).unwrap().split("```").next().unwrap();
    let source = AttributeGrammar::built_in().source();
    assert_eq!(
        quoted
            .lines()
            .filter(|it| it.trim() != "…")
            .find(|&line| !source.lines().any(|it| it == line)),
        None
    );
}
