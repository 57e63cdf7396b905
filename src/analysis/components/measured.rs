//! Joins pods and Helm releases to the components that the apiserver's signs gave, so that one thing is one bar.

use super::vocabulary::{self, is_generic};
use super::{Component, SignKind, Tail, waits};
use crate::analysis::Run;
use crate::analysis::cluster::{Pod, PodEnd, Release};
use crate::analysis::rules::Rules;
use crate::model::Log;
use crate::time::{Span, Time};
use foldhash::HashMap;
use itertools::Itertools;

/// Signs and pods further apart than this are not of one install.
const ONE_INSTALL: Span = Span::secs(600);

/// After this long, another pod of the same workload is a replacement, or is for a node that joined later.
const ONE_ROLLOUT: Span = Span::secs(60);

/// The pods and the release that share a namespace and a group.
#[derive(Default)]
struct Group {
    subject: String,
    /// What a rule calls it.
    ruled: Option<String>,
    pods: Vec<usize>,
    releases: Vec<usize>,
    start: Time,
}

pub fn subject_of_pod(log: &Log, pod: &Pod) -> String {
    format!("{}/{}", &log.names[pod.namespace], pod.group.as_deref().unwrap_or_default())
}

pub fn subject_of_release(log: &Log, release: &Release) -> String {
    format!("{}/{}", &log.names[release.namespace], &log.names[release.name])
}

/// Returns whether a rule hid anything.
pub fn join(components: &mut Vec<Component>, run: &Run, rules: &Rules) -> bool {
    let (groups, has_hidden) = groups(run, rules);
    if groups.is_empty() {
        return has_hidden;
    }
    let keys = sign_keys(components, &run.log);
    let mut by_label: HashMap<String, usize> =
        (0..components.len()).rev().map(|index| (components[index].label.clone(), index)).collect();
    let mut merged_into: Vec<usize> = (0..components.len()).collect();
    let shared_names = groups
        .iter()
        .map(|group| &group.subject)
        .unique()
        .map(|subject| vocabulary::split(subject).1.to_owned())
        .duplicates()
        .collect::<foldhash::HashSet<_>>();
    for group in groups {
        let name = vocabulary::split(&group.subject).1;
        let mut matching = match &group.ruled {
            Some(label) => Vec::from_iter(by_label.get(label).copied()),
            None => {
                let is_near = |index: &usize| {
                    components[*index].seen.0 - ONE_INSTALL <= group.start
                        && group.start <= components[*index].seen.1 + ONE_INSTALL
                };
                group_keys(&group, run)
                    .filter_map(|key| keys.get(&key))
                    .flatten()
                    .copied()
                    .filter(is_near)
                    .map(|index| root(&merged_into, index))
                    .sorted()
                    .dedup()
                    .collect()
            }
        };
        if matching.is_empty() {
            let label =
                group.ruled.as_deref().unwrap_or(if shared_names.contains(name) { &group.subject } else { name });
            by_label.entry(label.into()).or_insert(components.len());
            matching.push(components.len());
            merged_into.push(components.len());
            components.push(Component { tail: Tail::Unfinished, ..Component::new(label, group.start) });
        }
        let index = root(&merged_into, matching[0]);
        for other in &matching[1..] {
            // What the user has put apart stays apart.
            if !components[*other].corrected && !components[index].corrected {
                let absorbed = std::mem::replace(&mut components[*other], Component::new("", Time::default()));
                absorb(&mut components[index], absorbed);
                merged_into[*other] = index;
            }
        }
        let component = &mut components[index];
        if !component.corrected
            && !group.releases.is_empty()
            && component.releases.is_empty()
            && !shared_names.contains(name)
        {
            component.label = name.into();
        }
        component.corrected |= group.ruled.is_some();
        component.identity.push(group.subject);
        component.pods.extend(group.pods);
        component.releases.extend(group.releases);
    }
    components.iter_mut().for_each(|component| measure(component, run));
    reorder(components, &merged_into);
    has_hidden
}

fn root(merged_into: &[usize], mut index: usize) -> usize {
    while merged_into[index] != index {
        index = merged_into[index];
    }
    index
}

/// In order of start.
fn groups(run: &Run, rules: &Rules) -> (Vec<Group>, bool) {
    let (log, cluster) = (&run.log, &run.cluster);
    let pods = cluster.pods.iter().enumerate().filter(|(_, pod)| pod.group.is_some());
    let pods = pods.map(|(index, pod)| (subject_of_pod(log, pod), pod.start, Ok((index, pod))));
    let releases = cluster.releases.iter().enumerate();
    let releases = releases.map(|(index, release)| (subject_of_release(log, release), release.began.time, Err(index)));
    let (mut groups, mut indices, mut has_hidden) = (Vec::new(), HashMap::default(), false);
    for (subject, start, member) in pods.merge_by(releases, |a, b| a.1 <= b.1) {
        let own_name = member
            .ok()
            .filter(|_| !rules.list().is_empty())
            .map(|(_, pod)| format!("{}/{}", &log.names[pod.namespace], &log.names[pod.name]));
        let rule = own_name.and_then(|name| rules.matching(&name)).or_else(|| rules.matching(&subject));
        if rule.is_some_and(|rule| rule.hide) {
            has_hidden = true;
            continue;
        }
        let ruled = rule.map(|rule| rule.name.trim().to_owned());
        let index = *indices.entry((subject.clone(), ruled.clone())).or_insert_with(|| {
            groups.push(Group { subject, ruled, start, ..Group::default() });
            groups.len() - 1
        });
        match member {
            Ok((pod, _)) => groups[index].pods.push(pod),
            Err(release) => groups[index].releases.push(release),
        }
    }
    (groups, has_hidden)
}

