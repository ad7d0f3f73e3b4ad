//! Makes syntax-directed definitions. Each computes a number from nested lists of numbers, so its
//! values can be found without a calculator. No attribute's name tells its kind.

use ublc_workbench::print::with_notation;

use super::{Described, Description};
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionClass {
    SAttributed,
    LAttributed,
    NonCircular,
    Circular,
}

impl DefinitionClass {
    pub const ALL: [DefinitionClass; 4] = [
        DefinitionClass::SAttributed,
        DefinitionClass::LAttributed,
        DefinitionClass::NonCircular,
        DefinitionClass::Circular,
    ];
    /// From the narrowest class.
    pub const NAMES: [&str; 4] = ["S-attributed", "L-attributed", "non-circular", "circular"];
}

/// The equations of each rule, and what they compute. In the list's recursive rule, `A` is the symbol
/// on the left and `B` the one on the right: one is the shorter list and the other is the item.
struct Family {
    name: &'static str,
    whole: String,
    longer: String,
    single: String,
    nested: String,
    number: String,
    description: String,
}

/// The class is one of `classes`.
pub fn definition(classes: &[DefinitionClass], seed: u64) -> Described {
    let random = &mut Random::new(seed);
    let family = match random.pick(classes) {
        DefinitionClass::SAttributed => random.pick(&[weighted, tallest])(random),
        DefinitionClass::LAttributed => random.pick(&[by_depth, by_position])(random),
        DefinitionClass::NonCircular if random.chance(50) => by_count(false, random),
        DefinitionClass::NonCircular => from_the_right(random),
        DefinitionClass::Circular => by_count(true, random),
    };
    let ([opening, closing], sign) =
        (random.pick(&[["(", ")"], ["[", "]"]]), random.pick(&[",", ";"]));
    let (left, right) = random.pick(&[("L1", "E"), ("E", "L1")]);
    let Family { name, whole, longer, single, nested, number, description } = family;
    let longer = longer.replace("A.", &format!("{left}.")).replace("B.", &format!("{right}."));
    let text = format!(
        "%token num /[0-9]+/\nS -> L {{ {whole} }}\nL -> {left} {sign} {right} {{ {longer} }}\n\
         L -> E {{ {single} }}\nE -> {opening} L {closing} {{ {nested} }}\nE -> num {{ {number} }}\n"
    );
    Described {
        text: with_notation(text, true),
        description: Description { words: description, family: name },
    }
}

fn weighted(random: &mut Random) -> Family {
    let (factor, bonus) = (random.within(2..=4), random.within(1..=5));
    Family {
        name: "weighted",
        whole: format!("S.val = L.sum + {bonus} * L.count"),
        longer: "L.sum = A.sum + B.sum; L.count = A.count + B.count".into(),
        single: "L.sum = E.sum; L.count = E.count".into(),
        nested: format!("E.sum = {factor} * L.sum; E.count = L.count"),
        number: "E.sum = num.lexval; E.count = 1".into(),
        description: format!(
            "`S.val` is a sum over all the numbers. Each number is multiplied by {factor} once for \
             each pair of brackets around it, and then {bonus} is added to it."
        ),
    }
}

fn tallest(random: &mut Random) -> Family {
    let (factor, (function, word)) =
        (random.within(2..=9), random.pick(&[("max", "largest"), ("min", "smallest")]));
    Family {
        name: "tallest",
        whole: format!("S.val = L.best + {factor} * L.height"),
        longer: format!("L.best = {function}(A.best, B.best); L.height = max(A.height, B.height)"),
        single: "L.best = E.best; L.height = E.height".into(),
        nested: "E.best = L.best; E.height = L.height + 1".into(),
        number: "E.best = num.lexval; E.height = 0".into(),
        description: format!(
            "`S.val` is the {word} number, plus {factor} times the greatest number of pairs of \
             brackets that are around any one number."
        ),
    }
}

fn by_depth(random: &mut Random) -> Family {
    let (first, step) = (random.within(1..=3), random.within(1..=3));
    let (sign, verb) = random.pick(&[("*", "multiplied by"), ("+", "increased by")]);
    Family {
        name: "by depth",
        whole: format!("L.weight = {first}; S.val = L.sum"),
        longer: "A.weight = L.weight; B.weight = L.weight; L.sum = A.sum + B.sum".into(),
        single: "E.weight = L.weight; L.sum = E.sum".into(),
        nested: format!("L.weight = E.weight + {step}; E.sum = L.sum"),
        number: format!("E.sum = num.lexval {sign} E.weight"),
        description: format!(
            "`S.val` is the sum of the numbers, each {verb} its weight. The weight is {first}, plus \
             {step} for each pair of brackets around the number."
        ),
    }
}

fn by_position(random: &mut Random) -> Family {
    positional(["A", "B"], "left", random)
}

fn from_the_right(random: &mut Random) -> Family {
    positional(["B", "A"], "right", random)
}

fn positional([earlier, later]: [&str; 2], side: &str, random: &mut Random) -> Family {
    let (first, step) = (random.within(1..=3), random.within(1..=2));
    Family {
        name: "positional",
        whole: format!("L.weight = {first}; S.val = L.sum"),
        longer: format!(
            "{earlier}.weight = L.weight; {later}.weight = {earlier}.next; L.next = {later}.next; \
             L.sum = A.sum + B.sum"
        ),
        single: "E.weight = L.weight; L.next = E.next; L.sum = E.sum".into(),
        nested: "L.weight = E.weight; E.next = L.next; E.sum = L.sum".into(),
        number: format!("E.next = E.weight + {step}; E.sum = num.lexval * E.weight"),
        description: format!(
            "`S.val` is the sum of the numbers, each multiplied by its weight. Counting from the \
             {side}, the first number has the weight {first}, and each later one has {step} more than \
             the one before. Brackets make no difference."
        ),
    }
}

/// The whole list's count comes back down. It is circular if the count reads what comes down.
fn by_count(is_circular: bool, random: &mut Random) -> Family {
    let (bonus, (sign, verb)) =
        (random.within(1..=4), random.pick(&[("*", "multiplied by"), ("+", "increased by")]));
    let is_inside = random.chance(50);
    let extra = |is_here: bool| if is_circular && is_here { " + E.weight" } else { "" };
    Family {
        name: "by count",
        whole: format!("L.weight = L.count + {bonus}; S.val = L.sum"),
        longer: "A.weight = L.weight; B.weight = L.weight; L.count = A.count + B.count; \
                 L.sum = A.sum + B.sum"
            .into(),
        single: "E.weight = L.weight; L.count = E.count; L.sum = E.sum".into(),
        nested: format!(
            "L.weight = E.weight; E.count = L.count{}; E.sum = L.sum",
            extra(is_inside)
        ),
        number: format!("E.count = 1{}; E.sum = num.lexval {sign} E.weight", extra(!is_inside)),
        description: format!(
            "`S.val` is the sum of the numbers, each {verb} the same weight. The weight is {bonus} \
             more than the count of all the numbers in the input."
        ),
    }
}
