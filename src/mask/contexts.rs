//! What the text before a value says that it is.

use super::Secret;
use super::shapes::is_token_char;
use std::borrow::Cow;

/// What precedes a value, in lower case and separated by `|`. A quote or an escaped quote may stand between.
const LEADS: [(Secret, &str); 5] = [
    (
        Secret::Node,
        "/minions/|kube-node-lease/leases/|/leases/kube-node-lease/|=\"kube-node-lease/|system:node:|nodename=| node=|node deny: ",
    ),
    (Secret::Host, "://|lookup |hostname=|hostname-override=|dial tcp |@tcp(|connect to {"),
    (Secret::User, "system:bootstrap:|/users/| user=|username="),
    (Secret::Id, "audit-id:|audit-id=|auditid="),
    (
        Secret::Token,
        "token=|password=|password: |passwd=|secret=|bearer |basic |apikey=|api_key=|?key=|&key=|access_key=|signature=|sig=|::server:",
    ),
];

/// The same, where the quote is required.
const QUOTED_LEADS: [(Secret, &str); 5] = [
    (Secret::Node, r#" node | nodes |"node":|"node":{"name":|"nodename":"#),
    (Secret::Host, r#"servername: |addr: | host=|"host":|"hostname":"#),
    (Secret::User, r#"user=|user |user:|"user":|"username":|users "#),
    (Secret::Id, r#""auditid":|"audit-id":"#),
    (Secret::Token, r#"token":|password":|secret":|token: "#),
];

const STATIC_PODS: [&str; 4] = ["kube-apiserver-", "kube-controller-manager-", "kube-scheduler-", "etcd-"];
const POD_LEADS: &str = r#"kube-system/pods/|pods/kube-system/|pods "|pods \"|pod="kube-system/|"pod":{"name":""#;

/// No lead, URL or list of a certificate's names is looked for further back, which keeps masking linear.
const REACH: usize = 600;

fn follows(before: &str, leads: &str) -> bool {
    let before = before.as_bytes();
    let ends_with =
        |lead: &[u8]| before.len() >= lead.len() && before[before.len() - lead.len()..].eq_ignore_ascii_case(lead);
    leads.as_bytes().split(|byte| *byte == b'|').any(ends_with)
}

/// What comes after `before`, and the quote that opens it.
pub fn of(before: &str) -> Option<(Secret, Option<char>)> {
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    let before: Cow<str> = match near.as_bytes() {
        [.., b'%', _, _] => percent_encoding::percent_decode_str(near).decode_utf8_lossy(),
        _ => near.into(),
    };
    let last = before.chars().next_back().filter(|last| " \"'/:=({".contains(*last))?;
    let quote = Some(last).filter(|last| matches!(last, '"' | '\''));
    let lead = if quote.is_some() { before[..before.len() - 1].trim_end_matches('\\') } else { &before };
    let mut leads = LEADS.iter().chain(QUOTED_LEADS.iter().filter(|_| quote.is_some()));
    let found = leads.find(|(_, leads)| follows(lead, leads)).map(|(secret, _)| (*secret, quote));
    found.or_else(|| Some((further_back(&before)?, None)))
}

/// Leads with a part that varies.
fn further_back(before: &str) -> Option<Secret> {
    // Also `/csinodes/`, and the like of any extension.
    let in_node_url =
        before.strip_suffix("nodes/").is_some_and(|rest| rest.trim_end_matches(is_token_char).ends_with('/'));
    let selects_node = before.ends_with("metadata.name=") && before.rsplit('/').next()?.contains("nodes?");
    // Those of kube-system are Kubernetes' own controllers.
    let is_account = before.strip_suffix(':').is_some_and(|rest| {
        rest.trim_end_matches(is_token_char).ends_with("system:serviceaccount:") && !rest.ends_with(":kube-system")
    });
    // `certificate is valid for a, b, not c`
    let in_certificate = || {
        let mut words = before.strip_suffix(' ')?.rsplit(' ').skip_while(|word| *word == "not" || word.ends_with(','));
        (words.next()? == "for" && words.next()? == "valid").then_some(Secret::Host)
    };
    (in_node_url || selects_node).then_some(Secret::Node).or(is_account.then_some(Secret::User)).or_else(in_certificate)
}

/// The leads of hosts also stand before plain words.
pub fn may_be_host(before: &str, token: &str, after: &str) -> bool {
    let is_looked_up = after.starts_with(':') || after.starts_with(" on ");
    !matches!(token, "0.0.0.0" | "not" | "unix")
        && !token.ends_with(".sock")
        && !after.starts_with('(')
        && (is_looked_up || !before.ends_with("lookup "))
}

/// The node in the name of a control-plane pod.
pub fn node_of_static_pod<'a>(before: &str, token: &'a str) -> Option<&'a str> {
    STATIC_PODS
        .iter()
        .find_map(|pod| token.strip_prefix(pod))
        .filter(|node| !node.is_empty() && follows(before, POD_LEADS))
}
