//! Parses the declarations and productions of a `.ag` file, by recursive descent. Every run of the
//! compiler reads the built-in file, and this takes a fraction of a table-driven parser's time.

use ublc_source::{Diagnostic, Edit, FileId, Sources, Span};

use super::syntax::*;
use super::tokens::{Token, TokenKind, tokenize};
use crate::notation::{AttributeKind, DOTS};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub struct Parser<'a> {
    pub text: &'a str,
    file: FileId,
    tokens: Vec<Token>,
    next: usize,
    /// How deeply the current expression is nested.
    pub depth: usize,
    pub syntax: &'a mut Syntax,
}

/// Adds a file to `syntax`. It stops at the first error.
pub fn parse(sources: &Sources, file: FileId, syntax: &mut Syntax) -> Parsed<()> {
    let text = &*sources.file(file).text;
    let tokens = tokenize(text);
    syntax.expressions.reserve(tokens.len() / 2);
    let mut parser = Parser { text, file, tokens, next: 0, depth: 0, syntax };
    while parser.peek() != TokenKind::End {
        if parser.peek() == TokenKind::Mark("%") {
            parser.declaration()?;
        } else {
            parser.production()?;
        }
    }
    Ok(())
}

/// Reading tokens.
impl<'a> Parser<'a> {
    #[inline]
    pub fn peek(&self) -> TokenKind {
        self.tokens[self.next].kind
    }

    #[inline]
    pub fn here(&self) -> Span {
        Span::new(self.file, self.tokens[self.next].range())
    }

    #[inline]
    pub fn word(&self) -> &'a str {
        &self.text[self.tokens[self.next].range()]
    }

    /// The span from `start` to the last token that was taken.
    #[inline]
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.next - 1].end, ..start }
    }

    #[inline]
    pub fn take(&mut self) -> Span {
        let span = self.here();
        self.next += 1;
        span
    }

    #[inline]
    pub fn eat(&mut self, mark: &'static str) -> bool {
        let is_there = self.peek() == TokenKind::Mark(mark);
        self.next += usize::from(is_there);
        is_there
    }

    /// Takes a word that is a keyword only in this place.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.peek() == TokenKind::Name && self.word() == word;
        self.next += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, mark: &'static str) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    fn name(&mut self, wanted: &str) -> Parsed<Span> {
        if self.peek() == TokenKind::Name { Ok(self.take()) } else { Err(self.unexpected(wanted)) }
    }

    /// Names with `|` between them.
    pub fn alternatives(&mut self, wanted: &str) -> Parsed<Vec<Span>> {
        let mut names = vec![self.name(wanted)?];
        while self.eat("|") {
            names.push(self.name(wanted)?);
        }
        Ok(names)
    }

    /// Takes a `Field` token, and returns the name after its dot.
    pub fn attribute_name(&mut self) -> Span {
        let name = self.word().trim_start_matches(DOTS).trim_start();
        let span = self.take();
        Span { start: span.end - name.len() as u32, ..span }
    }

    pub fn starts_line(&self) -> bool {
        let gap = self.tokens[self.next - 1].end as usize..self.tokens[self.next].start as usize;
        self.text[gap].contains(['\n', '\r'])
    }

    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Box<Diagnostic> {
        let found = match self.peek() {
            TokenKind::End => "the end of the file".into(),
            _ => format!("`{}`", self.word()),
        };
        Diagnostic::error("rules-syntax", self.here(), format!("expected {wanted}, found {found}"))
            .into()
    }
}

