//! The bytes of requests and replies. Each is a list of records. A record is a letter, the length
//! of its content in four bytes, and that content. Numbers have their high byte first, as in Uxn,
//! and `*` marks one of two bytes.
//!
//! | Request | Content |
//! | --- | --- |
//! | `R` | a ROM to start; it is the first record |
//! | `W` | after `R`, a file: its name, `00` and its bytes |
//! | `A` | after `R`, an argument |
//! | `C` | after `R`, nothing: a stack that would wrap around ends the run |
//! | `K` | after `R`, the [`CheckTable`] of a checked ROM, in JSON |
//! | `T` | the local time: year*, month from 1, day, hour, minute, second, and 1 in summer time |
//! | `P` | the time that has passed since the last request, as a count* of samples |
//! | `F` | runs a frame, after these controls: each is a kind and two numbers* |
//! | `L` | a byte: the frames that are due after that one, because the request is late |
//! | `I` | standard input |
//! | `Z` | nothing: standard input ends here |
//!
//! `F` may not follow a reply that says busy. `I` and `Z` must follow one that wants input.
//!
//! | Reply | Content |
//! | --- | --- |
//! | `S` | a byte with the bits of [`Status`], the first field lowest |
//! | `P` | a new picture: width*, height*, the palette and the colours of a [`PackedPicture`] |
//! | `A` | the sound of the time that has passed, unless it is silent: left* and right* in turn |
//! | `O` | the end of what was written to standard output and standard error |
//! | `W` | a file that was written, as in a request |
//! | `D` | the name of a file that was deleted |
//! | `X` | the exit status: the run has ended |
//! | `!` | a sentence that says why the run has failed |
//! | `?` | with `!`, the program's [`Fault`] in JSON, which the compiler can explain |

use jiff::civil::DateTime;
use ublc_uxn::Fault;
use ublc_uxn::monitor::CheckTable;
use ublc_uxn::varvara::{Control, LocalTime, PackedPicture, Sample};

const DAMAGED: &str = "a request is damaged";

#[derive(Default)]
pub struct Start<'a> {
    pub rom: &'a [u8],
    pub files: Vec<(&'a str, &'a [u8])>,
    pub arguments: Vec<Vec<u8>>,
    pub checks_stacks: bool,
    pub checks: CheckTable,
}

#[derive(Default)]
pub struct Request<'a> {
    pub start: Option<Start<'a>>,
    pub time: Option<LocalTime>,
    pub samples: usize,
    pub frame: Option<Vec<Control>>,
    pub late_frames: u8,
    pub input: &'a [u8],
    pub ends_input: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// A vector is still running, so the next request should come at once.
    pub is_busy: bool,
    /// The program draws or plays a note. Otherwise only input can wake it.
    pub needs_frames: bool,
    pub uses_screen: bool,
    pub uses_mouse: bool,
    pub wants_input: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum End {
    Exit(u8),
    Fault(String),
}

#[derive(Default)]
pub struct Reply {
    pub status: Status,
    pub picture: Option<PackedPicture>,
    pub sound: Vec<Sample>,
    pub output: Vec<u8>,
    /// The new bytes of each file that has changed, or `None` if it was deleted.
    pub files: Vec<(String, Option<Vec<u8>>)>,
    pub end: Option<End>,
    pub fault: Option<Fault>,
}

/// Returns whether a request needs no earlier one.
pub fn starts_a_program(request: &[u8]) -> bool {
    request.starts_with(b"R")
}

/// Removes the first record, and returns its letter and its content.
pub fn take_record<'a>(bytes: &mut &'a [u8]) -> Option<(u8, &'a [u8])> {
    let (&tag, rest) = bytes.split_first()?;
    let (&length, rest) = rest.split_first_chunk()?;
    let (content, rest) = rest.split_at_checked(u32::from_be_bytes(length) as usize)?;
    *bytes = rest;
    Some((tag, content))
}

pub fn add_record(bytes: &mut Vec<u8>, tag: u8, parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    bytes.push(tag);
    bytes.extend((length as u32).to_be_bytes());
    parts.iter().for_each(|part| bytes.extend_from_slice(part));
}

