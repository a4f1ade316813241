//! What `kferry port` and HIPIFY's aliases share: their common flags, and the porting of files.

pub mod compiler_flags;
pub mod config;
mod destination;
pub mod generators;
pub mod mirror;
mod outcome;
mod patch;
pub mod questions;
pub mod report;
mod rounds;
pub mod statistics;
pub mod steps;
pub mod summary;
pub mod supplied;
mod target_flags;
mod task;
pub mod tree;

pub use destination::{Backup, Destination, with_suffix};
pub use outcome::{Outcome, deliver};
pub use target_flags::TargetFlags;
pub use task::Task;
