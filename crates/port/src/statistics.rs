use std::collections::BTreeMap;

use crate::table::{Category, Library};

/// Counts of what was converted, in one file or summed over several.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// Of the input.
    pub total_bytes: usize,
    /// The input bytes that were replaced or wrapped.
    pub replaced_bytes: usize,
    /// Of the input.
    pub total_lines: usize,
    /// Those on which an edit starts.
    pub changed_lines: usize,
    counts: BTreeMap<Reference, usize>,
}

/// A CUDA name or header, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reference {
    /// CUDA's.
    pub name: &'static str,
    /// `None` if it was not converted; the name itself if HIP has the same one.
    pub target: Option<&'static str>,
    pub(crate) category: Category,
    pub(crate) library: Library,
}

impl Statistics {
    pub(crate) fn count(&mut self, reference: Reference) {
        *self.counts.entry(reference).or_default() += 1;
    }

    /// Adds another file's counts.
    pub fn add(&mut self, other: &Self) {
        self.total_bytes += other.total_bytes;
        self.replaced_bytes += other.replaced_bytes;
        self.total_lines += other.total_lines;
        self.changed_lines += other.changed_lines;
        for (&reference, count) in &other.counts {
            *self.counts.entry(reference).or_default() += count;
        }
    }

    /// Each reference with its count, sorted by name.
    pub fn references(&self) -> impl Iterator<Item = (Reference, usize)> {
        self.counts.iter().map(|(&reference, &count)| (reference, count))
    }

    /// How many references got another name.
    pub fn renamed(&self) -> usize {
        let is_renamed = |reference: &Reference| reference.target.is_some_and(|target| target != reference.name);
        self.references().filter(|(reference, _)| is_renamed(reference)).map(|(_, count)| count).sum()
    }

    /// The converted or the unconverted references, summed by HIPIFY's "type" and in its order.
    pub fn by_category(&self, converted: bool) -> Vec<(&'static str, usize)> {
        self.sum(converted, |reference| (reference.category, reference.category.label()))
    }

    /// The same by HIPIFY's "API".
    pub fn by_library(&self, converted: bool) -> Vec<(&'static str, usize)> {
        self.sum(converted, |reference| (reference.library, reference.library.label()))
    }

    /// The same by name.
    pub fn by_name(&self, converted: bool) -> Vec<(&'static str, usize)> {
        self.sum(converted, |reference| ((), reference.name))
    }

    fn sum<Rank: Ord>(
        &self,
        converted: bool,
        group: impl Fn(Reference) -> (Rank, &'static str),
    ) -> Vec<(&'static str, usize)> {
        let chosen = self.references().filter(|(reference, _)| reference.target.is_some() == converted);
        let mut rows: Vec<_> = chosen.map(|(reference, count)| (group(reference), count)).collect();
        rows.sort();
        let groups = rows.chunk_by(|left, right| left.0.1 == right.0.1);
        groups.map(|rows| (rows[0].0.1, rows.iter().map(|row| row.1).sum())).collect()
    }
}
