//! Opens the files, folders and standard input that the command is given.

use super::Result;
use crate::analysis::Run;
use crate::collect::{self, Loader, Provenance};
use crate::limits;
use crate::read::source::{Memory, Spool};
use crate::read::unpack;
use crate::refusal::Refusal;
use crate::store::link;
use crate::store::pack::{self, ViewAndRules};
use crate::workspace::clusters::{self, Cluster, Clusters};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Opened {
    pub runs: Vec<(Run, Memory)>,
    pub setting: ViewAndRules,
}

/// The paths of the texts that were read, and their content if the output needs it again.
struct Texts {
    paths: Vec<String>,
    content: Option<Memory>,
}

impl Spool for Texts {
    fn begin(&mut self, path: &str) {
        self.paths.push(path.into());
        self.content.iter_mut().for_each(|content| content.begin(path));
    }

    fn append(&mut self, text: &[u8]) {
        self.content.iter_mut().for_each(|content| content.append(text));
    }
}

pub fn cannot_open(path: &Path, error: &dyn std::fmt::Display) -> String {
    format!("{} could not be opened: {error}. Check the path and its permissions.", path.display())
}

/// One run of all `paths`, or one for each cluster in them, or the runs of a saved file.
pub fn open(paths: &[PathBuf], keep_text: bool) -> Result<Opened> {
    let names: Vec<String> = paths.iter().map(|path| name(path)).collect();
    let (mut loader, mut texts) =
        (Loader::default(), Texts { paths: Vec::new(), content: keep_text.then(Memory::default) });
    for path in paths {
        let (files, passed_over) =
            if path.is_dir() { unpack::choose(files_in(path)?, |(name, _)| name) } else { (files_in(path)?, 0) };
        loader.passed_over(passed_over);
        let provenance = if path.is_dir() { Provenance::Found } else { Provenance::Given };
        for (name, path) in files {
            let mut file = BufReader::with_capacity(64 << 10, reader(&path, &name)?);
            if link::is_saved_run(file.fill_buf().map_err(|error| cannot_open(&path, &error))?) {
                return if paths.len() == 1 {
                    saved_runs(&mut file)
                } else {
                    Err(format!("{name} is a saved run. Open it alone, or use compare.").into())
                };
            }
            loader.file(&name, provenance.clone(), &mut file, &mut texts)?;
        }
    }
    let log = loader.finish(&collect::title(
        &names.iter().map(|name| name.rsplit('/').next().unwrap_or(name)).collect::<Vec<_>>(),
    ))?;
    let run = Run::new(log);
    let clusters = clusters::separate(&run, &texts.paths.iter().map(String::as_str).collect::<Vec<_>>());
    let runs = match (clusters, texts.content) {
        (Clusters::Inseparable, content) => vec![(run, content.unwrap_or_default())],
        (Clusters::TooMany(warning), content) => {
            eprintln!("kube-bringup: {warning}");
            vec![(run, content.unwrap_or_default())]
        }
        (Clusters::Several(clusters), Some(mut content)) => {
            eprintln!("kube-bringup: {} holds {} clusters' logs, so they are compared.", run.log.title, clusters.len());
            clusters
                .iter()
                .map(|cluster| read_cluster(cluster, &texts.paths, &names, &mut content))
                .collect::<Result<_>>()?
        }
        (Clusters::Several(_), None)
            if paths.iter().all(|path| path != Path::new("-") && (path.is_file() || path.is_dir())) =>
        {
            return open(paths, true);
        }
        (Clusters::Several(clusters), None) => {
            eprintln!(
                "kube-bringup: {} holds {} clusters' logs, which are shown as one run. Save it to a file to have them compared.",
                run.log.title,
                clusters.len()
            );
            vec![(run, Memory::default())]
        }
    };
    Ok(Opened { runs, setting: ViewAndRules::default() })
}

fn read_cluster(cluster: &Cluster, paths: &[String], given: &[String], content: &mut Memory) -> Result<(Run, Memory)> {
    let (mut loader, mut own) = (Loader::default(), Memory::default());
    for &source in &cluster.sources {
        let text = std::mem::take(&mut content.0[source]);
        let path = &paths[source];
        loader.begin(path, if given.contains(path) { Provenance::Given } else { Provenance::Found });
        loader.push(&text)?;
        own.0.push(text);
    }
    Ok((Run::new(loader.finish(&cluster.title)?), own))
}

fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.to_string_lossy().trim_end_matches('/').into() }
}

fn files_in(path: &Path) -> Result<Vec<(String, PathBuf)>> {
    if !path.is_dir() {
        return Ok(vec![(name(path), path.into())]);
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let file = entry.map_err(|error| cannot_open(path, &error))?.into_path();
        if files.len() == limits::ARCHIVE_ENTRIES {
            return Err(Refusal::TooManyEntries { name: name(path) }.into());
        }
        // Named from the folder down, as the page sees a dropped one.
        let relative = name(file.strip_prefix(path.parent().unwrap_or(path)).unwrap_or(&file));
        files.extend(file.is_file().then_some((relative, file)));
    }
    Ok(files)
}

fn reader(path: &Path, name: &str) -> Result<Box<dyn Read>> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdin().lock()));
    }
    let file = std::fs::File::open(path).map_err(|error| cannot_open(path, &error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > limits::TEXT_BYTES) {
        return Err(Refusal::TooLarge { name: name.into() }.into());
    }
    Ok(Box::new(file))
}

fn saved_runs(file: &mut dyn Read) -> Result<Opened> {
    let mut bytes = Vec::new();
    file.take(limits::PACKED_TEXT_BYTES).read_to_end(&mut bytes)?;
    let (runs, setting) = pack::open(&link::from_file(&bytes)?)?;
    Ok(Opened { runs: runs.into_iter().map(|(log, text)| (Run::new(log), text)).collect(), setting })
}
