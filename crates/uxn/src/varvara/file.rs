//! The two File devices. They can access only the [`DeviceFolder`] that the host provides. A failed
//! operation stores 0 in the success port.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::path::{self, Path};

use super::folder::{DeviceFolder, FileKind, Metadata};
use super::meter::{DeviceWork, Meter};
use crate::MEMORY_BYTES;
use crate::cpu::Machine;

pub const FIRST: u8 = 0xa0;
pub const LAST: u8 = 0xb0;

// The offsets of the ports in a device. A 16-bit port takes effect when its second byte is written.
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
pub struct FileDevice {
    /// `None` if no name has been set, or if the name is not UTF-8.
    name: Option<String>,
    open: OpenFile,
}

#[derive(Default)]
enum OpenFile {
    #[default]
    Nothing,
    Reading(Box<dyn Read>),
    /// The lines that are yet to be read.
    Listing(VecDeque<Vec<u8>>),
    Writing(Box<dyn Write>),
}

/// The file that an operation is for, and the meter that counts the operation's work.
struct FileRequest<'a> {
    folder: &'a dyn DeviceFolder,
    name: &'a str,
    meter: &'a mut Meter,
}

impl FileRequest<'_> {
    /// Counts work before it is done. Fails if the step limit does not allow the work.
    fn count(&mut self, work: DeviceWork) -> io::Result<()> {
        if self.meter.count(work) { Ok(()) } else { Err(io::ErrorKind::QuotaExceeded.into()) }
    }

    fn count_lookups(&mut self, times: usize) -> io::Result<()> {
        self.count(DeviceWork::Lookups {
            names: self.name.split(path::is_separator).count(),
            times,
        })
    }

    fn metadata(&mut self) -> io::Result<Metadata> {
        self.count_lookups(1)?;
        self.folder.metadata(self.name.as_ref())
    }

    /// Makes a folder and those above it.
    fn make_folders(&mut self, path: &Path) -> io::Result<()> {
        for above in path.ancestors().filter(|above| *above != "") {
            self.count_lookups(1)?;
            if self.folder.metadata(above).is_ok() {
                break;
            }
            self.count(DeviceWork::Entries(1))?;
        }
        self.folder.create_folders(path)
    }
}

impl FileDevice {
    pub fn output(
        &mut self,
        machine: &mut Machine,
        port: u8,
        folder: Option<&dyn DeviceFolder>,
        meter: &mut Meter,
    ) {
        let base = port & 0xf0;
        let address = usize::from(machine.port_short(port & !1));
        if port - base == NAME_LOW {
            let name = machine.ram[address..].split(|&byte| byte == 0).next().unwrap_or_default();
            meter.count(DeviceWork::BytesMoved(name.len()));
            *self = FileDevice {
                name: str::from_utf8(name).ok().map(str::to_owned),
                open: OpenFile::Nothing,
            };
            return machine.set_port_short(base + SUCCESS, 0);
        }
        let end = (address + usize::from(machine.port_short(base + LENGTH))).min(MEMORY_BYTES);
        let appends = machine.ports[usize::from(base + APPEND)] & 1 != 0;
        let (open, buffer) = (&mut self.open, &mut machine.ram[address..end]);
        let target = folder.zip(self.name.as_deref());
        let target = target.map(|(folder, name)| FileRequest { folder, name, meter });
        let result = match port - base {
            STAT_LOW => target.map(|target| stat(target, buffer)),
            DELETE => target.map(|target| open.delete(target)),
            READ_LOW => target.map(|target| open.read(target, buffer)),
            WRITE_LOW => target.map(|target| open.write(target, buffer, appends)),
            _ => return,
        };
        let count = result.and_then(Result::ok).unwrap_or(0) as u16;
        machine.set_port_short(base + SUCCESS, count);
        // Making a folder gives a count of 1, although it uses no buffer.
        if port - base != DELETE
            && !self.name.as_ref().is_some_and(|it| it.ends_with('/') && port - base == WRITE_LOW)
        {
            machine.note_device_access(port & !1, count, port - base != WRITE_LOW);
        }
    }
}

