//! The Screen device: two layers of pixels in four colours, and the ports that draw on them.
//!
//! A pixel is one byte, with the background in bits 0 and 1 and the foreground in bits 2 and 3. A
//! row of a tile is then eight bytes, and is drawn as one `u64`. Each row of the screen has a
//! margin on either side that is never shown, so a tile that hangs over an edge needs no special
//! case.

use super::meter::{DeviceWork, Meter};
use crate::MEMORY_BYTES;
use crate::cpu::Machine;

pub const BASE: u8 = 0x20;
const WIDTH: u8 = 0x22;
const HEIGHT: u8 = 0x24;
const AUTO: u8 = 0x26;
const X: u8 = 0x28;
const Y: u8 = 0x2a;
const ADDRESS: u8 = 0x2c;
const PIXEL: u8 = 0x2e;
const SPRITE: u8 = 0x2f;

// The bits of the auto port.
const AUTO_X: u8 = 0x01;
const AUTO_Y: u8 = 0x02;
const AUTO_ADDRESS: u8 = 0x04;

// The bits of the pixel and sprite ports.
const FLIP_X: u8 = 0x10;
const FLIP_Y: u8 = 0x20;
const FOREGROUND: u8 = 0x40;
const FILL: u8 = 0x80;
const TWO_BITS: u8 = 0x80;

const SHORTEST_SIDE: u16 = 8;
const LONGEST_SIDE: u16 = 2048;
const MARGIN: usize = 8;

/// In [`BLENDS`], this value means that the pixel stays unchanged.
const KEEP: u8 = 4;

/// The colour of a tile's pixel. The first index is the pixel's value, and the second is the low
/// nibble of the sprite port.
const BLENDS: [[u8; 16]; 4] = [
    [KEEP, 0, 0, 0, 1, KEEP, 1, 1, 2, 2, KEEP, 2, 3, 3, 3, KEEP],
    [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3],
    [1, 2, 3, 1, 1, 2, 3, 1, 1, 2, 3, 1, 1, 2, 3, 1],
    [2, 3, 1, 2, 2, 3, 1, 2, 2, 3, 1, 2, 2, 3, 1, 2],
];

/// A 1 in each of eight pixels.
const EACH_PIXEL: u64 = 0x0101_0101_0101_0101;

/// What the Screen shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
    /// Each pixel as `0xrrggbb`, row by row from the top left.
    pub pixels: Vec<u32>,
}

/// What the Screen shows, with two bits for each pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedPicture {
    pub width: u16,
    pub height: u16,
    /// The red, green and blue of each colour.
    pub palette: [[u8; 3]; 4],
    /// Four pixels in each byte, with the leftmost in the lowest bits. Each row starts a new byte,
    /// and the bits that are left over at its end mean nothing.
    pub colours: Vec<u8>,
}

#[derive(Clone)]
pub struct Screen {
    width: u16,
    height: u16,
    /// Empty until the Screen is used.
    pixels: Vec<u8>,
    x: i16,
    y: i16,
    address: u16,
    /// The palette with which these pixels were last shown, unless they have changed since.
    shown_with: Option<[[u8; 3]; 4]>,
}

impl Default for Screen {
    fn default() -> Screen {
        let pixels = Vec::new();
        Screen { width: 512, height: 320, pixels, x: 0, y: 0, address: 0, shown_with: None }
    }
}

impl Screen {
    pub fn is_used(&self) -> bool {
        !self.pixels.is_empty()
    }

    pub fn input(&self, port: u8) -> Option<u8> {
        let short = match port & !1 {
            WIDTH => self.width,
            HEIGHT => self.height,
            X => self.x.cast_unsigned(),
            Y => self.y.cast_unsigned(),
            ADDRESS => self.address,
            _ => return None,
        };
        Some(short.to_be_bytes()[usize::from(port & 1)])
    }

