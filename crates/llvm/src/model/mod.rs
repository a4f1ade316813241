//! The data model. A short noun ending in `Id` is a dense index, and the table that owns it is indexed with it:
//! `module[type_id]`, `module[constant_id]`, `function[inst_id]`.

/// Declares dense indexes.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

/// Declares an enumeration whose members each have a number in bitcode and a word in text.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $member:ident = $code:literal $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$note])* $member = $code),* }

        impl $name {
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$member => $word),* }
            }

            pub fn from_keyword(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$member),)* _ => None }
            }

            /// The number in the bitcode of today's LLVM.
            pub fn code(self) -> u64 {
                self as u64
            }

            pub fn from_code(code: u64) -> Option<Self> {
                match code { $($code => Some(Self::$member),)* _ => None }
            }
        }
    };
}

mod attribute;
mod constant;
mod debug;
mod global;
mod instruction;
mod interner;
mod metadata;
mod module;
mod operator;
mod types;

pub use attribute::*;
pub use constant::*;
pub use debug::*;
pub use global::*;
pub use instruction::*;
pub use interner::{Name, Names};
pub use metadata::*;
pub use module::*;
pub use operator::*;
pub use types::*;
