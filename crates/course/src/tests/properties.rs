//! The key gets full marks however it is renumbered and renamed, and one planted slip costs one part.

use ublc_workbench::tables::method::Method::{self, Ielr, Lalr, Ll1, Lr0, Lr1, Slr};

use super::{Case, seeds};
use crate::form::{Marks, Rows};
use crate::questions::{Ask, OwnWork, Question, Subject};
use crate::random::Random;

fn for_each(
    asks: &[Ask],
    methods: &[Method],
    count: u64,
    check: impl Fn(&Case, Rows, &mut Random),
) {
    for (&ask, &method) in asks.iter().flat_map(|ask| methods.iter().map(move |it| (ask, it))) {
        for seed in seeds(count) {
            let case = Case::new(ask, method, seed);
            check(&case, case.key(), &mut Random::new(seed));
        }
    }
}

fn order(count: usize, random: &mut Random) -> Vec<usize> {
    random.shuffled(&Vec::from_iter(0..count))
}

/// Moves each row to `places[row]`.
fn moved(rows: &Rows, places: &[usize]) -> Rows {
    let mut all = rows.clone();
    rows.iter().zip(places).for_each(|(row, &place)| all[place] = row.clone());
    all
}

fn renumbered(table: &Rows, places: &[usize]) -> Rows {
    let entry = |entry: &str| match entry.trim_start_matches('s').parse::<usize>() {
        Ok(state) => format!("{}{}", entry.trim_end_matches(char::is_numeric), places[state]),
        Err(_) => entry.into(),
    };
    let cell = |cell: &String| cell.split('/').map(entry).collect::<Vec<_>>().join("/");
    moved(&table.iter().map(|row| row.iter().map(cell).collect()).collect(), places)
}

fn lines(text: &str) -> Vec<String> {
    text.lines().map(String::from).collect()
}

/// Checks that the one slip is at this cell, and that it has a reason.
#[track_caller]
fn is_named(marks: &Marks, cell: (usize, usize)) {
    let [slip] = &marks.slips[..] else { panic!("{marks:#?}") };
    assert!(slip.cells.contains(&cell) && !slip.reasons.is_empty(), "{cell:?} {marks:#?}");
}

#[test]
fn the_key_gets_everything_and_a_blank_or_nonsense_gets_nothing() {
    for (ask, ..) in Ask::ALL {
        let methods: &[Method] = match ask {
            Ask::Items => &[Slr, Lalr, Lr1],
            Ask::Table | Ask::Moves => &Method::ALL,
            _ => &[Lalr],
        };
        for_each(&[ask], methods, 2, |case, key, _| {
            case.loses(&key, 0);
            assert_eq!(case.mark(&Rows::new()).share(), 0.0);
            let nonsense = key.iter().map(|row| vec!["?? %\\{".to_owned(); row.len()]).collect();
            let marks = case.mark(&nonsense);
            assert_eq!(marks.share(), 0.0, "{ask:?} {marks:#?}");
        });
    }
}

#[test]
fn a_wrong_member_of_a_set_costs_one_part() {
    for_each(
        &[Ask::Sets, Ask::First, Ask::Follow, Ask::Nullable],
        &[Lalr],
        10,
        |case, mut rows, random| {
            let (row, column) = (random.below(rows.len()), random.below(rows[0].len()));
            let cell = &mut rows[row][column];
            *cell = match cell.as_str() {
                "yes" => "no".into(),
                "no" => "yes".into(),
                _ if cell.contains('$') => cell.replace('$', "eps"),
                _ => format!("{cell}, $"),
            };
            is_named(&case.loses(&rows, 1), (row, column));
        },
    );
}

#[test]
fn item_sets_are_right_in_any_order_and_a_slip_costs_one_part() {
    for_each(&[Ask::Items], &[Slr, Lalr, Lr1], 8, |case, key, random| {
        let respelt = |row: &Vec<String>| {
            let text = random.shuffled(&lines(&row[0])).join("\n");
            vec![text.replace('→', "->").replace('•', ".").replace("S'", "Start")]
        };
        let key: Rows = key.iter().map(respelt).collect();
        let key = moved(&key, &order(key.len(), random));
        case.loses(&key, 0);

        let (row, mut rows) = (random.below(key.len()), key.clone());
        let mut items = lines(&key[row][0]);
        items.remove(random.below(items.len()));
        rows[row][0] = items.join("\n");
        let marks = case.loses(&rows, 1);
        assert!(marks.slips[0].text.contains("is missing"), "{marks:#?}");
        if !items.is_empty() {
            is_named(&marks, (row, 0));
        }

        rows[row] = key[row].clone();
        rows.push(key[row].clone());
        assert!(case.loses(&rows, 1).slips[0].text.ends_with(&format!("repeats state {row}.")));
    });
}

