//! The symbols of a Yacc file, and the declarations that give them numbers, aliases, precedence and
//! types.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use ublc_source::Diagnostic;
use ublc_source::wording::visible;

use super::ast::YaccDeclaration;
use super::{YaccToken, YaccTokenKind};
use crate::grammar::{END, Nonterminal, Symbol, Terminal};
use crate::read::{Fatal, GrammarReader, associativity_of, code, messages, number};

/// `a`, `'a'` and `"a"` are three symbols. Bison knows a character by its value and a string by its
/// spelling, so `'\x41'` is `'A'`, but `"\x41"` is not `"A"`.
type SymbolKey<'a> = (YaccTokenKind, Cow<'a, str>);

fn key<'a>(token: &YaccToken<'a>) -> SymbolKey<'a> {
    match (token.kind, token.text) {
        (YaccTokenKind::Character, _) => (token.kind, code::unescape(token.inside()).into()),
        (YaccTokenKind::String, _) => (token.kind, token.inside().into()),
        (_, "YYerror") => (YaccTokenKind::Name, "error".into()),
        (_, name) => (YaccTokenKind::Name, name.into()),
    }
}

/// Returns the text that stands for a terminal in a parser's input.
fn spelling(token: &YaccToken) -> String {
    match key(token) {
        (YaccTokenKind::String, text) => code::unescape(&text),
        (_, text) => text.into(),
    }
}

fn is_predefined(name: &str) -> bool {
    matches!(name, "error" | "YYerror" | "YYUNDEF" | "YYEOF")
}

pub struct YaccSymbols<'r, 'a> {
    pub reader: &'r mut GrammarReader<'a>,
    known: FxHashMap<SymbolKey<'a>, Symbol>,
    /// The token that has each number. A character's number is its code.
    numbers: FxHashMap<usize, YaccToken<'a>>,
    /// The number that a declaration gave to each token.
    declared_numbers: FxHashMap<SymbolKey<'a>, usize>,
}

impl<'r, 'a> YaccSymbols<'r, 'a> {
    pub fn new(reader: &'r mut GrammarReader<'a>) -> YaccSymbols<'r, 'a> {
        let known = FxHashMap::from_iter([((YaccTokenKind::Name, "YYEOF".into()), END.into())]);
        YaccSymbols {
            reader,
            known,
            numbers: Default::default(),
            declared_numbers: Default::default(),
        }
    }

    pub fn find(&self, token: &YaccToken) -> Option<Symbol> {
        self.known.get(&key(token)).copied()
    }

    pub fn head(&mut self, token: &YaccToken<'a>) -> Nonterminal {
        if let Some(Symbol::Nonterminal(head)) = self.find(token) {
            return head;
        }
        if is_predefined(token.text) {
            let message = format!("`{}` is one of Bison's tokens, so it has no rule", token.text);
            self.reader.object(Diagnostic::error("not-a-terminal", token.span, message));
        }
        self.check_encoding(token);
        let head = self.reader.draft.add_nonterminal(token.text, false, token.span);
        self.known.insert(key(token), head.into());
        head
    }

    /// Returns the terminal that a token names, and creates it if it is new.
    pub fn terminal(&mut self, token: &YaccToken<'a>) -> Fatal<Terminal> {
        match self.find(token) {
            Some(Symbol::Terminal(terminal)) => return Ok(terminal),
            Some(Symbol::Nonterminal(head)) => {
                let rule = self.reader.draft.nonterminals[head].span;
                return Err(messages::not_a_terminal(token.text, token.span, rule).into());
            }
            None => self.check_encoding(token),
        }
        let (draft, text) = (&mut self.reader.draft, spelling(token));
        let terminal = draft.add_terminal(&visible(&text), token.text, token.span);
        draft.terminals[terminal].is_error = token.kind == YaccTokenKind::Name && text == "error";
        draft.add_lexeme(terminal, &text, false);
        if visible(&text) != text {
            draft.add_lexeme(terminal, &visible(&text), false);
        }
        self.known.insert(key(token), terminal.into());
        if let (YaccTokenKind::Character, &[byte]) = (token.kind, text.as_bytes()) {
            self.assign_number(token, byte.into());
        }
        Ok(terminal)
    }

    /// Bytes that are not UTF-8 have all become one character, so two such names could be confused.
    fn check_encoding(&mut self, token: &YaccToken) {
        if token.text.contains(char::REPLACEMENT_CHARACTER) {
            let error = Diagnostic::error("not-utf8", token.span, "this symbol is not UTF-8");
            self.reader.diagnostics.push(error.help("save the file as UTF-8"));
        }
    }

