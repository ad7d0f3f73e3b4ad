//! Builds a grammar from the idioms of textbooks: lists, nesting, options, operators, and the usual
//! causes of a conflict.
//!
//! In an idiom, `;` ends a nonterminal's rules. `X` is the idiom's own nonterminal, and `P` to `W` are
//! its helpers. `Y` and `Z` are holes, where another idiom can go. A lower-case letter is a terminal,
//! and `( )`, `,` and `+` stand for any brackets, separator and operator.

use std::collections::BTreeMap;

use ublc_source::{Sources, Span};
use ublc_workbench::grammar::draft::GrammarDraft;
use ublc_workbench::grammar::{Grammar, Notation, Rule, Symbol};
use ublc_workbench::tables::method::Method;

use super::{Request, Trait};
use crate::random::Random;

const IDIOMS: [&str; 32] = [
    "X: X , Y | Y",
    "X: Y , X | Y",
    "X: X + Y | Y",
    "X: Y + X | Y",
    "X: X Y | Y",
    "X: X Y | a",
    "X: Y X | a",
    "X: Y X | ε",
    "X: X Y | ε",
    "X: a X | Y",
    "X: X a | Y",
    "X: , Y X | ε",
    "X: Y P; P: + Y P | ε",
    "X: ( X ) | Y",
    "X: ( Y ) | a",
    "X: ( X ) Y | a",
    "X: ( Y ) X | ε",
    "X: a X b | ε",
    "X: a X b | Y",
    "X: a X Y | b",
    "X: + X X | Y",
    "X: a Y | b Z",
    "X: Y a | Z b",
    "X: a Y | a Z",
    "X: a Y b | a",
    "X: a Y | b",
    "X: Y a | b",
    "X: a Y | ε",
    "X: Y | ε",
    "X: Y Z",
    "X: a Y Z",
    "X: Y a Z | Z",
];

const AMBIGUOUS: [&str; 8] = [
    "X: X + X | Y",
    "X: X , X | Y",
    "X: X X | Y",
    "X: a X | a X b X | Y",
    "X: a X | X b | Y",
    "X: a X | a X b | Y",
    "X: P Q; P: a P | Y; Q: a Q | P | ε",
    "X: P b | a Q; P: a Y; Q: Y b",
];

/// In each, FOLLOW has a token that cannot follow in the state where the choice is made.
const NOT_SLR: [&str; 8] = [
    "X: P a | b P c | d c | b d a; P: d",
    "X: P + Q | Q; P: a Q | Y; Q: P",
    "X: P a P b | Q b Q a; P: ε; Q: ε",
    "X: P a Y | Q b Q a; P: ε; Q: ε",
    "X: a P b | a Y d | P d; P: Y",
    "X: a P c | a Q d | Q c; P: Y; Q: Y",
    "X: P a P b | c b; P: c",
    "X: a P b | P c | b Y; P: ε",
];

/// In each, two states have the same items with opposite lookaheads.
const NOT_LALR: [&str; 4] = [
    "X: a P d | b Q d | a Q e | b P e; P: Y; Q: Y",
    "X: P a | b P c | Q c | b Q a; P: Y; Q: Y",
    "X: P | c Q d | Q b | c P b; P: Y; Q: Y",
    "X: a P | Q b | a Q c | P c; P: Y; Q: Y",
];

const LL_BUT_NOT_LALR: &str = "X: a P | b Q; P: U c | V d; Q: U d | V c; U: W; V: W; W: ε";

/// These have one tree for each sentence, but one token of lookahead cannot find it.
const NOT_LR: [&str; 5] = [
    "X: a X a | Y",
    "X: a X a | b X b | ε",
    "X: P a b | Q a c; P: Y; Q: Y",
    "X: P a b; P: P a | Y",
    "X: a X a | a",
];

const LETTERS: &str = "a b c d e f g h i j k m n p q r s t u v w x y z";
const NONTERMINALS: &str = "S A B C D E F G H J K L M N P Q R T U V W X Y Z";
const BRACKETS: [[&str; 2]; 2] = [["(", ")"], ["[", "]"]];
const SEPARATORS: [&str; 2] = [",", ";"];
const OPERATORS: [&str; 4] = ["+", "*", "-", "="];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Nonterminal(usize),
    Letter(usize),
    /// A letter whose place an idiom can take.
    Hole(usize),
    Sign(&'static str),
}

