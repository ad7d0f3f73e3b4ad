//! Skips the C and Rust code in a grammar file. Only comments, literals and brackets are
//! recognised.

pub use ublc_attributes::notation::unescape;
use ublc_source::{Diagnostic, Span, lookalikes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Rust,
}

/// Returns the offset of the first `wanted` byte that is outside all comments, literals and
/// brackets. In C only braces count, because macros may leave other brackets unbalanced. The search
/// stops at a closing bracket of the wrong kind.
pub fn find(code: &str, language: Language, wanted: impl Fn(u8) -> bool) -> Option<usize> {
    scan(code, language, |at, depth| depth == 0 && wanted(code.as_bytes()[at]))
}

/// Returns an error if the code in `region` has a Unicode character that looks like an ASCII one.
/// The author may have typed it to end the code, which then continues over the following rules.
pub fn lookalike_error(text: &str, region: Span, language: Language) -> Option<Diagnostic> {
    let code = &text[region.range()];
    let is_sign = |it: char| lookalikes::has_ascii_equivalent(it) && !it.is_whitespace();
    let at =
        scan(code, language, |at, _| code.get(at..).is_some_and(|it| it.starts_with(is_sign)))?;
    lookalikes::find(text, Span { start: region.start + at as u32, ..region }, is_sign)
}

/// Returns the offset of the first `wanted` text in C code that is outside all comments and
/// literals.
pub fn find_text(code: &str, wanted: &str) -> Option<usize> {
    scan(code, Language::C, |at, _| code.as_bytes()[at..].starts_with(wanted.as_bytes()))
}

/// Returns the length of code without the comments and the white space at its end.
pub fn length_before_comments(code: &str, language: Language) -> usize {
    let mut end = None;
    scan(code, language, |at, _| {
        let rest = &code.as_bytes()[at..];
        let is_blank =
            rest[0].is_ascii_whitespace() || rest.starts_with(b"//") || rest.starts_with(b"/*");
        end = end.or(Some(at)).filter(|_| is_blank);
        false
    });
    end.unwrap_or(code.len())
}

/// Returns the offsets of the bytes in C code that are outside all comments and literals.
pub fn offsets(code: &str, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<usize> {
    let mut found = Vec::new();
    scan(code, Language::C, |at, _| {
        found.extend(is_wanted(&code.as_bytes()[at..]).then_some(at));
        false
    });
    found
}

/// Returns the offset of the first comment in C code that is never closed, or of the first quote
/// that is not closed on its line.
pub fn unclosed(code: &str) -> Option<usize> {
    scan(code, Language::C, |at, _| match code.as_bytes()[at] {
        b'"' | b'\'' => quoted(&code[at..]).is_none(),
        b'/' => comment(&code[at..], Language::C) == Some(None),
        _ => false,
    })
}

/// Calls `stops` with each offset outside comments and literals, and the number of open brackets
/// there.
fn scan(
    code: &str,
    language: Language,
    mut stops: impl FnMut(usize, usize) -> bool,
) -> Option<usize> {
    let (mut closers, mut at) = (Vec::new(), 0);
    while let Some(&byte) = code.as_bytes().get(at) {
        if stops(at, closers.len()) {
            return Some(at);
        }
        let mut length = 1;
        match (byte, language) {
            (b'{', _) => closers.push(b'}'),
            (b'(', Language::Rust) => closers.push(b')'),
            (b'[', Language::Rust) => closers.push(b']'),
            (b'}', _) | (b')' | b']', Language::Rust) => {
                (closers.pop().unwrap_or(byte) == byte).then_some(())?;
            }
            // Skip an escaped quote. Otherwise each one in an unclosed literal would start a new
            // search of the line, which takes quadratic time.
            (b'\\', _) if code[at + 1..].starts_with(['\\', '"', '\'']) => length = 2,
            (b'/', Language::C) if code[at + 1..].starts_with('/') => {
                length = continued_line(&code[at..]);
            }
            (b'/', _) => length = comment(&code[at..], language).unwrap_or(Some(1))?,
            (b'"' | b'\'', Language::C) => length = quoted(&code[at..]).unwrap_or(1),
            // C also spells its braces `<%` and `%>`.
            (b'<', Language::C) if code[at + 1..].starts_with('<') => length = 2,
            (b'<', Language::C) if code[at + 1..].starts_with('%') => closers.push(b'}'),
            (b'%', Language::C) if code[at + 1..].starts_with('>') => _ = closers.pop(),
            (b'"', Language::Rust) => length = through_quote(&code[at..], |_| false)?,
            (b'\'', Language::Rust) => length = character(&code[at..]).unwrap_or(1),
            (b'r', Language::Rust) if code[at + 1..].trim_start_matches('#').starts_with('"') => {
                length = raw_string(&code[at..])?;
            }
            _ => {}
        }
        at += length;
    }
    None
}

/// Returns the length of a line of C, which goes on after a line end if a backslash comes before it.
fn continued_line(code: &str) -> usize {
    let is_continued = |at: usize| code[..at].trim_end_matches([' ', '\t', '\r']).ends_with('\\');
    code.match_indices('\n').map(|it| it.0).find(|&at| !is_continued(at)).unwrap_or(code.len())
}

/// Returns `None` if no comment starts here, `Some(None)` if the comment is not closed, and
/// otherwise its length.
pub fn comment(code: &str, language: Language) -> Option<Option<usize>> {
    if code.starts_with("//") {
        return Some(Some(code.find('\n').unwrap_or(code.len())));
    }
    let (bytes, mut depth, mut at) = (code.strip_prefix("/*")?.as_bytes(), 1, 0);
    while depth > 0 {
        match bytes.get(at..at + 2) {
            None => return Some(None),
            Some(b"*/") => (depth, at) = (depth - 1, at + 2),
            Some(b"/*") if language == Language::Rust => (depth, at) = (depth + 1, at + 2),
            Some(_) => at += 1,
        }
    }
    Some(Some(at + 2))
}

/// The length of the literal that the first character opens, if it ends on the same line.
pub fn quoted(code: &str) -> Option<usize> {
    through_quote(code, |byte| byte == b'\n')
}

fn through_quote(code: &str, gives_up: impl Fn(u8) -> bool) -> Option<usize> {
    let (bytes, mut at) = (code.as_bytes(), 1);
    loop {
        match *bytes.get(at)? {
            b'\\' if bytes[at + 1..].starts_with(b"\r\n") => at += 3,
            b'\\' => at += 2,
            byte if byte == bytes[0] => return Some(at + 1),
            byte if gives_up(byte) => return None,
            _ => at += 1,
        }
    }
}

/// Returns the length of a literal such as `'x'` or `'\n'`, or `None` for a lifetime.
fn character(code: &str) -> Option<usize> {
    let mut characters = code[1..].chars();
    let is_literal = characters.next()? == '\\' || characters.next()? == '\'';
    quoted(code).filter(|_| is_literal)
}

/// Returns the length of a literal such as `r"…"` or `r#"…"#`.
pub fn raw_string(code: &str) -> Option<usize> {
    let quote = code.find('"')?;
    let closing = format!("\"{}", &code[1..quote]);
    Some(quote + 1 + code[quote + 1..].find(&closing)? + closing.len())
}
