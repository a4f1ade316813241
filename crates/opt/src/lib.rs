//! An optimizer for SPIR-V shaders and kernels.

mod general;
mod options;
mod pass;

pub use general::Optimization;
pub use options::Options;
pub use pass::Pass;
