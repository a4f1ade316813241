//! The instruction for each operator and conversion.

use kferry_builtins::{Base, Scalar};
use kferry_ir::Id;
use kferry_spirv::spec::{Decoration, FPFastMathMode, Op};

use super::Lowering;
use crate::arithmetic::{Binary, Unary, from_integer};
use crate::types::Type;

/// For signed integers, unsigned ones and floats.
fn instructions(operation: Binary) -> [Op; 3] {
    match operation {
        Binary::Add => [Op::IAdd, Op::IAdd, Op::FAdd],
        Binary::Subtract => [Op::ISub, Op::ISub, Op::FSub],
        Binary::Multiply => [Op::IMul, Op::IMul, Op::FMul],
        Binary::Divide => [Op::SDiv, Op::UDiv, Op::FDiv],
        Binary::Remainder => [Op::SRem, Op::UMod, Op::FRem],
        Binary::And => [Op::BitwiseAnd; 3],
        Binary::Or => [Op::BitwiseOr; 3],
        Binary::Xor => [Op::BitwiseXor; 3],
        Binary::ShiftLeft => [Op::ShiftLeftLogical; 3],
        Binary::ShiftRight => [Op::ShiftRightArithmetic, Op::ShiftRightLogical, Op::ShiftRightLogical],
        Binary::Equal => [Op::IEqual, Op::IEqual, Op::FOrdEqual],
        Binary::NotEqual => [Op::INotEqual, Op::INotEqual, Op::FUnordNotEqual],
        Binary::Less => [Op::SLessThan, Op::ULessThan, Op::FOrdLessThan],
        Binary::LessEqual => [Op::SLessThanEqual, Op::ULessThanEqual, Op::FOrdLessThanEqual],
        Binary::Greater => [Op::SGreaterThan, Op::UGreaterThan, Op::FOrdGreaterThan],
        Binary::GreaterEqual => [Op::SGreaterThanEqual, Op::UGreaterThanEqual, Op::FOrdGreaterThanEqual],
    }
}

impl Lowering<'_> {
    pub fn unary(&mut self, operation: Unary, operand: Id, ty: Type) -> Id {
        let op = match (operation, ty.as_number().map(|number| number.0)) {
            (Unary::Negate, Some(scalar)) if scalar.is_float() => Op::FNegate,
            (Unary::Negate, _) => Op::SNegate,
            (Unary::Complement, Some(Scalar::Bool)) => Op::LogicalNot,
            (Unary::Complement, _) => Op::Not,
        };
        let ty = self.value_type(ty);
        self.builder.value(op, ty, &[operand])
    }

    /// Pointers are compared as integers, which every version of SPIR-V can do.
    pub fn binary(&mut self, operation: Binary, operands: [Id; 2], of: Type, result: Type) -> Id {
        let Some((scalar, _)) = of.as_number() else {
            let size = self.unit.types.address_integer(false);
            let operands = operands.map(|pointer| self.convert(pointer, of, size));
            return self.binary(operation, operands, size, result);
        };
        let op = match (operation, scalar) {
            (Binary::And, Scalar::Bool) => Op::LogicalAnd,
            (Binary::Or, Scalar::Bool) => Op::LogicalOr,
            _ => instructions(operation)[if scalar.is_float() { 2 } else { usize::from(!scalar.is_signed()) }],
        };
        let ty = self.value_type(result);
        let value = self.builder.value(op, ty, &operands);
        if scalar.is_float() && !operation.is_comparison() {
            self.relax(value);
        }
        // C leaves this overflow undefined, which lets a driver count a loop's turns.
        let cannot_wrap = matches!(op, Op::IAdd | Op::ISub | Op::IMul) && matches!(scalar, Scalar::Int | Scalar::Long);
        if cannot_wrap && !of.is_vector() && self.has_later_hints() {
            self.builder.decorate(value, Decoration::NoSignedWrap, &[]);
        }
        value
    }

    fn relax(&mut self, value: Id) {
        let math = self.options.math;
        let modes = [
            (math.finite_only, FPFastMathMode::NotNaN.0 | FPFastMathMode::NotInf.0),
            (math.no_signed_zeros, FPFastMathMode::NSZ.0),
            (math.is_unsafe, FPFastMathMode::AllowRecip.0),
            (math.is_unsafe && math.finite_only, FPFastMathMode::Fast.0),
        ];
        let mask = modes.iter().filter(|mode| mode.0).fold(0, |mask, mode| mask | mode.1);
        if mask != 0 {
            self.builder.decorate(value, Decoration::FPFastMathMode, &[mask]);
        }
    }

    /// A conversion to `bool` is a comparison, and does not come here.
    pub fn convert(&mut self, value: Id, from: Type, to: Type) -> Id {
        if to.is(Type::VOID) {
            return value;
        }
        let ty = self.value_type(to);
        let op = match (from.as_number(), to.as_number()) {
            (None, None) => return self.convert_pointer(value, ty),
            (None, Some(_)) => Op::ConvertPtrToU,
            (Some(_), None) => Op::ConvertUToPtr,
            (Some((Scalar::Bool, lanes)), Some((new, _))) => {
                let [yes, no] = [if lanes > 1 { -1 } else { 1 }, 0]
                    .map(|number| self.builder.constant(ty, from_integer(new, number)));
                return self.builder.value(Op::Select, ty, &[value, yes, no]);
            }
            (Some((old, _)), Some((new, _))) => match (old.is_float(), new.is_float()) {
                (true, true) => Op::FConvert,
                (true, false) if new.is_signed() => Op::ConvertFToS,
                (true, false) => Op::ConvertFToU,
                (false, true) if old.is_signed() => Op::ConvertSToF,
                (false, true) => Op::ConvertUToF,
                (false, false) if old.bits() == new.bits() => return value,
                (false, false) if old.is_signed() => Op::SConvert,
                (false, false) => Op::UConvert,
            },
        };
        self.builder.value(op, ty, &[value])
    }

    /// A vector of three has the size of one of four.
    pub fn reinterpret(&mut self, value: Id, from: Type, to: Type) -> Id {
        let ty = self.value_type(to);
        match (from.lanes(), to.as_number()) {
            (3, Some((_, 3))) => self.builder.bitcast(ty, value),
            (3, _) => {
                let four = self.builder.shuffle([value; 2], &[0, 1, 2, 2]);
                self.builder.bitcast(ty, four)
            }
            (_, Some((scalar, 3))) => {
                let four = Base::Number(scalar, 4).declare(&mut self.builder);
                let four = self.builder.bitcast(four, value);
                self.builder.shuffle([four; 2], &[0, 1, 2])
            }
            _ => self.builder.bitcast(ty, value),
        }
    }
}
