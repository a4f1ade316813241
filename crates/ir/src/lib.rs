//! An editable SPIR-V module: what kferry's compilers make, and what its optimizer and its linker work on.
//!
//! ```
//! use kferry_ir::{Module, Section};
//!
//! let text = br#"OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
//!     OpName %void "nothing"  %void = OpTypeVoid"#;
//! let words = kferry_spirv::assemble(text, &Default::default()).unwrap();
//! let mut module = Module::load(&kferry_spirv::Module::parse(&words)?)?;
//!
//! // A name goes with what it names.
//! module.remove(module.section(Section::Globals)[0]);
//! module.sweep();
//! assert!(module.section(Section::Names).is_empty());
//! assert!(module.to_words()?.len() < words.len());
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```
//!
//! What this documentation hides serves kferry's other crates, and may change in any release.

#![warn(missing_docs)]

mod builder;
mod declare;
mod decorations;
mod edit;
mod effects;
mod evaluate;
mod flow;
mod function;
mod load;
mod module;
mod operand;
mod sweep;
mod types;
mod uses;
mod write;

pub use builder::Builder;
pub use effects::{Effect, Set};
pub use evaluate::{Float, Number};
pub use flow::Flow;
pub use function::{Block, Function};
pub use module::{Id, Inst, Module, Section};
pub use operand::Operand;
pub use types::Type;
pub use uses::Uses;
