//! The built page: inside a packaged command, or in a folder.

use super::Result;
use super::input::cannot_open;
use super::terminal::tell;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use clap::Args;
use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Written by `build.rs`.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
/// The page's code. Its example log is none of that.
const MEDIA_TYPES: [(&str, &str); 5] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".wasm", "application/wasm"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
];
/// In `start.js`, of a release that can run from one file.
const ONE_FILE_MARK: &[u8] = b"packPage";

#[derive(Args)]
pub struct PageSource {
    /// The built page (dist/), for HTML that zooms and filters. A packaged command has it built in
    #[arg(long, value_name = "DIR")]
    page: Option<PathBuf>,
}

impl PageSource {
    /// Says how to get a page where there is none.
    pub fn load(&self) -> Result<Option<Page>> {
        if let Some(folder) = &self.page {
            return Page::read(folder).map(Some);
        }
        if BUILT_IN.is_empty() {
            tell(
                "this command was built without the page, so the HTML has the findings, charts and tables, but no zoom, \
                 filter or log lines. For those, install a release, or add --page DIR with the dist/ of scripts/build.",
            );
            return Ok(None);
        }
        Ok(Some(Page(BUILT_IN.iter().map(|(name, bytes)| (name.to_string(), bytes.to_vec())).collect())))
    }
}

/// Its files, by name.
pub struct Page(pub BTreeMap<String, Vec<u8>>);

impl Page {
    fn read(folder: &Path) -> Result<Page> {
        let advice = "Give --page the dist/ of scripts/build, or the unpacked page of this release.";
        if !folder.join("index.html").is_file() {
            return Err(format!("{} has no index.html. {advice}", folder.display()).into());
        }
        let page = Page(files_of(folder).map_err(|error| cannot_open(folder, &error))?);
        let is_marked = |(name, bytes): (&String, &Vec<u8>)| {
            name.ends_with(".js") && memchr::memmem::find(bytes, ONE_FILE_MARK).is_some()
        };
        if !page.0.iter().any(is_marked) || !page.0.keys().any(|name| name.ends_with(".wasm")) {
            return Err(
                format!("{} holds no built page, or one of an earlier release. {advice}", folder.display()).into()
            );
        }
        Ok(page)
    }

    /// Its code, in the form that [`crate::export::html::Carried`] takes.
    pub fn packed(&self) -> Result<String> {
        let mut packed = BTreeMap::new();
        for (name, bytes) in self.0.iter().filter(|(name, _)| media_type(name).is_some()) {
            let mut gzipped = Vec::new();
            flate2::read::GzEncoder::new(bytes.as_slice(), flate2::Compression::default()).read_to_end(&mut gzipped)?;
            packed.insert(name, BASE64.encode(gzipped));
        }
        Ok(serde_json::to_string(&packed)?)
    }
}

/// `index.html` and what it names. Other files in the folder are not the page's, and must not leave with it.
fn files_of(folder: &Path) -> io::Result<BTreeMap<String, Vec<u8>>> {
    let index = std::fs::read_to_string(folder.join("index.html"))?;
    let words: Vec<&str> = index.split(['"', '=', '/', '>', ' ']).collect();
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_file() && (name == "index.html" || words.contains(&name.as_str())) {
            files.insert(name, std::fs::read(entry.path())?);
        }
    }
    Ok(files)
}

pub fn media_type(name: &str) -> Option<&'static str> {
    MEDIA_TYPES.iter().find(|(suffix, _)| name.ends_with(suffix)).map(|(_, media_type)| *media_type)
}
