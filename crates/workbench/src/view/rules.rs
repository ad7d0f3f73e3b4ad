//! Shows the rules of a grammar.

use std::rc::Rc;

use ublc_document::{Block, Style, SymbolKind, Vocabulary};

use super::indented;
use crate::grammar::{Grammar, Nonterminal, Notation, RuleId};
use crate::print::print;

/// Returns the block that lets LaTeX recognise the symbols of these grammars in later blocks.
pub fn vocabulary<'a>(grammars: impl IntoIterator<Item = &'a Grammar>) -> Block {
    let mut vocabulary = Vocabulary::default();
    for grammar in grammars {
        for terminal in grammar.terminals.indices() {
            vocabulary.add(grammar.name(terminal), SymbolKind::Terminal);
        }
        for nonterminal in &grammar.nonterminals {
            vocabulary.add(&nonterminal.name, SymbolKind::Nonterminal);
        }
    }
    Block::Vocabulary(Rc::new(vocabulary))
}

/// Lists the rules with the numbers that a table's reductions have.
pub fn numbered_rules(grammar: &Grammar) -> Block {
    let width = grammar.own_rules().count().to_string().len();
    let lines = |spell: &dyn Fn(usize, String) -> String| -> Vec<String> {
        grammar.own_rules().map(|(id, _)| spell(id.index(), grammar.spell_rule(id))).collect()
    };
    let plain = indented(&lines(&|number, rule| format!("{number:>width$}  {rule}")));
    let typeset = indented(&lines(&|number, rule| format!("({number})  {rule}")));
    let typeset = vec![vocabulary([grammar]), Block::Listing(Style::Symbols, typeset)];
    Block::either(Block::Lines(plain), typeset)
}

/// Lists the grammar as a textbook does: its precedence, and a line for each nonterminal.
pub fn typeset_rules(grammar: &Grammar) -> Vec<Block> {
    let body = |&id: &RuleId| {
        let rule = &grammar.rules[id];
        let marker = rule.precedence.map(|it| format!(" %prec {}", grammar.name(it)));
        grammar.spell(&rule.body) + &marker.unwrap_or_default()
    };
    let line = |head: Nonterminal| {
        let bodies: Vec<String> = grammar.rules_of(head).iter().map(body).collect();
        format!("{} → {}", grammar.name(head), bodies.join(" ∣ "))
    };
    let printed = print(grammar, Notation::Textbook);
    let is_level = |line: &&str| {
        ["%left ", "%right ", "%nonassoc ", "%precedence ", "%start "]
            .iter()
            .any(|it| line.starts_with(it))
    };
    vec![
        vocabulary([grammar]),
        Block::Listing(Style::Code, printed.lines().filter(is_level).map(String::from).collect()),
        Block::Listing(Style::Symbols, grammar.written_heads().map(line).collect()),
    ]
}

/// Typesets a text in the textbook notation that says more than its rules do, because it has
/// actions or the brackets of EBNF.
pub fn typeset_text(grammar: &Grammar, text: &str) -> Vec<Block> {
    let word = |word| match word {
        "->" => "→",
        "|" => "∣",
        _ => word,
    };
    let mut blocks = vec![vocabulary([grammar])];
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let (style, line) = match line.trim_start() {
            start if start.starts_with('%') || start.starts_with("//") => {
                (Style::Code, line.into())
            }
            start => {
                let words: Vec<&str> = start.split_whitespace().map(word).collect();
                let margin = if start.len() < line.len() { "    " } else { "" };
                (Style::Symbols, format!("{margin}{}", words.join(" ")))
            }
        };
        match blocks.last_mut() {
            Some(Block::Listing(last, lines)) if *last == style => lines.push(line),
            _ => blocks.push(Block::Listing(style, vec![line])),
        }
    }
    blocks
}
