//! Cuts a pod's bar into stages. Evidence gives stretches that may overlap, and each moment goes to the first that has it.

use super::dossiers::{Dossier, Seen};
use super::milestones::Milestones;
use super::problems::overcomes;
use super::{Instant, Problem, Stage, StageKind};
use crate::model::{ClusterFact, ContainerRole, Hindrance, Log, Name, RecordId, Witness};
use crate::time::{Span, Time};
use itertools::Itertools;

/// Objects count whole seconds, so a shorter gap between two stages proves nothing.
const SLIVER: Span = Span::secs(1);
/// No real start has more; a damaged log may.
const MOST_STRETCHES: usize = 256;

pub struct Evidence<'a> {
    pub log: &'a Log,
    pub dossier: &'a Dossier,
    pub milestones: &'a Milestones,
    /// What holds it back until `end`.
    pub problem: Option<&'a Problem>,
    pub start: Time,
    pub end: Time,
}

/// They follow one another from `start` to `end`, and none is empty.
pub fn of(evidence: &Evidence) -> Vec<Stage> {
    let stretches = (evidence.scheduling().into_iter())
        .chain(evidence.crashes())
        .chain(evidence.hindered(Hindrance::Pull, StageKind::BackOff))
        .chain(evidence.hindered(Hindrance::Start, StageKind::Start))
        .chain(evidence.init_containers())
        .chain(evidence.pulls())
        .chain(evidence.container_starts())
        .chain(evidence.after_the_start())
        .chain(evidence.hindered(Hindrance::Network, StageKind::Sandbox))
        .chain(evidence.hindered(Hindrance::Sandbox, StageKind::Sandbox))
        .chain(evidence.hindered(Hindrance::Volume, StageKind::Volumes))
        .chain(evidence.preparation())
        .chain(evidence.waits_for_pulls());
    let within = stretches.filter(|stretch| stretch.start < evidence.end && stretch.end > evidence.start);
    partition(&within.take(MOST_STRETCHES).collect_vec(), evidence.start, evidence.end)
}

fn partition(stretches: &[Stage], start: Time, end: Time) -> Vec<Stage> {
    let edges =
        stretches.iter().flat_map(|stretch| [stretch.start, stretch.end]).filter(|edge| (start..end).contains(edge));
    let pieces =
        edges.chain([start, end]).sorted().dedup().tuple_windows().map(|(from, to)| {
            (stretches.iter().position(|stretch| stretch.start <= from && to <= stretch.end), from, to)
        });
    let pieces = pieces.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1, b.2)) } else { Err((a, b)) });
    let pieces = pieces.coalesce(|a, b| match (a.0, b.0) {
        (None, _) if a.2 - a.1 < SLIVER => Ok((b.0, a.1, b.2)),
        (_, None) if b.2 == end && b.2 - b.1 < SLIVER => Ok((a.0, a.1, b.2)),
        _ => Err((a, b)),
    });
    let stages = pieces.map(|(stretch, start, end)| match stretch {
        Some(index) => Stage { start, end, ..stretches[index].clone() },
        None => Stage {
            kind: StageKind::Unexplained,
            start,
            end,
            detail: String::new(),
            by: None,
            is_inferred: false,
            records: Vec::new(),
        },
    });
    let mut stages = stages.collect_vec();
    stages.dedup_by(|later, earlier| {
        let is_same = later.kind == earlier.kind && later.detail == earlier.detail;
        earlier.end = if is_same { later.end } else { earlier.end };
        is_same
    });
    stages
}

