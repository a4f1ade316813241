//! LLVM's binary form.

pub mod codes;
