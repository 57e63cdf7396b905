//! Small scanners for the per-record path, where a regular expression would be too slow.

use crate::time::Span;
use std::borrow::Cow;

/// The value of `bytes` if all are decimal digits, and there are 1 to 18.
pub fn digits(bytes: &[u8]) -> Option<i64> {
    if bytes.is_empty() || bytes.len() > 18 {
        return None;
    }
    bytes.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + i64::from(byte - b'0')))
}

pub fn count_digits(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Nanoseconds of the digits after a decimal point, and how many digits there are.
fn fraction(bytes: &[u8]) -> (i64, usize) {
    let length = count_digits(bytes);
    let kept = length.min(9);
    (digits(&bytes[..kept]).unwrap_or(0) * 10_i64.pow(9 - kept as u32), length)
}

/// Reads `hh:mm:ss[.fraction]`: the time since midnight, and the bytes used.
pub fn time_of_day(bytes: &[u8]) -> Option<(Span, usize)> {
    let [h0, h1, b':', m0, m1, b':', s0, s1, rest @ ..] = bytes else { return None };
    let (hour, minute, second) = (digits(&[*h0, *h1])?, digits(&[*m0, *m1])?, digits(&[*s0, *s1])?);
    let (nanos, used) = match rest {
        [b'.', rest @ ..] => Some(fraction(rest)).map(|(nanos, length)| (nanos, length + 1))?,
        _ => (0, 0),
    };
    (hour < 24 && minute < 60 && second <= 60)
        .then(|| (Span::secs(hour * 3600 + minute * 60 + second) + Span(nanos), 8 + used))
}

/// Reads a Go duration such as `1m2.5s`, of up to a year.
pub fn go_duration(text: &str) -> Option<Span> {
    let mut rest = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let mut total = Span::ZERO;
    loop {
        let (whole, after) = rest.split_at(count_digits(rest));
        let (nanos, after) = match after {
            [b'.', after @ ..] => Some(fraction(after)).map(|(nanos, length)| (nanos, &after[length..]))?,
            _ => (0, after),
        };
        let (unit, after) = after.split_at(after.iter().take_while(|byte| !byte.is_ascii_digit()).count());
        let (whole, seconds) = (digits(whole)?, Span::secs(digits(whole)?) + Span(nanos));
        total += match unit {
            b"s" => seconds,
            b"ms" => Span::millis(whole) + Span(nanos / 1_000),
            b"ns" => Span(whole),
            b"m" => seconds.times(60.0),
            b"h" => seconds.times(3600.0),
            // Code pages mangle the micro sign into anything, and no other unit is outside ASCII.
            [sign @ .., b's'] if sign.iter().all(|byte| !byte.is_ascii() || b"?u".contains(byte)) => {
                Span::micros(whole) + Span(nanos / 1_000_000)
            }
            _ => return None,
        };
        if after.is_empty() {
            return (total < Span::DAY.times(366.0)).then(|| if text.starts_with('-') { -total } else { total });
        }
        rest = after;
    }
}

/// Splits `"quoted" rest` into the still escaped content and the rest.
pub fn quoted(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('"')?;
    let mut from = 0;
    loop {
        let at = from + memchr::memchr2(b'"', b'\\', inner.as_bytes().get(from..)?)?;
        if inner.as_bytes()[at] == b'"' {
            return Some((&inner[..at], &inner[at + 1..]));
        }
        from = at + 2;
    }
}

/// Undoes Go's quoting, which is not JSON's.
pub fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        let escape = if char == '\\' { chars.next() } else { None };
        let mut code = |length| {
            let hex: String = chars.by_ref().take(length).collect();
            u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
        };
        plain.push(match escape {
            None => char,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            Some(other) => other,
        });
    }
    plain.into()
}

/// The `key=value` pairs of a structured line. Values stay escaped, and a bare one ends at a space.
pub fn pairs(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let equals = text.bytes().position(|byte| byte == b'=')?;
        let (key, rest) = (&text[..equals], &text[equals + 1..]);
        let key = &key[key.bytes().rposition(|byte| byte == b' ').map_or(0, |space| space + 1)..];
        let value;
        (value, text) = quoted(rest).unwrap_or_else(|| rest.split_once(' ').unwrap_or((rest, "")));
        Some((key, value))
    })
}

pub fn value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    pairs(text).find(|pair| pair.0 == key).map(|pair| pair.1)
}

/// The text between `open` and the next `close`.
pub fn between<'a>(text: &'a str, open: &str, close: char) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
