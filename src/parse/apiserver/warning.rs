//! Warnings and errors: which are the same message, which are harmless, and which show slowness.

use crate::model::Trouble;
use crate::read::{Entry, Syntax, scan};
use std::borrow::Cow;

const SPARE_CONNECTION: &str = "gRPC drops a spare connection to etcd that it no longer needs.";
const WATCHERS_END: &str = "Terminating all watchers from cacher";

/// A phrase of the message, and why it needs no attention.
const HARMLESS: &[(&str, &str)] = &[
    ("because it has no resources", "An API version that is switched off. Every start prints these."),
    (
        "Resetting endpoints for master service",
        "The apiserver publishes its address at a start, a stop or a change of peers.",
    ),
    ("Unable to remove old endpoints from kubernetes service", "At a start there may be no old address to remove."),
    ("no master IPs were listed in storage", "The last apiserver leaves its address in place when it stops."),
    (
        "will retry\" err=\"namespaces \\\"kube-system\\\" not found",
        "The apiserver asks for its lease before kube-system exists, and retries.",
    ),
    (
        "token-tracking\\\", err: namespaces \\\"kube-system\\\" not found",
        "Written before kube-system exists, and retried.",
    ),
    ("unable to encode watch object", "A client closed its watch while an event was being sent."),
    ("operation was canceled", SPARE_CONNECTION),
    ("authentication handshake failed: context canceled", SPARE_CONNECTION),
    ("use of closed network connection", "The apiserver had itself closed the connection."),
    ("required revision has been compacted", "A watch fell behind etcd's routine compaction, and starts again."),
    (WATCHERS_END, "A CRD changed, so its watches start again."),
    ("has been deprecated", "A notice of a future removal."),
    (" is deprecated", "A notice of a future removal."),
    ("calling componentGlobalsRegistry.AddFlags more than once", "Several components share one process."),
    (
        "Found stale data, removed previous endpoints on kubernetes service",
        "The previous process left its address behind.",
    ),
    ("the object has been modified; please apply your changes", "Two writers raced, and the loser tries again."),
    ("Error removing old endpoints from kubernetes service", "At a start there may be no old address to remove."),
    ("alpha api enabled with emulated version", "Printed for each alpha API when the version has a vendor suffix."),
];

/// Those of the harmless messages that belong to a start, a stop or a race, and so should not keep coming.
const PASSING: [&str; 5] = [
    "Resetting endpoints for master service",
    "old endpoints from kubernetes service",
    "no master IPs were listed in storage",
    "\"kube-system\" not found",
    "the object has been modified",
];

/// Every phrase of a row must be in the message. The first row that matches counts.
const TROUBLES: &[(&[&str], Trouble)] = &[
    (&["addrConn.createTransport failed to connect"], Trouble::EtcdUnreachable),
    (&["retrying of unary invoker failed", "connection refused"], Trouble::EtcdUnreachable),
    (&["retrying of unary invoker failed", "code = DeadlineExceeded"], Trouble::StorageError),
    (&["retrying of unary invoker failed", "code = Unavailable"], Trouble::StorageError),
    (&["etcdserver: request timed out"], Trouble::StorageError),
    (&["etcdserver: leader changed"], Trouble::StorageError),
    (&["etcdserver: no leader"], Trouble::StorageError),
    (&["etcdserver: too many requests"], Trouble::StorageError),
    (&["database space exceeded"], Trouble::StorageError),
    // One timeout prints up to five lines. This one is printed exactly once.
    (&["ost-timeout activity", "result"], Trouble::Timeout),
];

/// gRPC also dials KMS plugins, tunnels, trace collectors and, in a shared process, container runtimes.
const NOT_ETCD: [&str; 6] = ["kms", "konnectivity", ":8131", ":8132", ":4317", "containerd"];

/// How the messages of warnings start, for the formats that print them as info.
const COMPLAINTS: [&str; 9] = [
    "Error ",
    "error ",
    "Failed ",
    "failed ",
    "Unable ",
    "unable ",
    "Unhandled Error",
    "watch chan error",
    "Terminating all watchers",
];

/// API groups without a dot, and these under `k8s.io`, are built in.
const BUILT_IN_GROUPS: &str = "admissionregistration apiextensions apiregistration certificates coordination discovery \
                               events flowcontrol.apiserver networking node rbac.authorization resource scheduling storage";

pub fn trouble(message: &str) -> Option<Trouble> {
    if scan::has(message, "addrConn.") && (harmless(message).is_some() || !dials_etcd(message)) {
        return None;
    }
    TROUBLES.iter().find(|(phrases, _)| phrases.iter().all(|phrase| scan::has(message, phrase))).map(|row| row.1)
}

/// Whether it is gRPC's report of a connection to something that is not etcd.
pub fn dials_other(message: &str) -> bool {
    scan::has(message, "addrConn.") && !dials_etcd(message)
}

