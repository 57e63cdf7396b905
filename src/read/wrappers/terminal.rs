//! What terminals and web pages leave in copied text: colour codes, no-break spaces, byte order marks.

use std::borrow::Cow;

pub fn plain(line: &str) -> Cow<'_, str> {
    let suspect = memchr::memchr3_iter(0x1b, 0xa0, 0xef, line.as_bytes()).next().is_some();
    if !suspect {
        return line.into();
    }
    let mut text = String::with_capacity(line.len());
    let mut chars = line.chars();
    while let Some(char) = chars.next() {
        match char {
            '\x1b' if chars.as_str().starts_with('[') => _ = chars.by_ref().skip(1).find(|c| ('@'..='~').contains(c)),
            '\u{a0}' => text.push(' '),
            '\u{feff}' => {}
            other => text.push(other),
        }
    }
    text.into()
}
