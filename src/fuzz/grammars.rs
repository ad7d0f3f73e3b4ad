//! Fuzz targets for the three grammar notations, and for syntax-directed definitions.

use ublc_source::Sources;
use ublc_workbench::check::rewrite::rewrite;
use ublc_workbench::check::{CheckRequest, ConflictDetail, check};
use ublc_workbench::grammar::{Grammar, Notation};
use ublc_workbench::language::sentences;
use ublc_workbench::limits::{LimitExceeded, Limits};
use ublc_workbench::parse::recovery::parse_with_recovery;
use ublc_workbench::parse::{Scanned, every_tree, parse, scan_text};
use ublc_workbench::print::{print, print_ebnf};
use ublc_workbench::read::equations::read_definition;
use ublc_workbench::read::read;
use ublc_workbench::read::{GrammarSource, ReadOptions};
use ublc_workbench::sdd::class::SddClass;
use ublc_workbench::sdd::run::run;
use ublc_workbench::sdt;
use ublc_workbench::sets::useless::{Reduced, reduce};
use ublc_workbench::tables::analysis::GrammarAnalysis;
use ublc_workbench::tables::method::Method;
use ublc_workbench::transform::{Transformation, transform};
use ublc_workbench::view::check::CheckView;
use ublc_workbench::view::eval::{EvalPart, EvalView};
use ublc_workbench::view::parse::ParseView;
use ublc_workbench::view::{sets, table};

use super::{choose, open, report, write};

/// Low limits keep each fuzzing run short.
const SMALL: Limits = Limits { states: 200, rules: 300, steps: 3000, ..Limits::USUAL };

pub fn grammar(name: &str, bytes: &[u8]) {
    let Some((sources, file, _)) = open(name, bytes) else { return };
    let (grammar, diagnostics) = read(&sources, file, ReadOptions::default(), &SMALL);
    report(&diagnostics, &sources);
    let Some(grammar) = grammar else { return };
    match reduce(&grammar) {
        Ok(reduced) => {
            report(&reduced.warnings(), &sources);
            printing_can_be_read_back(bytes, &reduced.grammar);
            _ = analyse(bytes, &reduced);
        }
        Err(error) => report(&[*error], &sources),
    }
    judge(bytes, GrammarSource { sources: &sources, file, options: ReadOptions::default() });
    use Transformation::*;
    let steps = [Reduce, EmptyRules, UnitRules, LeftRecursion, LeftFactor, Stratify];
    _ = transform(&grammar, choose(bytes, &steps), &SMALL);
    print_ebnf(&grammar);
}

fn printing_can_be_read_back(bytes: &[u8], grammar: &Grammar) {
    let (notation, name) = choose(
        bytes,
        &[(Notation::Textbook, "g.txt"), (Notation::Yacc, "g.y"), (Notation::Lalrpop, "g.lalrpop")],
    );
    let (text, mut sources) = (print(grammar, notation), Sources::default());
    let file = sources.add(name, &text);
    let (again, diagnostics) = read(&sources, file, ReadOptions::default(), &Limits::USUAL);
    let rules = again.map(|it| it.own_rules().count());
    assert_eq!(rules, Some(grammar.own_rules().count()), "{text}\n{diagnostics:?}");
}

fn judge(bytes: &[u8], source: GrammarSource) {
    let method = choose(bytes, &[None, Some(choose(&bytes[bytes.len() / 2..], &Method::ALL))]);
    let (request, mut messages) =
        (CheckRequest { method, detail: ConflictDetail::All, has_classes: true }, Vec::new());
    _ = check(source, request, SMALL, &mut messages, |check| {
        let view = CheckView { check, sources: source.sources };
        write(bytes, &view.document(false));
        view.json();
    });
    report(&messages, source.sources);
    _ = rewrite(source, request, SMALL);
}

fn analyse(bytes: &[u8], reduced: &Reduced) -> Result<(), LimitExceeded> {
    let (grammar, method) = (&reduced.grammar, choose(bytes, &Method::ALL));
    let analysis = &GrammarAnalysis::new(grammar, SMALL);
    write(bytes, &sets::document(analysis));
    let options = table::TableOptions { method, may_list: true, has_synch: true };
    write(bytes, &table::document(analysis, options)?);

    for input in &sentences::random(analysis, 1, 8, 0)? {
        let (parse, texts) = (parse(analysis, method, input)?, &vec![""; input.len()]);
        let trees = every_tree(analysis, input, 3)?;
        assert!(!trees.is_empty(), "a sentence has a tree");
        let all = Some((&trees[..], false));
        let view =
            ParseView { grammar, method, input, texts, parse: Some(&parse), all, cause: None };
        write(bytes, &view.document());

        let input = &input.iter().rev().copied().collect::<Vec<_>>();
        let parse = parse_with_recovery(analysis, method, input)?;
        let view = ParseView { input, parse: Some(&parse), all: None, ..view };
        write(bytes, &view.document());
        view.json();
    }
    Ok(())
}

pub fn definition(bytes: &[u8]) {
    let Some((mut sources, file, _)) = open("g.sdd", bytes) else { return };
    let (definition, diagnostics) = read_definition(&sources, file, ReadOptions::default());
    report(&diagnostics, &sources);
    let Some(definition) = &definition else { return };
    _ = sdt::to_scheme(definition, &SMALL);
    _ = sdt::insert_markers(definition, Method::Lalr, &SMALL);
    _ = sdt::remove_left_recursion(definition, &SMALL);

    let file = sources.add("<input>", &some_input(&definition.grammar, bytes.len() as u64));
    let (text, sources) = (sources.file(file).text.clone(), &sources);
    let input = scan_text(&definition.grammar, &text, file)
        .map(|tokens| Scanned::new(text.clone(), file, &tokens))
        .map_err(|error| report(&[*error], sources))
        .ok();
    let class = SddClass::of(definition, &SMALL).ok();
    let run = input.as_ref().and_then(|it| run(definition, Method::Lalr, it, None, &SMALL).ok());
    let view = EvalView {
        definition,
        sources,
        limits: SMALL,
        class: class.as_ref(),
        run: input.as_ref().zip(run.as_ref()),
    };
    report(&view.errors(), sources);
    write(bytes, &view.document(&EvalPart::ALL));
    view.json();
}

/// Returns a random sentence as text. For most terminals, the name is also valid input.
fn some_input(grammar: &Grammar, seed: u64) -> String {
    let Ok(Reduced { grammar, .. }) = &reduce(grammar) else { return String::new() };
    let found =
        sentences::random(&GrammarAnalysis::new(grammar, SMALL), 1, 8, seed).unwrap_or_default();
    grammar.names(found.concat()).join(" ").replace("num", "12")
}
