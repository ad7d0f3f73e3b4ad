//! Writes a document as a LaTeX fragment that fits both a Beamer frame and a page.
//!
//! This writer cannot ask TeX for sizes, so it estimates them. By the estimates, each figure is
//! shrunk or split into pieces that fit a slide, and again into pieces that fit a page. TeX then
//! picks one of the two, and shrinks any piece that is still too large.
//!
//! | Read | For |
//! | --- | --- |
//! | [`characters`], [`words`], [`line`] | escaping, fonts, and the breaking of lines |
//! | [`prose`], [`table`] | text and tables |
//! | [`picture`], [`tree`], [`graph`] | TikZ pictures |
//! | [`steps`] | one overlay a step |
//! | [`slides`] | the macros of a fragment, and what goes on each slide |

mod characters;
mod graph;
mod line;
mod picture;
mod prose;
mod slides;
mod steps;
mod table;
mod tree;
mod words;

use std::rc::Rc;

use crate::{Block, Style, Vocabulary};
use slides::{Fragment, Room};
use tree::TreeFigure;
use words::Typesetter;

pub(super) fn document(blocks: &[Block]) -> String {
    let mut fragment = Fragment::default();
    add(&mut fragment, blocks, &mut Rc::default());
    fragment.finish()
}

/// Sets any text as prose in the text font. What stands in backquotes is set as code.
pub fn text(text: &str) -> String {
    let typesetter = Typesetter { vocabulary: Some(&Vocabulary::default()) };
    line::flowing(&typesetter.words(text, Style::Prose))
}

/// Sets a rule, an item, a sentence or a name.
pub fn symbols(text: &str) -> String {
    line::flowing(&Typesetter { vocabulary: None }.words(text, Style::Symbols))
}

fn add(fragment: &mut Fragment, blocks: &[Block], vocabulary: &mut Rc<Vocabulary>) {
    for block in blocks {
        let typesetter = Typesetter { vocabulary: Some(vocabulary) };
        match block {
            Block::Part(_) => {}
            Block::Vocabulary(symbols) => *vocabulary = symbols.clone(),
            Block::Either { typeset, .. } => add(fragment, typeset, vocabulary),
            Block::Heading(text) => fragment.add([prose::heading(typesetter, text)]),
            Block::Paragraph(text) => fragment.add(prose::paragraph(typesetter, text)),
            Block::Lines(lines) => fragment.add(prose::listing(typesetter, Style::Code, lines)),
            Block::Listing(style, lines) => fragment.add(prose::listing(typesetter, *style, lines)),
            Block::Table(it) => {
                let figure = table::TableFigure::new(typesetter, it);
                fragment.add_figure(|room| figure.pieces(room));
            }
            Block::Trees(trees) => {
                let figures: Vec<TreeFigure> =
                    trees.iter().map(|it| TreeFigure::new(typesetter, it)).collect();
                let pictures = |room: Room| figures.iter().flat_map(move |it| it.pictures(room));
                fragment.add_figure(|room| picture::rows(pictures(room).collect(), room));
            }
            Block::Overlay(it) => fragment.add_figure(|room| {
                let pictures = TreeFigure::with_arrows(typesetter, it).uncrowded(room);
                let listed = || TreeFigure::with_notes(typesetter, it).pictures(room);
                picture::rows(pictures.unwrap_or_else(listed), room)
            }),
            Block::Graph(it) => {
                fragment
                    .add_figure(|room| picture::rows(graph::pictures(typesetter, it, room), room));
            }
            Block::Steps(it) => fragment.add(steps::pieces(typesetter, it)),
        }
    }
}
