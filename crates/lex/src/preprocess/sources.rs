//! The files and macro expansions of a run, and the way back from a token to them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use kferry_base::line_starts;

use super::Symbol;
use super::splice::{Edits, splice};

/// Where a token is spelt, and the macro expansion that it came through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// Each inclusion of a file has its own range of offsets.
    pub(super) offset: u32,
    /// Counts from 1; 0 is none.
    pub(super) expansion: u32,
}

/// A place as the user knows it, after `#line`. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct Sources {
    pub(super) files: Vec<File>,
    pub(super) inclusions: Vec<Inclusion>,
    pub(super) expansions: Vec<Expansion>,
    pub(super) included: Vec<PathBuf>,
}

pub(super) struct File {
    pub path: PathBuf,
    pub name: String,
    pub original: Arc<Vec<u8>>,
    /// Without splices and trigraphs. Offsets count in this.
    pub text: Arc<Vec<u8>>,
    pub edits: Edits,
    line_starts: OnceLock<Vec<u32>>,
}

pub(super) struct Inclusion {
    pub start: u32,
    pub file: usize,
    pub included_at: Option<Place>,
    pub renumberings: Vec<Renumbering>,
}

/// What a `#line` says of the text after it.
pub(super) struct Renumbering {
    pub offset: u32,
    /// Added, wrapping, to the true line.
    pub shift: u32,
    pub name: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub(super) struct Expansion {
    /// The offset of the macro's name in its definition.
    pub definition: u32,
    pub call: Place,
    /// The offsets of the first and last token of the outermost call.
    pub outer_first: u32,
    pub outer_last: u32,
}

/// What is known of a file beyond its text.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The first file that has the same identity.
    pub same_as: usize,
    pub is_once: bool,
    /// While this macro is defined, the file is empty.
    pub guard: Option<Symbol>,
}

impl File {
    pub fn new(path: PathBuf, original: Vec<u8>) -> Self {
        let original = Arc::new(original);
        let (text, edits) = match splice(&original) {
            Some((text, edits)) => (Arc::new(text), edits),
            None => (original.clone(), Edits::default()),
        };
        Self { name: path.to_string_lossy().into_owned(), path, original, text, edits, line_starts: OnceLock::new() }
    }

    /// The true line of an offset in the original, and where that line starts.
    pub fn line_of(&self, offset: usize) -> (u32, usize) {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.original).map(|at| at as u32).collect());
        let line = starts.partition_point(|&start| start as usize <= offset).max(1);
        (line as u32, (starts[line - 1] as usize).min(offset))
    }
}

impl Sources {
    /// For a token from a macro's definition, this is where the outermost macro is used.
    pub fn position(&self, place: Place) -> Position<'_> {
        self.position_of(self.outer_first(place))
    }

    /// The files that were read, each once, the main file first.
    pub fn included(&self) -> impl Iterator<Item = &Path> {
        self.included.iter().map(PathBuf::as_path)
    }

    pub(super) fn position_of(&self, offset: u32) -> Position<'_> {
        let inclusion = self.inclusion_of(offset);
        let file = &self.files[inclusion.file];
        let original = file.edits.original_offset((offset - inclusion.start) as usize);
        let (line, line_start) = file.line_of(original);
        let renumberings = &inclusion.renumberings;
        let last = renumberings[..renumberings.partition_point(|change| change.offset < offset)].last();
        Position {
            file: last.and_then(|change| change.name.as_deref()).unwrap_or(&file.name),
            line: line.wrapping_add(last.map_or(0, |change| change.shift)),
            column: (original - line_start + 1) as u32,
        }
    }

    pub(super) fn inclusion_of(&self, offset: u32) -> &Inclusion {
        &self.inclusions[self.inclusions.partition_point(|inclusion| inclusion.start <= offset) - 1]
    }

    /// The `#include` lines that led to an offset, the nearest first.
    pub(super) fn includers(&self, offset: u32) -> impl Iterator<Item = u32> {
        let includer = |&offset: &u32| self.inclusion_of(offset).included_at.map(|place| self.outer_first(place));
        std::iter::successors(includer(&offset), includer)
    }

    #[inline]
    pub(super) fn expansion_of(&self, place: Place) -> Option<&Expansion> {
        self.expansions.get((place.expansion as usize).wrapping_sub(1))
    }

    #[inline]
    pub(super) fn outer_first(&self, place: Place) -> u32 {
        self.expansion_of(place).map_or(place.offset, |expansion| expansion.outer_first)
    }

    #[inline]
    pub(super) fn outer_last(&self, place: Place) -> u32 {
        self.expansion_of(place).map_or(place.offset, |expansion| expansion.outer_last)
    }

    /// Records a call that runs from `call` to `last`, and gives its number.
    #[inline]
    pub(super) fn add_expansion(&mut self, definition: u32, call: Place, last: Place) -> u32 {
        let (outer_first, outer_last) = (self.outer_first(call), self.outer_last(last));
        self.expansions.push(Expansion { definition, call, outer_first, outer_last });
        self.expansions.len() as u32
    }

    /// The first offset that no inclusion has.
    pub(super) fn free_offset(&self) -> usize {
        self.inclusions.last().map_or(0, |last| last.start as usize + self.files[last.file].text.len() + 1)
    }
}
