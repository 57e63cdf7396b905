//! What terminals and web pages leave in copied text: colour codes, no-break spaces, byte order marks.

use std::borrow::Cow;

pub fn plain(line: &str) -> Cow<'_, str> {
    let suspect = memchr::memchr3_iter(0x1b, 0xa0, 0xef, line.as_bytes()).next().is_some();
    if !suspect {
        return line.into();
    }
    anstream::adapter::strip_str(line).to_string().replace('\u{a0}', " ").replace('\u{feff}', "").into()
}
