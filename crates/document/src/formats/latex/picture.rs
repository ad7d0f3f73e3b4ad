//! TikZ pictures, and their arrangement in rows. A picture is measured in points, with 10-point text,
//! and its y axis points down.

use super::line::Line;
use super::slides::{Piece, Room, SMALLEST};
use crate::formats::layout::PixelPoint;

/// The height of a line of text, and the distance from its top to its baseline.
pub const LINE: f64 = 11.0;
const ASCENT: f64 = 8.2;
/// The colour of what a step has added. Red is for conflicts.
pub const NEW: &str = "blue";
/// The scale of the pieces of a split picture. It is above the least, since one more piece costs
/// little.
const SPLIT: f64 = 0.68;
/// The space between two pictures in a row.
const BETWEEN: f64 = 20.0;

impl Room {
    /// Returns the size of the largest picture that is still readable in this room.
    pub fn for_whole(self) -> PixelPoint {
        (self.width / SMALLEST, self.height / SMALLEST)
    }

    /// Returns the size of the largest piece of a split picture.
    pub fn for_piece(self) -> PixelPoint {
        (self.width / SPLIT, self.height / SPLIT)
    }

    pub fn scale_for(self, (width, height): PixelPoint) -> f64 {
        (self.width / width).min(self.height / height).min(1.0)
    }
}

pub fn is_within(size: PixelPoint, most: PixelPoint) -> bool {
    size.0 <= most.0 && size.1 <= most.1
}

pub fn at((x, y): PixelPoint) -> String {
    format!("({x:.0},{y:.0})")
}

/// When a part of a picture appears. `None` means that it is always there.
pub type Step = Option<usize>;

#[derive(Default)]
pub struct Picture {
    /// The top left and the bottom right corner.
    corners: Option<(PixelPoint, PixelPoint)>,
    commands: Vec<(Step, String)>,
}

impl Picture {
    pub fn size(&self) -> PixelPoint {
        let (first, last) = self.corners.unwrap_or_default();
        (last.0 - first.0, last.1 - first.1)
    }

    /// Makes the picture large enough to hold a point.
    pub fn cover(&mut self, (x, y): PixelPoint) {
        let (first, last) = self.corners.unwrap_or(((x, y), (x, y)));
        self.corners = Some(((first.0.min(x), first.1.min(y)), (last.0.max(x), last.1.max(y))));
    }

    pub fn draw(&mut self, step: Step, command: String) {
        self.commands.push((step, command));
    }

    /// Writes a line whose top left corner is given.
    pub fn write(&mut self, step: Step, (x, y): PixelPoint, line: &Line) {
        self.text(step, "base west", (x, y), line);
        self.cover((x, y));
        self.cover((x + line.width, y + LINE));
    }

    /// Writes a line of which the middle of the top is given.
    pub fn write_centred(&mut self, step: Step, (x, y): PixelPoint, line: &Line) {
        self.text(step, "base", (x, y), line);
        self.cover((x - line.width / 2.0, y));
        self.cover((x + line.width / 2.0, y + LINE));
    }

    fn text(&mut self, step: Step, anchor: &str, (x, y): PixelPoint, line: &Line) {
        let place = at((x, y + ASCENT));
        self.draw(step, format!("\\node[anchor={anchor}] at {place} {{{}}};", line.latex));
    }

    /// Returns how many parts appear at a step.
    pub fn changes(&self, step: usize) -> usize {
        self.commands.iter().filter(|command| command.0 == Some(step)).count()
    }

    /// Returns the picture as it is at a step, or else all of it. Its top is on the baseline.
    pub fn latex(&self, now: Step) -> String {
        let (first, last) = self.corners.unwrap_or_default();
        let mut text = format!(
            "\\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, baseline=(current bounding box.north)]\n\
             \\useasboundingbox {} rectangle {};\n",
            at(first),
            at(last)
        );
        for (step, command) in &self.commands {
            match now {
                Some(_) if *step > now => {}
                Some(_) if *step == now => text += &format!("\\scoped[{NEW}]{command}\n"),
                _ => text += &format!("{command}\n"),
            }
        }
        text + "\\end{tikzpicture}%\n"
    }
}

pub fn scaled(latex: &str, scale: f64) -> String {
    format!("\\scalebox{{{scale:.2}}}{{%\n{latex}}}%\n")
}

fn row_size(row: &[Picture]) -> PixelPoint {
    let sizes = row.iter().map(Picture::size);
    sizes.fold((-BETWEEN, 0.0), |all, size| (all.0 + BETWEEN + size.0, all.1.max(size.1)))
}

/// Puts pictures side by side in as many rows as they need, all at one scale.
pub fn rows(pictures: Vec<Picture>, room: Room) -> Vec<Piece> {
    let is_one_row = is_within(row_size(&pictures), room.for_whole());
    let mut rows: Vec<Vec<Picture>> = Vec::new();
    for picture in pictures {
        let fits =
            |row: &[Picture]| row_size(row).0 + BETWEEN + picture.size().0 <= room.for_piece().0;
        match rows.last_mut() {
            Some(row) if is_one_row || fits(row) => row.push(picture),
            _ => rows.push(vec![picture]),
        }
    }
    let common = rows.iter().map(|row| room.scale_for(row_size(row))).fold(1.0, f64::min);
    let piece = |row: &Vec<Picture>| {
        let pictures: Vec<String> = row.iter().map(|it| it.latex(None)).collect();
        let (latex, size) = (pictures.join(&format!("\\hspace{{{BETWEEN}pt}}%\n")), row_size(row));
        let scale = common.max(SMALLEST).min(room.scale_for(size));
        // TeX shrinks a single row by itself, to the room that it really has.
        Piece::figure(
            &if is_one_row { latex } else { scaled(&latex, scale) },
            size.1 * scale,
            scale,
        )
    };
    rows.iter().map(piece).collect()
}
