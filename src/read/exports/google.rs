//! Cloud Logging's entries, whose klog header has been taken apart.

use super::row::{Fields, Rows};
use super::{audit, order};
use crate::read::{documents, entry, stamp};
use chrono::DateTime;
use std::io;

/// `None` if the entry's text needs no change.
pub fn line(entry: Fields) -> Option<String> {
    audit::of_google(entry).or_else(|| with_header(entry)).or_else(|| event(entry))
}

fn with_header(entry: Fields) -> Option<String> {
    let message = entry.first(&["jsonPayload.message", "textPayload"])?;
    let file = entry.text("sourceLocation.file");
    let had_header = file.is_some() || entry.get("resource.labels.component_name").and(entry.get("severity")).is_some();
    if !had_header || entry::starts_record(&message) || order::continues(&message) {
        return None;
    }
    let level = match entry.text("severity").as_deref() {
        Some("WARNING") => 'W',
        Some("ERROR") => 'E',
        Some("CRITICAL" | "ALERT" | "EMERGENCY") => 'F',
        _ => 'I',
    };
    let time = DateTime::from_timestamp_nanos(stamp::rfc3339(&entry.text("timestamp")?)?.time.0);
    let file = file.as_deref().and_then(|path| path.rsplit('/').next()).unwrap_or("unknown.go");
    let [pid, number] = ["jsonPayload.pid", "sourceLocation.line"].map(|path| entry.text(path).unwrap_or("0".into()));
    Some(format!("{level}{} {pid} {file}:{number}] {message}", time.format("%m%d %T%.6f")))
}

fn event(entry: Fields) -> Option<String> {
    entry.get("jsonPayload.involvedObject")?;
    entry.text("jsonPayload").map(Into::into)
}

/// What `gcloud logging read` prints without `--format`. Its keys are sorted.
pub fn is_yaml(head: &str) -> bool {
    let mut lines = head.lines().filter(|line| !line.starts_with(['#', '-']) && !line.trim_ascii().is_empty());
    lines.next().is_some_and(|line| line.starts_with("insertId: "))
}

pub fn gather_yaml(text: &str, rows: &mut Rows) {
    for document in text.split("\n---").filter(|document| document.contains("insertId: ")) {
        match documents::yaml_object(document) {
            Some(entry) => rows.add_fields(&entry),
            None => rows.damaged(io::Error::new(io::ErrorKind::InvalidData, "an entry is not valid YAML")),
        }
    }
}
