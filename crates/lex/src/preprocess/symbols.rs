use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// An interned spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    pub const fn from_index(index: u32) -> Self {
        Self(index)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Gives each spelling a small number, counting from 0.
pub struct Symbols {
    table: HashTable<Symbol>,
    spellings: Spellings,
}

struct Spellings {
    bytes: Vec<u8>,
    /// Where each spelling starts, and where the last one ends.
    bounds: Vec<u32>,
}

impl Spellings {
    #[inline]
    fn get(&self, symbol: Symbol) -> &[u8] {
        &self.bytes[self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize]
    }
}

impl Symbols {
    /// The reserved words get the indices from 0, in order.
    ///
    /// # Panics
    /// If a word is there twice.
    pub fn new(reserved: &[&'static str]) -> Self {
        let spellings = Spellings { bytes: Vec::new(), bounds: vec![0] };
        let mut symbols = Self { table: HashTable::with_capacity(reserved.len() + 1024), spellings };
        for (index, word) in reserved.iter().enumerate() {
            assert_eq!(symbols.intern(word.as_bytes()).index(), index, "`{word}` is reserved twice");
        }
        symbols
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let hash = hash(text);
        match self.table.find(hash, |&symbol| self.spellings.get(symbol) == text) {
            Some(&symbol) => symbol,
            None => self.add(hash, text),
        }
    }

    fn add(&mut self, text_hash: u64, text: &[u8]) -> Symbol {
        let symbol = Symbol(self.count() as u32);
        self.spellings.bytes.extend_from_slice(text);
        self.spellings.bounds.push(self.spellings.bytes.len() as u32);
        self.table.insert_unique(text_hash, symbol, |&symbol| hash(self.spellings.get(symbol)));
        symbol
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &[u8] {
        self.spellings.get(symbol)
    }

    pub fn count(&self) -> usize {
        self.spellings.bounds.len() - 1
    }
}

#[inline]
fn hash(text: &[u8]) -> u64 {
    FxBuildHasher.hash_one(text)
}
