//! Nodes, pods and releases that did not come up.

use crate::analysis::cluster::{Node, Pod, PodEnd, Problem};
use crate::analysis::findings::claims::cluster::{ClusterClaim, NotReady};
use crate::analysis::findings::{Finding, Tone};
use crate::analysis::{Moment, Run, Target, grouped};
use crate::model::Hindrance;
use crate::time::Span;
use crate::words;
use foldhash::HashSet;
use itertools::Itertools;

/// Those whose kubelet is down come first.
pub fn nodes(run: &Run) -> Vec<Finding> {
    let (log, cluster) = (&run.log, &run.cluster);
    let commonest = |node: &Node| words::tally(node.exits.iter().rev().take(10).map(|exit| &log.names[exit.1]))[0].0;
    let down = grouped(cluster.nodes.iter().filter(|node| node.is_down()), |node| commonest(node)).map(|nodes| {
        let (node, from) = (nodes[0], nodes[0].exits[0].0.time);
        let claim = ClusterClaim::KubeletExits {
            node: node.label(log).into(),
            other_nodes: nodes.len() - 1,
            times: node.exits.len(),
            from: Moment::of(log, from),
            over: node.last_seen() - from,
            reason: commonest(node).into(),
            has_pods: cluster.pods.iter().any(|pod| pod.node == node.name && pod.came_up()),
        };
        Finding::new(claim, Tone::Failure, log.end.max(from) - from, node.target(log))
    });
    let held = cluster
        .nodes
        .iter()
        .filter(|node| node.is_held && !node.is_down())
        .filter_map(|node| Some((node, node.hindered?)));
    let held = grouped(held, |(_, hindered)| hindered.0).map(|nodes| {
        let (node, (by, since, message)) = nodes[0];
        let claim = ClusterClaim::NodeNotReady {
            node: node.label(log).into(),
            other_nodes: nodes.len() - 1,
            is_registered: by != Hindrance::Registration,
            since: Moment::of(log, since.time),
            message: log.names[message].into(),
        };
        // Where the apiserver is what crashes, this is only a consequence.
        let cost = if by == Hindrance::Registration { Span::ZERO } else { log.end.max(since.time) - since.time };
        Finding::new(claim, Tone::Failure, cost, node.target(log))
    });
    down.chain(held).collect()
}

/// In the order in which their trouble began, but for the failed attempts of workloads that later succeeded.
pub fn not_ready(run: &Run) -> Vec<(&Pod, &Problem)> {
    let pods = &run.cluster.pods;
    let has_succeeded = |pod: &&Pod| pod.problem.is_none() && (pod.is_up || pod.came_up()) && !pod.workload.is_empty();
    let succeeded: HashSet<_> = pods.iter().filter(has_succeeded).map(|pod| (pod.namespace, &pod.workload)).collect();
    let is_made_good = |pod: &Pod| {
        pod.ending != PodEnd::Stuck
            && pod.ending != PodEnd::Ready
            && succeeded.contains(&(pod.namespace, &pod.workload))
    };
    let troubled = pods.iter().filter(|pod| !is_made_good(pod)).filter_map(|pod| Some((pod, pod.problem.as_ref()?)));
    troubled.sorted_by_key(|(_, problem)| problem.since.time).collect()
}

pub fn pods(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let not_ready = not_ready(run);
    let edge = not_ready.iter().map(|(pod, problem)| pod.end.max(problem.since.time)).max().unwrap_or_default();
    let same =
        grouped(not_ready, |(pod, problem)| (pod.namespace, pod.group.as_ref().ok_or(pod.name), &problem.reason));
    let finding = |pods: Vec<(&Pod, &Problem)>| {
        let (pod, problem) = pods[0];
        let claim = NotReady {
            namespace: log.names[pod.namespace].into(),
            pod: log.names[pod.name].into(),
            others: pods.len() - 1,
            problem: problem.clone(),
            since: Moment::of(log, problem.since.time),
            restarts: pod.restarts,
            has_run: pod.started.is_some() || pod.restarts > 0 || problem.by == Some(Hindrance::Crash),
            has_ended: pod.ending == PodEnd::Failed,
            is_static: pod.group.is_none(),
        };
        Finding::new(ClusterClaim::PodNotReady(claim), Tone::Failure, edge - problem.since.time, pod.target(log))
    };
    same.map(finding).collect()
}

pub fn releases(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let failed = run.cluster.releases.iter().filter(|release| release.has_failed).map(|release| {
        let ended = release.ended.unwrap_or(release.began);
        let claim = ClusterClaim::ReleaseFailed {
            name: log.names[release.name].into(),
            at: Moment::of(log, release.began.time),
        };
        Finding::new(claim, Tone::Failure, ended.time - release.began.time, Target::record(log, ended.record))
    });
    failed.collect()
}
