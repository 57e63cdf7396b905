//! Reports, tables and pictures for other programs and people. Knows nothing of the DOM.

mod csv;
mod markdown;
mod report;
mod sections;
mod trace_events;

use crate::chart::Theme;
use crate::chart::picture::Picture;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, View};

#[derive(Clone, Copy, Debug, PartialEq, strum::VariantArray)]
pub enum Export {
    Json,
    Markdown,
    Svg,
    PhasesCsv,
    RequestsCsv,
    TraceEvents,
}

impl Export {
    /// Only the picture follows zoom and filter; data exports are always whole.
    pub fn render(self, aligned: &AlignedRuns, filtered: &Filtered, view: &View, theme: Theme) -> String {
        match self {
            Export::Json => report::json(aligned),
            Export::Markdown => markdown::summary(aligned),
            Export::Svg => Picture::new(aligned, filtered, view).svg(theme),
            Export::PhasesCsv => csv::phases(aligned),
            Export::RequestsCsv => csv::requests(aligned),
            Export::TraceEvents => trace_events::json(aligned),
        }
    }
}
