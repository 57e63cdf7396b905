//! The JSON report, one file for each group of sections. Scripts rely on the field names, which `docs/reports.md` lists.

mod apiserver;
mod cluster;
mod compared;
mod findings;
mod phases;
mod requests;
mod steps;

pub use phases::phases;
pub use requests::requests;

use crate::analysis::Analysis;
use crate::model::{Log, Name, NoteKind};
use crate::store::report::FORMAT;
use crate::view::AlignedRuns;
use serde::Serialize;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    started_at: Option<String>,
    records: usize,
    duration_s: f64,
    boots: Vec<apiserver::Boot<'a>>,
    phases: Vec<phases::Staged<'a>>,
    steps: Vec<steps::Step<'a>>,
    nodes: Vec<cluster::Node<'a>>,
    pods: Vec<cluster::Pod<'a>>,
    /// A digest has none.
    #[serde(serialize_with = "requests::serialize", skip_serializing_if = "Option::is_none")]
    requests: Option<&'a Log>,
    stalls: Vec<apiserver::Stall<'a>>,
    webhooks: Vec<apiserver::Webhook<'a>>,
    clients: Vec<requests::Client<'a>>,
    warnings: Vec<apiserver::Warning<'a>>,
    findings: Vec<findings::Sentence<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    text: &'a str,
    count: usize,
}

pub fn json(aligned: &AlignedRuns) -> String {
    let text = match &aligned.comparison {
        Some(comparison) => serde_json::to_string_pretty(&compared::compared(aligned, comparison)),
        None => serde_json::to_string_pretty(&report(&aligned.analyses[aligned.main])),
    };
    text.unwrap_or_default() + "\n"
}

/// The report without its requests, on one line.
pub fn digest(analysis: &Analysis) -> String {
    super::without_controls(
        serde_json::to_string(&Report { requests: None, ..report(analysis) }).unwrap_or_default() + "\n",
    )
}

fn known(log: &Log, name: Name) -> Option<&str> {
    name.is_some().then(|| &log.names[name])
}

fn report(analysis: &Analysis) -> Report<'_> {
    let (run, log) = (&analysis.run, analysis.log());
    let notes = log.summary.notes.iter().filter(|note| note.kind != NoteKind::Recognised);
    Report {
        format: FORMAT,
        started_at: log.summary.year_known.then(|| log.start.rfc3339()),
        records: log.summary.records(),
        duration_s: log.span().as_secs(),
        boots: apiserver::boots(run),
        phases: phases::staged(analysis),
        steps: steps::steps(run),
        nodes: cluster::nodes(analysis),
        pods: cluster::pods(analysis),
        requests: Some(log),
        stalls: apiserver::stalls(run),
        webhooks: apiserver::webhooks(run),
        clients: requests::clients(log),
        warnings: apiserver::warnings(run),
        findings: findings::sentences(&analysis.findings),
        diagnostics: notes.map(|note| Diagnostic { text: &note.text, count: note.count }).collect(),
    }
}