impl OpenFile {
    /// Reads into `buffer` and returns the number of bytes. The rest of the buffer is unchanged.
    fn read(&mut self, mut target: FileRequest, buffer: &mut [u8]) -> io::Result<usize> {
        if !matches!(self, OpenFile::Reading(_) | OpenFile::Listing(_)) {
            *self = OpenFile::Nothing;
            *self = match target.metadata()? {
                found if found.kind == FileKind::Folder => OpenFile::Listing(listing(&mut target)?),
                found => {
                    require(found, FileKind::Ordinary)?;
                    OpenFile::Reading(target.folder.open(target.name.as_ref())?)
                }
            };
        }
        target.count(DeviceWork::SystemCall)?;
        let mut bytes = Vec::new();
        match self {
            OpenFile::Reading(file) => {
                _ = file.take(buffer.len() as u64).read_to_end(&mut bytes)?
            }
            OpenFile::Listing(lines) => {
                while let Some(line) =
                    lines.pop_front_if(|it| bytes.len() + it.len() <= buffer.len())
                {
                    bytes.extend(line);
                }
            }
            OpenFile::Nothing | OpenFile::Writing(_) => {}
        }
        target.count(DeviceWork::BytesMoved(bytes.len()))?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }

    fn write(&mut self, mut target: FileRequest, bytes: &[u8], appends: bool) -> io::Result<usize> {
        if let OpenFile::Writing(file) = self {
            target.count(DeviceWork::SystemCall)?;
            target.count(DeviceWork::BytesWritten(bytes.len()))?;
            return file.write_all(bytes).map(|()| bytes.len());
        }
        *self = OpenFile::Nothing;
        let (folder, path) = (target.folder, Path::new(target.name));
        if target.name.ends_with('/') {
            target.make_folders(path)?;
            return require(folder.metadata(path)?, FileKind::Folder).map(|()| 1);
        }
        let found = target.metadata();
        match &found {
            Ok(found) => require(*found, FileKind::Ordinary)?,
            Err(_) => target.make_folders(path.parent().unwrap_or(Path::new("")))?,
        }
        if found.is_err() || !appends {
            target.count(DeviceWork::Entries(1))?;
        }
        *self = OpenFile::Writing(folder.create(path, appends)?);
        self.write(target, bytes, appends)
    }

    fn delete(&mut self, mut target: FileRequest) -> io::Result<usize> {
        *self = OpenFile::Nothing;
        target.count_lookups(1)?;
        target.folder.delete(target.name.as_ref()).map(|()| 1)
    }
}

/// Fails unless a file has the expected kind. This is checked before opening, because opening a
/// pipe would block.
fn require(found: Metadata, kind: FileKind) -> io::Result<()> {
    if found.kind == kind { Ok(()) } else { Err(io::ErrorKind::InvalidInput.into()) }
}

fn stat(mut target: FileRequest, buffer: &mut [u8]) -> io::Result<usize> {
    target.count(DeviceWork::BytesMoved(buffer.len()))?;
    let found = match target.metadata() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
        found => found.ok(),
    };
    buffer.copy_from_slice(describe(found, buffer.len()).as_bytes());
    Ok(buffer.len())
}

/// Formats a file's size as `digits` hex digits. It uses `!` for a missing file, `-` for a folder,
/// and `?` for a size that does not fit.
fn describe(found: Option<Metadata>, digits: usize) -> String {
    match found {
        None => "!".repeat(digits),
        Some(found) if found.kind == FileKind::Folder => "-".repeat(digits),
        Some(found) => {
            let size = format!("{:x}", found.bytes);
            let zeros = digits.checked_sub(size.len());
            zeros.map_or_else(|| "?".repeat(digits), |zeros| "0".repeat(zeros) + &size)
        }
    }
}

/// Returns a line for each entry. The lines are sorted by name, so that every run gives the same
/// result.
fn listing(target: &mut FileRequest) -> io::Result<VecDeque<Vec<u8>>> {
    let (folder, name) = (target.folder, target.name);
    let mut entries = folder.names(name.as_ref())?;
    target.count_lookups(1 + entries.len())?;
    // A name with a line end would look like two entries.
    entries.retain(|entry| !entry.as_encoded_bytes().contains(&b'\n'));
    entries.sort();
    let lines = entries.iter().map(|entry| {
        let found = folder.metadata(&Path::new(name).join(entry)).ok();
        let is_folder = found.is_some_and(|found| found.kind == FileKind::Folder);
        let end: &[u8] = if is_folder { b"/\n" } else { b"\n" };
        [describe(found, LISTED_DIGITS).as_bytes(), b" ", entry.as_encoded_bytes(), end].concat()
    });
    Ok(lines.collect())
}
