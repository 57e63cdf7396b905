//! The section on phases and components.

use crate::analysis::bars::End;
use crate::analysis::{Analysis, Figure};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Phase<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub start_s: f64,
    pub last_event_s: f64,
    pub end_s: Option<f64>,
    pub charged_s: f64,
    pub inferred: bool,
    pub end: &'static str,
    pub cause: Option<&'static str>,
}

/// A phase with what does not fit a CSV row.
#[derive(Serialize)]
pub struct Staged<'a> {
    #[serde(flatten)]
    phase: Phase<'a>,
    stages_s: BTreeMap<&'static str, f64>,
}

pub fn staged(analysis: &Analysis) -> Vec<Staged<'_>> {
    let measured = analysis.components.iter().filter(|component| !component.waits.is_empty());
    let by_label: BTreeMap<&str, _> = measured.map(|component| (component.label.as_str(), component)).collect();
    let staged = phases(analysis).into_iter().map(|phase| {
        let totals =
            by_label.get(phase.name).filter(|_| phase.cause.is_some()).map(|component| component.stage_totals());
        Staged {
            stages_s: totals.into_iter().flatten().map(|(kind, total)| (kind.label(), total.as_secs())).collect(),
            phase,
        }
    });
    staged.collect()
}

/// Control-plane phases and components, in order of start.
pub fn phases(analysis: &Analysis) -> Vec<Phase<'_>> {
    let log = analysis.log();
    let phases = analysis.bars.iter().filter_map(|bar| {
        Some(Phase {
            name: &bar.label,
            kind: bar.subject.reported_as()?,
            start_s: log.elapsed(bar.start),
            last_event_s: log.elapsed(bar.last_seen),
            end_s: bar.end.time().map(|end| log.elapsed(end)),
            charged_s: bar.charged.as_secs(),
            inferred: matches!(bar.end, End::Inferred(_)),
            end: match bar.end {
                End::Measured(_) if matches!(bar.figure, Figure::Measured(_)) => "measured",
                End::Inferred(_) => "inferred",
                // Where only a part of it was observed, its last sign is not its end.
                End::Measured(_) | End::Open => "open",
            },
            cause: bar.subject.cause(analysis),
        })
    });
    let mut phases: Vec<Phase> = phases.collect();
    phases.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    phases
}
