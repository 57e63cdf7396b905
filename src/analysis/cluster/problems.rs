//! Why a pod is not running or not ready when the evidence ends.

use super::dossiers::{Dossier, Seen};
use super::milestones::Milestones;
use super::{Instant, Problem};
use crate::model::{ClusterFact, Hindrance, Log, Name, PodPhase, Witness};
use crate::time::{Span, Time};
use foldhash::{HashMap, HashSet};

/// Where each kind of evidence ends.
pub struct Ends {
    /// The last observation of any pod or node.
    pub edge: Time,
    /// The last record of each stream.
    of_streams: HashMap<u16, Time>,
    /// The namespaces whose Pods were fetched. A pod of theirs without an object is gone.
    fetched: HashSet<Name>,
}

impl Ends {
    pub fn of(log: &Log, dossiers: &[Dossier], edge: Time) -> Ends {
        let records = log.order.iter().map(|id| log.record(*id));
        let has_object =
            |dossier: &&Dossier| dossier.all(|fact| matches!(fact, ClusterFact::Fetched { .. })).next().is_some();
        Ends {
            edge,
            of_streams: if dossiers.is_empty() {
                HashMap::default()
            } else {
                records.map(|record| (record.stream, record.time)).collect()
            },
            fetched: dossiers.iter().filter(has_object).map(|dossier| dossier.pod.namespace).collect(),
        }
    }
}

/// Whether a fact shows that the pod got past a hindrance.
pub fn overcomes(fact: ClusterFact, hindrance: Hindrance) -> bool {
    use ClusterFact::*;
    let last_overcome = match fact {
        Scheduled | Admitted | MountsVolume => Hindrance::Scheduler,
        StartsSandbox => Hindrance::Volume,
        SandboxReady { .. } | StartsPull { .. } | ImagePresent => Hindrance::Sandbox,
        Hindered { by, .. } if by >= Hindrance::Pull => Hindrance::Sandbox,
        Hindered { by, .. } if by > Hindrance::Scheduler => Hindrance::Scheduler,
        Pulled { .. } => Hindrance::Pull,
        Started { .. } | Running => Hindrance::Start,
        Ready => Hindrance::Probe,
        _ => return false,
    };
    hindrance <= last_overcome
}

fn is_deleted(dossier: &Dossier) -> bool {
    let last = dossier.all(|fact| matches!(fact, ClusterFact::Deleted | ClusterFact::Started { .. })).next_back();
    last.is_some_and(|seen| seen.fact == ClusterFact::Deleted)
}

pub fn is_gone(dossier: &Dossier, milestones: &Milestones, ends: &Ends) -> bool {
    milestones.phase.is_none()
        && (is_deleted(dossier) || (ends.fetched.contains(&dossier.pod.namespace) && !dossier.is_static()))
}

pub fn of(log: &Log, dossier: &Dossier, milestones: &Milestones, ends: &Ends) -> Option<Problem> {
    let last = |wanted: fn(ClusterFact) -> bool| dossier.all(wanted).next_back();
    let (is_deleted, standing) = (is_deleted(dossier), standing_hindrance(dossier));
    let since = |by: Option<Hindrance>, at: Instant| {
        dossier
            .all(|fact| matches!(fact, ClusterFact::Hindered { by: other, .. } if Some(other) == by))
            .next()
            .map_or(at, |first| first.at.min(at))
    };
    let text = |name: Name| log.names[name].to_owned();
    match last(|fact| matches!(fact, ClusterFact::Fetched { .. })) {
        Some(&Seen { at, fact: ClusterFact::Fetched { reason, message, .. }, .. }) => {
            let has_recovered = last(|fact| fact == ClusterFact::Ready).is_some_and(|ready| ready.at.time > at.time);
            if !reason.is_some() || has_recovered || (is_deleted && milestones.phase != Some(PodPhase::Failed)) {
                return None;
            }
            let by = Hindrance::of_reason(&log.names[reason]);
            // A status such as ContainerCreating says less than the Event behind it.
            Some(match standing {
                Some((seen, hindrance, word, detail))
                    if by.is_none() && milestones.phase == Some(PodPhase::NotReady) =>
                {
                    let message = format!("{}: {}", &log.names[word], &log.names[detail]);
                    Problem {
                        reason: text(reason),
                        message,
                        by: Some(hindrance),
                        since: since(Some(hindrance), seen.at),
                    }
                }
                Some((_, hindrance @ Hindrance::Pull, ..)) if by == Some(hindrance) => {
                    let failed = dossier.seen.iter().rev().find_map(|seen| match seen.fact {
                        ClusterFact::Hindered { reason, message, .. }
                            if &log.names[reason] == "ErrImagePull" && log.names[message].len() > 30 =>
                        {
                            Some(message)
                        }
                        _ => None,
                    });
                    Problem { reason: text(reason), message: text(failed.unwrap_or(message)), by, since: since(by, at) }
                }
                _ => Problem { reason: text(reason), message: text(message), by, since: since(by, at) },
            })
        }
        _ if is_gone(dossier, milestones, ends) || milestones.finished.is_some() => None,
        _ => {
            let (seen, by, reason, message) = standing?;
            goes_on(log, dossier, seen, by, ends).then(|| Problem {
                reason: text(reason),
                message: text(message),
                by: Some(by),
                since: since(Some(by), seen.at),
            })
        }
    }
}

/// The last hindrance that nothing later has overcome. A failing probe counts only if nothing else stands.
fn standing_hindrance(dossier: &Dossier) -> Option<(&Seen, Hindrance, Name, Name)> {
    let (mut overcome, mut probe): (Vec<ClusterFact>, _) = (Vec::new(), None);
    for seen in dossier.seen.iter().rev() {
        match seen.fact {
            ClusterFact::Hindered { by, reason, message } if !overcome.iter().any(|later| overcomes(*later, by)) => {
                if by != Hindrance::Probe {
                    return Some((seen, by, reason, message));
                }
                probe = probe.or(Some((seen, by, reason, message)));
            }
            fact if !overcome.iter().any(|later| std::mem::discriminant(later) == std::mem::discriminant(&fact)) => {
                overcome.push(fact)
            }
            _ => {}
        }
    }
    probe
}

/// Logs and Events do not say when a pod recovers. But while it does not, they keep saying so.
fn goes_on(log: &Log, dossier: &Dossier, last: &Seen, by: Hindrance, ends: &Ends) -> bool {
    let is_repeated =
        dossier.all(|fact| matches!(fact, ClusterFact::Hindered { by: other, .. } if other == by)).nth(1).is_some();
    let (end, quiet) = match last.witness {
        // An Event of a start would follow.
        Witness::Event | Witness::Object if by < Hindrance::Crash => return true,
        Witness::Event | Witness::Object | Witness::Audit => (ends.edge, Span::secs(360)),
        Witness::Kubelet | Witness::Runtime => {
            let end = ends.of_streams.get(&log.record(last.at.record).stream).copied().unwrap_or(ends.edge);
            (end, Span::secs(if matches!(by, Hindrance::Volume | Hindrance::Crash) { 150 } else { 60 }))
        }
    };
    by != Hindrance::Probe && (is_repeated || last.witness == Witness::Event) && end - last.at.time <= quiet
}
