//! What every report shows.

use std::collections::BTreeMap;

use kferry_port::{Code, Impact, Rocm, Statistics};

use super::Finding;
use crate::porting::{Outcome, summary};

/// The outcomes, summed up.
pub struct Run<'a> {
    pub rocm: Rocm,
    /// Those of the sources and of the supplied files, and every failure.
    pub files: Vec<&'a Outcome>,
    pub statistics: Statistics,
    /// Worst first.
    pub groups: Vec<Group<'a>>,
}

/// The findings of one code, each with the index of its file.
pub struct Group<'a> {
    pub code: Code,
    pub findings: Vec<(usize, &'a Finding)>,
}

pub struct Library {
    pub name: &'static str,
    pub converted: usize,
    pub unconverted: usize,
}

impl<'a> Run<'a> {
    pub fn new(outcomes: &'a [Outcome], rocm: Rocm) -> Self {
        let files: Vec<_> =
            outcomes.iter().filter(|outcome| !outcome.name.is_empty() || outcome.has_failed()).collect();
        let mut statistics = Statistics::default();
        files.iter().filter_map(|file| file.statistics.as_ref()).for_each(|more| statistics.add(more));
        let findings =
            || files.iter().enumerate().flat_map(|(index, file)| file.findings.iter().map(move |found| (index, found)));
        let groups = Code::all()
            .map(|code| Group { code, findings: findings().filter(|(_, found)| found.code == code.name).collect() });
        let mut groups: Vec<_> = groups.filter(|group| !group.findings.is_empty()).collect();
        groups.sort_by_key(|group| group.code.impact);
        Self { rocm, files, statistics, groups }
    }

    fn ported(&self) -> impl Iterator<Item = &Outcome> {
        self.files.iter().copied().filter(|file| file.statistics.is_some())
    }

    pub fn ported_count(&self) -> usize {
        self.ported().count()
    }

    pub fn changed_count(&self) -> usize {
        self.ported().filter(|file| file.is_changed).count()
    }

    pub fn finding_count(&self, impact: Impact) -> usize {
        self.groups.iter().filter(|group| group.code.impact == impact).map(|group| group.findings.len()).sum()
    }

    pub fn requirements(&self) -> BTreeMap<&str, Vec<(&str, usize)>> {
        summary::places_by_package(self.files.iter().copied())
    }

    pub fn libraries(&self) -> Vec<Library> {
        let [converted, unconverted] = [true, false].map(|converted| self.statistics.by_library(converted));
        let count = |rows: &[(&str, usize)], name| rows.iter().filter(|row| row.0 == name).map(|row| row.1).sum();
        let mut names: Vec<_> = converted.iter().chain(&unconverted).map(|row| row.0).collect();
        names.sort_unstable();
        names.dedup();
        names
            .into_iter()
            .map(|name| Library { name, converted: count(&converted, name), unconverted: count(&unconverted, name) })
            .collect()
    }
}

pub fn status(file: &Outcome) -> &'static str {
    match file {
        _ if file.has_failed() => "failed",
        Outcome { is_pending: true, .. } => "pending",
        Outcome { is_changed: true, .. } => "changed",
        _ => "unchanged",
    }
}
