//! Rewrites a grammar's file by a list of steps, and prints the result in a notation.

use ublc_source::{Diagnostic, FileId, Sources};

use crate::grammar::{END, Grammar, Notation};
use crate::limits::{LimitExceeded, Limits};
use crate::print::{print, print_ebnf};
use crate::read::equations::read_definition;
use crate::read::{ReadOptions, is_definition, read};
use crate::sdt;
use crate::sets::useless::reduce;
use crate::tables::method::Method;
use crate::transform::{DROPPED_PRECEDENCE, TransformError, Transformation, transform};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PrintedNotation {
    Textbook,
    Ebnf,
    Yacc,
    Lalrpop,
}

impl PrintedNotation {
    pub const NAMED: [(&str, PrintedNotation); 4] = [
        ("textbook", PrintedNotation::Textbook),
        ("ebnf", PrintedNotation::Ebnf),
        ("yacc", PrintedNotation::Yacc),
        ("lalrpop", PrintedNotation::Lalrpop),
    ];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RewriteStep {
    Rules(Transformation),
    Scheme,
    Markers,
}

const LEFT_RECURSION: RewriteStep = RewriteStep::Rules(Transformation::LeftRecursion);
const REDUCE: RewriteStep = RewriteStep::Rules(Transformation::Reduce);

impl RewriteStep {
    /// Each step with its name and its purpose.
    pub const NAMED: [(&str, RewriteStep, &str); 8] = [
        ("reduce", REDUCE, "Remove the useless symbols"),
        (
            "epsilon",
            Self::Rules(Transformation::EmptyRules),
            "Remove the rules whose body is empty",
        ),
        (
            "unit",
            Self::Rules(Transformation::UnitRules),
            "Remove the rules whose body is one nonterminal",
        ),
        ("left-recursion", LEFT_RECURSION, "Remove left recursion of every kind"),
        (
            "left-factor",
            Self::Rules(Transformation::LeftFactor),
            "Factor out the prefixes that alternatives share",
        ),
        (
            "stratify",
            Self::Rules(Transformation::Stratify),
            "Turn precedence declarations into one nonterminal for each level",
        ),
        (
            "scheme",
            Self::Scheme,
            "Move the equations of an L-attributed definition to where they run",
        ),
        (
            "markers",
            Self::Markers,
            "Replace the actions inside a body with marker nonterminals, for an LR parser",
        ),
    ];
}

#[derive(Debug, thiserror::Error)]
pub enum RewriteError {
    #[error("the diagnostics say why")]
    Reported,
    #[error(transparent)]
    Limit(LimitExceeded),
    #[error(
        "only the steps `scheme`, `markers` and `left-recursion` keep the actions, so they go with no others"
    )]
    MixedSteps,
}

pub struct Rewriter<'a> {
    pub sources: &'a mut Sources,
    pub options: ReadOptions<'a>,
    pub limits: Limits<'a>,
    /// The parser for which markers are inserted.
    pub method: Method,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    pub remarks: &'a mut Vec<String>,
}

