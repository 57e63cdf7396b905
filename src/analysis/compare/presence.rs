//! What some runs have and others lack. It looks at all runs at once, so that "only" is true of all of them.

use super::{Comparison, EntryKind, Line, letter};
use crate::analysis::digest::Digest;
use crate::analysis::findings::claims::comparison::{ComparisonClaim, Interruption};
use crate::analysis::findings::{Finding, Tone};
use crate::analysis::{Kind, Moment, Target, grouped};
use crate::time::Span;
use itertools::Itertools;

/// One finding for each set of runs that has components to itself.
pub fn components(comparison: &Comparison) -> Vec<Finding> {
    let holders = |line: &&Line| line.entries.iter().positions(Option::is_some).collect_vec();
    let partial =
        comparison.lines.iter().filter(|line| line.kind == EntryKind::Component && line.entries.contains(&None));
    // What a run lacks may have been in input that it lost.
    let partial = partial.filter(|line| {
        line.entries.iter().zip(&comparison.digests).all(|(entry, digest)| entry.is_some() || !digest.has_lost_input())
    });
    let finding = |lines: Vec<&Line>| {
        let runs = holders(&lines[0]);
        let entries = lines.iter().filter_map(|line| line.entries[runs[0]].as_ref());
        let entries = entries.sorted_by_key(|entry| std::cmp::Reverse(entry.cost)).collect_vec();
        let total = entries.iter().map(|entry| entry.cost).sum();
        let labels = entries.iter().map(|entry| entry.label.clone()).collect();
        let claim = ComparisonClaim::OnlyInOne { runs: runs.iter().copied().map(letter).collect(), labels, total };
        Finding::new(claim, Tone::Delay, total, entries[0].target).in_run(runs[0])
    };
    grouped(partial, holders).map(finding).collect()
}

/// Crashes, or else restarts, of a run where another has none.
pub fn interruptions(comparison: &Comparison) -> Vec<Finding> {
    let digests = &comparison.digests;
    // A run whose files show no apiserver, or have lost input, cannot be said to have had none.
    let spared = |has_none: fn(&Digest) -> bool| {
        let shows_server = |digest: &Digest| digest.first_start.is_some() || !digest.versions.is_empty();
        digests
            .iter()
            .positions(|digest| shows_server(digest) && !digest.has_lost_input() && has_none(digest))
            .map(letter)
            .collect_vec()
    };
    let (never_crashed, never_restarted) = (spared(|it| it.crashes.is_empty()), spared(|it| it.restarts.is_empty()));
    let finding = |(run, digest): (usize, &Digest)| {
        let interruption = |times, at, spared: &[char]| Interruption {
            run: letter(run),
            times,
            first: Moment(at),
            spared: spared.to_vec(),
            is_alone: spared.len() + 1 == digests.len(),
        };
        let (claim, target) = match digest.crashes.first().filter(|_| !never_crashed.is_empty()) {
            Some(crash) => {
                let crashes = interruption(digest.crashes.len(), crash.target.end(), &never_crashed);
                (ComparisonClaim::NewCrashes(crashes, crash.message.clone()), crash.target)
            }
            None => {
                let start = *digest.restarts.iter().min().filter(|_| !never_restarted.is_empty())?;
                let claim = ComparisonClaim::NewRestarts(interruption(digest.restarts.len(), start, &never_restarted));
                (claim, Target { kind: Kind::Boot, start, length: Span::ZERO, ordinal: 0 })
            }
        };
        Some(Finding::new(claim, Tone::Failure, target.length, target).in_run(run))
    };
    digests.iter().enumerate().filter_map(finding).collect()
}
