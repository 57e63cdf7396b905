//! One pod's first start.

use super::dossiers::Dossier;
use super::nodes::Nodes;
use super::problems::{self, Ends};
use super::releases::Owners;
use super::{Instant, milestones, stages};
use crate::analysis::{Figure, Kind, Target};
use crate::model::{ClusterFact, Hindrance, Log, Name, PodPhase, RecordId, Witness};
use crate::time::{Span, Time};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pod {
    pub namespace: Name,
    pub name: Name,
    pub node: Name,
    /// Its Helm release, or else its owner, or else its namespace. `None` for a static pod, which is its node's.
    pub group: Option<String>,
    /// The Deployment, Job or the like that made it, if any.
    pub workload: String,
    pub images: Vec<Name>,
    /// Its bar. The stages add up to it.
    pub start: Time,
    pub end: Time,
    pub ending: PodEnd,
    pub stages: Vec<Stage>,
    pub created: Option<Time>,
    pub started: Option<Time>,
    pub ready: Option<Time>,
    pub restarts: u32,
    pub problem: Option<Problem>,
    /// Its object shows it ready, or done, even if not since when.
    pub is_up: bool,
    /// It was deleted, or has no object although its neighbours have.
    pub is_gone: bool,
    /// By how much its node's clock has it start before it was made.
    pub disorder: Span,
    pub records: Vec<RecordId>,
    /// Tells it from the pods that start and end with it.
    pub(super) ordinal: u32,
}

/// What the end of a pod's bar is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PodEnd {
    Ready,
    /// Its containers run, and when it first became ready is not known.
    Started,
    Completed,
    Failed,
    /// It is not ready when the evidence ends.
    Stuck,
    /// Only the last thing seen of its first start.
    Unseen,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// Kubernetes' own word, such as `ImagePullBackOff`.
    pub reason: String,
    pub message: String,
    pub by: Option<Hindrance>,
    pub since: Instant,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}{}", self.reason, if self.message.is_empty() { "" } else { ": " }, self.message)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub kind: StageKind,
    pub start: Time,
    pub end: Time,
    /// The image, container or message.
    pub detail: String,
    pub by: Option<Hindrance>,
    pub is_inferred: bool,
    pub records: Vec<RecordId>,
}

impl Stage {
    /// The detail of a pull that has not begun.
    pub const QUEUED: &str = "queued behind other pulls";

    pub fn length(&self) -> Span {
        self.end - self.start
    }
}

/// Reports and digests carry these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum StageKind {
    Scheduling,
    Volumes,
    Sandbox,
    Pull,
    Init,
    Start,
    Readiness,
    BackOff,
    Running,
    Unexplained,
}

impl StageKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

impl Pod {
    pub fn target(&self, log: &Log) -> Target {
        Target { ordinal: self.ordinal, ..Target::new(Kind::Pod, log, self.start, self.end) }
    }

