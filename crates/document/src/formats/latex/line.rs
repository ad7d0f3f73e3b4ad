//! Joins words into lines. LaTeX breaks the lines of running text. The lines of a table or a picture
//! are broken here, because the figure's size must be known in order to split it.

use super::characters::{CODE_WIDTH, Font, escape};
use crate::parts::is_gap;

/// A word that is wider than this many points may be broken anywhere.
const LONGEST_WORD: f64 = 130.0;
/// The width of the fragments of such a word.
const FRAGMENT: f64 = 40.0;
/// A deeper indentation would leave no room for the line itself.
const DEEPEST_INDENT: f64 = 100.0;
/// The indentation of the lines that continue a broken line.
const HANG: f64 = 10.0;
const SPACE: f64 = 3.4;

/// What stands before a word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Gap {
    #[default]
    None,
    /// No space, but the line may be broken.
    Break,
    /// A sixth of an em, and half an em.
    Thin,
    Half,
    Spaces(usize),
}

impl Gap {
    pub fn of_spaces(count: usize) -> Gap {
        if count == 0 { Gap::None } else { Gap::Spaces(count) }
    }
}

#[derive(Clone)]
pub struct Word {
    /// The escaped text, without the command for its font.
    latex: String,
    font: Font,
    width: f64,
    gap: Gap,
}

/// Collects the words of a line, and cuts the long ones into fragments.
#[derive(Default)]
pub struct Words {
    words: Vec<Word>,
    gap: Gap,
    /// The width since the last place where the line may be broken.
    unbroken: f64,
}

impl Words {
    pub fn gap(&mut self, gap: Gap) {
        self.gap = gap;
    }

    pub fn push(&mut self, text: &str, font: Font) {
        if is_gap(text) {
            let width = text.len() as f64 * 5.0;
            let latex = format!("\\rule[-2pt]{{{}em}}{{0.4pt}}", width / 10.0);
            return self.add(latex, Font::Roman, width);
        }
        let escaped: Vec<(String, f64)> = text.chars().map(|it| escape(it, font)).collect();
        let is_long = escaped.iter().map(|it| it.1).sum::<f64>() > LONGEST_WORD;
        let (mut latex, mut width) = (String::new(), 0.0);
        for (character, own) in escaped {
            if is_long && width + own > FRAGMENT && width > 0.0 {
                self.add(std::mem::take(&mut latex), font, std::mem::take(&mut width));
                self.gap = Gap::Break;
            }
            // Doubled, these would join into another character.
            if matches!(&*character, "-" | "'" | ",") && latex.ends_with(&character) {
                latex += "{}";
            }
            latex += &character;
            width += own;
        }
        if !latex.is_empty() {
            self.add(latex, font, width);
        }
    }

    fn add(&mut self, latex: String, font: Font, width: f64) {
        let gap = match std::mem::take(&mut self.gap) {
            Gap::None if self.unbroken + width > LONGEST_WORD + FRAGMENT => Gap::Break,
            gap => gap,
        };
        self.unbroken = width + if gap == Gap::None { self.unbroken } else { 0.0 };
        self.words.push(Word { latex, font, width, gap });
    }

    pub fn finish(self) -> Vec<Word> {
        self.words
    }
}

/// Narrows the spaces beside signs, as a book does in an item. The arrow keeps its spaces.
pub fn tightened(mut words: Vec<Word>) -> Vec<Word> {
    for index in 1..words.len() {
        let pair = &words[index - 1..=index];
        let is_tight = pair.iter().any(|word| word.font == Font::Sign)
            && pair.iter().all(|word| word.latex != "$\\rightarrow$");
        words[index].gap = match words[index].gap {
            Gap::Spaces(1) if is_tight => Gap::Thin,
            Gap::Spaces(2..) => Gap::Half,
            gap => gap,
        };
    }
    words
}

/// Returns the width of the spaces at the start of a line.
pub fn indent(words: &[Word]) -> f64 {
    match words.first() {
        Some(&Word { gap: Gap::Spaces(count), .. }) => {
            (count as f64 * CODE_WIDTH).min(DEEPEST_INDENT)
        }
        _ => 0.0,
    }
}

/// Returns the width of the gap between two words.
fn gap_width(before: &Word, word: &Word) -> f64 {
    match word.gap {
        Gap::None | Gap::Break => 0.0,
        Gap::Thin => SPACE / 2.0,
        Gap::Half => 5.0,
        Gap::Spaces(count) if before.font == Font::Code && word.font == Font::Code => {
            (count as f64 * CODE_WIDTH).min(DEEPEST_INDENT)
        }
        Gap::Spaces(1) => SPACE,
        Gap::Spaces(_) => 10.0,
    }
}

