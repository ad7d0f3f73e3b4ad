//! Syntax error reporting and recovery.
//!
//! An error inside one token is [`lexical`], and is found before parsing starts.
//!
//! An LR parser stops at the first token that cannot continue a valid file. The [`context`]
//! describes that point. The first of these methods that applies reports the error and repairs the
//! tokens:
//!
//! 1. [`braces`]: the braces are unbalanced, and the indentation shows which one is wrong.
//! 2. [`common_mistakes`]: the text matches a known mistake, such as another language's syntax.
//! 3. [`repair`]: a trial parse succeeds after one token is inserted, deleted or replaced.
//! 4. [`panic_mode`]: nothing else works, so the statement is skipped.
//!
//! The parser then restarts at the repair, to find the next error. Many repairs are only guesses.
//! At the end, [`error_nodes`] replaces each statement that contains a guess with an error node. So
//! the checker never reports errors in code that the user did not write.
//!
//! Reading: Burke and Fisher, "A practical method for LR and LL syntactic error diagnosis and
//! recovery" (1987).

mod braces;
mod common_mistakes;
mod context;
mod depth;
mod error_nodes;
mod expected;
mod lexical;
mod outline;
mod panic_mode;
mod repair;
mod trial;

use ublc_source::{Diagnostic, Edit, FileId, Span};

use super::lexer::Scanner;
use super::token::{Kind, Token};
use context::ErrorContext;
pub use depth::check_height;
pub use error_nodes::guess_declared_names;
pub use expected::{describe_token, either};
use trial::TrialParser;

/// The maximum number of syntax errors that are reported for one file. It keeps the output short
/// when the input is not UBL at all.
pub const MAX_ERRORS: usize = 50;

/// Limits the number of repairs times the number of tokens, because each repair reads all the
/// tokens. Only files of more than 100,000 tokens get fewer repairs because of it.
const REPAIR_BUDGET: usize = 20_000_000;

/// The maximum number of edits in one fix. It bounds the memory used for a file full of errors.
const MAX_EDITS: usize = 10_000;

/// The errors of one file, and the state that prevents several messages for one mistake.
pub struct SyntaxErrors<'a> {
    pub text: &'a str,
    pub file: FileId,
    diagnostics: Vec<Diagnostic>,
    /// Warnings are stored separately, because they do not count toward [`MAX_ERRORS`].
    warnings: Vec<Diagnostic>,
    /// The offsets of reported errors. Further errors in the same clause are probably caused by
    /// them, and are not reported.
    explained: Vec<u32>,
    /// Keywords that were reported for being used as names, each with the index of its message.
    misused_keywords: Vec<(Kind, usize)>,
    /// Characters that were reported for looking like ASCII, each with the index of its message.
    lookalikes: Vec<(char, usize)>,
    nesting: depth::Nesting,
    /// Whether scanning stopped before the end of the text.
    is_truncated: bool,
}

impl<'a> SyntaxErrors<'a> {
    pub fn new(text: &'a str, file: FileId) -> SyntaxErrors<'a> {
        SyntaxErrors {
            text,
            file,
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            explained: Vec::new(),
            misused_keywords: Vec::new(),
            lookalikes: Vec::new(),
            nesting: depth::Nesting::default(),
            is_truncated: false,
        }
    }

    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// The messages, in the order of the text.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let overflow = self.diagnostics.split_off(self.diagnostics.len().min(MAX_ERRORS));
        self.diagnostics.append(&mut self.warnings);
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);
        self.diagnostics.extend(overflow.first().map(|next| {
            let message = format!("stopping after {MAX_ERRORS} syntax errors in this file");
            Diagnostic::error("too-many-syntax-errors", next.primary.span, message)
                .label("the next one is here")
        }));
        self.diagnostics
    }

    /// Adds edits to an earlier message's fix. A repeated mistake gets one message, whose fix
    /// covers every occurrence.
    fn extend_fix(&mut self, message: usize, edits: &[Edit]) {
        let all = &mut self.diagnostics[message].fixes[0].edits;
        if all.len() < MAX_EDITS {
            all.extend_from_slice(edits);
        }
    }

    pub fn is_full(&self) -> bool {
        self.diagnostics.len() > MAX_ERRORS
    }

    /// Whether an earlier message already explains this error.
    fn explains(&self, context: &ErrorContext) -> bool {
        let clause = context.span(context.clause).start..=context.span(context.at).end;
        let is_misused = |index| self.misused_keywords.iter().any(|it| it.0 == context.kind(index));
        self.explained.iter().any(|offset| clause.contains(offset))
            || is_misused(context.at)
            || is_misused(context.at.wrapping_sub(1))
    }
}

/// The result of handling one error: a message, and a change that lets the parser continue.
struct Recovery {
    diagnostic: Diagnostic,
    change: TokenChange,
}

struct TokenChange {
    /// In the order of the text, and not overlapping.
    edits: Vec<Edit>,
    /// An offset in each statement whose repair is only a guess.
    guesses: Vec<u32>,
}

/// Some repairs give no message, so they need their own limit in addition to `MAX_ERRORS`.
pub fn most_repairs(tokens: &[Token]) -> usize {
    (REPAIR_BUDGET / (tokens.len() + 1)).clamp(1, 4 * MAX_ERRORS)
}

