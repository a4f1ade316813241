//! LLVM's own instructions on integers.

use kferry_llvm::{BinaryOp, IntPredicate};
use kferry_spirv::spec::Op;

use super::{Code, Number, Shape, low_bits};

fn instruction(op: BinaryOp) -> Op {
    match op {
        BinaryOp::Add => Op::IAdd,
        BinaryOp::Sub => Op::ISub,
        BinaryOp::Mul => Op::IMul,
        BinaryOp::UDiv => Op::UDiv,
        BinaryOp::SDiv => Op::SDiv,
        BinaryOp::URem => Op::UMod,
        BinaryOp::SRem => Op::SRem,
        BinaryOp::Shl => Op::ShiftLeftLogical,
        BinaryOp::LShr => Op::ShiftRightLogical,
        BinaryOp::AShr => Op::ShiftRightArithmetic,
        BinaryOp::And => Op::BitwiseAnd,
        BinaryOp::Or => Op::BitwiseOr,
        BinaryOp::Xor => Op::BitwiseXor,
        BinaryOp::FAdd => Op::FAdd,
        BinaryOp::FSub => Op::FSub,
        BinaryOp::FMul => Op::FMul,
        BinaryOp::FDiv => Op::FDiv,
        BinaryOp::FRem => Op::FRem,
    }
}

fn comparison(predicate: IntPredicate) -> Op {
    match predicate {
        IntPredicate::Eq => Op::IEqual,
        IntPredicate::Ne => Op::INotEqual,
        IntPredicate::Ugt => Op::UGreaterThan,
        IntPredicate::Uge => Op::UGreaterThanEqual,
        IntPredicate::Ult => Op::ULessThan,
        IntPredicate::Ule => Op::ULessThanEqual,
        IntPredicate::Sgt => Op::SGreaterThan,
        IntPredicate::Sge => Op::SGreaterThanEqual,
        IntPredicate::Slt => Op::SLessThan,
        IntPredicate::Sle => Op::SLessThanEqual,
    }
}

impl Code {
    /// It takes floats too.
    pub fn binary(&mut self, op: BinaryOp, left: Number, right: Number) -> Number {
        use BinaryOp::*;
        let shape = left.shape;
        if shape.is_native() {
            return self.apply(instruction(op), shape, [left, right]);
        } else if shape.is_spread() {
            return self.map_lanes(shape, [left, right], |code, [left, right]| code.binary(op, left, right));
        } else if shape.is_wide() {
            return self.wide_binary(op, left, right);
        }
        match (op, shape.bits) {
            (And | Mul, 1) => self.apply(Op::LogicalAnd, shape, [left, right]),
            (Or, 1) => self.apply(Op::LogicalOr, shape, [left, right]),
            (Xor | Add | Sub, 1) => self.apply(Op::LogicalNotEqual, shape, [left, right]),
            // The only defined divisor is 1, and the only defined shift is by 0.
            (URem | SRem, 1) => self.number(shape, 0),
            (_, 1) => left,
            (And | Or | Xor | LShr | UDiv | URem, _) => self.apply(instruction(op), shape, [left, right]),
            _ => {
                let signs = [(left, matches!(op, SDiv | SRem | AShr)), (right, matches!(op, SDiv | SRem))];
                let operands = signs.map(|(operand, is_signed)| self.widened(operand, is_signed));
                let result = self.apply(instruction(op), shape.held(), operands);
                self.masked(result, shape)
            }
        }
    }

    /// With a constant on the right.
    pub fn with(&mut self, op: BinaryOp, left: Number, right: u64) -> Number {
        if right == 0 && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) {
            return left;
        }
        let right = self.number(left.shape, right);
        self.binary(op, left, right)
    }

    pub fn not(&mut self, number: Number) -> Number {
        let ones = self.number_where(number.shape, |_| true);
        self.binary(BinaryOp::Xor, number, ones)
    }

    pub fn negate(&mut self, number: Number) -> Number {
        let zero = self.number(number.shape, 0);
        self.binary(BinaryOp::Sub, zero, number)
    }

    pub fn negate_if(&mut self, condition: Number, number: Number) -> Number {
        let negated = self.negate(number);
        self.select(condition, negated, number)
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Number, right: Number) -> Number {
        let truths = left.shape.ints(1);
        if left.shape.is_spread() {
            return self.map_lanes(truths, [left, right], |code, [left, right]| code.compare(predicate, left, right));
        } else if left.shape.is_wide() {
            return self.wide_compare(predicate, left, right);
        }
        let operands = [left, right].map(|operand| self.widened(operand, predicate >= IntPredicate::Sgt));
        self.apply(comparison(predicate), truths, operands)
    }

    /// With a constant on the right.
    pub fn is(&mut self, predicate: IntPredicate, left: Number, right: u64) -> Number {
        let right = self.number(left.shape, right);
        self.compare(predicate, left, right)
    }

    /// Cuts or extends an integer.
    #[inline]
    pub fn resize(&mut self, number: Number, bits: u32, is_signed: bool) -> Number {
        if number.shape == number.shape.ints(bits) { number } else { self.change_width(number, bits, is_signed) }
    }

    fn change_width(&mut self, number: Number, bits: u32, is_signed: bool) -> Number {
        let (from, to) = (number.shape, number.shape.ints(bits));
        let extends_sign = is_signed && bits > from.bits;
        if from.is_spread() || to.is_spread() {
            self.map_lanes(to, [number], |code, [lane]| code.resize(lane, bits, is_signed))
        } else if from.is_wide() || to.is_wide() {
            self.wide_resize(number, to, extends_sign)
        } else if let Some(known) = self.constant_bits(number.id) {
            let is_negative = extends_sign && known >> (from.bits - 1) == 1;
            self.number(to, if is_negative { known | !low_bits(from.bits) } else { known })
        } else if from.bits == 1 {
            let [yes, no] = [if is_signed { u64::MAX } else { 1 }, 0].map(|bits| self.number(to, bits));
            self.select(number, yes, no)
        } else if bits == 1 {
            let lowest = self.with(BinaryOp::And, number, 1);
            self.is(IntPredicate::Ne, lowest, 0)
        } else {
            let mut result = self.widened(number, extends_sign);
            if result.shape != to.held() {
                result = self.apply(if extends_sign { Op::SConvert } else { Op::UConvert }, to.held(), [result]);
            }
            if extends_sign || bits < from.bits { self.masked(result, to) } else { to.of(result.id) }
        }
    }

    /// The same value in the native shape that holds it.
    pub(super) fn widened(&mut self, number: Number, is_signed: bool) -> Number {
        let held = number.shape.held();
        match held.bits - number.shape.bits {
            _ if number.shape.bits == 1 => self.resize(number, held.bits, is_signed),
            spare @ 1.. if is_signed => {
                let at_the_top = self.with(BinaryOp::Shl, held.of(number.id), spare.into());
                self.with(BinaryOp::AShr, at_the_top, spare.into())
            }
            _ => held.of(number.id),
        }
    }

    /// Clears the spare bits of the native number that holds a `shape`.
    pub fn masked(&mut self, held: Number, shape: Shape) -> Number {
        if held.shape == shape { held } else { shape.of(self.with(BinaryOp::And, held, low_bits(shape.bits)).id) }
    }

    /// For a number from outside the module, whose spare bits may hold anything.
    pub fn cleaned(&mut self, number: Number) -> Number {
        let shape = number.shape;
        if shape.bits == 1 || shape.is_wide() || shape.is_spread() {
            number
        } else {
            self.masked(shape.held().of(number.id), shape)
        }
    }
}
