//! The address fragments that the page opens, and the saved file that stands in for one that would be too long.

use super::pack::{self, Extent, Sourced, ViewAndRules};
use crate::limits;
use crate::mask::Masker;
use crate::read::selection::SAVED_RUN_SIGNATURE;
use crate::read::text;
use crate::refusal::Refusal;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

/// Format 2 adds producers other than the control plane. A run without them is written as 1.
const VERSION: u32 = 2;
const FIRST_VERSION: u32 = 1;
/// A saved run is this line, then what a link has after `#run=`.
pub const FILE_EXTENSION: &str = "kbrun";
/// More text than this does not fit a link, however well it compresses.
const HOPELESS_BYTES: u64 = 4 << 20;
const PREVIEW_BYTES: usize = 200 << 10;

/// Runs made ready to share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    /// `<version>.<length>.<data>`
    payload: String,
    /// The first run's, masked like the rest.
    pub title: String,
    pub excerpt: bool,
    /// The start of the text that leaves.
    pub preview: String,
    pub text_bytes: usize,
    /// What masking replaced, and with what.
    pub replaced: Vec<(String, String)>,
    /// How many records are read differently without the words that the user hid.
    pub altered: usize,
}

impl Shared {
    /// The whole log if that fits a link, else an excerpt if that does, else as much as a file may hold.
    pub fn new(runs: &[Sourced], setting: &ViewAndRules, mask: bool) -> Result<Shared, Refusal> {
        Shared::with(runs, setting, mask.then(|| Masker::learn(runs)).transpose()?)
    }

    /// The same, with a masker that has learned from the runs, if they are to be masked.
    pub fn with(runs: &[Sourced], setting: &ViewAndRules, mut masker: Option<Masker>) -> Result<Shared, Refusal> {
        let mut streams = runs.iter().flat_map(|(run, _)| run.log.order.iter().map(|id| run.log.stream_of(*id)));
        let version = if streams.all(|stream| stream.producer.is_control_plane()) { FIRST_VERSION } else { VERSION };
        let mut attempt = |extent| {
            let plain = pack::plain(runs, setting, extent, masker.as_mut())?;
            let data = BASE64.encode(pack::compress(&plain));
            Ok(Shared {
                payload: format!("{version}.{}.{data}", data.len()),
                title: runs
                    .first()
                    .map(|(run, _)| {
                        masker.as_mut().map_or(run.log.title.clone(), |masker| masker.title(&run.log.title))
                    })
                    .unwrap_or_default(),
                excerpt: extent == Extent::Excerpt || runs.iter().any(|(run, _)| run.log.summary.excerpt),
                preview: crate::words::cut(&plain, PREVIEW_BYTES).into(),
                text_bytes: plain.len(),
                replaced: masker.as_ref().map(Masker::replaced).unwrap_or_default(),
                altered: masker.as_mut().map_or(0, |masker| std::mem::take(&mut masker.altered)),
            })
        };
        let extents = [Extent::Whole, Extent::Excerpt].map(|extent| (extent, extent.bytes(runs)));
        for (extent, _) in extents.iter().filter(|(_, bytes)| *bytes <= HOPELESS_BYTES) {
            let shared: Shared = attempt(*extent)?;
            if shared.fits_link() {
                return Ok(shared);
            }
        }
        attempt(
            extents
                .iter()
                .find(|(_, bytes)| *bytes < limits::PACKED_TEXT_BYTES / 10 * 9)
                .ok_or(Refusal::RunTooLarge)?
                .0,
        )
    }

    fn fits_link(&self) -> bool {
        self.payload.len() <= limits::LINK_CHARS
    }

    /// `None` if it is too long for a link.
    pub fn address(&self, base: &str) -> Option<String> {
        // Chats drop a final `-` or `_` from a link, so a letter follows the data.
        self.fits_link().then(|| format!("{}#run={}z", base.split('#').next().unwrap_or_default(), self.payload))
    }

