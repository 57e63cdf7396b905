//! A report to paste into a ticket.

use super::outline::{self, Table};
use crate::view::AlignedRuns;
use crate::words;
use itertools::Itertools;

const MOST_ROWS: usize = 50;

/// Log text as plain text: no markup, HTML, link or mention survives.
pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for char in words::one_line(text).replace("://", ":\u{200b}//").replace("www.", "www\u{200b}.").chars() {
        match char {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@\u{200b}"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => escaped.extend(['\\', char]),
            other => escaped.push(other),
        }
    }
    escaped
}

pub fn table(table: &Table) -> String {
    let line = |cells: &Vec<String>| format!("| {} |\n", cells.iter().map(|cell| plain(cell)).join(" | "));
    format!(
        "\n## {}\n\n| {} |\n|{}\n{}{}",
        plain(&table.title),
        table.columns.join(" | "),
        " --- |".repeat(table.columns.len()),
        table.rows.iter().take(MOST_ROWS).map(line).join(""),
        table.left_out(MOST_ROWS).map(|more| format!("\n{more}\n")).unwrap_or_default()
    )
}

pub fn report(aligned: &AlignedRuns) -> String {
    let mut text = format!("# {}\n\n", plain(&aligned.title()));
    for run in aligned.shown() {
        text += &format!("{}\n\n", plain(&outline::facts(aligned, run)));
    }
    text += "## Findings\n\n";
    for (rank, finding) in aligned.findings().iter().enumerate() {
        let hint = if finding.next.is_empty() { String::new() } else { format!(" _{}_", plain(&finding.next)) };
        text += &format!("{}. {}{hint}\n", rank + 1, plain(&finding.text));
    }
    text + &outline::tables(aligned).iter().map(table).join("")
}
