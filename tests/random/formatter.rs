//! Formatting a random program, with comments between its tokens, loses nothing and comes to rest.

use serde_json::Value;

use super::*;

const COMMENTS: [&str; 6] =
    [" /* #N */ ", " // #N\n", "\n// #N\n", "\n\n/// #N\n", " /* #N\n */\n", "\n/* #N */ "];

fn ublc(arguments: &[&str], file: &Path) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ublc"));
    let output = command.env_remove("UBLC_FLAGS").args(arguments).arg(file).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{arguments:?} {}\n{stdout}{stderr}", file.display());
    stdout
}

#[test]
fn comments_anywhere_are_kept_and_the_tree_is_the_same() {
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds().step_by(10) {
        let (path, text) =
            (folder.path().join(format!("{seed}.ubl")), generate(seed, Form::Raw) + NO_PROBE);
        fs::write(&path, &text).unwrap();
        let tree = ublc(&["show", "ast"], &path);
        let tokens: Value =
            serde_json::from_str(&ublc(&["show", "tokens", "--format", "json"], &path)).unwrap();

        let (mut random, mut commented, mut count) =
            (fastrand::Rng::with_seed(seed), String::new(), 0);
        let rarity = random.u8(1..12);
        for token in tokens["tokens"].as_array().unwrap() {
            commented.extend([" ", token["text"].as_str().unwrap()]);
            if random.u8(..rarity) == 0 {
                commented += &random.choice(COMMENTS).unwrap().replace('N', &format!("c{count}c"));
                count += 1;
            }
        }
        fs::write(&path, commented).unwrap();
        ublc(&["fmt"], &path);
        ublc(&["fmt", "--check"], &path);
        assert!(ublc(&["show", "ast"], &path) == tree, "seed {seed}");
        let formatted = fs::read_to_string(&path).unwrap();
        let kept = formatted
            .split(" #c")
            .skip(1)
            .filter_map(|rest| rest.split_once('c')?.0.parse::<usize>().ok());
        assert!(count > 0 && kept.eq(0..count), "seed {seed}");
    }
}
