//! Shows the tokens that the lexer gives the parser.

use ublc_document::json::{self, Json};
use ublc_document::parts::{Blank, Outline, Part};
use ublc_document::{Block, Column, Table, ViewDocument};
use ublc_source::wording::{clipped, counted};

use super::{Focus, LONGEST_LABEL};
use crate::syntax::ClassifiedToken;

pub const OUTLINE: Outline = Outline {
    parts: &[
        Part::new("kind", &["tokens.kind"], Blank::Emptied),
        Part::new("class", &["tokens.class"], Blank::Emptied),
    ],
    given: &["tokens.text", "tokens.span"],
};

pub struct TokensView<'a> {
    pub focus: Focus<'a>,
    pub tokens: &'a [ClassifiedToken],
}

impl TokensView<'_> {
    fn shown(&self) -> impl Iterator<Item = &ClassifiedToken> {
        self.tokens.iter().filter(|token| self.focus.holds(token.span))
    }

    pub fn document(&self) -> ViewDocument {
        let row = |token: &ClassifiedToken| {
            let text = clipped(self.focus.sources.text(token.span), LONGEST_LABEL);
            let (at, class) = (self.focus.position(token.span), token.class.name().into());
            vec![at, clipped(&token.terminal, LONGEST_LABEL), class, text]
        };
        let table = Table {
            columns: vec![
                Column::PLAIN,
                Column::CODE.part("kind"),
                Column::PLAIN.part("class"),
                Column::CODE.given(),
            ],
            spans: self.shown().map(|token| Some(token.span)).collect(),
            ..Table::new(&["at", "kind", "class", "text"], self.shown().map(row).collect())
        };
        let summary = format!("{}.", counted(table.rows.len(), "token"));
        vec![Block::Table(table), Block::Paragraph(summary)]
    }

    pub fn json(&self) -> Json {
        let token = |token: &ClassifiedToken| {
            json::object! {
                "kind": token.terminal,
                "class": token.class.name(),
                "text": self.focus.sources.text(token.span),
                "span": self.focus.json(token.span),
            }
        };
        json::object! { "tokens": self.shown().map(token).collect::<Vec<_>>() }
    }
}
