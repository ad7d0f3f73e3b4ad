//! What a student is told, for answers with the slips that students make.

use insta::assert_snapshot;
use ublc_workbench::tables::method::Method::{self, Lalr, Ll1, Lr1, Slr};

use crate::form::Rows;
use crate::questions::{Ask, OwnWork, Question, Subject};

const SUMS: &str = "E -> E + T | T\nT -> ( E ) | id";
const PREDICTIVE: &str = "E -> T R\nR -> + T R | ε\nT -> ( E ) | id";
const DEPTHS: &str = "%token num /[0-9]+/
S -> L { L.depth = 1; S.val = L.sum }
L -> ( L1 ) { L1.depth = L.depth + 1; L.sum = L1.sum }
L -> num { L.sum = num.lexval * L.depth }";

/// One student's answers about one subject. Each starts from the key, and is then changed.
struct Student {
    subject: Subject,
    own: OwnWork,
    shown: String,
}

impl Student {
    fn of(text: &str) -> Student {
        let subject = Subject::read("subject".as_ref(), text).unwrap();
        Student { subject, own: OwnWork::default(), shown: format!("{text}\n") }
    }

    fn answers(&mut self, question: Question, change: impl FnOnce(&mut Rows)) -> &mut Student {
        let posed = question.pose(&self.subject).unwrap();
        let mut rows = posed.key();
        change(&mut rows);
        let marks = posed.mark(&rows, &mut self.own);
        self.shown +=
            &format!("\n{}: {} of {} lost\n", question.ask.key(), marks.lost(), marks.parts);
        for slip in &marks.slips {
            self.shown += &format!("  {}\n", slip.text);
            self.shown.extend(slip.reasons.iter().map(|it| format!("    {it}\n")));
        }
        self.shown.extend(marks.notes.iter().map(|it| format!("  {it}\n")));
        drop(posed);
        self
    }

    /// Each change is a row, a column, and the new text.
    fn writes(&mut self, question: Question, changes: &[(usize, usize, &str)]) -> &mut Student {
        self.answers(question, |rows| {
            for &(row, column, text) in changes {
                rows.resize(
                    rows.len().max(row + 1),
                    vec![String::new(); rows.first().map_or(1, Vec::len)],
                );
                rows[row][column] = text.into();
            }
        })
    }
}

fn asked(ask: Ask, method: Method) -> Question {
    Question::new(ask, method, 0)
}

fn on(input: &str, ask: Ask, method: Method) -> Question {
    Question { input: Some(input.into()), ..asked(ask, method) }
}

#[test]
fn a_slip_in_follow_costs_once_in_the_sets_the_table_the_moves_and_the_class() {
    let mut student = Student::of(PREDICTIVE);
    student
        .writes(asked(Ask::Sets, Ll1), &[(0, 2, "$"), (1, 2, "$"), (2, 2, "+ $")])
        .writes(asked(Ask::Table, Ll1), &[(1, 2, "")])
        .writes(on("(id)", Ask::Moves, Ll1), &[(0, 0, "1\n4\nmatch\n1\n5\nmatch id\nerror")])
        .writes(asked(Ask::Class, Ll1), &[(0, 0, "no"), (1, 0, "LR(0)")]);
    assert_snapshot!(student.shown);
}

#[test]
fn a_slip_in_a_closure_costs_once_in_the_items_and_the_table() {
    let mut student = Student::of(SUMS);
    student
        .answers(asked(Ask::Items, Slr), |rows| {
            // The state after `(` lacks `E → • E + T`, so the state that follows it lacks an item too.
            rows[3][0] = rows[3][0].replace("E → • E + T\n", "");
            rows[6][0] = "T -> ( E . )".into();
        })
        .writes(asked(Ask::Table, Slr), &[(6, 0, "")]);
    assert_snapshot!(student.shown);
}

