//! Strips what tools put around a line. To read a new format, add a file here and a row to [`WRAPPERS`].

mod cri;
mod docker;
pub mod exported;
mod journal;
mod logfmt;
mod prefix;
mod stern;
mod terminal;
mod vcluster;

pub use terminal::plain;

use std::borrow::Cow;

/// One wrapper, taken off one line.
#[derive(Default)]
pub struct Layer<'a> {
    pub inner: Cow<'a, str>,
    /// Names the pod, host or unit, so that interleaved streams are kept apart.
    pub source: Cow<'a, str>,
    /// When the wrapper saw the line: RFC 3339, or a count since the epoch.
    pub time: Option<Cow<'a, str>>,
    /// The line goes on in the next one of its source.
    pub partial: bool,
}

pub struct Wrapper {
    /// Shown to the user as what was recognised.
    pub name: &'static str,
    pub peel: fn(&str) -> Option<Layer<'_>>,
}

/// Tried in order, again and again, until a line starts with a record.
pub const WRAPPERS: &[Wrapper] = &[
    Wrapper { name: "CRI container log", peel: cri::peel },
    // The export has been named already.
    Wrapper { name: "", peel: exported::peel },
    Wrapper { name: "Docker json-file", peel: docker::peel },
    Wrapper { name: "journalctl JSON", peel: journal::peel },
    Wrapper { name: "stern JSON", peel: stern::peel },
    Wrapper { name: "k0s supervisor lines", peel: logfmt::peel },
    Wrapper { name: "vcluster's relayed lines", peel: vcluster::peel },
    Wrapper { name: "a prefix on each line", peel: prefix::peel },
];

pub use prefix::peel_like;
