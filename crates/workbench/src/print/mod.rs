//! Prints a grammar in any of the three notations, so that a reader can read it again. [`names`]
//! decides how each symbol is written, and [`ebnf`] writes the textbook notation with EBNF's brackets.

mod ebnf;
mod names;

use std::collections::BTreeMap;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use crate::grammar::settings::LrType;
use crate::grammar::{
    END, Grammar, Nonterminal, NonterminalInfo, Notation, Rule, RuleId, Symbol, Terminal,
};
use crate::read::needs_plain_notation;
pub use ebnf::print_ebnf;
pub use names::quoted;
use names::{identifier, is_identifier, is_legal, textbook_terminal, yacc_terminal};

/// The width of a traditional terminal. If a nonterminal's alternatives do not fit, each gets its
/// own line.
const WIDTH: usize = 80;

pub fn print(grammar: &Grammar, notation: Notation) -> String {
    let printer = GrammarPrinter::new(grammar, notation);
    let lines = match notation {
        Notation::Textbook => printer.textbook(),
        Notation::Yacc => printer.yacc(),
        Notation::Lalrpop => printer.lalrpop(),
    };
    let text = lines.join("\n").trim_matches('\n').to_owned() + "\n";
    if notation == Notation::Textbook { with_notation(text, false) } else { text }
}

/// Adds `%notation plain` to a text that would otherwise be read in another way, or with a warning.
pub fn with_notation(text: String, is_definition: bool) -> String {
    if needs_plain_notation(&text, is_definition) {
        format!("%notation plain\n{text}")
    } else {
        text
    }
}

pub struct GrammarPrinter<'a> {
    grammar: &'a Grammar,
    terminals: IndexVec<Terminal, String>,
    nonterminals: IndexVec<Nonterminal, String>,
}

impl<'a> GrammarPrinter<'a> {
    pub fn new(grammar: &'a Grammar, notation: Notation) -> GrammarPrinter<'a> {
        let mut names = grammar.draft().names();
        let legal = |NonterminalInfo { name, .. }: &NonterminalInfo| match is_legal(name, notation)
        {
            true => name.clone(),
            false => names.numbered(&identifier(name, notation)),
        };
        let nonterminals: IndexVec<_, String> = grammar.nonterminals.iter().map(legal).collect();

        let heads: FxHashSet<&String> = nonterminals.iter().collect();
        let bare = grammar.terminals.iter().filter(|info| info.name == info.written);
        let mut claimed: FxHashSet<&String> = bare.map(|info| &info.name).collect();
        let terminals = grammar.terminals.iter_enumerated().map(|(id, info)| {
            // Yacc's `a` and `'a'` are different terminals. The bare one has claimed the name, so
            // the other is spelt as it was written.
            let claims_name = id == END || !info.name.is_empty() && claimed.insert(&info.name);
            let name = if claims_name { &info.name } else { &info.written };
            let is_free = is_legal(name, notation) && !heads.contains(name);
            match notation {
                Notation::Textbook => textbook_terminal(name, is_free),
                Notation::Yacc if id == END => "YYEOF".into(),
                Notation::Yacc if info.is_error => "error".into(),
                Notation::Yacc => yacc_terminal(name, &info.written, is_free),
                Notation::Lalrpop if info.is_error => "!".into(),
                Notation::Lalrpop => quoted(name, '"'),
            }
        });
        GrammarPrinter { grammar, terminals: terminals.collect(), nonterminals }
    }

    /// Spells each terminal as the grammar's own file does.
    pub fn as_written(mut self) -> GrammarPrinter<'a> {
        self.terminals = self.grammar.terminals.iter().map(|it| it.written.clone()).collect();
        self
    }

    pub fn terminal(&self, terminal: Terminal) -> &str {
        &self.terminals[terminal]
    }

