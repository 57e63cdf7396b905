//! Puts together the audit events that Azure splits into columns, and that Google rewords.

use super::row::Fields;
use super::times::Dates;
use serde_json::{Map, Value, json};

const AZURE_TEXTS: [(&str, &str); 4] =
    [("stage", "Stage"), ("requestURI", "RequestUri"), ("verb", "Verb"), ("userAgent", "UserAgent")];
const AZURE_TIMES: [(&str, &str); 2] =
    [("requestReceivedTimestamp", "RequestReceivedTime"), ("stageTimestamp", "StageReceivedTime")];
/// Their columns differ from these names only in case.
const AZURE_OBJECTS: [&str; 6] =
    ["user", "objectRef", "responseStatus", "requestObject", "responseObject", "annotations"];

/// For a row of the tables `AKSAudit` and `AKSAuditAdmin`. [`AzureTimes`] completes it.
pub fn of_azure(row: Fields) -> Option<String> {
    let mut event = Map::from_iter([("auditID".into(), row.text("AuditId")?.into())]);
    event.extend(AZURE_TEXTS.iter().filter_map(|(key, column)| Some((key.to_string(), row.text(column)?.into()))));
    event.extend(AZURE_OBJECTS.iter().filter_map(|key| Some((key.to_string(), row.object(key)?))));
    Some(Value::from(event).to_string())
}

/// The times of such a row as it spells them. Only all rows together show whether the day comes first.
#[derive(Default)]
pub struct AzureTimes(Vec<(&'static str, String)>);

impl AzureTimes {
    pub fn of(row: Fields) -> AzureTimes {
        let columns = AZURE_TIMES.iter().filter(|_| row.get("AuditId").is_some());
        AzureTimes(columns.filter_map(|(key, column)| Some((*key, row.text(column)?.into_owned()))).collect())
    }

    pub fn add_to(&self, event: &mut String, dates: Dates) {
        for (key, time) in self.0.iter().filter_map(|(key, time)| Some((key, dates.time(time)?))) {
            *event = event.replacen('{', &format!("{{\"{key}\":\"{}\",", time.rfc3339()), 1);
        }
    }
}

/// The entry has one time only, so the event does not say when its request arrived.
pub fn of_google(entry: Fields) -> Option<String> {
    let method = entry.text("protoPayload.methodName").filter(|_| is_of_kubernetes(entry))?;
    let verb = method.rsplit('.').next()?;
    // `core/v1/namespaces/demo/pods/web/status`, where the group is `core` or that of the URL.
    let path = entry.text("protoPayload.resourceName")?;
    let uri = path.strip_prefix("core/").map_or_else(|| format!("/apis/{path}"), |rest| format!("/api/{rest}"));
    let parts: Vec<&str> = path.split('/').skip(2).collect();
    let (namespace, parts) = match parts.as_slice() {
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        parts => ("", parts),
    };
    let [resource, name, subresource] = [0, 1, 2].map(|index| parts.get(index).copied().unwrap_or_default());
    // The code is gRPC's, and only success has a sure counterpart.
    let has_succeeded = entry.text("protoPayload.status.code").is_none_or(|code| code.parse() == Ok(0.0));
    let code = if verb == "create" { 201 } else { 200 };
    let event = json!({
        "auditID": entry.first(&["operation.id", "insertId"]).unwrap_or_default(),
        "stage": "ResponseComplete",
        "stageTimestamp": entry.text("timestamp")?,
        "requestURI": uri,
        "verb": verb,
        "user": { "username": entry.text("protoPayload.authenticationInfo.principalEmail").unwrap_or_default() },
        "userAgent": entry.text("protoPayload.requestMetadata.callerSuppliedUserAgent").unwrap_or_default(),
        "objectRef": { "resource": resource, "subresource": subresource, "namespace": namespace, "name": name },
        "responseStatus": has_succeeded.then(|| json!({ "code": code })),
        "requestObject": entry.object("protoPayload.request").map(with_counts_as_numbers),
        "responseObject": entry.object("protoPayload.response").map(with_counts_as_numbers),
    });
    Some(event.to_string())
}

fn is_of_kubernetes(entry: Fields) -> bool {
    entry.text("protoPayload.serviceName").is_some_and(|service| service == "k8s.io")
}

/// Google keeps a body's numbers as floats, or as strings.
fn with_counts_as_numbers(mut body: Value) -> Value {
    fn restore(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(restore),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, value)| {
                let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
                match number.filter(|_| matches!(key.as_str(), "restartCount" | "exitCode")) {
                    Some(number) => *value = (number as i64).into(),
                    None => restore(value),
                }
            }),
            _ => {}
        }
    }
    restore(&mut body);
    body
}
