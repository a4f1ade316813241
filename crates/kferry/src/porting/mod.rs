//! What `kferry port` and HIPIFY's aliases share: their common flags, and the porting of files.

pub mod compiler_flags;
pub mod config;
pub mod generators;
pub mod mirror;
mod patch;
pub mod questions;
pub mod report;
pub mod statistics;
pub mod steps;
pub mod summary;
pub mod supplied;
pub mod tree;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kferry_port::{
    File, FileFacts, Insight, LaneFacts, LanePlan, MAX_SOURCE_BYTES, Options, Project, Requirement, Statistics,
    SuppliedFile,
};

use self::report::{Detail, Finding};
use crate::{input, output};

#[derive(clap::Args)]
pub struct TargetFlags {
    /// Use rocBLAS, rocSPARSE, rocSOLVER and rocRAND, not the hip* libraries
    #[arg(long)]
    roc: bool,
    /// Take cuDNN to MIOpen, which is the default
    #[arg(long, overrides_with = "hipdnn")]
    miopen: bool,
    /// Take cuDNN to the retired hipDNN
    #[arg(long)]
    hipdnn: bool,
    /// Also convert names whose counterparts AMD calls experimental
    #[arg(long)]
    experimental: bool,
    /// Write launches as hipLaunchKernelGGL
    #[arg(long)]
    hip_kernel_execution_syntax: bool,
    /// Keep launches as <<<>>>, which is the default; the flag above wins
    #[arg(long)]
    cuda_kernel_execution_syntax: bool,
}

impl TargetFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.roc = self.roc;
        options.hipdnn = self.hipdnn;
        options.experimental = self.experimental;
        options.launch_macro = self.hip_kernel_execution_syntax;
        options
    }
}

#[derive(Clone)]
pub enum Destination {
    Nowhere,
    Stdout,
    Patch,
    File(PathBuf),
    /// A file that is written only if its content would change.
    Update(PathBuf),
    /// A file of a mirrored tree, which the caller writes.
    Mirror(PathBuf),
    InPlace(Backup),
}

/// When an input is saved as `NAME.prehip`. An existing backup holds the original, and is never replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backup {
    Never,
    IfChanged,
    Always,
}

#[derive(Clone)]
pub struct Task<'a> {
    pub input: PathBuf,
    pub destination: Destination,
    pub options: &'a Options,
    /// A folder that keeps a copy of the result.
    pub copy_to: Option<&'a Path>,
    /// How many folders lie between the project's top and the input.
    pub depth: usize,
    /// The tree that the input is in, and its path there.
    pub project: Option<(Arc<Project>, PathBuf)>,
    pub insight: Option<Arc<Insight>>,
    /// Boxed, since few files have one.
    pub lanes: Option<Box<LanePlan>>,
    pub detail: Detail,
}

#[derive(Default)]
pub struct Outcome {
    pub name: String,
    /// What is still to be printed, or put into the mirror.
    pub text: Vec<u8>,
    warnings: String,
    errors: String,
    pub warning_codes: Vec<&'static str>,
    /// Absent if the file could not be ported.
    pub statistics: Option<Statistics>,
    pub is_changed: bool,
    /// It would change, but nothing was written.
    pub is_pending: bool,
    needs: Option<SuppliedFile>,
    requirements: Vec<Requirement>,
    facts: FileFacts,
    /// For the reports, as the task's [`Detail`] asks.
    findings: Vec<Finding>,
    /// The same: a patch.
    changes: Vec<u8>,
    pub elapsed: Duration,
}

impl Destination {
    /// `-` is the standard output.
    pub fn named(path: PathBuf) -> Self {
        if input::is_standard_stream(&path) { Self::Stdout } else { Self::File(path) }
    }

    /// `a.cu.hip` for `a.cu`.
    pub fn beside(input: &Path) -> Self {
        if input::is_standard_stream(input) { Self::Stdout } else { Self::File(with_suffix(input, ".hip")) }
    }

    pub fn only_if_changed(self) -> Self {
        if let Self::File(path) = self { Self::Update(path) } else { self }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) | Self::Update(path) | Self::Mirror(path) => Some(path),
            _ => None,
        }
    }
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

impl<'a> Task<'a> {
    pub fn new(input: PathBuf, destination: Destination, options: &'a Options) -> Self {
        Self {
            input,
            destination,
            options,
            copy_to: None,
            depth: 0,
            project: None,
            insight: None,
            lanes: None,
            detail: Detail::Messages,
        }
    }

    pub fn is_source(&self) -> bool {
        self.project.as_ref().is_none_or(|(project, path)| !project.has_build_file(path))
    }

    pub fn run(&self) -> Outcome {
        let start = Instant::now();
        let mut outcome = Outcome { name: input::name(&self.input), ..Outcome::default() };
        if let Err(error) = self.port(&mut outcome) {
            outcome.fail(&error);
        }
        Outcome { elapsed: start.elapsed(), ..outcome }
    }

