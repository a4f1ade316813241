//! SPIR-V's grammar, a borrowed view of modules, and assembly text in and out.
//!
//! ```
//! use kferry_spirv::spec::Op;
//! use kferry_spirv::{AssembleOptions, DisassembleOptions, Module, assemble, disassemble};
//!
//! let text = b"%i32 = OpTypeInt 32 1  %answer = OpConstant %i32 0x2a";
//! let words = assemble(text, &AssembleOptions::default()).unwrap();
//!
//! let module = Module::parse(&words).unwrap();
//! assert_eq!(module.definition(2).unwrap().opcode(), Op::Constant);
//!
//! let mut listing = Vec::new();
//! disassemble(&module, &DisassembleOptions::default(), &mut listing).unwrap();
//! assert!(listing.ends_with(b"%int_42 = OpConstant %int 42\n"));
//! ```

mod assemble;
mod binary;
mod disassemble;
mod environment;
pub mod grammar;
mod id_map;
pub mod limits;
mod number;
mod short;
mod source;
mod version;

pub use assemble::{AssembleOptions, Listing, assemble, decode_text};
pub use binary::{Header, Instruction, MAGIC, Module, Operand, Unknown, decode_string, encode_string, read_words};
pub use disassemble::{DisassembleOptions, Names, disassemble};
pub use environment::{Api, TargetEnv};
pub use grammar::generated::constants as spec;
pub use id_map::IdMap;
pub use number::{Misfit, NumberType};
pub use source::{SourceFile, SourceLine, SourceLines, source_files};
pub use version::Version;
