//! A run as one HTML file that needs no network.

pub mod shell;

use super::outline;
use crate::chart::Theme;
use crate::chart::picture::Picture;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, View};
use shell::text;

/// The findings, both charts and the main tables.
pub fn report(aligned: &AlignedRuns, filtered: &Filtered, view: &View) -> String {
    let facts = aligned.shown().map(|run| format!("<p class=\"muted\">{}</p>\n", text(&outline::facts(aligned, run))));
    let body = [
        facts.collect(),
        shell::findings(&aligned.findings()),
        shell::figure("Charts", &Picture::new(aligned, filtered, view).svg(Theme::Light)),
        outline::tables(aligned).iter().map(shell::table).collect(),
    ];
    shell::document(&aligned.title(), &body.concat())
}