    pub fn file(&self) -> String {
        format!("{SAVED_RUN_SIGNATURE}\n{}\n", self.payload)
    }
}

/// The packed runs in a saved file.
pub fn from_file(bytes: &[u8]) -> Result<Vec<u8>, Refusal> {
    decode(text::whole(bytes).trim_start_matches(SAVED_RUN_SIGNATURE))
}

fn decode(payload: &str) -> Result<Vec<u8>, Refusal> {
    // Mail programs fold long lines, and browsers then escape the breaks.
    let payload = ["%20", "%0A", "%0D"]
        .iter()
        .fold(payload.replace(char::is_whitespace, ""), |text, escape| text.replace(escape, ""));
    let mut parts = payload.splitn(3, '.');
    let mut number = || parts.next().and_then(|digits| digits.parse::<usize>().ok());
    let (version, want) = (number().ok_or(Refusal::LinkDamaged)?, number());
    if version > VERSION as usize {
        return Err(Refusal::LinkNewer { version: version.try_into().unwrap_or(u32::MAX) });
    }
    let (want, data) = (want.ok_or(Refusal::LinkDamaged)?, parts.next().unwrap_or_default());
    let data = data.as_bytes().get(..want).ok_or(Refusal::LinkCut { have: data.len(), want })?;
    BASE64.decode(data).map_err(|_| Refusal::LinkDamaged)
}

/// An address that is pasted in as it is may have a `view` parameter of its own.
fn is_payload(text: &str) -> bool {
    text.split_once('.').is_some_and(|(version, _)| version.parse::<u32>().is_ok())
}

#[derive(Debug, PartialEq)]
pub enum Fragment {
    Packed(Vec<u8>),
    /// An address that was written by hand has no setting.
    Hosted {
        url: String,
        setting: Option<Box<ViewAndRules>>,
    },
}

impl Fragment {
    /// `None` for a fragment that is not ours.
    pub fn parse(fragment: &str) -> Result<Option<Fragment>, Refusal> {
        let fragment = fragment.trim_start_matches('#');
        if fragment.len() > limits::OPENED_LINK_CHARS {
            return Err(Refusal::LinkTooLarge);
        }
        if let Some(payload) = fragment.strip_prefix("run=") {
            return decode(payload).map(|packed| Some(Fragment::Packed(packed)));
        }
        let Some(rest) = fragment.strip_prefix("url=") else { return Ok(None) };
        let (url, view) = rest
            .rsplit_once("&view=")
            .filter(|(_, view)| is_payload(view))
            .map_or((rest, None), |(url, view)| (url, Some(view)));
        let setting = view
            .map(|view| serde_json::from_str(&text::lossy(&decode(view)?)).map_err(|_| Refusal::LinkDamaged))
            .transpose()?;
        // An address pasted in as it is keeps its own escapes, which a signature may depend on.
        let url = if url.contains("://") {
            url.into()
        } else {
            percent_encoding::percent_decode_str(url).decode_utf8_lossy().into()
        };
        Ok(Some(Fragment::Hosted { url, setting }))
    }
}

pub fn hosted_address(base: &str, url: &str, setting: &ViewAndRules) -> String {
    let url = percent_encoding::utf8_percent_encode(url, percent_encoding::NON_ALPHANUMERIC);
    let view = BASE64.encode(serde_json::to_string(setting).unwrap_or_default());
    format!("{}#url={url}&view={FIRST_VERSION}.{}.{view}z", base.split('#').next().unwrap_or_default(), view.len())
}

/// Whether an address works only on the machine that it is opened on.
pub fn is_local(address: &str) -> bool {
    let authority = address.split("://").nth(1).and_then(|rest| rest.split(['/', '#', '?']).next()).unwrap_or_default();
    let host = authority.split(':').next().unwrap_or_default();
    address.starts_with("file:")
        || authority.starts_with("[::1]")
        || host == "localhost"
        || host.ends_with(".localhost")
        || host.parse::<std::net::Ipv4Addr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}
