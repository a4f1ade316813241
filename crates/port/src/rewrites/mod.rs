//! The rules that edit.

mod arch;
mod calls;
mod half2;
pub mod includes;
mod launches;
mod names;
mod pasting;
pub mod runtime_header;
mod strings;

use crate::job::Rule;

/// Rules that move text come last, so that what they move is already converted.
pub const ALL: &[Rule] = &[
    names::apply,
    arch::apply,
    strings::apply,
    pasting::apply,
    includes::apply,
    runtime_header::apply,
    half2::apply,
    calls::apply,
    launches::apply,
];
