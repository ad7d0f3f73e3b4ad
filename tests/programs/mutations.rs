//! A program with a few wrong words gets a ROM or an error, and never a panic. `UBLC_MUTATIONS` sets
//! how many are tried.

use fastrand::Rng;
use ublc::{Input, Level, Options};

use super::*;

const STRANGERS: &str = "u32 i32 ++ 0 -1 256 65536 0x 'a' \"s\" null true _ * & [ ] ( ) { } ; , . .. \
    as u8 i16 bool *u8 [_]u8 act() main print len exit hex sizeof(u8) return break const var deep";

fn mutate(text: &str, random: &mut Rng) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|&a, &b| is_word(a) && is_word(b));
    let mut words: Vec<String> = runs.map(String::from_iter).collect();
    let places: Vec<usize> = (0..words.len()).filter(|&at| !words[at].trim().is_empty()).collect();
    let strangers: Vec<&str> = STRANGERS.split(' ').collect();
    for _ in 0..random.usize(1..=3) {
        let [place, other] = [(); 2].map(|()| *random.choice(&places).unwrap());
        words[place] = match random.u8(..5) {
            0 => String::new(),
            1 | 2 => words[other].clone(),
            _ => format!(" {} ", random.choice(&strangers).unwrap()),
        };
    }
    words.concat()
}

#[test]
fn wrong_words_never_crash_the_compiler() {
    let programs = ["tests/conformance/run", "tests/conformance/errors"].map(programs_in).concat();
    let count = std::env::var("UBLC_MUTATIONS").map_or(1000, |count| count.parse().unwrap());
    let mut crashes = Vec::new();
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let original = fs::read_to_string(random.choice(&programs).unwrap()).unwrap();
        let text = mutate(&original, &mut random);
        let mut options = Options::default();
        options.level = random.choice([Level::O0, Level::O2, Level::Os]).unwrap();
        match std::panic::catch_unwind(|| ublc::compile(&Input::new("main.ubl", &text), &options)) {
            Ok(build) => {
                assert_ne!(build.rom.is_some(), build.messages.iter().any(|it| it.is_error))
            }
            Err(_) => crashes.push(text),
        }
    }
    assert_eq!(crashes.iter().min_by_key(|text| text.len()), None, "of {}", crashes.len());
}
