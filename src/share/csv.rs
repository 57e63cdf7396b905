//! Phases and requests for spreadsheets.

use super::report;
use crate::analysis::compare::letter;
use crate::view::Stage;

/// A spreadsheet would run a cell that starts like a formula; an apostrophe makes it text.
fn text(cell: &str) -> String {
    let is_formula = cell.trim_start_matches(|char: char| char <= ' ').starts_with(['=', '+', '-', '@']);
    format!("{}{}", if is_formula { "'" } else { "" }, crate::words::one_line(cell))
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    // All text is quoted, because some spreadsheets also split at semicolons and spaces.
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    for row in std::iter::once(header.split(',').map(str::to_owned).collect()).chain(rows) {
        _ = writer.write_record(row);
    }
    writer.into_inner().ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
}

pub fn phases(stage: &Stage) -> String {
    let rows = stage.shown().flat_map(|run| {
        report::phases(&stage.studies[run]).into_iter().map(move |phase| {
            let times =
                [Some(phase.start_s), Some(phase.last_event_s), phase.end_s, Some(phase.charged_s)].map(optional);
            [text(phase.name), phase.kind.into()]
                .into_iter()
                .chain(times)
                .chain([phase.inferred.to_string(), letter(run).into()])
                .collect()
        })
    });
    table("name,kind,start_s,last_event_s,end_s,charged_s,inferred,run", rows)
}

pub fn requests(stage: &Stage) -> String {
    let rows = stage.shown().flat_map(|run| {
        report::requests(stage.log(run)).map(move |request| {
            let mut row = vec![request.start_s.to_string(), request.duration_s.to_string(), request.verb.into()];
            row.extend([request.resource, request.user_agent].map(|cell| text(cell.unwrap_or_default())));
            row.extend([optional(request.trace_id), optional(request.status)]);
            row.extend(
                [request.etcd_s, request.webhook_s, request.writing_s, request.unexplained_s]
                    .map(|part| part.to_string()),
            );
            row.push(letter(run).into());
            row
        })
    });
    table(
        "start_s,duration_s,verb,resource,user_agent,trace_id,status,etcd_s,webhook_s,writing_s,unexplained_s,run",
        rows,
    )
}
