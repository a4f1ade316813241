//! The porting of one file, from reading it to writing the result.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use kferry_port::{File, Insight, LaneFacts, LanePlan, MAX_SOURCE_BYTES, Options, Project};

use super::report::{Detail, Finding};
use super::{Backup, Destination, Outcome, patch, with_suffix};
use crate::{input, output};

#[derive(Clone)]
pub struct Task<'a> {
    pub input: PathBuf,
    pub destination: Destination,
    pub options: &'a Options,
    /// A folder that keeps a copy of the result.
    pub copy_to: Option<&'a Path>,
    /// The tree that the input is in, and its path there.
    pub project: Option<(Arc<Project>, PathBuf)>,
    pub insight: Option<Arc<Insight>>,
    /// Boxed, since few files have one.
    pub lanes: Option<Box<LanePlan>>,
    pub detail: Detail,
}

impl<'a> Task<'a> {
    pub fn new(input: PathBuf, destination: Destination, options: &'a Options) -> Self {
        Self {
            input,
            destination,
            options,
            copy_to: None,
            project: None,
            insight: None,
            lanes: None,
            detail: Detail::Messages,
        }
    }

    fn is_source(&self) -> bool {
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
        let file = File::new(path, text).with_lanes(self.lanes.as_deref());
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
    pub(super) fn lane_facts(&self) -> Option<LaneFacts> {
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
