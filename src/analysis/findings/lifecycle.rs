//! Restarts, fatal exits and slow boot phases.

use super::claims::apiserver::{Absence, ApiserverClaim, Overlap, Restarts, SlowPhase, Stop};
use super::{Finding, Tone};
use crate::analysis::boots::{Boot, Ending};
use crate::analysis::phases::{Phase, PhaseKind};
use crate::analysis::stalls::Cause;
use crate::analysis::{Moment, Run, grouped};
use crate::model::{Fact, Log};
use crate::time::Span;
use crate::words;

/// A server's name, if there are several.
fn server_name(log: &Log, boot: &Boot) -> Option<String> {
    (log.servers.len() > 1).then(|| log.servers[boot.server].clone())
}

pub fn restarts(run: &Run) -> Vec<Finding> {
    grouped(&run.boots, |boot| boot.server).filter_map(|lives| restarts_of(&run.log, &lives)).collect()
}

fn restarts_of(log: &Log, lives: &[&Boot]) -> Option<Finding> {
    let fatal = |boot: &Boot| match boot.ending {
        Ending::Fatal(_, message) => Some(&log.names[message]),
        _ => None,
    };
    let server = server_name(log, lives[0]);
    if let [only] = lives {
        let claim = ApiserverClaim::FatalExit { server, at: Moment::of(log, only.end), message: fatal(only)?.into() };
        return Some(Finding::new(claim, Tone::Failure, Span::ZERO, only.target(log)));
    }
    let messages = words::tally(lives.iter().filter_map(|boot| fatal(boot)));
    let commonest = messages.first().map(|(message, _)| *message);
    let shown = lives.iter().find(|boot| fatal(boot) == commonest)?;
    let stop = match commonest {
        Some(message) => Stop::Fatal {
            exits: messages.iter().map(|(_, count)| count).sum(),
            commonest: message.into(),
            all_alike: messages.len() == 1,
        },
        None if shown.ending == Ending::Unknown => Stop::Silent,
        None => Stop::Shutdown,
    };
    let back_at = |boot: &Boot| boot.serving.unwrap_or(if boot.start_seen { boot.end } else { boot.start });
    let away = lives.windows(2).map(|pair| back_at(pair[1]) - pair[0].end).sum();
    let times = lives.len() - 1;
    let absence = if lives[1..].iter().any(|boot| !boot.start_seen) {
        Absence::Gap
    } else if lives[..times].iter().any(|boot| boot.ending == Ending::Unknown) {
        Absence::AtMost
    } else {
        Absence::Measured
    };
    let claim = ApiserverClaim::Restarts(Restarts { server, times, away, absence, stop });
    Some(Finding::new(claim, if commonest.is_some() { Tone::Failure } else { Tone::Delay }, away, shown.target(log)))
}

/// The slowest of each kind, if it is slow.
pub fn slow_phases(run: &Run) -> Vec<Finding> {
    let phases = run.boots.iter().flat_map(|boot| boot.phases.iter().map(move |phase| (boot, phase)));
    let slow = phases.filter(|(_, phase)| phase.length() > phase.kind.about().slow_from);
    grouped(slow, |(_, phase)| phase.kind)
        .filter_map(|of_kind| of_kind.into_iter().max_by_key(|(_, phase)| phase.length()))
        .map(|(boot, phase)| slow_phase(run, boot, phase))
        .collect()
}

fn slow_phase(run: &Run, boot: &Boot, phase: &Phase) -> Finding {
    let log = &run.log;
    let claim = SlowPhase {
        name: phase.name.clone(),
        server: server_name(log, boot),
        at: (run.boots.len() > 1).then(|| Moment::of(log, phase.start)),
        took: phase.figure(),
        overlap: overlap(run, phase),
    };
    Finding::new(ApiserverClaim::SlowPhase(claim), Tone::Delay, phase.length(), phase.target(log))
}

fn overlap(run: &Run, phase: &Phase) -> Overlap {
    let stalls: Vec<_> = run.stalls.iter().filter(|stall| stall.start < phase.end && stall.end > phase.start).collect();
    if !stalls.is_empty() {
        let total: Span = stalls.iter().map(|stall| stall.end.min(phase.end) - stall.start.max(phase.start)).sum();
        let all_etcd = stalls.iter().all(|stall| stall.cause == Cause::Etcd);
        return Overlap::Stalls { stalls: stalls.len(), total: total.min(phase.length()), all_etcd };
    }
    let troubles = run.log.observations_within(phase.start, phase.end).iter().filter_map(|event| match event.fact {
        Fact::Trouble(trouble) => Some(trouble),
        _ => None,
    });
    match words::tally(troubles).first() {
        Some(&(trouble, times)) => Overlap::Errors { trouble, times },
        None if phase.kind >= PhaseKind::AddOns => Overlap::Waiting,
        None => Overlap::Nothing,
    }
}