#[derive(Clone, Default)]
pub struct Sketch {
    /// The bodies of each nonterminal.
    rules: Vec<Vec<Vec<Part>>>,
    start: usize,
    letters: usize,
}

impl Sketch {
    /// Starts with the idiom that causes the conflict, if the request needs one.
    pub fn start(request: &Request, random: &mut Random) -> Sketch {
        let idioms: &[&str] = match request.strongest_excluded() {
            _ if request.with.contains(&Trait::Ambiguous) => &AMBIGUOUS,
            Some(Method::Slr) => &NOT_SLR,
            Some(Method::Lalr) if request.classes.contains(&Method::Ll1) => &[LL_BUT_NOT_LALR],
            Some(Method::Lalr) => &NOT_LALR,
            Some(Method::Ielr | Method::Lr1) => &NOT_LR,
            _ => &IDIOMS,
        };
        let mut sketch = Sketch::default();
        sketch.add(random.pick(idioms), None, random);
        sketch
    }

    /// Adds one idiom: in a hole, or around the start symbol.
    pub fn grown(&self, request: &Request, random: &mut Random) -> Sketch {
        let (mut sketch, idiom) = (self.clone(), random.pick(&IDIOMS));
        let holes = self.distinct(|part| matches!(part, Part::Hole(_)));
        if holes.is_empty() || random.chance(20) {
            sketch.start = sketch.add(idiom, Some(Part::Nonterminal(self.start)), random);
            return sketch;
        }
        // Going back to the start symbol inside an idiom makes the recursion mutual.
        let is_nested = random.chance(if request.is_deterministic() { 25 } else { 10 });
        let hole = random.pick(&holes);
        let inner = sketch.add(idiom, is_nested.then_some(Part::Nonterminal(self.start)), random);
        let parts = sketch.rules[..inner].iter_mut().flatten().flatten();
        parts.filter(|part| **part == hole).for_each(|part| *part = Part::Nonterminal(inner));
        sketch
    }

    /// Puts one more terminal in a rule. The idioms alone would give too few small grammars for a
    /// large class.
    pub fn varied(&self, random: &mut Random) -> Sketch {
        const LONGEST_BODY: usize = 4;
        let mut sketch = self.clone();
        let mut letters = self.distinct(|part| matches!(part, Part::Letter(_) | Part::Hole(_)));
        sketch.letters += 1;
        letters.push(Part::Letter(sketch.letters));
        let bodies = self.rules.iter().enumerate().flat_map(|(head, bodies)| {
            let open =
                (0..bodies.len()).filter(|&it| (1..LONGEST_BODY).contains(&bodies[it].len()));
            open.map(move |index| (head, index))
        });
        let Some(&(head, index)) = random.shuffled(&bodies.collect::<Vec<_>>()).first() else {
            return sketch;
        };
        let mut body = sketch.rules[head][index].clone();
        body.insert(random.within(0..=body.len()), random.pick(&letters));
        if !sketch.rules[head].contains(&body) {
            sketch.rules[head][index] = body;
        }
        sketch
    }

    /// Adds an idiom with `filling` in its hole `Y`, and returns its nonterminal.
    fn add(&mut self, idiom: &str, filling: Option<Part>, random: &mut Random) -> usize {
        let first = self.rules.len();
        let lines: Vec<(&str, &str)> =
            idiom.split("; ").filter_map(|it| it.split_once(": ")).collect();
        let mut meanings: BTreeMap<&str, Part> =
            lines.iter().zip(first..).map(|(line, it)| (line.0, Part::Nonterminal(it))).collect();
        meanings.extend(filling.map(|part| ("Y", part)));
        meanings.extend(["(", ")"].into_iter().zip(random.pick(&BRACKETS).map(Part::Sign)));
        meanings.insert(",", Part::Sign(random.pick(&SEPARATORS)));
        meanings.insert("+", Part::Sign(random.pick(&OPERATORS)));
        // Textbooks use few terminals, and a shared one is what makes the sets worth computing.
        let mut used = random.shuffled(&self.distinct(|part| matches!(part, Part::Letter(_))));
        for (_, alternatives) in lines {
            let mut bodies = Vec::new();
            for alternative in alternatives.split(" | ") {
                let words = alternative.split(' ').filter(|&word| word != "ε");
                let body = words.map(|word| {
                    *meanings.entry(word).or_insert_with(|| {
                        self.letters += 1;
                        match word {
                            "Y" | "Z" => Part::Hole(self.letters),
                            _ => used
                                .pop_if(|_| random.chance(45))
                                .unwrap_or(Part::Letter(self.letters)),
                        }
                    })
                });
                bodies.push(body.collect::<Vec<_>>());
            }
            // Books write an empty alternative last.
            let mut bodies = random.shuffled(&bodies);
            bodies.sort_by_key(Vec::is_empty);
            self.rules.push(bodies);
        }
        first
    }

