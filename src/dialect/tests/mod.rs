//! Helpers for the tests of dialects, and tests that the interpreted grammar agrees with the
//! generated parser.

mod messages;
mod mutations;
mod programs;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use ublc_source::render::human;
use ublc_source::{Diagnostic, MemoryLoader, Sources};
use ublc_workbench::grammar::Symbol;
use ublc_workbench::limits::Limits;
use ublc_workbench::read::ReadOptions;
use ublc_workbench::sets::useless::reduce;

use super::Dialect;
use crate::driver::{self, Level, Options};
use crate::syntax::ast::Ast;
use crate::syntax::builder::{Builder, METHODS};
use crate::syntax::errors::SyntaxErrors;
use crate::syntax::{GRAMMAR, lexer, parse, parser};
use crate::syntax::{OtherParser, Unit};

/// UBL's grammar, with every `old` replaced by its `new`.
fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(GRAMMAR.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "the grammar has no {old}");
        text.replace(old, new)
    })
}

/// An edit that adds alternatives to `Statement`.
fn statements(alternatives: &str) -> String {
    edited(&[(
        "\nStatement: Tree = {\n",
        &format!("\nStatement: Tree = {{\n    {alternatives},\n"),
    )])
}

fn drawn(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let draw = |it: &Diagnostic| format!("[{}]\n{}\n", it.code, human(it, sources, false));
    diagnostics.iter().map(draw).collect()
}

/// The dialect, or its messages.
fn read(grammar: &str) -> Result<Dialect, String> {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add("my.lalrpop", grammar);
    Dialect::read(&sources, file, &mut diagnostics).map_err(|_| drawn(&diagnostics, &sources))
}

/// What a program prints, or its messages.
fn run(dialect: &Dialect, level: Level, program: &str) -> Result<String, String> {
    let (mut sources, options) = (Sources::default(), Options { level, ..Options::default() });
    let file = sources.add("main.ubl", program);
    let loader = MemoryLoader::default()
        .with("word.txt", "hi\0")
        .with("ko.ubl", "함수 seven() -> u8 { return 7; }");
    let (built, diagnostics) = driver::compile(
        &mut sources,
        &loader,
        file,
        driver::Language { dialect: Some(dialect), rules: None },
        &options,
    );
    let messages = drawn(&diagnostics, &sources);
    let ran = crate::run(&built.ok_or(messages)?.assembly.rom, b"", 10_000);
    Ok(String::from_utf8_lossy(&ran.output).into_owned())
}

/// The text of every UBL file under a folder, and of every program in a page.
fn programs_under(folder: &Path) -> Vec<String> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    let texts = |path: &PathBuf| match path.extension() {
        Some(extension) if extension == "ubl" => vec![fs::read_to_string(path).unwrap()],
        Some(extension) if extension == "md" => {
            let page = fs::read_to_string(path).unwrap();
            let blocks = page.split("```ubl\n").skip(1).filter_map(|it| it.split("```").next());
            blocks.map(String::from).collect()
        }
        _ if path.is_dir() => programs_under(path),
        _ => Vec::new(),
    };
    paths.iter().flat_map(texts).collect()
}

thread_local! {
    static UBL: Dialect = read(GRAMMAR).unwrap();
}

/// The generated parser and the interpreted grammar build the same arena, node for node, or stop at
/// the same token. The other stages' tests send their programs through here too.
pub fn assert_parsers_agree(text: &str) {
    let file = Sources::default().add("", "");
    let tokens = |dialect: Option<&Dialect>| {
        let rescan = |token| dialect.map_or(token, |it| it.rescan(token, text));
        lexer::tokenize(text, file, &mut Vec::new(), &mut SyntaxErrors::new(text, file), rescan)
            .unwrap()
    };
    let (mut first, mut second) = (Ast::default(), Ast::default());
    let generated = parser::strict(&Builder::new(&mut first, text, file), tokens(None).into_iter());
    let interpreted = UBL.with(|dialect| {
        dialect.translate(
            Unit::File,
            &Builder::new(&mut second, text, file),
            &tokens(Some(dialect)),
            |_, _| {},
        )
    });
    let root = generated.map_err(|stuck| stuck.at);
    assert_eq!(root, interpreted.map_err(|stuck| stuck.at), "{text}");
    assert!(root.is_err() || first == second, "{text}");
}

#[test]
fn the_parsers_agree_on_every_file_and_give_the_same_first_message() {
    let programs =
        ["tests", "examples", "benches", "docs"].map(|it| programs_under(it.as_ref())).concat();
    let mut faulty = 0;
    for text in &programs {
        assert_parsers_agree(text);
        let first_message = |dialect: Option<&Dialect>| {
            let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
            let file = sources.add("main.ubl", text);
            parse(
                &mut Ast::default(),
                &sources,
                file,
                dialect.map(Dialect::as_parser),
                &mut diagnostics,
            );
            diagnostics.into_iter().next()
        };
        assert_eq!(first_message(None), UBL.with(|dialect| first_message(Some(dialect))));
        faulty += usize::from(first_message(None).is_some());
    }
    assert!(programs.len() > 150 && faulty > 10, "{faulty} of {}", programs.len());
}

#[test]
fn the_manual_lists_the_methods() {
    let list: String = METHODS.iter().map(|method| format!("{method}\n")).collect();
    let page = fs::read_to_string("docs/experiments.md").unwrap();
    assert!(page.contains(&format!("```text\n{list}```")), "it should have:\n{list}");
}

/// LALRPOP lists each expanded production in a comment of the parser that it generates.
#[test]
fn the_workbench_reads_the_rules_that_lalrpop_makes() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/ubl.rs"));
    let comments = generated.lines().filter_map(|line| line.trim().strip_prefix("// "));
    let theirs: BTreeSet<&str> =
        comments.filter_map(|line| Some(line.split_once(" => ActionFn(")?.0.trim())).collect();
    let mut sources = Sources::default();
    let file = sources.add("ubl.lalrpop", GRAMMAR);
    let written =
        ublc_workbench::read::read(&sources, file, ReadOptions::default(), &Limits::USUAL)
            .0
            .unwrap();
    let grammar = reduce(&written).unwrap().grammar;
    for head in grammar.heads() {
        let start = format!("{} =", grammar.name(head));
        let spelt = |symbol: &Symbol| match symbol.terminal() {
            Some(terminal) => format!(" {}", grammar.terminals[terminal].written),
            None => format!(" {}", grammar.name(*symbol)),
        };
        let bodies = grammar.rules_of(head).iter().map(|&rule| &grammar.rules[rule].body);
        let lines = bodies.map(|body| body.iter().map(spelt).collect::<Vec<_>>().join(","));
        let ours: BTreeSet<String> = lines.map(|body| format!("{start}{body}")).collect();
        let expected = theirs.iter().filter(|it| it.starts_with(&start)).map(|it| it.to_string());
        assert_eq!(ours, expected.collect());
    }
}
