//! A name that one file defines is the project's own in each file that can see the definition.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::insight::Includes;
use crate::table::Entry;

/// One of CUDA's names, as the project defines it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: &'static str,
    key: u32,
    pub reach: Reach,
    /// For a function, the numbers of arguments that it takes.
    pub counts: Option<RangeInclusive<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    /// A macro, a type or an enumerator.
    Everywhere,
    Global,
    Namespace(Vec<u8>),
    Member,
}

impl Definition {
    pub fn new(entry: &Entry, reach: Reach, counts: Option<RangeInclusive<usize>>) -> Self {
        Self { name: entry.name(), key: entry.key(), reach, counts }
    }

    /// Whether a file with these sorted keys has the name.
    pub fn is_among(&self, keys: &[u32]) -> bool {
        keys.binary_search(&self.key).is_ok()
    }
}

/// The files that include `definer`, however indirectly, and those that only such files include.
pub fn seeing(definer: usize, includes: &Includes) -> BTreeSet<usize> {
    let (mut seeing, mut pending) = (BTreeSet::new(), vec![definer]);
    while let Some(next) = pending.pop() {
        if seeing.insert(next) {
            pending.extend(&includes.includers[next]);
        }
    }
    let mut seeing_includers = FxHashMap::<usize, usize>::default();
    pending.extend(&seeing);
    while let Some(next) = pending.pop() {
        for &header in &includes.headers[next] {
            let count = seeing_includers.entry(header).or_default();
            *count += 1;
            if *count == includes.includers[header].len() && seeing.insert(header) {
                pending.push(header);
            }
        }
    }
    seeing
}
