//! Joins lines into records, separately for each pod, host or section that a text interleaves.

use super::lines::Line;
use super::wrappers::{self, Layer, WRAPPERS};
use super::{entry, klog, scan, sections};
use crate::limits;
use foldhash::HashMap;
use std::ops::Range;

/// Wrapper times serve only to learn a stream's year and zone, so a few are enough.
const TIMED_RECORDS: usize = 32;

pub struct Framed<'a> {
    /// Numbers the streams of one text from 0.
    pub stream: usize,
    pub label: &'a str,
    /// The label comes from a section heading, which names a container beyond doubt.
    pub in_section: bool,
    pub bytes: Range<u64>,
    pub text: &'a str,
    /// When a wrapper saw it; empty if unknown.
    pub wrapper_time: &'a str,
    /// A panic or an error that the program printed after the record, with no header of its own; else empty.
    pub exit_line: &'a str,
}

pub trait Sink {
    fn record(&mut self, record: Framed);
}

/// What a text was made of, and what in it belonged to no record.
#[derive(Default)]
pub struct Tally {
    pub forms: Vec<&'static str>,
    pub skipped_lines: usize,
    pub first_skipped_line: usize,
    /// Lines of a trace whose first line is missing.
    pub orphan_lines: usize,
    pub overlong_records: usize,
}

/// How a line starts, with the length of that part.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Header(usize),
    TraceTag(usize),
    Other,
}

impl Opening {
    fn of(line: &str) -> Opening {
        let header = || klog::header(line.as_bytes()).map_or(Opening::Other, |header| Opening::Header(header.length));
        klog::trace_tag(line).map_or_else(header, Opening::TraceTag)
    }
}

/// The pieces so far of a line that a wrapper split.
struct Partial {
    text: String,
    bytes: Range<u64>,
    depth: usize,
}

#[derive(Default)]
struct Stream {
    label: String,
    in_section: bool,
    /// The open record; empty if there is none.
    text: String,
    message_start: usize,
    bytes: Range<u64>,
    wrapper_time: String,
    exit_line: String,
    records: usize,
    partial: Option<Partial>,
    /// The open record ends inside a `key=<` value, where nothing behind a prefix starts a record.
    in_value: bool,
}

#[derive(Default)]
pub struct Framer {
    streams: Vec<Stream>,
    by_label: HashMap<String, usize>,
    section: String,
    /// What the wrappers of this line said about it.
    source: String,
    time: String,
    /// The stream of the last line, and the source that led to it.
    last: Option<(usize, String)>,
    /// The words in the prefix of the last line that had one.
    prefix_words: usize,
    wrappers_seen: u32,
    line_number: usize,
    in_overlong_record: bool,
    tally: Tally,
}

impl Framer {
    pub fn line(&mut self, line: Line, sink: &mut dyn Sink) {
        self.tally.overlong_records += usize::from(line.too_long && !self.in_overlong_record);
        self.in_overlong_record = line.too_long;
        if !line.too_long && line.bytes != b"\n" {
            let text = super::text::lossy(line.bytes);
            self.source.clear();
            self.time.clear();
            self.unwrap(&text, line.start..line.start + line.bytes.len() as u64, 0, sink);
        }
        self.line_number += usize::from(line.bytes.ends_with(b"\n"));
    }

    pub fn finish(mut self, sink: &mut dyn Sink) -> Tally {
        for index in 0..self.streams.len() {
            match self.streams[index].partial.take() {
                Some(cut) if cut.text.len() >= limits::RECORD_BYTES => self.tally.overlong_records += 1,
                Some(cut) => self.place(index, &cut.text, Opening::of(&cut.text), cut.bytes, sink),
                None => {}
            }
            self.close(index, sink);
        }
        let seen = WRAPPERS.iter().enumerate().filter(|(index, _)| self.wrappers_seen >> index & 1 == 1);
        self.tally.forms.extend(seen.map(|(_, wrapper)| wrapper.name));
        self.tally
    }

