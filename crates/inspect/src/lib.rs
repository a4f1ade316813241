//! Tools that look into SPIR-V modules. They take any module that can be parsed, valid or not.
//!
//! ```
//! use kferry_inspect::lint::{Lint, lint};
//! use kferry_spirv::{AssembleOptions, Module, assemble};
//!
//! let text = b"%int = OpTypeInt 32 0  %pointer = OpTypePointer Function %int  %type = OpTypeFunction %int
//!     %f = OpFunction %int None %type  %start = OpLabel
//!     %x = OpVariable %pointer Function  %value = OpLoad %int %x  OpReturnValue %value  OpFunctionEnd";
//! let words = assemble(text, &AssembleOptions::default()).unwrap();
//! let report = lint(&Module::parse(&words)?, Lint::ALL)?;
//! assert_eq!(report.findings[0].lint, Lint::UnwrittenRead);
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

#![warn(missing_docs)]

pub mod diff;
pub mod draw;
pub mod embedded;
mod limits;
pub mod lint;
