//! The `transform` and `print` commands of `ublc grammar`, which print a grammar.

use clap::ValueEnum;
use ublc_document::json;
use ublc_source::{Diagnostic, FileId};
use ublc_workbench::grammar::{END, Grammar, Notation};
use ublc_workbench::print::{print, print_ebnf};
use ublc_workbench::read::is_definition;
use ublc_workbench::sdt;
use ublc_workbench::sets::useless::reduce;
use ublc_workbench::tables::method::Method;
use ublc_workbench::transform::{DROPPED_PRECEDENCE, TransformError, Transformation, transform};
use ublc_workbench::view::rules_json;

use super::{GrammarFile, GrammarOutput, GrammarSession, listing};
use crate::cli::Failure;
use crate::cli::output::OutputFormat;

#[derive(Clone, Copy, ValueEnum)]
enum NotationName {
    Textbook,
    Ebnf,
    Yacc,
    Lalrpop,
}

#[derive(Clone, Copy, ValueEnum)]
enum TransformStep {
    /// Remove the useless symbols
    Reduce,
    /// Remove the rules whose body is empty
    #[value(aliases = ["epsilon-rules", "empty-rules"])]
    Epsilon,
    /// Remove the rules whose body is one nonterminal
    #[value(alias = "unit-rules")]
    Unit,
    /// Remove left recursion of every kind
    LeftRecursion,
    /// Factor out the prefixes that alternatives share
    LeftFactor,
    /// Turn precedence declarations into one nonterminal for each level
    Stratify,
    /// Move the equations of an L-attributed definition to where they run
    Scheme,
    /// Replace the actions inside a body with marker nonterminals, for an LR parser
    Markers,
}

/// Rewrite the grammar, keeping its language
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    ublc grammar transform examples/grammars/operators.y stratify left-recursion --as textbook")]
pub struct TransformCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// The changes to make, in order
    #[arg(required = true, value_name = "STEP")]
    steps: Vec<TransformStep>,

    /// The notation to write, in place of the grammar's own
    #[arg(long = "as", value_name = "NOTATION")]
    target: Option<NotationName>,
}

impl TransformCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let file = session.open(&self.file.path)?;
        let is_on_actions =
            |step: &TransformStep| matches!(step, TransformStep::Scheme | TransformStep::Markers);
        let has_actions = is_definition(session.sources.file(file));
        if self.steps.iter().any(is_on_actions) {
            let file = rewrite_definition(session, file, &self.steps)?;
            return answer_with_definition(session, file, self.target);
        } else if has_actions
            && self.target.is_none()
            && self.steps.iter().all(|it| matches!(it, TransformStep::LeftRecursion))
        {
            match rewrite_definition(session, file, &self.steps) {
                Ok(file) => return answer_with_definition(session, file, None),
                // The rules alone can still be transformed.
                Err(_) => {
                    let errors = session.diagnostics.drain(..).filter(Diagnostic::is_error);
                    session.remarks.extend(errors.take(1).map(|error| error.message));
                }
            }
        }
        let mut grammar = session.read(file)?;
        // Every step removes the useless symbols, but only `reduce` was asked to.
        if !matches!(self.steps[0], TransformStep::Reduce) {
            let warnings = reduce(&grammar).map_or(Vec::new(), |reduced| reduced.warnings());
            session.diagnostics.extend(warnings.into_iter().filter(|it| it.code != "cyclic"));
        }
        session.remarks.extend(
            (has_actions && self.target.is_none()).then(|| "the result has no actions".into()),
        );
        for step in self.steps {
            let transformation = match step {
                TransformStep::Epsilon => Transformation::EmptyRules,
                TransformStep::Unit => Transformation::UnitRules,
                TransformStep::LeftRecursion => Transformation::LeftRecursion,
                TransformStep::LeftFactor => Transformation::LeftFactor,
                TransformStep::Stratify => Transformation::Stratify,
                _ => Transformation::Reduce,
            };
            let result = transform(&grammar, transformation, &session.limits)
                .map_err(|it| failure(session, it))?;
            session.remarks.extend(result.remark);
            grammar = result.grammar;
        }
        let text = printed(session, &grammar, self.target);
        answer_with_grammar(session, &grammar, text)
    }
}

fn failure(session: &mut GrammarSession, error: TransformError) -> Failure {
    match error {
        TransformError::Inapplicable(error) => session.fail(*error),
        TransformError::Limit(exceeded) => exceeded.into(),
    }
}

