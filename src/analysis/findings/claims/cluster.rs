//! Claims about nodes and pods.

use super::Claim;
use crate::analysis::Moment;
use crate::analysis::cluster::{PodEnd, Problem, StageKind};
use crate::model::Hindrance;
use crate::time::Span;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum ClusterClaim {
    BringUp(BringUp),
    /// Nodes or releases, without any pod's start.
    NoPods {
        nodes: usize,
        last_ready: Option<(String, Moment)>,
        releases: usize,
        pods_made: usize,
    },
    KubeletExits {
        node: String,
        other_nodes: usize,
        times: usize,
        from: Moment,
        over: Span,
        reason: String,
        has_pods: bool,
    },
    NodeNotReady {
        node: String,
        other_nodes: usize,
        is_registered: bool,
        since: Moment,
        message: String,
    },
    PodNotReady(NotReady),
    ReleaseFailed {
        name: String,
        at: Moment,
    },
    SlowComponent {
        label: String,
        took: Span,
        parts: Vec<Part>,
        pods: usize,
    },
    PullTime {
        total: Span,
        pods: usize,
        slowest: Vec<(String, Span)>,
    },
    /// Pods that waited for the same kind of thing, and got past it.
    WaitTime {
        by: Hindrance,
        total: Span,
        pods: usize,
        longest: (String, Span),
        detail: String,
    },
    Idle {
        total: Span,
        stretches: usize,
        longest: Span,
        at: Moment,
        after: String,
        before: String,
    },
    Sequential {
        labels: Vec<String>,
        total: Span,
        longest: Span,
    },
    OtherStarts {
        pods: usize,
        span: Span,
        is_bring_up: bool,
        date: String,
    },
    ClockAhead {
        node: String,
        by: Span,
    },
    ClocksDisagree {
        pods: usize,
        by: Span,
    },
}

impl From<ClusterClaim> for Claim {
    fn from(claim: ClusterClaim) -> Claim {
        Claim::Cluster(claim)
    }
}

/// Whether all came up, when the last did, and what did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BringUp {
    pub pods: usize,
    /// Deleted, replaced, or with no sign of how they fared.
    pub uncounted: usize,
    /// Seen to be ready or done.
    pub ready: usize,
    /// Seen to start, and no more.
    pub only_started: usize,
    /// The names of those that are not ready, with the reason's word.
    pub stuck: Vec<(String, String)>,
    /// All of those were made after the burst that the rest of the claim is about.
    pub are_stuck_later: bool,
    pub fatal_exits: usize,
    pub last: Option<Last>,
    pub longest: Vec<(String, Span)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Last {
    pub label: String,
    pub at: Moment,
    /// Since the first sign of the burst.
    pub after: Span,
    pub ending: PodEnd,
    /// Other pods were made long before or after, and are not meant: whether this burst is the bring-up.
    pub of_burst: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotReady {
    pub namespace: String,
    pub pod: String,
    /// More pods of its component with the same reason.
    pub others: usize,
    pub problem: Problem,
    pub since: Moment,
    pub restarts: u32,
    pub has_run: bool,
    pub has_ended: bool,
    pub is_static: bool,
}

/// One kind of stage that a component waited in; `None` where none of its pods was starting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub kind: Option<StageKind>,
    pub by: Option<Hindrance>,
    pub length: Span,
    pub is_inferred: bool,
    pub details: Vec<String>,
}
