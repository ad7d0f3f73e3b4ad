//! Escapes any text, so that LaTeX can typeset it without a package, and estimates its width.
//!
//! Widths are in points, for the 10-point Computer Modern fonts. The sans-serif fonts of Beamer are a
//! little narrower.

/// The Greek letters in Unicode order. Unicode has a gap among the capitals, which `?` fills.
const GREEK: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa
    \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega";
const GREEK_CAPITALS: &str = r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N
    \Xi O \Pi P ? \Sigma T \Upsilon \Phi X \Psi \Omega";
/// The letters from `À` to `ž` that LaTeX's default font encoding cannot make.
const UNUSUAL_LATIN: &str = "ÐðÞþĄąĘęĮįŲųĐđĦħŊŋŦŧĸĿŀŉ";

pub const CODE_WIDTH: f64 = 5.25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Font {
    Roman,
    Italic,
    Bold,
    /// For a terminal such as `*` or `->`, whose characters are those of mathematics.
    Sign,
    Code,
}

/// Returns the LaTeX for a character that stands in text of this font, and its width.
pub fn escape(character: char, font: Font) -> (String, f64) {
    let code = character as u32;
    if let Some((symbol, width)) = mathematical(character, font) {
        return (format!("${symbol}$"), width);
    }
    let latex = match character {
        '#' | '%' | '&' => format!("\\{character}"),
        '\\' | '{' | '}' | '_' | '^' | '~' | '"' | '`' | '$' if font == Font::Code => {
            format!("{{\\char{code}}}")
        }
        '_' => "\\_".into(),
        // The italic font has a pound sign in this place.
        '$' => "\\textup{\\char36}".into(),
        // Only the typewriter font has a glyph for every ASCII character.
        '^' | '~' | '"' | '`' => format!("{{\\normalfont\\ttfamily\\char{code}}}"),
        // Braces keep these from being read as an option of the command before them.
        '[' | ']' | '*' | '<' | '>' => format!("{{{character}}}"),
        ' '..='~' => character.into(),
        'À'..='ž' if !UNUSUAL_LATIN.contains(character) => character.into(),
        '–' | '—' | '‘' | '’' | '“' | '”' if font != Font::Code => {
            return (character.into(), 10.0);
        }
        _ => return (foreign(character), if code > 0xffff { 47.0 } else { 42.0 }),
    };
    (latex, width(character, font))
}

/// Uses the character itself if the engine or the font encoding has it, and else its number.
fn foreign(character: char) -> String {
    let number = format!("$\\scriptstyle\\mathrm{{[U+{:04X}]}}$", character as u32);
    if character.is_control() {
        return number;
    }
    // Every font encoding but the default one defines the ogonek, `\k`.
    format!(
        "\\ifnum0\\ifdefined\\Umathcode1\\fi\\ifcsname u8:\\detokenize{{{character}}}\\endcsname\
         \\ifcsname\\csname f@encoding\\endcsname\\string\\k\\endcsname1\\fi\\fi>0 {character}\
         \\else{number}\\fi{{}}"
    )
}

fn mathematical(character: char, font: Font) -> Option<(String, f64)> {
    let letter = |alphabet: &'static str, first: char| {
        alphabet.split_whitespace().nth(character as usize - first as usize).unwrap_or_default()
    };
    let (symbol, width) = match character {
        _ if character.is_ascii() && font == Font::Code => return None,
        '-' if font == Font::Sign => ("-", 7.8),
        '*' if font == Font::Sign => ("*", 5.0),
        '\'' if font == Font::Italic => ("'", 2.9),
        '<' => ("<", 7.8),
        '>' => (">", 7.8),
        '|' | '∣' => ("|", 2.8),
        '\\' => (r"\backslash", 5.0),
        '{' => (r"\{", 5.0),
        '}' => (r"\}", 5.0),
        '→' => (r"\rightarrow", 10.0),
        '←' => (r"\leftarrow", 10.0),
        '↦' => (r"\mapsto", 10.0),
        '⇒' => (r"\Rightarrow", 10.0),
        '↑' => (r"\uparrow", 5.0),
        '↓' => (r"\downarrow", 5.0),
        '·' | '⋅' => (r"\cdot", 2.8),
        '•' => (r"\bullet", 5.0),
        '…' => (r"\ldots", 11.7),
        '×' => (r"\times", 7.8),
        '÷' => (r"\div", 7.8),
        '±' => (r"\pm", 7.8),
        '−' => ("-", 7.8),
        '′' => ("'", 2.9),
        '‖' => (r"\|", 5.0),
        '⟨' => (r"\langle", 3.9),
        '⟩' => (r"\rangle", 3.9),
        '¬' => (r"\neg", 6.7),
        '∧' => (r"\wedge", 6.7),
        '∨' => (r"\vee", 6.7),
        '∪' => (r"\cup", 6.7),
        '∩' => (r"\cap", 6.7),
        '∈' => (r"\in", 6.7),
        '∀' => (r"\forall", 5.6),
        '∃' => (r"\exists", 5.6),
        '∅' => (r"\emptyset", 5.0),
        '⊣' => (r"\dashv", 6.1),
        '⊢' => (r"\vdash", 6.1),
        '≤' => (r"\leq", 7.8),
        '≥' => (r"\geq", 7.8),
        '≠' => (r"\neq", 7.8),
        '°' => (r"^\circ", 4.6),
        '¹' => ("^1", 4.5),
        '²' => ("^2", 4.5),
        '³' => ("^3", 4.5),
        '§' => (r"\mathsection", 4.5),
        '¶' => (r"\mathparagraph", 6.2),
        '£' => (r"\mathsterling", 7.7),
        'µ' => (r"\mu", 6.0),
        'ϵ' => (r"\epsilon", 4.1),
        'α'..='ω' => (letter(GREEK, 'α'), 6.0),
        'Α'..='Ω' => (letter(GREEK_CAPITALS, 'Α'), 8.0),
        '₀'..='₉' => return Some((format!("_{}", character as u32 - '₀' as u32), 4.5)),
        _ => return None,
    };
    Some((symbol.into(), width))
}

fn width(character: char, font: Font) -> f64 {
    let roman = match character {
        'i' | 'l' | 'j' | '.' | ',' | ':' | ';' | '!' | '\'' | '[' | ']' => 2.9,
        ' ' | 'f' | '-' => 3.4,
        'r' | 's' | 't' | '(' | ')' | 'I' | '_' => 3.9,
        'c' | 'e' | 'z' => 4.5,
        'a' | 'g' | 'o' | '0'..='9' | '$' | '*' | '/' | '?' => 5.0,
        'm' | '#' | '%' => 8.4,
        'w' | '+' | '=' | '&' | '@' => 7.8,
        'M' | 'W' => 10.0,
        _ if character.is_uppercase() => 7.4,
        _ => 5.5,
    };
    match font {
        Font::Code => CODE_WIDTH,
        Font::Bold => roman * 1.16,
        Font::Italic => roman * 1.05,
        Font::Roman | Font::Sign => roman,
    }
}
