//! The diagnostics that every library of kferry gives, and how to show them.
//!
//! ```
//! use kferry_base::{Diagnostic, render};
//!
//! let found = Diagnostic::warning("odd", "this is odd").at(4..5).with_advice("Make it even.");
//! assert_eq!(
//!     render(&[found], "a.cu", b"int x;\n"),
//!     "a.cu:1:5: warning: this is odd [odd]\n    1 | int x;\n      |     ^\n      = Make it even.\n",
//! );
//! ```
//!
//! What is hidden from this documentation, here and in kferry's other crates, is shared among them, and may change in
//! any release.

#![warn(missing_docs)]

mod diagnostic;
#[doc(hidden)]
pub mod graph;
mod lines;
mod render;

pub use diagnostic::{Diagnostic, Severity};
pub use render::render;
#[doc(hidden)]
pub use {
    lines::{LineIndex, line_starts, lines_of},
    render::{printable, quote, render_one},
};
