//! What a report shows to have gone wrong, under names that are the same on each night.

use super::fields::{Finding, Pod, Report};
use crate::analysis::history::{Mishap, MishapKind};
use crate::model::{Note, NoteKind, Policy};
use crate::words::{self, count, times};
use itertools::Itertools;

const INPUT_LOSS: &str = "input-loss";
const CLOCK_DOUBT: &str = "clock-doubt";
const POD_FINDINGS: [&str; 2] = ["pod-not-ready", "bring-up"];
const STEP_FINDINGS: [&str; 2] = ["failed-step", "installer-verdict"];
const RESTARTS: &str = "restarts";
const WEBHOOK_REJECTED: &str = "webhook-rejected";
/// Failures that a run can get over.
const PASSING: [&str; 4] = ["etcd-unreachable", "throttled", "server-errors", "unauthenticated"];
const LONGEST_QUOTE: usize = 200;

pub fn doubts(report: &Report) -> Vec<Note> {
    let doubt = |finding: &Finding| match finding.kind.as_str() {
        INPUT_LOSS => Some(Note { kind: NoteKind::Lost, text: finding.text.clone(), count: 1 }),
        CLOCK_DOUBT => Some(Note { kind: NoteKind::Clock, text: finding.text.clone(), count: 1 }),
        _ => None,
    };
    report.findings.iter().filter_map(doubt).collect()
}

/// One for each kind and subject.
pub fn of(report: &Report) -> Vec<Mishap> {
    let all = [pods(report), Vec::from_iter(restarts(report)), steps(report), webhooks(report)].concat();
    let has = |kinds: &[MishapKind]| all.iter().any(|mishap| kinds.contains(&mishap.kind));
    let is_told = |kind: &str| match kind {
        INPUT_LOSS | CLOCK_DOUBT | WEBHOOK_REJECTED => true,
        RESTARTS => has(&[MishapKind::ServerRestart]),
        _ if POD_FINDINGS.contains(&kind) => has(&[MishapKind::StuckPod]),
        _ => STEP_FINDINGS.contains(&kind) && has(&[MishapKind::FailedStep]),
    };
    let others = failures(report).filter(|finding| !is_told(&finding.kind)).map(|finding| Mishap {
        kind: MishapKind::Failure,
        subject: finding.kind.clone(),
        detail: finding.text.clone(),
        is_grave: !PASSING.contains(&finding.kind.as_str()),
    });
    all.iter().cloned().chain(others).unique_by(|mishap| (mishap.kind, mishap.subject.clone())).collect()
}

fn failures(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.tone == "failure")
}

fn has_failure(report: &Report, kinds: &[&str]) -> bool {
    failures(report).any(|finding| kinds.contains(&finding.kind.as_str()))
}

fn quoted(text: &str) -> String {
    words::shorten(text.trim_end_matches('.'), LONGEST_QUOTE)
}

fn pods(report: &Report) -> Vec<Mishap> {
    // A pod's own name is new each night.
    let mishap = |kind, pod: &Pod, what: String, is_grave| Mishap {
        kind,
        subject: pod.component.clone().unwrap_or_else(|| pod.namespace.clone()),
        detail: format!("The pod {}/{} {what}.", pod.namespace, pod.name),
        is_grave,
    };
    // Without a finding, a pod with a problem is an attempt that a later one made good.
    let is_grave = has_failure(report, &POD_FINDINGS);
    let of_pod = |pod: &Pod| match &pod.problem {
        Some(problem) if is_grave => {
            Some(mishap(MishapKind::StuckPod, pod, format!("is stuck: {}", quoted(problem)), true))
        }
        Some(problem) => {
            Some(mishap(MishapKind::PodRestart, pod, format!("had a problem: {}", quoted(problem)), false))
        }
        None => (pod.restarts > 0)
            .then(|| mishap(MishapKind::PodRestart, pod, format!("restarted {}", times(pod.restarts as usize)), false)),
    };
    report.pods.iter().filter_map(of_pod).collect()
}

fn restarts(report: &Report) -> Option<Mishap> {
    let restarts = report.boots.len() - report.boots.iter().map(|boot| &boot.server).unique().count();
    let crash = failures(report).find(|finding| finding.kind == RESTARTS);
    (restarts > 0).then(|| Mishap {
        kind: MishapKind::ServerRestart,
        subject: "apiserver".into(),
        detail: crash
            .map_or_else(|| format!("The apiserver restarted {}.", times(restarts)), |crash| crash.text.clone()),
        is_grave: crash.is_some(),
    })
}

fn steps(report: &Report) -> Vec<Mishap> {
    let is_grave = has_failure(report, &STEP_FINDINGS);
    let failed = report.steps.iter().filter(|step| step.outcome.as_deref() == Some("failed"));
    let mishaps = failed.map(|step| {
        let reason = step.reason.as_deref().map(|reason| format!(": {}", quoted(reason))).unwrap_or_default();
        let detail = format!("The step “{}” failed{reason}.", step.name);
        Mishap { kind: MishapKind::FailedStep, subject: step.name.clone(), detail, is_grave }
    });
    mishaps.collect()
}

fn webhooks(report: &Report) -> Vec<Mishap> {
    let mishaps = report.webhooks.iter().filter(|outage| outage.policy == Policy::Closed).map(|outage| Mishap {
        kind: MishapKind::WebhookRejection,
        subject: outage.name.clone(),
        detail: format!(
            "The webhook {} could not be called, which rejected {}.",
            outage.name,
            count(outage.failures, "request")
        ),
        is_grave: false,
    });
    mishaps.collect()
}
