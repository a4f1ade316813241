//! Shrinks a SPIR-V module while a test finds it interesting.
//!
//! Test runs are what costs, so a candidate is cut to the bone: it holds the instructions that are still wanted, and
//! only what those need in order to be valid. The search is first for the kinds of instructions that matter, and then
//! for which of each kind. Other passes take one way at branches, skip computations, and trim declarations.
//!
//! ```
//! use kferry_reduce::{Options, Reducer, Tester};
//! use kferry_spirv::spec::Op;
//! use kferry_spirv::{AssembleOptions, Module, assemble};
//!
//! struct HasBool;
//!
//! impl Tester for HasBool {
//!     type Error = ();
//!
//!     fn test(&mut self, candidates: &[&[u32]]) -> Result<Vec<bool>, ()> {
//!         let has_bool = |words| Module::parse(words).unwrap().instructions().any(|i| i.opcode() == Op::TypeBool);
//!         Ok(candidates.iter().map(|&words| has_bool(words)).collect())
//!     }
//! }
//!
//! let text = b"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     %void = OpTypeVoid  %bool = OpTypeBool  %true = OpConstantTrue %bool";
//! let words = assemble(text, &AssembleOptions::default()).unwrap();
//! let reduced = Reducer::new(&words, &Options::default()).unwrap().run(&mut HasBool).unwrap();
//! assert_eq!(Module::parse(&reduced.words).unwrap().instructions().len(), 4);
//! ```

#![warn(missing_docs)]

mod candidate;
mod collapse;
mod edits;
mod engine;
mod flow;
mod limits;
mod passes;
mod rules;
mod search;
mod signatures;
mod slice;
mod tester;

pub use engine::{Reduced, Reducer};
pub use tester::{Progress, Tester};

/// What a [`Reducer`] may change, and when it stops.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The rules that every candidate must meet. Without an environment, candidates also stay valid for the oldest
    /// Vulkan or OpenCL that takes the input.
    pub validation: kferry_validate::Options,
    /// Take an invalid input. Candidates may then break the rules that it breaks, and no others.
    pub allow_invalid: bool,
    /// Change only the body of the function with this id.
    pub target_function: Option<u32>,
    /// Stop after so many verdicts.
    pub step_limit: Option<usize>,
}
