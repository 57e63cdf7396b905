//! Finds the ends of JSON objects by their brackets, and where those are damaged, by their indentation.

use super::{Found, Gathered, indent};

/// An object that has an array under one of these keys is only a container for its elements.
const LIST_KEYS: [&str; 1] = ["\"items\":"];

/// An object that fits on one line is an ordinary record.
pub fn starts(line: &[u8]) -> bool {
    let is_list = |line: &[u8]| {
        // Every line of a JSON log comes by here, so its first key decides whether to look further.
        let may_be_list =
            ["apiVersion", "kind", "items", "metadata"].iter().any(|key| line[2..].starts_with(key.as_bytes()));
        may_be_list
            && LIST_KEYS.iter().any(|key| memchr::memmem::find(&line[..line.len().min(300)], key.as_bytes()).is_some())
    };
    match line.trim_ascii() {
        b"{" | b"[" | [b'[', b'{', ..] => true,
        line @ [b'{', b'"', ..] => is_list(line),
        _ => false,
    }
}

#[derive(Default)]
pub struct Scanner {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    /// The depth of the array whose elements are taken.
    list_depth: Option<usize>,
    /// The open element, or the whole object until it turns out to be a list. It has no line breaks.
    object: Gathered,
    /// The depth inside the open object; 0 if there is none.
    object_depth: usize,
    /// Of the open element, where its brace stands alone on an indented line.
    object_indent: Option<usize>,
    is_finished: bool,
}

impl Scanner {
    /// Returns whether the line is part of the document.
    pub fn feed(&mut self, line: &[u8], start: u64, starts_line: bool, found: &mut Vec<Found>) -> bool {
        // An object may be cut off, as by `head`, and a console go on below it.
        let is_prose = starts_line && line.first().is_some_and(|first| first.is_ascii_alphanumeric() || *first == b'+');
        if self.is_finished || is_prose {
            return false;
        }
        let margin = if starts_line { indent(line) } else { 0 };
        let (rest, start) = (&line[margin..], start + margin as u64);
        let rest = if rest.ends_with(b"\n") { rest.trim_ascii_end() } else { rest };
        // No string holds a line break, so a lost quote does no harm past its line.
        self.in_string &= !starts_line;
        self.is_escaped &= !starts_line;
        match self.object_indent {
            _ if rest.is_empty() => {}
            Some(own) if margin > own || !starts_line => self.object.push(rest, start),
            Some(own) if margin == own && rest.starts_with(b"}") => {
                self.object.push(b"}", start);
                found.extend(self.end_object());
                self.scan(&rest[1..], start + 1, found);
            }
            Some(_) => {
                found.extend(self.end_object().map(broken));
                return self.feed(line, start - margin as u64, starts_line, found);
            }
            None => {
                let opens_element = rest == b"{" && margin > 0 && self.list_depth == Some(self.depth);
                self.scan(rest, start, found);
                self.object_indent = opens_element.then_some(margin);
            }
        }
        true
    }

    fn scan(&mut self, text: &[u8], start: u64, found: &mut Vec<Found>) {
        let mut from = 0;
        for (at, byte) in text.iter().enumerate() {
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                b'\\' => self.is_escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                // Someone has put one more pair of braces around several documents.
                b'{' if at == 0 && self.depth == 1 && self.object.text == b"{" => self.object.text.clear(),
                b'{' => {
                    self.is_finished = false;
                    if self.depth == 0 || self.list_depth == Some(self.depth) {
                        (from, self.object_depth) = (at, self.depth + 1);
                    }
                    self.depth += 1;
                }
                b'[' => {
                    if self.depth == 1 && self.object_depth == 1 {
                        self.object.push(&text[from..at], start + from as u64);
                        from = at;
                    }
                    let is_list = |key: &&str| self.object.text.trim_ascii_end().ends_with(key.as_bytes());
                    if self.depth == 0 || (self.depth == 1 && LIST_KEYS.iter().any(is_list)) {
                        self.object.text.clear();
                        (self.object_depth, self.list_depth) = (0, Some(self.depth + 1));
                    }
                    self.depth += 1;
                }
                b'}' | b']' if self.depth > 0 && self.depth == self.object_depth => {
                    self.object.push(&text[from..=at], start + from as u64);
                    found.extend(self.end_object());
                }
                b'}' | b']' => {
                    self.list_depth = self.list_depth.filter(|depth| *depth != self.depth);
                    self.depth = self.depth.saturating_sub(1);
                    self.is_finished = self.depth == 0;
                }
                _ => {}
            }
        }
        if self.object_depth > 0 {
            self.object.push(&text[from..], start + from as u64);
        }
    }

    fn end_object(&mut self) -> Option<Found> {
        (self.depth, self.object_depth, self.object_indent) = (self.object_depth - 1, 0, None);
        self.is_finished = self.depth == 0;
        self.object.take()
    }

    pub fn finish(mut self) -> Option<Found> {
        self.object.take().map(broken)
    }
}

fn broken(found: Found) -> Found {
    Found { text: None, ..found }
}
