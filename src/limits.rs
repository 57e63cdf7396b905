//! Bounds on untrusted input. `docs/inputs.md` lists them for users.

const MIB: u64 = 1 << 20;

/// One file, and all text of one load after unpacking.
pub const TEXT_BYTES: u64 = 8192 * MIB;
/// Compressed input may grow this many times, once past `SMALL_UNPACKED_BYTES`. Real logs grow 10 to 50 times.
pub const UNPACK_RATIO: u64 = 400;
pub const SMALL_UNPACKED_BYTES: u64 = 64 * MIB;
/// A zip file is held in memory, because its directory is at its end.
pub const ZIP_BYTES: u64 = 1024 * MIB;
/// `xz -9` needs a quarter of this.
pub const XZ_MEMORY_KIB: u32 = 256 << 10;
/// This much after the end of a tar file is searched for entries that a block of zeros cut off.
pub const TAR_PADDING_BYTES: u64 = 16 * MIB;
/// An export is held in memory, because its rows must be put in order.
pub const EXPORT_BYTES: u64 = 512 * MIB;
pub const ARCHIVE_ENTRIES: usize = 200_000;
/// Archives and compression inside one another.
pub const ARCHIVE_DEPTH: usize = 6;
/// Wrappers around one line.
pub const WRAPPER_DEPTH: usize = 6;
/// Spans inside one another in a trace.
pub const SPAN_DEPTH: usize = 32;
pub const RECORD_BYTES: usize = 4 << 20;
/// Levels and aliases in one YAML object.
pub const YAML_DEPTH: usize = 64;
pub const YAML_ALIASES: usize = 100;
/// Pods and containers that one file interleaves, and texts in one link.
pub const STREAMS: usize = 4096;
/// A name taken from the log: a Service, a user agent, a message.
pub const NAME_BYTES: usize = 1024;
/// Distinct warning messages; the rest share one group.
pub const WARNING_GROUPS: usize = 2000;
/// Links are made up to this length, which chats and trackers still take.
pub const LINK_CHARS: usize = 32_000;
/// Links are opened up to this length, the most that Chromium passes on.
pub const OPENED_LINK_CHARS: usize = 2 << 20;
/// What a link or a saved run may unpack to.
pub const PACKED_TEXT_BYTES: u64 = 256 * MIB;
pub const RUNS: usize = 5;
/// One stored report in a history.
pub const REPORT_BYTES: u64 = 512 * MIB;
/// The runs that a trend looks at, and their distinct phases, components and steps.
pub const NIGHTS: usize = 3000;
pub const TREND_PARTS: usize = 500;
pub const RULES: usize = 500;
pub const PATTERN_BYTES: usize = 16 << 10;
