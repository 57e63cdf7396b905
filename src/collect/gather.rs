//! Stores each record as it is read. This is the per-record path, so nothing here looks at another record's text.

use super::Text;
use super::clock::{Clock, Reading};
use super::repeats::Recent;
use crate::limits;
use crate::model::{Fact, Interner, Level, Message, Name, Observation, Record, RecordId, Request, Role};
use crate::parse::author::{self, Author};
use crate::parse::{self, Block, Meaning, Uncharted, warning};
use crate::read::{Entry, Framed, Sink, Syntax, stamp};
use crate::time::{Span, Time};
use foldhash::HashMap;

/// Bits of [`Record::flags`].
pub mod flag {
    pub const LOCAL: u16 = 1;
    pub const YEARLESS: u16 = 2;
    /// In a process that holds several components, it is the apiserver's.
    pub const APISERVER: u16 = 4;
    pub const KEPT: u16 = 8;
    pub const STREAM: u16 = 16;
    pub const OTHER_TRACE: u16 = 32;
    pub const DAMAGED: u16 = 64;
}

const MOST_STRETCHES: usize = 64;

/// The records that one text has under one label and in one syntax.
#[derive(Default)]
pub struct Origin {
    pub source: usize,
    pub label: String,
    pub in_section: bool,
    pub clock: Clock,
    /// How many records have each author.
    pub apiserver: usize,
    pub api_library: usize,
    pub others: HashMap<&'static str, usize>,
    pub is_etcd: bool,
    pub records: usize,
    pub first_yearless: Option<Time>,
    /// It has printed its version and is not serving yet.
    is_starting: bool,
    stretches: usize,
    stretch: usize,
    recent: Recent,
}

/// A part of an origin in which time runs forwards. It becomes a [`crate::model::Stream`].
pub struct Stretch {
    pub origin: usize,
    pub role: Role,
}

#[derive(Default)]
pub struct Gatherer {
    pub texts: Vec<Text>,
    pub origins: Vec<Origin>,
    pub stretches: Vec<Stretch>,
    pub records: Vec<Record>,
    /// Their starts count from their record's time until that is resolved.
    pub requests: Vec<Request>,
    pub audit_ids: Vec<u64>,
    pub blocks: Vec<Block>,
    pub observations: Vec<Observation>,
    pub messages: Vec<Message>,
    pub names: Interner,
    pub forms: Vec<&'static str>,
    /// JSON that is no log record, and records with an impossible date.
    pub unreadable: usize,
    /// For the current text: the origin of each of its streams, by role.
    open: Vec<[Option<usize>; 3]>,
    message_by_shape: HashMap<String, usize>,
    group_seen: HashMap<(u16, Name), Time>,
    shape: String,
    syntaxes_seen: u8,
}

impl Sink for Gatherer {
    fn record(&mut self, framed: Framed) {
        if self.store(&framed).is_none() {
            self.unreadable += 1;
        }
    }
}

impl Gatherer {
    pub fn begin(&mut self, text: Text) {
        self.texts.push(text);
        self.open.clear();
    }

    pub fn reserve(&mut self, share_read: f64) {
        fn reserve<T>(column: &mut Vec<T>, share_read: f64) {
            let expected = column.len() as f64 / share_read.clamp(0.001, 1.0);
            if expected > column.capacity() as f64 {
                // If the guess is too large to allocate, the column grows as usual.
                _ = column.try_reserve_exact((expected * 1.06) as usize - column.len());
            }
        }
        reserve(&mut self.records, share_read);
        reserve(&mut self.requests, share_read);
        reserve(&mut self.audit_ids, share_read);
    }

    fn store(&mut self, framed: &Framed) -> Option<()> {
        let entry = Entry::parse(framed.text)?;
        let role = parse::role(&entry);
        let origin_index = self.origin(framed, role)?;
        let (time, reading) = self.origins[origin_index].clock.read(entry.stamp)?;
        let mut date = None;
        let meaning = parse::meaning(&entry, role, &mut self.names, &mut date);
        let is_klog = matches!(entry.syntax, Syntax::Klog | Syntax::KlogJson);
        let stream = self.stretch(origin_index, role, is_klog.then_some(time), framed);
        // JSON logs do not tell warnings from info.
        let floor = if matches!(meaning, Meaning::Fact(Fact::WebhookFailure { .. } | Fact::Trouble(_))) {
            Level::Warning
        } else {
            Level::Info
        };
        let mut record = Record::new(time, entry.level.max(floor), stream, framed.bytes.clone());
        record.flags = [0, flag::LOCAL, flag::YEARLESS][reading as usize];

        let origin = &mut self.origins[origin_index];
        origin.records += 1;
        if let Meaning::Fact(fact @ (Fact::Version(_) | Fact::Serving { .. })) = meaning {
            origin.is_starting = matches!(fact, Fact::Version(_));
        }
        let is_exit = role == Role::Apiserver && parse::is_exit(framed.exit_line, origin.is_starting);
        if reading == Reading::Yearless {
            origin.first_yearless.get_or_insert(time);
            if let Some(date) = date {
                origin.clock.date_by(time, date.midnight);
                origin.clock.utc_offset = origin.clock.utc_offset.or(date.utc_offset);
            }
            if !framed.wrapper_time.is_empty() {
                let seen = stamp::rfc3339(framed.wrapper_time).or_else(|| stamp::epoch(framed.wrapper_time));
                origin.clock.witnesses.extend(seen.map(|seen| (time, seen.time)));
            }
        }
        match role {
            Role::Etcd => origin.is_etcd = origin.is_etcd || parse::is_etcd(&entry),
            Role::Apiserver => {
                let author = author::of(entry.caller, &meaning, &self.names.names);
                match author {
                    Author::Apiserver => origin.apiserver += 1,
                    Author::ApiLibrary => origin.api_library += 1,
                    Author::Other(component) => *origin.others.entry(component).or_default() += 1,
                    Author::Anyone => {}
                }
                // Whoever dies takes the whole process along.
                if matches!(author, Author::Apiserver | Author::ApiLibrary) || entry.level == Level::Fatal || is_exit {
                    record.flags |= flag::APISERVER;
                }
                if record.level() > Level::Info {
                    record.set_message(self.message(&entry.message));
                }
            }
            _ => {}
        }
        self.recognise(entry.syntax, role);
        self.keep(record, meaning);
        if is_exit {
            let (record, fact) = (self.records.len() as RecordId - 1, Fact::Fatal(self.names.intern(framed.exit_line)));
            self.observations.push(Observation { time, record, fact });
        }
        Some(())
    }

