//! Times a full screen of sprites beside `raven-varvara`, in one run.
//!
//! `cargo bench --bench screen`. A frame is 2,560 tiles, which cover 512 by 320 pixels, each placed
//! and drawn by its own port writes. Its time covers making the machine, running the ROM, and
//! turning the two layers into the colours that a window is given.

use std::hint::black_box;
use std::time::Instant;

use raven_uxn::{Uxn, UxnMem, backend};
use raven_varvara::Varvara;
use ublc::{Input, Options};

const ROUNDS: usize = 500;
const FRAME_MILLISECONDS: f64 = 1000.0 / 60.0;

/// A name, and the styles in which the screen is covered.
const SCENES: [(&str, &[&str]); 3] = [
    ("one bit a pixel", &["1"]),
    ("two bits a pixel", &["screen.TWO_BITS"]),
    (
        "two bits, on both layers",
        &["screen.TWO_BITS", "screen.TWO_BITS | screen.FOREGROUND | screen.FLIP_X"],
    ),
];

fn rom(styles: &[&str]) -> Vec<u8> {
    let sprites = styles.iter().map(|style| format!("screen.sprite(x * 8, y * 8, TILE, {style});"));
    let text = format!(
        "use screen; use system;
        const TILE: [16]u8 = [60, 126, 219, 255, 189, 195, 126, 60, 15, 51, 85, 240, 15, 51, 85, 240];
        act main() {{
            system.theme(0x000, 0xf00, 0x0f0, 0x00f);
            for y: i16 in 0..40 {{ for x: i16 in 0..64 {{ {} }} }}
        }}",
        sprites.collect::<String>()
    );
    let build = ublc::compile(&Input::new("sprites.ubl", text), &Options::default());
    build.rom.unwrap_or_else(|| panic!("{:?}", build.messages))
}

fn milliseconds<T>(task: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(task());
    (start.elapsed().as_secs_f64() * 1e3, result)
}

fn on_ublc(rom: &[u8]) -> (f64, Vec<u32>) {
    milliseconds(|| ublc::run(rom, b"", u64::MAX).picture.expect("the program draws").pixels)
}

fn on_raven(rom: &[u8]) -> (f64, Vec<u32>) {
    let mut memory = UxnMem::boxed();
    let (mut machine, mut devices) =
        (Uxn::<backend::Interpreter>::new(&mut memory), Varvara::new());
    let (time, frame) = milliseconds(|| {
        let _ = machine.reset(rom);
        machine.run(&mut devices, 0x100);
        devices.output(&machine).frame
    });
    (time, frame.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes) & 0xff_ffff).collect())
}

fn main() {
    println!("| Sprites | `ublc`, ms | Of a frame | raven, ms | Ratio |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (name, styles) in SCENES {
        let rom = rom(styles);
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            let (here, there) = (on_ublc(&rom), on_raven(&rom));
            assert!(here.1 == there.1, "the pictures of {name} differ");
            (ours, theirs) = (ours.min(here.0), theirs.min(there.0));
        }
        let (share, ratio) = (ours / FRAME_MILLISECONDS * 100.0, ours / theirs);
        println!("| {name} | {ours:.2} | {share:.1}% | {theirs:.2} | {ratio:.2} |");
    }
    println!("\nEach time is the best of {ROUNDS}. raven's leaves out making its machine.");
}
