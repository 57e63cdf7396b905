//! What systemd and the kernel say of the service that holds the apiserver.

use super::{Author, Observer};
use crate::model::{Fact, Producer, Subject};
use crate::read::{Entry, Syntax, scan};

/// In the name or the description of the unit.
const UNITS: [&str; 8] = [
    "kube-apiserver",
    "Kubernetes API Server",
    "Kubernetes API server",
    "k3s.service",
    "Lightweight Kubernetes",
    "microk8s.daemon-kubelite",
    "microk8s.daemon-apiserver.",
    "k0scontroller",
];
const PROCESSES: [&str; 3] = ["(kube-apiserver)", "(k3s-server)", "(kubelite)"];
const FAILURES: [&str; 4] =
    ["ain process exited, code=", "Failed with result 'oom-kill'", "start operation timed out", "Failed at step "];

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    if entry.syntax != Syntax::Plain || !matches!(entry.caller, "" | "systemd" | "kernel") {
        return None;
    }
    let message = entry.message.as_ref();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| scan::has(message, phrase));
    let fact = if message.starts_with("Stopping ") && has_any(&UNITS) {
        Fact::UnitStopping
    } else if let Some((_, report)) = message.split_once(".service: ").filter(|_| has_any(&UNITS)) {
        match report {
            "Deactivated successfully." | "Succeeded." => Fact::UnitStopping,
            _ if has_any(&FAILURES) => Fact::UnitFailed(observer.names.intern(report)),
            _ => return None,
        }
    } else if message.starts_with("Failed at step ") && has_any(&UNITS) {
        Fact::UnitFailed(observer.names.intern(message))
    } else if scan::has(message, "ut of memory: Kill") && has_any(&PROCESSES) {
        Fact::UnitFailed(observer.names.intern(message.split(" total-vm").next()?))
    } else {
        return None;
    };
    observer.see(Subject::Writer, fact);
    Some(Author::Is(Producer::Systemd))
}
