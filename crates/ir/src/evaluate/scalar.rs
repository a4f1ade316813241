//! Operations on one lane. A value is its bits, with those above its width clear. Where the result is
//! undefined, or devices may differ, there is none.

use kferry_spirv::spec::{GlslStd450, Op, OpenClStd};

use super::Float;
use crate::Set;

/// The type of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Number {
    Bool,
    /// Of this width, from 1 to 64.
    Int(u32),
    Float(Float),
}

impl Number {
    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(width) => width,
            Self::Float(format) => format as u32,
        }
    }

    /// All of its bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits as i64) << (64 - self.width()) >> (64 - self.width())
    }

    /// The result, of type `to`, of a core instruction whose first operand has this type.
    pub fn apply(self, op: Op, operands: &[u64], to: Self) -> Option<u64> {
        let bits = match (self, operands) {
            (Self::Bool, &[condition, yes, no]) if op == Op::Select => Some(if condition == 1 { yes } else { no }),
            (Self::Float(format), &[a]) => float_unary(op, format, a, to),
            (Self::Float(format), &[a, b]) => float_binary(op, format, a, b),
            (_, &[a]) => self.unary(op, a, to),
            (_, &[a, b]) => self.binary(op, a, b),
            _ => None,
        };
        Some(bits? & to.mask())
    }

    fn unary(self, op: Op, a: u64, to: Self) -> Option<u64> {
        let signed = self.signed(a);
        Some(match (op, to) {
            (Op::SNegate, _) => a.wrapping_neg(),
            (Op::Not | Op::LogicalNot, _) => !a,
            (Op::UConvert, _) => a,
            (Op::SConvert, _) => signed as u64,
            (Op::BitCount, _) => a.count_ones().into(),
            (Op::BitReverse, _) => a.reverse_bits() >> (64 - self.width()),
            (Op::ConvertUToF, Self::Float(format)) => format.round(false, a.into(), 0),
            (Op::ConvertSToF, Self::Float(format)) => format.round(signed < 0, signed.unsigned_abs().into(), 0),
            _ => return None,
        })
    }

    fn binary(self, op: Op, a: u64, b: u64) -> Option<u64> {
        let (x, y) = (self.signed(a), self.signed(b));
        let shift = || (b < self.width().into()).then_some(b);
        let divisor = || (y != 0 && (y != -1 || a != self.mask() / 2 + 1)).then_some(y);
        Some(match op {
            Op::IAdd => a.wrapping_add(b),
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a.wrapping_mul(b),
            Op::UDiv => a.checked_div(b)?,
            Op::UMod => a.checked_rem(b)?,
            Op::SDiv => (x / divisor()?) as u64,
            Op::SRem => (x % divisor()?) as u64,
            Op::SMod => match x % divisor()? {
                rest if rest != 0 && (rest < 0) != (y < 0) => (rest + y) as u64,
                rest => rest as u64,
            },
            Op::ShiftLeftLogical => a << shift()?,
            Op::ShiftRightLogical => a >> shift()?,
            Op::ShiftRightArithmetic => (x >> shift()?) as u64,
            Op::BitwiseAnd | Op::LogicalAnd => a & b,
            Op::BitwiseOr | Op::LogicalOr => a | b,
            Op::BitwiseXor => a ^ b,
            Op::IEqual | Op::LogicalEqual => (a == b).into(),
            Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
            Op::ULessThan => (a < b).into(),
            Op::ULessThanEqual => (a <= b).into(),
            Op::UGreaterThan => (a > b).into(),
            Op::UGreaterThanEqual => (a >= b).into(),
            Op::SLessThan => (x < y).into(),
            Op::SLessThanEqual => (x <= y).into(),
            Op::SGreaterThan => (x > y).into(),
            Op::SGreaterThanEqual => (x >= y).into(),
            _ => return None,
        })
    }

    /// The result of an extended instruction whose operands and result all have this type.
    pub(super) fn apply_extended(self, set: Set, number: u32, operands: &[u64]) -> Option<u64> {
        let function = match set {
            Set::Glsl => glsl_function(GlslStd450(number))?,
            Set::OpenCl => opencl_function(OpenClStd(number))?,
            _ => return None,
        };
        let key = |bits: u64| match (self, function.1) {
            // In the order of the numbers, with -0 before 0.
            (Self::Float(format), _) if bits & format.sign() != 0 => -1 - i128::from(bits ^ format.sign()),
            (Self::Int(_), Signed::Yes) => self.signed(bits).into(),
            _ => bits.into(),
        };
        if matches!(self, Self::Float(format) if !operands.iter().all(|&bits| format.is_portable(bits))) {
            return None;
        }
        match (function.0, self, operands) {
            (Function::Min, _, &[a, b]) => Some(if key(b) < key(a) { b } else { a }),
            (Function::Max, _, &[a, b]) => Some(if key(a) < key(b) { b } else { a }),
            (Function::Clamp, _, &[a, low, high]) if key(low) <= key(high) => Some(if key(a) < key(low) {
                low
            } else if key(high) < key(a) {
                high
            } else {
                a
            }),
            (Function::Abs, Self::Int(_), &[a]) => Some(self.signed(a).unsigned_abs() & self.mask()),
            (Function::Abs, Self::Float(format), &[a]) => Some(a & !format.sign()),
            (Function::Real(real), Self::Float(format), &[a]) => finite(format, real(format.decode(a))),
            (Function::Power, Self::Float(format), &[a, b])
                if format.decode(a) > 0.0 || (a == 0 && format.decode(b) > 0.0) =>
            {
                finite(format, libm::pow(format.decode(a), format.decode(b)))
            }
            _ => None,
        }
    }
}

