//! Where the time went, and what was seen last.

use super::{Finding, Tone};
use crate::analysis::Run;
use crate::analysis::boots::Ending;
use crate::analysis::components::{Component, Tail};
use crate::time::Span;
use crate::words::{self, count};
use std::cmp::Reverse;

pub fn sentence(run: &Run, components: &[Component], has_hidden: bool) -> Finding {
    let log = &run.log;
    let mut longest: Vec<&Component> = components
        .iter()
        .filter(|component| component.tail != Tail::Open && component.duration() > Span::ZERO)
        .collect();
    longest.sort_by_key(|component| Reverse(component.duration()));
    longest.truncate(3);
    // Next to minutes, a second or two is not worth naming.
    let least = longest.first().map_or(Span::ZERO, |top| top.duration().times(0.02));
    longest.retain(|component| component.duration() >= least);
    let named: Vec<String> =
        longest.iter().map(|component| format!("{} ({})", component.label, component.figure())).collect();
    let boot = run.starts().next();
    let booted = boot.map_or(Span::ZERO, |boot| boot.settled() - boot.start);
    let mut clauses = Vec::new();
    let restarts = run.restarts().len();
    if restarts > 1 {
        clauses.push(format!("the apiserver restarted {}", words::times(restarts)));
    } else if boot.is_none() || longest.first().is_none_or(|top| top.duration() < booted) {
        clauses.push(match boot {
            Some(boot) => match boot.serving {
                Some(serving) if booted > serving - boot.start + Span::secs(1) => {
                    let took = boot.figure(boot.settled());
                    format!("the control plane took {took} to come up (serving after {})", serving - boot.start)
                }
                Some(serving) => format!("the apiserver was serving {} after its start", serving - boot.start),
                None if run.starts().count() > 1 => "the first start is not seen to reach serving".into(),
                None => "the apiserver started and is not seen to reach serving".into(),
            },
            None => "no start-up appears (it was earlier, or was rotated or cut off)".into(),
        });
    }
    match named.len() {
        0 if components.len() > 1 => clauses.push(format!("{} appeared", count(components.len(), "component"))),
        0 => {}
        1 => clauses.push(format!("the longest install was {}", named[0])),
        _ => clauses.push(format!("the longest installs were {}", words::list(&named, 3))),
    }
    let last = components.iter().max_by_key(|component| component.last_sign());
    let mut seen_last = last
        .map(|last| format!("; last seen was {} at {}", last.label, log.moment(last.last_sign())))
        .unwrap_or_default();
    match run.boots.iter().max_by_key(|boot| boot.end).map(|boot| boot.ending) {
        Some(Ending::Shutdown(_)) => {
            seen_last += if last.is_some() { ", then a shutdown" } else { "; last seen was a shutdown" }
        }
        Some(Ending::Fatal(..)) => {
            seen_last += if last.is_some() { ", then a fatal exit" } else { "; last seen was a fatal exit" }
        }
        _ => {}
    }
    let next = match (run.problems.is_empty(), boot) {
        _ if has_hidden => "A rule hides a component; its time counts for the bar before it.",
        (_, None) if !components.is_empty() => {
            "The log holds no start-up, so a bar may be a refresh rather than an install. For the boot, fetch the log from its beginning."
        }
        (_, None) => {
            "For the boot, fetch the rotated files too, or the previous container's log (kubectl logs --previous)."
        }
        (true, _) if run.starts().all(|boot| boot.serving.is_none()) => {
            "The log gives no reason. It may be cut, or the process was killed."
        }
        (true, _) if run.may_hide_stalls() => {
            "It shows no restart, webhook failure or storage error. From 1.31, stalls show only at -v=2."
        }
        (true, _) => "Nothing in the log stands out: it shows no restart, stall, webhook failure or storage error.",
        _ if named.is_empty() => "The findings below say what stands out.",
        _ if longest.iter().any(|top| !matches!(top.tail, Tail::Until { .. })) => {
            "≥ is only what was observed; ~ is inferred."
        }
        _ => "~ is inferred: until the next install begins.",
    };
    let evidence = longest.first().map(|top| top.target(log)).or(boot.map(|boot| boot.target(log)));
    Finding::new(
        Tone::Summary,
        log.span(),
        evidence,
        format!("In {} of log, {}{seen_last}.", log.span(), clauses.join(" and ")),
        next,
    )
}

pub fn parallel(run: &Run, components: &[Component]) -> Option<Finding> {
    let parallel: Vec<&Component> = components.iter().filter(|component| component.tail == Tail::Parallel).collect();
    let first = parallel.first()?;
    let text = format!(
        "{} were installed in parallel, from {}, so their bars show only what was observed and have no inferred end.",
        count(parallel.len(), "component"),
        run.log.moment(first.start())
    );
    Some(Finding::new(
        Tone::Notice,
        Span::ZERO,
        first.target(&run.log),
        text,
        "For when each became ready, see the installer's own log.",
    ))
}