    fn unwrap(&mut self, line: &str, bytes: Range<u64>, depth: usize, sink: &mut dyn Sink) {
        let bare = line.strip_suffix('\n').unwrap_or(line);
        let bare = bare.strip_suffix('\r').unwrap_or(bare);
        let (plain, line_break) = (wrappers::plain(bare), line.len() - bare.len());
        let line = plain.as_ref();
        let opening = Opening::of(line);
        if depth < limits::WRAPPER_DEPTH && opening == Opening::Other {
            if let Some(heading) = sections::heading(line) {
                (0..self.streams.len()).for_each(|index| self.close(index, sink));
                if !self.tally.forms.contains(&heading.form) {
                    self.tally.forms.push(heading.form);
                }
                (self.section, self.last) = (heading.label, None);
                self.by_label.clear();
                return;
            }
            if let Some(layer) = self.peel(line, depth) {
                return self.enter(layer, bytes, depth, sink);
            }
        }
        let stream = self.stream();
        // Files joined without a final newline leave the next header on a trace's last line.
        if let Some(end) = glued_header(line, opening) {
            let cut = bytes.end.saturating_sub((line.len() - end + line_break) as u64).max(bytes.start);
            self.place(stream, &line[..end], opening, bytes.start..cut, sink);
            return self.place(stream, &line[end..], Opening::of(&line[end..]), cut..bytes.end, sink);
        }
        self.place(stream, line, opening, bytes, sink);
    }

