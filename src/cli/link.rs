//! `link`: a run as an address, or as a saved file.

use super::terminal::{print, tell};
use super::write::write_whole;
use super::{Context, LOG_HELP, Result, sourced};
use crate::store::link::{self, Shared};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Link {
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
}

impl Link {
    pub fn run(self, context: &Context) -> Result<()> {
        let Link { base, title, no_mask, save, logs } = self;
        if !["https://", "http://", "file://"].iter().any(|scheme| base.starts_with(scheme)) {
            return Err(format!(
                "--base {base} is no web address. Give the page's own, such as https://example.com/kube-bringup/."
            )
            .into());
        }
        let mut opened = context.open(&logs, true)?;
        if let Some((title, (run, _))) = title.zip(opened.runs.first_mut()) {
            run.log.title = title;
        }
        let shared = Shared::new(&sourced(&opened), &opened.setting, !no_mask)?;
        if let Some(path) = &save {
            write_whole(path, shared.file().as_bytes(), &context.inputs(&logs))?;
        }
        let Some(address) = shared.address(&base) else {
            let Some(path) = save else {
                let extension = link::FILE_EXTENSION;
                return Err(format!("Even an excerpt of this run is too long for a link. Add --save run.{extension} for a file that the page opens.").into());
            };
            tell(format!("the run is too long for a link. Drop {} on the page instead.", path.display()));
            return Ok(());
        };
        if shared.excerpt {
            tell("the log is too long for a link, so this one carries an excerpt with the same bars and dots.");
        }
        if link::is_local(&base) {
            tell(format!("{base} is an address on this machine, which a colleague cannot open."));
        }
        print(&(address + "\n"))
    }
}
