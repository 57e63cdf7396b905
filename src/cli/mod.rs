//! The `kube-bringup` command, for CI jobs.

mod collect;
mod input;

use crate::analysis::rules::Rules;
use crate::analysis::{Analysis, Run};
use crate::chart::Theme;
use crate::export::Export;
use crate::limits;
use crate::mask::Masker;
use crate::read::source::Sources;
use crate::store::link::{self, Shared};
use crate::store::pack::{Sourced, ViewAndRules};
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, View};
use clap::{Args, Parser, Subcommand, ValueEnum};
use input::Opened;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LOG_HELP: &str =
    "A log, gzip file, archive, folder or saved run; - for standard input. Several are merged into one run";

/// See where a Kubernetes cluster's bring-up time went, from its kube-apiserver log.
#[derive(Parser)]
#[command(name = "kube-bringup", version, after_help = format!("Fetch the log with:\n  {}", crate::refusal::FETCH_COMMAND))]
struct Command {
    #[command(subcommand)]
    action: Action,
    /// Correct the grouping of components with a rules file, as the page saves it
    #[arg(long, global = true, value_name = "FILE")]
    rules: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Action {
    /// Fetch the control plane's logs, Pods, Nodes, Events and Helm's release labels with kubectl. It only reads
    Collect(collect::Collection),
    /// Print a link that carries the run, with addresses and names masked
    Link {
        /// Where the page is hosted
        #[arg(long, value_name = "URL")]
        base: String,
        /// What to call the run, instead of its file's name
        #[arg(long)]
        title: Option<String>,
        /// Keep addresses, host, node and user names, audit ids and tokens
        #[arg(long)]
        no_mask: bool,
        /// Also save the run to a file that the page opens. A run that is too long for a link needs this
        #[arg(long, value_name = "FILE")]
        save: Option<PathBuf>,
        #[arg(required = true, value_name = "LOG", help = LOG_HELP)]
        logs: Vec<PathBuf>,
    },
    /// Print the findings, phases and requests of a run
    Report {
        #[command(flatten)]
        output: Output,
        #[arg(required = true, value_name = "LOG", help = LOG_HELP)]
        logs: Vec<PathBuf>,
    },
    /// Print how runs differ from the first
    Compare {
        #[command(flatten)]
        output: Output,
        /// Two to five runs, each a log, archive or folder. The first is the baseline
        #[arg(required = true, num_args = 2..=limits::RUNS, value_name = "RUN")]
        runs: Vec<PathBuf>,
    },
}

#[derive(Args)]
struct Output {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    /// Replace addresses, host, node and user names with numbered stand-ins
    #[arg(long)]
    mask: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Markdown,
    Svg,
}

/// Runs the `kube-bringup` command with the arguments of the process.
pub fn run_command() -> ExitCode {
    let printed = execute(Command::parse()).and_then(|text| match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    });
    printed.map_or_else(
        |error| {
            eprintln!("kube-bringup: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn execute(command: Command) -> Result<String> {
    let rules = command.rules.as_deref().map(read_rules).transpose()?;
    let with_rules = |mut opened: Opened| {
        opened.setting.rules = rules.as_ref().map_or(opened.setting.rules, |rules| rules.list().to_vec());
        opened
    };
    match command.action {
        Action::Collect(collection) => collection.run(),
        Action::Link { base, title, no_mask, save, logs } => {
            if !["https://", "http://", "file://"].iter().any(|scheme| base.starts_with(scheme)) {
                return Err(format!(
                    "--base {base} is no web address. Give the page's own, such as https://example.com/kube-bringup/."
                )
                .into());
            }
            let mut opened = with_rules(input::open(&logs, true)?);
            if let Some((title, (run, _))) = title.zip(opened.runs.first_mut()) {
                run.log.title = title;
            }
            print_link(&opened, &base, !no_mask, save.as_deref())
        }
        Action::Report { output, logs } => render(with_rules(input::open(&logs, output.mask)?), &output),
        Action::Compare { output, runs } => {
            let mut all = Opened::default();
            for path in runs {
                all.runs.extend(input::open(&[path], output.mask)?.runs);
            }
            if all.runs.len() > limits::RUNS {
                return Err(
                    format!("These files hold {} runs. Compare at most {}.", all.runs.len(), limits::RUNS).into()
                );
            }
            render(with_rules(all), &output)
        }
    }
}

fn read_rules(path: &Path) -> Result<Rules> {
    let bytes = std::fs::read(path).map_err(|error| input::cannot_open(path, &error))?;
    Ok(Rules::from_file(&bytes).map_err(|problem| format!("{}: {problem}", path.display()))?)
}

fn sourced(opened: &Opened) -> Vec<Sourced<'_>> {
    opened.runs.iter().map(|(run, text)| (run, text as &dyn Sources)).collect()
}

fn print_link(opened: &Opened, base: &str, mask: bool, save: Option<&Path>) -> Result<String> {
    let shared = Shared::new(&sourced(opened), &opened.setting, mask)?;
    if let Some(path) = save {
        std::fs::write(path, shared.file())
            .map_err(|error| format!("{} could not be written: {error}. Check its folder.", path.display()))?;
    }
    let Some(address) = shared.address(base) else {
        let Some(path) = save else {
            let extension = link::FILE_EXTENSION;
            return Err(format!("Even an excerpt of this run is too long for a link. Add --save run.{extension} for a file that the page opens.").into());
        };
        eprintln!("kube-bringup: the run is too long for a link. Drop {} on the page instead.", path.display());
        return Ok(String::new());
    };
    if shared.excerpt {
        eprintln!(
            "kube-bringup: the log is too long for a link, so this one carries an excerpt with the same bars and dots."
        );
    }
    if link::is_local(base) {
        eprintln!("kube-bringup: {base} is an address on this machine, which a colleague cannot open.");
    }
    Ok(address + "\n")
}

fn render(opened: Opened, output: &Output) -> Result<String> {
    let mut masker = output.mask.then(|| Masker::learn(&sourced(&opened))).transpose()?;
    let setting: ViewAndRules =
        masker.as_mut().map_or(opened.setting.clone(), |masker| masker.setting(&opened.setting));
    let rules = Rules::new(setting.rules)?;
    let analysis = |(run, _): (Run, _)| {
        let run = masker.as_mut().map(|masker| Run::new(masker.log(&run.log))).unwrap_or(run);
        Arc::new(Analysis::new(Arc::new(run), &rules))
    };
    let view = View { baseline: setting.view.baseline, align: setting.view.align, ..View::default() };
    let aligned = AlignedRuns::new(opened.runs.into_iter().map(analysis).collect(), &view);
    let export = match output.format {
        Format::Json => Export::Json,
        Format::Markdown => Export::Markdown,
        Format::Svg => Export::Svg,
    };
    Ok(export.render(&aligned, &Filtered::new(&aligned, &[], Arc::default()), &view, Theme::Light))
}
