//! What the caller gets back.

use kferry_base::{Diagnostic, Severity};

use crate::context::Context;

/// All that was found in one module, in the order of its instructions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    pub findings: Vec<Finding>,
}

/// A broken rule, or a warning.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// In a Vulkan environment, Vulkan's name for the rule.
    pub vuid: Option<String>,
    pub place: Option<Place>,
}

/// The instruction that a finding is about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// Among the module's instructions, from 0.
    pub index: usize,
    pub byte_offset: usize,
    /// As assembly, with friendly names.
    pub text: String,
    pub source: Option<SourceLine>,
}

/// Where the module's debug information says that an instruction came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
    /// Zero if it is not known.
    pub column: u32,
    /// The line itself, if the module holds its source.
    pub text: Option<String>,
}

impl Report {
    pub fn is_valid(&self) -> bool {
        self.errors().next().is_none()
    }

    /// The findings that are not mere warnings.
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error)
    }

    pub(crate) fn unreadable(diagnostic: Diagnostic) -> Self {
        Self { findings: vec![Finding { diagnostic, vuid: None, place: None }] }
    }

    pub(crate) fn new(cx: &Context) -> Self {
        let mut faults = cx.take_faults();
        faults.sort_by_key(|fault| fault.0.instruction);
        let place = |index| {
            let instruction = cx.module.instruction(index);
            let text = cx.names().instruction_text(instruction);
            Place { index, byte_offset: instruction.byte_offset(), text, source: None }
        };
        let findings = faults.into_iter().map(|fault| Finding {
            vuid: fault.0.vuid.filter(|_| cx.is_vulkan()).map(|vuid| format!("VUID-{vuid}")),
            place: fault.0.instruction.map(place),
            diagnostic: Diagnostic::error(fault.0.code, fault.0.message),
        });
        Self { findings: findings.collect() }
    }
}
