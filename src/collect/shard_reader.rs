//! Reads one text, or one range of it, into a shard. This is the per-record path: nothing here looks at another record.

use super::Provenance;
use super::clock::{Clues, Reading};
use super::pending::{Marks, PendingObservation, PendingRecord, PendingRequest};
use super::shard::{Authors, Origin, Shard, Text};
use crate::limits;
use crate::model::{Fact, Level, Producer, RecordId, Subject};
use crate::parse::{self, Author, Observer, Work};
use crate::read::unpack::HEAD_BYTES;
use crate::read::{self, Entry, Framed, Reader, Sink, Syntax, Tally};
use foldhash::HashMap;
use serde::de::IgnoredAny;
use std::hash::BuildHasher;
use std::ops::Range;

/// With its length, this much tells a record from others of the same microsecond.
const TELLING_BYTES: usize = 160;

pub struct ShardReader {
    reader: Reader,
    store: Store,
}

impl ShardReader {
    pub fn new(path: &str, provenance: Provenance) -> ShardReader {
        ShardReader::with_buffer(path, provenance, read::HEAD_BYTES)
    }

    pub fn with_buffer(path: &str, provenance: Provenance, head_bytes: usize) -> ShardReader {
        ShardReader { reader: Reader::new(head_bytes), store: Store::new(path, provenance, 0..u64::MAX) }
    }

    /// Reads the records that start within `range` of the text that begins with `head`. Returns also the offset
    /// from which to push the text, until [`ShardReader::is_done`].
    pub fn of_range(path: &str, provenance: Provenance, head: &[u8], range: Range<u64>) -> (ShardReader, u64) {
        let (first_byte, mut store) = (Reader::first_byte(&range), Store::new(path, provenance, range.clone()));
        store.text.head = head[..head.len().min(HEAD_BYTES)].into();
        (ShardReader { reader: Reader::of_range(head, range), store }, first_byte)
    }

    pub fn push(&mut self, chunk: &[u8]) {
        let head = &mut self.store.text.head;
        head.extend(chunk.iter().take(HEAD_BYTES - head.len()));
        self.reader.push(chunk, &mut self.store);
    }

    pub fn has_recognised(&self) -> bool {
        self.store.text.other_objects > 0 || self.store.shard.has_recognised()
    }

    pub fn is_done(&self) -> bool {
        self.reader.is_done()
    }

    /// Sizes the columns once, from the share of the text that has been read. Doubling them as they grow would need
    /// three times the memory.
    pub fn reserve(&mut self, share_read: f64) {
        fn reserve<T>(column: &mut Vec<T>, share_read: f64) {
            let expected = column.len() as f64 / share_read.clamp(0.001, 1.0);
            if expected > column.capacity() as f64 {
                // If the guess is too large to allocate, the column grows as usual.
                _ = column.try_reserve_exact((expected * 1.06) as usize - column.len());
            }
        }
        let shard = &mut self.store.shard;
        reserve(&mut shard.records, share_read);
        reserve(&mut shard.observations, share_read);
        reserve(&mut shard.work.requests, share_read);
        reserve(&mut shard.work.audit_ids, share_read);
    }

    pub fn finish(mut self) -> Shard {
        let mut tally = self.reader.finish(&mut self.store);
        let Store { mut shard, text, observer, syntaxes, .. } = self.store;
        tally.has_too_many_streams |= text.tally.has_too_many_streams;
        tally.broken_documents += text.tally.broken_documents;
        tally.forms.extend(syntaxes.into_iter().map(str::to_owned));
        (shard.texts, shard.names) = (vec![Text { tally, ..text }], observer.names);
        shard.order_by_offset();
        shard
    }
}

struct Store {
    range: Range<u64>,
    shard: Shard,
    text: Text,
    observer: Observer,
    /// The heading of the current section, and the origins below it by source.
    section: Option<u64>,
    origins: HashMap<String, Vec<(Producer, u16)>>,
    /// Those without a source, as most records are. They need no lookup.
    unlabelled: Vec<(Producer, u16)>,
    syntaxes: Vec<&'static str>,
}

impl Sink for Store {
    fn record(&mut self, framed: Framed) {
        let entry = Entry::parse(framed.text);
        let author = entry.as_ref().and_then(|entry| parse::observe(entry, &mut self.observer));
        let is_broken_json =
            || framed.text.starts_with('{') && serde_json::from_str::<IgnoredAny>(framed.text).is_err();
        match (entry, author) {
            (Some(entry), Some(author)) => self.keep(&framed, &entry, author, Marks::empty()),
            _ if is_broken_json() || parse::is_malformed(framed.text) => self.text.tally.broken_documents += 1,
            (Some(entry), None) if parse::is_object(&entry) => self.text.other_objects += 1,
            _ => self.text.unreadable += 1,
        }
    }

    fn loose_line(&mut self, framed: Framed) -> bool {
        let line = Entry::loose(framed.text);
        let Some(author) = parse::observe(&line.entry, &mut self.observer) else { return false };
        if self.range.contains(&framed.bytes.start) {
            let journal = format!("{} {}", line.host, line.entry.caller);
            let source = if line.host.is_empty() { framed.source } else { &journal };
            let marks = if line.is_borrowed { Marks::BORROWED } else { Marks::empty() };
            self.keep(&Framed { source, ..framed }, &line.entry, author, marks);
        }
        true
    }
}

