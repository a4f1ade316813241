//! What became of one file.

use std::time::Duration;

use anyhow::Result;
use kferry_port::{FileFacts, Requirement, Statistics, SuppliedFile};

use super::report::Finding;
use crate::output;

#[derive(Default)]
pub struct Outcome {
    pub name: String,
    /// What is still to be printed, or put into the mirror.
    pub text: Vec<u8>,
    pub(super) warnings: String,
    pub(super) errors: String,
    pub warning_codes: Vec<&'static str>,
    /// Absent if the file could not be ported.
    pub statistics: Option<Statistics>,
    pub is_changed: bool,
    /// It would change, but nothing was written.
    pub is_pending: bool,
    pub(super) needs: Option<SuppliedFile>,
    pub(super) requirements: Vec<Requirement>,
    pub(super) facts: FileFacts,
    /// For the reports, as the task's [`Detail`] asks.
    pub(super) findings: Vec<Finding>,
    /// The same: a patch.
    pub(super) changes: Vec<u8>,
    pub elapsed: Duration,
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
