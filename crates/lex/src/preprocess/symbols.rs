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
    /// Short words, padded with zeros. Finding one here takes no branch on its length.
    recent: Box<[([u8; SHORT], Symbol); RECENT]>,
}

const SHORT: usize = 16;
const RECENT: usize = 1024;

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
        let recent = Box::new([([0; SHORT], Symbol(0)); RECENT]);
        let mut symbols = Self { table: HashTable::with_capacity(reserved.len() + 1024), spellings, recent };
        for (index, word) in reserved.iter().enumerate() {
            assert_eq!(symbols.intern(word.as_bytes()).index(), index, "`{word}` is reserved twice");
        }
        symbols
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let hash = hash(text);
        match self.table.find(hash, |&symbol| self.spellings.get(symbol) == text) {
            Some(&symbol) => symbol,
            None => self.add(hash, text),
        }
    }

    /// Interns the name or number that is the first `length` bytes of `text`.
    #[inline(always)]
    pub(super) fn intern_word(&mut self, text: &[u8], length: usize) -> Symbol {
        let Some(&bytes) = text.first_chunk::<SHORT>().filter(|_| length <= SHORT) else {
            return self.intern(&text[..length]);
        };
        let word = u128::from_le_bytes(bytes) & u128::MAX >> (8 * (SHORT - length));
        let mixed = (word as u64 ^ (word >> 64) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = (mixed >> (64 - RECENT.ilog2())) as usize;
        if self.recent[slot].0 != word.to_le_bytes() {
            self.recent[slot] = (word.to_le_bytes(), self.intern(&text[..length]));
        }
        self.recent[slot].1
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
