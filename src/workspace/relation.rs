//! Whether files that are dropped on a loaded run belong to it.

use crate::analysis::Run;
use crate::time::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    SameRun,
    AnotherRun,
    Unclear,
}

/// How many separate runs were read as one: each creates its cluster. Peers may race to, but only within moments.
pub fn runs_in(run: &Run) -> usize {
    let creations: Vec<_> = run.starts().filter(|boot| boot.new_cluster).collect();
    creations.chunk_by(|a, b| b.start - a.start < Span::secs(60)).count()
}

pub fn of(loaded: &Run, dropped: &Run) -> Relation {
    let creation = |run: &Run| run.starts().find(|boot| boot.new_cluster).map(|boot| boot.start);
    let gap = loaded.log.start.max(dropped.log.start) - loaded.log.end.min(dropped.log.end);
    let later_creates_cluster = creation(if dropped.log.start > loaded.log.start { dropped } else { loaded }).is_some();
    match creation(loaded).zip(creation(dropped)) {
        // A cluster is created only once.
        Some((a, b)) if a != b => Relation::AnotherRun,
        // The same log again: to compare with itself, or a fuller copy?
        Some(_) => Relation::Unclear,
        None if loaded.log.summary.year_known != dropped.log.summary.year_known => Relation::Unclear,
        None if gap > Span::secs(60) && later_creates_cluster => Relation::AnotherRun,
        None if gap <= Span::secs(60) && loaded.log.start != dropped.log.start => Relation::SameRun,
        None => Relation::Unclear,
    }
}
