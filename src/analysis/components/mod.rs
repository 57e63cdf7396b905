//! Installed components, from the instants at which API groups, Services and kinds first appear.
//!
//! `signs` picks the events that mean an install, `grouping` sorts them into clusters, `parallel` finds installs that
//! overlap, and `labels` names a cluster. Here the user's rules are applied and the time is shared out.
//! Where there are pods, `measured` joins them in and gives the true ends, and `waits` says what each waited for.

mod grouping;
mod labels;
mod measured;
mod parallel;
mod signs;
mod vocabulary;
mod waits;

pub use signs::{Sign, SignKind};
pub use waits::Wait;

use super::rules::Rules;
use super::target::Ordinals;
use super::{Figure, Kind, Run, Target};
use crate::model::Log;
use crate::time::{Span, Time};
use foldhash::HashMap;
use itertools::Itertools;

/// After a longer silence, the next install says nothing about when this one ended.
const LONGEST_TAIL: Span = Span::secs(3600);

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    pub label: String,
    /// What it is recognised by in another run, whatever its label: root domains and Service stems.
    pub identity: Vec<String>,
    /// In order of time. Empty if only its pods or its Helm release show it.
    pub signs: Vec<Sign>,
    /// Indices into the cluster's pods and releases.
    pub pods: Vec<usize>,
    pub releases: Vec<usize>,
    /// What its time went to, in order of time. Empty unless pods measure it.
    pub waits: Vec<Wait>,
    /// Its first and last evidence.
    seen: (Time, Time),
    /// First uses of its kinds that came too late to be part of the install.
    pub later_uses: Vec<Sign>,
    pub tail: Tail,
    /// Its part of the log's span. Each second goes once to the component that spoke last, but one that is
    /// measured has its own length, which may overlap others'.
    pub charged: Span,
    /// A rule of the user's named it.
    pub corrected: bool,
    ordinal: u32,
}

/// What is known about the time after a component's last sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tail {
    /// Inferred to last until another component's next sign.
    Until { end: Time, next: usize },
    /// No install follows, so its end is not in the log.
    Open,
    /// Others were being installed at the same time, so their signs say nothing about its end.
    Parallel,
    /// The next install comes after a restart or a hole in the file, or more than an hour later.
    Interrupted,
    /// Its last pod came up, or else Helm was done with it.
    Measured,
    /// One of its pods is not ready when the evidence ends.
    Stuck,
    /// Its pods or its release are seen, but not how they ended.
    Unfinished,
}

impl Component {
    fn new(label: &str, start: Time) -> Component {
        Component {
            label: label.into(),
            identity: Vec::new(),
            signs: Vec::new(),
            pods: Vec::new(),
            releases: Vec::new(),
            waits: Vec::new(),
            seen: (start, start),
            later_uses: Vec::new(),
            tail: Tail::Open,
            charged: Span::ZERO,
            corrected: false,
            ordinal: 0,
        }
    }

    pub fn start(&self) -> Time {
        self.seen.0
    }

    pub fn last_sign(&self) -> Time {
        self.seen.1
    }

    /// `None` when open-ended.
    pub fn end(&self) -> Option<Time> {
        match self.tail {
            Tail::Until { end, .. } => Some(end),
            Tail::Open | Tail::Stuck => None,
            Tail::Parallel | Tail::Interrupted | Tail::Measured | Tail::Unfinished => Some(self.last_sign()),
        }
    }

    /// The duration that its row shows: its share of the span, or in a parallel install what was observed.
    pub fn duration(&self) -> Span {
        if self.tail == Tail::Parallel { self.last_sign() - self.start() } else { self.charged }
    }

    pub fn figure(&self) -> Figure {
        match self.tail {
            Tail::Until { .. } => Figure::Inferred(self.duration()),
            Tail::Open => Figure::NoEnd,
            Tail::Measured => Figure::Measured(self.duration()),
            Tail::Stuck => Figure::AtLeast(self.duration()),
            _ if self.duration() == Span::ZERO => Figure::OneSign,
            Tail::Parallel | Tail::Interrupted | Tail::Unfinished => Figure::AtLeast(self.duration()),
        }
    }

    /// Its share of the log's span; empty if no time is charged to it.
    pub fn share(&self, log: &Log) -> String {
        if self.charged > Span::ZERO { crate::words::percent(self.charged.share_of(log.span())) } else { String::new() }
    }

    pub fn target(&self, log: &Log) -> Target {
        Target {
            ordinal: self.ordinal,
            ..Target::new(Kind::Component, log, self.start(), self.end().unwrap_or(log.end.max(self.last_sign())))
        }
    }

