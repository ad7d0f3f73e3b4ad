//! Expands macros, groups and repetitions into plain rules.
//!
//! As in LALRPOP, two uses share a nonterminal exactly when they have the same spelling, including
//! their bindings. This matters because two nonterminals for the same strings can cause a conflict.

use std::collections::VecDeque;

use regex_automata::meta::Regex;
use rustc_hash::FxHashMap;
use ublc_source::{Diagnostic, Span};
use unicode_ident::is_xid_continue;

use super::ast::{self, Condition, LalrpopDefinition, LalrpopSymbolKind};
use super::terminals::LalrpopTerminals;
use super::{LalrpopToken, LalrpopTokenKind, too_large};
use crate::grammar::actions::{ActionForm, DeclaredType, Scheme, SemanticAction, SymbolMark};
use crate::grammar::{END, Nonterminal, Rule, Symbol};
use crate::limits::Limits;
use crate::read::{Fatal, GrammarReader, code, messages};

/// A symbol, and how it was spelt.
#[derive(Clone)]
struct Expanded {
    symbol: Symbol,
    spelling: String,
}

/// What each parameter of a macro stands for.
type MacroArguments<'a> = Vec<(&'a str, Expanded)>;

struct Expander<'r, 'a> {
    reader: &'r mut GrammarReader<'a>,
    terminals: &'r mut LalrpopTerminals<'a>,
    macros: FxHashMap<&'r str, &'r LalrpopDefinition<'a>>,
    known: FxHashMap<String, Nonterminal>,
    waiting: VecDeque<(Nonterminal, &'r LalrpopDefinition<'a>, MacroArguments<'a>)>,
    inlined: Vec<Nonterminal>,
    scheme: Scheme,
    limits: &'r Limits<'r>,
    /// The total length of the generated names. It is limited, because a recursive macro with
    /// growing arguments generates longer and longer names.
    name_bytes: usize,
}

/// Adds the rules to the draft. Returns the rules with their actions, and the nonterminals to
/// inline.
pub fn expand<'r, 'a>(
    reader: &'r mut GrammarReader<'a>,
    terminals: &'r mut LalrpopTerminals<'a>,
    definitions: &'r [LalrpopDefinition<'a>],
    limits: &'r Limits<'r>,
) -> Fatal<(Scheme, Vec<Nonterminal>)> {
    let (macros, known, waiting, inlined, scheme, name_bytes) = Default::default();
    let mut expander =
        Expander { reader, terminals, macros, known, waiting, inlined, scheme, limits, name_bytes };
    let mut places: FxHashMap<&str, Span> = FxHashMap::default();
    for definition in definitions {
        let LalrpopDefinition { name, span, .. } = definition;
        if let Some(first) = places.insert(name, *span) {
            return Err(messages::defined_twice(name, *span, first).into());
        }
        if definition.parameters.is_empty() {
            expander.instance(name, definition, Vec::new())?;
        } else {
            expander.macros.insert(name, definition);
        }
    }
    while let Some((head, definition, arguments)) = expander.waiting.pop_front() {
        for alternative in &definition.alternatives {
            if alternative.condition.map_or(Ok(true), |condition| holds(&condition, &arguments))? {
                let body = expander.symbols(&alternative.symbols, &arguments)?;
                let body = body.iter().map(|it| it.symbol).collect();
                let action = action(&alternative.symbols, alternative.action);
                expander.add_rule(head, body, action, alternative.span);
            }
        }
    }
    let Expander { reader, mut scheme, inlined, .. } = expander;
    scheme.rules.sort_by_key(|(rule, _)| rule.head);
    reader.draft.rules = scheme.rules.iter().map(|(rule, _)| rule.clone()).collect();
    Ok((scheme, inlined))
}

fn action(symbols: &[ast::LalrpopSymbol], written: Option<LalrpopToken>) -> SemanticAction {
    let mark = |&ast::LalrpopSymbol { ref form, span }| match form {
        LalrpopSymbolKind::Chosen(binding, _) => {
            SymbolMark { span, is_chosen: true, binding: binding.map(|it| it.span) }
        }
        _ => SymbolMark { span, is_chosen: false, binding: None },
    };
    let code = written.map(|it| Span { start: it.span.start + "=>".len() as u32, ..it.span });
    SemanticAction::Written { code, marks: symbols.iter().map(mark).collect() }
}

impl<'r, 'a> Expander<'r, 'a> {
    /// The nonterminal of that name, and whether it is new.
    fn nonterminal(
        &mut self,
        name: &str,
        span: Span,
        is_inline: bool,
    ) -> Fatal<(Nonterminal, bool)> {
        let draft = &mut self.reader.draft;
        if let Some(&known) = self.known.get(name) {
            return Ok((known, false));
        }
        self.name_bytes += name.len();
        let rules = self.scheme.rules.len();
        let allowed = self.limits.allow_rules("expanding the macros", rules, self.name_bytes);
        allowed.map_err(|exceeded| too_large(span, &exceeded))?;
        let nonterminal = draft.add_nonterminal(name, true, span);
        self.known.insert(name.into(), nonterminal);
        self.inlined.extend(is_inline.then_some(nonterminal));
        Ok((nonterminal, true))
    }

