//! Tables that hold each thing once, so that equal things have equal indexes.

use std::borrow::{Borrow, Cow};
use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug)]
pub(super) struct Interner<T> {
    pub items: Vec<T>,
    known: HashTable<u32>,
}

impl<T: Hash + Eq> Interner<T> {
    pub fn with_capacity(count: usize) -> Self {
        Self { items: Vec::with_capacity(count), known: HashTable::with_capacity(count) }
    }

    pub fn find<K: Hash + Eq + ?Sized>(&self, item: &K) -> Option<u32>
    where
        T: Borrow<K>,
    {
        self.known.find(FxBuildHasher.hash_one(item), |&index| self.items[index as usize].borrow() == item).copied()
    }

    pub fn intern(&mut self, item: T) -> u32 {
        let Self { items, known } = self;
        let same = |&index: &u32| items[index as usize] == item;
        let hash = |&index: &u32| FxBuildHasher.hash_one(&items[index as usize]);
        let index = *known.entry(FxBuildHasher.hash_one(&item), same, hash).or_insert(items.len() as u32).get();
        if index as usize == items.len() {
            items.push(item);
        }
        index
    }

    /// Adds an item that equals no other, and so may change later.
    pub fn add_distinct(&mut self, item: T) -> u32 {
        self.items.push(item);
        self.items.len() as u32 - 1
    }
}

ids! {
    /// An interned string of any bytes. The default is the empty string, which also means "no name".
    Name
}

impl Name {
    pub const EMPTY: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

/// Every string of a module, in one buffer.
#[derive(Clone, Debug)]
pub struct Names {
    bytes: Vec<u8>,
    /// Name `n` is `bytes[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<usize>,
    known: HashTable<Name>,
}

impl Default for Names {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(4096), bounds: vec![0, 0], known: HashTable::with_capacity(400) }
    }
}

impl Names {
    pub fn intern(&mut self, text: impl AsRef<[u8]>) -> Name {
        let text = text.as_ref();
        if let Some(name) = self.find(text) {
            return name;
        }
        let name = Name(self.bounds.len() as u32 - 1);
        let Self { bytes, bounds, known } = self;
        bytes.extend_from_slice(text);
        bounds.push(bytes.len());
        let hash = |name: &Name| FxBuildHasher.hash_one(&bytes[bounds[name.index()]..bounds[name.index() + 1]]);
        known.insert_unique(hash(&name), name, hash);
        name
    }

    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<Name> {
        match text.as_ref() {
            [] => Some(Name::EMPTY),
            text => self.known.find(FxBuildHasher.hash_one(text), |&name| self.bytes(name) == text).copied(),
        }
    }

    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.bytes[self.bounds[name.index()]..self.bounds[name.index() + 1]]
    }

    /// The name, with U+FFFD for what is not UTF-8.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        // The strict check is much the quicker.
        str::from_utf8(self.bytes(name)).map_or_else(|_| String::from_utf8_lossy(self.bytes(name)), Cow::Borrowed)
    }
}
