//! Runs the checker on the conformance programs.

use ublc_source::render::short;

use super::*;

#[test]
fn valid_programs_give_no_error() {
    let (cases, loader) = conformance_cases("run");
    let mut found = Vec::new();
    for path in cases {
        let checked = AnalysedProgram::new(&loader, &path, true);
        found.extend(checked.errors().iter().map(|error| short(error, &checked.sources)));
        assert!(checked.analysis.main().is_some(), "{path:?}");
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn faulty_programs_give_one_error_on_the_marked_line() {
    // The assembler finds these.
    let is_semantic = |path: &PathBuf| {
        let name = path.file_stem().unwrap().to_str().unwrap();
        name.contains("_names_") || !name.starts_with("raw_") && name != "main_does_not_fit"
    };
    let (cases, loader) = conformance_cases("errors");
    let mut wrong = Vec::new();
    for path in cases.into_iter().filter(is_semantic) {
        let checked = AnalysedProgram::new(&loader, &path, true);
        let text = std::fs::read_to_string(&path).unwrap();
        let marked = text.lines().position(|line| line.ends_with("// error")).map(|at| at + 1);
        let line = |error: &Diagnostic| checked.sources.position(error.primary.span).line;
        if !checked.errors().into_iter().map(line).eq(marked) {
            let shown = checked.errors().into_iter().map(|error| short(error, &checked.sources));
            wrong.push((path, shown.collect::<Vec<_>>()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