impl Evidence<'_> {
    /// Without `to`, it lasts to the end of the bar.
    fn stretch(&self, kind: StageKind, from: Instant, to: Option<Instant>, detail: impl Into<String>) -> Stage {
        let records: Vec<RecordId> = [from].into_iter().chain(to).map(|at| at.record).dedup().collect();
        let end = to.map_or(self.end, |to| to.time);
        Stage { kind, start: from.time, end, detail: detail.into(), by: None, is_inferred: false, records }
    }

    fn text(&self, name: Name) -> &str {
        &self.log.names[name]
    }

    fn hindrances(&self, wanted: Hindrance) -> impl DoubleEndedIterator<Item = (&Seen, &str)> {
        self.dossier.seen.iter().filter_map(move |seen| match seen.fact {
            ClusterFact::Hindered { by, message, .. } if by == wanted && seen.at.time <= self.end => {
                Some((seen, self.text(message)))
            }
            _ => None,
        })
    }

    fn next(&self, after: Time, wanted: impl Fn(ClusterFact) -> bool) -> Option<&Seen> {
        let later = self.dossier.seen.partition_point(|seen| seen.at.time < after);
        self.dossier.seen[later..].iter().find(|seen| wanted(seen.fact))
    }

    fn is_held_by(&self, hindrance: Hindrance) -> bool {
        self.problem.is_some_and(|problem| problem.by == Some(hindrance))
    }

    fn scheduling(&self) -> Option<Stage> {
        let placed = self.milestones.scheduled.or(self.milestones.admitted);
        let refused = self.hindrances(Hindrance::Scheduler).next();
        if placed.is_none() && !self.is_held_by(Hindrance::Scheduler) {
            return None;
        }
        let from = self.milestones.created.or(refused.map(|(seen, _)| seen.at))?;
        let mut stage = self.stretch(StageKind::Scheduling, from, placed, refused.map_or("", |(_, message)| message));
        stage.records.extend(refused.map(|(seen, _)| seen.at.record).filter(|record| *record != from.record));
        Some(Stage { by: Some(Hindrance::Scheduler), ..stage })
    }

    /// From the first sign of a hindrance until the pod is seen past the last.
    fn hindered(&self, by: Hindrance, kind: StageKind) -> Option<Stage> {
        let held = self.problem.filter(|_| self.is_held_by(by));
        let (first, last) = (self.hindrances(by).next(), self.hindrances(by).next_back());
        let from = first.map(|(seen, _)| seen.at).or(held.map(|problem| problem.since))?;
        let past = self.next(last.map_or(from, |(seen, _)| seen.at).time, |fact| overcomes(fact, by)).map(|seen| {
            match seen.fact {
                // The pull that succeeds is no part of the wait for it.
                ClusterFact::Pulled { took, .. } => Instant { time: seen.at.time - took, ..seen.at },
                _ => seen.at,
            }
        });
        let to = if held.is_some() { None } else { past.or(last.map(|(seen, _)| seen.at)) };
        let detail = first.map(|(_, message)| message).or(held.map(|problem| problem.message.as_str()));
        Some(Stage { by: Some(by), ..self.stretch(kind, from, to, detail.unwrap_or_default()) })
    }

    fn crashes(&self) -> Option<Stage> {
        let containers = &self.milestones.containers;
        let is_held = self.is_held_by(Hindrance::Crash);
        let crashing = containers.iter().filter(|container| container.restarts > 0 || is_held);
        let exits = crashing.flat_map(|container| container.exits.iter().map(move |exit| (container, exit)));
        let failed =
            exits.filter(|(container, exit)| container.role != ContainerRole::Init || exit.code.unwrap_or(0) != 0);
        let failed = failed.min_by_key(|(_, exit)| exit.at);
        let backed_off = self.hindrances(Hindrance::Crash).next();
        let from = failed.map(|(_, exit)| exit.at).into_iter().chain(backed_off.map(|(seen, _)| seen.at)).min()?;
        let restarts = containers.iter().flat_map(|container| &container.restarted);
        let to = if is_held { None } else { Some(*restarts.filter(|at| at.time <= self.end).max()?) };
        let detail = match failed {
            Some((container, exit)) => {
                let code = exit.code.map(|code| format!(" with code {code}")).unwrap_or_default();
                format!("container {} exited{code}", self.text(container.name))
            }
            None => backed_off?.1.into(),
        };
        Some(Stage { by: Some(Hindrance::Crash), ..self.stretch(StageKind::BackOff, from, to, detail) })
    }

    fn init_containers(&self) -> impl Iterator<Item = Stage> {
        let inits = self.milestones.containers.iter().filter(|container| container.role == ContainerRole::Init);
        inits.flat_map(move |init| {
            init.starts().filter_map(move |start| {
                // Events do not say when one ends, but the kubelet does nothing else for the pod until it has.
                let is_next_step = |fact| {
                    use ClusterFact::*;
                    matches!(fact, StartsPull { .. } | ImagePresent | CreatesContainer { .. } | Running)
                        || matches!(fact, Started { container, .. } if container != init.name)
                };
                let next_step = || self.next(start.time + Span(1), is_next_step).map(|seen| seen.at);
                let to = init.exit_after(start).map(|exit| exit.at).or_else(next_step);
                (to.is_some() || self.problem.is_some())
                    .then(|| self.stretch(StageKind::Init, start, to, self.text(init.name)))
            })
        })
    }

    /// An Event names the pod and includes the wait for other pulls, so it comes before the runtime's own line.
    fn pulls(&self) -> Vec<Stage> {
        let mut pulls: Vec<Stage> = Vec::new();
        for witness in [Witness::Event, Witness::Runtime] {
            let of_witness =
                || self.dossier.seen.iter().filter(move |seen| seen.witness == witness && seen.at.time <= self.end);
            let mut open: Vec<(Name, Instant)> = Vec::new();
            for seen in of_witness().take(MOST_STRETCHES * 4) {
                match seen.fact {
                    ClusterFact::StartsPull { image } => open.push((image, seen.at)),
                    ClusterFact::Pulled { image, took } => {
                        let began = open.iter().find(|pull| pull.0 == image).map(|pull| pull.1);
                        open.retain(|pull| pull.0 != image);
                        let from = began.unwrap_or(Instant { time: seen.at.time - took, ..seen.at });
                        let pull = self.stretch(StageKind::Pull, from, Some(seen.at), self.text(image));
                        if pulls.iter().all(|other| other.end <= pull.start || pull.end <= other.start) {
                            pulls.push(Stage { is_inferred: witness == Witness::Runtime, ..pull });
                        }
                    }
                    _ => {}
                }
            }
            let unfinished =
                open.last().filter(|_| self.milestones.started.is_none() && self.milestones.ready.is_none());
            pulls.extend(unfinished.map(|(image, at)| self.stretch(StageKind::Pull, *at, None, self.text(*image))));
        }
        pulls
    }

    /// From when a container's image is there until it runs.
    fn container_starts(&self) -> impl Iterator<Item = Stage> {
        self.milestones.containers.iter().filter_map(|container| {
            let started = container.first_start?;
            let earlier = self
                .dossier
                .seen
                .iter()
                .rev()
                .filter(|seen| seen.at.time <= started.time && seen.witness != Witness::Kubelet);
            let steps = earlier.take_while(
                |seen| !matches!(seen.fact, ClusterFact::Started { container: other, .. } if other != container.name),
            );
            let is_image = |seen: &&Seen| matches!(seen.fact, ClusterFact::Pulled { .. } | ClusterFact::ImagePresent);
            let is_creation = |seen: &&Seen| seen.fact == ClusterFact::CreatesContainer { container: container.name };
            let from = steps.clone().find(is_image).or(steps.filter(is_creation).last())?;
            Some(self.stretch(StageKind::Start, from.at, Some(started), self.text(container.name)))
        })
    }

    fn after_the_start(&self) -> Option<Stage> {
        let Milestones { ready, finished, .. } = *self.milestones;
        let running = self.milestones.last_retry.or(self.milestones.started)?;
        if finished.is_some() {
            return Some(self.stretch(StageKind::Running, running, finished, ""));
        }
        let is_never_ready = self
            .problem
            .is_some_and(|problem| problem.by == Some(Hindrance::Probe) || problem.reason == "ContainersNotReady");
        let probe = self.hindrances(Hindrance::Probe).next_back();
        let mut stage = self.stretch(StageKind::Readiness, running, ready, probe.map_or("", |(_, message)| message));
        stage.records.extend(probe.map(|(seen, _)| seen.at.record));
        (ready.is_some() || is_never_ready).then_some(stage)
    }

    /// Volumes, and then the sandbox, where nothing went wrong with them.
    fn preparation(&self) -> Vec<Stage> {
        let first = |wanted: fn(ClusterFact) -> bool| self.dossier.all(wanted).next();
        let (arrived, mounting) =
            (self.milestones.admitted.or(self.milestones.scheduled), first(|fact| fact == ClusterFact::MountsVolume));
        let ready = first(|fact| matches!(fact, ClusterFact::SandboxReady { id } if id.is_some())).map(|seen| seen.at);
        if let Some((began, ready)) = first(|fact| fact == ClusterFact::StartsSandbox).zip(ready) {
            let volumes =
                mounting.and(arrived).map(|arrived| self.stretch(StageKind::Volumes, arrived, Some(began.at), ""));
            // The kubelet starts the sandbox as soon as the volumes are there, but does not say when they are.
            let volumes = volumes.map(|stage| Stage { is_inferred: true, ..stage });
            return [self.stretch(StageKind::Sandbox, began.at, Some(ready), "")].into_iter().chain(volumes).collect();
        }
        // Before 1.36 the sandbox's condition is mostly stamped after the first container has started.
        let first_start = self.milestones.containers.iter().flat_map(|container| container.starts()).min();
        let is_timely = |seen: &&Seen| match seen.fact {
            ClusterFact::SandboxReady { .. } => first_start.is_some_and(|start| start.time - seen.at.time > SLIVER),
            fact => matches!(fact, ClusterFact::StartsPull { .. } | ClusterFact::ImagePresent),
        };
        let done = self.dossier.seen.iter().find(is_timely).map(|seen| seen.at);
        let both = arrived.zip(done).map(|(from, to)| self.stretch(StageKind::Sandbox, from, Some(to), ""));
        Vec::from_iter(both.map(|stage| Stage { is_inferred: true, ..stage }))
    }

    /// What is left of the kubelet's one figure for all pulls, and of the queue in front of each.
    fn waits_for_pulls(&self) -> impl Iterator<Item = Stage> {
        let of_kubelet =
            |wanted: fn(ClusterFact) -> bool| self.dossier.all(wanted).find(|seen| seen.witness == Witness::Kubelet);
        let has_own_pulls = self
            .dossier
            .all(|fact| matches!(fact, ClusterFact::Pulled { image, .. } if image.is_some()))
            .next()
            .is_some();
        let detail = match &self.milestones.containers[..] {
            _ if has_own_pulls => Stage::QUEUED,
            [only] => self.text(only.image),
            _ => "",
        };
        let all = of_kubelet(|fact| matches!(fact, ClusterFact::StartsPull { .. }))
            .zip(of_kubelet(|fact| matches!(fact, ClusterFact::Pulled { .. })));
        let sandbox =
            self.dossier.all(|fact| matches!(fact, ClusterFact::SandboxReady { .. })).next().map(|seen| seen.at.time);
        let queued = self.dossier.queued.iter().filter_map(move |(from, own)| {
            let from = Instant { time: sandbox?.max(*from), ..*own };
            Some(Stage { is_inferred: true, ..self.stretch(StageKind::Pull, from, Some(*own), Stage::QUEUED) })
        });
        all.map(|(from, to)| self.stretch(StageKind::Pull, from.at, Some(to.at), detail)).into_iter().chain(queued)
    }
}
