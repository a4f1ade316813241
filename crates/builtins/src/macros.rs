//! The macros that every program starts with.

use crate::{Feature, Standard, Target};

/// `#define` lines: the version, the features, and the limits and constants of the language.
///
/// Some expand to `__builtin_inff()`, `__builtin_huge_val()` and `__builtin_nanf("")`.
pub fn predefined_macros(target: &Target) -> String {
    let mut text = String::with_capacity(8192);
    let mut define = |name: &[&str], value: &[&str]| {
        text.extend([&["#define "], name, &[" "], value, &["\n"]].into_iter().flatten().copied());
    };
    let version = (target.standard as u32).to_string();
    define(&["__OPENCL_VERSION__"], &[&version]);
    define(&["__OPENCL_C_VERSION__"], &[&version]);
    target.feature_macros().for_each(|name| define(&[name], &["1"]));
    let (has_half, has_double) = (target.has(Feature::Fp16), target.has(Feature::Fp64));
    for (name, digits) in MATH {
        define(&["M_", name, "_F"], &[digits, "f"]);
        if has_double {
            define(&["M_", name], &[digits]);
        }
        if has_half {
            define(&["M_", name, "_H"], &[digits, "h"]);
        }
    }
    let parts = [
        (true, include_str!("macros/always.h")),
        (has_half, include_str!("macros/half.h")),
        (has_double, include_str!("macros/double.h")),
        (target.has(Feature::Images), "#define __IMAGE_SUPPORT__ 1\n"),
        (target.standard >= Standard::Cl2_0, include_str!("macros/since_2_0.h")),
    ];
    text.extend(parts.iter().filter(|part| part.0).map(|part| part.1));
    text
}

const MATH: [(&str, &str); 13] = [
    ("E", "2.718281828459045235360"),
    ("LOG2E", "1.442695040888963407360"),
    ("LOG10E", "0.434294481903251827651"),
    ("LN2", "0.693147180559945309417"),
    ("LN10", "2.302585092994045684018"),
    ("PI", "3.141592653589793238463"),
    ("PI_2", "1.570796326794896619231"),
    ("PI_4", "0.785398163397448309616"),
    ("1_PI", "0.318309886183790671538"),
    ("2_PI", "0.636619772367581343076"),
    ("2_SQRTPI", "1.128379167095512573896"),
    ("SQRT2", "1.414213562373095048802"),
    ("SQRT1_2", "0.707106781186547524401"),
];
