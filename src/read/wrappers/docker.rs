//! `{"log":"…\n","stream":"stderr","time":"…"}`, as Docker's json-file driver stores a container's output.

use super::Layer;
use crate::read::json::Object;

pub fn peel(line: &str) -> Option<Layer<'_>> {
    let object = Object::wrapper(line, "\"log\"")?;
    let inner = object.string("log")?;
    // Log shippers add fields and drop the newline, so there its absence means nothing.
    let is_dockers = object.raw("stream").is_some() && object.0.len() <= 4;
    let partial = object.string("logtag").map_or(is_dockers && !inner.ends_with('\n'), |tag| tag == "P");
    Some(Layer { partial, inner, time: object.string("time"), ..Layer::default() })
}
