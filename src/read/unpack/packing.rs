//! Tells from its first bytes how a file is packed, and undoes a compression.

use crate::limits;
use crate::read::exports::Shape;
use crate::read::text;
use encoding_rs::Encoding;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::{self, BufRead, BufReader, Read};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    /// In UTF-8, the file itself can be sliced.
    Text(&'static Encoding),
    /// UTF-8 that is rewritten before it is read. Ruling that out takes [`crate::read::HEAD_BYTES`].
    Export,
    Compressed(Compression),
    Zip,
    Tar,
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
    Bzip2,
}

impl Packing {
    pub fn of(head: &[u8]) -> Packing {
        match head {
            [0x1f, 0x8b, ..] => Packing::Compressed(Compression::Gzip),
            // The second is a skippable frame, with which pzstd begins.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Packing::Compressed(Compression::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Packing::Compressed(Compression::Xz),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Packing::Compressed(Compression::Bzip2),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Packing::Zip,
            [b'7', b'z', 0xbc, 0xaf, ..] => Packing::Unsupported("7z"),
            [0x04, 0x22, 0x4d, 0x18, ..] => Packing::Unsupported("lz4"),
            _ if head.get(257..262) == Some(b"ustar") => Packing::Tar,
            _ if Shape::of("", head).is_some() => Packing::Export,
            _ => Packing::Text(text::encoding(head)),
        }
    }
}

impl Compression {
    /// It reads joined files as one, and fails where a checksum does.
    pub fn decoder<'a>(self, packed: &'a mut dyn Read) -> Box<dyn Read + 'a> {
        let packed = BufReader::with_capacity(32 << 10, packed);
        match self {
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Compression::Zstd => Box::new(ZstdFrames { packed, frame: FrameDecoder::new(), is_open: false }),
            Compression::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(packed, true, limits::XZ_MEMORY_KIB)),
            Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
        }
    }
}

/// The library reads one frame, and leaves the next and the checksum to its caller.
struct ZstdFrames<R> {
    packed: R,
    frame: FrameDecoder,
    is_open: bool,
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.is_open && !self.open_frame()? {
                return Ok(0);
            }
            if self.frame.is_finished() {
                self.is_open = false;
                if self
                    .frame
                    .get_checksum_from_data()
                    .is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum())
                {
                    return Err(io::Error::new(io::ErrorKind::InvalidData, "wrong checksum"));
                }
            } else {
                self.frame
                    .decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(io::Error::other)?;
            }
        }
        self.frame.read(buffer)
    }
}

impl<R: BufRead> ZstdFrames<R> {
    /// False at the end of the file.
    fn open_frame(&mut self) -> io::Result<bool> {
        while !self.is_open && !self.packed.fill_buf()?.is_empty() {
            match self.frame.init(&mut self.packed) {
                Ok(()) => self.is_open = true,
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                    io::copy(&mut self.packed.by_ref().take(length.into()), &mut io::sink())?;
                }
                Err(error) => return Err(io::Error::other(error)),
            }
        }
        Ok(self.is_open)
    }
}
