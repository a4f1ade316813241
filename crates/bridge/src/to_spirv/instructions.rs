//! The instructions that are no terminators, whether in a block or in a constant expression.

use kferry_ir::{Id, Operand};
use kferry_llvm::{self as llvm, BinaryOp, CastOp, ConstantKind, Flags, InstId, Type, TypeId, Value};
use kferry_spirv::Version;
use kferry_spirv::spec::{Decoration, FPFastMathMode, Op};

use super::handles::is_unselectable;
use super::legal::Number;
use super::{Result, Translator, refuse};

impl Translator<'_> {
    /// Gives the result, or 0 if there is none.
    #[inline(always)]
    pub(super) fn instruction(&mut self, id: InstId, inst: &llvm::Inst) -> Result<Id> {
        use llvm::Op::*;
        match inst.op {
            Alloca { allocated, count, align } => self.alloca(allocated, count, align, id),
            Load { pointer, align, atomic: None } => self.load(pointer, align, id, inst),
            Store { pointer, value, align, atomic: None } => self.store(pointer, value, align, inst.flags),
            Load { .. } | Store { .. } | AtomicRmw { .. } | CompareExchange { .. } | Fence(_) => self.atomic(id),
            Call(ref call) => self.call(call, id),
            DebugRecord { .. } => Ok(0),
            ref op => self.operation(op, inst.ty, inst.flags, Some(id)),
        }
    }

    /// What may stand in a constant expression too, where there is no `inst`.
    pub(super) fn operation(&mut self, op: &llvm::Op, ty: TypeId, flags: Flags, inst: Option<InstId>) -> Result<Id> {
        use llvm::Op::*;
        Ok(match *op {
            Binary { op, left, right } => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                if op.is_float() && !left.shape.is_float {
                    let operands = [left, right].map(|operand| self.code.as_float(operand));
                    let result = self.code.binary(op, operands[0], operands[1]);
                    return Ok(self.code.float_as(result, left.shape).id);
                }
                let result = self.code.binary(op, left, right);
                if flags != Flags::NONE && inst.is_some_and(|inst| !self.body.frozen.contains(&inst)) {
                    self.promise(op, result, flags);
                }
                result.id
            }
            Negate(value) => {
                let value = self.number(value)?;
                match value.shape.is_float {
                    true => self.code.apply(Op::FNegate, value.shape, [value]).id,
                    false => self.code.with(BinaryOp::Xor, value, 0x8000).id,
                }
            }
            CompareInts { predicate, left, right } => {
                let (left, right) = (self.number_or_address(left)?, self.number_or_address(right)?);
                self.code.compare(predicate, left, right).id
            }
            CompareFloats { predicate, left, right } => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                let [left, right] = [left, right].map(|operand| self.code.as_float(operand));
                self.code.compare_floats(predicate, left, right).id
            }
            Cast { op, value } => self.cast(op, value, ty, inst)?,
            Select { condition, then, otherwise } => self.select([condition, then, otherwise], ty, inst)?,
            Freeze(value) => self.freeze(value)?,
            ExtractElement { vector, index } => self.extract_element(vector, index, ty, inst)?,
            InsertElement { vector, element, index } => self.insert_element(vector, element, index)?,
            ShuffleVector { left, right, mask } => self.shuffle([left, right], mask, ty)?,
            ExtractValue { aggregate, ref indexes } => {
                let aggregate = self.value(aggregate)?;
                indexes.iter().fold(aggregate, |whole, &index| self.code.part(whole, index))
            }
            InsertValue { aggregate, element, ref indexes } => {
                let (aggregate, ty) = (self.value(aggregate)?, self.value_type(ty)?);
                let part = indexes.iter().try_fold(ty, |whole, &index| self.code.part_type(whole, index));
                let operands = [self.value_as(element, part.unwrap_or_default())?, aggregate];
                self.code.value_with(Op::CompositeInsert, ty, Operand::ids(&operands).chain(Operand::literals(indexes)))
            }
            GetElementPtr { source, pointer, ref indexes } => {
                self.element_pointer(source, pointer, indexes, ty, flags)?
            }
            _ => return refuse(format!("the instruction `{}`", op.keyword())),
        })
    }

    /// Passes on what the flags allow the driver to assume.
    fn promise(&mut self, op: BinaryOp, result: Number, flags: Flags) {
        if !result.shape.is_native() {
            return;
        } else if op.is_float() {
            let modes = [
                (Flags::NNAN, FPFastMathMode::NotNaN),
                (Flags::NINF, FPFastMathMode::NotInf),
                (Flags::NSZ, FPFastMathMode::NSZ),
                (Flags::ARCP, FPFastMathMode::AllowRecip),
                (Flags::FAST, FPFastMathMode::Fast),
            ];
            let mask = modes.iter().filter(|mode| flags.contains(mode.0)).fold(0, |mask, mode| mask | mode.1.0);
            if mask != 0 {
                self.code.decorate(result.id, Decoration::FPFastMathMode, &[mask]);
            }
            return;
        }
        for (flag, decoration) in [(Flags::NSW, Decoration::NoSignedWrap), (Flags::NUW, Decoration::NoUnsignedWrap)] {
            if flags.contains(flag)
                && (self.options.allows("SPV_KHR_no_integer_wrap_decoration") == Some(true)
                    || self.use_version(Version::new(1, 4)))
            {
                self.code.decorate(result.id, decoration, &[]);
            }
        }
    }

    /// SPIR-V has no `freeze`. Instead nothing that leads to one has flags, or is an undefined scalar.
    fn freeze(&mut self, value: Value) -> Result<Id> {
        let id = self.value(value)?;
        let ty = self.code.type_of(id);
        Ok(if self.code.made_by(id).0 == Op::Undef && !is_unselectable(&self.code, ty) {
            self.code.null(ty)
        } else {
            id
        })
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: TypeId, inst: Option<InstId>) -> Result<Id> {
        let is_pointer = |ty| matches!(self.module[ty], Type::Pointer { .. });
        let (is_from_pointer, is_to_pointer) = (is_pointer(self.type_of(value)), is_pointer(ty));
        match op {
            // Each use casts a pointer as it needs.
            CastOp::Bitcast if is_from_pointer && is_to_pointer => return self.value(value),
            CastOp::AddrSpaceCast if is_to_pointer => return self.cast_space(value, ty),
            CastOp::AddrSpaceCast => return self.cast_spaces_of_lanes(value, ty),
            CastOp::Bitcast if self.type_of(value) == ty => return self.value(value),
            _ => {}
        }
        if let Some(ConstantKind::Expression(inner)) = self.module.constant_kind(value).filter(|_| is_to_pointer)
            && let llvm::Op::Cast { op: CastOp::PtrToInt, value: address } = inner.op
            && self.module.types.address_space(ty) == Some(2)
        {
            return self.cast_space(address, ty);
        }
        let number = self.number_or_address(value)?;
        if is_to_pointer {
            return self.pointer_from(number, ty, inst);
        }
        let to = self.shape(ty)?;
        let result = match op {
            CastOp::FpToUi | CastOp::FpToSi => {
                let float = self.code.as_float(number);
                self.code.float_to_int(float, to, op == CastOp::FpToSi)
            }
            CastOp::UiToFp | CastOp::SiToFp if !to.is_float => self.code.int_to_bfloat(number, op == CastOp::SiToFp),
            CastOp::UiToFp | CastOp::SiToFp => self.code.int_to_float(number, to, op == CastOp::SiToFp),
            CastOp::FpTrunc if !to.is_float => self.code.float_as(number, to),
            CastOp::FpTrunc | CastOp::FpExt => match self.code.as_float(number) {
                float if float.shape == to => float,
                float => self.code.apply(Op::FConvert, to, [float]),
            },
            CastOp::Bitcast => self.code.reinterpret(number, to),
            _ => self.code.resize(number, to.bits, op == CastOp::SExt),
        };
        Ok(result.id)
    }

    fn select(&mut self, [condition, then, otherwise]: [Value; 3], ty: TypeId, inst: Option<InstId>) -> Result<Id> {
        let made = if let Some(inst) = inst { self.inferred_type(inst)? } else { self.value_type(ty)? };
        let (condition, then, otherwise) =
            (self.number(condition)?, self.value_as(then, made)?, self.value_as(otherwise, made)?);
        match self.shape_if_any(ty) {
            Some(shape) if !is_unselectable(&self.code, made) => {
                Ok(self.code.select(condition, shape.of(then), shape.of(otherwise)).id)
            }
            _ if self.code.target(then).is_some() => {
                Ok(self.code.value(Op::Select, made, &[condition.id, then, otherwise]))
            }
            _ => Ok(self.select_by_branch(condition.id, then, otherwise)),
        }
    }

    /// `OpSelect` takes no handle, and before SPIR-V 1.4 no aggregate.
    pub(super) fn select_by_branch(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let (ty, taken, after) = (self.code.type_of(then), self.code.new_id(), self.code.new_id());
        let slot = self.code.variable(ty);
        self.code.effect(Op::Store, &[slot, otherwise]);
        self.code.effect(Op::BranchConditional, &[condition, taken, after]);
        self.code.begin_block(taken);
        self.code.effect(Op::Store, &[slot, then]);
        self.code.begin_block(after);
        self.code.value(Op::Load, ty, &[slot])
    }
}
