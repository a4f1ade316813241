//! `bfloat`, which is the upper half of a `float`. Its values are 16-bit integers, and its arithmetic is that of floats:
//! they have over twice its digits, so a sum, a product, a quotient or a root may be rounded twice.

use kferry_llvm::BinaryOp::{Add, And, LShr, Or, Shl, Sub};
use kferry_llvm::{FloatPredicate, IntPredicate};
use kferry_spirv::spec::{Op, OpenClStd};

use super::{Code, Number, Shape};

const FLOAT_DIGITS: u32 = 24;

impl Shape {
    /// As many floats of 32 bits.
    pub fn floats(self) -> Self {
        Self { is_float: true, bits: 32, ..self }
    }
}

impl Code {
    /// A float stays as it is, and an integer stands for a `bfloat`.
    #[inline]
    pub fn as_float(&mut self, number: Number) -> Number {
        if number.shape.is_float { number } else { self.widen_bfloat(number) }
    }

    /// The way back from [`Self::as_float`].
    #[inline]
    pub fn float_as(&mut self, float: Number, shape: Shape) -> Number {
        if shape.is_float { float } else { self.round_to_bfloat(float) }
    }

    #[cold]
    fn widen_bfloat(&mut self, number: Number) -> Number {
        let low = self.resize(number, 32, false);
        let high = self.with(Shl, low, 16);
        self.reinterpret(high, number.shape.floats())
    }

    #[cold]
    fn round_to_bfloat(&mut self, float: Number) -> Number {
        let bits = if float.shape.bits == 64 { self.odd_float_bits(float) } else { self.bits_of(float) };
        let high = self.with(LShr, bits, 16);
        let (parity, nearly) = (self.with(And, high, 1), self.with(Add, bits, 0x7FFF));
        let carried = self.binary(Add, nearly, parity);
        let (nearest, quiet) = (self.with(LShr, carried, 16), self.with(Or, high, 0x40));
        let is_nan = self.compare_floats(FloatPredicate::Uno, float, float);
        let chosen = self.select(is_nan, quiet, nearest);
        self.resize(chosen, 16, false)
    }

    /// A double that is cut to a float, with the last bit set if any was lost, rounds as it would have itself.
    fn odd_float_bits(&mut self, double: Number) -> Number {
        let nearest = self.apply(Op::FConvert, double.shape.floats(), [double]);
        let back = self.apply(Op::FConvert, double.shape, [nearest]);
        let [after, before] = [back, double].map(|number| self.extended(OpenClStd::fabs, [number]));
        let [has_grown, is_inexact] = [FloatPredicate::Ogt, FloatPredicate::One].map(|predicate| {
            let holds = self.compare_floats(predicate, after, before);
            self.resize(holds, 32, false)
        });
        let bits = self.bits_of(nearest);
        let cut = self.binary(Sub, bits, has_grown);
        self.binary(Or, cut, is_inexact)
    }

    /// So does an integer that is cut to a float's digits in that way.
    pub fn int_to_bfloat(&mut self, number: Number, is_signed: bool) -> Number {
        let floats = number.shape.floats();
        if number.shape.bits <= FLOAT_DIGITS {
            let exact = self.int_to_float(number, floats, is_signed);
            return self.round_to_bfloat(exact);
        }
        let magnitude = if is_signed { self.magnitude(number) } else { number };
        let (spare, one) =
            (self.number(number.shape, (number.shape.bits - FLOAT_DIGITS).into()), self.number(number.shape, 1));
        let zeros = self.leading_zeros(magnitude);
        let excess = self.saturating(Sub, false, [spare, zeros]);
        let last_digit = self.binary(Shl, one, excess);
        let mask = self.binary(Sub, last_digit, one);
        let lost = self.binary(And, magnitude, mask);
        let (sticky, kept) = (self.binary(Add, lost, mask), self.not(mask));
        let marked = self.binary(Or, magnitude, sticky);
        let odd = self.binary(And, marked, kept);
        let mut float = self.int_to_float(odd, floats, false);
        if is_signed {
            let (is_negative, negative) =
                (self.is(IntPredicate::Slt, number, 0), self.apply(Op::FNegate, floats, [float]));
            float = self.select(is_negative, negative, float);
        }
        self.round_to_bfloat(float)
    }
}
