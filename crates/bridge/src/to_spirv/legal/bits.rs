//! Counting and moving the bits of integers.

use kferry_llvm::BinaryOp::{Add, And, LShr, Or, Shl, Sub, URem};
use kferry_llvm::IntPredicate;
use kferry_spirv::spec::OpenClStd;

use super::{Code, Number};

impl Code {
    pub fn count_ones(&mut self, number: Number) -> Number {
        self.count(OpenClStd::popcount, number, 0, |code, lower, _, own| code.binary(Add, lower, own))
    }

    pub fn leading_zeros(&mut self, number: Number) -> Number {
        let shape = number.shape;
        let all = if shape.is_wide() { shape.bits.next_multiple_of(64) } else { shape.held().bits };
        self.count(OpenClStd::clz, number, all - shape.bits, |code, lower, limb, own| {
            let (is_empty, beyond) = (code.is(IntPredicate::Eq, limb, 0), code.with(Add, lower, 64));
            code.select(is_empty, beyond, own)
        })
    }

    /// `join` takes the count of the lower limbs, the next limb and its count. `spare` bits were counted too many.
    fn count(
        &mut self,
        instruction: OpenClStd,
        number: Number,
        spare: u32,
        join: fn(&mut Self, Number, Number, Number) -> Number,
    ) -> Number {
        let shape = number.shape;
        if shape.is_spread() {
            return self.map_lanes(shape, [number], |code, [lane]| code.count(instruction, lane, spare, join));
        }
        let parts = if shape.is_wide() { self.limbs(number, false) } else { vec![self.widened(number, false)] };
        let lowest = self.extended(instruction, [parts[0]]);
        let total = parts[1..].iter().fold(lowest, |lower, &limb| {
            let own = self.extended(instruction, [limb]);
            join(self, lower, limb, own)
        });
        let total = self.with(Sub, total, spare.into());
        self.resize(total, shape.bits, false)
    }

    pub fn trailing_zeros(&mut self, number: Number) -> Number {
        if number.shape.is_native() {
            return self.extended(OpenClStd::ctz, [number]);
        }
        let (lowered, inverse) = (self.with(Sub, number, 1), self.not(number));
        let trailing = self.binary(And, lowered, inverse);
        self.count_ones(trailing)
    }

    /// Puts the groups of `unit` bits in the opposite order, by swapping ever larger neighbours.
    pub fn reverse(&mut self, number: Number, unit: u32) -> Number {
        let (bits, whole) = (number.shape.bits, number.shape.held().bits);
        let mut result = self.resize(number, whole, false);
        for size in (unit.ilog2()..whole.ilog2()).map(|power| 1 << power) {
            let lower = self.number_where(result.shape, |bit| bit & size == 0);
            let (rising, high) = (self.binary(And, result, lower), self.with(LShr, result, size.into()));
            let (risen, fallen) = (self.with(Shl, rising, size.into()), self.binary(And, high, lower));
            result = self.binary(Or, risen, fallen);
        }
        let result = self.with(LShr, result, (whole - bits).into());
        self.resize(result, bits, false)
    }

    /// Shifts the two as one, and gives the high half if it was to the left and else the low half.
    pub fn funnel_shift(&mut self, is_left: bool, [high, low, amount]: [Number; 3]) -> Number {
        let bits = u64::from(high.shape.bits);
        let (kept, other, toward, away) = if is_left { (high, low, Shl, LShr) } else { (low, high, LShr, Shl) };
        if high == low && high.shape.is_native() {
            let leftward = if is_left { amount } else { self.negate(amount) };
            return self.extended(OpenClStd::rotate, [high, leftward]);
        }
        let (staying, entering) = match self.constant_bits(amount.id).map(|known| known % bits) {
            _ if bits == 1 => return kept,
            Some(0) => return kept,
            Some(known) => (self.with(toward, kept, known), self.with(away, other, bits - known)),
            None => {
                let amount = if bits.is_power_of_two() {
                    self.with(And, amount, bits - 1)
                } else {
                    self.with(URem, amount, bits)
                };
                // In two steps, since a shift by the whole width is undefined.
                let (last, started) = (self.number(amount.shape, bits - 1), self.with(away, other, 1));
                let rest = self.binary(Sub, last, amount);
                (self.binary(toward, kept, amount), self.binary(away, started, rest))
            }
        };
        self.binary(Or, staying, entering)
    }
}
