//! Copies tokens and comments from the source into a document for the `pretty` crate.
//!
//! A comment at the end of a line stays at the end of a line. A comment on its own line stays on
//! its own line. Any other comment stays next to its token.

use pretty::{Arena, Doc, DocAllocator, DocBuilder};
use rustc_hash::FxHashSet;
use ublc_source::Span;

use super::{INDENT, WIDTH};
use crate::syntax::OtherParser;
use crate::syntax::ast::Ast;
use crate::syntax::lexer::Scanner;
use crate::syntax::token::Kind;

type PrettyDoc<'a> = DocBuilder<'a, Arena<'a>>;

/// The maximum indentation. Without it, the output could grow with the square of the nesting depth.
const DEEPEST_INDENT: usize = 20 * INDENT;

/// The white space between two tokens that have no comment between them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Nothing,
    Space,
    /// A new line if the enclosing group does not fit on one line, and otherwise nothing.
    Soft,
    /// A new line if the enclosing group does not fit on one line, and otherwise a space.
    Line,
    /// A space, or a new line if what follows does not fit.
    Fill,
    Newline,
    BlankLine,
}

/// A token or a comment.
#[derive(Clone, Copy)]
struct TokenOrComment<'a> {
    /// `None` at the end of the file.
    kind: Option<Kind>,
    text: &'a str,
    start: u32,
    /// The line ends between the last piece and this one.
    newlines: usize,
}

impl TokenOrComment<'_> {
    fn is_comment(&self) -> bool {
        self.kind.is_some_and(Kind::is_comment)
    }
}

pub struct SourcePrinter<'a> {
    pub ast: &'a Ast,
    pub text: &'a str,
    /// The spans of the nodes that stand for a dialect's own statements.
    pub foreign: FxHashSet<Span>,
    arena: &'a Arena<'a>,
    pieces: Vec<TokenOrComment<'a>>,
    /// The first piece that has not been printed.
    next: usize,
    document: PrettyDoc<'a>,
    /// The indentation in spaces, assuming that every enclosing group is split over lines.
    pub indent: usize,
}

