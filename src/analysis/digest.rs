//! What is kept of a run to hold it against others. It needs no log, and its times count from the run's zero.

use super::boots::Ending;
use super::ledger::{self, Entry};
use super::{Analysis, Target};
use crate::model::{Note, NoteKind, Policy};
use crate::time::Span;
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
}
