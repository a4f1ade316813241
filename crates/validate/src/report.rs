//! What the caller gets back.

use kferry_base::{Diagnostic, Severity};
use kferry_spirv::{Place, SourceLines, limits};

use crate::context::Context;

/// All that was found in one module, in the order of its instructions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Errors and warnings.
    pub findings: Vec<Finding>,
}

/// A broken rule, or a warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong. Its code names the rule.
    pub diagnostic: Diagnostic,
    /// In a Vulkan environment, Vulkan's name for the rule.
    pub vuid: Option<String>,
    /// Absent if it is about the module as a whole.
    pub place: Option<Place>,
}

impl Report {
    /// Whether there is no error.
    pub fn is_valid(&self) -> bool {
        self.errors().next().is_none()
    }

    /// The findings that are not mere warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error)
    }

    pub(crate) fn new<'c>(cx: &'c Context<'c>) -> Self {
        let is_cut_short = cx.has_enough_faults();
        let mut log = cx.take_log();
        let warnings = log.take_warnings().into_iter().map(|fault| (fault.0, Severity::Warning));
        let faults = log.faults.into_iter().map(|fault| (fault.0, Severity::Error));
        let mut all: Vec<_> = faults.chain(warnings).collect();
        all.sort_by_key(|(details, _)| details.instruction);
        let (mut sources, mut findings) = (SourceLines::new(cx.module), Vec::new());
        for (details, severity) in all {
            let mut diagnostic = Diagnostic::error(details.code, details.message);
            diagnostic.severity = severity;
            diagnostic.span = details.instruction.and_then(|index| Some(cx.listing()?.spans[index].clone()));
            let place = |index| Place::new(cx.module.instruction(index), cx.names(), sources.of(index));
            let place = details.instruction.map(place);
            let vuid = details.vuid.filter(|_| cx.is_vulkan()).map(|vuid| format!("VUID-{vuid}"));
            findings.push(Finding { diagnostic, vuid, place });
        }
        if is_cut_short {
            findings
                .push(Diagnostic::error("too-many-errors", format!("stopped after {} errors", limits::ERRORS)).into());
        }
        Self { findings }
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, vuid: None, place: None }
    }
}

/// For an input that could not be read as a module.
impl FromIterator<Diagnostic> for Report {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        Self { findings: diagnostics.into_iter().map(Finding::from).collect() }
    }
}
