//! What a Pod object shows. It keeps only the latest of each instant, so these facts say which attempt they are of.

use super::fields::{Container, ContainerStatus, Object, Run, Status};
use crate::model::{ClusterFact, ContainerRole, Name, OwnerKind, PodPhase, Witness};
use crate::parse::{Observer, events};
use crate::time::Time;

type Seen = (Option<Time>, ClusterFact);

/// `is_fetched` says that this is how the pod was in the end, and not only at some write.
pub fn observe(pod: &Object, is_fetched: bool, observer: &mut Observer) {
    let (metadata, status) = (&pod.metadata, &pod.status);
    let is_static = pod.derived.is_static || metadata.owner_references.iter().any(|owner| owner.kind == "Node");
    let mut seen = vec![
        (metadata.creation_timestamp.time(), ClusterFact::Created),
        (status.true_since("PodScheduled"), ClusterFact::Scheduled),
        (pod.derived.seen_by_kubelet.time().or(status.start_time.time()), ClusterFact::Admitted),
        (status.true_since("PodReadyToStartContainers"), ClusterFact::SandboxReady { id: Name::NONE }),
        (status.true_since("Ready"), ClusterFact::Ready),
        (metadata.deletion_timestamp.time(), ClusterFact::Deleted),
    ];
    for container in status.init_container_statuses.iter().chain(&status.container_statuses) {
        seen.extend(runs(container, observer));
    }
    if let Some(pending) = status.condition("PodScheduled").filter(|scheduled| scheduled.status == "False") {
        let hindered = events::hindered("Unschedulable", &pending.message, observer);
        seen.extend(hindered.map(|fact| (pending.last_transition_time.time(), fact)));
    }
    let times = || seen.iter().filter_map(|(time, _)| *time);
    let Some((first, last)) = times().next().zip(times().max()) else { return };
    seen.extend(description(pod, is_static, observer).into_iter().map(|fact| (Some(first), fact)));
    if is_fetched {
        let changed = status.conditions.iter().filter_map(|condition| condition.last_transition_time.time());
        seen.push((changed.chain([last]).max(), fetched(status, observer)));
    }
    // Logs know a static pod by another uid than its object has.
    let subject = observer.pod(&metadata.namespace, &metadata.name, if is_static { "" } else { &metadata.uid });
    for (time, fact) in seen.into_iter().filter(|(time, _)| time.is_some()) {
        observer.witness(Witness::Object, time, subject, fact);
    }
}

fn description(pod: &Object, is_static: bool, observer: &mut Observer) -> Vec<ClusterFact> {
    let (labels, spec) = (&pod.metadata.labels, &pod.spec);
    let mut facts = vec![ClusterFact::RunsOn(observer.name(&spec.node_name))];
    facts.extend(is_static.then_some(ClusterFact::Static));
    let release = [&pod.derived.release, &labels.release_group, &labels.instance, &labels.release];
    facts.extend(
        release.into_iter().find(|name| !name.is_empty()).map(|name| ClusterFact::InRelease(observer.name(name))),
    );
    let owner = pod.metadata.owner_references.first();
    facts.extend(owner.map(|owner| ClusterFact::OwnedBy(OwnerKind::of(&owner.kind), observer.name(&owner.name))));
    let init_role =
        |init: &Container| if init.restart_policy == "Always" { ContainerRole::Sidecar } else { ContainerRole::Init };
    let inits = spec.init_containers.iter().map(|init| (init, init_role(init)));
    for (container, role) in inits.chain(spec.containers.iter().map(|main| (main, ContainerRole::Main))) {
        facts.push(ClusterFact::Declares {
            container: observer.name(&container.name),
            role,
            image: observer.name(&container.image),
        });
    }
    facts
}

fn runs(status: &ContainerStatus, observer: &mut Observer) -> Vec<Seen> {
    let (container, state, restarts) = (observer.name(&status.name), &status.state, status.restart_count);
    let current = [&state.running, &state.terminated].into_iter().find(|run| **run != Run::default());
    // While it waits, the last state is the run that the count has reached.
    let previous =
        (&status.last_state.terminated, if current.is_some() { restarts.saturating_sub(1) } else { restarts });
    let mut seen = Vec::new();
    for (run, attempt) in [previous].into_iter().chain(current.map(|run| (run, restarts))) {
        // A container that could not be started has the epoch for its start.
        let started = run.started_at.time().filter(|time| *time > Time::default());
        let exited = ClusterFact::Exited { container, code: run.exit_code, reason: observer.name(&run.reason) };
        seen.extend([
            (started, ClusterFact::Started { container, attempt: Some(attempt) }),
            (run.finished_at.time(), exited),
        ]);
    }
    seen
}

fn fetched(status: &Status, observer: &mut Observer) -> ClusterFact {
    let is_ready = status.condition("Ready").is_some_and(|ready| ready.status == "True");
    let phase = match status.phase.as_str() {
        "Succeeded" => PodPhase::Succeeded,
        "Failed" => PodPhase::Failed,
        _ if is_ready => PodPhase::Ready,
        _ => PodPhase::NotReady,
    };
    let (reason, message) =
        if matches!(phase, PodPhase::Ready | PodPhase::Succeeded) { Default::default() } else { trouble(status) };
    ClusterFact::Fetched { phase, reason: observer.name(reason), message: observer.name(&message) }
}

/// Why a pod is not ready: the most telling word in its status, and what goes with it.
fn trouble(status: &Status) -> (&str, String) {
    const ROUTINE: [&str; 3] = ["", "PodInitializing", "ContainerCreating"];
    let containers = || status.init_container_statuses.iter().chain(&status.container_statuses);
    let exit = |container: &ContainerStatus, run: &Run| {
        let cause = Some(&run.reason).filter(|reason| !matches!(reason.as_str(), "" | "Error"));
        let cause = cause.map(|reason| format!(" ({reason})")).unwrap_or_default();
        Some(format!("container {} exited with code {}{cause}", container.name, run.exit_code?))
    };
    for container in containers() {
        let (waiting, ended) = (&container.state.waiting, &container.state.terminated);
        if !ROUTINE.contains(&waiting.reason.as_str()) {
            let crash =
                exit(container, &container.last_state.terminated).filter(|_| waiting.reason == "CrashLoopBackOff");
            return (&waiting.reason, crash.unwrap_or_else(|| waiting.message.clone()));
        }
        if ended.exit_code.is_some_and(|code| code != 0) && status.reason.is_empty() {
            return (
                if ended.reason.is_empty() { "Error" } else { &ended.reason },
                exit(container, ended).unwrap_or_default(),
            );
        }
    }
    let unmet = |kind| status.condition(kind).filter(|condition| condition.status == "False");
    let waiting =
        containers().map(|container| container.state.waiting.reason.as_str()).find(|reason| !reason.is_empty());
    let running_init = status.init_container_statuses.iter().find(|init| init.state.running != Run::default());
    match (unmet("PodScheduled"), waiting, unmet("Ready")) {
        _ if !status.reason.is_empty() => (&status.reason, String::new()),
        (Some(pending), ..) if !pending.reason.is_empty() => (&pending.reason, pending.message.clone()),
        (_, Some(reason), _) => {
            (reason, running_init.map(|init| format!("init container {} still runs", init.name)).unwrap_or_default())
        }
        (.., Some(unready)) if !unready.reason.is_empty() => (&unready.reason, unready.message.clone()),
        _ => (if status.phase == "Pending" { "Pending" } else { "NotReady" }, String::new()),
    }
}
