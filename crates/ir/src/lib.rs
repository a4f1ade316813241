//! An editable SPIR-V module, and a builder of kernel modules.
//!
//! ```
//! use kferry_ir::{Builder, Module};
//! use kferry_spirv::spec::{FunctionControl, Op};
//!
//! let mut builder = Builder::new(64);
//! let (kernel, void) = (builder.new_id(), builder.void());
//! builder.begin_function(kernel, void, &[], FunctionControl::None);
//! builder.begin_body();
//! builder.effect(Op::Return, &[]);
//! builder.end_function();
//! builder.kernel(kernel, b"nothing");
//! let words = builder.finish(None)?.to_words()?;
//!
//! let loaded = Module::load(&kferry_spirv::Module::parse(&words)?)?;
//! assert_eq!(loaded.functions[0].blocks.len(), 1);
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

mod builder;
mod declare;
mod decorations;
mod edit;
mod effects;
mod evaluate;
mod flow;
mod load;
mod module;
mod types;
mod uses;
mod write;

pub use builder::Builder;
pub use effects::{Effect, Set};
pub use evaluate::{Float, Number};
pub use flow::Flow;
pub use module::{Block, Function, Id, Inst, Module, Operand, Section};
pub use types::Type;
pub use uses::Uses;
