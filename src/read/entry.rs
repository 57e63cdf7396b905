//! A record split into time, level and message, whichever syntax it was printed in.

use super::json::Object;
use super::stamp::{self, Stamp};
use super::{klog, scan};
use crate::model::Level;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Klog,
    /// `--logging-format=json`.
    KlogJson,
    /// The JSON of etcd and of its client library.
    Zap,
    /// The plain text of etcd up to 3.4.
    Capnslog,
    Audit,
}

pub struct Entry<'a> {
    pub syntax: Syntax,
    pub stamp: Stamp,
    pub level: Level,
    /// The source file without its line. For etcd, it starts with the package.
    pub caller: &'a str,
    /// JSON is reworded as klog text would print it, so that one table of messages serves both.
    pub message: Cow<'a, str>,
}

impl<'a> Entry<'a> {
    pub fn parse(text: &'a str) -> Option<Entry<'a>> {
        if let Some(header) = klog::header(text.as_bytes()) {
            let message = text[header.length..].trim_ascii().into();
            let (level, stamp) = (header.level, header.stamp);
            return Some(Entry { syntax: Syntax::Klog, stamp, level, caller: &text[header.caller], message });
        }
        if text.starts_with('{') { json(text) } else { capnslog(text) }
    }
}

/// Whether a line that is free of wrappers starts a record.
pub fn starts_record(line: &str) -> bool {
    klog::header(line.as_bytes()).is_some() || line.starts_with("{\"") || capnslog(line).is_some()
}

/// Whether text starts in a way that the middle of a line hardly does.
pub fn starts_line(text: &str) -> bool {
    klog::header(text.as_bytes()).is_some()
        || klog::trace_tag(text).is_some()
        || text.starts_with("{\"level\":")
        || text.starts_with("{\"ts\":")
}

fn json(text: &str) -> Option<Entry<'_>> {
    let object = Object::parse(text)?;
    if object.raw("auditID").is_some() {
        let stamp = Stamp::Exact(stamp::rfc3339(&object.string("stageTimestamp")?)?);
        return Some(Entry { syntax: Syntax::Audit, stamp, level: Level::Info, caller: "", message: text.into() });
    }
    let exact = match object.string("ts") {
        Some(text) => stamp::rfc3339(&text),
        None => stamp::epoch(object.raw("ts")?),
    };
    let (syntax, level) = match object.string("level").as_deref() {
        Some("warn") => (Syntax::Zap, Level::Warning),
        Some("error") => (Syntax::Zap, Level::Error),
        Some("fatal" | "panic") => (Syntax::Zap, Level::Fatal),
        Some(_) => (Syntax::Zap, Level::Info),
        None if object.raw("v").is_none() => (Syntax::KlogJson, Level::Error),
        None => (Syntax::KlogJson, Level::Info),
    };
    let caller = object.raw("caller").and_then(scan::quoted).map_or("", |(caller, _)| caller);
    let path = caller.split(':').next().unwrap_or_default();
    let file = if syntax == Syntax::Zap { path } else { path.rsplit('/').next().unwrap_or_default() };
    let mut pairs =
        object.0.iter().filter(|field| !["ts", "level", "caller", "msg", "v"].contains(&field.0)).peekable();
    let message = match pairs.peek() {
        None => object.string("msg")?.trim_ascii().to_owned(),
        Some(_) => pairs.fold(object.raw("msg")?.to_owned(), |text, (key, value)| text + " " + key + "=" + value.get()),
    };
    Some(Entry { syntax, stamp: Stamp::Exact(exact?), level, caller: file, message: message.into() })
}

/// `2021-05-26 01:55:59.508314 W | etcdserver: …`, or `raft2021/05/26 01:55:28 INFO: …`.
fn capnslog(text: &str) -> Option<Entry<'_>> {
    let entry = |stamp, level, caller, message: Cow<'static, str>| Entry {
        syntax: Syntax::Capnslog,
        stamp,
        level,
        caller,
        message,
    };
    if let Some(text) = text.strip_prefix("raft") {
        let (stamp, rest) = stamp::date_time(text)?;
        return Some(entry(stamp, Level::Info, "raft", rest.split_once(": ")?.1.to_owned().into()));
    }
    let (stamp, rest) = stamp::date_time(text)?;
    let level = match rest.get(..5)? {
        " I | " | " N | " | " D | " => Level::Info,
        " W | " => Level::Warning,
        " E | " => Level::Error,
        " C | " => Level::Fatal,
        _ => return None,
    };
    let (package, message) = rest[5..].split_once(": ")?;
    Some(entry(stamp, level, package, message.to_owned().into()))
}
