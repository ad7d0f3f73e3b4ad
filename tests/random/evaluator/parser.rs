//! A recursive descent parser. A struct or an enum must be declared before it is used, as the
//! generators do, so that the parser can look types up as it goes.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::syntax::*;
use super::types::Type;
use super::values::{Operator, Value};
use super::{lexer, memory, unsupported};

/// These keywords and built-in acts are refused as names, so that none is taken for a variable.
const RESERVED: [&str; 12] = [
    "assert", "chr", "const", "embed", "eof", "eprint", "eprintln", "getc", "hex", "print",
    "println", "putc",
];

/// The one act of the standard modules that the generators call.
const STR: &str = "act length(s: *u8) -> u16 { var n: u16; while s[n] != 0 { n += 1; } return n; }";

/// The level of `||`, the operator that binds least tightly.
const LOOSEST: u8 = 12;

/// Returns a binary operator and its level. A lower level binds tighter.
fn operator(token: &str) -> Option<(Operator, u8)> {
    Some(match token {
        "*" => (Operator::Multiply, 4),
        "/" => (Operator::Divide, 4),
        "%" => (Operator::Remainder, 4),
        "+" => (Operator::Add, 5),
        "-" => (Operator::Subtract, 5),
        "<<" => (Operator::ShiftLeft, 6),
        ">>" => (Operator::ShiftRight, 6),
        "&" => (Operator::BitAnd, 7),
        "^" => (Operator::BitXor, 8),
        "|" => (Operator::BitOr, 9),
        "==" => (Operator::Equal, 10),
        "!=" => (Operator::NotEqual, 10),
        "<" => (Operator::Less, 10),
        "<=" => (Operator::LessOrEqual, 10),
        ">" => (Operator::Greater, 10),
        ">=" => (Operator::GreaterOrEqual, 10),
        "&&" => (Operator::And, 11),
        "||" => (Operator::Or, LOOSEST),
        _ => return None,
    })
}

pub fn parse(tokens: Vec<&str>) -> Program {
    let mut parser = Parser { tokens, ..Parser::default() };
    while parser.position < parser.tokens.len() {
        parser.item();
    }
    parser.program
}

#[derive(Default)]
struct Parser<'a> {
    tokens: Vec<&'a str>,
    position: usize,
    types: HashMap<String, Type>,
    /// The name that `use str as …` gave.
    module: Option<String>,
    program: Program,
}

impl<'a> Parser<'a> {
    fn item(&mut self) {
        match self.next() {
            "future" => self.expect("mixed_decls ;"),
            "use" => {
                self.expect("str as");
                self.module = Some(self.name());
                self.expect(";");
                self.tokens.extend(lexer::tokens(STR));
            }
            "var" => {
                let declaration = self.declaration();
                self.program.globals.push(declaration);
            }
            "const" => match self.declaration() {
                Declaration { name, ty: None, initialiser: Some(value) } => {
                    self.program.constants.push((name, value));
                }
                declaration => self.program.globals.push(declaration),
            },
            "struct" => {
                let name = self.name();
                self.expect("{");
                let fields = self.list("}", Self::typed_name);
                self.types.insert(name, Type::Struct(fields.into()));
            }
            "enum" => self.enumeration(),
            // These two ports only hold values, so the device can be a variable.
            "device" => {
                self.expect("Console = 0x10 { vector : act ( ) , read : u8 }");
                let ports = [("vector".into(), Type::Act), ("read".into(), Type::U8)];
                let (name, ty) = ("Console".into(), Some(Type::Struct(ports.into())));
                self.program.globals.push(Declaration { name, ty, initialiser: None });
            }
            // A `deep` act differs only in how many of its calls may be active.
            "deep" => {
                self.expect("act");
                self.act();
            }
            "act" => self.act(),
            _ => self.refuse(),
        }
    }

    fn enumeration(&mut self) {
        let (name, mut number) = (self.name(), -1);
        self.expect("{");
        let members = self.list("}", |this| {
            let member = this.name();
            number = if this.accept("=") { this.integer() } else { number + 1 };
            (member, number)
        });
        self.types.insert(name, Type::Enum(members.into()));
    }

