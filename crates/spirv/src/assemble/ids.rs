//! Gives each `%name` its number.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use crate::id_map::IdMap;
use crate::number::integer::{parse_as_printed, parse_in_pool, parse_word};
use crate::short::Key;

/// Ids count up from 1 in order of first mention. Where numeric names are preserved, other names
/// fill the gaps between them.
pub struct Ids<'a> {
    by_name: FxHashMap<Key<'a>, u32>,
    /// Most names in a disassembly are numbers, which need no hashing.
    by_number: IdMap<u32>,
    /// The listing, if its numeric names are preserved.
    preserving: Option<Lexer<'a>>,
    /// The numeric names in it, found when the first gap is needed.
    reserved: Option<FxHashSet<u32>>,
    last_given: u32,
    highest_preserved: u32,
}

impl<'a> Ids<'a> {
    pub fn new(dense_limit: usize, preserving: Option<Lexer<'a>>) -> Self {
        let (by_name, by_number) = (FxHashMap::default(), IdMap::new(dense_limit));
        Self { by_name, by_number, preserving, reserved: None, last_given: 0, highest_preserved: 0 }
    }

    /// The name is `pool[..length]`. `None` if it has characters that a name cannot.
    #[inline(always)]
    pub fn get(&mut self, pool: &'a [u8], length: usize) -> Option<u32> {
        if self.preserving.is_some() {
            if let Some(id) = preserved_number(&pool[..length]) {
                self.highest_preserved = self.highest_preserved.max(id);
                return Some(id);
            }
        } else if let Some(number) = parse_in_pool(pool, length) {
            let id = self.by_number.slot(number);
            if *id == 0 {
                self.last_given += 1;
                *id = self.last_given;
            }
            return Some(*id);
        }
        let name = Key::new(pool, length);
        self.by_name.get(&name).copied().or_else(|| self.add(name))
    }

    #[inline(never)]
    fn add(&mut self, name: Key<'a>) -> Option<u32> {
        if name.text.is_empty() || !name.text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_') {
            return None;
        }
        self.last_given += 1;
        if let Some(listing) = &self.preserving {
            let reserved = self.reserved.get_or_insert_with(|| numeric_names(*listing));
            while reserved.contains(&self.last_given) {
                self.last_given += 1;
            }
        }
        self.by_name.insert(name, self.last_given);
        Some(self.last_given)
    }

    /// `None` if it does not fit a word.
    pub fn bound(&self) -> Option<u32> {
        self.last_given.max(self.highest_preserved).checked_add(1)
    }
}

#[inline]
fn preserved_number(name: &[u8]) -> Option<u32> {
    parse_as_printed(name).or_else(|| name.starts_with(b"0").then(|| parse_word(name).ok())?)
}

fn numeric_names(mut listing: Lexer) -> FxHashSet<u32> {
    let tokens = std::iter::from_fn(|| (!listing.at_end()).then(|| listing.take()));
    tokens.filter_map(|token| preserved_number(token.text.strip_prefix(b"%")?)).collect()
}