    /// Returns a symbol of a rule's body.
    pub fn symbol(&mut self, token: &YaccToken<'a>) -> Fatal<Symbol> {
        if let Some(symbol) = self.find(token) {
            return Ok(symbol);
        }
        if token.kind == YaccTokenKind::Name && !is_predefined(token.text) {
            let GrammarReader { draft, diagnostics, .. } = &mut *self.reader;
            let terminals = draft.terminals.iter().map(|it| it.name.as_str());
            let known = draft.nonterminals.iter().map(|it| it.name.as_str()).chain(terminals);
            diagnostics.push(messages::undefined(token.text, token.span, known, diagnostics.len()));
        }
        Ok(self.terminal(token)?.into())
    }

    pub fn declare(&mut self, declarations: &[YaccDeclaration<'a>]) -> Fatal {
        let named = |names: &'static [&str]| {
            declarations.iter().filter(|it| names.contains(&it.directive.text))
        };
        for token in named(&["%nterm"]).flat_map(|it| &it.arguments) {
            if token.kind == YaccTokenKind::Name {
                self.head(token);
            }
        }
        // An alias may be used before it is declared, so `%token` is read first.
        let mut aliased = FxHashSet::default();
        for YaccDeclaration { arguments, .. } in named(&["%token", "%term"]) {
            // Each token has a name, an optional number and an optional alias.
            let mut latest = None;
            for (index, token) in arguments.iter().enumerate().filter(|it| it.1.is_symbol()) {
                match (token.kind, latest.take()) {
                    // Bison ignores a second alias for a token, and a second token for an alias.
                    (YaccTokenKind::String, Some(terminal)) => {
                        if self.find(token).is_none() && aliased.insert(terminal) {
                            self.add_alias(terminal, token);
                        }
                    }
                    _ => latest = Some(self.numbered(token, arguments.get(index + 1))?),
                }
            }
        }
        for declaration @ YaccDeclaration { arguments, .. } in declarations {
            let Some(associativity) = associativity_of(declaration.directive.text) else {
                continue;
            };
            let members = arguments.iter().enumerate().filter(|it| it.1.is_symbol());
            let members = members.map(|(index, token)| {
                Ok((self.numbered(token, arguments.get(index + 1))?, token.span))
            });
            let members = members.collect::<Fatal<Vec<_>>>()?;
            self.reader.declare_level(associativity, &members);
        }
        Ok(())
    }

    fn add_alias(&mut self, terminal: Terminal, alias: &YaccToken<'a>) {
        self.check_encoding(alias);
        self.known.insert(key(alias), terminal.into());
        if terminal != END {
            self.reader.draft.add_lexeme(terminal, &spelling(alias), false);
        }
    }

    /// Declares a token, whose number may come `next`. The token with number 0 is the end marker.
    fn numbered(&mut self, token: &YaccToken<'a>, next: Option<&YaccToken>) -> Fatal<Terminal> {
        let Some(value) = next.and_then(|it| number(it.text)) else { return self.terminal(token) };
        if value == 0 && token.kind == YaccTokenKind::Name && self.find(token).is_none() {
            self.known.insert(key(token), END.into());
        }
        let terminal = self.terminal(token)?;
        self.assign_number(token, value);
        Ok(terminal)
    }

    fn assign_number(&mut self, token: &YaccToken<'a>, value: usize) {
        let error = |message: String| Diagnostic::error("token-number", token.span, message);
        if let Some(first) = self.declared_numbers.insert(key(token), value) {
            if first != value {
                self.reader.object(error(format!("{} already has the number {first}", token.text)));
            }
        } else if let Some(other) = self.numbers.insert(value, *token) {
            let message = format!("{} and {} both have the number {value}", other.text, token.text);
            self.reader.object(error(message).related(other.span, "the other token"));
        }
    }

    /// Returns the symbols that have a type. Call it after all the rules have been read.
    pub fn typed(&mut self, declarations: &[YaccDeclaration<'a>]) -> FxHashSet<Symbol> {
        let mut places = FxHashMap::default();
        for YaccDeclaration { directive, arguments } in declarations {
            if matches!(directive.text, "%printer" | "%destructor") {
                continue;
            }
            let after_tag = arguments.iter().skip_while(|it| it.kind != YaccTokenKind::Tag);
            let is_alias = |token: &YaccToken| {
                token.kind == YaccTokenKind::String && matches!(directive.text, "%token" | "%term")
            };
            for token in after_tag.filter(|it| it.is_symbol() && !is_alias(it)) {
                if let Some(first) = self.find(token).and_then(|it| places.insert(it, token.span)) {
                    let message = format!("`{}` already has a type", token.text);
                    let error = Diagnostic::error("second-type", token.span, message);
                    self.reader.object(error.related(first, "declared here"));
                }
            }
        }
        places.into_keys().collect()
    }
}