fn dials_etcd(message: &str) -> bool {
    let has = |phrase: &&str| scan::has(message, phrase);
    let is_socket = ["dial unix", ".sock"].iter().any(has);
    ["kine", "etcd"].iter().any(has) || !(is_socket || NOT_ETCD.iter().any(has))
}

/// The address in gRPC's report of a failed connection, in any of its three wordings.
pub fn dialled(message: &str) -> Option<&str> {
    let target = message.split_once("failed to connect to {")?.1.trim_ascii_start();
    let target = ["Addr:", "\"Addr\":"].iter().find_map(|key| target.strip_prefix(key)).unwrap_or(target);
    target.split([' ', '"', '\\', ',', '}']).find(|word| !word.is_empty())
}

/// Whether a record is a warning in all but its level. JSON logs do not tell the two apart.
pub fn is_logged_as_info(entry: &Entry) -> bool {
    let message = entry.message.trim_start_matches('"');
    let is_complaint = || {
        COMPLAINTS.iter().any(|start| message.starts_with(start))
            || ["failed to list", " failed with: "].iter().any(|phrase| scan::has(message, phrase))
    };
    message.starts_with("http: TLS handshake error")
        || (message.starts_with("changing APIService availability") && scan::has(message, "newStatus=\"False\""))
        || (entry.syntax == Syntax::KlogJson && is_complaint())
}

/// The phrase that marks a harmless message, and the reason.
pub fn harmless(message: &str) -> Option<(&'static str, &'static str)> {
    let found = HARMLESS.iter().find(|row| scan::has(message, row.0)).copied();
    found.filter(|_| !message.strip_prefix(WATCHERS_END).is_some_and(is_built_in))
}

pub fn is_passing(wording: &str) -> bool {
    PASSING.iter().any(|phrase| scan::has(wording, phrase))
}

/// `pods`, `deployments.apps`, or in older releases `*core.Pod`.
fn is_built_in(resource: &str) -> bool {
    let resource = resource.trim_ascii();
    let group = resource.split_once('.').map_or("", |(_, group)| group);
    match group.strip_suffix(".k8s.io") {
        _ if resource.starts_with('*') => !resource.starts_with("*unstructured"),
        Some(name) => BUILT_IN_GROUPS.split_ascii_whitespace().any(|known| known == name),
        None => !group.contains('.'),
    }
}

/// The `err` of a structured message, on one line or as a block.
pub fn error_value(pairs: &str) -> Option<Cow<'_, str>> {
    match pairs.split_once(" err=<\n") {
        Some((_, block)) => Some(block.split("\n >").next()?.trim().into()),
        None => scan::value(pairs, "err").map(scan::unescape),
    }
}

/// The message as plain text, with its error last, and without the `"Unhandled Error"` that 1.31 puts around many.
pub fn wording(message: &str) -> Cow<'_, str> {
    let Some((headline, pairs)) = scan::quoted(message) else { return message.into() };
    let error = error_value(pairs).or_else(|| scan::value(pairs, "error").map(scan::unescape));
    match error {
        Some(error) if headline == "Unhandled Error" => error,
        Some(error) => format!("{}: {error}", scan::unescape(headline)).into(),
        None if pairs.is_empty() => scan::unescape(headline),
        None => message.into(),
    }
}

/// Writes the wording with what varies between occurrences blanked: numbers, paths and Go types. Of a long one the
/// end counts too, because the cause stands there.
pub fn shape(wording: &str, shape: &mut String) {
    const FIRST_WORDS: usize = 40;
    const LAST_WORDS: usize = 8;
    shape.clear();
    if wording.strip_prefix(WATCHERS_END).is_some_and(|resource| !resource.is_empty()) {
        return shape.push_str("built-in watchers");
    }
    // The address is blanked below, and only it tells etcd from whatever else gRPC dials.
    if dials_other(wording) {
        shape.push_str("not etcd ");
    }
    let has_stack = scan::find(wording, "\ngoroutine ");
    let mut words = wording[..has_stack.unwrap_or(wording.len())].split_ascii_whitespace();
    let mut add = |word: &str| {
        let varies = word.bytes().any(|byte| byte.is_ascii_digit() || matches!(byte, b'/' | b'*'));
        shape.push_str(if varies && !is_api_service(word) { "#" } else { word });
        shape.push(' ');
    };
    words.by_ref().take(FIRST_WORDS).for_each(&mut add);
    words.rev().take(LAST_WORDS).for_each(add);
}

/// `v1beta1.metrics.k8s.io`
fn is_api_service(word: &str) -> bool {
    let name = word.trim_start_matches("name=").trim_matches(['"', ':']);
    let group = name.split_once('.').map_or("", |(_, group)| group);
    matches!(name.as_bytes(), [b'v', b'1'..=b'9', ..]) && group.starts_with(char::is_alphabetic) && !group.contains('/')
}
