//! Bytes to records. Knows nothing of what a message means.
//!
//! [`unpack`] turns files and archives into UTF-8 text, `lines` cuts that into lines, `wrappers` strips what tools put
//! around a line, `frame` joins lines into records, and [`Entry`] splits a record into time, level and message.

mod entry;
mod frame;
pub mod json;
mod klog;
mod lines;
pub mod scan;
mod sections;
pub mod source;
pub mod stamp;
pub mod text;
pub mod unpack;
mod wrappers;

pub use entry::{Entry, Syntax};
pub use frame::{Framed, Sink, Tally};

/// Reads one text that arrives in chunks. The records are the same however it is cut.
#[derive(Default)]
pub struct Reader {
    splitter: lines::Splitter,
    framer: frame::Framer,
}

impl Reader {
    pub fn push(&mut self, chunk: &[u8], sink: &mut dyn Sink) {
        self.splitter.push(chunk, &mut |line| self.framer.line(line, sink));
    }

    pub fn finish(mut self, sink: &mut dyn Sink) -> Tally {
        let flattened = self.splitter.finish(&mut |line| self.framer.line(line, sink));
        let mut tally = self.framer.finish(sink);
        if flattened {
            tally.forms.push("line breaks flattened to spaces");
        }
        tally
    }
}

/// The text of the record that `bytes` starts with, free of wrappers.
pub fn reread(bytes: &[u8]) -> String {
    struct First(Option<(u64, String)>);
    impl Sink for First {
        fn record(&mut self, record: Framed) {
            if self.0.as_ref().is_none_or(|(start, _)| record.bytes.start < *start) {
                self.0 = Some((record.bytes.start, record.text.to_owned()));
            }
        }
    }

    let mut first = First(None);
    let mut framer = frame::Framer::default();
    let mut start = 0;
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        framer.line(lines::Line { bytes: line, start, too_long: false }, &mut first);
        start += line.len() as u64;
    }
    framer.finish(&mut first);
    first.0.map(|(_, text)| text).unwrap_or_default()
}
