//! Portions as bytes, to pass between workers. The long columns go in slices, so that no worker holds them twice.

use super::Loader;
use super::pending::{PendingRecord, PendingRequest};
use super::portion::Portion;
use super::shard::Rows;
use serde::{Deserialize, Serialize};

const SLICE_ROWS: usize = 16 << 10;

/// The lengths of a portion's long columns.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Lengths {
    records: usize,
    requests: usize,
}

impl Portion {
    /// Emits all but the long columns, and then each slice of those.
    pub fn encode(mut self, emit: &mut dyn FnMut(&[u8])) -> Option<Lengths> {
        let Rows { records, requests, audit_ids } = self.shard.take_rows();
        let mut buffer = postcard::to_extend(&self, Vec::new()).ok()?;
        emit(&buffer);
        let (mut some_records, mut some_requests, mut some_ids) =
            (records.chunks(SLICE_ROWS), requests.chunks(SLICE_ROWS), audit_ids.chunks(SLICE_ROWS));
        for _ in 0..records.len().max(requests.len()).div_ceil(SLICE_ROWS) {
            let slice: (&[PendingRecord], &[PendingRequest], &[u64]) = (
                some_records.next().unwrap_or_default(),
                some_requests.next().unwrap_or_default(),
                some_ids.next().unwrap_or_default(),
            );
            buffer.clear();
            buffer = postcard::to_extend(&slice, buffer).ok()?;
            emit(&buffer);
        }
        Some(Lengths { records: records.len(), requests: requests.len() })
    }
}

impl Loader {
    /// Sizes the columns once, for all the portions that will be added.
    pub fn reserve(&mut self, portions: &[Lengths]) {
        let requests = portions.iter().map(|lengths| lengths.requests).sum();
        self.merged.records.reserve_exact(portions.iter().map(|lengths| lengths.records).sum());
        self.merged.work.requests.reserve_exact(requests);
        self.merged.work.audit_ids.reserve_exact(requests);
    }

    /// Adds the next portion, from what [`Portion::encode`] emitted.
    pub fn add_encoded(&mut self, mut parts: impl Iterator<Item = Vec<u8>>) -> Option<()> {
        let shard = self.add_totals(postcard::from_bytes(&parts.next()?).ok()?)?;
        let moves = self.merged.append_all_but_rows(shard);
        for part in parts {
            let (records, requests, audit_ids) = postcard::from_bytes(&part).ok()?;
            self.merged.append_rows(Rows { records, requests, audit_ids }, &moves);
        }
        Some(())
    }
}
