//! The tokens of UBL, and the patterns from which logos builds the scanner's automaton.

use std::ops::Range;

use logos::Logos;
use ublc_source::{FileId, Span};

/// The longest match wins. If a keyword and a name have the same length, the keyword wins. Some
/// patterns match invalid text, or only the start of a token. The lexer checks and completes those.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[logos(skip r"[ \t\r\n]+")]
#[rustfmt::skip]
pub enum Kind {
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")] Name,
    #[regex("[0-9][a-zA-Z0-9_]*")] Integer,
    #[token("'")] Character,
    #[token("\"")] String,
    #[token("{@")] Raw,

    #[token("act")] Act,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("bool")] Bool,
    #[token("break")] Break,
    #[token("const")] Const,
    #[token("continue")] Continue,
    #[token("deep")] Deep,
    #[token("device")] Device,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("embed")] Embed,
    #[token("enum")] Enum,
    #[token("false")] False,
    #[token("for")] For,
    #[token("future")] Future,
    #[token("i8")] I8,
    #[token("i16")] I16,
    #[token("i32")] I32,
    #[token("if")] If,
    #[token("in")] In,
    #[token("match")] Match,
    #[token("null")] Null,
    #[token("return")] Return,
    #[token("sizeof")] Sizeof,
    #[token("struct")] Struct,
    #[token("true")] True,
    #[token("u8")] U8,
    #[token("u16")] U16,
    #[token("u32")] U32,
    #[token("use")] Use,
    #[token("var")] Var,
    #[token("while")] While,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("..=")] DotDotEqual,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("_", priority = 3)] Underscore,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("~")] Tilde,
    #[token("!")] Bang,
    #[token("<<")] LessLess,
    #[token(">>")] GreaterGreater,
    #[token("&&")] AmpersandAmpersand,
    #[token("||")] BarBar,
    #[token("==")] EqualEqual,
    #[token("!=")] BangEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,

    #[token("=")] Equal,
    #[token("+=")] PlusEqual,
    #[token("-=")] MinusEqual,
    #[token("*=")] StarEqual,
    #[token("/=")] SlashEqual,
    #[token("%=")] PercentEqual,
    #[token("&=")] AmpersandEqual,
    #[token("|=")] BarEqual,
    #[token("^=")] CaretEqual,
    #[token("<<=")] LessLessEqual,
    #[token(">>=")] GreaterGreaterEqual,

    // The grammar has no terminals for these.
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,
    #[token("++")] PlusPlus,
    #[token("--")] MinusMinus,
    /// A character that begins no token.
    Stray,
    /// A keyword or an operator that only a dialect has.
    Added,

    /// A placeholder for an expression or a type whose error has been reported.
    Invalid,
    /// Starts a statement or an item whose error has been reported.
    Broken,
}

impl Kind {
    /// The number of kinds that are terminals of UBL's grammar. They are declared first.
    pub const TERMINALS: usize = Kind::LineComment as usize;

    /// Whether the kind is declared between `first` and `last`, inclusive.
    fn is_among(self, first: Kind, last: Kind) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    pub fn is_terminal(self) -> bool {
        (self as usize) < Kind::TERMINALS
    }

    /// Whether it is spelled like a name, and is not one.
    pub fn is_keyword(self) -> bool {
        self.is_among(Kind::Act, Kind::While)
    }

    pub fn is_primitive_type(self) -> bool {
        matches!(
            self,
            Kind::U8 | Kind::U16 | Kind::U32 | Kind::I8 | Kind::I16 | Kind::I32 | Kind::Bool
        )
    }

    pub fn is_comment(self) -> bool {
        matches!(self, Kind::LineComment | Kind::BlockComment)
    }

    /// Assignment operators are included.
    pub fn is_operator(self) -> bool {
        self.is_among(Kind::Plus, Kind::GreaterGreaterEqual)
    }

    pub fn is_prefix(self) -> bool {
        matches!(self, Kind::Minus | Kind::Bang | Kind::Tilde | Kind::Star | Kind::Ampersand)
    }

    pub fn is_assignment(self) -> bool {
        self.is_among(Kind::Equal, Kind::GreaterGreaterEqual)
    }

    pub fn is_comparison(self) -> bool {
        self.is_among(Kind::EqualEqual, Kind::GreaterEqual)
    }

    /// Whether a statement or an item can start straight after it.
    pub fn is_boundary(self) -> bool {
        matches!(self, Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::Raw)
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
    }

    /// Whether it starts a construct that is allowed only at the top level.
    pub fn starts_item(self) -> bool {
        use Kind::*;
        matches!(self, Act | Deep | Device | Enum | Future | Struct | Use)
    }

    pub fn starts_declaration(self) -> bool {
        matches!(self, Kind::Var | Kind::Const)
    }

    /// Whether it is a keyword that starts a construct that is allowed only in a block.
    pub fn starts_statement(self) -> bool {
        use Kind::*;
        matches!(self, Assert | Break | Continue | Do | For | If | Match | Return | While)
    }
}

/// A kind of token, and the bytes of its file that spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn new(kind: Kind, range: Range<usize>) -> Token {
        Token { kind, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn span(self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }
}
