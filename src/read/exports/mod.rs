//! Rewrites the texts that cannot be read line by line: what log stores export, and wrapped logs without line breaks.
//!
//! `json`, `table` and `stamped` find the rows of an export, `stores` tells each row's text, time and stream, and
//! `order` puts them back as they were printed. The result is a log with a wrapper around each line.

mod audit;
mod flattened;
mod google;
mod json;
mod order;
mod row;
mod stamped;
mod stores;
mod table;
mod times;

use super::{HEAD_BYTES, text};
use row::Rows;
use std::collections::BTreeSet;

pub enum Shape {
    Json,
    Yaml,
    Table(table::Header),
    Stamped(stamped::Style),
    Flattened(flattened::Wrapping),
}

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    /// Shown to the user as what was recognised.
    pub forms: BTreeSet<&'static str>,
    /// Why a part could not be read.
    pub damage: Option<std::io::Error>,
}

impl Shape {
    /// `None` if the UTF-8 text that starts with `head` is read as it is.
    pub fn of(path: &str, head: &[u8]) -> Option<Shape> {
        let head = text::lossy(&head[..head.len().min(HEAD_BYTES)]);
        let head = without_margin(&head);
        (json::is_export(head).then_some(Shape::Json))
            .or_else(|| google::is_yaml(head).then_some(Shape::Yaml))
            .or_else(|| table::Header::find(head).map(Shape::Table))
            .or_else(|| stamped::Style::of(path, head).map(Shape::Stamped))
            .or_else(|| flattened::Wrapping::of(head).map(Shape::Flattened))
    }

    pub fn rewrite(&self, bytes: Vec<u8>) -> Rewritten {
        let whole = text::lossy(&bytes);
        let (text, mut rows) = (without_margin(&whole), Rows::default());
        match self {
            Shape::Json => json::gather(text, &mut rows),
            Shape::Yaml => google::gather_yaml(text, &mut rows),
            Shape::Table(header) => header.gather(text, &mut rows),
            Shape::Stamped(style) => style.gather(text, &mut rows),
            Shape::Flattened(wrapping) => return wrapping.restore(text),
        }
        // It only looked like an export.
        if rows.is_empty() {
            return Rewritten { text: whole.into_owned(), ..Rewritten::default() };
        }
        drop(bytes);
        rows.into_log()
    }
}

/// Also without the command above a paste from a terminal, and the code fence around one from a chat.
fn without_margin(text: &str) -> &str {
    let text = text.trim_start_matches(['\u{feff}', ' ', '\r', '\n']);
    let is_remark = ["# ", "// ", "$ "].iter().any(|start| text.starts_with(start));
    let text = text.split_once('\n').filter(|_| is_remark).map_or(text, |(_, rest)| rest);
    let fenced = text.strip_prefix("```").and_then(|rest| rest.split_once('\n'));
    fenced.map_or(text, |(_, inside)| inside.trim_ascii_end().strip_suffix("```").unwrap_or(inside))
}
