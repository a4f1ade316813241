//! `llvm.experimental.constrained.*`: arithmetic that minds the floating-point environment.
//!
//! A kernel can neither see exceptions nor change the rounding, which is to the nearest. So these are the plain
//! operations, and only a conversion can be told to round in another way.

use kferry_ir::Id;
use kferry_llvm::{self as llvm, BinaryOp, Call, CastOp, Flags, FloatPredicate, InstId, Value};
use kferry_spirv::spec::{Decoration, FPRoundingMode, Op};

use super::{Result, Translator, refuse};

impl Translator<'_> {
    pub(super) fn constrained(&mut self, name: &str, call: &Call, inst: InstId) -> Result<Id> {
        let (module, ty) = (self.module, self.module[self.body.function][inst].ty);
        let word = |&argument: &Value| match argument {
            Value::Metadata(node) => str::from_utf8(module.metadata_string(node)?).ok(),
            _ => None,
        };
        let (operands, words) = call.arguments.split_at(call.arguments.partition_point(|it| word(it).is_none()));
        let words = || words.iter().filter_map(word);
        let predicate = words().find_map(FloatPredicate::from_keyword);
        let op = match (BinaryOp::from_keyword(name), CastOp::from_keyword(name), predicate, operands) {
            (Some(op), _, _, &[left, right]) => Some(llvm::Op::Binary { op, left, right }),
            (_, Some(op), _, &[value]) => Some(llvm::Op::Cast { op, value }),
            (_, _, Some(predicate), &[left, right]) => Some(llvm::Op::CompareFloats { predicate, left, right }),
            _ => None,
        };
        let first_new = self.code.bound();
        let result = match op {
            Some(op) if self.is_on_floats(&op, ty) => self.operation(&op, ty, Flags::NONE, Some(inst))?,
            Some(_) => return super::intrinsics::wrong_types(),
            None => self.number_intrinsic(name, operands, ty)?,
        };
        let mode = match words().find_map(|word| word.strip_prefix("round.")) {
            None | Some("tonearest" | "dynamic") => return Ok(result),
            Some("towardzero") => Some(FPRoundingMode::RTZ),
            Some("upward") => Some(FPRoundingMode::RTP),
            Some("downward") => Some(FPRoundingMode::RTN),
            Some(_) => None,
        };
        let is_one_conversion = result >= first_new
            && matches!(self.code.made_by(result).0, Op::FConvert | Op::ConvertSToF | Op::ConvertUToF)
            && operands.iter().all(|&it| self.shape_if_any(self.type_of(it)).is_some_and(|shape| shape.bits <= 64));
        let Some(mode) = mode.filter(|_| is_one_conversion) else { return refuse("this rounding") };
        self.code.decorate(result, Decoration::FPRoundingMode, &[mode.0]);
        Ok(result)
    }

    /// The verifier does not know the intrinsics' signatures.
    fn is_on_floats(&self, op: &llvm::Op, ty: llvm::TypeId) -> bool {
        let types = &self.module.types;
        let (float, is_int) = (|ty| types.float_kind(ty).map(|kind| kind.bits()), |ty| types.int_bits(ty).is_some());
        match *op {
            llvm::Op::Binary { op, left, right } => {
                op.is_float() && float(ty).is_some() && [left, right].iter().all(|&it| self.type_of(it) == ty)
            }
            llvm::Op::CompareFloats { left, right, .. } => {
                let from = self.type_of(left);
                float(from).is_some()
                    && from == self.type_of(right)
                    && (types.int_bits(ty), types.lanes(ty)) == (Some(1), types.lanes(from))
            }
            llvm::Op::Cast { op, value } if types.lanes(self.type_of(value)) == types.lanes(ty) => {
                match (op, float(self.type_of(value)), float(ty)) {
                    (CastOp::FpExt, Some(from), Some(to)) => from < to,
                    (CastOp::FpTrunc, Some(from), Some(to)) => from > to,
                    (CastOp::FpToSi | CastOp::FpToUi, Some(_), _) => is_int(ty),
                    (CastOp::SiToFp | CastOp::UiToFp, _, Some(_)) => is_int(self.type_of(value)),
                    _ => false,
                }
            }
            _ => false,
        }
    }
}
