#![allow(non_upper_case_globals, missing_docs, reason = "the specification spells and explains these names")]

/// A number with names for the values that the grammar knows. Any other value is as good.
macro_rules! open_enum {
    ($type:ident($number:ty), $doc:literal; $($name:ident = $value:literal,)*) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(pub $number);

        impl $type {
            $(pub const $name: Self = Self($value);)*
        }
    };
}

/// Opcodes, enumerants and extended instructions by name. A name that starts with a digit, as the
/// dimension `2D` does, has an underscore before it.
#[rustfmt::skip]
pub mod constants;
#[rustfmt::skip]
pub(super) mod tables;
