//! The worker's side of a load: reads all the files or a portion of them, or merges portions.

use super::blobs::{self, BlobSpool};
use super::jobs::{self, Progress, unreadable};
use super::{Reply, team, wire};
use crate::analysis::Run;
use crate::collect::portion::Piece;
use crate::collect::transport::Lengths;
use crate::collect::{LeftOut, Loader};
use crate::read::HEAD_BYTES;
use crate::read::unpack::{Packing, admit};
use crate::refusal::Refusal;
use js_sys::{Array, Uint8Array};
use std::io::BufReader;
use wasm_bindgen::JsCast;
use web_sys::Blob;

pub async fn read(
    paths: &[String],
    files: &[Blob],
    pieces: &[Piece],
    mut progress: Option<Progress>,
) -> Result<(Loader, BlobSpool), Refusal> {
    let bytes = |piece: &Piece| {
        let size = files[piece.file].size();
        piece.range.as_ref().map_or(size, |range| size.min(range.end as f64) - range.start as f64)
    };
    let (total, mut done) = (pieces.iter().map(bytes).sum::<f64>(), 0.0);
    let (mut loader, mut spool) = (Loader::default(), BlobSpool::default());
    let share_read = loader.share_read();
    let mut advance = |bytes: usize| {
        done = total.min(done + bytes as f64);
        share_read.set(done / total);
        progress.iter_mut().for_each(|progress| progress.report(done / total));
    };
    for piece in pieces {
        let (path, file) = (&paths[piece.file], &files[piece.file]);
        let (head, provenance) = (blobs::slice(file, 0, HEAD_BYTES).map_err(unreadable(path))?, team::provenance(path));
        admit(path, &head, file.size() as u64)?;
        let first_byte = match piece.range.clone() {
            Some(range) => loader.begin_range(path, provenance, &head, range),
            None if Packing::of(&head) == Packing::Text(encoding_rs::UTF_8) => {
                loader.begin(path, provenance);
                0
            }
            None => {
                let reader = blobs::Reader { blob: file, offset: 0, on_read: &mut advance };
                let mut reader = BufReader::with_capacity(blobs::CHUNK_BYTES / 4, reader);
                loader.file(path, provenance, &mut reader, &mut spool)?;
                continue;
            }
        };
        if piece.starts_file() {
            spool.adopt(path, file);
        }
        let mut context = piece.range.as_ref().map_or(0, |range| range.start - first_byte) as usize;
        let mut stream = blobs::Stream::open(file, first_byte).map_err(unreadable(path))?;
        while loader.wants_more()
            && let chunk @ [_, ..] = stream.chunk().await.map_err(unreadable(path))?
        {
            advance(chunk.len().saturating_sub(context));
            context = context.saturating_sub(chunk.len());
            loader.push(chunk)?;
        }
    }
    Ok((loader, spool))
}

pub async fn read_portion(
    paths: &[String],
    files: &[Blob],
    pieces: &[Piece],
    progress: Option<Progress>,
) -> Option<()> {
    let (loader, mut spool) = read(paths, files, pieces, progress).await.ok()?;
    let encoded = Array::new();
    let lengths = loader.into_portion()?.encode(&mut |part| _ = encoded.push(&Uint8Array::from(part)))?;
    let reply = Reply::Portion { paths: std::mem::take(&mut spool.paths), lengths, wasm_bytes: jobs::wasm_bytes() };
    jobs::post(wire::enclose(wire::wrap(&reply, &[], &[spool.finish()]), &encoded));
    Some(())
}

/// `encoded` has a list of byte arrays for each portion.
pub fn merge(title: &str, lengths: &[Lengths], encoded: Array, left_out: LeftOut) -> Result<Run, Refusal> {
    let mut loader = Loader::default();
    loader.left_out(left_out);
    loader.reserve(lengths);
    for parts in encoded {
        let parts = Array::from(&parts).into_iter().map(|part| part.unchecked_into::<Uint8Array>().to_vec());
        loader.add_encoded(parts).ok_or_else(|| Refusal::TooLarge { name: title.into() })?;
    }
    Ok(Run::new(loader.finish(title)?))
}
