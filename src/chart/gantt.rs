//! Draws the visible rows of the Gantt, and finds what is under a point.

use super::pen::Font;
use super::rows::{Band, Mark, Row, Rows, Style};
use super::{AXIS_HEIGHT, Frame, Hit, Ink, Pen, Shape};
use crate::time::Span;
use crate::view::{Selection, Window};

const INDENT: f64 = 12.0;
/// A boot is magnified while it is less than this share of the window.
const TOO_SHORT: f64 = 0.2;

pub struct Gantt<'a> {
    pub rows: &'a Rows,
    pub frame: Frame,
    /// How far the rows are scrolled, and how much of them is visible.
    pub scroll: f64,
    pub height: f64,
    pub selection: Option<Selection>,
}

/// The time axis, with the heads of the columns of figures.
pub fn draw_header(pen: Pen, frame: &Frame, rows: &Rows) {
    frame.draw_labels(pen, 0.0);
    for (heading, x) in rows.headings.iter().zip(figure_columns(frame)).filter(|_| !frame.is_narrow()) {
        pen.text(heading, (x, AXIS_HEIGHT / 2.0), Font::SMALL.right());
    }
}

/// The right edge of each column of figures that there is room for.
fn figure_columns(frame: &Frame) -> Vec<f64> {
    if frame.is_narrow() { vec![frame.width - 4.0] } else { vec![frame.width - 74.0, frame.width - 12.0] }
}

/// Those of one run that overlap a range, or all.
pub fn draw_stalls(
    pen: Pen,
    frame: &Frame,
    (stalls, only): (&[Band], Option<(usize, Window)>),
    height: f64,
    selection: Option<Selection>,
) {
    let own = stalls.iter().filter(|stall| {
        only.is_none_or(|(run, range)| stall.selection.run == run && range.overlaps(stall.start, stall.end))
    });
    let visible = own.filter_map(|stall| Some((stall, frame.clip(stall.start, stall.end, 2.0)?)));
    // Neighbours are merged, so that thousands of stalls are a few calls and do not pile up to an opaque wall.
    let mut merged: Vec<(f64, f64)> = Vec::new();
    for (stall, (x, width)) in visible {
        match merged.last_mut() {
            Some(last) if x <= last.1 + 0.5 => last.1 = last.1.max(x + width),
            _ => merged.push((x, x + width)),
        }
        if selection == Some(stall.selection) {
            pen.rect((x, 0.0), (width, height), Ink::Caution, 0.05);
            [x, x + width - 1.0].into_iter().for_each(|edge| pen.rect((edge, 0.0), (1.0, height), Ink::Caution, 1.0));
        }
    }
    for (from, to) in merged {
        pen.rect((from, 0.0), (to - from, height), Ink::Caution, if to - from < 4.0 { 0.26 } else { 0.11 });
    }
}

