//! What the rules produce for one file.

use std::ops::Range;

use kferry_base::{Diagnostic, lines_of};

use crate::edits::{self, Edits};
use crate::markers::Markers;
use crate::table::{Entry, Library};
use crate::{Code, FileFacts, Options, Ported, Reference, Statistics, SuppliedFile};

#[derive(Default)]
pub struct Findings {
    pub edits: Edits,
    pub statistics: Statistics,
    pub needs: Option<SuppliedFile>,
    pub facts: FileFacts,
    warnings: Vec<Diagnostic>,
}

impl Findings {
    /// Every `code` has a block in `data/codes.txt`.
    pub fn warn(&mut self, code: &'static str, span: Range<usize>, message: impl Into<String>, advice: &str) {
        debug_assert!(Code::find(code).is_some(), "data/codes.txt lacks `{code}`");
        self.warnings.push(Diagnostic::warning(code, message).at(span).with_advice(advice));
    }

    /// Counts a reference that became `target`, or stayed unconverted.
    pub fn count(&mut self, entry: &Entry, target: Option<&'static str>) {
        if entry.library != Library::Language {
            self.statistics.count(Reference {
                name: entry.name(),
                target,
                category: entry.category,
                library: entry.library,
            });
        }
    }

    pub fn rename(&mut self, span: Range<usize>, entry: &Entry, target: &'static str) {
        self.edits.replace(span, target.as_bytes());
        self.count(entry, Some(target));
    }

    /// Drops the warnings that the user has silenced.
    pub fn obey(&mut self, mut markers: Markers, options: &Options) {
        self.warnings.append(&mut markers.faults);
        self.warnings.retain(|warning| !markers.silences(warning) && !options.allowed_codes.contains(&warning.code));
    }

    pub fn finish(self, input: &[u8]) -> Ported {
        let Self { edits, mut statistics, needs, facts, mut warnings } = self;
        let edits = edits.finish();
        let mut changed_lines: Vec<_> = lines_of(input, edits.iter().map(|edit| edit.range.start)).collect();
        changed_lines.dedup();
        statistics.total_bytes = input.len();
        statistics.replaced_bytes += edits.iter().map(|edit| edit.range.len()).sum::<usize>();
        statistics.total_lines = lines_of(input, input.len().checked_sub(1)).next().unwrap_or(0);
        statistics.changed_lines = changed_lines.len();

        let start = |warning: &Diagnostic| warning.span.as_ref().map_or(0, |span| span.start);
        warnings.sort_by_key(start);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut lines = lines_of(input, warnings.iter().map(start).collect::<Vec<_>>());
        warnings.retain(|warning| seen.insert((lines.next(), warning.message.clone())));
        Ported { text: edits::apply(input, 0..input.len(), edits.iter()), edits, warnings, statistics, needs, facts }
    }
}
