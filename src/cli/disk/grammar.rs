//! Reads a grammar's file. The C code and the comments of a Yacc file may hold any bytes.

use std::path::Path;

use ublc_source::{FileId, LoadError, Loader, MAX_SOURCE_BYTES, MemoryLoader, Sources};
use ublc_workbench::grammar::Notation;
use ublc_workbench::read::notation_of;

use crate::cli::Failure;
use crate::syntax::GRAMMAR;

const BYTE_ORDER_MARK: &str = "\u{feff}";
const REPLACEMENT: &str = "\u{fffd}";

pub struct GrammarFileText {
    pub id: FileId,
    bytes: Vec<u8>,
}

impl GrammarFileText {
    /// The name `ubl` means the compiler's own grammar.
    pub fn open(sources: &mut Sources, loader: &dyn Loader, path: &Path) -> Result<Self, Failure> {
        if path == "ubl" {
            return Ok(GrammarFileText {
                id: sources.add("ubl.lalrpop", GRAMMAR),
                bytes: GRAMMAR.into(),
            });
        }
        GrammarFileText::load(sources, loader, path).map_err(|it| Failure::cannot_read(path, it))
    }

    pub fn load(
        sources: &mut Sources,
        loader: &dyn Loader,
        path: &Path,
    ) -> Result<Self, LoadError> {
        let bytes = loader.read(path, MAX_SOURCE_BYTES)?;
        let id = sources.add(path, &String::from_utf8_lossy(&bytes));
        // Any other notation must be UTF-8, and so must a text that is really UTF-16.
        if str::from_utf8(&bytes).is_err()
            && (notation_of(sources.file(id)) != Notation::Yacc
                || !sources.file(id).text.contains("%%"))
        {
            sources.load(&MemoryLoader::default().with(path, &*bytes), path)?;
        }
        Ok(GrammarFileText { id, bytes })
    }

    pub fn has_byte_order_mark(&self) -> bool {
        self.bytes.starts_with(BYTE_ORDER_MARK.as_bytes())
    }

    /// Returns the bytes for an edited text, with the file's own byte order mark and its own bytes
    /// that are not UTF-8. Returns `None` if the edits have copied or removed such bytes.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let mut originals = self.bytes.utf8_chunks().flat_map(|chunk| {
            let invalid = Some(chunk.invalid()).filter(|bytes| !bytes.is_empty());
            chunk.valid().matches(REPLACEMENT).map(str::as_bytes).chain(invalid)
        });
        let mut bytes = Vec::from(if self.has_byte_order_mark() { BYTE_ORDER_MARK } else { "" });
        for (index, part) in text.split(REPLACEMENT).enumerate() {
            bytes.extend(if index == 0 { &[][..] } else { originals.next()? });
            bytes.extend(part.as_bytes());
        }
        originals.next().is_none().then_some(bytes)
    }
}
