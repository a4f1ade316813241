//! Checks SPIR-V modules against the specification and the rules of Vulkan, OpenCL and OpenGL.
//!
//! ```
//! use kferry_spirv::{AssembleOptions, assemble};
//! use kferry_validate::{Options, validate};
//!
//! let text = b"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
//! let words = assemble(text, &AssembleOptions::default()).unwrap();
//! assert!(validate(&words, &Options::default()).is_valid());
//! ```
#![allow(dead_code, unused_imports, unused_macros, reason = "not every family of rules is here yet")]

#[macro_use]
mod fault;
mod context;
mod options;
mod report;
mod rules;
mod shape;

use kferry_spirv::Module;

pub use options::{DescriptorLayout, Flag, Limits, Options};
pub use report::{Finding, Place, Report, SourceLine};

/// Finds every independent error in a module.
pub fn validate(words: &[u32], options: &Options) -> Report {
    let module = match Module::parse(words) {
        Ok(module) => module,
        Err(damage) => return Report::unreadable(damage),
    };
    match context::Context::new(&module, options) {
        Ok(cx) => {
            rules::check(&cx);
            Report::new(&cx)
        }
        Err(refusal) => Report::unreadable(refusal),
    }
}

/// What nearly every rule needs.
mod prelude {
    pub use kferry_spirv::Version;
    pub use kferry_spirv::grammar::{InstructionSet, OperandKind};
    pub use kferry_spirv::spec::*;

    pub use crate::context::{Arg, Context, Decor, EntryPoint, Function, Holds, Inst, Named, Ty, one_of};
    pub use crate::fault::{Check, Fault, WithVuid};
    pub use crate::rules::{Pass, Rules};
    pub use crate::shape::*;
}
