//! LLVM IR as plain data, with bitcode and text in and out.
//!
//! A [`Module`] keeps what its file said: typed pointers stay typed, and old intrinsics keep their old signatures.

pub mod bitcode;
mod debug_schema;
mod fault;
mod layout;
pub mod limits;
mod model;
mod text;
mod typing;
mod verify;
mod wide;
mod write;

use kferry_base::Diagnostic;

pub use bitcode::is_bitcode;
pub use layout::Layout;
pub use model::*;
pub use text::{print, type_text};
pub use verify::verify;
pub use write::write_bitcode;

/// Reads bitcode or text, of any LLVM from 3.2 on. The module has passed [`verify`].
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
