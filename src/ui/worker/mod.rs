//! Work that would freeze the page. Each job gets a fresh worker, which is ended afterwards.
//!
//! A worker keeps nothing, so cancelling is ending it, its memory goes back to the system, and its death loses no run.

mod blobs;
mod client;
mod jobs;
mod loading;
mod team;
mod wire;

pub use client::{Slot, warm_up};
pub use jobs::serve;
pub use wire::Parcel;

use crate::collect::LeftOut;
use crate::collect::portion::Piece;
use crate::collect::transport::Lengths;
use crate::store::link::Shared;
use crate::view::filter::{Filter, Matches};
use serde::{Deserialize, Serialize};

/// A setting travels as JSON, because it is defined by its stored form.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Reads the first list of blobs as one run.
    Load {
        title: String,
        paths: Vec<String>,
        left_out: LeftOut,
    },
    /// Reads some pieces of the first list of blobs.
    Read {
        paths: Vec<String>,
        pieces: Vec<Piece>,
        tells_progress: bool,
    },
    /// Makes one run of the enclosed portions, whose texts are the first list of blobs.
    Merge {
        title: String,
        paths: Vec<String>,
        lengths: Vec<Lengths>,
        left_out: LeftOut,
    },
    /// Reads packed runs from the first blob.
    Unpack,
    Search(Filter),
    /// `title` replaces the first run's. `words` are masked too.
    Share {
        setting: String,
        mask: bool,
        words: String,
        title: String,
    },
    /// Packs the runs whole and unmasked.
    Pack,
    Mask {
        setting: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Progress(f64),
    /// The runs are in the parcel.
    Runs {
        setting: Option<String>,
        /// Of each text of a load.
        paths: Vec<String>,
        wasm_bytes: f64,
    },
    /// It is enclosed, and the parcel has its texts.
    Portion {
        paths: Vec<String>,
        lengths: Lengths,
        wasm_bytes: f64,
    },
    /// The files must be read by one worker.
    NoPortion,
    Matches(Vec<Matches>),
    Shared(Shared),
    Packed(Vec<u8>),
    Refused {
        message: String,
        /// The files cannot be shown alone, but can add to a run.
        may_join: bool,
    },
}
