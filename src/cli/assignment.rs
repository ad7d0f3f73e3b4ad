//! `ublc assignment`, which sets homework for a class and marks it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ublc_course::assignment::{
    Answers, Assignment, Gradebook, HandIn, MOST_ANSWER_BYTES, Student, latex, read_class,
};
use ublc_source::wording::{counted, visible};
use ublc_source::{Diagnostic, Sources};

use super::disk::{AnyFile, Submission, open, submissions, write_folder};
use super::{Failure, Reporter, output};
use crate::explore::homework;

/// Set homework for a class, and mark it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ublc assignment set homework.toml class.csv -o homework\n  \
    ublc assignment mark homework.toml class.csv handed-in -o marks")]
pub struct AssignmentCommand {
    #[command(subcommand)]
    command: AssignmentSubcommand,
}

#[derive(clap::Subcommand)]
enum AssignmentSubcommand {
    /// Write each student's sheet, as a page and as LaTeX, and the key
    #[command(after_help = "Example:\n  ublc assignment set homework.toml class.csv -o homework")]
    Set(Course),

    /// Mark a folder of answers into a CSV file, with feedback for each student
    #[command(
        after_help = "Example:\n  ublc assignment mark homework.toml class.csv handed-in -o marks"
    )]
    Mark {
        #[command(flatten)]
        course: Course,

        /// The folder with the files that the students' pages saved
        answers: PathBuf,
    },
}

#[derive(clap::Args)]
struct Course {
    /// The assignment, a TOML file
    assignment: PathBuf,

    /// The class list: CSV with the columns `id` and `name`, or one student on each line
    class: PathBuf,

    /// The folder to write to
    #[arg(long, short, value_name = "FOLDER")]
    output: PathBuf,

    /// Replace the files in that folder that have other contents
    #[arg(long)]
    replace: bool,
}

/// The name and the text of each file to write, and a summary for the user.
type Written = (Vec<(String, String)>, String);

impl AssignmentCommand {
    pub fn execute(self, reporter: &mut Reporter) -> Result<(), Failure> {
        let (AssignmentSubcommand::Set(course) | AssignmentSubcommand::Mark { course, .. }) =
            &self.command;
        let sources = &mut Sources::default();
        let (file, list) = (open(sources, &course.assignment)?, open(sources, &course.class)?);
        let assignment = Assignment::read(sources, file, &AnyFile)
            .map_err(|it| reporter.refuse(&it, sources))?;
        let mut refuse = |error: Box<Diagnostic>| reporter.refuse(&[*error], sources);
        let class = read_class(sources, list).map_err(&mut refuse)?;
        let written = match &self.command {
            AssignmentSubcommand::Set(_) => set(course, &assignment, &class),
            AssignmentSubcommand::Mark { answers, .. } => {
                let hand_ins = submissions(answers, Some(&course.output))?;
                mark(course, &assignment, &class, &hand_ins.iter().map(hand_in).collect::<Vec<_>>())
            }
        };
        let (files, summary) = written.map_err(refuse)?;
        write_folder(&course.output, &files, course.replace)?;
        output::print(&summary)
    }
}

fn set(
    course: &Course,
    assignment: &Assignment,
    class: &[Student],
) -> Result<Written, Box<Diagnostic>> {
    let (mut files, mut sheets, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    let mut unanswered = BTreeSet::new();
    for student in class {
        let (copy, name) = (assignment.for_student(student)?, student.file_name());
        let tasks = copy.tasks()?;
        let sheet = sheets.push_mut(latex::sheet(&copy, &tasks));
        keys.push(latex::key(&copy, &tasks));
        unanswered
            .extend((1..).zip(&tasks).filter(|it| it.1.posed.key().is_empty()).map(|it| it.0));
        files.extend([
            (format!("students/{name}.html"), homework::page(&copy, &tasks)),
            (format!("students/{name}.tex"), latex::document([sheet])),
            (format!("lecturer/key/{name}.json"), Answers::of_key(&copy, &tasks).text()),
        ]);
    }
    files.push(("lecturer/sheets.tex".into(), latex::document(sheets)));
    files.push(("lecturer/key.tex".into(), latex::document(keys)));
    let [students, lecturer] = ["students", "lecturer"].map(|it| course.output.join(it));
    let mut summary = format!(
        "Set for {}.\nThe sheets are in `{}`. The key is in `{}`; do not hand that out.\n",
        counted(class.len(), "student"),
        students.display(),
        lecturer.display()
    );
    for number in unanswered {
        summary += &format!(
            "Question {number} can be marked, but the key shows no grammar for it unless you give an `answer`.\n"
        );
    }
    Ok((files, summary))
}

fn hand_in(submission: &Submission) -> HandIn {
    let mut sources = Sources::default();
    let file =
        submission.loader(MOST_ANSWER_BYTES).and_then(|it| sources.load(&it, &submission.path));
    let answers = file
        .map_err(|error| error.to_string())
        .and_then(|it| Answers::read(&sources.file(it).text));
    HandIn { file: submission.name.clone(), answers }
}

fn mark(
    course: &Course,
    assignment: &Assignment,
    class: &[Student],
    hand_ins: &[HandIn],
) -> Result<Written, Box<Diagnostic>> {
    let book = Gradebook::new(assignment, class, hand_ins)?;
    let mut files = vec![("marks.csv".to_owned(), book.csv())];
    let marked = book.rows.iter().filter(|row| row.result == "marked").count();
    let mut summary = format!("Marked {marked} of {}.\n", counted(class.len(), "student"));
    for row in &book.rows {
        files.extend(
            row.student
                .map(|it| (format!("feedback/{}.txt", it.file_name()), row.feedback.clone())),
        );
        if row.result != "marked" || !row.note.is_empty() {
            let who = row.student.map_or_else(|| visible(&row.files.concat()), Student::title);
            summary +=
                &format!("  {who}: {}\n", if row.note.is_empty() { row.result } else { &row.note });
        }
    }
    let [marks, feedback] = ["marks.csv", "feedback"].map(|it| course.output.join(it));
    summary += &format!(
        "The marks are in `{}`, and the feedback is in `{}`.\n",
        marks.display(),
        feedback.display()
    );
    Ok((files, summary))
}
