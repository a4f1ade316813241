//! What a module asks of the device: capabilities, extensions, the memory model and execution modes.

pub mod amd;
pub mod controls;
pub mod memory_model;
pub mod trim;
pub mod volatile;
