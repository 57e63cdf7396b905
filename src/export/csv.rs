//! Phases and requests for spreadsheets.

use super::report;
use crate::analysis::compare::letter;
use crate::view::AlignedRuns;

/// A quoted cell. A spreadsheet would run one that starts like a formula; an apostrophe makes it text.
fn text(cell: &str) -> String {
    let cell = crate::words::one_line(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, cell.replace('"', "\"\""))
}

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    rows.fold(format!("{header}\n"), |table, row| table + &row.join(",") + "\n")
}

pub fn phases(aligned: &AlignedRuns) -> String {
    let rows = aligned.shown().flat_map(|run| {
        report::phases(&aligned.analyses[run]).into_iter().map(move |phase| {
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

pub fn requests(aligned: &AlignedRuns) -> String {
    let rows = aligned.shown().flat_map(|run| {
        report::requests(aligned.log(run)).map(move |request| {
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
