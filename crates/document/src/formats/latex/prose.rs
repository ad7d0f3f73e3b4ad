//! Sets headings, paragraphs and listings. TeX breaks their lines, so they are the same on a slide
//! and on a page.

use super::line::{Line, Word, full_width, indent, wrap};
use super::slides::{GAP, Piece, Placement, SLIDE, balanced};
use super::words::Typesetter;
use crate::Style;
use crate::parts::is_gap;

/// The size of a slide's text, in points, and the sizes to which wide code is reduced.
const SIZE: f64 = 9.0;
const CODE_SIZES: [f64; 3] = [SIZE, 8.0, 7.0];
/// The distance between lines as a multiple of their size, for print and for handwriting.
const LEADING: f64 = 1.22;
const BLANK_LEADING: f64 = 1.9;

/// Returns the width of a slide at this size, in the units of 10-point text.
fn room(size: f64) -> f64 {
    SLIDE.width * 10.0 / size
}

pub fn heading(typesetter: Typesetter, text: &str) -> Piece {
    let words = typesetter.words(text, Style::Prose);
    Piece {
        latex: format!("\\begin{{ublcheading}}{}\\end{{ublcheading}}%\n", Line::of(&words).latex),
        height: 1.5 * GAP + wrap(&words, room(SIZE)).len() as f64 * SIZE * LEADING,
        scale: SIZE / 10.0,
        placement: Placement::WithNext,
    }
}

pub fn paragraph(typesetter: Typesetter, text: &str) -> Vec<Piece> {
    pieces(false, &[typesetter.words(text, Style::Prose)], SIZE, LEADING)
}

pub fn listing(typesetter: Typesetter, style: Style, lines: &[String]) -> Vec<Piece> {
    let leading =
        if lines.iter().all(|line| is_gap(line.trim())) { BLANK_LEADING } else { LEADING };
    let lines: Vec<Vec<Word>> = lines.iter().map(|line| typesetter.words(line, style)).collect();
    let widest = lines.iter().map(|words| full_width(words)).fold(0.0, f64::max);
    let fits = |&size: &f64| style != Style::Code || widest <= room(size);
    pieces(true, &lines, CODE_SIZES.into_iter().find(fits).unwrap_or(CODE_SIZES[2]), leading)
}

/// `hangs` says whether the later lines of a paragraph are indented.
fn pieces(hangs: bool, paragraphs: &[Vec<Word>], size: f64, leading: f64) -> Vec<Piece> {
    let line_height = size * leading;
    let mut measured: Vec<(String, f64)> = Vec::new();
    for words in paragraphs {
        let lines = wrap(words, room(size));
        match lines.len() as f64 * line_height {
            // Only lines that were broken here can be divided between slides.
            height if height > SLIDE.height => {
                measured.extend(lines.into_iter().map(|line| (line.latex, line_height)));
            }
            height if hangs => {
                let hang = 1.0 + indent(words) / 10.0;
                measured.push((
                    format!("\\hangindent{hang:.1}em\\mbox{{}}{}", Line::of(words).latex),
                    height,
                ));
            }
            height => measured.push((Line::of(words).latex, height)),
        }
    }
    let font = match size < SIZE || leading > LEADING {
        true => format!("\\fontsize{{{size}}}{{{line_height:.1}}}\\selectfont"),
        false => String::new(),
    };
    let piece = |(index, run): (usize, &[(String, f64)])| {
        let gap = if index == 0 { "\\ublcgap" } else { "" };
        let lines: String = run.iter().map(|line| format!("{}\\par\n", line.0)).collect();
        Piece {
            latex: format!("{gap}\\begin{{ublctext}}{font}%\n{lines}\\end{{ublctext}}%\n"),
            height: GAP + run.iter().map(|line| line.1).sum::<f64>(),
            scale: size / 10.0,
            placement: Placement::Free,
        }
    };
    let runs = balanced(&measured, |line| line.1, SLIDE.height);
    runs.into_iter().filter(|run| !run.is_empty()).enumerate().map(piece).collect()
}
