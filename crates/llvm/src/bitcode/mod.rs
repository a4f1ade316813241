//! LLVM's binary form.

pub mod codes;
mod read;

pub use read::newer_than_3_2;
pub(crate) use read::read;

/// Whether the bytes start as bitcode does, wrapped or not.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&codes::MAGIC) || bytes.starts_with(&codes::WRAPPER_MAGIC)
}
