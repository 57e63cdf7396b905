//! Walks a text token by token and replaces what `shapes` or an earlier sighting gives away.

use super::shapes::{self, is_token_char};
use super::{Masker, Secret};

/// A learned name is looked for in up to this many parts of a token at a time.
const LONGEST_NAME: usize = 12;

impl Masker {
    pub fn text(&mut self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            at += match self.replace(before, rest, first) {
                Some((length, replacement)) => {
                    masked.push_str(&replacement);
                    length
                }
                None => {
                    // An escape such as `\n` is not part of the word after it.
                    let length = if rest.starts_with("\\n") || rest.starts_with("\\t") { 2 } else { first.len_utf8() };
                    masked.push_str(&rest[..length]);
                    length
                }
            };
        }
        masked
    }

    /// How much of `rest` to consume, and what to write instead. `None` for a character between tokens.
    fn replace(&mut self, before: &str, rest: &str, first: char) -> Option<(usize, String)> {
        let follows_word = before.ends_with(is_token_char);
        if let Some(length) =
            (!follows_word && (first == ':' || first.is_ascii_hexdigit())).then(|| shapes::ipv6(rest)).flatten()
        {
            return Some((length, self.stand_in(Secret::Address, &rest[..length])));
        }
        if !is_token_char(first) {
            return None;
        }
        let whole = &rest[..rest.find(|char| !is_token_char(char)).unwrap_or(rest.len())];
        let token = Some(whole.trim_end_matches('.')).filter(|token| !token.is_empty()).unwrap_or(whole);
        let after = &rest[token.len()..];
        let follows_credentials = before.ends_with('@')
            && before.rsplit('/').next().and_then(credentials).is_some()
            && before.trim_end_matches(|char| char != '/').ends_with("://");
        let context = if follows_credentials { Some((Secret::Host, false)) } else { shapes::context(before) };
        let until = |is_end: fn(char) -> bool| &rest[..rest.find(is_end).unwrap_or(rest.len())];
        let unquoted = || until(|char| char.is_whitespace() || "\"'\\,&)".contains(char));
        let (secret, value) = match context {
            Some((Secret::User, true)) if rest.starts_with("system:") => return Some((token.len(), token.into())),
            Some((secret @ (Secret::User | Secret::Id | Secret::Token), true)) => {
                (secret, until(|char| "\"'\\\n".contains(char)))
            }
            Some((secret @ (Secret::Id | Secret::Token), false)) => (secret, unquoted()),
            Some((Secret::Host, _)) if credentials(rest).is_some() => {
                return credentials(rest).map(|length| (length, self.stand_in(Secret::Token, "")));
            }
            _ if shapes::of(token).is_some() && !self.kept.contains(token) => (shapes::of(token)?, token),
            Some((secret, _)) if !shapes::is_service_host(token) && token != "0.0.0.0" && token != "leases" => {
                (secret, token)
            }
            _ if self.kept.contains(token) || shapes::is_service_host(token) => {
                return Some((token.len(), token.into()));
            }
            _ if shapes::is_key(token) => (Secret::Token, token),
            _ if email(rest, token).is_some() => (Secret::User, email(rest, token)?),
            _ if shapes::is_host(token, after) && !token.starts_with("kube-apiserver-") => (Secret::Host, token),
            _ => {
                if let Some(node) = shapes::node_of_static_pod(before, token) {
                    self.stand_in(Secret::Node, node);
                }
                return Some((token.len(), self.parts(token)));
            }
        };
        Some((value.len(), self.stand_in(secret, value)))
    }

    /// Replaces runs of a token's parts, as the node in `kube-apiserver-cp1.17c3`.
    fn parts(&mut self, token: &str) -> String {
        let ends: Vec<usize> = token.match_indices(['.', '-', '_']).map(|(at, _)| at).chain([token.len()]).collect();
        let mut masked = String::new();
        let (mut start, mut part) = (0, 0);
        while part < ends.len() {
            let secret_of = |last: usize| {
                let text = &token[start..ends[last]];
                let is_suffix = token[..start].ends_with('-')
                    && !token[ends[last]..].starts_with('-')
                    && token.starts_with("kube-");
                let learned = self
                    .stand_ins
                    .get(text)
                    .filter(|_| !shapes::is_common_word(text) || (is_suffix && start > "kube-".len()));
                learned.map(|stand_in| stand_in.0).or_else(|| shapes::of(text)).map(|secret| (last, secret))
            };
            let found = (part..ends.len().min(part + LONGEST_NAME)).rev().find_map(secret_of);
            part = found.map_or(part, |(last, _)| last);
            let text = &token[start..ends[part]];
            match found {
                Some((_, secret)) => masked.push_str(&self.stand_in(secret, text)),
                None => masked.push_str(text),
            }
            masked.extend(token[ends[part]..].chars().next());
            (start, part) = (ends[part] + 1, part + 1);
        }
        masked
    }
}

/// The length of `user:password` at the start of a URL's authority.
fn credentials(rest: &str) -> Option<usize> {
    rest.find(|char: char| char.is_whitespace() || "/@\"".contains(char)).filter(|at| rest[*at..].starts_with('@'))
}

/// The e-mail address that `rest` starts with. Go module paths such as `v3@v3.6.4` are none.
fn email<'a>(rest: &'a str, local: &str) -> Option<&'a str> {
    let after = rest[local.len()..].strip_prefix('@')?;
    let domain = after[..after.find(|char| !is_token_char(char)).unwrap_or(after.len())].trim_end_matches('.');
    let is_domain = domain
        .rsplit('.')
        .next()
        .is_some_and(|last| last.len() > 1 && last.bytes().all(|byte| byte.is_ascii_alphabetic()));
    is_domain.then(|| &rest[..local.len() + 1 + domain.len()])
}
