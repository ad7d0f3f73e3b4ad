//! Shows the steps of a parse, its derivations, and the calls of a recursive-descent parser.

use ublc_document::json::{self, Json};
use ublc_document::{Column, Table};

use crate::grammar::{END, Grammar, RuleId, Symbol, Terminal};
use crate::parse::{ParseStep, ParserOperation};
use crate::tables::lr::{START, StateId};

/// One line shows at most this many symbols of a stack, an input, or each side of a sentential
/// form. Without a limit, the size of a trace would be quadratic in the input.
const WINDOW: usize = 20;

/// The parser just before a step.
struct Configuration {
    /// Only an LR parser has states.
    states: Vec<StateId>,
    /// The top is last.
    symbols: Vec<Symbol>,
    position: usize,
    /// A token that recovery has put before the input.
    inserted: Option<Terminal>,
}

pub struct ParseTrace<'a> {
    pub grammar: &'a Grammar,
    pub steps: &'a [ParseStep],
    pub input: &'a [Terminal],
    pub is_lr: bool,
}

impl ParseTrace<'_> {
    fn replay<T>(&self, mut show: impl FnMut(&Configuration, ParseStep) -> T) -> Vec<T> {
        let (states, symbols) = if self.is_lr {
            (vec![START], vec![])
        } else {
            (vec![], vec![self.grammar.start().into()])
        };
        let mut now = Configuration { states, symbols, position: 0, inserted: None };
        let advance = |&step: &ParseStep| {
            let shown = show(&now, step);
            match step.operation {
                ParserOperation::Shift(target) => {
                    now.symbols.push(self.token(&now).into());
                    now.states.push(target);
                }
                ParserOperation::Reduce(rule, target) => {
                    let (rule, height) = (&self.grammar.rules[rule], now.symbols.len());
                    now.symbols.splice(height - rule.body.len().., [rule.head.into()]);
                    now.states.splice(height + 1 - rule.body.len().., [target]);
                }
                ParserOperation::Predict(rule) => {
                    now.symbols.pop();
                    now.symbols.extend(self.grammar.rules[rule].body.iter().rev());
                }
                ParserOperation::Match => _ = now.symbols.pop(),
                ParserOperation::Pop => _ = (now.symbols.pop(), now.states.pop()),
                ParserOperation::Insert(token) => now.inserted = Some(token),
                ParserOperation::Accept | ParserOperation::Reject | ParserOperation::Discard => {}
            }
            let reads = match step.operation {
                ParserOperation::Shift(_) => now.inserted.take().is_none(),
                operation => matches!(operation, ParserOperation::Match | ParserOperation::Discard),
            };
            now.position = self.input.len().min(now.position + usize::from(reads));
            shown
        };
        self.steps.iter().map(advance).collect()
    }

    /// Returns what each step of recovery pops, discards or inserts, and `None` for any other step.
    pub fn recovered_symbols(&self) -> Vec<Option<Symbol>> {
        self.replay(|now, step| self.recovered_symbol(now, step))
    }

    fn recovered_symbol(&self, now: &Configuration, step: ParseStep) -> Option<Symbol> {
        match step.operation {
            ParserOperation::Pop => now.symbols.last().copied(),
            ParserOperation::Discard => Some(self.input[now.position].into()),
            ParserOperation::Insert(token) => Some(token.into()),
            _ => None,
        }
    }

    fn token(&self, now: &Configuration) -> Terminal {
        now.inserted.or(self.input.get(now.position).copied()).unwrap_or(END)
    }

    fn unread(&self, now: &Configuration) -> Vec<&str> {
        let rest = self.input[now.position..].iter().copied();
        first_names(self.grammar, now.inserted.into_iter().chain(rest).chain([END]))
    }

    /// What follows the operation's name.
    fn operand(&self, now: &Configuration, step: ParseStep) -> String {
        match step.operation {
            ParserOperation::Shift(target) => target.index().to_string(),
            ParserOperation::Reduce(rule, _) | ParserOperation::Predict(rule) => {
                self.grammar.spell_rule(rule)
            }
            ParserOperation::Match => self.grammar.name(self.token(now)).into(),
            _ => self.recovered_symbol(now, step).map_or("", |it| self.grammar.name(it)).into(),
        }
    }

    pub fn table(&self) -> Table {
        let (grammar, mut numbers) = (self.grammar, 1..);
        let rows = self.replay(|now, step| {
            let (name, operand) = (step.operation.name(), self.operand(now, step));
            let remark = match (step.operation, now.symbols.last()) {
                _ if step.is_choice => " (a conflict)",
                _ if step.is_default => " (by default)",
                (ParserOperation::Pop, Some(Symbol::Terminal(_))) if !self.is_lr => " (missing)",
                (ParserOperation::Pop, _) if !self.is_lr && self.token(now) != END => " (synch)",
                _ => "",
            };
            let action = format!("{name} {operand}{remark}");
            let [second, third] = if self.is_lr {
                let shown = &now.states[now.states.len().saturating_sub(WINDOW)..];
                let dots = (shown.len() < now.states.len()).then(|| "…".to_owned());
                let states: Vec<String> =
                    dots.into_iter().chain(shown.iter().map(|it| it.index().to_string())).collect();
                [states.join(" "), last_names(grammar, &now.symbols).join(" ")]
            } else {
                let stack = now.symbols.iter().rev().copied().chain([END.into()]);
                [
                    last_names(grammar, &self.input[..now.position]).join(" "),
                    first_names(grammar, stack).join(" "),
                ]
            };
            let number = numbers.next().unwrap_or_default().to_string();
            vec![number, second, third, self.unread(now).join(" "), action.trim_end().into()]
        });
        let [second, third] = if self.is_lr { ["stack", "symbols"] } else { ["matched", "stack"] };
        let choices = self.steps.iter().enumerate().filter(|(_, step)| step.is_choice);
        let marked = choices.map(|(row, _)| (row, 4)).collect();
        let states = if self.is_lr { Column::PLAIN } else { Column::SYMBOLS };
        Table {
            columns: vec![Column::PLAIN, states, Column::SYMBOLS, Column::SYMBOLS, Column::PROSE],
            given_start: 4,
            right_aligned: Some(3),
            marked,
            ..Table::new(&["step", second, third, "input", "action"], rows)
        }
    }

    pub fn json(&self) -> Vec<Json> {
        self.json_with(|| None)
    }

    /// Calls `more` at each step, to get an extra field.
    pub fn json_with(&self, mut more: impl FnMut() -> Option<(&'static str, Json)>) -> Vec<Json> {
        self.replay(|now, step| {
            let rule = step.operation.rule();
            let top = |length: usize| length.saturating_sub(WINDOW)..;
            let states = now.states[top(now.states.len())].iter().map(|it| it.index());
            let symbols = now.symbols[top(now.symbols.len())].iter().copied();
            let fields = [
                ("action", json::of(&step.operation.name())),
                ("rule", json::of(&rule.map(|rule| self.grammar.spell_rule(rule)))),
                ("conflict", json::of(&step.is_choice)),
                ("position", json::of(&now.position)),
                ("token", json::of(&self.grammar.name(self.token(now)))),
                ("depth", json::of(&now.symbols.len())),
                ("stack", json::of(&self.grammar.names(symbols))),
                ("states", json::of(&states.collect::<Vec<_>>())),
            ];
            let symbol = self
                .recovered_symbol(now, step)
                .map(|it| ("symbol", json::of(&self.grammar.name(it))));
            let default = step.is_default.then(|| ("default", json::of(&true)));
            json::map(fields.into_iter().chain(symbol).chain(default).chain(more()))
        })
    }

    /// A predictive parser's steps, as the calls of one procedure for each nonterminal.
    pub fn calls(&self) -> Vec<String> {
        // For each active call, the height of the stack when the call returns.
        let mut returns: Vec<usize> = Vec::new();
        let lines = self.replay(|now, step| {
            while returns.pop_if(|height| *height >= now.symbols.len()).is_some() {}
            let margin = "  ".repeat(returns.len().min(2 * WINDOW));
            let operand = self.operand(now, step);
            match step.operation {
                ParserOperation::Predict(rule) => {
                    returns.push(now.symbols.len() - 1);
                    let head = self.grammar.name(self.grammar.rules[rule].head);
                    let token = self.grammar.name(self.token(now));
                    Some(format!("{margin}{head}() sees {token} and takes {operand}"))
                }
                ParserOperation::Match => Some(format!("{margin}match {operand}")),
                ParserOperation::Pop => Some(format!("{margin}give up {operand}")),
                ParserOperation::Discard => Some(format!("{margin}skip {operand}")),
                ParserOperation::Reject => Some(format!("{margin}error")),
                _ => None,
            }
        });
        lines.into_iter().flatten().collect()
    }
}