    fn act(&mut self) {
        let name = self.name();
        self.expect("(");
        let parameters = self.list(")", Self::typed_name);
        let result = if self.accept("->") { self.ty() } else { Type::Void };
        let body = self.raw().map_or_else(|| Body::Block(self.block()), Body::Raw);
        self.program.acts.push(Act { name, parameters, result, body });
    }

    fn typed_name(&mut self) -> (String, Type) {
        let name = self.name();
        self.expect(":");
        (name, self.ty())
    }

    fn ty(&mut self) -> Type {
        match self.next() {
            "u8" => Type::U8,
            "u16" => Type::U16,
            "i8" => Type::I8,
            "i16" => Type::I16,
            "u32" => Type::U32,
            "i32" => Type::I32,
            "!" => Type::Void,
            "bool" => Type::Bool,
            "[" if self.accept("]") => Type::Slice(self.ty().into()),
            "*" => Type::Pointer(self.ty().into()),
            "[" => {
                let length = self.integer();
                self.expect("]");
                Type::Array(self.ty().into(), length)
            }
            "act" => {
                self.expect("( u8 , u16 ) -> u16");
                Type::Act
            }
            name => self.types.get(name).cloned().unwrap_or_else(|| self.refuse()),
        }
    }

    fn declaration(&mut self) -> Declaration {
        let name = self.name();
        let (ty, initialiser) = if self.tokens[self.position..].starts_with(&[":", "[", "_"]) {
            self.expect(": [ _ ] u8 =");
            let byte = |byte: u8| (None, literal(Type::U8, byte.into()));
            let bytes: Vec<_> = self.string().into_iter().map(byte).collect();
            (
                Some(Type::Array(Type::U8.into(), bytes.len() as i64)),
                Some(Expression::Compound(bytes)),
            )
        } else {
            (self.accept(":").then(|| self.ty()), self.accept("=").then(|| self.expression()))
        };
        self.expect(";");
        Declaration { name, ty, initialiser }
    }

    fn block(&mut self) -> Block {
        self.expect("{");
        let mut statements = Vec::new();
        while !self.accept("}") {
            statements.push(self.statement());
        }
        statements
    }

    fn statement(&mut self) -> Statement {
        if let Some(code) = self.raw() {
            Statement::Raw(code)
        } else if self.peek() == "{" {
            Statement::Block(self.block())
        } else if self.accept("var") {
            Statement::Declare(self.declaration())
        } else if self.accept("if") {
            self.if_statement()
        } else if self.accept("match") {
            self.match_statement()
        } else if self.accept("while") {
            Statement::While(self.expression(), self.block())
        } else if self.accept("for") {
            self.for_statement()
        } else {
            let statement = self.simple_statement();
            self.expect(";");
            statement
        }
    }

    /// Parses a statement that ends with a semicolon, up to that semicolon.
    fn simple_statement(&mut self) -> Statement {
        if self.accept("break") {
            Statement::Break
        } else if self.accept("continue") {
            Statement::Continue
        } else if self.accept("return") {
            Statement::Return((self.peek() != ";").then(|| self.expression()))
        } else if self.accept("do") {
            let body = self.block();
            self.expect("while");
            Statement::DoWhile(body, self.expression())
        } else if matches!(self.peek(), "print" | "println") {
            self.print_statement()
        } else {
            let left = self.expression();
            if matches!(left, Expression::Call(..)) {
                return Statement::Call(left);
            }
            let operator = match self.next().strip_suffix('=') {
                Some("") => None,
                symbol => Some(symbol.and_then(operator).unwrap_or_else(|| self.refuse()).0),
            };
            Statement::Assign(left, operator, self.expression())
        }
    }

