//! Arithmetic, logic and comparisons that need no library.

use kferry_llvm::{self as llvm, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, TypeId, Value};
use kferry_spirv::spec::{Decoration, FPFastMathMode as Mode, Op};

use super::{Instruction, Translated, Translator};

enum Kind {
    Binary(BinaryOp),
    Ints(IntPredicate),
    Floats(FloatPredicate),
}

fn kind_of(op: Op) -> Option<Kind> {
    use {BinaryOp as B, FloatPredicate as F, IntPredicate as I, Kind::*};
    Some(match op {
        Op::IAdd => Binary(B::Add),
        Op::ISub => Binary(B::Sub),
        Op::IMul => Binary(B::Mul),
        Op::UDiv => Binary(B::UDiv),
        Op::SDiv => Binary(B::SDiv),
        Op::UMod => Binary(B::URem),
        Op::SRem => Binary(B::SRem),
        Op::FAdd => Binary(B::FAdd),
        Op::FSub => Binary(B::FSub),
        Op::FMul | Op::VectorTimesScalar => Binary(B::FMul),
        Op::FDiv => Binary(B::FDiv),
        Op::FRem => Binary(B::FRem),
        Op::ShiftLeftLogical => Binary(B::Shl),
        Op::ShiftRightLogical => Binary(B::LShr),
        Op::ShiftRightArithmetic => Binary(B::AShr),
        Op::BitwiseAnd | Op::LogicalAnd => Binary(B::And),
        Op::BitwiseOr | Op::LogicalOr => Binary(B::Or),
        Op::BitwiseXor => Binary(B::Xor),
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => Ints(I::Eq),
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => Ints(I::Ne),
        Op::UGreaterThan => Ints(I::Ugt),
        Op::SGreaterThan => Ints(I::Sgt),
        Op::UGreaterThanEqual => Ints(I::Uge),
        Op::SGreaterThanEqual => Ints(I::Sge),
        Op::ULessThan => Ints(I::Ult),
        Op::SLessThan => Ints(I::Slt),
        Op::ULessThanEqual => Ints(I::Ule),
        Op::SLessThanEqual => Ints(I::Sle),
        Op::FOrdEqual => Floats(F::Oeq),
        Op::FUnordEqual => Floats(F::Ueq),
        Op::FOrdNotEqual | Op::LessOrGreater => Floats(F::One),
        Op::FUnordNotEqual => Floats(F::Une),
        Op::FOrdLessThan => Floats(F::Olt),
        Op::FUnordLessThan => Floats(F::Ult),
        Op::FOrdGreaterThan => Floats(F::Ogt),
        Op::FUnordGreaterThan => Floats(F::Ugt),
        Op::FOrdLessThanEqual => Floats(F::Ole),
        Op::FUnordLessThanEqual => Floats(F::Ule),
        Op::FOrdGreaterThanEqual => Floats(F::Oge),
        Op::FUnordGreaterThanEqual => Floats(F::Uge),
        Op::Ordered => Floats(F::Ord),
        Op::Unordered => Floats(F::Uno),
        _ => return None,
    })
}

