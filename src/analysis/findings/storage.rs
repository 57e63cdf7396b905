//! What error lines and etcd's own log say about storage.

use super::claims::apiserver::{ApiserverClaim, Bursts};
use super::{Finding, Tone};
use crate::analysis::outages::QUIET;
use crate::analysis::{Kind, Moment, Run, Target};
use crate::model::{EtcdEvent, Fact, Observation, SLOW, Trouble};
use crate::time::Span;

/// The error lines of some kinds.
struct Errors {
    lines: usize,
    when: Bursts,
    /// From the first to the last line of each burst, added up.
    total: Span,
    longest: Target,
}

fn find_errors(run: &Run, kinds: &[Trouble]) -> Option<Errors> {
    let wanted = |event: &&Observation| matches!(event.fact, Fact::Trouble(trouble) if kinds.contains(&trouble));
    let events: Vec<&Observation> = run.log.observations.iter().filter(wanted).collect();
    let bursts = events.chunk_by(|a, b| b.time - a.time <= QUIET);
    let targets: Vec<Target> =
        bursts.map(|burst| Target::new(Kind::Record, &run.log, burst[0].time, burst[burst.len() - 1].time)).collect();
    let longest = *targets.iter().rev().max_by_key(|target| target.length)?;
    Some(Errors {
        lines: events.len(),
        when: Bursts { count: targets.len(), longest: longest.length, longest_from: Moment(longest.start) },
        total: targets.iter().map(|target| target.length).sum(),
        longest,
    })
}

pub fn unreachable(run: &Run) -> Option<Finding> {
    let Errors { lines, when, total, longest } = find_errors(run, &[Trouble::EtcdUnreachable])?;
    // Refusals for a moment are usual while etcd and the apiserver start side by side.
    let tone = if total >= Span::secs(3) { Tone::Failure } else { Tone::Notice };
    Some(Finding::new(ApiserverClaim::EtcdUnreachable { attempts: lines, when }, tone, total, longest))
}

pub fn errors(run: &Run) -> Option<Finding> {
    let Errors { lines, when, longest, .. } = find_errors(run, &[Trouble::Timeout, Trouble::StorageError])?;
    let timeouts = run.log.observations.iter().filter(|event| event.fact == Fact::Trouble(Trouble::Timeout)).count();
    let claim = ApiserverClaim::StorageErrors {
        timeouts,
        errors: lines - timeouts,
        when,
        has_etcd_log: run.log.has_etcd_log(),
    };
    Some(Finding::new(claim, Tone::Delay, longest.length, longest))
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
                if !std::mem::take(is_due) && is_new {
                    elections.push(event);
                }
            }
            Fact::Etcd { took, .. } => slow.push((took, event.record)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    if let Some(&(slowest, record)) = slow.iter().max().filter(|(took, _)| *took >= SLOW) {
        let at = Moment::of(log, log.record(record).time);
        let claim = ApiserverClaim::SlowEtcd { operations: slow.len(), slowest, at };
        found.push(Finding::new(claim, Tone::Delay, slowest, Target::record(log, record)));
    }
    if let Some(first) = elections.first() {
        let claim = ApiserverClaim::LeaderChanges { changes: elections.len(), first: Moment::of(log, first.time) };
        found.push(Finding::new(claim, Tone::Notice, Span::ZERO, Target::record(log, first.record)));
    }
    found
}