impl<'a> Request<'a> {
    pub fn read(mut bytes: &'a [u8]) -> Result<Request<'a>, &'static str> {
        let mut request = Request::default();
        while !bytes.is_empty() {
            let (tag, content) = take_record(&mut bytes).ok_or(DAMAGED)?;
            request.add(tag, content).ok_or(DAMAGED)?;
        }
        Ok(request)
    }

    fn add(&mut self, tag: u8, content: &'a [u8]) -> Option<()> {
        match tag {
            b'R' => self.start = Some(Start { rom: content, ..Start::default() }),
            b'W' => {
                let mut parts = content.splitn(2, |&byte| byte == 0);
                let name = str::from_utf8(parts.next()?).ok()?;
                self.start.as_mut()?.files.push((name, parts.next()?));
            }
            b'A' => self.start.as_mut()?.arguments.push(content.into()),
            b'C' => self.start.as_mut()?.checks_stacks = true,
            b'K' => self.start.as_mut()?.checks = serde_json::from_slice(content).ok()?,
            b'T' => self.time = Some(read_time(content.try_into().ok()?)?),
            b'P' => self.samples = u16::from_be_bytes(content.try_into().ok()?).into(),
            b'F' => {
                let (controls, []) = content.as_chunks() else { return None };
                self.frame = Some(controls.iter().map(read_control).collect::<Option<_>>()?);
            }
            b'L' => [self.late_frames] = content.try_into().ok()?,
            b'I' => self.input = content,
            b'Z' => self.ends_input = true,
            _ => return None,
        }
        Some(())
    }
}

fn read_time([high, low, rest @ .., summer]: [u8; 8]) -> Option<LocalTime> {
    let [month, day, hour, minute, second] = rest.map(u8::cast_signed);
    let year = i16::from_be_bytes([high, low]);
    let now = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    Some(LocalTime { now, is_summer_time: summer != 0 })
}

fn read_control(&[kind, x_high, x_low, y_high, y_low]: &[u8; 5]) -> Option<Control> {
    let [x, y] = [[x_high, x_low], [y_high, y_low]].map(u16::from_be_bytes);
    Some(match kind {
        0 => Control::Buttons(x_low),
        1 => Control::Key(x_low),
        2 => Control::Pointer { x, y },
        3 => Control::MouseButtons(x_low),
        4 => Control::Scroll { x: x.cast_signed(), y: y.cast_signed() },
        _ => return None,
    })
}

impl Reply {
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut add = |tag, parts: &[&[u8]]| add_record(&mut bytes, tag, parts);
        let Status { is_busy, needs_frames, uses_screen, uses_mouse, wants_input } = self.status;
        let bits = [is_busy, needs_frames, uses_screen, uses_mouse, wants_input];
        add(b'S', &[&[bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))]]);
        if let Some(PackedPicture { width, height, palette, colours }) = &self.picture {
            let size = [width.to_be_bytes(), height.to_be_bytes()];
            add(b'P', &[size.as_flattened(), palette.as_flattened(), colours]);
        }
        let sides = self.sound.as_flattened();
        if sides.iter().any(|&side| side != 0) {
            let sides: Vec<_> = sides.iter().map(|side| side.to_be_bytes()).collect();
            add(b'A', &[sides.as_flattened()]);
        }
        if !self.output.is_empty() {
            add(b'O', &[&self.output]);
        }
        for (name, content) in &self.files {
            match content {
                Some(content) => add(b'W', &[name.as_bytes(), &[0], content]),
                None => add(b'D', &[name.as_bytes()]),
            }
        }
        match &self.end {
            Some(End::Exit(status)) => add(b'X', &[&[*status]]),
            Some(End::Fault(reason)) => add(b'!', &[reason.as_bytes()]),
            None => {}
        }
        if let Some(fault) = &self.fault {
            add(b'?', &[&serde_json::to_vec(fault).unwrap_or_default()]);
        }
        bytes
    }
}