    fn peel<'a>(&mut self, line: &'a str, depth: usize) -> Option<Layer<'a>> {
        let in_value =
            self.last.as_ref().is_some_and(|(stream, source)| self.streams[*stream].in_value && *source == self.source);
        if (in_value && line.starts_with('\t')) || (!line.starts_with('{') && entry::starts_record(line)) {
            return None;
        }
        let peeled = WRAPPERS.iter().enumerate().find_map(|(index, wrapper)| Some((index, (wrapper.peel)(line)?)));
        let Some((index, layer)) = peeled else {
            let same_source = |layer: &Layer| self.last.as_ref().is_some_and(|(_, source)| *source == layer.source);
            let is_prefixed = |layer: &Layer| layer.time.is_some() || !layer.source.is_empty();
            return wrappers::peel_like(line, self.prefix_words)
                .filter(|layer| depth == 0 && same_source(layer) && is_prefixed(layer));
        };
        self.wrappers_seen |= 1 << index;
        if depth == 0 && index == WRAPPERS.len() - 1 {
            self.prefix_words = line[..line.len() - layer.inner.len()].split_ascii_whitespace().count();
        }
        Some(layer)
    }

    fn enter(&mut self, layer: Layer, bytes: Range<u64>, depth: usize, sink: &mut dyn Sink) {
        if !layer.source.trim().is_empty() {
            self.source.push_str(if self.source.is_empty() { "" } else { " " });
            self.source.push_str(layer.source.trim());
        }
        // journalctl indents the further lines of a message instead of repeating its prefix.
        if let Some((_, source)) = self
            .last
            .as_ref()
            .filter(|_| self.source.is_empty() && layer.time.is_none() && klog::trace_tag(&layer.inner).is_some())
        {
            self.source.clone_from(source);
        }
        if let Some(time) = layer.time {
            self.time.clear();
            self.time.push_str(&time);
        }
        let index = self.stream();
        // Log shippers drop the line break that tells a whole line from a piece.
        let was_whole = |partial: &mut Partial| {
            partial.depth == depth
                && partial.text.len() < limits::RECORD_BYTES
                && !partial.text.ends_with("] ")
                && entry::starts_line(&layer.inner)
        };
        if let Some(whole) = self.streams[index].partial.take_if(was_whole) {
            self.place(index, &whole.text, Opening::of(&whole.text), whole.bytes, sink);
        }
        let stream = &mut self.streams[index];
        // Pieces are joined by the wrapper that split them, not by one around it.
        if !layer.partial && stream.partial.as_ref().is_none_or(|partial| partial.depth != depth) {
            return self.unwrap(&layer.inner, bytes, depth + 1, sink);
        }
        let (mut text, start) =
            stream.partial.take().map_or((String::new(), bytes.start), |old| (old.text, old.bytes.start));
        if text.len() < limits::RECORD_BYTES {
            text.push_str(&layer.inner);
        }
        if layer.partial {
            stream.partial = Some(Partial { text, bytes: start..bytes.end, depth });
        } else if text.len() >= limits::RECORD_BYTES {
            self.tally.overlong_records += 1;
        } else {
            self.unwrap(&text, start..bytes.end, depth + 1, sink);
        }
    }

    /// The stream of the current section and source.
    fn stream(&mut self) -> usize {
        if let Some((stream, source)) = &self.last
            && *source == self.source
        {
            return *stream;
        }
        let label = format!("{} {}", self.section, self.source).trim().to_owned();
        let stream = match self.by_label.get(&label) {
            Some(stream) => *stream,
            None if self.streams.len() == limits::STREAMS => limits::STREAMS - 1,
            None => {
                self.by_label.insert(label.clone(), self.streams.len());
                self.streams.push(Stream { label, in_section: !self.section.is_empty(), ..Stream::default() });
                self.streams.len() - 1
            }
        };
        self.last = Some((stream, self.source.clone()));
        stream
    }

    /// Starts a record with an unwrapped line, adds it to the open one, or counts it as skipped.
    fn place(&mut self, index: usize, line: &str, opening: Opening, bytes: Range<u64>, sink: &mut dyn Sink) {
        let line = line.trim_ascii_end();
        if matches!(opening, Opening::Header(_)) || (opening == Opening::Other && entry::starts_record(line)) {
            self.close(index, sink);
            let stream = &mut self.streams[index];
            stream.text.push_str(line);
            stream.bytes = bytes;
            stream.message_start = if let Opening::Header(length) = opening { length } else { 0 };
            stream.in_value = line.ends_with("=<");
            stream.wrapper_time.clone_from(if stream.records < TIMED_RECORDS {
                &self.time
            } else {
                const { &String::new() }
            });
            stream.records += 1;
            return;
        }
        let stream = &mut self.streams[index];
        let tag = if let Opening::TraceTag(length) = opening { Some(&line[..length]) } else { None };
        let belongs = match tag {
            Some(tag) => stream
                .text
                .get(stream.message_start..)
                .is_some_and(|message| message.trim_ascii_start().starts_with(tag)),
            None if stream.text.is_empty() || stream.text.starts_with('{') => false,
            None if stream.exit_line.is_empty() && is_exit_line(line) => {
                stream.exit_line.push_str(line);
                true
            }
            None => stream.in_value || stream.text.starts_with('F') || has_stack(&stream.exit_line) || continues(line),
        };
        // A piece that was held back for its rest may be older than the open record.
        let fits = (stream.bytes.end..=stream.bytes.start + limits::RECORD_BYTES as u64).contains(&bytes.end);
        if line.is_empty() {
            // Blank lines carry nothing, so they are neither kept nor counted.
        } else if belongs && fits {
            stream.text.push('\n');
            stream.text.push_str(line);
            stream.bytes.end = bytes.end;
            stream.in_value = line.ends_with("=<") || (stream.in_value && line.starts_with('\t'));
        } else if tag.is_some() {
            self.tally.orphan_lines += 1;
        } else {
            if self.tally.skipped_lines == 0 {
                self.tally.first_skipped_line = self.line_number + 1;
            }
            self.tally.skipped_lines += 1;
        }
    }

    fn close(&mut self, index: usize, sink: &mut dyn Sink) {
        let stream = &mut self.streams[index];
        if !stream.text.is_empty() {
            sink.record(Framed {
                stream: index,
                label: &stream.label,
                in_section: stream.in_section,
                bytes: stream.bytes.clone(),
                text: &stream.text,
                wrapper_time: &stream.wrapper_time,
                exit_line: &stream.exit_line,
            });
            stream.text.clear();
            stream.exit_line.clear();
            stream.in_value = false;
        }
    }
}

/// Whether a line without a header looks like more of the open record: a dump, a stack or a list of checks.
fn continues(line: &str) -> bool {
    const OPENINGS: [&str; 8] = [" ", "\t", "}", ",", "[+]", "[-]", "goroutine ", "logging error output"];
    OPENINGS.iter().any(|opening| line.starts_with(opening))
}

fn has_stack(exit_line: &str) -> bool {
    exit_line.starts_with("panic: ") || exit_line.starts_with("fatal error: ")
}

fn is_exit_line(line: &str) -> bool {
    has_stack(line) || line.starts_with("Error: ")
}

/// Where a header follows directly on the `END` of a trace.
fn glued_header(line: &str, opening: Opening) -> Option<usize> {
    let Opening::TraceTag(tag) = opening else { return None };
    let [b' ', b'[', b'0'..=b'9', .., last] = line.as_bytes()[tag..] else { return None };
    let start = Some(line).filter(|_| last != b'D' || line.len() > 80).and_then(|line| scan::find(line, "] END"))?
        + "] END".len();
    klog::header(&line.as_bytes()[start..]).map(|_| start)
}