#[test]
fn a_slip_that_makes_a_state_a_copy_of_another_costs_one_part() {
    let text = "S -> A | a S a\nA -> a B | S a B\nB -> b | b c B";
    let subject = Subject::read("a.txt".as_ref(), text).unwrap();
    let question = Question::new(Ask::Items, Slr, 0);
    let posed = question.pose(&subject).unwrap();
    let mut rows = posed.key();
    let row = rows.iter().position(|it| it[0].contains("S → a S a •")).unwrap();
    rows[row][0] = rows[row][0].replace("S → a S a •\n", "");
    assert_eq!(rows.iter().filter(|it| **it == rows[row]).count(), 2);
    let marks = posed.mark(&rows, &mut OwnWork::default());
    assert_eq!(marks.lost(), 1, "{marks:#?}");
    is_named(&marks, (row, 0));
}

#[test]
fn a_table_is_right_in_any_order_and_a_slip_costs_one_part() {
    for_each(&[Ask::Table], &[Lr0, Slr, Lalr, Ielr, Lr1], 8, |case, key, random| {
        let key = renumbered(&key, &order(key.len(), random));
        case.loses(&key, 0);
        // The states may also be numbered from 1.
        let mut later = key.clone();
        later.push(vec![String::new(); key[0].len()]);
        case.loses(&renumbered(&later, &Vec::from_iter((1..later.len()).chain([0]))), 0);

        let cells = (0..key.len()).flat_map(|row| (0..key[0].len()).map(move |it| (row, it)));
        let used: Vec<_> = cells.filter(|&(row, column)| !key[row][column].is_empty()).collect();
        let ((row, column), mut rows) = (random.pick(&used), key.clone());
        let (cell, other) = (&key[row][column], random.within(1..=key.len() - 1));
        rows[row][column] = match cell.trim_start_matches('s').parse::<usize>() {
            _ if random.chance(30) && key[row].iter().filter(|it| !it.is_empty()).count() > 1 => {
                String::new()
            }
            Ok(state) => format!(
                "{}{}",
                cell.trim_end_matches(char::is_numeric),
                (state + other) % key.len()
            ),
            Err(_) => if cell == "r1" { "r2" } else { "r1" }.into(),
        };
        let marks = case.loses(&rows, 1);
        is_named(&marks, (row, column));
        // No input may tell two states apart that differ only in their lookaheads.
        let may_be_unseen = !cell.starts_with(['r', 'a']) && !rows[row][column].is_empty();
        assert!(marks.notes[0].starts_with("Your table"), "{marks:#?}");
        assert!(may_be_unseen || !marks.notes[0].contains("still"), "{marks:#?}");
    });
}

#[test]
fn a_wrong_prediction_costs_one_part_and_has_a_sentence() {
    for_each(&[Ask::Table], &[Ll1], 10, |case, mut rows, random| {
        let row = random.below(rows.len());
        let column = rows[row].iter().position(|it| !it.is_empty()).unwrap();
        rows[row][column].clear();
        let marks = case.loses(&rows, 1);
        is_named(&marks, (row, column));
        assert!(marks.notes[0].starts_with("Your table rejects the sentence"), "{marks:#?}");
    });
}

#[test]
fn a_step_that_is_left_out_costs_one_part() {
    let check = |case: &Case, key: Rows, random: &mut Random| {
        let mut steps = lines(&key[0][0]);
        steps.remove(random.within(1..=steps.len() - 1));
        let marks = case.loses(&vec![vec![steps.join("\n")]], 1);
        is_named(&marks, (0, 0));
        assert!(marks.slips[0].text.contains("is missing"), "{marks:#?}");
    };
    for_each(&[Ask::Moves], &[Ll1, Slr], 6, check);
    for_each(&[Ask::Leftmost, Ask::Rightmost], &[Lalr], 6, check);
}

