//! Builds a handout, which is a page that needs no server. Its texts cannot be edited, so it can
//! ask only a limited number of questions. All of them are answered in advance.

use std::collections::BTreeSet;

use serde_json::Value;
use ublc_document::json;

use super::question::{AstForm, GrammarTopic, LevelName, MethodName, ProgramTopic};
use super::question::{Question, QuestionSubject, SheetName, Topic};
use super::string_table::StringTable;
use super::{Answerer, Files, Start, page};

/// If a table has more rows, the handout includes only one method, and does not explain the rows.
/// This limit and the next three keep the file small.
const MAX_ROWS: usize = 100;
/// The number of windows at the start of a run that a handout can step through. The last window is
/// included too.
const WINDOWS: u64 = 10;
/// If a program has more acts, the handout includes only each act's final graph, and not its graph
/// after each pass.
const MAX_ACTS: usize = 30;
/// If a program has more acts, the handout includes only the graph of `main`.
const MAX_GRAPHS: usize = 200;

pub struct Handout {
    pub html: String,
    /// Notes on what the handout leaves out.
    pub remarks: Vec<String>,
}

pub fn make(mut start: Start, files: Files) -> Handout {
    start.programs.truncate(1);
    start.grammars.truncate(1);
    let (program, grammar) = (start.programs[0].clone(), start.grammars[0].clone());
    let dialect = start.dialect.then(|| grammar.text.clone());
    let subject = QuestionSubject {
        file: program,
        dialect,
        rules: start.rules.clone(),
        drops_assertions: start.drops_assertions,
        files: Vec::new(),
    };
    let (keys, texts, remarks) = Default::default();
    let mut builder =
        HandoutBuilder { answerer: Answerer::new(files), subject, keys, texts, remarks };
    builder.program();
    builder.subject = QuestionSubject { file: grammar, ..QuestionSubject::default() };
    builder.grammar(start.method);

    let answers = json::object! { "keys": json::map(builder.keys), "texts": builder.texts.all };
    let remarks = builder.remarks.into_iter().collect();
    Handout { html: page::html(&start, Some(answers)), remarks }
}

struct HandoutBuilder {
    answerer: Answerer,
    /// What the questions are about: first the program, and then the grammar.
    subject: QuestionSubject,
    /// Each topic, as JSON with its fields sorted, and the index of its answer.
    keys: Vec<(String, usize)>,
    /// Many passes change nothing, so equal answers are kept once.
    texts: StringTable,
    remarks: BTreeSet<String>,
}

impl HandoutBuilder {
    /// Stores the answer to a question. It also returns the answer, which may show what further
    /// questions the page can ask.
    fn add(&mut self, topic: impl Into<Topic>) -> Value {
        let question = Question { subject: self.subject.clone(), topic: topic.into() };
        let key = serde_json::to_value(&question.topic).expect("every key is a string").to_string();
        let answer = self.answerer.answer(&question);
        self.keys.push((key, self.texts.index(answer.get())));
        serde_json::from_str(answer.get()).unwrap_or_default()
    }

    fn remark(&mut self, text: impl Into<String>) {
        self.remarks.insert(text.into());
    }

    fn program(&mut self) {
        use ProgramTopic::*;
        let check = self.add(Check);
        if items(&check["messages"]).iter().any(|message| message["severity"] == "error") {
            self.remark("the program has errors, so the handout ends at the stage that has them");
        }
        for topic in [Tokens, Table, Trace, Attrs { only: None }, Rules, RulesFile] {
            self.add(topic);
        }
        for form in [AstForm::Plain, AstForm::Binary, AstForm::Parens] {
            self.add(Ast { form });
        }
        let mut acts = names(&check["acts"]);
        if acts.len() > MAX_GRAPHS {
            acts = vec!["main".into()];
            self.remark("the handout has the graph of `main`, and not of the other acts");
        }
        for &level in LevelName::ALL {
            for topic in [Symbols { level }, Tal { level }, Dis { level }] {
                self.add(topic);
            }
            self.graphs(level, &acts);
            self.run(level);
        }
    }

    fn graphs(&mut self, level: LevelName, acts: &[String]) {
        for act in acts {
            let graph = |after| ProgramTopic::Cfg { level, act: act.clone(), after };
            let last = self.add(graph(String::new()));
            if acts.len() > MAX_ACTS {
                self.remark("the handout has no graphs from between the passes");
                continue;
            }
            for pass in names(&last["passes"]) {
                self.add(graph(pass));
            }
        }
    }

    fn run(&mut self, level: LevelName) {
        let run = self.add(ProgramTopic::Run { level, window: 0 });
        let (Some(steps), Some(size)) = (run["instructions"].as_u64(), run["window"].as_u64())
        else {
            return;
        };
        let last = steps / size;
        for window in (1..=last).filter(|&window| window < WINDOWS || window == last) {
            self.add(ProgramTopic::Run { level, window });
        }
        if last > WINDOWS {
            let first = WINDOWS * size;
            self.remark(format!(
                "the handout steps through a run's first {first} instructions, and its end"
            ));
        }
    }

    fn grammar(&mut self, chosen: MethodName) {
        use GrammarTopic::*;
        let is_read = !self.add(Check)["nonterminals"].is_null();
        self.add(Eval);
        self.add(Rules);
        let trace = self.add(Trace { method: chosen });
        if !is_read {
            self.remark("the grammar has errors, so the handout shows only the errors");
        } else if let Some(reason) = trace["declined"].as_str() {
            self.remark(format!("the handout has no parse. {reason}"));
        } else if let Some(error) = trace["errors"][0]["message"].as_str() {
            self.remark(format!("the handout's input is {error}"));
        }
        let heads = items(&self.add(Sets)["rows"]).len();
        let rows = items(&self.add(Table { method: chosen })["rows"]).len();
        if heads.max(rows) > MAX_ROWS {
            self.remark_on_large_table();
            self.remark(format!("the handout has only the {} table", chosen.get()));
            return self.method(chosen);
        }
        for row in 0..heads {
            self.add(WhySets { row });
        }
        for sheet in [SheetName::First, SheetName::Follow] {
            self.add(Phrases { sheet });
        }
        for &method in MethodName::ALL {
            self.method(method);
        }
    }

    fn method(&mut self, method: MethodName) {
        use GrammarTopic::*;
        for topic in [
            Class { method },
            Conflicts { method },
            States { method },
            Trace { method },
            Recovery { method },
        ] {
            self.add(topic);
        }
        let mut rows = 0..items(&self.add(Table { method })["rows"]).len();
        if rows.len() > MAX_ROWS {
            self.remark_on_large_table();
            rows = 0..0;
        } else {
            self.add(Phrases { sheet: SheetName::Table(method) });
        }
        for row in rows.clone() {
            self.add(WhyRow { method, row });
        }
        let around = rows.map(|state| (Some(state), false));
        for (centre, arrows) in [(None, false), (None, true)].into_iter().chain(around) {
            for closures in [true, false] {
                self.add(Automaton { method, centre, closures, arrows });
            }
        }
    }

    fn remark_on_large_table(&mut self) {
        self.remark(format!(
            "the handout has no reasons or exercises for a table of over {MAX_ROWS} rows"
        ));
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Returns the first element of each pair in a list.
fn names(pairs: &Value) -> Vec<String> {
    items(pairs).iter().filter_map(|pair| Some(pair[0].as_str()?.into())).collect()
}
