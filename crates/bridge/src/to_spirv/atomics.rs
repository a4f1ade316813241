//! LLVM's atomic instructions. Floats and pointers travel as integers.

use kferry_ir::Id;
use kferry_llvm::{self as llvm, Atomic, AtomicOp, BinaryOp, InstId, IntPredicate, Ordering, Type, TypeId, Value};
use kferry_spirv::spec::{Capability, MemorySemantics, Op, OpenClStd, Scope};

use super::legal::{Code, Number, Shape};
use super::{Result, Translator, refuse};

/// The operands that each atomic instruction starts with.
#[derive(Clone, Copy)]
struct Object {
    pointer: Id,
    scope: Id,
    semantics: Id,
    shape: Shape,
}

impl Object {
    fn apply(self, code: &mut Code, op: Op, rest: &[Id]) -> Number {
        let ty = code.type_for(self.shape);
        self.shape.of(code.value(op, ty, &[&[self.pointer, self.scope, self.semantics], rest].concat()))
    }
}

impl Translator<'_> {
    pub(super) fn atomic(&mut self, id: InstId) -> Result<Id> {
        let inst = &self.module[self.body.function][id];
        match inst.op {
            llvm::Op::Load { pointer, atomic: Some(atomic), .. } => {
                let found = self.object(pointer, inst.ty, atomic)?.apply(&mut self.code, Op::AtomicLoad, &[]);
                self.as_result(found, inst.ty, Some(id))
            }
            llvm::Op::Store { pointer, value, atomic: Some(atomic), .. } => {
                let (object, value) = (self.object(pointer, self.type_of(value), atomic)?, self.as_integer(value)?);
                self.code.effect(Op::AtomicStore, &[object.pointer, object.scope, object.semantics, value.id]);
                Ok(0)
            }
            llvm::Op::AtomicRmw { op, pointer, value, atomic, .. } => {
                let (object, value) = (self.object(pointer, inst.ty, atomic)?, self.number_or_address(value)?);
                let found = modify(&mut self.code, object, op, value);
                self.as_result(found, inst.ty, Some(id))
            }
            llvm::Op::CompareExchange { pointer, expected, new, atomic, failure, .. } => {
                // SPIR-V wants the order of a failure to be no stronger than that of a success.
                let ordering = match (atomic.ordering, failure) {
                    (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
                    (success, failure) => success.max(failure),
                };
                let (ty, whole) = (self.type_of(new), self.value_type(inst.ty)?);
                let object = self.object(pointer, ty, Atomic { ordering, ..atomic })?;
                let (on_failure, expected) = (self.semantics(failure), self.as_integer(expected)?);
                let operands = [on_failure, self.as_integer(new)?.id, expected.id];
                let found = object.apply(&mut self.code, Op::AtomicCompareExchange, &operands);
                let parts = [self.as_result(found, ty, None)?, self.code.compare(IntPredicate::Eq, found, expected).id];
                Ok(self.code.assemble(whole, &parts))
            }
            llvm::Op::Fence(atomic) => {
                let operands = [self.scope(atomic)?, self.semantics(atomic.ordering)];
                self.code.effect(Op::MemoryBarrier, &operands);
                Ok(0)
            }
            _ => refuse("this atomic instruction"),
        }
    }

    fn as_integer(&mut self, value: Value) -> Result<Number> {
        let number = self.number_or_address(value)?;
        Ok(self.code.reinterpret(number, Shape::int(number.shape.bits * number.shape.lanes)))
    }

    fn as_result(&mut self, found: Number, ty: TypeId, inst: Option<InstId>) -> Result<Id> {
        if matches!(self.module[ty], Type::Pointer { .. }) {
            return self.pointer_from(found, ty, inst);
        }
        let shape = self.shape(ty)?;
        Ok(self.code.reinterpret(found, shape).id)
    }

    fn object(&mut self, pointer: Value, ty: TypeId, atomic: Atomic) -> Result<Object> {
        let is_pointer = matches!(self.module[ty], Type::Pointer { .. });
        let value = if is_pointer { self.code.address_shape() } else { self.shape(ty)? };
        let shape = Shape::int(value.bits * value.lanes);
        match shape.bits {
            32 => {}
            64 => self.code.require(Capability::Int64Atomics),
            bits => return refuse(format!("an atomic operation on {bits} bits")),
        }
        let (pointer, integer) = (self.pointer(pointer)?, self.code.type_for(shape));
        let pointer = self.view(pointer, integer);
        Ok(Object { pointer, scope: self.scope(atomic)?, semantics: self.semantics(atomic.ordering), shape })
    }

    fn scope(&mut self, atomic: Atomic) -> Result<Id> {
        let name = self.module.names.text(atomic.scope);
        let scope = match name.trim_end_matches("one-as").trim_end_matches('-') {
            "singlethread" | "work_item" => Scope::Invocation,
            "subgroup" | "sub_group" | "wavefront" => Scope::Subgroup,
            "workgroup" | "work_group" => Scope::Workgroup,
            "device" | "agent" => Scope::Device,
            "" | "system" | "all_svm_devices" => Scope::CrossDevice,
            _ => return refuse(format!("the scope `{name}`")),
        };
        Ok(self.code.u32(scope.0))
    }

    /// LLVM's orders apply to all memory.
    fn semantics(&mut self, ordering: Ordering) -> Id {
        let order = match ordering {
            Ordering::Unordered | Ordering::Monotonic => return self.code.u32(MemorySemantics::Relaxed.0),
            Ordering::Acquire => MemorySemantics::Acquire,
            Ordering::Release => MemorySemantics::Release,
            Ordering::AcqRel => MemorySemantics::AcquireRelease,
            Ordering::SeqCst => MemorySemantics::SequentiallyConsistent,
        };
        self.code.u32(order.0 | MemorySemantics::WorkgroupMemory.0 | MemorySemantics::CrossWorkgroupMemory.0)
    }
}

