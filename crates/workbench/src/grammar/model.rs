//! A context-free grammar: its symbols, rules, items and precedence.
//!
//! The grammar is augmented, so rule 0 is `S' → S`. A symbol keeps its index in every grammar that
//! is made from this one, even when no rule uses the symbol any more.

use std::sync::Arc;

use index_vec::IndexVec;
use ublc_source::Span;

use super::actions::Scheme;
use super::settings::GeneratorSettings;
use super::terminal_set::TerminalSet;

index_vec::define_index_type! { pub struct Terminal = u32; }
index_vec::define_index_type! { pub struct Nonterminal = u32; }
index_vec::define_index_type! { pub struct RuleId = u32; }

/// The end marker, `$`.
pub const END: Terminal = Terminal::from_raw_unchecked(0);
/// The augmented start symbol `S'`, and its only rule.
pub const GOAL: Nonterminal = Nonterminal::from_raw_unchecked(0);
pub const GOAL_RULE: RuleId = RuleId::from_raw_unchecked(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Terminal(Terminal),
    Nonterminal(Nonterminal),
}

impl Symbol {
    pub fn terminal(self) -> Option<Terminal> {
        if let Symbol::Terminal(terminal) = self { Some(terminal) } else { None }
    }

    pub fn nonterminal(self) -> Option<Nonterminal> {
        if let Symbol::Nonterminal(nonterminal) = self { Some(nonterminal) } else { None }
    }
}

impl From<Terminal> for Symbol {
    fn from(terminal: Terminal) -> Symbol {
        Symbol::Terminal(terminal)
    }
}

