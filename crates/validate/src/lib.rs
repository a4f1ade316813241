//! Checks SPIR-V modules against the specification and the rules of Vulkan, OpenCL and OpenGL.
//!
//! ```
//! use kferry_spirv::{AssembleOptions, TargetEnv, assemble};
//! use kferry_validate::{Options, validate};
//!
//! let text = b"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
//! let words = assemble(text, &AssembleOptions::default()).unwrap();
//! let mut options = Options::default();
//! assert!(validate(&words, &options).is_valid());
//!
//! options.target_env = TargetEnv::named("vulkan1.3");
//! let report = validate(&words, &options);
//! let error = report.errors().next().unwrap();
//! assert_eq!(error.diagnostic.code, "capability-environment");
//! assert_eq!(error.place.as_ref().unwrap().text, "OpCapability Linkage");
//! ```

#![warn(missing_docs)]

#[macro_use]
mod fault;
mod context;
#[doc(hidden)]
mod flags;
mod limits;
mod options;
mod report;
mod rules;
mod shape;

use kferry_spirv::{AssembleOptions, Module, TargetEnv, assemble};

#[doc(hidden)]
pub use flags::Flag;
pub use kferry_spirv::Place;
pub use options::{DescriptorLayout, Limits, Options};
pub use report::{Finding, Report};

/// Finds every independent error in a module.
pub fn validate(words: &[u32], options: &Options) -> Report {
    check(words, None, options)
}

/// Takes assembly text. Findings have their place in it, and call ids what it calls them.
///
/// The module has the version of a leading `; Version:` comment, or else the environment's newest.
pub fn validate_text(text: &[u8], options: &Options) -> Report {
    let mut assembly = AssembleOptions::default();
    assembly.default_version = options.target_env.map(TargetEnv::spirv_version);
    assemble(text, &assembly).map_or_else(Report::from_iter, |words| check(&words, Some(text), options))
}

fn check(words: &[u32], text: Option<&[u8]>, options: &Options) -> Report {
    let report = Module::parse_up_to_damage(words).and_then(|(module, damage)| {
        // The limit on the bound is an option here.
        damage.filter(|damage| damage.code != "huge-bound").map_or(Ok(()), Err)?;
        let cx = context::Context::new(&module, text, options)?;
        rules::check(&cx);
        Ok(Report::new(&cx))
    });
    report.unwrap_or_else(|refusal| Report::from_iter([refusal]))
}

/// What nearly every rule needs.
mod prelude {
    pub use kferry_spirv::Version;
    pub use kferry_spirv::grammar::{InstructionSet, OperandKind};
    pub use kferry_spirv::spec::*;

    pub use crate::context::{Arg, Context, Decor, EntryPoint, Holds, Inst, Named, Ty, one_of};
    pub use crate::fault::{Cause, Check, Fault, WithVuid};
    pub use crate::rules::{Pass, Rules};
    pub use crate::shape::*;
}
