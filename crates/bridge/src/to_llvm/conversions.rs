//! Conversions between numbers, and casts of pointers.

use kferry_builtins::Base;
use kferry_llvm::{CastOp, Value};
use kferry_spirv::spec::{Decoration, Op};

use super::builtins::{Signs, rounding_suffix};
use super::{Builtins, Instruction, Translated, Translator, op_name, unsupported};

impl Translator<'_> {
    /// Their opcodes follow each other.
    pub(super) fn is_conversion(op: Op) -> bool {
        (Op::ConvertFToU.0..=Op::Bitcast.0).contains(&op.0)
            && !matches!(op, Op::QuantizeToF16 | Op::GenericCastToPtrExplicit)
    }

    pub(super) fn conversion(&mut self, it: Instruction) -> Translated {
        let [value] = self.operands(it)?;
        let (types, from) = (&self.out.types, self.type_of(value));
        let float_bits = |ty| types.float_kind(ty).map(|kind| kind.bits());
        let saturates = matches!(it.op, Op::SatConvertSToU | Op::SatConvertUToS)
            || self.source.has_decoration(it.result, Decoration::SaturatedConversion);
        let rounding =
            self.source.decoration(it.result, Decoration::FPRoundingMode).map(|mode| rounding_suffix(mode[0]));
        let op = match it.op {
            Op::Bitcast => return Ok(self.bitcast(value, it)),
            Op::PtrCastToGeneric | Op::GenericCastToPtr => return Ok(self.cast_pointer(value, it.ty)),
            Op::ConvertPtrToU => CastOp::PtrToInt,
            Op::ConvertUToPtr => CastOp::IntToPtr,
            _ if saturates || rounding.is_some() => return self.convert_by_call(it, value, saturates, rounding),
            Op::UConvert => return Ok(self.resize(CastOp::ZExt, value, it.ty)),
            Op::SConvert => return Ok(self.resize(CastOp::SExt, value, it.ty)),
            Op::ConvertFToU => CastOp::FpToUi,
            Op::ConvertFToS => CastOp::FpToSi,
            Op::ConvertSToF => CastOp::SiToFp,
            Op::ConvertUToF => CastOp::UiToFp,
            _ if float_bits(it.ty) < float_bits(from) => CastOp::FpTrunc,
            _ => CastOp::FpExt,
        };
        Ok(self.cast(op, value, it.ty))
    }

    /// LLVM's goes only between pointers, or between numbers.
    fn bitcast(&mut self, value: Value, it: Instruction) -> Value {
        let (types, size) = (&self.out.types, self.size_type());
        match [self.type_of(value), it.ty].map(|ty| types.address_space(ty).is_some()) {
            [true, true] => self.cast_pointer(value, it.ty),
            [true, false] => {
                let address = self.cast(CastOp::PtrToInt, value, size);
                self.reinterpret_address(address, it.ty)
            }
            [false, true] => {
                let address = self.reinterpret_address(value, size);
                self.cast(CastOp::IntToPtr, address, it.ty)
            }
            [false, false] => self.cast(CastOp::Bitcast, value, it.ty),
        }
    }

    /// One side is an integer as wide as a pointer, and the other any integer or a vector of them.
    fn reinterpret_address(&mut self, value: Value, to: kferry_llvm::TypeId) -> Value {
        let bits = |this: &Self, ty| this.out.types.int_bits(ty).unwrap_or(8) * this.out.types.lanes(ty).unwrap_or(1);
        let [from_whole, to_whole] =
            [bits(self, self.type_of(value)), bits(self, to)].map(|bits| self.out.types.int(bits));
        let whole = self.cast(CastOp::Bitcast, value, from_whole);
        let whole = self.resize(CastOp::ZExt, whole, to_whole);
        self.cast(CastOp::Bitcast, whole, to)
    }

    fn convert_by_call(
        &mut self,
        it: Instruction,
        value: Value,
        saturates: bool,
        rounding: Option<&str>,
    ) -> Translated {
        let from = Signs::all(!matches!(it.op, Op::UConvert | Op::ConvertUToF | Op::SatConvertUToS));
        let gives_signed = !matches!(it.op, Op::UConvert | Op::ConvertFToU | Op::SatConvertSToU);
        let Some(to @ Base::Number(scalar, _)) = self.base_of(it.ty, gives_signed) else {
            return unsupported(format_args!("an {} to this type", op_name(it.op)));
        };
        let is_friendly = self.builtins == Builtins::Spirv;
        let says_so = saturates && !scalar.is_float() && !(is_friendly && op_name(it.op).starts_with("OpSat"));
        let name = format!("{}{}{}", to.name(), if says_so { "_sat" } else { "" }, rounding.unwrap_or_default());
        if is_friendly {
            return Ok(self.call_friendly(&format!("{}_R{name}", &op_name(it.op)[2..]), it.ty, &[value], from));
        }
        self.call_opencl(&format!("convert_{name}"), &[value], from)
    }
}
