//! Gathers the records of a run's files into one [`Log`].
//!
//! A [`ShardReader`] makes a [`Shard`] of each file or byte range, and [`Loader`] merges them. Then `finish` does what
//! needs them all: `authorship` tells whose each record is, `dating` settles year and zone, `streams` and `servers`
//! find restarts and copies, and `join` makes one request of several records.

mod authorship;
mod clock;
mod dating;
mod emptiness;
mod finish;
mod join;
mod messages;
mod notes;
mod pending;
mod repeats;
mod servers;
mod shard;
mod shard_reader;
mod streams;

pub use shard::Shard;
pub use shard_reader::ShardReader;

use crate::limits;
use crate::model::Log;
use crate::read::source::Spool;
use crate::read::unpack::{self, Texts};
use crate::refusal::Refusal;
use crate::time::Span;
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::rc::Rc;

const BYTES_TO_ESTIMATE_FROM: u64 = 16 << 20;

/// What is already known about a text, because it was cut out of a run that had been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredOrigin {
    pub server: String,
    /// The year of its first record.
    pub year: i16,
    pub utc_offset_s: i64,
}

impl StoredOrigin {
    fn utc_offset(&self) -> Span {
        Span::secs(self.utc_offset_s.clamp(-86_400, 86_400))
    }
}

/// How a text came to be read.
#[derive(Clone, Debug)]
pub enum Provenance {
    Given,
    Stored(StoredOrigin),
}

#[derive(Default)]
pub struct Loader {
    merged: Shard,
    /// The text that is being read, and its path.
    reader: Option<(ShardReader, String)>,
    notes: notes::Notes,
    bytes: u64,
    share_read: Rc<Cell<f64>>,
    /// Why files could not be read to their end.
    broken: Vec<Refusal>,
}

impl Loader {
    /// Reads a file of any packing, and keeps its texts in `spool`.
    pub fn file(&mut self, name: &str, file: &mut dyn std::io::Read, spool: &mut dyn Spool) -> Result<(), Refusal> {
        unpack::unpack(name, file, &mut Spooling { loader: self, spool })
    }

    /// Starts the next source. Its UTF-8 text follows through [`Loader::push`].
    pub fn begin(&mut self, path: &str, known: Option<StoredOrigin>) {
        self.end_text();
        let provenance = known.map_or(Provenance::Given, Provenance::Stored);
        self.reader = Some((ShardReader::new(path, provenance), path.into()));
    }

    pub fn push(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        let Some((reader, path)) = &mut self.reader else { return Ok(()) };
        self.bytes += chunk.len() as u64;
        if self.bytes > limits::TEXT_BYTES {
            return Err(Refusal::TooLarge { name: path.clone() });
        }
        reader.push(chunk);
        if self.bytes > BYTES_TO_ESTIMATE_FROM && self.share_read.get() > 0.0 {
            reader.reserve(self.share_read.get());
        }
        Ok(())
    }

    /// Adds the next source, or the next range of the last one, which was read elsewhere.
    pub fn add(&mut self, shard: Shard) {
        self.end_text();
        self.merged.append(shard);
    }

    /// Whoever knows the input's size keeps this at the share read so far, which saves memory.
    pub fn share_read(&self) -> Rc<Cell<f64>> {
        self.share_read.clone()
    }

    /// Counts files of a folder that were not read, because their names suggest no log of the control plane.
    pub fn passed_over(&mut self, files: usize) {
        self.notes.passed_over += files;
    }

    pub fn finish(mut self, title: &str) -> Result<Log, Refusal> {
        self.end_text();
        finish::log(self.merged, self.notes, self.broken, title)
    }

    fn end_text(&mut self) {
        if let Some((reader, _)) = self.reader.take() {
            self.merged.append(reader.finish());
        }
    }
}

struct Spooling<'a> {
    loader: &'a mut Loader,
    spool: &'a mut dyn Spool,
}

impl Texts for Spooling<'_> {
    fn begin(&mut self, path: &str) {
        self.loader.begin(path, None);
        self.spool.begin();
    }

    fn text(&mut self, chunk: &[u8]) -> Result<(), Refusal> {
        self.spool.append(chunk);
        self.loader.push(chunk)
    }

    fn recognised(&mut self, form: &'static str) {
        self.loader.notes.forms.push(form);
    }

    fn passed_over(&mut self) {
        self.loader.passed_over(1);
    }

    fn broken(&mut self, refusal: Refusal) {
        self.loader.broken.push(refusal);
    }
}

/// What to call a run made of these files.
pub fn title(paths: &[&str]) -> String {
    let folder = |path: &str| path.trim_start_matches('/').split_once('/').map(|(folder, _)| folder.to_owned());
    let name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    match paths {
        [] => "The selection".into(),
        [only] => name(only),
        [first, rest @ ..] => {
            match folder(first).filter(|top| rest.iter().all(|path| folder(path).as_ref() == Some(top))) {
                Some(folder) => folder,
                None => format!("{} and {} more", name(first), rest.len()),
            }
        }
    }
}
