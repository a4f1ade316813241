//! SPIR 1.2: the facts of its specification, which the translation follows and the validator checks.

mod kernels;
mod rules;
mod usage;

pub use rules::{spir_faults, validate_spir};
pub use usage::Usage;

pub const EXTENSIONS_NODE: &str = "opencl.used.extensions";
pub const FEATURES_NODE: &str = "opencl.used.optional.core.features";
pub const OPTIONS_NODE: &str = "opencl.compiler.options";

/// Section 2.8: the options that a module records.
pub fn is_recorded(option: &str) -> bool {
    matches!(
        option,
        "-cl-single-precision-constant"
            | "-cl-denorms-are-zero"
            | "-cl-fp32-correctly-rounded-divide-sqrt"
            | "-cl-opt-disable"
            | "-cl-mad-enable"
            | "-cl-no-signed-zeros"
            | "-cl-unsafe-math-optimizations"
            | "-cl-finite-math-only"
            | "-cl-fast-relaxed-math"
            | "-w"
            | "-Werror"
            | "-cl-kernel-arg-info"
    )
}

pub fn triple(address_bits: u32) -> &'static str {
    if address_bits == 32 { "spir-unknown-unknown" } else { "spir64-unknown-unknown" }
}

pub fn data_layout(address_bits: u32) -> String {
    format!(
        "e-p:{0}:{0}:{0}-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-\
         v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024",
        address_bits
    )
}

/// The function's name in a mangled symbol, and the codes of its parameters.
fn split_symbol(symbol: &[u8]) -> Option<(&str, &str)> {
    let rest = str::from_utf8(symbol.strip_prefix(b"_Z")?).ok()?;
    let (length, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    rest.split_at_checked(length.parse().ok()?)
}