#[test]
fn slips_in_lookaheads() {
    let mut student = Student::of("S -> C C\nC -> c C | d");
    let without_end =
        |rows: &mut Rows| rows.iter_mut().for_each(|it| it[0] = it[0].replace("d $ }", "d }"));
    student
        .answers(asked(Ask::Items, Lalr), without_end)
        .writes(asked(Ask::Items, Lr1), &[(4, 0, "C -> d ., c"), (5, 0, "S -> C C, $")])
        .answers(asked(Ask::Items, Lr1), |rows| {
            *rows = vec![vec!["S' -> . S, $".into()], vec!["S' -> S ., $".into()]]
        });
    assert_snapshot!(student.shown);
}

#[test]
fn slips_in_a_table() {
    let (mut student, table) = (Student::of(SUMS), || asked(Ask::Table, Slr));
    student
        .writes(table(), &[(4, 2, ""), (8, 2, "")])
        .writes(table(), &[(5, 3, "s9"), (9, 0, "r4"), (9, 2, "r4"), (9, 4, "r4")])
        .writes(table(), &[(1, 2, "acc"), (0, 5, "shift one")])
        .writes(table(), &[(2, 1, "r2")])
        .answers(table(), |rows| rows.truncate(7));
    assert_snapshot!(student.shown);
}

#[test]
fn slips_in_a_parse() {
    let mut student = Student::of(SUMS);
    student
        .writes(
            on("id+id", Ask::Moves, Slr),
            &[(0, 0, "s4 r4 r2\nshift +\nshift\nreduce T -> id\nreduce E -> T\nacc")],
        )
        .writes(on("id id", Ask::Moves, Slr), &[(0, 0, "shift\nreduce it\nerror")])
        .writes(on("id+id", Ask::Leftmost, Slr), &[(0, 0, "E => E+T => E+id => T+id => id+id")])
        .writes(on("id+id", Ask::Rightmost, Slr), &[(0, 0, "E => E+T => E+id => T+id => id+id")])
        .writes(on("(id)", Ask::Leftmost, Slr), &[(0, 0, "T\n(E\n(T\n(id")])
        .writes(on("(id)", Ask::Leftmost, Slr), &[(0, 0, "E => (id)")]);
    assert_snapshot!(student.shown);
}

#[test]
fn slips_in_a_grammar() {
    let mut student = Student::of("%left -\n%right ^\nE -> E - E | E ^ E | n");
    for text in [
        "A → A-B | B\nB → n^B | n",
        "A -> B - A | B\nB -> n ^ B | n",
        "%left -\nA -> A - A | B\nB -> n ^ B | n",
        "A -> A - B | B\nB -> n ^ n | n",
        "A -> A - B\nB -> 'n",
    ] {
        student.writes(asked(Ask::RemoveAmbiguity, Lalr), &[(0, 0, text)]);
    }
    student
        .writes(asked(Ask::RemoveLeftRecursion, Lalr), &[(0, 0, "A -> B - n | B ^ n | n\nB -> A")]);
    let mut other = Student::of("S -> S S | a");
    for text in ["aaa", "a a", "a b"] {
        other.writes(asked(Ask::TwoTrees, Lalr), &[(0, 0, text)]);
    }
    assert_snapshot!(format!("{}\n{}", student.shown, other.shown));
}

#[test]
fn slips_in_a_definition() {
    let mut student = Student::of(DEPTHS);
    let equations =
        || Question { text: Some("Multiply by the depth.".into()), ..asked(Ask::Equations, Lalr) };
    student
        .writes(asked(Ask::Inherited, Lalr), &[(1, 0, "syn")])
        .writes(asked(Ask::DefinitionClass, Lalr), &[(0, 0, "S-attributed")])
        .writes(on("(7)", Ask::Order, Lalr), &[(1, 0, "9"), (4, 0, "")])
        .writes(
            on("(7)", Ask::Values, Lalr),
            &[(0, 0, "21"), (2, 0, "21"), (3, 0, "3"), (4, 0, "21")],
        )
        .writes(
            equations(),
            &[
                (0, 0, "{ S.val = L.n * L.d }"),
                (1, 0, "L.d = L1.d + 1; L.n = L1.n"),
                (2, 0, "L.d = 1 // one\nL.n = num.lexval"),
            ],
        )
        .writes(
            equations(),
            &[(1, 0, "L1.depth = L.depth\nL.sum = L1.sum"), (2, 0, "L.sum = num.lexval *")],
        )
        .writes(
            equations(),
            &[
                (0, 0, "S.val = L.n * L.d"),
                (1, 0, "L.d = L1.d + 1; L.n = L1.n"),
                (2, 0, "L.d = 0; L.n = num.lexval"),
            ],
        )
        .writes(
            equations(),
            &[
                (0, 0, "L.d = 1; S.val = L.v"),
                (1, 0, "L1.d = L.d + 2; L.v = L1.v"),
                (2, 0, "L.v = num.lexval * L.d"),
            ],
        )
        .writes(equations(), &[(0, 0, "L.depth = 1; S.val = L.sum }\nS -> num { S.val = 1")]);
    assert_snapshot!(student.shown);
}

