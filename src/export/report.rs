//! The JSON report. Scripts rely on its field names; `docs/reports.md` describes them.

use crate::analysis::Analysis;
use crate::analysis::compare::{Comparison, EntryKind, letter};
use crate::analysis::findings::Finding;
use crate::analysis::stalls::Cause;
use crate::model::{Log, Name, NoteKind, Policy, Request};
use crate::view::AlignedRuns;
use serde::{Serialize, Serializer};

const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format: u32,
    records: usize,
    duration_s: f64,
    boots: Vec<Boot<'a>>,
    phases: Vec<Phase<'a>>,
    #[serde(serialize_with = "all_requests")]
    requests: &'a Log,
    stalls: Vec<Stall<'a>>,
    webhooks: Vec<Webhook<'a>>,
    findings: Vec<Sentence<'a>>,
    diagnostics: Vec<Diagnostic<'a>>,
}

#[derive(Serialize)]
struct Boot<'a> {
    server: &'a str,
    version: Option<&'a str>,
    start_s: f64,
    serving_s: Option<f64>,
}

#[derive(Serialize)]
pub struct Phase<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    pub start_s: f64,
    pub last_event_s: f64,
    pub end_s: Option<f64>,
    pub charged_s: f64,
    pub inferred: bool,
}

#[derive(Serialize)]
pub struct Served<'a> {
    pub start_s: f64,
    pub duration_s: f64,
    pub verb: &'static str,
    pub resource: Option<&'a str>,
    pub user_agent: Option<&'a str>,
    pub trace_id: Option<String>,
    pub status: Option<u16>,
    pub etcd_s: f64,
    pub webhook_s: f64,
    pub writing_s: f64,
    pub unexplained_s: f64,
}

#[derive(Serialize)]
struct Stall<'a> {
    start_s: f64,
    end_s: f64,
    requests: usize,
    cause: &'static str,
    inferred: bool,
    webhook: Option<&'a str>,
}

#[derive(Serialize)]
struct Webhook<'a> {
    name: &'a str,
    policy: Policy,
    failures: usize,
    start_s: f64,
    end_s: f64,
}

#[derive(Serialize)]
struct Sentence<'a> {
    text: &'a str,
    next: &'a str,
}

#[derive(Serialize)]
struct Diagnostic<'a> {
    text: &'a str,
    count: usize,
}

#[derive(Serialize)]
struct Compared<'a> {
    format: u32,
    baseline: char,
    findings: Vec<Sentence<'a>>,
    runs: Vec<ComparedRun<'a>>,
}

#[derive(Serialize)]
struct ComparedRun<'a> {
    run: char,
    title: &'a str,
    delta_s: f64,
    differences: Vec<Difference<'a>>,
    report: Report<'a>,
}

#[derive(Serialize)]
struct Difference<'a> {
    name: &'a str,
    kind: &'static str,
    change: &'static str,
    baseline_s: Option<f64>,
    run_s: Option<f64>,
    delta_s: f64,
    reordered: bool,
    like_for_like: bool,
}

pub fn json(aligned: &AlignedRuns) -> String {
    let text = match &aligned.comparison {
        Some(comparison) => serde_json::to_string_pretty(&compared(comparison)),
        None => serde_json::to_string_pretty(&report(&aligned.analyses[aligned.main])),
    };
    text.unwrap_or_default() + "\n"
}

fn known(log: &Log, name: Name) -> Option<&str> {
    name.is_some().then(|| &log.names[name])
}

fn sentences(findings: &[Finding]) -> Vec<Sentence<'_>> {
    findings.iter().map(|finding| Sentence { text: &finding.text, next: &finding.next }).collect()
}