/// Gives what was there before. What SPIR-V has no instruction for is tried until nothing comes between.
fn modify(code: &mut Code, object: Object, op: AtomicOp, value: Number) -> Number {
    let instruction = match op {
        AtomicOp::Xchg => Op::AtomicExchange,
        AtomicOp::Add => Op::AtomicIAdd,
        AtomicOp::Sub => Op::AtomicISub,
        AtomicOp::And => Op::AtomicAnd,
        AtomicOp::Or => Op::AtomicOr,
        AtomicOp::Xor => Op::AtomicXor,
        AtomicOp::Max => Op::AtomicSMax,
        AtomicOp::Min => Op::AtomicSMin,
        AtomicOp::UMax => Op::AtomicUMax,
        AtomicOp::UMin => Op::AtomicUMin,
        _ => {
            let relaxed = code.u32(MemorySemantics::Relaxed.0);
            let first = Object { semantics: relaxed, ..object }.apply(code, Op::AtomicLoad, &[]);
            return code.repeat_until(first, |code, expected| {
                let old = code.reinterpret(expected, value.shape);
                let new = combine(code, op, old, value);
                let new = code.reinterpret(new, object.shape);
                let found = object.apply(code, Op::AtomicCompareExchange, &[relaxed, new.id, expected.id]);
                (code.compare(IntPredicate::Eq, found, expected), found)
            });
        }
    };
    let value = code.reinterpret(value, object.shape);
    object.apply(code, instruction, &[value.id])
}

fn combine(code: &mut Code, op: AtomicOp, old: Number, value: Number) -> Number {
    match op {
        AtomicOp::FAdd => code.binary(BinaryOp::FAdd, old, value),
        AtomicOp::FSub => code.binary(BinaryOp::FSub, old, value),
        AtomicOp::FMax => code.extended(OpenClStd::fmax, [old, value]),
        AtomicOp::FMin => code.extended(OpenClStd::fmin, [old, value]),
        AtomicOp::FMaximum | AtomicOp::FMinimum => code.float_extreme(op == AtomicOp::FMaximum, true, [old, value]),
        AtomicOp::USubSat => code.saturating(BinaryOp::Sub, false, [old, value]),
        AtomicOp::USubCond => {
            let (is_enough, less) =
                (code.compare(IntPredicate::Uge, old, value), code.binary(BinaryOp::Sub, old, value));
            code.select(is_enough, less, old)
        }
        AtomicOp::UIncWrap => {
            let (wraps, zero) = (code.compare(IntPredicate::Uge, old, value), code.number(old.shape, 0));
            let next = code.with(BinaryOp::Add, old, 1);
            code.select(wraps, zero, next)
        }
        AtomicOp::UDecWrap => {
            // One less than 0 is above every limit too.
            let previous = code.with(BinaryOp::Sub, old, 1);
            code.extreme(IntPredicate::Ult, previous, value)
        }
        _ => {
            let both = code.binary(BinaryOp::And, old, value);
            code.not(both)
        }
    }
}