    fn instance(
        &mut self,
        name: &str,
        definition: &'r LalrpopDefinition<'a>,
        arguments: MacroArguments<'a>,
    ) -> Fatal<Nonterminal> {
        let is_inline = ast::find(&definition.attributes, "inline").is_some();
        let (head, is_new) = self.nonterminal(name, definition.span, is_inline)?;
        if is_new {
            let draft = &mut self.reader.draft;
            draft.nonterminals[head].is_generated =
                definition.is_generated || !arguments.is_empty();
            draft.declarations.entries.extend(definition.is_public.then_some(head));
            if let Some(span) = definition.ty {
                let mut words = self.reader.text[span.range()].split(|it| !is_xid_continue(it));
                let is_generic = words.any(|word| arguments.iter().any(|it| it.0 == word));
                let declared =
                    if is_generic { DeclaredType::Generic } else { DeclaredType::Written(span) };
                self.scheme.types.insert(head, declared);
            }
            self.waiting.push_back((head, definition, arguments));
        }
        Ok(head)
    }

    /// Returns the generated nonterminal for a group, a repetition or a location.
    fn helper(
        &mut self,
        name: &str,
        span: Span,
        is_inline: bool,
        rules: impl FnOnce(Symbol) -> Vec<(Vec<Symbol>, SemanticAction)>,
    ) -> Fatal<Symbol> {
        let (head, is_new) = self.nonterminal(name, span, is_inline)?;
        if is_new {
            for (body, action) in rules(head.into()) {
                self.add_rule(head, body, action, span);
            }
        }
        Ok(head.into())
    }

    fn add_rule(
        &mut self,
        head: Nonterminal,
        body: Vec<Symbol>,
        action: SemanticAction,
        span: Span,
    ) {
        self.scheme.rules.push((Rule { head, body, precedence: None, span }, action));
    }

