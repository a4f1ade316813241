//! Repairs of what front ends leave, above all those for HLSL.

pub mod call_arguments;
pub mod forward_references;
pub mod interlocks;
pub mod interpolants;
pub mod invalid_opcodes;
pub mod storage_class;
pub mod unreachable_in_loops;
