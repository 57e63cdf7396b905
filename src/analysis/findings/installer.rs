//! What the installer's own record says: whether it failed, where and why, and what took longest.

use super::claims::installer::{Failure, InstallResult, InstallerClaim};
use super::{Finding, MOST_OF_A_KIND, Tone, rank};
use crate::analysis::Run;
use crate::analysis::steps::{self, Step};
use crate::model::{StepOutcome, Tier};
use crate::time::Span;
use itertools::Itertools;
use std::cmp::Reverse;

/// Pulls and retries that took less are not worth a finding.
const NOTABLE: Span = Span::secs(10);

/// From an outermost step down to the one that failed.
type Path<'a> = Vec<&'a Step>;

/// `None` for a run without steps.
pub fn verdict(run: &Run) -> Option<Finding> {
    let last = run.steps.last()?;
    let (longest, failure) = (longest(&run.steps), fatal_failure(&run.steps));
    let unfinished =
        std::iter::successors(Some(last), |step| step.children.last()).take_while(|step| step.is_unfinished);
    let result = match (&failure, unfinished.last()) {
        (Some(path), _) => InstallResult::Failed(describe(path)),
        // A script's last command never prints an end.
        (None, Some(step)) if step.tier != Tier::Command => InstallResult::Unfinished { name: step.name.clone() },
        _ if last.outcome == Some(StepOutcome::Ok) && last.tier.is_group() => {
            InstallResult::Succeeded { name: last.name.clone() }
        }
        _ => InstallResult::NotStated,
    };
    let evidence = failure.and_then(|path| path.last().copied()).or(longest.first().copied()).unwrap_or(last);
    let span = Some(timed(&run.steps)).filter(|span| *span > Span::ZERO);
    let longest = longest.iter().filter_map(|step| Some((step.name.clone(), step.figure()?))).collect();
    let tone = if matches!(result, InstallResult::Failed(_)) { Tone::Failure } else { Tone::Summary };
    let claim = InstallerClaim::InstallerVerdict { result, span, longest };
    Some(Finding::new(claim, tone, span.unwrap_or_default(), evidence.target(&run.log)))
}

/// `has_verdict` says that the first sentence is [`verdict`], so its failure is not told twice.
pub fn findings(run: &Run, has_verdict: bool) -> Vec<Finding> {
    let all = steps::all(&run.steps);
    let all = || all.iter().map(|(step, _)| *step);
    // The same step on another node has failed of it, which says more.
    let failed: foldhash::HashSet<&str> =
        all().filter(|step| step.has_failed()).map(|step| step.name.as_str()).collect();
    let kinds = [
        failed_steps(run, has_verdict),
        all().filter_map(|step| pulls(run, step)).collect(),
        all().filter(|step| !failed.contains(step.name.as_str())).filter_map(|step| retries(run, step)).collect(),
    ];
    kinds.into_iter().flat_map(|found| rank(found).into_iter().take(MOST_OF_A_KIND)).collect()
}

/// From the first step to the last, without the pauses between separate jobs.
fn timed(steps: &[Step]) -> Span {
    const PAUSE: Span = Span::secs(3600);
    let ranges = steps.iter().filter_map(|step| step.timing).map(|timing| (timing.start, timing.end)).sorted();
    let jobs = ranges.coalesce(|a, b| if b.0 - a.1 < PAUSE { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) });
    jobs.fold(Span::ZERO, |sum, (start, end)| sum + (end - start))
}

fn longest(steps: &[Step]) -> Vec<&Step> {
    // An untimed phase is told by the checks whose durations it prints.
    let told = steps::working(steps).into_iter().flat_map(|step| match step.figure() {
        Some(_) => std::slice::from_ref(step),
        None => &step.children,
    });
    let sorted = told.sorted_by_key(|step| Reverse(step.length())).unique_by(|step| &step.name);
    let mut longest: Vec<&Step> = sorted.take(3).collect();
    let least = longest.first().map_or(Span::ZERO, |top| top.length().times(0.02));
    longest.retain(|step| step.length() > least);
    longest
}

