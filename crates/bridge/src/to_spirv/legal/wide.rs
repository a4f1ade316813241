//! Integers of more than 64 bits, limb by limb.

use kferry_llvm::BinaryOp::{self, AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, Xor};
use kferry_llvm::IntPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use kferry_spirv::spec::OpenClStd;

use super::{Code, Number, Shape};

const LIMB: Shape = Shape::int(64);

/// The part of the highest limb that is in use.
fn top_of(shape: Shape) -> Shape {
    Shape::int((shape.bits - 1) % 64 + 1)
}

impl Code {
    /// The limbs of a scalar of any width. The spare bits are copies of the sign if `is_signed`.
    pub(super) fn limbs(&mut self, number: Number, is_signed: bool) -> Vec<Number> {
        if !number.shape.is_wide() {
            return vec![self.resize(number, 64, is_signed)];
        }
        let count = number.shape.bits.div_ceil(64);
        let mut limbs: Vec<_> = (0..count).map(|index| LIMB.of(self.part(number.id, index))).collect();
        if let Some(top) = limbs.last_mut().filter(|_| is_signed) {
            let spare = u64::from(64 - top_of(number.shape).bits);
            let at_the_top = self.with(Shl, *top, spare);
            *top = self.with(AShr, at_the_top, spare);
        }
        limbs
    }

    /// Takes as many limbs as the shape needs, and clears the spare bits.
    pub(super) fn join_limbs(&mut self, shape: Shape, limbs: &[Number]) -> Number {
        if !shape.is_wide() {
            return self.resize(limbs[0], shape.bits, false);
        }
        let last = shape.bits.div_ceil(64) as usize - 1;
        let top = self.masked(limbs[last], top_of(shape));
        let (ty, ids) = (self.type_for(shape), limbs[..last].iter().chain([&top]).map(|limb| limb.id));
        shape.of(self.assemble(ty, &ids.collect::<Vec<_>>()))
    }

    pub(super) fn map_limbs(
        &mut self,
        operands: [Number; 2],
        map: impl Fn(&mut Self, [Number; 2]) -> Number,
    ) -> Number {
        let [left, right] = operands.map(|operand| self.limbs(operand, false));
        let limbs: Vec<_> = left.into_iter().zip(right).map(|pair| map(self, pair.into())).collect();
        self.join_limbs(operands[0].shape, &limbs)
    }

    pub(super) fn wide_resize(&mut self, number: Number, to: Shape, extends_sign: bool) -> Number {
        let mut limbs = self.limbs(number, extends_sign);
        let fill = self.fill_above(&limbs, extends_sign);
        limbs.resize(to.bits.div_ceil(64) as usize, fill);
        self.join_limbs(to, &limbs)
    }

    /// What each further limb would hold.
    fn fill_above(&mut self, limbs: &[Number], is_signed: bool) -> Number {
        if is_signed { self.with(AShr, limbs[limbs.len() - 1], 63) } else { self.number(LIMB, 0) }
    }

    pub(super) fn wide_binary(&mut self, op: BinaryOp, left: Number, right: Number) -> Number {
        let limbs = match op {
            And | Or | Xor => return self.map_limbs([left, right], |code, [left, right]| code.binary(op, left, right)),
            Add | Sub => self.carry_through(op, left, right),
            Mul => self.multiply(left, right),
            Shl | LShr | AShr => self.shift(op, left, right),
            SDiv | SRem => return self.divide_signed(op, left, right),
            _ => return self.divide(left, right)[usize::from(op != UDiv)],
        };
        self.join_limbs(left.shape, &limbs)
    }

    /// The sum or difference of two limbs, and 1 if it wrapped.
    fn with_carry(&mut self, op: BinaryOp, left: Number, right: Number) -> (Number, Number) {
        let result = self.binary(op, left, right);
        let wrapped = if op == Add { self.compare(Ult, result, left) } else { self.compare(Ult, left, right) };
        (result, self.resize(wrapped, 64, false))
    }

    fn carry_through(&mut self, op: BinaryOp, left: Number, right: Number) -> Vec<Number> {
        let [mut limbs, right] = [left, right].map(|operand| self.limbs(operand, false));
        let mut carry = self.number(LIMB, 0);
        for (limb, right) in limbs.iter_mut().zip(right) {
            let (partial, first) = self.with_carry(op, *limb, right);
            let (whole, second) = self.with_carry(op, partial, carry);
            (*limb, carry) = (whole, self.binary(Or, first, second));
        }
        limbs
    }

