//! A random change to the open equations must give a message, or a program that does what those rules say.
//!
//! What the rules say is the types that `show attrs` lists. So the test writes each of their conversions
//! into the program as a cast. The [`evaluator`](crate::evaluator) then runs that text by UBL's own rules,
//! and panics if its types do not fit together.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use fastrand::Rng;
use serde_json::Value;

const INTEGERS: [&str; 4] = ["u8", "i8", "u16", "i16"];
const TYPES: [&str; 13] = [
    "U8", "I8", "U16", "I16", "U8", "I16", "BOOL", "NATURAL", "INEXACT", "NULL", "VOID", "ERROR",
    "STRING",
];
const OPEN: [&str; 6] =
    ["actual_type", "expected_type", "final_type", "operand_type", "agrees", "dtype"];

/// Each type has a variable, an array, a field, a constant, a pointer and an act.
const DECLARATIONS: &str = "\
struct S { fu8: u8, fi8: i8, fu16: u16, fi16: i16 }
var s: S = { fu8: 250, fi8: -100, fu16: 40000, fi16: -20000 };
var vu8: u8 = 200; var vi8: i8 = -7; var vu16: u16 = 1000; var vi16: i16 = -300;
var au8: [2]u8 = [3, 255]; var ai8: [2]i8 = [-128, 5]; var au16: [2]u16 = [256, 65535]; var ai16: [2]i16 = [-1, 700];
const Cu8: u8 = 130; const Ci8: i8 = -3; const Cu16: u16 = 770; const Ci16: i16 = -260;
var pu8: *u8 = &vu8; var pi8: *i8 = &vi8; var pu16: *u16 = &vu16; var pi16: *i16 = &vi16;
act gu8(n: u8) -> u8 { return n; } act gi8(n: i8) -> i8 { return n; }
act gu16(n: u16) -> u16 { return n; } act gi16(n: i16) -> i16 { return n; }
";

struct Writer {
    random: Rng,
    /// One operand in this many has another type than its context, with no cast.
    rarity: usize,
}

