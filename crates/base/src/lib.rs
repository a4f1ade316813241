//! Source positions, diagnostics and graph algorithms, shared by every part of kferry.

mod diagnostic;
pub mod graph;
mod lines;
mod render;

pub use diagnostic::{Diagnostic, Severity};
pub use lines::{LineIndex, lines_of};
pub use render::render;
