//! Cuts text into lines. Where line breaks were flattened to spaces, every klog header starts one.

use super::klog;
use crate::limits;

/// The start of a text shows whether it is flattened.
pub const HEAD_BYTES: usize = 32 << 10;
/// In a text with lines, a longer one is taken for a flattened log that was appended to it.
const LONG_LINE: usize = 256 << 10;

pub struct Line<'a> {
    /// With its line break, if it has one.
    pub bytes: &'a [u8],
    pub start: u64,
    /// It is one piece of a line past the record limit.
    pub too_long: bool,
}

#[derive(Default)]
pub struct Splitter {
    /// How much is gathered to tell whether the text is flattened.
    head_bytes: usize,
    pending: Vec<u8>,
    /// The position of `pending` in the text.
    start: u64,
    /// `pending` is searched again only once it has grown to this, which keeps tiny chunks linear.
    retry_at: usize,
    flattened: Option<bool>,
    inside_long_line: bool,
    inside_overlong_record: bool,
}

impl Splitter {
    pub fn new(head_bytes: usize) -> Splitter {
        Splitter { head_bytes, ..Splitter::default() }
    }

    /// For the text that begins with `head`, from `start` on.
    pub fn from(start: u64, head: &[u8]) -> Splitter {
        Splitter { start, flattened: Some(is_flattened(&head[..head.len().min(HEAD_BYTES)])), ..Splitter::default() }
    }

    pub fn push(&mut self, mut chunk: &[u8], emit: &mut dyn FnMut(Line)) {
        // Completes the pending line first, so that the rest of a large chunk is read in place.
        if let Some(newline) = memchr::memchr(b'\n', chunk).filter(|_| self.flattened.is_some()) {
            self.pending.extend_from_slice(&chunk[..=newline]);
            chunk = &chunk[newline + 1..];
            self.drain_pending(false, emit);
            if self.pending.is_empty() {
                chunk = &chunk[self.drain(chunk, false, emit)..];
            }
        }
        self.pending.extend_from_slice(chunk);
        if self.pending.len() >= self.retry_at && (self.flattened.is_some() || self.pending.len() >= self.head_bytes) {
            self.drain_pending(false, emit);
        }
    }

    /// Returns whether the text was flattened.
    pub fn finish(&mut self, emit: &mut dyn FnMut(Line)) -> bool {
        self.drain_pending(true, emit);
        self.flattened == Some(true)
    }

    fn drain_pending(&mut self, last: bool, emit: &mut dyn FnMut(Line)) {
        let mut pending = std::mem::take(&mut self.pending);
        self.flattened.get_or_insert_with(|| is_flattened(&pending[..pending.len().min(self.head_bytes)]));
        pending.drain(..self.drain(&pending, last, emit));
        self.retry_at = pending.len() * 2;
        self.pending = pending;
    }

    /// Emits the complete lines of `bytes`, and returns how much that used.
    fn drain(&mut self, bytes: &[u8], last: bool, emit: &mut dyn FnMut(Line)) -> usize {
        let mut used = 0;
        while let Some((length, complete)) = self.next_line(&bytes[used..], last) {
            let line = &bytes[used..used + length];
            emit(Line { bytes: line, start: self.start, too_long: !complete || self.inside_overlong_record });
            self.inside_overlong_record = !complete;
            self.inside_long_line &= !line.ends_with(b"\n");
            self.start += length as u64;
            used += length;
        }
        used
    }

    /// The length of the first line, and whether it ended within the record limit. `None` asks for more text.
    fn next_line(&mut self, bytes: &[u8], last: bool) -> Option<(usize, bool)> {
        let first = *bytes.first()?;
        let window = |most: usize| &bytes[..bytes.len().min(most)];
        if self.flattened == Some(false) && !self.inside_long_line {
            let most = if first == b'{' { limits::RECORD_BYTES } else { LONG_LINE };
            match memchr::memchr(b'\n', window(most)) {
                Some(newline) => return Some((newline + 1, true)),
                None if bytes.len() <= most => return last.then_some((bytes.len(), true)),
                None => self.inside_long_line = true,
            }
        }
        // Each search stops at the other's find, so that neither runs far ahead again and again.
        let searched = window(limits::RECORD_BYTES + klog::LONGEST_HEADER);
        let mut from = 0;
        while let Some(found) = memchr::memchr3(b'\n', b']', b'{', &searched[from..]) {
            let at = from + found;
            if searched[at] == b'\n' {
                return Some((at + 1, true));
            }
            // The etcd client's lines have no klog header.
            if at > 0 && searched[at - 1].is_ascii_whitespace() && searched[at..].starts_with(b"{\"level\":\"") {
                return Some((at, true));
            }
            let earliest = from.max(at.saturating_sub(klog::LONGEST_HEADER)).max(1).min(at);
            if let Some(header) = klog::find_header(&searched[earliest..=at]) {
                return Some((earliest + header, true));
            }
            from = at + 1;
        }
        if bytes.len() > searched.len() {
            Some((limits::RECORD_BYTES, false))
        } else {
            last.then_some((bytes.len(), true))
        }
    }
}

/// Flattened text has more headers inside its lines than it has lines of log.
fn is_flattened(head: &[u8]) -> bool {
    let (mut log_lines, mut inner_headers) = (0, 0);
    for line in head.split(|byte| *byte == b'\n') {
        let mut rest = line;
        let mut headers = 0_usize;
        while let Some(at) = klog::find_header(rest) {
            headers += 1;
            rest = &rest[at + 1..];
        }
        let is_json = line.starts_with(b"{");
        log_lines += usize::from(is_json || headers > 0 || memchr::memmem::find(line, b"Trace[").is_some());
        inner_headers += if is_json { 0 } else { headers.saturating_sub(1) };
    }
    inner_headers >= log_lines.max(1)
}
