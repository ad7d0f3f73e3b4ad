//! Words the syntax errors of a parse, and what recovery did about each.

use ublc_document::json::{self, Json};
use ublc_source::Diagnostic;
use ublc_source::wording::series;

use super::trace::ParseTrace;
use crate::explain::rejection::RejectionCause;
use crate::grammar::{END, Grammar, Symbol, Terminal};
use crate::parse::recovery::{RecoveryStrategy, Repair};
use crate::parse::{ParseRecord, ParserOperation, Scanned, SkippedText, SyntaxError};
use crate::util::lists::{MOST_SHOWN, some_of};

/// More repairs than this are of no help in choosing one.
const MOST_REPAIRS: usize = 5;

pub struct SyntaxErrorView<'a> {
    grammar: &'a Grammar,
    input: &'a [Terminal],
    record: &'a ParseRecord,
    /// The cause of the first error.
    cause: Option<&'a RejectionCause>,
    /// What each step pops, discards or inserts.
    symbols: Vec<Option<Symbol>>,
}

impl<'a> SyntaxErrorView<'a> {
    pub fn new(
        trace: &ParseTrace<'a>,
        record: &'a ParseRecord,
        cause: Option<&'a RejectionCause>,
    ) -> Self {
        let symbols =
            if record.strategy.is_some() { trace.recovered_symbols() } else { Vec::new() };
        SyntaxErrorView { grammar: trace.grammar, input: trace.input, record, cause, symbols }
    }

    pub fn diagnostic(&self, index: usize, scanned: &Scanned) -> Diagnostic {
        let (grammar, record) = (self.grammar, self.record);
        let SyntaxError { position, state, is_endless, .. } = &record.errors[index];
        let found = match self.input.get(*position) {
            Some(&token) => format!("`{}`", grammar.name(token)),
            None => "the end of the input".into(),
        };
        let state = state.map_or(String::new(), |state| format!(" in state {}", state.index()));
        let (names, is_choice) =
            (self.expected(&record.errors[index]), self.is_from_choice(&record.errors[index]));
        let message = match &names[..] {
            _ if *is_endless && record.strategy.is_some() => {
                format!("stopped at {found}, where the parser's moves form an endless loop")
            }
            _ if is_choice => format!("rejected at {found}{state}, because of a conflict"),
            [] => format!("rejected at {found}{state}, where no token can follow"),
            _ => format!("rejected at {found}{state}, which expected: {}", some_of(&names)),
        };
        let mut error =
            Diagnostic::error("rejected", scanned.span(*position..position + 1), message);
        if names.len() > MOST_SHOWN && !is_choice {
            let rest: Vec<String> =
                names[MOST_SHOWN..].chunks(MOST_SHOWN).map(|it| it.join(" ")).collect();
            error = error.note(format!("the others are: {}", rest.join("\n")));
        }
        if let Some(RejectionCause { text, place, .. }) = self.cause.filter(|_| index == 0) {
            error = place
                .iter()
                .fold(error.note(text), |error, (span, label)| error.related(*span, label));
        }
        error.notes.extend(match record.strategy {
            _ if is_choice => Some(format!("the rules allow {found} here, but the parser took a conflict's first entry, which does not")),
            None if *is_endless => Some("the first entries of the conflicts form an endless loop, and no other choice accepts the input either".into()),
            None if record.made_choices() => Some("the parser met conflicts on the way, and no other choice reads further".into()),
            Some(_) if index == 0 && record.made_choices() => Some("at each conflict the parser took the first entry, as Yacc does".into()),
            _ => None,
        });
        error.notes.extend(self.recovery(index));
        error
    }

    fn token(&self, error: &SyntaxError) -> Terminal {
        self.input.get(error.position).copied().unwrap_or(END)
    }

