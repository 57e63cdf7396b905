//! What gives a sensitive value away: the text before it, or its own shape.

use super::Secret;
use std::net::Ipv6Addr;

/// What precedes a value, in lower case. A quote or an escaped quote may stand between.
const CONTEXTS: &[(Secret, &[&str])] = &[
    (
        Secret::Node,
        &[
            "/nodes/",
            "/csinodes/",
            "/minions/",
            "kube-node-lease/leases/",
            "kube-node-lease/",
            "system:node:",
            "nodename%3d",
            "nodename=",
        ],
    ),
    (Secret::Host, &["://", "lookup ", "hostname=", "hostname-override="]),
    (Secret::User, &["system:bootstrap:", "/users/"]),
    (Secret::Id, &["audit-id:", "audit-id=", "auditid="]),
    (
        Secret::Token,
        &[
            "token=",
            "password=",
            "passwd=",
            "secret=",
            "bearer ",
            "basic ",
            "apikey=",
            "api_key=",
            "access_key=",
            "signature=",
            "sig=",
        ],
    ),
];

/// The same, where the quote is required.
const QUOTED_CONTEXTS: &[(Secret, &[&str])] = &[
    (Secret::Node, &[" node=", " node ", " nodes ", "\"node\":", "\"nodename\":"]),
    (Secret::Host, &["servername: ", " host=", "\"host\":", "\"hostname\":"]),
    (Secret::User, &["user=", "user ", "user:", "username=", "\"user\":", "\"username\":", "users "]),
    (Secret::Id, &["\"auditid\":", "\"audit-id\":"]),
    (Secret::Token, &["token\":", "password\":", "secret\":", "token: ", "password: "]),
];

const PRIVATE_DOMAINS: [&str; 7] = [".internal", ".local", ".localdomain", ".lan", ".corp", ".home", ".amazonaws.com"];
const STATIC_PODS: [&str; 4] = ["kube-apiserver-", "kube-controller-manager-", "kube-scheduler-", "etcd-"];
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

/// What the text before a token says it is, and whether it is in quotes.
pub fn context(before: &str) -> Option<(Secret, bool)> {
    let unquoted = before.strip_suffix(['"', '\'']).map(|rest| rest.trim_end_matches('\\'));
    let lead = unquoted.unwrap_or(before).as_bytes();
    let precedes = |phrase: &&str| {
        lead.len() >= phrase.len() && lead[lead.len() - phrase.len()..].eq_ignore_ascii_case(phrase.as_bytes())
    };
    let quoted_only = if unquoted.is_some() { QUOTED_CONTEXTS } else { &[] };
    let found = CONTEXTS.iter().chain(quoted_only).find(|(_, phrases)| phrases.iter().any(precedes)).map(|row| row.0);
    // `system:serviceaccount:<namespace>:<name>`. Those of kube-system are Kubernetes' own controllers.
    let account = || {
        before.strip_suffix(':').filter(|rest| {
            rest.trim_end_matches(is_token_char).ends_with("system:serviceaccount:") && !rest.ends_with(":kube-system")
        })
    };
    found.map(|secret| (secret, unquoted.is_some())).or_else(|| account().map(|_| (Secret::User, false)))
}

/// The node in the name of a control-plane pod.
pub fn node_of_static_pod<'a>(before: &str, token: &'a str) -> Option<&'a str> {
    let is_pod = ["kube-system/pods/", "pods/kube-system/", "pods \"", "pods \\\"", "pod=\"kube-system/"]
        .iter()
        .any(|lead| before.ends_with(lead));
    STATIC_PODS.iter().find_map(|pod| token.strip_prefix(pod)).filter(|node| is_pod && !node.is_empty())
}

pub fn is_service_host(token: &str) -> bool {
    token == "localhost" || token.ends_with(".svc") || token.contains(".svc.")
}

/// A dotted name in a private domain, or in front of a port.
pub fn is_host(token: &str, after: &str) -> bool {
    let has_port = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let top_level = token
        .rsplit_once('.')
        .map(|parts| parts.1)
        .filter(|label| *label != "go" && label.len() > 1 && label.bytes().all(|byte| byte.is_ascii_lowercase()));
    top_level.is_some() && (has_port || PRIVATE_DOMAINS.iter().any(|domain| token.ends_with(domain)))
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
    let candidate = text[..run].trim_end_matches('.');
    let is_address = |text: &&str| text.parse::<Ipv6Addr>().is_ok_and(|ip| !ip.is_unspecified());
    let address = [candidate, candidate.strip_suffix(':').unwrap_or("")].into_iter().find(is_address)?;
    (!text[address.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(address.len())
}
