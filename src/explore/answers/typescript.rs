//! Writes the types of the questions and the answers for `tsc`. `npm run types` in `web/` runs this first.

use std::collections::BTreeMap;
use std::fs;

use ts_rs::{Config, TS, TypeVisitor};

use super::*;
use crate::explore::Start;
use crate::explore::question::Question;

/// Every other type is a part of one of these.
type Roots = (
    (Question, Start, Export, NewGrammar, Sentences, Outputs, Markup),
    (GrammarCheck, Sets, RowReasons, ParserTable, Automaton, GrammarTrace, DefinitionRun),
    (
        ProgramCheck,
        ProgramTrace,
        ProgramAttributes,
        RulesFile,
        Cause,
        Causes,
        ActGraph,
        Listing,
        RomRow,
        Run,
    ),
    (Marks, PhraseBook, Trees, CheckedRom, Arrival, Inspection),
    (HomeworkSheet, QuestionMarks),
);

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_some() && !self.1.contains_key(&T::ident(&self.0)) {
            self.1.insert(T::ident(&self.0), format!("export {}\n", T::decl(&self.0)));
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_pages_types_are_written() {
    let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    declarations.visit::<Roots>();
    assert_eq!(declarations.1["Place"], "export type Place = [number, number];\n");
    let text: String = declarations.1.into_values().collect();
    fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/web/answers.d.ts"), text).unwrap();
}
