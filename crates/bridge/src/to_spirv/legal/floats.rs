//! Comparing floats, and converting them to and from integers.

use kferry_llvm::BinaryOp::{Add, And, FAdd, LShr, Or, Shl, Sub};
use kferry_llvm::{FloatPredicate, IntPredicate};
use kferry_spirv::spec::{Op, OpenClStd};

use super::{Code, Number, Shape, low_bits};

/// The number of bits in the fraction, and the bias of the exponent.
fn format_of(shape: Shape) -> (u32, u64) {
    match shape.bits {
        16 => (10, 15),
        32 => (23, 127),
        _ => (52, 1023),
    }
}

impl Code {
    pub fn compare_floats(&mut self, predicate: FloatPredicate, left: Number, right: Number) -> Number {
        let truths = left.shape.ints(1);
        let op = match predicate {
            FloatPredicate::False => return self.number(truths, 0),
            FloatPredicate::True => return self.number(truths, 1),
            FloatPredicate::Oeq => Op::FOrdEqual,
            FloatPredicate::Ogt => Op::FOrdGreaterThan,
            FloatPredicate::Oge => Op::FOrdGreaterThanEqual,
            FloatPredicate::Olt => Op::FOrdLessThan,
            FloatPredicate::Ole => Op::FOrdLessThanEqual,
            FloatPredicate::One => Op::FOrdNotEqual,
            FloatPredicate::Ord => Op::Ordered,
            FloatPredicate::Uno => Op::Unordered,
            FloatPredicate::Ueq => Op::FUnordEqual,
            FloatPredicate::Ugt => Op::FUnordGreaterThan,
            FloatPredicate::Uge => Op::FUnordGreaterThanEqual,
            FloatPredicate::Ult => Op::FUnordLessThan,
            FloatPredicate::Ule => Op::FUnordLessThanEqual,
            FloatPredicate::Une => Op::FUnordNotEqual,
        };
        self.apply(op, truths, [left, right])
    }

    /// Infinity if the format cannot hold it.
    pub fn power_of_two(&mut self, shape: Shape, exponent: u32) -> Number {
        let (fraction, bias) = format_of(shape);
        self.number(shape, (bias + u64::from(exponent)).min(2 * bias + 1) << fraction)
    }

    pub fn int_to_float(&mut self, number: Number, to: Shape, is_signed: bool) -> Number {
        if number.shape.is_spread() {
            self.map_lanes(to, [number], |code, [lane]| code.int_to_float(lane, to.scalar(), is_signed))
        } else if !number.shape.is_wide() {
            let held = self.widened(number, is_signed);
            self.apply(if is_signed { Op::ConvertSToF } else { Op::ConvertUToF }, to, [held])
        } else if is_signed {
            let (is_negative, magnitude) = (self.is(IntPredicate::Slt, number, 0), self.magnitude(number));
            let positive = self.wide_to_float(magnitude, to);
            let negative = self.apply(Op::FNegate, to, [positive]);
            self.select(is_negative, negative, positive)
        } else {
            self.wide_to_float(number, to)
        }
    }

    /// The highest 64 bits round as the whole does, once the lowest of them tells whether any bit below is set.
    fn wide_to_float(&mut self, number: Number, to: Shape) -> Number {
        if to.bits == 16 {
            // A float holds each integer in the range of halves, so this rounds once.
            let float = self.wide_to_float(number, Shape { bits: 32, ..to });
            return self.apply(Op::FConvert, to, [float]);
        }
        let below = u64::from(number.shape.bits - 64);
        let zeros = self.leading_zeros(number);
        let normal = self.binary(Shl, number, zeros);
        let (high, low) = (self.with(LShr, normal, below), self.with(Shl, normal, 64));
        let is_inexact = self.is(IntPredicate::Ne, low, 0);
        let [high, sticky] = [high, is_inexact].map(|part| self.resize(part, 64, false));
        let digits = self.binary(Or, high, sticky);
        let (rounded, zeros) = (self.apply(Op::ConvertUToF, to, [digits]), self.resize(zeros, 32, false));
        let below = self.number(zeros.shape, below);
        let exponent = self.binary(Sub, below, zeros);
        self.extended(OpenClStd::ldexp, [rounded, exponent])
    }

    pub fn float_to_int(&mut self, number: Number, to: Shape, is_signed: bool) -> Number {
        if to.is_spread() {
            self.map_lanes(to, [number], |code, [lane]| code.float_to_int(lane, to.scalar(), is_signed))
        } else if to.is_wide() {
            self.float_to_wide(number, to)
        } else {
            let held = self.apply(if is_signed { Op::ConvertFToS } else { Op::ConvertFToU }, to.held(), [number]);
            self.resize(held, to.bits, false)
        }
    }