    fn file<'f>(&'f self, path: &'f Path, text: &'f [u8]) -> File<'f> {
        let file = File::new(path, text).at_depth(self.depth).with_lanes(self.lanes.as_deref());
        let file = match &self.project {
            Some((project, path)) => file.in_project(project, path),
            None => file,
        };
        match &self.insight {
            Some(insight) => file.with_insight(insight),
            None => file,
        }
    }

    /// None for what is no source, or cannot be read a second time.
    fn lane_facts(&self) -> Option<LaneFacts> {
        let text = (self.is_source() && self.input.is_file()).then(|| input::read(&self.input, MAX_SOURCE_BYTES))?;
        Some(LaneFacts::of(&self.file(&self.input, &text.ok()?), self.options))
    }

    fn port(&self, outcome: &mut Outcome) -> Result<()> {
        let text = input::read(&self.input, MAX_SOURCE_BYTES)?;
        let read_header = |path: &Path| path.is_file().then(|| input::read(path, MAX_SOURCE_BYTES).ok()).flatten();
        let path = if input::is_standard_stream(&self.input) { Path::new("stdin.cu") } else { &self.input };
        let file = self.file(path, &text).with_header_reader(&read_header);
        let ported = match kferry_port::port(&file, self.options) {
            Ok(ported) => ported,
            Err(error) => {
                let errors = [error];
                outcome.errors = kferry_base::render(&errors, &outcome.name, &text);
                outcome.findings = Finding::all(&errors, &text);
                return Ok(());
            }
        };
        outcome.warnings = kferry_base::render(&ported.warnings, &outcome.name, &text);
        outcome.warning_codes = ported.warnings.iter().map(|warning| warning.code).collect();
        outcome.is_changed = ported.text != text;
        outcome.is_pending =
            outcome.is_changed && matches!(self.destination, Destination::Nowhere | Destination::Patch);
        (outcome.needs, outcome.requirements, outcome.facts) = (ported.needs, ported.requirements, ported.facts);
        if self.detail >= Detail::Findings {
            outcome.findings = Finding::all(&ported.warnings, &text);
        }
        if self.detail == Detail::Changes {
            outcome.changes = patch::unified(path, &text, &ported.text, &ported.edits);
        }
        if let Some(folder) = self.copy_to {
            keep_copy(folder, path, &ported.text)
                .with_context(|| format!("cannot keep a copy in {}", folder.display()))?;
        }
        match &self.destination {
            Destination::Nowhere => {}
            Destination::Stdout | Destination::Mirror(_) => outcome.text = ported.text,
            Destination::Patch => outcome.text = patch::unified(path, &text, &ported.text, &ported.edits),
            Destination::File(output) => output::write_file(output, &ported.text)?,
            Destination::Update(output) => output::update_file(output, &ported.text)?,
            &Destination::InPlace(backup) => {
                self.replace_input(&text, outcome.is_changed.then_some(&ported.text), backup)?
            }
        }
        outcome.statistics = Some(ported.statistics);
        Ok(())
    }

    fn replace_input(&self, old: &[u8], new: Option<&Vec<u8>>, backup: Backup) -> Result<()> {
        ensure!(self.input.is_file(), "cannot edit {} in place", input::name(&self.input));
        let saved = with_suffix(&self.input, ".prehip");
        if (backup == Backup::Always || (backup == Backup::IfChanged && new.is_some())) && !saved.is_file() {
            output::write_like(&self.input, &saved, |file| file.write_all(old))?;
        }
        new.map_or(Ok(()), |new| output::write_file(&self.input, new))
    }
}

fn keep_copy(folder: &Path, input: &Path, text: &[u8]) -> std::io::Result<()> {
    let prefix = with_suffix(input.file_name().unwrap_or_default().as_ref(), "-");
    let mut copy = tempfile::Builder::new().prefix(&prefix).suffix(".hip").tempfile_in(folder)?;
    copy.write_all(text)?;
    copy.keep()?;
    Ok(())
}

impl Outcome {
    pub fn of(result: Result<()>) -> Self {
        let mut outcome = Self::default();
        if let Err(error) = result {
            outcome.fail(&error);
        }
        outcome
    }

    pub fn fail(&mut self, error: &anyhow::Error) {
        self.errors += &output::error_line(error);
        self.findings.push(Finding::of_file(error));
    }

    pub fn has_failed(&self) -> bool {
        !self.errors.is_empty()
    }
}

/// Prints the results and messages in the order of the inputs.
pub fn deliver(outcomes: &[Outcome], shows_warnings: bool) -> Result<()> {
    let messages =
        outcomes.iter().flat_map(|outcome| [if shows_warnings { &outcome.warnings } else { "" }, &outcome.errors]);
    output::report(&messages.collect::<String>());
    outcomes.iter().filter(|outcome| !outcome.text.is_empty()).try_for_each(|outcome| output::print(&outcome.text))
}
