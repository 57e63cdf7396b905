//! Looks an error up in `known_causes.yaml`. This is done once for each distinct message, not for each record.

use crate::read::scan;
use regex_lite::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

static TABLE: LazyLock<Vec<KnownCause>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("known_causes.yaml")).expect("the table of known causes is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownCause {
    pub kind: String,
    pub role: Role,
    #[serde(default)]
    pub can_stop: bool,
    signs: Vec<Vec<String>>,
    /// Phrases that rule it out.
    #[serde(default)]
    except: Vec<String>,
    #[serde(default)]
    subject: Vec<String>,
    /// Stands for a subject that the message does not name.
    #[serde(default)]
    otherwise: String,
    says: String,
    pub next: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Fault,
    Recurring,
    Minor,
    Symptom,
}

impl KnownCause {
    pub fn of(message: &str) -> Option<&'static KnownCause> {
        let has = |phrase: &String| scan::has(message, phrase);
        let is_possible = |row: &&KnownCause| !(row.kind.starts_with("etcd-") && super::warning::dials_other(message));
        TABLE
            .iter()
            .filter(is_possible)
            .find(|row| row.signs.iter().any(|sign| sign.iter().all(has)) && !row.except.iter().any(has))
    }

    /// Its place in the table, where the specific come first.
    pub fn position(&self) -> usize {
        TABLE.iter().position(|row| row.kind == self.kind).unwrap_or_default()
    }

    /// What `message` means, as a sentence without its full stop.
    pub fn statement(&self, message: &str) -> String {
        let mut patterns = self.subject.iter().filter_map(|pattern| Regex::new(pattern).ok());
        let subject = patterns.find_map(|pattern| Some(pattern.captures(message)?.get(1)?.as_str()));
        self.says.replace("{}", subject.unwrap_or(&self.otherwise))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    #[test]
    fn every_row_is_whole_and_can_be_reached() {
        assert!(TABLE.iter().map(|row| &row.kind).all_unique());
        for row in TABLE.iter() {
            assert!(row.subject.iter().all(|pattern| Regex::new(pattern).is_ok()), "{}", row.kind);
            assert_eq!(row.says.contains("{}"), !row.otherwise.is_empty(), "{}", row.kind);
            for sign in &row.signs {
                assert_eq!(KnownCause::of(&sign.join(" ")).map(|found| &found.kind), Some(&row.kind), "{sign:?}");
            }
        }
    }
}
