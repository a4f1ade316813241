//! The table. Each file holds the rows of one family, and their lowerings.

mod atomics;
mod conversions;
mod groups;
mod images;
mod integer;
mod math;
mod memory;
mod ordering;
mod pipes;
mod relational;
mod sub_groups;
mod work_items;

use crate::row::Row;

/// A name's first row says what [`crate::Builtin::requirement`] tells of it.
pub const ALL: &[&[Row]] = &[
    work_items::ROWS,
    math::ROWS,
    integer::ROWS,
    relational::ROWS,
    conversions::ROWS,
    memory::ROWS,
    ordering::ROWS,
    atomics::ROWS,
    images::ROWS,
    groups::ROWS,
    sub_groups::ROWS,
    pipes::ROWS,
];
