//! Lines that have lost their record: the steps of a trace, and the answer of a health check.

use super::attribution;
use super::{health, trace};
use crate::model::{Fact, Producer, Subject};
use crate::parse::{Author, Observer};
use crate::read::{Entry, Syntax, scan};
use crate::time::Span;

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    let line = Some(entry.message.as_ref()).filter(|_| entry.syntax == Syntax::Plain)?;
    let fact = match health::failing(line) {
        Some(check) => Fact::Unhealthy(observer.names.intern(&check)),
        // kubectl quotes the whole answer on one line.
        None if line.starts_with("Error from server") && scan::has(line, "[-]") => {
            health::fact(&scan::unescape(line), &mut observer.names)?
        }
        None => step(line, observer)?,
    };
    observer.see(Subject::Writer, fact);
    Some(Author::Is(Producer::Fragment))
}

/// Only the steps that time one thing alone.
fn step(line: &str, observer: &mut Observer) -> Option<Fact> {
    let step = line.strip_prefix("Trace[")?.split_once("]:")?.1.trim_ascii_start();
    let (name, fields, took) = match step.strip_prefix("---").or(step.strip_prefix('[')).and_then(scan::quoted) {
        Some((name, rest)) => {
            let (fields, took) = rest.rsplit_once(" (")?.0.rsplit_once(' ')?;
            (name, fields.trim_ascii(), took)
        }
        None => {
            let (took, name) = step.split_once("] [")?.1.split_once("] ")?;
            (name, "", took)
        }
    };
    let took = scan::go_duration(took).filter(|took| *took > Span::ZERO)?;
    let mut field = |key| observer.names.intern(trace::field(fields, key).unwrap_or_default());
    match attribution::part_of(name, step.starts_with("[\"")) {
        attribution::Part::Etcd => Some(Fact::StorageCall { took, key: field("key") }),
        attribution::Part::Webhook => Some(Fact::WebhookCall { took, webhook: field("webhook") }),
        _ => None,
    }
}
