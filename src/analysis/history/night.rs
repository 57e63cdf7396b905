//! One run, as much of it as its report tells.

use crate::analysis::Figure;
use crate::analysis::cluster::StageKind;
use crate::analysis::compare::Comparison;
use crate::analysis::digest::{Digest, Outage, Stall};
use crate::model::{Note, NoteKind};
use crate::time::{Span, Time};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Night {
    /// Its file or folder.
    pub name: String,
    pub started_at: Option<Time>,
    pub recorded_at: Option<Time>,
    pub records: usize,
    pub total: Span,
    /// The total is one of them.
    pub measures: BTreeMap<Part, Measure>,
    pub versions: Vec<String>,
    /// Each image, with the components that ran it.
    pub images: BTreeMap<String, BTreeSet<String>>,
    pub mishaps: Vec<Mishap>,
    /// Lost input and wrong clocks.
    pub doubts: Vec<Note>,
    pub stalls: Vec<Stall>,
    pub outages: Vec<Outage>,
    pub has_pods: bool,
    /// Its findings have a kind and a tone, which those of the first release lack.
    pub has_finding_kinds: bool,
}

/// Something that takes time, and has the same name on each night.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Part {
    pub kind: PartKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PartKind {
    Total,
    Component,
    Step,
    Phase,
}

impl PartKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

impl Part {
    pub fn total() -> Part {
        Part { kind: PartKind::Total, name: "total".into() }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            PartKind::Total => f.write_str("the whole run"),
            PartKind::Component => f.write_str(&self.name),
            PartKind::Step => write!(f, "the step “{}”", self.name),
            PartKind::Phase => write!(f, "the {} phase", self.name),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    /// Since the run's zero.
    pub start: Span,
    pub last_sign: Span,
    pub end: Span,
    /// Less than from start to end where another component was installed in between.
    pub length: Span,
    pub ending: Ending,
    /// The time in each stage, where pods show it.
    pub stages: Vec<(StageKind, Span)>,
}

/// How a length is known. Only lengths that are known in the same way can be held against one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Measured,
    Inferred,
    /// From its first to its last sign.
    Observed,
    /// It had not ended when the evidence did.
    Open,
}

impl Ending {
    pub fn figure(self, length: Span) -> Figure {
        match self {
            Ending::Measured => Figure::Measured(length),
            Ending::Inferred => Figure::Inferred(length),
            Ending::Open if length < Span::secs(1) => Figure::NoEnd,
            Ending::Observed | Ending::Open => Figure::AtLeast(length),
        }
    }
}

impl Measure {
    pub fn figure(&self) -> Figure {
        self.ending.figure(self.length)
    }

    pub fn time_in(&self, stage: StageKind) -> Span {
        self.stages.iter().find(|(kind, _)| *kind == stage).map_or(Span::ZERO, |(_, length)| *length)
    }
}

/// Something that went wrong. Those of one kind and subject are the same mishap, on whatever night.
#[derive(Clone, Debug, PartialEq)]
pub struct Mishap {
    pub kind: MishapKind,
    pub subject: String,
    /// What the report says about it.
    pub detail: String,
    /// It is a failure even in a job of which nothing else is known.
    pub is_grave: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum MishapKind {
    StuckPod,
    PodRestart,
    ServerRestart,
    FailedStep,
    WebhookRejection,
    /// Any other finding of a failure. Its subject is the finding's kind.
    Failure,
}

impl Mishap {
    pub fn identity(&self) -> (MishapKind, &str) {
        (self.kind, &self.subject)
    }
}

impl Night {
    /// Between the name of a step and that of the step which it is part of.
    pub const STEP_SEPARATOR: &str = " › ";

    pub fn date(&self) -> Option<Time> {
        self.started_at.or(self.recorded_at)
    }

    /// Its name without its extension.
    pub fn stem(&self) -> &str {
        let name = self.name.trim_end_matches(".gz");
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// `night-12.json (18 May 2026)`
    pub fn title(&self) -> String {
        self.day().map_or_else(|| self.name.clone(), |day| format!("{} ({day})", self.name))
    }

    /// `18 May 2026`
    pub fn day(&self) -> Option<String> {
        self.date().map(|date| format!("{} {}", date.day(Span::ZERO), date.year(Span::ZERO)))
    }

    pub fn parts(&self, kind: PartKind) -> impl Iterator<Item = &Part> {
        self.measures.keys().filter(move |part| part.kind == kind)
    }

    pub fn has_lost_input(&self) -> bool {
        self.doubts.iter().any(|doubt| doubt.kind == NoteKind::Lost)
    }

    /// Whether both come from the same log, whatever their files are called and whichever release reported them.
    pub fn is_same_run(&self, other: &Night) -> bool {
        let agrees = |(part, own): (&Part, &Measure)| other.measures.get(part).is_none_or(|it| it.length == own.length);
        self.records == other.records
            && self.started_at.zip(other.started_at).is_none_or(|(own, theirs)| own == theirs)
            && self.measures.iter().all(agrees)
    }

    /// With this as the baseline.
    pub fn against(&self, other: &Night) -> Comparison {
        Comparison::new(vec![Digest::of_night(self), Digest::of_night(other)], 0)
    }

    /// Whether its report would tell of such a mishap.
    pub fn can_show(&self, kind: MishapKind) -> bool {
        match kind {
            MishapKind::StuckPod | MishapKind::PodRestart => self.has_pods,
            MishapKind::ServerRestart | MishapKind::WebhookRejection => self.records > 0,
            MishapKind::FailedStep => self.parts(PartKind::Step).next().is_some(),
            MishapKind::Failure => self.has_finding_kinds,
        }
    }
}
