//! Small helpers for the sentences that the product writes.

use itertools::Itertools;
use thousands::Separable;

/// `1,234,567`.
pub fn number(value: usize) -> String {
    value.separate_with_commas()
}

/// `1 request`, `2 requests`.
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// `once`, `twice`, `3 times`.
pub fn times(value: usize) -> String {
    match value {
        1 => "once".into(),
        2 => "twice".into(),
        _ => count(value, "time"),
    }
}

/// `a, b and c`, or `a, b, c and 4 more` past `most` items. A single one more is named, which is as short.
pub fn list<T: AsRef<str>>(items: &[T], most: usize) -> String {
    let most = most + usize::from(items.len() == most + 1);
    let mut shown: Vec<&str> = items.iter().take(most).map(AsRef::as_ref).collect();
    let more = format!("{} more", number(items.len() - shown.len()));
    if items.len() > most {
        shown.push(&more);
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

pub fn percent(fraction: f64) -> String {
    match fraction * 100.0 {
        share if share > 0.0 && share < 0.05 => "<0.1%".into(),
        share if share < 9.95 => format!("{share:.1}%"),
        share => format!("{share:.0}%"),
    }
}

pub fn bytes(size: u64) -> String {
    match size {
        0..0x400 => format!("{size} bytes"),
        0x400..0x10_0000 => format!("{} KiB", size >> 10),
        0x10_0000..0x4000_0000 => format!("{} MiB", size >> 20),
        _ => format!("{:.1} GiB", size as f64 / f64::from(1 << 30)),
    }
}

/// At most `most` bytes of `text`, cut between characters.
pub fn cut(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

/// At most `most` characters, with an ellipsis where some were dropped.
pub fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.into(),
    }
}

/// Control characters are invalid in XML, and would drive a terminal or turn the text around them backwards.
pub fn is_control(char: char) -> bool {
    let sets_direction =
        matches!(char, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    char.is_control() || sets_direction || matches!(char, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// Log text for a one-line place.
pub fn one_line(text: &str) -> String {
    text.replace(is_control, " ")
}

/// The distinct items, most frequent first, each with its count.
pub fn tally<T: Ord + Copy>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let counted = items.into_iter().sorted().dedup_with_count().map(|(count, item)| (item, count));
    counted.sorted_by_key(|(_, count)| std::cmp::Reverse(*count)).collect()
}