/// In a shader the nearest float is a right result for `exp` and its like. A kernel's are left to the device's library.
enum Function {
    Min,
    Max,
    Clamp,
    Abs,
    Power,
    Real(fn(f64) -> f64),
}

#[derive(Clone, Copy)]
enum Signed {
    Yes,
    No,
}

fn glsl_function(instruction: GlslStd450) -> Option<(Function, Signed)> {
    use GlslStd450 as G;
    let function = match instruction {
        G::FMin | G::NMin | G::SMin | G::UMin => Function::Min,
        G::FMax | G::NMax | G::SMax | G::UMax => Function::Max,
        G::FClamp | G::NClamp | G::SClamp | G::UClamp => Function::Clamp,
        G::FAbs | G::SAbs => Function::Abs,
        G::Floor => Function::Real(f64::floor),
        G::Ceil => Function::Real(f64::ceil),
        G::Trunc => Function::Real(f64::trunc),
        G::RoundEven => Function::Real(f64::round_ties_even),
        G::Sqrt => Function::Real(f64::sqrt),
        G::InverseSqrt => Function::Real(|x| 1.0 / x.sqrt()),
        G::Exp => Function::Real(libm::exp),
        G::Exp2 => Function::Real(libm::exp2),
        G::Log => Function::Real(libm::log),
        G::Log2 => Function::Real(libm::log2),
        G::Sin => Function::Real(libm::sin),
        G::Cos => Function::Real(libm::cos),
        G::Tan => Function::Real(libm::tan),
        G::Pow => Function::Power,
        _ => return None,
    };
    Some((function, if matches!(instruction, G::UMin | G::UMax | G::UClamp) { Signed::No } else { Signed::Yes }))
}

fn opencl_function(instruction: OpenClStd) -> Option<(Function, Signed)> {
    use OpenClStd as C;
    let function = match instruction {
        C::fmin | C::fmin_common | C::s_min | C::u_min => Function::Min,
        C::fmax | C::fmax_common | C::s_max | C::u_max => Function::Max,
        C::fclamp | C::s_clamp | C::u_clamp => Function::Clamp,
        C::fabs | C::s_abs => Function::Abs,
        C::floor => Function::Real(f64::floor),
        C::ceil => Function::Real(f64::ceil),
        C::trunc => Function::Real(f64::trunc),
        C::rint => Function::Real(f64::round_ties_even),
        C::round => Function::Real(f64::round),
        C::sqrt => Function::Real(f64::sqrt),
        _ => return None,
    };
    Some((function, if matches!(instruction, C::u_min | C::u_max | C::u_clamp) { Signed::No } else { Signed::Yes }))
}

