//! The run in plain sentences. Each says no more than its evidence proves, and points at that evidence.

mod lifecycle;
mod requests;
mod storage;
mod summary;
mod webhooks;

use super::components::Component;
use super::{Run, Target};
use crate::time::Span;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Findings of one kind, such as one for each webhook, stop here. The tables have the rest.
const MOST_OF_A_KIND: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub tone: Tone,
    pub text: String,
    /// What to look at next.
    pub next: String,
    /// The time that it cost, which ranks it within its tone.
    pub cost: Span,
    pub evidence: Option<Target>,
    /// In a comparison, the run that the evidence is in.
    pub run: usize,
}

/// In order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tone {
    Summary,
    /// Something crashed, was refused or could not be reached.
    Failure,
    Delay,
    /// It cost no time that the log shows.
    Notice,
}

impl Tone {
    pub fn label(self) -> &'static str {
        ["summary", "failure", "delay", "notice"][self as usize]
    }
}

impl Finding {
    pub fn new(
        tone: Tone,
        cost: Span,
        evidence: impl Into<Option<Target>>,
        text: String,
        next: impl Into<String>,
    ) -> Finding {
        Finding { tone, text, next: next.into(), cost, evidence: evidence.into(), run: 0 }
    }
}

pub(super) fn problems(run: &Run) -> Vec<Finding> {
    let kinds = [
        lifecycle::restarts,
        lifecycle::slow_phases,
        storage::unreachable,
        storage::errors,
        storage::etcd_log,
        requests::stalls,
        requests::failed_writes,
        requests::leases,
        requests::slowest_alone,
        webhooks::slow,
        webhooks::outages,
    ];
    kinds.into_iter().flat_map(|find| rank(find(run)).into_iter().take(MOST_OF_A_KIND)).collect()
}

pub(super) fn ranked(run: &Run, components: &[Component], has_hidden: bool) -> Vec<Finding> {
    let mut findings = run.problems.clone();
    findings.push(summary::sentence(run, components, has_hidden));
    findings.extend(summary::parallel(run, components));
    rank(findings)
}

pub fn rank(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.tone, Reverse(finding.cost)));
    findings
}
