//! Text spells `half`, `bfloat` and `float` constants as the `double` of the same value. The conversions work on bits,
//! so that a NaN keeps its payload.

use crate::FloatKind;

const DOUBLE_FRACTION: u32 = 52;

/// The widths of the exponent and the fraction.
fn widths(kind: FloatKind) -> Option<(u32, u32)> {
    match kind {
        FloatKind::Half => Some((5, 10)),
        FloatKind::BFloat => Some((8, 7)),
        FloatKind::Float => Some((8, 23)),
        _ => None,
    }
}

/// The bits of the `double` that equals a float of at most 64 bits.
pub fn widen(kind: FloatKind, bits: u64) -> u64 {
    let Some((exponent_bits, fraction_bits)) = widths(kind) else { return bits };
    let (top, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    let (exponent, fraction) = (bits >> fraction_bits & top, bits & ((1 << fraction_bits) - 1));
    let magnitude = match exponent {
        0 => (fraction as f64 * f64::from_bits((1024 - bias - u64::from(fraction_bits)) << DOUBLE_FRACTION)).to_bits(),
        _ => {
            let exponent = if exponent == top { 0x7ff } else { exponent + 1023 - bias };
            exponent << DOUBLE_FRACTION | fraction << (DOUBLE_FRACTION - fraction_bits)
        }
    };
    bits >> (exponent_bits + fraction_bits) << 63 | magnitude
}

/// The bits of the float that equals a `double`, if there is one.
pub fn narrow(kind: FloatKind, double: u64) -> Option<u64> {
    let Some((exponent_bits, fraction_bits)) = widths(kind) else {
        return (kind == FloatKind::Double).then_some(double);
    };
    let (top, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    let (exponent, fraction) = ((double >> DOUBLE_FRACTION & 0x7ff) as i32, double & ((1 << DOUBLE_FRACTION) - 1));
    let cut = DOUBLE_FRACTION - fraction_bits;
    let magnitude = match if exponent == 0x7ff { top } else { (exponent - 1023 + bias).min(top) } {
        normal @ 1.. => (normal as u64) << fraction_bits | fraction >> cut,
        below => (1 << DOUBLE_FRACTION | fraction).unbounded_shr(cut + 1 + below.unsigned_abs()),
    };
    let bits = double >> 63 << (exponent_bits + fraction_bits) | magnitude;
    (widen(kind, bits) == double).then_some(bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_a_float_is_the_machines_conversion() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in [0, 1, 0x7f_ffff, 1 << 31, 0x7f80_0000].into_iter().chain((0..10_000).map(|_| random.u32(..))) {
            let (float, wide) = (f32::from_bits(bits), widen(FloatKind::Float, bits.into()));
            assert!(if float.is_nan() { f64::from_bits(wide).is_nan() } else { f64::from(float).to_bits() == wide });
            assert_eq!(narrow(FloatKind::Float, wide), Some(bits.into()));
        }
    }

    #[test]
    fn narrowing_is_exact_or_fails() {
        for kind in [FloatKind::Half, FloatKind::BFloat] {
            assert!((0..1 << 16).all(|bits| narrow(kind, widen(kind, bits)) == Some(bits)));
        }
        assert_eq!(narrow(FloatKind::Half, 65504f64.to_bits()), Some(0x7bff));
        for inexact in [0.1, 65536.0, 2f64.powi(-25)] {
            assert_eq!(narrow(FloatKind::Half, inexact.to_bits()), None);
        }
    }
}