fn portable(format: Float, value: f64) -> Option<u64> {
    Some(format.encode(value)).filter(|&bits| format.is_portable(bits))
}

fn finite(format: Float, value: f64) -> Option<u64> {
    portable(format, value).filter(|&bits| format.decode(bits).is_finite())
}

fn float_unary(op: Op, format: Float, a: u64, to: Number) -> Option<u64> {
    let x = format.decode(a);
    let fits = |low: f64, end: f64| (low..end).contains(&x.trunc());
    let half_range = (1u64 << (to.width() - 1)) as f64;
    match (op, to) {
        (Op::IsNan, _) => Some(x.is_nan().into()),
        (Op::IsInf, _) => Some(x.is_infinite().into()),
        _ if !format.is_portable(a) => None,
        (Op::FNegate, _) => Some(a ^ format.sign()),
        (Op::FConvert, Number::Float(to)) => portable(to, x),
        (Op::ConvertFToU, _) if x >= 0.0 && fits(0.0, 2.0 * half_range) => Some(x as u64),
        (Op::ConvertFToS, _) if fits(-half_range, half_range) => Some(x as i64 as u64),
        _ => None,
    }
}

/// A double has more than twice the digits of the narrower formats, so rounding twice does no harm.
fn float_binary(op: Op, format: Float, a: u64, b: u64) -> Option<u64> {
    if !format.is_portable(a) || !format.is_portable(b) {
        return None;
    }
    let (x, y) = (format.decode(a), format.decode(b));
    match op {
        Op::FAdd => portable(format, x + y),
        Op::FSub => portable(format, x - y),
        Op::FMul | Op::VectorTimesScalar => portable(format, x * y),
        Op::FDiv => portable(format, x / y),
        Op::FOrdEqual | Op::FUnordEqual => Some((x == y).into()),
        Op::FOrdNotEqual | Op::FUnordNotEqual => Some((x != y).into()),
        Op::FOrdLessThan | Op::FUnordLessThan => Some((x < y).into()),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => Some((x <= y).into()),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => Some((x > y).into()),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => Some((x >= y).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_behave_as_the_processor_s() {
        let byte = Number::Int(8);
        for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
            let (x, y) = (a as i8, b as i8);
            let floored =
                x.checked_rem(y).map(|_| (f64::from(x) - f64::from(y) * (f64::from(x) / f64::from(y)).floor()) as i8);
            for (op, expected) in [
                (Op::IMul, Some(x.wrapping_mul(y))),
                (Op::SDiv, x.checked_div(y)),
                (Op::SRem, x.checked_rem(y)),
                (Op::SMod, floored),
                (Op::UDiv, a.checked_div(b).map(|result| result as i8)),
                (Op::ShiftRightArithmetic, x.checked_shr(b.into())),
                (Op::ShiftLeftLogical, x.checked_shl(b.into())),
                (Op::SLessThan, Some((x < y).into())),
            ] {
                assert_eq!(byte.apply(op, &[a.into(), b.into()], byte), expected.map(|result| u64::from(result as u8)));
            }
        }
    }

    #[test]
    fn what_devices_may_differ_on_has_no_result() {
        let (single, bits) = (Number::Float(Float::Single), |value: f32| u64::from(value.to_bits()));
        assert_eq!(single.apply(Op::FMul, &[bits(1.5), bits(-2.0)], single), Some(bits(-3.0)));
        assert_eq!(single.apply(Op::FMul, &[bits(1e-30), bits(1e-10)], single), None);
        assert_eq!(single.apply(Op::FDiv, &[0, 0], single), None);
        assert_eq!(single.apply(Op::ConvertFToS, &[bits(-2_147_483_648.0)], Number::Int(32)), Some(1 << 31));
        assert_eq!(single.apply(Op::ConvertFToS, &[bits(2_147_483_648.0)], Number::Int(32)), None);
    }
}