impl Writer {
    fn pick<'a>(&mut self, all: &[&'a str]) -> &'a str {
        all[self.random.usize(..all.len())]
    }

    fn place(&mut self, ty: &str) -> String {
        self.pick(&["v#", "a#[0]", "a#[1]", "s.f#", "*p#"]).replace('#', ty)
    }

    fn value(&mut self, ty: &str, depth: usize) -> String {
        let ty = if self.random.usize(..self.rarity) == 0 { self.pick(&INTEGERS) } else { ty };
        let Some(inner) = depth.checked_sub(1) else { return self.place(ty) };
        let (op, other) =
            (self.pick(&["+", "-", "*", "/", "%", "&", "|", "^"]), self.pick(&INTEGERS));
        match self.random.u8(..11) {
            0 => format!("C{ty}"),
            1 => format!("g{ty}({})", self.value(ty, inner)),
            2 => format!("({} as {ty})", self.value(other, inner)),
            3 => format!("({}{})", self.pick(&["-", "~"]), self.value(ty, inner)),
            4 => format!("({} {op} {})", self.value(ty, inner), self.random.u8(1..100)),
            5 => format!("({} {} au8[0])", self.value(ty, inner), self.pick(&["<<", ">>"])),
            6 => format!("(C{ty} {op} C{ty})"),
            7 => self.place(ty),
            _ => format!("({} {op} {})", self.value(ty, inner), self.value(ty, inner)),
        }
    }

    fn statement(&mut self) -> String {
        let ty = self.pick(&INTEGERS);
        let (place, value, other) = (self.place(ty), self.value(ty, 2), self.value(ty, 1));
        match self.random.u8(..8) {
            0 => format!("{place} = {value}; println({place});"),
            1 => format!("{place} {} {value}; println({place});", self.pick(&["+=", "*=", "^="])),
            2 => format!("if {value} {} {other} {{ println(1); }}", self.pick(&["<", "==", ">="])),
            3 => format!("{{ var n = {value}; println(n * n); }}"),
            4 => format!("{{ var n: {ty} = {value}; println(hex(n)); }}"),
            5 => format!("for n in {value} & 1..{other} & 3 {{ println(n); }}"),
            6 if self.rarity < 10 => format!("if {value} {{ println(vu8); }}"),
            _ => format!("println({value});"),
        }
    }

    fn program(&mut self) -> String {
        let body: String = (0..5).map(|_| self.statement() + "\n").collect();
        format!("{DECLARATIONS}act main() {{\n{body}}}\n")
    }

    /// A rule that lets some types stand for others, and chooses the type of mixed operands.
    fn lenient_rules(&mut self) -> String {
        let wanted = self.pick(&[
            "is_integer(to)",
            "is_integer(to) or to == BOOL",
            "size_of(from) <= size_of(to) and is_integer(to)",
        ]);
        let common = self.pick(&["a", "b", "I16", "if size_of(a) > size_of(b) then a else b"]);
        format!(
            "%fun allows(from, to) = is_integer(from) and ({wanted})\n%fun mixed(a, b) = {common}\n\
             Expr when allows(this.actual_type, this.expected_type) {{ this.agrees = true; this.final_type = this.expected_type }}\n\
             Binary when this.form is Arithmetic | Comparison and is_integer(left.actual_type) and is_integer(right.actual_type)\n\
             and left.actual_type != right.actual_type {{ this.operand_type = mixed(left.actual_type, right.actual_type) }}\n"
        )
    }

    /// An equation that may make no sense.
    fn wild_equation(&mut self) -> String {
        const NODES: [&str; 20] = [
            "Integer this",
            "Name this",
            "Member this",
            "Index this",
            "Call this",
            "Cast this",
            "Unary this",
            "Binary this",
            "Expr this",
            "Binary left",
            "Binary right",
            "Update left",
            "Update right",
            "Assign target",
            "Assign value",
            "Unary operand",
            "Cast value",
            "Index index",
            "Var init",
            "Range low",
        ];
        let (head, node) = self.pick(&NODES).split_once(' ').unwrap();
        let attribute = match (node, head) {
            ("this", "Binary" | "Unary") => {
                self.pick(&["actual_type", "final_type", "operand_type", "operand_type"])
            }
            ("this", _) => self.pick(&["actual_type", "final_type"]),
            _ => "expected_type",
        };
        let (read, ty) = (format!("{node}.{}", self.pick(&OPEN[..2])), self.pick(&TYPES));
        let guard = self
            .pick(&["", " when # == U8", " when # == I16", " when is_exact(#)"])
            .replace('#', &read);
        let value = if self.random.u8(..4) == 0 { &read } else { ty };
        match self.random.u8(..12) {
            0 => format!("Var when ty == none {{ names[i].dtype = {ty} }}\n"),
            1 => format!("Expr when this.actual_type == {ty} {{ this.agrees = true }}\n"),
            _ => format!("{head}{guard} {{ {node}.{attribute} = {value} }}\n"),
        }
    }

    /// `ubl.ag`, with one type or one attribute changed in an open equation.
    fn edited_copy(&mut self) -> String {
        let mut lines: Vec<String> =
            include_str!("../../grammar/ubl.ag").lines().map(String::from).collect();
        loop {
            let index = self.random.usize(..lines.len());
            let line = &mut lines[index];
            let Some(start) = OPEN.iter().find_map(|name| line.find(&format!(".{name} = "))) else {
                continue;
            };
            let start = start + line[start..].find('=').unwrap();
            let all: &[&str] = if self.random.bool() { &TYPES } else { &OPEN[..3] };
            let (old, new) = (self.pick(all), self.pick(all));
            if let Some(at) = line[start..].find(old).filter(|_| old != new) {
                line.replace_range(start + at..start + at + old.len(), new);
                return lines.join("\n") + "\n";
            }
        }
    }

    fn rules(&mut self) -> String {
        let copy = if self.random.u8(..3) == 0 { self.edited_copy() } else { String::new() };
        let lenient = if self.rarity < usize::MAX { self.lenient_rules() } else { String::new() };
        let count = self.random.usize(usize::from(copy.is_empty() && lenient.is_empty())..3);
        (0..count).fold(copy + &lenient, |text, _| text + &self.wild_equation())
    }
}

