//! Pods, Nodes, Events, workloads and Helm releases, as kubectl and Helm print them.

pub mod audited;
mod described;
mod fields;
mod pods;

use super::events::{self, Event};
use super::{Author, Observer};
use crate::model::{ClusterFact, Hindrance, OwnerKind, Producer, Subject, Witness};
use crate::read::{Entry, Syntax, stamp};
use crate::time::{Span, Time};
use fields::{Kind, ListedRelease, Object};

const WORKLOADS: [&str; 7] = ["", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"];

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    let object = parse(Some(&entry.message).filter(|_| entry.syntax == Syntax::Document)?)?;
    match object.kind.as_str() {
        "Event" | "" if !object.involved_object.name.is_empty() => event(&object, observer),
        "Pod" => pods::observe(&object, true, observer),
        "" if !object.spec.containers.is_empty() => pods::observe(&object, true, observer),
        "Node" => node(&object, observer),
        "" if !object.status.node_info.kubelet_version.is_empty() => node(&object, observer),
        _ if object.metadata.labels.owner == "helm" => _ = release(&object, observer),
        kind if WORKLOADS.contains(&kind) => workload(&object, observer),
        _ => {}
    }
    (!observer.sightings.is_empty()).then_some(Author::Is(Producer::Objects))
}

/// A Pod, Node or Event with a field of the wrong type.
pub fn is_malformed(json: &str) -> bool {
    let is_read = |object: Kind| ["Pod", "Node", "Event"].contains(&object.kind.as_str());
    serde_json::from_str(json).is_ok_and(is_read) && parse(json).is_none()
}

/// An object with only its listed fields, as one line of JSON.
pub fn essentials(text: &str) -> String {
    serde_json::to_string(&parse(text).unwrap_or_default()).unwrap_or_default()
}

/// What a person looks for first: `Started, Pod demo/web-1: Started container web`, or `Pod demo/web-1: Running`.
pub fn gist(text: &str) -> Option<String> {
    let Object { kind, metadata, status, involved_object: about, reason, message, .. } = parse(text)?;
    let name = |kind: &str, namespace: &str, name: &str| {
        format!("{kind} {}", format!("{namespace}/{name}").trim_start_matches('/')).trim_start().to_owned()
    };
    let (subject, said) = match about.name.is_empty() {
        true => (name(&kind, &metadata.namespace, &metadata.name), status.phase),
        false => (format!("{reason}, {}", name(&about.kind, &about.namespace, &about.name)), message),
    };
    Some(if said.is_empty() { subject } else { format!("{subject}: {said}") })
}

fn parse(text: &str) -> Option<Object> {
    match text.starts_with('{') {
        true => serde_json::from_str(text)
            .ok()
            .filter(|object| *object != Object::default())
            .or_else(|| listed_release(text)),
        false => described::parse(text),
    }
    .map(Object::without_annotations)
}

/// As the Secret that Helm keeps it in. Its `updated` is when the revision began.
fn listed_release(text: &str) -> Option<Object> {
    let listed: ListedRelease = serde_json::from_str(text).ok()?;
    let mut object = Object { kind: "Secret".into(), ..Object::default() };
    let (metadata, began) = (&mut object.metadata, stamp::go_time(&listed.updated)?);
    (metadata.namespace, metadata.creation_timestamp) = (listed.namespace, fields::Stamp(began.time.rfc3339()));
    let labels = &mut metadata.labels;
    (labels.owner, labels.name, labels.status) = ("helm".into(), listed.name, listed.status);
    labels.version = listed.revision.to_string().replace('"', "");
    Some(object)
}

