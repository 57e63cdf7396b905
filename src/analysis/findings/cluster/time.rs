//! Where the time of a burst of starts went: by component, by kind of wait, and to nothing at all.

use crate::analysis::cluster::{Pod, PodEnd, Stage, StageKind};
use crate::analysis::components::{Component, Tail, Wait};
use crate::analysis::findings::claims::cluster::{ClusterClaim, Part};
use crate::analysis::findings::{Finding, Tone};
use crate::analysis::{Moment, Run, grouped};
use crate::model::Hindrance;
use crate::time::{Span, Time};
use itertools::Itertools;
use std::cmp::Reverse;

/// Nothing shorter gets a sentence.
const WORTH_SAYING: Span = Span::secs(10);
const MOST_COMPONENTS: usize = 5;
/// A shorter pause between two starts is the installer's own pace.
const IDLE: Span = Span::secs(30);

fn measured<'a>(run: &Run, components: &'a [Component]) -> impl Iterator<Item = &'a Component> {
    let is_in_burst = |component: &Component| {
        component.waits.first().is_some_and(|wait| run.cluster.is_in_burst(&run.cluster.pods[wait.pod]))
    };
    components.iter().filter(move |component| component.tail == Tail::Measured && is_in_burst(component))
}

/// The components of the burst that are worth naming, the longest first.
pub fn longest<'a>(run: &Run, components: &'a [Component]) -> Vec<&'a Component> {
    let mut longest = measured(run, components)
        .k_largest_by_key(MOST_COMPONENTS, |component| (component.duration(), Reverse(component.start())))
        .collect_vec();
    let least = longest.first().map_or(Span::ZERO, |top| top.duration().times(0.1)).max(WORTH_SAYING);
    longest.retain(|component| component.duration() >= least);
    longest
}

pub fn slow_components(run: &Run, components: &[Component]) -> Vec<Finding> {
    let finding = |component: &Component| {
        let (label, took) = (component.label.clone(), component.duration());
        let pods = component.waits.iter().map(|wait| wait.pod).unique().count();
        let claim = ClusterClaim::SlowComponent { label, took, parts: parts(component), pods };
        Finding::new(claim, Tone::Delay, took, component.target(&run.log))
    };
    longest(run, components).into_iter().map(finding).collect()
}

/// The few that matter, in order of time.
fn parts(component: &Component) -> Vec<Part> {
    let of_kind = grouped(&component.waits, |wait| (wait.stage.kind, wait.stage.by)).map(|waits: Vec<&Wait>| {
        let stages = || waits.iter().map(|wait| &wait.stage);
        let longest_first = stages().sorted_by_key(|stage| Reverse(stage.length()));
        let details =
            longest_first.map(|stage| stage.detail.clone()).filter(|detail| !detail.is_empty()).unique().collect();
        let (first, is_inferred) =
            (&waits[0].stage, stages().any(|stage| stage.is_inferred && stage.kind != StageKind::Pull));
        (
            first.start,
            Part {
                kind: Some(first.kind),
                by: first.by,
                length: stages().map(Stage::length).sum(),
                is_inferred,
                details,
            },
        )
    });
    let length = component.duration() - component.waits.iter().map(|wait| wait.stage.length()).sum();
    let gap = component.waits.iter().tuple_windows().map(|(a, b)| (b.stage.start - a.stage.end, a.stage.end)).max();
    let gap_start = gap.filter(|(gap, _)| *gap + *gap > length).map_or(component.start(), |(_, start)| start);
    let none = (gap_start, Part { kind: None, by: None, length, is_inferred: false, details: Vec::new() });
    let large = of_kind.chain([none]).filter(|(_, part)| part.length.share_of(component.duration()) >= 0.1);
    large
        .k_largest_by_key(3, |(_, part)| part.length)
        .sorted_by_key(|(start, _)| *start)
        .map(|(_, part)| part)
        .collect()
}

/// How long at least one of these lasts.
fn covered(ranges: impl Iterator<Item = (Time, Time)>) -> Span {
    let joined = ranges.sorted().coalesce(|a, b| if b.0 <= a.1 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) });
    joined.map(|(start, end)| end - start).sum()
}

