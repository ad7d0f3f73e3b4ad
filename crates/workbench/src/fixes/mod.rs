//! Suggests a fix for each conflict.
//!
//! Each candidate is tried on a copy of the grammar. It must remove the conflict, add no other, and keep
//! what precedence has settled. A candidate that keeps the language is preferred. If there is none, the
//! fix names a sentence that it loses.
//!
//! | Read | For |
//! | --- | --- |
//! | [`trial`] | the test of a candidate, and the search for a sentence that it loses |
//! | [`precedence`] | declarations for Yacc and the textbook notation |
//! | [`usual`] | the order of well-known operators |
//! | [`inlining`] | a nonterminal's alternatives in place of its uses |
//! | [`levels`], [`dangling`] | rewrites for LALRPOP, which has no such declarations |

mod dangling;
mod inlining;
mod levels;
mod precedence;
mod trial;
mod usual;

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use ublc_source::{Edit, Span};

use crate::conflicts::{Conflict, ConflictCause, ConflictChoice, ConflictVerdict, LlConflictKind};
use crate::grammar::{Grammar, Nonterminal, Notation, RuleId, Terminal};
use crate::read::GrammarSource;
use crate::read::lalrpop::{self, ast::LalrpopFile};
use crate::read::yacc::{self, ast::YaccFile};
use crate::tables::analysis::GrammarAnalysis;
use crate::tables::lr::LrTable;
use crate::tables::method::Method;
use crate::transform::{Transformation, transform};
use precedence::Preference;

/// Each trial builds a table, so all trials together may build only this many states for each step of
/// the step limit. A large grammar then gets fewer trials, and `MOST_TRIALS` bounds those of a small one.
const STEPS_PER_STATE: usize = 20;
const MOST_TRIALS: usize = 300;

/// Where a declaration goes, in relation to the line that declares some terminal.
#[derive(Clone, Copy)]
pub enum LevelPlace {
    Before,
    After,
    Instead,
}

pub struct NewLevel {
    pub line: String,
    /// `None` if the file has no precedence yet.
    pub place: Option<(LevelPlace, Terminal)>,
}

pub enum GrammarChange {
    Declare {
        /// From the loosest.
        levels: Vec<NewLevel>,
        /// The rules that need a `%prec`, each with its terminal.
        marked: Vec<(RuleId, String)>,
        guessed: Vec<String>,
    },
    /// Precedence levels for a nonterminal's operators. Each line describes one, from the tightest.
    Levels {
        head: Nonterminal,
        lines: Vec<String>,
        guessed: Vec<String>,
    },
    /// Matched and open forms of nonterminals. The lines are the new rules.
    MatchedAndOpen(Vec<String>),
    Inline(Vec<Nonterminal>),
    Transform(Transformation),
}

impl GrammarChange {
    /// The operators whose place in the order is a guess, as a message names them.
    pub fn guessed(&self) -> &[String] {
        match self {
            GrammarChange::Declare { guessed, .. } | GrammarChange::Levels { guessed, .. } => {
                guessed
            }
            _ => &[],
        }
    }
}

pub struct ConflictFix {
    pub change: GrammarChange,
    /// A sentence that the parser can accept now, and cannot after the change.
    pub lost: Option<Vec<Terminal>>,
    /// Whether the change takes an action that Yacc does not take now.
    pub changes_parses: bool,
    /// The change as edits of the file. The list is empty if a person has to make it.
    pub edits: Vec<Edit>,
    /// The numbers of rules and of cells with a conflict that the grammar has after the change.
    pub result: (usize, usize),
}

impl ConflictFix {
    /// Whether the fix can be made with no person's help.
    pub fn is_automatic(&self) -> bool {
        self.lost.is_none() && !self.edits.is_empty()
    }
}

/// A change that has not been tried yet, and the grammar that it gives.
struct Candidate {
    change: GrammarChange,
    edits: Vec<Edit>,
    grammar: Grammar,
}

struct Fixer<'a> {
    analysis: &'a GrammarAnalysis<'a>,
    table: &'a LrTable,
    source: GrammarSource<'a>,
    yacc: OnceCell<Option<YaccFile<'a>>>,
    lalrpop: OnceCell<Option<LalrpopFile<'a>>>,
    trials_left: Cell<usize>,
}

/// Returns a fix, or `None`, for each conflict.
pub fn suggest(
    analysis: &GrammarAnalysis,
    method: Method,
    conflicts: &[Conflict],
    source: GrammarSource,
) -> Vec<Option<ConflictFix>> {
    let Ok(Some(table)) = analysis.table_if_lr(method) else {
        return transformations(analysis, conflicts);
    };
    let trials_left =
        MOST_TRIALS.min(analysis.limits.steps / STEPS_PER_STATE / table.state_count()).into();
    let fixer = Fixer {
        analysis,
        table,
        source,
        yacc: OnceCell::new(),
        lalrpop: OnceCell::new(),
        trials_left,
    };
    conflicts.iter().map(|conflict| fixer.fix(conflict)).collect()
}

