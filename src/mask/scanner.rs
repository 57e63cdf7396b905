//! Walks a text token by token and replaces what `contexts`, `shapes` or an earlier sighting gives away.

use super::shapes::{self, is_token_char};
use super::{Masker, REMOVED, Secret, contexts};

/// A learned name is looked for in up to this many parts of a token at a time.
const LONGEST_NAME: usize = 12;

/// How much to consume, and what to write instead.
type Replacement = (usize, String);

impl Masker {
    pub fn text(&mut self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let (mut at, mut follows_word) = (0, false);
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let follows_credentials = masked.strip_suffix('@').is_some_and(|masked| masked.ends_with(REMOVED));
            let context = if follows_credentials { Some((Secret::Host, None)) } else { contexts::of(before) };
            let found = (self.value(context, rest))
                .or_else(|| {
                    let address = &rest[..shapes::ipv6(rest).filter(|_| !follows_word)?];
                    Some((address.len(), self.stand_in(Secret::Address, address)))
                })
                .or_else(|| self.token(context.map(|(secret, _)| secret), before, rest));
            follows_word = found.is_some();
            let (length, replacement) = found.unwrap_or_else(|| {
                let length = shapes::escape(rest).unwrap_or(first.len_utf8());
                (length, rest[..length].into())
            });
            masked.push_str(&replacement);
            at += length;
        }
        masked
    }

    /// A value that may hold any character, and so ends only at its quote or at a separator.
    fn value(&mut self, context: Option<(Secret, Option<char>)>, rest: &str) -> Option<Replacement> {
        let until = |is_end: &dyn Fn(char) -> bool| &rest[..rest.find(is_end).unwrap_or(rest.len())];
        let (secret, value) = match context.filter(|_| !rest.starts_with(char::is_whitespace))? {
            (Secret::User, _) if rest.starts_with("system:") => return None,
            (secret @ (Secret::User | Secret::Id | Secret::Token), Some(quote)) => {
                (secret, until(&|char| char == quote || char == '\n').trim_end_matches('\\'))
            }
            (secret @ (Secret::Id | Secret::Token), None) => {
                (secret, until(&|char| char.is_whitespace() || "\"'\\,&)]".contains(char)))
            }
            (Secret::Host, _) => (Secret::Token, shapes::credentials(rest)?),
            _ => return None,
        };
        // As in “invalid bearer token”.
        (!matches!(value, "" | "token" | "auth")).then(|| (value.len(), self.stand_in(secret, value)))
    }

    /// `None` for a character between tokens.
    fn token(&mut self, context: Option<Secret>, before: &str, rest: &str) -> Option<Replacement> {
        let whole = Some(&rest[..rest.find(|char| !is_token_char(char)).unwrap_or(rest.len())])
            .filter(|whole| !whole.is_empty())?;
        let token = Some(whole.trim_end_matches('.')).filter(|token| !token.is_empty()).unwrap_or(whole);
        let after = &rest[token.len()..];
        let (is_kept, stays) = (self.kept.contains(token), Some((token.len(), token.into())));
        let named = context.filter(|secret| match secret {
            Secret::Host => !is_kept && contexts::may_be_host(before, token, after),
            Secret::User => !rest.starts_with("system:"),
            _ => *secret == Secret::Node,
        });
        let (secret, value) = match (shapes::of(token).filter(|_| !is_kept), named) {
            (Some(secret), _) => (secret, token),
            _ if shapes::is_service_host(token) => return stays,
            (_, Some(secret)) => (secret, token),
            _ if is_kept => return stays,
            _ if shapes::is_key(token) => (Secret::Token, token),
            _ if shapes::email(rest, token).is_some() => (Secret::User, shapes::email(rest, token)?),
            _ if self.is_host(token, after) => (Secret::Host, token),
            _ => {
                if let Some(node) = contexts::node_of_static_pod(before, token) {
                    self.stand_in(Secret::Node, node);
                }
                return Some((token.len(), self.parts(token)));
            }
        };
        Some((value.len(), self.stand_in(secret, value)))
    }

    /// A resource, written `things.group.example.com`, has the shape of a host too.
    fn is_host(&self, token: &str, after: &str) -> bool {
        let is_resource = || token.split_once('.').is_some_and(|(_, group)| self.kept.contains(group));
        shapes::is_host(token, after) && !token.starts_with("kube-apiserver-") && !is_resource()
    }

    /// Replaces runs of a token's parts, as the node in `kube-apiserver-cp1.17c3`.
    fn parts(&mut self, token: &str) -> String {
        let ends: Vec<usize> = token.match_indices(['.', '-', '_']).map(|(at, _)| at).chain([token.len()]).collect();
        let mut masked = String::new();
        let (mut start, mut part) = (0, 0);
        while part < ends.len() {
            let secret_of = |last: usize| {
                let text = &token[start..ends[last]];
                let ends_pod_name = token.starts_with("kube-")
                    && start > "kube-".len()
                    && token[..start].ends_with('-')
                    && !token[ends[last]..].starts_with('-');
                let may_be_word = || shapes::is_common_word(text) || (self.spares_words && shapes::is_word(text));
                let learned = self.stand_ins.get(text).filter(|_| ends_pod_name || !may_be_word());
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
