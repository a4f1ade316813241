//! Sets of numeric and Boolean types that can describe themselves: `INT.bits(32).or_vector()` is
//! "a 32-bit integer scalar or vector".

use std::fmt;

use kferry_spirv::spec::Op;

use crate::context::{Ty, one_of};

pub const BOOL: Shape = Shape::scalar(IS_BOOL);
/// Of either signedness.
pub const INT: Shape = Shape::scalar(IS_SIGNED | IS_UNSIGNED);
pub const UINT: Shape = Shape::scalar(IS_UNSIGNED);
pub const FLOAT: Shape = Shape::scalar(IS_FLOAT);
pub const NUMBER: Shape = INT.or(FLOAT);
pub const INT32: Shape = INT.bits(32);
pub const UINT32: Shape = UINT.bits(32);
pub const FLOAT32: Shape = FLOAT.bits(32);

const IS_BOOL: u8 = 1;
const IS_SIGNED: u8 = 2;
const IS_UNSIGNED: u8 = 4;
const IS_FLOAT: u8 = 8;

const SCALAR: u8 = 1;
const VECTOR: u8 = 2;
const MATRIX: u8 = 4;
const COOPERATIVE_MATRIX: u8 = 8;

#[derive(Clone, Copy)]
pub struct Shape {
    components: u8,
    forms: u8,
    /// The allowed widths or-ed together, since each is a power of two. Zero allows any.
    widths: u32,
    /// A vector's components. Zero allows any number.
    count: u32,
}

impl Shape {
    const fn scalar(components: u8) -> Self {
        Self { components, forms: SCALAR, widths: 0, count: 0 }
    }

    /// Also with the other's kinds of component.
    pub const fn or(self, other: Self) -> Self {
        Self { components: self.components | other.components, ..self }
    }

    /// One width or several: `bits(16 | 32)`.
    pub const fn bits(self, widths: u32) -> Self {
        Self { widths, ..self }
    }

    pub const fn vector(self) -> Self {
        Self { forms: VECTOR, ..self }
    }

    /// A scalar if `count` is 1, and else a vector of that many.
    pub const fn times(self, count: u32) -> Self {
        Self { forms: if count == 1 { SCALAR } else { VECTOR }, count, ..self }
    }

    pub const fn or_vector(self) -> Self {
        Self { forms: self.forms | VECTOR, ..self }
    }

    pub const fn matrix(self) -> Self {
        Self { forms: MATRIX, ..self }
    }

    pub const fn or_matrix(self) -> Self {
        Self { forms: self.forms | MATRIX, ..self }
    }

    pub const fn cooperative_matrix(self) -> Self {
        Self { forms: COOPERATIVE_MATRIX, ..self }
    }

    pub const fn or_cooperative_matrix(self) -> Self {
        Self { forms: self.forms | COOPERATIVE_MATRIX, ..self }
    }

    #[inline]
    pub(crate) fn admits(self, ty: Ty) -> bool {
        let form = match ty.op() {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => SCALAR,
            Op::TypeVector | Op::TypeVectorIdEXT => VECTOR,
            Op::TypeMatrix => MATRIX,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => COOPERATIVE_MATRIX,
            _ => return false,
        };
        let scalar = ty.scalar();
        let component = match scalar.op() {
            Op::TypeBool => IS_BOOL,
            Op::TypeInt if scalar.word(3) == 0 => IS_UNSIGNED,
            Op::TypeInt => IS_SIGNED,
            Op::TypeFloat => IS_FLOAT,
            _ => return false,
        };
        self.forms & form != 0
            && self.components & component != 0
            && (self.widths == 0 || ty.width().is_power_of_two() && self.widths & ty.width() != 0)
            && (self.count == 0 || form != VECTOR || self.count == ty.count())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = |mask: u8, names: [&'static str; 4]| {
            one_of((0..4).filter(|bit| mask >> bit & 1 != 0 && !names[*bit].is_empty()).map(|bit| names[bit]))
        };
        let unsigned = if self.components & IS_SIGNED == 0 { "unsigned integer" } else { "" };
        let mut text =
            one_of((0..32).filter(|bit| self.widths >> bit & 1 != 0).map(|bit| format!("{}-bit", 1u32 << bit)));
        text += if text.is_empty() { "" } else { " " };
        text += &chosen(self.components, ["Boolean", "integer", unsigned, "float"]);
        let article = if text.starts_with(['i', 'u', '8']) { "an" } else { "a" };
        let forms = chosen(self.forms, ["scalar", "vector", "matrix", "cooperative matrix"]);
        write!(formatter, "{article} {text} {forms}")?;
        if self.count > 1 { write!(formatter, " of {} components", self.count) } else { Ok(()) }
    }
}
