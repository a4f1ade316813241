//! OpenCL's built-in functions: their signatures, mangled names and SPIR-V forms.
//!
//! ```
//! use kferry_builtins::{Builtin, Target, mangle};
//!
//! let overloads = Builtin::named(b"convert_int4_sat").unwrap().overloads(&Target::default());
//! let names: Vec<_> = overloads.iter().map(|overload| mangle("convert_int4_sat", &overload.parameters)).collect();
//! assert!(names.contains(&"_Z16convert_int4_satDv4_f".to_owned()));
//! ```

mod builtin;
mod call;
mod families;
mod macros;
mod mangle;
mod pattern;
mod row;
mod signature;
mod target;
mod types;

pub use builtin::{Builtin, Overload, Special};
pub use macros::predefined_macros;
pub use mangle::{Part, mangle, mangle_parts, mangle_parts_spir_1_2, mangle_spir_1_2};
pub use target::{Feature, Features, Standard, Target};
pub use types::{Access, Base, Image, Pointer, Scalar, Space, Type, constant_sampler};
