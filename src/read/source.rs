//! The decoded text of a run's files, from which records are read again when someone wants to see them.

use crate::model::{Log, RecordId};
use std::io;

/// Numbered texts that can be sliced.
pub trait Sources {
    /// Up to `length` bytes of a text, fewer at its end.
    fn slice(&self, source: usize, offset: u64, length: usize) -> io::Result<Vec<u8>>;
}

/// Keeps decoded text, so that it can serve as [`Sources`] later.
pub trait Spool {
    fn begin(&mut self, path: &str);
    fn append(&mut self, text: &[u8]);
}

/// Texts held in memory.
#[cfg(any(test, fuzzing))]
#[derive(Default)]
pub struct Memory(pub Vec<Vec<u8>>);

#[cfg(any(test, fuzzing))]
impl Spool for Memory {
    fn begin(&mut self, _: &str) {
        self.0.push(Vec::new());
    }

    fn append(&mut self, text: &[u8]) {
        if let Some(last) = self.0.last_mut() {
            last.extend_from_slice(text);
        }
    }
}

#[cfg(any(test, fuzzing))]
impl Sources for Memory {
    fn slice(&self, source: usize, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let rest = self.0.get(source).and_then(|text| text.get(offset as usize..)).unwrap_or_default();
        Ok(rest[..length.min(rest.len())].to_vec())
    }
}

/// Calls `visit` with the stored bytes of each of `records`, reading in large blocks. Ids in order read fastest.
pub fn visit_records(
    log: &Log,
    sources: &dyn Sources,
    records: &[RecordId],
    visit: &mut dyn FnMut(RecordId, &[u8]),
) -> io::Result<()> {
    const BLOCK: usize = 4 << 20;
    // Ids follow the order in which records ended, so the next one may start a little earlier.
    const LOOK_BACK: u64 = 64 << 10;
    let (mut held_source, mut held_offset, mut held) = (usize::MAX, 0, Vec::new());
    for &id in records {
        let (source, record) = (log.stream_of(id).source, log.record(id));
        let (offset, length) = (record.offset(), record.length as usize);
        if source != held_source || offset < held_offset || offset + length as u64 > held_offset + held.len() as u64 {
            (held_source, held_offset) = (source, offset.saturating_sub(LOOK_BACK));
            held = sources.slice(source, held_offset, BLOCK.max(length + LOOK_BACK as usize))?;
        }
        let from = (offset - held_offset) as usize;
        visit(id, held.get(from..from + length).ok_or(io::ErrorKind::UnexpectedEof)?);
    }
    Ok(())
}