/// The components by what a group of pods may share with them: a label, or a Service's namespace and name.
fn sign_keys(components: &[Component], log: &Log) -> HashMap<String, Vec<usize>> {
    let of_component = |(index, component): (usize, &Component)| {
        let services =
            component.signs.iter().filter(|sign| sign.kind == SignKind::Service).map(|sign| sign.subject(log));
        let stems = services.flat_map(|service| [service.to_owned(), without_role(service).to_owned()]);
        stems.chain([component.label.clone()]).unique().map(|key| (key, index)).collect_vec()
    };
    components.iter().enumerate().flat_map(of_component).into_group_map().into_iter().collect()
}

fn group_keys<'a>(group: &'a Group, run: &'a Run) -> impl Iterator<Item = String> {
    let (namespace, name) = vocabulary::split(&group.subject);
    let workloads =
        group.pods.iter().map(|pod| run.cluster.pods[*pod].workload.as_str()).filter(|name| !name.is_empty());
    let names = [name].into_iter().chain(workloads).unique().flat_map(|name| [name, without_role(name)]);
    let in_namespace = names.map(move |name| format!("{namespace}/{name}"));
    in_namespace.chain([name.to_owned(), without_role(name).to_owned()])
}

/// `glance` of `glance-api`, and `demo/web` of `demo/web-metrics-service`.
fn without_role(mut name: &str) -> &str {
    while let Some((stem, _)) = name.rsplit_once('-').filter(|(_, last)| is_generic(last)) {
        name = stem;
    }
    name
}

fn absorb(component: &mut Component, other: Component) {
    if other.seen.1 > component.seen.1 {
        component.tail = other.tail;
    }
    component.seen = (component.seen.0.min(other.seen.0), component.seen.1.max(other.seen.1));
    component.charged += other.charged;
    component.identity.extend(other.identity);
    component.signs.extend(other.signs);
    component.signs.sort_by_key(|sign| sign.time);
    component.later_uses.extend(other.later_uses);
    component.pods.extend(other.pods);
    component.releases.extend(other.releases);
}

/// The pods of its install: those of the burst if it has any there, up to the first long pause.
fn first_pods<'a>(component: &Component, run: &'a Run) -> Vec<(usize, &'a Pod)> {
    let pods = || component.pods.iter().map(|index| (*index, &run.cluster.pods[*index]));
    let first = pods().position(|(_, pod)| run.cluster.is_in_burst(pod)).unwrap_or(0);
    let (mut reach, mut workloads) = (None, foldhash::HashSet::default());
    let follows_on = |(_, pod): &(usize, &'a Pod)| {
        let longest_pause = if workloads.insert(&pod.workload) { ONE_INSTALL } else { ONE_ROLLOUT };
        let follows = reach.is_none_or(|reach| pod.start - reach <= longest_pause);
        reach = reach.max(Some(pod.end));
        follows
    };
    pods().skip(first).take_while(follows_on).collect()
}

fn measure(component: &mut Component, run: &Run) {
    component.pods.sort();
    let pods = first_pods(component, run);
    let first_pod = pods.first().map(|(_, pod)| pod.start);
    let releases = component.releases.iter().map(|index| &run.cluster.releases[*index]);
    let releases =
        releases.filter(|release| first_pod.is_none_or(|pod| pod - release.began.time <= ONE_INSTALL)).collect_vec();
    let is_stuck = pods.iter().any(|(_, pod)| pod.ending == PodEnd::Stuck);
    let ends = pods.iter().filter(|(_, pod)| pod.ending != PodEnd::Unseen).map(|(_, pod)| pod.end);
    let helm_done = releases.iter().filter_map(|release| release.ended).map(|at| at.time).max();
    let has_signs = !component.signs.is_empty();
    let starts =
        releases.iter().map(|release| release.began.time).chain(first_pod).chain(has_signs.then_some(component.seen.0));
    let Some(start) = starts.min() else { return };
    let end = match ends.max().or(helm_done.filter(|_| !has_signs)) {
        Some(end) => {
            component.tail = if is_stuck { Tail::Stuck } else { Tail::Measured };
            end
        }
        // Nothing measures its end, so what the signs gave stands.
        None if has_signs => return,
        None => pods.iter().map(|(_, pod)| pod.end).fold(start, Ord::max),
    };
    component.seen = (start, end.max(start));
    component.charged = component.seen.1 - start;
    component.waits = waits::of(&pods, component.seen);
}

/// Drops the absorbed ones, and puts the rest in order of start.
fn reorder(components: &mut Vec<Component>, merged_into: &[usize]) {
    let kept = components.drain(..).enumerate().filter(|(index, _)| merged_into[*index] == *index);
    let (old, sorted): (Vec<usize>, _) = kept.sorted_by_key(|(_, component)| component.start()).unzip();
    *components = sorted;
    let moved_to: HashMap<usize, usize> = old.into_iter().zip(0..).collect();
    for component in components {
        if let Tail::Until { next, .. } = &mut component.tail {
            *next = moved_to[&root(merged_into, *next)];
        }
    }
}