/// Applies steps to a definition with its actions. Each result is a new file, which the next step reads.
fn rewrite_definition(
    session: &mut GrammarSession,
    mut file: FileId,
    steps: &[TransformStep],
) -> Result<FileId, Failure> {
    for step in steps {
        let (definition, limits) = (&session.read_definition(file)?, &session.limits.clone());
        let text = match step {
            TransformStep::Scheme => sdt::to_scheme(definition, limits),
            TransformStep::Markers => {
                let method = session.flags.method.unwrap_or_default().max(Method::Lr0);
                sdt::insert_markers(definition, method, limits).map(|(text, warning)| {
                    session.diagnostics.extend(warning);
                    text
                })
            }
            TransformStep::LeftRecursion => {
                match sdt::remove_left_recursion(definition, limits).transpose() {
                    Some(text) => text.inspect(|_| {
                        session.remarks.extend(
                            definition.grammar.has_precedence().then(|| DROPPED_PRECEDENCE.into()),
                        )
                    }),
                    None => {
                        session.remarks.push(
                            "there is no left recursion, so that step changed nothing".into(),
                        );
                        continue;
                    }
                }
            }
            _ => {
                let text = "only the steps `scheme`, `markers` and `left-recursion` keep the actions, so they go with no others";
                return Err(Failure::usage(text.into()));
            }
        };
        let text = text.map_err(|error| failure(session, error))?;
        file = session.sources.add("<result>.sdd", &text);
    }
    Ok(file)
}

fn answer_with_definition(
    session: &mut GrammarSession,
    file: FileId,
    target: Option<NotationName>,
) -> Result<GrammarOutput, Failure> {
    // Reading the result again would repeat the messages about it.
    let known = session.diagnostics.len();
    let grammar = session.read(file)?;
    session.diagnostics.truncate(known);
    let text = match target {
        Some(_) => printed(session, &grammar, target),
        None => session.sources.file(file).text.to_string(),
    };
    answer_with_grammar(session, &grammar, text)
}

/// Print the grammar's source, or its expanded rules in another notation
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar print ubl > my.lalrpop\n  ublc grammar print ubl --as yacc"
)]
pub struct PrintCommand {
    #[command(flatten)]
    file: GrammarFile,

    /// Expand the rules, and write them in this notation
    #[arg(long = "as", value_name = "NOTATION")]
    target: Option<NotationName>,
}

impl PrintCommand {
    pub(super) fn execute(self, session: &mut GrammarSession) -> Result<GrammarOutput, Failure> {
        let file = session.open(&self.file.path)?;
        let grammar = session.read(file)?;
        let text = match self.target {
            Some(_) => printed(session, &grammar, self.target),
            None => session.sources.file(file).text.to_string(),
        };
        answer_with_grammar(session, &grammar, text)
    }
}

/// Prints a grammar in a notation, and adds a remark if the notation cannot express all of it.
fn printed(session: &mut GrammarSession, grammar: &Grammar, name: Option<NotationName>) -> String {
    let notation = name.map_or(grammar.declarations.notation, |name| match name {
        NotationName::Textbook | NotationName::Ebnf => Notation::Textbook,
        NotationName::Yacc => Notation::Yacc,
        NotationName::Lalrpop => Notation::Lalrpop,
    });
    let has_patterns = grammar.declarations.lexemes.iter().any(|lexeme| lexeme.is_pattern);
    let is_ebnf = matches!(name, Some(NotationName::Ebnf));
    let loss = match notation {
        _ if is_ebnf && grammar.has_precedence() => {
            "EBNF has no `%left` or `%right`, so they are left out; the step `stratify` turns them into rules"
        }
        Notation::Lalrpop if grammar.has_precedence() => {
            "LALRPOP has no `%left` or `%right`, so they are left out; the step `stratify` turns them into rules"
        }
        Notation::Yacc if has_patterns => {
            "Yacc has no patterns for its tokens, so they are left out"
        }
        Notation::Textbook | Notation::Lalrpop
            if grammar.occurrences().any(|it| it.1 == END.into()) =>
        {
            "only Yacc can name the end marker in a rule, so here it becomes an ordinary terminal"
        }
        _ => "",
    };
    session.remarks.extend((!loss.is_empty()).then(|| loss.into()));
    if is_ebnf { print_ebnf(grammar) } else { print(grammar, notation) }
}

fn answer_with_grammar(
    session: &GrammarSession,
    grammar: &Grammar,
    text: String,
) -> Result<GrammarOutput, Failure> {
    let format = session.flags.format;
    if format == OutputFormat::Text {
        return Ok(text.into());
    }
    session.answer(
        || listing(format, "grammar", text.lines().map(String::from)),
        || json::object! { "text": text, "rules": rules_json(grammar) },
    )
}
