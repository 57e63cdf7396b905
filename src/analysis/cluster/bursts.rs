//! An old cluster's pods were made over months. Finds the stretch that the findings should be about.

use super::{Node, Pod, PodEnd};
use crate::time::{Span, Time};
use serde::{Deserialize, Serialize};

/// After this long without a start, the next is no part of the same burst.
const LULL: Span = Span::secs(1800);
/// Fewer pods are a replacement rather than a burst.
const FEWEST: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub start: Time,
    pub end: Time,
    pub pods: usize,
    /// The cluster or its first node was made in it.
    pub is_bring_up: bool,
}

/// `pods` and `nodes` are in order of start.
pub fn choose(pods: &[Pod], nodes: &[Node], new_cluster: Option<Time>) -> Option<Burst> {
    let mut bursts: Vec<Burst> = Vec::new();
    for pod in pods {
        // What is stuck, or runs for long, would tie all later starts to its own.
        let end =
            if matches!(pod.ending, PodEnd::Ready | PodEnd::Started) { pod.end } else { pod.end.min(pod.start + LULL) };
        match bursts.last_mut().filter(|burst| pod.start - burst.end < LULL) {
            Some(burst) => (burst.end, burst.pods) = (burst.end.max(end), burst.pods + 1),
            None => bursts.push(Burst { start: pod.start, end, pods: 1, is_bring_up: false }),
        }
    }
    let first_node = nodes.iter().filter_map(|node| node.registered).map(|at| at.time).min();
    let founded = new_cluster.or(first_node);
    let bring_up =
        founded.and_then(|at| bursts.iter().find(|burst| (burst.start - LULL..=burst.end + LULL).contains(&at)));
    let latest = bursts.iter().rfind(|burst| burst.pods >= FEWEST).or(bursts.last());
    bring_up.map(|burst| Burst { is_bring_up: true, ..*burst }).or(latest.copied())
}
