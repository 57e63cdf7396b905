//! Whether nodes and pods came up, and where their time went.

mod failures;
mod time;
mod verdict;

pub use verdict::verdict;

use super::claims::cluster::ClusterClaim;
use super::{Finding, Tone};
use crate::analysis::Run;
use crate::analysis::components::Component;
use crate::time::Span;

/// All but the verdict, in lists of one kind.
pub fn findings(run: &Run, components: &[Component]) -> Vec<Vec<Finding>> {
    vec![
        failures::nodes(run),
        failures::pods(run),
        failures::releases(run),
        time::slow_components(run, components),
        time::totals(run, components),
        Vec::from_iter(time::idle(run, components)),
        Vec::from_iter(time::sequential(run, components)),
        Vec::from_iter(other_starts(run)),
        clocks(run),
    ]
}

fn other_starts(run: &Run) -> Option<Finding> {
    let (log, pods) = (&run.log, &run.cluster.pods);
    let burst = run.cluster.burst.filter(|burst| burst.pods < pods.len())?;
    let (span, date) = (pods.last()?.start - pods.first()?.start, burst.start.day(log.utc_offset));
    let claim = ClusterClaim::OtherStarts { pods: pods.len() - burst.pods, span, is_bring_up: burst.is_bring_up, date };
    Some(Finding::new(claim, Tone::Notice, Span::ZERO, None))
}

fn clocks(run: &Run) -> Vec<Finding> {
    let (log, cluster) = (&run.log, &run.cluster);
    let ahead = cluster.nodes.iter().filter(|node| node.clock_ahead >= Span::secs(1)).map(|node| {
        let claim = ClusterClaim::ClockAhead { node: node.label(log).into(), by: node.clock_ahead };
        Finding::new(claim, Tone::Notice, node.clock_ahead, node.target(log))
    });
    let early = || cluster.pods.iter().filter(|pod| pod.disorder > Span::secs(2));
    let disagree = early().max_by_key(|pod| pod.disorder).map(|worst| {
        let claim = ClusterClaim::ClocksDisagree { pods: early().count(), by: worst.disorder };
        Finding::new(claim, Tone::Notice, worst.disorder, worst.target(log))
    });
    ahead.chain(disagree).collect()
}
