//! What a text was made of, and what in it belonged to no record.

use super::Section;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    pub forms: BTreeSet<String>,
    pub lines: usize,
    pub skipped_lines: usize,
    pub first_skipped_line: usize,
    /// Lines of a trace whose first line is missing.
    pub orphan_lines: usize,
    pub overlong_records: usize,
    pub broken_documents: usize,
    /// Runs of zero bytes, in order.
    pub holes: Vec<Range<u64>>,
    pub has_too_many_wrappers: bool,
    /// Its JSON lines end in a carriage return alone.
    pub has_bare_returns: bool,
    pub has_too_many_streams: bool,
    /// Its range starts or ends inside a document, which may be too long to be understood from there.
    pub cuts_document: bool,
    /// The last heading, which goes on into the next range of the text.
    pub last_section: Option<Section>,
}

impl Tally {
    pub fn skip_line(&mut self) {
        if self.skipped_lines == 0 {
            self.first_skipped_line = self.lines + 1;
        }
        self.skipped_lines += 1;
    }

    pub fn add_hole(&mut self, hole: Range<u64>) {
        match self.holes.last_mut() {
            Some(last) if last.end == hole.start => last.end = hole.end,
            _ => self.holes.push(hole),
        }
    }

    /// Adds the tally of the range that follows.
    pub fn append(&mut self, next: Tally) {
        if self.skipped_lines == 0 {
            self.first_skipped_line = self.lines + next.first_skipped_line;
        }
        self.forms.extend(next.forms);
        self.lines += next.lines;
        self.skipped_lines += next.skipped_lines;
        self.orphan_lines += next.orphan_lines;
        self.overlong_records += next.overlong_records;
        self.broken_documents += next.broken_documents;
        next.holes.into_iter().for_each(|hole| self.add_hole(hole));
        self.has_too_many_wrappers |= next.has_too_many_wrappers;
        self.has_bare_returns |= next.has_bare_returns;
        self.has_too_many_streams |= next.has_too_many_streams;
        self.cuts_document |= next.cuts_document;
        self.last_section = next.last_section.or(self.last_section.take());
    }
}
