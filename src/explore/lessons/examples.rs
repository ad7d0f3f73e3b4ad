//! Finds the view of the page that shows what a lesson's command prints.

use super::{element, text};
use crate::explore::answers::Markup;
use crate::explore::{EditorText, gallery};

/// The files that only the lessons use.
const OWN_FILES: [(&str, &str); 6] = [
    ("labels.txt", include_str!("../../../docs/lessons/labels.txt")),
    ("minus.txt", include_str!("../../../docs/lessons/minus.txt")),
    ("mixed.ubl", include_str!("../../../docs/lessons/mixed.ubl")),
    ("types.sdd", include_str!("../../../docs/lessons/types.sdd")),
    ("widen.ag", include_str!("../../../docs/lessons/widen.ag")),
    ("sizes.ubl", include_str!("../../../docs/lessons/sizes.ubl")),
];

/// The fields of a link.
type Fields = Vec<(&'static str, String)>;

pub fn file(path: &str) -> Option<EditorText> {
    let own = OWN_FILES.map(|(name, text)| EditorText {
        name: name.into(),
        text: text.into(),
        input: None,
    });
    let mut all = gallery::programs().into_iter().chain(gallery::grammars()).chain(own);
    all.find(|file| path.rsplit('/').next() == Some(&file.name))
}

pub fn tab_of(file: &EditorText) -> (&'static str, String) {
    ("tab", if file.name.ends_with(".ubl") { "program" } else { "grammar" }.into())
}

/// Makes a link of `ublc explore FILE` in running text.
pub fn of_mention(code: &str) -> Option<Markup> {
    let (file, fields) = code.starts_with("ublc explore ").then(|| view_of(code))??;
    Some(Markup::Example { children: text(&file.name), file, rules: None, fields, printed: None })
}

/// Makes an example of each command in a block, with what it prints.
pub fn of_session(session: &str) -> Vec<Markup> {
    let example = |part: &str| {
        let (command, printed) = part.split_once('\n').unwrap_or((part, ""));
        match view_of(command) {
            Some((file, fields)) => Markup::Example {
                file,
                rules: rules_of(command),
                fields,
                printed: Some(printed.trim_end().into()),
                children: text(command),
            },
            None => element("pre", text(part)),
        }
    };
    format!("\n{session}").split("\n$ ").skip(1).map(example).collect()
}

fn rules_of(command: &str) -> Option<EditorText> {
    file(command.split_whitespace().skip_while(|&word| word != "--attributes").nth(1)?)
}

fn view_of(command: &str) -> Option<(EditorText, Fields)> {
    let parts = command.split('\'').enumerate();
    let mut words = parts.flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    let (mut fields, mut arguments, mut expression) = (Fields::new(), Vec::new(), None);
    while let Some(word) = words.next() {
        let (field, value) = match word {
            "--method" => ("method", words.next()?),
            "--state" => ("centre", words.next()?),
            "--attr" => ("shown", words.next()?),
            "--act" => ("act", words.next()?),
            // `rules_of` finds that file.
            "--attributes" => words.next().map(|_| ("beside", "rulesFile"))?,
            "--parens" => ("form", "parens"),
            "--recover" => ("recover", "true"),
            "--all" => ("analysis", "trees"),
            "-O0" | "-O2" | "-Os" => ("level", &word[1..]),
            // The page steps through the whole evaluation, whichever part the lesson prints.
            "--only" => words.next().map(|_| ("analysis", "eval"))?,
            "-e" => {
                expression = Some(EditorText {
                    name: "expression.ubl".into(),
                    text: words.next()?.into(),
                    input: None,
                });
                continue;
            }
            _ => {
                arguments.push(word);
                continue;
            }
        };
        fields.push((field, value.into()));
    }
    let (file, view) = match *arguments.get(1..)? {
        ["explore", path] => (file(path)?, None),
        ["run", path] => (file(path)?, Some(("stage", "run"))),
        ["show", stage] => (expression?, Some(("stage", stage))),
        ["show", stage, path] => (file(path)?, Some(("stage", stage))),
        ["grammar", "check", path] => {
            let has_method = fields.iter().any(|it| it.0 == "method");
            (file(path)?, Some(("analysis", if has_method { "conflicts" } else { "class" })))
        }
        ["grammar", "transform", path, ref steps @ ..] => {
            fields.push(("steps", steps.join(",")));
            (file(path)?, Some(("analysis", "transform")))
        }
        ["grammar", view, path] => (file(path)?, Some(("analysis", view))),
        ["grammar", view, path, input] => {
            (EditorText { input: Some(input.into()), ..file(path)? }, Some(("analysis", view)))
        }
        _ => return None,
    };
    // A later field replaces an earlier one, so the flags come last.
    let first = [tab_of(&file)].into_iter().chain(view.map(|(field, value)| (field, value.into())));
    Some((file, first.chain(fields).collect()))
}
