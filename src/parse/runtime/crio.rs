//! CRI-O names the pod in most lines, as `namespace/pod/container`.

use crate::model::{ClusterFact, Name, Subject};
use crate::parse::Observer;
use crate::read::scan;

pub fn read(message: &str, pairs: &str, observer: &mut Observer) -> Option<(Subject, ClusterFact)> {
    let after = |wording| message.strip_prefix(wording);
    Some(if let Some(path) = after("Running pod sandbox: ") {
        (container(path, observer)?.0, ClusterFact::StartsSandbox)
    } else if let Some(rest) = after("Ran pod sandbox ") {
        let (id, path) = (rest.split(' ').next()?, rest.rsplit(' ').next()?);
        (container(path, observer)?.0, ClusterFact::SandboxReady { id: observer.name(id) })
    } else if let Some(image) = after("Pulling image: ") {
        (call(pairs, observer), ClusterFact::StartsPull { image: observer.name(image) })
    } else if after("Pulled image: ").is_some() {
        // It names only the digest, so the call's id has to pair it with its start.
        (call(pairs, observer), ClusterFact::Pulled { image: Name::NONE, took: Default::default() })
    } else if let Some(path) = after("Creating container: ") {
        let (pod, container) = container(path, observer)?;
        (pod, ClusterFact::CreatesContainer { container })
    } else if let Some((id, path)) = after("Created container ").and_then(|rest| rest.split_once(": ")) {
        let (pod, container) = container(path, observer)?;
        (pod, ClusterFact::ContainerCreated { container, id: observer.name(id), attempt: None })
    } else if let Some((_, path)) = after("Started container ").and_then(|rest| rest.split_once(": ")) {
        let (pod, container) = container(path, observer)?;
        (pod, ClusterFact::Started { container, attempt: None })
    } else {
        let path = scan::value(pairs, "description").filter(|_| message == "Started container")?;
        let (pod, container) = container(path, observer)?;
        (pod, ClusterFact::Started { container, attempt: None })
    })
}

fn container(path: &str, observer: &mut Observer) -> Option<(Subject, Name)> {
    let (namespace, rest) = path.split_once('/')?;
    let (pod, container) = rest.split_once('/')?;
    Some((observer.pod(namespace, pod, ""), observer.name(container)))
}

fn call(pairs: &str, observer: &mut Observer) -> Subject {
    Subject::Runtime(observer.name(scan::value(pairs, "id").unwrap_or_default()))
}