    /// `None` if nothing was seen of it that has a time of its own.
    pub(super) fn of(log: &Log, dossier: &Dossier, nodes: &Nodes, owners: &Owners, ends: &Ends) -> Option<Pod> {
        let milestones = milestones::of(log, dossier, nodes.restarts(dossier.node));
        let problem = problems::of(log, dossier, &milestones, ends);
        let is_activity = |fact| {
            use ClusterFact::*;
            !matches!(
                fact,
                Created | Deleted | RunsOn(_) | Static | OwnedBy(..) | InRelease(_) | Declares { .. } | Fetched { .. }
            )
        };
        let mut activity = dossier.all(is_activity).map(|seen| seen.at.time).peekable();
        let first_activity = activity.peek().copied();
        let start = milestones
            .created
            .map(|at| at.time)
            .or(first_activity)
            .or(problem.as_ref().map(|problem| problem.since.time))?;
        // A whole second may lie before an exact time that came first.
        let not_before =
            |at: Option<Instant>, earlier: Option<Time>| at.map(|at| at.time.max(earlier.unwrap_or(start)));
        let started = not_before(milestones.started, None);
        let running = not_before(milestones.last_retry, started).or(started);
        let (ready, finished) = (not_before(milestones.ready, running), not_before(milestones.finished, running));
        let (ending, end) = match (finished, ready, running) {
            (Some(end), ..) if milestones.phase == Some(PodPhase::Failed) => (PodEnd::Failed, end),
            (Some(end), ..) => (PodEnd::Completed, end),
            (_, Some(end), _) => (PodEnd::Ready, end),
            _ if problem.is_some() && milestones.phase != Some(PodPhase::Failed) => {
                (PodEnd::Stuck, ends.edge.max(start))
            }
            (.., Some(end)) => (PodEnd::Started, end),
            _ => {
                let restart = milestones.containers.iter().flat_map(|container| &container.restarted).min();
                let of_first_start = activity.take_while(|time| restart.is_none() && *time - start < Span::secs(3600));
                let arrived = milestones.admitted.or(milestones.scheduled).map(|at| at.time);
                (
                    PodEnd::Unseen,
                    of_first_start.chain(arrived.filter(|at| *at - start < Span::secs(3600))).fold(start, Ord::max),
                )
            }
        };
        let held_by = problem.as_ref().filter(|_| ending == PodEnd::Stuck);
        let stages =
            stages::of(&stages::Evidence { log, dossier, milestones: &milestones, problem: held_by, start, end });
        let (group, workload) = owners.group_of(log, dossier);
        let pulled = dossier
            .seen
            .iter()
            .filter_map(|seen| if let ClusterFact::Pulled { image, .. } = seen.fact { Some(image) } else { None });
        let images = milestones.containers.iter().map(|container| container.image).chain(pulled);
        let objects =
            dossier.seen.iter().filter(|seen| seen.witness == Witness::Object).map(|seen| seen.at.record).take(1);
        let instants =
            [milestones.created, milestones.started, milestones.ready, problem.as_ref().map(|problem| problem.since)];
        let of_stages = stages.iter().flat_map(|stage| stage.records.iter().copied());
        let records = instants.into_iter().flatten().map(|at| at.record).chain(objects).chain(of_stages);
        Some(Pod {
            namespace: dossier.pod.namespace,
            name: dossier.pod.name,
            node: dossier.node,
            group: (!dossier.is_static()).then_some(group),
            workload,
            images: images.filter(|image| image.is_some()).unique().collect(),
            start,
            end,
            ending,
            created: milestones
                .created
                .map(|at| at.time)
                .or(milestones.admitted.filter(|_| dossier.is_static()).map(|_| start)),
            started,
            ready,
            restarts: milestones.containers.iter().fold(0, |sum, container| sum.saturating_add(container.restarts)),
            is_gone: problems::is_gone(dossier, &milestones, ends),
            is_up: matches!(milestones.phase, Some(PodPhase::Ready | PodPhase::Succeeded)),
            disorder: first_activity.map_or(Span::ZERO, |first| (start - first).max(Span::ZERO)),
            records: records.chain(dossier.seen.first().map(|seen| seen.at.record)).unique().collect(),
            problem,
            stages,
            ordinal: 0,
        })
    }

    pub fn length(&self) -> Span {
        self.end - self.start
    }

    pub fn figure(&self) -> Figure {
        match self.ending {
            PodEnd::Unseen if self.stages.is_empty() => Figure::OneSign,
            PodEnd::Unseen | PodEnd::Stuck => Figure::AtLeast(self.length()),
            _ => Figure::Measured(self.length()),
        }
    }

    pub fn longest_stage(&self) -> Option<&Stage> {
        self.stages.iter().max_by_key(|stage| stage.length())
    }

    /// Whether its bar ends where its start did.
    pub fn came_up(&self) -> bool {
        matches!(self.ending, PodEnd::Ready | PodEnd::Started | PodEnd::Completed)
    }
}