/// Only a first revision is an install, and only its `modifiedAt` can be trusted, until it is superseded.
fn release(object: &Object, observer: &mut Observer) -> Option<()> {
    let (metadata, labels) = (
        &object.metadata,
        Some(&object.metadata.labels).filter(|labels| labels.version == "1" && !labels.name.is_empty())?,
    );
    let seconds = |label: &str| stamp::epoch(label).map(|exact| exact.time);
    let release = Subject::Release(observer.name(&metadata.namespace), observer.name(&labels.name));
    let began = metadata.creation_timestamp.time().or(seconds(&labels.created_at));
    let ended = seconds(&labels.modified_at).filter(|_| matches!(labels.status.as_str(), "deployed" | "failed"));
    let failed = labels.status == "failed";
    let facts =
        [(began, ClusterFact::Created), (ended.or(began.filter(|_| failed)), ClusterFact::Installed { failed })];
    for (time, fact) in facts.into_iter().filter(|(time, _)| time.is_some()) {
        observer.witness(Witness::Object, time, release, fact);
    }
    Some(())
}

/// Helm marks the workload, not its pods.
fn workload(object: &Object, observer: &mut Observer) {
    let (metadata, release) = (&object.metadata, &object.derived.release);
    let Some(time) = metadata.creation_timestamp.time() else { return };
    let workload = Subject::Workload(observer.name(&metadata.namespace), observer.name(&metadata.name));
    let owner = metadata.owner_references.first().map(|owner| (OwnerKind::of(&owner.kind), observer.name(&owner.name)));
    let release = (!release.is_empty()).then(|| ClusterFact::InRelease(observer.name(release)));
    for fact in release.into_iter().chain(owner.map(|(kind, name)| ClusterFact::OwnedBy(kind, name))) {
        observer.witness(Witness::Object, Some(time), workload, fact);
    }
}

fn node(object: &Object, observer: &mut Observer) {
    let (node, status) = (Subject::Node(observer.name(&object.metadata.name)), &object.status);
    let unready = status.condition("Ready").filter(|ready| ready.status != "True");
    let hindered = unready.map(|ready| {
        let by = if ready.message.contains("network") { Hindrance::Network } else { Hindrance::Start };
        let message = observer.name(super::cause::innermost(&ready.message));
        (ready.last_transition_time.time(), ClusterFact::Hindered { by, reason: observer.name(&ready.reason), message })
    });
    let facts = [
        (object.metadata.creation_timestamp.time(), ClusterFact::Created),
        (status.true_since("Ready"), ClusterFact::Ready),
    ];
    for (time, fact) in facts.into_iter().chain(hindered).filter(|(time, _)| time.is_some()) {
        observer.witness(Witness::Object, time, node, fact);
    }
}

fn event(object: &Object, observer: &mut Observer) {
    let stamped = object.event_time.time().or(object.first_timestamp.time()).or(object.last_timestamp.time());
    let Some(stamped) = stamped.or(object.metadata.creation_timestamp.time()) else { return };
    // The name ends in the first occurrence's nanoseconds, unless another kind of writer made it.
    let named = object.metadata.name.rsplit('.').next().and_then(|hex| i64::from_str_radix(hex, 16).ok()).map(Time);
    let named = named.filter(|named| (Span::ZERO..Span::secs(1)).contains(&(*named - stamped)));
    let (first, count) = (named.unwrap_or(stamped), object.count.max(object.series.count));
    let last = object.series.last_observed_time.time().or(object.last_timestamp.time());
    let about = &object.involved_object;
    let event = Event {
        kind: &about.kind,
        namespace: &about.namespace,
        name: &about.name,
        uid: &about.uid,
        field_path: &about.field_path,
        reason: &object.reason,
        message: &object.message,
        first: Some(first),
        repeated: last.filter(|last| count > 1 && *last > first).map(|last| (last, count)),
    };
    events::observe(&event, observer);
    let Some(about) = observer.sightings.first().map(|seen| seen.subject) else { return };
    if object.source.component != "kubelet" || object.source.host.is_empty() {
        return;
    }
    let node = observer.name(&object.source.host);
    if matches!(about, Subject::Pod(_)) {
        observer.witness(Witness::Event, Some(first), about, ClusterFact::RunsOn(node));
    }
    // The stored time is cut to the second, so less than that proves nothing.
    let ahead = object.metadata.creation_timestamp.time().map(|stored| first - stored - Span::secs(1));
    if let Some(ahead) = ahead.filter(|ahead| *ahead > Span::ZERO) {
        observer.witness(Witness::Event, Some(first), Subject::Node(node), ClusterFact::ClockAhead(ahead));
    }
}
