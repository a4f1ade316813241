//! LLVM's text form, `.ll`.

mod float;
mod print;
mod spelling;

pub use print::{print, type_text};
