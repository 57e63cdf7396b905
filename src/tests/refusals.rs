//! Bad input, and input at the limits.

use super::*;
use crate::limits;
use crate::model::NoteKind;

fn skipped(analysis: &Analysis) -> Vec<&str> {
    analysis
        .log()
        .summary
        .notes
        .iter()
        .filter(|note| note.kind == NoteKind::Skipped)
        .map(|note| note.text.as_str())
        .collect()
}

#[test]
fn each_cause_has_its_message() {
    let other = |file: &str| format!("I0314 09:15:00.000000       1 {file}.go:1] \"Starting\"\n").into_bytes();
    let inputs = [
        Vec::new(),
        b" \n\n".to_vec(),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0".to_vec(),
        b"7z\xbc\xaf\0\0".to_vec(),
        b"\x1f\x8b\x08 not gzip at all".to_vec(),
        b"<!DOCTYPE html><title>Sign in</title>".to_vec(),
        b"Dear diary,\ntoday the cluster was slow.\n".to_vec(),
        other("controllermanager"),
        other("kubelet"),
        fixture("recorded/v1.29.4-default.etcd.log"),
        (0..10).fold(boot(0.0).into_bytes(), |inner, _| gzip(inner)),
        gzip(vec![b' '; 1 << 20]).repeat(100),
    ];
    let messages = inputs.map(|bytes| read_files(&[("x.log", &bytes)]).err().unwrap().to_string());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_damaged_log_shows_the_rest_and_counts_the_loss() {
    let mut lines = sample_lines("stops-at-gateway");
    let first_trace = lines.iter().position(|line| line.contains("] Trace[")).unwrap();
    lines[first_trace].truncate(120);
    lines.insert(5, "\0\0\u{fffd} garbage".into());
    let damaged = analysis(lines.join("\n"));
    assert_eq!((damaged.log().summary.records(), damaged.log().requests.len()), (179, 11));
    assert_eq!(
        skipped(&damaged),
        ["1 line outside any log record (the first is line 6).", "1 request record cut short or damaged."]
    );
}

#[test]
fn an_overlong_line_is_skipped_and_its_neighbours_are_read() {
    let analysis = analysis(boot(0.0) + &"x".repeat(limits::RECORD_BYTES * 3) + "\n" + &line(9.0, "after"));
    assert_eq!((analysis.log().summary.records(), skipped(&analysis)), (4, vec!["1 line longer than 4 MiB."]));
}

#[test]
fn many_services_and_restarts_are_all_kept() {
    let service = |index: u32| {
        line(
            2.0 + f64::from(index) * 4.0,
            &format!(r#""allocated clusterIPs" service="demo/app{index}-api" clusterIPs={{}}"#),
        )
    };
    assert_eq!(analysis(boot(0.0) + &(0..10_000).map(service).collect::<String>()).components.len(), 10_000);
    assert_eq!(
        analysis((0..5000).map(|index| boot(f64::from(index) * 5.0)).collect::<String>()).run.starts().count(),
        5000
    );
}
