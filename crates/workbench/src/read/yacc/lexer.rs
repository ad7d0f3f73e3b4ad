//! The lexer for Yacc files. Logos finds the start of each token, and the module `code` finds the
//! end of the long tokens.

use logos::Logos;
use ublc_source::Span;

use super::{YaccToken, spelling};
use crate::read::code::{self, Language};
use crate::read::{Fatal, GrammarReader, messages};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[logos(skip r"[\s,]+")]
// The pattern lists whole Unicode blocks, because `\p{L}` would make a much larger automaton.
#[logos(subpattern letter = r"[A-Za-z_\x{100}-\x{167f}\x{1e00}-\x{1fff}\x{3040}-\x{10ffff}À-ÿ]")]
pub enum YaccTokenKind {
    #[regex(r"((?&letter)|[.])((?&letter)|[0-9.-])*")]
    Name,
    #[regex("[0-9]+|0[xX][0-9a-fA-F]+")]
    Number,
    #[token("'")]
    Character,
    #[token("\"")]
    String,
    /// A string that is marked for translation.
    #[token("_(\"")]
    Translated,
    #[token("<")]
    Tag,
    #[regex(r"(%\?\s*)?\{")]
    Code,
    #[regex(r"\[[^\[\]\n]*\]")]
    Reference,
    #[token("%{")]
    Prologue,
    #[token("%%")]
    Section,
    #[token("%prec")]
    Prec,
    #[token("%empty")]
    Empty,
    #[token("%dprec")]
    Dprec,
    #[token("%merge")]
    Merge,
    #[regex("%expect([-_]rr)?", priority = 20)]
    Expect,
    #[regex("%[A-Za-z][A-Za-z_-]*")]
    Directive,
    #[regex("//|/[*]")]
    Comment,
    /// A line marker, which a program that generates grammars may write.
    #[regex("#line [0-9]+")]
    Line,
    #[token(":")]
    Colon,
    #[token("|")]
    Bar,
    #[token(";")]
    Semicolon,
    #[token("=")]
    Equal,
    /// A name that is followed by a colon.
    Head,
    Stray,
}

/// Returns the tokens up to the second `%%`.
pub fn tokenize<'a>(reader: &mut GrammarReader<'a>) -> Fatal<Vec<YaccToken<'a>>> {
    let mut lexer = YaccTokenKind::lexer(reader.text);
    let (mut tokens, mut is_in_rules) = (Vec::<YaccToken>::new(), false);
    let mut previous_end = 0;
    while let Some(kind) = lexer.next() {
        let (kind, opener) = (kind.unwrap_or(YaccTokenKind::Stray), lexer.span());
        let (whole, rest) = (&reader.text[opener.start..], lexer.remainder());
        let (what, length) = match kind {
            YaccTokenKind::Comment => ("comment", code::comment(whole, Language::C).flatten()),
            YaccTokenKind::Character | YaccTokenKind::String => ("quote", code::quoted(whole)),
            YaccTokenKind::Translated => (
                "`_(`",
                code::quoted(&whole[2..])
                    .filter(|at| whole[2 + at..].starts_with(')'))
                    .map(|at| at + 3),
            ),
            YaccTokenKind::Tag => ("tag", tag(whole)),
            YaccTokenKind::Prologue => ("`%{`", code::find_text(whole, "%}").map(|at| at + 2)),
            YaccTokenKind::Line => ("", Some(whole.find('\n').unwrap_or(whole.len()))),
            YaccTokenKind::Code => (
                "brace",
                code::find(rest, Language::C, |it| it == b'}').map(|at| opener.len() + at + 1),
            ),
            _ => ("", Some(opener.len())),
        };
        let unclosed = || {
            let after = Span::new(reader.file, opener.end..reader.text.len());
            let pasted = code::lookalike_error(reader.text, after, Language::C);
            let error = || messages::unclosed(what, Span::new(reader.file, opener.clone()));
            pasted.filter(|_| kind == YaccTokenKind::Code).unwrap_or_else(error)
        };
        lexer.bump(length.ok_or_else(unclosed)? - opener.len());
        let range = lexer.span();
        if reader.options.collects_objections {
            spelling::check_gap(reader, previous_end..range.start);
            spelling::check_token(reader, reader.token(kind, range.clone()));
        }
        previous_end = range.end;
        match (kind, &mut tokens[..]) {
            (YaccTokenKind::Comment | YaccTokenKind::Line, _) => continue,
            (YaccTokenKind::Section, _) if std::mem::replace(&mut is_in_rules, true) => {
                spelling::check_code(reader, range.end..reader.text.len());
                break;
            }
            (YaccTokenKind::Translated, _) => {
                tokens.push(reader.token(YaccTokenKind::String, range.start + 2..range.end - 1));
                continue;
            }
            (
                YaccTokenKind::Colon,
                [.., name @ YaccToken { kind: YaccTokenKind::Name, .. }]
                | [
                    ..,
                    name @ YaccToken { kind: YaccTokenKind::Name, .. },
                    YaccToken { kind: YaccTokenKind::Reference, .. },
                ],
            ) => name.kind = YaccTokenKind::Head,
            _ => {}
        }
        tokens.push(reader.token(kind, range));
    }
    Ok(tokens)
}

/// Returns the length of a type tag such as `<std::vector<int>>`.
pub fn tag(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.char_indices().find(|&(at, character)| {
        depth +=
            i32::from(character == '<') - i32::from(character == '>' && !text[..at].ends_with('-'));
        depth == 0
    });
    end.map(|(at, _)| at + 1)
}
