//! Tests the checks of raw blocks.

use std::fmt::Write;

use insta::assert_snapshot;
use ublc_source::MemoryLoader;
use ublc_source::fixes::testing::assert_all_work;
use ublc_source::render::human;

use super::*;
use crate::driver::load::load;
use crate::syntax::parse;

struct CheckedBlocks {
    sources: Sources,
    /// Each block's words. A backquoted word is followed by its line number. A block that needs a
    /// scope starts with `scoped:`.
    blocks: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

/// Checks the raw blocks of some files. A name's push takes two bytes if it is `BYTE`.
fn check_files(files: &[&str]) -> CheckedBlocks {
    files.iter().for_each(|text| crate::dialect::tests::assert_parsers_agree(text));
    let (mut sources, mut ast, mut diagnostics) = (Sources::default(), Ast::default(), Vec::new());
    let files: Vec<_> = files.iter().map(|text| sources.add("main.ubl", text)).collect();
    let mut modules = Modules::default();
    files
        .iter()
        .for_each(|&file| modules.add_root(parse(&mut ast, &sources, file, None, &mut Vec::new())));
    let text = |node| sources.text(ast.span(node));
    let push_size = |name| if text(name) == "`BYTE" { 2 } else { 3 };
    let mut blocks: Vec<_> =
        check(&ast, &sources, &modules, push_size, &mut diagnostics).blocks.into_iter().collect();
    blocks.sort_by_key(|&(node, _)| ast.span(node));

    let show_word = |word: &RawWord| match *word {
        RawWord::Text(ref text, _) => text.to_string(),
        RawWord::Name(name) => format!("{}:{}", text(name), sources.position(ast.span(name)).line),
    };
    let show_block = |(_, block): &(NodeId, RawBlock)| {
        let scope = block.needs_scope.then(|| "scoped:".to_owned());
        scope.into_iter().chain(block.words.iter().map(show_word)).collect::<Vec<_>>().join(" ")
    };
    let blocks = blocks.iter().map(show_block).collect();
    CheckedBlocks { sources, blocks, diagnostics }
}

#[track_caller]
fn check_blocks(files: &[&str], expected: &[&str]) {
    let checked = check_files(files);
    assert_eq!(checked.diagnostics, []);
    assert_eq!(checked.blocks, expected);
}

fn codes(text: &str) -> Vec<&'static str> {
    check_files(&[text]).diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

/// Returns each program, followed by its messages.
fn messages(programs: &[&str]) -> String {
    let mut shown = String::new();
    for text in programs {
        let CheckedBlocks { sources, diagnostics, .. } = check_files(&[text]);
        writeln!(shown, "{text}\n").unwrap();
        for diagnostic in &diagnostics {
            writeln!(shown, "[{}]\n{}\n", diagnostic.code, human(diagnostic, &sources, false))
                .unwrap();
        }
        assert_all_work(text, |text| check_files(&[text]).diagnostics);
    }
    shown
}

#[test]
fn blocks_are_found_in_every_position() {
    let text =
        "{@01@} act f() {@ 02 ( `no ) @} act g() { while true { if true { } else { {@ 03 @} } } }";
    check_blocks(&[text], &["01", "02", "03"]);
}

#[test]
fn macros_and_labels_are_shared_whatever_the_order() {
    let files =
        ["act f() {@ twice shout @}", "{@ %twice { once once }\n%once { `x } @shout JMP2r @}"];
    check_blocks(&files, &["`x:2 `x:2 shout", "@shout JMP2r"]);
}

#[test]
fn sublabels_are_local_and_may_need_a_scope() {
    let text = "act f() { {@ &x !&x @} {@ spin @} } {@ %spin { &x /x } @top &x !&x @}";
    check_blocks(&[text], &["scoped: &x !&x", "scoped: &x /x", "@top &x !&x"]);
    assert_eq!(codes("{@ @top &x @} {@ ;top/x @}"), ["raw-label-not-shared"]);
    assert_eq!(codes("{@ @top &x @} {@ @top/y &x @}"), ["duplicate-label"]);
}

#[test]
fn an_offset_counts_the_size_of_each_push() {
    assert_eq!(codes("{@ _&x `BYTE $7e &x @}"), [""; 0]);
    assert_eq!(codes("{@ _&x `wide $7e &x @}"), ["label-too-far"]);
}

#[test]
fn one_mistake_gives_one_message() {
    assert_eq!(codes("{@ @ubl-x &y @} act f() {@ ubl-x @}"), ["raw-reserved-name"]);
    assert_eq!(codes("{@ @top &x @} {@ @top &x @}"), ["duplicate-label"]);
    assert_eq!(codes("{@ ~lib.tal @} act f() {@ helper @}"), ["raw-include"]);
    assert_eq!(codes("{@ %m { #1 |10 } @} act f() { {@ m @} {@ m @} }"), ["bad-hex", "raw-origin"]);
    assert_eq!(codes("act f() { {@ @here @} {@ here @} }"), ["raw-label-in-act"]);
    assert_eq!(codes("act f() { {@ gone @} {@ gone @} }"), ["unknown-label"]);
}

#[test]
fn names_are_defined_once_in_a_program() {
    assert_eq!(codes("{@ %m { } @} {@ %m { } @}"), ["duplicate-label"]);
    assert_eq!(codes("{@ @m @} {@ %m { } @}"), ["duplicate-label"]);
    assert_eq!(codes("{@ %m { @top } m @} {@ m @}"), ["duplicate-label"]);
    assert_eq!(codes("{@ %act-m { } @on-reset/x @}"), ["raw-reserved-name"; 2]);
}

#[test]
fn a_macro_that_names_a_local_stays_in_its_scope() {
    let defined = "var g: u8; act f(p: u8) { var x: u8; {@ %mg { `g } %mp { `p } %mx { `x } @}";
    assert_eq!(codes(&format!("{defined} {{ {{@ mg mp mx @}} }} }} act h() {{@ mg @}}")), [""; 0]);
    assert_eq!(codes(&format!("{defined} }} {{@ mp mx @}}")), ["raw-local-out-of-scope"; 2]);
    let shadowed = "act f() { var x: u8; { var x: u8; {@ %m { `x } @} } {@ m @} }";
    assert_eq!(codes(shadowed), ["raw-local-out-of-scope"]);
}

#[test]
fn a_block_that_the_parser_skipped_may_have_defined_any_label() {
    assert_eq!(codes("act f() {@ helper @} {@ @helper JMP2r"), [""; 0]);
}

#[test]
fn so_may_a_module_that_did_not_load() {
    let errors_with = |loader: MemoryLoader| {
        let (mut sources, mut ast, mut errors) = (Sources::default(), Ast::default(), Vec::new());
        let main = sources.add("main.ubl", "use \"lib.ubl\"; act f() {@ one two @}");
        let modules = load(&mut ast, &mut sources, &loader, main, None, &mut errors);
        check(&ast, &sources, &modules, |_| 3, &mut errors);
        errors.len()
    };
    assert_eq!(errors_with(MemoryLoader::default().with("lib.ubl", "")), 2);
    assert_eq!(errors_with(MemoryLoader::default()), 1);
}

#[test]
fn random_blocks_never_panic() {
    let words: Vec<&str> = "( ) { } ?{ %m %n m n {m m} @p @p/q &q /q ;p ,&q |0 $ffff $p #1 é \
        `x `x} {`x `é. ` ~a @ % @}{@ @}act\tf(x:u8){@ act-"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: Vec<&str> = (0..12).map(|_| words[random.usize(..words.len())]).collect();
        let CheckedBlocks { sources, diagnostics, .. } =
            check_files(&[&format!("{{@ {} @}}", text.join(" "))]);
        for diagnostic in &diagnostics {
            assert!(human(diagnostic, &sources, false).starts_with("error"), "{text:?}");
        }
    }
}

#[test]
fn nothing_stays_open_past_its_block() {
    assert_eq!(codes("act f() { {@ ?{ @} {@ } @} }"), ["unclosed-lambda", "stray-lambda-end"]);
    assert_eq!(codes("{@ ( open @}"), ["unclosed-tal-comment"]);
    assert_eq!(codes("{@ %m { 01 @}"), ["unclosed-macro"]);
}

#[test]
fn messages_about_raw_blocks() {
    let shown = messages(&[
        "{@ |8000 @Table ~table.tal @}",
        "{@ %mark { @Mark } @}\nact main() {\n    {@ @Here @}\n    {@ mark @}\n}",
        "{@ @on-reset act-main @}",
        "act main() {\n    {@ &again @}\n    {@ !&again @}\n}",
        "var count: u8;\n{@ @shout JMP2r @}\nact main() {@ ;count LDA shuot @}",
        "var count: u8;\nact main() {@ ;`count POP2 @}",
        "act f(n: u8) { {@ %get { `n LDA } @} }\nact main() {@ get POP @}",
    ]);
    assert_snapshot!(shown);
}
