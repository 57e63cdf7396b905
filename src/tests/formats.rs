//! Each format is a file in `tests/fixtures/formats` beside a snapshot of how it is read.

use super::*;
use crate::model::Fact;
use std::fmt::Write;

fn dump(analysis: &Analysis) -> Result<String, std::fmt::Error> {
    let (log, mut text) = (analysis.log(), String::new());
    writeln!(
        text,
        "{} records from {}, {} ahead of UTC, over {}",
        log.summary.records(),
        log.date(),
        log.utc_offset,
        log.span()
    )?;
    for boot in analysis.run.starts() {
        let serving = boot.serving.map(|time| log.elapsed(time));
        writeln!(
            text,
            "boot of {} {} at {}, serving {serving:?}",
            log.servers[boot.server],
            &log.names[boot.version],
            log.elapsed(boot.start)
        )?;
    }
    for request in &log.requests {
        let (verb, resource, agent) = (request.verb().label(), &log.names[request.resource], &log.names[request.agent]);
        let (start, seconds, status) = (log.elapsed(request.start), request.duration.as_secs(), request.status);
        let (etcd, webhooks, writing) = (request.etcd(), request.webhooks(), request.writing());
        writeln!(
            text,
            "{verb} {resource} by {agent:?} at {start} for {seconds}, status {status}: etcd {etcd}, webhooks {webhooks}, writing {writing}"
        )?;
    }
    for event in log.observations.iter().filter(|event| matches!(event.fact, Fact::Trouble(_) | Fact::Etcd { .. })) {
        writeln!(text, "{:?} at {}", event.fact, log.elapsed(event.time))?;
    }
    analysis.findings.iter().try_for_each(|finding| writeln!(text, "Finding: {}", finding.text))?;
    log.summary.notes.iter().try_for_each(|note| writeln!(text, "{:?}: {}", note.kind, note.text))?;
    Ok(text)
}

fn check(name: &str) {
    let bytes = fixture(&format!("formats/{name}.log"));
    insta::assert_snapshot!(name, dump(&analysis(&bytes)).unwrap());
    links::assert_round_trip(&bytes);
}

macro_rules! formats {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

formats! {
    klog klog_json new_year trace_1_15 trace_1_18 trace_1_20_zeroed_seconds not_requests etcd_client_errors
    request_lines audit
    cri docker kubectl_prefix_two_servers stern stern_json journal_short journal_json k0s ci_console
    markdown_paste grep_headers
    cluster_info_dump minikube_logs k3s crash_loop exit_without_header shipper_json journal_indented sidecar klog_json_errors
}
