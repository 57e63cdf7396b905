//! The section on findings.

use crate::analysis::findings::Finding;
use serde::Serialize;

#[derive(Serialize)]
pub struct Sentence<'a> {
    text: &'a str,
    next: &'a str,
    kind: &'static str,
    tone: &'static str,
    cost_s: f64,
}

pub fn sentences(findings: &[Finding]) -> Vec<Sentence<'_>> {
    findings
        .iter()
        .map(|finding| Sentence {
            text: &finding.text,
            next: &finding.next,
            kind: finding.claim.kind(),
            tone: finding.tone.label(),
            cost_s: finding.cost.as_secs(),
        })
        .collect()
}