fn report(analysis: &Analysis) -> Report<'_> {
    let (run, log) = (&analysis.run, analysis.log());
    let boots = run.starts().map(|boot| Boot {
        server: &log.servers[boot.server],
        version: known(log, boot.version),
        start_s: log.elapsed(boot.start),
        serving_s: boot.serving.map(|time| log.elapsed(time)),
    });
    let stalls = run.stalls.iter().map(|stall| {
        let (cause, webhook) = match stall.cause {
            Cause::Etcd | Cause::EtcdInferred => ("etcd", None),
            Cause::Webhook(name) => ("webhook", known(log, name)),
            Cause::Unknown => ("unknown", None),
        };
        let (start_s, end_s) = (log.elapsed(stall.start), log.elapsed(stall.end));
        Stall {
            start_s,
            end_s,
            requests: stall.requests.len(),
            cause,
            inferred: stall.cause == Cause::EtcdInferred,
            webhook,
        }
    });
    let webhooks = run.outages.iter().map(|outage| Webhook {
        name: &log.names[outage.webhook],
        policy: outage.policy,
        failures: outage.failures.len(),
        start_s: log.elapsed(outage.start),
        end_s: log.elapsed(outage.end),
    });
    let notes = log.summary.notes.iter().filter(|note| note.kind != NoteKind::Recognised);
    Report {
        format: FORMAT,
        records: log.summary.records(),
        duration_s: log.span().as_secs(),
        boots: boots.collect(),
        phases: phases(analysis),
        requests: log,
        stalls: stalls.collect(),
        webhooks: webhooks.collect(),
        findings: sentences(&analysis.findings),
        diagnostics: notes.map(|note| Diagnostic { text: &note.text, count: note.count }).collect(),
    }
}

/// Control-plane phases and components, in order of start.
pub fn phases(analysis: &Analysis) -> Vec<Phase<'_>> {
    let log = analysis.log();
    let control_plane = analysis.run.boots.iter().flat_map(|boot| &boot.phases).map(|phase| Phase {
        name: &phase.name,
        kind: "control-plane",
        start_s: log.elapsed(phase.start),
        last_event_s: log.elapsed(phase.end),
        end_s: Some(log.elapsed(phase.end)),
        charged_s: phase.length().as_secs(),
        inferred: phase.is_inferred(),
    });
    let components = analysis.components.iter().map(|component| Phase {
        name: &component.label,
        kind: "component",
        start_s: log.elapsed(component.start()),
        last_event_s: log.elapsed(component.last_sign()),
        end_s: component.end().map(|end| log.elapsed(end)),
        charged_s: component.charged.as_secs(),
        inferred: component.end().is_some_and(|end| end > component.last_sign()),
    });
    let mut phases: Vec<Phase> = control_plane.chain(components).collect();
    phases.sort_by(|a, b| a.start_s.total_cmp(&b.start_s));
    phases
}

pub fn requests(log: &Log) -> impl Iterator<Item = Served<'_>> {
    log.requests.iter().map(|request| Served {
        start_s: log.elapsed(request.start),
        duration_s: request.duration.as_secs(),
        verb: request.verb().label(),
        resource: known(log, request.resource),
        user_agent: known(log, request.agent),
        trace_id: request.is(Request::TRACED).then(|| request.trace_id.to_string()),
        status: Some(request.status).filter(|status| *status > 0),
        etcd_s: request.etcd().as_secs(),
        webhook_s: request.webhooks().as_secs(),
        writing_s: request.writing().as_secs(),
        unexplained_s: request.unexplained().as_secs(),
    })
}

fn all_requests<S: Serializer>(log: &&Log, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(requests(log))
}

fn compared(comparison: &Comparison) -> Compared<'_> {
    let runs = comparison.analyses.iter().enumerate().map(|(run, analysis)| {
        let differences = if run == comparison.baseline { Vec::new() } else { comparison.differences(run) };
        let differences = differences.into_iter().map(|difference| Difference {
            name: &difference.line.label,
            kind: match difference.line.kind {
                EntryKind::Phase => "control-plane",
                EntryKind::Component => "component",
                EntryKind::Rest => "unattributed",
            },
            change: difference.change.label(),
            baseline_s: difference.baseline.map(|entry| entry.cost.as_secs()),
            run_s: difference.other.map(|entry| entry.cost.as_secs()),
            delta_s: difference.delta.as_secs(),
            reordered: difference.reordered,
            like_for_like: difference.unlike.is_none(),
        });
        let delta_s = comparison.span_delta(run).as_secs();
        ComparedRun {
            run: letter(run),
            title: &analysis.log().title,
            delta_s,
            differences: differences.collect(),
            report: report(analysis),
        }
    });
    Compared {
        format: FORMAT,
        baseline: letter(comparison.baseline),
        findings: sentences(&comparison.findings),
        runs: runs.collect(),
    }
}
