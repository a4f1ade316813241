//! LLVM IR as plain data, with bitcode and text in and out.
//!
//! A [`Module`] keeps what its file said: typed pointers stay typed, and old intrinsics keep their old signatures.

pub mod bitcode;
mod layout;
mod model;

pub use layout::Layout;
pub use model::*;
