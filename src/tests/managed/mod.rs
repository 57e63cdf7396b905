//! What a log store exports must give the same run as the plain log.

mod shapes;

use super::*;
use crate::model::NoteKind;
use crate::read::Entry;
use crate::read::stamp::Stamp;
use crate::time::Time;
use chrono::DateTime;
use itertools::Itertools;
use serde_json::{Value, json};
use shapes::Row;

const RECORDING: &str = "recorded/v1.29.4-default.apiserver.log";

/// A line without a time is seen with the one before it.
fn rows(log: &str, program: &'static str, server: &'static str) -> Vec<Row> {
    let mut seen = Time::of_date(2026, 1, 1).unwrap();
    let row = |line: &str| {
        match Entry::parse(line).map(|entry| entry.stamp) {
            Some(Stamp::Printed { month, day, time, .. }) => seen = Time::of_date(2026, month, day).unwrap() + time,
            Some(Stamp::Exact(exact)) => seen = exact.time,
            _ => {}
        }
        Row { time: DateTime::from_timestamp_nanos(seen.0), program, server, text: line.into() }
    };
    log.lines().map(row).collect()
}

fn newest_first(rows: impl IntoIterator<Item = Row>) -> Vec<Row> {
    rows.into_iter().sorted_by_key(|row| row.time).rev().collect()
}

