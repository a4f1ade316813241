//! Passes over calls.

mod inline;
mod kill;
mod policy;

pub use inline::inline;
pub use kill::wrap_kills;
pub use policy::Inlining;
