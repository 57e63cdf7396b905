//! What a trace stands for: a served request, one piece of one, or neither.

use super::attribution::{self, Part};
use super::served::{Served, audit_hash};
use super::trace::{self, Trace};
use crate::limits;
use crate::model::{Call, Interner, Name, RequestFlags};
use crate::parse::{Block, BlockKind, DateHint, Timed, Uncharted, Work, cause};
use crate::read::stamp::Stamp;
use crate::read::{Entry, scan};
use crate::time::Span;
use memchr::memmem::Finder;
use std::sync::LazyLock;

const HANDLERS: [&str; 6] = ["Get", "List", "Create", "Update", "Patch", "Delete"];

pub fn work(entry: &Entry, names: &mut Interner, date: &mut Option<DateHint>) -> Work {
    let Some(trace) = Trace::parse(&entry.message) else { return Work::Uncharted(Uncharted::Damaged) };
    *date = trace.date;
    if let Some(served) = served(&trace) {
        let Some(mut timed) = served.timed(names) else { return Work::Uncharted(Uncharted::Stream) };
        fill(&mut timed, &trace, entry.stamp, names);
        return Work::Request(timed);
    }
    let kind = match trace.name {
        "Call conversion webhook" => BlockKind::Conversion,
        name if attribution::is_webhook_span(name) => BlockKind::Webhook,
        name if attribution::is_etcd_read_span(name) || name.starts_with("cacher") => BlockKind::Read,
        name if name.contains(" etcd3") => BlockKind::Write,
        "SerializeObject" => BlockKind::Serialise,
        _ => return Work::Uncharted(Uncharted::OtherTrace),
    };
    let audit_id = trace::field(trace.fields, "audit-id");
    let mut timed = Timed { call: Call::default(), lead: Span::ZERO, audit_id: audit_hash(audit_id.unwrap_or("")) };
    timed.call.duration = trace.total;
    fill(&mut timed, &trace, entry.stamp, names);
    let stored_type = trace::field(trace.fields, "type").unwrap_or(trace.name).rsplit_once('.');
    timed.call.resource = stored_type.map_or(Name::NONE, |(_, kind)| names.intern(kind));
    if let Some(definition) = trace::field(trace.fields, "custom-resource-definition") {
        timed.call.resource = names.intern(scan::split_before(definition, b'.').0);
    }
    let key = trace::field(trace.fields, "key").or(trace::field(trace.fields, "type"));
    timed.call.detail = names.intern(key.unwrap_or(trace.name.split_once(": ").map_or("", |parts| parts.1)));
    Work::Block(Block { kind, timed, names_request: audit_id.is_some() })
}

/// How long before its record a trace started. The record is printed a little after the trace ends.
pub fn lead(trace: &Trace, stamp: Stamp) -> Span {
    let printed = match stamp {
        Stamp::Printed { time, .. } => time,
        Stamp::Exact(exact) => Span(exact.time.0 % Span::DAY.0),
        Stamp::Absent => return trace.total,
    };
    // Every zone is a multiple of 15 minutes from UTC, so this holds whichever of them each clock is in.
    let lag = (printed - trace.started - trace.total).beyond_multiple_of(Span::secs(900));
    trace.total + if lag >= Span::millis(-3) && lag < Span::secs(60) { lag } else { Span::ZERO }
}

fn fill(timed: &mut Timed, trace: &Trace, stamp: Stamp, names: &mut Interner) {
    timed.lead = lead(trace, stamp);
    let request = &mut timed.call;
    request.trace_id = trace.id;
    request.mark(RequestFlags::TRACED);
    let (stretches, webhook) = attribution::explained(trace);
    if !stretches.is_empty() {
        let totals = attribution::totals(&stretches, trace.total);
        request.explain(totals[Part::Etcd as usize], totals[Part::Webhook as usize], totals[Part::Writing as usize]);
        request.explain_inside(totals[Part::Encryption as usize], totals[Part::WatchCache as usize]);
        request.webhook = names.intern(&webhook);
    }
    if trace.is_cut {
        request.mark(RequestFlags::CUT);
    }
    if let Some(error) = failure(trace) {
        request.mark(RequestFlags::FAILED);
        request.detail = names.intern(&cause::abridged(error, limits::NAME_BYTES));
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