    /// The API groups, Services and groups of pods that rules match it by.
    pub fn subjects(&self, run: &Run) -> Vec<String> {
        let (log, cluster) = (&run.log, &run.cluster);
        let of_signs = self.signs.iter().map(|sign| sign.subject(log).to_owned());
        let of_pods = self.pods.iter().map(|pod| measured::subject_of_pod(log, &cluster.pods[*pod]));
        let of_releases =
            self.releases.iter().map(|release| measured::subject_of_release(log, &cluster.releases[*release]));
        of_signs.chain(of_pods).chain(of_releases).sorted().dedup().collect()
    }
}

/// In order of start; and whether a rule hid anything.
pub fn find(run: &Run, rules: &Rules) -> (Vec<Component>, bool) {
    let log = &run.log;
    let mut signs = signs::of(run);
    let crowded = parallel::crowded_times(log, &signs);
    let clusters = grouping::group(log, &mut signs, &crowded);
    let (mut components, has_hidden) = corrected(log, &signs, &labels::of(log, &signs, clusters), rules);
    share_out_time(&mut components, &crowded, &run.restarts(), &log.summary.holes);
    let has_hidden = has_hidden | measured::join(&mut components, run, rules);
    let mut ordinals = Ordinals::default();
    for component in &mut components {
        component.ordinal = ordinals.number(component.target(log)).ordinal;
    }
    (components, has_hidden)
}

/// Makes a component of each cluster, except that signs which a rule matches go where it says.
fn corrected(log: &Log, signs: &[Sign], labels: &[String], rules: &Rules) -> (Vec<Component>, bool) {
    let mut cluster_by_label = HashMap::default();
    for (cluster, label) in labels.iter().enumerate() {
        cluster_by_label.entry(label.as_str()).or_insert(cluster);
    }
    let mut components: Vec<Component> = Vec::new();
    let mut index_of: HashMap<Result<usize, &str>, usize> = HashMap::default();
    let mut rule_of = HashMap::default();
    for sign in signs {
        let Some(cluster) = sign.cluster else { continue };
        let rule = *rule_of.entry(sign.subject(log)).or_insert_with(|| rules.matching(sign.subject(log)));
        let (key, label) = match rule.map(|rule| (rule.hide, rule.name.trim())) {
            Some((true, _)) => continue,
            Some((_, name)) => (cluster_by_label.get(name).copied().ok_or(name), name),
            None => (Ok(cluster), labels[cluster].as_str()),
        };
        if sign.reason == grouping::LATER_USE {
            if let Some(index) = index_of.get(&key) {
                components[*index].later_uses.push(*sign);
            }
            continue;
        }
        let index = *index_of.entry(key).or_insert_with(|| {
            components.push(Component::new(label, sign.time));
            components.len() - 1
        });
        let component = &mut components[index];
        component.seen.1 = sign.time;
        component.corrected |= rule.is_some();
        component.identity.push(sign.identity(log));
        component
            .signs
            .push(Sign { reason: if rule.is_some() { "matches one of your rules" } else { sign.reason }, ..*sign });
    }
    for component in &mut components {
        component.identity.sort();
        component.identity.dedup();
    }
    (components, rule_of.values().flatten().any(|rule| rule.hide))
}

fn share_out_time(components: &mut [Component], crowded: &[(Time, Time)], restarts: &[Time], holes: &[(Time, Time)]) {
    let mut spoken: Vec<(Time, usize)> = components
        .iter()
        .enumerate()
        .flat_map(|(index, component)| component.signs.iter().map(move |sign| (sign.time, index)))
        .collect();
    spoken.sort();
    let is_parallel = parallel::overlapping(components, crowded);
    for pair in spoken.windows(2) {
        let [(time, speaker), (end, next)] = *pair else { continue };
        let next_restart = restarts.get(restarts.partition_point(|restart| *restart <= time));
        let is_interrupted = end - time > LONGEST_TAIL
            || next_restart.is_some_and(|restart| *restart <= end)
            || holes.iter().any(|(from, to)| *from < end && time < *to);
        let component = &mut components[speaker];
        if !is_parallel[speaker] && !is_interrupted {
            component.charged += end - time;
        }
        if time == component.last_sign() && next != speaker {
            component.tail = if is_interrupted { Tail::Interrupted } else { Tail::Until { end, next } };
        }
    }
    for (component, _) in components.iter_mut().zip(is_parallel).filter(|(_, is_parallel)| *is_parallel) {
        component.tail = Tail::Parallel;
    }
}
