//! The tables of phases, warnings and differences.

use super::{Action, Cell, Column, Query, Row, Table, Width, built, number, span, text};
use crate::analysis::boots::Ending;
use crate::analysis::compare::{Entry, letter};
use crate::analysis::{Target, warnings};
use crate::model::{Level, Policy};
use crate::time::{Span, Time};
use crate::view::filter::is_match;
use crate::view::{Selection, moment};
use crate::words::{self, count};

fn selecting(run: usize, target: Target, level: Option<Level>) -> Row {
    Row { action: Some(Action::Select(Selection { run, target })), level, ..Row::default() }
}

fn time(query: &Query, time: Time) -> Cell {
    Cell(moment(query.aligned.log(query.run), time, query.clock), Some(time.0))
}

/// Everything that the Gantt draws, so that it can stand in for the chart.
pub fn phases(query: &Query) -> Table {
    const COLUMNS: &[Column] = &[
        Column("Name", Width::Wide),
        Column("Kind", Width::Medium),
        Column("Start", Width::Number),
        Column("Duration", Width::Number),
        Column("Of the log", Width::Number),
    ];
    let analysis = &query.aligned.analyses[query.run];
    let (run, log) = (&analysis.run, analysis.log());
    let mut rows = Vec::new();
    let mut add = |name: &str, kind: &str, target: Target, duration: Cell, level, passes: bool| {
        let place = query.aligned.place(Selection { run: query.run, target });
        if passes && place.is_some_and(|place| query.window.overlaps(place.start, place.end)) {
            let share = Cell(words::percent(Span(duration.1.unwrap_or(0)).share_of(log.span())), duration.1);
            let cells = vec![text(name), text(kind), time(query, log.start + target.start), duration, share];
            rows.push((cells, selecting(query.run, target, level)));
        }
    };
    let passes = |records: &mut dyn Iterator<Item = u32>| query.filtered.any(query.run, records);
    for boot in &run.boots {
        if run.boots.len() > 1 {
            let is_fatal = matches!(boot.ending, Ending::Fatal(..));
            let (kind, level) = if is_fatal { ("process, fatal exit", Some(Level::Fatal)) } else { ("process", None) };
            add(
                &log.servers[boot.server],
                kind,
                boot.target(log),
                span(boot.end - boot.start),
                level,
                passes(&mut [boot.first_record].into_iter()),
            );
        }
        for phase in &boot.phases {
            let (kind, mark) =
                if phase.is_inferred() { ("control plane, inferred", "~") } else { ("control plane", "") };
            let duration = Cell(format!("{mark}{}", phase.length()), Some(phase.length().0));
            add(&phase.name, kind, phase.target(log), duration, None, passes(&mut phase.records.into_iter()));
            for child in phase.children.iter().filter(|_| run.boots.len() < 100) {
                add(
                    &child.name,
                    "cache sync",
                    child.target(log),
                    span(child.length()),
                    None,
                    passes(&mut child.records.into_iter()),
                );
            }
        }
    }
    for component in &analysis.components {
        let (duration, mut records) = (
            Cell(component.figure().to_string(), Some(component.duration().0)),
            component.signs.iter().map(|sign| sign.record),
        );
        add(&component.label, "component", component.target(log), duration, None, passes(&mut records));
    }
    for outage in &run.outages {
        let (kind, level) = (
            format!("webhook outage, {}", outage.policy.label()),
            if outage.policy == Policy::Closed { Level::Error } else { Level::Warning },
        );
        let mut records = outage.failures.iter().map(|failure| failure.0);
        add(
            &log.names[outage.webhook],
            &kind,
            outage.target(log),
            span(outage.end - outage.start),
            Some(level),
            passes(&mut records),
        );
    }
    for stall in &run.stalls {
        let name = format!("{}, cause {}", count(stall.requests.len(), "request"), stall.cause.label(log));
        add(
            &name,
            "stall",
            stall.target(log),
            span(stall.length()),
            Some(Level::Warning),
            passes(&mut stall.members(log).map(|request| request.record)),
        );
    }
    rows.sort_by_key(|(cells, _)| cells[2].1);
    built(COLUMNS, rows, query.sort, "A ~ marks an inferred figure, and ≥ one that is only what was observed.".into())
}

pub fn warnings(query: &Query) -> Table {
    const COLUMNS: &[Column] = &[
        Column("Level", Width::Short),
        Column("Count", Width::Number),
        Column("First", Width::Number),
        Column("Last", Width::Number),
        Column("Message", Width::Wide),
    ];
    let (run, (from, to)) = (&query.aligned.analyses[query.run].run, query.aligned.times(query.run, query.window));
    let (log, matches) = (&run.log, query.filtered.matches.get(query.run));
    let (mut groups, _) =
        warnings::survey(log, |id| (from..=to).contains(&log.record(id).time) && is_match(matches, id));
    let reason = |group: &warnings::Group| log.messages[group.message].harmless.as_ref();
    groups.sort_by_key(|group| (reason(group).is_some(), std::cmp::Reverse((group.level, group.count))));
    let harmless: usize = groups.iter().filter(|group| reason(group).is_some()).map(|group| group.count).sum();
    let whole: foldhash::HashMap<usize, Target> =
        run.warnings.iter().map(|group| (group.message, group.target(log))).collect();
    let row = |group: &warnings::Group| {
        let wording = words::one_line(&log.names[log.messages[group.message].text]);
        let (label, level, message) = match reason(group) {
            Some(reason) => ("harmless", None, format!("{reason} — {wording}")),
            None => (group.level.label(), Some(group.level), wording),
        };
        let cells =
            vec![text(label), number(group.count), time(query, group.first), time(query, group.last), text(message)];
        (cells, selecting(query.run, whole[&group.message], level))
    };
    let rows = groups.iter().filter(|group| query.with_harmless || reason(group).is_none()).map(row).collect();
    let folded = if query.with_harmless { "listed last" } else { "folded away" };
    built(COLUMNS, rows, query.sort, format!("Known to be harmless, and {folded}: {}.", count(harmless, "record")))
}

pub fn differences(query: &Query) -> Table {
    const COLUMNS: &[Column] = &[
        Column("Name", Width::Medium),
        Column("Baseline", Width::Number),
        Column("This run", Width::Number),
        Column("Difference", Width::Number),
        Column("Change", Width::Short),
        Column("Note", Width::Wide),
    ];
    let Some(comparison) = &query.aligned.comparison else { return built(COLUMNS, Vec::new(), None, String::new()) };
    let run = comparison.others().find(|run| *run == query.run).or(comparison.others().next()).unwrap_or(query.run);
    let figure = |entry: Option<&Entry>| {
        entry.map_or(Cell("–".into(), Some(-1)), |entry| Cell(entry.figure.to_string(), Some(entry.cost.0)))
    };
    let rows = comparison.differences(run).into_iter().map(|difference| {
        let cells = vec![
            text(&difference.line.label),
            figure(difference.baseline),
            figure(difference.other),
            Cell(difference.delta.signed(), Some(difference.delta.0)),
            text(difference.change.label()),
            text(difference.caveat()),
        ];
        let place = difference
            .other
            .map(|entry| (run, entry))
            .or(difference.baseline.map(|entry| (comparison.baseline, entry)));
        (cells, place.and_then(|(run, entry)| Some(selecting(run, entry.target?, None))).unwrap_or_default())
    });
    let (this, base, delta) = (letter(run), letter(comparison.baseline), comparison.span_delta(run).signed());
    built(
        COLUMNS,
        rows.collect(),
        query.sort,
        format!("{this} against {base}: the differences add up to {delta}, the difference in span."),
    )
}
