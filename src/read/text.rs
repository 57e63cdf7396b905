//! Bytes to UTF-8, as a byte order mark says.

use encoding_rs::{Encoding, UTF_8};
use std::borrow::Cow;

pub fn encoding(head: &[u8]) -> &'static Encoding {
    Encoding::for_bom(head).map_or(UTF_8, |(encoding, _)| encoding)
}

/// Decodes the pieces of one text, and drops its mark.
#[cfg(not(target_arch = "wasm32"))]
pub fn decoder(encoding: &'static Encoding) -> impl FnMut(&[u8]) -> String {
    let mut decoder = encoding.new_decoder();
    move |bytes| {
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        _ = decoder.decode_to_string(bytes, &mut text, false);
        text
    }
}

/// The browser has the same decoder built in, which keeps 140 KB of code tables out of the download.
#[cfg(target_arch = "wasm32")]
pub fn decoder(encoding: &'static Encoding) -> impl FnMut(&[u8]) -> String {
    let (decoder, options) = (web_sys::TextDecoder::new_with_label(encoding.name()), web_sys::TextDecodeOptions::new());
    options.set_stream(true);
    move |bytes| {
        let decoded = decoder.as_ref().map(|decoder| decoder.decode_with_u8_array_and_options(bytes, &options));
        decoded.ok().and_then(Result::ok).unwrap_or_default()
    }
}

pub fn whole(bytes: &[u8]) -> String {
    decoder(encoding(bytes))(bytes)
}

/// Invalid bytes become U+FFFD.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
