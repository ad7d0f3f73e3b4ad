use super::*;

#[test]
fn the_sample_programs_parse() {
    for folder in ["tests/conformance/run", "benches/programs"] {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "ubl") {
                let mut sources = Sources::default();
                let file = sources.add(&path, &std::fs::read_to_string(&path).unwrap());
                let mut diagnostics = Vec::new();
                parse(&mut Ast::default(), &sources, file, &mut diagnostics);
                assert_eq!(diagnostics, [], "{path:?}");
            }
        }
    }
}
