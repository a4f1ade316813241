//! Integer operations that mind the ends of their range.

use kferry_llvm::BinaryOp::{self, AShr, Add, And, LShr, Mul, Shl, Sub, Xor};
use kferry_llvm::IntPredicate::{self, Ne, Sgt, Slt, Ugt, Ult};
use kferry_spirv::spec::OpenClStd;

use super::{Code, Number, Shape};

impl Code {
    /// The least and the greatest value.
    pub fn bounds(&mut self, shape: Shape, is_signed: bool) -> [Number; 2] {
        let is_sign = |bit| is_signed && bit == shape.bits - 1;
        [self.number_where(shape, is_sign), self.number_where(shape, |bit| !is_sign(bit))]
    }

    /// The left one if it compares so with the right one, and else the right one.
    pub fn extreme(&mut self, predicate: IntPredicate, left: Number, right: Number) -> Number {
        let instruction = match predicate {
            Sgt => OpenClStd::s_max,
            Slt => OpenClStd::s_min,
            Ugt => OpenClStd::u_max,
            _ => OpenClStd::u_min,
        };
        if left.shape.is_native() {
            return self.extended(instruction, [left, right]);
        }
        let is_left = self.compare(predicate, left, right);
        self.select(is_left, left, right)
    }

    pub fn magnitude(&mut self, number: Number) -> Number {
        let is_negative = self.is(Slt, number, 0);
        self.negate_if(is_negative, number)
    }

    /// -1, 0 or 1, in so many bits.
    pub fn three_way(&mut self, is_signed: bool, [left, right]: [Number; 2], bits: u32) -> Number {
        let [above, below] = if is_signed { [Sgt, Slt] } else { [Ugt, Ult] }.map(|predicate| {
            let holds = self.compare(predicate, left, right);
            self.resize(holds, bits, false)
        });
        self.binary(Sub, above, below)
    }

    /// The wrapped sum, difference, product or left shift, and whether it has wrapped.
    pub fn overflowing(&mut self, op: BinaryOp, is_signed: bool, [left, right]: [Number; 2]) -> [Number; 2] {
        let (result, bits) = (self.binary(op, left, right), left.shape.bits);
        let has_wrapped = match (op, is_signed) {
            (Add, false) => self.compare(Ult, result, left),
            (Sub, false) => self.compare(Ult, left, right),
            (Add | Sub, true) => {
                let other = if op == Add { result } else { left };
                let (changed, unlike) = (self.binary(Xor, left, result), self.binary(Xor, right, other));
                let both = self.binary(And, changed, unlike);
                self.is(Slt, both, 0)
            }
            (Shl, _) => {
                let undone = self.binary(if is_signed { AShr } else { LShr }, result, right);
                self.compare(Ne, undone, left)
            }
            _ if left.shape.is_native() => {
                let high =
                    self.extended(if is_signed { OpenClStd::s_mul_hi } else { OpenClStd::u_mul_hi }, [left, right]);
                let expected =
                    if is_signed { self.with(AShr, result, u64::from(bits - 1)) } else { self.number(left.shape, 0) };
                self.compare(Ne, high, expected)
            }
            _ => {
                let [left, right, result] =
                    [left, right, result].map(|number| self.resize(number, bits * 2, is_signed));
                let exact = self.binary(Mul, left, right);
                self.compare(Ne, exact, result)
            }
        };
        [result, has_wrapped]
    }

    pub fn saturating(&mut self, op: BinaryOp, is_signed: bool, operands: [Number; 2]) -> Number {
        let shape = operands[0].shape;
        if shape.is_native() && op != Shl {
            let [signed, unsigned] = if op == Add {
                [OpenClStd::s_add_sat, OpenClStd::u_add_sat]
            } else {
                [OpenClStd::s_sub_sat, OpenClStd::u_sub_sat]
            };
            return self.extended(if is_signed { signed } else { unsigned }, operands);
        }
        let ([result, has_wrapped], [least, greatest]) =
            (self.overflowing(op, is_signed, operands), self.bounds(shape, is_signed));
        let limit = match op {
            _ if is_signed => {
                let is_negative = self.is(Slt, operands[0], 0);
                self.select(is_negative, least, greatest)
            }
            Sub => least,
            _ => greatest,
        };
        self.select(has_wrapped, limit, result)
    }
}
