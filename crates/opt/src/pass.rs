use kferry_base::Diagnostic;
use kferry_ir::Module;

use crate::{Optimization, Options};

/// One step of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pass {
    General(Optimization),
}

impl Pass {
    /// The module must be valid, and is valid after.
    pub fn run(&self, module: &mut Module, options: &Options) -> Result<(), Diagnostic> {
        match self {
            Self::General(optimization) => optimization.run(module, options)?,
        }
        module.sweep();
        Ok(())
    }
}