/// Reports the errors in `written`. Returns tokens that the parser with error productions accepts.
pub fn recover(written: Vec<Token>, problems: &mut SyntaxErrors) -> Vec<Token> {
    let trials = TrialParser::new(problems.text, problems.file);
    let mut tokens = written.clone();
    let mut guesses = Vec::new();
    // The tokens before this index are known to begin a valid file.
    let mut valid_prefix = 0;
    let mut repairs_left = most_repairs(&tokens);
    let mut last_stop = None;
    let is_whole = loop {
        let Some(context) = ErrorContext::of_next_error(&trials, &tokens, valid_prefix) else {
            valid_prefix = tokens.len();
            break !problems.is_truncated;
        };
        valid_prefix = context.at;
        let ends_early = problems.is_truncated && context.at == tokens.len();
        if ends_early || problems.is_full() || repairs_left == 0 {
            break false;
        }
        repairs_left -= 1;

        // If the parser stops twice in the same place, the last repair did not help.
        let place = context.span(context.at);
        let is_explained = last_stop.replace(place) == Some(place) || problems.explains(&context);
        let Recovery { diagnostic, change } = diagnose(&context, is_explained);
        if diagnostic.code == "keyword-as-name" {
            let keyword = context.kind(context.index_at(diagnostic.primary.span.start));
            match problems.misused_keywords.iter().find(|it| it.0 == keyword) {
                Some(&(_, first)) => problems.extend_fix(first, &diagnostic.fixes[0].edits),
                None if is_explained => {}
                None => problems.misused_keywords.push((keyword, problems.diagnostics.len())),
            }
        }
        if !is_explained {
            problems.diagnostics.push(diagnostic);
        }
        if change.edits.is_empty() || context.is_too_deep_to_repair() {
            break false;
        }
        if !change.guesses.is_empty() {
            problems.explained.push(context.span(context.at).start);
        }
        guesses.extend(change.guesses);
        // Go back one more token, because the end of an `if` depends on the token after it.
        valid_prefix = context.index_at(change.edits[0].span.start).saturating_sub(1);
        apply(&change.edits, &mut tokens);
    };
    let truncated_at = (!is_whole).then_some(valid_prefix);
    error_nodes::mark(problems.text, &written, &tokens, guesses, truncated_at)
}

/// Reports a syntax error at index `at`, found by a dialect's parser. It gives no message if the line
/// already has one, because the earlier mistake or its repair is probably the cause.
///
/// UBL's own message is used if UBL's parser stops at the same token and the dialect `also_expects`
/// every terminal that UBL expects there. The result is then the tokens after UBL's repair, which the
/// caller must test. Otherwise the message is `plain`.
pub fn report_for_dialect(
    tokens: &[Token],
    at: usize,
    also_expects: impl Fn(&str) -> bool,
    plain: Diagnostic,
    problems: &mut SyntaxErrors,
) -> Option<Vec<Token>> {
    let line_start =
        problems.text[..plain.primary.span.start as usize].rfind('\n').map_or(0, |end| end + 1);
    let mut line =
        tokens.iter().take(at + 1).rev().take_while(|token| token.end as usize >= line_start);
    let is_on_line = |offset: &u32| (line_start as u32..=plain.primary.span.start).contains(offset);
    let is_quiet = problems.is_truncated && at == tokens.len()
        || line.any(|token| token.kind == Kind::Invalid)
        || problems.explained.iter().any(is_on_line);

    let trials = TrialParser::new(problems.text, problems.file);
    let context =
        ErrorContext::of_next_error(&trials, tokens, at.saturating_sub(1)).filter(|context| {
            context.at == at
                && context.kind(at) != Kind::Added
                && context.expected().all(also_expects)
        });
    let is_explained =
        is_quiet || context.as_ref().is_some_and(|context| problems.explains(context));
    let recovery = context.map(|context| diagnose(&context, is_explained));
    problems.explained.push(plain.primary.span.start);
    let (diagnostic, change) =
        recovery.map_or((plain, None), |it| (it.diagnostic, Some(it.change)));
    problems.diagnostics.extend((!is_explained).then_some(diagnostic));
    change.map(|change| {
        let mut repaired = tokens.to_vec();
        apply(&change.edits, &mut repaired);
        repaired
    })
}

fn diagnose(context: &ErrorContext, is_explained: bool) -> Recovery {
    // The repair for a common mistake is not tested by a trial parse. Allowing a second one in the
    // same clause could cause an endless loop.
    let recognise_mistake =
        || if is_explained { None } else { common_mistakes::recognise(context) };
    braces::by_indentation(context)
        .or_else(recognise_mistake)
        .or_else(|| repair::search(context))
        .unwrap_or_else(|| Recovery {
            diagnostic: expected::message(context),
            change: panic_mode::clause(context),
        })
}

/// Applies text edits to the list of tokens.
fn apply(edits: &[Edit], tokens: &mut Vec<Token>) {
    let mut rest = std::mem::take(tokens).into_iter().peekable();
    for Edit { span, text } in edits {
        // If an earlier repair inserted a `}` at this offset, the new tokens go before it.
        let is_before = |token: &Token| {
            token.end <= span.start && (token.start < span.start || token.kind != Kind::CloseBrace)
        };
        tokens.extend(std::iter::from_fn(|| rest.next_if(is_before)));
        while rest.next_if(|token| span.start < span.end && token.end <= span.end).is_some() {}
        tokens.extend(synthetic_tokens(text, *span));
    }
    tokens.extend(rest);
}

/// Scans `text`, which a repair inserts. The last token gets the span `place`, and the others get
/// empty spans.
fn synthetic_tokens(text: &str, place: Span) -> impl Iterator<Item = Token> {
    Scanner::new(text).map(move |token| {
        let is_last = text[token.end as usize..].trim().is_empty();
        let end = if is_last { place.end } else { place.start };
        Token { kind: token.kind, start: place.start, end }
    })
}
