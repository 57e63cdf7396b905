//! Turns a file into UTF-8 texts: gunzips it, searches archives for logs, and decodes UTF-16.

pub use super::selection::choose;
use super::selection::is_wanted;
use super::text;
use crate::limits;
use crate::refusal::Refusal;
use encoding_rs::{Encoding, UTF_8};
use std::cell::Cell;
use std::io::{self, Read};

/// Enough to see the signature of a tar file.
pub const HEAD_BYTES: usize = 512;
const CHUNK_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    /// In UTF-8, the file itself can be sliced.
    Text(&'static Encoding),
    Gzip,
    Zip,
    Tar,
    Unsupported(&'static str),
}

impl Packing {
    pub fn of(head: &[u8]) -> Packing {
        match head {
            [0x1f, 0x8b, ..] => Packing::Gzip,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Packing::Zip,
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Packing::Unsupported("xz"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Packing::Unsupported("zstd"),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Packing::Unsupported("bzip2"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Packing::Unsupported("7z"),
            _ if head.get(257..262) == Some(b"ustar") => Packing::Tar,
            _ => Packing::Text(text::encoding(head)),
        }
    }
}

/// Receives the texts of a file, one after the other.
pub trait Texts {
    fn begin(&mut self, path: &str);
    fn text(&mut self, chunk: &[u8]) -> Result<(), Refusal>;
    fn wants_more(&self) -> bool;
    fn recognised(&mut self, form: &'static str);
    /// An archive entry was not read, because of its name.
    fn passed_over(&mut self);
    /// Reading stopped early; what came before stays.
    fn broken(&mut self, refusal: Refusal);
}

pub fn unpack(name: &str, file: &mut dyn Read, texts: &mut dyn Texts) -> Result<(), Refusal> {
    let (packed, unpacked) = (Cell::new(0), Cell::new(0));
    let mut unpacker = Unpacker { name, texts, packed: &packed, unpacked: &unpacked, entries: 0 };
    let result = unpacker.file(name, &mut Counted { inner: file, total: &packed, limit: &|| u64::MAX }, 0);
    match unpacked.get() {
        total if total > limits::TEXT_BYTES => Err(Refusal::TooLarge { name: name.into() }),
        total if total > unpack_limit(packed.get()) => Err(Refusal::UnpacksTooFar { name: name.into() }),
        _ => result,
    }
}

fn unpack_limit(packed: u64) -> u64 {
    packed.saturating_mul(limits::UNPACK_RATIO).clamp(limits::SMALL_UNPACKED_BYTES, limits::TEXT_BYTES)
}

/// Adds what it reads to a total, and fails once that is past a limit.
struct Counted<'a> {
    inner: &'a mut dyn Read,
    total: &'a Cell<u64>,
    limit: &'a dyn Fn() -> u64,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.total.get() > (self.limit)() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.inner.read(buffer)?;
        self.total.set(self.total.get() + length as u64);
        Ok(length)
    }
}

struct Unpacker<'a> {
    name: &'a str,
    texts: &'a mut dyn Texts,
    packed: &'a Cell<u64>,
    unpacked: &'a Cell<u64>,
    entries: usize,
}

impl Unpacker<'_> {
    fn file(&mut self, path: &str, file: &mut dyn Read, depth: usize) -> Result<(), Refusal> {
        if depth > limits::ARCHIVE_DEPTH {
            return Err(Refusal::NestedTooDeep { name: self.name.into() });
        }
        let mut head = Vec::new();
        let result = file.take(HEAD_BYTES as u64).read_to_end(&mut head).and_then(|_| {
            let mut whole = head.as_slice().chain(file);
            match Packing::of(&head) {
                Packing::Text(encoding) => {
                    if encoding != UTF_8 {
                        self.texts.recognised("UTF-16");
                    }
                    self.text(path, &mut whole, encoding)
                }
                Packing::Gzip => {
                    self.texts.recognised("gzip");
                    Ok(self.inflated(path, &mut flate2::read::MultiGzDecoder::new(whole), depth))
                }
                Packing::Tar => self.tar(&mut whole, depth),
                Packing::Zip => self.zip(&mut whole, depth),
                Packing::Unsupported(tool) => {
                    self.texts.broken(Refusal::Compressed { name: path.into(), tool });
                    Ok(Ok(()))
                }
            }
        });
        result.unwrap_or_else(|error| {
            self.texts.broken(Refusal::Unreadable { name: path.into(), cause: error.to_string() });
            Ok(())
        })
    }

    fn inflated(&mut self, path: &str, inner: &mut dyn Read, depth: usize) -> Result<(), Refusal> {
        let (packed, total) = (self.packed, self.unpacked);
        self.file(path, &mut Counted { inner, total, limit: &|| unpack_limit(packed.get()) }, depth + 1)
    }

    // These return a failure to read, which keeps what came before, around a refusal, which ends the load.

    fn text(
        &mut self,
        path: &str,
        file: &mut dyn Read,
        encoding: &'static Encoding,
    ) -> io::Result<Result<(), Refusal>> {
        let (mut chunk, mut decoder) = (Vec::new(), (encoding != UTF_8).then(|| text::decoder(encoding)));
        self.texts.begin(path);
        loop {
            chunk.clear();
            let read = file.take(CHUNK_BYTES).read_to_end(&mut chunk);
            let decoded = decoder.as_mut().map(|decode| decode(&chunk));
            let taken = self.texts.text(decoded.as_ref().map_or(&chunk, |text| text.as_bytes()));
            if read? == 0 || taken.is_err() || !self.texts.wants_more() {
                return Ok(taken);
            }
        }
    }

    fn count_entry(&mut self) -> Result<(), Refusal> {
        self.entries += 1;
        if self.entries > limits::ARCHIVE_ENTRIES {
            Err(Refusal::TooManyEntries { name: self.name.into() })
        } else {
            Ok(())
        }
    }

    fn tar(&mut self, file: &mut dyn Read, depth: usize) -> io::Result<Result<(), Refusal>> {
        self.texts.recognised("tar archive");
        for entry in tar::Archive::new(file).entries()? {
            let mut entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let mut result = self.count_entry();
            if is_wanted(&path) && entry.header().entry_type().is_file() {
                result = result.and_then(|()| self.file(&path, &mut entry, depth + 1));
            } else if entry.header().entry_type().is_file() {
                self.texts.passed_over();
            }
            if result.is_err() {
                return Ok(result);
            }
        }
        Ok(Ok(()))
    }

    fn zip(&mut self, file: &mut dyn Read, depth: usize) -> io::Result<Result<(), Refusal>> {
        self.texts.recognised("zip archive");
        let mut bytes = Vec::new();
        if file.take(limits::ZIP_BYTES).read_to_end(&mut bytes)? as u64 == limits::ZIP_BYTES {
            return Ok(Err(Refusal::ZipTooLarge { name: self.name.into() }));
        }
        let archive = rawzip::ZipArchive::from_slice(&bytes).map_err(io::Error::other)?;
        let mut listed = Vec::new();
        let mut headers = archive.entries();
        while let Some(header) = headers.next_entry().map_err(io::Error::other)? {
            if let Err(refusal) = self.count_entry() {
                return Ok(Err(refusal));
            }
            if !header.is_dir() {
                let path = String::from_utf8_lossy(header.file_path().as_ref()).into_owned();
                listed.push((path, header.compression_method(), header.wayfinder()));
            }
        }
        let (chosen, passed_over) = choose(listed, |entry| &entry.0);
        (0..passed_over).for_each(|_| self.texts.passed_over());
        for (path, method, place) in chosen {
            let mut data = archive.get_entry(place).map_err(io::Error::other)?.data();
            let result = match method {
                rawzip::CompressionMethod::Store => self.inflated(&path, &mut data, depth),
                _ => self.inflated(&path, &mut flate2::bufread::DeflateDecoder::new(data), depth),
            };
            if result.is_err() {
                return Ok(result);
            }
        }
        Ok(Ok(()))
    }
}