impl Rewriter<'_> {
    /// Returns the result's rules and its text. With no target, the text is in the file's own notation.
    pub fn rewrite(
        &mut self,
        file: FileId,
        steps: &[RewriteStep],
        target: Option<PrintedNotation>,
    ) -> Result<(Grammar, String), RewriteError> {
        let of_rules = |step: &RewriteStep| match *step {
            RewriteStep::Rules(transformation) => Some(transformation),
            _ => None,
        };
        let Some(transformations) = steps.iter().map(of_rules).collect::<Option<Vec<_>>>() else {
            let file = self.rewrite_definition(file, steps)?;
            return self.print_result(file, target);
        };
        if steps.is_empty() {
            return self.print_file(file, target);
        }
        let loses_actions = is_definition(self.sources.file(file)) && target.is_none();
        if loses_actions && steps.iter().all(|&step| step == LEFT_RECURSION) {
            if let Ok(file) = self.rewrite_definition(file, steps) {
                return self.print_result(file, None);
            }
            // The rules alone can still be transformed.
            let errors = self.diagnostics.drain(..).filter(Diagnostic::is_error);
            self.remarks.extend(errors.take(1).map(|error| error.message));
        }
        let mut grammar = self.read(file)?;
        // Every step removes the useless symbols, but only `reduce` was asked to.
        if steps[0] != REDUCE {
            let warnings = reduce(&grammar).map_or(Vec::new(), |reduced| reduced.warnings());
            self.diagnostics.extend(warnings.into_iter().filter(|it| it.code != "cyclic"));
        }
        self.remarks.extend(loses_actions.then(|| "the result has no actions".into()));
        for transformation in transformations {
            let result =
                transform(&grammar, transformation, &self.limits).map_err(|it| self.fail(it))?;
            self.remarks.extend(result.remark);
            grammar = result.grammar;
        }
        let text = self.print(&grammar, target);
        Ok((grammar, text))
    }

    fn read(&mut self, file: FileId) -> Result<Grammar, RewriteError> {
        let (grammar, diagnostics) = read(self.sources, file, self.options, &self.limits);
        self.diagnostics.extend(diagnostics);
        grammar.ok_or(RewriteError::Reported)
    }

    fn fail(&mut self, error: TransformError) -> RewriteError {
        match error {
            TransformError::Inapplicable(error) => {
                self.diagnostics.push(*error);
                RewriteError::Reported
            }
            TransformError::Limit(exceeded) => RewriteError::Limit(exceeded),
        }
    }

    /// Applies steps to a definition with its actions. Each result is a new file, which the next step reads.
    fn rewrite_definition(
        &mut self,
        mut file: FileId,
        steps: &[RewriteStep],
    ) -> Result<FileId, RewriteError> {
        for &step in steps {
            let (definition, diagnostics) = read_definition(self.sources, file, self.options);
            self.diagnostics.extend(diagnostics);
            let (definition, limits) = (&definition.ok_or(RewriteError::Reported)?, &self.limits);
            let text = match step {
                RewriteStep::Scheme => sdt::to_scheme(definition, limits),
                RewriteStep::Markers => {
                    let marked =
                        sdt::insert_markers(definition, self.method.max(Method::Lr0), limits);
                    marked.map(|(text, warning)| {
                        self.diagnostics.extend(warning);
                        text
                    })
                }
                LEFT_RECURSION => {
                    let Some(text) = sdt::remove_left_recursion(definition, limits).transpose()
                    else {
                        self.remarks.push(
                            "there is no left recursion, so that step changed nothing".into(),
                        );
                        continue;
                    };
                    let has_dropped = text.is_ok() && definition.grammar.has_precedence();
                    self.remarks.extend(has_dropped.then(|| DROPPED_PRECEDENCE.into()));
                    text
                }
                RewriteStep::Rules(_) => return Err(RewriteError::MixedSteps),
            };
            let text = text.map_err(|error| self.fail(error))?;
            file = self.sources.add("<result>.sdd", &text);
        }
        Ok(file)
    }

    fn print_result(
        &mut self,
        file: FileId,
        target: Option<PrintedNotation>,
    ) -> Result<(Grammar, String), RewriteError> {
        // Reading the result again would repeat the messages about it.
        let known = self.diagnostics.len();
        self.print_file(file, target).inspect(|_| self.diagnostics.truncate(known))
    }

    fn print_file(
        &mut self,
        file: FileId,
        target: Option<PrintedNotation>,
    ) -> Result<(Grammar, String), RewriteError> {
        let grammar = self.read(file)?;
        let text = match target {
            Some(_) => self.print(&grammar, target),
            None => self.sources.file(file).text.to_string(),
        };
        Ok((grammar, text))
    }

    /// Prints a grammar in a notation, and adds a remark if the notation cannot express all of it.
    fn print(&mut self, grammar: &Grammar, name: Option<PrintedNotation>) -> String {
        let notation = name.map_or(grammar.declarations.notation, |name| match name {
            PrintedNotation::Textbook | PrintedNotation::Ebnf => Notation::Textbook,
            PrintedNotation::Yacc => Notation::Yacc,
            PrintedNotation::Lalrpop => Notation::Lalrpop,
        });
        let has_patterns = grammar.declarations.lexemes.iter().any(|lexeme| lexeme.is_pattern);
        let is_ebnf = matches!(name, Some(PrintedNotation::Ebnf));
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
        self.remarks.extend((!loss.is_empty()).then(|| loss.into()));
        if is_ebnf { print_ebnf(grammar) } else { print(grammar, notation) }
    }
}
