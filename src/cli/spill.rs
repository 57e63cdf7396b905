//! Keeps a run's text for a second reading, without holding a large one in memory.

use crate::read::source::{Sources, Spool};
use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use tempfile::SpooledTempFile;

/// More goes to a file without a name, which is gone when the command ends.
const HELD_BYTES: usize = 64 << 20;

pub struct Spill {
    file: RefCell<SpooledTempFile>,
    texts: Vec<Range<u64>>,
    /// Reported when the text is needed.
    failure: Option<io::Error>,
}

impl Default for Spill {
    fn default() -> Spill {
        Spill { file: RefCell::new(SpooledTempFile::new(HELD_BYTES)), texts: Vec::new(), failure: None }
    }
}

impl Spool for Spill {
    fn begin(&mut self, _: &str) {
        let end = self.texts.last().map_or(0, |text| text.end);
        self.texts.push(end..end);
    }

    fn append(&mut self, text: &[u8]) {
        if let (Some(last), None) = (self.texts.last_mut(), &self.failure) {
            last.end += text.len() as u64;
            self.failure = self.file.get_mut().write_all(text).err();
        }
    }
}

impl Sources for Spill {
    fn slice(&self, source: usize, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        if let Some(error) = &self.failure {
            let folder = std::env::temp_dir();
            let cause =
                format!("its copy in {} failed ({error}); set TMPDIR to a folder with more room", folder.display());
            return Err(io::Error::other(cause));
        }
        let text = self.texts.get(source).cloned().unwrap_or_default();
        let start = text.end.min(text.start + offset);
        let (mut file, mut bytes) = (self.file.borrow_mut(), vec![0; (text.end - start).min(length as u64) as usize]);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}
