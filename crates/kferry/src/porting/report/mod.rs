//! What a run of `kferry port` found, for a browser and for other programs.

mod html;
mod json;
mod sarif;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use kferry_base::{Diagnostic, LineIndex, printable};
use kferry_port::{Code, Impact, Rocm, Statistics};

use super::{Destination, Outcome, Task, summary};
use crate::output;

/// How much of a long line is quoted on each side of a finding's start.
const QUOTED_BYTES: usize = 160;

#[derive(clap::Args)]
pub struct ReportFlags {
    /// Also write a page with the totals, the findings and each file's changes
    #[arg(long = "report", value_name = "FILE.html")]
    page: Option<PathBuf>,
    /// Print the findings for a program to read
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

/// What the reports need of each file, beyond the messages for the terminal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Messages,
    Findings,
    Changes,
}

impl ReportFlags {
    pub fn detail(&self) -> Detail {
        match (&self.page, self.format) {
            (Some(_), _) => Detail::Changes,
            (None, Format::Text) => Detail::Messages,
            (None, _) => Detail::Findings,
        }
    }

    /// Whether the standard output is taken.
    pub fn prints(&self) -> bool {
        self.format != Format::Text
    }

    /// Refuses a report that would get in the way of a source or a result.
    pub fn check<'a>(&self, tasks: impl Iterator<Item = &'a Task<'a>> + Clone) -> Result<()> {
        let prints = |task: &Task| matches!(task.destination, Destination::Stdout | Destination::Patch);
        ensure!(
            !self.prints() || !tasks.clone().any(prints),
            "--format needs the standard output, where the results go"
        );
        let Some(page) = &self.page else { return Ok(()) };
        ensure!(page.as_os_str() != "-", "--report takes a file's name");
        let outputs = tasks.clone().filter_map(|task| Some((task.destination.path()?, &*task.input)));
        output::check_distinct(tasks.map(|task| &*task.input), outputs.chain([(&**page, "the report".as_ref())]))
    }

    pub fn deliver(&self, outcomes: &[Outcome], rocm: Rocm) -> Result<()> {
        if self.detail() == Detail::Messages {
            return Ok(());
        }
        let run = Run::new(outcomes, rocm);
        match self.format {
            Format::Text => {}
            Format::Json => output::print(format!("{:#}\n", json::of(&run)).as_bytes())?,
            Format::Sarif => output::print(format!("{:#}\n", sarif::of(&run)).as_bytes())?,
        }
        self.page.as_ref().map_or(Ok(()), |page| output::update_file(page, html::of(&run)?.as_bytes()))
    }
}

pub struct Finding {
    code: &'static str,
    message: String,
    advice: Option<String>,
    place: Option<Place>,
}

/// In the input. Lines and columns count from 1, and a column is a character.
struct Place {
    line: usize,
    column: usize,
    /// One past the last, on the same line.
    end_column: usize,
    /// The line, cut before and after the place.
    quoted: [String; 3],
}

impl Finding {
    pub fn of_file(error: &anyhow::Error) -> Self {
        Self { code: "file", message: format!("{error:#}"), advice: None, place: None }
    }

    /// The `diagnostics` are in the order of their places.
    pub fn all(diagnostics: &[Diagnostic], text: &[u8]) -> Vec<Self> {
        let lines = std::cell::LazyCell::new(|| LineIndex::new(text));
        let characters = |bytes: &[u8]| String::from_utf8_lossy(bytes).chars().count();
        // Counting on from the last place keeps a long line with many findings linear.
        let (mut counted_to, mut column) = (0, 1);
        let mut place = |span: std::ops::Range<usize>| {
            let number = lines.line_of(span.start);
            let line = lines.span(number);
            let start = span.start.clamp(line.start, line.end);
            let limit = line.end.min(start + QUOTED_BYTES);
            let end = span.end.clamp(start, limit);
            if !(line.start..=start).contains(&counted_to) {
                (counted_to, column) = (line.start, 1);
            }
            (counted_to, column) = (start, column + characters(&text[counted_to..start]));
            let before = text[line.start.max(start.saturating_sub(QUOTED_BYTES))..start].trim_ascii_start();
            let quoted = [before, &text[start..end], &text[end..limit]].map(printable);
            Place { line: number, column, end_column: column + characters(&text[start..end]), quoted }
        };
        let finding = |found: &Diagnostic| Self {
            code: found.code,
            message: found.message.clone(),
            advice: found.advice.clone(),
            place: found.span.clone().map(&mut place),
        };
        diagnostics.iter().map(finding).collect()
    }
}

/// The outcomes, summed up.
struct Run<'a> {
    rocm: Rocm,
    /// Those of the sources and of the supplied files, and every failure.
    files: Vec<&'a Outcome>,
    statistics: Statistics,
    /// Worst first.
    groups: Vec<Group<'a>>,
}

/// The findings of one code, each with the index of its file.
struct Group<'a> {
    code: Code,
    findings: Vec<(usize, &'a Finding)>,
}

struct Library {
    name: &'static str,
    converted: usize,
    unconverted: usize,
}

impl<'a> Run<'a> {
    fn new(outcomes: &'a [Outcome], rocm: Rocm) -> Self {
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

    fn ported_count(&self) -> usize {
        self.ported().count()
    }

    fn changed_count(&self) -> usize {
        self.ported().filter(|file| file.is_changed).count()
    }

    fn finding_count(&self, impact: Impact) -> usize {
        self.groups.iter().filter(|group| group.code.impact == impact).map(|group| group.findings.len()).sum()
    }

    fn requirements(&self) -> BTreeMap<&str, Vec<(&str, usize)>> {
        summary::places_by_package(self.files.iter().copied())
    }

    fn libraries(&self) -> Vec<Library> {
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

fn status(file: &Outcome) -> &'static str {
    match file {
        _ if file.has_failed() => "failed",
        Outcome { is_pending: true, .. } => "pending",
        Outcome { is_changed: true, .. } => "changed",
        _ => "unchanged",
    }
}
