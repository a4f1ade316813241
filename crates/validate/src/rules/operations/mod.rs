//! Instructions that compute: arithmetic, images, atomics, groups, rays and the extended sets.

use crate::prelude::*;

pub const FAMILIES: &[Rules] = &[];

pub const PASSES: &[Pass] = &[];
