//! `ublc run` with no window.

use super::*;

/// Writes a `.` for each frame, and every other event in brackets.
pub const PROBE: &str = r#"
use console; use controller; use mouse; use screen; use system;
var shows_frames = true;
act on_frame() { if shows_frames { print("."); } }
act on_console() { println("[console ", console.Console.read, "]"); }
act on_key() { println("[key ", controller.Controller.buttons, " ", controller.Controller.key, "]"); }
act on_mouse() {
    println("[mouse ", mouse.Mouse.x, " ", mouse.Mouse.y, " ", mouse.Mouse.buttons, " ", mouse.Mouse.scroll_y, "]");
}
act main() {
    shows_frames = console.argument_count() == 0;
    system.theme(0x123, 0xf00, 0, 0);
    screen.resize(40, 24);
    screen.pixel(1, 0, 1);
    screen.Screen.vector = on_frame;
    console.Console.vector = on_console;
    controller.Controller.vector = on_key;
    mouse.Mouse.vector = on_mouse;
}"#;

fn probe(events: &str, flags: &str, input: &str) -> String {
    let folder = Folder::with(&[("probe.ubl", PROBE), ("a.events", events)]);
    let mut command = folder.command(&format!("run probe.ubl --events a.events {flags}"));
    finish(&mut command, input.as_bytes()).output().replace('\n', "")
}

#[test]
fn an_event_comes_after_as_many_frames_as_its_number() {
    let events = "0 controller up\n2 mouse 5 6 right\n3 controller \"a\"\n4 controller none";
    let expected = "[console 120][console 0][key 16 0]..[mouse 5 6 0 0][mouse 5 6 4 0].[key 16 97]";
    assert_eq!(probe(events, "--frames 3", "x"), expected);
    assert_eq!(probe(events, "", "").matches('.').count(), 64);
    assert_eq!(probe("# nothing", "--frames 0", ""), "[console 0]");
}

#[test]
fn a_script_that_has_input_takes_the_place_of_standard_input() {
    assert_eq!(
        probe("1 console \"a\"\n2 console end", "--frames 2", "x"),
        ".[console 97].[console 0]"
    );
}

#[test]
fn a_screenshot_has_the_screen_at_its_scale() {
    let folder = Folder::with(&[("probe.ubl", PROBE)]);
    folder.ublc("run probe.ubl --screenshot a.PNG --scale 3").output();
    let image = Image::open(&folder.path("a.PNG"));
    let red: Vec<usize> =
        (0..image.pixels.len()).filter(|&at| image.pixels[at] == 0xff0000).collect();
    assert_eq!((image.size(), image.pixels[0]), ((120, 72), 0x112233));
    assert_eq!(red, [3, 4, 5, 123, 124, 125, 243, 244, 245]);
}

#[test]
fn the_picture_is_written_however_the_run_ends() {
    let folder =
        Folder::with(&[("exits.tal", "#0010 #22 DEO2 #830f DEO"), ("loops.tal", "@on !on")]);
    assert_eq!(folder.ublc("run exits.tal --screenshot a.png").status, 3);
    assert_eq!(folder.ublc("run loops.tal --screenshot b.png --max-steps 9").status, 124);
    assert_eq!(
        ["a.png", "b.png"].map(|it| Image::open(&folder.path(it)).size()),
        [(16, 320), (512, 320)]
    );
}

const BEEP: &str = "use audio; act main() { audio.note(0, 69, 3); println(\"played\"); }";

#[test]
fn a_recording_lasts_as_long_as_its_frames() {
    let folder = Folder::with(&[("beep.ubl", BEEP)]);
    folder.ublc("run beep.ubl --frames 30 --wav a.wav").output();
    let sound = folder.sound("a.wav");
    let (note, rest) = sound.split_at(2 * 3 * 2940);
    assert_eq!(sound.len(), 2 * 30 * 735);
    assert!(rest.iter().all(|&side| side == 0));
    // A fifth of a second at 440 Hz, of which the last half cycle is too faint to count.
    assert_eq!(note.windows(2).filter(|pair| pair[0] > 0 && pair[1] < 0).count(), 88);
}

#[test]
fn a_run_that_ends_sooner_than_was_meant_says_why() {
    let folder =
        Folder::with(&[("hum.tal", "#013b DEO #3c3f DEO"), ("keys.tal", "#0100 #80 DEO2")]);
    assert!(folder.ublc("run hum.tal --wav a.wav").stderr.contains("`--frames` can record"));
    assert!(folder.ublc("run keys.tal").stderr.contains("need a window"));
}

