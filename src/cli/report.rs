//! `report` and `compare`: runs in one of the export formats.

use super::input::Opened;
use super::terminal::print;
use super::write::write_whole;
use super::{Context, LOG_HELP, Result, sourced};
use crate::analysis::rules::Rules;
use crate::analysis::{Analysis, Run};
use crate::chart::Theme;
use crate::export::{Export, html};
use crate::limits;
use crate::mask::Masker;
use crate::store::pack::ViewAndRules;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, View};
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    output: Output,
    #[arg(required = true, value_name = "LOG", help = LOG_HELP)]
    logs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    output: Output,
    /// Two to five runs, each a log, archive or folder. The first is the baseline
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
}

#[derive(Args)]
struct Output {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    /// Replace addresses, host, node and user names with numbered stand-ins
    #[arg(long)]
    mask: bool,
    /// Write to this file instead, whole or not at all
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Findings and short tables, for a ticket
    Markdown,
    /// At most ten plain lines, for a chat
    Summary,
    /// A Gantt of the longest bars, for a pull request
    Mermaid,
    /// One file that needs no network
    Html,
    /// Every figure, for scripts
    Json,
    /// Both charts
    Svg,
    /// Phases and components, for a spreadsheet
    #[value(alias = "csv")]
    PhasesCsv,
    /// Requests, for a spreadsheet
    RequestsCsv,
    /// For Perfetto
    #[value(alias = "trace")]
    TraceEvents,
}

impl Report {
    pub fn run(self, context: &Context) -> Result<()> {
        self.output.write(context.open(&self.logs, self.output.needs_text())?, &context.inputs(&self.logs))
    }
}

impl Compare {
    /// clap would count only the runs that stand together, with no option between them.
    pub fn miscount(&self) -> Option<String> {
        match self.runs.len() {
            1 => Some("2 values required for <RUN>, but only 1 was given. Name the baseline, then another run.".into()),
            given if given > limits::RUNS => {
                Some(format!("{given} runs were given. Compare at most {}.", limits::RUNS))
            }
            _ => None,
        }
    }

    pub fn run(self, context: &Context) -> Result<()> {
        let mut all = Opened::default();
        for path in &self.runs {
            all.runs.extend(context.open(std::slice::from_ref(path), self.output.needs_text())?.runs);
        }
        if all.runs.len() > limits::RUNS {
            return Err(format!("These files hold {} runs. Compare at most {}.", all.runs.len(), limits::RUNS).into());
        }
        context.apply_rules(&mut all.setting);
        self.output.write(all, &context.inputs(&self.runs))
    }
}

impl Output {
    fn needs_text(&self) -> bool {
        self.mask
    }

    fn write(&self, opened: Opened, inputs: &[PathBuf]) -> Result<()> {
        let text = self.render(opened)?;
        match &self.file {
            Some(path) => write_whole(path, text.as_bytes(), inputs),
            None => print(&text),
        }
    }

    fn render(&self, opened: Opened) -> Result<String> {
        let (aligned, view) = analyse(opened, self.mask)?;
        let filtered = Filtered::new(&aligned, &[], Arc::default());
        let export = match self.format {
            Format::Html => return Ok(html::report(&aligned, &filtered, &view)),
            Format::Markdown => Export::Markdown,
            Format::Summary => Export::Summary,
            Format::Mermaid => Export::Mermaid,
            Format::Json => Export::Json,
            Format::Svg => Export::Svg,
            Format::PhasesCsv => Export::PhasesCsv,
            Format::RequestsCsv => Export::RequestsCsv,
            Format::TraceEvents => Export::TraceEvents,
        };
        Ok(export.render(&aligned, &filtered, &view, Theme::Light))
    }
}

/// The runs under their rules, and a view of all of them. Masking needs their text.
pub fn analyse(opened: Opened, mask: bool) -> Result<(AlignedRuns, View)> {
    let mut masker = mask.then(|| Masker::learn(&sourced(&opened))).transpose()?;
    let setting: ViewAndRules =
        masker.as_mut().map_or(opened.setting.clone(), |masker| masker.setting(&opened.setting));
    let rules = Rules::new(setting.rules)?;
    let analysis = |(run, _): (Run, _)| {
        let run = masker.as_mut().map(|masker| Run::new(masker.log(&run.log))).unwrap_or(run);
        Arc::new(Analysis::new(Arc::new(run), &rules))
    };
    let view = View { baseline: setting.view.baseline, align: setting.view.align, ..View::default() };
    Ok((AlignedRuns::new(opened.runs.into_iter().map(analysis).collect(), &view), view))
}
