//! Stalls, failed writes, leases at risk, and lone slow requests.

use super::{Finding, Tone};
use crate::analysis::stalls::{Cause, Stall};
use crate::analysis::{Run, Target};
use crate::model::{Request, Verb};
use crate::time::Span;
use crate::words::{self, count};

/// Default renew deadlines by how a lease's name starts. The configured ones are not in the log.
const RENEW_DEADLINES: [(&str, Span, &str); 2] = [
    ("plndr-", Span::secs(3), "the renew deadline of kube-vip before 1.1"),
    ("", Span::secs(10), "the usual renew deadline"),
];

/// Errors of writes that came a moment too early or too late.
const RACES: [&str; 3] = ["already exists", "the object has been modified", "no PriorityClass with name system-"];

pub fn stalls(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let finding = |wanted: fn(Cause) -> bool| {
        let stalls: Vec<&Stall> = run.stalls.iter().filter(|stall| wanted(stall.cause)).collect();
        let longest = stalls.iter().max_by_key(|stall| stall.length())?;
        let total: Span = stalls.iter().map(|stall| stall.length()).sum();
        let inferred = stalls.iter().filter(|stall| stall.cause == Cause::EtcdInferred).count();
        let what = match longest.cause {
            Cause::Unknown => "Requests stalled, cause unknown,",
            _ if inferred == stalls.len() => "Requests stalled, probably on etcd,",
            _ => "Requests stalled on etcd",
        };
        let clients = longest.clients(log);
        let from = if clients.is_empty() { String::new() } else { format!(" from {}", words::list(&clients, 2)) };
        let held = format!("{}{from}", count(longest.requests.len(), "request"));
        let (length, moment) = (longest.length(), log.moment(longest.start));
        let doubt =
            if inferred > 0 && inferred < stalls.len() { format!(" ({inferred} by inference)") } else { String::new() };
        let text = match stalls.len() {
            1 => format!("{what} for {length} at {moment}: {held}."),
            times => format!(
                "{what} {}{doubt}, {total} in all; the longest, {length} at {moment}, held {held}.",
                words::times(times)
            ),
        };
        let next = longest.etcd_log.verdict(longest.cause).unwrap_or_else(|| match longest.cause {
            Cause::Unknown => {
                "Check the node's CPU and memory then. Traces and audit events together show the most.".into()
            }
            _ if log.has_etcd_log() => "etcd's log does not cover that time. Check its disk latency.".into(),
            _ => "Add etcd's log, and check its disk latency.".into(),
        });
        Some(Finding::new(Tone::Delay, total, longest.target(log), text, next))
    };
    [Cause::is_etcd, |cause| cause == Cause::Unknown].into_iter().filter_map(finding).collect()
}

pub fn failed_writes(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let failed: Vec<&Request> = log.requests.iter().filter(|request| request.is(Request::FAILED)).collect();
    let is_race = |request: &Request| RACES.iter().any(|phrase| log.names[request.detail].contains(phrase));
    let finding = |first: &&Request| {
        let (moment, error) = (log.moment(first.start), words::shorten(&log.names[first.detail], 140));
        let text = match failed.len() {
            1 => format!("A write failed at {moment}, as only its trace shows: “{error}”."),
            writes => {
                format!("{} failed, as only their traces show; one at {moment}: “{error}”.", count(writes, "write"))
            }
        };
        let cost = failed.iter().map(|request| request.duration).max().unwrap_or_default();
        let (tone, next) = match is_race(first) {
            true => (Tone::Notice, "That is a usual race, which clients retry."),
            false => (Tone::Delay, "Check that the client retried."),
        };
        Finding::new(tone, cost, Target::request(log, first), text, next)
    };
    failed.iter().find(|request| !is_race(request)).or(failed.first()).map(finding).into_iter().collect()
}

pub fn leases(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let deadline = |request: &Request| {
        *RENEW_DEADLINES.iter().find(|row| log.names[request.detail].starts_with(row.0)).unwrap_or(&RENEW_DEADLINES[1])
    };
    let is_near = |request: &&Request| {
        request.duration >= Span::secs(1) && request.duration.share_of(deadline(request).1) >= 0.49
    };
    let near: Vec<&Request> =
        log.requests.iter().filter(|request| request.is(Request::ELECTION)).filter(is_near).collect();
    let finding = |worst: &&Request| {
        let (_, limit, source) = deadline(worst);
        let others =
            if near.len() > 1 { format!(" (the worst of {})", words::number(near.len())) } else { String::new() };
        let text = format!(
            "A leader-election lease call by {} took {} at {}{others}; {source} is {limit}. A risk of lost leadership, not proof.",
            log.client(worst),
            worst.duration,
            log.moment(worst.start),
        );
        Finding::new(
            Tone::Delay,
            worst.duration,
            Target::request(log, worst),
            text,
            "Look for “leaderelection lost” in its log.",
        )
    };
    near.iter()
        .max_by_key(|request| (request.duration.share_of(deadline(request).1) * 1e6) as i64)
        .map(finding)
        .into_iter()
        .collect()
}

pub fn slowest_alone(run: &Run) -> Vec<Finding> {
    let log = &run.log;
    let mut in_stall = vec![false; log.requests.len()];
    run.stalls.iter().flat_map(|stall| &stall.requests).for_each(|index| in_stall[*index as usize] = true);
    let stands_out =
        |request: &&Request| request.duration >= Span::secs(if request.verb() == Verb::List { 10 } else { 3 });
    let alone =
        log.requests.iter().zip(in_stall).filter(|(request, in_stall)| !in_stall && !request.waited_for_webhook());
    let finding = |request: &Request| {
        let (verb, resource, moment) =
            (request.verb().label(), &log.names[request.resource], log.moment(request.start));
        let text =
            format!("The slowest request outside any stall, {verb} {resource} at {moment}, took {}.", request.duration);
        Finding::new(
            Tone::Delay,
            request.duration,
            Target::request(log, request),
            text,
            "Its waterfall shows which steps the log times.",
        )
    };
    alone
        .map(|(request, _)| request)
        .filter(stands_out)
        .max_by_key(|request| request.duration)
        .map(finding)
        .into_iter()
        .collect()
}