impl Parser<'_> {
    fn declaration(&mut self) -> Parsed<()> {
        let start = self.take();
        if self.eat_word("syn") {
            self.attribute(start, AttributeKind::Synthesized)?;
        } else if self.eat_word("inh") {
            self.attribute(start, AttributeKind::Inherited)?;
        } else if self.eat_word("intrinsic") {
            self.attribute(start, AttributeKind::Intrinsic)?;
        } else if self.eat_word("fun") {
            self.function(start)?;
        } else if self.eat_word("sort") {
            let group = self.group(start, "a kind of node")?;
            self.syntax.sorts.push(group);
        } else if self.eat_word("enum") {
            let group = self.group(start, "the name of a constant")?;
            self.syntax.enums.push(group);
        } else {
            return Err(self.unexpected("`syn`, `inh`, `fun`, `sort` or `enum` after `%`"));
        }
        self.eat(";");
        Ok(())
    }

    fn attribute(&mut self, start: Span, kind: AttributeKind) -> Parsed<()> {
        let name = self.name("the name of an attribute")?;
        if !self.eat(":") {
            return Err(self.unexpected("`:` and the attribute's type"));
        }
        let ty = self.name("a type")?;
        let default = if self.eat("=") { Some(self.expression()?) } else { None };
        if !self.eat_word("on") {
            return Err(
                self.unexpected("`on` and the nodes that have the attribute, as in `on Node`")
            );
        }
        let sorts = self.alternatives("a kind of node")?;
        let (mut is_open, mut is_uncopied, mut may_cycle) = (false, false, false);
        while self.peek() == TokenKind::Name && !self.starts_line() {
            *match self.word() {
                "open" => &mut is_open,
                "uncopied" => &mut is_uncopied,
                "cycle" => &mut may_cycle,
                _ => return Err(self.unexpected("`|`, `uncopied`, `cycle` or a new line")),
            } = true;
            self.take();
        }
        let span = self.since(start);
        self.syntax.attributes.push(AttributeDeclaration {
            span,
            kind,
            name,
            ty,
            default,
            sorts,
            is_open,
            is_uncopied,
            may_cycle,
        });
        Ok(())
    }

    fn group(&mut self, start: Span, member: &str) -> Parsed<Group> {
        let name = self.name("a name")?;
        self.expect("=")?;
        let members = self.alternatives(member)?;
        Ok(Group { span: self.since(start), name, members })
    }

    fn function(&mut self, start: Span) -> Parsed<()> {
        let name = self.name("the name of a function")?;
        self.expect("(")?;
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
            parameters.push(self.name("the name of a parameter")?);
        }
        self.expect("=")?;
        let body = self.expression()?;
        let span = self.since(start);
        self.syntax.functions.push(FunctionDeclaration { span, name, parameters, body });
        Ok(())
    }

    fn production(&mut self) -> Parsed<()> {
        let head = self.alternatives("a kind of node, or a declaration that starts with `%`")?;
        let (arrow, mut body) = (self.here(), None);
        if self.eat("→") || self.eat("-") && self.expect(">").map(|()| true)? {
            // A field may be called `then`.
            while matches!(self.peek(), TokenKind::Name | TokenKind::Mark("then" | "?" | "*"))
                && self.word() != "when"
            {
                self.take();
            }
            body = Some(self.since(arrow));
        }
        let guard = if self.eat_word("when") { Some(self.expression()?) } else { None };
        let opening = self.here();
        if guard.is_some() && self.peek() == TokenKind::Mark("=") {
            return Err(self.not_a_comparison());
        } else if !self.eat("{") {
            let form = "a production is a kind of node, perhaps the names of its fields, and its equations";
            return Err(self.unexpected("`{`").note(form).into());
        }
        let production = self.syntax.productions.push(Production { head, body, guard });
        while !self.eat("}") {
            if matches!(self.peek(), TokenKind::End | TokenKind::Mark("%")) {
                return Err(self.unexpected("`}`").related(opening, "to close this").into());
            } else if !self.eat(";") {
                self.statement(production)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, production: ProductionId) -> Parsed<()> {
        let start = self.here();
        let kind = if self.eat("check") {
            let condition = self.expression()?;
            let message = if self.eat(",") { Some(self.expression()?) } else { None };
            StatementKind::Check { condition, message }
        } else {
            self.equation()?
        };
        self.syntax.statements.push(Statement { span: self.since(start), production, kind });
        if matches!(self.peek(), TokenKind::Mark(";" | "}") | TokenKind::End) || self.starts_line()
        {
            Ok(())
        } else if self.peek() == TokenKind::Mark("=") {
            Err(self.not_a_comparison())
        } else {
            Err(self.unexpected("an operator, `;` or `}`"))
        }
    }

    #[cold]
    fn not_a_comparison(&self) -> Box<Diagnostic> {
        self.unexpected("an operator").fix("`==` compares", [Edit::new(self.here(), "==")]).into()
    }

    fn equation(&mut self) -> Parsed<StatementKind> {
        if !matches!(self.peek(), TokenKind::Name | TokenKind::Mark("then")) {
            return Err(self.unexpected("an equation, `check` or `}`"));
        }
        let (node, is_each) = (self.take(), self.eat("["));
        if is_each && !(self.eat_word("i") && self.eat("]")) {
            let error =
                self.unexpected("`[i]`").note("an equation defines every element of a list");
            return Err(error.into());
        }
        if self.peek() != TokenKind::Field {
            let error = self.unexpected("a dot and an attribute");
            return Err(error
                .note(match &self.text[node.range()] {
                    "error" | "warning" => {
                        "a message belongs to a check, as in `check false, warning(\"text\")`"
                    }
                    _ => "an equation has the form `this.size = 2`",
                })
                .into());
        }
        let attribute = self.attribute_name();
        self.expect("=")?;
        Ok(StatementKind::Equation { node, is_each, attribute, value: self.expression()? })
    }
}
