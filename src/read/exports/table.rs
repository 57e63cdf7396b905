//! Finds the rows in CSV, as a console offers it or a spreadsheet saves it.

use super::row::Rows;
use super::stores;

/// A title or Excel's `sep=;` may stand above the header.
const LINES_ABOVE: usize = 5;

pub struct Header {
    line: usize,
    delimiter: u8,
    columns: Vec<String>,
}

impl Header {
    pub fn find(head: &str) -> Option<Header> {
        let lines = lines(head).take(LINES_ABOVE + 1).enumerate();
        // Every text comes by here, and setting up a CSV reader is costly.
        let lines = lines.filter(|(_, text)| text.to_ascii_lowercase().contains("time"));
        let mut candidates = itertools::iproduct!(lines, *b",;\t");
        candidates.find_map(|((line, text), delimiter)| {
            let names = Some(text).filter(|text| text.contains(char::from(delimiter)))?;
            let columns: Vec<String> = records(names, delimiter).next()?.ok()?.iter().map(column).collect();
            stores::has_columns(&columns).then_some(Header { line, delimiter, columns })
        })
    }

    pub fn gather(&self, text: &str, rows: &mut Rows) {
        let above: usize = lines(text).take(self.line + 1).map(str::len).sum();
        for record in records(&text[above..], self.delimiter) {
            match record {
                Ok(cells) if cells.iter().all(str::is_empty) => {}
                Ok(cells) => {
                    let filled = self.columns.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty());
                    rows.add_fields(&filled.collect());
                }
                Err(error) => rows.damaged(error),
            }
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

fn records(text: &str, delimiter: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes()).into_records()
}

/// Azure's portal adds the zone: `TimeGenerated [UTC]`.
fn column(name: &str) -> String {
    name.split('[').next().unwrap_or_default().trim().into()
}
