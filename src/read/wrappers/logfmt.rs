//! `time="…" level=info msg="…" component=kube-apiserver stream=stderr`, as k0s relays its components.

use super::Layer;
use crate::read::scan;

/// k0s cuts a line into chunks of this size.
const CHUNK_BYTES: usize = 16 << 10;

pub fn peel(line: &str) -> Option<Layer<'_>> {
    let component = scan::value(Some(line).filter(|line| line.starts_with("time=\""))?, "component")?;
    let inner = scan::unescape(scan::value(line, "msg")?);
    // A full chunk may fall short by a character that would not fit.
    let partial = scan::value(line, "chunk").is_some() && inner.len() > CHUNK_BYTES - 4;
    Some(Layer { inner, source: component.into(), time: scan::value(line, "time").map(Into::into), partial })
}
