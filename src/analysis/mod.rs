//! Facts to conclusions. Knows nothing of text formats or pixels.
//!
//! A [`Run`] holds what follows from the log alone, and is worked out once. An [`Analysis`] adds what the user's grouping
//! rules can change, and is cheap to work out again.

pub mod bars;
pub mod boots;
pub mod clients;
pub mod cluster;
pub mod compare;
pub mod components;
mod description;
pub mod digest;
mod figure;
pub mod findings;
pub mod history;
mod ledger;
pub mod outages;
pub mod phases;
pub mod rules;
pub mod stalls;
pub mod steps;
mod target;
pub mod warnings;

pub use description::{Description, when};
pub use figure::{Figure, Moment};
pub use target::{Kind, Target};

use crate::model::{Log, RequestFlags, SLOW};
use crate::time::{Span, Time};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub log: Log,
    /// In order of start.
    pub boots: Vec<boots::Boot>,
    pub cluster: cluster::Cluster,
    pub stalls: Vec<stalls::Stall>,
    pub outages: Vec<outages::Outage>,
    pub steps: Vec<steps::Step>,
    pub warnings: Vec<warnings::Group>,
    pub density: warnings::Density,
    /// The shortest and the longest request, and whether all come from traces.
    pub durations: (Span, Span, bool),
    /// The findings that no grouping rule affects.
    problems: Vec<findings::Finding>,
}

impl Run {
    pub fn new(mut log: Log) -> Run {
        let boots = boots::find(&log);
        let cluster = cluster::Cluster::of(&log, boots.iter().find(|boot| boot.new_cluster).map(|boot| boot.start));
        let steps = steps::find(&log);
        if log.summary.records() == 0 {
            log.start = steps::extent(&steps)
                .map(|(start, _)| start)
                .into_iter()
                .chain(cluster.start())
                .min()
                .unwrap_or(log.start);
        }
        let (stalls, outages) = (stalls::find(&log), outages::find(&log));
        let warnings = warnings::assess(&mut log, &boots);
        let density = warnings::density(&log);
        let durations = log.requests.iter().fold((SLOW, SLOW, true), |(shortest, longest, traced), request| {
            (shortest.min(request.duration), longest.max(request.duration), traced && request.is(RequestFlags::TRACED))
        });
        let mut run =
            Run { log, boots, cluster, steps, stalls, outages, warnings, density, durations, problems: Vec::new() };
        run.problems = findings::problems(&run);
        run
    }

    /// The starts that the log shows.
    pub fn starts(&self) -> impl Iterator<Item = &boots::Boot> {
        self.boots.iter().filter(|boot| boot.start_seen)
    }

    /// When the only server started again. While one of several restarts the cluster goes on, so those do not count.
    pub fn restarts(&self) -> Vec<Time> {
        self.boots.iter().filter_map(|boot| boot.next_start).filter(|_| self.log.servers.len() == 1).collect()
    }

    /// The newest minor release that ran.
    pub fn minor_release(&self) -> Option<u32> {
        self.versions().iter().filter_map(|version| version.split('.').nth(1)?.parse().ok()).max()
    }

    /// Whether the log may time no request even if some were slow: from 1.31, traces need `-v=2`.
    pub fn may_hide_stalls(&self) -> bool {
        self.log.requests.is_empty() && self.minor_release().is_none_or(|minor| minor >= 31)
    }

    /// The releases that ran, in order of first start.
    pub fn versions(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let versions = self.boots.iter().map(|boot| boot.version).filter(|name| name.is_some() && seen.insert(*name));
        versions.map(|name| &self.log.names[name]).collect()
    }
}

/// The items that share a key, in order of key.
fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> impl Iterator<Item = Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values()
}

pub struct Analysis {
    pub run: Arc<Run>,
    pub components: Vec<components::Component>,
    pub bars: bars::Bars,
    /// By rank. The first says what failed, or else where the time went.
    pub findings: Vec<findings::Finding>,
}

impl Analysis {
    pub fn new(run: Arc<Run>, rules: &rules::Rules) -> Analysis {
        let (components, has_hidden) = components::find(&run, rules);
        let findings = findings::ranked(&run, &components, has_hidden);
        Analysis { bars: bars::Bars::new(&run, &components), run, components, findings }
    }

    /// For each of the cluster's pods, the label of its component.
    pub fn components_of_pods(&self) -> Vec<Option<&str>> {
        let mut labels = vec![None; self.run.cluster.pods.len()];
        for component in &self.components {
            component.pods.iter().for_each(|pod| labels[*pod] = Some(component.label.as_str()));
        }
        labels
    }

    /// What to show at first, where the files span far more than the burst of starts that the findings are about.
    pub fn opening(&self) -> Option<(Time, Time)> {
        let (cluster, (first, last)) = (&self.run.cluster, self.bars.extent);
        let burst = cluster.burst.filter(|_| cluster.has_pod_evidence())?;
        let lead_in = cluster.nodes.iter().map(|node| node.start).chain(self.run.starts().map(|boot| boot.start));
        let start = lead_in.filter(|start| burst.start - *start < Span::secs(600)).fold(burst.start, Ord::min);
        (burst.end > start && (burst.end - start).times(3.0) < last - first).then_some((start, burst.end))
    }

    pub fn log(&self) -> &Log {
        &self.run.log
    }
}
