//! LLVM's text form, `.ll`.

mod float;
mod parse;
mod print;
mod spelling;

pub(crate) use parse::parse;
pub use print::{print, type_text};

use crate::Name;

/// What follows a `%` or an `@`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Id {
    Named(Name),
    Numbered(u32),
}

/// Whether a byte may be in a name that has no quotes.
fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}
