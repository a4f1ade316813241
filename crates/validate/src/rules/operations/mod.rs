//! Instructions that compute: arithmetic, images, atomics, groups, rays and the extended sets.

mod advisory;
mod arithmetic;
mod atomic;
mod barrier;
mod bitwise;
mod composite;
mod conversion;
mod cooperative_array;
mod cooperative_matrix;
mod cooperative_vector;
mod dot_product;
mod enqueue;
mod extended;
mod graph;
mod group;
mod hit_object;
mod image;
mod logical;
mod pipe;
mod ray;
mod scope;
mod semantics;
mod signature;
mod small_types;
mod stage;
mod tensor;
mod tensor_layout;
mod value;

pub use composite::{logically_match, logically_match_where};
pub use scope::{execution_scope, memory_scope};
pub use signature::advise_if;
pub use small_types::is_storage_only;

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[
    advisory::RULES,
    arithmetic::RULES,
    atomic::RULES,
    barrier::RULES,
    bitwise::RULES,
    composite::RULES,
    conversion::RULES,
    cooperative_array::RULES,
    cooperative_matrix::RULES,
    cooperative_vector::RULES,
    dot_product::RULES,
    enqueue::RULES,
    extended::RULES,
    graph::RULES,
    group::RULES,
    hit_object::RULES,
    image::RULES,
    logical::RULES,
    pipe::RULES,
    ray::RULES,
    stage::RULES,
    tensor::RULES,
    tensor_layout::RULES,
    value::RULES,
];

pub const PASSES: &[Pass] = &[
    small_types::check_uses,
    image::check_textures,
    graph::check_graphs,
    extended::check_lines,
    extended::check_operations,
];
