//! A run as one HTML file that needs no network.

pub mod shell;

use super::outline;
use crate::chart::Theme;
use crate::chart::picture::Picture;
use crate::view::filter::Filtered;
use crate::view::{AlignedRuns, View};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256};
use shell::text;

const SCRIPT: &str = include_str!("../../ui/one_file.js");
const HINT: &str = "<p class=\"muted\">To zoom, filter and read the log's lines, save this file and open it in a current browser with scripts on.</p>\n";

/// What makes the file the whole page, where scripts may run.
pub struct Carried {
    /// A JSON object: for each of the page's files its name, and its bytes gzipped and in base64.
    pub page: String,
    /// A saved run.
    pub run: String,
}

/// The findings, both charts and the main tables. What is carried takes their place once it has started.
pub fn report(aligned: &AlignedRuns, filtered: &Filtered, view: &View, carried: Option<&Carried>) -> String {
    let facts = aligned.shown().map(|run| format!("<p class=\"muted\">{}</p>\n", text(&outline::facts(aligned, run))));
    let body = [
        facts.collect(),
        if carried.is_some() { HINT.into() } else { String::new() },
        shell::findings(&aligned.findings()),
        shell::figure("Charts", &Picture::new(aligned, filtered, view).svg(Theme::Light)),
        outline::tables(aligned).iter().map(shell::table).collect(),
    ];
    let Some(Carried { page, run }) = carried else { return shell::document(&aligned.title(), &body.concat()) };
    // A browser hashes the script with its line ends made Unix ones.
    let script = SCRIPT.replace('\r', "");
    let hash = BASE64.encode(Sha256::digest(&script));
    let allowed = format!(
        "script-src 'sha256-{hash}' blob: data: 'wasm-unsafe-eval'; worker-src blob:; connect-src blob:; img-src blob:;"
    );
    let scripts =
        [data("carried-run", run), data("carried-page", page), format!("<script type=\"module\">{script}</script>\n")];
    shell::scripted_document(&aligned.title(), &body.concat(), &allowed, &scripts.concat())
}

/// Only `<` can end the element early. A saved run has none, and in JSON its escape means the same.
fn data(id: &str, content: &str) -> String {
    format!("<script type=\"text/plain\" id=\"{id}\">{}</script>\n", content.replace('<', "\\u003c"))
}
