//! The lines of etcd's own log that bear on a slow apiserver.

use super::{Author, Observer, apiserver, cause};
use crate::limits;
use crate::model::{EtcdEvent, Fact, Level, Producer, Subject};
use crate::read::{Entry, Syntax, scan};

/// By a phrase of the message, in the JSON and the older plain wording; then what precedes and follows its duration.
const EVENTS: &[(&str, EtcdEvent, &str, char)] = &[
    ("\"apply request took too long\"", EtcdEvent::SlowApply, " took=\"", '"'),
    (") to execute", EtcdEvent::SlowApply, " took too long (", ')'),
    ("\"slow fdatasync\"", EtcdEvent::SlowSync, " took=\"", '"'),
    ("sync duration of ", EtcdEvent::SlowSync, "sync duration of ", ','),
    (" step_count=", EtcdEvent::SlowTrace, " duration=\"", '"'),
    ("\"request stats\"", EtcdEvent::SlowRequest, " time spent=\"", '"'),
    ("ReadIndex response took too long", EtcdEvent::SlowReadIndex, " retry-timeout=\"", '"'),
    ("heartbeat on time; took too long", EtcdEvent::LateHeartbeat, " exceeded-duration=\"", '"'),
    ("heartbeat on time (exceeded", EtcdEvent::LateHeartbeat, " timeout for ", ','),
    (" elected leader ", EtcdEvent::Election, "", ' '),
    (" changed leader from ", EtcdEvent::Election, "", ' '),
    (" lost leader ", EtcdEvent::Election, "", ' '),
    ("\"starting an etcd server\"", EtcdEvent::Start, "", ' '),
    ("etcd Version: ", EtcdEvent::Start, "", ' '),
];

const PACKAGES: [&str; 9] = ["etcdserver", "etcdmain", "embed", "mvcc", "raft", "wal", "traceutil", "v3rpc", "txn"];

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    if !matches!(entry.syntax, Syntax::Zap | Syntax::Capnslog) || apiserver::is_etcd_client(entry) {
        return None;
    }
    if entry.level == Level::Fatal {
        let reason = apiserver::warning::wording(entry.message.lines().next().unwrap_or_default());
        let reason = observer.names.intern(&cause::abridged(&reason, limits::NAME_BYTES));
        observer.see(Subject::Writer, Fact::EtcdExit(reason));
    } else if let Some(fact) = fact(&entry.message) {
        observer.see(Subject::Writer, fact);
    }
    // Many programs print etcd's JSON syntax, so only its own packages prove that a log is etcd's.
    let is_etcd = PACKAGES.contains(&entry.caller.split(['/', '\\']).next().unwrap_or_default());
    Some(if is_etcd { Author::Is(Producer::Etcd) } else { Author::Anyone })
}

fn fact(message: &str) -> Option<Fact> {
    let (_, event, before, after) = EVENTS.iter().find(|row| scan::has(message, row.0))?;
    let took = scan::between(message, before, *after).filter(|_| !before.is_empty()).and_then(scan::go_duration);
    Some(Fact::Etcd { event: *event, took: took.unwrap_or_default().abs() })
}
