//! A comparison in plain sentences.

use super::{Change, Comparison, Difference, EntryKind, is_change, letter};
use crate::analysis::Analysis;
use crate::analysis::findings::{self, Finding, Tone};
use crate::analysis::stalls::Stall;
use crate::model::Policy;
use crate::time::Span;
use crate::words::{self, count};
use foldhash::HashSet;

pub fn of(comparison: &Comparison) -> Vec<Finding> {
    let of_run = |run| {
        let pair = Pair { comparison, run, differences: comparison.differences(run) };
        let mut found = vec![pair.headline()];
        found.extend(pair.ends_early());
        found.extend(pair.changes());
        found.extend(pair.only_in_one());
        found.extend(pair.new_stalls());
        found.extend(pair.new_outages());
        found.extend(pair.unlike());
        found
    };
    findings::rank(comparison.others().flat_map(of_run).collect())
}

struct Pair<'a> {
    comparison: &'a Comparison,
    run: usize,
    differences: Vec<Difference<'a>>,
}

impl Pair<'_> {
    fn analysis(&self, run: usize) -> &Analysis {
        &self.comparison.analyses[run]
    }

    fn letters(&self) -> (char, char) {
        (letter(self.run), letter(self.comparison.baseline))
    }

    /// Phases and components, without the time that belongs to no bar.
    fn bars(&self) -> impl Iterator<Item = &Difference<'_>> {
        self.differences.iter().filter(|difference| difference.line.kind != EntryKind::Rest)
    }

    fn like_for_like(&self) -> impl Iterator<Item = &Difference<'_>> {
        self.bars().filter(|difference| {
            difference.unlike.is_none() && matches!(difference.change, Change::Slower | Change::Faster)
        })
    }

    /// Points at a difference in the run that has it.
    fn finding(&self, tone: Tone, cost: Span, about: Option<&Difference>, text: String, next: &str) -> Finding {
        let run = if about.is_some_and(|about| about.other.is_none()) { self.comparison.baseline } else { self.run };
        let evidence = about.and_then(|about| about.other.or(about.baseline)?.target);
        Finding { run, ..Finding::new(tone, cost, evidence, text, next) }
    }

    fn only(&self, change: Change) -> Vec<&Difference<'_>> {
        self.bars()
            .filter(|difference| difference.change == change && difference.line.kind == EntryKind::Component)
            .collect()
    }

    fn headline(&self) -> Finding {
        let comparison = self.comparison;
        let (delta, (this, base)) =
            (comparison.span_delta(self.run), (comparison.name(self.run), comparison.name(comparison.baseline)));
        let spans = [self.run, comparison.baseline].map(|run| self.analysis(run).log().span());
        let mut parts: Vec<(Span, String)> =
            self.like_for_like().map(|difference| (difference.delta, difference.line.label.clone())).collect();
        for (change, what) in [(Change::New, "new component"), (Change::Missing, "missing component")] {
            let only = self.only(change);
            parts.push((only.iter().map(|difference| difference.delta).sum(), count(only.len(), what)));
        }
        let rests = self
            .differences
            .iter()
            .filter(|difference| difference.line.kind == EntryKind::Rest && difference.change != Change::Same);
        parts.extend(rests.map(|rest| (rest.delta, format!("time {}", rest.line.label))));
        parts.retain(|(delta, _)| is_change(*delta, Span::ZERO));
        let has_unlike = self.bars().any(|difference| difference.unlike.is_some() && difference.change != Change::Same);
        let largest = if has_unlike { "largest comparable" } else { "largest" };
        let lengths = match is_change(delta, spans[1]) {
            true => format!(
                "{this} spans {}, {} {} than {base}",
                spans[0],
                delta.abs(),
                if delta > Span::ZERO { "more" } else { "less" }
            ),
            false if delta == Span::ZERO => format!("{this} spans {}, the same as {base}", spans[0]),
            false => format!("{this} spans {}, about the same as {base} ({})", spans[0], delta.signed()),
        };
        parts.sort_by_key(|(delta, _)| std::cmp::Reverse(delta.abs()));
        let named: Vec<String> =
            parts.iter().take(3).map(|(delta, what)| format!("{what} ({})", delta.signed())).collect();
        let is_identical = self
            .differences
            .iter()
            .all(|difference| difference.change == Change::Same && difference.caveat().is_empty());
        let text = match named.len() {
            0 if is_identical => format!("{lengths}, with no difference in any phase or component."),
            0 => format!("{lengths}; no like-for-like phase or component changed."),
            1 => format!("{lengths}; the {largest} difference is {}.", named[0]),
            _ => format!("{lengths}; the {largest} differences are {}.", words::list(&named, 3)),
        };
        self.finding(
            Tone::Summary,
            delta.abs(),
            self.like_for_like().next(),
            text,
            "The table of differences has them all.",
        )
    }

    /// Where one run's log ends although the other went on installing.
    fn ends_early(&self) -> Option<Finding> {
        let (this, base) = (self.run, self.comparison.baseline);
        let (short, long) = if self.comparison.span_delta(this) < Span::ZERO { (this, base) } else { (base, this) };
        let (index, last) =
            self.analysis(short).components.iter().enumerate().max_by_key(|(_, component)| component.last_sign())?;
        let component_in =
            |line: &super::Line, run: usize| line.entries[run].as_ref().and_then(|entry| entry.component);
        let lines = &self.comparison.lines;
        let there = component_in(lines.iter().find(|line| component_in(line, short) == Some(index))?, long)?;
        let later =
            lines.iter().filter(|line| line.entries[short].is_none()).filter_map(|line| component_in(line, long));
        let next = &self.analysis(long).components[later.filter(|later| *later > there).min()?];
        let (log, wait) =
            (self.analysis(short).log(), next.start() - self.analysis(long).components[there].last_sign());
        let text = format!(
            "{} was last seen at {} ({}) and its log ends {} later; in {}, {} came next, after {}.",
            letter(short),
            last.label,
            log.moment(last.last_sign()),
            log.end - last.last_sign(),
            letter(long),
            next.label,
            wait.max(Span::ZERO),
        );
        let advice = "The log does not say whether the job failed there. See the installer's output.";
        Some(Finding {
            run: short,
            ..Finding::new(Tone::Delay, self.comparison.span_delta(this).abs(), last.target(log), text, advice)
        })
    }

    fn stalls_during(&self, run: usize, target: crate::analysis::Target) -> impl Iterator<Item = &Stall> {
        let start = self.analysis(run).log().start + target.start;
        self.analysis(run)
            .run
            .stalls
            .iter()
            .filter(move |stall| stall.start < start + target.length && stall.end > start)
    }

    fn changes(&self) -> Vec<Finding> {
        let (this, base) = self.letters();
        let finding = |difference: &Difference| {
            let (ours, theirs) = (difference.other?, difference.baseline?);
            let (slower_run, slower) =
                if difference.delta > Span::ZERO { (self.run, ours) } else { (self.comparison.baseline, theirs) };
            let stalls: Vec<&Stall> = self.stalls_during(slower_run, slower.target?).collect();
            let stalled: Span = stalls.iter().map(|stall| stall.length()).sum();
            // A stall is worth naming only if it could account for a fair part of the difference.
            let overlap = match stalled >= difference.delta.abs().times(0.2) {
                true => format!(
                    "; in {}, {} of {stalled} in all overlapped it",
                    letter(slower_run),
                    count(stalls.len(), "stall")
                ),
                false => String::new(),
            };
            let text = format!(
                "{} took {} in {this} against {} in {base}{overlap}.",
                difference.line.label, ours.figure, theirs.figure
            );
            Some(self.finding(
                Tone::Delay,
                difference.delta.abs(),
                Some(difference),
                text,
                "Its details show the log lines behind the bar.",
            ))
        };
        self.like_for_like().take(20).filter_map(finding).collect()
    }

    fn only_in_one(&self) -> Vec<Finding> {
        let (this, base) = self.letters();
        let finding = |(change, letter)| {
            let only = self.only(change);
            let labels: Vec<&str> = only.iter().map(|difference| difference.line.label.as_str()).collect();
            let total: Span = only.iter().map(|difference| difference.delta.abs()).sum();
            let took = if total > Span::ZERO { format!(", ~{total} in all") } else { String::new() };
            let text = format!("Only {letter} has {}{took}.", words::list(&labels, 4));
            Some(self.finding(
                Tone::Delay,
                total,
                Some(only.first()?),
                text,
                "Check that both runs were meant to install the same.",
            ))
        };
        [(Change::New, this), (Change::Missing, base)].into_iter().filter_map(finding).collect()
    }

    /// Stalls during a phase or component that had none in the baseline.
    fn new_stalls(&self) -> Option<Finding> {
        let (analysis, base) = (self.analysis(self.run), self.comparison.baseline);
        let baseline_stalled = |difference: &&Difference| {
            difference
                .baseline
                .and_then(|entry| entry.target)
                .is_some_and(|target| self.stalls_during(base, target).next().is_some())
        };
        let known = self.bars().filter(baseline_stalled).filter_map(|difference| difference.other?.target);
        let known: HashSet<_> =
            known.flat_map(|target| self.stalls_during(self.run, target)).map(|stall| stall.start).collect();
        // A stall outside every bar has only its time to go by.
        let elapsed = |run: usize, stall: &Stall| (stall.start - self.analysis(run).log().start).0 / Span::secs(10).0;
        let baseline_times: HashSet<i64> =
            self.analysis(base).run.stalls.iter().map(|stall| elapsed(base, stall)).collect();
        let is_new =
            |stall: &&Stall| !known.contains(&stall.start) && !baseline_times.contains(&elapsed(self.run, stall));
        let new: Vec<&Stall> = analysis.run.stalls.iter().filter(is_new).collect();
        let longest = new.iter().max_by_key(|stall| stall.length())?;
        let (total, (this, base), log) = (new.iter().map(|stall| stall.length()).sum(), self.letters(), analysis.log());
        let (stalls, baseline) = (count(new.len(), "stall"), &self.analysis(self.comparison.baseline).run);
        let there = match baseline.stalls.len() {
            0 if baseline.may_hide_stalls() => format!("; {base} times no request, so it could show none"),
            0 => format!("; {base} has none"),
            _ => format!(
                ", at points where {base} had none ({base} has {} elsewhere)",
                words::number(baseline.stalls.len())
            ),
        };
        let text = format!(
            "{this} has {stalls}, {total} in all{there}. The longest is at {}, cause {}.",
            log.moment(longest.start),
            longest.cause.label(log)
        );
        Some(Finding {
            run: self.run,
            ..Finding::new(
                Tone::Delay,
                total,
                longest.target(log),
                text,
                "Its waterfall shows the requests that it held.",
            )
        })
    }

    fn new_outages(&self) -> Vec<Finding> {
        let (analysis, baseline) = (self.analysis(self.run), self.analysis(self.comparison.baseline));
        let (log, (this, base)) = (analysis.log(), self.letters());
        let mut known: HashSet<_> =
            baseline.run.outages.iter().map(|outage| (&baseline.log().names[outage.webhook], outage.policy)).collect();
        let new =
            analysis.run.outages.iter().filter(|outage| known.insert((&log.names[outage.webhook], outage.policy)));
        let finding = |outage: &crate::analysis::outages::Outage| {
            let (tone, effect) = if outage.policy == Policy::Closed {
                (Tone::Failure, "rejected")
            } else {
                (Tone::Notice, "let through")
            };
            let (name, requests) = (&log.names[outage.webhook], count(outage.failures.len(), "request"));
            let text = format!(
                "Webhook {name} could not be called in {this}, unlike in {base}: {requests} {effect} at {}.",
                log.moment(outage.start)
            );
            Finding {
                run: self.run,
                ..Finding::new(
                    tone,
                    outage.end - outage.start,
                    outage.target(log),
                    text,
                    "Check when the pod behind it became ready.",
                )
            }
        };
        new.take(20).map(finding).collect()
    }

    fn unlike(&self) -> Vec<Finding> {
        let (this, base) = self.letters();
        let finding = |difference: &Difference| {
            let ([theirs, ours], label) = (difference.unlike?, &difference.line.label);
            let text = format!(
                "{label} is not like for like: its bar ends at {ours} in {this} ({}) but at {theirs} in {base} ({}).",
                difference.other?.figure, difference.baseline?.figure
            );
            Some(self.finding(
                Tone::Notice,
                difference.delta.abs(),
                Some(difference),
                text,
                "An inferred bar also holds whatever ran unseen before the next component.",
            ))
        };
        self.bars().filter(|difference| difference.change != Change::Same).filter_map(finding).take(20).collect()
    }
}
