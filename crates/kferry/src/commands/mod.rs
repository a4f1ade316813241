//! One module for each subcommand and each alias, with its options and a `run`.

pub mod aliases;
pub mod assemble;
pub mod cfg;
pub mod compile;
pub mod diff;
pub mod disassemble;
pub mod hipify_clang;
pub mod hipify_perl;
pub mod hipify_tree;
pub mod link;
pub mod lint;
pub mod llvm;
pub mod manuals;
pub mod objdump;
pub mod optimize;
pub mod port;
pub mod reduce;
pub mod spirv_tools;
pub mod validate;
