//! The two File devices. Every path is resolved from a handle on one folder, so `..`, an absolute
//! path or a symbolic link cannot lead out of it. A failure is a 0 in the success port.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::Path;

use cap_std::fs::{self, Dir, Metadata, OpenOptions};

use crate::uxn::MEMORY_BYTES;
use crate::uxn::cpu::Machine;

pub const FIRST: u8 = 0xa0;
pub const LAST: u8 = 0xb0;

// Offsets in a device. A short acts when its second byte is written.
const SUCCESS: u8 = 0x2;
const STAT_LOW: u8 = 0x5;
const DELETE: u8 = 0x6;
const APPEND: u8 = 0x7;
const NAME_LOW: u8 = 0x9;
const LENGTH: u8 = 0xa;
const READ_LOW: u8 = 0xd;
const WRITE_LOW: u8 = 0xf;

/// The digits of a size in a folder's listing.
const LISTED_DIGITS: usize = 4;

#[derive(Default)]
pub struct File {
    /// `None` until a name is given, and if that is not UTF-8.
    name: Option<String>,
    open: Open,
}

#[derive(Default)]
enum Open {
    #[default]
    Nothing,
    Reading(fs::File),
    /// The lines that are yet to be read.
    Listing(VecDeque<Vec<u8>>),
    Writing(fs::File),
}

impl File {
    pub fn output(&mut self, machine: &mut Machine, port: u8, folder: Option<&Dir>) {
        let base = port & 0xf0;
        let address = usize::from(machine.port_short(port & !1));
        let end = (address + usize::from(machine.port_short(base + LENGTH))).min(MEMORY_BYTES);
        let appends = machine.ports[usize::from(base + APPEND)] & 1 != 0;
        let (open, target) = (&mut self.open, folder.zip(self.name.as_deref()));
        let buffer = &mut machine.ram[address..end];
        let result = match port - base {
            NAME_LOW => {
                let name = machine.ram[address..].split(|&byte| byte == 0).next();
                let name = str::from_utf8(name.unwrap_or_default()).ok().map(str::to_owned);
                *self = File { name, open: Open::Nothing };
                None
            }
            STAT_LOW => target.map(|(folder, name)| stat(folder, name, buffer)),
            DELETE => target.map(|(folder, name)| {
                *open = Open::Nothing;
                folder.remove_file(name).map(|()| 1)
            }),
            READ_LOW => target.map(|(folder, name)| open.read(folder, name, buffer)),
            WRITE_LOW => target.map(|(folder, name)| open.write(folder, name, buffer, appends)),
            _ => return,
        };
        machine.set_port_short(base + SUCCESS, result.and_then(Result::ok).unwrap_or(0) as u16);
    }
}

impl Open {
    /// Leaves the bytes past the count as they were.
    fn read(&mut self, folder: &Dir, name: &str, buffer: &mut [u8]) -> io::Result<usize> {
        if !matches!(self, Open::Reading(_) | Open::Listing(_)) {
            *self = Open::Nothing;
            *self = match folder.metadata(name)? {
                found if found.is_dir() => Open::Listing(listing(folder, name)?),
                found => Open::Reading(ordinary(&found).and_then(|()| folder.open(name))?),
            };
        }
        let mut bytes = Vec::new();
        match self {
            Open::Reading(file) => _ = file.take(buffer.len() as u64).read_to_end(&mut bytes)?,
            Open::Listing(lines) => {
                while let Some(line) =
                    lines.pop_front_if(|it| bytes.len() + it.len() <= buffer.len())
                {
                    bytes.extend(line);
                }
            }
            Open::Nothing | Open::Writing(_) => {}
        }
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write(
        &mut self,
        folder: &Dir,
        name: &str,
        bytes: &[u8],
        appends: bool,
    ) -> io::Result<usize> {
        if let Open::Writing(file) = self {
            return file.write_all(bytes).map(|()| bytes.len());
        }
        *self = Open::Nothing;
        if name.ends_with('/') {
            folder.create_dir_all(name)?;
            return folder.open_dir(name).map(|_| 1);
        }
        match folder.metadata(name) {
            Ok(found) => ordinary(&found)?,
            Err(_) => folder.create_dir_all(Path::new(name).parent().unwrap_or(Path::new("")))?,
        }
        let mut options = OpenOptions::new();
        options.create(true).write(true).append(appends).truncate(!appends);
        *self = Open::Writing(folder.open_with(name, &options)?);
        self.write(folder, name, bytes, appends)
    }
}

/// Opening a pipe would wait for its other end.
fn ordinary(found: &Metadata) -> io::Result<()> {
    if found.is_file() { Ok(()) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

fn stat(folder: &Dir, name: &str, buffer: &mut [u8]) -> io::Result<usize> {
    let found = match folder.metadata(name) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
        found => found.ok(),
    };
    buffer.copy_from_slice(describe(found, buffer.len()).as_bytes());
    Ok(buffer.len())
}

/// A size in so many hexadecimal digits, or as many of the sign that says why there is none.
fn describe(found: Option<Metadata>, digits: usize) -> String {
    match found {
        None => "!".repeat(digits),
        Some(found) if found.is_dir() => "-".repeat(digits),
        Some(found) => {
            let size = format!("{:x}", found.len());
            let zeros = digits.checked_sub(size.len());
            zeros.map_or_else(|| "?".repeat(digits), |zeros| "0".repeat(zeros) + &size)
        }
    }
}

/// A line for each entry, in the order of their names, so that runs repeat.
fn listing(folder: &Dir, name: &str) -> io::Result<VecDeque<Vec<u8>>> {
    let entries = folder.read_dir(name)?.map(|entry| entry.map(|entry| entry.file_name()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    // Such a name would be read as two entries.
    entries.retain(|entry| !entry.as_encoded_bytes().contains(&b'\n'));
    entries.sort();
    let lines = entries.iter().map(|entry| {
        let found = folder.metadata(Path::new(name).join(entry)).ok();
        let end: &[u8] = if found.as_ref().is_some_and(Metadata::is_dir) { b"/\n" } else { b"\n" };
        [describe(found, LISTED_DIGITS).as_bytes(), b" ", entry.as_encoded_bytes(), end].concat()
    });
    Ok(lines.collect())
}
