//! What kferry knows of CUDA's names and headers: `data/`, as the build script compiled it.

pub mod c_functions;
mod groups;
mod hash;

use std::ops::{Range, RangeInclusive};

pub use groups::{Category, Library};

use crate::{Options, Rocm};

include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// A start and a length in the pool. Unlike `&str`, it needs no relocation when the program loads.
#[derive(Clone, Copy)]
struct Text(u32, u16);

impl Text {
    fn get(self) -> &'static str {
        &POOL[self.0 as usize..][..usize::from(self.1)]
    }

    fn non_empty(self) -> Option<&'static str> {
        (self.1 > 0).then(|| self.get())
    }
}

#[derive(Clone, Copy)]
pub enum Mark {
    Experimental = 1,
    V2Only = 2,
    Version = 4,
    Guard = 8,
    Caution = 16,
    Drop = 32,
    /// Another CUDA name has the same target.
    SharedTarget = 64,
    /// A member of one of the SDK's structures.
    Member = 128,
}

pub struct Entry {
    name: Text,
    hip: Text,
    roc: Text,
    advice: Text,
    /// The releases that added `hip` and `roc`.
    since: [Rocm; 2],
    pub category: Category,
    pub library: Library,
    marks: u8,
    forms: Range<u16>,
}

/// One shape of a call whose arguments differ.
pub struct CallForm {
    is_roc: bool,
    pub counts: RangeInclusive<u8>,
    target: Text,
    items: Text,
    warning: Text,
}

/// What a name becomes under some options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Same,
    Renamed(&'static str),
    /// It has this counterpart, but only with `--experimental`.
    Experimental(&'static str),
    Missing,
}

#[inline]
pub fn find(name: &[u8]) -> Option<&'static Entry> {
    let (mut slot, check) = hash::place(name);
    loop {
        let (slot_check, number) = SLOTS[slot];
        let entry = &ENTRIES[usize::from(number.checked_sub(1)?)];
        if slot_check == check && entry.name().as_bytes() == name {
            return Some(entry);
        }
        slot = (slot + 1) % hash::SLOT_COUNT;
    }
}

pub fn with_prefix(prefix: &[u8]) -> &'static [Entry] {
    let rest = &ENTRIES[ENTRIES.partition_point(|entry| entry.name().as_bytes() < prefix)..];
    &rest[..rest.partition_point(|entry| entry.name().as_bytes().starts_with(prefix))]
}

/// False for most of what [`find`] would not find, and far quicker. It takes a word's first bytes and its length.
#[inline]
pub fn may_have(start: [u8; 2], length: usize) -> bool {
    let (word, bit) = hash::sieve_bit(start, length);
    SIEVE[word] & bit != 0
}

impl Entry {
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    /// Tells it from the other entries more cheaply than its name does.
    pub fn key(&self) -> u32 {
        self.name.0
    }

    pub fn advice(&self) -> Option<&'static str> {
        self.advice.non_empty()
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks & mark as u8 != 0
    }

    pub fn is_header(&self) -> bool {
        matches!(self.category, Category::Include | Category::IncludeCudaMainHeader | Category::IncludeCudaMainHeaderV2)
    }

    pub fn is_type(&self) -> bool {
        matches!(self.category, Category::Type | Category::DeviceType)
    }

    pub fn is_function(&self) -> bool {
        self.category <= Category::DeviceFunction
    }

    /// Whether the name goes to a roc* library or MIOpen. Those libraries' handles do not fit the
    /// hip* ones, so a name that they lack has no counterpart.
    pub fn goes_to_roc(&self, options: &Options) -> bool {
        match self.library {
            Library::Dnn => !options.hipdnn,
            Library::Blas | Library::Rand | Library::Solver | Library::Sparse => options.roc,
            _ => options.roc && self.roc.1 > 0,
        }
    }

    /// The first release that has the counterpart.
    pub fn since(&self, options: &Options) -> Rocm {
        self.since[usize::from(self.goes_to_roc(options))]
    }

    /// A counterpart that the chosen release lacks is missing.
    pub fn target(&self, options: &Options) -> Target {
        if self.since(options) > options.rocm { Target::Missing } else { self.newest_target(options) }
    }

    pub fn newest_target(&self, options: &Options) -> Target {
        let target = if self.goes_to_roc(options) { self.roc } else { self.hip };
        match target.non_empty() {
            None => Target::Missing,
            Some(_) if target.0 == self.name.0 => Target::Same,
            Some(name) if self.has(Mark::Experimental) && !options.experimental => Target::Experimental(name),
            Some(name) => Target::Renamed(name),
        }
    }

    pub fn call_forms(&self, options: &Options) -> impl Iterator<Item = &'static CallForm> + Clone + use<> {
        let is_roc = self.goes_to_roc(options);
        CALL_FORMS[usize::from(self.forms.start)..usize::from(self.forms.end)]
            .iter()
            .filter(move |form| form.is_roc == is_roc)
    }
}

impl CallForm {
    pub fn target(&self) -> &'static str {
        self.target.get()
    }

    pub fn items(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.items.get().split(", ").filter(|item| !item.is_empty())
    }

    pub fn warning(&self) -> Option<&'static str> {
        self.warning.non_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_is_found_and_no_other() {
        for entry in &ENTRIES {
            assert!(find(entry.name().as_bytes()).is_some_and(|found| std::ptr::eq(found, entry)), "{}", entry.name());
            assert!(may_have(*entry.name().as_bytes().first_chunk().unwrap(), entry.name().len()));
            assert!(find(format!("{}Q", entry.name()).as_bytes()).is_none());
        }
    }

    /// Otherwise a second run would convert again.
    #[test]
    fn no_target_has_a_target_of_its_own() {
        let targets =
            ENTRIES.iter().flat_map(|entry| [entry.hip, entry.roc]).chain(CALL_FORMS.iter().map(|form| form.target));
        for target in targets.filter_map(Text::non_empty) {
            assert!(find(target.as_bytes()).is_none_or(|entry| entry.hip.get() == target), "{target}");
        }
    }
}
