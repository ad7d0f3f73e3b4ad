//! Reads a class list: CSV from a spreadsheet or a course's website, or one name on each line.

use std::collections::BTreeMap;

use csv::StringRecord;
use ublc_source::wording::{clipped, visible};
use ublc_source::{Diagnostic, FileId, Sources, Span};

/// The headings of the column that tells students apart, the best first. They are compared without
/// case, spaces and punctuation.
const ID_HEADINGS: [&str; 14] = [
    "id",
    "studentno",
    "studentid",
    "idnumber",
    "studentnumber",
    "sisuserid",
    "sid",
    "userid",
    "number",
    "username",
    "login",
    "email",
    "emailaddress",
    "identifier",
];
const NAME_HEADINGS: [&str; 4] = ["name", "fullname", "studentname", "student"];
const NAME_PARTS: [&[&str]; 2] =
    [&["firstname", "givenname", "first"], &["lastname", "surname", "familyname", "last"]];
/// The line that names the columns is among this many, after any title.
const MOST_TITLES: usize = 5;
/// File systems allow 255 bytes in a name, and an extension must fit too.
const LONGEST_FILE_NAME: usize = 200;

#[derive(Debug)]
pub struct Student {
    pub id: String,
    /// It is empty if the list has only ids.
    pub name: String,
}

impl Student {
    /// `Ada (s17)`.
    pub fn title(&self) -> String {
        if self.name.is_empty() { self.id.clone() } else { format!("{} ({})", self.name, self.id) }
    }

    /// The id, made safe as the name of a file on any system.
    pub fn file_name(&self) -> String {
        let is_safe = |it: char| it.is_alphanumeric() || "-_@.".contains(it);
        let mut name = self.id.replace(|it| !is_safe(it), "_");
        name.truncate(name.floor_char_boundary(LONGEST_FILE_NAME));
        let stem = name.split('.').next().unwrap_or_default().to_lowercase();
        let is_device = ["con", "prn", "aux", "nul"].contains(&stem.as_str())
            || stem.len() == 4 && ["com", "lpt"].contains(&stem.trim_end_matches(char::is_numeric));
        if is_device || name.starts_with(['.', '-']) { format!("_{name}") } else { name }
    }
}

/// If a row names the columns, returns the column of the id and those of the name.
fn columns(row: &StringRecord) -> Option<(Option<usize>, Vec<usize>)> {
    let plain = |cell: &str| cell.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let column = |headings: &[&str]| {
        headings.iter().find_map(|heading| row.iter().position(|it| plain(it) == *heading))
    };
    let parts = || NAME_PARTS.iter().filter_map(|it| column(it)).collect();
    let (id, names): (_, Vec<usize>) =
        (column(&ID_HEADINGS), column(&NAME_HEADINGS).map_or_else(parts, |it| vec![it]));
    (id.is_some() || !names.is_empty()).then_some((id, names))
}

pub fn read_class(sources: &Sources, file: FileId) -> Result<Vec<Student>, Box<Diagnostic>> {
    let text = &*sources.file(file).text;
    let place = |start: usize| {
        let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
        Span::new(file, start..text[start..].find(['\r', '\n']).map_or(text.len(), |it| start + it))
    };
    let error = |span, message: String| Diagnostic::error("bad-class-list", span, message);
    // Spreadsheets in many countries put `;` between cells.
    let is_used = |it: &u8| text.lines().take(MOST_TITLES).any(|line| line.as_bytes().contains(it));
    let delimiter = [b'\t', b';'].into_iter().find(is_used).unwrap_or(b',');
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(delimiter);
    let records = builder
        .from_reader(text.as_bytes())
        .into_records()
        .map(|it| it.expect("the text is UTF-8"));
    let is_row = |it: &StringRecord| {
        it.iter().any(|cell| !cell.is_empty())
            && !it[0].starts_with("sep=")
            && !it[0].starts_with("# ")
    };
    let mut records: Vec<StringRecord> = records.filter(is_row).collect();
    let place_of =
        |record: &StringRecord| place(record.position().map_or(0, |it| it.byte() as usize));
    let header = records
        .iter()
        .take(MOST_TITLES)
        .enumerate()
        .find_map(|(index, it)| Some((index, columns(it)?)));
    let (ids, names) = match header {
        None => (vec![0], vec![1]),
        Some((index, (id, names))) => {
            let filled = |record: &StringRecord| record.iter().filter(|it| !it.is_empty()).count();
            if let Some(early) = records[..index].iter().find(|it| filled(it) > 1) {
                return Err(error(
                    place_of(early),
                    "this row comes before the line that names the columns".into(),
                )
                .into());
            }
            if id.is_none() && filled(&records[index]) > names.len() {
                let message = "no column is called `id`; give that name to the one that tells the students apart";
                return Err(error(place_of(&records[index]), message.into()).into());
            }
            records.drain(..=index);
            id.map_or((names.clone(), Vec::new()), |id| (vec![id], names))
        }
    };

    let (mut students, mut places) = (Vec::<Student>::new(), BTreeMap::new());
    for record in records {
        let span = place_of(&record);
        let joined = |columns: &[usize]| {
            let words =
                columns.iter().filter_map(|&it| record.get(it)).flat_map(str::split_whitespace);
            visible(&words.collect::<Vec<_>>().join(" "))
        };
        if ids
            .iter()
            .chain(&names)
            .filter_map(|&it| record.get(it))
            .any(|it| it.contains(['\r', '\n']))
        {
            return Err(error(
                span,
                "a name or an id runs over several lines; a quote may not be closed".into(),
            )
            .into());
        }
        let student = Student { id: joined(&ids), name: joined(&names) };
        if student.id.is_empty() {
            return Err(error(span, "this student has no id".into()).into());
        }
        // Some file systems ignore case.
        if let Some(earlier) = places.insert(student.file_name().to_lowercase(), span) {
            let message = format!(
                "two students have the id `{}`, or ids that give one file name",
                clipped(&student.id, 60)
            );
            let error = error(span, message).related(earlier, "the other is here");
            return Err(error.note("the first line can name the columns, as in `id,name`").into());
        }
        students.push(student);
    }
    match students.is_empty() {
        true => Err(error(Span::new(file, 0..0), "the class list has no students".into()).into()),
        false => Ok(students),
    }
}
