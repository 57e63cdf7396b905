//! The rows of an export, by stream.

use super::audit::AzureTimes;
use super::times::Dates;
use super::{Rewritten, order, stores};
use crate::read::wrappers::exported;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use itertools::Itertools;
use serde_json::Value;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::io;

/// It stands in for such a row, and so is counted among the skipped lines.
const UNREAD: &str = "(a row of the export that holds no log line)\n";

#[derive(Default)]
pub struct Row {
    /// When the store saw it, as the export spells that.
    pub time: String,
    /// One line, or several of one record.
    pub text: String,
    pub audit_times: AzureTimes,
}

#[derive(Default)]
pub struct Rows {
    streams: BTreeMap<String, Vec<Row>>,
    forms: BTreeSet<&'static str>,
    /// Hashes of the rows that have an id.
    seen: HashSet<u64>,
    unread: usize,
    damage: Option<io::Error>,
}

impl Rows {
    pub fn is_empty(&self) -> bool {
        self.streams.is_empty()
    }

    pub fn add(&mut self, form: &'static str, stream: String, row: Row) {
        self.forms.insert(form);
        self.streams.entry(stream).or_default().push(row);
    }

    /// Adds a row that has the fields of any known store.
    pub fn add_fields(&mut self, fields: &Value) {
        // Pages that were fetched one after the other may overlap.
        let has_id = Fields(fields).first(&["eventId", "insertId", "@ptr"]).is_some();
        if has_id && !self.seen.insert(FixedState::default().hash_one(fields)) {
            return;
        }
        if !stores::read(Fields(fields), self) {
            self.unread += 1;
        }
    }

    pub fn damaged(&mut self, error: impl Into<io::Error>) {
        self.damage.get_or_insert_with(|| error.into());
    }

    pub fn into_log(self) -> Rewritten {
        let dates = Dates::of(self.streams.values().flatten());
        let mut text = String::new();
        for (stream, mut rows) in self.streams {
            rows.iter_mut().for_each(|row| row.audit_times.add_to(&mut row.text, dates));
            let lines = rows.iter().map(|row| (dates.time(&row.time), row.text.as_str())).collect();
            for (time, lines) in order::as_printed(lines) {
                exported::wrap(time, &stream, lines, &mut text);
            }
        }
        text.extend(std::iter::repeat_n(UNREAD, self.unread));
        Rewritten { text, forms: self.forms, damage: self.damage }
    }
}

/// A row's values, whether they came as JSON or as the cells of a table.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Value);

impl<'a> Fields<'a> {
    /// `a.b` is a column of that name, or a field of a field. Case does not matter, and an empty value is absent.
    pub fn get(self, path: &str) -> Option<&'a Value> {
        let found = self.0.as_object()?.iter().find_map(|(key, value)| {
            let (_, rest) = path.split_at_checked(key.len()).filter(|(first, _)| first.eq_ignore_ascii_case(key))?;
            if rest.is_empty() { Some(value) } else { Fields(value).get(rest.strip_prefix('.')?) }
        });
        // Azure's command prints a missing value as Python does.
        found.filter(|value| !value.is_null() && !matches!(value.as_str(), Some("" | "None")))
    }

    /// A store may have parsed a line of JSON, so any value is text.
    pub fn text(self, path: &str) -> Option<Cow<'a, str>> {
        self.get(path).map(|value| value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed))
    }

    /// An object, which a table holds as text.
    pub fn object(self, path: &str) -> Option<Value> {
        let value = self.get(path)?;
        value.as_str().map_or_else(|| Some(value.clone()), |text| serde_json::from_str(text).ok())
    }

    pub fn first(self, paths: &[&str]) -> Option<Cow<'a, str>> {
        paths.iter().find_map(|path| self.text(path))
    }

    /// `machine program`, as a journal names a stream.
    pub fn stream(self, machine: &[&str], program: &[&str]) -> String {
        let parts = [machine, program].into_iter().filter_map(|paths| self.first(paths));
        parts.map(|part| part.trim_end_matches(".service").to_owned()).join(" ")
    }
}
