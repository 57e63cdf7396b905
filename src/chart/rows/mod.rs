//! The rows of the Gantt and the bands through it, in seconds on the axis.

mod compared;
mod single;

use super::Ink;
use crate::analysis::components::{Component, Tail};
use crate::analysis::phases::Phase;
use crate::analysis::{Analysis, Target};
use crate::time::Time;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, Selection, Window};
use crate::words::count;

pub struct Rows {
    pub rows: Vec<Row>,
    pub row_height: f64,
    /// The heads of the two columns of figures.
    pub headings: [&'static str; 2],
    pub stalls: Vec<Band>,
    pub is_comparison: bool,
}

#[derive(Clone, Default)]
pub struct Row {
    pub label: String,
    /// In a comparison, the letter of its run.
    pub tag: String,
    /// In a comparison, the run whose stalls it shows.
    pub run: Option<usize>,
    /// A lane that stays in view at the bottom while it is scrolled out below.
    pub is_pinned: bool,
    pub depth: usize,
    pub is_heading: bool,
    /// It belongs with the row above.
    pub continues: bool,
    /// Its key, and whether it is open.
    pub fold: Option<(String, bool)>,
    pub marks: Vec<Mark>,
    pub figures: [String; 2],
    /// Written beside its last mark.
    pub note: String,
    /// One of the largest figures.
    pub stands_out: bool,
    pub filtered_out: bool,
    /// The range of a boot. Its phases are magnified to fill the plot while it is too short to read.
    pub lens: Option<Window>,
    pub selection: Option<Selection>,
    pub tip: Vec<String>,
}

#[derive(Clone)]
pub struct Mark {
    pub start: f64,
    pub end: f64,
    pub style: Style,
    pub ink: Ink,
    /// In a lane of separate things: what this one is, and a line about it.
    pub own: Option<(Selection, String)>,
    /// Where the inferred part of a [`Style::Named`] mark starts.
    pub inferred_from: Option<f64>,
}

impl Mark {
    pub fn new(start: f64, end: f64, style: Style, ink: Ink) -> Mark {
        Mark { start, end, style, ink, own: None, inferred_from: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Measured,
    /// A process that is up but not serving.
    Pale,
    Inferred,
    /// A whole component in the lane that sums them up, with its name inside.
    Named,
    OpenEnded,
    /// One log line inside a bar.
    Sign,
    LaterUse,
    Failure,
}

pub struct Band {
    pub start: f64,
    pub end: f64,
    pub selection: Selection,
}

impl Rows {
    pub fn new(aligned: &AlignedRuns, filtered: &Filtered, toggled: &[String]) -> Rows {
        let place = |run| Placer { aligned, run, filtered, toggled };
        let band = |run, stall: &crate::analysis::stalls::Stall| Band {
            start: aligned.x(run, stall.start),
            end: aligned.x(run, stall.end),
            selection: Selection { run, target: stall.target(aligned.log(run)) },
        };
        let mut stalls: Vec<Band> = aligned
            .shown()
            .flat_map(|run| aligned.analyses[run].run.stalls.iter().map(move |stall| band(run, stall)))
            .collect();
        stalls.sort_by(|a, b| a.start.total_cmp(&b.start));
        match &aligned.comparison {
            Some(comparison) => {
                let placers: Vec<Placer> = aligned.shown().map(place).collect();
                Rows {
                    rows: compared::rows(comparison, &placers),
                    row_height: 16.0,
                    headings: ["duration", "change"],
                    stalls,
                    is_comparison: true,
                }
            }
            None => Rows {
                rows: single::rows(&place(aligned.main)),
                row_height: 18.0,
                headings: ["duration", "share"],
                stalls,
                is_comparison: false,
            },
        }
    }

    pub fn height(&self) -> f64 {
        self.rows.len() as f64 * self.row_height
    }

    /// The first row of one thing that has a mark in `range`.
    pub fn first_during(&self, range: Window) -> Option<usize> {
        let is_during = |row: &Row| row.marks.iter().any(|mark| range.overlaps(mark.start, mark.end));
        self.rows.iter().position(|row| row.selection.is_some() && !row.is_heading && is_during(row))
    }

    /// The first row that passes a text filter, if that dims others.
    pub fn first_match(&self) -> Option<usize> {
        self.rows.iter().find(|row| row.filtered_out)?;
        self.rows.iter().position(|row| row.selection.is_some() && !row.is_heading && !row.filtered_out)
    }

    /// The row that draws a selection.
    pub fn position(&self, selection: Selection) -> Option<usize> {
        let has_mark = |row: &Row| row.marks.iter().any(|mark| mark.own.as_ref().is_some_and(|own| own.0 == selection));
        self.rows
            .iter()
            .position(|row| row.selection == Some(selection))
            .or_else(|| self.rows.iter().position(has_mark))
    }
}

/// Puts the things of one run on the axis.
struct Placer<'a> {
    aligned: &'a AlignedRuns,
    run: usize,
    filtered: &'a Filtered,
    toggled: &'a [String],
}

impl Placer<'_> {
    fn analysis(&self) -> &Analysis {
        &self.aligned.analyses[self.run]
    }

