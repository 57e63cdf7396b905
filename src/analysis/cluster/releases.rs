//! Helm's releases, and which release or workload a pod belongs to.

use super::Instant;
use super::dossiers::Dossier;
use crate::model::{ClusterFact, Fact, Log, Name, OwnerKind, Subject};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub namespace: Name,
    pub name: Name,
    pub began: Instant,
    /// When Helm was done. Unless it was told to wait, its pods were not ready then.
    pub ended: Option<Instant>,
    pub has_failed: bool,
}

pub fn find(log: &Log) -> Vec<Release> {
    let (mut releases, mut indices): (Vec<Release>, HashMap<_, usize>) = Default::default();
    for observation in &log.observations {
        let (Subject::Release(namespace, name), Fact::Cluster(_, fact)) = (observation.subject, observation.fact)
        else {
            continue;
        };
        let at = Instant { time: observation.time, record: observation.record };
        let index = *indices.entry((namespace, name)).or_insert_with(|| {
            releases.push(Release { namespace, name, began: at, ended: None, has_failed: false });
            releases.len() - 1
        });
        if let ClusterFact::Installed { failed } = fact {
            (releases[index].ended, releases[index].has_failed) = (Some(at), failed);
        }
    }
    releases
}

/// What the workloads and releases among the objects say.
pub struct Owners<'a> {
    owner_of: HashMap<(Name, &'a str), &'a str>,
    /// By the name of a workload, or of the release itself.
    release_of: HashMap<(Name, &'a str), &'a str>,
}

impl<'a> Owners<'a> {
    pub fn of(log: &'a Log) -> Owners<'a> {
        let mut owners = Owners { owner_of: HashMap::default(), release_of: HashMap::default() };
        for observation in &log.observations {
            let (Subject::Workload(namespace, name) | Subject::Release(namespace, name)) = observation.subject else {
                continue;
            };
            let key = (namespace, &log.names[name]);
            match observation.fact {
                Fact::Cluster(_, ClusterFact::OwnedBy(_, owner)) => owners.owner_of.insert(key, &log.names[owner]),
                Fact::Cluster(_, ClusterFact::InRelease(release)) => owners.release_of.insert(key, &log.names[release]),
                _ => owners.release_of.insert(key, key.1),
            };
        }
        owners
    }

    /// The name of a pod's group, and of its workload.
    pub fn group_of(&self, log: &'a Log, dossier: &Dossier) -> (String, String) {
        let (namespace, name) = (dossier.pod.namespace, &log.names[dossier.pod.name]);
        let facts = || dossier.seen.iter().map(|seen| seen.fact);
        let owner = facts().find_map(|fact| {
            if let ClusterFact::OwnedBy(kind, owner) = fact { Some((kind, &log.names[owner])) } else { None }
        });
        let labelled = facts()
            .find_map(|fact| if let ClusterFact::InRelease(release) = fact { Some(&log.names[release]) } else { None });
        let has_object = facts().any(|fact| matches!(fact, ClusterFact::Fetched { .. }));
        let workload = match owner {
            Some((OwnerKind::ReplicaSet, set)) => {
                Some(self.owner_of.get(&(namespace, set)).copied().unwrap_or(without_generated(set)))
            }
            Some((OwnerKind::Job, job)) => Some(without_ordinal(job, 8)),
            Some((OwnerKind::Workload, owner)) => Some(owner),
            Some((OwnerKind::Other, owner)) => {
                Some(if name.starts_with(owner) { without_generated(owner) } else { without_generated(name) })
            }
            None => Some(without_ordinal(without_generated(without_generated(name)), 1))
                .filter(|stem| *stem != name && !has_object),
        };
        let marked = workload.and_then(|workload| self.release_of.get(&(namespace, workload)).copied());
        // Charts put the release's name in front of their objects'.
        let by_prefix = || {
            let workload = workload?;
            workload
                .rmatch_indices('-')
                .map(|(at, _)| &workload[..at])
                .find(|stem| self.release_of.get(&(namespace, *stem)) == Some(stem))
        };
        let group = marked.or(labelled).or_else(by_prefix).or(workload).unwrap_or(&log.names[namespace]);
        (group.into(), workload.unwrap_or_default().into())
    }
}

/// Drops a random suffix or a template's hash. Kubernetes spells both without vowels.
fn without_generated(name: &str) -> &str {
    let is_generated = |suffix: &str| {
        (5..=10).contains(&suffix.len()) && suffix.bytes().all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(&byte))
    };
    name.rsplit_once('-').filter(|(_, suffix)| is_generated(suffix)).map_or(name, |(stem, _)| stem)
}

/// Drops a StatefulSet's index, or a CronJob's minute.
fn without_ordinal(name: &str, fewest_digits: usize) -> &str {
    let is_ordinal = |suffix: &str| suffix.len() >= fewest_digits && suffix.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('-').filter(|(_, suffix)| is_ordinal(suffix)).map_or(name, |(stem, _)| stem)
}
