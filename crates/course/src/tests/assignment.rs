use insta::assert_snapshot;
use ublc_source::{Diagnostic, MemoryLoader, Sources};

use crate::assignment::{Answers, Assignment, Student, read_class};

const START: &str = "version = 1\ntitle = 'T'\n";

fn message(error: &Diagnostic, sources: &Sources) -> String {
    let (span, code) = (error.primary.span, error.code);
    let (path, line) = (sources.file(span.file).path.display(), sources.position(span).line);
    format!("[{code}] {path}:{line}: {}", error.message)
}

/// The key of one student, or the first message.
fn key(text: &str) -> Result<Answers, String> {
    let mut sources = Sources::default();
    let file = sources.add("course/a.toml", text);
    let loader = MemoryLoader::default()
        .with("course/g.txt", "S -> a S | b")
        .with("course/bad.txt", "S -> a\nS 'b");
    let assignment =
        Assignment::read(&mut sources, file, &loader).map_err(|it| message(&it[0], &sources))?;
    let student = Student { id: "s1".into(), name: String::new() };
    let homework = assignment.for_student(&student).map_err(|it| message(&it, &sources))?;
    Ok(Answers::of_key(&homework, &homework.tasks().map_err(|it| message(&it, &sources))?))
}

#[test]
fn a_fault_in_an_assignment_is_named_with_its_line() {
    let whole =
        ["title = 'T'", "version = 2\nnovelty = 1", "version = 1", START, "version = 1\ntitle = T"]
            .map(String::from);
    let tops = [
        "seeds = 1",
        "file = 'none.txt'",
        "file = 'bad.txt'",
        "grammar = 'S'",
        "file = 'g.txt'\ngenerate = {}",
    ];
    let tops = tops.map(|it| format!("{START}{it}\n[[question]]\nask = 'first'"));
    let questions = [
        "ask = 'firsts'",
        "ask = 'first'\npoints = -1",
        "ask = 'first'\nmethod = 'slr'",
        "ask = 'table'\nmethod = 'lr2'",
        "ask = 'items'\nmethod = 'LL(1)'",
        "ask = 'first'\ngenerate = { class = 'slr', not = 'lr1' }",
        "ask = 'first'\ngenerate = { rules = '9..5' }",
        "ask = 'first'\ngenerate = { with = 'recursive' }",
        "ask = 'values'\ngenerate = { rules = 5 }",
        "ask = 'values'\ngenerate = { class = 'circular' }",
        "ask = 'values'\nfile = 'g.txt'",
        "ask = 'moves'\ninput = 'a b'",
        "ask = 'moves'\nfile = 'g.txt'\ninput = 'a c'",
        "ask = 'leftmost'\nfile = 'g.txt'\ninput = 'a a'",
        "ask = 'two-trees'\nfile = 'g.txt'",
        "ask = 'remove-left-recursion'\nfile = 'g.txt'",
        "ask = 'grammar'\nfile = 'g.txt'",
        "ask = 'grammar'\nfile = 'g.txt'\ntext = 'x'\nanswer = 'S -> b'",
        "ask = 'grammar'\nfile = 'g.txt'\ntext = 'x'\n[[question]]\nask = 'first'\ngrammar = 'X -> b | a X'",
    ];
    let questions = questions.map(|it| format!("{START}[[question]]\n{it}"));
    let shown = whole.iter().chain(&tops).chain(&questions).map(|text| {
        let message = key(text).expect_err(text);
        format!(
            "{}\n  {}\n",
            text.replace(START, "").replace('\n', " ¦ "),
            ublc_source::wording::clipped(&message, 150)
        )
    });
    assert_snapshot!(shown.collect::<String>());
}

#[test]
fn a_new_question_or_title_leaves_the_other_questions_as_they_are() {
    let text = |title, extra| {
        format!(
            "version = 1\ntitle = '{title}'\nseed = 3\ngenerate = {{ class = 'SLR(1)' }}\n{extra}[[question]]\nask = 'leftmost'\n[[question]]\nask = 'grammar'"
        )
    };
    let (before, after) = (
        key(&text("A", "")).unwrap(),
        key(&text("B", "[[question]]\nask = 'two-trees'\n")).unwrap(),
    );
    assert_eq!(before.answers, after.answers[1..]);
    assert_ne!(
        before.answers,
        key(&text("A", "").replace("seed = 3", "seed = 4")).unwrap().answers
    );
    assert_eq!(Answers::read(&before.text()), Ok(before));
}

#[test]
fn a_class_list_is_read_as_people_save_it() {
    let class = |text: &str| {
        let mut sources = Sources::default();
        let file = sources.add("class.csv", text);
        match read_class(&sources, file) {
            Ok(class) => class
                .iter()
                .map(|it| format!("{} in {}", it.title(), it.file_name()))
                .collect::<Vec<_>>()
                .join("; "),
            Err(error) => message(&error, &sources),
        }
    };
    for text in [
        "id,name\ns1,Student One\n",
        "\u{feff}Name;Student ID\r\n\r\n\"Student  One\";s1\r\n;\r\n",
        "First name\tSurname\tEmail address\tID number\nStudent\tOne\ts@example.org\ts1",
        "s1, Student One",
        "sep=;\nCompilers, spring\n# exported today\nName;Student No.\nStudent One;s1",
    ] {
        assert_eq!(class(text), "Student One (s1) in s1", "{text}");
    }
    let texts = [
        "name\nStudent One\n학생",
        "../x\nCON\n.a\na/b",
        "a,x\nb,y\nA,z",
        "id,name\n,x",
        "Matrikelnummer;Name\n1;x",
        "id,name\n",
        "a,\"x\nb,y",
    ];
    assert_snapshot!(texts.map(|it| format!("{it:?}\n  {}\n", class(it))).concat());
}