/// Each innermost step that failed, and whether the installer got over it.
fn failures<'a>(steps: &'a [Step], above: &Path<'a>, went_on: bool) -> Vec<(Path<'a>, bool)> {
    let is_ok = |step: &Step| step.outcome == Some(StepOutcome::Ok);
    let last_success: foldhash::HashMap<&str, usize> = steps
        .iter()
        .enumerate()
        .filter(|(_, step)| is_ok(step))
        .map(|(index, step)| (step.name.as_str(), index))
        .collect();
    let mut found = Vec::new();
    for (index, step) in steps.iter().enumerate().filter(|(_, step)| step.has_failed() || !step.children.is_empty()) {
        let is_repeated =
            step.tier.may_be_repeated() && last_success.get(step.name.as_str()).is_some_and(|later| *later > index);
        let (path, went_on) = ([above, &[step][..]].concat(), went_on || is_ok(step) || is_repeated);
        let within = failures(&step.children, &path, went_on);
        let is_explained = within.iter().any(|(_, inner_went_on)| *inner_went_on == went_on);
        found.extend(within);
        if step.has_failed() && !is_explained {
            found.push((path, went_on));
        }
    }
    found
}

/// The first, since what follows a failure is mostly its consequence. Ansible goes on after a
/// task that is rescued, so there it is the playbook's last.
fn fatal_failure(steps: &[Step]) -> Option<Path<'_>> {
    let fatal = failures(steps, &Vec::new(), false).into_iter().filter(|(_, went_on)| !went_on).map(|(path, _)| path);
    let fatal = fatal.collect_vec();
    let is_task = |path: &Path| path.last().is_some_and(|step| step.tier == Tier::Task);
    let same_playbook = |a: &Path, b: &Path| is_task(a) && is_task(b) && std::ptr::eq(a[0], b[0]);
    let candidates = fatal.chunk_by(same_playbook).filter_map(<[Path]>::last).collect_vec();
    candidates.iter().find(|path| !is_relayed(path)).or(candidates.first()).map(|path| (*path).clone())
}

/// kind mostly reports that kubeadm failed, which says more itself.
fn is_relayed(path: &Path) -> bool {
    path.last().is_some_and(|step| matches!(step.tier, Tier::Kind | Tier::KindStep))
}

fn describe(path: &Path) -> Failure {
    let inward_out = || path.iter().rev();
    let (step, retried) = (path[path.len() - 1], inward_out().find(|step| step.retries > 0));
    let mut around = inward_out().skip(1);
    Failure {
        step: step.name.clone(),
        within: around
            .clone()
            .find(|step| step.tier.is_group() && step.tier != Tier::Play)
            .or(around.next())
            .map(|step| step.name.clone()),
        after: step.figure().filter(|_| step.length() > Span::ZERO),
        reason: inward_out().find_map(|step| step.reason.clone()),
        complaint: step.complaint.clone(),
        retries: retried.map_or(0, |step| step.retries),
        retry_reason: retried.and_then(|step| step.retry_reason.clone()),
    }
}

fn failed_steps(run: &Run, has_verdict: bool) -> Vec<Finding> {
    let names = |path: &Path| path.iter().rev().take(2).map(|step| step.name.clone()).collect_vec();
    let fatal = fatal_failure(&run.steps);
    let told = fatal.as_ref().filter(|_| has_verdict).map(names);
    let others =
        failures(&run.steps, &Vec::new(), false).into_iter().filter(|(path, went_on)| *went_on || !is_relayed(path));
    let all = fatal.into_iter().map(|path| (path, false)).chain(others).unique_by(|(path, _)| names(path));
    let finding = |(path, went_on): (Path, bool)| {
        let (step, tone) = (path[path.len() - 1], if went_on { Tone::Delay } else { Tone::Failure });
        let claim = InstallerClaim::FailedStep { failure: describe(&path), went_on };
        Finding::new(claim, tone, step.length(), step.target(&run.log))
    };
    all.filter(|(path, _)| told != Some(names(path))).map(finding).collect()
}

fn pulls(run: &Run, step: &Step) -> Option<Finding> {
    let took = step.figure().filter(|_| step.tier == Tier::Pulls && step.length() >= NOTABLE)?;
    let slowest = step.children.iter().max_by_key(|pull| pull.length());
    let slowest = slowest.and_then(|pull| Some((pull.name.clone(), pull.figure()?)));
    let claim = InstallerClaim::InstallerPulls { took, images: step.children.len(), slowest };
    Some(Finding::new(claim, Tone::Delay, step.length(), step.target(&run.log)))
}

fn retries(run: &Run, step: &Step) -> Option<Finding> {
    let is_notable = step.retries > 1 && (step.length() >= NOTABLE || step.is_unfinished);
    let (name, reason) = is_notable.then(|| (step.name.clone(), step.retry_reason.clone()))?;
    let took = step.figure().filter(|_| step.length() > Span::ZERO);
    let claim = InstallerClaim::RetriedStep { name, took, retries: step.retries, reason };
    Some(Finding::new(claim, Tone::Delay, step.length(), step.target(&run.log)))
}
