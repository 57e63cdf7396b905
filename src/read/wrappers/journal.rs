//! `journalctl -o json`.

use super::Layer;
use crate::read::json::Object;

pub fn peel(line: &str) -> Option<Layer<'_>> {
    let object = Object::wrapper(line, "\"MESSAGE\"")?;
    // A message with control characters is an array of bytes.
    let inner = object.string("MESSAGE").or_else(|| {
        let bytes: Vec<u8> = serde_json::from_str(object.raw("MESSAGE")?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned().into())
    })?;
    let source = ["_HOSTNAME", "SYSLOG_IDENTIFIER"].map(|key| object.string(key).unwrap_or_default()).join(" ");
    Some(Layer { inner, source: source.into(), time: object.string("__REALTIME_TIMESTAMP"), partial: false })
}