impl Gantt<'_> {
    /// The range of a row's boot, if that is magnified.
    fn lens(&self, row: &Row) -> Option<Window> {
        let window = self.frame.window;
        row.lens.filter(|lens| {
            lens.length() > 0.0 && lens.length() < window.length() * TOO_SHORT && window.overlaps(lens.start, lens.end)
        })
    }

    /// The frame that a row's marks are drawn in.
    fn frame_of(&self, row: &Row) -> Frame {
        let padded =
            |lens: Window| Window { start: lens.start - lens.length() * 0.008, end: lens.end + lens.length() * 0.07 };
        self.lens(row).filter(|_| row.continues).map_or(self.frame, |lens| self.frame.showing(padded(lens)))
    }

    pub fn draw(&self, pen: Pen) {
        let (frame, row_height) = (&self.frame, self.rows.row_height);
        frame.draw_grid(pen, 0.0, self.height);
        if !self.rows.is_comparison {
            draw_stalls(pen, frame, (&self.rows.stalls, None), self.height, self.selection);
        }
        let first = (self.scroll / row_height) as usize;
        for (index, row) in self.rows.rows.iter().enumerate().skip(first).take((self.height / row_height) as usize + 2)
        {
            let opens_lens = row.continues && index > 0 && !self.rows.rows[index - 1].continues;
            self.draw_row(pen.below(index as f64 * row_height - self.scroll), row, index > 0, opens_lens);
        }
        let (pinned, top) = self.pinned();
        let below =
            self.rows.rows.len().saturating_sub(((self.scroll + top + 2.0) / row_height) as usize + pinned.len());
        for (index, row) in pinned.into_iter().enumerate() {
            let pen = pen.below(top + index as f64 * row_height);
            pen.rect((0.0, 0.0), (frame.width, row_height), Ink::Paper, 1.0);
            self.draw_row(pen, row, true, false);
        }
        for (rows, arrow, y) in [(first, '↑', 11.0), (below, '↓', top - 11.0)] {
            if rows > 1 && !frame.is_narrow() {
                let (label, x) = (format!("{} {arrow}", crate::words::count(rows, "more row")), frame.right - 8.0);
                let width = Font::SMALL.width(&label) + 10.0;
                pen.rect((x + 6.0 - width, y - 8.0), (width, 16.0), Ink::Grid, 1.0);
                pen.text(&label, (x, y), Font::SMALL.right().ink(Ink::Text));
            }
        }
    }

    /// The lanes that are held at the bottom, and where they begin.
    fn pinned(&self) -> (Vec<&Row>, f64) {
        let (rows, row_height) = (&self.rows.rows, self.rows.row_height);
        let hidden = rows.iter().skip(((self.scroll + self.height + 1.0) / row_height) as usize);
        let pinned: Vec<&Row> = hidden.filter(|row| row.is_pinned && self.height > row_height * 8.0).collect();
        let top = self.height - pinned.len() as f64 * row_height;
        (pinned, top)
    }

    fn draw_row(&self, pen: Pen, row: &Row, is_ruled: bool, opens_lens: bool) {
        let (frame, height) = (self.frame_of(row), self.rows.row_height);
        let middle = height / 2.0;
        if frame != self.frame {
            pen.rect((frame.left, 0.0), (frame.plot_width(), height), Ink::Lens, 1.0);
            let clear_from =
                row.marks.first().filter(|_| opens_lens).map_or(f64::INFINITY, |mark| frame.x(mark.end) + 56.0);
            frame.draw_own_scale(pen, height, clear_from);
        }
        if frame != self.frame || row.run.is_some() {
            // In a comparison a band would pass for a bar, so a row has only those that touch its own.
            let nowhere = Window { start: f64::INFINITY, end: f64::NEG_INFINITY };
            let covered = row
                .marks
                .iter()
                .fold(nowhere, |all, mark| Window { start: all.start.min(mark.start), end: all.end.max(mark.end) });
            draw_stalls(pen, &frame, (&self.rows.stalls, row.run.map(|run| (run, covered))), height, self.selection);
        }
        if is_ruled && !row.continues {
            pen.rect((0.0, 0.0), (frame.width, 0.0), Ink::Grid, if row.is_heading { 1.0 } else { 0.5 });
        }
        let is_selected = self.selection.is_some() && row.selection == self.selection;
        if is_selected {
            pen.rect((0.0, 0.0), (frame.width, height), Ink::Accent, 0.12);
            pen.rect((0.0, 0.0), (3.0, height), Ink::Accent, 1.0);
        }
        self.draw_label(pen, row, is_selected);
        let ink = if row.filtered_out { Ink::Muted } else { Ink::Text };
        let columns = figure_columns(&frame);
        for ((figure, x), ink) in
            row.figures.iter().zip(columns).zip([ink, if row.stands_out { ink } else { Ink::Muted }])
        {
            let font = Font { size: 11.5, ..Font::LABEL }.right().ink(ink).bold(row.stands_out);
            pen.text(figure, (x, middle), if frame.is_narrow() { Font { size: 10.5, ..font } } else { font });
        }

        let taken =
            draw_marks(pen, &frame, &row.marks, height, if row.filtered_out { 0.2 } else { 1.0 }, self.selection);
        let (note, font) = match self.lens(row).filter(|_| !row.continues) {
            Some(lens) => {
                let (x, width) = frame.clip(lens.start, lens.end, 2.0).unwrap_or_default();
                pen.polygon(
                    &[(x, height - 5.0), (x + width, height - 5.0), (frame.right, height), (frame.left, height)],
                    Ink::Lens,
                    1.0,
                );
                let length = Span::from_secs(lens.length());
                let mark = if row.marks.iter().any(|mark| mark.style == Style::Inferred) { "~" } else { "" };
                (
                    if frame.is_narrow() {
                        format!("{mark}{length}, magnified below")
                    } else {
                        format!("{mark}{length}, magnified below on a scale of its own")
                    },
                    Font::SMALL.ink(Ink::ControlPlane),
                )
            }
            None => (
                row.note.clone(),
                Font::SMALL.bold(row.stands_out).ink(if row.stands_out { Ink::Text } else { Ink::Muted }),
            ),
        };
        if let Some((from, to)) = taken.filter(|_| !row.filtered_out) {
            let (after, before) = (frame.right - to - 8.0, from - frame.left - 8.0);
            if after >= font.width(&note) || (after >= before && after > 120.0) {
                pen.text(&font.fit(&note, after), (to + 6.0, middle), font);
            } else if before >= font.width(&note) {
                pen.text(&note, (from - 6.0, middle), font.right());
            }
        }
    }

    fn draw_label(&self, pen: Pen, row: &Row, is_selected: bool) {
        let middle = self.rows.row_height / 2.0;
        let indent = row.depth as f64 * if self.frame.is_narrow() { 5.0 } else { INDENT };
        let x = indent + if self.frame.is_narrow() { 14.0 } else { 24.0 };
        if let Some((_, is_open)) = &row.fold {
            pen.shape(if *is_open { Shape::Down } else { Shape::Right }, (x - 8.0, middle), 3.0, Ink::Muted, 1.0);
        }
        let ink = if row.filtered_out {
            Ink::Muted
        } else if is_selected {
            Ink::Accent
        } else {
            Ink::Text
        };
        let font = Font { size: if self.frame.is_narrow() { 11.0 } else { 12.0 }, ..Font::LABEL }
            .ink(ink)
            .bold(row.is_heading);
        let room = self.frame.left - x - if row.tag.is_empty() { 6.0 } else { 20.0 };
        pen.text(&font.fit(&row.label, room), (x, middle), font);
        pen.text(&row.tag, (self.frame.left - 10.0, middle), Font::SMALL.centred());
    }

    pub fn hit(&self, x: f64, y: f64) -> Option<Hit> {
        let (pinned, top) = self.pinned();
        let held = pinned.get(((y - top) / self.rows.row_height) as usize).filter(|_| y >= top).copied();
        let row = held.or(self.rows.rows.get(((y + self.scroll) / self.rows.row_height) as usize))?;
        let mut hit = Hit { selection: row.selection, tip: row.tip.clone(), ..Hit::default() };
        if x < self.frame.left {
            hit.fold = row.fold.as_ref().map(|(key, _)| key.clone());
            hit.selection = hit.selection.filter(|_| hit.fold.is_none());
            return Some(hit);
        }
        let frame = self.frame_of(row);
        let distance = |mark: &Mark| {
            (frame.x(mark.start) - x).max(x - frame.x(mark.end)).max(0.0)
                - f64::from(u8::from(mark.start == mark.end)) * 3.0
        };
        let owned = row.marks.iter().filter_map(|mark| Some((distance(mark), mark.own.as_ref()?)));
        if let Some((_, (selection, about))) =
            owned.filter(|(distance, _)| *distance < 5.0).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            hit.selection = Some(*selection);
            hit.tip = vec![row.tip.first().unwrap_or(&row.label).clone(), about.clone()];
        } else if let Some(lens) = self.lens(row).filter(|_| !row.continues) {
            hit.tip.push("click to zoom in".into());
            hit.zoom = Some(Window { start: lens.start - lens.length() * 0.03, end: lens.end + lens.length() * 0.1 });
        }
        Some(hit)
    }
}

