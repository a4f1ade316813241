//! An optimizer for SPIR-V shaders and kernels.
//!
//! ```
//! use kferry_opt::{Options, load, parse_flag};
//!
//! let text = br#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     OpName %void "nothing"  %void = OpTypeVoid"#;
//! let words = kferry_spirv::assemble(text, &Default::default()).unwrap();
//!
//! let mut module = load(&words)?;
//! for pass in parse_flag("--strip-debug")? {
//!     pass.run(&mut module, &Options::default())?;
//! }
//! assert!(module.to_words()?.len() < words.len());
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

mod flags;
mod general;
mod ids;
mod jobs;
mod load;
mod options;
mod pass;
mod run;
mod specialize;
mod strip;

pub use flags::{FLAG_HELP, FlagArgument, flag_argument, parse_flag};
pub use general::Optimization;
pub use jobs::{Binding, Job, LiveInputs, Packing};
pub use load::load;
pub use options::Options;
pub use pass::Pass;
pub use run::{Checks, Note, Run, Step};
