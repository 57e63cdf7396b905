//! The strip that always shows the whole log: how much was printed when, the warnings, and the zoomed range.

use super::pen::Font;
use super::{Frame, Ink, Pen};
use crate::view::AlignedRuns;

pub const HEIGHT: f64 = 30.0;

/// `frame` shows the zoomed range.
pub fn draw(pen: Pen, aligned: &AlignedRuns, frame: &Frame) {
    let whole = frame.showing(aligned.extent());
    let (top, height) = (4.0, HEIGHT - 6.0);
    pen.text(
        if frame.is_narrow() || aligned.shown().all(|run| aligned.log(run).summary.records() == 0) {
            "whole log"
        } else {
            "whole log, with warnings"
        },
        (12.0, top + height / 2.0),
        Font::SMALL,
    );
    pen.rect((frame.left, top), (frame.plot_width(), height), Ink::Muted, 0.07);
    for run in aligned.shown() {
        let (log, density) = (aligned.log(run), &aligned.analyses[run].run.density);
        let (start, end) = (whole.x(aligned.x(run, log.start)), whole.x(aligned.x(run, log.end)));
        let width = (end - start) / density.len() as f64;
        let most = f64::from(density.iter().map(|counts| counts[0].max(counts[1])).max().unwrap_or(1)).ln_1p();
        for (layer, ink, opacity) in [(0, Ink::Muted, 0.4), (1, Ink::Caution, 1.0)] {
            for (bin, counts) in density.iter().enumerate().filter(|(_, counts)| counts[layer] > 0) {
                let bar = f64::from(counts[layer]).ln_1p() / most * (height - 2.0);
                pen.rect((start + bin as f64 * width, top + height - bar), (width - 0.7, bar), ink, opacity);
            }
        }
    }
    if let Some((x, width)) =
        whole.clip(frame.window.start, frame.window.end, 3.0).filter(|_| frame.window != whole.window)
    {
        pen.rect((x, top), (width, height), Ink::Accent, 0.16);
        pen.outline((x, top), (width, height), Ink::Accent, 1.0);
    }
}