    fn multiply(&mut self, left: Number, right: Number) -> Vec<Number> {
        let [left, right] = [left, right].map(|operand| self.limbs(operand, false));
        let zero = self.number(LIMB, 0);
        let mut product = vec![zero; left.len()];
        for (place, &factor) in left.iter().enumerate() {
            let mut carry = zero;
            for (limb, &other) in product[place..].iter_mut().zip(&right) {
                let (low, high) =
                    (self.binary(Mul, factor, other), self.extended(OpenClStd::u_mul_hi, [factor, other]));
                let (partial, first) = self.with_carry(Add, *limb, low);
                let (whole, second) = self.with_carry(Add, partial, carry);
                let carries = self.binary(Add, first, second);
                (*limb, carry) = (whole, self.binary(Add, high, carries));
            }
        }
        product
    }

    /// By whole limbs, and then by the rest. A shift to the left is one to the right in a mirror.
    fn shift(&mut self, op: BinaryOp, number: Number, amount: Number) -> Vec<Number> {
        let (mut limbs, amount) = (self.limbs(number, op == AShr), self.limbs(amount, false)[0]);
        let (fill, count) = (self.fill_above(&limbs, op == AShr), limbs.len());
        let [toward, away] = if op == Shl { [Shl, LShr] } else { [LShr, Shl] };
        if op == Shl {
            limbs.reverse();
        }
        let at = |limbs: &[Number], index: usize| limbs.get(index).copied().unwrap_or(fill);
        let rest = if let Some(known) = self.constant_bits(amount.id) {
            limbs = (0..count).map(|index| at(&limbs, index + (known / 64).min(count as u64) as usize)).collect();
            (known % 64 != 0).then(|| [known % 64, 63 - known % 64].map(|bits| self.number(LIMB, bits)))
        } else {
            for step in (0..count.next_power_of_two().ilog2()).map(|power| 1 << power) {
                let bit = self.with(And, amount, step as u64 * 64);
                let moves = self.is(Ne, bit, 0);
                limbs = (0..count).map(|index| self.select(moves, at(&limbs, index + step), limbs[index])).collect();
            }
            let bits = self.with(And, amount, 63);
            Some([bits, self.with(Xor, bits, 63)])
        };
        if let Some([bits, others]) = rest {
            let moved = |index: usize| {
                // In two steps, since a shift by 64 is undefined.
                let (kept, next) = (self.binary(toward, limbs[index], bits), self.with(away, at(&limbs, index + 1), 1));
                let entering = self.binary(away, next, others);
                self.binary(Or, kept, entering)
            };
            limbs = (0..count).map(moved).collect();
        }
        if op == Shl {
            limbs.reverse();
        }
        limbs
    }

    /// The quotient and the remainder, a bit at a time.
    fn divide(&mut self, dividend: Number, divisor: Number) -> [Number; 2] {
        let (shape, top) = (dividend.shape, u64::from(dividend.shape.bits - 1));
        let (turns, zero) = (self.number(Shape::int(32), shape.bits.into()), self.number(shape, 0));
        let counting = self.begin_counting(turns, [dividend, zero]);
        let [quotient, remainder] = counting.state;
        let (spills, entering) = (self.is(Slt, remainder, 0), self.with(LShr, quotient, top));
        let [quotient, doubled] = [quotient, remainder].map(|number| self.with(Shl, number, 1));
        let remainder = self.binary(Or, doubled, entering);
        let (is_enough, reduced) = (self.compare(Uge, remainder, divisor), self.binary(Sub, remainder, divisor));
        let fits = self.binary(Or, spills, is_enough);
        let digit = self.resize(fits, shape.bits, false);
        let next = [self.binary(Or, quotient, digit), self.select(fits, reduced, remainder)];
        self.end_counting(counting, next)
    }

    fn divide_signed(&mut self, op: BinaryOp, dividend: Number, divisor: Number) -> Number {
        let [is_negative, flips] = [dividend, divisor].map(|operand| self.is(Slt, operand, 0));
        let (dividend, divisor) = (self.negate_if(is_negative, dividend), self.negate_if(flips, divisor));
        let [quotient, remainder] = self.divide(dividend, divisor);
        if op == SRem {
            return self.negate_if(is_negative, remainder);
        }
        let is_negative = self.binary(Xor, is_negative, flips);
        self.negate_if(is_negative, quotient)
    }

    /// The highest limbs that differ decide.
    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, left: Number, right: Number) -> Number {
        let unsigned = match predicate {
            Sgt => Ugt,
            Sge => Uge,
            Slt => Ult,
            Sle => Ule,
            other => other,
        };
        let [left, right] = [left, right].map(|operand| self.limbs(operand, predicate != unsigned));
        let lowest = self.compare(unsigned, left[0], right[0]);
        (1..left.len()).fold(lowest, |lower, index| {
            let own =
                self.compare(if index + 1 == left.len() { predicate } else { unsigned }, left[index], right[index]);
            let are_equal = self.compare(Eq, left[index], right[index]);
            self.select(are_equal, lower, own)
        })
    }
}
