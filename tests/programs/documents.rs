//! What the manual shows is what the compiler does.

use super::*;

/// The language and the text of each fenced block.
pub fn fenced_blocks(page: &str) -> Vec<(&str, &str)> {
    let insides = page.split("\n```").skip(1).step_by(2);
    insides.map(|inside| inside.split_once('\n').unwrap()).collect()
}

fn pages() -> Vec<PathBuf> {
    let entries = ["docs", "docs/lessons"].into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    let docs = entries.map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension() == Some("md".as_ref()))
        .chain(["README.md".into(), "CONTRIBUTING.md".into()])
        .collect()
}

/// A `ubl` block compiles with no message, and prints the `output` block that follows it, if any.
#[test]
fn programs_in_the_manual_print_what_it_says() {
    let mut outputs = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let blocks = fenced_blocks(&page);
        for (index, &(_, text)) in blocks.iter().enumerate().filter(|(_, block)| block.0 == "ubl") {
            let build = ublc::compile(&ublc::Input::new(&path, text), &ublc::Options::default());
            assert_eq!(build.messages, [], "{text}");
            if let Some(("output", expected)) = blocks.get(index + 1) {
                let run = ublc::run(&build.rom.unwrap(), b"", 1_000_000);
                assert_eq!(String::from_utf8_lossy(&run.output), format!("{expected}\n"));
                outputs += 1;
            }
        }
    }
    assert!(outputs > 0);
}

#[test]
fn links_in_the_manual_lead_to_files() {
    check_each(&pages(), |path| {
        let page = fs::read_to_string(path).unwrap();
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let mut files = targets.filter(|target| !target.starts_with("https:"));
        let missing = files.find(|file| !path.parent().unwrap().join(".").join(file).exists());
        missing.map_or(Ok(()), |file| Err(format!("there is no {file}")))
    });
}

/// A `console` block is a command of `ublc`, and then what it prints.
#[test]
fn commands_in_the_manual_print_what_it_says() {
    let pages: Vec<String> = pages().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let blocks = pages.iter().flat_map(|page| fenced_blocks(page));
    let sessions: Vec<&str> =
        blocks.filter(|block| block.0 == "console").map(|block| block.1).collect();
    assert!(!sessions.is_empty());
    for session in sessions {
        let (line, expected) = session.strip_prefix("$ ublc ").unwrap().split_once('\n').unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
        command
            .args(crate::support::words::split(line))
            .env_remove("CLICOLOR_FORCE")
            .env_remove("UBLC_FLAGS");
        let output = command.output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim_end(), expected, "{line}");
    }
}
