//! Where the text of `kubectl describe` for one object starts and ends.

use super::Gathered;

pub fn starts(line: &str) -> bool {
    line.starts_with("Name:  ") || line.starts_with("Name:\t")
}

/// Returns whether the line belongs to the object.
pub(super) fn feed(gathered: &mut Gathered, line: &[u8], start: u64) -> bool {
    let belongs = match line {
        _ if line.starts_with(b"Name:") => gathered.is_empty(),
        [b'A'..=b'Z', ..] => {
            line.iter().find(|byte| !byte.is_ascii_alphabetic() && !b" -".contains(byte)) == Some(&b':')
        }
        _ => line.first().is_none_or(u8::is_ascii_whitespace),
    };
    if belongs {
        gathered.push(line, start);
    }
    belongs
}
