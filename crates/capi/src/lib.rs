//! kferry's SPIR-V tools as a C library, with the ABI of SPIRV-Tools' `libspirv.h`.
//!
//! It has no Rust API. The headers in `include/` say what each function does and asks of its caller, and
//! `cargo xtask install` builds the libraries.
//!
//! A pointer to one object is taken as an `Option` of a reference or a `Box`, so null is always handled. The engines
//! run inside [`boundary::guarded`], which no panic leaves. Callbacks run outside it, on the caller's own stack, and the
//! functions that make them are `"C-unwind"`: a C++ exception passes through, and frees what it passes.

#[macro_use]
mod setters;

mod boundary;
mod buffers;
mod context;
mod diagnostic;
mod environment;
mod linker;
mod message;
mod module;
mod names;
mod operand;
mod optimizer;
mod optimizer_options;
mod parser;
mod reducer_options;
mod status;
mod text;
mod validator;
mod validator_options;
mod verdict;
