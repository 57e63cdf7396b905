//! The horizontal layout that all charts share, and its time axis.

use super::pen::Font;
use super::{Ink, Pen};
use crate::time::{Span, Time};
use crate::view::{AlignedRuns, Window};

pub const AXIS_HEIGHT: f64 = 22.0;

/// Maps a window of the axis to CSS pixels. Labels go left of the plot, figures right of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub width: f64,
    pub left: f64,
    pub right: f64,
    pub window: Window,
    /// For clock time: the axis' zero, and how far the log's clock runs ahead of UTC.
    clock: Option<(Time, Span)>,
}

impl Frame {
    pub fn new(aligned: &AlignedRuns, width: f64, window: Window, clock: bool) -> Frame {
        let (left, margin) =
            if width < 640.0 { (width * 0.29, 58.0) } else { ((width * 0.19).clamp(170.0, 230.0), 146.0) };
        let clock = clock.then(|| (aligned.zero(aligned.main), aligned.log(aligned.main).utc_offset));
        Frame { width, left, right: (width - margin).max(left + 1.0), window, clock }
    }

    pub fn is_narrow(&self) -> bool {
        self.width - self.right < 100.0
    }

    pub fn showing(self, window: Window) -> Frame {
        Frame { window, ..self }
    }

    pub fn plot_width(&self) -> f64 {
        self.right - self.left
    }

    pub fn x(&self, seconds: f64) -> f64 {
        self.left + (seconds - self.window.start) / self.window.length() * self.plot_width()
    }

    pub fn seconds(&self, x: f64) -> f64 {
        self.window.start + (x - self.left) / self.plot_width() * self.window.length()
    }

    /// The visible pixels of a range, as start and width, at least `least` wide.
    pub fn clip(&self, start: f64, end: f64, least: f64) -> Option<(f64, f64)> {
        let (from, to) = (self.x(start).max(self.left), self.x(end).min(self.right));
        self.window.overlaps(start, end).then(|| (from.min(self.right - least), (to - from).max(least)))
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        const SECONDS: [i64; 19] =
            [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800];
        let is_fine = self.window.length() < 10.0;
        let least = Span::from_secs(self.window.length() * if is_fine { 104.0 } else { 76.0 } / self.plot_width());
        let fractions = (3..9).flat_map(|power| [1, 2, 5].map(|digit| Span(digit * 10_i64.pow(power))));
        let mut steps =
            fractions.chain(SECONDS.map(Span::secs)).chain((0..14).map(|doubling| Span::secs(604_800 << doubling)));
        let Some(step) = steps.find(|step| *step >= least) else { return Vec::new() };
        let decimals = 9_u32.saturating_sub(step.0.ilog10());
        // Ticks fall on round readings of the clock, if that is shown.
        let reading_at_zero = self.clock.map_or(Span::ZERO, |(zero, offset)| Span(zero.0) + offset);
        let first = (reading_at_zero + Span::from_secs(self.window.start)).0.div_euclid(step.0) + 1;
        let tick = |count: i64| {
            let reading = Span(count.saturating_mul(step.0));
            let elapsed = reading - reading_at_zero;
            let label = match self.clock {
                None => elapsed.stopwatch(decimals),
                Some((zero, offset)) if reading.0 % Span::DAY.0 == 0 => (zero + elapsed).day(offset),
                Some((zero, offset)) => (zero + elapsed).clock(offset, decimals),
            };
            (self.x(elapsed.as_secs()), label)
        };
        (first..first + 64).map(tick).take_while(|(x, _)| *x <= self.right).collect()
    }

    pub fn draw_grid(&self, pen: Pen, top: f64, height: f64) {
        self.ticks().iter().for_each(|(x, _)| pen.rect((*x, top), (1.0, height), Ink::Grid, 1.0));
    }

    pub fn draw_labels(&self, pen: Pen, top: f64) {
        let middle = top + AXIS_HEIGHT / 2.0;
        pen.text(if self.clock.is_some() { "clock time" } else { "elapsed" }, (12.0, middle), Font::SMALL);
        for (x, label) in self.ticks().iter().filter(|(x, label)| x + Font::SMALL.width(label) / 2.0 < self.right + 8.0)
        {
            pen.text(label, (*x, middle), Font::SMALL.centred());
        }
    }
}
