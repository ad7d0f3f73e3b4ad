//! Writes sheets and their key as LaTeX documents for A4 paper.

use ublc_document::formats::latex::{symbols, text};
use ublc_document::formats::{self, Format};
use ublc_document::{Block, Column, Table};
use ublc_source::wording::{clipped, counted};

use super::{Homework, Task, spell_points};
use crate::form::{Field, Form, Paper, Rows};

/// `\need` starts a new page if the rest of this one is too short for a heading and what follows it.
/// `\fit` shrinks a name that is wider than its cell.
const PREAMBLE: &str = r"\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{tikz}
\ifdefined\Umathchar\else\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}\fi
\setlength{\parindent}{0pt}\setlength{\parskip}{4pt}\setlength{\tabcolsep}{3pt}
\raggedright\raggedbottom\frenchspacing\pagestyle{myheadings}
\newcommand{\need}[1]{\par\vskip0pt plus#1\penalty-100\vskip0pt plus-#1\vskip#1\penalty9999\vskip-#1\vskip0pt\relax}
\newcommand{\fit}[1]{\leavevmode\sbox0{#1}\ifdim\wd0>\hsize\resizebox{.99\hsize}{!}{\box0}\else\box0\fi}
\newcommand{\option}{\raisebox{1pt}{\framebox[7pt]{\rule{0pt}{1pt}}}~}
\begin{document}
";

/// The widths are in points. The text is 483 wide, and a cell's rule and padding take 7.
const WIDTH: f64 = 480.0;
const CELL_EDGES: f64 = 7.0;
const CHARACTER: f64 = 5.5;
/// Handwriting needs about this height for a line.
const LINE: usize = 17;
/// A table cannot break between pages, so a taller one is split.
const TALLEST: usize = 420;
/// This many item sets stand side by side.
const BOXES: usize = 3;
const LONGEST_NAME: usize = 24;

/// Makes a document from some students' [`sheet`]s or [`key`]s.
pub fn document(parts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let parts: String =
        parts.into_iter().map(|it| format!("{}\\clearpage\n", it.as_ref())).collect();
    format!("{PREAMBLE}{parts}\\end{{document}}\n")
}

pub fn sheet(homework: &Homework, tasks: &[Task]) -> String {
    pages(homework, tasks, "", |_, paper| blank(&paper.form))
}

pub fn key(homework: &Homework, tasks: &[Task]) -> String {
    pages(homework, tasks, ": key", |task, paper| filled(paper, task.posed.key()))
}

fn fragment(blocks: &[Block]) -> String {
    formats::write(blocks, Format::Latex).unwrap_or_default()
}

fn pages(
    homework: &Homework,
    tasks: &[Task],
    suffix: &str,
    answer: impl Fn(&Task, &mut Paper) -> String,
) -> String {
    /// The head of a page has one line.
    const LONGEST_MARK: usize = 12;
    let (title, student) = (text(&(homework.assignment.title.clone() + suffix)), homework.student);
    let points = |points| counted(spell_points(points), "point");
    let mut latex = format!(
        "\\setcounter{{page}}{{1}}\\markright{{\\upshape {}}}\\thispagestyle{{empty}}\n{{\\Large\\bfseries {title}\\par}}\n{}, {}\n\n",
        text(&clipped(&student.id, LONGEST_MARK)),
        text(&student.title()),
        points(homework.assignment.points())
    );
    let mut last_given = (0, String::new());
    for (number, task) in (1..).zip(tasks) {
        let mut paper = task.posed.paper();
        latex += &format!(
            "\\need{{9\\baselineskip}}\\bigskip\\textbf{{{}}} ({})\\par\\nobreak\n",
            text(&task.title),
            points(task.points)
        );
        let given = fragment(&paper.given);
        latex += &text(&paper.task);
        if given == last_given.1 && !given.is_empty() {
            latex += &format!(" See question {} for the rules.\n\n", last_given.0);
        } else {
            latex += &format!("\\par\\nobreak\n{given}\n");
            last_given = (number, given);
        }
        latex += &answer(task, &mut paper);
    }
    latex
}

/// The form with the key's answers in it.
fn filled(Paper { given, form, .. }: &mut Paper, rows: Rows) -> String {
    // The symbols of the grammar are set as they are in the question.
    given.retain(|it| matches!(it, Block::Vocabulary(_) | Block::Either { .. }));
    let vocabulary = given
        .drain(..)
        .flat_map(|it| if let Block::Either { typeset, .. } = it { typeset } else { vec![it] });
    let mut blocks: Vec<Block> =
        vocabulary.filter(|it| matches!(it, Block::Vocabulary(_))).collect();
    let style = match (form.columns[0].as_str(), form.rows[0].1[0]) {
        ("equations" | "grammar" | "value", _) => Column::CODE,
        (_, Field::Choice(_)) if form.columns.len() == 1 => Column::PLAIN,
        _ if !form.groups.is_empty() => Column::PLAIN,
        _ => Column::PROSE,
    };
    if form.can_grow && form.columns.len() == 1 {
        // Items with lookaheads are long.
        let across = if rows.iter().flatten().any(|it| it.contains('{')) { 2 } else { BOXES };
        let states: Vec<_> =
            (0..).zip(rows).map(|(it, cells)| [it.to_string(), cells.concat()]).collect();
        let padded = |states: &[[String; 2]]| {
            [states.concat(), vec![String::new(); 2 * (across - states.len())]].concat()
        };
        let table =
            Table::new(&["", "items"].repeat(across), states.chunks(across).map(padded).collect());
        blocks.push(Block::Table(table));
        return fragment(&blocks) + "\n";
    }
    let has_names = !form.rows[0].0.is_empty();
    let named = |name: &str, cells: Vec<String>| {
        has_names.then(|| name.into()).into_iter().chain(cells).collect::<Vec<String>>()
    };
    blocks.push(match rows.is_empty() {
        true => Block::Paragraph(
            "Many answers are right, and the assignment gives none as its `answer`.".into(),
        ),
        false => Block::Table(Table {
            groups: (!form.groups.is_empty())
                .then_some(("", 1))
                .into_iter()
                .chain(form.groups.iter().copied())
                .collect(),
            header: named(form.corner, form.columns.clone()),
            columns: has_names
                .then_some(Column::PROSE)
                .into_iter()
                .chain(form.columns.iter().map(|_| style))
                .collect(),
            rows: form.rows.iter().zip(rows).map(|(row, cells)| named(&row.0, cells)).collect(),
            ..Table::default()
        }),
    });
    fragment(&blocks) + "\n"
}

fn height(field: Field) -> usize {
    LINE * if let Field::Lines(lines) = field { lines.min(TALLEST / LINE) } else { 1 }
}

fn strut(height: usize) -> String {
    format!("\\rule[-{}pt]{{0pt}}{{{height}pt}}", height - 12)
}

fn tabular(widths: &[f64], rows: &[Vec<String>]) -> String {
    let columns: String = widths.iter().map(|width| format!("p{{{width:.1}pt}}|")).collect();
    let row = |cells: &Vec<String>| {
        let cells: Vec<String> = cells.iter().map(|it| format!("\\raggedright {it}")).collect();
        format!("{}\\tabularnewline\\hline\n", cells.join(" & "))
    };
    format!(
        "\\begin{{tabular}}{{|{columns}}}\\hline\n{}\\end{{tabular}}\n\n",
        rows.iter().map(row).collect::<String>()
    )
}

/// A symbol at the head of a row or a column. The rules above the form have all of a long name.
fn symbol(name: &str) -> String {
    format!("\\fit{{{}}}", symbols(&clipped(name, LONGEST_NAME)))
}

/// The form, with room to write in.
fn blank(form: &Form) -> String {
    let (first_name, first) = (&form.rows[0].0, form.rows[0].1[0]);
    let contents = |field: Field| match field {
        Field::Choice(choices) => {
            let choices = choices.iter().map(|it| format!("\\mbox{{\\option {}}}", text(it)));
            strut(LINE) + &choices.collect::<Vec<_>>().join("\\quad ")
        }
        _ => strut(height(field)),
    };
    if first_name.is_empty() {
        return tabular(&[WIDTH - CELL_EDGES], &[vec![contents(first)]]);
    }
    if form.can_grow && matches!(first, Field::Lines(_)) {
        let count = form.rows.len().next_multiple_of(BOXES);
        let boxes: Vec<String> = (0..count).map(|it| format!("{}{it}", contents(first))).collect();
        let widths = [WIDTH / BOXES as f64 - CELL_EDGES; BOXES];
        return boxes.chunks(BOXES).map(|it| tabular(&widths, &[it.into()])).collect();
    }

    let wanted = |field: &Field| match *field {
        Field::Line(characters) => characters as f64 * CHARACTER * 1.2,
        Field::Lines(_) => WIDTH,
        Field::Choice(choices) => choices.iter().map(|it| 26.0 + it.len() as f64 * CHARACTER).sum(),
    };
    let longest = form
        .rows
        .iter()
        .map(|it| it.0.chars().count())
        .chain([form.corner.len()])
        .max()
        .unwrap_or(0);
    let name_width = ((longest + 2) as f64 * CHARACTER).min(WIDTH / 3.0);
    let room = WIDTH - name_width - CELL_EDGES;
    let name = |name: &str| match name.contains(' ') {
        true if name.contains('→') => symbols(name),
        false if !name.contains(['.', '(']) => symbol(name),
        _ => text(name),
    };
    let (columns, mut latex) = (Vec::from_iter(0..form.columns.len()), String::new());
    // A column is never narrower than an entry such as `s12`, so a wide table is split.
    let most_columns = (room / (4.0 * CHARACTER + CELL_EDGES)) as usize;
    for columns in columns.chunks(columns.len().div_ceil(columns.len().div_ceil(most_columns))) {
        let widest = |&column: &usize| {
            let heading =
                (form.columns[column].chars().count().min(LONGEST_NAME) + 1) as f64 * CHARACTER;
            form.rows.iter().map(|it| wanted(&it.1[column])).fold(heading, f64::max) + CELL_EDGES
        };
        let scale = (room / columns.iter().map(widest).sum::<f64>()).min(1.0);
        let widths: Vec<f64> = [name_width]
            .into_iter()
            .chain(columns.iter().map(|it| widest(it) * scale - CELL_EDGES))
            .collect();
        let is_symbol = form.columns.len() > 3 || form.can_grow;
        let headings = columns
            .iter()
            .map(|&it| if is_symbol { symbol(&form.columns[it]) } else { text(&form.columns[it]) });
        let header: Vec<String> =
            [strut(LINE) + &text(form.corner)].into_iter().chain(headings).collect();
        for rows in form.rows.chunks(TALLEST / height(first)) {
            let rows = rows.iter().map(|(own, fields)| {
                [name(own)]
                    .into_iter()
                    .chain(columns.iter().map(|&it| contents(fields[it])))
                    .collect()
            });
            latex +=
                &tabular(&widths, &[header.clone()].into_iter().chain(rows).collect::<Vec<_>>());
        }
    }
    latex
}
