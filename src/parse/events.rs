//! What an Event means, whether it is an object or a line in the log of whoever sent it.

use super::Observer;
use super::cause::innermost;
use crate::model::{ClusterFact, ContainerRole, Hindrance, Name, OwnerKind, Subject, Witness};
use crate::read::scan;
use crate::time::Time;

#[derive(Default)]
pub struct Event<'a> {
    /// What it is about.
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub uid: &'a str,
    pub field_path: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
    /// `None` for the time of the record.
    pub first: Option<Time>,
    /// If it was repeated: when last, and how often in all.
    pub repeated: Option<(Time, u32)>,
}

/// `None` for a reason that is no hindrance.
pub fn hindered(reason: &str, message: &str, observer: &mut Observer) -> Option<ClusterFact> {
    let by = match Hindrance::of_reason(reason)? {
        Hindrance::Sandbox if ["network", "CNI", "cni"].iter().any(|word| message.contains(word)) => Hindrance::Network,
        by => by,
    };
    // A pull's error names its image first, and the others' first words are only their callers'.
    let message = if matches!(by, Hindrance::Network | Hindrance::Sandbox) { innermost(message) } else { message };
    Some(ClusterFact::Hindered { by, reason: observer.name(reason), message: observer.name(message.trim()) })
}

pub fn observe(event: &Event, observer: &mut Observer) {
    match event.kind {
        "Pod" => of_pod(event, observer),
        "Node" => {
            let fact = match event.reason {
                "Starting" if event.message.contains("kubelet") => ClusterFact::KubeletStarted,
                "NodeReady" => ClusterFact::Ready,
                _ => return,
            };
            let node = Subject::Node(observer.name(event.name));
            observer.witness(Witness::Event, event.first, node, fact);
        }
        _ => _ = of_workload(event, observer),
    }
}

/// `Created pod: web-x`, or from a StatefulSet `create Pod web-0 in StatefulSet web successful`.
fn of_workload(event: &Event, observer: &mut Observer) -> Option<()> {
    let fact = match event.reason {
        "SuccessfulCreate" => ClusterFact::Created,
        "SuccessfulDelete" => ClusterFact::Deleted,
        _ => return None,
    };
    let rest = event.message.split_once(" pod: ").or_else(|| event.message.split_once("e Pod "))?.1;
    let pod = observer.pod(event.namespace, rest.split(' ').next()?, "");
    // Past a burst, one Event stands for many pods, and names only the last.
    let is_combined = event.message.starts_with("(combined");
    let time = event.repeated.filter(|_| is_combined).map(|(last, _)| last).or(event.first);
    let owner = ClusterFact::OwnedBy(OwnerKind::of(event.kind), observer.name(event.name));
    [fact, owner].into_iter().for_each(|fact| observer.witness(Witness::Event, time, pod, fact));
    Some(())
}

fn of_pod(event: &Event, observer: &mut Observer) {
    let message = event.message.trim_start_matches("(combined from similar events): ");
    let container = observer.name(scan::between(event.field_path, "{", '}').unwrap_or_default());
    let image = |observer: &mut Observer| observer.name(scan::between(message, "image \"", '"').unwrap_or_default());
    let facts = match event.reason {
        "Scheduled" => {
            let node = message.rsplit_once(" to ").map_or("", |parts| parts.1);
            vec![ClusterFact::Scheduled, ClusterFact::RunsOn(observer.name(node))]
        }
        "Pulling" => vec![ClusterFact::StartsPull { image: image(observer) }],
        "Pulled" if message.contains("already present") => vec![ClusterFact::ImagePresent],
        "Pulled" => {
            let waited = scan::between(message, "s (", ' ').and_then(scan::go_duration);
            let pulled = message.split_once("\" in ").and_then(|(_, rest)| scan::go_duration(rest.split(' ').next()?));
            vec![ClusterFact::Pulled { image: image(observer), took: waited.or(pulled).unwrap_or_default() }]
        }
        "Created" => vec![ClusterFact::CreatesContainer { container }],
        "Started" => vec![ClusterFact::Started { container, attempt: None }],
        "Killing" if message.starts_with("Stopping") => vec![ClusterFact::Deleted],
        reason => Vec::from_iter(hindered(reason_in(reason, message), message, observer)),
    };
    if facts.is_empty() {
        return;
    }
    let pod = observer.pod(event.namespace, event.name, event.uid);
    facts.iter().for_each(|fact| observer.witness(Witness::Event, event.first, pod, *fact));
    if container.is_some() {
        let is_init = event.field_path.starts_with("spec.init");
        let role = if is_init { ContainerRole::Init } else { ContainerRole::Main };
        observer.witness(
            Witness::Event,
            event.first,
            pod,
            ClusterFact::Declares { container, role, image: Name::NONE },
        );
    }
    let Some((last, count)) = event.repeated else { return };
    match facts[0] {
        ClusterFact::Started { .. } => observer.witness(
            Witness::Event,
            Some(last),
            pod,
            ClusterFact::Started { container, attempt: Some(count - 1) },
        ),
        again @ ClusterFact::Hindered { .. } => observer.witness(Witness::Event, Some(last), pod, again),
        _ => {}
    }
}

/// The word that the pod's status would have, for the Events that share one reason.
fn reason_in<'a>(reason: &'a str, message: &'a str) -> &'a str {
    match reason {
        "BackOff" if message.contains("pulling image") => "ImagePullBackOff",
        "BackOff" => "CrashLoopBackOff",
        "InspectFailed" => "ImageInspectError",
        "Failed" if message.starts_with("Failed to pull") => "ErrImagePull",
        "Failed" if message.contains("not found") && !message.contains("exec") => "CreateContainerConfigError",
        "Failed" => {
            let word = message.trim_start_matches("Error: ");
            if word.contains(' ') { "CreateContainerError" } else { word }
        }
        _ => reason,
    }
}
