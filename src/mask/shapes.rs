//! Sensitive values that their own shape gives away.

use super::Secret;
use std::net::Ipv6Addr;

const PRIVATE_DOMAINS: [&str; 7] = [".internal", ".local", ".localdomain", ".lan", ".corp", ".home", ".amazonaws.com"];
const PUBLIC_DOMAINS: [&str; 3] = [".com", ".net", ".org"];
/// The log's own vocabulary. A node or user of such a name is replaced only where it cannot be the plain word.
const COMMON_WORDS: &str = "api apiserver cache cluster control controller default etcd host kube kubernetes local master \
    node server service status storage system version webhook";

pub fn is_token_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '.' | '-' | '_')
}

pub fn is_common_word(word: &str) -> bool {
    word.len() < 3 && !word.contains(|c: char| c.is_ascii_digit())
        || word.bytes().all(|byte| byte.is_ascii_digit())
        || COMMON_WORDS.split(' ').any(|common| common == word)
}

pub fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The length of the escape that `text` starts with, which is no part of the word after it.
pub fn escape(text: &str) -> Option<usize> {
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    match text.as_bytes() {
        [b'\\', b'n' | b't', ..] => Some(2),
        [b'%', rest @ ..] => is_hex(rest.get(..2)?).then_some(3),
        [b'\\', b'u', rest @ ..] => is_hex(rest.get(..4)?).then_some(6),
        _ => None,
    }
}

/// The `user:password` at the start of a URL's authority. A password may hold a slash, but is not a port.
pub fn credentials(rest: &str) -> Option<&str> {
    let url = crate::words::cut(rest, 300).split(|char: char| char.is_whitespace() || "\",".contains(char)).next()?;
    let (credentials, _) = url.split_once('@')?;
    let has_password =
        |authority: &str| authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    credentials.split_once('/').is_none_or(|(authority, _)| has_password(authority)).then_some(credentials)
}

/// The e-mail address that `rest` starts with. Go module paths such as `v3@v3.6.4` are none.
pub fn email<'a>(rest: &'a str, local: &str) -> Option<&'a str> {
    let after = rest[local.len()..].strip_prefix('@')?;
    let domain = after[..after.find(|char| !is_token_char(char)).unwrap_or(after.len())].trim_end_matches('.');
    let is_domain = domain.rsplit('.').next().is_some_and(|last| last.len() > 1 && is_word(last));
    is_domain.then(|| &rest[..local.len() + 1 + domain.len()])
}

pub fn is_service_host(token: &str) -> bool {
    token == "localhost" || token.ends_with(".svc") || token.contains(".svc.")
}

/// A dotted name in a private domain, or in front of a port. In a public domain, one in front of a path is an API
/// group, a label or a Go package.
pub fn is_host(token: &str, after: &str) -> bool {
    let has_port = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let top_level = token
        .rsplit_once('.')
        .map(|parts| parts.1)
        .filter(|label| *label != "go" && label.len() > 1 && label.bytes().all(|byte| byte.is_ascii_lowercase()));
    let is_in = |domains: &[&str]| domains.iter().any(|domain| token.ends_with(domain));
    let is_public = is_in(&PUBLIC_DOMAINS) && token.split('.').count() > 2 && !after.starts_with('/');
    top_level.is_some() && (has_port || is_public || is_in(&PRIVATE_DOMAINS))
}

/// A JSON web token, or a long run of mixed letters and digits.
pub fn is_key(word: &str) -> bool {
    let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
    let is_mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && !word.contains('.');
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    match word.len() {
        ..16 => false,
        _ if word.starts_with("eyJ") => true,
        32.. if is_plain => has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic),
        20.. => is_mixed && (is_plain || has(u8::is_ascii_lowercase)),
        _ => false,
    }
}

/// Whether `text` is these many parts of these lengths, all of one class of character.
fn has_parts(text: &str, separator: char, lengths: &[usize], class: fn(&u8) -> bool) -> bool {
    text.split(separator)
        .map(|part| part.as_bytes().iter().all(class).then_some(part.len()))
        .eq(lengths.iter().map(|length| Some(*length)))
}

/// What a run of a token's parts is by its shape alone.
pub fn of(text: &str) -> Option<Secret> {
    let is_address = |text: &str| text.parse::<std::net::Ipv4Addr>().is_ok_and(|ip| !ip.is_unspecified());
    match text.len() {
        36 if has_parts(text, '-', &[8, 4, 4, 4, 12], u8::is_ascii_hexdigit) => Some(Secret::Id),
        23 if has_parts(text, '.', &[6, 16], |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) => {
            Some(Secret::Token)
        }
        7..=15 if is_address(text) => Some(Secret::Address),
        10..=18 if text.strip_prefix("ip-").is_some_and(|rest| is_address(&rest.replace('-', "."))) => {
            Some(Secret::Node)
        }
        20.. if !text.contains(['.', '-', '_']) && is_key(text) => Some(Secret::Token),
        _ => None,
    }
}

/// The length of the IPv6 address that `text` starts with.
pub fn ipv6(text: &str) -> Option<usize> {
    let run = text.bytes().take(46).take_while(|byte| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.')).count();
    let candidate = Some(text[..run].trim_end_matches('.')).filter(|candidate| candidate.contains(':'))?;
    let is_address = |text: &&str| text.parse::<Ipv6Addr>().is_ok_and(|ip| !ip.is_unspecified());
    let address = [candidate, candidate.strip_suffix(':').unwrap_or("")].into_iter().find(is_address)?;
    (!text[address.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(address.len())
}