impl<'a> Fixer<'a> {
    fn fix(&self, conflict: &Conflict) -> Option<ConflictFix> {
        let declarations = &self.analysis.grammar.declarations;
        let is_operators = matches!(conflict.cause, ConflictCause::Operators(_));
        match conflict.verdict {
            _ if self.trials_left.get() == 0 => None,
            ConflictVerdict::Method(stronger) if stronger <= Method::Lalr => None,
            ConflictVerdict::Ambiguous if declarations.notation == Notation::Lalrpop => {
                let candidate = if is_operators {
                    levels::rewrite(self, conflict)
                } else {
                    dangling::rewrite(self, conflict)
                };
                self.try_out(conflict, candidate?)
            }
            ConflictVerdict::Ambiguous => {
                // A file with `%expect` has accepted the parses that it has. Any other would rather
                // have the usual meaning of its operators than a shift in every cell.
                let is_usual_first = is_operators && !declarations.settings.expected.are_declared();
                let mut preferences =
                    vec![Preference::Shift, Preference::ShiftByMarker, Preference::Reduce];
                if is_operators {
                    preferences.insert(if is_usual_first { 0 } else { 2 }, Preference::Usual);
                }
                let (mut tried, mut seen) = (Vec::new(), BTreeSet::new());
                for preference in preferences {
                    let candidate = precedence::declare(self, conflict, preference)?;
                    let edits: Vec<_> =
                        candidate.edits.iter().map(|it| (it.span, it.text.clone())).collect();
                    let Some(fix) =
                        seen.insert(edits).then(|| self.try_out(conflict, candidate)).flatten()
                    else {
                        continue;
                    };
                    if fix.lost.is_none()
                        && (!fix.changes_parses || preference == Preference::Usual)
                    {
                        return Some(fix);
                    }
                    tried.push(fix);
                }
                tried.into_iter().min_by_key(|fix| (fix.lost.is_some(), fix.changes_parses))
            }
            _ => {
                let head = |(choice, _): &(ConflictChoice, _)| match *choice {
                    ConflictChoice::Take(action) => {
                        Some(self.analysis.grammar.rules[action.rule()?].head)
                    }
                    ConflictChoice::Predict(_) => None,
                };
                let mut heads: Vec<Nonterminal> =
                    conflict.choices.iter().filter_map(head).collect();
                heads.dedup();
                let singles = heads.iter().map(|&head| vec![head]);
                let mut targets = singles.chain((heads.len() > 1).then(|| heads.clone()));
                targets.find_map(|targets| {
                    self.try_out(conflict, inlining::inline_all(self, targets)?)
                })
            }
        }
    }

    fn yacc(&self) -> Option<&YaccFile<'a>> {
        self.yacc.get_or_init(|| yacc::syntax_tree(self.source.text(), self.source.file)).as_ref()
    }

    fn lalrpop(&self) -> Option<&LalrpopFile<'a>> {
        self.lalrpop
            .get_or_init(|| lalrpop::syntax_tree(self.source.text(), self.source.file))
            .as_ref()
    }

    /// Returns an empty span at the start of the line on which `span` starts.
    fn line_start(&self, span: Span) -> Span {
        let at = self.source.text()[..span.range().start].rfind('\n').map_or(0, |end| end + 1);
        Span::new(span.file, at..at)
    }

    /// Returns an empty span after the line on which `span` ends.
    fn line_end(&self, span: Span) -> Span {
        let (text, end) = (self.source.text(), span.range().end);
        let at = text[end..].find('\n').map_or(text.len(), |length| end + length + 1);
        Span::new(span.file, at..at)
    }

    /// Returns the white space before a span, if nothing else is before it on its line.
    fn margin(&self, span: Span) -> Option<&'a str> {
        let before = &self.source.text()[self.line_start(span).range().start..span.range().start];
        before.trim().is_empty().then_some(before)
    }

    /// Returns the text of a span, with the edits inside it made.
    fn text_with(&self, span: Span, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| edit.span);
        let (text, mut result, mut next) = (self.source.text(), String::new(), span.range().start);
        for edit in edits {
            result.extend([&text[next..edit.span.range().start], &edit.text]);
            next = edit.span.range().end;
        }
        result + &text[next..span.range().end]
    }
}

/// The fixes for LL(1) are transformations of the whole grammar, which always keep the language.
fn transformations(analysis: &GrammarAnalysis, conflicts: &[Conflict]) -> Vec<Option<ConflictFix>> {
    let mut fixes: Vec<Option<ConflictFix>> = conflicts.iter().map(|_| None).collect();
    let steps = [
        (LlConflictKind::LeftRecursion, Transformation::LeftRecursion),
        (LlConflictKind::First, Transformation::LeftFactor),
    ];
    for (wanted, transformation) in steps {
        let Ok(copy) = transform(analysis.grammar, transformation, &analysis.limits) else {
            continue;
        };
        let copy = analysis.of_copy(&copy.grammar);
        // A new nonterminal has the name of the original one, followed by primes.
        let stem = |head: Nonterminal| copy.grammar.name(head).split('\'').next();
        let cells = &copy.ll_table().conflicts;
        let in_conflict: BTreeSet<_> = cells.iter().map(|&(head, _)| stem(head)).collect();
        for (conflict, fix) in conflicts.iter().zip(&mut fixes) {
            if let ConflictCause::Prediction(head, kind) = conflict.cause
                && kind == wanted
                && !in_conflict.contains(&stem(head))
            {
                let (change, result) = (
                    GrammarChange::Transform(transformation),
                    (copy.grammar.rules.len(), cells.len()),
                );
                *fix = Some(ConflictFix {
                    change,
                    lost: None,
                    changes_parses: false,
                    edits: Vec::new(),
                    result,
                });
            }
        }
    }
    fixes
}
