//! `2025-03-14 09:15:02 INFO commandwriter/commandwriter.go:128 … {"component": "apiserver", "location": "x.go:1"}`,
//! as vcluster relays its components. It takes the klog header apart, so the record is put together again.

use super::Layer;
use crate::read::json::Object;
use crate::read::stamp::{self, Stamp};
use crate::read::{klog, scan};
use crate::time::Time;

pub fn peel(line: &str) -> Option<Layer<'_>> {
    let (Stamp::Printed { year, month, day, time }, rest) = stamp::date_time(line)? else { return None };
    let (head, rest) = rest.split_at(scan::find(rest, "commandwriter.go:")?);
    let (message, fields) = rest.split_at(rest.rfind("{\"component\"")?);
    let (message, fields) = (message.split_once([' ', '\t'])?.1.trim_ascii(), Object::parse(fields)?);
    // The key comes twice, and the second names the program.
    let source = fields.0.iter().rfind(|field| field.0 == "component")?.1.get().trim_matches('"').to_owned();
    let seen = Time::of_date(year?, month, day)? + time;
    let inner = match fields.string("location") {
        None => message.into(),
        Some(location) if klog::trace_tag(message).is_some() => {
            format!("I{month:02}{day:02} {} 1 {location}] {message}", seen.clock(Default::default(), 6))
        }
        // Warnings are relayed as info, as they are in klog's JSON.
        Some(location) => {
            let verbosity = if head.contains("ERROR") { "" } else { r#","v":0"# };
            let [location, message] = [&*location, message].map(serde_json::Value::from);
            format!(r#"{{"ts":{},"caller":{location},"msg":{message}{verbosity}}}"#, seen.0 / 1_000_000)
        }
    };
    Some(Layer { inner: inner.into(), source: source.into(), time: Some(seen.rfc3339().into()), partial: false })
}