    fn print_statement(&mut self) -> Statement {
        let ends_line = self.next() == "println";
        self.expect("(");
        let mut arguments = self.list(")", |this| {
            if this.accept("chr") {
                (Format::Chr, this.atom())
            } else if this.accept("hex") {
                (Format::Hex, this.atom())
            } else {
                (Format::Plain, this.expression())
            }
        });
        if ends_line {
            arguments.push((Format::Chr, literal(Type::U8, b'\n'.into())));
        }
        Statement::Print(arguments)
    }

    fn if_statement(&mut self) -> Statement {
        let mut arms = vec![(self.expression(), self.block())];
        while self.accept("else") {
            if !self.accept("if") {
                return Statement::If { arms, otherwise: self.block() };
            }
            arms.push((self.expression(), self.block()));
        }
        Statement::If { arms, otherwise: Vec::new() }
    }

    fn match_statement(&mut self) -> Statement {
        let (value, mut arms, mut otherwise) = (self.expression(), Vec::new(), Vec::new());
        self.expect("{");
        while !self.accept("}") {
            if self.accept("else") {
                self.expect("=>");
                otherwise = self.block();
            } else {
                arms.push((self.list("=>", Self::pattern), self.block()));
            }
        }
        Statement::Match { value, arms, otherwise }
    }

    fn pattern(&mut self) -> RangeInclusive<i64> {
        let start = self.pattern_bound();
        if self.accept("..") {
            start..=self.pattern_bound() - 1
        } else if self.accept("..=") {
            start..=self.pattern_bound()
        } else {
            start..=start
        }
    }

    fn pattern_bound(&mut self) -> i64 {
        let sign = if self.accept("-") { -1 } else { 1 };
        let Expression::Literal(value) = self.atom() else { self.refuse() };
        sign * value.number
    }

    fn for_statement(&mut self) -> Statement {
        let (counter, ty) = (self.name(), self.accept(":").then(|| self.ty()));
        self.expect("in");
        let start = self.expression();
        if self.peek() == "{" {
            return Statement::ForEach(counter, start, self.block());
        }
        Statement::For { counter, ty, range: self.range(start), body: self.block() }
    }

    fn range(&mut self, start: Expression) -> Range {
        let is_inclusive = self.accept("..=");
        if !is_inclusive {
            self.expect("..");
        }
        Range { start, end: self.expression(), is_inclusive }
    }

    /// Parses what follows the `if` of an expression.
    fn conditional(&mut self) -> Expression {
        let arm = |this: &mut Self| {
            this.expect("{");
            let value = this.expression();
            this.expect("}");
            value
        };
        let (test, then) = (self.expression(), arm(self));
        self.expect("else");
        let otherwise = if self.accept("if") { self.conditional() } else { arm(self) };
        Expression::Conditional([test, then, otherwise].into())
    }

    fn expression(&mut self) -> Expression {
        self.binary(LOOSEST)
    }

    /// Parses operators up to the level `loosest`, by precedence climbing.
    fn binary(&mut self, loosest: u8) -> Expression {
        let mut left = self.prefix();
        while self.accept("as") {
            left = Expression::Cast(left.into(), self.ty());
        }
        while let Some((operator, level)) = operator(self.peek()).filter(|it| it.1 <= loosest) {
            self.next();
            left = Expression::Binary(left.into(), operator, self.binary(level - 1).into());
        }
        left
    }

    fn prefix(&mut self) -> Expression {
        let node = match self.peek() {
            "-" => Expression::Negate,
            "~" => Expression::Complement,
            "!" => Expression::Not,
            "&" => Expression::AddressOf,
            "*" => Expression::Dereference,
            _ => return self.postfix(),
        };
        self.next();
        node(self.prefix().into())
    }

    fn postfix(&mut self) -> Expression {
        let mut left = self.atom();
        loop {
            if self.accept("(") {
                left = Expression::Call(left.into(), self.list(")", Self::expression));
            } else if self.accept("[") {
                let index = self.expression();
                left = match self.peek() {
                    "]" => Expression::Index(left.into(), index.into()),
                    _ => Expression::Slice(left.into(), self.range(index).into()),
                };
                self.expect("]");
            } else if self.accept(".") {
                left = Expression::Field(left.into(), self.name());
            } else {
                return left;
            }
        }
    }