impl Translator<'_> {
    /// Gives nothing for other instructions.
    pub(super) fn arithmetic(&mut self, it: Instruction) -> Translated<Option<Value>> {
        if let Some(kind) = kind_of(it.op) {
            let [left, right] = self.operands(it)?;
            let op = match kind {
                Kind::Binary(op) if it.op == Op::VectorTimesScalar => {
                    llvm::Op::Binary { op, left, right: self.splat(it.ty, right) }
                }
                Kind::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)) => {
                    llvm::Op::Binary { op, left, right: self.resize(CastOp::ZExt, right, it.ty) }
                }
                Kind::Binary(op) => llvm::Op::Binary { op, left, right },
                Kind::Ints(predicate) => llvm::Op::CompareInts { predicate, left, right },
                Kind::Floats(predicate) => llvm::Op::CompareFloats { predicate, left, right },
            };
            return Ok(Some(self.add_with(it.ty, op, self.flags(it))));
        }
        Ok(Some(match it.op {
            Op::Select => {
                self.operands(it).map(|[condition, then, otherwise]| self.select(condition, then, otherwise))?
            }
            Op::SNegate | Op::FNegate | Op::Not | Op::LogicalNot => self.unary(it)?,
            Op::SMod | Op::FMod => self.modulo(it)?,
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => self.two_halves(it)?,
            Op::Any | Op::All => {
                let [truths] = self.operands(it)?;
                self.reduce(if it.op == Op::Any { BinaryOp::Or } else { BinaryOp::And }, truths)
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn reduce(&mut self, op: BinaryOp, vector: Value) -> Value {
        let lanes = self.split(vector);
        lanes[1..].iter().fold(lanes[0], |total, &lane| self.binary(op, total, lane))
    }

    fn flags(&self, it: Instruction) -> Flags {
        let mut flags = Flags::NONE;
        let wraps = matches!(it.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate);
        let is_float = matches!(it.op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNegate);
        for (_, inst) in self.source.decorations(it.result) {
            flags |= match self.source.stated_by(inst) {
                (Decoration::NoSignedWrap, _) => Flags::NSW.when(wraps),
                (Decoration::NoUnsignedWrap, _) => Flags::NUW.when(wraps),
                // LLVM 3.2 has no such flags: SPIR states the compiler's options instead.
                (Decoration::FPFastMathMode, &[mode]) if is_float && !self.is_spir => fast_math(mode),
                _ => Flags::NONE,
            };
        }
        flags
    }

    fn unary(&mut self, it: Instruction) -> Translated {
        let [value] = self.operands(it)?;
        let (op, bits) = match self.out.types.float_kind(it.ty) {
            Some(_) if !self.is_spir => return Ok(self.add_with(it.ty, llvm::Op::Negate(value), self.flags(it))),
            // Before `fneg`, it was a subtraction from -0.
            Some(kind) => (BinaryOp::FSub, 1 << (kind.bits() - 1)),
            None if it.op == Op::SNegate => (BinaryOp::Sub, 0),
            None => (BinaryOp::Xor, u64::MAX),
        };
        let left = self.number(it.ty, bits);
        Ok(self.add_with(it.ty, llvm::Op::Binary { op, left, right: value }, self.flags(it)))
    }

    /// The remainder with the sign of the divisor.
    fn modulo(&mut self, it: Instruction) -> Translated {
        let ([dividend, divisor], zero) = (self.operands(it)?, self.out.null(it.ty));
        let is_float = it.op == Op::FMod;
        let [divide, add] = if is_float { [BinaryOp::FRem, BinaryOp::FAdd] } else { [BinaryOp::SRem, BinaryOp::Add] };
        let remainder = self.binary(divide, dividend, divisor);
        let truth = self.out.types.shaped_like(it.ty, TypeId::I1);
        let mut test = |left, ints, floats| match is_float {
            true => self.add(truth, llvm::Op::CompareFloats { predicate: floats, left, right: zero }),
            false => self.compare(ints, left, zero),
        };
        let signs = [remainder, divisor].map(|value| test(value, IntPredicate::Slt, FloatPredicate::Olt));
        let is_nonzero = test(remainder, IntPredicate::Ne, FloatPredicate::One);
        let differ = self.binary(BinaryOp::Xor, signs[0], signs[1]);
        let (is_wrong, moved) = (self.binary(BinaryOp::And, differ, is_nonzero), self.binary(add, remainder, divisor));
        Ok(self.select(is_wrong, moved, remainder))
    }

    /// The low half of a result, and the carry or the high half.
    fn two_halves(&mut self, it: Instruction) -> Translated {
        let [left, right] = self.operands(it)?;
        let ty = self.type_of(left);
        let halves = if let Op::IAddCarry | Op::ISubBorrow = it.op {
            let is_sum = it.op == Op::IAddCarry;
            let low = self.binary(if is_sum { BinaryOp::Add } else { BinaryOp::Sub }, left, right);
            let carries = self.compare(IntPredicate::Ult, if is_sum { low } else { left }, right);
            [low, self.cast(CastOp::ZExt, carries, ty)]
        } else {
            let name = if it.op == Op::SMulExtended { "s_mul_hi" } else { "u_mul_hi" };
            [self.binary(BinaryOp::Mul, left, right), self.call_extended(name, ty, &[left, right])?]
        };
        Ok(self.join(it.ty, &halves))
    }
}

fn fast_math(mode: u32) -> Flags {
    let flags = [
        (Mode::NotNaN, Flags::NNAN),
        (Mode::NotInf, Flags::NINF),
        (Mode::NSZ, Flags::NSZ),
        (Mode::AllowRecip, Flags::ARCP),
        (Mode::Fast, Flags::FAST),
        (Mode::AllowContract, Flags::CONTRACT),
        (Mode::AllowReassoc, Flags::REASSOC),
    ];
    flags.iter().fold(Flags::NONE, |all, &(bit, flag)| all | flag.when(mode & bit.0 != 0))
}
