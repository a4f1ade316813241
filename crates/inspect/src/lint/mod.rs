//! Finds what is valid, but probably does not do what its author meant.

mod bounds;
mod code;
mod divergence;
mod guards;
mod memory;
mod places;
mod sources;
mod unwritten;
mod values;

use kferry_base::Diagnostic;
use kferry_ir::{Inst, Module};
use kferry_spirv::{Names, Place, SourceLine, SourceLines};
use rustc_hash::FxHashMap;

use crate::limits::FINDINGS;
use code::Code;
use sources::Group;

/// A kind of likely fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lint {
    /// A derivative that only some fragments of a quad may take.
    DivergentDerivative,
    /// A barrier or a collective that only some invocations of a workgroup may reach.
    DivergentBarrier,
    /// A read of a variable that nothing writes.
    UnwrittenRead,
    /// A constant index outside an array, a vector or a matrix.
    IndexOutOfBounds,
}

impl Lint {
    /// Every lint.
    pub const ALL: &[Self] =
        &[Self::DivergentDerivative, Self::DivergentBarrier, Self::UnwrittenRead, Self::IndexOutOfBounds];

    /// Its name on the command line, which is also the code of its findings.
    pub fn name(self) -> &'static str {
        match self {
            Self::DivergentDerivative => "divergent-derivative",
            Self::DivergentBarrier => "divergent-barrier",
            Self::UnwrittenRead => "unwritten-read",
            Self::IndexOutOfBounds => "index-out-of-bounds",
        }
    }
}

/// A remark on one instruction.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// What there is to say.
    pub message: String,
    /// The instruction.
    pub place: Place,
}

/// One likely fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What found it.
    pub lint: Lint,
    /// What and where it is.
    pub note: Note,
    /// Each explains the one before it.
    pub reasons: Vec<Note>,
}

/// All that was found in one module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// In the order of their instructions.
    pub findings: Vec<Finding>,
    /// Whether a limit was reached, so that there may be more to find.
    pub is_cut_short: bool,
}

/// What a lint says: the finding, and then its reasons.
type Remarks = Vec<(Inst, String)>;

/// The module need not be valid, but the findings are only as sound as it is.
pub fn lint(view: &kferry_spirv::Module, lints: &[Lint]) -> Result<Report, Diagnostic> {
    let (module, names) = (Module::load(view)?, Names::friendly(view));
    let code = Code::new(view, &module, &names);
    let (mut found, mut is_cut_short) = (Vec::new(), false);
    for &lint in lints {
        let remarks = match lint {
            Lint::DivergentDerivative => divergence::find(&code, Group::Quad, &mut is_cut_short),
            Lint::DivergentBarrier => divergence::find(&code, Group::Workgroup, &mut is_cut_short),
            Lint::UnwrittenRead => unwritten::find(&code),
            Lint::IndexOutOfBounds => bounds::find(&code),
        };
        is_cut_short |= remarks.len() > FINDINGS;
        found.extend(remarks.into_iter().take(FINDINGS).map(|remarks| (lint, remarks)));
    }
    found.sort_by_key(|(_, remarks)| remarks[0].0.index());

    let mut indexes: Vec<usize> =
        found.iter().flat_map(|(_, remarks)| remarks).map(|remark| remark.0.index()).collect();
    indexes.sort_unstable();
    let mut lines = SourceLines::new(view);
    let lines: FxHashMap<usize, SourceLine> = indexes.into_iter().filter_map(|at| Some((at, lines.of(at)?))).collect();
    let note = |(inst, message): (Inst, String)| {
        let place = Place::new(view.instruction(inst.index()), &names, lines.get(&inst.index()).cloned());
        Note { message, place }
    };
    let findings = found.into_iter().filter_map(|(lint, remarks)| {
        let mut notes = remarks.into_iter().map(note);
        Some(Finding { lint, note: notes.next()?, reasons: notes.collect() })
    });
    Ok(Report { findings: findings.collect(), is_cut_short })
}
