//! Blobs as readers, sources and spools. Reading them synchronously is possible only in a worker.

use crate::limits;
use crate::read::source::{Sources, Spool};
use crate::ui::browser;
use js_sys::{Array, Uint8Array};
use std::io;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamGetReaderOptions, ReadableStreamReaderMode,
};

pub const CHUNK_BYTES: usize = 4 << 20;
const COPY: &str = "copy";

/// Browsers say little about a failed read, and this is nearly always the reason.
pub fn vanished(_: JsValue) -> io::Error {
    io::Error::other("the browser can no longer read it; it may have been changed, moved or deleted")
}

/// WebKit lets no worker of a page that was opened from disk read a blob, so such a page sends their bytes along.
pub async fn copies(texts: &[Vec<Blob>]) -> Option<Array> {
    let bytes: f64 = texts.iter().flatten().map(Blob::size).sum();
    if !browser::base_address().starts_with("file:") || bytes > limits::PACKED_TEXT_BYTES as f64 {
        return None;
    }
    let copies = Array::new();
    for blob in texts.iter().flatten() {
        copies.push(&Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?));
    }
    Some(copies)
}

/// From now on, the blobs are read from their [`copies`].
pub fn attach(texts: &[Vec<Blob>], copies: &Array) {
    for (blob, copy) in texts.iter().flatten().zip(copies.iter()) {
        _ = js_sys::Reflect::set(blob, &COPY.into(), &copy);
    }
}

fn copy_of(blob: &Blob) -> Option<Uint8Array> {
    browser::get(blob, COPY).dyn_into().ok()
}

pub fn slice(blob: &Blob, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    if let Some(copy) = copy_of(blob) {
        return Ok(copy.subarray(offset as u32, (offset as u32).saturating_add(length as u32)).to_vec());
    }
    let part = blob.slice_with_f64_and_f64(offset as f64, offset as f64 + length as f64).map_err(vanished)?;
    let buffer = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&part)).map_err(vanished)?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

pub struct Reader<'a> {
    pub blob: &'a Blob,
    pub offset: u64,
    pub on_read: &'a mut dyn FnMut(usize),
}

impl io::Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = slice(self.blob, self.offset, buffer.len())?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.offset += bytes.len() as u64;
        (self.on_read)(bytes.len());
        Ok(bytes.len())
    }
}

/// Reads a blob from an offset on, in chunks.
pub enum Stream {
    Bytes(ByteStream),
    Slices { blob: Blob, offset: u64, chunk: Vec<u8> },
}

impl Stream {
    pub fn open(blob: &Blob, offset: u64) -> io::Result<Stream> {
        let rest = blob.slice_with_f64(offset as f64).map_err(vanished)?;
        let stream = copy_of(blob).is_none().then(|| ByteStream::open(&rest)).flatten();
        Ok(stream.map_or(Stream::Slices { blob: blob.clone(), offset, chunk: Vec::new() }, Stream::Bytes))
    }

    /// Empty at the end.
    pub async fn chunk(&mut self) -> io::Result<&[u8]> {
        match self {
            Stream::Bytes(stream) => stream.chunk().await,
            Stream::Slices { blob, offset, chunk } => {
                *chunk = slice(blob, *offset, CHUNK_BYTES / 4)?;
                *offset += chunk.len() as u64;
                Ok(chunk)
            }
        }
    }
}

/// Reads a blob into one reused buffer, which is three times as fast as slicing it.
pub struct ByteStream {
    reader: ReadableStreamByobReader,
    next: JsFuture,
    chunk: Vec<u8>,
}

impl ByteStream {
    /// `None` in a browser whose blobs have no byte streams.
    fn open(blob: &Blob) -> Option<ByteStream> {
        let (stream, options) = (blob.stream(), ReadableStreamGetReaderOptions::new());
        options.set_mode(ReadableStreamReaderMode::Byob);
        let get_reader: js_sys::Function = browser::get(&stream, "getReader").dyn_into().ok()?;
        let reader: ReadableStreamByobReader = get_reader.call1(&stream, &options).ok()?.unchecked_into();
        let size = (blob.size() as usize).clamp(1, CHUNK_BYTES);
        let next = reader.read_with_array_buffer_view(&Uint8Array::new_with_length(size as u32)).into();
        Some(ByteStream { reader, next, chunk: vec![0; size] })
    }

    /// The browser fetches the next chunk while this one is parsed.
    async fn chunk(&mut self) -> io::Result<&[u8]> {
        let result = (&mut self.next).await.map_err(vanished)?;
        if browser::get(&result, "done").is_truthy() {
            return Ok(&[]);
        }
        let view: Uint8Array = browser::get(&result, "value").unchecked_into();
        let chunk = &mut self.chunk[..view.length() as usize];
        view.copy_to(chunk);
        self.next = self.reader.read_with_array_buffer_view(&Uint8Array::new(&view.buffer())).into();
        Ok(chunk)
    }
}

pub struct Texts(pub Vec<Blob>);

impl Sources for Texts {
    fn slice(&self, source: usize, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        slice(self.0.get(source).ok_or(io::ErrorKind::NotFound)?, offset, length)
    }
}

/// Keeps decoded text in blobs, outside WebAssembly's memory.
#[derive(Default)]
pub struct BlobSpool {
    pub paths: Vec<String>,
    parts: Vec<Array>,
    buffer: Vec<u8>,
}

impl BlobSpool {
    /// Adds a file that is its own text.
    pub fn adopt(&mut self, path: &str, blob: &Blob) {
        self.flush();
        self.paths.push(path.into());
        self.parts.push(Array::of1(blob));
    }

    fn flush(&mut self) {
        if let Some((parts, blob)) =
            self.parts.last().filter(|_| !self.buffer.is_empty()).zip(browser::blob(&self.buffer))
        {
            parts.push(&blob);
        }
        self.buffer.clear();
    }

    pub fn finish(mut self) -> Vec<Blob> {
        self.flush();
        let join = |parts: &Array| {
            if parts.length() == 1 {
                Some(parts.get(0).unchecked_into())
            } else {
                Blob::new_with_blob_sequence(parts).ok()
            }
        };
        self.parts.iter().map_while(join).collect()
    }
}

impl Spool for BlobSpool {
    fn begin(&mut self, path: &str) {
        self.flush();
        self.paths.push(path.into());
        self.parts.push(Array::new());
    }

    fn append(&mut self, text: &[u8]) {
        if self.buffer.len() + text.len() > CHUNK_BYTES {
            self.flush();
        }
        self.buffer.extend_from_slice(text);
    }
}
