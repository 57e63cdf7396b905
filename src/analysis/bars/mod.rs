//! Everything that lasts a while, as one tree. Charts, tables and exports walk it, and know no list of kinds.
//!
//! A kind of bar is a file here: a function that adds its bars, and a [`Subject`] that words one when asked.

mod bar;
mod boots;
mod components;
mod etcd;
mod holes;
mod nodes;
mod outages;
mod phases;
mod pods;
mod stalls;
mod steps;
mod subject;

pub use bar::{Bar, End, Hue, InComparison, Lane, Outcome, Placement, Segment, Texture};
pub use pods::hue as hue_of_stage;
pub use subject::{Caption, Exported, Listing, Section, Subject};

use super::components::Component;
use super::target::Ordinals;
use super::{Run, Target};
use crate::time::Time;
use foldhash::HashMap;

/// A bar's place in [`Bars`]. Unlike its key and its target, it changes with the rules.
pub type BarId = usize;

/// Flat, with each bar followed by its descendants.
pub struct Bars {
    bars: Vec<Bar>,
    by_target: HashMap<Target, BarId>,
    ordinals: Ordinals,
    /// The bars that have a focus.
    focused: Vec<BarId>,
    /// From the first record or bar to the last.
    pub extent: (Time, Time),
}

impl Bars {
    pub(super) fn new(run: &Run, components: &[Component]) -> Bars {
        let mut bars = Bars {
            bars: Vec::new(),
            by_target: HashMap::default(),
            ordinals: Ordinals::default(),
            focused: Vec::new(),
            extent: (run.log.start, run.log.end),
        };
        boots::add(&mut bars, run);
        nodes::add(&mut bars, run);
        steps::add(&mut bars, run);
        components::add(&mut bars, run, components);
        stalls::add(&mut bars, run);
        outages::add(&mut bars, run);
        holes::add(&mut bars, &run.log);
        etcd::add(&mut bars, &run.log);
        bars
    }

    /// `parent` must be the bar that was added last, or one of its ancestors. A target that is taken gets an ordinal.
    pub(crate) fn add(&mut self, parent: Option<BarId>, mut bar: Bar) -> BarId {
        let id = self.bars.len();
        bar.parent = parent;
        if let Some(target) = &mut bar.target {
            let numbered = self.ordinals.number(*target);
            if self.by_target.contains_key(target) {
                *target = numbered;
            }
            self.by_target.insert(*target, id);
        }
        if bar.focus.is_some() {
            self.focused.push(id);
        }
        self.extent = (self.extent.0.min(bar.start), self.extent.1.max(bar.known_end()));
        self.bars.push(bar);
        let mut ancestor = parent;
        while let Some(above) = ancestor {
            self.bars[above].descendants += 1;
            debug_assert_eq!(above + self.bars[above].descendants, id, "bars are added in pre-order");
            ancestor = self.bars[above].parent;
        }
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = &Bar> {
        self.bars.iter()
    }

    /// The roots for `None`.
    pub fn children(&self, parent: Option<BarId>) -> impl Iterator<Item = BarId> {
        let (first, end) = parent.map_or((0, self.bars.len()), |id| (id + 1, id + 1 + self[id].descendants));
        let within = move |id: BarId| (id < end).then_some(id);
        std::iter::successors(within(first), move |id| within(id + 1 + self[*id].descendants))
    }

    pub fn descendants(&self, id: BarId) -> &[Bar] {
        &self.bars[id + 1..][..self[id].descendants]
    }

    /// From its parent up to its root.
    pub fn ancestors(&self, id: BarId) -> impl Iterator<Item = BarId> {
        std::iter::successors(self[id].parent, |id| self[*id].parent)
    }

    pub fn with_focus(&self) -> impl Iterator<Item = &Bar> {
        self.focused.iter().map(|id| &self[*id])
    }

    /// The bar that a target points at, even if that was stored when the log was read a little differently.
    pub fn find(&self, target: Target) -> Option<BarId> {
        self.by_target.get(&target).copied().or_else(|| {
            let of_kind = self.iter().filter_map(|bar| bar.target).filter(|other| other.kind == target.kind);
            self.by_target.get(&target.closest(of_kind, |other| *other)?).copied()
        })
    }
}

impl std::ops::Index<BarId> for Bars {
    type Output = Bar;
    fn index(&self, id: BarId) -> &Bar {
        &self.bars[id]
    }
}

impl std::ops::IndexMut<BarId> for Bars {
    fn index_mut(&mut self, id: BarId) -> &mut Bar {
        &mut self.bars[id]
    }
}
