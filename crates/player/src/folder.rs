//! A folder in memory, for the File devices. It remembers which files have changed, so that the page
//! can store them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path};
use std::rc::Rc;

use ublc_uxn::varvara::{DeviceFolder, FileKind, Metadata};

/// The files cannot grow past this size. With the largest ROM, they still fit in one request.
pub const MAX_FOLDER_BYTES: usize = 4 << 20;
/// Each file and folder counts as this many bytes and its path, so their number is limited too.
const ENTRY_BYTES: usize = 256;
/// This is macOS's limit. It bounds the work of making every folder on a path.
const MAX_PATH_BYTES: usize = 1024;

#[derive(Clone)]
pub struct MemoryFolder(Rc<RefCell<Tree>>);

/// A key is a path from the top, with `/` between its names. The top itself has no entry.
#[derive(Default)]
struct Tree {
    entries: BTreeMap<String, Entry>,
    bytes: usize,
    /// The limit is higher than usual if the program started with more than that.
    limit: usize,
    changed: BTreeSet<String>,
    /// The files that the page has, which are the only ones whose deletion it needs to hear of.
    stored: BTreeSet<String>,
}

enum Entry {
    File(Vec<u8>),
    Folder,
}

impl MemoryFolder {
    /// A file is left out if no program could have made it, such as one with an absolute path.
    pub fn new(files: &[(&str, &[u8])]) -> MemoryFolder {
        let folder = MemoryFolder(Rc::new(Tree { limit: usize::MAX, ..Tree::default() }.into()));
        for (name, bytes) in files {
            let path = Path::new(name);
            _ = folder
                .create_folders(path.parent().unwrap_or(path))
                .and_then(|()| folder.create(path, false)?.write_all(bytes));
        }
        let mut tree = folder.0.borrow_mut();
        tree.limit = tree.bytes.max(MAX_FOLDER_BYTES);
        tree.stored = std::mem::take(&mut tree.changed);
        drop(tree);
        folder
    }

    /// Returns each file that has changed since the last call, with `None` if it was deleted.
    pub fn take_changes(&self) -> Vec<(String, Option<Vec<u8>>)> {
        let tree = &mut *self.0.borrow_mut();
        let changes = std::mem::take(&mut tree.changed).into_iter().filter_map(|key| {
            let Ok(bytes) = tree.file(&key).cloned() else {
                return tree.stored.remove(&key).then_some((key, None));
            };
            tree.stored.insert(key.clone());
            Some((key, Some(bytes)))
        });
        changes.collect()
    }
}

fn key_of(path: &Path) -> io::Result<String> {
    if path.as_os_str().len() > MAX_PATH_BYTES {
        return Err(ErrorKind::InvalidFilename.into());
    }
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.push(name.to_string_lossy()),
            Component::CurDir => {}
            Component::ParentDir if names.pop().is_some() => {}
            _ => return Err(ErrorKind::PermissionDenied.into()),
        }
    }
    Ok(names.join("/"))
}

impl Tree {
    fn is_folder(&self, key: &str) -> bool {
        key.is_empty() || matches!(self.entries.get(key), Some(Entry::Folder))
    }

    fn file(&mut self, key: &str) -> io::Result<&mut Vec<u8>> {
        match self.entries.get_mut(key) {
            Some(Entry::File(bytes)) => Ok(bytes),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }

    fn reserve(&mut self, bytes: usize) -> io::Result<()> {
        if bytes > self.limit - self.bytes {
            return Err(ErrorKind::StorageFull.into());
        }
        self.bytes += bytes;
        Ok(())
    }

    fn add(&mut self, key: &str, entry: Entry) -> io::Result<()> {
        if key.is_empty() || self.entries.contains_key(key) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        if !self.is_folder(key.rsplit_once('/').map_or("", |it| it.0)) {
            return Err(ErrorKind::NotFound.into());
        }
        self.reserve(ENTRY_BYTES + key.len())?;
        self.entries.insert(key.into(), entry);
        Ok(())
    }

    fn empty(&mut self, key: &str) -> io::Result<()> {
        self.bytes -= std::mem::take(self.file(key)?).len();
        self.changed.insert(key.into());
        Ok(())
    }
}

impl DeviceFolder for MemoryFolder {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let (key, mut tree) = (key_of(path)?, self.0.borrow_mut());
        if path != "" && tree.is_folder(&key) {
            return Ok(Metadata { kind: FileKind::Folder, bytes: 0 });
        }
        Ok(Metadata { kind: FileKind::Ordinary, bytes: tree.file(&key)?.len() as u64 })
    }

    fn names(&self, path: &Path) -> io::Result<Vec<OsString>> {
        let (key, tree) = (key_of(path)?, self.0.borrow());
        let prefix = if key.is_empty() { key } else { key + "/" };
        let below = tree.entries.range(prefix.clone()..).map_while(|it| it.0.strip_prefix(&prefix));
        Ok(below.filter(|name| !name.contains('/')).map(OsString::from).collect())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        let key = key_of(path)?;
        self.0.borrow_mut().file(&key)?;
        Ok(Box::new(OpenFile { folder: self.clone(), key, position: 0, appends: false }))
    }

    fn create(&self, path: &Path, appends: bool) -> io::Result<Box<dyn Write>> {
        let (key, mut tree) = (key_of(path)?, self.0.borrow_mut());
        let is_new = tree.file(&key).is_err();
        if is_new {
            tree.add(&key, Entry::File(Vec::new()))?;
        }
        if is_new || !appends {
            tree.empty(&key)?;
        }
        Ok(Box::new(OpenFile { folder: self.clone(), key, position: 0, appends }))
    }

    fn create_folders(&self, path: &Path) -> io::Result<()> {
        let (key, mut tree) = (key_of(path)?, self.0.borrow_mut());
        for end in key.match_indices('/').map(|it| it.0).chain([key.len()]) {
            if !tree.is_folder(&key[..end]) {
                tree.add(&key[..end], Entry::Folder)?;
            }
        }
        Ok(())
    }

    fn delete(&self, path: &Path) -> io::Result<()> {
        let (key, mut tree) = (key_of(path)?, self.0.borrow_mut());
        tree.empty(&key)?;
        tree.entries.remove(&key);
        tree.bytes -= ENTRY_BYTES + key.len();
        Ok(())
    }
}

struct OpenFile {
    folder: MemoryFolder,
    key: String,
    position: usize,
    appends: bool,
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut tree = self.folder.0.borrow_mut();
        let count = tree.file(&self.key)?.get(self.position..).unwrap_or_default().read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

impl Write for OpenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut tree = self.folder.0.borrow_mut();
        let length = tree.file(&self.key)?.len();
        let start = if self.appends { length } else { self.position };
        let end = start + bytes.len();
        tree.reserve(end.saturating_sub(length))?;
        tree.changed.insert(self.key.clone());
        let file = tree.file(&self.key)?;
        file.resize(length.max(end), 0);
        file[start..end].copy_from_slice(bytes);
        self.position = end;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
