//! Warnings and errors: which are the same message, which are harmless, and which show slowness.

use crate::model::Trouble;
use crate::read::scan;
use std::borrow::Cow;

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
    ("operation was canceled", "gRPC drops a spare connection to etcd that it no longer needs."),
    (
        "authentication handshake failed: context canceled",
        "gRPC drops a spare connection to etcd that it no longer needs.",
    ),
    ("required revision has been compacted", "A watch fell behind etcd's routine compaction, and starts again."),
    ("Terminating all watchers from cacher", "A CRD changed, so its watches start again."),
    ("alpha api enabled with emulated version", "Printed for each alpha API when the version has a vendor suffix."),
];

/// Every phrase of a row must be in the message. The first row that matches counts.
const TROUBLES: &[(&[&str], Trouble)] = &[
    (&["addrConn.createTransport failed to connect", "connection refused"], Trouble::EtcdUnreachable),
    (&["addrConn.createTransport failed to connect", "i/o timeout"], Trouble::EtcdUnreachable),
    (&["addrConn.createTransport failed to connect", "no route to host"], Trouble::EtcdUnreachable),
    (&["addrConn.createTransport failed to connect", "no such host"], Trouble::EtcdUnreachable),
    (&["addrConn.createTransport failed to connect", "x509:"], Trouble::EtcdUnreachable),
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

pub fn trouble(message: &str) -> Option<Trouble> {
    // gRPC also dials KMS plugins and tunnels.
    if scan::has(message, "addrConn.") && !["2379", "etcd", "kine"].iter().any(|hint| scan::has(message, hint)) {
        return None;
    }
    TROUBLES.iter().find(|(phrases, _)| phrases.iter().all(|phrase| scan::has(message, phrase))).map(|row| row.1)
}

/// The phrase that marks a harmless message, and the reason.
pub fn harmless(message: &str) -> Option<(&'static str, &'static str)> {
    HARMLESS.iter().find(|row| scan::has(message, row.0)).copied()
}

/// The message itself, without the `"Unhandled Error"` that 1.31 puts around many.
pub fn wording(message: &str) -> Cow<'_, str> {
    let wrapped = message.strip_prefix("\"Unhandled Error\"").and_then(|rest| match rest.split_once(" err=<\n") {
        Some((_, block)) => block.lines().next().map(str::trim),
        None => scan::value(rest, "err"),
    });
    wrapped.map_or(message.into(), scan::unescape)
}

/// Writes the wording with what varies between occurrences blanked: numbers, paths and Go types.
pub fn shape(wording: &str, shape: &mut String) {
    const MOST_WORDS: usize = 48;
    shape.clear();
    for word in wording.split_ascii_whitespace().take(MOST_WORDS) {
        let varies = word.bytes().any(|byte| byte.is_ascii_digit() || matches!(byte, b'/' | b'*'));
        shape.push_str(if varies { "#" } else { word });
        shape.push(' ');
    }
}
