//! Arithmetic on the bits of constants, with the results that a device gives.

use kferry_builtins::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    /// Of a `bool` it is `!`.
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        self >= Self::Equal
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        (Self::Remainder..=Self::ShiftRight).contains(&self)
    }

    pub fn spelling(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    fn compare<T: PartialOrd>(self, left: T, right: T) -> Option<u64> {
        Some(u64::from(match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterEqual => left >= right,
            _ => return None,
        }))
    }

    /// An integer's division by zero has no result. A shift's count is below the width.
    pub fn apply(self, ty: Scalar, left: u64, right: u64) -> Option<u64> {
        if ty.is_float() {
            // A double has so many more digits that rounding its result again does no harm.
            let (left, right) = (float(ty, left), float(ty, right));
            let result = match self {
                Self::Add => left + right,
                Self::Subtract => left - right,
                Self::Multiply => left * right,
                Self::Divide => left / right,
                _ => return self.compare(left, right),
            };
            return Some(from_float(ty, result));
        }
        let (left, right) = (integer(ty, left), integer(ty, right));
        let result = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left << right,
            Self::ShiftRight => left >> right,
            _ => return self.compare(left, right),
        };
        Some(from_integer(ty, result))
    }
}

impl Unary {
    pub fn apply(self, ty: Scalar, bits: u64) -> u64 {
        match self {
            Self::Negate if ty.is_float() => bits ^ 1 << (ty.bits() - 1),
            Self::Negate => from_integer(ty, -integer(ty, bits)),
            Self::Complement if ty == Scalar::Bool => bits ^ 1,
            Self::Complement => from_integer(ty, !integer(ty, bits)),
        }
    }
}

pub fn integer(ty: Scalar, bits: u64) -> i128 {
    let unused = 64 - ty.bits();
    if ty.is_signed() { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
}

pub fn from_integer(ty: Scalar, value: i128) -> u64 {
    match ty {
        Scalar::Bool => u64::from(value != 0),
        _ if ty.is_float() => round(ty, value < 0, value.unsigned_abs(), 0),
        _ => value as u64 & u64::MAX >> (64 - ty.bits()),
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn fits(ty: Scalar, value: i128) -> bool {
    integer(ty, from_integer(ty, value)) == value
}

fn float(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::Half => {
            let (exponent, fraction) = (bits >> 10 & 31, (bits & 1023) as f64);
            let magnitude = match exponent {
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                0 => fraction / f64::from(1 << 24),
                _ => (1024.0 + fraction) * f64::from(1u32 << exponent) / f64::from(1 << 25),
            };
            if bits >> 15 == 1 { -magnitude } else { magnitude }
        }
        Scalar::Float => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Every NaN comes out as the same one, whatever the host makes.
pub fn from_float(ty: Scalar, value: f64) -> u64 {
    let bits = value.to_bits();
    let (exponent, fraction) = ((bits >> 52 & 0x7FF) as i64, bits & ((1 << 52) - 1));
    match ty {
        Scalar::Bool => u64::from(value != 0.0),
        _ if !ty.is_float() => from_integer(ty, value as i128),
        _ if value.is_nan() => infinity(ty) | 1 << (fraction_bits(ty) - 1),
        _ => round(ty, bits >> 63 == 1, (fraction | u64::from(exponent > 0) << 52).into(), exponent.max(1) - 1075),
    }
}

pub fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    if from.is_float() { from_float(to, float(from, bits)) } else { from_integer(to, integer(from, bits)) }
}

fn fraction_bits(ty: Scalar) -> u32 {
    match ty {
        Scalar::Half => 10,
        Scalar::Float => 23,
        _ => 52,
    }
}

pub fn infinity(ty: Scalar) -> u64 {
    (1 << (ty.bits() - 1)) - (1 << fraction_bits(ty))
}

/// The float nearest to `whole * 2^scale`; of two, the even one.
pub fn round(ty: Scalar, is_negative: bool, whole: u128, scale: i64) -> u64 {
    let (sign, digits) = (u64::from(is_negative) << (ty.bits() - 1), i64::from(fraction_bits(ty)));
    let Some(top) = whole.checked_ilog2() else { return sign };
    let bias = (infinity(ty) >> (digits + 1)) as i64;
    let exponent = (scale + i64::from(top)).max(1 - bias);
    if exponent > bias {
        return sign | infinity(ty);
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
                assert_eq!(from_float(Scalar::Float, double), u64::from((double as f32).to_bits()), "{double}");
                assert_eq!(from_float(Scalar::Double, double), double.to_bits());
            }
            assert_eq!(from_integer(Scalar::Float, whole.into()), u64::from((whole as f32).to_bits()));
            assert_eq!(from_integer(Scalar::Double, whole.into()), (whole as f64).to_bits());
        }
    }

    #[test]
    fn every_half_survives_a_double_and_ties_go_to_even() {
        for bits in (0..=0xFFFF).filter(|bits| bits & 0x7FFF <= 0x7C00) {
            assert_eq!(from_float(Scalar::Half, float(Scalar::Half, bits)), bits);
        }
        let rounded = [1.0, 2049.0, 2051.0, 65519.0, 65520.0, 3e-8].map(|value| from_float(Scalar::Half, value));
        assert_eq!(rounded, [0x3C00, 0x6800, 0x6802, 0x7BFF, 0x7C00, 1]);
    }
}
