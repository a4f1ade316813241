//! Source positions and diagnostics, shared by every part of kferry.

mod diagnostic;
mod lines;
mod render;

pub use diagnostic::{Diagnostic, Severity};
pub use lines::LineIndex;
pub use render::render;
