//! Translates LLVM IR to SPIR-V, and back.

mod spir;
mod to_llvm;
mod to_spirv;

pub use spir::validate_spir;
pub use to_llvm::{Builtins, to_llvm, to_spir};
pub use to_spirv::{ToSpirv, Translated, to_spirv};
