//! Audit events.

use super::apiserver::Served;
use super::{Author, Observer, Uncharted, Work};
use crate::model::{Interner, Producer, RequestFlags};
use crate::read::json::Object;
use crate::read::{Entry, Syntax, scan, stamp};
use crate::time::Span;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use std::borrow::Cow;

const LATENCY: &str = "apiserver.latency.k8s.io/";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditEvent<'a> {
    #[serde(rename = "auditID", borrow)]
    audit_id: Cow<'a, str>,
    #[serde(borrow)]
    stage: Cow<'a, str>,
    #[serde(rename = "requestURI", borrow)]
    request_uri: Cow<'a, str>,
    #[serde(borrow)]
    verb: Cow<'a, str>,
    #[serde(default, borrow)]
    user: User<'a>,
    #[serde(default, borrow)]
    user_agent: Cow<'a, str>,
    #[serde(default)]
    response_status: Option<Status>,
    #[serde(default, borrow)]
    request_received_timestamp: Cow<'a, str>,
    #[serde(borrow)]
    stage_timestamp: Cow<'a, str>,
    #[serde(default, borrow)]
    annotations: Object<'a>,
}

#[derive(Default, Deserialize, Serialize)]
struct User<'a> {
    #[serde(default, borrow)]
    username: Cow<'a, str>,
}

#[derive(Default, Deserialize, Serialize)]
struct Status {
    #[serde(default, deserialize_with = "status_code")]
    code: u16,
}

/// Log stores give it back as a string or a float.
fn status_code<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u16, D::Error> {
    let text = <&RawValue>::deserialize(deserializer)?.get().trim_matches('"');
    Ok(text.parse::<f64>().map_or(0, |code| code as u16))
}

impl<'a> AuditEvent<'a> {
    pub fn parse(text: &'a str) -> Option<AuditEvent<'a>> {
        serde_json::from_str(text).ok()
    }

    /// One of the durations with which events of over 500 ms are annotated; zero if absent.
    pub fn latency(&self, key: &str) -> Span {
        let mut annotations = self.annotations.0.iter();
        let found = annotations.find(|(name, _)| name.strip_prefix(LATENCY) == Some(key));
        found
            .and_then(|(_, value)| scan::go_duration(&scan::unescape(value.get().trim_matches('"'))))
            .unwrap_or_default()
    }

    /// The event without request and response bodies, groups or policy annotations, which can hold secrets.
    pub fn essentials(mut self) -> String {
        self.annotations.0.retain(|(name, _)| name.starts_with(LATENCY));
        serde_json::to_string(&self).unwrap_or_default()
    }

    pub fn status(&self) -> u16 {
        self.response_status.as_ref().map_or(0, |status| status.code)
    }

    fn duration(&self) -> Option<Span> {
        let duration =
            stamp::rfc3339(&self.stage_timestamp)?.time - stamp::rfc3339(&self.request_received_timestamp)?.time;
        (duration >= Span::ZERO && duration < Span::YEAR).then_some(duration)
    }
}

pub fn read(entry: &Entry, observer: &mut Observer) -> Option<Author> {
    (entry.syntax == Syntax::Audit).then(|| {
        observer.work = work(&entry.message, &mut observer.names);
        Author::Is(Producer::Audit)
    })
}

fn work(text: &str, names: &mut Interner) -> Option<Work> {
    let Some(event) = AuditEvent::parse(text) else { return Some(Work::Uncharted(Uncharted::Damaged)) };
    let Some(duration) = event.duration() else {
        let is_untimed = event.request_received_timestamp.is_empty();
        return Some(Work::Uncharted(if is_untimed { Uncharted::Untimed } else { Uncharted::Damaged }));
    };
    if !matches!(event.stage.as_ref(), "ResponseComplete" | "Panic") {
        return None;
    }
    let (url, user_agent, audit_id) = (&event.request_uri, &event.user_agent, &event.audit_id);
    let Some(mut timed) = Served { verb: &event.verb, url, user_agent, audit_id, duration }.timed(names) else {
        return Some(Work::Uncharted(Uncharted::Stream));
    };
    let sum = |keys: &[&str]| keys.iter().map(|key| event.latency(key)).sum();
    timed.call.status = event.status();
    timed.call.user = names.intern(&event.user.username);
    timed.call.mark(RequestFlags::AUDITED);
    timed.call.explain(
        event.latency("etcd"),
        sum(&["mutating-webhook", "validating-webhook"]),
        // The serialiser writes as it goes, so its time holds that of writing.
        event.latency("transform-response-object")
            + event.latency("serialize-response-object").max(event.latency("response-write")),
    );
    Some(Work::Request(timed))
}
