//! What the rules produce for one file.

use std::collections::BTreeMap;
use std::ops::Range;

use kferry_base::{Diagnostic, lines_of};

use crate::edits::{self, Edits};
use crate::markers::Markers;
use crate::table::{Entry, Library};
use crate::{Code, FileFacts, Options, Ported, Reference, Requirement, Statistics, SuppliedFile};

#[derive(Default)]
pub struct Findings {
    pub edits: Edits,
    pub statistics: Statistics,
    pub needs: Option<SuppliedFile>,
    pub facts: FileFacts,
    warnings: Vec<Diagnostic>,
    /// By name: the offset of its first place.
    requirements: BTreeMap<String, usize>,
}

impl Findings {
    /// Every `code` has a block in `data/codes.txt`.
    pub fn warn(&mut self, code: &'static str, span: Range<usize>, message: impl Into<String>, advice: &str) {
        debug_assert!(Code::find(code).is_some(), "data/codes.txt lacks `{code}`");
        self.warnings.push(Diagnostic::warning(code, message).at(span).with_advice(advice));
    }

    /// Notes that the build needs a package, unless that comes with HIP.
    pub fn require(&mut self, package: &str, offset: usize) {
        let package = if package == "roctx64" { "roctracer" } else { package };
        if !matches!(package, "hip" | "hiprtc") {
            self.requirements.entry(package.to_owned()).or_insert(offset);
        }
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
        let Self { edits, mut statistics, needs, facts, mut warnings, requirements } = self;
        let edits = edits.finish();
        let last_byte = input.len().saturating_sub(1);
        let starts = edits.iter().map(|edit| edit.range.start.min(last_byte));
        let mut changed_lines: Vec<_> = lines_of(input, starts.chain([last_byte])).collect();
        statistics.total_lines = changed_lines.pop().filter(|_| !input.is_empty()).unwrap_or(0);
        changed_lines.dedup();
        statistics.total_bytes = input.len();
        statistics.replaced_bytes += edits.iter().map(|edit| edit.range.len()).sum::<usize>();
        statistics.changed_lines = changed_lines.len();

        let start = |warning: &Diagnostic| warning.span.as_ref().map_or(0, |span| span.start);
        warnings.sort_by_key(start);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut lines = lines_of(input, warnings.iter().map(start).collect::<Vec<_>>());
        warnings.retain(|warning| seen.insert((lines.next(), warning.message.clone())));
        let text = edits::apply(input, 0..input.len(), edits.iter());
        Ported { text, edits, warnings, statistics, requirements: with_lines(requirements, input), needs, facts }
    }
}

fn with_lines(requirements: BTreeMap<String, usize>, input: &[u8]) -> Vec<Requirement> {
    let mut places = Vec::from_iter(requirements);
    places.sort_by_key(|place| place.1);
    let lines: Vec<_> = lines_of(input, places.iter().map(|place| place.1)).collect();
    places.into_iter().zip(lines).map(|((name, _), line)| Requirement { name, line }).collect()
}
