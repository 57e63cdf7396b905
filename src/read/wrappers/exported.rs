//! `exported|2025-03-14T09:15:02.400Z|kube-apiserver-a|…`, as the rows of a log store's export are rewritten.

use super::Layer;
use crate::time::Time;

const MARK: &str = "exported|";

/// Appends each of `lines` to `text`.
pub fn wrap(time: Option<Time>, stream: &str, lines: &str, text: &mut String) {
    let (time, stream) = (time.map(Time::rfc3339).unwrap_or_default(), stream.replace(['|', '\n'], "_"));
    for line in lines.lines() {
        text.extend([MARK, &time, "|", &stream, "|", line, "\n"]);
    }
}

pub fn peel(line: &str) -> Option<Layer<'_>> {
    let (time, rest) = line.strip_prefix(MARK)?.split_once('|')?;
    let (source, inner) = rest.split_once('|')?;
    let time = (!time.is_empty()).then(|| time.into());
    Some(Layer { inner: inner.into(), source: source.into(), time, partial: false })
}
