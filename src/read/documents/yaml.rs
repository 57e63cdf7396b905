//! Finds the ends of YAML objects by their indentation, and turns each into JSON.

use super::{Found, Gathered, indent};
use crate::limits;

/// What an object starts with, whether its keys are sorted or not.
const FIRST_KEYS: [&str; 5] = ["apiVersion: ", "kind: ", "metadata:", "items:", "action: "];

/// An item of a list that is read again alone may be indented, and start with any key.
pub fn starts(line: &[u8], starts_text: bool) -> bool {
    match line.trim_ascii_start().strip_prefix(b"- ") {
        Some(item) => starts_text && key(item).is_some(),
        None => FIRST_KEYS.iter().any(|key| line.starts_with(key.as_bytes())),
    }
}

fn key(line: &[u8]) -> Option<&[u8]> {
    let (key, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
    let is_key = key.first().is_some_and(u8::is_ascii_lowercase) && rest.starts_with(b":");
    (is_key && rest.get(1).is_none_or(u8::is_ascii_whitespace)).then_some(key)
}

#[derive(Default)]
pub struct Scanner {
    object: Gathered,
    /// The first key, which comes again only in the next document.
    first_key: Vec<u8>,
    /// It has had an `items:` key, so its own keys are of no interest.
    is_list: bool,
    item_indent: Option<usize>,
}

impl Scanner {
    /// Returns whether the line is part of the document.
    pub fn feed(&mut self, line: &[u8], start: u64, starts_line: bool, found: &mut Vec<Found>) -> bool {
        let margin = indent(line);
        let is_dashed = starts_line && line[margin..].starts_with(b"- ");
        self.is_list |= is_dashed && self.first_key.is_empty();
        match key(line).filter(|_| starts_line) {
            Some(key) if key == self.first_key => return false,
            Some(key) => {
                if self.first_key.is_empty() {
                    self.first_key = key.into();
                }
                if self.is_list {
                    found.extend(self.finish());
                } else if key == b"items" {
                    self.object.text.clear();
                    self.is_list = true;
                } else {
                    self.object.push(line, start);
                }
            }
            None if self.is_list && is_dashed && *self.item_indent.get_or_insert(margin) == margin => {
                found.extend(self.finish());
                self.object.push(line, start);
                self.object.text[margin] = b' ';
            }
            None if !starts_line || margin >= 2 || is_dashed || matches!(line.trim_ascii(), [] | [b'#', ..]) => {
                if !self.object.is_empty() {
                    self.object.push(line, start);
                }
            }
            // A separator ends the document, and is no skipped line.
            None if line.trim_ascii_end() == b"---" => {
                found.extend(self.finish());
                *self = Scanner::default();
            }
            None => return false,
        }
        true
    }

    pub fn finish(&mut self) -> Option<Found> {
        let Found { text, bytes } = self.object.take()?;
        Some(Found { text: text.and_then(|text| object(&text)).map(|object| object.to_string()), bytes })
    }
}

pub fn object(text: &str) -> Option<serde_json::Value> {
    let budget = serde_saphyr::budget! { max_depth: limits::YAML_DEPTH, max_aliases: limits::YAML_ALIASES };
    let aliases = serde_saphyr::alias_limits! { max_total_replayed_events: limits::YAML_ALIASES * 100 };
    let options = serde_saphyr::options! { strict_booleans: true, budget: budget, alias_limits: aliases };
    serde_saphyr::from_str_with_options(text, options).ok().filter(serde_json::Value::is_object)
}
