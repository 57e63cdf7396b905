//! Bytes to UTF-8, as a byte order mark says.

use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;

pub fn encoding(head: &[u8]) -> &'static Encoding {
    Encoding::for_bom(head).map_or(UTF_8, |(encoding, _)| encoding)
}

/// Decodes the pieces of one text, and drops its mark.
pub fn decoder(encoding: &'static Encoding) -> impl FnMut(&[u8]) -> String {
    let mut decoder = encoding.new_decoder();
    move |bytes| {
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        _ = decoder.decode_to_string(bytes, &mut text, false);
        text
    }
}

pub fn whole(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// Invalid bytes become U+FFFD.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// From the first run of zero bytes to the last, as a disk leaves them where data was never written.
pub fn zeros(line: &[u8]) -> Option<std::ops::Range<usize>> {
    const SHORTEST: [u8; 8] = [0; 8];
    memchr::memchr(0, line)?;
    Some(memchr::memmem::find(line, &SHORTEST)?..memchr::memmem::rfind(line, &SHORTEST)? + SHORTEST.len())
}