    fn distinct(&self, is_wanted: fn(&Part) -> bool) -> Vec<Part> {
        let mut parts: Vec<Part> = self.rules.iter().flatten().flatten().copied().collect();
        parts.retain(is_wanted);
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    pub fn rule_count(&self) -> usize {
        self.rules.iter().map(Vec::len).sum()
    }

    /// Whether the alphabet has a name for each symbol, and the language is infinite if there are
    /// rules to spare for that.
    pub fn is_exercise(&self) -> bool {
        /// The causes of conflicts take this many rules, and most have no recursion.
        const SMALL: usize = 6;
        let letters = self.distinct(|part| matches!(part, Part::Letter(_) | Part::Hole(_)));
        let is_recursive = |head: usize| self.reached_from(head)[1..].contains(&head);
        letters.len() <= LETTERS.split(' ').count()
            && self.rules.len() <= NONTERMINALS.split(' ').count()
            && (self.rule_count() <= SMALL || (0..self.rules.len()).any(is_recursive))
    }

    /// Returns `head`, and then the nonterminals that its rules lead to, breadth first.
    fn reached_from(&self, head: usize) -> Vec<usize> {
        let (mut order, mut next) = (vec![head], 0);
        while let Some(&head) = order.get(next) {
            for part in self.rules[head].iter().flatten() {
                if let Part::Nonterminal(inner) = *part
                    && !order[1..].contains(&inner)
                {
                    order.push(inner);
                }
            }
            next += 1;
        }
        order
    }

    /// The rules from the start symbol down, with each symbol named in the order of its first use.
    fn named(&self) -> Vec<(String, Vec<Vec<String>>)> {
        let mut order = self.reached_from(self.start);
        order.retain(|&it| it != self.start);
        order.insert(0, self.start);
        let name = |names: &str, index: usize| {
            names
                .split(' ')
                .nth(index)
                .map_or_else(|| format!("{}{index}", &names[..1]), String::from)
        };
        let mut letters = Vec::new();
        let mut spell = |&part: &Part| match part {
            Part::Sign(sign) => sign.into(),
            Part::Nonterminal(it) => {
                name(NONTERMINALS, order.iter().take_while(|&&other| other != it).count())
            }
            Part::Letter(_) | Part::Hole(_) => {
                letters.extend((!letters.contains(&part)).then_some(part));
                name(LETTERS, letters.iter().take_while(|&&other| other != part).count())
            }
        };
        let mut named = Vec::new();
        for (index, &head) in order.iter().enumerate() {
            let bodies = self.rules[head].iter().map(|body| body.iter().map(&mut spell).collect());
            named.push((name(NONTERMINALS, index), bodies.collect()));
        }
        named
    }

    pub fn text(&self) -> String {
        let line = |(head, bodies): (String, Vec<Vec<String>>)| {
            let body = |it: &Vec<String>| if it.is_empty() { "ε".into() } else { it.join(" ") };
            format!("{head} -> {}\n", bodies.iter().map(body).collect::<Vec<_>>().join(" | "))
        };
        self.named().into_iter().map(line).collect()
    }

    /// This is many times quicker than reading the text.
    pub fn grammar(&self) -> Grammar {
        let span = Span::new(Sources::default().add("", ""), 0..0);
        let (mut draft, named) = (GrammarDraft::new(Notation::Textbook, span), self.named());
        let heads: Vec<_> =
            named.iter().map(|it| draft.add_nonterminal(&it.0, false, span)).collect();
        let mut symbols: BTreeMap<&str, Symbol> =
            named.iter().zip(&heads).map(|(it, &head)| (it.0.as_str(), head.into())).collect();
        for ((_, bodies), &head) in named.iter().zip(&heads) {
            for names in bodies {
                let body = names.iter().map(|name| {
                    *symbols
                        .entry(name)
                        .or_insert_with(|| draft.add_terminal(name, name, span).into())
                });
                let rule = Rule { head, body: body.collect(), precedence: None, span };
                draft.rules.push(rule);
            }
        }
        draft.start = heads[0];
        draft.finish()
    }
}
