//! The `kube-bringup` command as a CI job runs it.

use std::fs::File;
use std::process::{Command, Output, Stdio};

const FULL: &str = "tests/fixtures/samples/openstack-full.log";
const SHORT: &str = "tests/fixtures/samples/stops-at-gateway.log";

fn run(arguments: &[&str], input: Stdio) -> Output {
    Command::new(env!("CARGO_BIN_EXE_kube-bringup")).args(arguments).stdin(input).output().unwrap()
}

fn printed(arguments: &[&str]) -> String {
    let output = run(arguments, Stdio::null());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn reports_in_each_format_and_from_standard_input() {
    let json = printed(&["report", "--format", "json", FULL]);
    assert!(json.contains("\"records\": 443"));
    assert_eq!(run(&["report", "--format", "json", "-"], File::open(FULL).unwrap().into()).stdout, json.as_bytes());
    assert!(printed(&["report", FULL]).starts_with("# openstack-full.log\n"));
    assert!(printed(&["report", "--format", "svg", FULL]).starts_with("<svg width=\"1280\""));
}

#[test]
fn reports_are_masked_on_request_and_links_by_default() {
    assert!(printed(&["report", FULL]).contains("kube-apiserver-instance"));
    assert!(printed(&["report", "--mask", FULL]).contains("kube-apiserver-node-1"));
    let saved = format!("{}/run.kbrun", env!("CARGO_TARGET_TMPDIR"));
    for (flags, node) in [(&[][..], "node-1"), (&["--no-mask"], "instance")] {
        let link = printed(
            &[
                &["link", "--base", "https://example.com/page/", "--title", "instance is slow", "--save", &saved, FULL],
                flags,
            ]
            .concat(),
        );
        assert!(link.starts_with("https://example.com/page/#run=1.") && link.lines().count() == 1);
        let report = printed(&["report", &saved]);
        assert!(
            report.starts_with(&format!("# {node} is slow\n")) && report.contains(&format!("kube-apiserver-{node}"))
        );
    }
}

#[test]
fn compares_with_rules() {
    let json = printed(&["compare", "--format", "json", "--rules", "tests/fixtures/frozen/rules-1.json", FULL, SHORT]);
    assert!(json.contains("B was last seen at envoy-gateway") && json.contains("\"name\": \"network\""));
    assert!(printed(&["compare", "--format", "svg", FULL, SHORT]).contains("missing"));
}

#[test]
fn searches_a_folder() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("searched");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::copy("tests/fixtures/samples/ceph-csi.log", folder.join("any-name.txt")).unwrap();
    std::fs::write(folder.join("app.log"), "Listening on :8080\n").unwrap();
    let report = printed(&["report", "--format", "json", folder.to_str().unwrap()]);
    assert!(report.contains("\"records\": 171") && report.contains("1 file of applications, or with nothing about"));
}

#[test]
fn errors_go_to_standard_error_with_a_failing_status() {
    let cases: [(&[&str], &str); 5] = [
        (&["report", "missing.log"], "missing.log could not be opened"),
        (&["report", "-"], "standard input is empty"),
        (&["report", "--rules", FULL, FULL], "line 1 column 1"),
        (&["link", "--base", "example.com", FULL], "no web address"),
        (&["compare", FULL], "2 values required"),
    ];
    for (arguments, message) in cases {
        let output = run(arguments, Stdio::null());
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty() && errors.contains(message), "{errors}");
    }
}
