//! What can be observed of nodes, pods and releases. Several producers may observe the same thing.

use super::Name;
use crate::time::Span;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PodName {
    pub namespace: Name,
    pub name: Name,
    pub uid: Name,
}

/// The kinds of source, the most exact first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Witness {
    Audit,
    Runtime,
    Event,
    Object,
    Kubelet,
}

/// A `container` is its name within the pod, and is empty where the subject is the container itself, or is not named.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClusterFact {
    /// For a node, it registered; for a release, its first install began.
    Created,
    Deleted,
    Ready,

    // These describe the subject. Their time is only that of the record.
    RunsOn(Name),
    /// Its manifest is a file on its node, so its object is made only afterwards.
    Static,
    OwnedBy(OwnerKind, Name),
    InRelease(Name),
    Declares {
        container: Name,
        role: ContainerRole,
        image: Name,
    },
    /// Its state when its object was fetched. `reason` is empty if nothing is amiss.
    Fetched {
        phase: PodPhase,
        reason: Name,
        message: Name,
    },

    Scheduled,
    /// Its kubelet took it on.
    Admitted,
    MountsVolume,
    StartsSandbox,
    /// `id` is empty except from the runtime.
    SandboxReady {
        id: Name,
    },
    /// The runtime's pulls name no pod: their subject is the runtime itself, or its call.
    StartsPull {
        image: Name,
    },
    /// `took` is zero if it is not said.
    Pulled {
        image: Name,
        took: Span,
    },
    /// Its images needed no pull.
    ImagePresent,
    CreatesContainer {
        container: Name,
    },
    /// The subject is its sandbox, or else its pod.
    ContainerCreated {
        container: Name,
        id: Name,
        attempt: Option<u32>,
    },
    /// `attempt` counts from 0, and is `None` where the source cannot tell a restart from a first start.
    Started {
        container: Name,
        attempt: Option<u32>,
    },
    /// `code` is `None` where it is not said.
    Exited {
        container: Name,
        code: Option<i32>,
        reason: Name,
    },
    /// All its containers run, as its kubelet first noticed.
    Running,
    Hindered {
        by: Hindrance,
        reason: Name,
        message: Name,
    },

    KubeletStarted,
    /// An Event that the node stamped this much later than the apiserver stored it.
    ClockAhead(Span),
    /// Helm has finished with the release.
    Installed {
        failed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OwnerKind {
    ReplicaSet,
    Job,
    /// One whose name is a workload's.
    Workload,
    Other,
}

impl OwnerKind {
    pub fn of(kind: &str) -> OwnerKind {
        match kind {
            "ReplicaSet" => OwnerKind::ReplicaSet,
            "Job" => OwnerKind::Job,
            "Deployment" | "DaemonSet" | "StatefulSet" | "CronJob" | "ReplicationController" => OwnerKind::Workload,
            _ => OwnerKind::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ContainerRole {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Main,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PodPhase {
    Ready,
    NotReady,
    Succeeded,
    Failed,
}

/// What held a pod back, in the order in which it meets them; or a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hindrance {
    Scheduler,
    Volume,
    Network,
    Sandbox,
    Pull,
    /// A container could not be made or started, as for a missing Secret.
    Start,
    Crash,
    Probe,
    /// The kubelet could not register its node.
    Registration,
}

/// Reasons that say what a pod waits for.
const HINDRANCES: &[(&str, Hindrance)] = &[
    ("FailedScheduling", Hindrance::Scheduler),
    ("Unschedulable", Hindrance::Scheduler),
    ("FailedMount", Hindrance::Volume),
    ("FailedAttachVolume", Hindrance::Volume),
    ("FailedMapVolume", Hindrance::Volume),
    ("NetworkNotReady", Hindrance::Network),
    ("FailedCreatePodSandBox", Hindrance::Sandbox),
    ("CreatePodSandboxError", Hindrance::Sandbox),
    ("ImagePullBackOff", Hindrance::Pull),
    ("ErrImagePull", Hindrance::Pull),
    ("ErrImageNeverPull", Hindrance::Pull),
    ("InvalidImageName", Hindrance::Pull),
    ("ImageInspectError", Hindrance::Pull),
    ("CreateContainerConfigError", Hindrance::Start),
    ("CreateContainerError", Hindrance::Start),
    ("RunContainerError", Hindrance::Start),
    ("PostStartHookError", Hindrance::Start),
    ("CrashLoopBackOff", Hindrance::Crash),
    ("Unhealthy", Hindrance::Probe),
];

impl Hindrance {
    /// From the word in an Event, a status or a kubelet's line.
    pub fn of_reason(reason: &str) -> Option<Hindrance> {
        HINDRANCES.iter().find(|row| row.0 == reason).map(|row| row.1)
    }
}

impl ClusterFact {
    pub fn names_mut(&mut self) -> Vec<&mut Name> {
        use ClusterFact::*;
        match self {
            RunsOn(name) | OwnedBy(_, name) | InRelease(name) => vec![name],
            SandboxReady { id: name } | StartsPull { image: name } | Pulled { image: name, .. } => vec![name],
            CreatesContainer { container } | Started { container, .. } => vec![container],
            Declares { container, image: other, .. }
            | ContainerCreated { container, id: other, .. }
            | Exited { container, reason: other, .. } => vec![container, other],
            Fetched { reason, message, .. } | Hindered { reason, message, .. } => vec![reason, message],
            Created
            | Deleted
            | Ready
            | Static
            | Scheduled
            | Admitted
            | MountsVolume
            | StartsSandbox
            | ImagePresent
            | Running
            | KubeletStarted
            | ClockAhead(_)
            | Installed { .. } => Vec::new(),
        }
    }
}