/// Returns the program with a cast wherever the annotated tree changes a type.
fn with_casts(program: &str, tree: &Value) -> String {
    let nodes = tree["nodes"].as_array().unwrap();
    let mut attributes = vec![[""; 3]; nodes.len()];
    for it in tree["instances"].as_array().unwrap() {
        let column =
            ["actual_type", "final_type", "value"].iter().position(|name| it["attribute"] == *name);
        attributes[it["node"].as_u64().unwrap() as usize][column.unwrap()] =
            it["value"].as_str().unwrap();
    }
    let starts: Vec<usize> =
        [0].into_iter().chain(program.match_indices('\n').map(|it| it.0 + 1)).collect();
    // The text before and after each byte. A node comes after its children, so its text goes outside theirs.
    let (mut before, mut after) =
        (vec![String::new(); program.len()], vec![String::new(); program.len()]);
    let lengths: Vec<&Value> =
        nodes.iter().filter(|it| it["kind"] == "ArrayType").map(|it| &it["children"][0]).collect();
    for (index, (node, [actual, last, value])) in nodes.iter().zip(attributes).enumerate() {
        let is_retyped = INTEGERS.contains(&actual) && !["", "none"].contains(&value);
        let mut steps = Vec::from_iter(is_retyped.then(|| format!(" as {actual})")));
        if actual != last && !["", "unknown", "untyped inexact"].contains(&actual) {
            steps.extend(INTEGERS.contains(&last).then(|| format!(" as {last})")));
            steps.extend((last == "bool").then(|| " != 0)".into()));
        }
        let at = |line: &str, column: &str| {
            let [line, column] =
                [line, column].map(|key| node["span"][key].as_u64().unwrap() as usize);
            starts[line - 1] + column - 1
        };
        for step in steps.iter().filter(|_| !lengths.iter().any(|it| **it == index)) {
            before[at("line", "column")].insert_str(0, "((");
            after[at("end_line", "end_column") - 1] += &format!("){step}");
        }
    }
    program
        .chars()
        .enumerate()
        .map(|(at, letter)| format!("{}{letter}{}", before[at], after[at]))
        .collect()
}

fn ublc(folder: &Path, line: &str) -> Result<Output, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    command.current_dir(folder).env_remove("UBLC_FLAGS").args(line.split(' '));
    let output = command.args(["--attributes", "my.ag", "main.ubl"]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => Ok(output),
        Some(1) if errors.contains("error") && !errors.contains("bug in `ublc`") => Ok(output),
        _ => Err(format!("`{line}` ended with {}: {errors}", output.status)),
    }
}

/// Returns whether the rules accepted the program.
pub fn check(seed: u64) -> Result<bool, String> {
    let rarity = [usize::MAX, 30, 4][seed as usize % 3];
    let mut writer = Writer { random: Rng::with_seed(seed), rarity };
    let (program, rules, folder) = (writer.program(), writer.rules(), tempfile::tempdir().unwrap());
    for (name, text) in [("main.ubl", &program), ("my.ag", &rules)] {
        fs::write(folder.path().join(name), text).unwrap();
        crate::keep(&format!("{seed}-{name}"), text.as_bytes());
    }
    let level = ["-O0", "-O2", "-Os"][seed as usize / 3 % 3];
    let ran = ublc(folder.path(), &format!("run --max-steps 10000000 {level}"))?;
    if !ran.status.success() {
        return Ok(false);
    }
    let shown =
        ublc(folder.path(), "show attrs --attr actual_type,final_type,value --format json")?;
    let explicit = with_casts(&program, &serde_json::from_slice(&shown.stdout).unwrap());
    crate::keep(&format!("{seed}-casts.ubl"), explicit.as_bytes());
    match crate::evaluate(&explicit)? == ran.stdout {
        true => Ok(true),
        false => Err(format!("the output at {level} differs from the evaluator's")),
    }
}
