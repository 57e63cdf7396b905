//! Stable sorts that share one copy of the algorithm. The standard ones are compiled anew for every call, which would
//! be a tenth of the page's download.

use std::cmp::Ordering;

pub trait Sort<T> {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_on<K: PartialOrd>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_with(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(Ordering::Equal));
    }

    /// Linear where items are only a few places out of order, as the records of one log are.
    fn sort_nearly_sorted<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Sort<T> for [T] {
    fn sort_with(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut order = order(self.len(), &|a, b| compare(&self[a], &self[b]));
        for start in 0..order.len() {
            let mut place = start;
            while order[place] as usize != start {
                let next = std::mem::replace(&mut order[place], place as u32) as usize;
                self.swap(place, next);
                place = next;
            }
            order[place] = place as u32;
        }
    }

    fn sort_nearly_sorted<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let mut moves_left = self.len() * 24;
        for index in 1..self.len() {
            let (own, mut place) = (key(&self[index]), index);
            while place > 0 && key(&self[place - 1]) > own {
                self.swap(place - 1, place);
                place -= 1;
            }
            let Some(left) = moves_left.checked_sub(index - place) else { return self.sort_on(key) };
            moves_left = left;
        }
    }
}

/// For each place, the index of the item that belongs there.
#[inline(never)]
fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let mut order: Vec<u32> = (0..length as u32).collect();
    order.sort_by(|a, b| compare(*a as usize, *b as usize));
    order
}

/// The items of each key, in order of key. Each group keeps the order of `items`, and none is empty.
pub fn grouped<T, K: PartialOrd>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_on(&key);
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.last_mut().filter(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// Sorted, and each once.
pub fn distinct(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    items.sort_with(Ord::cmp);
    items.dedup();
    items
}