    pub fn output(&mut self, machine: &Machine, port: u8, meter: &mut Meter) {
        let (byte, auto) = (machine.ports[usize::from(port)], machine.ports[usize::from(AUTO)]);
        let short = machine.port_short(port & !1);
        match (port, port & !1) {
            (PIXEL, _) if byte & FILL != 0 => self.fill(byte, meter),
            (PIXEL, _) => self.pixel(byte, auto),
            (SPRITE, _) => self.sprite(&machine.ram, byte, auto, meter),
            // A size takes effect only when its second byte is written, because it clears the
            // screen.
            (WIDTH | HEIGHT, _) => {}
            (_, WIDTH) => self.resize(short, self.height, meter),
            (_, HEIGHT) => self.resize(self.width, short, meter),
            (_, X) => self.x = short.cast_signed(),
            (_, Y) => self.y = short.cast_signed(),
            (_, ADDRESS) => self.address = short,
            _ => {}
        }
    }

    fn resize(&mut self, width: u16, height: u16, meter: &mut Meter) {
        let [width, height] = [width, height].map(|side| side.clamp(SHORTEST_SIDE, LONGEST_SIDE));
        if (width, height) != (self.width, self.height) {
            (self.width, self.height) = (width, height);
            self.pixels.clear();
            meter.count(DeviceWork::Fill { rows: height.into(), columns: width.into() });
        }
        self.prepare();
    }

    /// Allocates the pixels if necessary, and marks the picture as changed. Call it before every
    /// change to the pixels.
    fn prepare(&mut self) {
        if self.pixels.is_empty() {
            self.pixels.resize(self.stride() * usize::from(self.height), 0);
        }
        self.shown_with = None;
    }

    fn stride(&self) -> usize {
        MARGIN + usize::from(self.width) + MARGIN
    }

    /// Returns a pixel's index in `pixels`. The pixel must be on the screen, or in the left margin,
    /// where a partly visible tile can start.
    fn index(&self, x: i16, y: i16) -> Option<usize> {
        let column = usize::try_from(i32::from(x) + MARGIN as i32).ok()?;
        let row = usize::try_from(y).ok().filter(|&row| row < usize::from(self.height))?;
        (x < self.width.cast_signed()).then(|| row * self.stride() + column)
    }

    fn pixel(&mut self, mode: u8, auto: u8) {
        self.prepare();
        if let Some(index) = self.index(self.x, self.y) {
            paint(&mut self.pixels[index], mode);
        }
        self.x = self.x.wrapping_add(direction(auto & AUTO_X, mode & FLIP_X));
        self.y = self.y.wrapping_add(direction(auto & AUTO_Y, mode & FLIP_Y));
    }

    /// Fills the rectangle from the position to a corner of the screen. The flip bits choose the
    /// corner.
    fn fill(&mut self, mode: u8, meter: &mut Meter) {
        self.prepare();
        let reach = |from: i16, side: u16, flip: u8| {
            let from = from.clamp(0, side.cast_signed()) as usize;
            if mode & flip == 0 { from..side.into() } else { 0..from }
        };
        let (columns, rows) =
            (reach(self.x, self.width, FLIP_X), reach(self.y, self.height, FLIP_Y));
        meter.count(DeviceWork::Fill { rows: rows.len(), columns: columns.len() });
        let stride = self.stride();
        for row in self.pixels[rows.start * stride..rows.end * stride].chunks_exact_mut(stride) {
            row[MARGIN..][columns.clone()].iter_mut().for_each(|pixel| paint(pixel, mode));
        }
    }

    fn sprite(&mut self, ram: &[u8; MEMORY_BYTES], mode: u8, auto: u8, meter: &mut Meter) {
        self.prepare();
        meter.count(DeviceWork::Tiles(usize::from(auto >> 4) + 1));
        let step = |axis: u8, flip: u8| 8 * direction(auto & axis, mode & flip);
        let (mut x, mut y) = (self.x, self.y);
        for _ in 0..=auto >> 4 {
            self.tile(ram, mode, x, y);
            // The extra tiles are placed along the other axis, not the one along which the position
            // advances.
            x = x.wrapping_add(step(AUTO_Y, FLIP_X));
            y = y.wrapping_add(step(AUTO_X, FLIP_Y));
            if auto & AUTO_ADDRESS != 0 {
                self.address = self.address.wrapping_add(if mode & TWO_BITS == 0 { 8 } else { 16 });
            }
        }
        self.x = self.x.wrapping_add(step(AUTO_X, FLIP_X));
        self.y = self.y.wrapping_add(step(AUTO_Y, FLIP_Y));
    }

