//! Interned strings, in one allocation.

use crate::{limits, words};
use bytemuck::{Pod, Zeroable};
use hashbrown::HashTable;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// An index into [`Names`]. The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name(u32);

impl Name {
    pub const NONE: Name = Name(0);

    pub fn is_some(self) -> bool {
        self != Name::NONE
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Names {
    text: String,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
}

impl Default for Names {
    fn default() -> Self {
        Names { text: String::new(), bounds: vec![0, 0] }
    }
}

impl Names {
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn push(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Name(self.count() as u32 - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|index| &self[Name(index as u32)])
    }

    /// The same names, each rewritten.
    pub fn map(&self, mut rewrite: impl FnMut(&str) -> String) -> Names {
        let mut mapped = Names::default();
        for index in 1..self.count() {
            mapped.push(&rewrite(&self[Name(index as u32)]));
        }
        mapped
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;
    fn index(&self, name: Name) -> &str {
        &self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }
}

#[derive(Default, Deserialize)]
#[serde(from = "Names")]
pub struct Interner {
    pub names: Names,
    table: HashTable<Name>,
    hasher: foldhash::fast::RandomState,
}

impl Serialize for Interner {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.names.serialize(serializer)
    }
}

impl From<Names> for Interner {
    fn from(names: Names) -> Interner {
        let mut interner = Interner::default();
        names.iter().for_each(|name| _ = interner.intern(name));
        interner
    }
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> Name {
        let text = words::cut(text, limits::NAME_BYTES);
        if text.is_empty() {
            return Name::NONE;
        }
        let Interner { names, table, hasher } = self;
        let hash = hasher.hash_one(text);
        if let Some(name) = table.find(hash, |name| &names[*name] == text) {
            return *name;
        }
        let name = names.push(text);
        table.insert_unique(hash, name, |name| hasher.hash_one(&names[*name]));
        name
    }
}
