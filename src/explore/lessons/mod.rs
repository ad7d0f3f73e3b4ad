//! Turns the lessons in `docs/lessons/` into elements for the page, with each example live.

mod examples;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag};
use ublc_document::json;

use super::answers::Markup;
use super::{AnswerResult, Declined};

macro_rules! lessons {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../docs/lessons/", $name, ".md")))),*] };
}

const LESSONS: &[(&str, &str)] = &lessons! {
    "1-tokens-to-ast" "2-shift-and-reduce" "3-lr0-to-lr1" "4-conflicts"
    "5-attributes" "6-attributes-to-uxntal" "7-translation-schemes" "8-errors" "9-type-rules"
};

/// Returns the name and the title of each lesson.
pub fn titles() -> Vec<(&'static str, &'static str)> {
    let title =
        |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("# ");
    LESSONS.iter().map(|&(name, text)| (name, title(text))).collect()
}

pub(super) fn answer(name: &str) -> AnswerResult {
    let lesson = LESSONS.iter().find(|lesson| lesson.0 == name);
    let (_, text) = lesson.ok_or(Declined::new("There is no such lesson."))?;
    Ok(json::of(&children(&mut Parser::new_ext(text, Options::ENABLE_TABLES), "td")))
}

fn element(tag: &'static str, children: Vec<Markup>) -> Markup {
    Markup::Element { tag, children }
}

fn text(text: &str) -> Vec<Markup> {
    vec![Markup::Text { text: text.into() }]
}

/// Reads up to the end of the element that is open. `cell` is the tag for a table's cells.
fn children(events: &mut Parser, cell: &'static str) -> Vec<Markup> {
    let (mut nodes, mut answer_start) = (Vec::new(), 0);
    while let Some(event) = events.next() {
        match event {
            Event::End(_) => break,
            Event::Text(it) | Event::Html(it) => nodes.extend(text(&it)),
            Event::SoftBreak => nodes.extend(text(" ")),
            Event::Code(code) => nodes
                .push(examples::of_mention(&code).unwrap_or_else(|| element("code", text(&code)))),
            // The only HTML in a lesson is the fold around the answer to its exercise.
            Event::Start(Tag::HtmlBlock) => match plain_text(events).starts_with("</") {
                true => {
                    let parts = [element("summary", text("Answer"))].into_iter();
                    let parts = parts.chain(nodes.drain(answer_start..)).collect();
                    nodes.push(element("details", parts));
                }
                false => answer_start = nodes.len(),
            },
            Event::Start(Tag::CodeBlock(kind)) => {
                let code = plain_text(events);
                match kind {
                    CodeBlockKind::Fenced(language) if &*language == "console" => {
                        nodes.extend(examples::of_session(&code))
                    }
                    _ => nodes.push(element("pre", text(&code))),
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                nodes.push(link(&dest_url, children(events, cell)))
            }
            Event::Start(tag) => {
                let inner = children(events, if tag == Tag::TableHead { "th" } else { cell });
                nodes.push(element(name_of(&tag, cell), inner));
            }
            _ => {}
        }
    }
    nodes
}

fn plain_text(events: &mut Parser) -> String {
    let texts = events.map_while(|event| match event {
        Event::Text(text) | Event::Html(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}

fn name_of(tag: &Tag, cell: &'static str) -> &'static str {
    match tag {
        Tag::Paragraph => "p",
        // The page's own name is its `h1`.
        Tag::Heading { level: HeadingLevel::H1, .. } => "h2",
        Tag::Heading { .. } => "h3",
        Tag::List(None) => "ul",
        Tag::List(Some(_)) => "ol",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => cell,
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => "div",
    }
}

/// The page has the lessons and the examples. A link to any other part of the manual becomes its text.
fn link(target: &str, children: Vec<Markup>) -> Markup {
    let name = target.split(".md").next().unwrap_or_default();
    match examples::file(target) {
        Some(file) => Markup::Example {
            fields: vec![examples::tab_of(&file)],
            file,
            rules: None,
            printed: None,
            children,
        },
        None if LESSONS.iter().any(|it| it.0 == name) => {
            Markup::Lesson { name: name.into(), children }
        }
        None => element("span", children),
    }
}
