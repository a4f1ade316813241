//! An optimizer for SPIR-V shaders and kernels. Its passes and recipes go by the flags of `spirv-opt`.
//!
//! ```
//! use kferry_opt::{Options, Step, optimize};
//!
//! let text = br#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     OpName %void "nothing"  %void = OpTypeVoid"#;
//! let words = kferry_spirv::assemble(text, &Default::default()).unwrap();
//!
//! let steps = [Step::parse("--strip-debug")?, Step::parse("-O")?];
//! let rules = kferry_validate::Options::default();
//! let optimized = optimize(&words, &steps, &Options::default(), &rules).unwrap();
//! assert!(optimized.words.len() < words.len());
//!
//! let refusal = optimize(&words[..7], &steps, &Options::default(), &rules).unwrap_err();
//! assert!(!refusal.is_valid());
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

#![warn(missing_docs)]

#[doc(hidden)]
mod flags;
#[doc(hidden)]
mod general;
mod ids;
#[doc(hidden)]
mod jobs;
mod load;
mod options;
#[doc(hidden)]
mod pass;
mod run;
mod specialize;
mod strip;

use kferry_base::Diagnostic;
use kferry_validate::{Report, validate};

pub use options::Options;
pub use run::Step;
#[doc(hidden)]
pub use {
    flags::{FLAG_HELP, FlagArgument, flag_argument, parse_flag},
    general::Optimization,
    jobs::{Binding, Job, LiveInputs, Packing},
    load::load,
    pass::Pass,
    run::{Checks, Note, Run},
};

/// What [`optimize`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// The module.
    pub words: Vec<u32>,
    /// What a pass left undone, or why the result may not suit the target.
    pub warnings: Vec<Diagnostic>,
}

/// Validates a module by `rules`, and takes it through the steps in order.
///
/// Fails with the validator's findings, or with the reason why a pass cannot do its job.
pub fn optimize(
    words: &[u32],
    steps: &[Step],
    options: &Options,
    rules: &kferry_validate::Options,
) -> Result<Optimized, Report> {
    let report = validate(words, rules);
    if !report.is_valid() {
        return Err(report);
    }
    let (checks, mut notes) = (Checks { rules: rules.clone(), ..Checks::default() }, Vec::new());
    let mut run = Run::start(words, &checks, &mut notes)?;
    steps.iter().try_for_each(|step| run.step(step, options))?;
    let words = run.finish()?;
    let warnings =
        notes.into_iter().filter_map(|note| if let Note::Warning(warning) = note { Some(warning) } else { None });
    Ok(Optimized { words, warnings: warnings.collect() })
}
