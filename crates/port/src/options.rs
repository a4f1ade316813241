use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::Rocm;

/// How to port. The default needs no knowledge of the project.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Use only the names and headers that this release has.
    pub rocm: Rocm,
    /// Go to rocBLAS, rocSPARSE, rocSOLVER and rocRAND, not to the hip* libraries.
    pub roc: bool,
    /// Take cuDNN to the retired hipDNN, not to MIOpen.
    pub hipdnn: bool,
    /// Also convert names whose counterparts AMD calls experimental.
    pub experimental: bool,
    /// The default is none, while that of `kferry port` is the safe ones.
    pub rewrites: Rewrites,
    /// Write launches as `hipLaunchKernelGGL`.
    pub launch_macro: bool,
    /// Leave the `x` and `y` of a `half2` without their cast.
    #[doc(hidden)]
    pub keep_half2_members: bool,
    /// Warn at each such member, cast or not.
    #[doc(hidden)]
    pub warn_of_half2_members: bool,
    /// Leave alone the branches that a CUDA build with these macros skips.
    pub active_branches_only: Option<Vec<MacroSetting>>,
    /// Where the project's headers are, besides next to the file.
    pub include_directories: Vec<PathBuf>,
    /// Names and headers not to warn of.
    pub quiet_names: Vec<String>,
    /// Identifiers to rename, whatever the table says. One that maps to itself just stays.
    pub extra_names: BTreeMap<String, String>,
    /// The same for headers.
    pub extra_headers: BTreeMap<String, String>,
    /// Codes not to warn of.
    pub allowed_codes: Vec<&'static str>,
}

/// Which of the rewrites beyond names to apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rewrites {
    /// The result needs no file beside it.
    #[default]
    None,
    /// Those that keep the meaning.
    Safe,
    /// Also those that keep it only in part.
    Unsafe,
}

/// A compiler's `-D` or `-U`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum MacroSetting {
    /// `NAME` or `NAME=VALUE`.
    Define(String),
    /// `NAME`.
    Undefine(String),
}
