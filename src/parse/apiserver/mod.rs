//! kube-apiserver. What a message proves is stated once, in the tables of `markers`, `warning` and `attribution`.

pub mod attribution;
mod author;
mod markers;
pub mod request_line;
mod route;
mod served;
pub mod trace;
mod traced;
pub mod warning;

pub use served::Served;
pub use traced::lead;

use super::{Author, Observer};
use crate::model::Subject;
use crate::read::{Entry, Syntax};

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    if !matches!(entry.syntax, Syntax::Klog | Syntax::KlogJson) && !is_etcd_client(entry) {
        return None;
    }
    if entry.message.starts_with("Trace[") {
        observer.work = Some(traced::work(entry, &mut observer.names, &mut observer.date));
    } else if entry.message.starts_with("\"HTTP\"") || matches!(entry.caller, "httplog.go" | "wrap.go") {
        observer.work = request_line::work(&entry.message, &mut observer.names);
    }
    if let Some(work) = &observer.work {
        return Some(author::of_work(work, entry.caller));
    }
    let Some(fact) = markers::fact(entry, &mut observer.names) else { return Some(author::of_file(entry.caller)) };
    observer.see(Subject::Writer, fact);
    Some(author::of_fact(fact, entry.caller, &observer.names.names))
}

/// etcd's client library logs as etcd does, but inside the apiserver.
pub fn is_etcd_client(entry: &Entry) -> bool {
    entry.syntax == Syntax::Zap
        && (entry.message.contains("logger=\"etcd-client\"") || entry.caller.ends_with("retry_interceptor.go"))
}