#[test]
fn with_no_audio_device_a_program_runs_on_in_silence() {
    let endless =
        "use audio; const HUM: audio.Sound = { wave: audio.SAW, length: 32, volume: 0xff };
        act main() { audio.play(0, &HUM, 40); while !eof() { putc(getc() | 32); } }";
    let folder = Folder::with(&[("beep.ubl", BEEP), ("endless.ubl", endless)]);
    assert_eq!(folder.ublc("run beep.ubl").output(), "played\n");
    assert_eq!(finish(&mut folder.command("run endless.ubl"), b"AB").output(), "ab ");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_message_points_to_frames() {
    let folder = Folder::with(&[("probe.ubl", PROBE), ("exits.tal", "#012e DEO #800f DEO")]);
    let ran = folder.ublc("run probe.ubl");
    assert_eq!(
        (ran.status, ran.stdout.as_str(), ran.stderr.lines().count()),
        (1, "", 1),
        "{ran:?}"
    );
    assert!(
        ran.stderr.contains("there is no display") && ran.stderr.contains("--frames"),
        "{ran:?}"
    );
    assert_eq!(folder.ublc("run exits.tal").output(), "");
}

const CLOCK: &str = "use datetime; use screen; var frames: u8;
    act tell() { println(datetime.date(), \" \", datetime.time(), \" \", datetime.Datetime.is_summer_time); }
    act on_frame() { frames += 1; if frames == 120 { tell(); } }
    act main() { tell(); screen.Screen.vector = on_frame; }";

#[test]
fn a_fixed_clock_follows_the_frames() {
    let folder = Folder::with(&[("clock.ubl", CLOCK)]);
    let output = folder.ublc("run clock.ubl --frames 120 --clock 2030-12-31T23:59:59").output();
    assert_eq!(output, "2030-12-31 23:59:59 false\n2031-01-01 00:00:01 false\n");
}

#[test]
fn the_clock_goes_on_through_frames_that_no_vector_waits_for() {
    let program = "use datetime; use controller;
        act tell() { println(datetime.date(), \" \", datetime.time()); }
        act main() { controller.Controller.vector = tell; }";
    let events = "59 controller a\n60 controller b\n4294967295 controller a";
    let folder = Folder::with(&[("a.ubl", program), ("a.events", events)]);
    let output = folder.ublc("run a.ubl --events a.events --clock 2001-01-01T00:00:00").output();
    assert_eq!(output, "2001-01-01 00:00:00\n2001-01-01 00:00:01\n2003-04-09 12:06:28\n");
}

#[cfg(unix)]
#[test]
fn the_clock_is_otherwise_the_hosts_in_its_zone() {
    let folder = Folder::with(&[("clock.ubl", CLOCK)]);
    // Five hours east, and one more for a summer that lasts all year.
    let zone = "AAA-5BBB,0/0,J365/25";
    let now = || {
        jiff::tz::offset(6).to_datetime(jiff::Timestamp::now()).strftime("%F %T true\n").to_string()
    };
    let before = now();
    let output = finish(folder.command("run clock.ubl --frames 0").env("TZ", zone), b"").output();
    assert!(before <= output && output <= now() && output.ends_with("true\n"), "{output}");
}

#[test]
fn mistakes_are_found_before_the_program_runs() {
    let folder = Folder::with(&[("probe.ubl", PROBE), ("bad.events", "1 mous 2 3"), ("a.png", "")]);
    for (flags, status, cause) in [
        ("--screenshot probe.ubl", 2, "has to end in `.png`"),
        ("--screenshot a.png --events a.png", 2, "would overwrite the input"),
        ("--wav no/a.wav", 1, "its folder does not exist"),
        ("--wav a.wav --frames 216001", 2, "an hour at most"),
        ("--events missing", 1, "there is no such file"),
        (
            "--events bad.events --message-format short",
            1,
            "bad.events:1:3: error: expected a device",
        ),
        ("--clock tomorrow", 2, "such as 2030"),
        ("--scale 0", 2, "1..=8"),
    ] {
        let ran = folder.ublc(&format!("run probe.ubl {flags}"));
        assert!(
            ran.status == status && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
}
