//! Translates LLVM IR to SPIR-V for OpenCL and back, and checks SPIR 1.2.
//!
//! ```
//! use kferry_bridge::{Builtins, ToSpirv, to_llvm, to_spirv};
//!
//! let kernel = kferry_llvm::read(
//!     b"define spir_kernel void @clear(ptr addrspace(1) %p) {
//!         store i32 0, ptr addrspace(1) %p
//!         ret void
//!     }",
//! )?;
//! let spirv = to_spirv(&kernel, &ToSpirv::default()).module.expect("there is no error");
//! assert_eq!(spirv.to_words()?[0], 0x0723_0203);
//!
//! let text = kferry_llvm::print(&to_llvm(&spirv, Builtins::default())?)?;
//! assert!(text.contains("spir_kernel void @clear(i32 addrspace(1)* %p)"));
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

#![warn(missing_docs)]

mod spir;
mod to_llvm;
mod to_spirv;

pub use spir::{spir_faults, validate_spir};
pub use to_llvm::{Builtins, to_llvm, to_spir};
pub use to_spirv::{ToSpirv, Translated, to_spirv};
