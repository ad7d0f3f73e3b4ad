//! Passes over what cannot be mended, by putting something valid in its place.

use std::cmp::Reverse;

use super::Change;
use super::outline::Holds;
use super::site::{Site, brace_count};
use super::trial::Trial;
use crate::syntax::token::Kind;

/// One of these fits wherever a clause can stand.
const WHOLE: [&str; 5] = ["0;", "use x;", "0 => {}", "while 0;", "else {}"];

/// The same for a clause that leads to a block, which is kept and searched for further errors.
const HEADERS: [&str; 7] = ["if 0", "act x()", "0 =>", "match 0", "else if 0", "do", "enum x"];

/// Skips to the end of the statement, or to its block.
pub fn clause(site: &Site) -> Change {
    match end_of_clause(site) {
        (end, true) => stand_in(site, end, &HEADERS).unwrap_or_else(|| statement(site)),
        (end, false) => stand_in(site, end, &WHOLE).unwrap_or_else(give_up),
    }
}

/// Skips the block too.
pub fn statement(site: &Site) -> Change {
    let (mut end, has_block) = end_of_clause(site);
    if has_block {
        let mut depth = 0;
        let closer = (end..site.tokens.len()).find(|&index| {
            depth += brace_count(site.kind(index));
            depth == 0
        });
        end = closer.map_or(site.tokens.len(), |closer| closer + 1);
        // As in C's `typedef struct { … } Name;`.
        let trailer = end + usize::from(site.kind(end) == Kind::Name && !site.starts_line(end));
        if site.kind(trailer) == Kind::Semicolon {
            end = trailer + 1;
        }
    }
    stand_in(site, end, &WHOLE).unwrap_or_else(give_up)
}

fn give_up() -> Change {
    Change { edits: Vec::new(), doubts: Vec::new() }
}

/// Replaces the tokens up to `end` with the text that gets the parser furthest.
fn stand_in(site: &Site, end: usize, texts: &[&str]) -> Option<Change> {
    let trial = Trial::new(site, site.clause);
    let reaches = texts.iter().map(|&text| (trial.reach(site.clause..end, text), text));
    let (reach, text) = reaches.min_by_key(|&(reach, _)| Reverse(reach))?;
    // A header that leads to an error in its block's first line is probably not a header.
    let needed = end + if texts == HEADERS { 3 } else { 0 };
    (reach >= needed && reach > site.at).then(|| Change {
        edits: vec![site.replace(site.clause..end, text)],
        doubts: vec![site.span(site.clause).start],
    })
}

/// The token after the clause, and whether that opens a block.
fn end_of_clause(site: &Site) -> (usize, bool) {
    let first = site.kind(site.clause);
    let has_fields = matches!(first, Kind::Struct | Kind::Enum | Kind::Device);
    let has_header = matches!(first, Kind::Act | Kind::Deep | Kind::For);
    let mut braces: isize = (site.clause..site.at).map(|index| brace_count(site.kind(index))).sum();
    for index in site.at..site.tokens.len() {
        let kind = site.kind(index);
        let starts_anew = index > site.clause && site.starts_line(index) && {
            let starts_statement = kind.starts_statement() && site.among != Holds::Items;
            kind.starts_item() || kind.starts_declaration() || starts_statement
        };
        match kind {
            _ if starts_anew => return (index, false),
            Kind::OpenBrace if braces > 0 || has_fields || first.starts_declaration() => {
                braces += 1
            }
            Kind::OpenBrace if site.reads(index + 1, &[Kind::Name, Kind::Colon]) => braces += 1,
            Kind::OpenBrace => return (index, true),
            Kind::CloseBrace if braces == 1 && has_fields => return (index + 1, false),
            Kind::CloseBrace if braces > 0 => braces -= 1,
            Kind::CloseBrace if site.among != Holds::Items => return (index, false),
            Kind::Semicolon | Kind::Raw => {
                let is_last = site.starts_line(index + 1) || !(has_header || index == site.at);
                if is_last && !(has_fields && braces > 0) {
                    return (index + 1, false);
                }
            }
            _ => {}
        }
    }
    (site.tokens.len(), false)
}
