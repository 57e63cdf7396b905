//! What is kept of a run to hold it against others. It needs no log, and its times count from the run's zero.

use super::boots::Ending;
use super::history::{Ending as Known, Night, PartKind};
use super::ledger::{self, Entry, EntryKind};
use super::{Analysis, Kind, Target};
use crate::model::{Note, NoteKind, Policy};
use crate::time::Span;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub title: String,
    pub span: Span,
    /// The releases that ran, in order of first start.
    pub versions: Vec<String>,
    /// The first start of a process that the log shows.
    pub first_start: Option<Span>,
    /// Their costs add up to the span.
    pub entries: Vec<Entry>,
    /// In order of start.
    pub stalls: Vec<Stall>,
    /// The log may time no request even if some were slow.
    pub may_hide_stalls: bool,
    pub outages: Vec<Outage>,
    pub crashes: Vec<Crash>,
    /// Starts of a server that had run before.
    pub restarts: Vec<Span>,
    /// Lost input and wrong clocks.
    pub doubts: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stall {
    pub target: Target,
    pub cause: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub target: Target,
    pub webhook: String,
    pub policy: Policy,
    pub failures: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crash {
    pub target: Target,
    pub message: String,
}

impl Digest {
    pub fn of(analysis: &Analysis) -> Digest {
        let (run, log) = (&analysis.run, analysis.log());
        let stalls = run.stalls.iter().map(|stall| Stall { target: stall.target(log), cause: stall.cause.label(log) });
        let outages = run.outages.iter().map(|outage| Outage {
            target: outage.target(log),
            webhook: log.names[outage.webhook].into(),
            policy: outage.policy,
            failures: outage.failures.len(),
        });
        let crashes = run.boots.iter().filter_map(|boot| match boot.ending {
            Ending::Fatal(_, message) => Some(Crash { target: boot.target(log), message: log.names[message].into() }),
            _ => None,
        });
        Digest {
            title: log.title.clone(),
            span: log.span(),
            versions: run.versions().into_iter().map(str::to_owned).collect(),
            first_start: run.starts().next().map(|boot| boot.start - log.start),
            entries: ledger::of(analysis),
            stalls: stalls.collect(),
            may_hide_stalls: run.may_hide_stalls(),
            outages: outages.collect(),
            crashes: crashes.collect(),
            restarts: run.boots.iter().filter_map(|boot| Some(boot.next_start? - log.start)).collect(),
            doubts: log.summary.doubts().cloned().collect(),
        }
    }

    pub fn has_lost_input(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.kind == NoteKind::Lost)
    }

    /// From a stored report, whose components are known only by their names.
    pub fn of_night(night: &Night) -> Digest {
        Digest {
            title: night.name.clone(),
            span: night.total,
            versions: night.versions.clone(),
            first_start: None,
            entries: entries_of(night),
            stalls: night.stalls.clone(),
            may_hide_stalls: night.stalls.is_empty(),
            outages: night.outages.clone(),
            crashes: Vec::new(),
            restarts: Vec::new(),
            doubts: night.doubts.clone(),
        }
    }
}

fn entries_of(night: &Night) -> Vec<Entry> {
    let bars = night.measures.iter().filter_map(|(part, measure)| match part.kind {
        PartKind::Phase => Some((EntryKind::Phase, Kind::Phase, part, measure)),
        PartKind::Component => Some((EntryKind::Component, Kind::Component, part, measure)),
        PartKind::Total | PartKind::Step => None,
    });
    let bars = bars.sorted_by_key(|(kind, _, _, measure)| (*kind, measure.start)).collect_vec();
    let entries = bars.iter().map(|(kind, target, part, measure)| Entry {
        figure: measure.figure(),
        target: Some(Target { kind: *target, start: measure.start, length: measure.end - measure.start, ordinal: 0 }),
        last_sign: measure.last_sign,
        stages: measure.stages.clone(),
        next: (*kind == EntryKind::Component && measure.ending == Known::Inferred)
            .then(|| bars.iter().position(|(_, _, _, other)| other.start == measure.end))
            .flatten(),
        ..ledger::plain(*kind, &part.name, measure.start, measure.length)
    });
    let mut entries = entries.collect_vec();
    let rest = night.total - entries.iter().map(|entry| entry.cost).sum::<Span>();
    entries.push(ledger::plain(EntryKind::Rest, "outside the bars", Span::ZERO, rest));
    entries.into_iter().enumerate().map(|(position, entry)| Entry { position, ..entry }).collect()
}
