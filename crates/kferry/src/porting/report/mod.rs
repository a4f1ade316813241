//! What a run of `kferry port` found, for a browser and for other programs.

mod finding;
mod html;
mod json;
mod run;
mod sarif;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use kferry_port::Rocm;

pub use self::finding::Finding;
use self::run::Run;
use super::{Destination, Outcome, Task};
use crate::output;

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
