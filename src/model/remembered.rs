//! What a link or a saved run knows of its texts, and they do not show themselves.

use super::{Note, Producer};
use crate::time::{Span, Time};
use serde::{Deserialize, Serialize};

/// What is already known about a text, because it was cut out of a run that had been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredOrigin {
    pub server: String,
    /// The year of its first record.
    pub year: i16,
    pub utc_offset_s: i64,
    /// Format 1 has none, because the syntax tells its three producers apart.
    #[serde(default)]
    pub producer: Option<Producer>,
    #[serde(default)]
    pub machine: String,
    #[serde(default)]
    pub is_container: bool,
    #[serde(default)]
    pub clock_shift: Option<Span>,
}

impl StoredOrigin {
    pub fn utc_offset(&self) -> Span {
        Span::secs(self.utc_offset_s.clamp(-86_400, 86_400))
    }
}

/// Kept for when the texts are read again, with more files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remembered {
    /// One for each of the first texts.
    pub origins: Vec<StoredOrigin>,
    pub doubts: Vec<Note>,
    pub holes: Vec<(Time, Time)>,
}