    pub fn symbol(&self, symbol: Symbol) -> &str {
        match symbol {
            Symbol::Terminal(terminal) => self.terminal(terminal),
            Symbol::Nonterminal(nonterminal) => &self.nonterminals[nonterminal],
        }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.terminals.iter().chain(&self.nonterminals).any(|it| it == name)
    }

    /// Whether a reader could take the first rule for the `S' → S` of an augmented grammar.
    fn looks_augmented(&self) -> bool {
        let start = self.grammar.start();
        let is_marked = |rule: &RuleId| self.grammar.rules[*rule].body.len() == 2;
        let rules = self.grammar.rules_of(start);
        self.nonterminals[start].ends_with('\'')
            && (rules.len() == 1 || rules.iter().all(is_marked))
    }

    pub fn body(&self, rule: &Rule, empty: &str, has_precedence: bool) -> String {
        let mut words: Vec<&str> = rule.body.iter().map(|&symbol| self.symbol(symbol)).collect();
        words.extend(rule.body.is_empty().then_some(empty));
        if let Some(terminal) = rule.precedence.filter(|_| has_precedence) {
            words.extend(["%prec", self.terminal(terminal)]);
        }
        words.join(" ")
    }

    /// Each nonterminal with its alternatives. `empty` stands for a body with no symbols.
    fn bodies_by_head(&self, empty: &str, has_precedence: bool) -> Vec<(Nonterminal, Vec<String>)> {
        let bodies = |head| {
            let rules = self.grammar.rules_of(head).iter().map(|&rule| &self.grammar.rules[rule]);
            rules.map(|rule| self.body(rule, empty, has_precedence)).collect()
        };
        self.grammar.heads().map(|head| (head, bodies(head))).collect()
    }

    /// Returns a line such as `%left + -` for each precedence level, from the lowest.
    pub fn levels(&self, wanted: impl Fn(Terminal) -> bool) -> Vec<String> {
        let mut levels = BTreeMap::new();
        for (terminal, info) in self.grammar.terminals.iter_enumerated() {
            if let Some(precedence) = info.precedence.filter(|_| wanted(terminal)) {
                let line = levels
                    .entry(precedence.level)
                    .or_insert(precedence.associativity.directive().to_owned());
                *line = format!("{line} {}", self.terminal(terminal));
            }
        }
        levels.into_values().collect()
    }

    /// The lines that Yacc and the textbook notation share.
    fn declarations(&self) -> Vec<String> {
        let (grammar, mut lines) = (self.grammar, self.levels(|_| true));
        if grammar.heads().next() != Some(grammar.start()) || self.looks_augmented() {
            lines.push(format!("%start {}", self.nonterminals[grammar.start()]));
        }
        if !grammar.declarations.has_default_precedence {
            lines.push("%no-default-prec".into());
        }
        let (shift_reduce, reduce_reduce) = grammar.declarations.settings.expected.counts();
        let expected = [("%expect", shift_reduce), ("%expect-rr", reduce_reduce)];
        lines.extend(
            expected.iter().filter(|it| it.1 > 0).map(|(name, count)| format!("{name} {count}")),
        );
        lines
    }

    /// The patterns of the terminals that the rules use, each with its terminal's name.
    fn patterns(&self) -> impl Iterator<Item = (&str, &str)> {
        let alphabet = self.grammar.alphabet();
        let patterns = self.grammar.declarations.lexemes.iter().filter(|it| it.is_pattern);
        patterns.filter_map(move |pattern| {
            let terminal = pattern.terminal.filter(|&it| alphabet.contains(it))?;
            Some((self.terminal(terminal), pattern.text.as_str()))
        })
    }

    fn patterns_lines(&self) -> Vec<String> {
        let line = |(name, pattern): (&str, &str)| {
            let escaped = pattern.replace(r"\/", "/").replace('/', r"\/").replace('\n', r"\n");
            format!("%token {name} /{escaped}/")
        };
        self.patterns().map(line).collect()
    }

