//! Where each log store keeps a row's text, time and stream. To read another, add a row to [`STORES`].

use super::row::{Fields, Row, Rows};
use super::{audit, google};
use serde_json::Value;

struct Store {
    form: &'static str,
    /// In each list, the first field that a row has counts.
    text: &'static [&'static str],
    time: &'static [&'static str],
    machine: &'static [&'static str],
    program: &'static [&'static str],
    /// Makes the line where the store has taken it apart.
    rebuild: fn(Fields) -> Option<String>,
}

const STORES: [Store; 5] = [
    Store {
        form: "CloudWatch Logs Insights export",
        text: &["@message"],
        time: &["@timestamp"],
        machine: &["@logStream"],
        program: &[],
        rebuild: |_| None,
    },
    Store {
        form: "Azure Monitor export",
        text: &["log_s", "Message", "properties.log", "AuditId"],
        time: &["TimeGenerated", "time"],
        machine: &["pod_s", "PodName", "properties.pod"],
        program: &["Category"],
        rebuild: audit::of_azure,
    },
    Store {
        form: "Cloud Logging export",
        text: &["textPayload", "jsonPayload.message"],
        time: &["timestamp"],
        machine: &[
            "resource.labels.pod_name",
            "resource.labels.node_name",
            "labels.compute.googleapis.com/resource_name",
            "resource.labels.component_location",
        ],
        program: &["resource.labels.component_name", "resource.labels.container_name", "jsonPayload.SYSLOG_IDENTIFIER"],
        rebuild: google::line,
    },
    Store {
        form: "CloudWatch Logs export",
        text: &["message"],
        time: &["timestamp"],
        machine: &["logStreamName"],
        program: &[],
        rebuild: |_| None,
    },
    Store {
        form: LOKI,
        text: &["line"],
        time: &["tsNs", "timestamp", "time"],
        machine: &[
            "labels.pod",
            "labels.k8s_pod_name",
            "labels.node_name",
            "labels.node",
            "labels.hostname",
            "labels.host",
            "labels.instance",
        ],
        program: &[
            "labels.container",
            "labels.k8s_container_name",
            "labels.unit",
            "labels.component",
            "labels.app",
            "labels.job",
        ],
        rebuild: |_| None,
    },
];

pub const LOKI: &str = "Loki export";

/// Returns whether the row has a line.
pub fn read(fields: Fields, rows: &mut Rows) -> bool {
    let line = |store: &'static Store| {
        let time = fields.first(store.time)?.into_owned();
        let text = (store.rebuild)(fields).or_else(|| Some(fields.first(store.text)?.into_owned()))?;
        Some((store, Row { time, text, audit_times: audit::AzureTimes::of(fields) }))
    };
    let Some((store, row)) = STORES.iter().find_map(line) else { return false };
    rows.add(store.form, fields.stream(store.machine, store.program), row);
    true
}

/// Whether a table with these columns is a store's.
pub fn has_columns(columns: &[String]) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| columns.iter().any(|column| column.eq_ignore_ascii_case(name)));
    STORES.iter().any(|store| has(store.text) && has(store.time))
}

/// Only the labels that name a writer count: others, such as the level, differ between the lines of one trace.
pub fn loki_stream(labels: Value) -> String {
    let [.., loki] = &STORES;
    Fields(&serde_json::json!({ "labels": labels })).stream(loki.machine, loki.program)
}
