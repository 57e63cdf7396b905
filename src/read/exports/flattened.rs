//! Puts the line breaks back into a log that has a wrapper around each line, and was then flattened to spaces.

use super::Rewritten;
use crate::read::{entry, klog, scan};
use itertools::Itertools;

const MOST_PREFIX_WORDS: usize = 8;
/// Fewer lines in one may be a message that quotes others.
const LEAST_LINES: usize = 3;

pub enum Wrapping {
    /// Each line is a JSON object that starts with this, up to its first key.
    Objects(String),
    /// The words before the first record. Those before the others look alike.
    Prefix(Vec<String>),
}

impl Wrapping {
    pub fn of(head: &str) -> Option<Wrapping> {
        let line = head.lines().next()?;
        let wrapping = if line.starts_with("{\"") {
            Wrapping::Objects(line[..scan::find(line, "\":")? + 2].into())
        } else {
            let length = words(line).take(MOST_PREFIX_WORDS + 1).position(|(at, _)| entry::starts_line(&line[at..]));
            let prefix = words(line).take(length.filter(|length| *length > 0)?);
            Wrapping::Prefix(prefix.map(|(_, word)| word.into()).collect())
        };
        // A bare log behind a few words of prose has such words before some of its records, by chance.
        let records = words(line).filter(|(at, _)| starts_own_line(line, *at)).count();
        // A line number is as much a prefix as any number within its line.
        let has_records = matches!(wrapping, Wrapping::Objects(_)) || records >= LEAST_LINES;
        let lines = wrapping.line_starts(line).len() + 1;
        (lines >= LEAST_LINES && lines * 10 >= records * 9 && has_records).then_some(wrapping)
    }

    pub fn restore(&self, text: &str) -> Rewritten {
        let cuts = std::iter::once(0).chain(self.line_starts(text)).chain([text.len()]);
        let mut lines =
            cuts.tuple_windows().map(|(start, end)| text[start..end].strip_suffix(' ').unwrap_or(&text[start..end]));
        Rewritten { text: lines.join("\n"), forms: ["line breaks flattened to spaces"].into(), damage: None }
    }

    /// Of every line but the first.
    fn line_starts(&self, text: &str) -> Vec<usize> {
        match self {
            // Within a string, the quotes would be escaped.
            Wrapping::Objects(opening) => text.match_indices(&format!("}} {opening}")).map(|(at, _)| at + 2).collect(),
            Wrapping::Prefix(prefix) => {
                let (mut starts, mut words) = (Vec::new(), words(text).skip(prefix.len()).peekable());
                while let Some(&(at, _)) = words.peek() {
                    let is_start = text[..at].ends_with(' ') && starts_with_prefix(text, words.clone(), prefix);
                    starts.extend(is_start.then_some(at));
                    words.nth(if is_start { prefix.len() - 1 } else { 0 });
                }
                starts
            }
        }
    }
}

/// Before a record, a prefix may name another host or pod. Before any other line, only its numbers may differ.
fn starts_with_prefix<'a>(text: &str, mut words: impl Iterator<Item = (usize, &'a str)>, prefix: &[String]) -> bool {
    let mut is_same = true;
    for model in prefix {
        let Some((_, word)) = words.next().filter(|(_, word)| outline(word).eq(outline(model))) else { return false };
        is_same &= without_numbers(word).eq(without_numbers(model));
    }
    is_same || words.next().is_some_and(|(at, _)| starts_own_line(text, at))
}

/// A trace's first tag is on the line of its header.
fn starts_own_line(text: &str, at: usize) -> bool {
    let follows_header = || text[..at].trim_ascii_end().rsplit(' ').next().is_some_and(|word| word.contains(".go:"));
    entry::starts_line(&text[at..]) && !(klog::trace_tag(&text[at..]).is_some() && follows_header())
}

fn words(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_ascii_whitespace().map(move |word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

/// A word's punctuation, with one letter for each name or number in it.
fn outline(word: &str) -> impl Iterator<Item = u8> {
    word.bytes().map(|byte| if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) { b'a' } else { byte }).dedup()
}

fn without_numbers(word: &str) -> impl Iterator<Item = u8> {
    word.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).dedup()
}