impl Store {
    fn new(path: &str, provenance: Provenance, range: Range<u64>) -> Store {
        let (path, is_continued, tally) = (path.into(), range.start > 0, Tally::default());
        Store {
            range,
            shard: Shard::default(),
            text: Text { path, provenance, head: Vec::new(), is_continued, tally, unreadable: 0, other_objects: 0 },
            observer: Observer::default(),
            section: None,
            origins: HashMap::default(),
            unlabelled: Vec::new(),
            syntaxes: Vec::new(),
        }
    }

    fn keep(&mut self, framed: &Framed, entry: &Entry, author: Author, marks: Marks) {
        let reading = match (Reading::of(entry.stamp), self.observer.sightings.first()) {
            (None, _) => return self.text.unreadable += 1,
            (Some(Reading::Absent), Some(first)) => first.time.map_or(Reading::Absent, Reading::Utc),
            (Some(reading), _) => reading,
        };
        let channel = parse::channel(entry, author);
        let Some(origin) = self.origin(framed, channel) else { return self.text.tally.has_too_many_streams = true };
        let id = self.shard.records.len() as RecordId;
        let Origin { clues, authors, .. } = &mut self.shard.origins[usize::from(origin)];
        authors.count(author);
        clues.note(id, entry.stamp, self.observer.date, framed.wrapper_time);

        let level = entry.level.max(if self.observer.is_warning { Level::Warning } else { Level::Info });
        let mut record = PendingRecord::new(reading, level, &framed.bytes, origin);
        record.author = match author {
            Author::Is(producer) => Some(producer),
            Author::ApiLibrary => Some(Producer::Apiserver),
            Author::Anyone => None,
        };
        record.marks |= marks;
        let is_guest = record.author.is_some_and(|author| author != channel);
        record
            .marks
            .set(Marks::OBSERVED, is_guest && self.observer.sightings.iter().any(|seen| !seen.fact.is_of_any_server()));
        let is_exit = self.observer.sightings.iter().any(|sighting| matches!(sighting.fact, Fact::Fatal(_)));
        record.marks.set(Marks::EXIT, is_exit || entry.level == Level::Fatal);
        if matches!(entry.syntax, Syntax::Klog | Syntax::KlogJson) && channel != Producer::Installer {
            let start = &framed.text.as_bytes()[..framed.text.len().min(TELLING_BYTES)];
            record.fingerprint = foldhash::fast::FixedState::with_seed(framed.text.len() as u64).hash_one(start) as u16;
            record.marks |= Marks::KLOG;
        }
        if channel == Producer::Apiserver {
            if level > Level::Info {
                record.message = self.shard.messages.group_of(&entry.message) + 1;
            }
            if !framed.exit_line.is_empty() {
                let reason = self.observer.names.intern(&parse::cause::abridged(framed.exit_line, limits::NAME_BYTES));
                self.observer.see(Subject::Writer, Fact::ExitLine(reason));
            }
            self.recognise(entry.syntax);
        }
        self.shard.records.push(record);
        self.keep_observed(id);
    }

    fn keep_observed(&mut self, record: RecordId) {
        let sightings = self.observer.sightings.drain(..);
        self.shard.observations.extend(sightings.map(|sighting| PendingObservation { record, sighting }));
        let work = &mut self.shard.work;
        match self.observer.work.take() {
            None => {}
            Some(Work::Request(mut timed)) => {
                timed.call.record = record;
                work.requests.push(PendingRequest { lead: timed.lead, call: timed.call });
                work.audit_ids.push(timed.audit_id);
            }
            Some(Work::Block(mut block)) => {
                block.timed.call.record = record;
                work.blocks.push(block);
            }
            Some(Work::Uncharted(reason)) => work.uncharted.push((record, reason)),
        }
    }

    /// `None` past the limit.
    fn origin(&mut self, framed: &Framed, channel: Producer) -> Option<u16> {
        let section = framed.section.map(|section| section.offset);
        if std::mem::replace(&mut self.section, section) != section {
            self.origins.clear();
            self.unlabelled.clear();
        }
        // A console is one sequence, whichever host each line came from.
        let source = if channel == Producer::Installer { "" } else { framed.source };
        let open = if source.is_empty() { Some(&self.unlabelled) } else { self.origins.get(source) };
        if let Some((_, origin)) = open.into_iter().flatten().find(|open| open.0 == channel) {
            return Some(*origin);
        }
        let index = Some(self.shard.origins.len()).filter(|index| *index < Shard::MOST_ORIGINS)? as u16;
        let (section, source) = (framed.section.cloned(), source.to_owned());
        let open =
            if source.is_empty() { &mut self.unlabelled } else { self.origins.entry(source.clone()).or_default() };
        open.push((channel, index));
        let (clues, authors) = (Clues::default(), Authors::default());
        self.shard.origins.push(Origin { text: 0, section, source, channel, clues, authors });
        Some(index)
    }

    fn recognise(&mut self, syntax: Syntax) {
        let form = match syntax {
            Syntax::Klog => "klog text",
            Syntax::KlogJson => "klog JSON",
            Syntax::Zap => "etcd client JSON",
            _ => return,
        };
        if !self.syntaxes.contains(&form) {
            self.syntaxes.push(form);
        }
    }
}
