//! The bars that exports list, sorted into their sections.

use crate::analysis::bars::{Bar, Exported, Section};
use crate::analysis::{Analysis, Figure};
use itertools::Itertools;
use std::cmp::Reverse;

/// Sections in the order of the tree, and the bars of each in order of start.
pub fn of(analysis: &Analysis) -> Vec<(&'static Section, Vec<(&Bar, Exported)>)> {
    let mut sections: Vec<(&Section, Vec<(&Bar, Exported)>)> = Vec::new();
    for bar in analysis.bars.iter() {
        let Some(exported) = bar.subject.exported(analysis, bar) else { continue };
        match sections.iter_mut().find(|(section, _)| *section == exported.section) {
            Some((_, bars)) => bars.push((bar, exported)),
            None => sections.push((exported.section, vec![(bar, exported)])),
        }
    }
    for (_, bars) in &mut sections {
        bars.sort_by_key(|(bar, _)| bar.start);
    }
    sections
}

/// The longest of the listed bars, longest first. What unfolds from a bar of another section, as a pod does, is left out.
pub fn longest(analysis: &Analysis, most: usize) -> Vec<(&'static Section, &Bar)> {
    let section = |bar: &Bar| bar.subject.exported(analysis, bar).map(|exported| exported.section);
    let length = |bar: &Bar| match bar.figure {
        Figure::Measured(length) | Figure::Inferred(length) | Figure::AtLeast(length) => length,
        Figure::NoEnd | Figure::OneSign => bar.known_end() - bar.start,
    };
    let longest_first = analysis.bars.iter().sorted_by_key(|bar| Reverse(length(bar)));
    longest_first
        .filter_map(|bar| Some((section(bar)?, bar)))
        .filter(|(own, bar)| bar.parent.and_then(|id| section(&analysis.bars[id])).is_none_or(|outer| outer == *own))
        .take(most)
        .collect()
}