    fn tile(&mut self, ram: &[u8; MEMORY_BYTES], mode: u8, x: i16, y: i16) {
        let (address, shift) = (self.address, layer_shift(mode));
        let colours = BLENDS.map(|blends| blends[usize::from(mode & 0xf)]);
        let plane = |offset: u16| {
            let pixels = spread(ram[usize::from(address.wrapping_add(offset))]);
            if mode & FLIP_X == 0 { pixels } else { pixels.swap_bytes() }
        };
        for row in 0..8 {
            let down = if mode & FLIP_Y == 0 { row } else { 7 - row };
            let Some(index) = self.index(x, y.wrapping_add_unsigned(down)) else { continue };
            let (low, high) = (plane(row), if mode & TWO_BITS == 0 { 0 } else { plane(row + 8) });
            let with_value = [EACH_PIXEL & !(low | high), low & !high, high & !low, low & high];
            let (mut covered, mut painted) = (0, 0);
            for (pixels, colour) in with_value.into_iter().zip(colours) {
                if colour != KEEP {
                    covered |= pixels * 3;
                    painted |= pixels * u64::from(colour);
                }
            }
            if let Some(bytes) = self.pixels[index..].first_chunk_mut() {
                let old = u64::from_le_bytes(*bytes);
                *bytes = (old & !(covered << shift) | painted << shift).to_le_bytes();
            }
        }
    }

    /// Returns whether the picture may have changed since the last call.
    pub fn take_change(&mut self, palette: [[u8; 3]; 4]) -> bool {
        self.shown_with.replace(palette) != Some(palette)
    }

    /// A foreground pixel of colour 0 shows the background.
    pub fn picture(&self, palette: [[u8; 3]; 4]) -> Picture {
        let shown: [u32; 16] = std::array::from_fn(|both| {
            let [red, green, blue] = palette[if both >> 2 == 0 { both } else { both >> 2 }];
            u32::from_be_bytes([0, red, green, blue])
        });
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        let mut pixels = Vec::with_capacity(width * height);
        for row in self.pixels.chunks_exact(self.stride()) {
            pixels.extend(row[MARGIN..][..width].iter().map(|both| shown[usize::from(both & 0xf)]));
        }
        pixels.resize(width * height, shown[0]);
        Picture { width, height, pixels }
    }

    pub fn packed_picture(&self, palette: [[u8; 3]; 4]) -> PackedPicture {
        let row_bytes = usize::from(self.width).div_ceil(4);
        let mut colours = vec![0; row_bytes * usize::from(self.height)];
        let rows = self.pixels.chunks_exact(self.stride());
        for (row, packed) in rows.zip(colours.chunks_exact_mut(row_bytes)) {
            for (four, byte) in row[MARGIN..].as_chunks::<4>().0.iter().zip(packed) {
                let shown = |both: u8| if both >> 2 == 0 { both } else { both >> 2 };
                let [first, second, third, fourth] = *four;
                *byte = shown(first) | shown(second) << 2 | shown(third) << 4 | shown(fourth) << 6;
            }
        }
        PackedPicture { width: self.width, height: self.height, palette, colours }
    }
}

/// Returns the direction in which drawing moves along one axis: -1, 0 or 1.
fn direction(auto_bit: u8, flip_bit: u8) -> i16 {
    match (auto_bit, flip_bit) {
        (0, _) => 0,
        (_, 0) => 1,
        _ => -1,
    }
}

fn layer_shift(mode: u8) -> u8 {
    if mode & FOREGROUND == 0 { 0 } else { 2 }
}

fn paint(pixel: &mut u8, mode: u8) {
    let shift = layer_shift(mode);
    *pixel = *pixel & !(3 << shift) | (mode & 3) << shift;
}

/// Spreads eight bits over eight bytes, with bit 7 in the lowest byte. The multiplication makes
/// eight copies of the bits, each shifted nine places further. So the top bit of each byte is a
/// different one of the original bits.
fn spread(bits: u8) -> u64 {
    u64::from(bits).wrapping_mul(0x8040_2010_0804_0201) >> 7 & EACH_PIXEL
}
