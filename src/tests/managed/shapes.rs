//! Writes the rows of a log as each store exports them.

use crate::read::{Entry, Syntax};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Row {
    pub time: DateTime<Utc>,
    /// `kube-apiserver`, `kube-audit` or another log type.
    pub program: &'static str,
    pub server: &'static str,
    pub text: String,
}

impl Row {
    fn pod(&self) -> String {
        format!("{}-{}", self.program.replace("kube-audit", "kube-apiserver-audit"), self.server)
    }

    fn at(&self, format: &str) -> String {
        self.time.format(format).to_string()
    }
}

const ISO: &str = "%FT%T%.6fZ";
const INSIGHTS: &str = "%F %T%.3f";

pub type Shape = fn(&[Row]) -> String;

pub const JSON: [(&str, Shape); 11] = [
    ("filter-log-events", |rows| pretty(json!({"events": each(rows, cloudwatch), "searchedLogStreams": []}))),
    ("filter-log-events, in pages", |rows| {
        rows.chunks(50).map(|page| json!({"events": each(page, cloudwatch), "nextToken": "t"})).join("\n")
    }),
    ("get-query-results", |rows| {
        let cells = |row: &Row| {
            let fields = insights(row).as_object().cloned().unwrap();
            fields.into_iter().map(|(field, value)| json!({"field": field, "value": value})).collect()
        };
        pretty(json!({"results": each(rows, cells), "status": "Complete"}))
    }),
    ("Insights console", |rows| pretty(each(rows, insights))),
    ("az monitor", |rows| pretty(each(rows, diagnostics))),
    ("Azure's API", |rows| {
        let columns = ["TimeGenerated", "Category", "PodName", "Message"].map(|name| json!({"name": name}));
        let cells = |row: &Row| json!([row.at(ISO), row.program, row.pod(), row.text]);
        json!({"tables": [{"name": "PrimaryResult", "columns": columns, "rows": each(rows, cells)}]}).to_string()
    }),
    ("storage account", |rows| {
        let properties = |row: &Row| json!({"log": row.text, "stream": "stderr", "pod": row.pod()});
        let line = |row: &Row| json!({"category": row.program, "properties": properties(row), "time": row.at(ISO)});
        rows.iter().map(line).join("\n")
    }),
    ("gcloud", |rows| pretty(each(rows, google))),
    ("Cloud Logging sink", |rows| rows.iter().map(google).join("\n")),
    ("logcli -o jsonl", |rows| {
        rows.iter().map(|row| json!({"labels": labels(row), "line": row.text, "timestamp": row.at(ISO)})).join("\n")
    }),
    ("query_range", |rows| {
        let streams = rows.iter().map(Row::pod).unique().map(|pod| {
            let rows = rows.iter().filter(|row| row.pod() == pod).cloned().collect_vec();
            json!({"stream": labels(&rows[0]), "values": each(&rows, |row| json!([row.at("%s%9f"), row.text]))})
        });
        let streams = pretty(streams.collect());
        format!(r#"{{"status":"success","data":{{"resultType":"streams","result":{streams},"stats":{{}}}}}}"#)
    }),
];

pub const TEXT: [(&str, Shape); 6] = [
    ("Insights CSV", |rows| table(rows, b',', ["@timestamp", "@logStream", "@message"], INSIGHTS)),
    ("Insights CSV, saved to the minute", |rows| {
        "sep=;\n".to_owned() + &table(rows, b';', ["@timestamp", "@logStream", "@message"], "%d.%m.%Y %R")
    }),
    ("Insights CSV, saved without its dates", |rows| {
        table(rows, b'\t', ["@timestamp", "@logStream", "@message"], "%M:%S.0")
    }),
    ("Azure's portal", |rows| {
        table(rows, b',', ["TimeGenerated [UTC]", "PodName", "Message"], "%-m/%-d/%Y, %-I:%M:%S%.3f %p")
    }),
    ("gcloud in YAML", |rows| {
        let field = |(key, value): (&String, &Value)| format!("{key}: {value}\n");
        rows.iter().map(|row| format!("---\n{}", google(row).as_object().unwrap().iter().map(field).join(""))).join("")
    }),
    ("logcli", |rows| {
        let line = |row: &Row| format!("{} {{pod=\"{}\"}}  {}\n", row.at("%FT%TZ"), row.pod(), row.text);
        rows.iter().map(line).collect()
    }),
];

/// One file for each stream, with its path.
pub fn s3(rows: &[Row]) -> Vec<(String, Vec<u8>)> {
    let file = |pod: String| {
        let lines = rows.iter().filter(|row| row.pod() == pod);
        let text: String = lines.map(|row| format!("{} {}\n", row.at("%FT%T%.3fZ"), row.text)).collect();
        (format!("export/{pod}/000000.gz"), crate::tests::gzip(text))
    };
    rows.iter().map(Row::pod).unique().map(file).collect()
}

fn each(rows: &[Row], write: impl Fn(&Row) -> Value) -> Value {
    rows.iter().map(write).collect()
}

fn pretty(value: Value) -> String {
    format!("{value:#}\n")
}

fn table(rows: &[Row], delimiter: u8, header: [&str; 3], time: &str) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_record(header).unwrap();
    rows.iter().for_each(|row| writer.write_record([&row.at(time), &row.pod(), &row.text]).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn cloudwatch(row: &Row) -> Value {
    json!({"logStreamName": row.pod(), "timestamp": row.time.timestamp_millis(), "message": row.text})
}

fn insights(row: &Row) -> Value {
    json!({"@timestamp": row.at(INSIGHTS), "@logStream": row.pod(), "@message": row.text})
}

fn diagnostics(row: &Row) -> Value {
    json!({"Category": row.program, "Message": "None", "TimeGenerated": row.at(ISO), "log_s": row.text, "pod_s": row.pod()})
}

fn labels(row: &Row) -> Value {
    json!({"pod": row.pod(), "container": row.program, "namespace": "kube-system"})
}

fn google(row: &Row) -> Value {
    let component = row.program.trim_start_matches("kube-");
    let mut entry = json!({
        "insertId": "a1",
        "jsonPayload": {"message": row.text},
        "labels": {"compute.googleapis.com/resource_name": row.server},
        "resource": {"type": "k8s_control_plane_component", "labels": {"component_name": component}},
        "timestamp": row.at(ISO),
    });
    if let Some(record) = Entry::parse(&row.text).filter(|record| record.syntax == Syntax::Klog) {
        let severities = [("I", "INFO"), ("W", "WARNING"), ("E", "ERROR"), ("F", "CRITICAL")];
        entry["severity"] = severities.iter().find(|(letter, _)| row.text.starts_with(letter)).unwrap().1.into();
        entry["sourceLocation"] = json!({"file": record.caller, "line": "1"});
        entry["jsonPayload"]["message"] = record.message.into();
    }
    entry
}
