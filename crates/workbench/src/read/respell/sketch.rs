//! The rules as lists of tokens, for the steps that look at symbols.

use rustc_hash::FxHashSet;

use super::Respelling;
use crate::grammar::Notation;
use crate::read::GrammarReader;
use crate::read::textbook::{Braces, TextbookToken, TextbookTokenKind as Kind, name, tokenize};

pub struct SketchRule<'a> {
    pub head: TextbookToken<'a>,
    /// All that follows the arrow, with the bars but without any equations.
    pub body: Vec<TextbookToken<'a>>,
}

impl<'a> SketchRule<'a> {
    pub fn alternatives(&self) -> impl DoubleEndedIterator<Item = &[TextbookToken<'a>]> {
        self.body.split(|token| token.kind == Kind::Bar)
    }
}

#[derive(Default)]
pub struct Sketch<'a> {
    pub rules: Vec<SketchRule<'a>>,
    pub heads: FxHashSet<String>,
    /// The terminals of `%token`, `%left` and the like.
    pub declared: FxHashSet<String>,
}

impl<'a> Sketch<'a> {
    /// The sketch is empty if the text has a lexical error, which the parser will report.
    pub(super) fn of(respelling: &Respelling<'a>, is_ebnf: bool) -> Sketch<'a> {
        let reader = GrammarReader::new(
            respelling.text,
            respelling.file,
            Notation::Textbook,
            Default::default(),
        );
        let braces = match (respelling.is_definition, is_ebnf) {
            (true, _) => Braces::Equations,
            (false, true) => Braces::Apart,
            (false, false) => Braces::Plain,
        };
        let (tokens, mut sketch) =
            (tokenize(&reader, braces).unwrap_or_default(), Sketch::default());
        for line in tokens.split(|token| token.kind == Kind::LineEnd) {
            match line {
                [head, arrow, body @ ..] if arrow.kind == Kind::Arrow => {
                    let body = body.iter().filter(|it| it.kind != Kind::Equations).copied();
                    sketch.heads.insert(name(head));
                    sketch.rules.push(SketchRule { head: *head, body: body.collect() });
                }
                [directive, arguments @ ..] if directive.kind == Kind::Directive => {
                    sketch.declared.extend(arguments.iter().map(name));
                }
                _ => {}
            }
        }
        sketch
    }

    pub fn tokens(&self) -> impl Iterator<Item = &TextbookToken<'a>> {
        self.rules.iter().flat_map(|rule| &rule.body)
    }

    pub fn is_nonterminal(&self, token: &TextbookToken) -> bool {
        matches!(token.kind, Kind::Word | Kind::Bracketed) && self.heads.contains(&name(token))
    }

    /// Whether the token is a terminal only because nothing says what else it is.
    pub fn is_bare_terminal(&self, token: &TextbookToken) -> bool {
        let name = name(token);
        matches!(token.kind, Kind::Word | Kind::Bracketed)
            && !self.heads.contains(&name)
            && !self.declared.contains(&name)
    }
}

/// Whether there is no space between two tokens.
pub fn touch(left: &TextbookToken, right: &TextbookToken) -> bool {
    left.span.end == right.span.start
}