    fn atom(&mut self) -> Expression {
        match self.peek().as_bytes() {
            [b'0'..=b'9', ..] => literal(Type::Exact, self.integer()),
            [b'\'', ..] => literal(Type::Character, lexer::unquote(self.next())[0].into()),
            [b'"', ..] => {
                let address = memory::START + self.program.strings.len() as i64;
                let bytes = self.string();
                self.program.strings.extend(&bytes);
                literal(Type::Text(bytes.len() as i64 - 1), address)
            }
            b"(" => self.in_parentheses(Self::expression),
            b"true" | b"false" => Expression::Literal(Value::bool(self.next() == "true")),
            // The generators give `null` only to a vector.
            _ if self.accept("null") => literal(Type::Act, 0),
            _ if self.accept("sizeof") => {
                literal(Type::Exact, self.in_parentheses(Self::ty).size())
            }
            _ if self.accept("len") => {
                match self.types.get(self.tokens[self.position + 1]).cloned() {
                    Some(Type::Enum(members)) => {
                        self.in_parentheses(Self::name);
                        literal(Type::Exact, members.len() as i64)
                    }
                    _ => Expression::Len(self.in_parentheses(Self::expression).into()),
                }
            }
            _ if self.accept("if") => self.conditional(),
            _ if self.accept("[") => {
                Expression::Compound(self.list("]", |this| (None, this.expression())))
            }
            _ if self.accept("{") => Expression::Compound(self.list("}", |this| {
                let name = this.name();
                this.expect(":");
                (Some(name), this.expression())
            })),
            _ => {
                let name = self.name();
                if self.module.as_ref() == Some(&name) {
                    self.expect(".");
                    return Expression::Name(self.name());
                }
                let Some(Type::Enum(members)) = self.types.get(&name).cloned() else {
                    return Expression::Name(name);
                };
                self.expect(".");
                let member = self.name();
                let number =
                    members.iter().find(|it| it.0 == member).unwrap_or_else(|| self.refuse()).1;
                literal(Type::Enum(members), number)
            }
        }
    }

    fn name(&mut self) -> String {
        let token = self.next();
        if !token.starts_with(char::is_alphabetic) || RESERVED.contains(&token) {
            self.refuse();
        }
        token.to_owned()
    }

    fn integer(&mut self) -> i64 {
        self.next().parse().unwrap_or_else(|_| self.refuse())
    }

    /// Returns the bytes of a string, with its final zero.
    fn string(&mut self) -> Vec<u8> {
        let token = self.next();
        if !token.starts_with('"') {
            self.refuse();
        }
        [lexer::unquote(token), vec![0]].concat()
    }

    fn raw(&mut self) -> Option<String> {
        let code = self.peek().strip_prefix("{@")?.strip_suffix("@}")?;
        self.next();
        Some(code.to_owned())
    }

    /// Parses elements with commas between them, and then the token `end`.
    fn list<T>(&mut self, end: &str, mut element: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut elements = Vec::new();
        while !self.accept(end) {
            elements.push(element(self));
            if self.peek() != end {
                self.expect(",");
            }
        }
        elements
    }

    fn in_parentheses<T>(&mut self, inner: fn(&mut Self) -> T) -> T {
        self.expect("(");
        let result = inner(self);
        self.expect(")");
        result
    }

    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).expect("the program should not end inside an item")
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.position += 1;
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    /// Takes the given tokens, which have spaces between them.
    fn expect(&mut self, tokens: &str) {
        for token in tokens.split(' ') {
            if self.next() != token {
                self.refuse();
            }
        }
    }

    /// Panics at the token that was just taken, and shows the tokens that lead up to it.
    fn refuse(&self) -> ! {
        let (last, before) = self.tokens[..self.position].split_last().unwrap();
        let context = before[before.len().saturating_sub(8)..].join(" ");
        unsupported(format!("`{last}` after `{context}`"))
    }
}

fn literal(ty: Type, number: i64) -> Expression {
    Expression::Literal(Value { ty, number })
}
