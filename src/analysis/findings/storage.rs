//! What error lines and etcd's own log say about storage.

use super::{Finding, Tone};
use crate::analysis::outages::QUIET;
use crate::analysis::{Kind, Run, Target};
use crate::model::{EtcdEvent, Fact, Observation, SLOW, Trouble};
use crate::time::Span;
use crate::words::{self, count};

/// Errors of some kinds, in bursts.
struct Bursts {
    lines: usize,
    bursts: usize,
    /// From the first to the last line of each burst, added up.
    total: Span,
    longest: Target,
}

fn bursts(run: &Run, kinds: &[Trouble]) -> Option<Bursts> {
    let wanted = |event: &&Observation| matches!(event.fact, Fact::Trouble(trouble) if kinds.contains(&trouble));
    let events: Vec<&Observation> = run.log.observations.iter().filter(wanted).collect();
    let bursts = events.chunk_by(|a, b| b.time - a.time <= QUIET);
    let targets: Vec<Target> =
        bursts.map(|burst| Target::new(Kind::Record, &run.log, burst[0].time, burst[burst.len() - 1].time)).collect();
    let longest = *targets.iter().rev().max_by_key(|target| target.length)?;
    Some(Bursts {
        lines: events.len(),
        bursts: targets.len(),
        total: targets.iter().map(|target| target.length).sum(),
        longest,
    })
}

impl Bursts {
    fn when(&self, run: &Run) -> String {
        let (moment, length) = (run.log.moment(run.log.start + self.longest.start), self.longest.length);
        match self.bursts {
            1 if length < Span::secs(1) => format!("at {moment}"),
            1 => format!("over {length} from {moment}"),
            bursts => format!("in {bursts} bursts, the longest over {length} from {moment}"),
        }
    }
}

pub fn unreachable(run: &Run) -> Vec<Finding> {
    let finding = |failed: Bursts| {
        let text = format!(
            "etcd could not be reached: {} failed {}.",
            count(failed.lines, "connection attempt"),
            failed.when(run)
        );
        // Refusals for a moment are usual while etcd and the apiserver start side by side.
        let tone = if failed.total >= Span::secs(3) { Tone::Failure } else { Tone::Notice };
        Finding::new(
            tone,
            failed.total,
            failed.longest,
            text,
            "See whether etcd, or kine in its place, was starting, stopped or crashing then.",
        )
    };
    bursts(run, &[Trouble::EtcdUnreachable]).map(finding).into_iter().collect()
}

pub fn errors(run: &Run) -> Vec<Finding> {
    let lines = |trouble| run.log.observations.iter().filter(|event| event.fact == Fact::Trouble(trouble)).count();
    let finding = |errors: Bursts| {
        let parts = [(lines(Trouble::Timeout), "request timeout"), (lines(Trouble::StorageError), "error")];
        let [timeouts, failures] = parts.map(|(lines, noun)| (lines > 0).then(|| count(lines, noun)));
        let parts: Vec<String> =
            timeouts.into_iter().chain(failures.map(|errors| errors + " from etcd calls")).collect();
        let text = format!("The apiserver logged {} {}.", words::list(&parts, 2), errors.when(run));
        Finding::new(
            Tone::Delay,
            errors.longest.length,
            errors.longest,
            text,
            if run.log.has_etcd_log() {
                "Compare their marks above the scatter with the etcd lane."
            } else {
                "They are marked above the scatter. Add etcd's log to see its side."
            },
        )
    };
    bursts(run, &[Trouble::Timeout, Trouble::StorageError]).map(finding).into_iter().collect()
}

pub fn etcd_log(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let mut slow = Vec::new();
    let mut elections: Vec<&Observation> = Vec::new();
    // One election follows every start of a member, and a log that was cut may have lost the start.
    let mut election_due = vec![true; log.streams.len()];
    let mut last_election = None;
    for event in log.observations_within(log.start, log.end) {
        let is_due = &mut election_due[usize::from(log.record(event.record).stream)];
        match event.fact {
            Fact::Etcd { event: EtcdEvent::Start, .. } => *is_due = true,
            Fact::Etcd { event: EtcdEvent::Election, .. } => {
                // Every member logs the loss of the old leader and the new one.
                let is_new = last_election.replace(event.time).is_none_or(|last| event.time - last > Span::secs(3));
                elections.extend((!std::mem::take(is_due) && is_new).then_some(event))
            }
            Fact::Etcd { took, .. } => slow.push((took, event.record)),
            _ => {}
        }
    }
    let slowest = slow.iter().max().filter(|(took, _)| *took >= SLOW).map(|(took, record)| {
        let when = log.moment(log.record(*record).time);
        let text =
            format!("etcd's own log reports {}, the slowest {took} at {when}.", count(slow.len(), "slow operation"));
        Finding::new(
            Tone::Delay,
            *took,
            Target::record(log, *record),
            text,
            "Check the latency of etcd's disk, and the node's CPU load.",
        )
    });
    let elected = elections.first().map(|first| {
        let text = format!(
            "etcd logged {} after it had started, the first at {}.",
            count(elections.len(), "leader change"),
            log.moment(first.time)
        );
        Finding::new(
            Tone::Notice,
            Span::ZERO,
            Target::record(log, first.record),
            text,
            "Writes wait while there is no leader. Check the network between members.",
        )
    });
    slowest.into_iter().chain(elected).collect()
}
