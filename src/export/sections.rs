//! The bars that exports list, sorted into their sections.

use crate::analysis::Analysis;
use crate::analysis::bars::{Bar, Exported, Section};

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
