//! What stands out in a run. Each finding claims no more than its evidence proves, and points at that evidence.
//!
//! The modules here decide what is claimed, `claims` holds that as data, and `sentences` alone words it.

pub mod claims;
mod clients;
mod cluster;
mod errors;
mod health;
mod installer;
mod lifecycle;
mod requests;
mod sentences;
mod storage;
mod summary;
mod webhooks;

pub use claims::Claim;
pub use sentences::etcd_verdict;
pub use summary::doubt;

use super::components::Component;
use super::{Run, Target};
use crate::time::Span;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Findings of one kind, such as one for each webhook, stop here. The tables have the rest.
pub(super) const MOST_OF_A_KIND: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub claim: Claim,
    pub tone: Tone,
    /// The time that it cost, which ranks it within its tone.
    pub cost: Span,
    pub evidence: Option<Target>,
    /// In a comparison, the run that the evidence is in.
    pub run: usize,
    /// The claim in words. For display only: logic looks at the claim.
    pub text: String,
    /// What to look at next, likewise.
    pub next: String,
}

/// In order of rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }
}

impl Finding {
    pub fn new(claim: impl Into<Claim>, tone: Tone, cost: Span, evidence: impl Into<Option<Target>>) -> Finding {
        let claim = claim.into();
        let sentences::Sentence { text, next } = sentences::of(&claim);
        Finding { claim, tone, cost, evidence: evidence.into(), run: 0, text, next }
    }

    pub fn in_run(self, run: usize) -> Finding {
        Finding { run, ..self }
    }
}

pub(super) fn problems(run: &Run) -> Vec<Finding> {
    let alone = requests::alone(run);
    let kinds = [
        lifecycle::lives(run),
        Vec::from_iter(lifecycle::failed_unit(run)),
        health::of_servers(run),
        Vec::from_iter(health::answer(run)),
        lifecycle::slow_phases(run),
        Vec::from_iter(storage::unreachable(run)),
        Vec::from_iter(storage::errors(run)),
        Vec::from_iter(storage::calls(run)),
        Vec::from_iter(storage::sql(run)),
        Vec::from_iter(storage::etcd_exit(run)),
        storage::etcd_log(run),
        requests::stalls(run),
        Vec::from_iter(requests::failed_writes(run)),
        Vec::from_iter(requests::leases(run)),
        requests::held_inside(&run.log),
        Vec::from_iter(requests::slowest(&run.log, &alone)),
        clients::refusals(run),
        clients::heavy_lists(&run.log, &alone),
        Vec::from_iter(clients::dominant(run)),
        webhooks::slow(run),
        webhooks::outages(run),
    ];
    let foremost = |found| rank(found).into_iter().take(MOST_OF_A_KIND);
    let mut problems: Vec<Finding> = kinds.into_iter().flat_map(foremost).collect();
    problems.extend(foremost(errors::find(run, &problems)));
    problems
}

/// The first says how the bring-up went, from the best evidence there is.
pub(super) fn ranked(run: &Run, components: &[Component], has_hidden: bool) -> Vec<Finding> {
    let mut findings = run.problems.clone();
    let of_cluster = cluster::verdict(run, components);
    let has_failed = findings.iter().any(|finding| finding.tone == Tone::Failure);
    let of_installer = installer::verdict(run).filter(|_| !has_failed && of_cluster.is_none());
    findings.extend(installer::findings(run, of_installer.is_some()));
    findings.extend(
        cluster::findings(run, components).into_iter().flat_map(|found| rank(found).into_iter().take(MOST_OF_A_KIND)),
    );
    findings.extend(summary::parallel(run, components));
    let mut findings = rank(findings);
    match of_cluster.or(of_installer) {
        Some(verdict) => {
            findings.retain(|finding| *finding != verdict);
            findings.insert(0, verdict);
        }
        // Lines without a time have no span to sum up.
        None if run.log.span() == Span::ZERO && components.is_empty() && !findings.is_empty() => {}
        None => {
            // A failure outranks where the time went, unless installs went on in spite of it.
            let failures = findings.partition_point(|finding| finding.tone <= Tone::Failure && components.is_empty());
            // Of a log with neither a start nor an install, there is little to sum up.
            let is_fragment = components.is_empty() && run.starts().next().is_none() && !findings.is_empty();
            findings.insert(failures.max(is_fragment.into()), summary::overview(run, components, has_hidden));
        }
    }
    // An apiserver that is down outranks everything.
    findings.sort_by_key(|finding| !matches!(&finding.claim, Claim::Failure(claim) if claim.is_verdict()));
    beside_the_first(findings, run.log.summary.doubts().map(doubt))
}

pub fn beside_the_first(mut findings: Vec<Finding>, doubts: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let second = findings.len().min(1);
    findings.splice(second..second, doubts);
    findings
}

pub fn rank(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| (finding.tone, Reverse(finding.cost)));
    findings
}
