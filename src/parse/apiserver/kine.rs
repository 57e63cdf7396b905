//! What kine, the SQL store that stands in for etcd, and k3s around it say of the datastore.

use crate::model::{Fact, Level, Producer, Subject};
use crate::parse::{Author, Observer};
use crate::read::{Entry, scan};

const ERRORS: [&str; 9] = [
    "error in txn",
    "error while range",
    "Compact failed",
    "failed to compact",
    "fail to list latest changes",
    "database is locked",
    "database disk image is malformed",
    "database or disk is full",
    "not a member of the etcd cluster",
];

/// `entry` is a logfmt line.
pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    let message = entry.message.as_ref();
    if message.starts_with("\"Slow SQL") {
        // Later releases print the time as a field.
        let took = scan::between(message, "(total time: ", ')').or_else(|| scan::value(message, "duration"));
        observer.see(Subject::Writer, Fact::SlowSql { took: scan::go_duration(took?)?.abs() });
    } else if entry.level < Level::Fatal && ERRORS.iter().any(|phrase| scan::has(message, phrase)) {
        observer.is_warning = true;
    } else {
        return None;
    }
    Some(Author::Is(Producer::Apiserver))
}
