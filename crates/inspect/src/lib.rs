//! Tools that look into SPIR-V modules. They take any module that can be parsed, valid or not.

pub mod diff;
pub mod draw;
pub mod embedded;
mod limits;
pub mod lint;