    fn keep(&mut self, mut record: Record, meaning: Meaning) {
        let id = self.records.len() as RecordId;
        match meaning {
            Meaning::Nothing => {}
            Meaning::Fact(Fact::Flags) if self.observations.last().is_some_and(|last| last.fact == Fact::Flags) => {}
            Meaning::Fact(fact) if self.is_refresh(fact, &record) => {}
            Meaning::Fact(fact) => self.observations.push(Observation { time: record.time, record: id, fact }),
            Meaning::Request(mut timed) => {
                timed.request.record = id;
                self.requests.push(timed.request);
                self.audit_ids.push(timed.audit_id);
            }
            Meaning::Block(mut block) => {
                block.timing.record = id;
                self.blocks.push(block);
            }
            Meaning::Uncharted(Uncharted::Stream) => record.flags |= flag::STREAM,
            Meaning::Uncharted(Uncharted::OtherTrace) => record.flags |= flag::OTHER_TRACE,
            Meaning::Uncharted(Uncharted::Damaged) => record.flags |= flag::DAMAGED,
        }
        self.records.push(record);
    }

    /// A group's line can repeat every minute for as long as a process lives. Only the first few say anything.
    fn is_refresh(&mut self, fact: Fact, record: &Record) -> bool {
        match fact {
            Fact::Group(name) => {
                record.time - *self.group_seen.entry((record.stream, name)).or_insert(record.time) > Span::secs(120)
            }
            Fact::Version(_) | Fact::Serving { .. } => {
                self.group_seen.retain(|(stream, _), _| *stream != record.stream);
                false
            }
            _ => false,
        }
    }

    fn origin(&mut self, framed: &Framed, role: Role) -> Option<usize> {
        if self.open.len() <= framed.stream {
            self.open.resize(framed.stream + 1, [None; 3]);
        }
        let slot = &mut self.open[framed.stream][role as usize];
        if slot.is_none() && self.stretches.len() < usize::from(u16::MAX) {
            let source = self.texts.len() - 1;
            let mut clock = Clock::default();
            if let Some(known) = &self.texts[source].known {
                (clock.first_year, clock.utc_offset) = (Some(known.year), Some(known.utc_offset()));
            }
            *slot = Some(self.origins.len());
            let (label, in_section, stretch) = (framed.label.into(), framed.in_section, self.stretches.len());
            self.stretches.push(Stretch { origin: self.origins.len(), role });
            self.origins.push(Origin { source, label, in_section, clock, stretch, ..Origin::default() });
        }
        *slot
    }

    /// The stretch of a record, which is a new one if klog's time has stepped back.
    fn stretch(&mut self, origin_index: usize, role: Role, klog_time: Option<Time>, framed: &Framed) -> u16 {
        let origin = &mut self.origins[origin_index];
        let stepped_back = klog_time.is_some_and(|time| origin.recent.starts_over(time, framed.text));
        if stepped_back && origin.stretches < MOST_STRETCHES && self.stretches.len() < usize::from(u16::MAX) {
            origin.stretches += 1;
            origin.stretch = self.stretches.len();
            self.stretches.push(Stretch { origin: origin_index, role });
        }

        origin.stretch as u16
    }

    /// The group of a warning or error.
    fn message(&mut self, message: &str) -> usize {
        let harmless = warning::harmless(message);
        let mut wording = warning::wording(message);
        warning::shape(harmless.map_or(&wording, |(phrase, _)| phrase), &mut self.shape);
        if self.messages.len() >= limits::WARNING_GROUPS && !self.message_by_shape.contains_key(&self.shape) {
            wording = "Further messages, each of them rare".into();
            self.shape.clear();
        }
        if let Some(index) = self.message_by_shape.get(&self.shape) {
            return *index;
        }
        let harmless = harmless.filter(|_| !self.shape.is_empty()).map(|(_, reason)| reason.into());
        self.message_by_shape.insert(self.shape.clone(), self.messages.len());
        self.messages.push(Message { text: self.names.intern(&wording), harmless });
        self.messages.len() - 1
    }

    fn recognise(&mut self, syntax: Syntax, role: Role) {
        let (bit, form) = match (syntax, role) {
            (Syntax::Klog, _) => (1, "klog text"),
            (Syntax::KlogJson, _) => (2, "klog JSON"),
            (Syntax::Zap, Role::Apiserver) => (4, "etcd client JSON"),
            _ => return,
        };
        if self.syntaxes_seen & bit == 0 {
            self.syntaxes_seen |= bit;
            self.forms.push(form);
        }
    }
}
