//! OpenCL's built-in functions: their signatures, mangled names and SPIR-V forms.
//!
//! ```
//! use kferry_builtins::{Builtin, Feature, Standard, Target};
//!
//! let (builtin, mut target) = (Builtin::named(b"to_global").unwrap(), Target::default());
//! assert_eq!(builtin.requirement(), "OpenCL C 2.0 or later and __opencl_c_generic_address_space");
//! assert!(!builtin.is_in(&target));
//!
//! target.standard = Standard::Cl3_0;
//! assert!(builtin.is_in(&target));
//! target.features.set(Feature::GenericAddressSpace, false);
//! assert!(!builtin.is_in(&target));
//! ```

#![warn(missing_docs)]

mod builtin;
mod call;
mod families;
mod macros;
#[doc(hidden)]
mod mangle;
mod pattern;
mod row;
mod signature;
mod target;
#[doc(hidden)]
mod types;

pub use builtin::Builtin;
pub use target::{Feature, Features, Standard, Target};
#[doc(hidden)]
pub use {
    builtin::{Overload, Special},
    macros::predefined_macros,
    mangle::{Part, mangle, mangle_parts, mangle_parts_spir_1_2, mangle_spir_1_2},
    types::{Access, Base, Image, Pointer, Scalar, Space, Type, constant_sampler},
};