/// Pods wait side by side, so a total is the time in which any of them did.
pub fn totals(run: &Run, components: &[Component]) -> Vec<Finding> {
    let (log, cluster) = (&run.log, &run.cluster);
    let pods = cluster.pods.iter().filter(|pod| cluster.is_in_burst(pod));
    // What still holds a pod back has a finding of its own.
    let stages = pods.flat_map(|pod| {
        pod.stages
            .iter()
            .filter(|stage| pod.ending != PodEnd::Stuck || stage.end < pod.end)
            .map(move |stage| (pod, stage))
    });
    let waits = stages
        .filter(|(_, stage)| (stage.kind == StageKind::Pull || stage.by.is_some()) && stage.length() >= Span::secs(1));
    let named = longest(run, components);
    let finding = |waits: Vec<(&Pod, &Stage)>| {
        // One component's own finding says the same, except for the names of images.
        let is_all_in = |component: &&Component| {
            let groups = component.waits.iter().map(|wait| &cluster.pods[wait.pod].group).dedup().collect_vec();
            waits.iter().all(|(pod, stage)| stage.by.is_some() && groups.contains(&&pod.group))
        };
        if named.iter().any(is_all_in) {
            return None;
        }
        let total = Some(covered(waits.iter().map(|(_, stage)| (stage.start, stage.end))))
            .filter(|total| *total >= WORTH_SAYING)?;
        let pods = waits.iter().unique_by(|(pod, _)| (pod.namespace, pod.name)).count();
        let (pod, stage) = waits.iter().max_by_key(|(_, stage)| stage.length())?;
        let claim = match stage.by {
            Some(by) => {
                let longest = (log.names[pod.name].into(), stage.length());
                ClusterClaim::WaitTime { by, total, pods, longest, detail: stage.detail.clone() }
            }
            None => {
                let named = waits
                    .iter()
                    .map(|(_, stage)| *stage)
                    .filter(|stage| !["", Stage::QUEUED].contains(&stage.detail.as_str()));
                let slowest =
                    named.sorted_by_key(|stage| Reverse(stage.length())).unique_by(|stage| &stage.detail).take(3);
                ClusterClaim::PullTime {
                    total,
                    pods,
                    slowest: slowest.map(|stage| (stage.detail.clone(), stage.length())).collect(),
                }
            }
        };
        Some(Finding::new(claim, Tone::Delay, total, pod.target(log)))
    };
    let network_and_sandbox =
        |by: Option<Hindrance>| by.map(|by| if by == Hindrance::Sandbox { Hindrance::Network } else { by });
    grouped(waits, |(_, stage)| network_and_sandbox(stage.by)).filter_map(finding).collect()
}

/// Stretches in which no pod, node, server or other component was starting.
pub fn idle(run: &Run, components: &[Component]) -> Option<Finding> {
    let (log, cluster) = (&run.log, &run.cluster);
    let burst = cluster.burst.filter(|burst| {
        (burst.is_bring_up || burst.pods == cluster.pods.len()) && measured(run, components).next().is_some()
    })?;
    let pods = cluster.pods.iter().filter(|pod| cluster.is_in_burst(pod));
    // A pod whose end is not known may have been starting at any time after.
    let unknown_from = pods.clone().filter(|pod| pod.ending == PodEnd::Unseen && pod.is_up).map(|pod| pod.end).min();
    let of_pods = pods.map(|pod| (pod.start, pod.end, pod.group.as_deref().unwrap_or(&log.names[pod.name]), Some(pod)));
    let of_nodes = cluster.nodes.iter().map(|node| (node.start, node.last_seen(), node.label(log), None));
    let of_boots = run.starts().map(|boot| (boot.start, boot.settled(), "the apiserver's start", None));
    let of_signs = components.iter().flat_map(|component| {
        component.signs.iter().map(|sign| (sign.time, sign.time, component.label.as_str(), None))
    });
    let busy = of_pods
        .chain(of_nodes)
        .chain(of_boots)
        .chain(of_signs)
        .filter(|busy| busy.1 >= burst.start && busy.0 <= burst.end);
    let (mut reach, mut gaps): (Option<(Time, &str)>, Vec<_>) = (None, Vec::new());
    for (start, end, label, pod) in busy.sorted_by_key(|busy| busy.0) {
        let is_idle = |(until, _): &(Time, &str)| {
            start - *until >= IDLE && unknown_from.is_none_or(|from| (*until - from).abs() > Span::secs(300))
        };
        gaps.extend(reach.filter(is_idle).map(|(until, after)| (start - until, until, after, label, pod)));
        reach = reach.filter(|reach| reach.0 >= end).or(Some((end, label)));
    }
    let &(longest, from, after, before, pod) = gaps.iter().max_by_key(|gap| gap.0)?;
    let (total, at) = (gaps.iter().map(|gap| gap.0).sum(), Moment::of(log, from));
    let claim =
        ClusterClaim::Idle { total, stretches: gaps.len(), longest, at, after: after.into(), before: before.into() };
    Some(Finding::new(claim, Tone::Delay, total, pod.map(|pod| pod.target(log))))
}

/// The longest run of installs that each began only when the one before was up.
pub fn sequential(run: &Run, components: &[Component]) -> Option<Finding> {
    let long = measured(run, components).filter(|component| component.duration() >= WORTH_SAYING).collect_vec();
    let follows = |a: &&Component, b: &&Component| (Span::secs(-1)..IDLE).contains(&(b.start() - a.last_sign()));
    let total = |chain: &[&Component]| chain.iter().map(|component| component.duration()).sum::<Span>();
    let chain = long.chunk_by(follows).filter(|chain| chain.len() >= 3).max_by_key(|chain| total(chain))?;
    let longest = chain.iter().map(|component| component.duration()).max()?;
    let labels = chain.iter().map(|component| component.label.clone()).collect();
    let claim = ClusterClaim::Sequential { labels, total: total(chain), longest };
    Some(Finding::new(claim, Tone::Delay, total(chain) - longest, chain[0].target(&run.log)))
}
