//! Writes a grammar in any of the three notations, so that it reads back in.

use std::collections::BTreeMap;

use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use super::draft::Names;
use super::grammar::{END, Grammar, Lexeme, Nonterminal, Notation, Rule, Symbol, Terminal};
use super::read::textbook::is_plain_symbol;

/// Alternatives that would make a longer line get one each.
const WIDTH: usize = 80;

pub fn print(grammar: &Grammar, notation: Notation) -> String {
    let printer = Printer::new(grammar, notation);
    let lines = match notation {
        Notation::Textbook => printer.textbook(),
        Notation::Yacc => printer.yacc(),
        Notation::Lalrpop => printer.lalrpop(),
    };
    lines.join("\n").trim_matches('\n').to_owned() + "\n"
}

pub struct Printer<'a> {
    grammar: &'a Grammar,
    terminals: IndexVec<Terminal, String>,
    nonterminals: IndexVec<Nonterminal, String>,
}

impl<'a> Printer<'a> {
    pub fn new(grammar: &'a Grammar, notation: Notation) -> Printer<'a> {
        let is_legal = |name: &str| match notation {
            Notation::Textbook => is_plain_symbol(name) && !name.starts_with('%'),
            Notation::Yacc => is_identifier(name) && name != "error",
            Notation::Lalrpop => {
                let keywords =
                    "use grammar extern enum type match else pub if mut where for in dyn _";
                is_identifier(name) && !keywords.split(' ').any(|keyword| keyword == name)
            }
        };
        let mut names: Names = grammar.draft().names();
        let nonterminals: IndexVec<Nonterminal, String> = (grammar.nonterminals.iter())
            .map(|it| {
                if is_legal(&it.name) {
                    it.name.clone()
                } else {
                    names.numbered(&identifier(&it.name))
                }
            })
            .collect();

        let heads: FxHashSet<&String> = nonterminals.iter().collect();
        let mut seen = FxHashSet::default();
        let terminals = grammar.terminals.iter_enumerated().map(|(id, info)| {
            // Yacc's `a` and `'a'` would become one.
            let name = if id == END || !info.name.is_empty() && seen.insert(&info.name) {
                &info.name
            } else {
                &info.written
            };
            let is_bare = is_legal(name) && !heads.contains(name);
            let is_one_case = !name.contains(char::is_uppercase)
                || name.len() > 1 && !name.contains(char::is_lowercase);
            let is_character =
                name.len() == 1 || info.written.starts_with("'\\") && name.starts_with('\\');
            match notation {
                Notation::Yacc if id == END => "YYEOF".into(),
                Notation::Yacc if info.is_error => "error".into(),
                Notation::Lalrpop if info.is_error => "!".into(),
                Notation::Textbook if is_bare && is_one_case => name.clone(),
                Notation::Textbook => quoted(name, '\''),
                Notation::Yacc
                    if is_bare
                        && !info.written.starts_with('"')
                        && (name.len() > 1 || *name == info.written) =>
                {
                    name.clone()
                }
                Notation::Yacc if is_character && name.len() > 1 => info.written.clone(),
                Notation::Yacc if is_character => quoted(name, '\''),
                Notation::Yacc | Notation::Lalrpop => quoted(name, '"'),
            }
        });
        Printer { grammar, terminals: terminals.collect(), nonterminals }
    }

    pub fn terminal(&self, terminal: Terminal) -> &str {
        &self.terminals[terminal]
    }

    fn body(&self, rule: &Rule, empty: &str, has_precedence: bool) -> String {
        let name = |symbol: &Symbol| match *symbol {
            Symbol::Terminal(terminal) => self.terminal(terminal),
            Symbol::Nonterminal(nonterminal) => &self.nonterminals[nonterminal],
        };
        let mut words: Vec<&str> = rule.body.iter().map(name).collect();
        words.extend(rule.body.is_empty().then_some(empty));
        if let Some(terminal) = rule.precedence.filter(|_| has_precedence) {
            words.extend(["%prec", self.terminal(terminal)]);
        }
        words.join(" ")
    }

    fn groups(&self, empty: &str, has_precedence: bool) -> Vec<(Nonterminal, Vec<String>)> {
        let bodies = |head| {
            let rules = self.grammar.rules_of(head).iter().map(|&rule| &self.grammar.rules[rule]);
            rules.map(|rule| self.body(rule, empty, has_precedence)).collect()
        };
        self.grammar.heads().map(|head| (head, bodies(head))).collect()
    }

    /// The lines that Yacc and the textbook notation share.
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

    fn declarations(&self) -> Vec<String> {
        let (grammar, mut lines) = (self.grammar, self.levels(|_| true));
        if grammar.heads().next() != Some(grammar.start()) {
            lines.push(format!("%start {}", self.nonterminals[grammar.start()]));
        }
        lines.extend(
            (!grammar.declarations.has_default_precedence).then(|| "%no-default-prec".into()),
        );
        let expected = [
            ("%expect", grammar.declarations.expected_shift_reduce),
            ("%expect-rr", grammar.declarations.expected_reduce_reduce),
        ];
        lines.extend(
            expected.iter().filter(|it| it.1 > 0).map(|(name, count)| format!("{name} {count}")),
        );
        lines
    }

    /// The lexemes of the terminals that the rules use.
    fn lexemes(&self) -> impl Iterator<Item = (Terminal, &Lexeme)> {
        let alphabet = self.grammar.alphabet();
        let lexemes = self.grammar.declarations.lexemes.iter();
        lexemes.filter_map(move |it| Some((it.terminal.filter(|&it| alphabet.contains(it))?, it)))
    }

    fn textbook(&self) -> Vec<String> {
        let patterns = self.lexemes().filter(|(_, lexeme)| lexeme.is_pattern);
        let mut lines: Vec<String> = patterns
            .map(|(terminal, it)| {
                format!(
                    "%token {} /{}/",
                    self.terminal(terminal),
                    it.text.replace(r"\/", "/").replace('/', r"\/").replace('\n', r"\n")
                )
            })
            .chain(self.declarations())
            .chain([String::new()])
            .collect();
        let widths = self.grammar.heads().map(|head| self.nonterminals[head].width());
        let column = widths.filter(|&width| width <= WIDTH / 4).max().unwrap_or_default();
        for (head, bodies) in self.groups("ε", true) {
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
        lines.extend(self.declarations().into_iter().chain(["%%".into()]));
        let groups = self.groups("%empty", true).into_iter();
        lines.extend(groups.map(|(head, bodies)| {
            alternatives(&format!("{} : ", self.nonterminals[head]), &bodies) + " ;"
        }));
        lines
    }

    fn lalrpop(&self) -> Vec<String> {
        let mut lines = vec!["grammar;\n".to_owned()];
        let patterns = self.lexemes().filter(|(_, lexeme)| lexeme.is_pattern);
        let entries: String = patterns
            .map(|(terminal, it)| {
                format!("    r##\"{}\"## => {},\n", it.text, self.terminal(terminal))
            })
            .collect();
        lines.extend((!entries.is_empty()).then(|| format!("match {{\n{entries}    _,\n}}\n")));
        for (head, bodies) in self.groups("", false) {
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

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// A name that every notation takes: `Comma<Expr>+` becomes `Comma_Expr_list`.
fn identifier(name: &str) -> String {
    let spelt = name.replace('\'', " prime ").replace('+', " list ").replace("$@", "action");
    let words: Vec<&str> =
        spelt.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let joined = words.join("_");
    if is_identifier(&joined) { joined } else { format!("N{joined}") }
}

fn quoted(text: &str, quote: char) -> String {
    let escaped = |it: char| match it {
        _ if it == quote || it == '\\' || it.is_control() => it.escape_default().to_string(),
        _ => it.into(),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}
