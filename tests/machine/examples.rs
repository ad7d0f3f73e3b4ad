//! Beside an example lie its input (`.in`, `.arguments`, `.events`) and what it must give: the
//! output (`.out`) or, if it has events, the picture (`.png`).

use super::*;

fn beside(name: &str, extension: &str) -> Option<String> {
    fs::read_to_string(format!("examples/{name}.{extension}")).ok()
}

fn play(folder: &Folder, name: &str, flags: &str) -> Ran {
    let script = format!("--events @/examples/{name}.events --screenshot last.png --scale 2");
    folder.ublc(&format!("run @/examples/{name}.ubl {script} {flags}"))
}

#[test]
fn every_example_gives_its_output_or_its_picture_at_every_level_and_with_checks() {
    let flags = [&LEVELS[..], &["--checks basic", "--checks all"]].concat();
    for (name, level) in
        stems_in("examples").iter().flat_map(|it| flags.iter().map(move |level| (it, level)))
    {
        let folder = Folder::with(&[]);
        if beside(name, "events").is_some() {
            play(&folder, name, level).output();
            assert_looks_like(&folder.path("last.png"), format!("examples/{name}.png").as_ref());
        } else {
            let [arguments, input] =
                ["arguments", "in"].map(|it| beside(name, it).unwrap_or_default());
            let line = format!("run {level} @/examples/{name}.ubl -- {arguments}");
            let output = finish(&mut folder.command(&line), input.as_bytes()).output();
            assert_eq!(Some(output), beside(name, "out"), "{name} at {level}");
        }
    }
}

#[test]
fn the_game_makes_sound_and_comes_to_an_end() {
    let folder = Folder::with(&[]);
    let output = play(&folder, "game", "--frames 3000 --wav game.wav").output();
    assert!(output.starts_with("Game over, with a score of "), "{output}");
    let sound = folder.sound("game.wav");
    assert!(sound[..44_100].iter().all(|&side| side == 0) && sound.iter().any(|&side| side > 4000));
}

#[test]
fn a_painting_is_saved_and_opened_again() {
    let folder = Folder::with(&[]);
    play(&folder, "paint", "").output();
    let saved = fs::read(folder.path("painting.bmp")).unwrap();
    assert_eq!((&saved[..2], saved.len()), (&b"BM"[..], 70 + 64 * 44));
    folder.ublc("run @/examples/paint.ubl --screenshot again.png").output();
    let again = Image::open(&folder.path("again.png"));
    for (at, &cell) in saved[70..].iter().enumerate() {
        let colour = saved[54 + 4 * usize::from(cell)..].first_chunk().copied().unwrap();
        assert_eq!(again.pixels[at / 64 * 4 * 256 + at % 64 * 4], u32::from_le_bytes(colour));
    }
    assert!((0..4).all(|colour| saved[70..].contains(&colour)));
}

#[test]
fn paint_can_fill_its_whole_sheet_and_spares_a_file_that_is_not_its_own() {
    let events = "0 mouse 9 9 right\n1 mouse 230 184 left";
    for level in LEVELS {
        let folder = Folder::with(&[("painting.bmp", "other"), ("fill.events", events)]);
        let flags = format!("{level} --events fill.events --screenshot a.png");
        folder.ublc(&format!("run @/examples/paint.ubl {flags}")).output();
        let sheet = &Image::open(&folder.path("a.png")).pixels[..256 * 176];
        assert!(sheet.iter().all(|&pixel| pixel == 0x222233));
        assert_eq!(fs::read_to_string(folder.path("painting.bmp")).unwrap(), "other");
    }
}

#[test]
fn search_reads_files_of_any_size() {
    let long = "hay\r\n".repeat(20_000) + "a needle\r\n";
    let folder = Folder::with(&[("long", &long), ("short", "needle")]);
    let search =
        |arguments: &str| folder.ublc(&format!("run @/examples/search.ubl -- {arguments}"));
    assert_eq!(search("-n needle long short").output(), "long:20001:a needle\nshort:1:needle\n");
    assert_eq!(search("-v -- -n short").output(), "needle\n");
    let statuses = ["pin short", "needle missing short", "-x a", ""].map(|it| search(it).status);
    assert_eq!(statuses, [1, 2, 2, 2]);
}

#[test]
fn the_first_game_gives_the_picture_on_its_page() {
    let page = fs::read_to_string("docs/first-game.md").unwrap();
    let last = |kind: &str| {
        page.rsplit(&format!("```{kind}\n")).next().unwrap().split("```").next().unwrap()
    };
    let folder = Folder::with(&[("bounce.ubl", last("ubl")), ("bounce.events", last("events"))]);
    folder.ublc(last("sh").strip_prefix("ublc").unwrap()).output();
    assert_looks_like(&folder.path("bounce.png"), "docs/first-game.png".as_ref());
}
