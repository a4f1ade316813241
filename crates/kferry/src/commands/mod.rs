//! One module for each subcommand and each alias, with its options and a `run`.

pub mod aliases;
pub mod assemble;
pub mod disassemble;
pub mod spirv_tools;
