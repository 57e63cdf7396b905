//! Nodes and pods as they came up, from whichever producers observed them.
//!
//! `dossiers` gathers what was seen of each pod, `milestones` picks its first instants from that, `problems` says what
//! is amiss at the end, and `stages` cuts up the time between. `nodes` and `releases` do the like, and `bursts` finds
//! the part of a long history that was a bring-up.

mod bursts;
mod containers;
mod dossiers;
mod milestones;
mod nodes;
mod pod;
mod problems;
mod releases;
mod stages;

pub use bursts::Burst;
pub use nodes::Node;
pub use pod::{Pod, PodEnd, Problem, Stage, StageKind};
pub use releases::Release;

use super::target::Ordinals;
use crate::model::{Fact, Log, Observation, RecordId};
use crate::time::Time;
use serde::{Deserialize, Serialize};

/// A time, and the record that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instant {
    pub time: Time,
    pub record: RecordId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// Each of these is in order of start.
    pub nodes: Vec<Node>,
    pub pods: Vec<Pod>,
    pub releases: Vec<Release>,
    /// The starts that the findings are about.
    pub burst: Option<Burst>,
}

impl Cluster {
    pub fn of(log: &Log, new_cluster: Option<Time>) -> Cluster {
        let is_of_cluster = |seen: &&Observation| matches!(seen.fact, Fact::Cluster(..));
        let edge = log.observations.iter().rfind(is_of_cluster).map_or(log.end, |seen| seen.time);
        let nodes = nodes::Nodes::of(log);
        let (releases, owners) = (releases::find(log), releases::Owners::of(log));
        let dossiers = dossiers::gather(log, &nodes);
        let ends = problems::Ends::of(log, &dossiers, edge);
        let mut pods: Vec<Pod> =
            dossiers.iter().filter_map(|dossier| Pod::of(log, dossier, &nodes, &owners, &ends)).collect();
        pods.sort_by_key(|pod| pod.start);
        let mut ordinals = Ordinals::default();
        for pod in &mut pods {
            pod.ordinal = ordinals.number(pod.target(log)).ordinal;
        }
        let nodes = nodes.with_pods(log, &pods);
        Cluster { burst: bursts::choose(&pods, &nodes, new_cluster), nodes, pods, releases }
    }

    pub fn start(&self) -> Option<Time> {
        let starts = [self.nodes.first().map(|node| node.start), self.pods.first().map(|pod| pod.start)];
        starts.into_iter().chain([self.releases.first().map(|release| release.began.time)]).flatten().min()
    }

    /// Whether anything shows how a pod's start went. An audit log may show only that it was made.
    pub fn has_pod_evidence(&self) -> bool {
        self.pods.iter().any(|pod| pod.ending != PodEnd::Unseen || pod.restarts > 0)
    }

    pub fn is_in_burst(&self, pod: &Pod) -> bool {
        self.burst.is_some_and(|burst| (burst.start..=burst.end).contains(&pod.start))
    }
}
