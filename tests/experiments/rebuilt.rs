//! The changes that need a rebuild: the recipes in `CONTRIBUTING.md`, and a changed grammar. They
//! share one copy of the project, because each build is slow.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{apply, experiments};

/// Each code block of the recipes, as the text before it, its language and its content.
fn recipe() -> Vec<(String, String, String)> {
    let page = fs::read_to_string("CONTRIBUTING.md").unwrap();
    let sections = page.split("\n## ").filter(|it| it.starts_with("Adding ")).collect::<String>();
    let parts: Vec<&str> = sections.split("\n```").collect();
    let block = |pair: &[&str]| {
        let (language, content) = pair[1].split_once('\n').unwrap();
        (pair[0].into(), language.into(), content.into())
    };
    parts.chunks_exact(2).map(block).collect()
}

/// Each change of the recipes, with the last file that the text before it names.
fn changes() -> Vec<(String, String)> {
    let diffs = recipe().into_iter().filter(|block| block.1 == "diff");
    let file = |text: &str| text.rsplit('`').find(|it| Path::new(it).is_file()).unwrap().into();
    diffs.map(|(text, _, diff)| (file(&text), diff)).collect()
}

#[test]
fn each_change_of_the_recipes_fits_its_file() {
    assert_eq!(changes().len(), 16);
    for (path, diff) in changes() {
        let text = fs::read_to_string(&path).unwrap();
        assert_ne!(apply(&text, &diff), text, "{path}");
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

/// Fills `project` with a copy that can reuse all that is built already, except the top package.
fn copy_project(project: &Path) {
    for part in ["src", "grammar", "Cargo.lock"] {
        copy(part.as_ref(), &project.join(part));
    }
    for part in "crates std web examples docs benches build.rs README.md".split(' ') {
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join(part);
        std::os::unix::fs::symlink(original, project.join(part)).unwrap();
    }
    // With the same name, the copy would overwrite this project's generated parser and binary.
    let manifest = fs::read_to_string("Cargo.toml")
        .unwrap()
        .replace(r#"name = "ublc""#, r#"name = "changed""#)
        .replace(r#"exclude = ["#, r#"exclude = ["crates/wasm", "#);
    fs::write(project.join("Cargo.toml"), manifest + "[lib]\nname = 'ublc'").unwrap();
    // A test target turns on the same features of the dependencies as this build has.
    fs::create_dir(project.join("tests")).unwrap();
    fs::write(project.join("tests/empty.rs"), "").unwrap();
}

#[test]
#[ignore = "builds the compiler again; `.ci/run` runs it"]
fn the_recipes_and_a_changed_grammar_build_and_work() {
    let experiment =
        experiments().into_iter().rfind(|it| it.heading.contains("without braces")).unwrap();
    let folder = experiment.folder();
    let project = folder.path();
    copy_project(project);
    let repeated = experiment.grammar.replace("<body:Many1<Statement>>", "<body:Statement+>");
    fs::write(project.join("grammar/ubl.lalrpop"), repeated).unwrap();
    for (path, diff) in changes() {
        let path = project.join(path);
        fs::write(&path, apply(&fs::read_to_string(&path).unwrap(), &diff)).unwrap();
    }

    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project).env("CARGO_TARGET_DIR", target);
    let built = cargo.args("build --offline --test empty".split(' ')).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let changed = |line: &str| {
        let mut command = Command::new(target.join("debug/changed"));
        command.current_dir(project).env_remove("UBLC_FLAGS");
        command.args(line.split(' ')).output().unwrap()
    };
    experiment.check(changed("run program.ubl"));

    let programs: Vec<_> = recipe().into_iter().filter(|block| block.1 == "text").collect();
    assert_eq!(programs.len(), 3);
    for ((text, _, program), printed) in programs.into_iter().zip(["12 12", "3", "no yes"]) {
        assert!(text.contains(&format!("`{printed}`")), "{text}");
        fs::write(project.join("new.ubl"), program + "\n").unwrap();
        for level in ["-O0", "-O2", "-Os"] {
            let ran = changed(&format!("run {level} new.ubl"));
            assert_eq!((ran.stdout, ran.stderr), (format!("{printed}\n").into(), Vec::new()));
        }
        assert!(changed("fmt --check new.ubl").status.success());
    }
    assert!(changed("show tal -O0 -e 15&^3").status.success());
}
