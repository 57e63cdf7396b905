//! Finds the rows in JSON: one on each line, or the elements of lists. They are taken one by one, so those before a
//! cut are kept.

use super::row::{Row, Rows};
use super::stores;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// An export has all the keys of one of these near its start.
const TELLING_KEYS: [&[&str]; 12] = [
    &["events", "timestamp", "message"],
    &["logStreamName"],
    &["ingestionTime"],
    &["@message"],
    &["TimeGenerated"],
    &["category", "properties", "log"],
    &["insertId"],
    &["logName"],
    &["jsonPayload"],
    &["protoPayload"],
    &["resultType", "streams"],
    &["line", "timestamp"],
];
/// Objects and log records start with one of these, and may have any key further on.
const OTHER_FIRST_KEYS: [&str; 7] = ["apiVersion", "kind", "items", "metadata", "ts", "level", "log"];
/// The keys under which an answer has its rows.
const LIST_KEYS: [&str; 8] = ["events", "results", "records", "entries", "value", "tables", "data", "result"];

pub fn is_export(head: &str) -> bool {
    let inside = head.trim_start_matches(['[', '{', ' ', '\t', '\r', '\n']);
    let first_key = inside.strip_prefix('"').and_then(|rest| rest.split('"').next());
    if !head.starts_with(['[', '{']) || first_key.is_none_or(|key| OTHER_FIRST_KEYS.contains(&key)) {
        return false;
    }
    let first_value = head.lines().next().filter(|line| line.trim_ascii_end().ends_with('}')).unwrap_or(head);
    TELLING_KEYS.iter().any(|keys| keys.iter().all(|key| first_value.contains(&format!("\"{key}\""))))
}

/// Reads any number of values in a row, such as the pages of an answer.
pub fn gather(mut text: &str, rows: &mut Rows) {
    while !text.is_empty() {
        // Skimming finds where the value ends, which a search does not tell.
        let mut skimmed = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        let Some(outcome) = skimmed.next() else { return };
        let searched = Search { rows }.deserialize(&mut serde_json::Deserializer::from_str(text));
        text = match &outcome {
            Ok(_) => &text[skimmed.byte_offset()..],
            Err(error) => next_value(text, error.line()),
        };
        text = text.trim_ascii_start();
        if let Err(error) = outcome.and(searched) {
            rows.damaged(error);
        }
    }
}

/// After damage, a line that opens a value at the margin is a safe place to go on.
fn next_value(text: &str, damaged_line: usize) -> &str {
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).skip(damaged_line.saturating_sub(2));
    breaks.map(|at| &text[at + 1..]).find(|rest| rest.starts_with(['{', '['])).unwrap_or_default()
}

/// Takes a value for a row, or for something that holds rows.
struct Search<'a> {
    rows: &'a mut Rows,
}

impl<'de> DeserializeSeed<'de> for Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("rows of an export")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(element) = list.next_element()? {
            add(element, self.rows);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut fields, mut has_list) = (Map::new(), false);
        while let Some(key) = map.next_key::<String>()? {
            if LIST_KEYS.contains(&key.as_str()) {
                has_list = true;
                map.next_value_seed(Search { rows: self.rows })?;
            } else {
                fields.insert(key, map.next_value()?);
            }
        }
        if !has_list {
            self.rows.add_fields(&fields.into());
        }
        Ok(())
    }
}

fn add(mut element: Value, rows: &mut Rows) {
    let mut list = |key| element.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    if let Some(values) = list("values") {
        // Loki: the `[time, line]` of one stream.
        let stream = stores::loki_stream(element["stream"].take());
        for value in values {
            rows.add(
                stores::LOKI,
                stream.clone(),
                Row { time: text(&value[0]), text: text(&value[1]), ..Row::default() },
            );
        }
    } else if let Some((columns, table)) = list("columns").zip(list("rows")) {
        // Azure's API.
        for cells in table.iter().filter_map(Value::as_array) {
            rows.add_fields(&columns.iter().map(|column| text(&column["name"])).zip(cells.iter().cloned()).collect());
        }
    } else if let Value::Array(cells) = &element {
        // Logs Insights.
        rows.add_fields(&cells.iter().map(|cell| (text(&cell["field"]), cell["value"].clone())).collect());
    } else {
        rows.add_fields(&element);
    }
}
