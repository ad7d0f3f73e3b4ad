//! A page that needs no server. Its texts cannot be edited, so the questions that it can ask are
//! few enough to answer beforehand.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::question::{AstForm, GrammarTopic, LevelName, MethodName, ProgramTopic};
use super::question::{Question, Subject, Topic};
use super::{Desk, Folder, Start, page};
use crate::view::json;

/// Of a larger table, a handout has just one method's, and does not explain each row.
const MOST_ROWS: usize = 100;
/// The first windows of a run that a handout can step through. It has the last one too.
const WINDOWS: u64 = 10;
/// With more acts than this, it has each one's graph only after all the passes.
const MOST_ACTS: usize = 30;
/// With more than this, it has only the graph of `main`.
const MOST_GRAPHS: usize = 200;

pub struct Handout {
    pub html: String,
    /// What it leaves out.
    pub remarks: Vec<String>,
}

pub fn make(mut start: Start, folder: Folder) -> Handout {
    start.programs.truncate(1);
    start.grammars.truncate(1);
    let (program, grammar) = (start.programs[0].clone(), start.grammars[0].clone());
    let dialect = start.dialect.then(|| grammar.text.clone());
    let (keys, texts, remarks) = Default::default();
    let mut maker = Maker { desk: Desk::new(folder), keys, texts, remarks };
    maker.program(&Subject { file: program, dialect, drops_assertions: start.drops_assertions });
    maker.grammar(&Subject { file: grammar, ..Subject::default() }, start.method);

    let mut texts: Vec<(&String, &usize)> = maker.texts.iter().collect();
    texts.sort_by_key(|entry| entry.1);
    let texts: Vec<&String> = texts.into_iter().map(|entry| entry.0).collect();
    let answers = json::object! { "keys": json::map(maker.keys), "texts": texts };
    maker.remarks.sort();
    maker.remarks.dedup();
    Handout { html: page::html(&start, Some(answers)), remarks: maker.remarks }
}

struct Maker {
    desk: Desk,
    /// Each topic, as JSON with its fields sorted, and the number of its answer.
    keys: Vec<(String, usize)>,
    /// Many passes change nothing, so equal answers are kept once.
    texts: FxHashMap<String, usize>,
    remarks: Vec<String>,
}

impl Maker {
    fn add(&mut self, subject: &Subject, topic: Topic) -> Value {
        let key = serde_json::to_value(&topic).expect("every key is a string").to_string();
        let answer = self.desk.answer(&Question { subject: subject.clone(), topic });
        let next = self.texts.len();
        self.keys.push((key, *self.texts.entry(answer.get().into()).or_insert(next)));
        serde_json::from_str(answer.get()).unwrap_or_default()
    }

    fn program(&mut self, subject: &Subject) {
        use ProgramTopic::*;
        let mut remarks = Vec::new();
        let mut add = |topic| self.add(subject, Topic::Program(topic));
        let check = add(Check);
        if items(&check["messages"]).iter().any(|message| message["severity"] == "error") {
            remarks.push(
                "the program has errors, so the handout ends at the stage that has them".into(),
            );
        }
        let forms = [AstForm::Plain, AstForm::Binary, AstForm::Parens].map(|form| Ast { form });
        [Tokens, Table, Trace, Attrs { only: None }, Rules]
            .into_iter()
            .chain(forms)
            .for_each(|it| _ = add(it));

        let mut acts = names(&check["acts"]);
        if acts.len() > MOST_GRAPHS {
            acts = vec!["main".into()];
            remarks.push("the handout has the graph of `main`, and not of the other acts".into());
        }
        for &level in LevelName::ALL {
            [Symbols { level }, Tal { level }, Dis { level }]
                .into_iter()
                .for_each(|it| _ = add(it));
            for act in &acts {
                let last = add(Cfg { level, act: act.clone(), after: String::new() });
                if acts.len() > MOST_ACTS {
                    remarks.push("the handout has no graphs from between the passes".into());
                    continue;
                }
                for after in names(&last["passes"]) {
                    add(Cfg { level, act: act.clone(), after });
                }
            }
            let run = add(Run { level, window: 0 });
            let Some((steps, size)) = run["instructions"].as_u64().zip(run["window"].as_u64())
            else {
                continue;
            };
            let last = steps / size;
            for window in (1..=last).filter(|&window| window < WINDOWS || window == last) {
                add(Run { level, window });
            }
            remarks.extend((last > WINDOWS).then(|| {
                format!(
                    "the handout steps through a run's first {} instructions, and its end",
                    WINDOWS * size
                )
            }));
        }
        self.remarks.extend(remarks);
    }

    fn grammar(&mut self, subject: &Subject, chosen: MethodName) {
        use GrammarTopic::*;
        let mut add = |topic| self.add(subject, Topic::Grammar(topic));
        let is_read = !add(Check)["nonterminals"].is_null();
        add(Eval);
        let refusal = add(Trace { method: chosen })["declined"].as_str().map(String::from);
        let heads = items(&add(Sets)["rows"]).len();
        let is_small = heads.max(items(&add(Table { method: chosen })["rows"]).len()) <= MOST_ROWS;
        let mut is_whole = is_small;
        (0..heads).filter(|_| is_small).for_each(|row| _ = add(WhySets { row }));
        for &method in MethodName::ALL.iter().filter(|it| is_small || it.get() == chosen.get()) {
            let views =
                [Class { method }, Conflicts { method }, States { method }, Trace { method }];
            views.into_iter().for_each(|topic| _ = add(topic));
            let count = items(&add(Table { method })["rows"]).len();
            let rows = 0..if count <= MOST_ROWS { count } else { 0 };
            is_whole &= count <= MOST_ROWS;
            rows.clone().for_each(|row| _ = add(WhyRow { method, row }));
            let around = rows.map(|state| (Some(state), false));
            for (centre, arrows) in [(None, false), (None, true)].into_iter().chain(around) {
                for closures in [true, false] {
                    add(Automaton { method, centre, closures, arrows });
                }
            }
        }
        self.remarks.extend(
            (!is_read).then(|| "the grammar has errors, and the handout has just those".into()),
        );
        self.remarks.extend(
            refusal.filter(|_| is_read).map(|it| format!("the handout has no parse. {it}")),
        );
        self.remarks.extend((!is_whole).then(|| {
            format!("the handout has no reasons or exercises for a table of over {MOST_ROWS} rows")
        }));
        self.remarks.extend(
            (!is_small).then(|| format!("the handout has only the {} table", chosen.get())),
        );
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The first of each pair in a list.
fn names(pairs: &Value) -> Vec<String> {
    items(pairs).iter().filter_map(|pair| Some(pair[0].as_str()?.into())).collect()
}
