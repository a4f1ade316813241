//! Arithmetic on the bits of constants, with the results that a device gives.

use kferry_ir::Float;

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
        _ if ty.is_float() => format(ty).round(value < 0, value.unsigned_abs(), 0),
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
    format(ty).decode(bits)
}

pub fn from_float(ty: Scalar, value: f64) -> u64 {
    match ty {
        Scalar::Bool => u64::from(value != 0.0),
        _ if !ty.is_float() => from_integer(ty, value as i128),
        _ => format(ty).encode(value),
    }
}

pub fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    if from.is_float() { from_float(to, float(from, bits)) } else { from_integer(to, integer(from, bits)) }
}

pub fn format(ty: Scalar) -> Float {
    match ty {
        Scalar::Half => Float::Half,
        Scalar::Float => Float::Single,
        _ => Float::Double,
    }
}
