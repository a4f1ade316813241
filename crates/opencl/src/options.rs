//! What a caller can ask for.

use std::path::PathBuf;

use kferry_base::{Diagnostic, Severity};
use kferry_builtins::{Target, predefined_macros};
use kferry_lex::preprocess::{self, Definition};
use kferry_spirv::Version;

use crate::check::intrinsics;
use crate::parse::attributes;

/// The compiler's flags. The default is OpenCL C 1.2 with every extension, for 64 bits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The language's version, the device's features and the width of pointers.
    pub target: Target,
    /// Shape the module for SPIR 1.2: a built-in is an import under its mangled name, a sampler is an `int`, and
    /// strings hold what SPIR's metadata needs. No driver takes such a module as SPIR-V.
    pub for_spir: bool,
    /// Without one, the module gets the lowest that serves.
    pub spirv_version: Option<Version>,
    /// `-D` and `-U`, in order.
    pub definitions: Vec<Definition>,
    /// `-include`.
    pub forced_includes: Vec<PathBuf>,
    /// `-iquote`.
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub include_dirs: Vec<PathBuf>,
    /// The `-cl-` flags for floating point.
    pub math: Math,
    /// The `-W` flags.
    pub warnings: Warnings,
    /// Keep source lines and the names of variables.
    pub source_lines: bool,
    /// Keep the types and qualifiers of kernels' parameters, for `clGetKernelArgInfo`.
    pub kernel_argument_info: bool,
    /// The options as the user typed them, to be recorded in the module.
    pub recorded: Option<String>,
}

/// What floating-point code may give up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Math {
    /// `-cl-single-precision-constant`.
    pub single_precision_constants: bool,
    /// The driver may fuse any multiplication with an addition.
    pub fuses_freely: bool,
    /// As if `#pragma OPENCL FP_CONTRACT OFF` came first.
    pub never_contracts: bool,
    /// `-cl-no-signed-zeros`.
    pub no_signed_zeros: bool,
    /// `-cl-finite-math-only`.
    pub finite_only: bool,
    /// `-cl-unsafe-math-optimizations`.
    pub is_unsafe: bool,
    /// Defines `__FAST_RELAXED_MATH__`.
    pub is_relaxed: bool,
}

/// What becomes of warnings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Warnings {
    /// `-w`.
    pub are_hidden: bool,
    /// `-Werror`.
    pub are_errors: bool,
    /// By code. `None` hides a warning. The last that names one counts.
    pub overrides: Vec<(String, Option<Severity>)>,
}

impl Warnings {
    /// Gives the diagnostic its severity, and says whether it is shown.
    #[doc(hidden)]
    pub fn apply(&self, diagnostic: &mut Diagnostic) -> bool {
        if diagnostic.severity == Severity::Error {
            return true;
        }
        let usual = if self.are_errors { Severity::Error } else { Severity::Warning };
        let chosen = self.overrides.iter().rfind(|(code, _)| code == diagnostic.code).map_or(Some(usual), |row| row.1);
        chosen.filter(|_| !self.are_hidden).inspect(|&severity| diagnostic.severity = severity).is_some()
    }
}

impl Options {
    pub(crate) fn for_preprocessor(&self) -> preprocess::Options {
        let bits = self.target.address_bits;
        let mut predefined = predefined_macros(&self.target) + include_str!("predefined.h");
        let format = if self.for_spir { "SPIR" } else { "SPIRV" };
        predefined += &format!("#define __{format}__ 1\n#define __{format}{bits}__ 1\n");
        predefined += &format!("#define __SIZEOF_POINTER__ {}\n", bits / 8);
        predefined += &format!("#define __FINITE_MATH_ONLY__ {}\n", u8::from(self.math.finite_only));
        if self.math.is_relaxed {
            predefined += "#define __FAST_RELAXED_MATH__ 1\n";
        }
        preprocess::Options {
            predefined,
            definitions: self.definitions.clone(),
            forced_includes: self.forced_includes.clone(),
            quote_dirs: self.quote_dirs.clone(),
            include_dirs: self.include_dirs.clone(),
            built_in_headers: &["opencl_spir.h", "opencl.h", "opencl-c.h", "opencl-c-base.h"],
            has: Some(|query, name| match query {
                "__has_builtin" => intrinsics::Intrinsic::named(name).is_some(),
                "__has_attribute" => attributes::is_known(name),
                _ => matches!(
                    name,
                    b"c_static_assert"
                        | b"c_generic_selections"
                        | b"c_alignas"
                        | b"c_alignof"
                        | b"attribute_overloadable"
                ),
            }),
        }
    }
}