/// Returns the width of the words on one line, without the indentation.
fn width(words: &[Word]) -> f64 {
    let gaps = words.array_windows().map(|[before, word]| gap_width(before, word));
    words.iter().map(|word| word.width).chain(gaps).sum()
}

/// Returns the width of the words on one line.
pub fn full_width(words: &[Word]) -> f64 {
    indent(words) + width(words)
}

/// Returns the width below which [`wrap`] cannot bring the words.
pub fn least_width(words: &[Word]) -> f64 {
    let runs = words.chunk_by(|_, next| next.gap == Gap::None);
    indent(words) + HANG + runs.map(width).fold(0.0, f64::max)
}

/// Joins words, without the indentation, so that LaTeX can break the line between them.
pub fn flowing(words: &[Word]) -> String {
    /// TeX cannot read a source line of any length.
    const SOURCE_LINE: usize = 2000;
    let (mut text, mut line_start) = (String::new(), 0);
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map(|it| &words[it]);
        let is_code = |word: Option<&Word>| word.is_some_and(|it| it.font == Font::Code);
        let continues_code = word.font == Font::Code && is_code(before);
        match (before, word.gap) {
            (None, _) | (_, Gap::None) => {}
            (_, Gap::Break) => text += "\\allowbreak{}",
            (_, Gap::Thin) => text += "\\,",
            (_, Gap::Half) => text += "\\enspace{}",
            (_, Gap::Spaces(1)) => text += " ",
            (Some(before), _) if continues_code => {
                text += &"\\ ".repeat((gap_width(before, word) / CODE_WIDTH) as usize);
            }
            _ => text += "\\quad{}",
        }
        if text.len() - line_start > SOURCE_LINE {
            text += "%\n";
            line_start = text.len();
        }
        let latex = &word.latex;
        match word.font {
            Font::Roman | Font::Sign => text += latex,
            Font::Bold => text += &format!("\\textbf{{{latex}}}"),
            Font::Italic => text += &italic(latex),
            Font::Code => {
                text += if continues_code { "" } else { "\\texttt{" };
                text += latex;
                text += if is_code(words.get(index + 1)) { "" } else { "}" };
            }
        }
    }
    text
}

fn italic(latex: &str) -> String {
    let name = latex.trim_end_matches("$'$");
    match name.bytes().all(|it| it.is_ascii_alphanumeric()) {
        true => format!("$\\mathit{{{name}}}{}$", "'".repeat((latex.len() - name.len()) / 3)),
        false => format!("\\textit{{{latex}}}"),
    }
}

/// A line that LaTeX will not break.
#[derive(Clone, Default)]
pub struct Line {
    pub latex: String,
    pub width: f64,
}

impl Line {
    pub fn of(words: &[Word]) -> Line {
        Line::indented(words, indent(words))
    }

    fn indented(words: &[Word], indent: f64) -> Line {
        let margin = if indent > 0.0 {
            format!("\\hspace*{{{:.2}em}}", indent / 10.0)
        } else {
            String::new()
        };
        Line { latex: margin + &flowing(words), width: indent + width(words) }
    }
}

pub fn widest<'a>(lines: impl IntoIterator<Item = &'a Line>) -> f64 {
    lines.into_iter().map(|line| line.width).fold(0.0, f64::max)
}

/// Breaks words into lines of at most `room` points. There is always at least one line.
pub fn wrap(words: &[Word], room: f64) -> Vec<Line> {
    let first_indent = indent(words).min(room / 2.0);
    let (mut lines, mut margin) = (Vec::new(), first_indent);
    let (mut start, mut end, mut used) = (0, 0, margin);
    for run in words.chunk_by(|_, next| next.gap == Gap::None) {
        let gap = if end > start { gap_width(&words[end - 1], &run[0]) } else { 0.0 };
        used += gap + width(run);
        // The tolerance keeps a rounding error from breaking a line that was measured to fit.
        if used > room + 0.01 && end > start {
            lines.push(Line::indented(&words[start..end], margin));
            (start, margin) = (end, first_indent + HANG);
            used = margin + width(run);
        }
        end += run.len();
    }
    lines.push(Line::indented(&words[start..], margin));
    lines
}
