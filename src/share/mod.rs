//! What leaves the page: links, saved runs and exports, masked on request. Knows nothing of the DOM.

mod csv;
pub mod link;
mod markdown;
pub mod mask;
pub mod pack;
mod report;
mod trace_events;

use crate::chart::Theme;
use crate::chart::sheet::Sheet;
use crate::view::filter::Passing;
use crate::view::{Stage, View};

#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub fn render(self, stage: &Stage, passing: &Passing, view: &View, theme: Theme) -> String {
        match self {
            Export::Json => report::json(stage),
            Export::Markdown => markdown::summary(stage),
            Export::Svg => Sheet::new(stage, passing, view).svg(theme),
            Export::PhasesCsv => csv::phases(stage),
            Export::RequestsCsv => csv::requests(stage),
            Export::TraceEvents => trace_events::json(stage),
        }
    }
}
