//! The shapes that start a line of klog text: a record's header, and a further line of a trace.

use super::{scan, stamp::Stamp};
use crate::model::Level;
use std::ops::Range;

/// `I0314 09:15:02.400210       1 file.go:81] `
pub struct Header {
    pub level: Level,
    pub stamp: Stamp,
    /// The source file, without its line.
    pub caller: Range<usize>,
    pub length: usize,
}

/// No header is longer, so a search needs no more than this past a candidate.
pub const LONGEST_HEADER: usize = 192;

pub fn header(bytes: &[u8]) -> Option<Header> {
    let bytes = &bytes[..bytes.len().min(LONGEST_HEADER)];
    let [level, m0, m1, d0, d1, ..] = bytes else { return None };
    let level = match level {
        b'I' => Level::Info,
        b'W' => Level::Warning,
        b'E' => Level::Error,
        b'F' => Level::Fatal,
        _ => return None,
    };
    let (month, day) = (scan::two_digits(*m0, *m1)? as i8, scan::two_digits(*d0, *d1)? as i8);
    let past_blanks = |from: usize| {
        let mut at = from;
        loop {
            at += match bytes[at..] {
                [b' ' | b'\t', ..] => 1,
                // A no-break space, as copied from a web page.
                [0xc2, 0xa0, ..] => 2,
                _ => return (at > from).then_some(at),
            };
        }
    };
    let clock = past_blanks(5)?;
    let (time, used) = scan::time_of_day(&bytes[clock..])?;
    let pid = past_blanks(clock + used)?;
    let file = past_blanks(pid + scan::count_digits(&bytes[pid..]))?;
    let colon = file + memchr::memchr3(b':', b' ', b'\n', &bytes[file..])?;
    let close = colon + 1 + scan::count_digits(&bytes[colon + 1..]);
    (bytes[colon] == b':' && bytes.get(close) == Some(&b']')).then(|| Header {
        level,
        stamp: Stamp::Printed { year: None, month, day, time },
        caller: file..colon,
        length: close + 1,
    })
}

/// Where the first header in `bytes` starts. It needs no word boundary: joined files give `ENDI0314 …`.
pub fn find_header(bytes: &[u8]) -> Option<usize> {
    const FIRST_COLON: usize = "I0314 09".len();
    memchr::memchr_iter(b':', bytes)
        .filter_map(|colon| colon.checked_sub(FIRST_COLON + usize::from(colon >= 3 && bytes[colon - 3] == 0xa0)))
        .find(|start| header(&bytes[*start..]).is_some())
}

/// The length of a leading `Trace[123]:`.
pub fn trace_tag(text: &str) -> Option<usize> {
    let [b'T', b'r', b'a', b'c', b'e', b'[', rest @ ..] = text.as_bytes() else { return None };
    let digits = scan::count_digits(rest);
    (digits > 0 && matches!(rest[digits..], [b']', b':', ..])).then_some("Trace[]:".len() + digits)
}
