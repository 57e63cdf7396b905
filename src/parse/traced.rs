//! What a trace stands for: a served request, one piece of one, or neither.

use super::attribution::{self, Part};
use super::trace::{self, Trace};
use super::{DateHint, Meaning, Served, Uncharted, audit_hash};
use crate::model::{Interner, Name, Request};
use crate::read::stamp::Stamp;
use crate::read::{Entry, scan};
use crate::time::{Span, Time};
use memchr::memmem::Finder;
use std::sync::LazyLock;

const HANDLERS: [&str; 6] = ["Get", "List", "Create", "Update", "Patch", "Delete"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    Read,
    Write,
    Webhook,
    Serialise,
}

pub struct Block {
    pub kind: BlockKind,
    /// Its times, in the shape of a request. `resource` holds the Go type that a write stores.
    pub timing: Request,
    pub audit_id: u64,
    /// It has the field for an audit id, so an empty one proves that no request caused it.
    pub names_request: bool,
}

pub fn meaning(entry: &Entry, names: &mut Interner, date: &mut Option<DateHint>) -> Meaning {
    let Some(trace) = Trace::parse(&entry.message) else { return Meaning::Uncharted(Uncharted::Damaged) };
    *date = trace.date;
    if let Some(served) = served(&trace) {
        let Some(mut timed) = served.timed(names) else { return Meaning::Uncharted(Uncharted::Stream) };
        fill(&mut timed.request, &trace, entry.stamp, names);
        return Meaning::Request(timed);
    }
    let kind = match trace.name {
        name if attribution::is_webhook_span(name) => BlockKind::Webhook,
        name if attribution::is_etcd_read_span(name) || name.starts_with("cacher") => BlockKind::Read,
        name if name.contains(" etcd3") => BlockKind::Write,
        "SerializeObject" => BlockKind::Serialise,
        _ => return Meaning::Uncharted(Uncharted::OtherTrace),
    };
    let mut timing = Request::default();
    timing.duration = trace.total;
    fill(&mut timing, &trace, entry.stamp, names);
    let stored_type = trace::field(trace.fields, "type").unwrap_or(trace.name).rsplit_once('.');
    timing.resource = stored_type.map_or(Name::NONE, |(_, kind)| names.intern(kind));
    let audit_id = trace::field(trace.fields, "audit-id");
    Meaning::Block(Block {
        kind,
        timing,
        audit_id: audit_hash(audit_id.unwrap_or("")),
        names_request: audit_id.is_some(),
    })
}

/// How long before its record a trace started. The record is printed a little after the trace ends.
pub fn lead(trace: &Trace, stamp: Stamp) -> Span {
    let printed = match stamp {
        Stamp::Printed { time, .. } => time,
        Stamp::Exact(exact) => exact.time - Time(0),
    };
    // Every zone is a multiple of 15 minutes from UTC, so this holds whichever of them each clock is in.
    let lag = (printed - trace.started - trace.total).beyond_multiple_of(Span::secs(900));
    trace.total + if lag >= Span::millis(-3) && lag < Span::secs(60) { lag } else { Span::ZERO }
}

fn fill(request: &mut Request, trace: &Trace, stamp: Stamp, names: &mut Interner) {
    request.start = Time(0) - lead(trace, stamp);
    request.trace_id = trace.id;
    request.mark(Request::TRACED);
    let (stretches, webhook) = attribution::explained(trace);
    if !stretches.is_empty() {
        let totals = attribution::totals(&stretches, trace.total);
        request.explain(totals[Part::Etcd as usize], totals[Part::Webhook as usize], totals[Part::Writing as usize]);
        request.webhook = names.intern(webhook);
    }
    if let Some(error) = failure(trace) {
        request.mark(Request::FAILED);
        request.detail = names.intern(error);
    }
}

/// The error of a failed write. 1.25 ends every write with `finished`, and tells failure by `err` alone.
fn failure<'a>(trace: &Trace<'a>) -> Option<&'a str> {
    let mut writes = trace
        .items
        .iter()
        .rev()
        .filter(|item| item.name.starts_with("Write to database call f") || item.name.starts_with("Txn call f"));
    writes.find_map(|item| Some(item.fields.split_once("err:")?.1).filter(|error| *error != "<nil>"))
}

fn served<'a>(trace: &Trace<'a>) -> Option<Served<'a>> {
    static KEYS: LazyLock<[Finder; 4]> =
        LazyLock::new(|| [",audit-id:", ",url:", ",user-agent:", ",client:"].map(Finder::new));
    let [audit_key, url_key, agent_key, client_key] = &*KEYS;
    let split = |text: &'a str, key: &Finder| {
        key.find(text.as_bytes()).map(|at| (&text[..at], &text[at + key.needle().len()..]))
    };
    let up_to_comma = |text: &'a str| scan::split_before(text, b',').0;

    // Up to 1.15 the URL is part of the name.
    let (handler, url) = scan::split_before(trace.name, b' ');
    let url = url.trim_ascii_start();
    if !HANDLERS.contains(&handler) || !(url.is_empty() || url.starts_with('/')) {
        return None;
    }
    let mut served = Served { verb: handler, url, user_agent: "", audit_id: "", duration: trace.total };
    if let Some(fields) = trace.fields.strip_prefix("url:") {
        let rest;
        (served.url, rest) = split(fields, agent_key).unwrap_or((fields, ""));
        served.user_agent = split(rest, client_key).map_or(rest, |parts| parts.0);
        if let Some((user_agent, id)) = split(served.user_agent, audit_key) {
            (served.user_agent, served.audit_id) = (user_agent, id);
        }
    } else if let Some((before, rest)) = split(trace.fields, url_key) {
        served.audit_id = split(before, audit_key).map_or("", |parts| up_to_comma(parts.1));
        let (url, rest) = split(rest, agent_key).unwrap_or((up_to_comma(rest), ""));
        let last = memchr::memrchr(b',', rest.as_bytes())
            .and_then(|at| Some((&rest[..at], rest[at..].strip_prefix(",verb:")?)));
        (served.user_agent, served.verb) = last.unwrap_or((rest, handler));
        served.url = url;
    }
    Some(served)
}