    /// The lines above the rules in the textbook notation.
    pub fn preamble(&self, has_precedence: bool) -> Vec<String> {
        let mut declarations = self.declarations();
        declarations.retain(|line| has_precedence || line.starts_with("%start"));
        [self.patterns_lines(), declarations].concat()
    }

    fn textbook(&self) -> Vec<String> {
        let mut lines = self.preamble(true);
        lines.push(String::new());
        if let Some(goal) = &self.grammar.declarations.goal_name
            && goal.ends_with('\'')
        {
            lines.retain(|line| !line.starts_with("%start"));
            lines.push(format!("{goal} -> {}", self.nonterminals[self.grammar.start()]));
        }
        let widths = self.grammar.heads().map(|head| self.nonterminals[head].width());
        let column = widths.filter(|&width| width <= WIDTH / 4).max().unwrap_or_default();
        for (head, bodies) in self.bodies_by_head("ε", true) {
            let name = &self.nonterminals[head];
            let start = format!("{name}{} -> ", " ".repeat(column.saturating_sub(name.width())));
            lines.push(alternatives(&start, &bodies));
        }
        lines
    }

    fn yacc(&self) -> Vec<String> {
        let grammar = self.grammar;
        let mut declared = grammar.alphabet();
        grammar.rules.iter().filter_map(|rule| rule.precedence).for_each(|it| declared.insert(it));
        let is_named = |&terminal: &Terminal| {
            terminal != END
                && !grammar.terminals[terminal].is_error
                && is_identifier(self.terminal(terminal))
        };
        let mut lines: Vec<String> = Vec::new();
        for terminal in declared.iter().filter(is_named) {
            let name = self.terminal(terminal);
            let mut spellings =
                grammar.declarations.lexemes.iter().filter(|it| it.terminal == Some(terminal));
            let alias = spellings.find(|it| !it.is_pattern && it.text != name);
            let entry =
                alias.map_or(name.into(), |alias| format!("{name} {}", quoted(&alias.text, '"')));
            match lines.last_mut().filter(|line| line.len() + entry.len() < WIDTH) {
                Some(line) => *line = format!("{line} {entry}"),
                None => lines.push(format!("%token {entry}")),
            }
        }
        let settings = &grammar.declarations.settings;
        lines.extend(settings.is_glr.then(|| "%glr-parser".into()));
        let lr_type = LrType::NAMED[1..].iter().find(|it| it.1 == settings.lr_type);
        lines.extend(lr_type.map(|(name, _)| format!("%define lr.type {name}")));
        lines.extend(self.declarations().into_iter().chain(["%%".into()]));
        let bodies_by_head = self.bodies_by_head("%empty", true).into_iter();
        lines.extend(bodies_by_head.map(|(head, bodies)| {
            alternatives(&format!("{} : ", self.nonterminals[head]), &bodies) + " ;"
        }));
        lines
    }

    fn lalrpop(&self) -> Vec<String> {
        let mut lines = vec!["grammar;\n".to_owned()];
        let entry = |(name, pattern)| format!("    r##\"{pattern}\"## => {name},\n");
        let entries: String = self.patterns().map(entry).collect();
        lines.extend((!entries.is_empty()).then(|| format!("match {{\n{entries}    _,\n}}\n")));
        for (head, bodies) in self.bodies_by_head("", false) {
            let public = if head == self.grammar.start() { "pub " } else { "" };
            lines.push(format!("{public}{}: () = {{", self.nonterminals[head]));
            lines.extend(
                bodies.iter().map(|body| format!("    {},", format!("{body} => ()").trim_start())),
            );
            lines.push("};\n".into());
        }
        lines
    }
}

fn alternatives(start: &str, bodies: &[String]) -> String {
    let line = format!("{start}{}", bodies.join(" | "));
    let separator = format!("\n{}| ", " ".repeat(start.width() - 2));
    if line.width() <= WIDTH { line } else { format!("{start}{}", bodies.join(&separator)) }
}
