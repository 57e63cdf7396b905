//! The apiserver messages that mark its life cycle and what gets installed. A new wording is one more row.

use super::exits::{self, fatal};
use super::{health, warning};
use crate::model::{Fact, Interner, Level, Policy};
use crate::read::{Entry, Syntax, scan};
use itertools::Itertools;

/// Reads what follows the wording.
type Read = fn(&str, &mut Interner) -> Option<Fact>;

/// By how the message starts. A structured message starts with its quote.
const MARKERS: &[(&str, Read)] = &[
    ("FLAG: --", |_, _| Some(Fact::Flags)),
    ("external host was not specified, using ", |rest, names| Some(Fact::ExternalHost(names.intern(word(rest))))),
    ("Version: ", |rest, names| rest.starts_with('v').then(|| Fact::Version(names.intern(word(rest))))),
    ("Loaded ", |rest, _| rest.contains(" mutating admission controller(s)").then_some(Fact::AdmissionLoaded)),
    ("Using reconciler: ", |_, _| Some(Fact::Reconciler)),
    ("Serving securely on ", |rest, _| Some(Fact::Serving { port: port(rest) })),
    ("Waiting for caches to sync for ", |rest, names| Some(Fact::CacheWait(names.intern(cache(rest))))),
    ("Caches are synced for ", |rest, names| Some(Fact::CacheSynced(names.intern(cache(rest))))),
    ("\"Waiting for caches to sync\"", |rest, names| Some(Fact::CacheWait(names.intern(controller(rest))))),
    ("\"Caches are synced\"", |rest, names| Some(Fact::CacheSynced(names.intern(controller(rest))))),
    ("Caches are synced", |rest, names| rest.is_empty().then(|| Fact::CacheSynced(names.intern("")))),
    ("created PriorityClass system-", |_, _| Some(Fact::NewCluster)),
    ("Resetting endpoints for master service ", |_, _| Some(Fact::EndpointsReset)),
    ("Shutting down kubernetes service endpoint reconciler", |_, _| Some(Fact::ShuttingDown)),
    ("Stopped listening on ", |rest, _| is_apiserver_port(port(rest)).then_some(Fact::ShuttingDown)),
    ("\"command failed\"", |rest, names| Some(fatal(&command_error(rest)?, names))),
    ("PostStartHook \"", |rest, names| {
        rest.contains(" failed: ").then(|| fatal(&format!("PostStartHook \"{rest}"), names))
    }),
    ("Adding GroupVersion ", group),
    ("\"allocated clusterIPs\"", service),
    ("quota admission added evaluator for: ", |rest, names| Some(Fact::FirstUse(names.intern(word(rest))))),
    ("Failed calling webhook, failing open ", |rest, names| webhook(rest, Policy::Open, names)),
    ("Failed calling webhook, failing closed ", |rest, names| webhook(rest, Policy::Closed, names)),
];

pub const TUNNEL_DOWN: &str = "the apiserver's tunnel to pods was down";

/// Why a webhook call failed, by a phrase of its error.
const WEBHOOK_CAUSES: &[(&str, &str)] = &[
    // The supervisors of RKE2 and k3s, and Konnectivity, carry the apiserver's calls to pods.
    ("dial tcp 127.0.0.1:9345", TUNNEL_DOWN),
    ("dial tcp 127.0.0.1:6443", TUNNEL_DOWN),
    ("No agent available", TUNNEL_DOWN),
    ("connection refused", "connection refused"),
    ("no endpoints available", "no endpoints"),
    ("\" not found", "service not found"),
    ("deadline exceeded", "timeout"),
    ("Timeout exceeded", "timeout"),
    ("i/o timeout", "timeout"),
    ("x509:", "certificate error"),
    ("tls:", "TLS error"),
    ("no route to host", "no route to host"),
    ("no such host", "name not resolved"),
    ("connection reset", "connection reset"),
    ("context canceled", "cancelled"),
    ("EOF", "connection closed"),
];

pub fn fact(entry: &Entry, names: &mut Interner) -> Option<Fact> {
    let message = entry.message.as_ref();
    if exits::is_fatal(entry) {
        return Some(fatal(message, names));
    }
    if entry.caller == "healthz.go" {
        return health::fact(message, names);
    }
    let mut candidates = MARKERS.iter().filter(|(wording, _)| wording.as_bytes().first() == message.as_bytes().first());
    let marked = candidates.find_map(|(wording, read)| read(message.strip_prefix(wording)?, names));
    // JSON logs do not tell warnings from info.
    let may_warn = entry.level > Level::Info || entry.syntax == Syntax::KlogJson;
    marked.or_else(|| may_warn.then(|| warning::trouble(message).map(Fact::Trouble))?)
}

/// In a process that holds several components, the others listen on these.
pub fn is_apiserver_port(port: u16) -> bool {
    !(10248..=10260).contains(&port)
}

fn word(text: &str) -> &str {
    text.split_ascii_whitespace().next().unwrap_or_default()
}

fn port(address: &str) -> u16 {
    word(address).rsplit(':').next().and_then(|port| port.parse().ok()).unwrap_or(0)
}

fn cache(name: &str) -> &str {
    let name = name.lines().next().unwrap_or_default();
    name.strip_suffix(" controller").unwrap_or(name)
}

fn controller(pairs: &str) -> &str {
    scan::value(pairs, "controller").unwrap_or_default()
}

/// On one line, however many it was printed on.
fn command_error(pairs: &str) -> Option<String> {
    Some(warning::error_value(pairs)?.split_ascii_whitespace().join(" "))
}

/// `<group> <version> to ResourceManager`, where the core group's name is empty.
fn group(rest: &str, names: &mut Interner) -> Option<Fact> {
    let mut words = rest[..scan::find(rest, " to ResourceManager")?].split_ascii_whitespace();
    let first = words.next()?;
    Some(Fact::Group(names.intern(if words.next().is_some() { first } else { "" })))
}

/// `service="namespace/name"`; JSON logs have an object instead.
fn service(rest: &str, names: &mut Interner) -> Option<Fact> {
    // A quote is left only where the line was cut inside the name.
    let value = scan::value(rest, "service").filter(|value| !value.starts_with('"'))?;
    let part = |key| scan::between(value, key, '"');
    Some(Fact::Service(match value.starts_with('{') {
        true => names.intern(&format!("{}/{}", part("\"namespace\":\"")?, part("\"name\":\"")?)),
        false => names.intern(value),
    }))
}

fn webhook(rest: &str, policy: Policy, names: &mut Interner) -> Option<Fact> {
    let (name, error) = rest.split_once(':')?;
    let cause = WEBHOOK_CAUSES.iter().find(|row| error.contains(row.0)).map_or("other error", |row| row.1);
    Some(Fact::WebhookFailure { webhook: names.intern(name), policy, cause: names.intern(cause) })
}
