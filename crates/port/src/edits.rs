//! Changes to a source, as byte ranges and their new text.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

type Text = Cow<'static, [u8]>;

/// One change to the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes that go. It is empty for an insertion.
    pub range: Range<usize>,
    /// What takes their place.
    pub text: Text,
}

/// The order of edits at one offset. Rules work from the inside out, so a later suffix goes after
/// an earlier one, and a later prefix before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Suffix(usize),
    Prefix(std::cmp::Reverse<usize>),
    Replacement,
}

#[derive(Default)]
pub struct Edits {
    by_place: BTreeMap<(usize, Slot), Edit>,
    insertions: usize,
}

impl Edits {
    /// Replaces a range, along with the edits inside it.
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<Text>) {
        while let Some((&inner, _)) = self.by_place.range(Self::inside(&range)).next() {
            self.by_place.remove(&inner);
        }
        self.by_place.insert((range.start, Slot::Replacement), Edit { range, text: text.into() });
    }

    pub fn delete(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.replace(range, b"");
        }
    }

    /// Inserts text that belongs to what starts at `offset`.
    pub fn prefix(&mut self, offset: usize, text: impl Into<Text>) {
        self.insert(offset, Slot::Prefix(std::cmp::Reverse(self.insertions)), text.into());
    }

    /// Inserts text that belongs to what ends at `offset`.
    pub fn suffix(&mut self, offset: usize, text: impl Into<Text>) {
        self.insert(offset, Slot::Suffix(self.insertions), text.into());
    }

    pub fn wrap(&mut self, range: Range<usize>, before: &'static str, after: &'static str) {
        self.prefix(range.start, before.as_bytes());
        self.suffix(range.end, after.as_bytes());
    }

    fn insert(&mut self, offset: usize, slot: Slot, text: Text) {
        self.insertions += 1;
        self.by_place.insert((offset, slot), Edit { range: offset..offset, text });
    }

    pub fn len(&self) -> usize {
        self.by_place.len()
    }

    fn inside(range: &Range<usize>) -> Range<(usize, Slot)> {
        let first_prefix = Slot::Prefix(std::cmp::Reverse(usize::MAX));
        (range.start, first_prefix)..(range.end, first_prefix)
    }

    /// A part of the source as the edits so far make it.
    pub fn edited(&self, source: &[u8], range: Range<usize>) -> Vec<u8> {
        apply(source, range.clone(), self.by_place.range(Self::inside(&range)).map(|(_, edit)| edit))
    }

    /// The edits in order. In broken code two rules can claim the same bytes; the first keeps them.
    pub fn finish(self) -> Vec<Edit> {
        let mut end = 0;
        let is_clear = |edit: &Edit| (edit.range.start >= end).then(|| end = edit.range.end).is_some();
        self.by_place.into_values().filter(is_clear).collect()
    }
}

pub fn apply<'a>(source: &[u8], range: Range<usize>, edits: impl Iterator<Item = &'a Edit>) -> Vec<u8> {
    let mut output = Vec::with_capacity(range.len() + range.len() / 32 + 64);
    let mut at = range.start;
    for edit in edits {
        if edit.range.start >= at {
            output.extend_from_slice(&source[at..edit.range.start]);
            output.extend_from_slice(&edit.text);
            at = edit.range.end;
        }
    }
    output.extend_from_slice(&source[at.min(range.end)..range.end]);
    output
}
