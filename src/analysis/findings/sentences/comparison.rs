//! The wording of claims about one run against the baseline.

use super::{Sentence, say};
use crate::analysis::findings::claims::comparison::{
    ComparisonClaim, Contributor, NewStalls, Sides, SpanDifference, StallsDuring,
};
use crate::model::Policy;
use crate::time::Span;
use crate::words::{self, count};

pub fn of(claim: &ComparisonClaim) -> Sentence {
    match claim {
        ComparisonClaim::SpanDifference(claim) => say(span_difference(claim), "The table of differences has them all."),
        ComparisonClaim::EndsEarly { short, last, at, silence, long, next, wait } => say(
            format!(
                "{short} was last seen at {last} ({at}) and its log ends {silence} later; in {long}, {next} came next, after {wait}."
            ),
            "The log does not say whether the job failed there. See the installer's output.",
        ),
        ComparisonClaim::Changed { label, figures, stalls, delta, stage } => {
            let why = stage.map_or(String::new(), |(kind, part)| {
                let share = if part.abs() >= delta.abs().times(0.95) { "all".into() } else { part.abs().to_string() };
                format!(": {}, {share} of it {}", delta.signed(), super::cluster::in_stage(kind))
            });
            let Sides { this: (this, ours), baseline: (base, theirs) } = figures;
            let overlap = stalls.map_or(String::new(), |StallsDuring { run, count: stalls, total }| {
                format!("; in {run}, {} of {total} in all overlapped it", count(stalls, "stall"))
            });
            say(
                format!("{label} took {ours} in {this} against {theirs} in {base}{why}{overlap}."),
                "Its details show the log lines behind the bar.",
            )
        }
        ComparisonClaim::OnlyInOne { run, labels, total } => {
            let took = if *total > Span::ZERO { format!(", ~{total} in all") } else { String::new() };
            say(
                format!("Only {run} has {}{took}.", words::list(labels, 4)),
                "Check that both runs were meant to install the same.",
            )
        }
        ComparisonClaim::NewStalls(claim) => say(new_stalls(claim), "Its waterfall shows the requests that it held."),
        ComparisonClaim::NewOutage { runs: Sides { this, baseline }, webhook, policy, requests, at } => {
            let effect = if *policy == Policy::Closed { "rejected" } else { "let through" };
            let requests = count(*requests, "request");
            say(
                format!(
                    "Webhook {webhook} could not be called in {this}, unlike in {baseline}: {requests} {effect} at {at}."
                ),
                "Check when the pod behind it became ready.",
            )
        }
        ComparisonClaim::NotLikeForLike { label, figures, ends_at } => {
            let Sides { this: (this, ours), baseline: (base, theirs) } = figures;
            say(
                format!(
                    "{label} is not like for like: its bar ends at {} in {this} ({ours}) but at {} in {base} ({theirs}).",
                    ends_at.this, ends_at.baseline
                ),
                "An inferred bar also holds whatever ran unseen before the next component.",
            )
        }
    }
}

fn span_difference(claim: &SpanDifference) -> String {
    let SpanDifference { names: Sides { this, baseline }, span, delta, .. } = claim;
    let lengths = if claim.is_change {
        let direction = if *delta > Span::ZERO { "more" } else { "less" };
        format!("{this} spans {span}, {} {direction} than {baseline}", delta.abs())
    } else if *delta == Span::ZERO {
        format!("{this} spans {span}, the same as {baseline}")
    } else {
        format!("{this} spans {span}, about the same as {baseline} ({})", delta.signed())
    };
    let largest = if claim.has_unlike { "largest comparable" } else { "largest" };
    let named: Vec<String> =
        claim.largest.iter().map(|(what, delta)| format!("{} ({})", contributor(what), delta.signed())).collect();
    match named.as_slice() {
        [] if claim.is_identical => format!("{lengths}, with no difference in any phase or component."),
        [] => format!("{lengths}; no like-for-like phase or component changed."),
        [only] => format!("{lengths}; the {largest} difference is {only}."),
        _ => format!("{lengths}; the {largest} differences are {}.", words::list(&named, 3)),
    }
}

fn contributor(contributor: &Contributor) -> String {
    match contributor {
        Contributor::Bar(label) => label.clone(),
        Contributor::NewComponents(components) => count(*components, "new component"),
        Contributor::MissingComponents(components) => count(*components, "missing component"),
        Contributor::Rest(label) => format!("time {label}"),
    }
}

fn new_stalls(claim: &NewStalls) -> String {
    let NewStalls { runs: Sides { this, baseline }, total, longest_at, longest_cause, .. } = claim;
    let there = match claim.in_baseline {
        None => format!("; {baseline} times no request, so it could show none"),
        Some(0) => format!("; {baseline} has none"),
        Some(stalls) => {
            format!(", at points where {baseline} had none ({baseline} has {} elsewhere)", words::number(stalls))
        }
    };
    let stalls = count(claim.count, "stall");
    format!("{this} has {stalls}, {total} in all{there}. The longest is at {longest_at}, cause {longest_cause}.")
}
