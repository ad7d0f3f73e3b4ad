//! Writes the "expected …" message for a syntax error in a dialect. A dialect's nonterminals may
//! have any names, so the message describes them by the sort of node that their actions build.

use ublc_source::{Diagnostic, Span};
use ublc_workbench::grammar::terminal_set::TerminalSet;
use ublc_workbench::grammar::{END, Nonterminal, Symbol, Terminal};
use ublc_workbench::scheme::TranslationError;
use ublc_workbench::tables::analysis::GrammarAnalysis;

use super::inference::InferredSorts;
use super::terminals::DialectTerminals;
use crate::syntax::builder::signature::Sort;
use crate::syntax::errors::{self, SyntaxErrors};
use crate::syntax::token::{Kind, Token};
use crate::syntax::{Unit, is_name};

/// The maximum number of tokens that a message lists, so that it stays short enough to read.
const MAX_NAMED: usize = 4;

pub struct ExpectedPhrases {
    /// The FIRST sets of a statement, an expression and so on. Larger constructs come first.
    openings: Vec<(&'static str, TerminalSet)>,
    /// The terminals that can continue an expression.
    operators: TerminalSet,
    /// The nonterminals whose actions build only expressions.
    expressions: Vec<Nonterminal>,
}

impl ExpectedPhrases {
    pub fn new(analysis: &GrammarAnalysis, values: &InferredSorts) -> ExpectedPhrases {
        let grammar = analysis.grammar;
        let builds = |head: Nonterminal, sort| {
            values.of_nonterminal[head].has(sort) && values.builds_only(head, sort)
        };
        let opening = |sort: Sort| {
            // Take the largest FIRST set. Some of these nonterminals, such as one for `else`, start
            // in the middle of a construct.
            let heads = grammar.heads().filter(|&head| builds(head, sort));
            let firsts = heads.map(|head| &analysis.sets.first[head]);
            Some((sort.noun(), firsts.max_by_key(|first| first.iter().count())?.clone()))
        };
        let sorts = [Sort::Statement, Sort::Item, Sort::Initialiser, Sort::Expression, Sort::Type];
        let mut operators = grammar.no_terminals();
        for (_, rule) in grammar.own_rules().filter(|it| builds(it.1.head, Sort::Expression)) {
            match rule.body[..] {
                [Symbol::Nonterminal(_), Symbol::Terminal(next), ..] => operators.insert(next),
                [Symbol::Nonterminal(_), Symbol::Nonterminal(next), ..] => {
                    operators.add(&analysis.sets.first[next]);
                }
                _ => {}
            }
        }
        let expressions = grammar.heads().filter(|&head| builds(head, Sort::Expression)).collect();
        ExpectedPhrases {
            openings: sorts.into_iter().filter_map(opening).collect(),
            operators,
            expressions,
        }
    }

    pub fn has_expression(&self, nonterminal: Nonterminal) -> bool {
        self.expressions.contains(&nonterminal)
    }

    pub fn message(
        &self,
        unit: Unit,
        stuck: &TranslationError,
        tokens: &[Token],
        terminals: &DialectTerminals,
        &SyntaxErrors { text, file, .. }: &SyntaxErrors,
    ) -> Diagnostic {
        let token = tokens.get(stuck.at);
        let found = match token {
            Some(token) => errors::describe_token(token.kind, &text[token.range()]),
            None => unit.end().into(),
        };
        let previous = tokens[..stuck.at].last().map_or(Span::new(file, 0..0), |it| it.span(file));
        let starts_line =
            |token: &Token| text[previous.end as usize..token.start as usize].contains('\n');
        let lacks_end = stuck.expected.iter().any(|&it| terminals.name(it) == ";")
            && self.opening(&stuck.expected).is_none();
        // Report a missing `;` at the end of its line, and not on the next line.
        let (place, expected) = match token {
            Some(token) if lacks_end && starts_line(token) => (previous.after(), "`;`".into()),
            Some(token) => (token.span(file), self.describe(unit, &stuck.expected, terminals)),
            None => (previous.after(), self.describe(unit, &stuck.expected, terminals)),
        };
        let message = format!("expected {expected}, found {found}");
        let error = Diagnostic::error("unexpected-token", place, message)
            .label(format!("expected {expected}"));
        let is_chained = |it: &Token| it.kind.is_comparison() && terminals.of(*it, text).is_some();
        let follows_operand = stuck.expected.iter().any(|&it| terminals.name(it) == "&&");
        if unit == Unit::Expression && follows_operand && token.is_some_and(is_chained) {
            return error.note("comparisons do not chain: write `a < b && b < c`");
        }
        // A UBL keyword that the dialect does not use is a name, so the parser may stop one token
        // later.
        let suspects =
            tokens.iter().take(stuck.at + 1).rev().take(2).filter(|it| !it.range().is_empty());
        let mut words = suspects.filter_map(|&token| {
            let word = &text[token.range()];
            let is_foreign = match token.kind {
                Kind::Name => !is_name(word),
                kind => kind != Kind::Invalid && terminals.of(token, text).is_none(),
            };
            is_foreign.then(|| errors::describe_token(token.kind, word))
        });
        match words.next() {
            Some(word) => error.note(format!("no rule of this grammar has {word}")),
            None => error,
        }
    }

    /// The largest construct that could start here.
    fn opening(&self, expected: &[Terminal]) -> Option<&(&'static str, TerminalSet)> {
        self.openings.iter().find(|(_, first)| first.iter().all(|it| expected.contains(&it)))
    }

    fn describe(&self, unit: Unit, expected: &[Terminal], terminals: &DialectTerminals) -> String {
        let (mut rest, mut words) = (expected.to_vec(), Vec::new());
        let opening = self.opening(expected);
        let operators = rest.iter().filter(|&&it| self.operators.contains(it)).count();
        let group = match opening {
            Some((noun, first)) => Some((*noun, first)),
            None => (operators > MAX_NAMED).then_some(("an operator", &self.operators)),
        };
        rest.retain(|&it| {
            terminals.sort(it) != Sort::INVALID && group.is_none_or(|group| !group.1.contains(it))
        });
        // Prefer short terminals, because they are the separators and closing brackets.
        rest.sort_by_key(|&it| (it == END, terminals.name(it).len()));
        words.extend(rest.iter().take(MAX_NAMED).map(|&terminal| match terminals.name(terminal) {
            _ if terminal == END => unit.end().into(),
            "NAME" => "a name".into(),
            "INTEGER" => "a number".into(),
            "CHARACTER" => "a character".into(),
            "STRING" => "a string".into(),
            "RAW" => "a raw block".into(),
            spelling => format!("`{spelling}`"),
        }));
        match group {
            Some((noun, _)) if opening.is_some() || unit == Unit::Expression => {
                words.insert(0, noun.to_owned())
            }
            Some((noun, _)) => words.push(noun.into()),
            None => words.extend((rest.len() > MAX_NAMED).then(|| "the like".into())),
        }
        errors::either(words)
    }
}
