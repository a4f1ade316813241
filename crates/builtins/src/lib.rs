//! OpenCL's built-in functions: their signatures, mangled names and SPIR-V forms.

mod target;
mod types;

pub use target::{Feature, Features, Standard, Target};
pub use types::{Access, Base, Image, Pointer, Scalar, Space, Type};
