//! The rows of the Gantt and the bands through it, in seconds on the axis.

mod compared;
mod folds;
mod placer;

pub use folds::{Fold, Folds};

use super::marks::Mark;
use crate::analysis::bars::Caption;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, Selection, Window};
use placer::Placer;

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
    pub label: Label,
    pub fold: Option<Fold>,
    pub marks: Vec<Mark>,
    pub caption: Caption,
    pub emphasis: Emphasis,
    pub selection: Option<Selection>,
    /// It is too short to read here, so a click zooms to this range.
    pub zoom: Option<Window>,
    /// A lane that stays in view at the bottom while it is scrolled out below.
    pub is_pinned: bool,
}

/// What stands left of the plot.
#[derive(Clone, Default)]
pub struct Label {
    pub text: String,
    pub depth: usize,
    pub is_heading: bool,
    /// In a comparison, the run that the row is of.
    pub run: Option<usize>,
    /// It belongs with the row above.
    pub continues: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Emphasis {
    #[default]
    Plain,
    /// One of the largest figures.
    Strong,
    /// The filter leaves it out.
    Dimmed,
}

pub struct Band {
    pub start: f64,
    pub end: f64,
    pub selection: Selection,
}

impl Rows {
    pub fn new(aligned: &AlignedRuns, filtered: &Filtered, folds: &Folds) -> Rows {
        let placers: Vec<Placer> = aligned.shown().map(|run| Placer { aligned, run, filtered, folds }).collect();
        let mut stalls: Vec<Band> = placers.iter().flat_map(Placer::bands).collect();
        stalls.sort_by(|a, b| a.start.total_cmp(&b.start));
        let (rows, row_height, headings) = match &aligned.comparison {
            Some(comparison) => (compared::rows(comparison, &placers), 16.0, ["duration", "change"]),
            None => (placers[0].all_rows(), 18.0, ["duration", "share"]),
        };
        Rows { rows, row_height, headings, stalls, is_comparison: aligned.comparison.is_some() }
    }

    pub fn height(&self) -> f64 {
        self.rows.len() as f64 * self.row_height
    }

    /// The first row of one thing that has a mark in `range`.
    pub fn first_during(&self, range: Window) -> Option<usize> {
        let is_during = |row: &Row| row.marks.iter().any(|mark| range.overlaps(mark.start, mark.end));
        self.rows.iter().position(|row| row.selection.is_some() && !row.label.is_heading && is_during(row))
    }

    /// The first row that passes a text filter, if that dims others.
    pub fn first_match(&self) -> Option<usize> {
        self.rows.iter().find(|row| row.emphasis == Emphasis::Dimmed)?;
        self.rows
            .iter()
            .position(|row| row.selection.is_some() && !row.label.is_heading && row.emphasis != Emphasis::Dimmed)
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
