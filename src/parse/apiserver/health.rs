//! Health checks, as the log reports them and as `/readyz?verbose` answers.

use crate::model::{Fact, Interner};
use crate::parse::cause;
use itertools::Itertools;

/// `etcd` of `[-]etcd failed: reason withheld`, with the reason in parentheses where it says anything.
pub fn failing(line: &str) -> Option<String> {
    const MOST_BYTES: usize = 120;
    let (name, reason) = line.trim_ascii_start().strip_prefix("[-]")?.split_once(" failed")?;
    let reason = reason.trim_start_matches([':', ' ']).trim_ascii_end();
    let is_telling = !["", "reason withheld", "not finished"].contains(&reason);
    // Readiness is withdrawn on purpose at a shutdown.
    (!name.contains(' ') && name != "shutdown")
        .then(|| if is_telling { format!("{name} ({})", cause::abridged(reason, MOST_BYTES)) } else { name.into() })
}

/// `a,b check failed: readyz` with a line for each, or up to 1.16 `healthz check a failed: reason`.
pub fn fact(message: &str, names: &mut Interner) -> Option<Fact> {
    let old = message.strip_prefix("healthz check ").filter(|rest| rest.contains(" failed: "));
    let checks = match (message.split_once("[-]"), old) {
        (Some((_, listed)), _) => {
            let lines = listed.split("[-]").filter_map(|check| check.lines().next()?.split(" [+]").next());
            lines.filter_map(|line| failing(&format!("[-]{line}"))).join("\n")
        }
        (None, Some(line)) => failing(&format!("[-]{}", line.lines().next()?))?,
        (None, None) => {
            message.split_once(" check failed: ")?.0.split(',').filter(|name| *name != "shutdown").join("\n")
        }
    };
    (!checks.is_empty()).then(|| Fact::Unhealthy(names.intern(&checks)))
}