    fn expected(&self, error: &SyntaxError) -> Vec<&'a str> {
        self.grammar.names(error.expected.iter().filter(|&it| it != self.token(error)))
    }

    /// Whether the token could come here, and only a conflict's first entry has ruled it out.
    fn is_from_choice(&self, error: &SyntaxError) -> bool {
        error.expected.contains(self.token(error))
            && !error.is_endless
            && self.record.made_choices()
    }

    /// Says what the parser did to go on.
    fn recovery(&self, index: usize) -> Option<String> {
        let (record, error) = (self.record, &self.record.errors[index]);
        let strategy = record.strategy.filter(|_| !error.is_endless)?;
        let has_failed = index + 1 == record.errors.len() && record.final_tree.is_none();
        if let Some((first, others)) = self.repairs(error).split_first() {
            let mut text = format!("the repair: {first}");
            if !others.is_empty() {
                text +=
                    &format!("\nas good: {}", others[..others.len().min(MOST_REPAIRS)].join("; "));
                text.extend(
                    (others.len() > MOST_REPAIRS)
                        .then(|| format!("; and {} more", others.len() - MOST_REPAIRS)),
                );
            }
            return Some(text);
        }
        let end = record.errors.get(index + 1).map_or(record.steps.len(), |next| next.step);
        let moves = || record.steps[error.step..end].iter().zip(&self.symbols[error.step..end]);
        let marker = moves()
            .find(|it| matches!(it.0.operation, ParserOperation::Insert(_)))
            .and_then(|it| *it.1);
        let listed = |verb: &str, wanted: ParserOperation| {
            let symbols = moves().filter(|it| it.0.operation == wanted).filter_map(|it| *it.1);
            // Yacc pops `error` again for each token that it discards, which is no news.
            let names = self.grammar.names(symbols.filter(|&it| Some(it) != marker));
            (!names.is_empty()).then(|| format!("{verb} `{}`", some_of(&names)))
        };
        let is_panic = strategy == RecoveryStrategy::PanicMode;
        let mut parts: Vec<String> = [
            listed(if is_panic { "gives up" } else { "pops" }, ParserOperation::Pop),
            listed("discards", ParserOperation::Discard),
        ]
        .into_iter()
        .flatten()
        .collect();
        match (has_failed, marker) {
            (true, _) if strategy == RecoveryStrategy::CheapestRepair => {
                return Some("no repair was found".into());
            }
            (true, _) => parts.push("finds no error rule that lets it go on".into()),
            (false, marker) => parts.extend(
                marker.map(|it| format!("goes on by a rule with `{}`", self.grammar.name(it))),
            ),
        }
        Some(format!("the parser {}", series(parts, "and")))
    }

    /// Spells each repair, as in "insert `(`, keep `id`, delete `+`".
    fn repairs(&self, error: &SyntaxError) -> Vec<String> {
        let spell = |repairs: &Vec<Repair>| {
            let mut rest = self.input[error.position..].iter().copied();
            let mut next = || rest.next().unwrap_or(END);
            let edits: Vec<(&str, Terminal)> = repairs
                .iter()
                .map(|repair| match *repair {
                    Repair::Insert(token) => ("insert", token),
                    Repair::Delete => ("delete", next()),
                    Repair::Shift => ("keep", next()),
                })
                .collect();
            let runs = edits.chunk_by(|a, b| a.0 == b.0);
            runs.map(|run| {
                format!(
                    "{} `{}`",
                    run[0].0,
                    some_of(&self.grammar.names(run.iter().map(|it| it.1)))
                )
            })
            .collect::<Vec<_>>()
            .join(", ")
        };
        error.repairs.iter().map(spell).collect()
    }

    /// Returns the errors of the scanner and of the parser, in the order of the input.
    pub fn json(&self) -> Vec<Json> {
        let skipped = self.record.skipped.iter().map(|SkippedText { position, text }| {
            let error = json::object! {
                "position": position,
                "token": text,
                "state": None::<usize>,
                "expected": Vec::<&str>::new(),
                "cause": "unknown",
                "step": None::<usize>,
                "repairs": Vec::<&str>::new(),
            };
            (*position, error)
        });
        let rejected = self.record.errors.iter().enumerate().map(|(index, error)| {
            let cause = self.cause.filter(|_| index == 0).map(|it| it.kind);
            let fields = json::object! {
                "position": error.position,
                "token": self.grammar.name(self.token(error)),
                "state": error.state.map(|it| it.index()),
                "expected": self.expected(error),
                "cause": cause.or(self.is_from_choice(error).then_some("conflict")),
                "step": error.step,
                "repairs": self.repairs(error),
            };
            (error.position, fields)
        });
        let mut errors: Vec<(usize, Json)> = skipped.chain(rejected).collect();
        errors.sort_by_key(|it| it.0);
        errors.into_iter().map(|it| it.1).collect()
    }
}