/// Returns the pixels that the bars cover, so that a note can go beside them.
pub fn draw_marks(
    pen: Pen,
    frame: &Frame,
    marks: &[Mark],
    height: f64,
    opacity: f64,
    selection: Option<Selection>,
) -> Option<(f64, f64)> {
    let (top, thickness, middle) = (3.5, height - 7.0, height / 2.0);
    let mut taken: Option<(f64, f64)> = None;
    let mut last_drawn = [(f64::MIN, f64::MIN); 8];
    for mark in marks {
        let Some((x, width)) = frame.clip(mark.start, mark.end, 2.0) else { continue };
        let is_selected = mark.own.as_ref().is_some_and(|own| Some(own.0) == selection);
        // A lane can hold far more marks than it has pixels.
        let last = &mut last_drawn[mark.style as usize];
        if x >= last.0 && x + width < last.1 + 1.0 && !is_selected {
            continue;
        }
        *last = (x, x + width);
        match mark.style {
            Style::Measured => pen.rect((x, top), (width, thickness), mark.ink, 0.85 * opacity),
            Style::Pale => {
                pen.rect((x, top), (width, thickness), mark.ink, if width < 4.0 { 0.8 } else { 0.35 } * opacity)
            }
            Style::Inferred => pen.hatch((x, top), (width, thickness), mark.ink, opacity),
            Style::Named => {
                pen.rect((x, 2.0), (width, height - 3.0), Ink::Paper, 1.0);
                let right = x + (width - 1.0).max(1.0);
                // A hatch needs a few pixels to show.
                let tail = mark.inferred_from.map(|from| frame.x(from).max(x)).filter(|from| right - from > 3.0);
                let tint = if width < 5.0 { 0.5 } else { 0.3 };
                pen.rect((x, 2.0), (tail.unwrap_or(right) - x, height - 3.0), mark.ink, tint);
                if let Some(from) = tail {
                    // Faint, so that the name on it stays readable.
                    pen.hatch((from, 2.0), (right - from, height - 3.0), mark.ink, 0.65);
                }
                let (font, about) = (Font { size: 10.5, ..Font::LABEL }, mark.own.as_ref().map_or("", |own| &own.1));
                let name = about.split(' ').next().unwrap_or_default();
                if width > 34.0 {
                    let text = if font.width(about) < width - 10.0 { about } else { name };
                    pen.text(&font.fit(text, width - 2.0), (x + 3.0, middle + 0.5), font);
                }
            }
            Style::OpenEnded => {
                pen.dashes(x, x + width - 4.0, middle - 0.5, mark.ink, opacity);
                pen.shape(Shape::Right, (x + (width - 4.0).max(6.0), middle), 3.5, mark.ink, opacity);
            }
            Style::Sign => pen.rect((x, top - 1.0), (1.5, thickness + 2.0), mark.ink, opacity),
            Style::LaterUse => {
                pen.shape(Shape::Diamond, (x, middle), 3.6, mark.ink, opacity);
                pen.shape(Shape::Diamond, (x, middle), 2.0, Ink::Paper, 1.0);
            }
            Style::Failure => pen.shape(Shape::Cross, (x + 1.0, middle), 4.0, mark.ink, opacity),
        }
        if is_selected {
            pen.outline((x - 2.0, top - 2.0), (width + 4.0, thickness + 4.0), Ink::Text, 1.0);
        }
        // A distant later use must not pull the note away from its bar, but a near one would be written over.
        let reach = if matches!(mark.style, Style::Failure | Style::LaterUse) { 4.0 } else { 0.0 };
        if mark.style != Style::LaterUse || taken.is_some_and(|(_, to)| x < to + 70.0) {
            taken = Some(taken.map_or((x, x + width + reach), |(from, to)| (from.min(x), to.max(x + width + reach))));
        }
    }
    taken
}
