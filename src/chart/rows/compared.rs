//! The rows of a comparison: for each phase and component, one bar per run.

use super::{Placer, Row, single};
use crate::analysis::compare::{Change, Comparison, EntryKind, Line, letter};
use crate::chart::Ink;
use crate::chart::dots::series_of_run;
use crate::view::Window;

pub fn rows(comparison: &Comparison, placers: &[Placer]) -> Vec<Row> {
    let whole = |placer: &Placer| Row {
        label: if placer.run == 0 { "Whole run".into() } else { String::new() },
        tag: letter(placer.run).into(),
        run: Some(placer.run),
        is_heading: placer.run == 0,
        continues: placer.run > 0,
        marks: placer.all_components(Ink::Series(series_of_run(placer.run))),
        figures: [
            placer.analysis().log().span().to_string(),
            if placer.run == comparison.baseline { String::new() } else { comparison.span_delta(placer.run).signed() },
        ],
        tip: vec![comparison.name(placer.run)],
        ..Row::default()
    };
    let mut rows: Vec<Row> = placers.iter().map(whole).collect();
    for (kind, label, key) in
        [(EntryKind::Phase, "Control plane", "phases"), (EntryKind::Component, "Components", "components")]
    {
        let lines = comparison.lines.iter().filter(|line| line.kind == kind);
        let mut section: Vec<Row> =
            lines.flat_map(|line| placers.iter().map(move |placer| row(comparison, line, placer))).collect();
        if section.is_empty() {
            continue;
        }
        let (mut heading, is_open) = placers[0].heading(label.into(), key.into(), true);
        if kind == EntryKind::Phase {
            heading.marks = section
                .iter()
                .flat_map(|row| &row.marks)
                .map(|mark| super::Mark { ink: Ink::ControlPlane, ..mark.clone() })
                .collect();
            let start = heading.marks.iter().map(|mark| mark.start).fold(f64::INFINITY, f64::min);
            heading.lens =
                is_open.then(|| Window { start, end: heading.marks.iter().map(|mark| mark.end).fold(start, f64::max) });
            section.iter_mut().for_each(|row| (row.lens, row.continues) = (heading.lens, true));
        }
        rows.push(heading);
        rows.extend(section.into_iter().filter(|_| is_open));
    }
    for placer in placers {
        let first = rows.len();
        single::outages(placer, &mut rows);
        rows[first..].iter_mut().for_each(|row| (row.tag, row.is_pinned) = (letter(placer.run).into(), false));
    }
    rows
}

fn row(comparison: &Comparison, line: &Line, placer: &Placer) -> Row {
    let (run, analysis, ink) = (placer.run, placer.analysis(), Ink::Series(series_of_run(placer.run)));
    let bar = line.entries[run].as_ref().and_then(|entry| {
        match analysis.components.iter().position(|component| Some(component.target(analysis.log())) == entry.target) {
            Some(index) => Some(placer.component(&analysis.components[index], ink)),
            None => {
                let mut phases = analysis.run.boots.iter().flat_map(|boot| &boot.phases);
                phases
                    .find(|phase| Some(phase.target(analysis.log())) == entry.target)
                    .map(|phase| placer.phase(phase, ink))
            }
        }
    });
    let mut row = bar.unwrap_or_else(|| Row {
        figures: ["–".into(), String::new()],
        tip: vec![line.label.clone(), "not in this run".into()],
        ..Row::default()
    });
    (row.label, row.tag, row.depth, row.continues) =
        (if run == 0 { line.label.clone() } else { String::new() }, letter(run).into(), 1, run > 0);
    row.run = Some(run);
    row.figures[1].clear();
    row.tip.push(format!("run {}", comparison.name(run)));
    if let Some(difference) = comparison.difference(line, run).filter(|_| run != comparison.baseline) {
        row.figures[1] = match difference.change {
            Change::Slower | Change::Faster => difference.delta.signed(),
            Change::Same => String::new(),
            other => other.label().into(),
        };
        row.stands_out = matches!(difference.change, Change::Slower | Change::Faster) && difference.unlike.is_none();
        if difference.unlike.is_some() {
            row.note += " · not like for like";
        }
        row.tip.extend(Some(difference.caveat()).filter(|caveat| !caveat.is_empty()));
    }
    row
}