impl From<Nonterminal> for Symbol {
    fn from(nonterminal: Nonterminal) -> Symbol {
        Symbol::Nonterminal(nonterminal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Textbook,
    Yacc,
    Lalrpop,
}

/// Decides a conflict between a rule and a token that have the same precedence level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Associativity {
    Left,
    Right,
    /// The input is rejected.
    Nonassociative,
    /// The conflict is not resolved.
    Unstated,
}

impl Associativity {
    pub fn directive(self) -> &'static str {
        match self {
            Associativity::Left => "%left",
            Associativity::Right => "%right",
            Associativity::Nonassociative => "%nonassoc",
            Associativity::Unstated => "%precedence",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precedence {
    /// A higher level binds tighter. Only the order of the levels matters.
    pub level: usize,
    pub associativity: Associativity,
}

#[derive(Clone, Debug)]
pub struct TerminalInfo {
    /// The name without quotes.
    pub name: String,
    /// The name as it is written in the source. It is shown if another symbol has the same `name`.
    pub written: String,
    pub precedence: Option<Precedence>,
    /// The terminal's place in a line such as `%left + -`.
    pub precedence_span: Option<Span>,
    /// Whether this is Yacc's `error` or LALRPOP's `!`. These never occur in an input.
    pub is_error: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct NonterminalInfo {
    pub name: String,
    /// Whether a reader generated this nonterminal, for a macro or an action.
    pub is_generated: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub head: Nonterminal,
    pub body: Vec<Symbol>,
    /// The terminal after `%prec`.
    pub precedence: Option<Terminal>,
    /// The span of the alternative in the source.
    pub span: Span,
}

/// A spelling or a pattern that the scanner recognises.
#[derive(Clone, Debug)]
pub struct TokenDefinition {
    /// `None` for text that is skipped.
    pub terminal: Option<Terminal>,
    pub text: String,
    pub is_pattern: bool,
    /// If two matches have the same length, the lower rank wins. If the ranks are equal too, a
    /// spelling wins over a pattern.
    pub rank: usize,
}

/// Everything in a grammar file other than the rules.
#[derive(Clone, Debug)]
pub struct Declarations {
    pub notation: Notation,
    pub lexemes: Vec<TokenDefinition>,
    /// The patterns of a definition's `id`, `num` and the like. The scanner uses them only for an
    /// input that is not made of the terminals' own spellings.
    pub usual_patterns: Vec<TokenDefinition>,
    /// Whether the scanner skips white space that no lexeme matches. LALRPOP's own lexer does not.
    pub skips_white_space: bool,
    /// The head of rule 0, if the file has that rule itself.
    pub goal_name: Option<String>,
    /// Whether some rules are helpers that stand for parts of EBNF.
    pub is_from_ebnf: bool,
    pub settings: GeneratorSettings,
    /// Whether a rule with no `%prec` has the precedence of its last terminal.
    pub has_default_precedence: bool,
    /// The `pub` nonterminals of a LALRPOP file, or those that Yacc's `%start` lines name. Each of
    /// them can be the start symbol.
    pub entries: Vec<Nonterminal>,
    /// The actions of a `.lalrpop` file. A transformation does not update them.
    pub scheme: Option<Arc<Scheme>>,
}

/// An LR(0) item: a rule with a dot before the symbol at index `dot`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub rule: RuleId,
    pub dot: u32,
}

impl Item {
    pub fn new(rule: RuleId, dot: usize) -> Item {
        Item { rule, dot: dot as u32 }
    }

    pub fn advanced(self) -> Item {
        Item { dot: self.dot + 1, ..self }
    }

    pub fn retreated(self) -> Item {
        Item { dot: self.dot - 1, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Grammar {
    pub terminals: IndexVec<Terminal, TerminalInfo>,
    pub nonterminals: IndexVec<Nonterminal, NonterminalInfo>,
    pub rules: IndexVec<RuleId, Rule>,
    pub declarations: Declarations,
    pub(super) rules_of: IndexVec<Nonterminal, Vec<RuleId>>,
    pub(super) uses_of: IndexVec<Nonterminal, Vec<Item>>,
    /// A name for each terminal that no other symbol has.
    pub(super) distinct_names: IndexVec<Terminal, String>,
}

impl Grammar {
    pub fn start(&self) -> Nonterminal {
        self.rules[GOAL_RULE].body[0].nonterminal().expect("S' derives the start symbol")
    }

    pub fn rules_of(&self, head: Nonterminal) -> &[RuleId] {
        &self.rules_of[head]
    }

    /// The items whose dot stands before a nonterminal.
    pub fn uses_of(&self, nonterminal: Nonterminal) -> &[Item] {
        &self.uses_of[nonterminal]
    }

    /// Every rule but `S' → S`.
    pub fn own_rules(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules.iter_enumerated().skip(1)
    }

    /// Returns the nonterminals that have rules, in the order of their first rules, without `S'`.
    pub fn heads(&self) -> impl Iterator<Item = Nonterminal> {
        let firsts = self.own_rules().filter(|&(id, rule)| self.rules_of[rule.head][0] == id);
        firsts.map(|(_, rule)| rule.head)
    }

    /// Like [`heads`](Self::heads), but starts with `S'` if the file has its rule.
    pub fn written_heads(&self) -> impl Iterator<Item = Nonterminal> {
        self.declarations.goal_name.iter().map(|_| GOAL).chain(self.heads())
    }

    pub fn move_spans(&mut self, moved: &dyn Fn(Span) -> Span) {
        let terminals = self.terminals.iter_mut();
        let terminals =
            terminals.flat_map(|it| it.precedence_span.iter_mut().chain([&mut it.span]));
        let expected = &mut self.declarations.settings.expected;
        let counts = expected.shift_reduce.iter_mut().chain(&mut expected.reduce_reduce);
        let terminals = terminals.chain(counts.map(|it| &mut it.span));
        let nonterminals = self.nonterminals.iter_mut().map(|it| &mut it.span);
        let rules = self.rules.iter_mut().map(|it| &mut it.span);
        terminals.chain(nonterminals).chain(rules).for_each(|span| *span = moved(*span));
    }

    /// Returns the terminals that occur in some rule, and the end marker.
    pub fn alphabet(&self) -> TerminalSet {
        let mut set = self.no_terminals();
        let symbols = self.rules.iter().flat_map(|rule| &rule.body);
        symbols.filter_map(|symbol| symbol.terminal()).chain([END]).for_each(|it| set.insert(it));
        set
    }

    pub fn symbol_count(&self) -> usize {
        self.terminals.len() + self.nonterminals.len()
    }

    /// Numbers the symbols in their sorted order, so that a table by symbol can be a list.
    pub fn symbol_index(&self, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Terminal(terminal) => terminal.index(),
            Symbol::Nonterminal(nonterminal) => self.terminals.len() + nonterminal.index(),
        }
    }

    pub fn no_terminals(&self) -> TerminalSet {
        TerminalSet::new(self.terminals.len())
    }

    /// A table with an entry for each nonterminal.
    pub fn by_nonterminal<T: Clone>(&self, value: T) -> IndexVec<Nonterminal, T> {
        index_vec::index_vec![value; self.nonterminals.len()]
    }

    /// Every item whose dot stands before a symbol, with that symbol.
    pub fn occurrences(&self) -> impl Iterator<Item = (Item, Symbol)> {
        self.rules.iter_enumerated().flat_map(|(id, rule)| {
            rule.body.iter().enumerate().map(move |(dot, &symbol)| (Item::new(id, dot), symbol))
        })
    }

    pub fn head(&self, item: Item) -> Nonterminal {
        self.rules[item.rule].head
    }

    pub fn before_dot(&self, item: Item) -> &[Symbol] {
        &self.rules[item.rule].body[..item.dot as usize]
    }

    pub fn after_dot(&self, item: Item) -> &[Symbol] {
        &self.rules[item.rule].body[item.dot as usize..]
    }

    pub fn next(&self, item: Item) -> Option<Symbol> {
        self.after_dot(item).first().copied()
    }

    pub fn completed(&self, rule: RuleId) -> Item {
        Item::new(rule, self.rules[rule].body.len())
    }

    /// Returns the terminal that gives a rule its precedence: the `%prec` terminal, or else the
    /// last terminal of the body.
    pub fn precedence_terminal(&self, rule: RuleId) -> Option<Terminal> {
        let rule = &self.rules[rule];
        let last = || rule.body.iter().rev().find_map(|symbol| symbol.terminal());
        rule.precedence.or_else(|| last().filter(|_| self.declarations.has_default_precedence))
    }

    pub fn precedence(&self, rule: RuleId) -> Option<Precedence> {
        self.terminals[self.precedence_terminal(rule)?].precedence
    }

    pub fn has_precedence(&self) -> bool {
        self.terminals.iter().any(|terminal| terminal.precedence.is_some())
    }

    pub fn name(&self, symbol: impl Into<Symbol>) -> &str {
        match symbol.into() {
            Symbol::Terminal(terminal) => &self.distinct_names[terminal],
            Symbol::Nonterminal(nonterminal) => &self.nonterminals[nonterminal].name,
        }
    }

    pub fn names(&self, symbols: impl IntoIterator<Item = impl Into<Symbol>>) -> Vec<&str> {
        symbols.into_iter().map(|symbol| self.name(symbol)).collect()
    }

    /// The names with spaces between them, or `ε` for none.
    pub fn spell(&self, symbols: &[impl Into<Symbol> + Copy]) -> String {
        if symbols.is_empty() { "ε".into() } else { self.names(symbols.iter().copied()).join(" ") }
    }

    /// `E → E + T`.
    pub fn spell_rule(&self, rule: RuleId) -> String {
        format!("{} → {}", self.name(self.rules[rule].head), self.spell(&self.rules[rule].body))
    }

    /// `E → E • + T`.
    pub fn spell_item(&self, item: Item) -> String {
        let mut names = self.names(self.rules[item.rule].body.iter().copied());
        names.insert(item.dot as usize, "•");
        format!("{} → {}", self.name(self.head(item)), names.join(" "))
    }
}
