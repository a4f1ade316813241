/// One of IEEE 754's binary formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Float {
    Half = 16,
    Single = 32,
    Double = 64,
}

impl Float {
    pub fn of_width(width: u32) -> Option<Self> {
        [Self::Half, Self::Single, Self::Double].into_iter().find(|&format| format as u32 == width)
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => {
                let (exponent, fraction) = (bits >> 10 & 31, (bits & 1023) as f64);
                let magnitude = match exponent {
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    0 => fraction / f64::from(1 << 24),
                    _ => (1024.0 + fraction) * f64::from(1u32 << exponent) / f64::from(1 << 25),
                };
                if bits >> 15 == 1 { -magnitude } else { magnitude }
            }
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Every NaN comes out as the same one, whatever the host makes.
    pub fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.infinity() | 1 << (self.fraction_bits() - 1);
        }
        let bits = value.to_bits();
        let (exponent, fraction) = ((bits >> 52 & 0x7FF) as i64, bits & ((1 << 52) - 1));
        self.round(bits >> 63 == 1, (fraction | u64::from(exponent > 0) << 52).into(), exponent.max(1) - 1075)
    }

    pub fn sign(self) -> u64 {
        1 << (self as u32 - 1)
    }

    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    /// The float nearest to `whole * 2^scale`; of two, the even one.
    pub fn round(self, is_negative: bool, whole: u128, scale: i64) -> u64 {
        let (sign, digits) = (if is_negative { self.sign() } else { 0 }, i64::from(self.fraction_bits()));
        let Some(top) = whole.checked_ilog2() else { return sign };
        let bias = (self.infinity() >> (digits + 1)) as i64;
        let exponent = (scale + i64::from(top)).max(1 - bias);
        if exponent > bias {
            return sign | self.infinity();
        }
        let kept = match exponent - digits - scale {
            added @ ..=0 => whole << -added,
            128.. => 0,
            dropped => {
                let (kept, rest, half) = (whole >> dropped, whole & ((1 << dropped) - 1), 1 << (dropped - 1));
                kept + u128::from(rest > half || (rest == half && kept & 1 == 1))
            }
        };
        // The leading bit adds one to the exponent, and a carry out of the fraction another.
        sign | ((((exponent + bias - 1) as u64) << digits) + kept as u64)
    }

    /// Whether all devices treat it alike. They may flush subnormal numbers, and choose a NaN's bits.
    pub(crate) fn is_portable(self, bits: u64) -> bool {
        let magnitude = bits & !self.sign();
        magnitude == 0 || (1 << self.fraction_bits()..=self.infinity()).contains(&magnitude)
    }

    fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::Single => 23,
            Self::Double => 52,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_processor() {
        let mut bits = 1u64;
        for _ in 0..100_000 {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let (double, whole) = (f64::from_bits(bits >> (bits % 3) << (bits % 3 * 15)), bits as i64 >> (bits % 64));
            if !double.is_nan() {
                assert_eq!(Float::Single.encode(double), u64::from((double as f32).to_bits()), "{double}");
                assert_eq!(Float::Double.encode(double), double.to_bits());
            }
            let rounded = |format: Float| format.round(whole < 0, whole.unsigned_abs().into(), 0);
            assert_eq!(rounded(Float::Single), u64::from((whole as f32).to_bits()));
            assert_eq!(rounded(Float::Double), (whole as f64).to_bits());
        }
    }

    #[test]
    fn every_half_survives_a_double_and_ties_go_to_even() {
        for bits in (0..=0xFFFF).filter(|bits| bits & 0x7FFF <= 0x7C00) {
            assert_eq!(Float::Half.encode(Float::Half.decode(bits)), bits);
        }
        let rounded = [1.0, 2049.0, 2051.0, 65519.0, 65520.0, 3e-8].map(|value| Float::Half.encode(value));
        assert_eq!(rounded, [0x3C00, 0x6800, 0x6802, 0x7BFF, 0x7C00, 1]);
    }
}
