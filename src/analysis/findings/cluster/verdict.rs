//! The first sentence of a run that has nodes or pods.

use super::{failures, time};
use crate::analysis::boots::Ending;
use crate::analysis::cluster::{Pod, PodEnd};
use crate::analysis::components::Component;
use crate::analysis::findings::claims::cluster::{BringUp, ClusterClaim, Last};
use crate::analysis::findings::{Finding, Tone};
use crate::analysis::{Moment, Run};
use crate::time::Span;
use itertools::Itertools;

/// `None` where the apiserver's log says more than the nodes and pods do.
pub fn verdict(run: &Run, components: &[Component]) -> Option<Finding> {
    let (log, cluster) = (&run.log, &run.cluster);
    let has_pod_up = cluster.pods.iter().any(|pod| pod.came_up() || pod.is_up);
    let down = failures::nodes(run).into_iter().next().filter(|_| cluster.nodes.iter().any(|node| node.is_down()));
    if let Some(down) = down.filter(|_| !has_pod_up && run.boots.is_empty()) {
        return Some(down);
    }
    if !cluster.has_pod_evidence() {
        let ready =
            cluster.nodes.iter().filter_map(|node| Some((node, node.ready?.time))).max_by_key(|(_, time)| *time);
        let claim = ClusterClaim::NoPods {
            nodes: cluster.nodes.len(),
            last_ready: ready.map(|(node, time)| (node.label(log).into(), Moment::of(log, time))),
            releases: cluster.releases.len(),
            pods_made: cluster.pods.len(),
        };
        let evidence = ready.map(|(node, _)| node.target(log));
        return (run.boots.is_empty() && run.steps.is_empty() && log.requests.is_empty() && cluster.start().is_some())
            .then(|| Finding::new(claim, Tone::Summary, log.span(), evidence));
    }
    let stuck = failures::not_ready(run);
    // A pod that was replaced, or a Job's attempt that a later one made good, is no part of the result.
    let is_counted = |pod: &&Pod| pod.problem.is_none() && !pod.is_gone && (pod.came_up() || pod.is_up);
    let up = cluster.pods.iter().filter(is_counted).collect_vec();
    let ready = up.iter().filter(|pod| pod.is_up || pod.ending != PodEnd::Started).count();
    let last = cluster
        .pods
        .iter()
        .filter(|pod| pod.came_up() && pod.problem.is_none() && !pod.is_gone && cluster.is_in_burst(pod))
        .max_by_key(|pod| pod.end);
    let longest = time::longest(run, components);
    let claim = BringUp {
        pods: up.len() + stuck.len(),
        uncounted: cluster.pods.len().saturating_sub(up.len() + stuck.len()),
        ready,
        only_started: up.len() - ready,
        stuck: stuck.iter().map(|(pod, problem)| (log.names[pod.name].into(), problem.reason.clone())).collect(),
        are_stuck_later: cluster.burst.is_some_and(|burst| stuck.iter().all(|(pod, _)| pod.start > burst.end)),
        fatal_exits: run.boots.iter().filter(|boot| matches!(boot.ending, Ending::Fatal(..))).count(),
        last: last.zip(cluster.burst).map(|(pod, burst)| Last {
            label: pod.group.clone().unwrap_or_else(|| log.names[pod.name].into()),
            at: Moment::of(log, pod.end),
            after: pod.end - burst.start,
            ending: pod.ending,
            of_burst: (burst.pods < cluster.pods.len()).then_some(burst.is_bring_up),
        }),
        longest: longest.iter().take(3).map(|component| (component.label.clone(), component.duration())).collect(),
    };
    let evidence = (stuck.first().map(|(pod, _)| pod.target(log)))
        .or(longest.first().map(|top| top.target(log)))
        .or(last.map(|pod| pod.target(log)));
    let tone = if stuck.is_empty() { Tone::Summary } else { Tone::Failure };
    let cost = cluster.burst.map_or(Span::ZERO, |burst| burst.end - burst.start);
    Some(Finding::new(ClusterClaim::BringUp(claim), tone, cost, evidence))
}
