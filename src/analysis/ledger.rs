//! A run's span, cut into entries that add up to it.

use super::cluster::StageKind;
use super::components::Tail;
use super::{Analysis, Figure, Run, Target, steps};
use crate::time::Span;
use serde::{Deserialize, Serialize};

/// Identity, then a Service's stem in any namespace, then the label.
pub const KEY_STRENGTHS: usize = 3;
pub const AFTER_THE_LAST: &str = "after the last component";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Phase,
    Component,
    /// Of the installer, in a run that has neither of the above.
    Step,
    /// Time that belongs to no bar.
    Rest,
}

/// The heading under which a comparison draws the entries of one kind.
pub struct Heading {
    pub kind: EntryKind,
    pub label: &'static str,
    /// Its fold key.
    pub key: &'static str,
    /// It sums up its bars in its own row, and unfolds only while they are a good part of the view.
    pub is_brief: bool,
}

pub const HEADINGS: [Heading; 2] = [
    Heading { kind: EntryKind::Phase, label: "Control plane", key: "phases", is_brief: true },
    Heading { kind: EntryKind::Component, label: "Components", key: "components", is_brief: false },
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: EntryKind,
    pub label: String,
    /// Since the run's first record.
    pub start: Span,
    pub cost: Span,
    /// The cost as the charts write it.
    pub figure: Figure,
    pub target: Option<Target>,
    /// For a component, when it was last seen; otherwise its start.
    pub last_sign: Span,
    /// For a component that pods measure: the time that it waited in each kind of stage.
    #[serde(default)]
    pub stages: Vec<(StageKind, Span)>,
    /// Its place among the run's entries.
    pub position: usize,
    /// The entry whose start ends this one's inferred bar.
    pub(super) next: Option<usize>,
    pub(super) keys: [Vec<String>; KEY_STRENGTHS],
}

pub(super) fn plain(kind: EntryKind, label: &str, start: Span, cost: Span) -> Entry {
    let keys = [vec![format!("{kind:?} {label}")], Vec::new(), Vec::new()];
    Entry {
        kind,
        label: label.into(),
        start,
        cost,
        figure: Figure::Measured(cost),
        target: None,
        last_sign: start,
        stages: Vec::new(),
        position: 0,
        next: None,
        keys,
    }
}

pub fn of(analysis: &Analysis) -> Vec<Entry> {
    let run = &analysis.run;
    let has_only_steps = analysis.components.is_empty() && run.boots.is_empty() && !run.steps.is_empty();
    let mut entries = if has_only_steps { of_steps(run) } else { of_bars(analysis) };
    for (position, entry) in entries.iter_mut().enumerate() {
        entry.position = position;
    }
    entries
}

fn of_steps(run: &Run) -> Vec<Entry> {
    let entry = |step: &steps::Step| {
        let entry = plain(EntryKind::Step, &step.name, step.timing?.start - run.log.start, step.length());
        Some(Entry { figure: step.figure()?, target: Some(step.target(&run.log)), ..entry })
    };
    let mut entries: Vec<Entry> = steps::working(&run.steps).into_iter().filter_map(entry).collect();
    let rest = run.log.span() - entries.iter().map(|entry| entry.cost).sum::<Span>();
    entries.push(plain(EntryKind::Rest, "outside the steps", Span::ZERO, rest));
    entries
}

fn of_bars(analysis: &Analysis) -> Vec<Entry> {
    let log = analysis.log();
    let first_sign = analysis.components.first().map_or(log.end, |component| component.start());
    let last_sign = analysis.components.iter().map(|component| component.last_sign()).max().unwrap_or(log.end);
    let mut entries = Vec::new();
    let boot = analysis.run.starts().find(|boot| boot.new_cluster).or(analysis.run.starts().next());
    for phase in boot.iter().flat_map(|boot| &boot.phases) {
        // From the first component on, every second is already some component's.
        let cost = phase.end.min(first_sign) - phase.start.min(first_sign);
        let mut entry = plain(EntryKind::Phase, &phase.name, phase.start - log.start, cost);
        entry.figure = Figure::new(cost, phase.is_inferred());
        entries.push(Entry { target: Some(phase.target(log)), ..entry });
    }
    let phases = entries.len();
    let before = first_sign - log.start - entries.iter().map(|entry| entry.cost).sum::<Span>();
    for component in &analysis.components {
        let stems = component.identity.iter().filter_map(|key| Some(format!("stem {}", key.split_once('/')?.1)));
        entries.push(Entry {
            figure: component.figure(),
            target: Some(component.target(log)),
            last_sign: component.last_sign() - log.start,
            stages: component.stage_totals(),
            next: if let Tail::Until { next, .. } = component.tail { Some(phases + next) } else { None },
            keys: [component.identity.clone(), stems.collect(), vec![format!("label {}", component.label)]],
            ..plain(EntryKind::Component, &component.label, component.start() - log.start, component.charged)
        });
    }
    let between = last_sign - first_sign - analysis.components.iter().map(|component| component.charged).sum::<Span>();
    entries.push(plain(EntryKind::Rest, "before the first component", Span::ZERO, before));
    if between < Span::ZERO {
        entries.push(plain(EntryKind::Rest, "shared by components that overlap", first_sign - log.start, between));
    } else if between > Span::ZERO {
        entries.push(plain(
            EntryKind::Rest,
            "in parallel installs, restarts and silences",
            first_sign - log.start,
            between,
        ));
    }
    entries.push(plain(EntryKind::Rest, AFTER_THE_LAST, last_sign - log.start, log.end - last_sign));
    entries
}