/// The report, without what it says of the files.
fn run_of(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Value {
    let files = files.iter().map(|(name, bytes)| (name.as_ref(), bytes.as_ref())).collect_vec();
    let analysis = analysis_of(read_files(&files).unwrap().0);
    let (log, report) = (analysis.log(), report(&analysis));
    let findings = analysis.findings.iter().map(|finding| &finding.text).collect_vec();
    json!([bars_and_dots(&analysis), report["pods"], findings, log.summary.records(), log.servers])
}

fn run(bytes: impl AsRef<[u8]>) -> Value {
    run_of(&[("test.log", bytes)])
}

fn notes(bytes: impl AsRef<[u8]>, kind: NoteKind) -> Vec<String> {
    read(bytes).0.log.summary.notes.iter().filter(|note| note.kind == kind).map(|note| note.text.clone()).collect()
}

fn assert_every_shape_gives(expected: &Value, rows: &[Row]) {
    for (name, shape) in shapes::JSON.iter().chain(&shapes::TEXT) {
        similar(&run(shape(rows)), expected, name);
    }
    similar(&run_of(&shapes::s3(rows)), expected, "S3");
}

/// Shows only where two runs first differ.
fn similar(actual: &Value, expected: &Value, what: &str) {
    let (actual, expected) = (format!("{actual:#}"), format!("{expected:#}"));
    assert_eq!(actual.lines().zip(expected.lines()).find(|(a, b)| a != b), None, "{what}");
}

#[test]
fn a_recording_is_the_same_in_either_direction() {
    for name in [RECORDING, "recorded/v1.18.8-default.apiserver.log"] {
        let log = fixture_text(name);
        let rows = rows(&log, "kube-apiserver", "a");
        assert_every_shape_gives(&run(&log), &rows);
        assert_every_shape_gives(&run(&log), &newest_first(rows));
    }
}

#[test]
fn rows_of_one_time_may_run_against_the_rest_or_in_no_order() {
    // Its steps are not nested, so their times settle their order.
    let log = fixture_text("recorded/v1.18.8-default.apiserver.log");
    let (expected, rows) = (run(&log), rows(&log, "kube-apiserver", "a"));
    let against = rows.iter().cloned().sorted_by_key(|row| std::cmp::Reverse(row.time)).collect_vec();
    similar(&run(shapes::JSON[0].1(&against)), &expected, "against");
    let shuffled = rows.into_iter().enumerate().sorted_by_key(|(index, _)| index * 7919 % 1009);
    let files = shapes::s3(&shuffled.map(|(_, row)| row).collect_vec());
    similar(&run_of(&files), &expected, "shuffled");
    let unpacked = std::io::read_to_string(flate2::read::GzDecoder::new(files[0].1.as_slice())).unwrap();
    similar(&run(unpacked), &expected, "shuffled and renamed");
}

#[test]
fn servers_and_log_types_are_told_apart() {
    let slow = |start| trace(start, 2.0, "List", "/api/v1/pods", "helm/3", &["Listing from storage done"]);
    let logs = [boot(0.0) + &slow(20.0) + &slow(40.0), boot(0.25) + &slow(20.001) + &slow(50.0)]
        .map(|log| log.replace("Mar-2025", "Mar-2026"));
    let plain = [("kube-apiserver-a/0.log", &logs[0]), ("kube-apiserver-b/0.log", &logs[1])];
    let expected = run_of(&plain);
    assert_eq!(expected[4], json!(["a", "b"]));
    let scheduler = line(5.0, "Version: v1.30.2").replace("controller.go", "scheduler.go");
    let mixed = [
        rows(&logs[0], "kube-apiserver", "a"),
        rows(&logs[1], "kube-apiserver", "b"),
        rows(&scheduler, "kube-scheduler", "a"),
    ];
    assert_every_shape_gives(&expected, &newest_first(mixed.concat()));
}

#[test]
fn audit_events_join_the_log() {
    let [log, audit] = ["apiserver", "audit"].map(|kind| {
        let packed = fixture(&format!("recorded/v1.34.3-v3-audit.{kind}.log.gz"));
        std::io::read_to_string(flate2::read::GzDecoder::new(packed.as_slice())).unwrap()
    });
    let mixed = newest_first([rows(&log, "kube-apiserver", "a"), rows(&audit, "kube-audit", "a")].concat());
    let expected = run_of(&[("apiserver.log", &log), ("audit.log", &audit)]);
    for (name, shape) in [shapes::JSON[0], shapes::TEXT[3]] {
        similar(&run(shape(&mixed)), &expected, name);
    }
}

#[test]
fn azure_s_audit_columns_are_events_again() {
    let audit = fixture_text("cluster/audit.log");
    let row = |line: &str| {
        let column = |(key, value): (String, Value)| {
            let name = match key.as_str() {
                "requestReceivedTimestamp" => "RequestReceivedTime".into(),
                "stageTimestamp" => "StageReceivedTime".into(),
                _ => key[..1].to_uppercase() + &key[1..],
            };
            (name, value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let mut row: Value =
            serde_json::from_str::<serde_json::Map<_, _>>(line).unwrap().into_iter().map(column).collect();
        row["TimeGenerated"] = row["StageReceivedTime"].clone();
        row
    };
    let export = format!("{:#}", audit.lines().rev().map(row).collect::<Value>());
    similar(&run(&export), &run(&audit), "AKSAudit");
    let day_first = regex_lite::Regex::new(r#"(Time(Generated)?": ")2025-03-14T([^Z]*)Z"#).unwrap();
    assert!(day_first.is_match(&export));
    similar(&run(&*day_first.replace_all(&export, "${1}14/03/2025, $3")), &run(&audit), "day first");
}

#[test]
fn google_s_audit_entries_time_pods_but_no_requests() {
    let entries = fixture("managed/gke.json");
    let analysis = analysis(&entries);
    let pod = &report(&analysis)["pods"][0];
    assert_eq!(pod["name"], "web-1");
    let since_creation = |field: &str| pod[field].as_f64().unwrap() - pod["created_s"].as_f64().unwrap();
    assert_eq!(["started_s", "ready_s"].map(since_creation), [6.0, 8.0]);
    assert_eq!(pod["node"], "node-a");
    assert_eq!(analysis.log().requests.iter().map(|request| request.duration.as_secs()).collect_vec(), [2.0]);
    assert_eq!(
        notes(&entries, NoteKind::Skipped),
        [
            "1 line outside any log record (the first is line 10).",
            "4 audit events without a duration, as GKE keeps them; not in the scatter."
        ]
    );
}

#[test]
fn exports_survive_windows_and_links() {
    let rows = newest_first(rows(&fixture_text(RECORDING), "kube-apiserver", "a"));
    let expected = run(fixture(RECORDING));
    for (name, shape) in shapes::JSON.iter().chain(&shapes::TEXT) {
        let saved = format!("\u{feff}{}", shape(&rows).replace('\n', "\r\n"));
        similar(&run(&saved), &expected, name);
        similar(&run(format!("```text\n{}\n```\n", shape(&rows))), &expected, name);
        similar(&run(format!("$ fetch the logs\n{}", shape(&rows))), &expected, name);
        similar(&run(saved.encode_utf16().flat_map(u16::to_le_bytes).collect_vec()), &expected, name);
    }
    links::assert_round_trip(shapes::JSON[0].1(&rows).as_bytes());
    links::assert_round_trip(&fixture("managed/gke.json"));
}

#[test]
fn each_sample_names_its_store_and_has_its_request() {
    for (name, store) in [
        ("eks.json", "CloudWatch Logs export"),
        ("insights.csv", "CloudWatch Logs Insights export"),
        ("aks.csv", "Azure Monitor export"),
        ("gke.json", "Cloud Logging export"),
        ("gke.yaml", "Cloud Logging export"),
        ("loki.json", "Loki export"),
        ("logcli.log", "Loki export"),
        ("flattened_cri.log", "line breaks flattened to spaces"),
    ] {
        let bytes = fixture(&format!("managed/{name}"));
        assert!(notes(&bytes, NoteKind::Recognised).contains(&store.into()), "{name}");
        assert_eq!(notes(&bytes, NoteKind::Assumed), [""; 0], "{name}");
        let log = read(&bytes).0.log;
        let requests = log.requests.iter().map(|request| (request.start.rfc3339(), request.duration.as_secs()));
        assert_eq!(requests.collect_vec(), [("2025-03-04T09:15:10Z".into(), 2.0)], "{name}");
    }
}

#[test]
fn the_rows_around_damage_are_kept() {
    let rows = rows(&(boot(0.0) + &line(9.0, "last")), "kube-apiserver", "a");
    let records = |text: &str, told: &str| {
        let log = read(text).0.log;
        assert!(log.summary.notes.iter().any(|note| note.text.contains(told)), "{:?}", log.summary.notes);
        log.summary.records()
    };
    let list = shapes::JSON[0].1(&rows);
    assert_eq!(records(&list[..list.find("last").unwrap()], "cut short"), 3);
    assert_eq!(records(&shapes::JSON[6].1(&rows).replacen("controller(s)\"", "", 1), "damaged"), 3);
}

#[test]
fn a_row_in_two_pages_counts_once() {
    for name in ["eks.json", "gke.json"] {
        let page = fixture_text(&format!("managed/{name}")).replace("ingestionTime", "eventId");
        similar(&run(page.repeat(2)), &run(&page), name);
    }
}

#[test]
fn an_endless_export_is_refused() {
    let mut endless = std::io::Read::chain(&b"@timestamp,@message\n"[..], std::io::repeat(b'\n'));
    let refusal = Loader::default().file("all.csv", Provenance::Given, &mut endless, &mut Memory::default());
    assert_eq!(refusal, Err(Refusal::ExportTooLarge { name: "all.csv".into() }));
}

#[test]
fn a_numbered_log_is_not_taken_for_a_flattened_one() {
    let log = line(0.0, "Loaded 12 mutating and 13 validating controllers") + &boot(1.0);
    let numbered: String = log.lines().zip(1..).map(|(line, number)| format!("{number:6}\t{line}\n")).collect();
    similar(&run(numbered), &run(log), "cat -n");
}

#[test]
fn a_wrapped_log_may_be_flattened() {
    let wrappers: [fn(&Row) -> String; 6] = [
        |row| format!("{} stderr F {}", row.time.format("%FT%T%.9fZ"), row.text),
        |row| format!("{} {}", row.time.format("%FT%T%.fZ"), row.text),
        |row| format!("[pod/kube-apiserver-{}/kube-apiserver] {}", row.server, row.text),
        |row| format!("kube-apiserver-{} kube-apiserver {}", row.server, row.text),
        |row| format!("{} {} k3s[812]: {}", row.time.format("%b %e %T"), row.server, row.text),
        |row| json!({"log": row.text.clone() + "\n", "stream": "stderr", "time": row.time.to_rfc3339()}).to_string(),
    ];
    let other = fixture_text("recorded/v1.29.4-restart.apiserver.log");
    let rows = [rows(&fixture_text(RECORDING), "", "north"), rows(&other, "", "south")].concat();
    for wrap in wrappers {
        let lines = rows.iter().map(wrap).collect_vec();
        similar(&run(lines.join(" ")), &run(lines.join("\n")), &lines[0]);
    }
    similar(&run(format!("My log: {}", sample_text("ceph-csi"))), &run(sample_text("ceph-csi")), "prose");
}

#[test]
fn a_sample_with_a_hole_anywhere_gains_no_request() {
    for name in ["eks.json", "aks.csv", "gke.json", "gke.yaml", "loki.json", "logcli.log", "flattened_cri.log"] {
        let bytes = fixture(&format!("managed/{name}"));
        for at in (0..bytes.len() - 5).step_by(5) {
            let holed = [&bytes[..at], "é".as_bytes(), &bytes[at + 5..]].concat();
            let requests = read_files(&[(name, &holed)]).map_or(0, |(log, _)| log.requests.len());
            assert!(requests <= 1, "{name} at {at}");
        }
    }
}
