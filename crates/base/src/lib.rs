//! Source positions, diagnostics and graph algorithms, shared by every part of kferry.

mod diagnostic;
pub mod graph;
mod lines;
mod render;

pub use diagnostic::{Diagnostic, Severity};
pub use lines::{LineIndex, line_starts, lines_of};
pub use render::{printable, quote, render, render_one};