/// The sentential forms. A long one shows only the part around the change.
pub fn derivation(grammar: &Grammar, rules: &[RuleId], is_leftmost: bool) -> Vec<String> {
    // `done` holds the finished terminals. `ahead` is a stack of the other symbols, with the next
    // symbol on top.
    let (mut done, mut ahead) = (Vec::<Symbol>::new(), vec![Symbol::from(grammar.start())]);
    let mut forms = vec![grammar.name(grammar.start()).to_owned()];
    for &rule in rules {
        done.extend(std::iter::from_fn(|| ahead.pop_if(|symbol| symbol.terminal().is_some())));
        ahead.pop();
        let body = grammar.rules[rule].body.iter();
        if is_leftmost {
            ahead.extend(body.rev())
        } else {
            ahead.extend(body)
        }
        let mut names =
            [last_names(grammar, &done), first_names(grammar, ahead.iter().rev().copied())]
                .concat();
        if !is_leftmost {
            names.reverse();
        }
        forms.push(format!("⇒ {}", if names.is_empty() { "ε".into() } else { names.join(" ") }));
    }
    forms
}

/// The first few, and `…` if there are more.
fn first_names<T: Into<Symbol>>(grammar: &Grammar, symbols: impl Iterator<Item = T>) -> Vec<&str> {
    let mut names = grammar.names(symbols.take(WINDOW + 1));
    names.get_mut(WINDOW).into_iter().for_each(|last| *last = "…");
    names
}

/// The last few, after `…` if there are more.
fn last_names<'a, T: Into<Symbol> + Copy>(grammar: &'a Grammar, symbols: &[T]) -> Vec<&'a str> {
    let mut names = first_names(grammar, symbols.iter().rev().copied());
    names.reverse();
    names
}
