//! Restarts, fatal exits and slow boot phases.

use super::{Finding, Tone};
use crate::analysis::Run;
use crate::analysis::boots::{Boot, Ending};
use crate::analysis::phases::{Phase, PhaseKind};
use crate::model::Fact;
use crate::time::Span;
use crate::words::{self, count};
use itertools::Itertools;

fn subject(run: &Run, server: usize) -> String {
    if run.log.servers.len() > 1 {
        format!("The apiserver on {}", run.log.servers[server])
    } else {
        "The apiserver".into()
    }
}

pub fn restarts(run: &Run) -> Vec<Finding> {
    let by_server = run
        .boots
        .iter()
        .into_group_map_by(|boot| boot.server)
        .into_iter()
        .sorted_by_key(|(key, _)| *key)
        .map(|(_, group)| group)
        .collect_vec();
    by_server.iter().filter_map(|lives| restarts_of(run, &subject(run, lives[0].server), lives)).collect()
}

fn restarts_of(run: &Run, subject: &str, lives: &[&Boot]) -> Option<Finding> {
    let log = &run.log;
    let fatal = |boot: &&Boot| match boot.ending {
        Ending::Fatal(_, message) => Some(message),
        _ => None,
    };
    let messages = words::tally(lives.iter().filter_map(fatal).map(|message| &log.names[message]));
    let crashes: usize = messages.iter().map(|(_, count)| count).sum();
    let quote = messages.first().map(|(message, _)| format!("“{}”", words::shorten(message, 160)));
    let away: Span = lives
        .windows(2)
        .map(|pair| {
            pair[1].serving.unwrap_or(if pair[1].start_seen { pair[1].end } else { pair[1].start }) - pair[0].end
        })
        .sum();
    // A process that was killed may have been alive, but quiet, for long before.
    let has_gap = lives[1..].iter().any(|boot| !boot.start_seen);
    let absence = match lives[..lives.len() - 1].iter().all(|boot| boot.ending != Ending::Unknown) {
        _ if has_gap => "the log has a gap of",
        true => "was not serving for",
        false => "was not serving for up to",
    };
    let (at_least, in_all) = (if has_gap { "at least " } else { "" }, if lives.len() > 2 { " in all" } else { "" });
    let restarted =
        format!("{subject} restarted {at_least}{} and {absence} {away}{in_all}", words::times(lives.len() - 1));
    let text = match (lives.len(), quote) {
        (1, None) => return None,
        (1, Some(quote)) => format!("{subject} exited at {} with the fatal error {quote}.", log.moment(lives[0].end)),
        (_, None) => format!("{restarted}."),
        (_, Some(quote)) if messages.len() == 1 => {
            format!("{restarted}, with {}: {quote}.", count(crashes, "fatal exit"))
        }
        (_, Some(quote)) => format!("{restarted}, with {}, most often {quote}.", count(crashes, "fatal exit")),
    };
    let commonest = messages.first().map(|(message, _)| *message);
    let shown =
        lives.iter().find(|boot| fatal(boot).map(|message| &log.names[message]) == commonest).unwrap_or(&lives[0]);
    let next = match shown.ending {
        Ending::Fatal(..) => "Read the lines just before the fatal one.",
        Ending::Shutdown(_) => "It was told to stop. The kubelet's log or the service manager's journal says why.",
        Ending::Unknown => "It left no shutdown lines. Check the node for an out-of-memory kill or a reboot.",
    };
    Some(Finding::new(if crashes > 0 { Tone::Failure } else { Tone::Delay }, away, shown.target(log), text, next))
}

/// The slowest of each stage, if it is slow.
pub fn slow_phases(run: &Run) -> Vec<Finding> {
    let phases = run.boots.iter().flat_map(|boot| boot.phases.iter().map(move |phase| (boot, phase)));
    let slow = phases
        .filter(|(_, phase)| phase.length() > phase.kind.about().slow_from)
        .into_group_map_by(|(_, phase)| phase.kind)
        .into_iter()
        .sorted_by_key(|(key, _)| *key)
        .map(|(_, group)| group)
        .collect_vec();
    let slowest = slow.iter().filter_map(|of_kind| of_kind.iter().max_by_key(|(_, phase)| phase.length()));
    slowest.map(|(boot, phase)| slow_phase(run, boot, phase)).collect()
}

fn slow_phase(run: &Run, boot: &Boot, phase: &Phase) -> Finding {
    let log = &run.log;
    let stalls: Vec<_> = run.stalls.iter().filter(|stall| stall.start < phase.end && stall.end > phase.start).collect();
    let stalled: Span = stalls.iter().map(|stall| stall.end.min(phase.end) - stall.start.max(phase.start)).sum();
    let troubles =
        words::tally(log.observations_within(phase.start, phase.end).iter().filter_map(|event| match event.fact {
            Fact::Trouble(trouble) => Some(trouble),
            _ => None,
        }));
    let (overlap, next) = if !stalls.is_empty() {
        let noun = if stalls.iter().all(|stall| stall.cause == crate::analysis::stalls::Cause::Etcd) {
            "etcd stall"
        } else {
            "stall"
        };
        (
            format!("; {} of that was spent in {}", stalled.min(phase.length()), count(stalls.len(), noun)),
            "A stall's waterfall shows the requests that it held.",
        )
    } else if let Some((trouble, times)) = troubles.first() {
        (
            format!(", during which “{}” was logged {}", trouble.label(), words::times(*times)),
            "Check that etcd was up before the apiserver.",
        )
    } else if phase.kind >= PhaseKind::AddOns {
        (String::new(), "The apiserver only waits here. See the installer's and kube-controller-manager's logs.")
    } else {
        (String::new(), "No stall or storage error overlaps it. Check the node's CPU and disk at that time.")
    };
    let place = if log.servers.len() > 1 { format!(" on {}", log.servers[boot.server]) } else { String::new() };
    let when = if run.boots.len() > 1 { format!(" at {}", log.moment(phase.start)) } else { String::new() };
    let mark = if phase.is_inferred() { "~" } else { "" };
    let text = format!("The {} phase{place}{when} took {mark}{}{overlap}.", phase.name, phase.length());
    Finding::new(Tone::Delay, phase.length(), phase.target(log), text, next)
}
