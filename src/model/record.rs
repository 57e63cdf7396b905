//! One log call: when it was made, and where to read it again.

use crate::time::Time;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// An index into [`super::Log::records`].
pub type RecordId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

impl Level {
    pub const ALL: [Level; 4] = [Level::Info, Level::Warning, Level::Error, Level::Fatal];

    pub fn label(self) -> &'static str {
        ["info", "warning", "error", "fatal"][self as usize]
    }
}

/// Kept to 24 bytes: there is one for every record of a gigabyte log.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    pub time: Time,
    offset_low: u32,
    offset_high: u8,
    level: u8,
    /// An index into [`super::Log::streams`].
    pub stream: u16,
    /// Its length in the source, wrappers included.
    pub length: u32,
    message: u16,
    /// Scratch space for the collector.
    pub flags: u16,
}

impl Record {
    pub fn new(time: Time, level: Level, stream: u16, bytes: std::ops::Range<u64>) -> Record {
        Record {
            time,
            offset_low: bytes.start as u32,
            offset_high: (bytes.start >> 32) as u8,
            level: level as u8,
            stream,
            length: (bytes.end - bytes.start) as u32,
            message: 0,
            flags: 0,
        }
    }

    /// Where it starts in its source's decoded text.
    pub fn offset(&self) -> u64 {
        u64::from(self.offset_high) << 32 | u64::from(self.offset_low)
    }

    pub fn level(&self) -> Level {
        Level::ALL[usize::from(self.level & 3)]
    }

    /// For a warning or worse, its index in [`super::Log::messages`].
    pub fn message(&self) -> Option<usize> {
        self.message.checked_sub(1).map(usize::from)
    }

    pub fn set_message(&mut self, index: usize) {
        self.message = index as u16 + 1;
    }
}