#[test]
fn a_huge_answer_is_marked_or_refused() {
    for (ask, ..) in Ask::ALL {
        let case = super::Case::new(ask, Lalr, 1);
        for (piece, rows) in [("S -> a . S , ", 1), ("9", 140), ("(\n", 1), ("s1/", 3)] {
            let rows = vec![vec![piece.repeat(600 / rows); 2]; rows];
            assert!(case.mark(&rows).share() < 0.5, "{ask:?} {piece}");
        }
        assert!(case.mark(&vec![vec!["a".repeat(200_000)]]).slips[0].text.contains("too long"));
    }
}

#[test]
fn an_answer_that_took_no_thought_earns_less_than_half() {
    let is_low = |text: &str, question: Question, change: &dyn Fn(&str) -> String| {
        let subject = Subject::read("subject".as_ref(), text).unwrap();
        let posed = question.pose(&subject).unwrap();
        let rows: Rows =
            posed.key().iter().map(|row| row.iter().map(|it| change(it)).collect()).collect();
        let marks = posed.mark(&rows, &mut OwnWork::default());
        assert!(marks.share() < 0.5, "{marks:#?}");
    };
    is_low(PREDICTIVE, asked(Ask::Sets, Ll1), &|it| {
        if ["yes", "no"].contains(&it) { "yes" } else { "+ ( ) id $" }.into()
    });
    let bare = |it: &str| {
        it.lines().map(|it| it.split("  {").next().unwrap()).collect::<Vec<_>>().join("\n")
    };
    is_low(SUMS, asked(Ask::Items, Lalr), &bare);
    is_low(DEPTHS, on("((7))", Ask::Values, Lalr), &|_| "0".into());
    is_low(SUMS, on("id+id", Ask::Moves, Slr), &|_| "s s s acc".into());
    let equations = Question { text: Some(String::new()), ..asked(Ask::Equations, Lalr) };
    is_low(DEPTHS, equations, &|it| {
        if it.contains("S.val") { "S.val = 1" } else { "L.x = 1" }.into()
    });
}

#[test]
fn the_habits_of_other_courses_cost_nothing() {
    let mut student = Student::of(SUMS);
    let from_one = |cell: &mut String| {
        if let Ok(state) = cell.trim_start_matches('s').parse::<usize>() {
            *cell = format!("{}{}", cell.trim_end_matches(char::is_numeric), state + 1);
        }
    };
    student
        .writes(asked(Ask::Follow, Slr), &[(0, 0, "{+, ), #}")])
        .answers(asked(Ask::Table, Slr), |rows| rows.iter_mut().flatten().for_each(from_one))
        .writes(on("id", Ask::Leftmost, Slr), &[(0, 0, "1. E => T (2)\n2. E => id (4)")])
        .writes(asked(Ask::RemoveLeftRecursion, Slr), &[(0, 0, &PREDICTIVE.replace('ε', "e"))]);
    let mut other = Student::of("%left +\n%left *\nE -> E + E | E * E | ( E ) | id");
    other
        .writes(asked(Ask::Class, Slr), &[(1, 0, "none")])
        .writes(asked(Ask::TwoTrees, Slr), &[(0, 0, "id+id*id")])
        .writes(
            asked(Ask::RemoveAmbiguity, Slr),
            &[(0, 0, "E -> E + T | T\nT -> T * id | T * ( E ) | id | ( E )")],
        );
    let shown = student.shown + &other.shown;
    assert_eq!(shown.matches(": 0 of ").count(), 7, "{shown}");
}
