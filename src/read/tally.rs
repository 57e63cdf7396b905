//! What a text was made of, and what in it belonged to no record.

use super::Section;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Tally {
    pub forms: BTreeSet<String>,
    pub lines: usize,
    pub skipped_lines: usize,
    pub first_skipped_line: usize,
    /// Lines of a trace whose first line is missing.
    pub orphan_lines: usize,
    pub overlong_records: usize,
    pub broken_documents: usize,
    pub has_too_many_streams: bool,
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
        self.has_too_many_streams |= next.has_too_many_streams;
        self.last_section = next.last_section.or(self.last_section.take());
    }
}
