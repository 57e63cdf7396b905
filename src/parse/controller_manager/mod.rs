//! The Events that kube-controller-manager logs as it sends them. Often nothing else says when a pod was made.

use super::events::{self, Event};
use super::{Author, Observer};
use crate::model::Producer;
use crate::read::{Entry, scan};

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    if entry.caller != "event.go" {
        return None;
    }
    let event = structured(&entry.message).or_else(|| printed(&entry.message))?;
    if !matches!(event.reason, "SuccessfulCreate" | "SuccessfulDelete") {
        return None;
    }
    events::observe(&event, observer);
    (!observer.sightings.is_empty()).then_some(Author::Is(Producer::ControllerManager))
}

/// From 1.19: `"Event occurred" object="demo/web" kind="ReplicaSet" … reason="…" message="…"`.
fn structured(message: &str) -> Option<Event<'_>> {
    let pairs = message.strip_prefix("\"Event occurred\"")?;
    let value = |key| scan::value(pairs, key);
    let (namespace, name) = scan::object_name(value("object")?)?;
    Some(Event {
        kind: value("kind")?,
        namespace,
        name,
        reason: value("reason")?,
        message: value("message")?,
        ..Event::default()
    })
}

/// `Event(v1.ObjectReference{Kind:"ReplicaSet", Namespace:"demo", Name:"web", …}): type: 'Normal' reason: '…' …`
fn printed(message: &str) -> Option<Event<'_>> {
    let (object, rest) = message.strip_prefix("Event(")?.split_once(" reason: '")?;
    let (reason, message) = rest.split_once("' ")?;
    let field = |key| scan::between(object, key, '"');
    let (kind, namespace, name) = (field("Kind:\"")?, field(" Namespace:\"")?, field(" Name:\"")?);
    Some(Event { kind, namespace, name, reason, message, ..Event::default() })
}
