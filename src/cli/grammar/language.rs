//! `sentences`, `transform`, `print` and `diff`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ValueEnum;

use super::{Answer, File, Session};
use crate::cli::Failure;
use crate::cli::output::Format;
use crate::source::wording::counted;
use crate::view::document::{Block, Table};
use crate::view::grammar::diff::DiffView;
use crate::view::grammar::{rules_json, sentences_json};
use crate::view::json;
use crate::workbench::analysis::Analysis;
use crate::workbench::grammar::{END, Grammar, Notation};
use crate::workbench::transform::{Obstacle, Transformation, transform};
use crate::workbench::{diff, print, sentences};

/// List the shortest sentences, or random ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc grammar sentences examples/grammars/expression.txt\n  \
    ublc grammar sentences ubl --seed 7 --count 3 --length 40")]
pub struct Sentences {
    #[command(flatten)]
    file: File,

    /// How many
    #[arg(long, short = 'n', value_name = "N", default_value = "10")]
    count: NonZeroUsize,

    /// Make random sentences
    #[arg(long)]
    random: bool,

    /// Make random sentences from this seed [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// The most tokens in a sentence [default: 20, for random ones]
    #[arg(long, value_name = "N")]
    length: Option<usize>,
}

impl Sentences {
    pub(super) fn execute(self, session: &mut Session) -> Result<Answer, Failure> {
        const USUAL_LENGTH: usize = 20;
        let grammar = &session.load(&self.file.path)?.grammar;
        let (analysis, count) = (&Analysis::new(grammar, session.limits), self.count.get());
        let mut found = match self.seed.or(self.random.then_some(0)) {
            Some(seed) => {
                sentences::random(analysis, count, self.length.unwrap_or(USUAL_LENGTH), seed)?
            }
            None => sentences::shortest(analysis, count)?,
        };
        found.retain(|sentence| self.length.is_none_or(|length| sentence.len() <= length));
        session.remarks.extend(
            (found.len() < count)
                .then(|| format!("only {} could be found", counted(found.len(), "sentence"))),
        );
        let lines = || found.iter().map(|sentence| grammar.spell(sentence)).collect();
        let json = || Ok(json::object! { "sentences": sentences_json(grammar, &found) });
        Ok(session
            .flags
            .format
            .write(|| Ok(vec![listing(session.flags.format, "sentence", lines())]), json)?
            .into())
    }
}

/// Lines, or a table of one column for the formats that hold nothing else.
fn listing(format: Format, header: &str, lines: Vec<String>) -> Block {
    match format {
        Format::Csv | Format::Dot | Format::Svg => {
            Block::Table(Table::new(&[header], lines.into_iter().map(|line| vec![line]).collect()))
        }
        _ => Block::Lines(lines),
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum NotationName {
    Textbook,
    Yacc,
    Lalrpop,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    /// Remove the useless symbols
    Reduce,
    /// Remove left recursion, direct and indirect
    LeftRecursion,
    /// Factor out the prefixes that alternatives share
    LeftFactor,
    /// Turn precedence declarations into one nonterminal a level
    Stratify,
}

/// Rewrite the grammar, keeping its language
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    ublc grammar transform examples/grammars/operators.y stratify left-recursion --as textbook")]
pub struct Transform {
    #[command(flatten)]
    file: File,

    /// The changes to make, in order
    #[arg(required = true, value_name = "STEP")]
    steps: Vec<Step>,

    /// The notation to write, in place of the grammar's own
    #[arg(long = "as", value_name = "NOTATION")]
    notation: Option<NotationName>,
}

impl Transform {
    pub(super) fn execute(self, session: &mut Session) -> Result<Answer, Failure> {
        let file = session.open(&self.file.path)?;
        let mut grammar = session.read(file)?;
        for step in self.steps {
            let transformation = match step {
                Step::Reduce => Transformation::Reduce,
                Step::LeftRecursion => Transformation::LeftRecursion,
                Step::LeftFactor => Transformation::LeftFactor,
                Step::Stratify => Transformation::Stratify,
            };
            let result =
                transform(&grammar, transformation, &session.limits).map_err(|obstacle| {
                    match obstacle {
                        Obstacle::Inapplicable(error) => session.fail(*error),
                        Obstacle::Limit(refusal) => refusal.into(),
                    }
                })?;
            session.remarks.extend(result.remark);
            grammar = result.grammar;
        }
        let text = printed(session, &grammar, self.notation);
        answer_with_grammar(session.flags.format, &grammar, text)
    }
}

/// Give the grammar's source, or its expanded rules in another notation
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ublc grammar print ubl > my.lalrpop\n  ublc grammar print ubl --as yacc"
)]
pub struct Print {
    #[command(flatten)]
    file: File,

    /// Expand the rules, and write them in this notation
    #[arg(long = "as", value_name = "NOTATION")]
    notation: Option<NotationName>,
}

impl Print {
    pub(super) fn execute(self, session: &mut Session) -> Result<Answer, Failure> {
        let file = session.open(&self.file.path)?;
        let grammar = session.read(file)?;
        let text = match self.notation {
            Some(_) => printed(session, &grammar, self.notation),
            None => session.sources.file(file).text.to_string(),
        };
        answer_with_grammar(session.flags.format, &grammar, text)
    }
}

fn printed(session: &mut Session, grammar: &Grammar, name: Option<NotationName>) -> String {
    let notation = name.map_or(grammar.declarations.notation, |name| match name {
        NotationName::Textbook => Notation::Textbook,
        NotationName::Yacc => Notation::Yacc,
        NotationName::Lalrpop => Notation::Lalrpop,
    });
    let has_patterns = grammar.declarations.lexemes.iter().any(|lexeme| lexeme.is_pattern);
    let loss = match notation {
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
    print::print(grammar, notation)
}

fn answer_with_grammar(format: Format, grammar: &Grammar, text: String) -> Result<Answer, Failure> {
    if format == Format::Text {
        return Ok(text.into());
    }
    let document =
        || Ok(vec![listing(format, "grammar", text.lines().map(String::from).collect())]);
    Ok(format
        .write(document, || Ok(json::object! { "text": text, "rules": rules_json(grammar) }))?
        .into())
}

/// Compare two grammars: rules, conflicts, and sentences that only one accepts
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ublc grammar diff examples/grammars/expression.txt examples/grammars/expression_ll.txt"
)]
pub struct Diff {
    /// The grammar as it was
    old: PathBuf,

    /// The grammar as it is now
    new: PathBuf,

    /// How many of each grammar's shortest sentences to try, besides aimed and random ones
    #[arg(long, value_name = "N", default_value = "2000")]
    count: NonZeroUsize,
}

impl Diff {
    pub(super) fn execute(self, session: &mut Session) -> Result<Answer, Failure> {
        let grammars = [session.load(&self.old)?.grammar, session.load(&self.new)?.grammar];
        let [old, new] = &grammars.each_ref().map(|grammar| Analysis::new(grammar, session.limits));
        let (method, count) = (session.method(), self.count.get());
        let view = DiffView {
            sides: [
                (old.grammar, diff::compare(old, new, method, count)?),
                (new.grammar, diff::compare(new, old, method, count)?),
            ],
        };
        Ok(session.flags.format.write(|| Ok(view.document()), || Ok(view.json()))?.into())
    }
}
