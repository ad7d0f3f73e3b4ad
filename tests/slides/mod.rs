//! Figures for lectures and exams: LaTeX that fits, `--only`, `--blank` and `--overlays`.

mod latex;
mod overlays;
mod parts;
mod pdflatex;

use crate::support::folder::{Folder, Ran};

/// An input of `expression.txt` whose trace and tree are too large for a slide or a page.
const LONG_INPUT: &str = "(id+id*(id+id))*id+id*(id+id*id*(id+id)+id)+id*((((id+id)*id)))+id";

/// Runs `ublc`. `G/`, `D/` and `P/` stand for the folders of grammars, definitions and programs.
fn ublc(line: &str) -> Ran {
    let line = line.replace("G/", "@/examples/grammars/").replace("D/", "@/examples/definitions/");
    Folder::with(&[]).ublc(&line.replace("P/", "@/tests/show/programs/"))
}

/// Returns what a command writes. A conflict or a rejected input is no failure here.
#[track_caller]
fn written(line: &str, format: &str) -> String {
    let ran = ublc(&format!("{line} --format {format}"));
    assert!(ran.status <= 1 && !ran.stdout.is_empty(), "{line} as {format}: {}", ran.stderr);
    ran.stdout
}

/// Returns the LaTeX of each slide, without what is there only for a page.
fn slides(line: &str) -> Vec<String> {
    let text = written(line, "latex");
    let on_slide = |slide: &str| match slide.split_once("\\else\n") {
        Some((own, rest)) => own.to_owned() + rest.split_once("\\fi\n").unwrap().1,
        None => slide.into(),
    };
    text.split("\\ublcslide{\\begin").skip(1).map(on_slide).collect()
}
