//! At most ten plain lines, for a chat.

use super::{outline, sections};
use crate::view::AlignedRuns;
use crate::words;
use itertools::Itertools;

const MOST_FINDINGS: usize = 6;
const LONGEST_BARS: usize = 5;
const LABEL_CHARS: usize = 48;

pub fn lines(aligned: &AlignedRuns) -> String {
    let findings = aligned.findings();
    let mut lines = vec![match aligned.comparison {
        Some(_) => aligned.title(),
        None => format!("{} · {}", aligned.title(), outline::facts(aligned, aligned.main)),
    }];
    lines.extend(findings.iter().take(MOST_FINDINGS).map(|finding| format!("- {}", finding.text)));
    if findings.len() > MOST_FINDINGS {
        lines.push(format!("- And {}.", words::count(findings.len() - MOST_FINDINGS, "more finding")));
    }
    let longest = sections::longest(&aligned.analyses[aligned.main], LONGEST_BARS);
    if aligned.comparison.is_none() && !longest.is_empty() {
        let mut bars =
            longest.iter().map(|(_, bar)| format!("{} {}", words::shorten(&bar.label, LABEL_CHARS), bar.figure));
        lines.push(format!("Longest: {}", bars.join(", ")));
    }
    lines.extend(findings.first().filter(|first| !first.next.is_empty()).map(|first| first.next.clone()));
    lines.iter().map(|line| words::one_line(line) + "\n").collect()
}