    fn mark(&self, start: Time, end: Time, style: Style, ink: Ink) -> Mark {
        Mark::new(self.aligned.x(self.run, start), self.aligned.x(self.run, end), style, ink)
    }

    fn select(&self, target: Target) -> Selection {
        Selection { run: self.run, target }
    }

    fn heading(&self, label: String, key: String, open_by_default: bool) -> (Row, bool) {
        let is_open = open_by_default != self.toggled.contains(&key);
        (Row { label, is_heading: true, fold: Some((key, is_open)), ..Row::default() }, is_open)
    }

    fn phase(&self, phase: &Phase, ink: Ink) -> Row {
        let log = self.analysis().log();
        let (style, mark, how) =
            if phase.is_inferred() { (Style::Inferred, "~", "inferred") } else { (Style::Measured, "", "measured") };
        let figure = format!("{mark}{}", phase.length());
        Row {
            label: phase.name.clone(),
            depth: 1,
            marks: vec![self.mark(phase.start, phase.end, style, ink)],
            tip: vec![phase.name.clone(), format!("{figure}, {how}, from {}", (phase.start - log.start).stopwatch(3))],
            figures: [figure.clone(), crate::words::percent(phase.length().share_of(log.span()))],
            note: figure,
            filtered_out: !self.filtered.any(self.run, phase.records.into_iter()),
            selection: Some(self.select(phase.target(log))),
            ..Row::default()
        }
    }

    /// All components in one lane. Their rows scroll, so this shows them at a glance.
    fn all_components(&self, ink: Ink) -> Vec<Mark> {
        let named = |component: &Component| Mark {
            own: Some((
                self.select(component.target(self.analysis().log())),
                format!("{} {}", component.label, component.figure()),
            )),
            inferred_from: matches!(component.tail, Tail::Until { .. })
                .then(|| self.aligned.x(self.run, component.last_sign())),
            ..self.mark(component.start(), component.end().unwrap_or(component.last_sign()), Style::Named, ink)
        };
        self.analysis().components.iter().map(named).collect()
    }

    fn component(&self, component: &Component, ink: Ink) -> Row {
        let (log, last) = (self.analysis().log(), component.last_sign());
        let (tail, about) = match component.tail {
            Tail::Until { end, next } => {
                let about =
                    format!("then inferred for {}, until {}", end - last, self.analysis().components[next].label);
                (Some(self.mark(last, end, Style::Inferred, ink)), about)
            }
            Tail::Open => (Some(self.mark(last, log.end, Style::OpenEnded, ink)), "its end is not in the log".into()),
            Tail::Parallel => (None, "installed in parallel, so no end is inferred".into()),
            Tail::Interrupted => (None, "followed by a restart or a long silence, so no end is inferred".into()),
        };
        let signs = component.signs.iter().map(|sign| self.mark(sign.time, sign.time, Style::Sign, ink));
        let later = component.later_uses.iter().map(|sign| Mark {
            own: Some((
                self.select(Target::record(log, sign.record)),
                format!("first use of {}", &log.names[sign.name]),
            )),
            ..self.mark(sign.time, sign.time, Style::LaterUse, ink)
        });
        let observed = format!(
            "{} over {}, from {}",
            count(component.signs.len(), "sign"),
            last - component.start(),
            log.moment(component.start())
        );

        Row {
            label: component.label.clone(),
            depth: 1,
            marks: tail
                .into_iter()
                .chain([self.mark(component.start(), last, Style::Measured, ink)])
                .chain(signs)
                .chain(later)
                .collect(),
            figures: [component.figure().to_string(), component.share(log)],
            note: if component.tail == Tail::Open { "last seen".into() } else { component.figure().to_string() },
            filtered_out: !self.filtered.any(self.run, component.signs.iter().map(|sign| sign.record)),
            selection: Some(self.select(component.target(log))),
            tip: vec![format!("{} · {}", component.label, component.figure()), observed, about],
            ..Row::default()
        }
    }
}
