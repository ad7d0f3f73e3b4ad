//! Makes a language that is described in words, with a grammar for it. Also makes ambiguous grammars
//! of operators.

use ublc_workbench::print::with_notation;

use super::{Described, Description};
use crate::random::Random;

pub fn language(seed: u64) -> Described {
    let random = &mut Random::new(seed);
    let families: [(&str, Family); 8] = [
        ("proportion", proportion),
        ("sum", sum),
        ("inequality", inequality),
        ("nested", nested),
        ("mirror", mirror),
        ("lists", lists),
        ("blocks", blocks),
        ("polish", polish),
    ];
    let letters = random.pick(&[["a", "b", "c", "d"], ["x", "y", "z", "w"], ["p", "q", "r", "s"]]);
    let (family, make) = random.pick(&families);
    let (text, words) = make(letters, random);
    Described { text: with_notation(text, false), description: Description { words, family } }
}

/// Gives a grammar and its description.
type Family = fn(Letters, &mut Random) -> (String, String);
type Letters = [&'static str; 4];

fn times(letter: &str, count: usize) -> String {
    format!("{letter} ").repeat(count)
}

/// `n`, `2n` or `2n + 1`.
fn linear(factor: usize, name: &str, constant: usize) -> String {
    let factor = if factor == 1 { String::new() } else { factor.to_string() };
    let constant = if constant == 0 { String::new() } else { format!(" + {constant}") };
    format!("{factor}{name}{constant}")
}

/// `n times a, and then 2n times b`.
fn runs(runs: &[(String, &str)]) -> String {
    let runs = runs.iter().map(|(count, letter)| format!("{count} times `{letter}`"));
    format!("A sentence has {}", runs.collect::<Vec<_>>().join(", then "))
}

fn proportion([a, b, c, _]: Letters, random: &mut Random) -> (String, String) {
    let (left, right) = random.pick(&[(1, 2), (2, 1), (1, 3), (3, 1), (2, 3), (3, 2)]);
    let (extra, least) = (random.below(3), random.below(2));
    let text = format!(
        "S -> {}S {}| {}M {}\nM -> {c} M | {c}\n",
        times(a, left),
        times(b, right),
        times(a, left * least),
        times(b, right * least + extra)
    );
    let runs = runs(&[(linear(left, "n", 0), a), ("m".into(), c), (linear(right, "n", extra), b)]);
    (text, format!("{runs}, for any n ≥ {least} and m ≥ 1."))
}

fn sum([a, b, c, _]: Letters, random: &mut Random) -> (String, String) {
    let (first, second, least) = (random.within(1..=2), random.within(1..=2), random.below(2));
    let total = format!("{} + {}", linear(first, "n", 0), linear(second, "m", 0));
    let end = |rule: String| if least == 1 { rule } else { "ε".into() };
    let (text, runs) = if random.chance(50) {
        let (outer, inner) = (times(c, first), times(c, second));
        let last = end(format!("{b} {inner}"));
        let text = format!("S -> {a} S {outer}| M\nM -> {b} M {inner}| {last}\n");
        (text, runs(&[("n".into(), a), ("m".into(), b), (total, c)]))
    } else {
        let (before, after) = (times(b, first), times(b, second));
        let last = end(format!("{after}{c}"));
        let text = format!("S -> L R\nL -> {a} L {before}| ε\nR -> {after}R {c} | {last}\n");
        (text, runs(&[("n".into(), a), (total, b), ("m".into(), c)]))
    };
    (text, format!("{runs}, for any n ≥ 0 and m ≥ {least}."))
}

fn inequality([a, b, ..]: Letters, random: &mut Random) -> (String, String) {
    let (factor, gap) = (random.within(1..=2), random.within(1..=2));
    let (text, condition) = if random.chance(50) {
        let text = format!("S -> {}S {b} | M\nM -> {a} M | {}\n", times(a, factor), times(a, gap));
        (text, format!("m ≥ 0 and n ≥ {}", linear(factor, "m", gap)))
    } else {
        let text = format!("S -> {a} S {}| M\nM -> {b} M | {}\n", times(b, factor), times(b, gap));
        (text, format!("n ≥ 0 and m ≥ {}", linear(factor, "n", gap)))
    };
    (text, format!("{}, where {condition}.", runs(&[("n".into(), a), ("m".into(), b)])))
}

fn nested([a, b, c, d]: Letters, random: &mut Random) -> (String, String) {
    let (outer, inner) = (random.within(1..=2), random.within(1..=3));
    let (n, m) = (|factor| linear(factor, "n", 0), |factor| linear(factor, "m", 0));
    let (text, runs) = if random.chance(50) {
        let (ds, cs) = (times(d, outer), times(c, inner));
        let text = format!("S -> {a} S {ds}| {a} M {ds}\nM -> {b} M {cs}| ε\n");
        (text, runs(&[(n(1), a), (m(1), b), (m(inner), c), (n(outer), d)]))
    } else {
        let (bs, ds) = (times(b, outer), times(d, inner));
        let text = format!("S -> L R\nL -> {a} L {bs}| {a} {bs}\nR -> {c} R {ds}| ε\n");
        (text, runs(&[(n(1), a), (n(outer), b), (m(1), c), (m(inner), d)]))
    };
    (text, format!("{runs}, for any n ≥ 1 and m ≥ 0."))
}

fn mirror([a, b, c, _]: Letters, random: &mut Random) -> (String, String) {
    let (middle, words) = random.pick(&[
        (c.to_owned(), format!("one `{c}`")),
        (format!("{c} {c}"), format!("two `{c}`")),
        (format!("M\nM -> {c} M | {c}"), format!("one or more `{c}`")),
    ]);
    let (after_a, after_b, change) = random.pick(&[
        (a.to_owned(), b.to_owned(), String::new()),
        (b.to_owned(), a.to_owned(), format!(", with `{a}` and `{b}` exchanged")),
        (format!("{a} {a}"), b.to_owned(), format!(", with each `{a}` written twice")),
    ]);
    let description = format!(
        "A sentence has any string of `{a}` and `{b}`, which may be empty. Then it has {words}, and \
         then the same string backwards{change}."
    );
    (format!("S -> {a} S {after_a} | {b} S {after_b} | {middle}\n"), description)
}

fn lists([a, ..]: Letters, random: &mut Random) -> (String, String) {
    let ([opening, closing], sign) =
        (random.pick(&[["(", ")"], ["[", "]"]]), random.pick(&[",", ";"]));
    let (items, words) = random.pick(&[
        (format!("L {sign} E | E"), format!("one or more items with `{sign}` between them")),
        (
            format!("L {sign} E | E {sign} E"),
            format!("two or more items with `{sign}` between them"),
        ),
        (format!("L E {sign} | ε"), format!("any number of items, each with `{sign}` after it")),
        (
            format!("L E {sign} | E {sign}"),
            format!("one or more items, each with `{sign}` after it"),
        ),
    ]);
    let description = format!(
        "A sentence is a list. A list is `{opening}`, then {words}, and then `{closing}`. An item is \
         `{a}` or a list."
    );
    (format!("S -> {opening} L {closing}\nL -> {items}\nE -> {a} | S\n"), description)
}

fn blocks([a, b, c, _]: Letters, random: &mut Random) -> (String, String) {
    let (factor, extra) = (random.within(1..=2), random.below(2));
    let (list, words) = random.pick(&[
        (format!("S {c} B | B"), format!("with `{c}` between them")),
        (format!("S B {c} | B {c}"), format!("each with `{c}` after it")),
    ]);
    let (bs, last) = (times(b, factor), times(b, factor + extra));
    let description = format!(
        "A sentence is one or more blocks, {words}. A block has n times `{a}` and then {} times `{b}`, \
         where n ≥ 1 can differ from block to block.",
        linear(factor, "n", extra)
    );
    (format!("S -> {list}\nB -> {a} B {bs}| {a} {last}\n"), description)
}

fn polish([a, b, ..]: Letters, random: &mut Random) -> (String, String) {
    let (signs, is_prefix) = (random.shuffled(&["+", "*", "-", "&"]), random.chance(50));
    let counts = random.pick(&[[1, 2], [2, 3], [1, 3]]);
    let rule = |side: usize| match (signs[side], times("S", counts[side])) {
        (sign, operands) if is_prefix => format!("{sign} {operands}"),
        (sign, operands) => format!("{operands}{sign} "),
    };
    let number = |side: usize| ["one operand", "two operands", "three operands"][counts[side] - 1];
    let description = format!(
        "A sentence is an expression in which each operator comes {} its operands, with no brackets. \
         `{}` takes {}, and `{}` takes {}. An operand is `{a}`, `{b}` or such an expression, and one \
         operand is a sentence too.",
        if is_prefix { "before" } else { "after" },
        signs[0],
        number(0),
        signs[1],
        number(1)
    );
    (format!("S -> {}| {}| {a} | {b}\n", rule(0), rule(1)), description)
}

/// An ambiguous grammar of three operators, with declarations of their precedence.
pub fn operators(seed: u64) -> String {
    let random = &mut Random::new(seed);
    let signs = &random.shuffled(&["+", "-", "*", "/", "^", "&", "@", "<"])[..3];
    let (mut lines, mut rules) = (Vec::new(), Vec::new());
    for (level, sign) in signs.iter().enumerate() {
        let (directive, rule) = match random.below(if level == 2 { 4 } else { 2 }) {
            0 => ("%left", format!("E {sign} E")),
            1 => ("%right", format!("E {sign} E")),
            2 => ("%right", format!("{sign} E")),
            _ => ("%left", format!("E {sign}")),
        };
        lines.push(format!("{directive} {sign}"));
        rules.push(rule);
    }
    let rules = random.shuffled(&rules).join(" | ");
    with_notation(format!("{}\nE -> {rules} | ( E ) | id\n", lines.join("\n")), false)
}