    fn float_to_wide(&mut self, number: Number, to: Shape) -> Number {
        let ((fraction, bias), bits) = (format_of(number.shape), self.bits_of(number));
        let (high, low) = (self.with(LShr, bits, fraction.into()), self.with(And, bits, low_bits(fraction)));
        let (exponent, digits) = (self.with(And, high, 2 * bias + 1), self.with(Add, low, 1 << fraction));
        // With room below the point, every shift is to the left.
        let [places, digits] = [exponent, digits].map(|part| self.resize(part, to.bits + fraction, false));
        let places = self.with(Sub, places, bias);
        let scaled = self.binary(Shl, digits, places);
        let whole = self.with(LShr, scaled, fraction.into());
        let (whole, zero) = (self.resize(whole, to.bits, false), self.number(to, 0));
        let (is_small, is_negative) = (self.is(IntPredicate::Ult, exponent, bias), self.is(IntPredicate::Slt, bits, 0));
        let magnitude = self.select(is_small, zero, whole);
        self.negate_if(is_negative, magnitude)
    }

    /// A NaN gives 0.
    pub fn float_to_int_saturating(&mut self, number: Number, to: Shape, is_signed: bool) -> Number {
        let ceiling = self.power_of_two(number.shape, if is_signed { to.bits - 1 } else { to.bits });
        let floor =
            if is_signed { self.apply(Op::FNegate, number.shape, [ceiling]) } else { self.number(number.shape, 0) };
        let ([least, greatest], zero) = (self.bounds(to, is_signed), self.number(to, 0));
        let cases = [
            (FloatPredicate::Oge, ceiling, greatest),
            (FloatPredicate::Ole, floor, least),
            (FloatPredicate::Uno, number, zero),
        ];
        let inside = self.float_to_int(number, to, is_signed);
        cases.into_iter().fold(inside, |otherwise, (predicate, edge, result)| {
            let applies = self.compare_floats(predicate, number, edge);
            self.select(applies, result, otherwise)
        })
    }

    /// IEEE 754's maximum or minimum, in which -0 is less than +0. A NaN wins if `spreads_nan`, and else loses.
    pub fn float_extreme(&mut self, is_maximum: bool, spreads_nan: bool, [left, right]: [Number; 2]) -> Number {
        let plain = self.extended(if is_maximum { OpenClStd::fmax } else { OpenClStd::fmin }, [left, right]);
        let [left_bits, right_bits] = [left, right].map(|operand| self.bits_of(operand));
        let merged = self.binary(if is_maximum { And } else { Or }, left_bits, right_bits);
        let (are_equal, merged) =
            (self.compare_floats(FloatPredicate::Oeq, left, right), self.reinterpret(merged, left.shape));
        let ordered = self.select(are_equal, merged, plain);
        if !spreads_nan {
            return ordered;
        }
        let (has_nan, nan) = (self.compare_floats(FloatPredicate::Uno, left, right), self.binary(FAdd, left, right));
        self.select(has_nan, nan, ordered)
    }

    /// Whether it is in one of `classes`, a mask of `llvm.is.fpclass`. Each class is a range of bit patterns.
    pub fn is_in_classes(&mut self, number: Number, classes: u64) -> Number {
        let ((fraction, bias), sign) = (format_of(number.shape), 1 << (number.shape.bits - 1));
        let (normal, infinity) = (1 << fraction, (2 * bias + 1) << fraction);
        let quiet = infinity + normal / 2;
        let bits = self.bits_of(number);
        let magnitude = self.with(And, bits, sign - 1);
        let positive = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
        let nans = [(magnitude, infinity + 1, quiet), (magnitude, quiet, sign)];
        let negatives = positive.iter().rev().map(|&(start, end)| (bits, sign + start, sign + end));
        let ranges = nans.into_iter().chain(negatives).chain(positive.map(|(start, end)| (bits, start, end)));
        let none = self.number(number.shape.ints(1), 0);
        ranges.zip(0..).filter(|(_, class)| classes >> class & 1 == 1).fold(
            none,
            |earlier, ((tested, start, end), _)| {
                let distance = self.with(Sub, tested, start);
                let is_inside = self.is(IntPredicate::Ult, distance, end - start);
                self.binary(Or, earlier, is_inside)
            },
        )
    }
}
