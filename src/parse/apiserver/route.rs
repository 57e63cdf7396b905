//! What a request's URL says about its target.

use crate::read::scan;

#[derive(Debug, Default, PartialEq)]
pub struct Route<'a> {
    /// For a path outside the resource APIs, its first part, such as `/readyz`.
    pub resource: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub is_stream: bool,
}

impl<'a> Route<'a> {
    pub fn of(url: &'a str) -> Route<'a> {
        let (path, query) = scan::split_before(url, b'?');
        let mut parts = [""; 9];
        let (mut count, mut from) = (0, 1);
        while count < parts.len() && from <= path.len() {
            parts[count] = scan::split_before(path.get(from..).unwrap_or_default(), b'/').0;
            (count, from) = (count + 1, from + parts[count].len() + 1);
        }
        let (is_watch, target) = match &parts[..count] {
            ["api", _, "watch", target @ ..] | ["apis", _, _, "watch", target @ ..] => (true, target),
            ["api", _, target @ ..] | ["apis", _, _, target @ ..] => (false, target),
            _ => (false, &[][..]),
        };
        let (namespace, target) = match target {
            ["namespaces", _, "status" | "finalize"] => ("", target),
            ["namespaces", namespace, target @ ..] if !target.is_empty() => (*namespace, target),
            _ => ("", target),
        };
        let part = |index: usize| target.get(index).copied().unwrap_or_default();
        // The apiserver takes any value for true, but for these two.
        let is_true = |value: &str| value != "0" && !value.eq_ignore_ascii_case("false");
        let asks_to_watch = scan::has(query, "watch=")
            && query.split(['?', '&']).any(|pair| pair.strip_prefix("watch=").is_some_and(is_true));
        Route {
            resource: if target.is_empty() { path.get(..parts[0].len() + 1).unwrap_or_default() } else { part(0) },
            namespace,
            name: part(1),
            is_stream: is_watch
                || asks_to_watch
                || matches!(part(2), "log" | "exec" | "attach" | "portforward" | "proxy"),
        }
    }

    pub fn is_collection(&self) -> bool {
        self.name.is_empty() && !self.resource.is_empty() && !self.resource.starts_with('/')
    }

    /// Node heartbeats and the apiserver's identity are leases too, but elect nobody.
    pub fn is_election_lock(&self, user_agent: &str) -> bool {
        match self.resource {
            "leases" => self.namespace != "kube-node-lease" && !user_agent.starts_with("kube-apiserver/"),
            "endpoints" | "configmaps" => user_agent.ends_with("/leader-election"),
            _ => false,
        }
    }
}
