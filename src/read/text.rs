//! Bytes to UTF-8, as a byte order mark says. A general decoder would bring 125 KB of code tables into the download.

use std::borrow::Cow;
use std::io::{self, Read};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(head: &[u8]) -> Encoding {
        match head {
            [0xff, 0xfe, ..] => Encoding::Utf16Le,
            [0xfe, 0xff, ..] => Encoding::Utf16Be,
            _ => Encoding::Utf8,
        }
    }

    fn decode(self, bytes: &[u8]) -> Cow<'_, [u8]> {
        let unit = if self == Encoding::Utf16Le { u16::from_le_bytes } else { u16::from_be_bytes };
        match self {
            Encoding::Utf8 => bytes.into(),
            _ => String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>())
                .into_bytes()
                .into(),
        }
    }

    /// The next piece of a file as UTF-8; empty at its end. The mark stays, as U+FEFF.
    pub fn read<'a>(self, file: &mut dyn Read, buffer: &'a mut Vec<u8>) -> (Cow<'a, [u8]>, io::Result<()>) {
        const CHUNK_BYTES: u64 = 256 << 10;
        buffer.clear();
        let mut result = file.take(CHUNK_BYTES).read_to_end(buffer);
        // The two halves of a surrogate pair must be decoded together.
        if let (Encoding::Utf16Le, [.., 0xd8..=0xdb]) | (Encoding::Utf16Be, [.., 0xd8..=0xdb, _]) =
            (self, buffer.as_slice())
        {
            result = result.and_then(|_| file.take(2).read_to_end(buffer));
        }
        (self.decode(buffer), result.map(drop))
    }
}

/// A small file whole, without its mark.
pub fn whole(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&Encoding::of(bytes).decode(bytes)).trim_start_matches('\u{feff}').into()
}

/// Invalid bytes become U+FFFD.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}
