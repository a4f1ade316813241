//! The rules that only warn: of code that will not build, or will silently mean something else.

mod collisions;
mod device_pointer;
mod device_side;
mod launch_bounds;
mod ptx;
mod unbalanced;
pub mod warp;

use crate::job::Rule;

pub const ALL: &[Rule] = &[
    warp::masks,
    warp::ballots,
    warp::sizes,
    ptx::check,
    launch_bounds::check,
    device_side::check,
    device_pointer::check,
    collisions::overloads,
    collisions::case_labels,
    collisions::copied_declarations,
    unbalanced::check,
];
