//! Translates LLVM IR to SPIR-V, and back.

mod to_spirv;

pub use to_spirv::{ToSpirv, Translated, to_spirv};
