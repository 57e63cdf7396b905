//! What a component's time went to: the stages of the pod that it waited for last, and before that pod was made, of
//! the one that it waited for then.

use super::Component;
use crate::analysis::cluster::{Pod, PodEnd, Stage, StageKind};
use crate::time::{Span, Time};
use itertools::Itertools;

/// Pods of one component seldom follow one another more often.
const MOST_PODS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Wait {
    /// An index into the cluster's pods.
    pub pod: usize,
    /// The part of the pod's stage that the component waited for.
    pub stage: Stage,
}

pub fn of(pods: &[(usize, &Pod)], (start, end): (Time, Time)) -> Vec<Wait> {
    let (mut waits, mut until) = (Vec::new(), end);
    for _ in 0..MOST_PODS {
        let earlier =
            pods.iter().filter(|(_, pod)| pod.start < until && pod.end > start && pod.ending != PodEnd::Unseen);
        let last = earlier
            .max_by_key(|(_, pod)| (pod.end.min(until), pod.ending == PodEnd::Stuck, std::cmp::Reverse(pod.start)));
        let Some((index, pod)) = last else { break };
        let stages = pod.stages.iter().rev().filter(|stage| stage.start < until);
        waits.extend(
            stages.map(|stage| Wait { pod: *index, stage: Stage { end: stage.end.min(until), ..stage.clone() } }),
        );
        until = pod.start;
    }
    waits.reverse();
    waits
}

impl Component {
    /// The time that it waited in each kind of stage, the longest first.
    pub fn stage_totals(&self) -> Vec<(StageKind, Span)> {
        let by_kind = self.waits.iter().map(|wait| (wait.stage.kind, wait.stage.length())).into_grouping_map().sum();
        by_kind.into_iter().sorted_by_key(|(kind, total)| (std::cmp::Reverse(*total), *kind)).collect()
    }

    /// The stage that took most of it.
    pub fn cause(&self) -> Option<StageKind> {
        self.stage_totals().first().map(|(kind, _)| *kind)
    }
}
