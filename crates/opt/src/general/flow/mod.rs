//! Passes over control flow. Each takes and leaves a function in the shape that [`prune`] gives it.

mod blocks;
mod branches;
mod hoist;
mod loops;
mod peel;
mod repair;
mod returns;
mod select;
mod shape;
mod sink;
mod structure;
mod unroll;
mod unswitch;
mod whole_loops;

pub use blocks::{flatten, into_blocks, merge_blocks, rename_predecessors, skip_empty_blocks, split_loop_headers};
pub use branches::{fold_branches, prune, taken_branch};
pub use hoist::hoist_invariants;
pub use peel::peel;
pub use repair::{demote_opaque_phis, repair_dominance};
pub use returns::merge_returns;
pub use select::convert_ifs;
pub use shape::Shape;
pub use sink::sink;
pub use structure::Structure;
pub use unroll::{Unrolling, unroll};
pub use unswitch::unswitch;
