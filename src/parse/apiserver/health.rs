//! Health checks, as the log reports them and as `/readyz?verbose` answers.

use crate::model::{Fact, Interner};
use itertools::Itertools;

/// The name of the check in `[-]etcd failed: reason withheld`.
pub fn failing(line: &str) -> Option<&str> {
    Some(line.trim_ascii_start().strip_prefix("[-]")?.split_once(" failed")?.0).filter(|name| !name.contains(' '))
}

/// `a,b check failed: readyz` with a line for each, or up to 1.16 `healthz check a failed: reason`.
pub fn fact(message: &str, names: &mut Interner) -> Option<Fact> {
    let listed = message.match_indices("[-]").filter_map(|(at, _)| failing(&message[at..]));
    let mut checks: Vec<&str> = listed.collect();
    if checks.is_empty() {
        let old = message.strip_prefix("healthz check ").and_then(|rest| rest.split_once(" failed: "));
        checks.extend(old.or_else(|| message.split_once(" check failed: "))?.0.split(','));
    }
    // Readiness is withdrawn on purpose at a shutdown.
    let checks = checks.into_iter().filter(|check| *check != "shutdown").join(",");
    (!checks.is_empty()).then(|| Fact::Unhealthy(names.intern(&checks)))
}