#[test]
fn a_grammar_is_right_with_any_names_and_wrong_with_a_rule_less() {
    let asks = [Ask::Grammar, Ask::RemoveAmbiguity, Ask::RemoveLeftRecursion];
    for_each(&asks, &[Lalr], 2, |case, key, _| {
        let rename = |word: &str| match word.starts_with(char::is_uppercase) {
            true => format!("My{}", word.replace('\'', "Tail")),
            false => word.replace("->", "::="),
        };
        let line = |line: &str| line.split_whitespace().map(rename).collect::<Vec<_>>().join(" ");
        let text = key[0][0].lines().map(line).collect::<Vec<_>>().join("\r\n");
        case.loses(&vec![vec![text.clone()]], 0);
        let marks = case.mark(&vec![vec![text.rsplit_once('|').unwrap().0.into()]]);
        assert!(
            marks.share() == 0.0 && marks.slips[0].text.starts_with("The grammar"),
            "{text}\n{marks:#?}"
        );
        // The question's own grammar is no answer.
        let copy = vec![vec![case.subject.file().text.to_string()]];
        assert_eq!(case.mark(&copy).share() == 0.0, case.question.ask != Ask::Grammar);
    });
}

#[test]
fn a_wrong_choice_costs_one_part() {
    for_each(
        &[Ask::Class, Ask::Inherited, Ask::DefinitionClass],
        &[Lalr],
        6,
        |case, mut rows, random| {
            let row = random.below(rows.len());
            let paper = case.question.pose(&case.subject).unwrap().paper();
            let crate::form::Field::Choice(choices) = paper.form.rows[row].1[0] else { panic!() };
            let others: Vec<&str> =
                choices.iter().copied().filter(|&it| it != rows[row][0]).collect();
            rows[row][0] = random.pick(&others).into();
            is_named(&case.loses(&rows, 1), (row, 0));
        },
    );
}

#[test]
fn exactly_the_valid_orders_are_right() {
    let text = "S -> A B { A.i = B.s; B.i = 1; S.v = A.s }\nA -> a { A.s = A.i }\nB -> b { B.s = 2; B.t = B.i }";
    let subject = Subject::read("a.sdd".as_ref(), text).unwrap();
    let question = Question::new(Ask::Order, Lalr, 0);
    let posed = question.pose(&subject).unwrap();
    let names: Vec<String> = posed.paper().form.rows.into_iter().map(|it| it.0).collect();
    assert_eq!(names, ["S.v at 1", "A.i at 2", "A.s at 2", "B.i at 3", "B.s at 3", "B.t at 3"]);
    let (random, mut valid) = (&mut Random::new(0), 0);
    for _ in 0..600 {
        let steps = order(names.len(), random);
        let is_valid = [(4, 1), (1, 2), (2, 0), (3, 5)].iter().all(|&(a, b)| steps[a] < steps[b]);
        let rows: Rows = steps.iter().map(|it| vec![(it + 1).to_string()]).collect();
        assert_eq!(posed.mark(&rows, &mut OwnWork::default()).lost() == 0, is_valid, "{steps:?}");
        valid += usize::from(is_valid);
    }
    assert!(valid > 5);
}

#[test]
fn one_attribute_out_of_place_costs_one_part() {
    for_each(&[Ask::Order], &[Lalr], 6, |case, mut rows, _| {
        // The first row is the root's value, which needs nearly all the others.
        rows[0][0] = "0".into();
        is_named(&case.loses(&rows, 1), (0, 0));
    });
}

#[test]
fn a_wrong_value_costs_one_part() {
    for_each(&[Ask::Values], &[Lalr], 8, |case, mut rows, random| {
        let row = random.below(rows.len());
        rows[row][0] += "1";
        is_named(&case.loses(&rows, 1), (row, 0));
    });
}

#[test]
fn equations_are_right_with_any_names_and_a_wrong_rule_costs_one_part() {
    for_each(&[Ask::Equations], &[Lalr], 3, |case, key, random| {
        let rename = |row: &Vec<String>| {
            vec![row[0].replace(".sum", ".s").replace(".best", ".b").replace(" = ", " := ")]
        };
        let mut rows: Rows = key.iter().map(rename).collect();
        case.loses(&rows, 0);
        let row = random.below(rows.len());
        rows[row][0] += " + 1";
        is_named(&case.loses(&rows, 1), (row, 0));
    });
}
