//! A mutable grammar, which a reader or a transformation builds. `finish` augments it with `S' → S`
//! and returns a [`Grammar`].

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::Span;

use super::settings::GeneratorSettings;
use super::*;

#[derive(Clone, Debug)]
pub struct GrammarDraft {
    pub terminals: IndexVec<Terminal, TerminalInfo>,
    pub nonterminals: IndexVec<Nonterminal, NonterminalInfo>,
    /// The rules, without `S' → S`.
    pub rules: Vec<Rule>,
    pub start: Nonterminal,
    pub declarations: Declarations,
}

impl Grammar {
    /// Returns a copy that can be changed.
    pub fn draft(&self) -> GrammarDraft {
        GrammarDraft {
            terminals: self.terminals.clone(),
            nonterminals: self.nonterminals.clone(),
            rules: self.rules.raw[1..].to_vec(),
            start: self.start(),
            declarations: self.declarations.clone(),
        }
    }

    /// Returns a copy with another start symbol.
    pub fn starting_at(&self, start: Nonterminal) -> Grammar {
        GrammarDraft { start, ..self.draft() }.finish()
    }
}

impl GrammarDraft {
    /// Creates a draft that has only `$` and `S'`. Messages about them point to `span`.
    pub fn new(notation: Notation, span: Span) -> GrammarDraft {
        let declarations = Declarations {
            notation,
            lexemes: Vec::new(),
            usual_patterns: Vec::new(),
            goal_name: None,
            is_from_ebnf: false,
            skips_white_space: true,
            settings: GeneratorSettings::default(),
            has_default_precedence: true,
            entries: Vec::new(),
            scheme: None,
        };
        let (terminals, nonterminals, rules) = Default::default();
        let mut draft = GrammarDraft { terminals, nonterminals, rules, start: GOAL, declarations };
        draft.add_terminal("$", "$", span);
        draft.add_nonterminal("", true, span);
        draft
    }

    pub fn add_terminal(&mut self, name: &str, written: &str, span: Span) -> Terminal {
        self.terminals.push(TerminalInfo {
            name: name.into(),
            written: written.into(),
            precedence: None,
            precedence_span: None,
            is_error: false,
            span,
        })
    }

    pub fn add_nonterminal(&mut self, name: &str, is_generated: bool, span: Span) -> Nonterminal {
        self.nonterminals.push(NonterminalInfo { name: name.into(), is_generated, span })
    }

    pub fn add_lexeme(&mut self, terminal: Terminal, text: &str, is_pattern: bool) {
        let lexeme =
            TokenDefinition { terminal: Some(terminal), text: text.into(), is_pattern, rank: 0 };
        self.declarations.lexemes.push(lexeme);
    }

    /// Returns the names that are in use, so that the caller can generate new ones.
    pub fn names(&self) -> NameSupply {
        let terminals = self.terminals.iter().map(|terminal| terminal.name.clone());
        let nonterminals = self.nonterminals.iter().skip(1).map(|it| it.name.clone());
        NameSupply(
            terminals.chain(nonterminals).chain(self.declarations.goal_name.clone()).collect(),
        )
    }

    pub fn drop_precedence(&mut self) {
        self.terminals.iter_mut().for_each(|terminal| terminal.precedence = None);
        self.rules.iter_mut().for_each(|rule| rule.precedence = None);
    }

    pub fn finish(mut self) -> Grammar {
        let start = self.nonterminals[self.start].clone();
        let written = self.declarations.goal_name.clone();
        self.nonterminals[GOAL].name = written.unwrap_or_else(|| self.names().primed(&start.name));
        let goal =
            Rule { head: GOAL, body: vec![self.start.into()], precedence: None, span: start.span };
        let distinct_names = self.distinct_names();
        let rules: IndexVec<RuleId, Rule> = [goal].into_iter().chain(self.rules).collect();
        let mut rules_of = index_vec![Vec::new(); self.nonterminals.len()];
        let mut uses_of = index_vec![Vec::new(); self.nonterminals.len()];
        for (id, rule) in rules.iter_enumerated() {
            rules_of[rule.head].push(id);
            for (dot, symbol) in rule.body.iter().enumerate() {
                symbol.nonterminal().inspect(|&used| uses_of[used].push(Item::new(id, dot)));
            }
        }
        let GrammarDraft { terminals, nonterminals, declarations, .. } = self;
        Grammar { terminals, nonterminals, rules, declarations, rules_of, uses_of, distinct_names }
    }

    /// A terminal keeps its quotes if it would look like another symbol, or would be invisible.
    fn distinct_names(&self) -> IndexVec<Terminal, String> {
        let mut bearers: FxHashMap<&str, usize> = FxHashMap::default();
        let terminals = self.terminals.iter().map(|terminal| &terminal.name);
        for name in terminals.chain(self.nonterminals.iter().map(|it| &it.name)) {
            *bearers.entry(name).or_default() += 1;
        }
        let name = |(id, terminal): (Terminal, &TerminalInfo)| {
            let name = &terminal.name;
            let is_visible = !name.is_empty() && name.trim() == name && name != "ε";
            match &terminal.written {
                _ if id == END || is_visible && bearers[name.as_str()] == 1 => name.clone(),
                written if written == "$" => "'$'".into(),
                written => written.clone(),
            }
        };
        self.terminals.iter_enumerated().map(name).collect()
    }
}

#[derive(Default)]
pub struct NameSupply(FxHashSet<String>);

impl NameSupply {
    /// Reserves and returns the first unused name of `E'`, `E''`, `E'''`, `E'4`, `E'5`…
    pub fn primed(&mut self, stem: &str) -> String {
        let marks = |count| if count <= 3 { "'".repeat(count) } else { format!("'{count}") };
        self.first_free((1..).map(|count| format!("{stem}{}", marks(count))))
    }

    /// Reserves and returns the first unused name of `E`, `E1`, `E2`…
    pub fn numbered(&mut self, stem: &str) -> String {
        self.first_free([stem.into()].into_iter().chain((1..).map(|n| format!("{stem}{n}"))))
    }

    /// Reserves and returns the first unused name. There must be one.
    pub fn first_free(&mut self, mut names: impl Iterator<Item = String>) -> String {
        names.find(|name| self.0.insert(name.clone())).expect("the names never run out")
    }
}