    fn symbols(
        &mut self,
        symbols: &[ast::LalrpopSymbol<'a>],
        arguments: &MacroArguments,
    ) -> Fatal<Vec<Expanded>> {
        symbols.iter().map(|symbol| self.symbol(symbol, arguments)).collect()
    }

    fn symbol(
        &mut self,
        written: &ast::LalrpopSymbol<'a>,
        arguments: &MacroArguments,
    ) -> Fatal<Expanded> {
        let span = written.span;
        let spell = |parts: &[Expanded], separator| {
            parts.iter().map(|part| part.spelling.as_str()).collect::<Vec<_>>().join(separator)
        };
        let (symbol, spelling) = match &written.form {
            LalrpopSymbolKind::Name(name) => {
                match arguments.iter().find(|argument| argument.0 == name) {
                    Some((_, argument)) => return Ok(argument.clone()),
                    None => (self.named(name, span), name.clone()),
                }
            }
            LalrpopSymbolKind::Literal(token) => {
                (self.terminals.mention(self.reader, token)?.into(), spelling_of(token))
            }
            LalrpopSymbolKind::Location(token) => {
                let rule = (Vec::new(), SemanticAction::Implied(ActionForm::Tuple(Vec::new())));
                (self.helper(token.text, span, true, |_| vec![rule])?, token.text.into())
            }
            LalrpopSymbolKind::Chosen(binding, inner) => {
                let Expanded { symbol, spelling } = self.symbol(inner, arguments)?;
                let binding = binding.map(|binding| binding.text.replace(char::is_whitespace, ""));
                (symbol, format!("<{}{spelling}>", binding.unwrap_or_default()))
            }
            LalrpopSymbolKind::Repeated(inner, mark) => {
                let inner = self.symbol(inner, arguments)?;
                (self.repetition(&inner, mark, span)?, inner.spelling + mark.text)
            }
            LalrpopSymbolKind::Group(symbols) => {
                let parts = self.symbols(symbols, arguments)?;
                let name = format!("({})", spell(&parts, " "));
                let body = parts.iter().map(|part| part.symbol).collect();
                (self.helper(&name, span, true, |_| vec![(body, action(symbols, None))])?, name)
            }
            LalrpopSymbolKind::Macro(name, given) => {
                let given = self.symbols(given, arguments)?;
                let spelling = format!("{}<{}>", name.text, spell(&given, ", "));
                let definition = self.definition_of_macro(name, given.len())?;
                let arguments =
                    definition.parameters.iter().map(LalrpopToken::unquoted).zip(given).collect();
                (self.instance(&spelling, definition, arguments)?.into(), spelling)
            }
        };
        Ok(Expanded { symbol, spelling })
    }

    /// `X+` is left recursive. `X?` and `X*` are inlined, so that the parser does not have to
    /// decide early.
    fn repetition(&mut self, inner: &Expanded, mark: &LalrpopToken, span: Span) -> Fatal<Symbol> {
        use ActionForm::{EmptyList, Push};
        let Expanded { symbol: one, spelling } = inner;
        let value = |place| ActionForm::Symbol(place).at(span);
        let some = match mark.kind {
            LalrpopTokenKind::Question => *one,
            _ => self.helper(&format!("{spelling}+"), span, false, |list| {
                vec![
                    (vec![*one], SemanticAction::Implied(Push(EmptyList.at(span), value(0)))),
                    (vec![list, *one], SemanticAction::Implied(Push(value(0), value(1)))),
                ]
            })?,
        };
        let (absent, present) = match mark.kind {
            LalrpopTokenKind::Plus => return Ok(some),
            LalrpopTokenKind::Question => (ActionForm::None, ActionForm::Some(value(0))),
            _ => (EmptyList, ActionForm::Symbol(0)),
        };
        self.helper(&format!("{spelling}{}", mark.text), span, true, |_| {
            vec![
                (vec![], SemanticAction::Implied(absent)),
                (vec![some], SemanticAction::Implied(present)),
            ]
        })
    }

    fn named(&mut self, name: &str, span: Span) -> Symbol {
        let nonterminal = self.known.get(name).map(|&nonterminal| nonterminal.into());
        nonterminal.or(self.terminals.named(name).map(Symbol::from)).unwrap_or_else(|| {
            let GrammarReader { draft, diagnostics, .. } = &mut *self.reader;
            diagnostics.push(match self.macros.get(name) {
                Some(definition) => wrong_arguments(definition, span),
                None => {
                    let known = draft.nonterminals.iter().map(|it| &*it.name);
                    let error = messages::undefined(name, span, known, diagnostics.len());
                    match error.fixes.is_empty() && name.starts_with(char::is_lowercase) {
                        true => error.help(format!("a keyword is written `\"{name}\"`")),
                        false => error,
                    }
                }
            });
            // Declare the name, so that the error is reported only once.
            self.known.insert(name.into(), draft.add_nonterminal(name, true, span));
            END.into()
        })
    }

    fn definition_of_macro(
        &self,
        name: &LalrpopToken,
        count: usize,
    ) -> Fatal<&'r LalrpopDefinition<'a>> {
        match self.macros.get(name.text) {
            Some(definition) if definition.parameters.len() == count => Ok(definition),
            Some(definition) => Err(wrong_arguments(definition, name.span).into()),
            None => {
                let mut known: Vec<&str> = self.macros.keys().copied().collect();
                known.sort_unstable();
                let message = format!("there is no macro `{}`", name.text);
                let error = Diagnostic::error("unknown-macro", name.span, message).note(
                    "a name with `<` right after it is a macro; a space makes it a plain symbol",
                );
                Err(messages::suggest(error, name.text, known.into_iter()).into())
            }
        }
    }
}

/// Spells a literal so that `"\x41"` and `"A"` are the same.
fn spelling_of(literal: &LalrpopToken) -> String {
    match literal.kind {
        LalrpopTokenKind::String => {
            let escape = |it: char| match it {
                '"' | '\\' | '\0'..' ' => it.escape_debug().to_string(),
                _ => it.into(),
            };
            let text: String = code::unescape(literal.unquoted()).chars().map(escape).collect();
            format!("\"{text}\"")
        }
        _ => literal.text.into(),
    }
}

fn wrong_arguments(definition: &LalrpopDefinition, span: Span) -> Diagnostic {
    let parameters: Vec<&str> = definition.parameters.iter().map(|it| it.text).collect();
    let message = format!("this macro is used as `{}<{}>`", definition.name, parameters.join(", "));
    Diagnostic::error("macro-arguments", span, message).related(definition.span, "defined here")
}

fn holds(condition: &Condition, arguments: &MacroArguments) -> Fatal<bool> {
    let Condition { parameter, operator, value } = condition;
    let argument = arguments.iter().find(|argument| argument.0 == parameter.unquoted());
    let text = argument.and_then(|(_, it)| it.spelling.strip_prefix('"')?.strip_suffix('"'));
    let message = "a condition needs a parameter of its macro that stands for a string";
    let text = text.ok_or_else(|| Diagnostic::error("bad-condition", parameter.span, message))?;
    let [text, wanted] = [text, value.unquoted()].map(code::unescape);
    let is_match = match operator.text {
        "==" | "!=" => text == wanted,
        _ => Regex::new(&wanted)
            .map_err(|error| messages::bad_pattern(value.span, &error.to_string()))?
            .is_match(&text),
    };
    Ok(is_match != operator.text.starts_with('!'))
}
