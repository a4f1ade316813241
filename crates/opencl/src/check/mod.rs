//! The meaning of what is parsed: its types, its conversions, and whether OpenCL C allows it.

mod accesses;
mod assignments;
pub mod calls;
mod conversions;
mod functions;
pub mod intrinsics;
mod names;
mod objects;
mod operators;
mod pointers;
mod vectors;
