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

#![warn(missing_docs)]

mod assemble;
mod binary;
mod disassemble;
mod environment;
pub mod grammar;
#[doc(hidden)]
mod id_map;
pub mod limits;
#[doc(hidden)]
mod number;
mod place;
mod short;
mod source;
mod version;

pub use assemble::{AssembleOptions, assemble, decode_text};
pub use binary::{Header, Instruction, MAGIC, Module, Operand, Unknown, decode_string, encode_string, read_words};
pub use disassemble::{DisassembleOptions, Names, disassemble};
pub use environment::{Api, TargetEnv};
pub use grammar::generated::constants as spec;
pub use place::Place;
pub use source::SourceLine;
pub use version::Version;
#[doc(hidden)]
pub use {
    assemble::Listing,
    binary::read_words_up_to_damage,
    id_map::IdMap,
    number::{Misfit, NumberType},
    source::{SourceFile, SourceLines, source_files},
};
