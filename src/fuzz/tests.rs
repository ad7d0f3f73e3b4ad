//! Runs each target on the inputs that fuzzing has found, and on the project's own files with a few
//! words changed. `UBLC_MUTATIONS` sets the number of changed files.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;
use walkdir::WalkDir;

use super::TARGETS;

const ODD_WORDS: &str = "u32 ++ 0 -1 256 65536 0x 'a' \"s\" null true _ * & [ ] ( ) { } < > ; , . .. : \
    = ! ? # @ | % $ ~ ` ' \" \\ / \n \r \0 é ‘ → · ₁ ε [1] %prec %% as u8 i16 bool *u8 [_]u8 act() main \
    print len exit hex sizeof(u8) return break const var deep {@ @} |ffff JMP2r";

fn mutate(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let mut words: Vec<&[u8]> = bytes.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let places: Vec<usize> = (0..words.len()).filter(|&at| words[at] != b" ").collect();
    let odd_words: Vec<&str> = ODD_WORDS.split(' ').collect();
    for _ in 0..random.usize(1..=3) {
        let [place, other] = [(); 2].map(|()| *random.choice(&places).unwrap());
        match random.u8(..12) {
            0 => words[place..].fill(b""),
            1 | 2 => words[place] = b"",
            3..7 => words[place] = words[other],
            _ => words[place] = random.choice(&odd_words).unwrap().as_bytes(),
        }
    }
    words.concat()
}

/// Returns the contents of the files with this extension under some folders. Large files are
/// skipped to keep the tests fast.
fn files(folders: &[&str], extension: &str) -> Vec<Vec<u8>> {
    let entries = folders.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name());
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension() == Some(extension.as_ref()));
    let all = wanted.map(|path| fs::read(path).unwrap());
    all.filter(|bytes| (1..4000).contains(&bytes.len())).collect()
}

#[track_caller]
fn survives(name: &str, originals: Vec<Vec<u8>>, count: u64) {
    let target = TARGETS.iter().find(|target| target.0 == name).unwrap().1;
    let count = std::env::var("UBLC_MUTATIONS").map_or(count, |count| count.parse().unwrap());
    let mutants = (0..count).map(Rng::with_seed).map(|mut random| {
        let original = random.choice(&originals).unwrap();
        mutate(original, &mut random)
    });
    let fatal = mutants.filter(|bytes| catch_unwind(|| target(bytes)).is_err());
    let shortest = fatal.min_by_key(Vec::len);
    assert_eq!(shortest.as_deref().map(String::from_utf8_lossy), None);
}

#[test]
fn bugs_found_by_fuzzing_stay_fixed() {
    let mut count = 0;
    for (name, target) in TARGETS {
        let folder = Path::new("fuzz/findings").join(name);
        for entry in fs::read_dir(folder).into_iter().flatten() {
            let path = entry.unwrap().path();
            let bytes = fs::read(&path).unwrap();
            // A target picks its options by the input's length, so padding makes it try each of
            // them.
            for padding in 0..15 {
                let bytes = [&bytes[..], &vec![b' '; padding]].concat();
                assert!(catch_unwind(|| target(&bytes)).is_ok(), "{}", path.display());
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn programs() {
    survives("ubl", files(&["tests/conformance"], "ubl"), 600);
}

#[test]
fn sessions() {
    survives("repl", files(&["fuzz/seeds"], "repl"), 60);
}

#[test]
fn attribute_grammars() {
    survives("ag", files(&["docs/lessons", "fuzz/seeds"], "ag"), 150);
}

#[test]
fn uxntal() {
    survives("uxntal", files(&["benches", "fuzz/seeds"], "tal"), 300);
}

#[test]
fn roms() {
    let mut random = Rng::with_seed(0);
    let mut rom = |_| (0..200).map(|_| random.u8(1..)).collect();
    survives("rom", (0..100).map(&mut rom).collect(), 100);
}

#[test]
fn event_scripts() {
    survives("events", files(&["examples", "fuzz/seeds"], "events"), 300);
}

#[test]
fn grammars() {
    for (name, extension) in [("textbook", "txt"), ("yacc", "y"), ("lalrpop", "lalrpop")] {
        survives(name, files(&["examples/grammars", "fuzz/seeds"], extension), 300);
    }
}

#[test]
fn definitions() {
    survives("sdd", files(&["examples/definitions", "fuzz/seeds"], "sdd"), 300);
}
