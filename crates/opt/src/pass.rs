use kferry_base::Diagnostic;
use kferry_ir::Module;

use crate::{Job, Optimization, Options, ids, specialize, strip};

/// One step of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pass {
    General(Optimization),
    Job(Job),
    StripDebug,
    StripNonSemantic,
    CompactIds,
    CanonicalizeIds,
    /// Each `SpecId` with its value, written as in assembly text.
    SetSpecDefaults(Vec<(u32, String)>),
    /// The constants with these `SpecId`s, or all.
    FreezeSpecConstants(Option<Vec<u32>>),
    FoldSpecConstants,
}

impl Pass {
    /// The module must be valid, and is valid after. Gives the warnings.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<Vec<Diagnostic>, Diagnostic> {
        let mut warnings = Vec::new();
        match self {
            Self::General(optimization) => optimization.run(module, options),
            Self::Job(job) => job.run(module, options, &mut warnings)?,
            Self::StripDebug => strip::debug(module),
            Self::StripNonSemantic => strip::non_semantic(module),
            Self::CompactIds => module.compact_ids(),
            Self::CanonicalizeIds => ids::canonicalize(module),
            Self::SetSpecDefaults(values) => specialize::set_defaults(module, values)?,
            Self::FreezeSpecConstants(chosen) => specialize::freeze(module, chosen.as_deref()),
            Self::FoldSpecConstants => specialize::fold(module),
        }
        module.sweep();
        ids::keep_below(module, options.max_id_bound)?;
        Ok(warnings)
    }
}
