//! LLVM IR as plain data, with bitcode and text in and out.
//!
//! A [`Module`] keeps what its file said: typed pointers stay typed, and old intrinsics keep their old signatures.
//! Its parts are not yet for other projects, and `kferry-bridge` translates it.
//!
//! ```
//! use kferry_llvm::{is_bitcode, print, read, write_bitcode};
//!
//! // The syntax of LLVM 3.2.
//! let module = read(b"define i32 @get(i32* %p) { %n = load i32* %p  ret i32 %n }")?;
//! let bitcode = write_bitcode(&module)?;
//! assert!(is_bitcode(&bitcode));
//! assert!(print(&read(&bitcode)?)?.contains("%n = load i32, i32* %p"));
//! # Ok::<(), kferry_base::Diagnostic>(())
//! ```

#![warn(missing_docs)]

mod bitcode;
mod debug_schema;
mod fault;
#[doc(hidden)]
mod layout;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
mod model;
mod text;
mod typing;
mod verify;
mod wide;
mod write;

use kferry_base::Diagnostic;

pub use bitcode::{is_bitcode, newer_than_3_2};
#[doc(hidden)]
pub use layout::Layout;
pub use model::Module;
#[doc(hidden)]
pub use model::*;
pub use text::print;
pub use verify::verify;
pub use write::write_bitcode;

/// Reads bitcode or text, of any LLVM from 3.2 on. The types of operands, the blocks and dominance are verified.
///
/// An error in text has a span. One in bitcode names its byte or its function.
pub fn read(bytes: &[u8]) -> Result<Module, Diagnostic> {
    if bytes.len() > limits::INPUT_BYTES {
        return Err(*fault::too_large(format!("the input is larger than {} MiB", limits::INPUT_BYTES >> 20)));
    }
    if !is_bitcode(bytes) {
        return text::parse(bytes).map_err(|fault| *fault);
    }
    let module = bitcode::read(bytes).map_err(|fault| *fault)?;
    verify(&module)?;
    Ok(module)
}