impl<'a> SourcePrinter<'a> {
    pub fn new(
        arena: &'a Arena<'a>,
        ast: &'a Ast,
        text: &'a str,
        other: Option<&dyn OtherParser>,
        foreign: FxHashSet<Span>,
    ) -> SourcePrinter<'a> {
        let (mut end, mut scanner) = (0, Scanner::new(text));
        let rescan = |token| other.map_or(token, |other| other.rescan(token, text));
        let pieces = std::iter::from_fn(|| scanner.next_rescanned(rescan)).map(|token| {
            let newlines = text[end..token.range().start].matches('\n').count();
            end = token.range().end;
            let text = text[token.range()].trim_end();
            TokenOrComment { kind: Some(token.kind), text, start: token.start, newlines }
        });
        let last = TokenOrComment { kind: None, text: "", start: u32::MAX, newlines: 1 };
        let mut pieces: Vec<TokenOrComment> = pieces.chain([last]).collect();
        // No token comes before the first piece, so it starts a line.
        pieces[0].newlines = 1;
        SourcePrinter {
            ast,
            text,
            foreign,
            arena,
            pieces,
            next: 0,
            document: arena.nil(),
            indent: 0,
        }
    }

    pub fn finish(mut self) -> String {
        self.closing_comments();
        let mut text = String::new();
        _ = self.document.render_fmt(WIDTH, &mut text);
        // Remove the line break that was printed before the first item or comment.
        let text = text.trim_start_matches([' ', '\n']);
        if text.is_empty() { String::new() } else { format!("{text}\n") }
    }

    // Structure.

    /// Makes a group of the output of `print`. Either the group fits on one line, or all of its own
    /// optional line breaks are used.
    pub fn group(&mut self, print: impl FnOnce(&mut Self)) {
        let inner = self.separate_document(print);
        self.add(inner.group());
    }

    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        let step = if self.indent < DEEPEST_INDENT { INDENT } else { 0 };
        self.indent += step;
        let inner = self.separate_document(print);
        self.indent -= step;
        self.add(inner.nest(step as isize));
    }

    fn separate_document(&mut self, print: impl FnOnce(&mut Self)) -> PrettyDoc<'a> {
        let outer = std::mem::replace(&mut self.document, self.arena.nil());
        print(self);
        std::mem::replace(&mut self.document, outer)
    }

    fn add(&mut self, more: PrettyDoc<'a>) {
        self.document = std::mem::replace(&mut self.document, self.arena.nil()).append(more);
    }

    // Tokens.

    /// The index of the next token, past any comments.
    fn upcoming(&self) -> usize {
        self.next + self.pieces[self.next..].iter().take_while(|piece| piece.is_comment()).count()
    }

    pub fn is_at(&self, kind: Kind) -> bool {
        self.pieces[self.upcoming()].kind == Some(kind)
    }

    /// Where the next token starts in the file.
    pub fn offset(&self) -> u32 {
        self.pieces[self.upcoming()].start
    }

    /// Whether the next gap must contain a line break, because of a comment or a blank line.
    pub fn must_break(&self) -> bool {
        self.pieces[self.next].newlines > 1 || self.has_comment_that_ends_line()
    }

    pub fn has_comment_that_ends_line(&self) -> bool {
        self.pieces[self.next..=self.upcoming()][1..].iter().any(|piece| piece.newlines > 0)
    }

    pub fn has_comments(&self) -> bool {
        self.pieces[self.next].is_comment()
    }

    pub fn token(&mut self) {
        if self.has_comments() {
            self.gap(Gap::Nothing);
        }
        self.copy(true);
    }

    /// Prints the tokens before an offset, with the text between them as it is.
    pub fn as_written(&mut self, end: u32) {
        let count = self.pieces[self.next..].iter().take_while(|piece| piece.start < end).count();
        let Some(last) = (self.next..self.next + count).rfind(|&it| !self.pieces[it].is_comment())
        else {
            return;
        };
        let (start, piece) = (self.pieces[self.next].start as usize, self.pieces[last]);
        self.pieces[last].text = &self.text[start..piece.start as usize + piece.text.len()];
        self.next = last;
        self.copy(true);
    }

    /// Prints the next piece as it is. One that `has_width` counts toward the length of its line.
    fn copy(&mut self, has_width: bool) {
        for (index, line) in self.pieces[self.next].text.lines().enumerate() {
            if index > 0 {
                self.add(self.newline().nest(-(DEEPEST_INDENT as isize)));
            }
            self.add(if has_width { self.arena.text(line) } else { self.zero_width(line) });
        }
        self.next += 1;
    }

    /// Skips a `,` or a `;` in the source. The caller prints it, so that it comes before any
    /// comment at the end of the line. The token may be absent, as the last comma of a list often
    /// is.
    fn skip(&mut self, kind: Kind) {
        self.attached_comments();
        let at = self.upcoming();
        if self.pieces[at].kind == Some(kind) {
            let newlines = self.pieces[at].newlines.min(1);
            self.pieces[at + 1].newlines = self.pieces[at + 1].newlines.max(newlines);
            self.pieces[self.next..=at].rotate_right(1);
            self.next += 1;
        }
    }

    /// Moves an operator after the comments that follow it at the end of a line, because the style
    /// puts an operator at the start of the next line.
    pub fn defer_operator(&mut self) {
        let at = self.upcoming();
        let comments = self.pieces[at + 1..].iter().take_while(|it| it.is_comment()).count();
        let later = at + 2..=at + 1 + comments;
        if let Some(line) = later.rev().find(|&index| self.pieces[index].newlines > 0) {
            self.pieces[at + 1].newlines =
                self.pieces[at + 1].newlines.max(self.pieces[at].newlines);
            (self.pieces[at].newlines, self.pieces[line].newlines) = (1, 0);
            self.pieces[at..line].rotate_left(1);
        }
    }

    pub fn semicolon(&mut self) {
        self.skip(Kind::Semicolon);
        self.add(self.arena.text(";"));
    }

    pub fn comma(&mut self) {
        self.skip(Kind::Comma);
        self.add(self.arena.text(","));
    }

    /// Prints a trailing comma, which appears only if the enclosing group is split over lines.
    pub fn last_comma(&mut self) {
        self.skip(Kind::Comma);
        self.add(self.arena.text(",").flat_alt(self.arena.nil()));
    }

    pub fn drop_comma(&mut self) {
        self.skip(Kind::Comma);
    }

    // Gaps and comments.

    /// A gap within a construct, where no blank line is kept.
    pub fn gap(&mut self, wanted: Gap) {
        let goes_on = !matches!(
            self.pieces[self.upcoming()].kind,
            Some(
                Kind::OpenBrace | Kind::Else | Kind::While | Kind::CloseParen | Kind::CloseBracket
            )
        );
        if self.has_comments() && goes_on && matches!(wanted, Gap::Nothing | Gap::Space) {
            self.indented(|this| this.fill_gap(wanted, false));
        } else {
            self.fill_gap(wanted, false);
        }
    }

    /// A gap between two members of a list or a block, where a blank line is kept.
    pub fn gap_between(&mut self, wanted: Gap) {
        self.fill_gap(wanted, true);
    }

    fn fill_gap(&mut self, mut wanted: Gap, mut keeps_blank: bool) {
        self.attached_comments();
        if self.trailing_comments() && wanted != Gap::BlankLine {
            wanted = Gap::Newline;
        }
        while self.line_of_comments(wanted, keeps_blank) {
            (wanted, keeps_blank) = (Gap::Newline, true);
        }
        let follows_bracket =
            self.pieces[..self.next].last().and_then(|it| it.kind).is_some_and(Kind::opens);
        if self.has_comments() && wanted == Gap::Nothing && !follows_bracket {
            wanted = Gap::Space;
        }
        self.separate(wanted, keeps_blank);
        while self.has_comments() {
            self.copy(true);
            self.separate(Gap::Space, false);
        }
    }

    /// Prints the comments before a closing bracket. Returns whether they end a line.
    pub fn closing_comments(&mut self) -> bool {
        self.attached_comments();
        let upcoming = self.upcoming();
        if !self.has_comments() {
            return false;
        }
        self.pieces[upcoming].newlines = 1;
        self.trailing_comments();
        while self.line_of_comments(Gap::Newline, true) {}
        true
    }

    /// How many comments follow on one line, and whether they end it.
    fn comments_in_line(&self) -> (usize, bool) {
        let pieces = &self.pieces[self.next..];
        let in_line = |&(index, piece): &(usize, &TokenOrComment)| {
            piece.is_comment() && (index == 0 || piece.newlines == 0)
        };
        let count = pieces.iter().enumerate().take_while(in_line).count();
        (count, count > 0 && pieces[count].newlines > 0)
    }

    /// Prints the comments that come directly before a `,`, a `;` or a closing bracket on the same
    /// line.
    fn attached_comments(&mut self) {
        let (count, ends_line) = self.comments_in_line();
        let closes = |kind: Kind| kind.closes() || matches!(kind, Kind::Comma | Kind::Semicolon);
        if !ends_line && self.pieces[self.next + count].kind.is_some_and(closes) {
            self.comments_after_token(count);
        }
    }

    /// Prints the comments that follow a token and end its line. Returns whether there were any.
    fn trailing_comments(&mut self) -> bool {
        let (count, ends_line) = self.comments_in_line();
        let are_trailing = ends_line && self.pieces[self.next].newlines == 0;
        self.comments_after_token(if are_trailing { count } else { 0 });
        are_trailing
    }

    /// Prints comments with zero width, so that a long comment does not force a line break in the
    /// code.
    fn comments_after_token(&mut self, count: usize) {
        for _ in 0..count {
            self.add(self.zero_width(" "));
            self.copy(false);
        }
    }

    /// Prints a line that has only comments. Returns whether there was one.
    fn line_of_comments(&mut self, wanted: Gap, keeps_blank: bool) -> bool {
        let (count, ends_line) = self.comments_in_line();
        if ends_line {
            self.separate(
                if wanted == Gap::BlankLine { wanted } else { Gap::Newline },
                keeps_blank,
            );
            for index in 0..count {
                self.separate(if index == 0 { Gap::Nothing } else { Gap::Space }, false);
                self.copy(false);
            }
        }
        ends_line
    }

    pub fn separate(&mut self, gap: Gap, keeps_blank: bool) {
        let is_blank = keeps_blank && self.pieces[self.next].newlines > 1;
        self.add(match if is_blank { Gap::BlankLine } else { gap } {
            Gap::Nothing => self.arena.nil(),
            Gap::Space => self.arena.space(),
            Gap::Soft => self.newline().flat_alt(self.arena.nil()),
            Gap::Line => self.newline().flat_alt(self.arena.space()),
            Gap::Fill => self.newline().flat_alt(self.arena.space()).group(),
            Gap::Newline => self.newline(),
            Gap::BlankLine => {
                self.newline().nest(-(DEEPEST_INDENT as isize)).append(self.newline())
            }
        });
    }

    /// `pretty` takes a line's indentation from the document that follows the line break. Adding an
    /// empty text makes it use the current indentation.
    fn newline(&self) -> PrettyDoc<'a> {
        self.arena.hardline().append(self.zero_width(""))
    }

    fn zero_width(&self, text: &'a str) -> PrettyDoc<'a> {
        DocBuilder(self.arena, Doc::RenderLen(0, self.arena.alloc(Doc::BorrowedText(text))).into())
    }

    /// Whether there is a comment between the next token and the offset `end`.
    pub fn has_comments_before(&self, end: u32) -> bool {
        self.pieces[self.upcoming()..]
            .iter()
            .take_while(|it| it.start < end)
            .any(TokenOrComment::is_comment)
    }
}
